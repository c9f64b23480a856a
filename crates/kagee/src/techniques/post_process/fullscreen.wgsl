// The vertex shader of a pass that covers its whole target.
#import pipeline/rectangle.wgsl
#import techniques/post_process/inputs.wgsl

// Steps along a spiral that covers a disc uniformly.
const GOLDEN_ANGLE_ROTATION = mat2x2(-0.7373688, 0.6754904, -0.6754904, -0.7373688);

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = get_unit_corner(index);
    return Varyings(clip_from_uv(corner, 0.0), corner);
}

// The sum of four taps that are `texel_offset` texels from `uv` along each axis.
fn sum_diagonal_taps(image: texture_2d<f32>, uv: vec2f, texel_offset: f32) -> vec3f {
    let offset = vec3(texel_offset, texel_offset, -texel_offset) * get_texel_size(image).xyy;
    return sample_linear(image, uv + offset.xy).rgb + sample_linear(image, uv - offset.xy).rgb
        + sample_linear(image, uv + offset.xz).rgb + sample_linear(image, uv - offset.xz).rgb;
}
