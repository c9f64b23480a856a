//! Ramps in the two forms that `lighting.wgsl` reads.
//!
//! Up to four tones are stored in the material's uniform, and need no texture read. More become a table of prefix
//! sums, which gives the exact mean over a pixel's footprint in two reads however many bands it crosses.

use crate::gpu::Texel;
use glam::{UVec3, UVec4, Vec2, Vec3};
use kagee_data::Color;

/// The stops of a ramp table are quantised to this many cells. Must match `lighting.wgsl`.
const CELL_COUNT: usize = 2000;

/// Packs a tone as three 10-bit square roots. It is clamped to white, as shading takes the minimum of the tone
/// and the shadow's transmittance.
fn pack_tone(tone: Vec3) -> u32 {
    let [r, g, b] = tone.to_array().map(|light| (light.min(1.0).sqrt() * 1023.0 + 0.5) as u32);
    r | g << 10 | b << 20
}

fn unpack_tone(word: u32) -> Vec3 {
    let roots = (UVec3::new(word, word >> 10, word >> 20) & 1023).as_vec3() / 1023.0;
    roots * roots
}

/// The packed tones, and the positions of the stops after the first as 16 bits each. `None` for more than 4 stops.
pub(in crate::material) fn pack_steps(stops: &[(f32, Color)]) -> Option<[UVec4; 2]> {
    if stops.len() > 4 {
        return None;
    }
    let padded: [_; 4] = std::array::from_fn(|index| stops[index.min(stops.len() - 1)]);
    let tones = padded.map(|(_, color)| pack_tone(color.rgb()));
    // The scale makes every stop that is a multiple of 0.002 exact.
    let [_, first, second, third] = padded.map(|(position, _)| (position * 65500.0 + 0.5) as u32);
    Some([tones.into(), UVec4::new(first | second << 16, third, 0, 0)])
}

/// For each cell, the sum of the preceding tones (xyz) and its own packed tone (w).
pub(in crate::material) fn create_table(stops: &[(f32, Color)]) -> Vec<Texel> {
    let mut sum = glam::DVec3::ZERO;
    let create_texel = |cell: usize| {
        let centre = (cell as f32 + 0.5) / CELL_COUNT as f32;
        let tone = pack_tone(stops[stops.partition_point(|stop| stop.0 <= centre).saturating_sub(1)].1.rgb());
        let [r, g, b] = sum.as_vec3().to_array().map(f32::to_bits);
        sum += unpack_tone(tone).as_dvec3();
        [r, g, b, tone]
    };
    (0..CELL_COUNT).map(create_texel).collect()
}

/// `MaterialUniform::ramp_range`, or zero if the first and last tones are equally bright.
pub(in crate::material) fn get_range(stops: &[(f32, Color)]) -> Vec2 {
    let [dark, light] = [stops.first(), stops.last()]
        .map(|stop| stop.map_or(0.0, |stop| stop.1.rgb().min(Vec3::ONE).element_sum()));
    if (light - dark).abs() < 0.03 { Vec2::ZERO } else { Vec2::new(1.0, -dark) / (light - dark) }
}
