//! The window in which a kagee scene is looked at, walked through and edited.
//!
//! The scene file's text is the one source of truth. The inspector is made from the file's JSON Schema and
//! edits the text, and the scene is then read again, so it covers every key and cannot disagree with
//! `kagee render`. Decoded files, uploads and pipelines outlive each reading, which makes that quick.
//!
//! Nothing here touches a file system, a thread or a browser: a [`Platform`] does.

mod capture;
mod clock;
mod document;
mod draft;
mod editor;
mod orbit;
mod platform;
mod project;
mod screen;
mod show;
mod timing;
mod ui;
mod viewer;
mod walk;

pub use platform::{Input, Message, Platform, Report, SceneSnapshot, Task};
pub use viewer::Viewer;

use kagee::{Msaa, Shortcuts};

/// The mouse and the keys, as help text.
pub const CONTROLS: &str = "Controls:
  Click                        select an object
  Drag                         orbit, or pan a 2D scene
  Right, middle or Shift drag  pan
  Wheel or pinch               zoom
  F                            frame the selection
  R                            back to the scene's camera
  Space                        pause or play
  , and .                      step one frame back or on
  Home                         back to time 0
  P                            play as the selected object, or the first actor
  W A S D or arrows            walk, and with Shift run
  H                            hide or show the panels
  Ctrl+S                       save
  Ctrl+Z, Ctrl+Shift+Z         undo, redo
  Ctrl+D, Delete               duplicate or delete the selection
  F2, Shift+F2                 take a screenshot, record a GIF
  Shift+F5                     destroy the graphics device, and start on a new one
  Esc                          stop playing, or deselect, or close";

/// How the viewer starts.
#[derive(Clone, Debug)]
pub struct Options {
    /// Its anti-aliasing.
    pub msaa: Msaa,
    /// Whether it culls, and uses levels of detail.
    pub shortcuts: Shortcuts,
    /// Without panels, the window shows the picture alone.
    pub panels: bool,
    /// The time that it stands still at. With none, it plays from 0.
    pub paused_at: Option<f64>,
}

impl Default for Options {
    fn default() -> Self {
        Self { msaa: Msaa::default(), shortcuts: Shortcuts::default(), panels: true, paused_at: None }
    }
}

/// Why there is no window, or no picture in it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no display, or it refused a window.
    #[error(
        "cannot open a window: {0}\nRun this on a desktop (on Linux, DISPLAY or WAYLAND_DISPLAY must be \
         set), or write a picture with `kagee render`."
    )]
    Window(String),
    /// There is no graphics adapter for the window, or it keeps failing.
    #[error(transparent)]
    Gpu(#[from] kagee_offscreen::Error),
    /// The renderer refused the device or the scene.
    #[error(transparent)]
    Renderer(#[from] kagee::Error),
}

impl Error {
    /// An error of the window system.
    pub fn window(cause: impl ToString) -> Self {
        let cause = cause.to_string();
        // winit starts with the place in its own source, which is of no use to a user.
        let plain = cause.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
        Self::Window(plain.map_or(&*cause, |halves| halves.1).to_owned())
    }
}
