//! A head and its features.
//!
//! Features are thin shapes laid over the skin rather than a texture, so they stay sharp at any size.
//! They are drawn once for each expression, and the differences become the morph targets.

use crate::kit::*;

const HALF_WIDTH: f32 = 0.212;
const HALF_HEIGHT: f32 = 0.208;
const HALF_DEPTH: f32 = 0.198;
const EYE: Vec2 = vec2(0.089, -0.054);
const EYE_HALF_WIDTH: f32 = 0.047;
const LASH: Rgb = hex(0x35203a);

/// What tells one face from another.
pub struct Look {
    pub skin: Rgb,
    pub iris: Rgb,
    pub brows: Rgb,
    /// 1 is wide and young.
    pub eye_height: f32,
    /// Whether the brows are full, and fade out at their edges.
    pub soft_brows: bool,
}

#[derive(Clone, Copy)]
struct Expression {
    blink: f32,
    smile: f32,
}

/// A head with its features, centred on the origin.
pub fn head(look: &Look) -> Mesh {
    let skull = sheet(28, 18, |u, v| {
        let y = -cos(v * 180.0) * HALF_HEIGHT;
        let (radii, forward) = section(y);
        vec3(sin(u * 360.0) * radii.x, y, cos(u * 360.0) * radii.y + forward)
    });

    let skin = skull.paint(|vertex| {
        let cheek =
            (vertex.position.with_x(vertex.position.x.abs()) - on_skin(vec2(0.118, -0.112), 0.0)).length();
        look.skin.lerp(hex(0xff9c98), 0.55 * step(0.062, 0.0, cheek))
    });
    let [mut rest, blink, smile] = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)]
        .map(|(blink, smile)| features(look, Expression { blink, smile }));
    for (index, vertex) in rest.vertices.iter_mut().enumerate() {
        vertex.morphs = [&blink, &smile].map(|shape| shape.vertices[index].position - vertex.position);
    }
    skin.surface(Surface::Face) + rest
}

/// Ears, for hair that leaves them bare.
pub fn ears(look: &Look) -> Mesh {
    let ear = ball(6, 0.04).scaled(0.5, 1.0, 0.8).at(HALF_WIDTH - 0.002, -0.07, 0.03);
    ear.color(look.skin).surface(Surface::Face).paired()
}

/// The head's level cross-section at `y`: its radii along x and z, and how far forward it is.
fn section(y: f32) -> (Vec2, f32) {
    let height = (y / HALF_HEIGHT).clamp(-1.0, 1.0);
    let round = (1.0 - height * height).sqrt();
    let jaw = height.min(0.0);
    // Cheeks stay full down to the mouth, then run in to a small chin.
    let width = round * (1.0 - 0.3 * jaw * jaw * jaw * jaw);
    (vec2(HALF_WIDTH * width, HALF_DEPTH * round), 0.075 * jaw * jaw)
}

/// The point of the face at `place`, as seen from the front, raised by `lift` millimetres.
fn on_skin(place: Vec2, lift: f32) -> Vec3 {
    let (radii, forward) = section(place.y);
    let across = place.x / radii.x;
    let point = place.extend(forward + radii.y * (1.0 - across * across).max(0.0).sqrt());
    point + point.normalize() * lift * 0.001
}

/// A shape on the face, `lift` millimetres up. `edges` gives its lower and upper edge from left (−1) to right (1).
fn patch(columns: usize, rows: usize, lift: f32, edges: impl Fn(f32) -> [Vec2; 2]) -> Mesh {
    let shape = sheet(columns, rows, |u, v| {
        let [low, high] = edges(-cos(u * 180.0));
        on_skin(low.lerp(high, v), lift)
    });
    shape.each(|vertex| vertex.normal = vertex.position.normalize())
}

