#if OCCLUDER_FADE
#import techniques/occluder_fade/cutouts.wgsl

#implements occluder_opacity
fn write_occluder_opacity(result: ptr<function, f32>, position: vec3f, payload: u32) {
    *result = get_occluder_opacity(position, payload);
}
#endif
