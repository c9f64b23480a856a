// Enlarges a sprite's quad by the width of its silhouette's line.
#if SPRITE && SILHOUETTE_LINE
#implements sprite_margin
fn add_silhouette_margin(pixels: ptr<function, f32>, vertex: Vertex) {
    *pixels += load_floats(vertex.address + INSTANCE_SILHOUETTE).z;
}
#endif
