// Draws a mesh's height, seen from above, as depth; see `roof_map.rs`. The payload is the layer's index.
#import material/varyings.wgsl

@vertex
fn vertex_main(in: Attributes) -> PackedVaryings {
    let vertex = deform_vertex(in);
    let height_range = frame.roofs.height_ranges[vertex.payload];
    var out = write_varyings(vertex);
    let uv = (vertex.position.xz - frame.roofs.origin) * frame.roofs.inverse_size;
    out.clip = clip_from_uv(uv, (height_range.x - vertex.position.y) / height_range.y);
    return pack_varyings(out);
}

@fragment
fn fragment_main(packed_varyings: PackedVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
#if ALPHA
    let in = unpack_varyings(packed_varyings);
    // Glass stops weather, but the transparent parts of a texture do not.
    if apply_alpha_test(get_surface(in, get_surface_point(in, is_front)).alpha, in) < 0.02 {
        discard;
    }
#endif
    return vec4(0.0);
}
