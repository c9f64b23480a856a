//! Assigns stencil IDs to the visible heads, and queues their steps.

use super::step::HairStencilStep;
use super::{HairStencil, HeadRole};
use crate::culling::ScreenGrid;
use crate::queue::{DrawMode, DrawStyle, RenderPhase, RenderQueue};
use crate::scene::BatchId;
use crate::techniques::ViewContext;
use crate::visibility::{PhaseItem, VisibleSet};
use kagee_data::Bounds;
use std::cmp::Reverse;

/// One step of one item. The order of the fields is the drawing order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct StepEntry {
    /// When more heads overlap than there are IDs, the farther ones are drawn in an earlier round.
    round: Reverse<u32>,
    step: HairStencilStep,
    stencil_id: u32,
    /// The item's order in its model, which soft parts must keep.
    primitive_order: usize,
    batch: BatchId,
    lod: u8,
    item_index: usize,
}

#[derive(Default)]
pub(crate) struct HairStencilQueue {
    /// The visible primitives of heads, each with its object's depth order and its role.
    items: Vec<(PhaseItem, HeadRole)>,
    entries: Vec<StepEntry>,
}

impl HairStencilQueue {
    /// Collects the items of heads, and claims those that are drawn only in the stencil steps.
    pub(super) fn claim_items(&mut self, view: &ViewContext, visible: &mut VisibleSet) {
        self.items.clear();
        for (id, range) in VisibleSet::iter_item_ranges(&visible.batches) {
            let key = &view.scene.batches[id].key;
            let Some(&role) = key.tags.get::<HeadRole>() else { continue };
            for item in visible.items[range].iter_mut().filter(|item| item.payload == 0) {
                item.is_claimed = role.is_hair || key.is_translucent();
                self.items.push((
                    PhaseItem { order: item.get_object_order(view.scene, view.camera), ..*item },
                    role,
                ));
            }
        }
    }

    pub(super) fn queue_steps(
        &mut self,
        technique: &HairStencil,
        view: &ViewContext,
        queue: &mut RenderQueue,
    ) {
        if self.items.is_empty() {
            return;
        }
        let id_mask = view.resources.registry.get_stencil_id_mask();
        self.list_entries(view, id_mask);
        let get_run_id = |entry: &StepEntry| (entry.round, entry.step, entry.stencil_id, entry.batch);
        for run in self.entries.chunk_by(|a, b| get_run_id(a) == get_run_id(b)) {
            let StepEntry { step, stencil_id, batch, item_index, .. } = run[0];
            let key = &view.scene.batches[batch].key;
            let method = self.items[item_index].1.method;
            let mut surface =
                technique.create_style(step, key, method, id_mask, queue.get_occluder_write_mask());
            surface.stencil_reference |= stencil_id;
            let outline = DrawStyle { mode: DrawMode::Outline, writes_host_depth: false, ..surface };
            let outline = (step.draws_hair() && key.is_outlined).then_some(outline);
            for style in std::iter::once(surface).chain(outline) {
                for entry in run {
                    queue.push_item(RenderPhase::LateOpaque, &self.items[entry.item_index].0, 0, &style);
                }
            }
        }
    }

    /// Gives each head the lowest ID that no nearer, overlapping head of its round has, and sorts all steps.
    fn list_entries(&mut self, view: &ViewContext, id_mask: u32) {
        self.items.sort_unstable_by_key(|(item, _)| Reverse(item.order));
        self.entries.clear();
        let max_id = id_mask.min(u32::BITS - 1);
        let mut used_ids = ScreenGrid::default();
        let mut round = 0;
        let mut first_index = 0;
        for head in self.items.chunk_by(|a, b| a.0.order.object == b.0.order.object) {
            let bounds = head.iter().map(|(item, _)| item.bounds).fold(Bounds::EMPTY, Bounds::union);
            let rectangle = view.camera.project_bounds(bounds);
            // ID 0 is the clear value.
            let mut id = (used_ids.get_bits(rectangle) | 1).trailing_ones();
            if id > max_id {
                used_ids = ScreenGrid::default();
                round += 1;
                id = 1;
            }
            used_ids.insert(rectangle, 1 << id);
            for (primitive_order, (index, (item, role))) in head.iter().enumerate().rev().enumerate() {
                let key = &view.scene.batches[item.batch].key;
                self.entries.extend(HairStencilStep::iter_for_batch(key, *role, round > 0).map(|step| {
                    StepEntry {
                        round: Reverse(round),
                        step,
                        stencil_id: if step == HairStencilStep::DrawSoftPart { 0 } else { id },
                        primitive_order,
                        batch: item.batch,
                        lod: item.lod,
                        item_index: first_index + index,
                    }
                }));
            }
            first_index += head.len();
        }
        self.entries.sort_unstable();
    }
}
