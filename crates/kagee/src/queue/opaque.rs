//! The opaque phase, which is sorted by batch.
//!
//! ```text
//!  63     60 59                          28 27                      0
//! [  class  |             rank             |      first address      ]
//!  required         only saves time             only breaks ties
//! ```

use super::draw_command::needs_backface_mask;
use super::{
    DrawCommand, DrawMode, DrawStyle, MeshDraw, RenderPhase, RenderQueue, StateOverrides, SubstituteMesh,
};
use crate::culling::to_ordered_bits;
use crate::pipeline::{DepthState, ShaderDefs, StencilState};
use crate::scene::{Batch, BatchKey};
use crate::visibility::{InstanceEntry, VisibleBatch};
use smallvec::SmallVec;
use std::ops::Range;

#[derive(Clone, Copy)]
enum OpaqueClass {
    /// Nearest first, so that hidden pixels are not shaded.
    Solid,
    Cutout,
    /// Highest first.
    Ground,
    /// Nearest first. After all surfaces, because a back-face mask depends on what is visible through an opening.
    Outline,
}

fn pack_sort_key(class: OpaqueClass, rank: f32, first_address: u32) -> u64 {
    (class as u64) << 60 | u64::from(to_ordered_bits(rank)) << 28 | u64::from(first_address)
}

impl RenderQueue {
    /// Returns the style of an opaque surface, with `defs` added.
    pub fn get_opaque_style(&self, key: &BatchKey, defs: ShaderDefs) -> DrawStyle {
        let stencil = StencilState::IGNORE.writing(self.get_occluder_write_mask());
        DrawStyle {
            defs,
            overrides: StateOverrides { stencil: Some(stencil), ..StateOverrides::default() },
            stencil_reference: if key.is_occluder { self.occluder_bit } else { 0 },
            writes_host_depth: true,
            ..DrawStyle::default()
        }
    }

    /// Adds opaque draws of `substitute_mesh` with the material of `batch`. Call it before `sort_items`.
    pub fn add_substitute_draws(
        &mut self,
        batch: &Batch,
        visible: &VisibleBatch,
        substitute_mesh: &SubstituteMesh,
        defs: ShaderDefs,
        entries: impl IntoIterator<Item = InstanceEntry>,
    ) {
        let instances = self.append_entries(entries);
        if !instances.is_empty() {
            self.add_opaque_ranges(batch, visible, &[(0, instances)], defs, Some(substitute_mesh));
        }
    }

    /// Adds the draws of the instances in `self.buckets`.
    pub(super) fn add_opaque_buckets(&mut self, batch: &Batch, visible: &VisibleBatch) {
        let faded_defs = self.fade_defs.map(|defs| defs.common | defs.opaque_part).unwrap_or_default();
        for (index, defs) in [ShaderDefs::empty(), faded_defs].into_iter().enumerate() {
            let ranges: SmallVec<[_; 16]> = self.buckets[index].drain_into(&mut self.entries.items).collect();
            self.add_opaque_ranges(batch, visible, &ranges, defs, None);
        }
    }

    /// Adds the surface and outline draws of instance `ranges`, each of which has an LOD level.
    pub(super) fn add_opaque_ranges(
        &mut self,
        batch: &Batch,
        visible: &VisibleBatch,
        ranges: &[(u8, Range<u32>)],
        defs: ShaderDefs,
        substitute_mesh: Option<&SubstituteMesh>,
    ) {
        let key = &batch.key;
        let surface_key = if key.is_ground {
            pack_sort_key(OpaqueClass::Ground, -batch.total_bounds.max.y, batch.first_address)
        } else if key.defs.intersects(ShaderDefs::ALPHA) {
            pack_sort_key(OpaqueClass::Cutout, visible.near, batch.first_address)
        } else {
            pack_sort_key(OpaqueClass::Solid, visible.near, batch.first_address)
        };
        let outline_key = pack_sort_key(OpaqueClass::Outline, visible.near, batch.first_address);
        let mut surface = self.get_opaque_style(key, defs);
        if key.has_opaque_texels {
            surface.defs |= ShaderDefs::OPAQUE_TEXELS_ONLY;
            surface.overrides.depth = Some(DepthState::NEAREST);
        }
        // `sort_opaque` assigns the stencil IDs. Until then, a placeholder marks the draws that need one.
        let placeholder_id = if needs_backface_mask(key) { self.stencil_id_mask } else { 0 };
        let outlines = surface.iter_outline_styles(key, self.stencil_id_mask, placeholder_id);
        for (sort_key, style) in
            std::iter::once((surface_key, surface)).chain(outlines.map(|style| (outline_key, style)))
        {
            for (lod, instances) in ranges.iter().cloned() {
                let substitute_mesh = substitute_mesh.cloned();
                let draw = MeshDraw { batch: visible.id, lod, style, instances, substitute_mesh };
                self.unsorted_opaque.push((sort_key, draw));
            }
        }
    }

    pub(super) fn sort_opaque(&mut self) {
        // The sort is stable, so a batch's back-face mask stays before its outline.
        self.unsorted_opaque.sort_by_cached_key(|&(key, _)| key);
        let mut stencil_id = 0;
        let mut was_mask = false;
        for (_, mut draw) in self.unsorted_opaque.drain(..) {
            let is_mask = draw.style.mode == DrawMode::SurfaceDepth;
            if is_mask && !was_mask {
                // 0 is the clear value, so it is never used.
                stencil_id = stencil_id % self.stencil_id_mask + 1;
            }
            was_mask = is_mask;
            draw.style.stencil_reference &= !self.stencil_id_mask | stencil_id;
            self.phases[RenderPhase::Opaque as usize].push(DrawCommand::Mesh(draw));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn class_outranks_rank_which_outranks_address() {
        let max_address = (1 << 28) - 1;
        let keys = [
            pack_sort_key(OpaqueClass::Solid, -9.0, max_address),
            pack_sort_key(OpaqueClass::Solid, -0.5, max_address),
            pack_sort_key(OpaqueClass::Solid, 0.5, 0),
            pack_sort_key(OpaqueClass::Solid, 0.5, 1),
            pack_sort_key(OpaqueClass::Solid, f32::MAX, max_address),
            pack_sort_key(OpaqueClass::Cutout, f32::MIN, 0),
        ];
        assert!(keys.is_sorted_by(|a, b| a < b));
    }
}
