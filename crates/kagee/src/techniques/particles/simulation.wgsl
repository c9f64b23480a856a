// The state of a particle, as a function of its index and its age.
#import pipeline/frame.wgsl

// Must match `LayerFlags` in `system.rs`.
const LAYER_REPEATS = 1u;
const LAYER_LANDS = 2u;
const LAYER_ADDITIVE = 4u;
const LAYER_LIT = 8u;
const LAYER_WEATHER = 16u;
const LAYER_LINEAR_FILTER = 32u;
const TAU = 6.2831853;
// In seconds. Must match `weather.rs`.
const FLUTTER_PERIOD = 128.0;

struct ParticleChunk {
    // xyz: the emitter's position, or the corner of a weather cell. w: the scale.
    @location(0) origin: vec4f,
    // The emitter's quaternion. For weather: the cell size, the focus distance, and the near and far depths.
    @location(1) space: vec4f,
    // The age, the seconds since the emitter stopped, the floor height, and the stride between particle indices. For
    // weather: the time (x) and the particle count (w).
    @location(2) clock: vec4f,
    // The layer's address, the first particle's index, the seed, and the cycle of a stream. For weather, w is 1 if
    // roofs stop it.
    @location(3) words: vec4u,
}

// See `system.rs`. In the data texture it is followed by its colours and then by its sprite frames.
struct ParticleLayer {
    offset_count: vec4f,
    area_duration: vec4f,
    velocity_drag: vec4f,
    spread_flutter: vec4f,
    gravity_variation: vec4f,
    lifetime_size: vec4f,
    fade_softness_lumps: vec4f,
    spin_defocus_colors: vec4f,
    shade_flags_frames: vec4u,
}

const LAYER_COLORS_OFFSET = 9u;
const LAYER_FRAMES_OFFSET = 11u;

fn load_layer(address: u32) -> ParticleLayer {
    return ParticleLayer(
        load_floats(address), load_floats(address + 1u), load_floats(address + 2u), load_floats(address + 3u),
        load_floats(address + 4u), load_floats(address + 5u), load_floats(address + 6u), load_floats(address + 7u),
        load_texel(address + 8u),
    );
}

struct Particle {
    position: vec3f,
    // Its age as a fraction of its lifetime.
    progress: f32,
    age: f32,
    // 0 when it is not alive.
    alpha: f32,
    size_scale: f32,
    // The radius that defocus adds, as a fraction of the viewport height.
    blur: f32,
    random: vec4f,
}

// Four uniform random numbers from 0 to 1.
fn get_random(seed: u32, index: u32, stream: u32) -> vec4f {
    var bits = vec4(seed + stream * 0x9e3779b9u) + index * 0x85ebca6bu + vec4(0u, 0x68bc21ebu, 0x02e5be93u, 0x967a889bu);
    bits = (bits ^ (bits >> vec4(16u))) * 0x7feb352du;
    bits = (bits ^ (bits >> vec4(15u))) * 0x846ca68bu;
    return vec4f((bits ^ (bits >> vec4(16u))) >> vec4(8u)) / 16777216.0;
}

fn sample_unit_ball(random: vec3f) -> vec3f {
    let y = random.x * 2.0 - 1.0;
    let horizontal = vec2(cos(random.y * TAU), sin(random.y * TAU)) * sqrt(1.0 - y * y);
    return vec3(horizontal.x, y, horizontal.y) * sqrt(random.z);
}

fn rotate_vector(quaternion: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, vector) + quaternion.w * vector);
}

// The distances that a unit initial velocity (x) and a unit gravity (y) give after `age` seconds with linear `drag`.
fn integrate_drag(drag: f32, age: f32) -> vec2f {
    let x = drag * age;
    if x < 0.1 {
        return vec2(1.0 - x / 2.0 + x * x / 6.0, (0.5 - x / 6.0 + x * x / 24.0) * age) * age;
    }
    let velocity_distance = (1.0 - exp(-x)) / drag;
    return vec2(velocity_distance, (age - velocity_distance) / drag);
}

// Each axis completes a whole number of cycles in `FLUTTER_PERIOD`.
fn get_flutter(random: vec4f, time: f32) -> vec3f {
    let cycles = floor(18.0 + 30.0 * fract(random.xyz * 61.0)) * time / FLUTTER_PERIOD + fract(random.yzx * 37.0);
    return sin(fract(cycles) * TAU) * vec3(1.0, 0.35, 1.0);
}

