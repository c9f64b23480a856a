//! Selects the surfaces that form the floor of the scenery layer.
//!
//! Blurred heights are wrong where a receiver has casters both above and below it. A level that was exported as one
//! model has its own ground in the scenery layer, and rocks on a shore lie behind the land as seen from the sun.
//! In such scenes one surface is drawn first, as the floor: the highest ground or, where there is none, the lowest
//! scenery that faces the sun. Only casters above the floor are blurred, so the floor gets correct soft shadows,
//! and all other scenery uses a depth comparison.

use crate::scene::{Batch, BatchKey};
use crate::visibility::BatchQuery;
use glam::Vec3Swizzles;
use kagee_data::{Bounds, Casts, Receives};

/// Scenery with a smaller footprint, in square metres, is never part of the floor.
const MIN_FLOOR_AREA: f32 = 4.0;
/// Ground with a smaller height range, in metres, counts as level.
const MAX_LEVEL_HEIGHT_RANGE: f32 = 0.05;

/// Whether a batch casts into the scenery layer.
pub(super) fn is_scenery(key: &BatchKey) -> bool {
    key.casts == Casts::Scenery && !key.is_translucent()
}

/// Whether a batch is an opaque, rigid receiver that casts no shadow.
pub(super) fn is_ground(key: &BatchKey) -> bool {
    key.casts == Casts::None
        && key.receives != Receives::None
        && !key.is_translucent()
        && !key.has_vertex_animation
}

#[derive(Clone, Copy)]
pub(super) struct FloorSelection {
    /// The minimum, over the receivers that are not scenery, of their maximum height.
    min_receiver_top: f32,
    ground_bounds: Bounds,
    /// Whether any part of the floor is scenery. If not, scenery skips the floor test in its shader.
    pub includes_scenery: bool,
}

impl FloorSelection {
    /// Returns `None` if the scene needs no floor.
    pub fn find(batches: BatchQuery) -> Option<Self> {
        let mut floor =
            Self { min_receiver_top: f32::MAX, ground_bounds: Bounds::EMPTY, includes_scenery: false };
        let mut min_scenery_height = f32::MAX;
        for (_, batch) in batches.iter() {
            if is_scenery(&batch.key) {
                min_scenery_height = min_scenery_height.min(batch.total_bounds.min.y);
            } else if batch.key.receives != Receives::None {
                floor.min_receiver_top = floor.min_receiver_top.min(batch.total_bounds.max.y);
                if is_ground(&batch.key) {
                    floor.ground_bounds = floor.ground_bounds.union(batch.total_bounds);
                }
            }
        }
        floor.includes_scenery = batches.iter().any(|(_, batch)| floor.includes(batch));
        let Bounds { min, max } = floor.ground_bounds;
        let has_scenery_below_ground = max.y - min.y > MAX_LEVEL_HEIGHT_RANGE && min_scenery_height < max.y;
        (floor.includes_scenery || has_scenery_below_ground).then_some(floor)
    }

    /// Whether `batch` is scenery that may be part of the floor. Scenery that is entirely above another receiver is
    /// not, because it must cast on that receiver.
    pub fn includes(&self, batch: &Batch) -> bool {
        let Bounds { min, max } = batch.total_bounds;
        let is_over_ground = self.ground_bounds.min.xz().cmple(min.xz()).all()
            && self.ground_bounds.max.xz().cmpge(max.xz()).all();
        is_scenery(&batch.key)
            && batch.key.receives != Receives::None
            && !batch.key.has_vertex_animation
            && (max - min).xz().element_product() >= MIN_FLOOR_AREA
            && min.y + 0.001 < self.min_receiver_top
            && !is_over_ground
    }
}
