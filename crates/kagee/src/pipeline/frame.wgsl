// The bindings and camera functions that every pass shares. Shader positions are relative to the eye, so
// precision does not depend on the distance from the world origin.
//
// `Frame` is generated from `CoreUniform` in `frame_uniforms.rs` and the blocks that techniques register.

#binding frame frame: Frame
#binding frame data: texture_2d<u32>

// The row width must match `WIDTH` in `gpu/data_texture.rs`.
fn load_texel(address: u32) -> vec4u {
    return textureLoad(data, vec2(address & 2047u, address >> 11u), 0);
}

fn load_floats(address: u32) -> vec4f {
    return bitcast<vec4f>(load_texel(address));
}

// The inverse of `pack_color` in `mesh/instance_data.rs`.
fn unpack_color(words: vec2u) -> vec4f {
    return vec4f((words.xxyy >> vec4(0u, 16u, 0u, 16u)) & vec4(0xffffu)) / 32768.0;
}

fn normalize_or_zero(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

// The unit vector from `position` to the viewer. Shadow maps are cached while the camera moves, so in a
// shadow pass the viewer is the sun.
fn get_view_direction(position: vec3f) -> vec3f {
#if SHADOW_PASS
    return frame.to_sun;
#else
    return normalize(mix(frame.back, frame.viewer - position, frame.perspective));
#endif
}

// `get_metres_per_pixel` of the current fragment of the forward program, at the cost of one uniform read.
var<private> pixel_metres: f32;

fn get_metres_per_pixel(position: vec3f) -> f32 {
    return frame.metres_per_pixel * mix(1.0, abs(dot(position - frame.viewer, frame.back)), frame.perspective);
}

// The clip position of `position`, with the depth of a point `offset` metres nearer to the camera.
fn project_with_depth_offset(position: vec3f, offset: f32) -> vec4f {
    let clip = frame.clip_from_world * vec4(position, 1.0);
    let nearer = frame.clip_from_world * vec4(position + get_view_direction(position) * offset, 1.0);
    return vec4(clip.xy, min(nearer.z / max(nearer.w, 1e-6), 0.999999) * clip.w, clip.w);
}

fn clip_from_uv(uv: vec2f, depth: f32) -> vec4f {
    return vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, depth, 1.0);
}
