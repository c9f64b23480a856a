// Calls the hooks of a custom shader. They receive absolute world positions and linear colours in every
// pipeline. `load_params` and the names that start with `kagee_own_` are in the shader's generated code.
#import material/custom/api.wgsl

fn initialize_hook_globals() {
    kagee_api_time = frame.time;
    load_params();
}

// A sprite's UVs are in texels, and it has no second UV set.
fn to_api_uvs(uvs: vec4f) -> vec4f {
#if SPRITE
    return (uvs.xy / vec2f(unpack_u16_pair(current_sprite.y))).xyxy;
#else
    return uvs;
#endif
}

#if VERTEX_HOOK
fn call_vertex_hook(vertex: Vertex) -> Vertex {
    initialize_hook_globals();
#if SPRITE
    current_sprite = vertex.sprite;
#endif
    let uvs = to_api_uvs(vertex.uvs);
    let position = vertex.position + frame.eye;
    let result = kagee_own_vertex(kagee_api_Vertex(
        position, normalize_or_zero(vertex.normal), uvs.xy, uvs.zw, vertex.color, vec4(0.0), vertex.mesh_position, vertex.origin + frame.eye,
    ));
    var out = vertex;
    // Bounds include this margin, so clamping to it keeps a visible object from being culled.
    let displacement = result.position - position;
    out.position += displacement * min(material.max_displacement / max(length(displacement), 1e-20), 1.0);
    out.rest_position = vertex.position;
    out.normal = result.normal;
    out.color = result.color;
    out.custom = result.custom;
#if !SPRITE
    out.uvs = vec4(result.uv, result.uv2);
#endif
    return out;
}
#endif

#if FRAGMENT_HOOKS
fn to_linear(color: vec3f) -> vec3f {
#if SRGB_WORKING_SPACE
    return decode_srgb(color);
#else
    return color;
#endif
}

// The result's alpha excludes the instance's opacity, so that a shader cannot undo a fade.
fn to_api_surface(surface: Surface, in: Varyings) -> kagee_api_Surface {
    initialize_hook_globals();
    base_surface = surface;
    let uvs = to_api_uvs(surface.uvs);
    return kagee_api_Surface(
        to_linear(surface.albedo), surface.alpha / max(in.opacity, 1e-6), to_linear(surface.emission), surface.normal,
        surface.position + frame.eye, in.mesh_position, uvs.xy, uvs.zw, get_view_direction(surface.position), in.clip.xy, in.custom,
    );
}
#endif

#if SURFACE_HOOK
fn call_surface_hook(surface: Surface, in: Varyings) -> Surface {
    let result = kagee_own_surface(to_api_surface(surface, in));
    var out = merge_api_surface(result);
#if MTOON_MATERIAL
    // MToon's shade colour is derived from these, and must follow the albedo.
    let gain = (result.albedo + 1e-4) / (surface.albedo + 1e-4);
    out.tint *= gain;
    out.textured_tint *= gain;
#endif
    out.albedo = to_working_space(vec4(max(result.albedo, vec3(0.0)), 1.0)).rgb;
    out.emission = to_working_space(vec4(max(result.emission, vec3(0.0)), 1.0)).rgb;
#if ALPHA
    out.alpha = saturate(result.alpha) * in.opacity;
#endif
    return out;
}
#endif

#if LIGHTING_HOOK
fn call_lighting_hook(surface: Surface, light: Light, in: Varyings) -> vec3f {
    var linear = light;
    linear.shadow = to_linear(light.shadow);
    return to_working_space(vec4(max(kagee_own_lighting(to_api_surface(surface, in), linear), vec3(0.0)), 1.0)).rgb;
}
#endif
