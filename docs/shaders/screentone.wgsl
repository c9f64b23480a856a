// Shade as a manga's screentone: dots of ink that grow as the light fails, in cast shadows too.
var<uniform> spacing = 6.0;
var<uniform> ink = vec3(0.12, 0.08, 0.25);

fn lighting(s: Surface, light: Light) -> vec3f {
    let sunlit = smoothstep(-0.5, 0.8, dot(s.normal, light.to_sun)) * (1.0 - 0.8 * light.coverage);
    let grid = vec2(s.pixel.x + s.pixel.y, s.pixel.x - s.pixel.y) / (spacing * sqrt(2.0));
    let radius = sqrt(1.0 - sunlit) * 0.55;
    let inked = saturate((radius - length(fract(grid) - 0.5)) * spacing + 0.5) * saturate(radius * spacing - 0.5);
    return s.albedo * mix(light.color, ink, inked) + s.emission;
}
