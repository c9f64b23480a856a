// Two tones, one shadow sample, and only the varyings that a variant reads.

import bevy_pbr::render::{
    forward_io::{Vertex, decompress_vertex},
    mesh_functions::get_world_from_local,
    mesh_view_bindings::{lights, view},
    shadow_sampling::sample_shadow_map_hardware,
    skinning,
};

struct Toon {
    color: vec4f,
    shade: vec4f,
    to_sun: vec3f,
    amount: f32,
}

@group(constants::MATERIAL_BIND_GROUP) @binding(0) var<uniform> toon: Toon;
@group(constants::MATERIAL_BIND_GROUP) @binding(1) var image: texture_2d<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(2) var image_sampler: sampler;

struct Varyings {
    @builtin(position) clip_position: vec4f,
    @if(!OUTLINE)
    @location(0) n_dot_l: f32,
    @if(!OUTLINE && VERTEX_COLORS)
    @location(1) color: vec3f,
    @if(TEXTURED)
    @location(2) uv: vec2f,
    // The world position, offset along the normal and towards the sun to avoid shadow acne.
    @if(RECEIVES)
    @location(3) shadow_position: vec3f,
}

@vertex
fn vertex(packed_vertex: Vertex) -> Varyings {
    let in = decompress_vertex(packed_vertex, packed_vertex.instance_index);
    @if(SKINNED)
    let world_from_local = skinning::skin_model(in.joint_indices, in.joint_weights, packed_vertex.instance_index);
    @else
    let world_from_local = get_world_from_local(packed_vertex.instance_index);
    // Every scale is uniform, so normals need no inverse transpose.
    let normal = normalize((world_from_local * vec4(in.normal, 0.0)).xyz);
    var position = (world_from_local * vec4(in.position, 1.0)).xyz;
    var out: Varyings;
    @if(OUTLINE)
    position += normal * toon.amount;
    @if(!OUTLINE)
    out.n_dot_l = dot(normal, toon.to_sun);
    @if(!OUTLINE && VERTEX_COLORS)
    out.color = in.color.rgb;
    @if(TEXTURED)
    out.uv = in.uv;
    @if(RECEIVES)
    out.shadow_position = position + (normal + toon.to_sun) * toon.amount;
    out.clip_position = view.clip_from_world * vec4(position, 1.0);
    return out;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    var color = toon.color.rgb;
    @if(!OUTLINE && VERTEX_COLORS)
    color *= in.color;
    @if(TEXTURED)
    color *= textureSample(image, image_sampler, in.uv).rgb;
    @if(MIRROR) {
        // The reflection camera is upright, so its image is flipped vertically.
        let uv = in.clip_position.xy / view.viewport.zw;
        let reflection = toon.amount * textureSampleLevel(image, image_sampler, vec2(uv.x, 1.0 - uv.y), 0.0);
        color = color * (1.0 - reflection.a) + reflection.rgb;
    }
    @if(!OUTLINE && !MIRROR) {
        var light = step(0.0, in.n_dot_l);
        // The reflection camera has no sun, and therefore no shadow map.
        @if(RECEIVES)
        if lights.n_directional_lights > 0u {
            let shadow_coord = lights.directional_lights[0].cascades[0].clip_from_world * vec4(in.shadow_position, 1.0);
            light *= sample_shadow_map_hardware(shadow_coord.xy * vec2(0.5, -0.5) + 0.5, shadow_coord.z, 0);
        }
        color *= mix(toon.shade.rgb, vec3(1.0), light);
    }
    return vec4(color, 1.0);
}
