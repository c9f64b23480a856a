//! The layers that casters are drawn into, and a summary of a view's casters and receivers.

use super::defs::ShadowDefs;
use crate::pipeline::ShaderDefs;
use crate::scene::BatchKey;
use crate::visibility::BatchQuery;
use kagee_data::{Bounds, Casts, Receives};

/// The discriminants must match the `LAYER_` constants of `sample.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ShadowLayer {
    Low,
    High,
    /// Translucent high casters and scenery. In a layer with opaque casters, each would get the other's height.
    Translucent,
    Scenery,
    Painted,
}

impl ShadowLayer {
    pub(super) const COUNT: usize = 5;
    pub(super) const ALL: [Self; Self::COUNT] =
        [Self::Low, Self::High, Self::Translucent, Self::Scenery, Self::Painted];
}

impl ShadowDefs {
    /// The layer that a batch casts into, if any.
    #[inline]
    pub fn get_caster_layer(&self, key: &BatchKey) -> Option<ShadowLayer> {
        match key.casts {
            Casts::None => key.defs.contains(self.painted_caster).then_some(ShadowLayer::Painted),
            Casts::Low => Some(ShadowLayer::Low),
            Casts::High | Casts::Scenery if key.is_translucent() => Some(ShadowLayer::Translucent),
            Casts::High => Some(ShadowLayer::High),
            Casts::Scenery => Some(ShadowLayer::Scenery),
        }
    }
}

/// Identifies the state of a set of batches. It changes when a batch is added, removed or changed.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct SetRevision {
    max_revision: u64,
    batch_count: usize,
}

impl SetRevision {
    fn include(&mut self, revision: u64) {
        self.max_revision = self.max_revision.max(revision);
        self.batch_count += 1;
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct LayerSummary {
    pub caster_bounds: Bounds,
    /// Of the layer's instances, which decides whether casters are culled again.
    pub revision: SetRevision,
    /// Of vertex animation, which moves casters without changing the list of them.
    pub deformation_revision: u64,
}

/// The casters and receivers in a view's layers, visible or not. Shader defs follow this and not the visible set,
/// so that camera movement never requires a new pipeline.
#[derive(Clone, Copy, Default)]
pub(super) struct ShadowSceneSummary {
    pub layers: [LayerSummary; ShadowLayer::COUNT],
    pub receiver_bounds: Bounds,
    /// The receiver defs of the layers that have casters, and of those that have a caster which is not baked.
    pub occupied_layers: ShaderDefs,
    unbaked_layers: ShaderDefs,
    pub has_moving_scenery: bool,
    pub has_painted_2d: bool,
    pub static_scenery_revision: SetRevision,
    /// Of the receivers that cast no shadow.
    pub ground_revision: SetRevision,
}

impl ShadowSceneSummary {
    pub fn collect(batches: BatchQuery, defs: &ShadowDefs) -> Self {
        let mut summary = Self::default();
        for (_, batch) in batches.iter() {
            let is_receiver = batch.key.receives != Receives::None;
            if is_receiver {
                summary.receiver_bounds = summary.receiver_bounds.union(batch.total_bounds);
            }
            let Some(layer) = defs.get_caster_layer(&batch.key) else {
                if is_receiver {
                    summary.ground_revision.include(batch.revision);
                }
                continue;
            };
            let casters = &mut summary.layers[layer as usize];
            casters.caster_bounds = casters.caster_bounds.union(batch.total_bounds);
            casters.revision.include(batch.revision);
            casters.deformation_revision = casters.deformation_revision.max(batch.deformation_revision);
            summary.occupied_layers |= defs.get_receiver_def(layer);
            summary.unbaked_layers |= defs.get_receiver_def(layer).when(!batch.key.is_shadow_baked);
            summary.has_painted_2d |= layer == ShadowLayer::Painted && batch.key.is_2d;
            if layer == ShadowLayer::Scenery {
                summary.has_moving_scenery |= batch.has_moving_instances;
                if batch.static_revision != 0 {
                    summary.static_scenery_revision.include(batch.static_revision);
                }
            }
        }
        summary
    }

    /// The receiver defs of the layers that a batch receives.
    pub fn get_received_layers(&self, defs: &ShadowDefs, key: &BatchKey) -> ShaderDefs {
        let layers = if key.has_baked_shadows { self.unbaked_layers } else { self.occupied_layers };
        // In a 2D scene, painted shadows are a draw of their own.
        let layers = layers - defs.painted.when(self.has_painted_2d);
        match key.receives {
            Receives::None => ShaderDefs::empty(),
            Receives::High => layers - defs.low - defs.painted,
            Receives::Both => layers,
        }
    }
}
