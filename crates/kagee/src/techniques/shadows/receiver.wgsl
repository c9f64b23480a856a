// The shadow coverage at a surface point: the maximum over the layers that it receives.
#import techniques/shadows/sample.wgsl

#binding view shadow_scenery_depth: texture_depth_2d
#binding view shadow_floor_depth: texture_depth_2d
#binding view shadow_comparison_sampler: sampler_comparison
#binding view cloud_texture: texture_2d<f32>
#binding view cloud_sampler: sampler

struct ShadowReceiver {
    position: vec3f,
    normal: vec3f,
    // The position and the normal in shadow-map space, and the surface's slope in that space.
    shadow_coord: vec3f,
    shadow_normal: vec3f,
    slope: f32,
    // The height of the object's highest point in the sun's projection (x) and the top-down one (y). In the layer
    // that the object casts into, it replaces the point's height, which avoids self-shadowing without an object ID.
    object_top: vec2f,
    cloud_uv: vec2f,
}

#if SHADOW_SCENERY && CASTS_SCENERY || SHADOW_SCENERY && SHADOW_FLOOR
// Blurred heights cannot separate scenery from other scenery in the same layer, so it uses a depth comparison,
// with a normal offset as large as the filter radius. A face that points away from the sun is shaded by the ramp,
// and receives shadows only from casters above the whole object.
fn sample_scenery_depth(receiver: ShadowReceiver, texel_size: f32) -> f32 {
    let n_dot_l = dot(receiver.normal, frame.to_sun);
    let offset_coord = receiver.shadow_coord
        + receiver.shadow_normal * texel_size * (0.8 + 2.0 * sqrt(saturate(1.0 - n_dot_l * n_dot_l)));
    let lookup = select_cascade(offset_coord, frame.shadows.sun.cascades);
    let height = select(max(receiver.object_top.x, lookup.height), lookup.height, n_dot_l > 0.07);
    let depth = (height + 1.3 * texel_size) / SHADOW_DEPTH_RANGE;
    var offset = 0.75 / vec2f(textureDimensions(shadow_scenery_depth));
#if SHADOW_FLOOR
    // Most points are on the floor and need none of these taps. As a loop, the taps cost such points one iteration.
    var visibility = 0.0;
    loop {
        visibility += compare_scenery_depth(lookup.uv + offset, depth);
        offset *= select(vec2(1.0, -1.0), vec2(-1.0, 1.0), offset.x * offset.y > 0.0);
        if min(offset.x, offset.y) > 0.0 {
            break;
        }
    }
#else
    let visibility = compare_scenery_depth(lookup.uv + offset, depth)
        + compare_scenery_depth(lookup.uv - offset, depth)
        + compare_scenery_depth(lookup.uv + vec2(offset.x, -offset.y), depth)
        + compare_scenery_depth(lookup.uv + vec2(-offset.x, offset.y), depth);
#endif
    return 1.0 - visibility * 0.25;
}

fn compare_scenery_depth(uv: vec2f, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_scenery_depth, shadow_comparison_sampler, uv, depth);
}
#endif

#if SHADOW_SCENERY && SHADOW_FLOOR
// WebGL2 reads depth only through a sampler. Two comparisons use the sampler that is already bound.
fn is_on_shadow_floor(lookup: ShadowLookup, tolerance: f32) -> bool {
    let size = vec2f(textureDimensions(shadow_floor_depth));
    let uv = (floor(lookup.uv * size) + 0.5) / size;
    let max_depth = (lookup.height + tolerance) / SHADOW_DEPTH_RANGE;
    let min_depth = (lookup.height - tolerance) / SHADOW_DEPTH_RANGE;
    return textureSampleCompareLevel(shadow_floor_depth, shadow_comparison_sampler, uv, max_depth)
        - textureSampleCompareLevel(shadow_floor_depth, shadow_comparison_sampler, uv, min_depth) > 0.5;
}
#endif

// The height that a surface gains for each metre across the shadow map.
fn get_receiver_slope(normal: vec3f) -> f32 {
    let cosine = dot(normal, frame.shadows.sun.height_plane.xyz);
    let sine = sqrt(saturate(1.0 - cosine * cosine));
    return min(sine * frame.shadows.sun_elevation_sine / max(abs(dot(normal, frame.to_sun)), 1e-3), 3.0);
}

fn get_shadow_coverage(receiver: ShadowReceiver) -> f32 {
    let lookup = select_cascade(receiver.shadow_coord, frame.shadows.sun.cascades);
    let top = receiver.object_top;
    let slope = receiver.slope;
    var coverage = 0.0;
#if SHADOW_LOW && CASTS_LOW
    coverage = sample_soft_shadow(frame.shadows.layers[LAYER_LOW], lookup, top.x, 0.0);
#endif
#if SHADOW_LOW && !CASTS_LOW
    coverage = sample_soft_shadow(frame.shadows.layers[LAYER_LOW], lookup, lookup.height, slope);
#endif
#if SHADOW_HIGH && CASTS_HIGH
    coverage = max(coverage, sample_soft_shadow(frame.shadows.layers[LAYER_HIGH], lookup, top.x, 0.0));
#endif
#if SHADOW_HIGH && !CASTS_HIGH
    coverage = max(coverage, sample_soft_shadow(frame.shadows.layers[LAYER_HIGH], lookup, lookup.height, slope));
#endif
#if SHADOW_TRANSLUCENT && CASTS_TRANSLUCENT
    coverage = max(coverage, sample_soft_shadow(frame.shadows.layers[LAYER_TRANSLUCENT], lookup, top.x, 0.0));
#endif
#if SHADOW_TRANSLUCENT && !CASTS_TRANSLUCENT
    coverage = max(coverage, sample_soft_shadow(frame.shadows.layers[LAYER_TRANSLUCENT], lookup, lookup.height, slope));
#endif
#if SHADOW_SCENERY && !CASTS_SCENERY && !SHADOW_FLOOR
    coverage = max(coverage, sample_soft_shadow(frame.shadows.layers[LAYER_SCENERY], lookup, lookup.height, slope));
#endif
#if SHADOW_SCENERY && SHADOW_FLOOR
    // The blurred layer contains only the casters above the floor.
    if is_on_shadow_floor(lookup, 0.02 * frame.shadows.scene_scale + lookup.texel_size * (0.5 + slope)) {
        coverage = max(coverage, sample_soft_shadow(frame.shadows.layers[LAYER_SCENERY], lookup, lookup.height, slope));
    } else {
        coverage = max(coverage, sample_scenery_depth(receiver, lookup.texel_size));
    }
#endif
#if SHADOW_SCENERY && CASTS_SCENERY && !SHADOW_FLOOR
    coverage = max(coverage, sample_scenery_depth(receiver, lookup.texel_size));
#endif
    coverage *= lookup.border_fade;
#if SHADOW_PAINTED
    var painted = select_cascade(project_top_down(receiver.position), frame.shadows.top_down.cascades);
#if CASTS_PAINTED
    painted.height = top.y + 0.1 * frame.shadows.scene_scale;
#endif
    let painted_tap = sample_shadow_layer(frame.shadows.layers[LAYER_PAINTED], painted.uv, 0.0);
    coverage = max(coverage, get_coverage_above(painted_tap, painted.height, 0.0) * painted.border_fade);
#endif
#if SHADOW_CLOUDS
    let cloud = textureSample(cloud_texture, cloud_sampler, receiver.cloud_uv).r;
    let remap = frame.shadows.cloud_remap;
    coverage = max(coverage, saturate(cloud * remap.x + remap.y) * remap.z);
#endif
    return saturate(coverage);
}
