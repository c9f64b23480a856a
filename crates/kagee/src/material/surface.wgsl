// The properties of a surface before lighting. `MaterialUniform` is generated from `uniform.rs`.
#import pipeline/color.wgsl
#if MTOON_MATERIAL
#import material/mtoon/material.wgsl
#endif
#if SPRITE
#import atlas/sample.wgsl
#endif

#if CUTOUT
#import material/alpha_test.wgsl
#endif

#binding material material: MaterialUniform
#binding material albedo_texture: texture_2d<f32>
#binding material albedo_sampler: sampler
#binding material emission_texture: texture_2d<f32>
#binding material emission_sampler: sampler

#if SPRITE
// The width of a sprite's outline in metres (x) and in pixels (y).
fn get_sprite_outline_width() -> vec2f {
    return vec2(material.outline_width.x, material.outline_width.y + material.outline_screen_fraction * frame.size.y / frame.pixel_scale);
}
#endif

struct Surface {
    albedo: vec3f,
    alpha: f32,
    emission: vec3f,
    position: vec3f,
    normal: vec3f,
    uvs: vec4f,
    // The product of the instance and vertex colours; and that times the albedo texture, without MToon's albedo.
    tint: vec3f,
    textured_tint: vec3f,
}

fn transform_uv_without_override(uvs: vec4f, transform: UvTransform) -> vec2f {
    return vec2(dot(uvs, transform.u_row), dot(uvs, transform.v_row)) + transform.offset;
}

fn transform_uv(uvs: vec4f, transform: UvTransform) -> vec2f {
    let transformed = transform_uv_without_override(uvs, transform);
#if MTOON_MATERIAL && OVERRIDE_UVS
    return apply_uv_override(transformed, select(uvs.xy, uvs.zw, transform.uv_set != 0u));
#else
    return transformed;
#endif
}

// Combines the vertex colour and the instance's tint. Vertex alpha counts only if the material uses alpha.
fn combine_vertex_color(color: vec4f, tint: vec4f) -> vec4f {
#if ALPHA
    return color * tint;
#else
    return vec4(color.rgb, 1.0) * tint;
#endif
}

fn get_material_surface(position: vec3f, normal: vec3f, mesh_uvs: vec4f, color: vec4f) -> Surface {
#if MTOON_MATERIAL
    let uvs = animate_uvs(mesh_uvs);
#else
    let uvs = mesh_uvs;
#endif
    var out = Surface(color.rgb, color.a, to_working_space(vec4(material.emission, 1.0)).rgb, position, normal, uvs, color.rgb, color.rgb);
#if NO_EMISSION && !MTOON_MATERIAL
    out.emission = vec3(0.0);
#endif
#if SPRITE
    let lookup = create_atlas_lookup(uvs.xy);
    let sprite_texel = sample_atlas(lookup, lookup.position);
#if SRGB_WORKING_SPACE
    out.albedo *= sprite_texel.rgb;
#else
    out.albedo *= decode_srgb(sprite_texel.rgb);
#endif
    var coverage = sprite_texel.a;
#if SPRITE_OUTLINE
    let radius = uvs.zw + convert_pixels_to_texels(lookup, get_sprite_outline_width().y);
    let outline_coverage = sample_dilated_alpha(lookup, radius) * material.outline_color.a * (1.0 - coverage);
    coverage += outline_coverage;
    out.albedo = mix(out.albedo, to_working_space(material.outline_color).rgb, outline_coverage / max(coverage, 1e-6));
#endif
    out.alpha *= coverage;
#if CUTOUT && !SURFACE_HOOK
    measure_cutout(uvs.xy, coverage);
#endif
#endif
#if TEXTURE && !OUTLINE || TEXTURE && !OUTLINE_PAINT
    let albedo_uv = transform_uv(uvs, material.albedo_uv);
#if OUTLINE && CUTOUT
    // A hull is seen edge-on, where the longer derivative would select a mip level that blurs the holes together.
    let x_derivative = dpdx(albedo_uv);
    let y_derivative = dpdy(albedo_uv);
    let gradient = select(x_derivative, y_derivative, length(y_derivative) < length(x_derivative));
    let texel = textureSampleGrad(albedo_texture, albedo_sampler, albedo_uv, gradient, gradient);
#else
    let texel = textureSample(albedo_texture, albedo_sampler, albedo_uv);
#endif
#if CUTOUT && !SURFACE_HOOK
    measure_cutout(albedo_uv * vec2f(textureDimensions(albedo_texture)), texel.a);
#endif
    out.albedo *= texel.rgb;
#if ALPHA
    out.alpha *= texel.a;
#endif
#endif
#if MTOON_MATERIAL
    out.textured_tint = out.albedo;
    out.albedo *= apply_color_override(mtoon.albedo, ALBEDO_KEY);
    out.emission = apply_color_override(out.emission, EMISSION_KEY);
#if CUTOUT && OVERRIDE_COLORS
    out.alpha *= get_cutout_alpha();
#endif
#if NORMAL_TEXTURE
    out.normal = apply_normal_map(normal, position, uvs);
#endif
#endif
#if EMISSION_TEXTURE
    out.emission *= textureSample(emission_texture, emission_sampler, transform_uv(uvs, material.emission_uv)).rgb;
#endif
    return out;
}
