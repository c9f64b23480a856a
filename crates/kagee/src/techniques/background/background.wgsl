// Fills the viewport with the background's colour, image, gradient or sky.
#import pipeline/color.wgsl
#import pipeline/frame.wgsl
#import pipeline/rectangle.wgsl

#binding material background_texture: texture_2d<f32>
#binding material background_sampler: sampler

struct VertexOutput {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> VertexOutput {
    let corner = get_unit_corner(index);
    return VertexOutput(clip_from_uv(corner, 0.0), (corner - 0.5) * frame.background.uv_scale + 0.5);
}

@fragment
fn fragment_main(in: VertexOutput) -> @location(0) vec4f {
    var uv = in.uv;
#if SKY_DOME
    let direction = normalize((frame.background.corner_ray + frame.background.ray_right * uv.x + frame.background.ray_down * uv.y).xyz);
    uv = vec2(0.5, 0.5 - direction.y);
#endif
    let color = textureSample(background_texture, background_sampler, uv) * frame.background.color;
    return encode_output(color.rgb, color.a);
}
