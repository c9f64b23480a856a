// Copies the colour and depth of the cached static scenery with a draw, because GL cannot copy a depth texture.
#import techniques/shadows/rectangle.wgsl

#binding material static_depth: unfilterable_texture_2d
#binding material static_coverage: unfilterable_texture_2d
#binding material shadow_nearest_sampler: non_filtering_sampler

struct FragmentOutput {
    @location(0) coverage: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex_main(@location(0) rectangle: vec4f, @builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return clip_from_map_uv(get_rectangle_corner(rectangle, index));
}

@fragment
fn fragment_main(@builtin(position) clip: vec4f) -> FragmentOutput {
    // On WebGL2 a depth texture that is read without a sampler returns 0.
    let uv = clip.xy / vec2f(textureDimensions(static_depth));
    let depth = textureSampleLevel(static_depth, shadow_nearest_sampler, uv, 0.0).r;
    return FragmentOutput(textureLoad(static_coverage, vec2i(clip.xy), 0), depth);
}
