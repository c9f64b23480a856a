//! Aseprite's blend modes. They are those of the W3C's compositing standard, rounded here as Aseprite
//! rounds them, so that a sprite is the picture that its artist saw.

use glam::{DVec3, IVec3};

type Pixel = [u8; 4];

/// The names that a JSON export gives the modes, in the order of their numbers.
const MODE_NAMES: &str = "normal multiply screen overlay darken lighten color_dodge color_burn hard_light \
    soft_light difference exclusion hsl_hue hsl_saturation hsl_color hsl_luminosity addition subtract divide";

/// The number of the mode called `name`. An unknown name gives that of `normal`.
pub(crate) fn find_blend_mode(name: &str) -> u16 {
    MODE_NAMES.split(' ').position(|mode| mode == name).unwrap_or(0) as u16
}

/// `a × b / 255`, to the nearest.
pub(super) fn scale(a: i32, b: i32) -> i32 {
    let product = a * b + 128;
    (product + (product >> 8)) >> 8
}

/// `over` laid on `under`, in the mode that the file numbers `mode`.
pub(crate) fn blend(mode: u16, under: Pixel, over: Pixel, opacity: u8) -> Pixel {
    let rgb = |pixel: Pixel| IVec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into());
    let (back, front) = (rgb(under), rgb(over));
    let (below, above) = (i32::from(under[3]), scale(over[3].into(), opacity.into()));
    if above == 0 {
        return under;
    }
    let alpha = above + below - scale(below, above);
    let laid = |color: IVec3| back + (color - back) * above / alpha;
    let mut color = laid(front);
    if mode != 0 && below != 0 {
        // The mode shows as far as there is something under it to act on.
        let blended = laid(mix(mode, back, front));
        for share in [below, scale(below, above)] {
            color += (blended - color).map(|gap| scale(gap, share));
        }
    }
    color.extend(alpha).to_array().map(|channel| channel as u8)
}

fn mix(mode: u16, back: IVec3, front: IVec3) -> IVec3 {
    let (b, f) = (back.as_dvec3() / 255.0, front.as_dvec3() / 255.0);
    let range = |color: DVec3| color.max_element() - color.min_element();
    let mixed = match mode {
        12 => with_luminosity(with_saturation(f, range(b)), luminosity(b)),
        13 => with_luminosity(with_saturation(b, range(f)), luminosity(b)),
        14 => with_luminosity(f, luminosity(b)),
        15 => with_luminosity(b, luminosity(f)),
        _ => return IVec3::from_array([0, 1, 2].map(|at| mix_channel(mode, back[at], front[at]))),
    };
    (mixed * 255.0).as_ivec3().clamp(IVec3::ZERO, IVec3::splat(255))
}

fn mix_channel(mode: u16, back: i32, front: i32) -> i32 {
    let screen = |a, b| a + b - scale(a, b);
    let hard_light = |a, b| if b < 128 { scale(a, 2 * b) } else { screen(a, 2 * b - 255) };
    let divide = |a: i32, b: i32| if a >= b { 255 * a.signum() } else { (a * 255 + b / 2) / b };
    match mode {
        1 => scale(back, front),
        2 => screen(back, front),
        3 => hard_light(front, back),
        4 => back.min(front),
        5 => back.max(front),
        6 => divide(back, 255 - front),
        7 => 255 - divide(255 - back, front),
        8 => hard_light(back, front),
        9 => (soft_light(f64::from(back) / 255.0, f64::from(front) / 255.0) * 255.0 + 0.5) as i32,
        10 => (back - front).abs(),
        11 => back + front - 2 * scale(back, front),
        16 => (back + front).min(255),
        17 => (back - front).max(0),
        18 => divide(back, front),
        _ => front,
    }
}

fn soft_light(back: f64, front: f64) -> f64 {
    let lifted = if back <= 0.25 { ((16.0 * back - 12.0) * back + 4.0) * back } else { back.sqrt() };
    back + (2.0 * front - 1.0) * if front <= 0.5 { back * (1.0 - back) } else { lifted - back }
}

fn luminosity(color: DVec3) -> f64 {
    color.dot(DVec3::new(0.3, 0.59, 0.11))
}

fn with_luminosity(color: DVec3, wanted: f64) -> DVec3 {
    let mut color = color + (wanted - luminosity(color));
    let (grey, least, most) = (luminosity(color), color.min_element(), color.max_element());
    if least < 0.0 {
        color = grey + (color - grey) * grey / (grey - least);
    }
    if most > 1.0 {
        color = grey + (color - grey) * (1.0 - grey) / (most - grey);
    }
    color
}

/// Where two channels are equal, Aseprite takes one of them for two ranks and leaves the other as it
/// was. Artists have painted with that, so the ranks are picked the same way.
fn with_saturation(mut color: DVec3, wanted: f64) -> DVec3 {
    let [r, g, b] = color.to_array();
    let least = if r < g.min(b) { 0 } else { 1 + usize::from(g >= b) };
    let most = if r > g.max(b) { 0 } else { 1 + usize::from(g <= b) };
    let middle = match (r > g, g > b) {
        (true, false) => 2 * usize::from(r > b),
        (false, true) => 2 * usize::from(b > r),
        _ => 1,
    };
    let range = color[most] - color[least];
    color[middle] = if range > 0.0 { (color[middle] - color[least]) * wanted / range } else { 0.0 };
    color[most] = if range > 0.0 { wanted } else { 0.0 };
    color[least] = 0.0;
    color
}
