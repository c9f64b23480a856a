//! The `show_through` and `face` keys: brows through hair, face shading, and the fringe's shadow on the face.
//!
//! Hair is deferred until everything else that is opaque has been drawn. A brow that passes the depth test at that
//! point is hidden by nothing but hair, and writes its character's ID to the stencil buffer. Other characters' hair
//! is drawn next and clears the mark. The character's own hair keeps it, and the brow is drawn over the hair there.
//!
//! Only characters that overlap on screen need different IDs, so a crowd uses few of them, and characters with the
//! same ID share their draws.

mod configure;
mod queue;
mod step;

use super::{Technique, ViewContext};
use crate::Error;
use crate::pipeline::{InstanceField, Registry, shader_defs, shader_files};
use crate::queue::RenderQueue;
use crate::scene::{BatchKey, InstanceContext, PrefabBuilder};
use crate::visibility::VisibleSet;
use kagee_data::ShowMethod;
pub(crate) use queue::HairStencilQueue;

shader_defs! {
    struct HairStencilDefs {
        depth_offset: "DEPTH_OFFSET" [CAMERA_GEOMETRY],
        opaque_texels: "OPAQUE_TEXELS" [],
        over_hair: "OVER_HAIR" [],
        sharp_alpha: "SHARP_ALPHA" [],
        fringe_offset: "FRINGE_OFFSET" [],
        fringe_shadow: "FRINGE_SHADOW" [],
        face: "FACE" [],
        face_map: "FACE_MAP" [],
        mask: "HEAD_MASK" [CAMERA_GEOMETRY, NEEDS_UVS],
        mask_part: "HEAD_MASK_PART" [CAMERA_GEOMETRY],
        mask_hair: "HEAD_MASK_HAIR" [CAMERA_GEOMETRY],
    }
}

/// The batch tag that says which stencil steps a batch takes part in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct HeadRole {
    /// Whether it shows through hair.
    is_shown: bool,
    is_hair: bool,
    /// Whether it casts the fringe's shadow, as hair, or receives it, as a face.
    has_fringe_shadow: bool,
    method: ShowMethod,
}

pub(crate) struct HairStencil {
    defs: HairStencilDefs,
    /// The colour and opacity over hair, and then the fade flag or the depth offset.
    show_through_field: InstanceField,
    /// The head's centre and fringe offset, and then its axes and its light direction.
    face_field: InstanceField,
    /// Set where a part is hidden by nothing but its own hair.
    pub part_bit: u32,
    /// Set where its own hair hides it. Without `part_bit`, set where the fringe shades the face.
    pub hair_bit: u32,
}

impl HairStencil {
    pub fn needs_items(&self, key: &BatchKey) -> bool {
        key.tags.contains::<HeadRole>()
    }
}

impl Technique for HairStencil {
    type ViewState = HairStencilQueue;

    fn register(registry: &mut Registry) -> Self {
        registry.add_shader_files(shader_files![
            "techniques/hair_stencil/face.wgsl",
            "techniques/hair_stencil/show_through.wgsl",
        ]);
        registry.add_extension("forward", "techniques/hair_stencil/face.wgsl");
        registry.add_extension("forward", "techniques/hair_stencil/show_through.wgsl");
        Self {
            defs: HairStencilDefs::register(registry),
            show_through_field: registry.add_instance_field("SHOW_THROUGH", 1),
            face_field: registry.add_instance_field("FACE", 2),
            part_bit: registry.add_stencil_bit(),
            hair_bit: registry.add_stencil_bit(),
        }
    }

    fn configure_prefab(&mut self, builder: &mut PrefabBuilder) -> Result<(), Error> {
        self.configure_head(builder)
    }

    #[inline]
    fn specialize_batch(&self, instance: &InstanceContext, key: &mut BatchKey) {
        if instance.is_faded {
            key.tags.remove::<HeadRole>();
        }
    }

    fn queue_draws(
        &self,
        state: &mut Self::ViewState,
        view: &ViewContext,
        visible: &mut VisibleSet,
        queue: &mut RenderQueue,
    ) {
        state.claim_items(view, visible);
        state.queue_steps(self, view, queue);
    }
}
