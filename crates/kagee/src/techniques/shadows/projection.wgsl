// Projects eye-relative positions into the shadow map. A shadow coordinate is (x, y, height), in metres.
#import pipeline/frame.wgsl

// The range of heights, in metres, that the scenery's depth maps store.
const SHADOW_DEPTH_RANGE = 4096.0;

fn project_along_sun(position: vec3f) -> vec3f {
    let projection = &frame.shadows.sun;
    return vec4(position, 1.0) * mat3x4(projection.x_plane, projection.y_plane, projection.height_plane);
}

fn project_top_down(position: vec3f) -> vec3f {
    let projection = &frame.shadows.top_down;
    return vec4(position, 1.0) * mat3x4(projection.x_plane, projection.y_plane, projection.height_plane);
}

fn project_direction_along_sun(direction: vec3f) -> vec3f {
    let projection = &frame.shadows.sun;
    return direction * mat3x3(projection.x_plane.xyz, projection.y_plane.xyz, projection.height_plane.xyz);
}

// Converts a UV within one cascade to a UV of the texture that holds all cascades.
fn get_shadow_map_uv(cascade_uv: vec2f, cascade: u32) -> vec2f {
    return (cascade_uv + vec2f(vec2(cascade & 1u, cascade >> 1u))) * frame.shadows.cascade_uv_size;
}
