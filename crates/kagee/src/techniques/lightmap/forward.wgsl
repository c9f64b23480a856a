// Baked light in the forward program: a lightmap texture, or one colour for each vertex.
#if BAKED_VERTICES
#implements vertex_output
fn apply_baked_vertex_light(out: ptr<function, Varyings>, vertex: Vertex) {
    let address = load_texel(vertex.address + INSTANCE_LINKS).w;
    let encoded = unpack4x8unorm(load_texel(address + vertex.index / 4u)[vertex.index % 4u]).rgb;
    (*out).color *= vec4(encoded * encoded, 1.0);
}
#endif

#if LIGHTMAP
#binding primitive lightmap_texture: texture_2d<f32>
#binding primitive lightmap_sampler: sampler
#varying centroid lightmap_uv: vec2f

#implements vertex_output
fn write_lightmap_uv(out: ptr<function, Varyings>, vertex: Vertex) {
    let scale_offset = load_floats(vertex.address + INSTANCE_RECT);
#if LIGHTMAP_TOP_DOWN
    (*out).lightmap_uv = (vertex.position.xz - vertex.origin.xz) * scale_offset.xy + scale_offset.zw;
#else
    (*out).lightmap_uv = vertex.uvs.zw * scale_offset.xy + scale_offset.zw;
#endif
}

#implements light
fn apply_lightmap(fragment: ptr<function, Fragment>, in: Varyings) {
    let texel = textureSample(lightmap_texture, lightmap_sampler, in.lightmap_uv);
    var light = texel.rgb;
#if LIGHTMAP_SQRT
    light *= light;
#endif
#if LIGHTMAP_RGBM
    light *= texel.a * 5.0;
#endif
    (*fragment).light.shadow = light;
}
#endif
