//! What a camera sees: the batch query, frustum culling and LOD selection.

mod camera;
mod culler;
mod pixel_camera;
mod query;
mod scene_scale;
mod shortcuts;
mod visible_set;

pub(crate) use camera::ViewCamera;
pub(crate) use pixel_camera::{ScreenPlacement, fit_camera};
pub(crate) use query::BatchQuery;
pub(crate) use scene_scale::estimate_scene_scale;
pub use shortcuts::Shortcuts;
pub(crate) use visible_set::{
    CullOptions, InstanceEntry, LodBuckets, PhaseItem, VisibleBatch, VisibleInstances, VisibleSet,
};
