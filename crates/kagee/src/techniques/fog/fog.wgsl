// Distance fog and height fog. In a reflection, a point has the fog that it has in the main view.
#import pipeline/color.wgsl
#import pipeline/frame.wgsl

// The distance into the fog, in units of its depth, is `x + y × length(position)`. Both terms are linear in
// `position`, so they can be computed for each vertex.
fn get_fog_terms(position: vec3f) -> vec2f {
    let settings = frame.fog;
    let radial = frame.perspective * (1.0 - settings.is_2d);
    return vec2(dot(position, settings.distance_axis) * (1.0 - radial) - settings.start, radial) * settings.inverse_depth;
}

// The fog in front of `position`: a premultiplied colour in the shader's working colour space.
fn evaluate_fog(position: vec3f, terms: vec2f) -> vec4f {
    let settings = frame.fog;
    var result = vec4(0.0);
#if HEIGHT_FOG
    let radial = frame.perspective * (1.0 - settings.is_2d);
    let distance = mix(dot(position, settings.distance_axis), length(position), radial);
    // The mean of the exponential density along the view ray, measured from the ray's densest end.
    let rise = mix(-settings.distance_axis.y * distance, -position.y, radial) * (1.0 - settings.is_2d) * settings.height_falloff;
    let max_density = exp(min((settings.base_height - position.y) * settings.height_falloff + max(-rise, 0.0), 20.0));
    let height_range = max(abs(rise), 1e-3);
    let path_length = mix(max(distance, 0.0), 4.0 / settings.height_falloff, settings.is_2d);
    let height_opacity = 1.0 - exp(-settings.height_color.a * path_length * max_density * (1.0 - exp(-height_range)) / height_range);
    result = vec4(to_working_space(settings.height_color).rgb, 1.0) * height_opacity;
#endif
#if DISTANCE_FOG
    // The distance is squared for a gradual onset: in linear light, a small amount of fog already lifts dark colours.
    let fog_distance = max(terms.x + terms.y * length(position), 0.0);
    let distance_opacity = settings.distance_color.a * (1.0 - exp(-fog_distance * fog_distance));
    result = mix(result, vec4(to_working_space(settings.distance_color).rgb, 1.0), distance_opacity);
#endif
    return result;
}
