//! Finds the water level of a mesh that also contains land, such as a river tile.

use super::faces::CoplanarTriangles;
use glam::Vec3;
use std::collections::HashMap;

/// The cosine of the smallest slope of a bank, 20°. A river that descends more gently is not its own bank.
const MAX_BANK_COSINE: f32 = 0.94;

/// The parameters of the search for a basin: a horizontal face with banks that rise from its boundary.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BasinSearch {
    /// The unit up vector in mesh space.
    pub up: Vec3,
    /// Whether the mesh has a texture or vertex colours, and so can show land. In a mesh of one colour, a short
    /// bank is more likely to be a waterfall.
    pub has_varying_color: bool,
}

/// The bits of the two endpoints in sorted order, so that triangles with split vertices share an edge.
type EdgeKey = [[u32; 3]; 2];

/// Yields each edge with its length and the opposite vertex.
fn iter_edges(&[a, b, c]: &[Vec3; 3]) -> impl Iterator<Item = (EdgeKey, f32, Vec3)> + use<> {
    [[a, b, c], [b, c, a], [c, a, b]].into_iter().map(|[start, end, opposite]| {
        // Adding 0 turns -0 into 0.
        let mut key = [start, end].map(|point| (point + 0.0).to_array().map(f32::to_bits));
        key.sort_unstable();
        (key, start.distance(end), opposite)
    })
}

impl BasinSearch {
    /// Returns the plane's height along `up`, if it is horizontal and faces up.
    pub fn get_level(&self, group: &CoplanarTriangles) -> Option<f32> {
        (group.plane.truncate().dot(self.up) > 0.9999).then_some(-group.plane.w)
    }

    /// Returns the level of the lowest basin among `groups`, which hold all triangles of a mesh.
    pub fn find_water_level(&self, groups: &[CoplanarTriangles]) -> Option<f32> {
        // An interior edge occurs twice, so toggling leaves the boundary.
        let mut boundary_edges = HashMap::<EdgeKey, (usize, f32)>::new();
        for (index, group) in groups.iter().enumerate().filter(|(_, group)| self.get_level(group).is_some()) {
            for (key, length, _) in group.triangles.iter().flat_map(iter_edges) {
                if boundary_edges.remove(&key).is_none() {
                    boundary_edges.insert(key, (index, length));
                }
            }
        }
        let mut boundary_lengths = vec![0.0; groups.len()];
        for &(index, length) in boundary_edges.values() {
            boundary_lengths[index] += f64::from(length);
        }
        let mut bank_lengths = vec![0.0; groups.len()];
        for group in groups.iter().filter(|group| group.plane.truncate().dot(self.up).abs() < MAX_BANK_COSINE)
        {
            for (key, length, opposite) in group.triangles.iter().flat_map(iter_edges) {
                if let Some(&(index, _)) = boundary_edges.get(&key)
                    && groups[index].plane.dot(opposite.extend(1.0)) > 0.0
                {
                    bank_lengths[index] += f64::from(length);
                }
            }
        }
        let min_bank_fraction = if self.has_varying_color { 0.1 } else { 0.4 };
        let basins = (0..groups.len())
            .filter(|&index| bank_lengths[index] > boundary_lengths[index] * min_bank_fraction);
        basins.filter_map(|index| self.get_level(&groups[index])).min_by(f32::total_cmp)
    }
}
