//! A user's own WGSL, and the values that a material gives it.
//!
//! A shader is only text here. The renderer compiles it, and `kagee::check_shader` does so with no GPU.

use crate::{Color, Error, Image, ImageRef, Texture, error::require, error::require_value};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{Affine2, Vec2, Vec3, Vec4};
use std::collections::BTreeMap;
use std::{fmt, sync::Arc};

/// A WGSL file with any of the functions `vertex`, `surface` and `lighting`.
#[derive(Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(TypePath))]
pub struct Shader {
    name: String,
    text: String,
}

impl Shader {
    /// `name` is what errors call the file.
    pub fn new(name: impl Into<String>, text: impl AsRef<str>) -> Self {
        Self { name: name.into(), text: text.as_ref().trim_start_matches('\u{feff}').to_owned() }
    }

    /// What errors call the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its WGSL.
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Shader({:?})", self.name)
    }
}

/// A shader in a material. A file names it by path, and whoever reads that file loads it.
///
/// Loaded shaders are equal when they are the same allocation, so keep one `Arc` for each file.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(from = "String"))]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, PartialEq))]
pub enum ShaderRef {
    /// Not loaded yet.
    Path(String),
    /// Ready to compile.
    Loaded(Arc<Shader>),
}

impl ShaderRef {
    /// The shader, once it has been loaded.
    pub fn loaded(&self) -> Result<&Arc<Shader>, Error> {
        match self {
            Self::Path(path) => Err(Error::ShaderNotLoaded(path.clone())),
            Self::Loaded(shader) => Ok(shader),
        }
    }
}

impl PartialEq for ShaderRef {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Path(a), Self::Path(b)) => a == b,
            (Self::Loaded(a), Self::Loaded(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// Prints a loaded shader's address, so that two settings print alike only when they are equal.
impl fmt::Debug for ShaderRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Path(path) => path.fmt(f),
            Self::Loaded(shader) => write!(f, "{shader:?} at {:p}", *shader),
        }
    }
}

impl From<String> for ShaderRef {
    fn from(path: String) -> Self {
        Self::Path(path)
    }
}

impl From<Arc<Shader>> for ShaderRef {
    fn from(shader: Arc<Shader>) -> Self {
        Self::Loaded(shader)
    }
}

impl From<Shader> for ShaderRef {
    fn from(shader: Shader) -> Self {
        Self::Loaded(Arc::new(shader))
    }
}

/// Values for a shader's parameters and textures, by their names in the shader.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(transparent))]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Params(pub BTreeMap<String, Param>);

impl Params {
    pub(crate) fn images_mut(&mut self) -> impl Iterator<Item = &mut ImageRef> {
        self.0.values_mut().filter_map(|param| match param {
            Param::Texture(texture) => Some(&mut texture.image),
            _ => None,
        })
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.0.values().try_for_each(|param| match param {
            Param::Texture(texture) => require(
                texture.image_from_uv == Affine2::IDENTITY && texture.uv_set == 0,
                "params",
                "textures without `repeat` or `offset`; the shader says where it reads them",
            ),
            _ => require_value(param.numbers().is_some_and(Vec4::is_finite), "params", "finite", param),
        })
    }
}

/// The value of one of a shader's parameters.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone))]
pub enum Param {
    /// For an `f32`, an `i32` or a `u32`.
    Number(f32),
    /// For a `bool`.
    Switch(bool),
    /// For a `vec2f`.
    Vec2(Vec2),
    /// For a `vec3f`.
    Vec3(Vec3),
    /// For a `vec4f`.
    Vec4(Vec4),
    /// For a `vec3f` or, with its alpha, a `vec4f`. The shader gets linear light.
    Color(Color),
    /// For a texture.
    Texture(Texture),
}

impl Param {
    /// The value as the shader gets it, padded with zeros; none for a texture.
    pub fn numbers(&self) -> Option<Vec4> {
        Some(match *self {
            Self::Number(number) => Vec4::ZERO.with_x(number),
            Self::Switch(on) => Vec4::ZERO.with_x(on.into()),
            Self::Vec2(vector) => Vec4::from((vector, 0.0, 0.0)),
            Self::Vec3(vector) => vector.extend(0.0),
            Self::Vec4(vector) | Self::Color(Color(vector)) => vector,
            Self::Texture(_) => return None,
        })
    }
}

macro_rules! params_from {
    ($($variant:ident($($type:ty),*)),*) => {$($(
        impl From<$type> for Param {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

params_from!(
    Number(f32),
    Switch(bool),
    Vec2(Vec2, [f32; 2]),
    Vec3(Vec3, [f32; 3]),
    Vec4(Vec4, [f32; 4]),
    Color(Color),
    Texture(Texture, Image, Arc<Image>)
);
