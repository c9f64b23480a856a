//! Morph targets in the data texture, so that instances with different weights share a draw.

use crate::Error;
use crate::gpu::{DataBlock, DataTexture, Texel};
use glam::Vec3;
use kagee_data::Mesh;

struct MorphTarget {
    /// The offset of its deltas in the block.
    offset: u32,
    /// The range of vertices that it moves. A facial target moves a small part of a body.
    first_vertex: u32,
    vertex_count: u32,
    max_displacement: f32,
}

pub(crate) struct MorphTargets {
    block: DataBlock,
    targets: Vec<MorphTarget>,
}

/// Packs a position delta as three floats, and a normal delta as three 10-bit values from −2 to 2.
fn pack_deltas([position, normal]: [Vec3; 2]) -> Texel {
    let [x, y, z] = normal.to_array().map(|value| (((value + 2.0) * 255.0 + 0.5) as u32).min(1023));
    [position.x.to_bits(), position.y.to_bits(), position.z.to_bits(), x | y << 10 | z << 20]
}

impl MorphTargets {
    /// Returns `None` if no target moves a vertex.
    pub(super) fn new(data: &mut DataTexture, mesh: &Mesh) -> Result<Option<Self>, Error> {
        let mut texels: Vec<Texel> = Vec::new();
        let mut targets = Vec::new();
        for target in &mesh.morph_targets {
            let get_deltas = |vertex: usize| {
                [&target.positions, &target.normals]
                    .map(|deltas| deltas.get(vertex).copied().unwrap_or_default())
            };
            let mut moved = (0..mesh.positions.len()).filter(|&vertex| get_deltas(vertex) != [Vec3::ZERO; 2]);
            let vertices = moved.next().map_or(0..0, |first| first..moved.next_back().unwrap_or(first) + 1);
            targets.push(MorphTarget {
                offset: texels.len() as u32,
                first_vertex: vertices.start as u32,
                vertex_count: vertices.len() as u32,
                max_displacement: target.positions.iter().map(|delta| delta.length()).fold(0.0, f32::max),
            });
            texels.extend(vertices.map(get_deltas).map(pack_deltas));
        }
        if texels.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self { block: data.store(&texels)?, targets }))
    }

    /// The number of texels that [`Self::write_active_list`] needs.
    pub fn get_list_length(&self) -> usize {
        1 + self.targets.len()
    }

    /// Writes the targets that have a nonzero weight as `deform.wgsl` reads them, and returns an upper bound of
    /// their displacement.
    pub fn write_active_list(&self, weights: &[f32], texels: &mut [Texel]) -> f32 {
        let mut count = 0;
        let mut max_displacement = 0.0;
        for (target, &weight) in self.targets.iter().zip(weights) {
            if weight != 0.0 && target.vertex_count > 0 {
                count += 1;
                let address = self.block.start + target.offset;
                texels[count] = [address, target.first_vertex, target.vertex_count, weight.to_bits()];
                max_displacement += target.max_displacement * weight.abs();
            }
        }
        texels[0][0] = count as u32;
        max_displacement
    }
}
