// Addressing of the light grid; see `grid.rs`.
#import pipeline/frame.wgsl

const POINT_LIGHT_TEXELS = 3u;

// Lights and occluders are evaluated with y up. A 2D scene is a ground plane seen from above, with everything on it.
fn to_light_space(position: vec3f) -> vec3f {
#if SCENE_2D
    return vec3(position.x, 0.0, position.y);
#else
    return position;
#endif
}

// The offset in the grid of the cell that contains the light-space `point`.
fn get_light_cell_index(point: vec3f) -> u32 {
    let size = frame.point_lights.grid_size;
    let cell = vec2u(vec2i(floor(point.xz * frame.point_lights.cells_per_metre + frame.point_lights.eye_cell))) & vec2(size - 1u);
    return cell.y * size + cell.x;
}
