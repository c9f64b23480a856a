//! The settings and the render targets of one view.

mod attachments;
mod target;
mod uniforms;

pub(crate) use attachments::ViewAttachments;
pub use target::{Backdrop, HostDepth, Target};
pub(crate) use uniforms::FrameUniformBuffer;

use crate::Error;
use crate::gpu::{Capabilities, is_srgb_in_shader};
use crate::visibility::Shortcuts;
use glam::UVec2;
use wgpu::TextureFormat;

/// Multisample anti-aliasing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Msaa {
    /// One sample for each pixel.
    Off,
    /// Four samples for each pixel.
    #[default]
    X4,
}

#[derive(Clone, Copy)]
pub(crate) struct ViewSettings {
    pub format: TextureFormat,
    pub size: UVec2,
    pub msaa: Msaa,
    pub shortcuts: Shortcuts,
    pub layers: u64,
    max_size: u32,
}

impl ViewSettings {
    pub fn new(capabilities: &Capabilities, format: TextureFormat, size: [u32; 2]) -> Result<Self, Error> {
        use TextureFormat::{Bgra8UnormSrgb, Rgba8UnormSrgb, Rgba16Float};
        if !(matches!(format, Rgba8UnormSrgb | Bgra8UnormSrgb | Rgba16Float) || is_srgb_in_shader(format)) {
            return Err(Error::Target(format!(
                "cannot draw into {format:?}; use Rgba8 or Bgra8 (sRGB or not), Rgb10a2Unorm or Rgba16Float"
            )));
        }
        let mut settings = Self {
            format,
            size: UVec2::ONE,
            msaa: Msaa::default(),
            shortcuts: Shortcuts::default(),
            layers: 1,
            max_size: capabilities.max_texture_size,
        };
        settings.set_size(size)?;
        Ok(settings)
    }

    pub fn set_size(&mut self, [width, height]: [u32; 2]) -> Result<(), Error> {
        if width.min(height) == 0 || width.max(height) > self.max_size {
            return Err(Error::Target(format!(
                "a view's `size` cannot be {width} × {height}; each side must be from 1 to {}",
                self.max_size
            )));
        }
        self.size = UVec2::new(width, height);
        Ok(())
    }

    pub fn sample_count(&self) -> u32 {
        match self.msaa {
            Msaa::Off => 1,
            Msaa::X4 => 4,
        }
    }
}
