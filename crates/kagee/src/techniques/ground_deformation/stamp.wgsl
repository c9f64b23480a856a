// Draws one stamp into the deformation map; see `map.rs`. With SPRITE, its shape is an image in the atlas.
#import pipeline/rectangle.wgsl

struct StampInstance {
    // In metres from the window's origin.
    @location(0) endpoints: vec4f,
    // The ground's height at each endpoint (xy), and its slope (zw).
    @location(1) ground: vec4f,
    // The remaining fraction of the depth at each endpoint (xy), the radius (z) and the strength (w).
    @location(2) profile: vec4f,
    // The window's origin in the noise (xy), and its extent in metres (zw).
    @location(3) window: vec4f,
    @location(4) texel_size_roughness: vec2f,
    // The packed corner and size.
    @location(5) atlas_rect: vec2u,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    // xy: metres along the stamp from its first endpoint, and across it. zw: the position in the noise.
    @location(0) coordinates: vec4f,
    // The stamp's direction (xy) and length (z).
    @location(1) @interpolate(flat, either) axis: vec3f,
    @location(2) @interpolate(flat, either) ground: vec4f,
    @location(3) @interpolate(flat, either) profile: vec4f,
    @location(4) @interpolate(flat, either) texel_size_roughness: vec2f,
    @location(5) @interpolate(flat, either) atlas_rect: vec2u,
}

struct FragmentOutput {
    @location(0) texel: vec4f,
    @builtin(frag_depth) priority: f32,
}

// In radii. Must match `stamps.rs`.
const RIM_RADIUS = 1.5;
// In metres. Must match `map.rs`.
const NOISE_PERIOD = 64.0;

@vertex
fn vertex_main(stamp: StampInstance, @builtin(vertex_index) index: u32) -> Varyings {
    let stamp_length = distance(stamp.endpoints.xy, stamp.endpoints.zw);
    let direction = select(vec2(1.0, 0.0), (stamp.endpoints.zw - stamp.endpoints.xy) / stamp_length, stamp_length > 1e-5);
    // The extra texels give the ground's height to every texel that a filtered tap of the stamp reads.
#if SPRITE
    let margin = vec2(0.0, stamp.profile.z) + 3.0 * stamp.texel_size_roughness.x;
#else
    let margin = vec2(stamp.profile.z * RIM_RADIUS + 2.0 * stamp.texel_size_roughness.x);
#endif
    let local_position = mix(-margin, margin + vec2(stamp_length, 0.0), get_unit_corner(index));
    let position = stamp.endpoints.xy + direction * local_position.x + vec2(-direction.y, direction.x) * local_position.y;
    let clip = vec4((position / stamp.window.zw * 2.0 - 1.0) * vec2(1.0, -1.0), 0.5, 1.0);
    let coordinates = vec4(local_position, position + stamp.window.xy);
    return Varyings(clip, coordinates, vec3(direction, stamp_length), stamp.ground, stamp.profile, stamp.texel_size_roughness, stamp.atlas_rect);
}

// The gradient of value noise with `frequency` cells in a metre. It fades out before texels are too coarse for it.
fn get_noise_gradient(position: vec2f, frequency: f32, texel_size: f32) -> vec2f {
    let cell = vec2u(vec2i(floor(position * frequency)));
    let period = u32(NOISE_PERIOD * frequency);
    var bits = (((cell.x + vec4(0u, 1u, 0u, 1u)) % period) * 0x9e3779b1u) ^ (((cell.y + vec4(0u, 0u, 1u, 1u)) % period) * 0x85ebca77u);
    bits = (bits ^ (bits >> vec4(15u))) * 0x2c1b3c6du;
    let h = vec4f(bits >> vec4(16u)) / 65535.0;
    let t = fract(position * frequency);
    let eased = t * t * (3.0 - 2.0 * t);
    let differences = vec2(mix(h.y - h.x, h.w - h.z, eased.y), mix(h.z - h.x, h.w - h.y, eased.x));
    return differences * 6.0 * t * (1.0 - t) * saturate(2.0 - 3.0 * frequency * texel_size);
}

#if SPRITE
#binding primitive atlas: texture_2d<f32>

