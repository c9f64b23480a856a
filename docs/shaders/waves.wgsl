// Rings that spread over a `plane`, and make a pool of it. With `mirror`, they bend its reflection.
var<uniform> reach = 0.02;
var<uniform> subdivisions = 48;
var<uniform> crest = vec3(0.85, 0.97, 1.0);

fn phase(local: vec3f) -> f32 {
    return length(local.xz) * 42.0 - time * 3.0;
}

fn vertex(v: Vertex) -> Vertex {
    var out = v;
    out.position.y += reach * sin(phase(v.local)) * saturate(1.0 - 2.0 * length(v.local.xz));
    return out;
}

fn surface(s: Surface) -> Surface {
    let from_middle = length(s.local.xz) + 0.03 * noise(s.local * 9.0);
    let foam = max(above(1.25, sin(phase(s.local)) + 0.6 * noise(s.local * 14.0)), above(0.475, from_middle));
    if from_middle > 0.5 {
        discard;
    }
    var out = s;
    out.albedo = mix(s.albedo, crest, foam);
    return out;
}
