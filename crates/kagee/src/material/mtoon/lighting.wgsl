// MToon's lighting: `mix(shade, albedo, lit) × sun + albedo × ambient + rim + emission`.
#import material/mtoon/material.wgsl
#import material/surface.wgsl

fn compute_mtoon_lighting(surface: Surface, light: Light) -> vec3f {
    var shading = dot(surface.normal, light.to_sun) + mtoon.shift;
#if SHIFT_TEXTURE
    let shift_uv = transform_uv(surface.uvs, mtoon.uv_transforms[SHIFT_SLOT]);
    shading += textureSample(shift_texture, shift_sampler, shift_uv).r * mtoon.shift_scale;
#endif
    // The transition is at least a pixel wide, which anti-aliases the hardest edge.
    let lit = saturate(shading / max(mtoon.feather, max(get_footprint(shading), 1e-6)) + 0.5);
#if SHADE_PAINTED
    var shade = apply_color_override(mtoon.shade, SHADE_KEY) * surface.textured_tint;
#else
    var shade = apply_color_override(mtoon.shade, SHADE_KEY) * surface.tint;
#endif
#if SHADE_TEXTURE
    shade *= textureSample(shade_texture, shade_sampler, transform_uv(surface.uvs, mtoon.uv_transforms[SHADE_SLOT])).rgb;
#endif
    var direct = mix(shade, surface.albedo, lit * (1.0 - light.coverage));
#if SHADOWS
    // Many avatars have a shade colour barely darker than their albedo, and would stay bright in a cast shadow.
    direct = min(direct, max(shade, surface.albedo) * light.shadow);
#endif
    var color = direct * light.color + surface.albedo * light.ambient + surface.emission;
#if MTOON_RIM || MATCAP
    color += compute_mtoon_rim(surface) * mix(vec3(1.0), light.color * light.shadow + light.ambient, mtoon.rim_lighting);
#endif
    return color;
}

#if MTOON_RIM || MATCAP
fn compute_mtoon_rim(surface: Surface) -> vec3f {
    let view = get_view_direction(surface.position);
    var rim = vec3(0.0);
#if MTOON_RIM
    let fresnel = saturate(1.0 - dot(surface.normal, view) + mtoon.rim_lift);
    rim += apply_color_override(mtoon.rim, RIM_KEY) * select(0.0, pow(fresnel, mtoon.rim_power), fresnel > 0.0);
#endif
#if MATCAP
    // The bias defines a right axis for a view from directly above.
    let right = normalize(vec3(view.z, 0.0, -view.x) + frame.right * 1e-6);
    let sphere_uv = vec2(dot(right, surface.normal), -dot(cross(view, right), surface.normal)) * 0.495 + 0.5;
    let matcap_uv = transform_uv_without_override(sphere_uv.xyxy, mtoon.uv_transforms[MATCAP_SLOT]);
    rim += apply_color_override(mtoon.matcap, MATCAP_KEY) * textureSample(matcap_texture, matcap_sampler, matcap_uv).rgb;
#endif
#if RIM_TEXTURE
    rim *= textureSample(rim_texture, rim_sampler, transform_uv(surface.uvs, mtoon.uv_transforms[RIM_SLOT])).rgb;
#endif
    return rim;
}
#endif
