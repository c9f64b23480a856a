//! Meshes on the GPU.
//!
//! Each vertex attribute has its own stream, so a pass fetches only what it reads, and a pipeline does not
//! depend on the other attributes of a mesh.

mod double_sided;
pub(crate) mod instance_data;
mod lod;
mod morph;
mod outline_normals;
mod subdivide;

pub(crate) use lod::LodChain;
pub(crate) use morph::MorphTargets;
pub(crate) use outline_normals::MAX_OUTLINE_NORMAL_LENGTH;
pub(crate) use subdivide::subdivide_mesh;

use crate::Error;
use crate::gpu::{DataTexture, GpuContext};
use crate::pipeline::{RenderPass, ShaderDefs};
use glam::{Vec3, Vec4};
use kagee_data::{Bounds, Mesh, Topology};
use lod::LodAttributes;
use std::sync::{Arc, OnceLock};
use wgpu::{VertexAttribute, VertexBufferLayout, VertexStepMode, vertex_attr_array};

const fn describe_stream(
    array_stride: u64,
    attributes: &'static [VertexAttribute],
) -> VertexBufferLayout<'static> {
    VertexBufferLayout { array_stride, step_mode: VertexStepMode::Vertex, attributes }
}

const INSTANCE_LAYOUT: VertexBufferLayout = VertexBufferLayout {
    step_mode: VertexStepMode::Instance,
    ..describe_stream(8, &vertex_attr_array![0 => Uint32x2])
};

/// Each stream, and the def that reads it; see `Attributes` in `deform.wgsl`.
const STREAMS: [(ShaderDefs, VertexBufferLayout); 5] = [
    (ShaderDefs::empty(), describe_stream(20, &vertex_attr_array![1 => Float32x3, 2 => Snorm16x4])),
    (ShaderDefs::UVS, describe_stream(16, &vertex_attr_array![3 => Float32x4])),
    (ShaderDefs::COLORS, describe_stream(8, &vertex_attr_array![4 => Unorm16x4])),
    (ShaderDefs::SKIN, describe_stream(24, &vertex_attr_array![5 => Uint16x4, 6 => Float32x4])),
    (ShaderDefs::OUTLINE, describe_stream(8, &vertex_attr_array![7 => Snorm16x4])),
];

