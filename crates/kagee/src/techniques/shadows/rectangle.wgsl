// Vertex `index` of a triangle strip over `rectangle`, which is (left, top, right, bottom).
fn get_rectangle_corner(rectangle: vec4f, index: u32) -> vec2f {
    return select(rectangle.xy, rectangle.zw, vec2(index & 1u, index >> 1u) == vec2(1u));
}

fn clip_from_map_uv(uv: vec2f) -> vec4f {
    return vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0);
}
