//! Outline normals: the vectors along which vertices are extruded for an inverted-hull outline.
//!
//! Extruding along shading normals opens a gap at each hard edge. Here all vertices at one position share a
//! vector that offsets every adjacent face by the same distance.

use glam::{Mat3, Vec3};
use kagee_data::Mesh;

/// Limits the spike that a sharp tip would otherwise produce.
pub(crate) const MAX_OUTLINE_NORMAL_LENGTH: f32 = 1.8;

#[derive(Clone, Copy)]
struct NormalEquations {
    /// Σ n nᵀ and Σ n over the faces, each weighted by its angle: the normal equations of `m · n = 1`.
    matrix: Mat3,
    sum: Vec3,
}

/// Whether the mesh has boundary edges. In a closed mesh each edge occurs once in each direction, so an
/// antisymmetric hash of the edges sums to zero.
pub(super) fn is_open(mesh: &Mesh) -> bool {
    let mix_bits = |bits: u64| (bits ^ bits >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    let hash_position = |index: u32| {
        let coordinates = (mesh.positions[index as usize] + Vec3::ZERO).to_array();
        coordinates.into_iter().fold(1, |hash, value| mix_bits(hash ^ u64::from(value.to_bits())))
    };
    let hash_edge =
        |from: u64, to: u64| mix_bits(mix_bits(from) ^ to).wrapping_sub(mix_bits(mix_bits(to) ^ from));
    let triangles = mesh.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(hash_position));
    triangles
        .flat_map(|[a, b, c]| [hash_edge(a, b), hash_edge(b, c), hash_edge(c, a)])
        .fold(0, u64::wrapping_add)
        != 0
}

/// Returns the number of distinct positions, and each vertex's index among them.
pub(super) fn weld_positions(mesh: &Mesh) -> (usize, Vec<u32>) {
    // Adding zero turns −0 into +0, which would otherwise not weld.
    let positions: Vec<Vec3> = mesh.positions.iter().map(|position| position + Vec3::ZERO).collect();
    meshopt::generate_vertex_remap(&positions, None)
}

/// Each vertex's offset for an outline of width 1.
pub(super) fn compute_outline_normals(mesh: &Mesh) -> Vec<Vec3> {
    let positions = &mesh.positions;
    let (count, position_ids) = weld_positions(mesh);
    let mut equations = vec![NormalEquations { matrix: Mat3::ZERO, sum: Vec3::ZERO }; count];
    let mut vertex_normals = vec![Vec3::ZERO; positions.len()];
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let points = triangle.map(|index| positions[index as usize]);
        let ids = triangle.map(|index| position_ids[index as usize]);
        let normal = (points[1] - points[0]).cross(points[2] - points[0]).normalize_or_zero();
        for corner in 0..3 {
            let next = (corner + 1) % 3;
            let previous = (corner + 2) % 3;
            let id = ids[corner] as usize;
            if normal != Vec3::ZERO {
                let weighted =
                    normal * (points[next] - points[corner]).angle_between(points[previous] - points[corner]);
                equations[id].matrix +=
                    Mat3::from_cols(weighted * normal.x, weighted * normal.y, weighted * normal.z);
                equations[id].sum += weighted;
                vertex_normals[triangle[corner] as usize] += weighted;
            }
        }
    }
    let vertices = position_ids.iter().zip(vertex_normals);
    vertices
        .map(|(&id, normal)| equations[id as usize].solve().unwrap_or(normal.normalize_or_zero()))
        .collect()
}

impl NormalEquations {
    /// The least-squares solution, or `None` where the faces cancel, as on a double-sided sheet.
    fn solve(self) -> Option<Vec3> {
        let angle = self.matrix.x_axis.x + self.matrix.y_axis.y + self.matrix.z_axis.z;
        if self.sum.length() <= angle * 0.02 {
            return None;
        }
        // Nearly coplanar faces leave the equations underdetermined; regularise towards the mean normal.
        let regularization = angle * 0.01;
        let offset = (self.matrix + Mat3::IDENTITY * regularization).inverse()
            * (self.sum + self.sum.normalize() * regularization);
        offset.is_finite().then(|| offset.clamp_length_max(MAX_OUTLINE_NORMAL_LENGTH))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use kagee_data::Shape;

    #[test]
    fn a_cube_extrudes_to_a_cube() {
        let cube = Shape::Box.mesh();
        for (offset, position) in compute_outline_normals(&cube).iter().zip(&cube.positions) {
            assert!(offset.abs_diff_eq(position * 2.0, 0.02), "{offset} at {position}");
        }
    }

    #[test]
    fn only_a_mesh_with_a_hole_is_open() {
        for shape in [Shape::Box, Shape::Sphere, Shape::Cone, Shape::Capsule] {
            let mut mesh = shape.mesh();
            assert!(!is_open(&mesh), "{shape:?}");
            mesh.indices.drain(..3);
            assert!(is_open(&mesh), "{shape:?}");
        }
    }
}
