//! Hair, as separate tapering locks over a cap, around a head at the origin.

use super::motion::{HEAD, PONYTAIL};
use crate::kit::*;

/// A point `lift` above the scalp, `around` degrees from the face and `down` degrees from the crown.
/// Past the temples, at 90°, hair hangs instead of following the skull.
fn scalp(around: f32, down: f32, lift: f32) -> Vec3 {
    let (radius, hang) = (0.219 + lift, (down - 90.0).max(0.0).to_radians());
    let out = sin(down.min(90.0)) * (1.0 - 0.2 * hang * hang);
    (heading(around) * out * vec3(1.0, 1.0, 0.96) + Vec3::Y * (cos(down.min(90.0)) - hang)) * radius
}

/// A lock: its degrees round from the face, its half width, how far down and aside its tip ends, and its lift.
type Lock = (f32, f32, f32, f32, f32);

/// The point of a lock that is `u` of the way round it and `v` of the way from the crown to its tip.
fn on_lock((around, half, down, sweep, lift): Lock, u: f32, v: f32) -> Vec3 {
    let body = 1.0 - v * v * v * v * v;
    let swell = lift * sin(20.0 + v * 125.0) + 0.011 * sin(u * 360.0) * body;
    scalp(around + sweep * v * v * v + half * cos(u * 360.0) * body, mix(4.0, down, v), swell + 0.004)
}

/// A lock with `detail` times the usual columns and rows, which crowd towards the tip, where its outline curves most.
fn lock(lock: Lock, detail: usize) -> Mesh {
    sheet(4 * detail, 9 * detail, |u, v| on_lock(lock, u, v * (1.4 - 0.4 * v)))
}

/// A shell under the locks, from the hairline in front to `down` at the nape.
fn cap(down: f32) -> Mesh {
    sheet(20, 7, |u, v| {
        let around = u * 360.0 - 180.0;
        scalp(around, mix(52.0, down, step(48.0, 82.0, around.abs())) * (1.0 - v), 0.003)
    })
}

/// Darker towards the tips, with the ring of shine that anime hair has.
fn dyed(hair: Mesh, color: Rgb) -> Mesh {
    hair.surface(Surface::Hair).paint(|vertex| {
        let y = vertex.position.y;
        let shine = step(0.035, 0.005, (y - 0.158).abs())
            * step(0.3, 0.9, vertex.normal.dot(vertex.position.normalize()));
        // Each lock darkens towards its edges, which parts it from the next.
        let edge = step(0.95, 0.3, vertex.normal.dot(vertex.position.normalize())) * step(0.2, 0.1, y);
        (color * (mix(0.84, 1.12, step(-0.2, 0.15, y)) - 0.16 * edge)).lerp(color * 1.25 + 0.2, shine * 0.45)
    })
}

/// The locks of a bob that are seen from the front.
const FRINGE: [Lock; 11] = [
    (-84.0, 15.0, 142.0, 6.0, 0.026),
    (-67.0, 11.0, 146.0, 12.0, 0.034),
    (-50.0, 11.0, 104.0, -1.0, 0.022),
    (-33.0, 12.5, 94.0, -6.0, 0.028),
    (-16.0, 12.0, 93.0, -5.0, 0.023),
    (1.0, 9.5, 101.0, -5.0, 0.032),
    (15.0, 12.0, 94.0, -3.0, 0.024),
    (31.0, 12.5, 93.0, 4.0, 0.029),
    (49.0, 11.0, 103.0, 2.0, 0.022),
    (67.0, 11.0, 146.0, -12.0, 0.034),
    (84.0, 15.0, 142.0, -6.0, 0.026),
];

/// Chin-length hair, with a fringe that hangs over the brows.
pub fn bob(color: Rgb) -> Mesh {
    dyed(plain_bob(1), color)
}

/// A [`bob`] to be seen close up, with its shine drawn in sharp strokes.
pub fn glossy_bob(color: Rgb) -> Mesh {
    let gleam = |lock: Lock, (middle, half, length): (f32, f32, f32)| {
        sheet(2, 4, |u, v| {
            let down = 53.0 + (0.5 - v) * length;
            let point = on_lock(
                lock,
                middle + (1.0 - 2.0 * u) * half * sin(v * 180.0),
                (down - 4.0) / (lock.2 - 4.0),
            );
            point + point.normalize() * 0.0012
        })
    };
    let strokes = [(0.18, 0.02, 9.0), (0.25, 0.03, 17.0), (0.32, 0.022, 11.0)];
    let shine: Mesh = FRINGE.into_iter().flat_map(|lock| strokes.map(|stroke| gleam(lock, stroke))).sum();
    dyed(plain_bob(2), color) + shine.color(color * 0.75 + 0.47).surface(Surface::Hair)
}

