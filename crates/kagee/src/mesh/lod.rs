//! LOD chains: progressively shorter index lists over the same vertices.
//!
//! Each level stores its error from the full mesh, so a view can select the coarsest level whose error is a
//! fraction of a pixel. Changes in normals, UVs, colours, morphs and skin weights count as error too.

use super::double_sided::{SplitMesh, split_double_sided_faces};
use crate::Error;
use crate::gpu::GpuContext;
use crate::pipeline::{RenderPass, ShaderDefs};
use crate::task::BackgroundTask;
use glam::Vec3;
use kagee_data::{Bounds, Mesh, Topology};
use meshopt::{SimplifyOptions, VertexDataAdapter, VertexStream};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A level with fewer indices than this is not simplified further.
const MIN_INDEX_COUNT: usize = 12 * 3;
/// A level with fewer indices than this is cheap to simplify, so the following levels are spaced more closely.
/// Each is simplified from a level of at least twice its size, so that fewer errors accumulate.
const SMALL_INDEX_COUNT: usize = 1000 * 3;

/// A fraction of the mesh's diagonal; see [`LodChain::select_level`].
const NEGLIGIBLE_ERROR_FRACTION: f32 = 0.015;

/// The factor by which vertex cache efficiency may drop in exchange for less overdraw.
const OVERDRAW_THRESHOLD: f32 = 1.1;

/// What an LOD chain preserves. The fewer attributes, the further it can simplify.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum LodAttributes {
    Positions,
    /// Normals and colours too.
    Shading,
    /// UVs too.
    Uvs,
    /// Every triangle, as a vertex hook can displace a flat region.
    Exact,
}

impl LodAttributes {
    pub fn from_defs(defs: ShaderDefs) -> Self {
        if defs.contains(ShaderDefs::VERTEX_HOOK) {
            Self::Exact
        } else if defs.contains(ShaderDefs::UVS) {
            Self::Uvs
        } else if defs.intersects(ShaderDefs::NORMALS | ShaderDefs::COLORS) {
            Self::Shading
        } else {
            Self::Positions
        }
    }
}

struct LodLevel {
    indices: Range<u32>,
    /// In mesh units.
    error: f32,
}

impl LodLevel {
    fn get_index_range(&self) -> Range<usize> {
        self.indices.start as usize..self.indices.end as usize
    }
}

struct LodData {
    /// Finest first.
    levels: Vec<LodLevel>,
    /// An error too small, relative to the whole mesh, to change its appearance.
    negligible_error: f32,
    format: wgpu::IndexFormat,
    /// The indices of all levels, until they are uploaded.
    indices: Mutex<Vec<u32>>,
}

pub(crate) struct LodChain {
    data: BackgroundTask<LodData>,
    index_buffer: OnceLock<wgpu::Buffer>,
}

/// The vertex attributes that simplification preserves. Each column has a weight, relative to a position error
/// as large as the whole mesh.
#[derive(Default)]
struct WeightedAttributes {
    columns: Vec<(Vec<f32>, f32)>,
}

impl WeightedAttributes {
    fn new(mesh: &Mesh, preserved: LodAttributes) -> Self {
        let mut attributes = Self::default();
        attributes.add_skin(mesh);
        attributes.add_columns(1.0, mesh.sway.iter().map(|&weight| [weight]));
        if preserved >= LodAttributes::Shading {
            attributes.add_columns(0.1, mesh.normals.iter().map(|normal| normal.to_array()));
            attributes.add_columns(0.5, mesh.colors.iter().map(|color| color.to_array()));
        }
        if preserved == LodAttributes::Uvs {
            for uvs in &mesh.uvs {
                attributes.add_columns(1.0, uvs.iter().map(|uv| uv.to_array()));
            }
        }
        attributes.add_morphs(mesh);
        attributes
    }

    fn add_columns<const N: usize>(&mut self, weight: f32, rows: impl Iterator<Item = [f32; N]> + Clone) {
        if rows.clone().next().is_some() {
            self.columns.extend((0..N).map(|column| (rows.clone().map(|row| row[column]).collect(), weight)));
        }
    }

