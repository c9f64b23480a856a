// Comic shading: dots that grow as the light fails.
var<uniform> ink = vec3(0.3, 0.25, 0.55);
var<uniform> dots = 16.0;

fn lighting(s: Surface, light: Light) -> vec3f {
    let brightness = (0.5 * dot(s.normal, light.to_sun) + 0.4) * (1.0 - light.coverage);
    let cell = fract(vec2(s.position.x + s.position.y, s.position.x - s.position.y) * dots * 0.5) - 0.5;
    return s.albedo * mix(ink, light.color, above(0.85 - brightness, length(cell)));
}
