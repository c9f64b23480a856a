//! Where an event's effect starts on its object. The point is chosen on the rest pose, so it does not depend on when
//! the event is read.

use super::emitter::{EmitterTransform, get_floor_height};
use crate::scene::SceneObject;
use crate::techniques::events::ObjectEvent;
use glam::{Affine3A, Quat, Vec3, Vec3A, Vec3Swizzles};
use kagee_data::{Bounds, scramble};

/// The number of random surface points from which the best is chosen.
const CANDIDATE_COUNT: u32 = 32;

pub(super) struct SurfaceSpawnPoint {
    /// `position` and `bounds` are in model space.
    position: Vec3,
    bounds: Bounds,
    /// The displacement of the object's top at the time of the event.
    top_displacement: Vec3,
    /// Whether the emitter faces away from the object's vertical axis. In a 2D scene that is left or right.
    faces_outward: bool,
    is_2d: bool,
}

/// Returns a point on the edge that starts at `corner_index`, which counts through the indices of all of `object`'s
/// meshes.
fn sample_edge(object: &SceneObject, mut corner_index: usize, fraction: f32) -> Option<Vec3> {
    for (mesh, model_from_mesh) in object.iter_rest_shapes().filter_map(|(mesh, _)| mesh) {
        if corner_index >= mesh.indices.len() {
            corner_index -= mesh.indices.len();
            continue;
        }
        let corner_count = mesh.topology.corners();
        let next_index = corner_index / corner_count * corner_count + (corner_index + 1) % corner_count;
        let [start, end] =
            [corner_index, next_index].map(|index| mesh.positions[mesh.indices[index] as usize]);
        return Some(model_from_mesh.transform_point3(start.lerp(end, fraction)));
    }
    None
}

impl SurfaceSpawnPoint {
    /// Unless `event` has a position, chooses a point in the object's upper half that is far from its vertical axis.
    pub fn new(object: &SceneObject, event: &ObjectEvent, is_2d: bool, seed: u32) -> Self {
        let get_random =
            |candidate: u32, stream: u32| scramble([seed, candidate, stream]) as f32 / u32::MAX as f32;
        let bounds = object.iter_rest_shapes().map(|(_, bounds)| bounds).fold(Bounds::EMPTY, Bounds::union);
        let centre = Vec3::from(bounds.centre());
        let half_size = Vec3::from(bounds.half()).max(Vec3::splat(1e-6));
        // From −1 at the base to 1 at the top.
        let target_height = 0.05 + 0.55 * get_random(0, 0);
        let index_count: usize =
            object.iter_rest_shapes().filter_map(|(mesh, _)| mesh).map(|(mesh, _)| mesh.indices.len()).sum();
        let sample_candidate = |candidate: u32| {
            sample_edge(
                object,
                (get_random(candidate, 1) * index_count as f32) as usize,
                get_random(candidate, 2),
            )
        };
        let get_score = |point: &Vec3| {
            let normalized = (point - centre) / half_size;
            normalized.xz().length() - 3.0 * (normalized.y - target_height).abs()
        };
        let find_best_candidate = || {
            (0..CANDIDATE_COUNT)
                .filter_map(sample_candidate)
                .max_by(|a, b| get_score(a).total_cmp(&get_score(b)))
        };
        // A sprite has no mesh to sample, and is assumed to narrow towards its top.
        let side = if get_random(0, 3) < 0.5 { -1.0 } else { 1.0 };
        let sprite_point =
            centre + half_size * Vec3::new(side * 0.4 * (1.0 - target_height), target_height, 0.0);
        Self {
            position: event.position.or_else(find_best_candidate).unwrap_or(sprite_point),
            bounds,
            top_displacement: event.top_displacement,
            faces_outward: event.position.is_none(),
            is_2d,
        }
    }

    /// Returns the emitter's world transform, and the height of the ground under the object. The scale is 1 for an
    /// object that is `reference_height` tall.
    pub fn resolve_transform(
        &self,
        world_from_model: &Affine3A,
        reference_height: Option<f32>,
    ) -> (EmitterTransform, f32) {
        let bounds = self.bounds.transformed(world_from_model);
        let position = world_from_model.transform_point3a(self.position.into());
        let height = bounds.max.y - bounds.min.y;
        let direction = match (self.faces_outward, self.is_2d) {
            (true, true) => (position - bounds.centre()) * Vec3A::X,
            (true, false) => position - bounds.centre(),
            (false, _) => world_from_model.z_axis,
        };
        let displacement_weight = ((position.y - bounds.min.y) / height.max(1e-6)).clamp(0.0, 1.0);
        let transform = EmitterTransform {
            position: Vec3::from(position) + self.top_displacement * displacement_weight,
            rotation: Quat::from_rotation_y(direction.x.atan2(direction.z)),
            scale: reference_height.map_or(1.0, |reference_height| (height / reference_height).sqrt()),
        };
        (transform, get_floor_height(bounds, world_from_model))
    }
}
