// Fog for programs other than the forward one.
#if DISTANCE_FOG || HEIGHT_FOG
#import techniques/fog/fog.wgsl

#implements fog
fn write_fog_sample(result: ptr<function, vec4f>, position: vec3f) {
    *result = evaluate_fog(position, get_fog_terms(position));
}
#endif
