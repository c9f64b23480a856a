//! Turns what the rays found into stored light.
//!
//! Occlusion moves light towards the shadow colour, never towards grey, and bounce can only give back
//! what occlusion took. So light is 1 in the open and at most the shadow colour in shade, where the
//! renderer's `min(lightmap, shadows.color)` then changes nothing.

use glam::Vec3A;

/// Loss below this is ignored, so that rolling ground does not dim itself.
const FLOOR: f32 = 0.01;
/// The foot of a shaded wall loses half its sky, which this takes most of the way to the shadow colour.
const STRENGTH: f32 = 1.7;
/// The most of the way to the shadow colour that occlusion goes.
const DEEPEST: f32 = 0.8;

#[derive(Clone, Copy)]
pub(crate) struct Tone {
    shade: Vec3A,
    /// The lightest bytes that are no lighter than `shade`.
    shade_bytes: Vec3A,
}

impl Tone {
    pub fn new(shade: kagee_data::Color) -> Self {
        let shade = Vec3A::from(shade.rgb()).max(Vec3A::ZERO).min(Vec3A::ONE);
        Self { shade, shade_bytes: (shade.map(f32::sqrt) * 255.0).floor() }
    }

    /// The bytes whose squares are the light under `coverage` of the sun and `loss` of the sky.
    pub fn bytes(self, coverage: f32, loss: Vec3A) -> [u8; 3] {
        let occlusion = ((loss - FLOOR) * STRENGTH).clamp(Vec3A::ZERO, Vec3A::splat(DEEPEST));
        let depth = 1.0 - self.shade;
        let light = (1.0 - depth * coverage.min(1.0)) * (1.0 - depth * occlusion);
        let bytes = light.map(f32::sqrt) * 255.0 + 0.5;
        // Rounding up would leave room for a live shadow to show.
        let bytes = if coverage > 0.999 { bytes.min(self.shade_bytes) } else { bytes };
        bytes.to_array().map(|byte| byte as u8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use kagee_data::Color;

    #[test]
    fn the_open_is_white_and_shade_is_within_a_step_below_every_shadow_colour() {
        for level in 0..=255 {
            let shade = Color::srgb(level, level, level);
            let tone = Tone::new(shade);
            assert_eq!(tone.bytes(0.0, Vec3A::ZERO), [255; 3]);
            let light = |byte: f32| (byte / 255.0).powi(2);
            let byte = f32::from(tone.bytes(1.0, Vec3A::ZERO)[0]);
            assert!(light(byte) <= shade.0.x && light(byte + 1.0) > shade.0.x, "{level}");
        }
    }
}
