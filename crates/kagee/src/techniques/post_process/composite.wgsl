// The last step of every effect, which runs in the blit.
#import techniques/post_process/inputs.wgsl

fn apply_grade(color: vec3f) -> vec3f {
    let post = frame.post;
    // The square root approximates perceived brightness.
    var tone = sqrt(saturate(color * post.exposure));
    tone = mix(tone, tone * tone * (3.0 - 2.0 * tone), post.contrast - 1.0);
    tone = saturate(mix(vec3(dot(tone, vec3(0.2126, 0.7152, 0.0722))), tone, post.saturation));
    tone = mix(post.grade_shadows, post.grade_highlights, tone);
    return tone * tone;
}

// `source_color` and the result are premultiplied linear colours.
fn composite_effects(source_color: vec4f, uv: vec2f) -> vec4f {
    var color = source_color;
#if TILT_SHIFT
    let dof = sample_linear(dof_color_texture, uv);
    var blurred = vec4(dof.rgb * dof.rgb, color.a);
#if POST_ALPHA
    let alpha_root = sample_linear(dof_alpha_texture, uv).r;
    blurred.a = alpha_root * alpha_root;
#endif
    color = mix(color, blurred, saturate(dof.a * frame.post.max_blur_radius * 1.5 - 0.1));
#endif
#if BLOOM
    let bloom_root = sample_linear(bloom_texture, uv).rgb;
    color += vec4(bloom_root * bloom_root * saturate(1.0 - color.rgb), 0.0);
#endif
#if VIGNETTE
    let falloff = saturate((length(uv - 0.5) * 1.4142 - frame.post.vignette_radius) / max(1.0 - frame.post.vignette_radius, 1e-3));
    color *= vec4(mix(vec3(1.0), frame.post.vignette_color.rgb, frame.post.vignette_color.a * falloff * falloff * (2.0 - falloff)), 1.0);
#endif
#if GRADE
    let alpha = get_covering_alpha(color);
    color = vec4(apply_grade(color.rgb / alpha) * alpha, color.a);
#endif
    return color;
}
