// Parts that show through hair, and the mask that splits one mesh into parts and hair. See `mod.rs`.
#if DEPTH_OFFSET && !OUTLINE && !FRINGE_OFFSET
#implements project
fn offset_part_depth(clip: ptr<function, vec4f>, vertex: Vertex) {
    *clip = project_with_depth_offset(vertex.position, load_floats(vertex.address + INSTANCE_SHOW_THROUGH).w);
}
#endif

#if HEAD_MASK
#binding primitive head_mask: texture_2d<f32>
#binding primitive head_mask_sampler: sampler

#implements coverage
fn apply_head_mask(fragment: ptr<function, Fragment>, in: Varyings) {
    let mask = textureSample(head_mask, head_mask_sampler, (*fragment).point.uvs.xy);
    let is_part = mask.r * mask.a > 0.5;
    let is_hair = mask.g * mask.a > 0.5 && !is_part;
#if HEAD_MASK_PART
    let is_drawn = is_part;
#endif
#if HEAD_MASK_HAIR && !HEAD_MASK_PART
    let is_drawn = is_hair;
#endif
#if !HEAD_MASK_HAIR && !HEAD_MASK_PART
    let is_drawn = !is_part && !is_hair;
#endif
    if !is_drawn {
        discard;
    }
}
#endif

#if OPAQUE_TEXELS && SOFT_ALPHA
#implements coverage
fn discard_soft_texels(fragment: ptr<function, Fragment>, in: Varyings) {
    if (*fragment).alpha < 0.9 {
        discard;
    }
}
#endif

#if OVER_HAIR
#varying opacity_over_hair: f32

#implements vertex_output
fn write_over_hair_varyings(out: ptr<function, Varyings>, vertex: Vertex) {
    let texel = load_texel(vertex.address + INSTANCE_SHOW_THROUGH);
    let color = unpack_color(texel.xy);
    let n_dot_v = dot(normalize(vertex.normal + 1e-20), get_view_direction(vertex.position));
    // A flash with an alpha of 1 replaces the part's colour.
    (*out).flash = select((*out).flash, color, color.a > 0.0);
    (*out).opacity_over_hair = bitcast<f32>(texel.z) * mix(1.0, smoothstep(0.2, 0.7, n_dot_v), bitcast<f32>(texel.w));
}

#implements opacity
fn apply_opacity_over_hair(fragment: ptr<function, Fragment>, in: Varyings) {
#if SHARP_ALPHA
    (*fragment).alpha = saturate((*fragment).alpha * 3.0 - 0.3);
#endif
    (*fragment).alpha *= in.opacity_over_hair;
}
#endif
