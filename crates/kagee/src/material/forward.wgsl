// The forward program: a mesh's surface or outline as the camera sees it, or only the depth of either.
//
// Fragment stages of the `forward` extension point, each `(fragment: ptr<function, Fragment>, in: Varyings)`:
//   geometry     `point` is set; before the material's surface
//   surface      `surface` is set
//   light        edits `light`; not run for unlit outlines
//   radiance     `color` is the material's lighting; sets `point_light`
//   reflection   before the flash; not run for outlines
//   composite    after the flash and the outline colour
//   coverage     `alpha` is the surface's; may discard; before the alpha test
//   opacity      `alpha` is final; the last change to `color` and `alpha`
#import material/forward_vertex.wgsl
#if SPARKLE
#import material/sparkle.wgsl
#endif
#extensions forward

struct Fragment {
    point: SurfacePoint,
    surface: Surface,
    light: Light,
    color: vec3f,
    alpha: f32,
    // The light that point lights add to this fragment.
    point_light: vec3f,
}

#if !OUTLINE || LIT_OUTLINE
fn compute_lighting(fragment: ptr<function, Fragment>, in: Varyings) {
    (*fragment).light = Light(frame.to_sun, frame.sun_color, frame.ambient, vec3(1.0), 0.0);
#stage light(fragment, in)
#if FACETED && NORMALS && TOON
    facet_tone = in.facet_tone;
#endif
#if LIGHTING_HOOK
    (*fragment).color = call_lighting_hook((*fragment).surface, (*fragment).light, in);
#else
    (*fragment).color = compute_material_lighting((*fragment).surface, (*fragment).light);
#endif
#stage radiance(fragment, in)
#if SPARKLE
    let incident_light = (*fragment).light.color * (*fragment).light.shadow + (*fragment).point_light;
    (*fragment).color += compute_sparkle((*fragment).surface) * incident_light;
#endif
}
#endif

// Discards the fragments that this draw does not cover, and sets the alpha of the rest. Each `discard` is
// conditionally compiled, as one that never runs can still disable the early depth test.
fn compute_opacity(fragment: ptr<function, Fragment>, in: Varyings) {
    let surface_alpha = (*fragment).surface.alpha;
    (*fragment).alpha = surface_alpha;
#stage coverage(fragment, in)
#if DEPTH_ALPHA_TEST && NO_COLOR
    // At opacity o, a texel of alpha a has the error (1 − a) o if it writes depth, and a o (1 − o) if not.
    if surface_alpha < in.opacity / (2.0 - in.opacity) {
        discard;
    }
#endif
#if DEPTH_WRITE
    if surface_alpha < 0.004 {
        discard;
    }
#endif
#if OPAQUE_TEXELS_ONLY
    if surface_alpha < 0.995 {
        discard;
    }
#endif
#if COVERAGE_ONLY && SOFT_ALPHA
    if (*fragment).alpha < 0.1 {
        discard;
    }
#endif
    (*fragment).alpha = apply_alpha_test((*fragment).alpha, in);
#if !TRANSLUCENT && !ALPHA_TO_COVERAGE
    (*fragment).alpha = 1.0;
#endif
#if OUTLINE
    (*fragment).alpha *= material.outline_color.a;
#endif
#stage opacity(fragment, in)
}

@fragment
fn fragment_main(packed_varyings: PackedVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let in = unpack_varyings(packed_varyings);
    pixel_metres = frame.metres_per_pixel / in.clip.w;
#if PIXEL_GRID
    sprite_corner_pixel = in.sprite_corner_pixel;
    sprite_fragment_pixel = in.clip.xy;
#endif
    var fragment: Fragment;
    fragment.point = get_surface_point(in, is_front);
#stage geometry(&fragment, in)
    fragment.surface = get_surface(in, fragment.point);
#stage surface(&fragment, in)
#if !OUTLINE || LIT_OUTLINE
    compute_lighting(&fragment, in);
#else
    fragment.color = vec3(1.0);
#endif
#if !OUTLINE
#stage reflection(&fragment, in)
    fragment.color = mix(fragment.color, in.flash.rgb, in.flash.a);
#endif
#if OUTLINE && MTOON_MATERIAL
    fragment.color = apply_color_override(material.outline_color.rgb, OUTLINE_KEY) * mix(vec3(1.0), fragment.color, mtoon.outline_lighting);
#endif
#if OUTLINE && !MTOON_MATERIAL
    fragment.color = material.outline_color.rgb;
#endif
#stage composite(&fragment, in)
    compute_opacity(&fragment, in);
#if ALPHA_TO_COVERAGE
    return vec4(encode_output(fragment.color, 1.0).rgb, fragment.alpha);
#endif
#if ADD && !ALPHA_TO_COVERAGE
    return vec4(encode_output(fragment.color, fragment.alpha).rgb, 0.0);
#endif
#if !ADD && !ALPHA_TO_COVERAGE
    return encode_output(fragment.color, fragment.alpha);
#endif
}
