//! Tessellation of a plane, only where it is deformed.
//!
//! A patch is a small grid that is drawn as another instance of the plane, with the plane's material. The plane
//! discards its deformed fragments, and the patches are visible through those holes.

use super::DeformationStamp;
use super::window::MapWindow;
use crate::Error;
use crate::pipeline::ShaderDefs;
use crate::queue::SubstituteMesh;
use crate::scene::{Batch, Resources};
use crate::visibility::InstanceEntry;
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use kagee_data::{Bounds, Mesh};
use std::sync::{Arc, LazyLock};

/// The number of quads along a patch's side. Must match `deform.wgsl`.
const PATCH_QUADS: u32 = 4;
/// Shading is for each fragment, so vertices only need to be dense enough for parallax.
pub(super) const VERTEX_SPACING_TEXELS: f32 = 4.0;

/// Its vertices have integer coordinates.
static PATCH_MESH: LazyLock<Arc<Mesh>> = LazyLock::new(|| {
    let row_length = PATCH_QUADS + 1;
    let get_position = |index: u32| Vec3::new((index % row_length) as f32, 0.0, (index / row_length) as f32);
    let positions: Vec<_> = (0..row_length * row_length).map(get_position).collect();
    let first_vertices = (0..PATCH_QUADS * PATCH_QUADS).map(|quad| quad + quad / PATCH_QUADS);
    let quad_offsets = [0, row_length, row_length + 1, 0, row_length + 1, 1];
    Arc::new(Mesh {
        indices: first_vertices.flat_map(|first| quad_offsets.map(|offset| first + offset)).collect(),
        normals: vec![Vec3::Y; positions.len()],
        uvs: [vec![Vec2::ZERO; positions.len()], Vec::new()],
        positions,
        ..Mesh::default()
    })
});

pub(super) fn create_patch_mesh(resources: &mut Resources) -> Result<SubstituteMesh, Error> {
    let mesh = resources.get_mesh(&PATCH_MESH)?;
    let lod_chain = mesh.get_lod_chain(&resources.gpu, ShaderDefs::empty())?;
    Ok(SubstituteMesh { mesh, lod_chain })
}

/// The cells of a view's near window that need a patch.
#[derive(Default)]
pub(super) struct PatchGrid {
    origin: Vec2,
    /// In metres, or 0 while planes are not displaced.
    pub vertex_spacing: f32,
    size: UVec2,
    is_deformed: Vec<bool>,
}

impl PatchGrid {
    /// Disables patches.
    pub fn clear(&mut self) {
        self.vertex_spacing = 0.0;
        self.size = UVec2::ZERO;
        self.is_deformed.clear();
    }

    /// Makes the cleared grid cover `window`.
    pub fn set_window(&mut self, window: &MapWindow) {
        self.origin = window.origin;
        self.vertex_spacing = VERTEX_SPACING_TEXELS * window.texel_size;
        self.size = (window.get_extent() / self.vertex_spacing).as_uvec2() / PATCH_QUADS;
        self.is_deformed.resize(self.size.element_product() as usize, false);
    }

    pub fn is_enabled(&self) -> bool {
        self.vertex_spacing > 0.0
    }

    fn get_cell_size(&self) -> f32 {
        self.vertex_spacing * PATCH_QUADS as f32
    }

    /// Iterates over the cells that `bounds` overlaps, each with its index.
    fn iter_cells(&self, bounds: Bounds) -> impl Iterator<Item = (UVec2, usize)> + use<> {
        let [min, max] =
            [bounds.min, bounds.max].map(|corner| (corner.xz() - self.origin) / self.get_cell_size());
        let start = min.as_uvec2();
        let end = max.ceil().as_uvec2().min(self.size);
        let width = self.size.x;
        (start.y..end.y)
            .flat_map(move |y| (start.x..end.x).map(move |x| (UVec2::new(x, y), (y * width + x) as usize)))
    }

    /// Marks every cell with a vertex that `stamp` can displace. Filtering and the stamp's own anti-aliasing each
    /// widen it by up to a texel.
    pub fn insert_stamp(&mut self, stamp: &DeformationStamp, texel_size: f32) {
        let [start, end] = stamp.endpoints.map(Vec3::xz);
        // An image is a rectangle, whose corners are farther out than its radius.
        let corner_scale = if stamp.image.is_some() { std::f32::consts::SQRT_2 } else { 1.0 };
        let radius = (stamp.radius + 3.0 * texel_size) * corner_scale;
        let cell_size = self.get_cell_size();
        for (cell, index) in self.iter_cells(Bounds::of(stamp.endpoints).grown(radius)) {
            let centre = self.origin + (cell.as_vec2() + 0.5) * cell_size - start;
            let fraction = (centre.dot(end - start) / start.distance_squared(end).max(1e-12)).clamp(0.0, 1.0);
            self.is_deformed[index] |= centre.distance((end - start) * fraction) <= radius + cell_size * 0.71;
        }
    }

    /// Yields an entry for each patch of each plane in `batch`. Its payload is the cell's coordinates.
    pub fn iter_entries(&self, batch: &Batch) -> impl Iterator<Item = InstanceEntry> {
        batch.bounds.iter().zip(&batch.addresses).flat_map(|(&bounds, &address)| {
            let deformed_cells = self.iter_cells(bounds).filter(|&(_, index)| self.is_deformed[index]);
            deformed_cells.map(move |(cell, _)| [address, cell.x | cell.y << 16])
        })
    }
}
