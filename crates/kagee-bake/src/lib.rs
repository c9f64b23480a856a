//! Bakes light for the kagee renderer on the CPU: soft sun shadow, sky occlusion and one bounce.
//!
//! [`bake`] turns the still objects of a scene into a [`Bake`], which can be saved, and which later
//! hands each object its light for as long as the scene has not changed.
//!
//! ```
//! use kagee_bake::{Bake, Input, Still, bake};
//! use kagee_data::{Environment, Model, Object, Shape};
//! use std::sync::Arc;
//!
//! let [plane, cube] = [Shape::Plane, Shape::Box].map(|shape| Arc::new(Model::from(shape)));
//! let (ground, house) = (Object::ground().scale(6.0), Object::prop().position([0.0, 0.5, 0.0]));
//! let input = Input {
//!     environment: &Environment::default(),
//!     objects: vec![Some(Still::new(&plane, &ground)), Some(Still::new(&cube, &house))],
//! };
//! let file = bake(&input, &|_done| {})?.to_bytes();
//!
//! let lights = Bake::from_bytes(&file)?.lights(&input).expect("the scene has not changed");
//! assert_eq!(lights.len(), 2); // Each goes to `Renderer::set_baked_light`.
//! # Ok::<(), kagee_bake::Error>(())
//! ```

mod atlas;
mod baker;
mod chart;
mod error;
mod file;
mod input;
mod key;
mod lightmap;
mod paint;
mod progress;
mod raster;
mod sky;
mod sun;
mod target;
mod tone;
mod vertices;
mod world;

pub use baker::{Bake, bake};
pub use error::Error;
pub use input::{Input, Still};
pub use sun::SunTracer;
