// Draws all painted shadows of a 2D scene in one quad, which multiplies the colour target.
#import pipeline/color.wgsl
#import pipeline/rectangle.wgsl
#import techniques/shadows/sample.wgsl

struct VertexOutput {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> VertexOutput {
    // The quad covers the painted layer's cascade, which is fitted to the visible shadows.
    let projection = &frame.shadows.top_down;
    let cascade = projection.cascades[0];
    let coord = (get_unit_corner(index) - cascade.xy) / cascade.z - vec2(projection.x_plane.w, projection.y_plane.w);
    let position = projection.x_plane.xyz * coord.x + projection.y_plane.xyz * coord.y
        + projection.height_plane.xyz * (frame.shadows.painted_height_2d - projection.height_plane.w);
    let clip = frame.clip_from_world * vec4(position, 1.0);
    return VertexOutput(vec4(clip.xy, 0.0, clip.w), position);
}

@fragment
fn fragment_main(in: VertexOutput) -> @location(0) vec4f {
    let lookup = select_cascade(project_top_down(in.position), frame.shadows.top_down.cascades);
    return encode_output(frame.shadow_color, sample_shadow_layer(frame.shadows.layers[LAYER_PAINTED], lookup.uv, 0.0).r);
}
