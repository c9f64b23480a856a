//! Finds the faces of a mesh that reflect.

use super::basin::BasinSearch;
use glam::{Vec2, Vec3, Vec4};
use kagee_data::Mesh;
use std::collections::HashMap;

/// A mesh with more planes keeps the largest.
pub(super) const MAX_FACES: usize = 64;
/// A face with more triangles is approximated by bounding rectangles of consecutive triangles.
const MAX_QUADS: usize = 32;
/// Below this fraction of a mesh's area, planar triangles are taken to be part of a curved surface.
const MIN_AREA_FRACTION: f32 = 0.05;

/// All triangles of a mesh that lie in one plane.
pub(super) struct PlanarFace {
    /// xyz: the unit normal. w: the offset for which `plane.dot(point.extend(1.0))` is 0 on the face.
    pub plane: Vec4,
    /// Convex quads that together cover the triangles. A triangle repeats its last corner.
    pub quads: Vec<[Vec3; 4]>,
    pub centroid: Vec3,
    pub area: f32,
}

pub(super) struct ReflectiveFaces {
    pub faces: Vec<PlanarFace>,
    /// Whether the mesh has other triangles, which get no colour, ripples or foam. It is false for a mesh that is
    /// curved or finely faceted throughout, such as modelled waves, all of which is the reflector's surface.
    pub is_partial: bool,
    /// The distance within which a point in mesh space is on a face's plane.
    pub tolerance: f32,
}

#[derive(Default)]
pub(super) struct CoplanarTriangles {
    pub plane: Vec4,
    pub triangles: Vec<[Vec3; 3]>,
    double_area: f32,
    is_flat_shaded: bool,
}

impl ReflectiveFaces {
    /// `mesh_size` is the mesh's extent, to which the tolerances are relative. If `basin_search` finds a water
    /// level, only that reflects.
    pub fn find(mesh: &Mesh, mesh_size: f32, basin_search: Option<BasinSearch>) -> Self {
        let tolerance = mesh_size * 1e-4;
        let mut groups = group_coplanar_triangles(mesh, mesh_size, tolerance);
        let group_count = groups.len();
        let get_area =
            |groups: &[CoplanarTriangles]| groups.iter().map(|group| group.double_area).sum::<f32>();
        let min_area = get_area(&groups) * MIN_AREA_FRACTION;
        let basin = basin_search.and_then(|search| Some((search, search.find_water_level(&groups)?)));
        if let Some((search, water_level)) = basin {
            groups.retain(|group| {
                search.get_level(group).is_some_and(|level| (level - water_level).abs() <= tolerance)
            });
        } else {
            groups.retain(|group| group.is_flat_shaded || group.double_area >= min_area);
        }
        let has_distinct_faces =
            basin.is_some() || groups.len() <= MAX_FACES && get_area(&groups) >= min_area;
        let is_partial = has_distinct_faces && groups.len() < group_count;
        groups.sort_by(|a, b| b.double_area.total_cmp(&a.double_area));
        groups.truncate(MAX_FACES);
        Self { faces: groups.iter().map(CoplanarTriangles::to_face).collect(), is_partial, tolerance }
    }
}

fn group_coplanar_triangles(mesh: &Mesh, mesh_size: f32, tolerance: f32) -> Vec<CoplanarTriangles> {
    let cell_size = Vec4::new(0.02, 0.02, 0.02, mesh_size * 0.002);
    let mut groups = Vec::<CoplanarTriangles>::new();
    let mut groups_by_cell = HashMap::<[i32; 4], Vec<usize>>::new();
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let points = triangle.map(|index| mesh.positions[index as usize]);
        let cross_product = (points[1] - points[0]).cross(points[2] - points[0]);
        let Some(normal) = cross_product.try_normalize() else { continue };
        let plane = normal.extend(-normal.dot(points[0]));
        // A plane on the border of two cells is found twice. `planes.rs` merges the duplicates.
        let cell = (plane / cell_size + 0.37).floor().as_ivec4().to_array();
        let candidates = groups_by_cell.entry(cell).or_default();
        let is_coplanar = |&index: &usize| {
            points.iter().all(|point| groups[index].plane.dot(point.extend(1.0)).abs() <= tolerance)
        };
        let existing_index = candidates.iter().rev().take(8).copied().find(is_coplanar);
        let index = existing_index.unwrap_or(groups.len());
        if existing_index.is_none() {
            groups.push(CoplanarTriangles { plane, ..Default::default() });
            candidates.push(index);
        }
        let has_face_normal = |&vertex: &u32| {
            mesh.normals.get(vertex as usize).is_none_or(|own| own.normalize_or_zero().dot(normal) > 0.99995)
        };
        let group = &mut groups[index];
        group.is_flat_shaded |= triangle.iter().all(has_face_normal);
        group.double_area += cross_product.length();
        group.triangles.push(points);
    }
    groups
}

impl CoplanarTriangles {
    fn to_face(&self) -> PlanarFace {
        let get_moment = |&[a, b, c]: &[Vec3; 3]| (a + b + c) / 3.0 * (b - a).cross(c - a).length();
        PlanarFace {
            plane: self.plane,
            quads: self.get_covering_quads(),
            centroid: self.triangles.iter().map(get_moment).sum::<Vec3>() / self.double_area,
            area: self.double_area / 2.0,
        }
    }

    fn get_covering_quads(&self) -> Vec<[Vec3; 4]> {
        if self.triangles.len() <= MAX_QUADS {
            return self.triangles.iter().map(|&[a, b, c]| [a, b, c, c]).collect();
        }
        let chunk_length = self.triangles.len().div_ceil(MAX_QUADS);
        self.triangles.chunks(chunk_length).map(|chunk| get_bounding_rectangle(self.plane, chunk)).collect()
    }
}

fn get_bounding_rectangle(plane: Vec4, triangles: &[[Vec3; 3]]) -> [Vec3; 4] {
    let normal = plane.truncate();
    let (tangent, bitangent) = normal.any_orthonormal_pair();
    let mut min = Vec2::MAX;
    let mut max = Vec2::MIN;
    for point in triangles.as_flattened() {
        let projected = Vec2::new(point.dot(tangent), point.dot(bitangent));
        min = min.min(projected);
        max = max.max(projected);
    }
    [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y)]
        .map(|(x, y)| tangent * x + bitangent * y - normal * plane.w)
}

#[cfg(test)]
mod tests {
    use super::*;
    use kagee_data::Shape;

    #[test]
    fn only_planar_faces_are_found() {
        let count_faces = |shape: Shape| ReflectiveFaces::find(&shape.mesh(), 1.0, None).faces.len();
        assert_eq!(
            [Shape::Plane, Shape::Box, Shape::Cone, Shape::Sphere, Shape::Capsule].map(count_faces),
            [1, 6, 1, 0, 0]
        );
    }
}
