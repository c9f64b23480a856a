//! `kagee view`: the viewer on a desktop, where it has files to watch and to write.

mod font;
mod watch;

use crate::arguments::{DEFAULT_SIZE, Picture};
use crate::output::Staged;
use crate::{Error, Input, terminal};
use kagee::{Shortcuts, wgpu};
use kagee_assets::{Folder, Source};
use kagee_viewer::{Message, Options, Platform, Report, SceneSnapshot, Task, Viewer};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Instant;
use winit::event_loop::{EventLoop, EventLoopProxy, OwnedDisplayHandle};
use winit::{dpi::LogicalSize, dpi::PhysicalSize, window::WindowAttributes};

struct Desktop {
    size: Option<[u32; 2]>,
    proxy: EventLoopProxy<Message>,
    /// The sources that are folders. A demo is not.
    folders: Vec<(Arc<dyn Source>, Folder)>,
    watcher: Option<notify::RecommendedWatcher>,
    /// When files changed.
    changes: (mpsc::Sender<Instant>, mpsc::Receiver<Instant>),
    failure: mpsc::Sender<kagee_viewer::Error>,
    /// The document, while it has unsaved edits.
    unsaved: Option<SceneSnapshot>,
}

pub fn run(picture: &Picture) -> Result<(), Error> {
    let input = Input::new(&picture.input)?;
    // Mistakes are shown in the window, to be mended there, unless there is no file or no window.
    let events = input.exists().then(|| EventLoop::with_user_event().build());
    let Some(Ok(events)) = events else {
        input.load()?;
        return events
            .and_then(Result::err)
            .map_or(Ok(()), |error| Err(kagee_viewer::Error::window(error).into()));
    };
    let ((failure, failures), proxy) = (mpsc::channel(), events.create_proxy());
    let mut desktop = Desktop {
        size: picture.size,
        proxy,
        folders: Vec::new(),
        watcher: None,
        changes: mpsc::channel(),
        failure,
        unsaved: None,
    };
    let shortcuts = if picture.no_shortcuts { Shortcuts::NONE } else { Shortcuts::default() };
    let (input, options) =
        (desktop.adopt(input), Options { msaa: picture.msaa, shortcuts, ..Options::default() });
    events
        .run_app(&mut Viewer::new(Box::new(desktop), input, options))
        .map_err(kagee_viewer::Error::window)?;
    failures.try_recv().map_or(Ok(()), |error| Err(error.into()))
}

