// The varyings that every mesh program shares, and the surface that they give at a fragment. The camera, shadow
// and post-process passes all use these functions, so they agree on which fragments are discarded.
#import mesh/deform.wgsl
#import material/surface.wgsl
#if HOOKS
#import material/custom/hooks.wgsl
#endif

#if !SHADOW_PASS || ALPHA || TRANSLUCENT
#if VERTEX_COLOR || OUTLINE && OUTLINE_PAINT
#varying color: vec4f
#else
#varying flat color: vec4f
#endif
#endif
#if NEEDS_POSITION || TOON && !NORMALS
#varying position: vec3f
#endif
#if NORMALS
// With MSAA the pixel centre may lie outside a thin triangle, where an extrapolated normal is far off.
#varying centroid normal: vec3f
#endif
#if MAPPED
#varying uvs: vec4f
#endif
#if CUTOUT || DEPTH_ALPHA_TEST || FRAGMENT_HOOKS
// The instance's opacity.
#varying flat opacity: f32
#endif
#if SPRITE
#varying flat sprite: vec4u
#endif
#if FADE
#varying flat payload: u32
#endif
#if MTOON_MATERIAL && OVERRIDE_COLORS || MTOON_MATERIAL && OVERRIDE_UVS
#varying flat override_address: u32
#endif
#if FRAGMENT_HOOKS
#varying mesh_position: vec3f
#varying custom: vec4f
#endif

// Sets the varyings declared above. The caller sets `clip`.
fn write_varyings(vertex: Vertex) -> Varyings {
    var out: Varyings;
#if !SHADOW_PASS || ALPHA || TRANSLUCENT
    out.color = combine_vertex_color(vertex.color, to_working_space(vertex.tint));
#endif
#if NEEDS_POSITION || TOON && !NORMALS
    out.position = vertex.position;
#endif
#if NORMALS
    out.normal = normalize_or_zero(vertex.normal);
#endif
#if MAPPED
    out.uvs = vertex.uvs;
#endif
#if CUTOUT || DEPTH_ALPHA_TEST || FRAGMENT_HOOKS
    out.opacity = vertex.tint.a;
#endif
#if SPRITE
    out.sprite = vertex.sprite;
#endif
#if FADE
    out.payload = vertex.payload;
#endif
#if MTOON_MATERIAL && OVERRIDE_COLORS || MTOON_MATERIAL && OVERRIDE_UVS
    // Outlines sample textures in the vertex stage, so it needs the address too.
    override_address = vertex.address + INSTANCE_OVERRIDE;
    out.override_address = override_address;
#endif
#if FRAGMENT_HOOKS
    out.mesh_position = vertex.mesh_position;
    out.custom = vertex.custom;
#endif
    return out;
}

// The geometry at a fragment. The normal is that of the visible side.
struct SurfacePoint {
    position: vec3f,
    normal: vec3f,
    uvs: vec4f,
}

fn get_surface_point(in: Varyings, is_front: bool) -> SurfacePoint {
    var out = SurfacePoint(vec3(0.0), frame.to_sun, vec4(0.0));
#if NEEDS_POSITION || TOON && !NORMALS
    out.position = in.position;
#if !NORMALS
    out.normal = get_facet_normal(in.position);
#endif
#endif
#if NORMALS
    out.normal = in.normal * inverseSqrt(max(dot(in.normal, in.normal), 1e-12));
#if SPRITE && !BILLBOARD
    out.normal *= select(1.0, -1.0, dot(out.normal, get_view_direction(out.position)) < 0.0);
#endif
#if TWO_SIDED && !SPRITE
    out.normal *= select(-1.0, 1.0, is_front);
#endif
#endif
#if MAPPED
    out.uvs = in.uvs;
#endif
#if SPRITE
    current_sprite = in.sprite;
#endif
#if MTOON_MATERIAL && OVERRIDE_COLORS || MTOON_MATERIAL && OVERRIDE_UVS
    override_address = in.override_address;
#endif
    return out;
}

// The geometric normal of the triangle, on its visible side.
fn get_facet_normal(position: vec3f) -> vec3f {
    let normal = normalize_or_zero(cross(dpdx(position), dpdy(position)));
    return normal * select(1.0, -1.0, dot(normal, get_view_direction(position)) < 0.0);
}

// The material's surface, after its custom surface hook.
fn get_surface(in: Varyings, point: SurfacePoint) -> Surface {
    var color = vec4(1.0);
#if !SHADOW_PASS || ALPHA || TRANSLUCENT
    color = in.color;
#endif
    let surface = get_material_surface(point.position, point.normal, point.uvs, color);
#if SURFACE_HOOK
    return call_surface_hook(surface, in);
#else
    return surface;
#endif
}

// Returns the opacity with which a surface of `alpha` is drawn. A cutout is tested against its own alpha only,
// and then fades uniformly with its instance.
fn apply_alpha_test(alpha: f32, in: Varyings) -> f32 {
#if CUTOUT
#if SPRITE
    let cutoff = 0.5;
#else
    let cutoff = material.alpha_cutoff;
#endif
    // Vertex alpha is not coverage, so a surface that has any keeps the fixed cutoff.
    cutout_minification *= f32(in.color.a >= 0.99 * in.opacity);
    let coverage = get_cutout_coverage(alpha / max(in.opacity, 1e-6), cutoff, in.clip.xy);
    if coverage <= 0.0 {
        discard;
    }
    return coverage * in.opacity;
#else
    return alpha;
#endif
}
