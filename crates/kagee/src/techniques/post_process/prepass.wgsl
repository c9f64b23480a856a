// Writes each pixel's emission (red), and its circle of confusion behind the focus plane (green) or in front of it
// (blue). Translucent surfaces blend these as they blend colour.
#import material/environment.wgsl
#import material/varyings.wgsl
#import techniques/post_process/emission.wgsl
#if OUTLINE
#import material/outline.wgsl
#endif

// The signed distance behind the focus plane.
#varying focus_offset: f32

@vertex
fn vertex_main(in: Attributes) -> PackedVaryings {
    let vertex = deform_vertex(in);
    var out = write_varyings(vertex);
#if OUTLINE
    out.clip = project_outline(vertex, in.outline_normal);
#else
    out.clip = frame.clip_from_world * vec4(vertex.position, 1.0);
#endif
#if BILLBOARD_TILT
    out.clip = project_tilted_billboard(vertex);
#endif
    var focus_point = vertex.position;
#if SPRITE && SCENE_2D
    // A sprite has the focus of the ground at its origin, unless it is so large that it must be the ground.
    let height = length(vertex.world_from_mesh[1]) * load_floats(vertex.address + INSTANCE_RECT).w;
    if (vertex.sprite.w & SPRITE_TILE) == 0u && height < frame.post.focus_range.x * 1.5 {
        focus_point = vertex.origin;
    }
#endif
    out.focus_offset = dot(vec4(focus_point, 1.0), frame.post.focus_plane);
    return pack_varyings(out);
}

@fragment
fn fragment_main(packed_varyings: PackedVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let in = unpack_varyings(packed_varyings);
    let surface = get_surface(in, get_surface_point(in, is_front));
    var alpha = apply_alpha_test(surface.alpha, in);
#if !TRANSLUCENT
    alpha = 1.0;
#endif
#if FADE
    // The focus follows what is visible through a fading occluder.
    if sample_occluder_opacity(in.position, in.payload) < 1.0 {
        discard;
    }
#endif
    var emission = 0.0;
#if BLOOM && !OUTLINE
    let surface_emission = max(surface.emission.r, max(surface.emission.g, surface.emission.b));
    emission = select(material.glow, surface_emission, material.glow < 0.0) / MAX_BLOOM_EMISSION;
#if NEEDS_POSITION
    emission *= 1.0 - sample_fog(in.position).a;
#endif
#endif
    let screen_offset = abs(in.focus_offset) / max(frame.post.focus_range.x + frame.post.focus_range.y * in.focus_offset, 1e-6);
    let coc = smoothstep(frame.post.sharp_band, frame.post.sharp_band + 0.75, screen_offset);
#if ADD
    return vec4(emission * alpha, 0.0, 0.0, 0.0);
#else
    return vec4(min(emission, 1.0), select(vec2(0.0, coc), vec2(coc, 0.0), in.focus_offset > 0.0), 1.0) * alpha;
#endif
}
