//! Flame flicker, as value noise over time.

/// Each octave's frequency in hertz, and its weight.
const OCTAVES: [(f64, f32); 3] = [(2.3, 0.45), (7.1, 0.35), (13.7, 0.2)];
/// The largest fraction of the light that is lost at a `flicker` of 1.
const MAX_DIMMING: f32 = 0.6;

/// Returns the factor on a light's intensity at `time` seconds. Lights with different seeds are uncorrelated.
pub(super) fn get_brightness(flicker: f32, seed: u64, time: f64) -> f32 {
    if flicker == 0.0 {
        return 1.0;
    }
    let sample_octave = |(frequency, weight): (f64, f32)| {
        let position = time * frequency + f64::from(get_random(seed, frequency.to_bits()));
        let index = position.floor() as i64;
        let fraction = (position - position.floor()) as f32;
        let [start, end] =
            [index, index.wrapping_add(1)].map(|index| get_random(seed ^ frequency.to_bits(), index as u64));
        weight * (start + (end - start) * fraction * fraction * (3.0 - 2.0 * fraction))
    };
    1.0 - flicker * MAX_DIMMING * OCTAVES.map(sample_octave).iter().sum::<f32>()
}

/// Returns a value from 0 to 1.
fn get_random(seed: u64, index: u64) -> f32 {
    let mixed_seed = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ index.wrapping_mul(0xd1b5_4a32_d192_ed03);
    fastrand::Rng::with_seed(mixed_seed).f32()
}
