// Copies the intermediate target to the final one: scaled by an integer, and converted to the target's colour space.
#import pipeline/color.wgsl
#import pipeline/frame.wgsl
#import pipeline/rectangle.wgsl
#if POST_COMPOSITE
#import techniques/post_process/composite.wgsl
#else
#binding material source_texture: unfilterable_texture_2d
#endif

struct Varyings {
    @builtin(position) clip: vec4f,
    // xy: in source texels. zw: from −1 to 1 inside the letterbox bars.
    @location(0) coordinates: vec4f,
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = get_unit_corner(index);
    let blit = frame.blit;
    let pixel = corner * blit.view_size;
    let coordinates = vec4((pixel - blit.origin) / blit.scale, (pixel - blit.content_centre) / blit.content_half_size);
    return Varyings(clip_from_uv(corner, 0.0), coordinates);
}

@fragment
fn fragment_main(in: Varyings) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(source_texture));
    let texel = floor(clamp(in.coordinates.xy, vec2(0.0), size - 1.0));
    var color = textureLoad(source_texture, vec2i(texel), 0);
#if POST_COMPOSITE
    color = composite_effects(decode_source(color), (texel + 0.5) / size);
#endif
    if any(abs(in.coordinates.zw) > vec2(1.0)) {
        color = vec4(0.0, 0.0, 0.0, frame.blit.bar_alpha);
    }
#if !POST_COMPOSITE && SOURCE_SRGB && ENCODE_SRGB || !SOURCE_SRGB && !ENCODE_SRGB || POST_COMPOSITE && !ENCODE_SRGB
    // It is already in the target's colour space.
    return color;
#else
    let alpha = get_covering_alpha(color);
#if SOURCE_SRGB && !POST_COMPOSITE
    return vec4(encode_output(decode_srgb(color.rgb / alpha), alpha).rgb, color.a);
#else
    return vec4(encode_output(color.rgb / alpha, alpha).rgb, color.a);
#endif
#endif
}
