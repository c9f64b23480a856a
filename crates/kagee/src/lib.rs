//! A real-time toon renderer on wgpu, for anime-styled and top-down games.
//!
//! A [`Renderer`] holds one scene of objects, and a [`View`] draws it through a camera into your
//! texture, with your device and your encoder.
//!
//! ```no_run
//! use kagee::{Camera, Material, Model, Object, Outline, Renderer, Shape, wgpu};
//!
//! # fn frame(device: &wgpu::Device, queue: &wgpu::Queue, target: &wgpu::TextureView) -> Result<(), kagee::Error> {
//! let mut renderer = Renderer::new(device, queue)?;
//! let mut view = renderer.view(wgpu::TextureFormat::Rgba8UnormSrgb, [1280, 720])?;
//! let plane = renderer.add_model(Model::from(Shape::Plane))?;
//! let capsule = renderer.add_model(Model::from(Shape::Capsule))?;
//! renderer.spawn(plane, &Object::ground().scale(10.0))?;
//! let outlined = Material::default().outline(Outline::pixels(2.0));
//! renderer.spawn(capsule, &Object::actor().position([0.0, 0.5, 0.0]).material(outlined))?;
//!
//! // Each frame:
//! renderer.update(0.0);
//! let mut encoder = device.create_command_encoder(&Default::default());
//! renderer.render(&mut view, &Camera::new([0.0, 3.0, 5.0], [0.0, 0.5, 0.0]), &mut encoder, target)?;
//! queue.submit([encoder.finish()]);
//! # Ok(()) }
//! ```

// In layer order: a module imports only those in earlier groups. See ARCHITECTURE.md.
mod cache;
mod culling;
mod error;
mod stats;
mod task;

mod gpu;

mod pipeline;

mod atlas;
mod mesh;

mod material;

mod scene;

mod visibility;

mod queue;

mod techniques;

mod frame;
mod view;

mod debug;
mod renderer;

pub use debug::{Buffer, BufferPictures, Hit, Ray};
pub use error::{Error, ShaderError};
pub use frame::Techniques;
pub use kagee_data::Error as DataError;
pub use kagee_data::*;
pub use material::{Shaders, check_shader};
pub use renderer::{ClipEnd, EffectId, Event, LampId, ModelId, ObjectId, Renderer, View};
pub use stats::{ExceededLimits, PassCost, Stats};
pub use view::{Backdrop, HostDepth, Msaa, Target};
pub use visibility::Shortcuts;
pub use wgpu;
