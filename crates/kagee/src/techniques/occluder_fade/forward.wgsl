// Fades an occluder. An opaque one is drawn in two parts, each of which discards the other's fragments.
#if OCCLUDER_FADE
#import techniques/occluder_fade/cutouts.wgsl

var<private> occluder_opacity: f32;

#if BILLBOARD_TILT && !SHADOWS
// The cutout must be round on screen, where the billboard is tilted.
#implements vertex_output
fn write_displayed_position(out: ptr<function, Varyings>, vertex: Vertex) {
    (*out).position = vertex.display_position;
}
#endif

#implements coverage
fn discard_other_occluder_part(fragment: ptr<function, Fragment>, in: Varyings) {
    occluder_opacity = get_occluder_opacity(in.position, in.payload);
#if OCCLUDER_OPAQUE_PART
    if occluder_opacity < 1.0 {
        discard;
    }
#endif
#if OCCLUDER_FADED_PART
    if occluder_opacity >= 1.0 {
        discard;
    }
#endif
}

#implements opacity
fn apply_occluder_opacity(fragment: ptr<function, Fragment>, in: Varyings) {
    (*fragment).alpha *= occluder_opacity;
}
#endif
