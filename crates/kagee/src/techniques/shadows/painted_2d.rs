//! The painted shadows of a 2D scene, which are one draw among the sprites and not a received layer.

use super::defs::ShadowDefs;
use crate::culling::SortOrder;
use crate::pipeline::CustomDrawId;
use crate::queue::{CustomDraw, RenderPhase, RenderQueue};
use crate::techniques::ViewContext;
use crate::visibility::VisibleSet;
use kagee_data::Bounds;

#[derive(Clone, Copy)]
pub(super) struct VisiblePaintedShadows {
    pub bounds: Bounds,
    /// The lowest sort key of the objects that they belong to.
    min_sort_key: u64,
}

impl VisiblePaintedShadows {
    /// Returns `None` if no painted shadow is in the frustum, or the scene is not 2D.
    pub fn find(view: &ViewContext, defs: &ShadowDefs) -> Option<Self> {
        if !view.scene.mode().is_2d() {
            return None;
        }
        let frustum = view.camera.get_frustum(1.0);
        let mut visible = Self { bounds: Bounds::EMPTY, min_sort_key: u64::MAX };
        for (_, batch) in
            view.query_batches().iter().filter(|(_, batch)| batch.key.defs.contains(defs.painted_caster))
        {
            for (instance, &bounds) in batch.instances.iter().zip(&batch.bounds) {
                if frustum.get_visible_depth_range(bounds).is_some() {
                    visible.bounds = visible.bounds.union(bounds);
                    visible.min_sort_key = visible.min_sort_key.min(instance.order.key);
                }
            }
        }
        (!visible.bounds.is_empty()).then_some(visible)
    }

    /// Inserts the draw above the lower sprite layers and the ground of their own layer.
    pub fn insert_draw(
        &self,
        id: CustomDrawId,
        view: &ViewContext,
        visible: &VisibleSet,
        queue: &mut RenderQueue,
    ) {
        let phase = RenderPhase::Sprite2d;
        let lower_count = queue.count_items_before(phase, SortOrder::get_shadow_key(self.min_sort_key));
        let following_items = queue.iter_sorted_items(phase, visible).skip(lower_count);
        let ground_count =
            following_items.take_while(|item| view.scene.batches[item.batch].key.is_ground).count();
        queue.insert_custom_draw(
            phase,
            lower_count + ground_count,
            0,
            CustomDraw { id, items: 0..1, position: None },
        );
    }
}
