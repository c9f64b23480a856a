@group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;

// A tilted band of 64 sides, as a strip that zigzags between its two edges.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let angle = radians(f32(index / 2u) * 360.0 / 64.0);
    let height = 0.55 + 0.12 * f32(index % 2u) + 0.15 * cos(angle);
    return clip_from_world * vec4f(0.6 * cos(angle), height, 0.6 * sin(angle), 1.0);
}

@fragment
fn fragment(@builtin(front_facing) outside: bool) -> @location(0) vec4f {
    return select(vec4f(0.5, 0.08, 0.0, 1.0), vec4f(1.0, 0.2159, 0.0, 1.0), outside);
}
