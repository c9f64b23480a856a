//! The draws of silhouettes, in the overlay phases.

use super::{Silhouette, has_line};
use crate::culling::ScreenGrid;
use crate::pipeline::{BlendMode, DepthState, ShaderDefs, StencilState};
use crate::queue::{DrawMode, DrawStyle, RenderPhase, RenderQueue, StateOverrides};
use crate::scene::BatchKey;
use crate::techniques::ViewContext;
use crate::visibility::{PhaseItem, ViewCamera, VisibleSet};
use std::cmp::Reverse;
use std::f32::consts::TAU;

/// The number of offset copies of a mesh that make up its silhouette's line.
const LINE_COPY_COUNT: u8 = 8;

/// Returns a predicate that says whether an item may overlap any of `items` on screen.
fn create_overlap_test<'a>(
    camera: &'a ViewCamera,
    items: &mut dyn Iterator<Item = &PhaseItem>,
) -> impl Fn(&PhaseItem) -> bool + use<'a> {
    let mut grid = ScreenGrid::default();
    for item in items {
        grid.insert(camera.project_bounds(item.bounds), 1);
    }
    move |item| grid.get_bits(camera.project_bounds(item.bounds)) != 0
}

/// Returns a style without colour that sets or clears `occluder_bit` where the `depth` test passes.
fn create_marking_style(occluder_bit: u32, is_occluder: bool, depth: DepthState) -> DrawStyle {
    let stencil = StencilState::IGNORE.writing(occluder_bit);
    DrawStyle {
        mode: DrawMode::SurfaceDepth,
        defs: ShaderDefs::COVERAGE_ONLY,
        overrides: StateOverrides { depth: Some(depth), stencil: Some(stencil), ..StateOverrides::default() },
        stencil_reference: if is_occluder { occluder_bit } else { 0 },
        ..DrawStyle::default()
    }
}

/// Returns a style without colour that clears `occluder_bit` where an occluder hides the batch.
fn create_hidden_style(occluder_bit: u32) -> DrawStyle {
    let mut style = create_marking_style(occluder_bit, true, DepthState::BEHIND);
    style.overrides.stencil = Some(StencilState::IGNORE.matching(occluder_bit).clearing(occluder_bit));
    style
}

/// Returns whether a translucent mesh can hide what is behind it. Light that is added or multiplied cannot.
fn can_hide(key: &BatchKey) -> bool {
    !key.defs.intersects(ShaderDefs::ADD | ShaderDefs::MULTIPLY)
}

impl Silhouette {
    fn create_fill_style(&self, key: &BatchKey, occluder_bit: u32) -> DrawStyle {
        let mut style = create_hidden_style(occluder_bit);
        style.defs = self.get_fill_defs(key);
        style.removed_defs = ShaderDefs::NO_COLOR;
        style.overrides.blend = Some(BlendMode::Over);
        style
    }

    /// Returns the marking style of a surface of `key`. A translucent mesh counts only where it is mostly opaque.
    fn create_surface_marking_style(
        &self,
        key: &BatchKey,
        occluder_bit: u32,
        is_occluder: bool,
        depth: DepthState,
    ) -> DrawStyle {
        let mut style = create_marking_style(occluder_bit, is_occluder, depth);
        style.defs |=
            self.defs.mostly_opaque.when(key.is_translucent() && !key.defs.contains(ShaderDefs::SPRITE));
        style
    }

