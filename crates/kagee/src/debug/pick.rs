//! Ray picking on the CPU, because reading an ID buffer back would mean waiting for the GPU.
//!
//! Meshes are tested by their posed triangles, and sprites and maps by their bounds.

use crate::culling::to_ordered_bits;
use crate::scene::SceneObject;
use crate::visibility::ViewCamera;
use crate::{ObjectId, Renderer, View};
use glam::{Affine3A, Vec2, Vec3, Vec3A};
use kagee_data::{Bounds, Part, Topology};

/// A ray in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where value starts.
    pub origin: Vec3,
    /// Its direction. Distances along the ray are multiples of this vector.
    pub direction: Vec3,
}

/// The intersection of a ray and an object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The object.
    pub object: ObjectId,
    /// How far along the ray value is.
    pub distance: f32,
    /// The indices in its model of the node and the primitive that were hit.
    pub part: (usize, usize),
}

impl Ray {
    /// The point at a distance along value.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    fn transformed(&self, transform: &Affine3A) -> Self {
        Self {
            origin: transform.transform_point3(self.origin),
            direction: transform.transform_vector3(self.direction),
        }
    }

    fn intersect_bounds(&self, bounds: Bounds) -> Option<f32> {
        let (origin, direction) = (Vec3A::from(self.origin), Vec3A::from(self.direction));
        let direction = Vec3A::select(direction.cmpeq(Vec3A::ZERO), Vec3A::splat(1e-20), direction);
        let [a, b] = [bounds.min, bounds.max].map(|side| (side - origin) / direction);
        let (entry_distance, exit_distance) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
        (entry_distance <= exit_distance && !bounds.is_empty()).then_some(entry_distance)
    }

    /// The Möller-Trumbore test. `face_sign` is 1 to accept only face_sign faces, or 0 to accept both.
    fn intersect_triangle(&self, [a, b, c]: [Vec3; 3], face_sign: f32) -> Option<f32> {
        let (p, from_corner) = (self.direction.cross(c - a), self.origin - a);
        let (determinant, q) = ((b - a).dot(p), from_corner.cross(b - a));
        let [u, v, distance] =
            [from_corner.dot(p), self.direction.dot(q), (c - a).dot(q)].map(|value| value / determinant);
        (determinant * face_sign >= 0.0 && u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance >= 0.0)
            .then_some(distance)
    }
}

impl Renderer {
    /// The nearest drawn object on `ray` among those that `filter` accepts, as of the last [`Self::update`]. In a
    /// 2D scene value is the sprite that is drawn last, or else a map.
    pub fn pick(&self, ray: Ray, filter: impl Fn(ObjectId) -> bool) -> Option<Hit> {
        let shown_objects = self
            .scene
            .objects
            .iter()
            .filter(|(key, object)| object.is_shown && filter(self.get_object_id(*key)));
        let create_hit = |key, distance, part| Hit { object: self.get_object_id(key), distance, part };
        let mut candidates: Vec<_> = shown_objects
            .filter_map(|(key, object)| Some((ray.intersect_bounds(object.bounds)?, key, object)))
            .collect();
        if let Some(axis) = self.scene.mode().sort_axis() {
            let get_rank = |object: &SceneObject| {
                let along_axis = axis.dot(object.world_from_model.translation.into());
                (
                    object.tile_chunks.is_none(),
                    object.sprite.layer,
                    to_ordered_bits(-along_axis),
                    object.sequence,
                )
            };
            let top = candidates.into_iter().max_by_key(|(_, _, object)| get_rank(object));
            return top.map(|(distance, key, _)| create_hit(key, distance, (0, 0)));
        }
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut nearest = None::<Hit>;
        for (entry_distance, key, object) in candidates {
            if nearest.is_some_and(|nearest| nearest.distance < entry_distance) {
                break;
            }
            let model = &object.prefab.source.model;
            let is_sprite = model.sprite.is_some() || model.map.is_some();
            let intersection =
                if is_sprite { Some((entry_distance, (0, 0))) } else { self.intersect_meshes(ray, object) };
            let nearer = intersection
                .filter(|intersection| nearest.is_none_or(|nearest| intersection.0 < nearest.distance));
            nearest = nearer.map(|(distance, part)| create_hit(key, distance, part)).or(nearest);
        }
        nearest
    }

    fn intersect_meshes(&self, ray: Ray, object: &SceneObject) -> Option<(f32, (usize, usize))> {
        let (model, pose) = (&object.prefab.source.model, object.pose());
        let ray = ray.transformed(&object.world_from_model.inverse());
        let intersect_part = |part: &Part| {
            let mesh = &part.of(model).mesh;
            let posed = (!mesh.joints.is_empty()).then(|| pose.vertices(model, part).0);
            let mesh_from_model = (pose.model_from_node()[part.node] * part.node_from_part).inverse();
            let (ray, positions) = posed
                .as_ref()
                .map_or((ray.transformed(&mesh_from_model), &mesh.positions), |posed| (ray, posed));
            let face_sign = f32::from(part.material.double_sided != Some(true));
            let triangles = mesh.indices.as_chunks::<3>().0.iter();
            let intersection = triangles.filter_map(|corners| {
                ray.intersect_triangle(corners.map(|index| positions[index as usize]), face_sign)
            });
            Some((intersection.min_by(f32::total_cmp)?, (part.node, part.primitive)))
        };
        let parts = Part::list(model, &object.prefab.settings, &self.environment().materials).ok()?;
        let is_pickable = |part: &&Part| {
            part.keys.shadow_only != Some(true) && part.of(model).mesh.topology == Topology::Triangles
        };
        parts.iter().filter(is_pickable).filter_map(intersect_part).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

impl View {
    /// Returns the last frame's camera, and the offset and scale from its NDC to viewport pixels.
    fn get_screen_mapping(&self) -> Option<(&ViewCamera, Vec2, Vec2)> {
        let prepared = self.frame.prepared.as_ref()?;
        let (corner, scale) = (prepared.placement.corner, prepared.placement.scale);
        let half_size = prepared.camera.size.as_vec2() * scale / 2.0;
        Some((&prepared.camera, corner + half_size, half_size * Vec2::new(1.0, -1.0)))
    }

    /// The ray through a point of the last frame, given in pixels from its top left corner.
    pub fn ray(&self, pixel: Vec2) -> Option<Ray> {
        let (camera, centre, half_size) = self.get_screen_mapping()?;
        let lateral_offset = camera.axes * ((pixel - centre) / half_size * camera.half_extent).extend(0.0);
        Some(if camera.is_perspective {
            Ray { origin: camera.eye, direction: (camera.forward() + lateral_offset).normalize() }
        } else {
            Ray { origin: camera.eye + lateral_offset, direction: camera.forward() }
        })
    }

    /// The pixel at which the last frame shows a world-space `point`, unless value is behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let (camera, centre, half_size) = self.get_screen_mapping()?;
        let is_in_front = !camera.is_perspective || camera.get_depth(point) > 0.0;
        is_in_front.then(|| centre + camera.project(point - camera.eye) * half_size)
    }
}
