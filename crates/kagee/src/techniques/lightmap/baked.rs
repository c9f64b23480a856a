//! An object's baked light on the GPU.

use crate::Error;
use crate::gpu::{DataBlock, GpuTexture, Texel, TextureEncoding};
use crate::scene::Resources;
use glam::Vec4;
use kagee_data::{BakedLight, BakedMapping, BakedPart, Model};
use std::collections::HashMap;
use std::sync::Arc;

pub(super) enum BakedPrimitive {
    Texture {
        atlas: Arc<GpuTexture>,
        sampler: wgpu::Sampler,
        mapping: BakedMapping,
        /// Scale (xy) and offset (zw) into `atlas`.
        uv_transform: Vec4,
        /// Whether the texture includes the sun's shadows.
        has_shadows: bool,
    },
    /// One word for each vertex.
    Vertices(DataBlock),
}

pub(super) struct BakedObject {
    /// By node index and primitive index.
    primitives: HashMap<(usize, usize), BakedPrimitive>,
}

impl BakedObject {
    pub fn new(resources: &mut Resources, model: &Model, light: &BakedLight) -> Result<Self, Error> {
        let mut primitives = HashMap::new();
        for &(node_index, primitive_index, ref part) in &light.parts {
            let primitive = model.nodes.get(node_index).and_then(|node| node.primitives.get(primitive_index));
            let mesh = &primitive.ok_or(Error::Usage("this light was baked for another model"))?.mesh;
            let baked = match part {
                BakedPart::Image { atlas, mapping, scale, offset, live_sun } => BakedPrimitive::Texture {
                    atlas: resources.textures.get_texture(
                        &resources.gpu,
                        atlas,
                        TextureEncoding::LinearNoMipmaps,
                    )?,
                    sampler: resources.textures.clamped_sampler.clone(),
                    mapping: *mapping,
                    uv_transform: Vec4::from((*scale, *offset)),
                    has_shadows: !live_sun,
                },
                BakedPart::Vertices(colors) if colors.len() == mesh.positions.len() => {
                    let texels: Vec<Texel> = colors.chunks(4).map(pack_vertex_colors).collect();
                    BakedPrimitive::Vertices(resources.data.store(&texels)?)
                }
                BakedPart::Vertices(_) => return Err(Error::Usage("this light was baked for another mesh")),
            };
            primitives.insert((node_index, primitive_index), baked);
        }
        Ok(Self { primitives })
    }

    pub fn get_primitive(&self, node_index: usize, primitive_index: usize) -> Option<&BakedPrimitive> {
        self.primitives.get(&(node_index, primitive_index))
    }
}

/// Packs up to four colours.
fn pack_vertex_colors(colors: &[[u8; 3]]) -> Texel {
    std::array::from_fn(|index| colors.get(index).map_or(0, |&[r, g, b]| u32::from_le_bytes([r, g, b, 0])))
}
