// Computes one mip level of a shadow layer from the previous level, inside the dirty rectangles. See `blur.rs`.
#import techniques/shadows/rectangle.wgsl

#binding material blur: ShadowBlurUniform
#binding material blur_source: texture_2d_array<f32>
#binding material blur_sampler: sampler

@vertex
fn vertex_main(@location(0) rectangle: vec4f, @builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let margin = blur.source_texel_size * blur.radius;
    return clip_from_map_uv(saturate(get_rectangle_corner(rectangle + vec4(-margin, margin), index)));
}

// `position` is in source texels.
fn sample_source(position: vec2f) -> vec2f {
    return textureSampleLevel(blur_source, blur_sampler, position * blur.source_texel_size, blur.source_layer, 0.0).rg;
}

fn filter_row(centre: vec2f) -> vec2f {
    return (sample_source(centre - vec2(2.0, 0.0)) + sample_source(centre + vec2(2.0, 0.0))) * 0.28125
        + sample_source(centre) * 0.4375;
}

@fragment
fn fragment_main(@builtin(position) clip: vec4f) -> @location(0) vec4f {
#if BLUR_FIRST_LEVEL
    let centre = clip.xy;
    let sum = (sample_source(centre + vec2(0.625, 0.625)) + sample_source(centre + vec2(-0.625, 0.625))
        + sample_source(centre + vec2(0.625, -0.625)) + sample_source(centre + vec2(-0.625, -0.625))) * 0.25;
#else
    let centre = clip.xy * 2.0;
    let sum = (filter_row(centre - vec2(0.0, 2.0)) + filter_row(centre + vec2(0.0, 2.0))) * 0.28125
        + filter_row(centre) * 0.4375;
#endif
    return vec4(sum, 0.0, 0.0);
}
