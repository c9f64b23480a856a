// Transforms a corner of a sprite quad to world space. The program's material supplies `get_sprite_outline_width`.
#import atlas/sample.wgsl

// The right, up and back axes of a billboard, as columns.
fn get_billboard_axes(is_tilted: bool) -> mat3x3f {
#if SHADOW_PASS
    // The billboard faces the sun, so that its shadow never collapses to a line.
    let back = normalize(vec3(frame.to_sun.x, 0.0, frame.to_sun.z + 1e-5));
    let right = vec3(back.z, 0.0, -back.x);
    return mat3x3(right * select(1.0, -1.0, dot(right, frame.right) < 0.0), vec3(0.0, 1.0, 0.0), back);
#else
    let right = normalize(vec3(frame.right.x + 1e-6, 0.0, frame.right.z));
    if is_tilted {
        return mat3x3(frame.right, frame.up, cross(frame.right, frame.up));
    }
    return mat3x3(right, vec3(0.0, 1.0, 0.0), vec3(-right.z, 0.0, right.x));
#endif
}

fn transform_sprite_vertex(in: Vertex, corner: vec2f) -> Vertex {
    var out = in;
    out.sprite = load_texel(in.address + INSTANCE_LINKS);
    let rect = load_floats(in.address + INSTANCE_RECT);
    let m = in.world_from_mesh;
    let texel_size = max(vec2(length(m[0]), length(m[1])), vec2(1e-20));
    let is_tile = (out.sprite.w & SPRITE_TILE) != 0u;
    let outline_width = get_sprite_outline_width();

    // The margin around the frame, for its anti-aliased edge and its outline.
    var pixels = 1.5 + outline_width.y;
#if !PIXEL_GRID && !BILLBOARD
    // Parallel to the screen, an edge is one pixel wide, or one texel if it is filtered and a texel is larger.
    let slant = abs(dot(m[0], frame.back)) / texel_size.x + abs(dot(m[1], frame.back)) / texel_size.y;
    let filter_width = select(0.0, max(texel_size.x, texel_size.y) / get_metres_per_pixel(in.origin), (out.sprite.w & SPRITE_LINEAR) != 0u);
    pixels -= select(0.0, clamp(1.45 - filter_width * 0.5, 0.0, 0.95), slant < 1e-3);
#endif
#stage sprite_margin(&pixels, out)
    let metres = outline_width.x + pixels * frame.pixel_scale * get_metres_per_pixel(in.origin);
    let margin = select(min(metres / (texel_size * rect.zw), vec2(8.0)), vec2(0.0), is_tile);
    var uv = corner + margin * (corner * 2.0 - 1.0);
    var offset = m * vec3(rect.x + uv.x * rect.z, rect.y - uv.y * rect.w, 0.0);
    if is_tile {
        let parallax = vec2f(bitcast<vec2i>(vec2(out.sprite.z << 16u, out.sprite.z)) >> vec2(16u)) / 4096.0;
        out.origin -= vec3(in.origin.xy * parallax, 0.0);
        out.sprite.z = 0u;
    }
    out.sprite_corner = out.origin + m * vec3(rect.xy, 0.0);
    out.normal = get_normal_matrix(m)[2];
#if BILLBOARD
    let upright = get_billboard_axes(false);
    // The normal points mostly up, like the ground's, so that a billboard is not dark with the sun behind it.
    out.normal = upright[2] + 1.5 * upright[1];
    out.display_position = out.origin + get_billboard_axes(true) * offset;
    offset = upright * offset;
#endif
    out.position = out.origin + offset;

    uv = select(uv, 1.0 - uv, (vec2(out.sprite.w) & vec2(SPRITE_FLIP_X, SPRITE_FLIP_Y)) != vec2(0u));
    uv = select(uv, uv.yx, (out.sprite.w & SPRITE_FLIP_DIAGONAL) != 0u);
    let size = vec2f(unpack_u16_pair(out.sprite.y));
    out.uvs = vec4(uv * size, outline_width.x * size / (texel_size * rect.zw));
    return out;
}

#if BILLBOARD_TILT
// A billboard that tilts back to face the camera would intersect the wall behind it. It is drawn tilted, with
// the depth at which each view ray meets the upright billboard.
fn project_tilted_billboard(vertex: Vertex) -> vec4f {
    let back = get_billboard_axes(false)[2];
    let ray = get_view_direction(vertex.display_position);
    let depth_offset = dot(vertex.origin - vertex.display_position, back) / max(dot(ray, back), 0.4);
    return project_with_depth_offset(vertex.display_position, depth_offset);
}
#endif
