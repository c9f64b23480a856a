//! A small modelling kit, and a writer of the result as .glb.
//!
//! A shipped bake is keyed on the art, so the art must come out bit for bit the same everywhere.
//! Hence the kit keeps to `Vec3` and `Mat3`, which glam computes without SIMD, and takes all its
//! trigonometry and chance from [`math`].

pub mod glb;
pub mod math;
mod mesh;
pub mod rig;
mod shapes;
mod surface;

pub use glam::{Vec2, Vec3, vec2, vec3};
pub use math::{Dice, cos, heading, mix, noise, sin, step};
pub use mesh::{Mesh, Vertex};
pub use shapes::{ball, beam, bevelled, blob, block, cushion, disc, lathe, lattice, sheet, tube};
pub use surface::{Rgb, Surface, hex};
