// Ramp shading: `albedo × (sun × min(ramp(d), shadow) + ambient) + emission`.
//
// Uniform reads cost more than arithmetic on some rasterisers, so values are packed, computed for each vertex
// or compiled out where possible.
#import pipeline/frame.wgsl
#import material/surface.wgsl
#if MTOON_MATERIAL && MTOON
#import material/mtoon/lighting.wgsl
#endif

// The sunlight at one point.
struct Light {
    to_sun: vec3f,
    color: vec3f,
    ambient: vec3f,
    // The fraction of the sunlight that shadows transmit, and the shadow coverage that it comes from.
    shadow: vec3f,
    coverage: f32,
}

// How much `value` changes across this pixel. Averaging a step over that range anti-aliases it.
fn get_footprint(value: f32) -> f32 {
    return length(vec2(dpdx(value), dpdy(value)));
}

fn antialias_step(threshold: f32, value: f32) -> f32 {
    return saturate((value - threshold) / max(get_footprint(value), 1e-6) + 0.5);
}

// Must match `unpack_tone` in `ramp.rs`.
fn unpack_tone(word: u32) -> vec3f {
    let root = vec3f((vec3(word) >> vec3(0u, 10u, 20u)) & vec3(1023u)) / 1023.0;
    return root * root;
}

#if RAMP_TABLE
const RAMP_CELL_COUNT = 2000.0;

// The integral of the ramp from 0 to `x`, in cells. A texel has the prefix sum before its cell, and the cell's tone.
fn integrate_ramp(x: f32) -> vec3f {
    let cell = clamp(floor(x), 0.0, RAMP_CELL_COUNT - 1.0);
    let texel = load_texel(material.ramp_table_address + u32(cell));
    return bitcast<vec3f>(texel.xyz) + unpack_tone(texel.w) * (x - cell);
}
#endif

// The ramp's value for the whole triangle, under FACETED.
var<private> facet_tone: vec3f;

fn sample_ramp(unclamped: f32) -> vec3f {
    return sample_ramp_span(saturate(unclamped), get_footprint(saturate(unclamped)));
}

// The mean of the ramp over the interval of width `span` around `centre`.
fn sample_ramp_span(centre: f32, span: f32) -> vec3f {
    // The bias puts a flat face that lies exactly on a stop into that stop's band.
    let d = centre + 1e-5;
#if RAMP_TABLE
    let x = d * RAMP_CELL_COUNT;
    let radius = RAMP_CELL_COUNT * max(span * 0.5, 2e-4);
    return (integrate_ramp(x + radius) - integrate_ramp(x - radius)) / (2.0 * radius);
#else
    let stops = vec3f((material.ramp_stops.xxy >> vec3(0u, 16u, 0u)) & vec3(0xffffu)) / 65500.0;
    let steps = saturate((d - stops) / max(span, 1e-6) + 0.5);
    let tones = material.ramp_tones;
    return mat4x3(unpack_tone(tones.x), unpack_tone(tones.y), unpack_tone(tones.z), unpack_tone(tones.w)) * (vec4(1.0, steps) - vec4(steps, 0.0));
#endif
}

fn compute_material_lighting(surface: Surface, light: Light) -> vec3f {
#if TOON && MTOON_MATERIAL && MTOON
    return compute_mtoon_lighting(surface, light);
#else
#if TOON
    let n_dot_l = dot(surface.normal, light.to_sun);
#if FACETED && NORMALS
    var color = min(facet_tone, light.shadow);
#else
    var color = min(sample_ramp(0.5 * n_dot_l + material.ramp_bias), light.shadow);
#endif
#if TINTED_LIGHT || LIGHTING_HOOK
    color = color * light.color + light.ambient;
#endif
#if SKIN_TINT
    // Approximates subsurface scattering: blue light, which would turn skin grey, is shifted towards red.
    color += max(color.b - color.r, 0.0) * vec3(0.55, 0.05, -0.4);
#endif
    color *= surface.albedo;
#if RIM || HIGHLIGHT
    let view = get_view_direction(surface.position);
#endif
#if RIM
    // Half as strong on the unlit side, so that the rim shows the form instead of a uniform ring.
    let rim = 1.0 - antialias_step(material.rim.w, dot(surface.normal, view));
    color += material.rim.rgb * light.color * rim * mix(0.5, 1.0, smoothstep(-0.3, 0.3, n_dot_l) * (1.0 - light.coverage));
#endif
#if HIGHLIGHT
    let specular = antialias_step(material.highlight.w, dot(surface.normal, normalize(view + light.to_sun + 1e-6)));
    color += material.highlight.rgb * light.color * specular * antialias_step(0.0, n_dot_l) * (1.0 - light.coverage);
#endif
    return color + surface.emission;
#else
    return surface.albedo * light.shadow + surface.emission;
#endif
#endif
}