/// The vertex buffer layouts of a mesh pipeline with `defs`.
pub(crate) fn get_vertex_layouts(defs: ShaderDefs) -> Vec<VertexBufferLayout<'static>> {
    let used_streams = STREAMS.into_iter().filter(|(stream_defs, _)| defs.contains(*stream_defs));
    std::iter::once(INSTANCE_LAYOUT).chain(used_streams.map(|(_, layout)| layout)).collect()
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct BaseVertex {
    position: Vec3,
    /// With the sway weight.
    normal: [i16; 4],
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct SkinVertex {
    joints: [u16; 4],
    weights: [f32; 4],
}

fn pack_snorm(vector: Vec4) -> [i16; 4] {
    (vector * 32767.0).round().to_array().map(|value| value as i16)
}

/// Whether `mesh` is rigid and the three normals of each triangle are equal.
fn is_faceted(mesh: &Mesh) -> bool {
    let are_equal = |a: u32, b: u32| mesh.normals[a as usize].abs_diff_eq(mesh.normals[b as usize], 1e-4);
    let is_rigid = mesh.joints.is_empty() && mesh.morph_targets.is_empty();
    is_rigid
        && mesh.topology == Topology::Triangles
        && !mesh.normals.is_empty()
        && mesh.indices.as_chunks().0.iter().all(|&[a, b, c]| are_equal(a, b) && are_equal(a, c))
}

/// Returns `None` if there are no `vertices`.
fn upload_stream<T: bytemuck::Pod>(
    gpu: &GpuContext,
    vertices: impl Iterator<Item = T>,
) -> Result<Option<wgpu::Buffer>, Error> {
    let vertices: Vec<T> = vertices.collect();
    if vertices.is_empty() {
        return Ok(None);
    }
    gpu.create_buffer(wgpu::BufferUsages::VERTEX, &vertices).map(Some)
}

pub(crate) struct GpuMesh {
    pub source: Arc<Mesh>,
    /// The attributes that it has.
    pub defs: ShaderDefs,
    pub bounds: Bounds,
    /// Whether it has boundary edges, so that its back faces can be visible.
    pub is_open: bool,
    pub morphs: Option<MorphTargets>,
    streams: [Option<wgpu::Buffer>; 4],
    /// Indexed by [`LodAttributes`] and by whether the mesh is blended. Each is created on first use.
    lod_chains: [[OnceLock<Arc<LodChain>>; 2]; 4],
    outline_normals: OnceLock<wgpu::Buffer>,
}

impl GpuMesh {
    /// `mesh` must be validated, and must have indices.
    pub fn new(gpu: &GpuContext, data: &mut DataTexture, mesh: Arc<Mesh>) -> Result<Self, Error> {
        let base_vertices = mesh.positions.iter().enumerate().map(|(index, &position)| {
            let normal = mesh.normals.get(index).map_or(Vec3::ZERO, |normal| normal.normalize_or_zero());
            let sway_weight = mesh.sway.get(index).copied().unwrap_or(-1.0);
            BaseVertex { position, normal: pack_snorm(normal.extend(sway_weight)) }
        });
        // A mesh with one UV set uses it for both.
        let [uvs_0, uvs_1] =
            [0, 1].map(|set| &mesh.uvs[if mesh.uvs[set].is_empty() { 1 - set } else { set }]);
        let uvs = uvs_0.iter().zip(uvs_1).map(|(&uv_0, &uv_1)| Vec4::from((uv_0, uv_1)));
        let colors =
            mesh.colors.iter().map(|color| (color * 65535.0 + 0.5).to_array().map(|value| value as u16));
        let skin =
            mesh.joints.iter().zip(&mesh.weights).map(|(&joints, &weights)| SkinVertex { joints, weights });
        let streams = [
            upload_stream(gpu, base_vertices)?,
            upload_stream(gpu, uvs)?,
            upload_stream(gpu, colors)?,
            upload_stream(gpu, skin)?,
        ];
        let morphs = MorphTargets::new(data, &mesh)?;
        let stream_defs = STREAMS.iter().zip(&streams).map(|((defs, _), buffer)| defs.when(buffer.is_some()));
        Ok(Self {
            defs: ShaderDefs::from_iter(stream_defs)
                | ShaderDefs::NORMALS.when(!mesh.normals.is_empty())
                | ShaderDefs::FACETED.when(is_faceted(&mesh))
                | ShaderDefs::MORPH.when(morphs.is_some()),
            bounds: Bounds::of(mesh.indices.iter().map(|&index| mesh.positions[index as usize])),
            is_open: outline_normals::is_open(&mesh),
            morphs,
            streams,
            lod_chains: Default::default(),
            outline_normals: OnceLock::new(),
            source: mesh,
        })
    }

    /// The LOD chain that preserves the attributes which a pipeline with `defs` reads.
    pub fn get_lod_chain(&self, gpu: &GpuContext, defs: ShaderDefs) -> Result<Arc<LodChain>, Error> {
        let attributes = LodAttributes::from_defs(defs);
        let is_blended = defs.intersects(ShaderDefs::SOFT_ALPHA | ShaderDefs::TRANSLUCENT);
        let cached = &self.lod_chains[attributes as usize][usize::from(is_blended)];
        if let Some(chain) = cached.get() {
            return Ok(chain.clone());
        }
        let chain = Arc::new(LodChain::new(gpu, self.source.clone(), attributes, is_blended)?);
        Ok(cached.get_or_init(|| chain).clone())
    }

    /// Creates the stream that `OUTLINE` reads, unless it exists.
    pub fn create_outline_normals(&self, gpu: &GpuContext) -> Result<(), Error> {
        if self.outline_normals.get().is_none() {
            let normals = outline_normals::compute_outline_normals(&self.source);
            let packed: Vec<_> =
                normals.into_iter().map(|normal| pack_snorm(normal.extend(0.0) / 4.0)).collect();
            let buffer = gpu.create_buffer(wgpu::BufferUsages::VERTEX, &packed)?;
            self.outline_normals.get_or_init(|| buffer);
        }
        Ok(())
    }

    /// Whether it has no thickness, so that it cannot occlude itself.
    pub fn is_planar(&self) -> bool {
        self.bounds.half().min_element() <= self.bounds.half().max_element() * 1e-5
    }

    pub fn topology(&self) -> wgpu::PrimitiveTopology {
        match self.source.topology {
            Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
            Topology::Lines => wgpu::PrimitiveTopology::LineList,
            Topology::Points => wgpu::PrimitiveTopology::PointList,
        }
    }

    /// Binds the streams that a pipeline with `defs` reads.
    pub fn bind(&self, pass: &mut RenderPass, defs: ShaderDefs) {
        let buffers = self.streams.iter().map(Option::as_ref).chain([self.outline_normals.get()]);
        let mut slot = 1;
        for ((stream_defs, _), buffer) in STREAMS.iter().zip(buffers) {
            if let Some(buffer) = buffer
                && defs.contains(*stream_defs)
            {
                pass.raw.set_vertex_buffer(slot, buffer.slice(..));
                slot += 1;
            }
        }
    }
}
