// The shadow stages of the forward program.
#if SHADOWS
#import techniques/shadows/receiver.wgsl

// xyz: position in shadow-map space. w: receiver slope.
#varying shadow_coord: vec4f
#if SHADOW_SCENERY && NORMALS
#varying shadow_normal: vec3f
#endif
#if SHADOW_CLOUDS
#varying cloud_uv: vec2f
#endif

#if CASTS_LOW || CASTS_HIGH || CASTS_TRANSLUCENT || CASTS_SCENERY || CASTS_PAINTED
#varying flat object_top: vec2f

// The height of the object's highest point in the sun's projection (x) and the top-down one (y).
fn get_object_top(vertex: Vertex) -> vec2f {
#if SPRITE
    let packed_heights = vertex.sprite.z;
#else
    let packed_heights = load_texel(vertex.address + INSTANCE_LINKS).z;
#endif
    let above_origin = bitcast<vec2f>(vec2(packed_heights << 16u, packed_heights & 0xffff0000u));
    return above_origin + vec2(project_along_sun(vertex.origin).z, project_top_down(vertex.origin).z);
}
#endif

#implements vertex_output
fn write_shadow_varyings(out: ptr<function, Varyings>, vertex: Vertex) {
    var position = vertex.position;
#if SHADOW_SCENERY && CASTS_SCENERY && NORMALS && !SHADOW_FLOOR && !TWO_SIDED && !SPRITE
    // The camera's level of detail may lie this far below the surface that was drawn into the shadow map.
    position += (*out).normal * 0.4 * get_metres_per_pixel(vertex.position);
#endif
    let shadow_coord = project_along_sun(position);
#if NORMALS
    (*out).shadow_coord = vec4(shadow_coord, get_receiver_slope((*out).normal));
#else
    (*out).shadow_coord = vec4(shadow_coord, 1.0);
#endif
#if SHADOW_SCENERY && NORMALS
    (*out).shadow_normal = project_direction_along_sun((*out).normal);
#endif
#if SHADOW_CLOUDS
    (*out).cloud_uv = shadow_coord.xy * frame.shadows.cloud_transform.xy + frame.shadows.cloud_transform.zw;
#endif
#if CASTS_LOW || CASTS_HIGH || CASTS_TRANSLUCENT || CASTS_SCENERY || CASTS_PAINTED
    (*out).object_top = get_object_top(vertex);
#endif
}

fn get_shadow_receiver(normal: vec3f, in: Varyings) -> ShadowReceiver {
    var out = ShadowReceiver(in.position, normal, in.shadow_coord.xyz, vec3(0.0), in.shadow_coord.w, vec2(0.0), vec2(0.0));
#if CASTS_LOW || CASTS_HIGH || CASTS_TRANSLUCENT || CASTS_SCENERY || CASTS_PAINTED
    out.object_top = in.object_top;
#endif
#if BILLBOARD
    // A billboard's caster is a quad that faces the sun and intersects it, so the lookup moves past that quad.
    out.position += frame.to_sun * max(out.object_top.x - out.shadow_coord.z, 0.0) / max(frame.shadows.sun_elevation_sine, 0.2);
    out.shadow_coord.z = max(out.shadow_coord.z, out.object_top.x);
#endif
#if !NORMALS
    out.slope = get_receiver_slope(normal);
#endif
#if SHADOW_SCENERY && NORMALS && !SPRITE && !NORMAL_OVERRIDE
    // The second factor flips the normal to the visible side, and restores the length lost to interpolation.
    out.shadow_normal = in.shadow_normal * (dot(normal, in.normal) / max(dot(in.normal, in.normal), 1e-12));
#else
    out.shadow_normal = project_direction_along_sun(normal);
#endif
#if SHADOW_CLOUDS
    out.cloud_uv = in.cloud_uv;
#endif
    return out;
}

#implements light
fn apply_shadows(fragment: ptr<function, Fragment>, in: Varyings) {
    let coverage = get_shadow_coverage(get_shadow_receiver((*fragment).point.normal, in));
    let unshadowed = (*fragment).light.shadow;
    (*fragment).light.coverage = coverage;
    (*fragment).light.shadow = mix(unshadowed, min(unshadowed, frame.shadow_color), coverage);
}
#endif
