//! The demos' PNG files, each a function from a place in the picture to a colour.

use crate::cast::motion::{ARMS, HEAD, HIPS, JOINTS, LEGS, walk};
use crate::kit::math::{angle, distance_to_line};
use crate::kit::{rig::Pose, *};
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};

/// A PNG of `paint`, which gets each pixel's middle from (0, 0) at the top left to (1, 1), and gives colour and alpha.
fn png(width: u32, height: u32, paint: impl Fn(Vec2) -> (Rgb, f32)) -> Vec<u8> {
    let pixel = |index: u32| {
        let (color, alpha) = paint(
            (vec2((index % width) as f32, (index / width) as f32) + 0.5) / vec2(width as f32, height as f32),
        );
        [color.x, color.y, color.z, alpha].map(|channel| (channel * 255.0 + 0.5) as u8)
    };
    encode(width, height, &(0..width * height).flat_map(pixel).collect::<Vec<_>>())
}

/// A PNG of RGBA bytes.
pub fn encode(width: u32, height: u32, pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    PngEncoder::new(&mut file)
        .write_image(pixels, width, height, ExtendedColorType::Rgba8)
        .expect("the pixels fit the size, and a Vec takes any bytes");
    file
}

/// A spray of maple leaves on transparency.
pub fn leaves() -> Vec<u8> {
    let spray = [
        (0.25, 0.26, 20.0),
        (0.72, 0.23, 130.0),
        (0.5, 0.52, 250.0),
        (0.23, 0.75, 80.0),
        (0.76, 0.74, 310.0),
    ];
    png(128, 128, |place| {
        let offsets = spray.into_iter().map(|(x, y, turn)| (place - vec2(x, y), turn));
        let (away, turn) =
            offsets.min_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared())).unwrap_or_default();
        let around = (angle(away.y, away.x) + turn + 360.0) % 360.0 - 180.0;
        let lobe = ((around / 55.0 + 10.5).fract() - 0.5).abs() * 2.0;
        let edge = mix(0.22, 0.11, lobe) * (1.0 - 0.65 * step(60.0, 180.0, around.abs()));
        (
            hex(0xffb040).lerp(hex(0xf0502c), step(0.0, 0.16, away.length())),
            step(0.008, -0.008, away.length() - edge),
        )
    })
}

/// A posed person seen from `turn` degrees round: how much of `place` they cover, in a frame 1.2 m by 1.6 m
/// that has the feet 0.1 m from the bottom.
fn silhouette(pose: &Pose, turn: f32) -> impl Fn(Vec2) -> f32 + use<> {
    let joints = pose.places(&JOINTS);
    let seen = |joint: u8| {
        let place = joints[usize::from(joint)];
        vec2(place.x * cos(turn) + place.z * sin(turn), place.y)
    };
    let limbs: Vec<_> = ARMS.into_iter().chain(LEGS).map(|limb| limb.map(seen)).collect();
    let (hips, neck) = (seen(HIPS), seen(HEAD));
    move |place| {
        let point = vec2((place.x - 0.5) * 1.2, 1.5 - place.y * 1.6);
        let coat = distance_to_line(&[hips, neck], point) - mix(0.18, 0.09, step(hips.y, neck.y, point.y));
        let head = point.distance(neck + Vec2::Y * 0.19) - 0.23;
        let outside =
            limbs.iter().map(|limb| distance_to_line(limb, point) - 0.055).fold(coat.min(head), f32::min);
        // As in a real shadow, the edge is softer the farther it is from the feet.
        let soft = 0.015 + 0.03 * point.y.max(0.0);
        step(soft, -soft, outside)
    }
}

/// One painted shadow of a person.
pub fn standing_shadow() -> Vec<u8> {
    let figure = silhouette(&Pose::default(), 0.0);
    png(48, 64, |place| (Rgb::ZERO, figure(place)))
}

/// A flip-book of the walk's shadow, four frames across and two down.
pub fn walking_shadow() -> Vec<u8> {
    let frames: Vec<_> =
        (0..8_u8).map(|frame| silhouette(&walk((f32::from(frame) + 0.5) / 8.0), 70.0)).collect();
    png(4 * 48, 2 * 64, |place| {
        let cell = place * vec2(4.0, 2.0);
        (Rgb::ZERO, frames[cell.y as usize * 4 + cell.x as usize](cell.fract()))
    })
}

/// A lightmap of a round lattice window's light, lying in shade.
pub fn lattice_light() -> Vec<u8> {
    png(128, 128, |place| {
        let from_middle = place - 0.5;
        let bar = |along: f32| step(0.06, 0.14, ((along * 4.5 + 10.5).fract() - 0.5).abs());
        let open = bar(from_middle.x + from_middle.y) * bar(from_middle.x - from_middle.y);
        (hex(0x88a2da).lerp(Rgb::ONE, open * step(0.42, 0.38, from_middle.length())), 1.0)
    })
}

/// A tile of cloud shadows. Laid over 72 m, they start at the edges of the village and leave its square in the sun.
pub fn clouds() -> Vec<u8> {
    let banks = [
        (-21.0, -9.0, 9.0),
        (-14.0, 13.0, 7.0),
        (15.0, -21.0, 11.0),
        (-5.0, -23.0, 9.0),
        (21.0, 8.0, 7.5),
        (-34.0, 24.0, 10.0),
        (12.0, 27.0, 8.0),
    ];
    png(128, 128, |place| {
        let point = place * 72.0;
        let inside = |(x, z, radius): (f32, f32, f32)| {
            let away = (point - vec2(x, z) + 108.0) % 72.0 - 36.0;
            let ragged = noise((away.x + x) * 0.22, (away.y + z) * 0.3, 1) * 2.0
                + noise(away.x * 0.6, away.y * 0.7, 2) * 0.7;
            radius + ragged - away.length()
        };
        (Rgb::ZERO, step(-2.0, 2.0, banks.into_iter().map(inside).fold(f32::MIN, f32::max)))
    })
}

/// A ramp that melts from the shadows' blue through lilac into light, for snow that looks soft.
pub fn soft_ramp() -> Vec<u8> {
    png(128, 1, |place| {
        let lilac = hex(0x88a2da).lerp(hex(0xd9d8f0), step(0.36, 0.52, place.x));
        (lilac.lerp(Rgb::ONE, step(0.48, 0.68, place.x)), 1.0)
    })
}
