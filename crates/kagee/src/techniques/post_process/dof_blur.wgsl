// Gathers a disc along a spiral, out to this texel's circle of confusion. A tap counts only if its own circle reaches
// this texel, so a sharp object leaves no halo on what is behind it.
#import techniques/post_process/fullscreen.wgsl

const MAX_TAPS = 48.0;
#if DOF_FILL
// About twice the distance between neighbouring taps of the first pass, which is 1 / √MAX_TAPS radii.
const RADIUS_SCALE = 0.3;
#else
const RADIUS_SCALE = 1.0;
#endif

@fragment
fn fragment_main(in: Varyings) -> @location(0) vec4f {
    let centre = textureLoad(source_texture, vec2i(in.clip.xy), 0);
    // Read outside the loop: some rasterisers would read them again for each tap.
    let max_radius = frame.post.max_blur_radius * RADIUS_SCALE;
    let texel_size = get_texel_size(source_texture);
    let radius = centre.a * max_radius + 0.5;
    // The squared distance grows linearly, so the taps cover the disc uniformly.
    let area_step = max(1.0, radius * radius / MAX_TAPS);
    var sum = vec4(centre.rgb * centre.rgb, 1.0);
    var direction = vec2(1.0, 0.0);
    for (var distance_squared = area_step * 0.7; distance_squared < radius * radius; distance_squared += area_step) {
        let distance = sqrt(distance_squared);
        let tap = sample_linear(source_texture, in.uv + direction * distance * texel_size);
        sum += vec4(tap.rgb * tap.rgb, 1.0) * saturate(min(tap.a, centre.a) * max_radius + 0.5 - distance);
        direction = GOLDEN_ANGLE_ROTATION * direction;
    }
    return vec4(sqrt(sum.rgb / sum.a), centre.a);
}
