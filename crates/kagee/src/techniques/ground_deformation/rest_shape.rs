//! An actor's vertical extent relative to its origin.
//!
//! It is measured on the rest pose. The animated pose would interrupt a runner's trail at every stride, and would make
//! a trail depend on poses that a jump of the clock skips.

use crate::scene::{Placement, SceneObject, get_quad_bounds};
use glam::{Affine3A, Vec3, Vec3A};
use kagee_data::Bounds;
use std::sync::OnceLock;

/// With this many directions, a sphere's lowest point is accurate to 2% of its radius.
const DIRECTION_COUNT: u32 = 128;
const GOLDEN_ANGLE: f32 = 2.399_963;

pub(super) struct RestShape {
    bounds: Bounds,
    /// The farthest vertex in each direction. Computed when the actor first tilts, which makes `bounds` loose.
    support_points: OnceLock<Vec<Vec3>>,
}

impl RestShape {
    pub fn new(actor: &SceneObject) -> Self {
        let bounds = actor.iter_rest_shapes().map(|(_, bounds)| bounds).fold(Bounds::EMPTY, Bounds::union);
        Self { bounds, support_points: OnceLock::new() }
    }

    /// Returns the heights of `actor`'s lowest and highest points above its origin.
    pub fn get_y_range(&self, actor: &SceneObject) -> [f32; 2] {
        let linear_part = Affine3A { translation: Vec3A::ZERO, ..actor.world_from_model };
        let up = linear_part.matrix3.row(1).abs();
        let is_tilted = up.element_sum() > up.max_element() * 1.001;
        let bounds = match actor.prefab.primitives.first().map(|primitive| &primitive.placement) {
            Some(Placement::Sprite(quad)) if actor.tile_chunks.is_none() => {
                get_quad_bounds(quad.get_rect(0)).transformed(&quad.get_transform(&linear_part, actor.sprite))
            }
            _ if is_tilted => Bounds::of(
                self.get_support_points(actor).iter().map(|&point| linear_part.transform_point3(point)),
            ),
            _ => self.bounds.transformed(&linear_part),
        };
        [bounds.min.y, bounds.max.y]
    }

    fn get_support_points(&self, actor: &SceneObject) -> &[Vec3] {
        let find_support_point = |index: u32| {
            // A Fibonacci spiral covers the sphere uniformly.
            let y = (2 * index + 1) as f32 / DIRECTION_COUNT as f32 - 1.0;
            let direction = Vec3::new((1.0 - y * y).sqrt(), y, 0.0).rotate_y(index as f32 * GOLDEN_ANGLE);
            let meshes = actor.iter_rest_shapes().filter_map(|(mesh, _)| mesh);
            let points = meshes.flat_map(|(mesh, transform)| {
                mesh.positions.iter().map(move |&position| transform.transform_point3(position))
            });
            points.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
        };
        self.support_points.get_or_init(|| (0..DIRECTION_COUNT).filter_map(find_support_point).collect())
    }
}
