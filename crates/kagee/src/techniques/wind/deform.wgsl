// Displaces a vertex by its phase's texel of a sway table; see `table.rs`.
#if SWAY
#import pipeline/frame.wgsl

#if GUSTS
// From 0 to 1. A gust rises quickly, decays slowly, and varies in strength along its front.
fn get_gust_strength(ground_position: vec2f, gusts_per_metre: vec2f, gust_phase: f32) -> f32 {
    let lateral = dot(ground_position, vec2(-gusts_per_metre.y, gusts_per_metre.x));
    let phase = dot(ground_position, gusts_per_metre) - gust_phase + 0.12 * sin(lateral * 4.1) + 0.04 * sin(lateral * 11.3);
    let fraction = fract(phase);
    // 97 cycles in 256 gusts, so that the phase wraps without a discontinuity.
    let strength = 0.7 + 0.3 * sin(floor(phase) * (6.2831853 * 97.0 / 256.0) + lateral * 2.7);
    return smoothstep(0.25, 0.75, fraction) * (1.0 - smoothstep(0.75, 1.0, fraction)) * strength;
}
#endif

#if BEND
// A vector of length at most 1, away from the actors near `ground_position`; see `colliders.rs`. `y_range` is the
// plant's base and top, and `grid` is the collider grid's header.
fn get_bend_direction(ground_position: vec2f, y_range: vec2f, radius: f32, grid: vec3u, is_2d: bool) -> vec2f {
    var sum = vec2(0.0);
    if grid.y == 0u {
        return sum;
    }
    let cell = vec2u(vec2i(floor(ground_position * bitcast<f32>(grid.z)))) & vec2(grid.y - 1u);
    let cell_index = cell.y * grid.y + cell.x;
    let cell_pair = load_texel(grid.x + cell_index / 2u);
    let list = select(cell_pair.xy, cell_pair.zw, (cell_index & 1u) != 0u);
    for (var i = 0u; i < list.y; i++) {
        let collider = load_floats(list.x + i);
        let offset = (ground_position - collider.xy) / radius;
        let overlap = min(y_range.y, collider.w) - max(y_range.x, collider.z);
        let weight = select(saturate(overlap * 3.0 / max(min(y_range.y - y_range.x, collider.w - collider.z), 1e-3)), 1.0, is_2d);
        sum += offset / max(length(offset), 0.15) * (1.0 - smoothstep(0.3, 1.0, length(offset))) * weight;
    }
    return sum / max(length(sum), 1.0);
}
#endif

fn get_sway_displacement(vertex: Vertex) -> vec3f {
#if SPRITE
    // In a 2D scene, sprites with and without sway share draws.
    if (vertex.sprite.w & SPRITE_ANIMATED_VERTICES) == 0u {
        return vec3(0.0);
    }
#endif
    let field = load_texel(vertex.address + INSTANCE_SWAY);
    let inverse_height = bitcast<f32>(field.w);
    let height_above_base = vertex.position.y - vertex.origin.y - bitcast<f32>(field.z);
#if SPRITE
    // A quad extends beyond its frame and must shear as the frame does, so the weight is unclamped. All four
    // vertices sample gusts and colliders at one point.
    let weight = height_above_base * inverse_height;
    let world_position = vertex.origin + frame.eye;
#else
    let weight = select(saturate(height_above_base * inverse_height), vertex.sway_weight, vertex.sway_weight >= 0.0);
    let world_position = vertex.position + frame.eye;
#endif
    var displacement = load_floats(field.x).xyz;
#if GUSTS || BEND
    let header = load_floats(field.y + 1u);
    let is_2d = header.z != 0.0;
    let ground_position = select(world_position.xz, world_position.xy, is_2d);
#endif
#if GUSTS
    let gusts = load_floats(field.y);
    displacement += gusts.xyz * get_gust_strength(ground_position, header.xy, gusts.w);
#endif
#if BEND
    if header.w > 0.0 && inverse_height > 0.0 {
        let bend_words = load_texel(field.y + 2u);
        let height = 1.0 / inverse_height;
        let base = vertex.position.y + frame.eye.y - height_above_base;
        let bend = get_bend_direction(ground_position, vec2(base, base + height), header.w, bend_words.yzw, is_2d)
            * min(bitcast<f32>(bend_words.x), 0.85 * height);
        // A stalk keeps its length, so its top moves down as it bends.
        let height_loss = height - sqrt(max(height * height - dot(bend, bend), 0.0));
        displacement += vec3(bend.x, -height_loss, select(bend.y, 0.0, is_2d));
    }
#endif
    return displacement * weight;
}

#implements displace
fn apply_sway(vertex: ptr<function, Vertex>) {
    (*vertex).position += get_sway_displacement(*vertex);
}
#endif
