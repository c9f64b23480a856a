// Converts a vertex of a patch to the vertex that its plane would have there; see `patches.rs`.
#if DENT_PLANE && DENT_PATCH
// Must match `patches.rs`.
const DENT_PATCH_QUADS = 4u;

// The payload is the patch's cell.
#implements attributes
fn map_patch_to_plane(in: ptr<function, Attributes>) {
    let instance = (*in).instance;
    let rows = load_rows(instance.x);
    let signed_area = rows[0].x * rows[2].z - rows[0].z * rows[2].x;
    // A plane that is mirrored as seen from above needs the opposite winding.
    let local_position = select((*in).position.xz, (*in).position.zx, signed_area < 0.0);
    let grid_position = local_position + vec2f(vec2(instance.y & 0xffffu, instance.y >> 16u) * DENT_PATCH_QUADS);
    let offset = frame.deformation.windows[0].xy + grid_position * frame.deformation.patch_vertex_spacing - (vec2(rows[0].w, rows[2].w) - frame.eye.xz);
    let plane_position = clamp(mat2x2(rows[2].z, -rows[2].x, -rows[0].z, rows[0].x) * offset / signed_area, vec2(-0.5), vec2(0.5));
    (*in).position = vec3(plane_position.x, 0.0, plane_position.y);
#if UVS
    (*in).uvs = plane_position.xyxy + 0.5;
#endif
}
#endif
