// Wobbles, and looks as if light passed through it.
var<uniform> reach = 0.09;
var<uniform> core = vec3(0.75, 1.0, 0.45);

fn vertex(v: Vertex) -> Vertex {
    var out = v;
    let height = v.local.y + 0.5;
    let phase = height * 9.0 - time * 5.0;
    let swell = reach * sqrt(height);
    out.position += v.normal * swell * sin(phase);
    out.normal.y -= (1.0 - v.normal.y * v.normal.y) * swell * 9.0 * cos(phase);
    return out;
}

fn lighting(s: Surface, light: Light) -> vec3f {
    let through = above(0.35, dot(s.normal, normalize(s.view - light.to_sun * 1.2)));
    return mix(toon(s, light), core * light.color, through * 0.55);
}