/// Returns the first of `name`, `name-2`, `name-3` and so on that does not exist in `directory`.
fn find_unused_path(directory: &Path, name: &str) -> PathBuf {
    let (stem, extension) = name.rfind('.').map_or((name, ""), |dot| name.split_at(dot));
    let names =
        std::iter::once(name.to_owned()).chain((2..).map(|count| format!("{stem}-{count}{extension}")));
    names.map(|name| directory.join(name)).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

fn write(file: &Path, bytes: &[u8]) -> Result<String, String> {
    Staged::new(file).and_then(|staged| staged.write(bytes)).map_err(|error| error.to_string())?;
    Ok(format!("saved {}", file.display()))
}

impl Desktop {
    fn adopt(&mut self, input: Input) -> kagee_viewer::Input {
        let (folder, (source, path)) = (input.folder().cloned(), input.into_source());
        self.folders.extend(folder.map(|folder| (source.clone(), folder)));
        kagee_viewer::Input { source, path }
    }

    fn folder_of(&self, source: &Arc<dyn Source>) -> Option<&Folder> {
        self.folders.iter().find(|known| Arc::ptr_eq(&known.0, source)).map(|known| &known.1)
    }
}

impl Drop for Desktop {
    /// Writes a recovery copy if the viewer stops with unsaved edits that the user did not discard.
    fn drop(&mut self) {
        let Some(snapshot) = self.unsaved.take() else { return };
        let name = format!("{}-recovered.toml", snapshot.input.path.trim_end_matches(".toml"));
        let directory = self.folder_of(&snapshot.input.source).map(|it| it.locate("")).unwrap_or_default();
        let (Ok(message) | Err(message)) = write(&find_unused_path(&directory, &name), &snapshot.to_bytes());
        terminal::notice(&format!("the viewer stopped with unsaved edits: {message}"));
    }
}

impl Platform for Desktop {
    fn window(&self) -> WindowAttributes {
        let window = WindowAttributes::default();
        match (self.size, DEFAULT_SIZE) {
            (Some([width, height]), _) => window.with_inner_size(PhysicalSize::new(width, height)),
            (None, [width, height]) => window.with_inner_size(LogicalSize::new(width, height)),
        }
    }

    fn instance(&self, display: OwnedDisplayHandle) -> Task<wgpu::Instance> {
        Box::pin(async {
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display)))
        })
    }

    fn spawn(&self, task: Task<()>) {
        pollster::block_on(task);
    }

    /// A demo is built in, so it is saved with its art into a new folder, and opened from there.
    fn save(
        &mut self,
        scene: &kagee_viewer::Input,
        files: &[String],
        bytes: &[u8],
    ) -> Result<String, String> {
        if let Some(folder) = self.folder_of(&scene.source) {
            return write(&folder.locate(&scene.path), bytes);
        }
        let folder = find_unused_path(Path::new(""), scene.path.trim_end_matches(".toml"));
        for path in files.iter().filter(|path| **path != scene.path) {
            scene.source.read(path).ok().map(|bytes| write(&folder.join(path), &bytes)).transpose()?;
        }
        let (file, saved) = (folder.join(&scene.path), write(&folder.join(&scene.path), bytes)?);
        self.dropped(&file).into_iter().for_each(|copy| _ = self.proxy.send_event(Message::Open(copy)));
        Ok(saved)
    }

    fn export(&mut self, name: &str, bytes: &[u8]) -> Result<String, String> {
        write(&find_unused_path(Path::new(""), name), bytes)
    }

    fn watch(&mut self, source: &Arc<dyn Source>, files: &[String]) {
        let (proxy, changes) = (self.proxy.clone(), self.changes.0.clone());
        let changed = move || _ = (changes.send(Instant::now()), proxy.send_event(Message::Changed));
        let watcher = self.folder_of(source).map(|folder| watch::watch(folder, files, changed)).transpose();
        let refuse = |error: &_| terminal::notice(&format!("saved files will not be reloaded: {error}"));
        self.watcher = watcher.inspect_err(refuse).ok().flatten();
        // A file may have been saved after it was read and before it was watched.
        self.watcher.iter().for_each(|_| _ = self.proxy.send_event(Message::Changed));
    }

    fn dropped(&mut self, file: &Path) -> Option<kagee_viewer::Input> {
        Input::new(file).ok().map(|input| self.adopt(input))
    }

    fn font(&self) -> Option<Vec<u8>> {
        font::japanese()
    }

    fn examples(&self) -> Vec<String> {
        kagee_demos::NAMES.iter().map(|name| (*name).to_owned()).collect()
    }

    fn example(&mut self, name: &str) -> Option<kagee_viewer::Input> {
        self.dropped(format!("demo:{name}").as_ref())
    }

    fn report(&mut self, report: Report) {
        match report {
            Report::Problems(problems) => terminal::problems(problems),
            Report::Notice(notice) => terminal::notice(notice),
            Report::Reloaded(is_new) => {
                if let Some(first) = self.changes.1.try_iter().min().filter(|_| is_new) {
                    terminal::notice(&format!("reloaded in {} ms", first.elapsed().as_millis()));
                }
            }
            Report::Snapshot(snapshot) => self.unsaved = snapshot.filter(|it| !it.is_saved).cloned(),
            Report::Closing => self.unsaved = None,
            Report::Failed(error) => _ = self.failure.send(error),
            _ => {}
        }
    }
}
