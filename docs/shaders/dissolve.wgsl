// Burns a thing away from the top, with a glowing edge.
var<uniform> amount = 0.5;
var<uniform> ember = vec3(1.0, 0.3, 0.02);

fn surface(s: Surface) -> Surface {
    let grain = noise(s.local * 7.0) * 0.7 + noise(s.local * 19.0) * 0.3;
    let left = (0.5 - s.local.y) * 0.55 + grain * 0.45 - amount;
    let burning = 1.0 - above(0.035, left);
    let scorched = 1.0 - above(0.06, left);
    if left < 0.0 {
        discard;
    }
    var out = s;
    out.albedo *= 1.0 - 0.95 * scorched;
    out.emission += ember * burning;
    return out;
}
