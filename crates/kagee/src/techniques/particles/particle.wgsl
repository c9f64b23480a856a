// Draws each particle as a screen-aligned quad: a shaded disc, or a sprite.
#import material/environment.wgsl
#import techniques/particles/simulation.wgsl
#if PARTICLE_SPRITES
#import atlas/sample.wgsl
#endif
#if PARTICLE_ROOFS
#import techniques/particles/roof_sample.wgsl
#endif

#binding material particle_reflection: ParticleReflectionUniform

struct Varyings {
    @builtin(position) clip: vec4f,
    // From the centre, in pixels with y up.
    @location(0) offset: vec2f,
    // The colour of the side that faces the sun, and the opacity.
    @location(1) @interpolate(flat, either) lit_color: vec4f,
    // The colour of the other side, and 0 for additive blending or else 1.
    @location(2) @interpolate(flat, either) shaded_color: vec4f,
    // xy: the cosine and sine of the rotation, over the radius in pixels. z: the edge width. w: the lumpiness.
    @location(3) @interpolate(flat, either) shape: vec4f,
#if PARTICLE_SPRITES
    // As `current_sprite`. Zero for a disc.
    @location(4) @interpolate(flat, either) sprite: vec4u,
#endif
}

fn load_color_stop(layer_address: u32, index: u32) -> vec4f {
    let pair = load_texel(layer_address + LAYER_COLORS_OFFSET + index / 2u);
    return unpack_color(select(pair.xy, pair.zw, (index & 1u) != 0u));
}

@vertex
fn vertex_main(chunk: ParticleChunk, @builtin(vertex_index) vertex_index: u32) -> Varyings {
    let layer_address = chunk.words.x;
    let layer = load_layer(layer_address);
    let flags = layer.shade_flags_frames.z;
    let index = vertex_index / 4u;
    var particle: Particle;
    if (flags & LAYER_WEATHER) != 0u {
        particle = simulate_weather_particle(chunk, layer, index);
    } else {
        particle = simulate_emitted_particle(chunk, layer, index);
    }
    let progress = saturate(particle.progress);
    let size_reduction = layer.gravity_variation.w * sqrt(particle.random.w);
    let radius = 0.5 * mix(layer.lifetime_size.z, layer.lifetime_size.w, progress) * (1.0 - size_reduction) * particle.size_scale * chunk.origin.w;

#if PARTICLE_ROOFS
    if (flags & LAYER_WEATHER) != 0u && chunk.words.w != 0u {
        particle.alpha *= get_sky_exposure(particle.position, radius);
    }
#endif
#if REFLECTED
    // The depth clamp below also disables the oblique clip plane, so particles fade as they cross the mirror.
    let plane_distance = dot(particle_reflection.plane, vec4(particle.position, 1.0));
    particle.alpha *= saturate(0.5 + 0.5 * plane_distance / max(radius, 1e-6)) * sample_reflection_opacity(particle.position);
    let pixel_size = max(frame.pixel_scale, particle_reflection.pixel_size);
    let ndc_from_pixels = mat2x2(particle_reflection.x_axis, particle_reflection.y_axis);
#else
    let pixel_size = frame.pixel_scale;
    let ndc_from_pixels = mat2x2(2.0 / frame.size.x, 0.0, 0.0, 2.0 / frame.size.y);
#endif

    // Below one pixel it fades instead of shrinking, so that it does not flicker.
    let exact_pixel_radius = radius / max(get_metres_per_pixel(particle.position), 1e-9);
    let blur = particle.blur * frame.size.y;
    let pixel_radius = max(exact_pixel_radius, 0.6 * pixel_size) + blur;
    let last_stop = layer.spin_defocus_colors.z - 1.0;
    let stop = min(floor(progress * last_stop), max(last_stop - 1.0, 0.0));
    var color = mix(load_color_stop(layer_address, u32(stop)), load_color_stop(layer_address, u32(stop) + 1u), progress * last_stop - stop);
    color.a *= particle.alpha * exact_pixel_radius / pixel_radius;

    var out: Varyings;
    var lit = color.rgb;
    var shaded = color.rgb * unpack_color(layer.shade_flags_frames.xy).rgb;
    if (flags & LAYER_LIT) != 0u {
        let tint = get_ambient_tint();
        shaded = (shaded * frame.sun_color + lit * frame.ambient) * tint;
        lit = lit * (frame.sun_color + frame.ambient) * tint;
        let point_light = sample_point_light(particle.position);
        lit = mix(lit, max(lit, color.rgb * point_light.rgb), point_light.a);
        shaded = mix(shaded, max(shaded, color.rgb * point_light.rgb), point_light.a);
    }
    // These colours multiply a sprite's, so fog reduces the opacity instead of adding its own colour.
    color.a *= 1.0 - sample_fog(particle.position).a;
    out.lit_color = vec4(lit, color.a);
    out.shaded_color = vec4(shaded, f32((flags & LAYER_ADDITIVE) == 0u));

    let spin = layer.spin_defocus_colors.x;
    // A whole number of rotations in `FLUTTER_PERIOD`, so that weather is continuous when its time wraps.
    let angular_velocity = round(spin * (particle.random.x * 2.0 - 1.0) * FLUTTER_PERIOD / TAU) * TAU / FLUTTER_PERIOD;
    let angle = select(0.0, particle.random.y * TAU + angular_velocity * particle.age, spin > 0.0);
    let softness = mix(layer.fade_softness_lumps.z, 0.75, min(2.0 * blur / pixel_radius, 1.0));
    let edge_width = max(softness, select(pixel_size / pixel_radius, 1e-3, frame.pixel_scale > 1.0));
    out.shape = vec4(vec2(cos(angle), sin(angle)) / pixel_radius, edge_width, layer.fade_softness_lumps.w);
    var extent = pixel_radius;
#if PARTICLE_SPRITES
    let frame_count = layer.shade_flags_frames.w;
    if frame_count > 0u {
        let rect = load_texel(layer_address + LAYER_FRAMES_OFFSET + min(u32(progress * f32(frame_count)), frame_count - 1u));
        out.sprite = vec4(rect.xy, 0u, select(0u, SPRITE_LINEAR, (flags & LAYER_LINEAR_FILTER) != 0u));
        extent *= abs(cos(angle)) + abs(sin(angle));
    }
#endif
    out.offset = (vec2f(vec2(vertex_index & 1u, (vertex_index >> 1u) & 1u)) * 2.0 - 1.0) * (extent + pixel_size);

    // Its depth is offset by its diameter, so that it does not intersect the surface that it rests on. The near and
    // far planes are fitted to meshes, so they must not clip it.
    let clip = project_with_depth_offset(particle.position, radius * 2.0);
    if color.a > 0.0 && clip.w > 0.0 {
        out.clip = vec4(clip.xy / clip.w + ndc_from_pixels * out.offset, max(clip.z / clip.w, 0.0), 1.0);
    } else {
        out.clip = vec4(-2.0, -2.0, 0.0, 1.0);
    }
    return out;
}

