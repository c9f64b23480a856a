// Converts each kind of buffer to an sRGB image. The instance index is a shadow layer or a use of the stencil.

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var layers: texture_2d_array<f32>;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) instance: u32,
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Fragment {
    return Fragment(vec4(vec2f(vec2(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0), instance);
}

fn load_texel(in: Fragment) -> vec4f {
    return textureLoad(image, vec2u(in.position.xy), 0);
}

@fragment
fn shadow(in: Fragment) -> @location(0) vec4f {
    return vec4(vec3(1.0 - textureLoad(layers, vec2u(in.position.xy), in.instance, 0).r), 1.0);
}

@fragment
fn color(in: Fragment) -> @location(0) vec4f {
    return vec4(pow(load_texel(in).rgb, vec3(1.0 / 2.2)), 1.0);
}

@fragment
fn alpha(in: Fragment) -> @location(0) vec4f {
    return vec4(load_texel(in).aaa, 1.0);
}

@fragment
fn dents(in: Fragment) -> @location(0) vec4f {
    return vec4(load_texel(in).rrr, 1.0);
}

// In the order of `masks` in `buffers.rs`.
@fragment
fn stencil(in: Fragment) -> @location(0) vec4f {
    var colors = array(vec3(1.0), vec3(0.2, 0.45, 1.0), vec3(1.0, 0.25, 0.2), vec3(0.2, 0.9, 0.3));
    return vec4(colors[in.instance], 1.0);
}
