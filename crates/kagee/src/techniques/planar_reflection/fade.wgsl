// Fades a reflection with the distance from its mirror.
#if REFLECTED
#import pipeline/frame.wgsl

#implements reflection_opacity
fn apply_reflection_fade(opacity: ptr<function, f32>, position: vec3f) {
    *opacity *= 1.0 - smoothstep(0.0, 1.0, dot(frame.reflection.fade_plane, vec4(position, 1.0)));
}
#endif
