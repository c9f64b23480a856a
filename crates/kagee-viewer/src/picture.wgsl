// Copies the scene's picture to the window, over a chequerboard where it is clear.
// Bit 0 of the instance says that the picture reads as linear light, and bit 1 that the window takes that.

@group(0) @binding(0) var picture: texture_2d<f32>;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) linear: u32,
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Fragment {
    let uv = vec2f(vec2(index & 1u, index >> 1u)) * 2.0;
    return Fragment(vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv, instance);
}

fn to_linear(srgb: vec3f) -> vec3f {
    return select(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, srgb <= vec3(0.04045));
}

fn to_srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3(0.0031308));
}

@fragment
fn fragment_main(in: Fragment) -> @location(0) vec4f {
    let texel = textureLoad(picture, vec2u(in.uv * vec2f(textureDimensions(picture))), 0);
    let square = vec2u(in.position.xy / 12.0);
    let odd = ((square.x + square.y) & 1u) == 1u;
    let grey = select(select(0.3, 0.36, odd), select(0.073, 0.107, odd), (in.linear & 1u) == 1u);
    let color = texel.rgb + grey * (1.0 - texel.a);
    switch in.linear {
        case 1u: { return vec4(to_srgb(color), 1.0); }
        case 2u: { return vec4(to_linear(color), 1.0); }
        default: { return vec4(color, 1.0); }
    }
}
