//! The phases that are drawn back to front: translucent instances, and the sprites of a 2D scene.

use super::{CustomDraw, DrawCommand, DrawMode, DrawStyle, RenderPhase, RenderQueue, StateOverrides};
use crate::pipeline::{DefTraits, DepthState, ShaderDefs, StencilState};
use crate::scene::{BatchId, BatchKey, Batches, Resources, Scene};
use crate::visibility::{BatchQuery, PhaseItem, ViewCamera, VisibleSet};
use kagee_data::Casts;
use slotmap::SecondaryMap;
use wgpu::Face;

/// A sort key, and the index of its item.
type ItemKey = (u64, u32);

#[derive(Default)]
pub(super) struct SortedPhase {
    /// Sorting these moves far fewer bytes than sorting the items.
    pub keys: Vec<ItemKey>,
    /// Each with the number of items that precede it, and its sort key.
    pub custom_draws: Vec<(usize, u64, CustomDraw)>,
    /// For each visible 2D batch, the batch whose draws it shares.
    shared_batches: SecondaryMap<BatchId, BatchId>,
    /// The defs that those shared draws add.
    shared_defs: ShaderDefs,
}

impl SortedPhase {
    pub fn clear(&mut self) {
        self.keys.clear();
        self.custom_draws.clear();
    }

    pub fn sort(&mut self, items: &[PhaseItem]) {
        radsort::sort_by_key(&mut self.keys, |&(key, _)| key);
        for tied_keys in self.keys.chunk_by_mut(|a, b| a.0 == b.0).filter(|tied_keys| tied_keys.len() > 1) {
            tied_keys.sort_unstable_by_key(|&(_, index)| items[index as usize].order);
        }
    }

    /// Maps each visible 2D batch to the first one that it can share draws with.
    fn find_shared_batches(&mut self, query: BatchQuery, visible: &VisibleSet, ignored_defs: ShaderDefs) {
        let has_sun_shadows = query.iter().any(|(_, batch)| batch.key.casts != Casts::None);
        let can_share_draws = |a: &BatchKey, b: &BatchKey| {
            (&a.material, &a.atlas_page, &a.bindings) == (&b.material, &b.atlas_page, &b.bindings)
                && a.defs - ignored_defs == b.defs - ignored_defs
                && (!has_sun_shadows || (a.receives, a.casts) == (b.receives, b.casts))
        };
        let mut distinct_batches: Vec<BatchId> = Vec::new();
        self.shared_batches.clear();
        for id in visible.batches.iter().map(|batch| batch.id).filter(|&id| query[id].key.is_2d) {
            let shared = distinct_batches
                .iter()
                .copied()
                .find(|&other| can_share_draws(&query[other].key, &query[id].key));
            if shared.is_none() {
                distinct_batches.push(id);
            }
            self.shared_batches.insert(id, shared.unwrap_or(id));
        }
    }
}

impl RenderQueue {
    /// Turns the sorted items into draw commands. Neighbours in the order share a draw if they share a batch.
    pub fn batch_sorted_items(
        &mut self,
        resources: &Resources,
        scene: &Scene,
        camera: &ViewCamera,
        visible: &VisibleSet,
    ) {
        let batches = &scene.batches;
        let query = BatchQuery::new(batches, camera);
        let mut translucent = std::mem::take(&mut self.translucent);
        translucent.custom_draws.sort_by_key(|&(item_count, key, _)| (item_count, key));
        translucent.apply_separators(scene, &resources.data, camera, visible);
        self.interleave_custom_draws(RenderPhase::Translucent, &translucent, |queue, keys| {
            queue.batch_translucent_items(batches, &visible.items, keys);
        });
        self.translucent = translucent;

        let mut sprites = std::mem::take(&mut self.sprites);
        sprites.custom_draws.sort_by_key(|&(item_count, key, _)| (item_count, key));
        let mut style = DrawStyle::default();
        if !sprites.keys.is_empty() {
            let merged_defs = resources.registry.get_defs(DefTraits::MERGES_2D);
            sprites.find_shared_batches(query, visible, merged_defs);
            // Batches that differ only in these defs share draws, so every draw needs their union.
            let keys_2d = query.iter_drawn().map(|(_, batch)| &batch.key).filter(|key| key.is_2d);
            sprites.shared_defs = keys_2d.map(|key| key.defs & merged_defs).collect();
            style.defs = sprites.shared_defs;
            style.defs.extend(self.fade_defs.map(|defs| defs.common));
            style.overrides.depth = Some(DepthState::IGNORE);
        }
        self.interleave_custom_draws(RenderPhase::Sprite2d, &sprites, |queue, keys| {
            queue.batch_sprites(&sprites.shared_batches, &visible.items, keys, &style);
        });
        self.sprites = sprites;
    }

    /// Returns the batch that the visible 2D batch `id` shares draws with, and the defs that those draws add.
    pub fn get_shared_sprite_batch(&self, id: BatchId) -> (BatchId, ShaderDefs) {
        (self.sprites.shared_batches[id], self.sprites.shared_defs)
    }

