//! The penumbra widths of one frame: the settings, adapted to the scene's scale.

use super::cascades::get_height_axis;
use super::layer::ShadowSceneSummary;
use crate::techniques::ViewContext;
use crate::visibility::estimate_scene_scale;
use glam::Vec3;
use kagee_data::{Bounds, Shadows};

/// A penumbra is `blur + min(spread × distance from the caster, max_spread)` metres wide.
#[derive(Clone, Copy)]
pub(super) struct PenumbraWidths {
    pub blur: f32,
    pub spread: f32,
    pub max_spread: f32,
    /// Multiplies the biases and rounding steps that are given in metres.
    pub scene_scale: f32,
}

impl PenumbraWidths {
    pub fn new(view: &ViewContext, summary: &ShadowSceneSummary, sun_direction: Vec3) -> Self {
        let settings = &view.environment.shadows;
        let scene_scale = estimate_scene_scale(view.scene, view.query_batches());
        // The widest penumbra limits how small a texel can be. A small scene lowers that limit, but never below the
        // distance that a shadow can really travel.
        let mut max_distance = Shadows::SPREAD_REACH * scene_scale;
        if scene_scale < 1.0 {
            let bounds = summary
                .layers
                .iter()
                .map(|layer| layer.caster_bounds)
                .fold(summary.receiver_bounds, Bounds::union);
            let height_axis = get_height_axis(sun_direction);
            let travel = 2.0 * bounds.half().dot(height_axis.abs().into()) / -sun_direction.dot(height_axis);
            max_distance = max_distance.max(travel.log2().ceil().exp2()).min(Shadows::SPREAD_REACH);
        }
        let (blur, spread) = (settings.get_blur(scene_scale), settings.spread);
        Self { blur, spread, max_spread: spread * max_distance, scene_scale }
    }

    pub fn get_max_penumbra(&self) -> f32 {
        self.blur + self.max_spread
    }
}