    /// `items` are the visible items that have a silhouette.
    pub(super) fn queue_3d_draws(
        &self,
        items: &mut [PhaseItem],
        view: &ViewContext,
        visible: &VisibleSet,
        queue: &mut RenderQueue,
    ) {
        let occluder_bit = queue.occluder_bit;
        let get_key = |item: &PhaseItem| &view.scene.batches[item.batch].key;
        let overlaps = create_overlap_test(view.camera, &mut items.iter());
        let writes_depth = |item: &&PhaseItem| {
            let key = get_key(item);
            let is_mesh_occluder = item.is_occluder && item.payload == 0 && can_hide(key);
            (key.defs.contains(ShaderDefs::SPRITE) || is_mesh_occluder) && overlaps(item)
        };
        let translucent_items: Vec<PhaseItem> = queue
            .iter_sorted_items(RenderPhase::Translucent, visible)
            .filter(writes_depth)
            .copied()
            .collect();
        queue.is_overlay_late = translucent_items.iter().any(|item| item.is_occluder);
        for item in &translucent_items {
            // `IN_FRONT` also passes where a depth prepass has already written this surface.
            let depth = DepthState { write: true, ..DepthState::IN_FRONT };
            let style =
                self.create_surface_marking_style(get_key(item), occluder_bit, item.is_occluder, depth);
            queue.push_item(RenderPhase::Overlay, item, 0, &style);
        }

        items.sort_unstable_by_key(|item| Reverse(item.order));
        for object in items.chunk_by(|a, b| a.order.object == b.order.object) {
            // An occluder must not raise its own silhouette, but still raises those of objects behind it.
            self.queue_own_pixels(object, view, queue, false);
            let is_hollow = |item: &&PhaseItem| {
                has_line(get_key(item)) && !get_key(item).defs.contains(ShaderDefs::SPRITE)
            };
            for item in object.iter().filter(is_hollow) {
                queue.push_item(RenderPhase::Overlay, item, 0, &create_hidden_style(occluder_bit));
            }
            for item in object.iter().filter(is_hollow) {
                let style = self.create_fill_style(get_key(item), occluder_bit);
                for copy in 0..LINE_COPY_COUNT {
                    let angle = f32::from(copy) / f32::from(LINE_COPY_COUNT) * TAU;
                    queue.push_item(RenderPhase::Overlay, item, angle.to_bits(), &style);
                }
            }
            for item in object.iter().filter(|item| !is_hollow(item)) {
                queue.push_item(
                    RenderPhase::Overlay,
                    item,
                    0,
                    &self.create_fill_style(get_key(item), occluder_bit),
                );
            }
            self.queue_own_pixels(object, view, queue, true);
        }
    }

    /// Sets or clears the occluder bit where the occluders among an object's `items` are the nearest surface.
    fn queue_own_pixels(
        &self,
        items: &[PhaseItem],
        view: &ViewContext,
        queue: &mut RenderQueue,
        is_occluder: bool,
    ) {
        let get_key = |item: &PhaseItem| &view.scene.batches[item.batch].key;
        let occluders = items.iter().filter(|item| item.is_occluder);
        for item in occluders.clone() {
            let style = self.create_surface_marking_style(
                get_key(item),
                queue.occluder_bit,
                is_occluder,
                DepthState::SAME,
            );
            queue.push_item(RenderPhase::Overlay, item, 0, &style);
        }
        let outline_style = DrawStyle {
            mode: DrawMode::OutlineDepth,
            defs: ShaderDefs::empty(),
            ..create_marking_style(queue.occluder_bit, is_occluder, DepthState::SAME)
        };
        for item in occluders.filter(|item| get_key(item).is_outlined && !get_key(item).is_translucent()) {
            queue.push_item(RenderPhase::Overlay, item, 0, &outline_style);
        }
    }

    pub(super) fn queue_2d_draws(&self, view: &ViewContext, visible: &VisibleSet, queue: &mut RenderQueue) {
        let get_key = |item: &PhaseItem| &view.scene.batches[item.batch].key;
        let has_silhouette = |item: &PhaseItem| self.needs_items(get_key(item));
        let sorted_items = queue.iter_sorted_items(RenderPhase::Sprite2d, visible);
        let overlaps =
            create_overlap_test(view.camera, &mut sorted_items.clone().filter(|item| has_silhouette(item)));
        let depth_step = 1.0 / (sorted_items.len() + 2) as f32;
        // A sprite that is behind every silhouetted one can hide none of them.
        let ranked_items: Vec<(PhaseItem, u32)> = (1..)
            .zip(sorted_items)
            .skip_while(|(_, item)| !has_silhouette(item))
            .filter(|(_, item)| overlaps(item))
            .map(|(rank, item)| (*item, (rank as f32 * depth_step).to_bits()))
            .collect();

        for (item, depth) in &ranked_items {
            let (shared_batch, shared_defs) = queue.get_shared_sprite_batch(item.batch);
            let mut style = create_marking_style(queue.occluder_bit, true, DepthState::OVERWRITE);
            style.defs |= shared_defs | self.defs.depth_from_sort_order;
            let entry = [item.address, if item.is_occluder { *depth } else { 0 }];
            queue.push_instances(RenderPhase::Overlay2d, shared_batch, item.lod, &style, [entry]);
        }
        for (item, depth) in ranked_items.iter().rev().filter(|(item, _)| has_silhouette(item)) {
            let mut style = self.create_fill_style(get_key(item), queue.occluder_bit);
            style.defs |= self.defs.depth_from_sort_order;
            queue.push_item(RenderPhase::Overlay2d, item, *depth, &style);
        }
    }
}
