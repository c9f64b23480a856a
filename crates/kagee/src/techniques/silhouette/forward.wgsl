// The silhouette's colour and line, and the depth that translucent occluders write. See `mod.rs`.
#if SILHOUETTE_LINE && !SPRITE
// The payload is the angle in which this copy of the mesh is offset. Unlike a hull, copies also line open edges.
#implements project
fn offset_silhouette_copy(clip: ptr<function, vec4f>, vertex: Vertex) {
    let angle = bitcast<f32>(vertex.payload);
    let pixels = vec2(cos(angle), sin(angle)) * load_floats(vertex.address + INSTANCE_SILHOUETTE).z;
    *clip += vec4(pixels * 2.0 / frame.size.xy * (*clip).w, 0.0, 0.0);
}
#endif

#if DEPTH_FROM_SORT_ORDER
#implements project
fn set_depth_from_payload(clip: ptr<function, vec4f>, vertex: Vertex) {
    (*clip).z = bitcast<f32>(vertex.payload) * (*clip).w;
}
#endif

#if MOSTLY_OPAQUE
// Below this opacity an object is recognisable through a surface, and needs no silhouette.
const MIN_OCCLUDER_OPACITY = 0.75;

#implements coverage
fn discard_see_through_fragments(fragment: ptr<function, Fragment>, in: Varyings) {
    if (*fragment).alpha < MIN_OCCLUDER_OPACITY {
        discard;
    }
}
#endif

#if SILHOUETTE
#if SPRITE && SILHOUETTE_LINE
#varying flat silhouette_line_width: f32

// Keeps the fragments that are outside the sprite's shape, but within the line width of it.
#implements coverage
fn discard_outside_silhouette_line(fragment: ptr<function, Fragment>, in: Varyings) {
    let lookup = create_atlas_lookup((*fragment).point.uvs.xy);
    let dilated_alpha = sample_dilated_alpha(lookup, convert_pixels_to_texels(lookup, in.silhouette_line_width));
    if (*fragment).alpha >= 0.1 || dilated_alpha < 0.1 {
        discard;
    }
    (*fragment).alpha = 1.0;
}
#endif

// The draw has no flash, so that varying carries the colour.
#implements vertex_output
fn write_silhouette_varyings(out: ptr<function, Varyings>, vertex: Vertex) {
    let texel = load_texel(vertex.address + INSTANCE_SILHOUETTE);
    (*out).flash = to_working_space(unpack_color(texel.xy));
#if SPRITE && SILHOUETTE_LINE
    (*out).silhouette_line_width = bitcast<f32>(texel.z);
#endif
}

#implements opacity
fn apply_silhouette_color(fragment: ptr<function, Fragment>, in: Varyings) {
    (*fragment).color = in.flash.rgb;
    (*fragment).alpha = in.flash.a;
}
#endif