    /// Calls `batch_items` for each run of the keys of `sorted`, and appends the custom draws between the runs.
    fn interleave_custom_draws(
        &mut self,
        phase: RenderPhase,
        sorted: &SortedPhase,
        mut batch_items: impl FnMut(&mut Self, &[ItemKey]),
    ) {
        let mut start = 0;
        for (item_count, _, draw) in &sorted.custom_draws {
            batch_items(self, &sorted.keys[start..*item_count]);
            start = *item_count;
            let commands = &mut self.phases[phase as usize];
            match commands.last_mut() {
                Some(DrawCommand::Custom(last))
                    if last.id == draw.id && last.items.end == draw.items.start =>
                {
                    last.items.end = draw.items.end;
                }
                _ => commands.push(DrawCommand::Custom(draw.clone())),
            }
        }
        batch_items(self, &sorted.keys[start..]);
    }

    fn batch_sprites(
        &mut self,
        shared_batches: &SecondaryMap<BatchId, BatchId>,
        items: &[PhaseItem],
        keys: &[ItemKey],
        style: &DrawStyle,
    ) {
        let mut current_draw = None;
        for &(_, index) in keys {
            let item = &items[index as usize];
            let draw = (shared_batches[item.batch], item.lod);
            let entry = [item.address, item.payload];
            if current_draw == Some(draw)
                && let Some(DrawCommand::Mesh(last)) = self.phases[RenderPhase::Sprite2d as usize].last_mut()
            {
                self.entries.items.push(entry);
                last.instances.end += 1;
            } else {
                current_draw = Some(draw);
                self.push_instances(RenderPhase::Sprite2d, draw.0, draw.1, style, [entry]);
            }
        }
    }

    /// All primitives of an object with a depth prepass write their depth before any of them is blended.
    fn batch_translucent_items(&mut self, batches: &Batches, items: &[PhaseItem], keys: &[ItemKey]) {
        let get_item = |&(_, index): &ItemKey| &items[index as usize];
        let get_prepass_object = |item_key: &ItemKey| {
            let item = get_item(item_key);
            let key = &batches[item.batch].key;
            let is_faded_solid = item.payload != 0 && !key.is_translucent() && !key.mesh.is_planar();
            (key.has_depth_prepass || is_faded_solid).then_some(item.order.object)
        };
        let get_run_id = |item_key: &ItemKey| (get_item(item_key).batch, get_item(item_key).payload != 0);
        for group in keys.chunk_by(|a, b| get_prepass_object(a) == get_prepass_object(b)) {
            let has_prepass = get_prepass_object(&group[0]).is_some();
            let passes: &[bool] = if has_prepass { &[true, false] } else { &[false] };
            for &is_prepass in passes {
                for run in group.chunk_by(|a, b| get_run_id(a) == get_run_id(b)) {
                    let first = get_item(&run[0]);
                    let key = &batches[first.batch].key;
                    for style in self.iter_translucent_styles(key, first, has_prepass, is_prepass) {
                        for item in run.iter().map(get_item) {
                            self.push_item(RenderPhase::Translucent, item, item.payload, &style);
                        }
                    }
                }
            }
        }
    }

    /// Iterates over the styles in which `item` is drawn, in its object's depth prepass or after it.
    fn iter_translucent_styles(
        &self,
        key: &BatchKey,
        item: &PhaseItem,
        has_prepass: bool,
        is_prepass: bool,
    ) -> impl Iterator<Item = DrawStyle> + use<> {
        let mut surface = DrawStyle::default();
        if let Some(defs) = self.fade_defs.filter(|_| item.payload != 0) {
            surface.defs =
                defs.common | ShaderDefs::TRANSLUCENT | defs.faded_part.when(!key.is_translucent());
        }
        if key.has_opaque_texels && item.payload == 0 {
            // The opaque phase has drawn the texels whose depth is equal.
            surface.overrides.depth = Some(DepthState { write: false, ..DepthState::NEAREST });
        }
        // What is translucent and writes depth is not an occluder, unless a technique marks it as one later.
        let prepass_overrides = StateOverrides {
            stencil: Some(StencilState::IGNORE.writing(self.get_occluder_write_mask())),
            ..StateOverrides::default()
        };
        let stencil_id = item.order.object % self.stencil_id_mask + 1;
        let outlines = surface.iter_outline_styles(key, self.stencil_id_mask, stencil_id);

        // A two-sided volume draws its back faces first.
        let has_two_layers =
            key.defs.contains(ShaderDefs::TWO_SIDED) && !has_prepass && !key.mesh.is_planar();
        let cull_modes: &[Option<Face>] =
            if has_two_layers { &[Some(Face::Front), Some(Face::Back)] } else { &[None] };
        let surfaces = cull_modes.iter().map(move |&cull_mode| DrawStyle {
            overrides: StateOverrides { cull_mode, ..surface.overrides },
            ..surface
        });

        let skips_prepass = key.defs.contains(ShaderDefs::NO_DEPTH_PREPASS);
        surfaces.chain(outlines).filter_map(move |style| match style.mode {
            _ if !is_prepass => Some(style),
            DrawMode::Surface | DrawMode::Outline if !skips_prepass => Some(DrawStyle {
                mode: style.mode.to_depth_only(),
                defs: style.defs,
                overrides: prepass_overrides,
                ..DrawStyle::default()
            }),
            _ => None,
        })
    }
}
