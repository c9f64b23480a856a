// Point lights and the night tint, for programs other than the forward one.
#if NIGHT
#implements ambient_tint
fn write_night_tint(result: ptr<function, vec3f>) {
    *result = frame.point_lights.night_color.rgb;
}
#endif

#if POINT_LIGHTS
#import techniques/point_lights/grid.wgsl

// A point in the air has no normal and shows no bands, so this uses neither the ramp nor occluders.
#implements point_light
fn write_point_light_sample(result: ptr<function, vec4f>, position: vec3f) {
    var sum = vec4(0.0);
    var cell = vec4(0u, 0u, 0u, get_light_cell_index(to_light_space(position)));
    loop {
        cell = load_texel(frame.point_lights.grid_address + cell.w);
        for (var i = 0u; i < 6u; i++) {
            let light_number = (cell[i / 2u] >> (i % 2u * 16u)) & 0xffffu;
            if light_number == 0u {
                break;
            }
            let address = frame.point_lights.lights_address + (light_number - 1u) * POINT_LIGHT_TEXELS;
            let sphere = load_floats(address);
            let offset = to_light_space(sphere.xyz - frame.eye - position);
            let words = load_texel(address + 1u);
            sum += vec4(unpack_color(words.xy).rgb, 1.0) * max(1.0 - dot(offset, offset) * sphere.w, 0.0) * bitcast<f32>(words.z);
        }
        if cell.w == 0u {
            break;
        }
    }
    *result = vec4(sum.rgb / max(sum.a, 1e-9), min(sum.a, 1.0));
}
#endif
