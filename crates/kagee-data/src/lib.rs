//! The models, materials and settings of the kagee renderer, each defined once.
//!
//! Scene files, glTF extras and the Rust API all fill in these same types, so a key has one name
//! and one default everywhere. Nothing here touches the GPU or a file format.
//!
//! Units are metres, degrees and seconds. Space is right-handed with +Y up, and a model's front
//! is +Z. The `serde` feature lets settings be read from text, `schema` describes that text as a
//! JSON Schema, and `reflect` derives `bevy_reflect::Reflect` for them.

#[macro_use]
mod settings_key;
#[macro_use]
pub mod declaration;

mod atmosphere;
mod baked;
mod bounds;
mod camera;
mod color;
mod dent;
mod effect;
mod environment;
mod error;
mod frame_name;
mod head;
mod hidden;
mod image;
mod lamp;
mod material;
mod mesh;
mod mirror;
mod model;
mod mtoon;
mod object;
mod painted;
mod part;
mod plan;
mod ramp;
#[cfg(feature = "reflect")]
mod reflect;
mod shader;
mod shape;
mod sheet;
#[cfg(feature = "serde")]
mod short_form;

mod sprite;
mod sway;

pub mod animation;
pub mod avatar;
pub mod map;
#[cfg(feature = "schema")]
pub mod schema;

pub use atmosphere::{Atmosphere, Bloom, Fog, Grade, Mist, Sky, Sparkle, TiltShift, Vignette};
pub use baked::{BakedLight, BakedMapping, BakedPart};
pub use bounds::Bounds;
pub use camera::{Camera, Lens};
pub use color::Color;
pub use dent::{Dents, Footprints, Stamp};
pub use effect::{Effect, EffectPreset, Emitter, Gradient, Pair};
pub use environment::BlendSpace;
pub use environment::{Background, Clouds, Environment, Shadows, Sun, World};
pub use error::Error;
pub use frame_name::FrameName;
pub use glam;
pub use head::{Face, HeadPart, ShowMethod, ShowThrough};
pub use hidden::{Reveal, RevealMethod, Silhouette};
pub use image::{Filter, Image, ImageRef, Sampler, Texture, Wrap};
pub use lamp::{Lamp, Lamps};
pub use material::{Blend, Highlight, Material, Outline, OutlineWidth, Rim, Shading};
pub use mesh::{Mesh, MorphTarget, Topology};
pub use mirror::Mirror;
pub use model::{Model, ModelCamera, Node, Primitive, Skin};
pub use mtoon::MToon;
pub use object::Billboard;
pub use object::{Casts, LightmapEncoding, MaterialRef, Object, Parts, Receives, Role, Scale};
pub use painted::PaintedShadow;
pub use part::Part;
pub use plan::Plan;
pub use ramp::Ramp;
pub use settings_key::{BitwiseKey, SettingsKey};
pub use shader::{Param, Params, Shader, ShaderRef};
pub use shape::Shape;
pub use sheet::{Sheet, SheetTag};
pub use sprite::{Frame, Slice, SliceKey, Sprite, Tag};
pub use sway::{Bend, Curve, Gusts, Sway, SwayEvent, scramble};
