// The alpha test of cutouts.
//
// Below mip level 0, a cutout's alpha is the fraction of texels that pass the test; see `gpu/mipmaps.rs`. A fixed
// cutoff would make thin leaves and wires vanish there, so the cutoff is dithered where no edge is resolved.

// From 0 at mip level 0 to 1 at level 1 and beyond.
var<private> cutout_minification: f32;
// The change of the texture's alpha across a pixel.
var<private> cutout_alpha_gradient: f32;
// An offset of the dither pattern that follows the surface, so that overlapping layers cover different pixels.
var<private> cutout_dither_phase: f32;

// `texel_position` is in texels of mip level 0. Call this in uniform control flow.
fn measure_cutout(texel_position: vec2f, alpha: f32) {
#if !NO_ALBEDO_MIPMAPS && !OUTLINE
    let x_derivative = dpdx(texel_position);
    let y_derivative = dpdy(texel_position);
    let squared_footprint = max(dot(x_derivative, x_derivative), dot(y_derivative, y_derivative));
    cutout_minification = saturate((squared_footprint - 1.0) / 3.0);
#endif
    cutout_dither_phase = dot(texel_position, vec2(0.008, 0.005));
    cutout_alpha_gradient = fwidth(alpha);
}

// Returns a threshold between 0 and 1: 0.5 on a resolved edge, and elsewhere a low-discrepancy pattern.
fn get_dither_threshold(pixel: vec2f) -> f32 {
    let pattern = fract(dot(floor(pixel), vec2(0.7548777, 0.5698403)) + cutout_dither_phase) * 0.96 + 0.02;
    return mix(0.5, pattern, cutout_minification * (1.0 - smoothstep(0.5, 1.0, cutout_alpha_gradient)));
}

// Returns the fraction of `pixel` that a cutout of `alpha` covers: 0 or 1, or with alpha to coverage a multiple of
// one sample, so that every device rounds it alike.
fn get_cutout_coverage(alpha: f32, cutoff: f32, pixel: vec2f) -> f32 {
#if ALPHA_TO_COVERAGE
    let edge_coverage = saturate((alpha - cutoff) / max(cutout_alpha_gradient, 1e-6) + 0.5 + 0.5 * f32(alpha == cutoff));
    // Equal coverages select the same samples, so layers would not add up. This varies by pixel, with a mean of `alpha`.
    let ramp_width = max(2.0 * min(alpha, 1.0 - alpha), 1e-3);
    let dithered_coverage = saturate((alpha - get_dither_threshold(pixel)) / ramp_width + 0.5);
    return round(mix(edge_coverage, dithered_coverage, cutout_minification) * 4.0) / 4.0;
#else
    return step(mix(cutoff, get_dither_threshold(pixel), cutout_minification), alpha);
#endif
}
