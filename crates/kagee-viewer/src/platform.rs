//! All that differs between a desktop and a browser.

use crate::Error;
use crate::document::{Document, Edit};
use kagee_assets::Source;
use kagee_scene::Problems;
use std::{path::Path, pin::Pin, sync::Arc};
use winit::{event_loop::OwnedDisplayHandle, window::WindowAttributes};

/// Work that a browser cannot wait for.
pub type Task<T> = Pin<Box<dyn Future<Output = T>>>;

/// Something to show.
#[derive(Clone)]
pub struct Input {
    /// Where its files are.
    pub source: Arc<dyn Source>,
    /// The path there of a scene, a model, a map or a sprite.
    pub path: String,
}

/// All that [`Platform::save`] needs. A platform that keeps the latest can save after the viewer has stopped.
#[derive(Clone)]
pub struct SceneSnapshot {
    /// The scene file, which may not exist yet.
    pub input: Input,
    /// The paths in `input.source` that the scene reads. Some may not exist.
    pub files: Vec<String>,
    /// Whether there is neither an unsaved edit nor a value that is typed but not entered.
    pub is_saved: bool,
    pub(crate) text: String,
    pub(crate) draft_edits: Vec<Edit>,
}

impl SceneSnapshot {
    /// Returns the scene file's contents, with the unsaved edits and the value that is being typed.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Some(mut document) = Document::new(self.text.as_bytes()) else { return self.text.clone().into() };
        document.apply(&self.draft_edits, false);
        document.text().into()
    }
}

/// What a platform sends the viewer, through its event loop's proxy.
pub enum Message {
    /// Shows something else. If there are unsaved edits, the user is asked first.
    Open(Input),
    /// A file may have changed.
    Changed,
    /// The font that [`Platform::font`] did not have at once.
    Font(Vec<u8>),
    /// The result of [`Platform::is_context_lost`] has changed.
    ContextChanged,
}

/// What the viewer tells its platform. The window shows problems and notices itself.
#[non_exhaustive]
pub enum Report<'a> {
    /// It now shows the file of this name.
    Opened(&'a str),
    /// The files have mistakes.
    Problems(&'a Problems),
    /// Anything else that the user should hear of.
    Notice(&'a str),
    /// The picture that follows a [`Message::Changed`] is in the window. It is `false` if nothing had
    /// changed, or the files have mistakes.
    Reloaded(bool),
    /// The document has changed or been saved. `None` if the open file has never been valid TOML.
    Snapshot(Option<&'a SceneSnapshot>),
    /// The graphics device was lost. The viewer takes no input until the next [`Report::Drew`].
    DeviceLost,
    /// A frame has gone to the window.
    Drew,
    /// The user has closed it, after saving or discarding any edits.
    Closing,
    /// It cannot go on, and is closing.
    Failed(Error),
}

/// The surroundings of a [`Viewer`](crate::Viewer). Each `String` that comes back is shown to the user.
pub trait Platform {
    /// The window to make.
    fn window(&self) -> WindowAttributes;

    /// Starts wgpu. This is asked again after a device has been lost.
    fn instance(&self, display: OwnedDisplayHandle) -> Task<wgpu::Instance>;

    /// Whether the graphics context is lost in a way that wgpu does not report, as WebGL2's can be. The viewer
    /// releases its device, and opens another after a [`Message::ContextChanged`].
    fn is_context_lost(&self) -> bool {
        false
    }

    /// Runs a task, now or later.
    fn spawn(&self, task: Task<()>);

    /// Keeps `bytes` as the scene file `scene`, which names `files` and may not exist yet.
    fn save(&mut self, scene: &Input, files: &[String], bytes: &[u8]) -> Result<String, String>;

    /// Keeps a screenshot or a GIF, under a name like `name`.
    fn export(&mut self, name: &str, bytes: &[u8]) -> Result<String, String>;

    /// From now on, sends [`Message::Changed`] when one of these files of `source` changes.
    fn watch(&mut self, _source: &Arc<dyn Source>, _files: &[String]) {}

    /// What to show for a file that was dropped on the window.
    fn dropped(&mut self, _file: &Path) -> Option<Input> {
        None
    }

    /// A TrueType or OpenType font with Japanese. It is asked for once some text needs it. One that
    /// takes time to get is sent later, as [`Message::Font`].
    fn font(&self) -> Option<Vec<u8>> {
        None
    }

    /// The names in the Demos menu.
    fn examples(&self) -> Vec<String> {
        Vec::new()
    }

    /// One of those.
    fn example(&mut self, _name: &str) -> Option<Input> {
        None
    }

    /// Hears what happens.
    fn report(&mut self, _report: Report) {}
}