fn multiply_complex(a: vec2f, b: vec2f) -> vec2f {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

@fragment
fn fragment_main(in: Varyings) -> @location(0) vec4f {
    // Under a pixel camera it has its own grid of virtual pixels, as a sprite does.
    let offset = select(in.offset, round(in.offset / frame.pixel_scale) * frame.pixel_scale, frame.pixel_scale > 1.0);
    let local_position = multiply_complex(offset, in.shape.xy);
    // The powers of a unit complex number are its harmonics, with no need for its angle.
    let direction = local_position / max(length(local_position), 1e-6);
    let harmonic_2 = multiply_complex(direction, direction);
    let harmonic_3 = multiply_complex(harmonic_2, direction);
    let indentation = 0.2 + 0.07 * harmonic_2.y + 0.08 * harmonic_3.x + 0.05 * multiply_complex(harmonic_3, harmonic_2).y;
    let edge_radius = 1.0 - in.shape.w * indentation;
    let to_sun = normalize(vec2(dot(frame.to_sun, frame.right), dot(frame.to_sun, frame.up)) + vec2(0.0, 1e-4));
    // The shaded side is what lies outside a disc that is shifted towards the sun.
    let terminator_distance = length(offset * length(in.shape.xy) - to_sun * 0.4) / edge_radius - 0.85;
    var color = mix(in.lit_color.rgb, in.shaded_color.rgb, saturate(terminator_distance / in.shape.z + 0.5));
    let edge_distance = 1.0 + 0.5 * min(in.shape.z, length(in.shape.xy)) - length(local_position) / edge_radius;
    var alpha = smoothstep(0.0, 1.0, edge_distance / in.shape.z);
#if PARTICLE_SPRITES
    current_sprite = vec4(in.sprite.x, max(in.sprite.y, 0x10001u), in.sprite.zw);
    let size = vec2f(unpack_u16_pair(current_sprite.y));
    let texels_per_radius = vec2(0.5, -0.5) * max(size.x, size.y);
    var lookup = create_atlas_lookup(size / 2.0 + multiply_complex(in.offset, in.shape.xy) * texels_per_radius);
    lookup.filter_size = select(lookup.filter_size, vec2(1e-4), frame.pixel_scale > 1.0);
    let texel = sample_atlas(lookup, size / 2.0 + local_position * texels_per_radius);
    if in.sprite.y != 0u {
        color = in.lit_color.rgb * decode_srgb(texel.rgb);
        alpha = texel.a;
    }
#endif
    let premultiplied = encode_output(color, alpha * in.lit_color.a);
    return vec4(premultiplied.rgb, premultiplied.a * in.shaded_color.a);
}
