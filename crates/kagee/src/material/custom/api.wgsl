// The API of custom shaders, which use these names without the prefix. docs/shaders.md is the reference.
#import material/toon/lighting.wgsl

struct kagee_api_Vertex {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    uv2: vec2f,
    color: vec4f,
    custom: vec4f,
    local: vec3f,
    origin: vec3f,
}

struct kagee_api_Surface {
    albedo: vec3f,
    alpha: f32,
    emission: vec3f,
    normal: vec3f,
    position: vec3f,
    local: vec3f,
    uv: vec2f,
    uv2: vec2f,
    view: vec3f,
    pixel: vec2f,
    custom: vec4f,
}

alias kagee_api_Light = Light;

// A variable, not a function, so that naga reports which of a shader's functions read it.
var<private> kagee_api_time: f32;

fn kagee_api_ramp(d: f32) -> vec3f {
    return sample_ramp(d);
}

fn kagee_api_above(threshold: f32, value: f32) -> f32 {
    return antialias_step(threshold, value);
}

fn kagee_api_srgb(encoded: vec3f) -> vec3f {
    return decode_srgb(encoded);
}

// Value noise, from 0 to 1. The hash uses only integers, so every device gives the same result.
fn kagee_api_noise(point: vec3f) -> f32 {
    let cell = bitcast<vec3u>(vec3i(floor(point)));
    let weights = smoothstep(vec3(0.0), vec3(1.0), fract(point));
    let corner_hashes = ((cell.x + vec4(0u, 1u, 0u, 1u)) * 0x9e3779b1u) ^ ((cell.y + vec4(0u, 0u, 1u, 1u)) * 0x85ebca77u);
    let face = mix(finalize_noise_hash(corner_hashes ^ vec4(cell.z * 0xc2b2ae3du)), finalize_noise_hash(corner_hashes ^ vec4((cell.z + 1u) * 0xc2b2ae3du)), weights.z);
    let edge = mix(face.xy, face.zw, weights.y);
    return mix(edge.x, edge.y, weights.x);
}

fn finalize_noise_hash(words: vec4u) -> vec4f {
    var bits = (words ^ (words >> vec4(15u))) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> vec4(13u))) * 0x297a2d39u;
    return vec4f(bits >> vec4(8u)) / 16777215.0;
}

// The material's surface at this fragment, including the members that the API does not expose.
var<private> base_surface: Surface;

// Returns `base_surface` with the API members of `surface`, in linear space.
fn merge_api_surface(surface: kagee_api_Surface) -> Surface {
    var out = base_surface;
    out.albedo = surface.albedo;
    out.emission = surface.emission;
    out.normal = normalize_or_zero(surface.normal);
    return out;
}

fn kagee_api_toon(surface: kagee_api_Surface, light: Light) -> vec3f {
    return compute_material_lighting(merge_api_surface(surface), light);
}
