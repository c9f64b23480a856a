//! Uniform triangle subdivision, so that a vertex hook can displace a plane or a box.

use kagee_data::Mesh;
use std::ops::{Add, Mul};

/// The segment count is reduced if the result would have more triangles than this.
const MAX_TRIANGLE_COUNT: usize = 1 << 21;

/// Splits each edge into `segment_count` segments. `mesh` must be triangles, with no joints or morph targets.
pub(crate) fn subdivide_mesh(mesh: &Mesh, segment_count: u32) -> Mesh {
    let triangles = mesh.indices.as_chunks().0;
    let segment_count =
        segment_count.min((MAX_TRIANGLE_COUNT / triangles.len().max(1)).isqrt() as u32).max(1);
    let iter_grid = || (0..=segment_count).flat_map(|row| (0..=row).map(move |column| (row, column)));
    // Integer ratios, so that adjacent triangles compute identical positions for their shared vertices.
    let weights: Vec<_> = iter_grid()
        .map(|(row, column)| {
            [segment_count - row, row - column, column].map(|steps| steps as f32 / segment_count as f32)
        })
        .collect();
    let get_index = |row: u32, column: u32| row * (row + 1) / 2 + column;
    let mut triangle_indices = Vec::new();
    for (row, column) in iter_grid().filter(|&(row, _)| row < segment_count) {
        triangle_indices.extend([
            get_index(row, column),
            get_index(row + 1, column),
            get_index(row + 1, column + 1),
        ]);
        if column < row {
            triangle_indices.extend([
                get_index(row, column),
                get_index(row + 1, column + 1),
                get_index(row, column + 1),
            ]);
        }
    }
    let base_vertices = (0..triangles.len()).map(|triangle| (triangle * weights.len()) as u32);
    Mesh {
        indices: base_vertices
            .flat_map(|base| triangle_indices.iter().map(move |index| base + index))
            .collect(),
        positions: interpolate_attribute(&mesh.positions, triangles, &weights),
        normals: interpolate_attribute(&mesh.normals, triangles, &weights),
        uvs: mesh.uvs.each_ref().map(|uvs| interpolate_attribute(uvs, triangles, &weights)),
        colors: interpolate_attribute(&mesh.colors, triangles, &weights),
        sway: interpolate_attribute(&mesh.sway, triangles, &weights),
        ..Mesh::default()
    }
}

fn interpolate_attribute<T>(values: &[T], triangles: &[[u32; 3]], weights: &[[f32; 3]]) -> Vec<T>
where
    T: Copy + Add<Output = T> + Mul<f32, Output = T>,
{
    let corners = triangles
        .iter()
        .filter(|_| !values.is_empty())
        .map(|triangle| triangle.map(|index| values[index as usize]));
    corners.flat_map(|[a, b, c]| weights.iter().map(move |&[u, v, w]| a * u + b * v + c * w)).collect()
}
