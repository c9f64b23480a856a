//! Separates back-to-back faces, as on a leaf that is modelled with both sides. Welded, such a sheet has no border,
//! so the simplifier could collapse it completely and report no error.

use super::outline_normals::weld_positions;
use glam::{Vec3, Vec4};
use kagee_data::Mesh;
use std::collections::HashMap;

/// A mesh in which the back of each sheet has its own vertices.
pub(super) struct SplitMesh {
    pub positions: Vec<Vec3>,
    pub indices: Vec<u32>,
    /// For each vertex, its index in the original mesh.
    pub source_vertices: Vec<u32>,
}

pub(super) fn split_double_sided_faces(mesh: &Mesh) -> SplitMesh {
    let (position_count, position_ids) = weld_positions(mesh);
    let get_face_normal = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
        (b - a).cross(c - a)
    };
    // For each position: the sums of the face normals (xyz) and of their lengths (w); and the longest normal,
    // which defines the front.
    let mut neighborhoods = vec![(Vec4::ZERO, Vec3::ZERO); position_count];
    for triangle in mesh.indices.as_chunks().0 {
        let normal = get_face_normal(triangle);
        for &index in triangle {
            let (sum, front) = &mut neighborhoods[position_ids[index as usize] as usize];
            *sum += normal.extend(normal.length());
            if normal.length_squared() > front.length_squared() {
                *front = normal;
            }
        }
    }
    let mut positions = mesh.positions.clone();
    let mut indices = mesh.indices.clone();
    let mut source_vertices: Vec<u32> = (0..positions.len() as u32).collect();
    let mut back_vertices = HashMap::new();
    for triangle in indices.as_chunks_mut().0 {
        let normal = get_face_normal(triangle);
        for index in triangle {
            let (sum, front) = neighborhoods[position_ids[*index as usize] as usize];
            let is_sheet = sum.truncate().length() < sum.w * 0.05;
            if is_sheet && front.dot(normal) < 0.0 {
                *index = *back_vertices.entry(*index).or_insert_with(|| {
                    // The simplifier welds only positions that are exactly equal.
                    positions.push(mesh.positions[*index as usize].map(f32::next_up));
                    source_vertices.push(*index);
                    positions.len() as u32 - 1
                });
            }
        }
    }
    SplitMesh { positions, indices, source_vertices }
}