fn plain_bob(detail: usize) -> Mesh {
    let mut hair = cap(124.0).two_sided() + FRINGE.into_iter().map(|shape| lock(shape, detail)).sum();
    for index in 0..8_u8 {
        let odd = f32::from(index % 2);
        hair += lock(
            (103.0 + f32::from(index) * 22.0, 17.0, 142.0 + odd * 5.0, 0.0, 0.026 + odd * 0.008),
            detail,
        );
    }
    let stray = [
        (vec3(0.0, 0.22, 0.02), 0.006),
        (vec3(0.003, 0.262, 0.028), 0.009),
        (vec3(0.02, 0.292, 0.046), 0.01),
        (vec3(0.048, 0.302, 0.07), 0.008),
        (vec3(0.075, 0.292, 0.09), 0.005),
        (vec3(0.09, 0.268, 0.1), 0.0),
    ];
    let stray = tube(4, &stray);
    hair + if detail > 1 { stray.rounded() } else { stray }
}

/// Short, tousled hair.
pub fn crop(color: Rgb) -> Mesh {
    let dice = &mut Dice::new(50);
    let tuft = |index: u8| {
        let around = f32::from(index) * 24.0 - 168.0;
        let down = mix(76.0, 118.0, step(40.0, 110.0, around.abs())) + dice.within(6.0);
        lock((around, 16.0, down, dice.within(12.0), dice.between(0.02, 0.04)), 1)
    };
    dyed(cap(112.0) + (0..15).map(tuft).sum(), color)
}

/// A high ponytail that swings, tied with a bow.
pub fn ponytail(color: Rgb, ribbon: Rgb) -> Mesh {
    let strand = |x: f32, length: f32| {
        let spine = [
            (0.0, 0.13, -0.19, 0.03),
            (0.2, 0.19, -0.28, 0.05),
            (0.7, 0.13, -0.37, 0.062),
            (1.0, -0.02, -0.39, 0.056),
            (0.8, -0.16, -0.36, 0.036),
            (1.3, -0.3, -0.39, 0.0),
        ];
        tube(
            6,
            &spine.map(|(out, y, z, radius): (f32, f32, f32, f32)| {
                (vec3(out * x, y.max(y * length), z), radius)
            }),
        )
    };
    let tail = dyed(strand(0.0, 1.0) + strand(0.05, 0.75) + strand(-0.05, 0.85), color);
    let wing = lathe(6, &[(0.0, 0.0), (0.03, 0.03), (0.056, 0.085), (0.058, 0.12), (0.0, 0.14)])
        .scaled(1.0, 1.0, 0.5)
        .turned(0.0, 0.0, -62.0);
    let bow = (wing.paired() + ball(6, 0.03)).color(ribbon).surface(Surface::Clothes);
    tail.between(HEAD, PONYTAIL, |p| step(-0.24, -0.38, p.z))
        + bow.turned(-25.0, 0.0, 0.0).at(0.0, 0.215, -0.175)
}

/// A knot on the back of the head, with a pin through it.
pub fn bun(color: Rgb) -> Mesh {
    let pin = tube(4, &[(vec3(-0.17, 0.2, -0.15), 0.006), (vec3(0.17, 0.29, -0.15), 0.012)]);
    dyed(ball(10, 0.11).at(0.0, 0.23, -0.15), color) + pin.color(hex(0xe9b144)).surface(Surface::Clothes)
}

/// A beard round the jaw.
pub fn beard(color: Rgb) -> Mesh {
    let tuft = |index: u8| {
        let around = (f32::from(index) - 3.0) * 24.0;
        let low = cos(around);
        let root = heading(around) * mix(0.2, 0.155, low) + vec3(0.0, -0.07 - 0.135 * low, 0.02 * low);
        ball(6, 0.055).scaled(1.0, 1.2, 0.8).facing(around).moved(root)
    };
    dyed((0..7).map(tuft).sum(), color)
}

/// A white camellia, worn over the left temple.
pub fn flower() -> Mesh {
    let petal = |index: u8| {
        ball(6, 0.023).scaled(1.0, 1.15, 0.4).at(0.0, 0.027, 0.0).turned(0.0, 0.0, f32::from(index) * 72.0)
    };
    let bloom = (0..5).map(petal).sum::<Mesh>().color(hex(0xfff4f0))
        + ball(6, 0.014).color(hex(0xf2b838)).at(0.0, 0.0, 0.008);
    bloom.surface(Surface::Clothes).turned(-25.0, 50.0, 0.0).moved(scalp(50.0, 62.0, 0.05))
}
