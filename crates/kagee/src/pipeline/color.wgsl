// Colour space conversion and output encoding.

fn encode_srgb(linear: vec3f) -> vec3f {
    let clamped = saturate(linear);
    return select(1.055 * pow(clamped, vec3(1.0 / 2.4)) - 0.055, clamped * 12.92, clamped <= vec3(0.0031308));
}

fn decode_srgb(encoded: vec3f) -> vec3f {
    return select(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, encoded <= vec3(0.04045));
}

// Converts a linear colour to the shader's working space. An unlit sprite on an sRGB target stays in sRGB
// from its texels to the target, as in an image editor.
fn to_working_space(linear: vec4f) -> vec4f {
#if SRGB_WORKING_SPACE
    return vec4(encode_srgb(linear.rgb), linear.a);
#else
    return linear;
#endif
}

// The smallest alpha for which `color` is a valid premultiplied colour. Additive light has no alpha of its own.
fn get_covering_alpha(color: vec4f) -> f32 {
    return max(color.a, max(max(color.r, color.g), max(color.b, 1e-6)));
}

// Composites the premultiplied `fog` over `color`. Additive and multiplicative surfaces fade to their
// identity colour instead.
fn apply_fog(color: vec3f, fog: vec4f) -> vec3f {
#if ADD
    return color * (1.0 - fog.a);
#else
#if MULTIPLY
    return mix(color, vec3(1.0), fog.a);
#else
    return color * (1.0 - fog.a) + fog.rgb;
#endif
#endif
}

// Premultiplies a colour for the target. An 8-bit target without an sRGB format is assumed to store sRGB.
fn encode_output(color: vec3f, alpha: f32) -> vec4f {
#if ENCODE_SRGB && !SRGB_WORKING_SPACE
    return vec4(encode_srgb(color) * alpha, alpha);
#else
    return vec4(color * alpha, alpha);
#endif
}
