//! Silhouettes: one even tint wherever an occluder hides an object.
//!
//! Drawing each occluder twice would break up batches and tint twice behind two occluders. Instead, every draw
//! that writes depth also sets or clears the queue's occluder stencil bit. Then only the objects with a silhouette
//! are drawn again, nearest first, where they fail the depth test and the bit is set, and they clear it. An object's
//! own limbs, the ground and other actors leave the bit clear, and no pixel is tinted twice.
//!
//! Translucent surfaces write no depth when they are drawn. Those that overlap a silhouetted object write it
//! afterwards, where they are mostly opaque. In a 2D scene a sprite's depth is its rank in the sort order, or 0 if
//! it is not an occluder.

mod draws;

use super::{Technique, ViewContext};
use crate::Error;
use crate::mesh::instance_data;
use crate::pipeline::{InstanceField, Registry, ShaderDefs, shader_defs, shader_files};
use crate::queue::RenderQueue;
use crate::scene::{BatchKey, PrimitiveBuilder};
use crate::visibility::{PhaseItem, VisibleSet};
use kagee_data::{Part, Topology};

/// The largest width of a silhouette's line, in pixels.
const MAX_LINE_WIDTH: f32 = 16.0;

shader_defs! {
    struct SilhouetteDefs {
        fill: "SILHOUETTE" [],
        line: "SILHOUETTE_LINE" [],
        depth_from_sort_order: "DEPTH_FROM_SORT_ORDER" [],
        mostly_opaque: "MOSTLY_OPAQUE" [],
    }
}

/// The batch tag of objects that have a silhouette.
#[derive(PartialEq, Eq, Hash)]
struct SilhouetteTag {
    has_line: bool,
}

pub(crate) struct Silhouette {
    defs: SilhouetteDefs,
    /// The colour, and the line width in pixels.
    field: InstanceField,
}

#[derive(Default)]
pub(crate) struct SilhouetteViewState {
    /// The visible items of a 3D scene that have a silhouette, ordered by object.
    items: Vec<PhaseItem>,
}

impl Silhouette {
    /// Returns whether any 3D batch of `view` has a silhouette, and opaque draws must write the occluder bit.
    pub fn needs_occluder_bit(&self, view: &ViewContext) -> bool {
        view.query_batches().iter_drawn().any(|(_, batch)| !batch.key.is_2d && self.needs_items(&batch.key))
    }

    pub fn needs_items(&self, key: &BatchKey) -> bool {
        key.tags.contains::<SilhouetteTag>()
    }

    /// Returns whether a batch is drawn again with an equal depth test, and must cover the same samples both times.
    pub fn tests_own_depth(&self, key: &BatchKey) -> bool {
        key.is_occluder && self.needs_items(key)
    }

    /// Returns the pixels that a batch's silhouette may extend beyond its bounds.
    pub fn get_cull_margin(&self, key: &BatchKey) -> f32 {
        if has_line(key) { MAX_LINE_WIDTH } else { 0.0 }
    }

    fn get_fill_defs(&self, key: &BatchKey) -> ShaderDefs {
        ShaderDefs::COVERAGE_ONLY | self.defs.fill | self.defs.line.when(has_line(key))
    }
}

fn has_line(key: &BatchKey) -> bool {
    key.tags.get::<SilhouetteTag>().is_some_and(|tag| tag.has_line)
}

impl Technique for Silhouette {
    type ViewState = SilhouetteViewState;

    fn register(registry: &mut Registry) -> Self {
        registry.add_shader_files(shader_files![
            "techniques/silhouette/deform.wgsl",
            "techniques/silhouette/forward.wgsl"
        ]);
        registry.add_extension("deform", "techniques/silhouette/deform.wgsl");
        registry.add_extension("forward", "techniques/silhouette/forward.wgsl");
        Self { defs: SilhouetteDefs::register(registry), field: registry.add_instance_field("SILHOUETTE", 1) }
    }

    fn configure_primitive(&mut self, part: &Part, builder: &mut PrimitiveBuilder) -> Result<(), Error> {
        let key = &mut builder.primitive.key;
        if let Some(settings) = part.keys.silhouette
            && settings.color.alpha() > 0.0
            && key.is_drawn
            && !key.is_tile_map
        {
            let has_line = settings.outline > 0.0 && key.mesh.source.topology == Topology::Triangles;
            key.tags.insert(SilhouetteTag { has_line });
            let [red_green, blue_alpha] = instance_data::pack_color(settings.color);
            builder
                .primitive
                .set_instance_field(self.field, &[[red_green, blue_alpha, settings.outline.to_bits(), 0]]);
        }
        Ok(())
    }

    fn queue_draws(
        &self,
        state: &mut Self::ViewState,
        view: &ViewContext,
        visible: &mut VisibleSet,
        queue: &mut RenderQueue,
    ) {
        state.items.clear();
        let mut has_2d_silhouettes = false;
        for (id, range) in VisibleSet::iter_item_ranges(&visible.batches) {
            let key = &view.scene.batches[id].key;
            if self.needs_items(key) && key.is_2d {
                has_2d_silhouettes = true;
            } else if self.needs_items(key) {
                let with_object_order = |item: &PhaseItem| PhaseItem {
                    order: item.get_object_order(view.scene, view.camera),
                    ..*item
                };
                state.items.extend(visible.items[range].iter().map(with_object_order));
            }
        }
        if !state.items.is_empty() {
            self.queue_3d_draws(&mut state.items, view, visible, queue);
        }
        if has_2d_silhouettes {
            self.queue_2d_draws(view, visible, queue);
        }
    }
}
