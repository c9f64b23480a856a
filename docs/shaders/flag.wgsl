// A flag in the wind, for a `quad` whose pole is at its left edge.
var<uniform> reach = 0.25;
var<uniform> subdivisions = 24;
var<uniform> speed = 4.0;
var<uniform> emblem = vec3(1.0, 0.9, 0.85);

fn vertex(v: Vertex) -> Vertex {
    var out = v;
    let phase = v.uv.x * 9.0 + v.uv.y * 2.5 - time * speed;
    out.position += v.normal * reach * v.uv.x * sin(phase);
    // The normal leans against the slope, so that each fold has a lit and a dark side.
    let along = cross(vec3(0.0, 1.0, 0.0), v.normal);
    out.normal -= along * reach * (sin(phase) + 9.0 * v.uv.x * cos(phase));
    return out;
}

fn surface(s: Surface) -> Surface {
    var out = s;
    // A flower of five petals.
    let from_middle = (s.uv - vec2(0.4, 0.5)) * vec2(1.5, 1.0);
    let petal = 0.14 + 0.2 * sqrt(abs(cos(atan2(from_middle.x, -from_middle.y) * 2.5)));
    out.albedo = mix(s.albedo, emblem, above(0.0, petal - length(from_middle)) * above(0.07, length(from_middle)));
    return out;
}
