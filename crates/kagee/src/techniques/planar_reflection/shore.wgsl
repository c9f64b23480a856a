// Draws one shoreline segment as a falloff from 1 on the segment to 0 at the distance field's range.
// Max blending keeps the nearest segment.
#import pipeline/frame.wgsl
#import pipeline/rectangle.wgsl

struct VertexOutput {
    @builtin(position) clip: vec4f,
    // In units of the range. x: along the segment from its midpoint. y: across it. z: half its length.
    @location(0) segment_coord: vec3f,
    @location(1) channel_mask: vec4f,
}

@vertex
fn vertex_main(@location(0) segment: vec4f, @location(1) channel_mask: vec4f, @builtin(vertex_index) index: u32) -> VertexOutput {
    let range = frame.reflection.shore_transform.w * frame.reflection.shore_transform.z;
    let half_length = distance(segment.xy, segment.zw) / 2.0;
    let tangent = select(vec2(1.0, 0.0), (segment.zw - segment.xy) / (2.0 * half_length), half_length > 1e-9);
    let corner = (get_unit_corner(index) * 2.0 - 1.0) * vec2(half_length + range, range);
    let uv = (segment.xy + segment.zw) / 2.0 + tangent * corner.x + vec2(-tangent.y, tangent.x) * corner.y;
    return VertexOutput(clip_from_uv(uv, 0.0), vec3(corner, half_length) / range, channel_mask);
}

@fragment
fn fragment_main(in: VertexOutput) -> @location(0) vec4f {
    let coord = in.segment_coord;
    return in.channel_mask * (1.0 - length(vec2(max(abs(coord.x) - coord.z, 0.0), coord.y)));
}
