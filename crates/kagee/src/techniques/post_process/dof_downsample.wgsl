// Halves the resolution, with each texel's circle of confusion (CoC) in alpha. Colour is stored as its square root,
// to fit in 8 bits.
#import techniques/post_process/fullscreen.wgsl

#if DOF_WIDE
const NEAR_FIELD_RINGS = 8u;
#else
const NEAR_FIELD_RINGS = 1u;
#endif

// The smallest CoC of `texel` and its eight neighbours. The prepass is coarser than the image, so sharp regions are
// dilated by a texel.
fn load_min_coc(texel: vec2i) -> f32 {
    let max_texel = vec2i(textureDimensions(prepass_texture)) - 1;
    var result = 1.0;
    for (var i = 0; i < 9; i++) {
        let neighbour = textureLoad(prepass_texture, clamp(texel + vec2(i % 3, i / 3) - 1, vec2(0), max_texel), 0);
        result = min(result, neighbour.g + neighbour.b);
    }
    return result;
}

// The mean near-field CoC of a disc around `uv`. The near field bleeds over what is behind it, even if that is sharp.
fn gather_near_coc(uv: vec2f) -> f32 {
    let uv_radius = frame.post.max_blur_radius * get_texel_size(prepass_texture);
    var direction = vec2(0.85, 0.35);
    var sum = 0.0;
    for (var ring = 0u; ring < NEAR_FIELD_RINGS; ring++) {
        let offsets = vec4(direction, -direction.y, direction.x) * uv_radius.xyxy * sqrt((f32(ring) + 0.5) / f32(NEAR_FIELD_RINGS));
        sum += sample_linear(prepass_texture, uv + offsets.xy).b + sample_linear(prepass_texture, uv - offsets.xy).b
            + sample_linear(prepass_texture, uv + offsets.zw).b + sample_linear(prepass_texture, uv - offsets.zw).b;
        direction = GOLDEN_ANGLE_ROTATION * direction;
    }
    return sum / f32(4u * NEAR_FIELD_RINGS);
}

@fragment
fn fragment_main(in: Varyings) -> @location(0) vec4f {
#if POST_ALPHA
    let color = vec3(sample_linear(source_texture, in.uv).a);
#else
    let color = saturate(decode_source(sample_linear(source_texture, in.uv)).rgb);
#endif
    return vec4(sqrt(color), max(load_min_coc(vec2i(in.clip.xy)), gather_near_coc(in.uv)));
}
