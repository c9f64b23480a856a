// Mixes one level of the bloom (`source_texture`) with the combination of all coarser ones (`bloom_texture`).
#import techniques/post_process/fullscreen.wgsl

// A level with more rows than this contributes nothing itself, so the bloom has the same shape at any resolution.
const MAX_CONTRIBUTING_HEIGHT = 300u;

@fragment
fn fragment_main(in: Varyings) -> @location(0) vec4f {
    let coarser = sum_diagonal_taps(bloom_texture, in.uv, 0.6) * 0.25;
    let spread = select(frame.post.bloom_spread, 1.0, textureDimensions(source_texture).y > MAX_CONTRIBUTING_HEIGHT);
    let bloom = mix(textureLoad(source_texture, vec2i(in.clip.xy), 0).rgb, coarser, spread);
#if BLOOM_FINEST_LEVEL
    // It approaches 1 without clipping, and is stored as its square root to fit in 8 bits.
    return vec4(sqrt(1.0 - exp(-bloom * frame.post.bloom_strength)), 1.0);
#else
    return vec4(bloom, 1.0);
#endif
}
