// The opacity that remains of an occluder in front of revealed objects. `mod.rs` describes the payload.
#import pipeline/frame.wgsl
#binding view occluder_cutouts: CutoutUniform

fn get_occluder_opacity(position: vec3f, payload: u32) -> f32 {
    var opacity = 1.0 - f32(payload >> 24u) / 255.0;
    let ray = get_view_direction(position);
    let list_start = payload & 8191u;
    let list_end = list_start + ((payload >> 13u) & 2047u);
    for (var element = list_start; element < list_end; element++) {
        let index = (occluder_cutouts.lists[element / 16u][element / 4u % 4u] >> (element % 4u * 8u)) & 255u;
        let sphere = occluder_cutouts.cutouts[index * 2u];
        let from_centre = position - sphere.xyz;
        let lead = dot(from_centre, ray);
        var weight = 1.0 - smoothstep(0.6, 1.0, length(from_centre - ray * lead) / sphere.w);
#if OCCLUDER_OPAQUE_PART || OCCLUDER_FADED_PART
        weight *= smoothstep(0.0, 0.4, lead / sphere.w);
#endif
        opacity = min(opacity, mix(1.0, occluder_cutouts.cutouts[index * 2u + 1u].x, weight));
    }
    return opacity;
}
