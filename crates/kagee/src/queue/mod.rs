//! The render queue: from visible batches to draw commands, in render phases.
//!
//! A frame fills it in this order:
//!
//! 1. `clear`, and culling, which writes to `entries`.
//! 2. Techniques claim or fade items, and add opaque draws.
//! 3. `sort_items`.
//! 4. Techniques insert custom draws into the sorted phases.
//! 5. `batch_sorted_items`.
//! 6. Techniques fill the overlay phases.
//! 7. `upload`.

mod draw_command;
mod mesh_pass;
mod opaque;
mod separators;
mod sorted;

pub(crate) use draw_command::{
    CustomDraw, DrawCommand, DrawMode, DrawStyle, MeshDraw, StateOverrides, SubstituteMesh,
};
pub(crate) use mesh_pass::{MeshPassInputs, bind_batch, create_base_pipeline};

use crate::Stats;
use crate::gpu::{GpuContext, InstanceBuffer};
use crate::pipeline::{Registry, ShaderDefs};
use crate::scene::{BatchId, Scene};
use crate::visibility::{InstanceEntry, LodBuckets, PhaseItem, ViewCamera, VisibleInstances, VisibleSet};
use sorted::SortedPhase;
use std::ops::Range;

/// The lists of draws in a frame, in drawing order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RenderPhase {
    /// Front to back by batch, and then outlines.
    Opaque,
    /// Techniques' draws that need the depth of everything else that is opaque.
    LateOpaque,
    /// Back to front by instance.
    Translucent,
    /// Techniques' draws over the 3D scene, such as silhouettes.
    Overlay,
    /// The sprites of a 2D scene, in sort order and without a depth test.
    Sprite2d,
    /// Techniques' draws over those sprites.
    Overlay2d,
}

impl RenderPhase {
    pub const ALL: [Self; 6] =
        [Self::Opaque, Self::LateOpaque, Self::Translucent, Self::Overlay, Self::Sprite2d, Self::Overlay2d];
    /// The phases that write the opaque depth.
    pub const OPAQUE: [Self; 2] = [Self::Opaque, Self::LateOpaque];
}

/// The defs with which the queue draws items whose payload is not 0.
#[derive(Clone, Copy)]
pub(crate) struct FadeDefs {
    /// For every such draw.
    pub common: ShaderDefs,
    /// An opaque item is drawn twice: where it is fully opaque, and blended where it is faded.
    pub opaque_part: ShaderDefs,
    pub faded_part: ShaderDefs,
}

/// The stencil bits that the queue owns.
#[derive(Clone, Copy)]
pub(crate) struct QueueStencilBits {
    /// Set where the nearest opaque surface is an occluder.
    pub occluder: u32,
}

impl QueueStencilBits {
    pub fn register(registry: &mut Registry) -> Self {
        Self { occluder: registry.add_stencil_bit() }
    }
}

#[derive(Default)]
pub(crate) struct RenderQueue {
    pub entries: InstanceBuffer<InstanceEntry>,
    /// The mask of [`QueueStencilBits::occluder`].
    pub occluder_bit: u32,
    /// Whether opaque draws write that bit. It is off unless a technique reads it.
    pub writes_occluder_bit: bool,
    /// Whether the overlay phase depends on translucent occluders, and must be drawn after them even for a host.
    pub is_overlay_late: bool,
    pub fade_defs: Option<FadeDefs>,
    /// The stencil bits that are free for temporary IDs.
    stencil_id_mask: u32,
    phases: [Vec<DrawCommand>; RenderPhase::ALL.len()],
    /// Opaque draws before sorting, each with its sort key.
    unsorted_opaque: Vec<(u64, MeshDraw)>,
    translucent: SortedPhase,
    sprites: SortedPhase,
    /// Scratch space for the unfaded and the faded instances of one batch.
    buckets: [LodBuckets; 2],
}

impl RenderQueue {
    pub fn clear(&mut self, registry: &Registry, stencil_bits: QueueStencilBits) {
        self.entries.items.clear();
        self.phases.iter_mut().for_each(Vec::clear);
        self.unsorted_opaque.clear();
        self.translucent.clear();
        self.sprites.clear();
        self.occluder_bit = stencil_bits.occluder;
        self.writes_occluder_bit = false;
        self.is_overlay_late = false;
        self.fade_defs = None;
        self.stencil_id_mask = registry.get_stencil_id_mask();
    }

    /// Returns the mask that opaque draws write: the occluder bit, or 0 if nothing reads it.
    pub fn get_occluder_write_mask(&self) -> u32 {
        if self.writes_occluder_bit { self.occluder_bit } else { 0 }
    }

