//! Estimates how small a scene is, so that default lengths suit a 1 cm model as well as a village.

use super::BatchQuery;
use crate::scene::Scene;
use kagee_data::Casts;

/// A scene with a caster of this height, in metres, has human scale.
const MIN_HUMAN_SCALE_HEIGHT: f32 = 0.5;
/// The scale is rounded, so that animation rarely changes it and invalidates the shadow caches.
const STEPS_PER_OCTAVE: f32 = 2.0;

/// Returns the factor, above 0 and at most 1, by which lengths that suit human scale shrink in `scene`.
///
/// It follows the height of the tallest caster, which does not depend on the camera or on where objects are. Flat
/// casters and ground are ignored, as a small model often stands on a large plane.
pub(crate) fn estimate_scene_scale(scene: &Scene, batches: BatchQuery) -> f32 {
    if scene.mode().is_2d() {
        return 1.0;
    }
    let mut max_height = 0.0_f32;
    for (_, batch) in batches.iter().filter(|(_, batch)| batch.key.casts != Casts::None) {
        // A batch holds one part of each object, and a large object can consist of small parts.
        let owner = batch.instances.first().and_then(|instance| scene.objects.get(instance.owner));
        let size = owner.map_or(glam::Vec3A::ZERO, |owner| owner.bounds.max - owner.bounds.min);
        let height = batch.max_height.max(size.y);
        if height >= MIN_HUMAN_SCALE_HEIGHT {
            return 1.0;
        }
        if height > size.max_element() * 1e-3 {
            max_height = max_height.max(height);
        }
    }
    convert_height_to_scale(max_height)
}

/// A very small scene's scale is the height itself, so it looks like a 1 m model. It then rises smoothly to 1.
fn convert_height_to_scale(height: f32) -> f32 {
    let scale = height * (1.0 + height / MIN_HUMAN_SCALE_HEIGHT);
    let rounded_scale = ((scale.log2() * STEPS_PER_OCTAVE).round() / STEPS_PER_OCTAVE).exp2();
    if rounded_scale > 1e-6 { rounded_scale.min(1.0) } else { 1.0 }
}
