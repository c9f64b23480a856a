//! Boats, bow to +Z, with the waterline at y = 0.

use super::lights::lantern;
use super::palette::*;
use super::props::{barrel, wooden_crate};
use super::snow::{drift, layer};
use crate::kit::*;

/// A hull that is pointed at both ends and rises towards them.
struct Hull {
    length: f32,
    width: f32,
    /// The height of the gunwale amidships.
    freeboard: f32,
}

impl Hull {
    /// A point on the port side, from the stern (0) to the bow (1) and the waterline (0) to the gunwale (1).
    fn point(&self, along: f32, up: f32) -> Vec3 {
        let end = 2.0 * along - 1.0;
        let half = self.width / 2.0 * (1.0 - end * end * end.abs()) * (1.0 - 0.12 * end);
        let flare = 1.0 - 0.26 * (1.0 - up) * (1.0 - up);
        let sheer = self.freeboard * (1.0 + end * end * (0.55 + 0.2 * end));
        vec3(half * flare, up * sheer, end * self.length / 2.0 * mix(0.86, 1.0, up))
    }

    /// Three painted strakes, a rail, and a floor at `floor` of the way up.
    fn build(&self, strakes: [Rgb; 3], floor: f32) -> Mesh {
        let mut side = sheet(12, 1, |u, v| self.point(u, mix(floor, 1.0, v)) * vec3(0.97, 1.0, 1.0))
            .graded(TIMBER, WOOD);
        for (index, color) in strakes.into_iter().enumerate() {
            let strake = sheet(12, 1, |u, v| self.point(1.0 - u, (index as f32 + v * 1.1 - 0.1) / 3.0));
            side += strake.paint(|vertex| color * mix(1.0, 0.85, vertex.uv.y));
        }
        for plank in 0..3_u8 {
            let boards =
                sheet(12, 1, |u, v| self.point(u, floor) * vec3((f32::from(plank) + v) / 3.0, 1.0, 1.0));
            side += boards.paint(|vertex| WOOD * mix(0.85, 1.1, vertex.uv.y));
        }
        let rail: Vec<_> =
            (0..=12_u8).map(|index| (self.point(f32::from(index) / 12.0, 1.0), 0.055)).collect();

        let stem = |along| beam(self.point(along, 0.0), self.point(along, 1.3), 0.11).color(TIMBER);
        (side + tube(5, &rail).color(WOOD_PALE)).paired() + stem(0.0) + stem(1.0)
    }
}

/// A rowing boat with its oars shipped.
pub fn rowing_boat(paint: Rgb) -> Mesh {
    let thwart = |z| block(1.08, 0.05, 0.24).color(WOOD_PALE).at(0.0, 0.28, z);
    let oar =
        beam(vec3(0.0, 0.0, -0.9), vec3(0.0, 0.0, 0.7), 0.045) + block(0.15, 0.025, 0.45).at(0.0, 0.0, 0.9);
    Hull { length: 3.0, width: 1.25, freeboard: 0.42 }.build([TIMBER, paint, PLASTER], 0.2)
        + thwart(-0.5)
        + thwart(0.35)
        + oar.color(WOOD_PALE).turned(-5.0, 14.0, 0.0).at(0.15, 0.42, 0.0)
        + drift(0.7, 0.22, 0.8, 3).at(0.0, 0.2, -0.9)
}

/// A fishing boat with a cabin and a tanned sail.
pub fn fishing_boat() -> Mesh {
    let spar = |from, to, radius| tube(6, &[(from, radius), (to, radius * 0.7)]).color(TIMBER * 1.2);
    let rope = |from, to| tube(3, &[(from, 0.014), (to, 0.014)]).color(IRON);
    let (top, tack, clew) = (vec3(0.0, 4.7, 0.75), vec3(0.0, 1.75, 0.68), vec3(0.0, 1.85, -1.75));
    let (throat, peak) = (vec3(0.0, 3.7, 0.68), vec3(0.0, 4.5, -0.9));
    let mut boat = Hull { length: 5.6, width: 2.0, freeboard: 0.72 }.build([IRON, SLATE, PLASTER], 0.62);
    for panel in 0..5_u8 {
        let cloth = sheet(1, 5, |u, v| {
            let u = (f32::from(panel) + u) / 5.0;
            tack.lerp(clew, u).lerp(throat.lerp(peak, u), v)
                + Vec3::X * (0.3 * sin(u * 160.0) * sin(v * 180.0))
        });
        boat += cloth.two_sided().color([hex(0xd8703f), hex(0xe8894c)][usize::from(panel % 2)]);
    }
    let jib = sheet(3, 4, |u, v| {
        vec3(0.0, 1.55, 2.7).lerp(vec3(0.2, 1.6, 1.0), u).lerp(top - Vec3::Y * 0.6, v)
            + Vec3::X * (0.2 * sin(u * 150.0) * sin(v * 180.0))
    });
    let pennant =
        sheet(4, 1, |u, v| top + vec3(0.08 * sin(u * 400.0), 0.15 + (v - 0.5) * 0.26 * (1.0 - u), -u * 0.9));
    let cabin = block(1.05, 0.8, 1.1).graded(WOOD, WOOD_PALE)
        + super::lights::lit(block(1.08, 0.26, 0.5) + block(0.5, 0.26, 1.13)).at(0.0, 0.4, 0.0)
        + block(1.25, 0.07, 1.3).color(TEAL).at(0.0, 0.8, 0.0)
        + layer(1.15, 0.15, 1.2, 5).at(0.0, 0.86, 0.0);
    boat + spar(top.with_y(0.3), top + Vec3::Y * 0.3, 0.075)
        + spar(tack, clew, 0.05)
        + spar(throat, peak, 0.045)
        + rope(top, vec3(0.0, 1.5, 2.85))
        + rope(top, peak)
        + rope(top, vec3(0.95, 0.75, 0.3)).paired()
        + jib.two_sided().color(PLASTER)
        + pennant.two_sided().color(VERMILION)
        + cabin.at(0.0, 0.48, -1.0)
        + barrel().sized(0.75).at(0.3, 0.48, 1.45)
        + wooden_crate().sized(0.7).facing(20.0).at(-0.35, 0.46, 0.15)
        + lantern().sized(0.7).at(0.0, 1.55, -2.7)
}
