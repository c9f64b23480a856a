// The textures that post-process passes read.
#import pipeline/color.wgsl
#import pipeline/frame.wgsl

// The intermediate target, or the previous pass's result.
#binding material source_texture: texture_2d<f32>
#binding material prepass_texture: texture_2d<f32>
#binding material dof_color_texture: texture_2d<f32>
#binding material dof_alpha_texture: texture_2d<f32>
#binding material bloom_texture: texture_2d<f32>
#binding material linear_sampler: sampler

fn sample_linear(image: texture_2d<f32>, uv: vec2f) -> vec4f {
    return textureSampleLevel(image, linear_sampler, uv, 0.0);
}

fn get_texel_size(image: texture_2d<f32>) -> vec2f {
    return 1.0 / vec2f(textureDimensions(image));
}

// Converts a texel of the intermediate target to premultiplied linear colour.
fn decode_source(color: vec4f) -> vec4f {
#if SOURCE_SRGB
    let alpha = get_covering_alpha(color);
    return vec4(decode_srgb(color.rgb / alpha) * alpha, color.a);
#else
    return color;
#endif
}
