// MToon's bindings, overrides, UV animation and normal map. `MToonUniform` is generated from `mod.rs`.
#import pipeline/frame.wgsl

#binding material mtoon: MToonUniform
#binding material shade_texture: texture_2d<f32>
#binding material shade_sampler: sampler
#binding material shift_texture: texture_2d<f32>
#binding material shift_sampler: sampler
#binding material normal_texture: texture_2d<f32>
#binding material normal_sampler: sampler
#binding material matcap_texture: texture_2d<f32>
#binding material matcap_sampler: sampler
#binding material rim_texture: texture_2d<f32>
#binding material rim_sampler: sampler
#binding material outline_texture: texture_2d<f32>
#binding material outline_sampler: sampler
#binding material motion_texture: texture_2d<f32>
#binding material motion_sampler: sampler

// Indices into `mtoon.uv_transforms`.
const SHADE_SLOT = 0;
const SHIFT_SLOT = 1;
const NORMAL_SLOT = 2;
const MATCAP_SLOT = 3;
const RIM_SLOT = 4;
const OUTLINE_SLOT = 5;
const MOTION_SLOT = 6;

// In the order of `ColorKey`.
const ALBEDO_KEY = 0u;
const EMISSION_KEY = 1u;
const SHADE_KEY = 2u;
const MATCAP_KEY = 3u;
const RIM_KEY = 4u;
const OUTLINE_KEY = 5u;

// The address of the overrides in the instance data. `overrides.rs` has their layout.
var<private> override_address: u32;

#if OVERRIDE_UVS
// Applies the instance's expressions and clips to a texture's coordinates. `transformed` is `mesh_uv` after the
// texture's own transform.
fn apply_uv_override(transformed: vec2f, mesh_uv: vec2f) -> vec2f {
    let matrix = load_floats(override_address);
    let offset_and_scale = load_floats(override_address + 1u);
    return transformed * offset_and_scale.z + matrix.xy * mesh_uv.x + matrix.zw * mesh_uv.y + offset_and_scale.xy;
}
#endif

#if CUTOUT && OVERRIDE_COLORS
// The alpha of the material's colour, after the instance's expressions and clips.
fn get_cutout_alpha() -> f32 {
    return load_floats(override_address + 1u).w;
}
#endif

// Applies the instance's expressions and clips to the material colour `key`.
fn apply_color_override(color: vec3f, key: u32) -> vec3f {
#if OVERRIDE_COLORS
    let offset_and_scale = load_floats(override_address + 2u + key);
    return max(color * offset_and_scale.w + offset_and_scale.rgb, vec3(0.0));
#else
    return color;
#endif
}

fn animate_uvs(uvs: vec4f) -> vec4f {
#if MOVING_UVS
    var motion = mtoon.motion * frame.time;
#if MOTION_TEXTURE
    motion *= textureSampleLevel(motion_texture, motion_sampler, transform_uv(uvs, mtoon.uv_transforms[MOTION_SLOT]), 0.0).b;
#endif
    let centred = uvs - 0.5;
    return centred * cos(motion.z) + centred.yxwz * vec4(1.0, -1.0, 1.0, -1.0) * sin(motion.z) + 0.5 + motion.xyxy;
#else
    return uvs;
#endif
}

#if NORMAL_TEXTURE
// Meshes have no tangents, so the tangent frame comes from screen-space derivatives.
fn apply_normal_map(normal: vec3f, position: vec3f, uvs: vec4f) -> vec3f {
    let uv = transform_uv(uvs, mtoon.uv_transforms[NORMAL_SLOT]);
    let local = textureSample(normal_texture, normal_sampler, uv).xyz * 2.0 - 1.0;
    let ddx = dpdx(position);
    let duals = mat2x3(cross(dpdy(position), normal), cross(normal, ddx));
    let tangent = duals * vec2(dpdx(uv.x), dpdy(uv.x));
    let bitangent = duals * vec2(dpdx(uv.y), dpdy(uv.y));
    let scale = sign(dot(duals[0], ddx)) * inverseSqrt(max(max(dot(tangent, tangent), dot(bitangent, bitangent)), 1e-36));
    // Green points up the image, and V points down.
    let mapped = (tangent * local.x - bitangent * local.y) * scale * mtoon.normal_scale + normal * local.z;
    return mapped * inverseSqrt(max(dot(mapped, mapped), 1e-12));
}
#endif
