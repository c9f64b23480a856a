// Transforms a vertex to world space. Every mesh program calls `deform_vertex`, so shadows and outlines
// always match their object.
//
// Stages of the `deform` extension point:
//   attributes(in: ptr<function, Attributes>)               before anything else
//   sprite_margin(pixels: ptr<function, f32>, vertex: Vertex)   extra margin around a sprite quad
//   displace(vertex: ptr<function, Vertex>)                 in world space, before a custom vertex hook
#import pipeline/frame.wgsl
#if SPRITE
#import mesh/sprite.wgsl
#endif
#extensions deform

struct Attributes {
    // x: the address of the instance data. y: a payload whose meaning depends on the draw.
    @location(0) instance: vec2u,
    @location(1) position: vec3f,
    // w: the painted sway weight.
    @location(2) normal: vec4f,
#if UVS
    @location(3) uvs: vec4f,
#endif
#if COLORS
    @location(4) color: vec4f,
#endif
#if SKIN
    @location(5) joints: vec4u,
    @location(6) weights: vec4f,
#endif
#if OUTLINE
    @location(7) outline_normal: vec4f,
#endif
#if NEEDS_VERTEX_INDEX
    @builtin(vertex_index) index: u32,
#endif
}

// Texel offsets in the instance data; see `instance_data.rs`.
const INSTANCE_TINT = 3u;
const INSTANCE_LINKS = 4u;
const INSTANCE_RECT = 5u;
const INSTANCE_FOOT = 6u;

struct Vertex {
    // The address of the instance data, and the draw's payload.
    address: u32,
    payload: u32,
#if NEEDS_VERTEX_INDEX
    index: u32,
#endif
    position: vec3f,
    // Not normalised.
    normal: vec3f,
    uvs: vec4f,
    // The vertex colour, and the instance's tint and flash.
    color: vec4f,
    tint: vec4f,
    flash: vec4f,
    origin: vec3f,
    world_from_mesh: mat3x3f,
    // After morphing and before skinning.
    mesh_position: vec3f,
    // Negative unless the mesh has painted weights.
    sway_weight: f32,
#if HOOKS
    // The position before the custom vertex hook, and the value that the hook passes to fragments.
    rest_position: vec3f,
    custom: vec4f,
#endif
#if SPRITE
    // See `current_sprite` in `atlas/sample.wgsl`.
    sprite: vec4u,
    sprite_corner: vec3f,
    // Where a tilted billboard is displayed; `position` is on the upright billboard.
    display_position: vec3f,
#endif
}

// Loads the three rows of an affine matrix: `vec4(point, 1) * rows` transforms a point.
fn load_rows(address: u32) -> mat3x4f {
    return mat3x4(load_floats(address), load_floats(address + 1u), load_floats(address + 2u));
}

fn get_linear_part(rows: mat3x4f) -> mat3x3f {
    return transpose(mat3x3(rows[0].xyz, rows[1].xyz, rows[2].xyz));
}

// The inverse transpose, up to a positive scale. It stays finite when a scale is zero.
fn get_normal_matrix(m: mat3x3f) -> mat3x3f {
    let cofactors = mat3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * select(1.0, -1.0, dot(m[0], cofactors[0]) < 0.0);
}

fn displace_vertex(vertex: Vertex) -> Vertex {
    var out = vertex;
#stage displace(&out)
#if VERTEX_HOOK
    out = call_vertex_hook(out);
#endif
#if SPRITE
    out.display_position += out.position - vertex.position;
#endif
    return out;
}

fn deform_vertex(attributes: Attributes) -> Vertex {
    var in = attributes;
#stage attributes(&in)
    var out: Vertex;
    out.address = in.instance.x;
    out.payload = in.instance.y;
#if NEEDS_VERTEX_INDEX
    out.index = in.index;
#endif
    var position = in.position;
    var normal = in.normal.xyz;
#if MORPH || SKIN
    let links = load_texel(out.address + INSTANCE_LINKS);
#endif
#if MORPH
    // The list has only targets with a nonzero weight, and each target stores only the vertex range that it moves.
    let target_count = load_texel(links.y).x;
    for (var i = 1u; i <= target_count; i++) {
        let entry = load_texel(links.y + i);
        if in.index - entry.y < entry.z {
            let delta = load_texel(entry.x + in.index - entry.y);
            let weight = bitcast<f32>(entry.w);
            position += bitcast<vec3f>(delta.xyz) * weight;
            normal += (vec3f((vec3(delta.w) >> vec3(0u, 10u, 20u)) & vec3(1023u)) / 255.0 - 2.0) * weight;
        }
    }
#endif
    out.mesh_position = position;
    out.sway_weight = in.normal.w;
    let rows = load_rows(out.address);
    let world_from_model = get_linear_part(rows);
    out.world_from_mesh = world_from_model;
#if SKIN
    let joints = links.x + in.joints * 3u;
    let skin = load_rows(joints.x) * in.weights.x + load_rows(joints.y) * in.weights.y
        + load_rows(joints.z) * in.weights.z + load_rows(joints.w) * in.weights.w;
    position = vec4(position, 1.0) * skin;
    out.world_from_mesh *= get_linear_part(skin);
#endif
    out.origin = vec3(rows[0].w, rows[1].w, rows[2].w) - frame.eye;
    out.position = world_from_model * position + out.origin;
    out.normal = get_normal_matrix(out.world_from_mesh) * normal;
    out.color = vec4(1.0);
#if UVS
    out.uvs = in.uvs;
#endif
#if COLORS
    out.color = in.color;
#endif
    let tints = load_texel(out.address + INSTANCE_TINT);
    out.tint = unpack_color(tints.xy);
    out.flash = unpack_color(tints.zw);
#if SPRITE
    out = transform_sprite_vertex(out, vec2(0.5 + in.position.x, 0.5 - in.position.y));
#endif
    return displace_vertex(out);
}
