// The fog stages of the forward program.
#if DISTANCE_FOG || HEIGHT_FOG
#import techniques/fog/fog.wgsl

#if DISTANCE_FOG
#varying fog_terms: vec2f

#implements vertex_output
fn write_fog_terms(out: ptr<function, Varyings>, vertex: Vertex) {
    (*out).fog_terms = get_fog_terms((*out).position);
}
#endif

#implements composite
fn composite_fog(fragment: ptr<function, Fragment>, in: Varyings) {
#if DISTANCE_FOG
    let terms = in.fog_terms;
#else
    let terms = vec2(0.0);
#endif
    (*fragment).color = apply_fog((*fragment).color, evaluate_fog(in.position, terms));
}
#endif
