// The sum of all point lights on a surface, which samples the ramp once.
#import material/toon/lighting.wgsl
#import techniques/point_lights/grid.wgsl

// One light's contribution at a point.
struct PointLightSample {
    position: vec3f,
    // Alpha is the softness.
    color: vec4f,
    intensity: f32,
    // The address of its occluders × 8 + their count.
    occluder_link: u32,
}

fn load_point_light_sample(address: u32, eye: vec3f, point: vec3f, normal: vec3f) -> PointLightSample {
    let sphere = load_floats(address);
    let words = load_texel(address + 1u);
    let position = to_light_space(sphere.xyz - eye);
    let distance_squared = dot(position - point, position - point);
    var intensity = max(1.0 - distance_squared * sphere.w, 0.0) * bitcast<f32>(words.z);
#if !SCENE_2D && !BILLBOARD
    // Wrapped diffuse: without it, a light would not light the wall that it is mounted on.
    intensity *= saturate(0.55 + 1.3 * dot(normal, position - point) * inverseSqrt(max(distance_squared, 1e-8)));
#endif
    return PointLightSample(position, unpack_color(words.xy), intensity, words.w);
}

fn has_capsule_occluders(light: PointLightSample) -> bool {
#if !POINT_LIGHT_SHADOWS
    return false;
#else
    var result = light.intensity > 0.0 && (light.occluder_link & 7u) != 0u;
#if SCENE_2D && SPRITE
    result &= (current_sprite.w & SPRITE_TILE) != 0u;
#endif
    return result;
#endif
}

#if POINT_LIGHT_SHADOWS
// The fraction of a light that one actor hides from `point`. The actor is a body and a head in a plane that faces the
// light, and the penumbra widens with the distance behind it.
fn get_capsule_occlusion(texel: vec4u, eye: vec3f, light_position: vec3f, point: vec3f) -> f32 {
    let base = to_light_space(bitcast<vec3f>(texel.xyz) - eye);
    let height = f32(texel.w >> 16u) / 256.0;
    // In units of the height, like `hit`.
    let radius = f32((texel.w >> 8u) & 255u) / 255.0 * 0.2;
    var origin = light_position;
#if SCENE_2D
    origin.y = height * 1.8;
#endif
    let ray = point - origin;
    let ray_fraction = saturate(dot(base.xz - origin.xz, ray.xz) / max(dot(ray.xz, ray.xz), 1e-8));
    let hit = (origin + ray * ray_fraction - base) / height;
    let axis_distance = length(hit.xz);
    let body_distance = length(vec2(axis_distance, hit.y - clamp(hit.y, 0.1, 0.68 - radius))) - radius * min(0.7 + hit.y, 1.0);
    let head_distance = length(vec2(axis_distance, hit.y - 1.0 + radius * 0.9)) - radius * 0.9;
    let penumbra = 0.03 + 0.16 * (1.0 - ray_fraction);
    return (1.0 - smoothstep(-penumbra, penumbra, min(body_distance, head_distance))) * f32(texel.w & 255u) / 255.0;
}

fn get_point_light_occlusion(light: PointLightSample, eye: vec3f, point: vec3f) -> f32 {
    var index = light.occluder_link & 7u;
    var occlusion = 0.0;
    loop {
        index--;
        occlusion = max(occlusion, get_capsule_occlusion(load_texel((light.occluder_link >> 3u) + index), eye, light.position, point));
        if index == 0u {
            break;
        }
    }
    return occlusion;
}
#endif

// The lights' mean colour in the working colour space (rgb), and their intensity after the ramp (a).
fn evaluate_point_lights(position: vec3f, normal: vec3f) -> vec4f {
    var point = to_light_space(position);
#if SPRITE && PIXEL_GRID
    point += mat2x3(dpdx(point), dpdy(point)) * get_virtual_pixel_offset();
#endif
    var cell_offset = get_light_cell_index(point);
    var intensity = 0.0;
    // Colour and softness, weighted by each light's intensity.
    var color = vec4(0.0);
    // Some rasterisers run a loop's whole body at least once, and read each uniform in it on every iteration. So
    // these loops test at their ends, and occluders are evaluated outside the innermost one.
    let eye = frame.eye;
    let lights_address = frame.point_lights.lights_address;
    let grid_address = frame.point_lights.grid_address;
    loop {
        let cell = load_texel(grid_address + cell_offset);
        var light_numbers = cell.xyz;
        loop {
            var light: PointLightSample;
            loop {
                let address = lights_address + (max(light_numbers.x & 0xffffu, 1u) - 1u) * POINT_LIGHT_TEXELS;
                light = load_point_light_sample(address, eye, point, normal);
                light.intensity *= f32(light_numbers.x != 0u);
                intensity += light.intensity;
                color += light.color * light.intensity;
                light_numbers = (light_numbers >> vec3(16u)) | (vec3(light_numbers.yz, 0u) << vec3(16u));
                if light_numbers.x == 0u || has_capsule_occluders(light) {
                    break;
                }
            }
#if POINT_LIGHT_SHADOWS
            if has_capsule_occluders(light) {
                let occluded_intensity = light.intensity * get_point_light_occlusion(light, eye, point);
                intensity -= occluded_intensity;
                color -= light.color * occluded_intensity;
            }
            if light_numbers.x != 0u {
                continue;
            }
#endif
            break;
        }
        cell_offset = cell.w;
        if cell_offset == 0u {
            break;
        }
    }
    color /= max(intensity, 1e-9);
    intensity = min(intensity, 1.0);
#if SPRITE && PIXEL_GRID
    let footprint = 0.0;
#else
    let footprint = get_footprint(intensity);
#endif
    if intensity <= 1e-5 {
        return vec4(0.0);
    }
    // The ramp, normalised from its darkest tone to its lightest. A ramp with one tone has no bands.
    let tone = dot(sample_ramp_span(intensity, footprint), vec3(1.0)) * material.ramp_range.x + material.ramp_range.y;
    let softness = select(color.a, 1.0, material.ramp_range.x == 0.0);
    return vec4(to_working_space(color).rgb, mix(saturate(tone), intensity * intensity * intensity, softness));
}
