// The corner of the unit square for vertex `index` of a four-vertex triangle strip.
fn get_unit_corner(index: u32) -> vec2f {
    return vec2f(vec2(index & 1u, index >> 1u));
}