    /// A morph target can move vertices that are redundant at rest. A sum of all targets with pseudo-random
    /// factors varies wherever any of them does.
    fn add_morphs(&mut self, mesh: &Mesh) {
        if mesh.morph_targets.is_empty() {
            return;
        }
        let mut sums = vec![Vec3::ZERO; mesh.positions.len()];
        for (index, target) in mesh.morph_targets.iter().enumerate() {
            let factor = 1.0 + (index as f32 * 0.618_034).fract();
            for (sum, delta) in sums.iter_mut().zip(&target.positions) {
                *sum += delta * factor;
            }
        }
        let size = Bounds::of(mesh.positions.iter().copied()).half().max_element().max(1e-9) * 2.0;
        self.add_columns(1.0, sums.iter().map(|sum| (sum / size).to_array()));
    }

    /// A straight limb has no error at rest, but needs its edge loops to bend. Each joint maps to a pseudo-random
    /// point, so that the weighted sum of points varies wherever the weights do.
    fn add_skin(&mut self, mesh: &Mesh) {
        let hash_joint =
            |joint: u16| (Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * f32::from(joint)).fract();
        let sums = mesh.joints.iter().zip(&mesh.weights).map(|(joints, weights)| {
            (0..4).map(|index| hash_joint(joints[index]) * weights[index]).sum::<Vec3>().to_array()
        });
        self.add_columns(0.1, sums);
    }
}

impl LodData {
    /// Drops the levels whose indices would exceed `max_byte_count`.
    fn new(mesh: &Mesh, preserved: LodAttributes, is_blended: bool, max_byte_count: u64) -> Self {
        let can_simplify = mesh.topology == Topology::Triangles && preserved != LodAttributes::Exact;
        let (mut indices, mut levels) = if can_simplify {
            simplify_mesh(mesh, preserved)
        } else {
            (mesh.indices.clone(), vec![LodLevel { indices: 0..mesh.indices.len() as u32, error: 0.0 }])
        };
        if can_simplify && !is_blended {
            for level in &levels {
                let indices = &mut indices[level.get_index_range()];
                meshopt::optimize_vertex_cache_in_place(indices, mesh.positions.len());
                meshopt::optimize_overdraw_in_place(
                    indices,
                    &adapt_positions(&mesh.positions),
                    OVERDRAW_THRESHOLD,
                );
            }
        }
        levels.retain(|level| u64::from(level.indices.end) * 4 < max_byte_count);
        indices.truncate(levels.last().map_or(0, |last| last.get_index_range().end));
        // A texture has edges everywhere, so no error is negligible.
        let negligible_error = if preserved == LodAttributes::Uvs {
            0.0
        } else {
            Bounds::of(mesh.positions.iter().copied()).half().length() * 2.0 * NEGLIGIBLE_ERROR_FRACTION
        };
        // WebGL2 always treats the maximum index as primitive restart.
        let fits_u16 = mesh.positions.len() < usize::from(u16::MAX);
        let format = if fits_u16 { wgpu::IndexFormat::Uint16 } else { wgpu::IndexFormat::Uint32 };
        Self { levels, negligible_error, format, indices: indices.into() }
    }

    fn upload_indices(&self, gpu: &GpuContext) -> wgpu::Buffer {
        let indices = std::mem::take(&mut *self.indices.lock().unwrap_or_else(PoisonError::into_inner));
        let buffer = if self.format == wgpu::IndexFormat::Uint16 {
            let short_indices: Vec<_> = indices.iter().map(|&index| index as u16).collect();
            gpu.create_buffer(wgpu::BufferUsages::INDEX, &short_indices)
        } else {
            gpu.create_buffer(wgpu::BufferUsages::INDEX, &indices)
        };
        buffer.expect("the indices were truncated to the buffer size limit")
    }
}

impl LodChain {
    /// If `is_blended`, triangles keep their order, as it determines the blending order.
    pub(super) fn new(
        gpu: &GpuContext,
        mesh: Arc<Mesh>,
        preserved: LodAttributes,
        is_blended: bool,
    ) -> Result<Self, Error> {
        let index_count = mesh.indices.len();
        gpu.check_buffer_size(index_count * 4)?;
        let max_byte_count = gpu.capabilities.max_buffer_size & !3;
        let data = BackgroundTask::spawn(index_count, move || {
            LodData::new(&mesh, preserved, is_blended, max_byte_count)
        });
        Ok(Self { data, index_buffer: OnceLock::new() })
    }

