// The vertex shader of the forward program.
//
// Stages of the `forward` extension point:
//   project(clip: ptr<function, vec4f>, vertex: Vertex)           after projection, outline and billboard tilt
//   vertex_output(out: ptr<function, Varyings>, vertex: Vertex)   after the core varyings are set
#import material/varyings.wgsl
#import material/toon/lighting.wgsl
#if OUTLINE
#import material/outline.wgsl
#endif

#varying flat flash: vec4f
#if PIXEL_GRID
#varying flat sprite_corner_pixel: vec2f
#endif
#if FACETED && NORMALS && TOON
#varying flat facet_tone: vec3f
#endif

fn project_vertex(vertex: Vertex, in: Attributes) -> vec4f {
#if OUTLINE
    var clip = project_outline(vertex, in.outline_normal);
#else
    var clip = frame.clip_from_world * vec4(vertex.position, 1.0);
#endif
#if BILLBOARD_TILT && !REFLECTED
    clip = project_tilted_billboard(vertex);
#endif
#stage project(&clip, vertex)
    return clip;
}

@vertex
fn vertex_main(in: Attributes) -> PackedVaryings {
    let vertex = deform_vertex(in);
    var out = write_varyings(vertex);
    out.clip = project_vertex(vertex, in);
    out.flash = to_working_space(vertex.flash);
#if OUTLINE && OUTLINE_PAINT
    // The hull covers the whole character, and not every device rejects its hidden fragments before shading
    // them, so the texture is sampled for each vertex.
    let texel = textureSampleLevel(albedo_texture, albedo_sampler, transform_uv(vertex.uvs, material.albedo_uv), 0.0);
    out.color *= vec4(texel.rgb, 1.0);
#endif
#if PIXEL_GRID
    let corner = frame.clip_from_world * vec4(vertex.sprite_corner, 1.0);
    out.sprite_corner_pixel = (corner.xy / corner.w * vec2(0.5, -0.5) + 0.5) * frame.size.xy;
#endif
#if FACETED && NORMALS && TOON
    var n_dot_l = dot(out.normal, frame.to_sun);
#if TWO_SIDED
    n_dot_l *= select(1.0, -1.0, dot(out.normal, get_view_direction(vertex.position)) < 0.0);
#endif
    out.facet_tone = sample_ramp_span(saturate(0.5 * n_dot_l + material.ramp_bias), 0.0);
#endif
#stage vertex_output(&out, vertex)
    return pack_varyings(out);
}
