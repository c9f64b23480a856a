//! A spatial hash of the actors that plants bend away from.
//!
//! The ground is divided into cells as wide as the bend's diameter, on a grid that wraps. A vertex reads only its own
//! cell's list, so its cost depends on the actors near it and not on their total.
//!
//! The block has two words for each cell, the address and the length of its list, followed by the lists. A collider
//! is one texel: its two ground coordinates, and its minimum and maximum y.

use crate::gpu::{DataBlock, DataTexture, Texel};
use crate::scene::Scene;
use glam::{IVec2, Vec4};

/// Bounds a vertex's work in a crowd.
const MAX_COLLIDERS_PER_CELL: usize = 32;

#[derive(Default)]
pub(super) struct BendColliderGrid {
    /// A cell index and a collider, for each cell that each actor overlaps.
    entries: Vec<(u32, Vec4)>,
    written_entries: Vec<(u32, Vec4)>,
    /// The number of cells along each side.
    size: u32,
    cells_per_metre: f32,
    /// With its capacity in texels.
    block: Option<(DataBlock, usize)>,
}

impl BendColliderGrid {
    /// Lists each actor in the cells within `radius` of it. Returns whether the grid changed.
    pub fn update(&mut self, data: &mut DataTexture, scene: &Scene, radius: f32) -> bool {
        let size = (scene.iter_actors().len().isqrt() as u32 * 2).next_power_of_two().max(4);
        let cells_per_metre = 0.5 / radius;
        self.entries.clear();
        for (_, actor) in scene.iter_actors().filter(|(_, actor)| actor.is_shown) {
            let position = scene.mode().project_to_ground(actor.world_from_model.translation.into());
            let collider = Vec4::new(position.x, position.y, actor.bounds.min.y, actor.bounds.max.y);
            let first_cell = ((position - radius) * cells_per_metre).floor().as_ivec2();
            for offset in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
                let cell = first_cell.wrapping_add(offset).as_uvec2() & (size - 1);
                self.entries.push((cell.y * size + cell.x, collider));
            }
        }
        radsort::sort_by_key(&mut self.entries, |&(cell_index, _)| cell_index);
        if self.entries == self.written_entries
            && size == self.size
            && cells_per_metre == self.cells_per_metre
        {
            return false;
        }
        self.size = size;
        self.cells_per_metre = cells_per_metre;
        self.written_entries.clone_from(&self.entries);
        self.write_texels(data);
        true
    }

    fn write_texels(&mut self, data: &mut DataTexture) {
        let cell_texel_count = (self.size * self.size / 2) as usize;
        let length = cell_texel_count + self.entries.len();
        if self.block.as_ref().is_none_or(|&(_, capacity)| capacity < length) {
            // If the data texture is full, plants do not bend.
            self.block = data.allocate(length * 2).ok().map(|block| (block, length * 2));
        }
        let Some((block, _)) = &self.block else { return };
        let (cells, lists) = data.edit(block.start, length).split_at_mut(cell_texel_count);
        let cells = bytemuck::cast_slice_mut::<Texel, [u32; 2]>(cells);
        cells.fill([0; 2]);
        let mut list_address = block.start + cell_texel_count as u32;
        for list in self.entries.chunk_by(|a, b| a.0 == b.0) {
            cells[list[0].0 as usize] = [list_address, list.len().min(MAX_COLLIDERS_PER_CELL) as u32];
            list_address += list.len() as u32;
        }
        for (texel, &(_, collider)) in lists.iter_mut().zip(&self.entries) {
            *texel = bytemuck::cast(collider);
        }
    }

    /// Returns the grid's address, its size and its cells per metre. A size of 0 means that there is no grid.
    pub fn pack_header(&self) -> [u32; 3] {
        self.block
            .as_ref()
            .map_or([0; 3], |(block, _)| [block.start, self.size, self.cells_per_metre.to_bits()])
    }
}
