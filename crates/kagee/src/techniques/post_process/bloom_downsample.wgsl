// Halves the resolution of the bloom. The finest level is the intermediate target, weighted by the prepass's emission.
#import techniques/post_process/emission.wgsl
#import techniques/post_process/fullscreen.wgsl

@fragment
fn fragment_main(in: Varyings) -> @location(0) vec4f {
    var sum = vec3(0.0);
#if BLOOM_FINEST_LEVEL
    if sample_linear(prepass_texture, in.uv).r > 0.0 {
        for (var corner = 0u; corner < 4u; corner++) {
            let uv = in.uv + (vec2f(vec2(corner & 1u, corner >> 1u)) - 0.5) * get_texel_size(prepass_texture);
            let color = min(decode_source(sample_linear(source_texture, uv)).rgb, vec3(MAX_BLOOM_EMISSION));
            sum += color * sample_linear(prepass_texture, uv).r * MAX_BLOOM_EMISSION;
        }
    }
#else
    sum = sum_diagonal_taps(source_texture, in.uv, 1.0);
#endif
    return vec4(sum * 0.25, 1.0);
}
