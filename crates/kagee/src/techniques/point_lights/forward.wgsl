// The point light stages of the forward program.
#if NIGHT
#implements light
fn apply_night_tint(fragment: ptr<function, Fragment>, in: Varyings) {
    (*fragment).light.shadow *= to_working_space(frame.point_lights.night_color).rgb;
}
#endif

#if POINT_LIGHTS
#import techniques/point_lights/lighting.wgsl

// Point light replaces dimmer light. If it were added, it would clip snow by day, and by night amber and blue would
// give pink. A channel may decrease only while the luminance increases.
#implements radiance
fn apply_point_lights(fragment: ptr<function, Fragment>, in: Varyings) {
    let surface = (*fragment).surface;
    let light = evaluate_point_lights(surface.position, surface.normal);
    let gain = surface.albedo * light.rgb + surface.emission - (*fragment).color;
    let luminance_weights = vec3(0.2126, 0.7152, 0.0722);
    let decrease_weight = saturate(2.0 * dot(gain, luminance_weights) / max(dot(surface.albedo, luminance_weights), 1e-6));
    (*fragment).color += max(gain, gain * decrease_weight) * light.a;
    (*fragment).point_light = light.rgb * light.a;
}
#endif
