//! Blinks as a function of time, so that no frame needs to know of the last.

/// One blink falls somewhere in each span of this many seconds, though never in its first.
const SPAN: f64 = 4.0;
const CLOSING: f64 = 0.06;
const SHUT: f64 = 0.04;
const OPENING: f64 = 0.12;

/// How far the eyes are shut at `time`. Faces with different seeds blink apart.
pub(super) fn closure(time: f64, seed: u32) -> f32 {
    let span = (time / SPAN).floor();
    // SplitMix64's finaliser.
    let mut bits = (span as i64 as u64 ^ u64::from(seed) << 32).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    let chance = (bits >> 40) as f64 / f64::from(1 << 24);
    let length = CLOSING + SHUT + OPENING;
    let since = time - span * SPAN - 1.0 - chance * (SPAN - 1.0 - length);
    let shut = (since / CLOSING).min((length - since) / OPENING).clamp(0.0, 1.0);
    (shut * shut * (3.0 - 2.0 * shut)) as f32
}
