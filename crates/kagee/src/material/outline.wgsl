// Inverted-hull outlines: the mesh is extruded and drawn with front faces culled.
#import mesh/deform.wgsl
#import material/surface.wgsl

// The maximum depth offset of the hull, in outline widths (x) and in metres (y).
const MAX_OUTLINE_DEPTH_OFFSET = vec2(8.0, 2.0);

// `outline_normal` offsets every face at the vertex by 1: it is a unit normal where the mesh is smooth, and
// longer at a corner. To be independent of the object's scale, a smooth normal uses the normal matrix, while a
// corner, whose faces keep their directions, is only rotated.
fn extrude_vertex(vertex: Vertex, outline_normal: vec3f) -> vec3f {
    let m = vertex.world_from_mesh;
    let magnitude = length(outline_normal);
    let as_normal = get_normal_matrix(m) * outline_normal;
    let as_corner = m * (outline_normal / max(vec3(length(m[0]), length(m[1]), length(m[2])), vec3(1e-12)));
    var direction = mix(as_normal * magnitude / max(length(as_normal), 1e-30), as_corner, saturate((magnitude - 1.05) * 4.0));
    let width = material.outline_width + vec2(0.0, material.outline_screen_fraction * frame.size.y);
#if OUTLINE_BY_NORMALS
    direction = normalize_or_zero(vertex.normal);
#endif
#if MTOON_MATERIAL && OUTLINE_TEXTURE
    let uv = transform_uv(animate_uvs(vertex.uvs), mtoon.uv_transforms[OUTLINE_SLOT]);
    direction *= textureSampleLevel(outline_texture, outline_sampler, uv, 0.0).g;
    // Avoids z-fighting with a double-sided surface where the width is zero.
    direction -= get_view_direction(vertex.position) * 0.02;
#endif
    return vertex.position + direction * dot(width, vec2(1.0, get_metres_per_pixel(vertex.position)));
}

// The clip position of the hull. `packed_normal` is `Attributes.outline_normal`, which stores a quarter of the vector.
fn project_outline(vertex: Vertex, packed_normal: vec4f) -> vec4f {
    let hull = extrude_vertex(vertex, packed_normal.xyz * 4.0);
    let clip = frame.clip_from_world * vec4(hull, 1.0);
#if OUTLINE_BY_NORMALS || REFLECTED
    return clip;
#else
    // At the object's foot the hull is below the ground, which would hide the outline. There it moves along the
    // view ray until it is above the ground, which changes its depth but not its screen position.
    let width = distance(hull, vertex.position);
    let ray = get_view_direction(hull);
    let foot = min(vertex.origin.y + load_floats(vertex.address + INSTANCE_FOOT).x, vertex.position.y);
    let penetration = max(foot + 0.1 * width - hull.y, 0.0);
    let max_offset = min(MAX_OUTLINE_DEPTH_OFFSET.x * width, MAX_OUTLINE_DEPTH_OFFSET.y);
    let offset = min(penetration * f32(ray.y > 0.0) / max(ray.y, 1e-3), max_offset);
    return select(clip, project_with_depth_offset(hull, offset), offset > 0.0 && clip.z < clip.w);
#endif
}
