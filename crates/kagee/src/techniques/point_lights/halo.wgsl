// The halo around each point light: a disc that faces the camera.
#import material/environment.wgsl
#import pipeline/rectangle.wgsl
#import techniques/point_lights/grid.wgsl

struct Varyings {
    @builtin(position) clip: vec4f,
    // From the centre, in radii.
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat, either) color: vec4f,
}

@vertex
fn vertex_main(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) light_index: u32) -> Varyings {
    let address = frame.point_lights.lights_address + light_index * POINT_LIGHT_TEXELS;
    let centre = load_floats(address).xyz - frame.eye;
    let words = load_texel(address + 1u);
    let radius = load_floats(address + 2u).x;
    let corner = get_unit_corner(vertex_index) * 2.0 - 1.0;
    let view = get_view_direction(centre);
    let up = normalize(cross(view, frame.right) + 1e-6);
    // It has the depth of the sphere's near side, so that the light's own fixture does not clip it.
    var clip = project_with_depth_offset(centre + (cross(up, view) * corner.x + up * corner.y) * radius, radius);
    clip.z = max(clip.z, clip.w * 1e-6);
    let strength = min(bitcast<f32>(words.z), 1.0) * (1.0 - sample_fog(centre).a);
    // Faint light over a blue night looks desaturated, so the colour is squared.
    let color = unpack_color(words.xy).rgb;
    return Varyings(clip, corner, vec4(color * color / max(max(color.r, color.g), max(color.b, 1e-6)), strength));
}

@fragment
fn fragment_main(in: Varyings) -> @location(0) vec4f {
    let distance_squared = dot(in.offset, in.offset);
    let falloff = saturate(1.0 - distance_squared);
    let intensity = in.color.a * falloff * falloff * 0.6 / (1.0 + 14.0 * distance_squared);
#if HALO_BLOOM
    return vec4(intensity * 0.5, 0.0, 0.0, 0.0);
#else
    return vec4(encode_output(in.color.rgb, intensity).rgb, 0.0);
#endif
}
