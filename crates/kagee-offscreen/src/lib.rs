//! Opens a graphics device, reads kagee's pictures back from it, and encodes them as PNG or GIF.
//!
//! The renderer itself never submits or waits. Tools and tests that need to do both share this crate.

mod adapter;
mod canvas;
mod device;
mod gif;
mod png;
mod readback;

pub use adapter::{AdapterRank, rank_adapter, select_adapter};
pub use canvas::Canvas;
pub use device::Gpu;
pub use gif::{Gif, MAX_GIF_FPS};
pub use png::png;
pub use readback::Readback;

/// Why no picture could be had.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to draw with.
    #[error(
        "no graphics adapter was found ({0})\nInstall your GPU's Vulkan, Metal, DirectX 12 or OpenGL driver. With no GPU, install \
         Mesa's software one: on Debian and Ubuntu, `apt install mesa-vulkan-drivers libvulkan1`. If WGPU_BACKEND is set, try without it."
    )]
    NoAdapter(String),
    /// The adapter is there, but failed.
    #[error(
        "the graphics device failed: {0}\nUpdate its driver, try a smaller picture, or choose another back end with WGPU_BACKEND=vulkan or gl."
    )]
    Device(String),
    /// The adapter lacks something that the scene needs.
    #[error(
        "the graphics adapter {adapter_name} does not support {capability}, which this scene needs\nUpdate its driver, or use \
         another adapter or back end."
    )]
    MissingCapability {
        /// The adapter's name and back end.
        adapter_name: String,
        /// What it lacks.
        capability: &'static str,
    },
    /// The renderer refused.
    #[error(transparent)]
    Render(#[from] kagee::Error),
}

impl Error {
    fn device(cause: impl ToString) -> Self {
        Self::Device(cause.to_string())
    }
}
