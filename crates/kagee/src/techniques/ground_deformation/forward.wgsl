// The ground deformation stages of the forward program; see `map.rs`.
#if DENTS || DENT_VERTICES || DENT_PLANE
#binding view deformation_map: texture_2d<f32>
#binding view deformation_sampler: sampler

struct DeformationSample {
    // The fraction of the full depth, and its gradient along x and z.
    depth: f32,
    gradient: vec2f,
    // The same fraction, falling to 0 at the edge of the near window, beyond which there are no patches.
    patch_depth: f32,
}

// The depth fraction and its gradient in one layer, or zero if that texel belongs to a surface at another `height`.
fn sample_deformation_layer(uv: vec2f, layer: f32, height: f32) -> vec3f {
    let tile_count = vec2(frame.deformation.layer_count, frame.deformation.window_count);
    let texel = textureSampleLevel(deformation_map, deformation_sampler, (uv + vec2(layer, 0.0)) / tile_count, 0.0);
    // The lower edge must match `SAME_SURFACE_DISTANCE` in `ground_index.rs`.
    return texel.xyz * (1.0 - smoothstep(0.25, 0.45, abs(height - frame.deformation.base_height - texel.w)));
}

fn sample_deformation(position: vec3f) -> DeformationSample {
    let near_window = frame.deformation.windows[0];
    let far_window = frame.deformation.windows[1];
    let uvs = (position.xzxz - vec4(near_window.xy, far_window.xy)) * vec4(near_window.zw, far_window.zw);
    let edge_distances = 0.5 - abs(uvs - 0.5);
    let weights = saturate((min(edge_distances.xz, edge_distances.yw) - 0.004) * frame.deformation.edge_sharpness);
    if weights.x + weights.y <= 0.0 {
        return DeformationSample();
    }
    let uv = select(uvs.zw + vec2(0.0, 1.0), uvs.xy, weights.x > 0.0);
    var texel = sample_deformation_layer(uv, 0.0, position.y);
    if frame.deformation.layer_count > 1.0 {
        for (var layer = 1.0; layer < frame.deformation.layer_count; layer += 1.0) {
            let other = sample_deformation_layer(uv, layer, position.y);
            // A stamp's rim has a gradient but no depth.
            let is_deeper = other.x > texel.x || (other.x == texel.x && dot(other.yz, other.yz) > dot(texel.yz, texel.yz));
            texel = select(texel, other, is_deeper);
        }
    }
    let weighted = texel * max(weights.x, weights.y);
    return DeformationSample(weighted.x, weighted.yz, texel.x * weights.x * f32(frame.deformation.patch_vertex_spacing > 0.0));
}
#endif

#if DENT_VERTICES || DENT_PLANE && DENT_PATCH
// Only the clip position moves. Shadows are cast and received by the undeformed ground, so they stay cached.
#implements project
fn displace_deformed_ground(clip: ptr<function, vec4f>, vertex: Vertex) {
    let full_depth = load_floats(vertex.address + INSTANCE_DENTS).w;
#if DENT_PATCH
    *clip -= frame.clip_from_world[1] * (sample_deformation(vertex.position).patch_depth * full_depth);
#else
    *clip -= frame.clip_from_world[1] * (sample_deformation(vertex.position).depth * full_depth);
#endif
}
#endif

#if DENTS || DENT_PLANE
var<private> fragment_deformation: DeformationSample;

#implements geometry
fn load_fragment_deformation(fragment: ptr<function, Fragment>, in: Varyings) {
    fragment_deformation = sample_deformation((*fragment).point.position);
}
#endif

#if DENTS
// The colour (rgb) and the full depth in metres (a).
#varying flat deformation_settings: vec4f

#implements vertex_output
fn write_deformation_settings(out: ptr<function, Varyings>, vertex: Vertex) {
    (*out).deformation_settings = load_floats(vertex.address + INSTANCE_DENTS);
}

// Tints the surface and tilts its normal. A ramp with few bands would show no shape on most slopes, and baked or unlit
// ground on none, so the sunlight that a slope loses is also applied as a shadow.
#implements light
fn shade_deformation(fragment: ptr<function, Fragment>, in: Varyings) {
    let deformation = fragment_deformation;
    let settings = in.deformation_settings;
    let normal = (*fragment).surface.normal;
    let upward_weight = smoothstep(0.1, 0.4, normal.y);
    (*fragment).surface.albedo *= mix(vec3(1.0), settings.rgb, deformation.depth * upward_weight);
    // Slopes that are narrower than a pixel would alias.
    let detail_weight = saturate(2.0 - pixel_metres / (0.5 * settings.a + 1e-6));
    let tilt = vec3(deformation.gradient.x, 0.0, deformation.gradient.y) * (settings.a * upward_weight * detail_weight * normal.y);
    let tilted_length = length(normal + tilt);
    (*fragment).surface.normal = (normal + tilt) / tilted_length;
#if DENT_RELIEF
    let light_loss = -dot(tilt, frame.to_sun) / tilted_length / max(dot(normal, frame.to_sun), 0.3);
#if TOON || BAKED_LIGHTING
    // Ambient occlusion at the bottom of a steep slope, in any direction. It is what makes a footprint visible.
    let occlusion = (1.0 - 1.0 / tilted_length) * min(deformation.depth * 2.5, 1.0) * 0.75;
    let sun_fraction = 1.0 - saturate(light_loss * 1.4);
    let shadow_coverage = 1.0 - sun_fraction * sun_fraction * (1.0 - saturate(occlusion));
#else
    // Only slopes are shaded, so that the bottom has exactly the configured colour.
    let shadow_coverage = smoothstep(0.22, 0.8, light_loss);
#endif
    (*fragment).light.shadow = min((*fragment).light.shadow, mix(vec3(1.0), frame.shadow_color, shadow_coverage));
#endif
}
#endif

#if DENT_PLANE && !DENT_PATCH && !REFLECTED
#implements opacity
fn discard_patched_fragments(fragment: ptr<function, Fragment>, in: Varyings) {
    if fragment_deformation.patch_depth > 0.002 {
        discard;
    }
}
#endif
