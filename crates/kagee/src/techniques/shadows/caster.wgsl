// Draws a caster as (coverage, coverage × height). Max blending keeps the largest value of each channel.
#import material/varyings.wgsl
#import techniques/shadows/projection.wgsl

#binding view shadow_floor_texels: unfilterable_texture_2d
#binding view shadow_nearest_sampler: non_filtering_sampler

#varying caster_height: f32
#if SHADOW_CASCADES
#varying cascade_uv: vec2f
#endif

@vertex
fn vertex_main(in: Attributes) -> PackedVaryings {
    let vertex = deform_vertex(in);
    let cascade_index = in.instance.y;
    var out = write_varyings(vertex);
#if PAINTED_CASTER
    let shadow_coord = project_top_down(vertex.position);
    let cascade = frame.shadows.top_down.cascades[cascade_index];
#else
    let shadow_coord = project_along_sun(vertex.position);
    let cascade = frame.shadows.sun.cascades[cascade_index];
#endif
    let cascade_uv = shadow_coord.xy * cascade.z + cascade.xy;
    out.clip = clip_from_uv(get_shadow_map_uv(cascade_uv, cascade_index), shadow_coord.z / SHADOW_DEPTH_RANGE);
    out.caster_height = shadow_coord.z;
#if SHADOW_CASCADES
    out.cascade_uv = cascade_uv;
#endif
    return pack_varyings(out);
}

@fragment
fn fragment_main(packed_in: PackedVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let in = unpack_varyings(packed_in);
    var coverage = 1.0;
#if ALPHA || TRANSLUCENT
    coverage = apply_alpha_test(get_surface(in, get_surface_point(in, is_front)).alpha, in);
#endif
#if SHADOW_CASCADES
    if any(abs(in.cascade_uv - 0.5) > vec2(0.5)) {
        discard;
    }
#endif
#if SHADOW_FLOOR
    let floor_uv = in.clip.xy / vec2f(textureDimensions(shadow_floor_texels));
    let floor_depth = textureSampleLevel(shadow_floor_texels, shadow_nearest_sampler, floor_uv, 0.0).r;
    if floor_depth < 1.0 && in.caster_height < floor_depth * SHADOW_DEPTH_RANGE + 0.02 * frame.shadows.scene_scale {
        coverage = 0.0;
    }
#endif
    coverage = saturate(coverage);
    return vec4(coverage, coverage * in.caster_height, 0.0, 0.0);
}