// Filtered manually, because coverage must be 0 beyond the image's edge.
fn sample_coverage(in: Varyings, local_position: vec2f) -> f32 {
    let corner = vec2(in.atlas_rect.x & 0xffffu, in.atlas_rect.x >> 16u);
    let size = vec2f(vec2(in.atlas_rect.y & 0xffffu, in.atlas_rect.y >> 16u));
    let extent = max(vec2(2.0 * in.profile.z, in.axis.z), vec2(1e-6));
    let level = u32(clamp(log2(in.texel_size_roughness.x * max(size.x / extent.x, size.y / extent.y)) + 0.5, 0.0, 3.0));
    let level_size = size / f32(1u << level);
    let position = vec2(in.profile.z - local_position.y, local_position.x) / extent * level_size - 0.5;
    var sum = 0.0;
    for (var i = 0u; i < 4u; i++) {
        let tap = floor(position) + vec2f(vec2(i & 1u, i >> 1u));
        if all(tap >= vec2(0.0)) && all(tap < level_size) {
            let weights = 1.0 - abs(position - tap);
            sum += textureLoad(atlas, (corner >> vec2(level)) + vec2u(tap), i32(level)).a * weights.x * weights.y;
        }
    }
    return sum;
}
#endif

@fragment
fn fragment_main(in: Varyings) -> FragmentOutput {
    let local_position = in.coordinates.xy;
    let radius = in.profile.z;
    let texel_size = in.texel_size_roughness.x;
    let stamp_length = max(in.axis.z, 1e-6);
    let world_from_local = mat2x2(in.axis.xy, vec2(-in.axis.y, in.axis.x));
    let axis_fraction = saturate(local_position.x / stamp_length);
    let axis_offset = world_from_local * (local_position - vec2(axis_fraction * stamp_length, 0.0));
    // A point starts to recover when the flat centre of the actor's shape has passed over it.
    let exit_fraction = saturate((local_position.x + sqrt(max(0.25 * radius * radius - local_position.y * local_position.y, 0.0))) / stamp_length);
    let amplitude = max(mix(in.profile.x, in.profile.y, exit_fraction), 0.0) * in.profile.w;
#if SPRITE
    let depth = sample_coverage(in, local_position);
    let delta = vec2(texel_size * 1.5, 0.0);
    let differences = vec2(
        sample_coverage(in, local_position + delta) - sample_coverage(in, local_position - delta),
        sample_coverage(in, local_position + delta.yx) - sample_coverage(in, local_position - delta.yx),
    );
    var gradient = world_from_local * differences / (2.0 * delta.x);
    let proximity = depth;
    let noise_weight = depth * 0.5;
#else
    // The wall is at least two texels wide, or it would alias.
    let wall_width = max(0.5 * radius, 2.0 * texel_size);
    let axis_distance = sqrt(dot(axis_offset, axis_offset));
    let wall_fraction = saturate((axis_distance - 0.75 * radius) / wall_width + 0.5);
    let depth = 1.0 - wall_fraction * wall_fraction * (3.0 - 2.0 * wall_fraction);
    // The displaced material forms a low rim, which is shaded but has no geometry.
    let rim_fraction = saturate((axis_distance / radius - 0.7) / (RIM_RADIUS - 0.7));
    let rim_height = 4.0 * rim_fraction * (1.0 - rim_fraction);
    // Inside an older stamp only a thin strip at the bottom of the wall is visible, which would alias if it were steep.
    let wall_steepness = 4.0 * wall_fraction * (1.0 - wall_fraction) * smoothstep(0.05, 0.4, wall_fraction);
    // A small stamp displaces little material.
    let rim_slope = rim_height * (1.0 - 2.0 * rim_fraction) * min(radius * 18.0, 1.1 / radius) * saturate(radius / texel_size - 2.0);
    var gradient = -axis_offset / max(axis_distance, 1e-6) * (1.5 * wall_steepness / wall_width + rim_slope);
    let proximity = saturate(1.0 - axis_distance / (radius * RIM_RADIUS + 2.0 * texel_size));
    let noise_weight = max(0.4 * depth + 0.8 * wall_steepness, rim_height * rim_height * min(radius * 3.2, 0.8));
#endif
    // The second octave is rotated to hide the grid. Its matrix has integer entries, so it has the same period.
    let rotation = mat2x2(2.0, 1.0, -1.0, 2.0);
    let noise = get_noise_gradient(in.coordinates.zw, 6.0, texel_size)
        + 0.36 * get_noise_gradient(rotation * in.coordinates.zw + NOISE_PERIOD * 64.0, 6.0, texel_size * 2.2) * rotation;
    gradient += noise * noise_weight * in.texel_size_roughness.y * 7.0;
    let height = mix(in.ground.x, in.ground.y, axis_fraction) + dot(in.ground.zw, axis_offset);
    // Where depths are equal, as between two trails, the nearer and more recent stamp has priority.
    return FragmentOutput(vec4(vec3(depth, gradient) * amplitude, height), 0.001 + amplitude * (0.98 * depth + 0.01 * proximity));
}
