//! The triangles that a scatter stands on or avoids, for one instance at a time.

use crate::cards::is_card;
use crate::cast::Cast;
use crate::look::Look;
use glam::{Vec3, Vec3Swizzles};
use kagee_data::animation::Pose;
use kagee_data::{Bounds, Topology};
use std::collections::HashMap;

type Triangle = [Vec3; 3];

/// A 2D scene is scattered over X and Y. Swapping Y and Z reduces that to the 3D case, and is its own inverse.
pub(super) fn swap_axes_if_2d(point: Vec3, is_2d: bool) -> Vec3 {
    if is_2d { point.xzy() } else { point }
}

/// One copy of an `[[object]]`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct InstanceId {
    pub entry: usize,
    pub instance: usize,
}

/// Which triangles stand for an object.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GeometryKind {
    /// For `on`: its mesh at rest.
    Surface,
    /// For `avoid`: its path if it moves, a rectangle if it is a sprite, a map or one of several copies, and
    /// otherwise its mesh at rest.
    Footprint,
}

pub(super) struct Geometry {
    kind: GeometryKind,
    /// The model-space triangles at rest and their bounds, by the index of the look.
    meshes: HashMap<usize, (Vec<Triangle>, Bounds)>,
}

impl Geometry {
    pub fn new(kind: GeometryKind) -> Self {
        Self { kind, meshes: HashMap::new() }
    }

    /// Returns world-space bounds that contain [`Self::list_triangles`], without transforming a mesh.
    pub fn compute_bounds(&mut self, cast: &Cast, id: InstanceId) -> Bounds {
        if let Some(triangles) = self.list_proxy_triangles(cast, id) {
            return Bounds::of(triangles.into_iter().flatten());
        }
        let entry = &cast.entries[id.entry];
        let mesh_bounds = self.get_mesh(cast, entry.look).1;
        let bounds = mesh_bounds.transformed(&entry.get_transform(id.instance, 0.0));
        // The corners of a box and the vertices in it are rounded differently.
        let rounding_margin = bounds.min.abs().max(bounds.max.abs()).max_element() * 1e-5;
        if mesh_bounds.is_empty() { mesh_bounds } else { bounds.grown(rounding_margin) }
    }

    /// Returns the instance's triangles in world space.
    pub fn list_triangles(&mut self, cast: &Cast, id: InstanceId) -> Vec<Triangle> {
        self.list_proxy_triangles(cast, id).unwrap_or_else(|| {
            let entry = &cast.entries[id.entry];
            let world_from_model = entry.get_transform(id.instance, 0.0);
            let triangles = self.get_mesh(cast, entry.look).0.iter();
            triangles
                .map(|triangle| triangle.map(|corner| world_from_model.transform_point3(corner)))
                .collect()
        })
    }

    /// Returns the path or the rectangle that replaces the instance's mesh, if there is one.
    fn list_proxy_triangles(&self, cast: &Cast, id: InstanceId) -> Option<Vec<Triangle>> {
        let entry = &cast.entries[id.entry];
        let look = &cast.looks[entry.look];
        if self.kind == GeometryKind::Surface {
            return None;
        }
        if let Some(route) = entry.route.as_ref().filter(|route| route.moves()) {
            let offset = Vec3::from(entry.instances[id.instance].transform.translation);
            return Some(route.legs().map(|[from, to]| [from, to, to].map(|end| end + offset)).collect());
        }
        if entry.instances.len() == 1 && !is_card(&look.model) {
            return None;
        }
        let bounds = look.bounds().transformed(&entry.get_transform(id.instance, 0.0));
        Some(if bounds.is_empty() { Vec::new() } else { triangulate_face(bounds, cast.is_2d).into() })
    }

    fn get_mesh(&mut self, cast: &Cast, look_index: usize) -> &(Vec<Triangle>, Bounds) {
        self.meshes.entry(look_index).or_insert_with(|| {
            let triangles = list_rest_triangles(&cast.looks[look_index]);
            let bounds = Bounds::of(triangles.iter().flatten().copied());
            (triangles, bounds)
        })
    }
}

fn list_rest_triangles(look: &Look) -> Vec<Triangle> {
    if is_card(&look.model) {
        return triangulate_face(look.bounds(), true).into();
    }
    let pose = Pose::rest(&look.model);
    let mut triangles = Vec::new();
    for part in look.parts.iter().filter(|part| part.of(&look.model).mesh.topology == Topology::Triangles) {
        let positions = pose.vertices(&look.model, part).0;
        let indices = part.of(&look.model).mesh.indices.as_chunks::<3>().0;
        triangles.extend(indices.iter().map(|corners| corners.map(|index| positions[index as usize])));
    }
    triangles
}

/// Returns the bottom face of a box as two triangles, or its back face if `is_upright`.
fn triangulate_face(bounds: Bounds, is_upright: bool) -> [Triangle; 2] {
    let (corners, far) = (bounds.corners(), if is_upright { 2 } else { 4 });
    [[0, 1, far + 1], [0, far + 1, far]].map(|triangle| triangle.map(|corner| corners[corner].into()))
}
