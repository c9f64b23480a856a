//! The shader defs and programs of shadows.

use super::layer::ShadowLayer;
use crate::mesh::get_vertex_layouts;
use crate::pipeline::{ProgramDescriptor, RECTANGLE_LAYOUT, ShaderDefs, shader_defs};

shader_defs! {
    pub(super) struct ShadowDefs {
        // The layers that a surface receives.
        low: "SHADOW_LOW" [SHADOWS, NEEDS_POSITION],
        high: "SHADOW_HIGH" [SHADOWS, NEEDS_POSITION],
        translucent: "SHADOW_TRANSLUCENT" [SHADOWS, NEEDS_POSITION],
        scenery: "SHADOW_SCENERY" [SHADOWS, NEEDS_POSITION],
        painted: "SHADOW_PAINTED" [SHADOWS, NEEDS_POSITION],
        clouds: "SHADOW_CLOUDS" [SHADOWS, NEEDS_POSITION],
        // The layer that a receiver also casts into.
        casts_low: "CASTS_LOW" [],
        casts_high: "CASTS_HIGH" [],
        casts_translucent: "CASTS_TRANSLUCENT" [],
        casts_scenery: "CASTS_SCENERY" [],
        casts_painted: "CASTS_PAINTED" [MERGES_2D],
        spread: "SHADOW_SPREAD" [],
        // The spread is so large that the caster distance takes two estimates.
        wide_spread: "SHADOW_WIDE_SPREAD" [],
        cascades: "SHADOW_CASCADES" [],
        floor: "SHADOW_FLOOR" [],
        // The quad of a painted shadow.
        painted_caster: "PAINTED_CASTER" [],
        blur_first_level: "BLUR_FIRST_LEVEL" []
    }
}

impl ShadowDefs {
    /// The def of a surface that receives `layer`.
    pub fn get_receiver_def(&self, layer: ShadowLayer) -> ShaderDefs {
        match layer {
            ShadowLayer::Low => self.low,
            ShadowLayer::High => self.high,
            ShadowLayer::Translucent => self.translucent,
            ShadowLayer::Scenery => self.scenery,
            ShadowLayer::Painted => self.painted,
        }
    }

    /// The def of a receiver that also casts into `layer`.
    pub fn get_caster_def(&self, layer: ShadowLayer) -> ShaderDefs {
        match layer {
            ShadowLayer::Low => self.casts_low,
            ShadowLayer::High => self.casts_high,
            ShadowLayer::Translucent => self.casts_translucent,
            ShadowLayer::Scenery => self.casts_scenery,
            ShadowLayer::Painted => self.casts_painted,
        }
    }
}

pub(super) static CASTER_PROGRAM: ProgramDescriptor =
    ProgramDescriptor { path: "techniques/shadows/caster.wgsl", get_vertex_layouts };

pub(super) static BLUR_PROGRAM: ProgramDescriptor = ProgramDescriptor {
    path: "techniques/shadows/blur.wgsl",
    get_vertex_layouts: |_| vec![RECTANGLE_LAYOUT],
};

pub(super) static RESTORE_PROGRAM: ProgramDescriptor = ProgramDescriptor {
    path: "techniques/shadows/restore.wgsl",
    get_vertex_layouts: |_| vec![RECTANGLE_LAYOUT],
};

pub(super) static PAINTED_2D_PROGRAM: ProgramDescriptor =
    ProgramDescriptor::without_vertices("techniques/shadows/painted_2d.wgsl");