    /// The coarsest level whose error is less than `error`, or up to `error_scale` times that while it stays
    /// negligible for the mesh. The pixels that change are on edges, and a small object is mostly edge.
    #[inline]
    pub fn select_level(&self, error: f32, error_scale: f32) -> u8 {
        let LodData { levels, negligible_error, .. } = &*self.data;
        let max_error = negligible_error.min(error * error_scale).max(error);
        levels[1..].iter().take_while(|level| level.error < max_error).count() as u8
    }

    pub fn draw(&self, pass: &mut RenderPass, level: u8, instances: Range<u32>) {
        let buffer = self.index_buffer.get_or_init(|| self.data.upload_indices(pass.gpu));
        pass.raw.set_index_buffer(buffer.slice(..), self.data.format);
        pass.draw_indexed(self.data.levels[usize::from(level)].indices.clone(), instances);
    }
}

fn adapt_positions(positions: &[Vec3]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0)
        .expect("the byte length is a multiple of the stride")
}

/// Returns the indices of all levels, and the levels.
fn simplify_mesh(mesh: &Mesh, preserved: LodAttributes) -> (Vec<u32>, Vec<LodLevel>) {
    let columns = WeightedAttributes::new(mesh, preserved).columns;
    let SplitMesh { positions, mut indices, source_vertices } = split_double_sided_faces(mesh);
    let adapter = adapt_positions(&positions);
    let weights: Vec<f32> = columns.iter().map(|(_, weight)| *weight).collect();
    let get_row = |&vertex: &u32| columns.iter().map(move |(values, _)| values[vertex as usize]);
    let rows: Vec<f32> = source_vertices.iter().flat_map(get_row).collect();
    let stride = weights.len() * size_of::<f32>();

    // Vertices that are equal in every preserved attribute are merged, so they are also shaded only once.
    if mesh.morph_targets.is_empty() {
        let mut streams = [VertexStream::new(positions.as_ptr()), VertexStream::new(rows.as_ptr())];
        streams[1].size = stride;
        streams[1].stride = stride;
        let stream_count = if stride > 0 { 2 } else { 1 };
        indices = meshopt::generate_shadow_indices_multi(&indices, positions.len(), &streams[..stream_count]);
    }

    let mut levels = vec![LodLevel { indices: 0..indices.len() as u32, error: 0.0 }];
    let vertex_locks = vec![false; positions.len()];
    let max_error = meshopt::simplify_scale(&adapter) * 0.25;
    // Locking borders and seams prevents cracks between floor tiles, and texture distortion. Shadow casters and
    // untextured characters do not need that, nor do the coarsest levels of any mesh.
    let common = SimplifyOptions::Sparse | SimplifyOptions::ErrorAbsolute;
    let conservative = common | SimplifyOptions::LockBorder;
    let permissive = common | SimplifyOptions::Permissive | SimplifyOptions::Prune;
    let is_untextured_character = preserved == LodAttributes::Shading && !mesh.joints.is_empty();
    let mut is_permissive = preserved == LodAttributes::Positions || is_untextured_character;
    loop {
        let last = &levels[levels.len() - 1];
        let count = last.indices.len();
        if count < MIN_INDEX_COUNT {
            break;
        }
        let target_count = if count < SMALL_INDEX_COUNT { count * 7 / 30 * 3 } else { count / 6 * 3 };
        let source =
            levels.iter().rfind(|level| level.indices.len() >= target_count * 2).unwrap_or(&levels[0]);
        let mut error = 0.0;
        let simplified = meshopt::simplify_with_attributes_and_locks(
            &indices[source.get_index_range()],
            &adapter,
            &rows,
            &weights,
            stride,
            &vertex_locks,
            target_count,
            max_error,
            if is_permissive { permissive } else { conservative },
            Some(&mut error),
        );
        let has_stalled = simplified.is_empty() || simplified.len() * 8 > count * 7;
        if has_stalled {
            if is_permissive {
                break;
            }
            is_permissive = true;
            continue;
        }
        let start = indices.len() as u32;
        let error = source.error.hypot(error).max(last.error);
        levels.push(LodLevel { indices: start..start + simplified.len() as u32, error });
        indices.extend(simplified);
    }
    (indices.into_iter().map(|index| source_vertices[index as usize]).collect(), levels)
}