    /// Queues the opaque phase, and sorts the items of the translucent and the sprite phase.
    pub fn sort_items(&mut self, scene: &Scene, camera: &ViewCamera, visible: &mut VisibleSet) {
        for visible_batch in &visible.batches {
            let batch = &scene.batches[visible_batch.id];
            let range = match &visible_batch.instances {
                VisibleInstances::Entries(ranges) => {
                    self.add_opaque_ranges(batch, visible_batch, ranges, ShaderDefs::empty(), None);
                    continue;
                }
                VisibleInstances::Items(range) => range.clone(),
            };
            let items =
                (range.start as u32..).zip(&mut visible.items[range]).filter(|(_, item)| !item.is_claimed);
            if batch.key.is_2d {
                self.sprites.keys.extend(items.map(|(index, item)| (item.order.key, index)));
            } else if batch.key.is_translucent() {
                for (index, item) in items {
                    let depth = camera.get_depth(batch.instances[item.instance_index as usize].sort_point);
                    item.order = item.get_depth_order(&batch.key, depth);
                    self.translucent.keys.push((item.order.key, index));
                    if batch.key.has_opaque_texels && item.payload == 0 {
                        self.buckets[0].get_bucket(item.lod).push([item.address, 0]);
                    }
                }
                self.add_opaque_buckets(batch, visible_batch);
            } else {
                for (index, item) in items {
                    let is_faded = item.payload != 0;
                    self.buckets[usize::from(is_faded)]
                        .get_bucket(item.lod)
                        .push([item.address, item.payload]);
                    if is_faded {
                        item.order = item.get_object_order(scene, camera);
                        self.translucent.keys.push((item.order.key, index));
                    }
                }
                self.add_opaque_buckets(batch, visible_batch);
            }
        }
        self.sort_opaque();
        self.translucent.sort(&visible.items);
        self.sprites.sort(&visible.items);
    }

    fn get_sorted_phase(&self, phase: RenderPhase) -> &SortedPhase {
        if phase == RenderPhase::Sprite2d { &self.sprites } else { &self.translucent }
    }

    /// Iterates back to front over the items of `phase`, which is `Translucent` or `Sprite2d`.
    pub fn iter_sorted_items<'a>(
        &'a self,
        phase: RenderPhase,
        visible: &'a VisibleSet,
    ) -> impl DoubleEndedIterator<Item = &'a PhaseItem> + ExactSizeIterator + Clone + use<'a> {
        self.get_sorted_phase(phase).keys.iter().map(|&(_, index)| &visible.items[index as usize])
    }

    /// Returns the number of sorted items in `phase` whose key is below `key`.
    pub fn count_items_before(&self, phase: RenderPhase, key: u64) -> usize {
        self.get_sorted_phase(phase).keys.partition_point(|&(other, _)| other < key)
    }

    /// Inserts `draw` into a sorted phase after its first `item_count` items. Draws at the same index are ordered by
    /// `key` and then by insertion. Neighbours with the same ID and contiguous ranges are merged.
    pub fn insert_custom_draw(&mut self, phase: RenderPhase, item_count: usize, key: u64, draw: CustomDraw) {
        let sorted = if phase == RenderPhase::Sprite2d { &mut self.sprites } else { &mut self.translucent };
        sorted.custom_draws.push((item_count, key, draw));
    }

    /// Appends `entries` of one batch and LOD level to `phase`, extending its last draw if that matches.
    pub fn push_instances(
        &mut self,
        phase: RenderPhase,
        batch: BatchId,
        lod: u8,
        style: &DrawStyle,
        entries: impl IntoIterator<Item = InstanceEntry>,
    ) {
        let instances = self.append_entries(entries);
        let commands = &mut self.phases[phase as usize];
        if let Some(DrawCommand::Mesh(last)) = commands.last_mut()
            && (last.batch, last.lod, last.instances.end) == (batch, lod, instances.start)
            && last.style == *style
        {
            last.instances.end = instances.end;
        } else if !instances.is_empty() {
            commands.push(DrawCommand::Mesh(MeshDraw {
                batch,
                lod,
                style: *style,
                instances,
                substitute_mesh: None,
            }));
        }
    }

    /// Appends one `item` to `phase`, with `payload`.
    pub fn push_item(&mut self, phase: RenderPhase, item: &PhaseItem, payload: u32, style: &DrawStyle) {
        self.push_instances(phase, item.batch, item.lod, style, [[item.address, payload]]);
    }

    fn append_entries(&mut self, entries: impl IntoIterator<Item = InstanceEntry>) -> Range<u32> {
        let first = self.entries.items.len() as u32;
        self.entries.items.extend(entries);
        first..self.entries.items.len() as u32
    }

    pub fn upload(&mut self, gpu: &GpuContext, stats: &mut Stats) {
        self.entries.upload(gpu, stats);
    }

    pub fn get_commands(&self, phase: RenderPhase) -> &[DrawCommand] {
        &self.phases[phase as usize]
    }

    pub fn has_draws(&self, phase: RenderPhase) -> bool {
        !self.get_commands(phase).is_empty()
    }
}
