//! A scene on a canvas, with no panels and no clock: the page asks for each frame.

use crate::{files::Files, options};
use kagee::{BlendSpace, Msaa, Renderer, View};
use kagee_offscreen::Gpu;
use kagee_scene::{Scene, Stage};
use kagee_viewer::{Error, Input};
use std::sync::mpsc;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;
use wgpu::{Backend, CurrentSurfaceTexture, TextureFormat};

/// A scene that has been read, loaded and checked.
#[wasm_bindgen]
pub struct Loaded(Scene);

#[wasm_bindgen]
impl Loaded {
    /// Reads `input`, which is one of `files` or `demo:NAME`. The error has every problem, each at its line.
    #[wasm_bindgen(constructor)]
    pub fn new(files: &Files, input: &str) -> Result<Self, JsError> {
        let Input { source, path } = files.locate(input)?;
        Scene::read(&*source, &path).map(Self).map_err(|problems| JsError::new(&problems.render(false)))
    }

    /// What the user should hear of, though it does not stop the scene from being drawn.
    pub fn notices(&self) -> Vec<String> {
        self.0.notices().to_vec()
    }
}

/// A canvas, its graphics device, and what is shown on it.
#[wasm_bindgen]
pub struct Screen {
    show: Option<Show>,
    surface: wgpu::Surface<'static>,
    canvas: HtmlCanvasElement,
    /// The one that the browser prefers.
    format: TextureFormat,
    msaa: Msaa,
    gpu: Gpu,
    /// The device's uncaptured errors, which `draw` throws.
    errors: mpsc::Receiver<kagee_offscreen::Error>,
}

struct Show {
    renderer: Renderer,
    stage: Stage,
    /// Made for the size that the surface was last given.
    view: Option<View>,
}

#[wasm_bindgen]
impl Screen {
    /// Takes over `canvas`. `backend` is `webgpu` or `webgl2`, or with none, the first of those that works.
    pub async fn open(
        canvas: HtmlCanvasElement,
        backend: Option<String>,
        msaa: u32,
    ) -> Result<Self, JsError> {
        let msaa = options::msaa(msaa)?;
        let instance = options::create_instance(options::backends(backend.as_deref())?).await;
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas.clone()));
        let refuse = |error| JsError::new(&options::explain(error));
        let surface = surface.map_err(Error::window).map_err(refuse)?;
        let gpu = Gpu::request(instance, Some(&surface), wgpu::Features::empty()).await;
        let gpu = gpu.map_err(Error::from).map_err(refuse)?;
        let format = surface.get_capabilities(&gpu.adapter).formats[0];
        let (sender, errors) = mpsc::channel();
        gpu.set_error_handler(move |error| _ = sender.send(error));
        if let Some(notice) = gpu.get_software_notice() {
            web_sys::console::info_1(&format!("kagee: {notice}").into());
        }
        Ok(Self { show: None, surface, canvas, format, msaa, gpu, errors })
    }

    /// Whether it draws with WebGPU, and not with WebGL2.
    #[wasm_bindgen(js_name = isWebGpu)]
    pub fn is_webgpu(&self) -> bool {
        self.gpu.adapter.get_info().backend == Backend::BrowserWebGpu
    }

    /// Shows another scene, or fails and keeps the one that it has.
    pub fn show(&mut self, scene: &Loaded) -> Result<(), JsError> {
        let mut renderer = Renderer::new(&self.gpu.device, &self.gpu.queue)?;
        let stage = Stage::new(&scene.0, &mut renderer)?;
        self.show = Some(Show { renderer, stage, view: None });
        Ok(())
    }

    /// Submits the frame at `seconds`, at the canvas's size. Returns its draw calls, passes and triangles.
    pub fn draw(&mut self, seconds: f64) -> Result<Vec<f64>, JsError> {
        let is_webgpu = self.is_webgpu();
        let Show { renderer, stage, view } =
            self.show.as_mut().ok_or_else(|| JsError::new("open a scene first"))?;
        let size @ [width, height] = [self.canvas.width(), self.canvas.height()];
        let seconds = options::time(seconds)?;
        if size.contains(&0) {
            return Ok(vec![0.0; 3]);
        }
        // A target that mixes as the scene asks saves the renderer a copy. WebGPU's canvas has sRGB only as a
        // view, and Chromium resolves into that without encoding.
        let format = match renderer.environment().world.blend_space() {
            _ if is_webgpu => self.format,
            BlendSpace::Linear => TextureFormat::Rgba8UnormSrgb,
            BlendSpace::Srgb => TextureFormat::Rgba8Unorm,
        };
        let view = match view {
            Some(view) if view.size() == size => view,
            stale => {
                let mut view = renderer.view(format, size)?;
                view.set_msaa(self.msaa);
                let config = wgpu::SurfaceConfiguration {
                    usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                    format,
                    color_space: wgpu::SurfaceColorSpace::Auto,
                    view_formats: Vec::new(),
                    width,
                    height,
                    present_mode: wgpu::PresentMode::Fifo,
                    desired_maximum_frame_latency: 2,
                    // WebGL2's canvas is premultiplied already.
                    alpha_mode: if is_webgpu {
                        wgpu::CompositeAlphaMode::PreMultiplied
                    } else {
                        wgpu::CompositeAlphaMode::Auto
                    },
                };
                self.surface.configure(&self.gpu.device, &config);
                stale.insert(view)
            }
        };
        let CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            return Err(JsError::new("the canvas has lost its graphics context; make a new player"));
        };
        let target = frame.texture.create_view(&Default::default());
        stage.seek(renderer, seconds)?;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let stats =
            renderer.render(view, &stage.camera(width as f32 / height as f32), &mut encoder, &target)?;
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.queue.present(frame);
        view.take_notices().for_each(|notice| web_sys::console::warn_1(&notice.into()));
        if let Some(error) = self.errors.try_iter().reduce(|first, _| first) {
            return Err(error.into());
        }
        Ok(vec![stats.draw_calls.into(), stats.passes.into(), stats.triangles as f64])
    }
}