fn features(look: &Look, expression: Expression) -> Mesh {
    let Expression { blink, smile } = expression;
    let (columns, rows, thick) = if look.soft_brows { (12, 6, 0.0105) } else { (6, 1, 0.0048) };
    let brow = patch(columns, rows, 2.0, |s| {
        let middle =
            vec2(0.094 + s * 0.052, 0.04 + 0.011 * (1.0 - s * s) - 0.003 * s + 0.008 * smile - 0.006 * blink);
        let half = Vec2::Y * thick * (1.0 - s * s).sqrt() * (1.0 - 0.35 * s);
        [middle - half, middle + half]
    });
    let brow = brow.each(|vertex| {
        let body = sin(vertex.uv.y * 180.0) * step(0.0, 0.4, vertex.uv.x) * step(1.1, 0.75, vertex.uv.x);
        vertex.clearness = if look.soft_brows { 1.0 - step(0.0, 0.75, body) } else { 0.0 };
    });
    let mouth = patch(8, 2, 2.0, |s| {
        let lip =
            vec2(s * mix(0.02, 0.029, smile), -0.139 + mix(0.006, 0.005, smile) * s * s + 0.005 * smile);
        [lip - Vec2::Y * mix(0.0038, 0.025, smile) * (1.0 - s * s).sqrt(), lip]
    });
    let nose =
        patch(4, 1, 1.5, |s| [-1.0, 1.0].map(|side| vec2(s * 0.004, -0.103 + side * 0.003 * (1.0 - s * s))));
    eye(look, expression, 1.0)
        + eye(look, expression, -1.0).scaled(-1.0, 1.0, 1.0)
        + brow.color(look.brows).surface(Surface::Eyebrows).paired()
        + (mouth.paint(|vertex| hex(0xe8767a).lerp(hex(0x8c2f42), vertex.uv.y))
            + nose.color(look.skin * hex(0xe0b0a8)))
        .surface(Surface::Mouth)
}

/// The eye on the +X side. `glint` is the side that its glints are on, so that a mirrored eye can match.
fn eye(look: &Look, Expression { blink, smile }: Expression, glint: f32) -> Mesh {
    let tall = look.eye_height;
    // The lids' heights at `s`, from the inner corner (−1) to the outer (1).
    let lids = |s: f32| {
        let arch = (1.0 - s * s).max(0.0);
        let corner = 0.006 + 0.004 * s;
        let low = corner - tall * mix(0.052, 0.036, smile) * (1.0 - s * s * s * s).max(0.0).sqrt();
        let high = corner + tall * 0.038 * mix(arch, arch.sqrt(), 0.7);
        [low, high].map(|lid| mix(lid, corner - 0.016 - 0.016 * arch, blink))
    };
    let place = |s: f32, y: f32| EYE + vec2(s * EYE_HALF_WIDTH, y);
    // An oval that the lids crop.
    let oval = |centre: Vec2, radii: Vec2, rows, lift| {
        patch(8, rows, lift, |across| {
            let s = (centre.x + across * radii.x) / EYE_HALF_WIDTH;
            let ([low, high], half) = (lids(s), radii.y * (1.0 - across * across).max(0.0).sqrt());
            [-half, half].map(|y| place(s, ((centre.y + y) * tall).min(high).max(low)))
        })
    };
    let white = patch(10, 4, 2.0, |s| lids(s).map(|lid| place(s, lid)))
        .paint(|vertex| Rgb::ONE.lerp(hex(0xc4c0e0), step(0.6, 1.0, vertex.uv.y)));
    let middle = vec2(-0.004, -0.002);
    let deep = look.iris * hex(0x404878);
    let iris = oval(middle, vec2(0.035, 0.049), 4, 2.8).color(deep)
        + oval(middle, vec2(0.031, 0.045), 4, 3.3)
            .paint(|vertex| deep.lerp(look.iris, step(0.85, 0.2, vertex.uv.y)))
        + oval(middle - Vec2::Y * 0.027, vec2(0.018, 0.012), 2, 3.7)
            .color(look.iris.lerp(hex(0xf0ffe0), 0.6))
        + oval(middle + Vec2::Y * 0.003, vec2(0.013, 0.021), 2, 4.1).color(deep * 0.5);
    let glints = oval(middle + vec2(-0.013 * glint, 0.018), vec2(0.0105, 0.012), 2, 4.6)
        + oval(middle + vec2(0.016 * glint, -0.017), vec2(0.005, 0.005), 1, 4.6);
    let upper = patch(12, 1, 5.2, |s| {
        let thick = mix(0.0145, 0.008, blink) * step(-1.25, 0.1, s);
        [place(s, lids(s)[1] - 0.001), place(s * 1.1 + 0.06, lids(s)[1] + thick)]
    });
    let flick = |at: f32, tip: Vec2| {
        patch(2, 1, 5.2, move |s| {
            let root = place(at, lids(at)[1] + 0.004);
            [-0.006, 0.006].map(|y| root.lerp(root + tip, (s + 1.0) / 2.0) + Vec2::Y * y * (1.0 - s) / 2.0)
        })
    };
    let lower = patch(5, 1, 4.8, |s| {
        let at = 0.25 + s * 0.5;
        [place(at, lids(at)[0] - 0.003 * (1.0 - s * s)), place(at, lids(at)[0] + 0.0005)]
    });
    let lashes = upper
        + flick(0.98, vec2(0.017, mix(0.008, -0.002, blink)))
        + flick(0.8, vec2(0.018, mix(0.014, -0.008, blink)));
    (white + iris + glints + lashes.color(LASH) + lower.color(hex(0x9c5c64))).surface(Surface::Eyes)
}
