// What techniques contribute to programs other than the forward one. Each function runs the stage of the
// `environment` extension point that has the same parameters after `result`.
#import pipeline/color.wgsl
#import pipeline/frame.wgsl
#extensions environment

// The premultiplied fog colour in front of `position`, for `apply_fog`.
fn sample_fog(position: vec3f) -> vec4f {
    var result = vec4(0.0);
#stage fog(&result, position)
    return result;
}

// The colour (rgb) and the intensity (a) of the point lights at `position`.
fn sample_point_light(position: vec3f) -> vec4f {
    var result = vec4(0.0);
#stage point_light(&result, position)
    return result;
}

// The factor that darkens everything in a 2D scene at night.
fn get_ambient_tint() -> vec3f {
    var result = vec3(1.0);
#stage ambient_tint(&result)
    return result;
}

// The opacity that remains of a fading occluder at `position`.
fn sample_occluder_opacity(position: vec3f, payload: u32) -> f32 {
    var result = 1.0;
#stage occluder_opacity(&result, position, payload)
    return result;
}

// The opacity that remains of `position` in a reflection that fades with the distance from its mirror.
fn sample_reflection_opacity(position: vec3f) -> f32 {
    var result = 1.0;
#stage reflection_opacity(&result, position)
    return result;
}
