// The surface of a reflector before lighting: ripples, glints, cracks and foam.
#binding primitive reflector_pattern: texture_2d<f32>
#binding primitive reflector_normal_map: texture_2d<f32>
#binding primitive reflector_mask: texture_2d<f32>
#binding primitive reflector_sampler: sampler
#binding view shore_distance_field: texture_2d<f32>
#binding view reflection_sampler: sampler

// Must match `NO_CHANNEL` in `shore.rs`.
const NO_SHORE_CHANNEL = 4u;

struct ReflectorSample {
    albedo: vec3f,
    // The offset, in the plane, from which the reflection is sampled.
    distortion: vec3f,
    // The fraction of the reflection that the mask and the foam leave.
    reflectivity: f32,
}

#if REFLECTOR_PATTERN || REFLECTOR_NORMAL_MAP
// A scrolling surface blends two layers that move in different directions, so that ripples also change shape.
// `uv` is relative to `eye_uv`. That is wrapped for precision, after each layer's scale so that the wrap is a whole tile.
fn sample_ripple_layers(image: texture_2d<f32>, uv: vec2f, eye_uv: vec2f) -> vec4f {
    let scroll = fract(reflector.scroll * frame.time);
    let first = textureSample(image, reflector_sampler, uv + fract(eye_uv) - scroll);
#if REFLECTOR_SCROLL
    let scale = vec2(-0.71, 0.83);
    let second = textureSample(image, reflector_sampler, uv * scale + fract(eye_uv * scale) + scroll.yx);
    return vec4((first.rgb + second.rgb - 1.0) * 0.7 + 0.5, first.a);
#else
    return first;
#endif
}
#endif

fn sample_reflector(albedo: vec3f, position: vec3f, normal: vec3f, mesh_uv: vec2f, shore_channel: u32) -> ReflectorSample {
    var out = ReflectorSample(albedo, vec3(0.0), 1.0);
#if REFLECTOR_MASK
    let mask = textureSample(reflector_mask, reflector_sampler, mesh_uv);
    out.reflectivity = dot(mask.rgb, vec3(1.0 / 3.0)) * mask.a;
#endif
#if REFLECTOR_PATTERN || REFLECTOR_NORMAL_MAP
    // The pattern is projected along the dominant world axis, so that it is continuous across adjacent faces.
    let axis_weights = abs(normal);
    let is_wall = axis_weights.y < 0.49;
    let u_axis = select(vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0), is_wall && axis_weights.x > axis_weights.z + 0.01);
    let v_axis = select(vec3(0.0, 0.0, 1.0), vec3(0.0, -1.0, 0.0), is_wall);
    let uv_from_world = mat2x3(u_axis, v_axis) * reflector.tiles_per_metre;
    let uv = position * uv_from_world;
    let eye_uv = frame.eye * uv_from_world;
    var pattern = vec4(0.5, 0.5, 0.5, 0.0);
#if REFLECTOR_PATTERN
    pattern = sample_ripple_layers(reflector_pattern, uv, eye_uv);
#endif
    var slope = pattern.xy * 2.0 - 1.0;
#if REFLECTOR_NORMAL_MAP
    slope = (sample_ripple_layers(reflector_normal_map, uv, eye_uv).xy * 255.0 - 128.0) / 127.0 * vec2(1.0, -1.0);
#endif
    let distortion = (u_axis * slope.x + v_axis * slope.y) * reflector.distortion;
    out.distortion = distortion - normal * dot(distortion, normal);
    let coverage = out.reflectivity;
    // A lighter colour of the same hue. Interpolating towards white would desaturate dark water.
    let root = sqrt(albedo);
    let highlight_color = min(root * sqrt(root / max(max(root.r, root.g), max(root.b, 1e-3))) * 1.25 + 0.1, vec3(1.0));
    out.albedo *= 1.0 + (smoothstep(0.3, 0.7, pattern.b) - 0.5) * (reflector.glints * 0.4 + reflector.cracks * 0.08) * coverage;
    // A glint follows each high crest, where the slope changes sign, and tapers with the crest's height.
    let glint = antialias_step(0.7, pattern.b - abs(pattern.g - 0.5) * 1.1);
    let crack_falloff = pattern.a * pattern.a;
    let crack = antialias_step(0.84, pattern.a) * 0.6 + crack_falloff * crack_falloff * 0.5;
    out.albedo = mix(out.albedo, highlight_color, saturate(glint * reflector.glints + crack * reflector.cracks) * coverage);
#if REFLECTOR_FOAM
    let shore_transform = frame.reflection.shore_transform;
    let shore_uv = position.xz * shore_transform.z + shore_transform.xy;
    let has_shore = all(abs(shore_uv - 0.5) < vec2(0.5)) && shore_channel != NO_SHORE_CHANNEL;
    let shore_texel = textureSampleLevel(shore_distance_field, reflection_sampler, shore_uv, 0.0);
    let proximity = select(0.0, shore_texel[shore_channel & 3u], has_shore);
    // In foam widths, so that it does not depend on the field's range, which changes with the camera.
    let exact_distance = (1.0 - proximity) * max(shore_transform.w / reflector.foam, 4.0);
    let shore_distance = exact_distance + (pattern.b - 0.5) * 0.7;
    // A thinner line oscillates outside the foam.
    let line_start = 1.35 + 0.25 * sin(frame.time * 1.04719755 + pattern.r * 2.0);
    let line = antialias_step(line_start, shore_distance)
        - antialias_step(line_start + max(pattern.g - 0.4, 0.0) * 0.9, shore_distance);
    let foam = (1.0 - antialias_step(0.6, shore_distance)) * coverage;
    let shallowness = saturate(1.0 - exact_distance / 4.0);
    let shallows = shallowness * shallowness * coverage;
    out.albedo = mix(out.albedo, highlight_color * vec3(0.8, 1.0, 0.9), shallows * 0.4 + line * coverage * 0.55);
    out.albedo = mix(out.albedo, mix(highlight_color, vec3(1.0), 0.82), foam);
    out.reflectivity *= 1.0 - foam;
#endif
#endif
    return out;
}
