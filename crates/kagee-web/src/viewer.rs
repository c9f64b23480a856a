//! The viewer on a canvas. Saving is downloading, and nothing is watched.

use crate::{files::Files, options};
use kagee_viewer::{Input, Message, Options, Platform, Report, SceneSnapshot, Task};
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;
use winit::event_loop::{EventLoop, EventLoopProxy, OwnedDisplayHandle};
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::WindowAttributes;

#[wasm_bindgen(typescript_custom_section)]
const HOST: &str = r#"export interface Host {
    download(name: string, bytes: Uint8Array<ArrayBuffer>): void;
    /** Frees `files`, whose first path is the scene file's. Returns the download's name. */
    downloadScene(files: Files): string;
    fetchFont(): void;
    isContextLost(): boolean;
    report(what: "opened" | "refused" | "saved" | "unsaved" | "lost" | "drew" | "failed", text: string): void;
}"#;

#[wasm_bindgen]
extern "C" {
    /// The page's side of the viewer.
    #[wasm_bindgen(typescript_type = "Host")]
    pub type Host;

    #[wasm_bindgen(method)]
    fn download(this: &Host, name: &str, bytes: &[u8]);

    #[wasm_bindgen(method, catch, js_name = downloadScene)]
    fn download_scene(this: &Host, files: Files) -> Result<String, JsValue>;

    #[wasm_bindgen(method, js_name = isContextLost)]
    fn is_context_lost(this: &Host) -> bool;

    #[wasm_bindgen(method, js_name = fetchFont)]
    fn fetch_font(this: &Host);

    #[wasm_bindgen(method)]
    fn report(this: &Host, what: &str, text: &str);
}

/// Kept outside the event loop, so that the page can save after the loop has exited or panicked.
type SharedSnapshot = Rc<RefCell<Option<SceneSnapshot>>>;

struct Browser {
    canvas: HtmlCanvasElement,
    host: Host,
    backends: wgpu::Backends,
    snapshot: SharedSnapshot,
}

impl Platform for Browser {
    fn window(&self) -> WindowAttributes {
        WindowAttributes::default().with_canvas(Some(self.canvas.clone()))
    }

    fn instance(&self, _: OwnedDisplayHandle) -> Task<wgpu::Instance> {
        Box::pin(options::create_instance(self.backends))
    }

    fn is_context_lost(&self) -> bool {
        self.host.is_context_lost()
    }

    fn spawn(&self, task: Task<()>) {
        wasm_bindgen_futures::spawn_local(task);
    }

    fn save(&mut self, scene: &Input, files: &[String], bytes: &[u8]) -> Result<String, String> {
        match self.host.download_scene(Files::collect_scene(scene, files, bytes)) {
            Ok(name) => Ok(format!("downloaded {name}")),
            Err(error) => Err(format!("cannot download {}: {error:?}", scene.path)),
        }
    }

    fn export(&mut self, name: &str, bytes: &[u8]) -> Result<String, String> {
        self.host.download(name, bytes);
        Ok(format!("downloaded {name}"))
    }

    fn font(&self) -> Option<Vec<u8>> {
        self.host.fetch_font();
        None
    }

    fn report(&mut self, report: Report) {
        match report {
            Report::Opened(name) => self.host.report("opened", name),
            Report::Problems(problems) => self.host.report("refused", &problems.render(false)),
            Report::Snapshot(snapshot) => {
                self.snapshot.replace(snapshot.cloned());
                let is_saved = snapshot.is_none_or(|snapshot| snapshot.is_saved);
                self.host.report(if is_saved { "saved" } else { "unsaved" }, "");
            }
            Report::DeviceLost => self.host.report("lost", ""),
            Report::Drew => self.host.report("drew", ""),
            Report::Failed(error) => self.host.report("failed", &options::explain(error)),
            _ => {}
        }
    }
}

/// The running viewer. A page can have only one.
#[wasm_bindgen]
pub struct Viewer {
    proxy: EventLoopProxy<Message>,
    snapshot: SharedSnapshot,
}

#[wasm_bindgen]
impl Viewer {
    /// Starts on `input`, which is one of `files` or `demo:NAME`.
    #[wasm_bindgen(constructor)]
    #[expect(clippy::too_many_arguments, reason = "JavaScript passes only plain values cheaply")]
    pub fn new(
        canvas: HtmlCanvasElement,
        host: Host,
        files: &Files,
        input: &str,
        backend: Option<String>,
        msaa: u32,
        panels: bool,
        paused_at: Option<f64>,
    ) -> Result<Self, JsError> {
        let backends = options::backends(backend.as_deref())?;
        let snapshot = SharedSnapshot::default();
        let browser = Browser { canvas, host, backends, snapshot: snapshot.clone() };
        let paused_at = paused_at.map(options::time).transpose()?;
        let options = Options { msaa: options::msaa(msaa)?, panels, paused_at, ..Options::default() };
        let viewer = kagee_viewer::Viewer::new(Box::new(browser), files.locate(input)?, options);
        let events = EventLoop::with_user_event().build()?;
        let proxy = events.create_proxy();
        events.spawn_app(viewer);
        Ok(Self { proxy, snapshot })
    }

    /// Shows something else.
    pub fn open(&self, files: &Files, input: &str) -> Result<(), JsError> {
        self.send(Message::Open(files.locate(input)?))
    }

    /// Takes the font that the host was asked to fetch.
    #[wasm_bindgen(js_name = addFont)]
    pub fn add_font(&self, font: Vec<u8>) -> Result<(), JsError> {
        self.send(Message::Font(font))
    }

    /// Tells the viewer that the result of the host's `isContextLost` has changed.
    #[wasm_bindgen(js_name = notifyContextChanged)]
    pub fn notify_context_changed(&self) -> Result<(), JsError> {
        self.send(Message::ContextChanged)
    }

    /// Returns the files that Save would download, if there is a scene. It works after the viewer has stopped.
    #[wasm_bindgen(js_name = collectSceneFiles)]
    pub fn collect_scene_files(&self) -> Option<Files> {
        let snapshot = self.snapshot.borrow();
        snapshot
            .as_ref()
            .map(|snapshot| Files::collect_scene(&snapshot.input, &snapshot.files, &snapshot.to_bytes()))
    }

    fn send(&self, message: Message) -> Result<(), JsError> {
        self.proxy.send_event(message).map_err(|_| JsError::new("The viewer has stopped. Reload the page."))
    }
}
