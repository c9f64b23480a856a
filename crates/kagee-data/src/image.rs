//! Pictures, and how a surface reads them.

use crate::{Error, error::require};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::Affine2;
use std::{fmt, sync::Arc};

/// Eight-bit RGBA pixels with straight alpha, the top row first.
///
/// Whether they are sRGB or plain numbers depends on the key that uses the image.
#[derive(Clone, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(TypePath))]
pub struct Image {
    width: u32,
    height: u32,
    rgba: Vec<u8>,
}

impl Image {
    /// Wraps `width × height × 4` bytes.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self, Error> {
        let fits = !rgba.is_empty() && u128::from(width) * u128::from(height) * 4 == rgba.len() as u128;
        require(fits, "rgba", "four bytes for each pixel of an image that is at least 1 × 1")?;
        Ok(Self { width, height, rgba })
    }

    /// Makes each pixel from its column and row. The image is at least 1 × 1.
    pub fn from_fn(width: u32, height: u32, mut pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        let mut rgba = Vec::with_capacity(width as usize * height as usize * 4);
        for y in 0..height {
            for x in 0..width {
                rgba.extend_from_slice(&pixel(x, y));
            }
        }
        Self { width, height, rgba }
    }

    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Every byte.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// One pixel; outside the image, the nearest one.
    #[inline]
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        let (x, y) = (x.min(self.width - 1) as usize, y.min(self.height - 1) as usize);
        self.rgba.as_chunks().0[y * self.width as usize + x]
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Image({} × {})", self.width, self.height)
    }
}

/// An image in a setting. A file names it by path, and whoever reads that file loads it.
///
/// Loaded images are equal when they are the same allocation, which is also what lets the renderer
/// upload a shared image once.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(from = "String"))]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, PartialEq))]
pub enum ImageRef {
    /// Not loaded yet.
    Path(String),
    /// Ready to draw.
    Loaded(Arc<Image>),
}

impl ImageRef {
    /// The pixels, once they have been loaded.
    pub fn loaded(&self) -> Result<&Arc<Image>, Error> {
        match self {
            Self::Path(path) => Err(Error::ImageNotLoaded(path.clone())),
            Self::Loaded(image) => Ok(image),
        }
    }
}

impl PartialEq for ImageRef {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Path(a), Self::Path(b)) => a == b,
            (Self::Loaded(a), Self::Loaded(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// Prints a loaded image's address, so that two settings print alike only when they are equal.
impl fmt::Debug for ImageRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Path(path) => path.fmt(f),
            Self::Loaded(image) => write!(f, "{image:?} at {:p}", *image),
        }
    }
}

impl From<&str> for ImageRef {
    fn from(path: &str) -> Self {
        Self::Path(path.to_owned())
    }
}

impl From<String> for ImageRef {
    fn from(path: String) -> Self {
        Self::Path(path)
    }
}

impl From<Arc<Image>> for ImageRef {
    fn from(image: Arc<Image>) -> Self {
        Self::Loaded(image)
    }
}

impl From<Image> for ImageRef {
    fn from(image: Image) -> Self {
        Self::Loaded(Arc::new(image))
    }
}

keyword! {
    /// A texture filter.
    pub enum Filter {
        /// Linear interpolation.
        #[default]
        Linear,
        /// The nearest texel, as for pixel art.
        Nearest,
    }
}

keyword! {
    /// How a texture is sampled outside UVs of 0 to 1.
    pub enum Wrap {
        /// Repeats the image.
        #[default]
        Repeat,
        /// Repeats the image, mirrored each time.
        Mirror,
        /// Repeats the texels at the edge.
        Clamp,
    }
}

/// How an image is filtered and repeated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
pub struct Sampler {
    /// When a texel is larger than a pixel.
    pub magnify: Filter,
    /// When a texel is smaller than a pixel.
    pub minify: Filter,
    /// Between two mipmaps. The nearest alone is half the reading.
    pub mipmap: Filter,
    /// Whether mipmaps are bypassed, so that the cells of an atlas never blend with their neighbours.
    pub base_level_only: bool,
    /// Along U, then V.
    pub wrap: [Wrap; 2],
}

/// An image laid on a surface.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone))]
pub struct Texture {
    /// The picture, in sRGB.
    pub image: ImageRef,
    /// Its filtering and repetition.
    pub sampler: Sampler,
    /// Which of the mesh's UV sets places it: 0 or 1.
    pub uv_set: u8,
    /// Scales, turns and shifts those UVs.
    pub image_from_uv: Affine2,
}

impl<T: Into<ImageRef>> From<T> for Texture {
    fn from(image: T) -> Self {
        Self { image: image.into(), sampler: Sampler::default(), uv_set: 0, image_from_uv: Affine2::IDENTITY }
    }
}