fn simulate_emitted_particle(chunk: ParticleChunk, layer: ParticleLayer, index_in_chunk: u32) -> Particle {
    var out: Particle;
    let flags = layer.shade_flags_frames.z;
    let count = layer.offset_count.w;
    // A stride above 1 selects a subset of the layer; see `budget.rs`.
    let stride = u32(chunk.clock.w);
    var index = chunk.words.y + index_in_chunk * stride;
    if stride > 1u {
        index %= u32(count);
    }
    let seed = chunk.words.z;
    let scale = chunk.origin.w;
    var emission_fraction = (f32(index) + get_random(seed, index, 0u).x) / count;
    // A burst is densest at its start.
    emission_fraction *= select(0.4 + 0.6 * emission_fraction, 1.0, (flags & LAYER_REPEATS) != 0u);
    out.age = chunk.clock.x - emission_fraction * layer.area_duration.w;
    var cycle = chunk.words.w;
    if out.age < 0.0 && cycle > 0u {
        out.age += layer.area_duration.w;
        cycle -= 1u;
    }
    let spawn_random = get_random(seed, index, cycle * 4u + 1u);
    let velocity_random = get_random(seed, index, cycle * 4u + 2u);
    out.random = get_random(seed, index, cycle * 4u + 3u);
    out.progress = out.age / mix(layer.lifetime_size.x, layer.lifetime_size.y, spawn_random.w);
    let fades = saturate(vec2(out.progress + 1e-6, 1.0 - out.progress) / max(layer.fade_softness_lumps.xy, vec2(1e-6)));
    let is_alive = f32(index) < count && out.age >= max(chunk.clock.y, 0.0) && out.progress < 1.0;
    out.alpha = select(0.0, fades.x * fades.y, is_alive);

    let distances = integrate_drag(layer.velocity_drag.w, max(out.age, 0.0));
    let spawn_position = layer.offset_count.xyz + layer.area_duration.xyz * sample_unit_ball(spawn_random.xyz);
    let velocity = layer.velocity_drag.xyz + layer.spread_flutter.xyz * sample_unit_ball(velocity_random.xyz);
    let flutter = get_flutter(out.random, out.age * 2.0) * layer.spread_flutter.w * saturate(out.age * 2.0);
    let offset = rotate_vector(chunk.space, spawn_position + velocity * distances.x) + layer.gravity_variation.xyz * distances.y + flutter;
    out.position = chunk.origin.xyz + offset * scale;
    out.size_scale = 1.0;
    if (flags & LAYER_LANDS) != 0u {
        // The fall below the floor becomes a slide along it.
        let size = mix(layer.lifetime_size.z, layer.lifetime_size.w, out.progress) * scale;
        let rest_height = chunk.clock.z + 0.2 * size;
        let slide = 1.0 - exp(min(out.position.y - rest_height, 0.0) / max(1.5 * scale, 1e-6));
        let direction = vec3(cos(velocity_random.w * TAU), 0.0, sin(velocity_random.w * TAU));
        out.position = vec3(out.position.x, max(out.position.y, rest_height), out.position.z) + direction * slide * size * 1.2;
        out.alpha *= 1.0 - slide * slide;
        out.size_scale += 0.4 * slide;
    }
    return out;
}

fn simulate_weather_particle(chunk: ParticleChunk, layer: ParticleLayer, index: u32) -> Particle {
    var out: Particle;
    let spawn_random = get_random(chunk.words.z, index, 0u);
    out.random = get_random(chunk.words.z, index, 1u);
    let flutter = get_flutter(out.random, chunk.clock.x) * layer.spread_flutter.w * chunk.origin.w;
    out.position = chunk.origin.xyz + spawn_random.xyz * chunk.space.x + flutter;
    out.progress = spawn_random.w;
    out.age = chunk.clock.x;
    out.size_scale = 1.0;
    let depth = dot(frame.viewer - out.position, frame.back);
    let depth_fraction = (depth - chunk.space.z) / (chunk.space.w - chunk.space.z);
    out.alpha = saturate(chunk.clock.w - f32(index)) * smoothstep(0.0, 0.06, depth_fraction) * (1.0 - smoothstep(0.85, 1.0, depth_fraction));
    let relative_depth = mix(chunk.space.y, max(depth / chunk.space.y, 0.01), frame.perspective);
    out.blur = layer.spin_defocus_colors.y * 0.004 * max(1.0 / relative_depth - 1.5, 0.0);
    return out;
}
