// Tests a point against the roof map; see `roof_map.rs`.
#import pipeline/frame.wgsl

#binding view static_roof_map: unfilterable_texture_2d
#binding view moving_roof_map: unfilterable_texture_2d
#binding view roof_sampler: non_filtering_sampler

// Must match `roof_map.rs`.
const ROOF_MAP_RESOLUTION = 1024.0;

// The height of the highest surface in the texel at `uv`, or a large negative number if there is none.
fn sample_roof_height(uv: vec2f) -> f32 {
    let depths = vec2(textureSampleLevel(static_roof_map, roof_sampler, uv, 0.0).r, textureSampleLevel(moving_roof_map, roof_sampler, uv, 0.0).r);
    let ranges = vec4(frame.roofs.height_ranges[0].xy, frame.roofs.height_ranges[1].xy);
    let heights = select(vec2(-1e20), ranges.xz - depths * ranges.yw, depths < vec2(1.0));
    return max(heights.x, heights.y);
}

// 1 if nothing is above `position`, and 0 under a roof or outside the map. It falls to 0 over the last `fade_height`
// metres above a surface, and over half a texel before a roof's edge.
fn get_sky_exposure(position: vec3f, fade_height: f32) -> f32 {
    let uv = (position.xz - frame.roofs.origin) * frame.roofs.inverse_size;
    if any(abs(uv - 0.5) > vec2(0.5)) {
        return 0.0;
    }
    let texel_position = uv * ROOF_MAP_RESOLUTION - 0.5;
    let tap_uvs = (floor(texel_position).xyxy + vec4(0.5, 0.5, 1.5, 1.5)) / ROOF_MAP_RESOLUTION;
    let heights = vec4(sample_roof_height(tap_uvs.xy), sample_roof_height(tap_uvs.zy), sample_roof_height(tap_uvs.xw), sample_roof_height(tap_uvs.zw));
    let exposures = saturate((position.y - heights) / max(fade_height, 1e-6));
    let weights = fract(texel_position);
    let rows = mix(exposures.xz, exposures.yw, weights.x);
    return smoothstep(0.5, 1.0, mix(rows.x, rows.y, weights.y));
}
