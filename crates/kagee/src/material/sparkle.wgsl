// Glints on snow. Each cell of a grid on the ground has one, which twinkles with time and does not depend on
// the camera. A glint smaller than a pixel is dimmed instead of shrunk, so that it does not alias in motion.
#import pipeline/frame.wgsl
#import material/surface.wgsl

fn hash_sparkle_cell(cell: vec2i) -> vec4f {
    var bits = (bitcast<u32>(cell.x) * 0x9e3779b1u) ^ (bitcast<u32>(cell.y) * 0x85ebca77u);
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    return vec4f((vec4(bits ^ (bits >> 16u)) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u)) / 255.0;
}

// The radiance of the glint at `surface`, in full sunlight.
fn compute_sparkle(surface: Surface) -> vec3f {
#if SCENE_2D
    let ground = vec4(surface.position.xy, frame.eye.xy) * material.sparkle.w;
    let slope_fade = 1.0;
#else
    let ground = vec4(surface.position.xz, frame.eye.xz) * material.sparkle.w;
    let slope_fade = smoothstep(0.55, 0.8, surface.normal.y);
#endif
    let ddx = dpdx(ground.xy);
    let ddy = dpdy(ground.xy);
    let grid_position = ground.xy + fract(ground.zw);
    let noise = hash_sparkle_cell(vec2i(floor(grid_position)) + vec2i(floor(ground.zw)));
    let offset = fract(grid_position) - 0.2 - 0.6 * noise.xy;
    // The offset in pixels, so that a glint is round at any viewing angle.
    let area = max(abs(ddx.x * ddy.y - ddx.y * ddy.x), 1e-12);
    let pixels = abs(vec2(offset.x * ddy.y - offset.y * ddy.x, ddx.x * offset.y - ddx.y * offset.x)) / area;
    let true_radius = material.sparkle_size * (0.6 + 0.4 * noise.z) / max(pixel_metres, 1e-9);
    let radius = max(true_radius, 1.5);
    let arms = pixels / radius;
    let star = saturate(1.0 - length(arms) - saturate(radius * 0.5 - 1.0) * 2.0 * sqrt(arms.x * arms.y));
    let twinkle = saturate(sin(frame.time * (0.8 + 1.6 * noise.z) + noise.w * 6.2832) * 1.4 - 0.1);
    // Glints fade out at the distance where the cell border would clip them.
    let distance_fade = 1.0 - smoothstep(0.2, 0.4, radius * max(length(ddx), length(ddy)));
    let albedo_fade = smoothstep(0.35, 0.7, min(surface.albedo.r, min(surface.albedo.g, surface.albedo.b)));
    return material.sparkle.rgb * (1.5 * star * twinkle * distance_fade * slope_fade * albedo_fade * true_radius / radius);
}
