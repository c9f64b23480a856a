//! Bodies. In this weather nothing shows but clothes.

use super::motion::{ARMS, HEM, HIPS, JOINTS, LEGS, SPINE};
use crate::kit::*;

const FUR: Rgb = hex(0xf2f2fc);
const BRASS: Rgb = hex(0xe9b144);

/// A body is this much less deep than it is wide.
const SLIM: f32 = 0.86;

/// A coat with a sash, mittens, leggings and boots.
pub struct Outfit {
    pub coat: Rgb,
    /// The colour of the hem, sash and mittens.
    pub trim: Rgb,
    pub legs: Rgb,
    pub boots: Rgb,
    /// The height of the coat's lower edge.
    pub hem: f32,
}

impl Outfit {
    /// The whole body below the head.
    pub fn build(&self) -> Mesh {
        let limbs: Mesh = (0..2).map(|side| self.arm(ARMS[side]) + self.leg(LEGS[side])).sum();
        self.trunk() + limbs.surface(Surface::Clothes)
    }

    /// The coat without its sleeves.
    pub fn trunk(&self) -> Mesh {
        let flare = 0.13 + (0.62 - self.hem) * 0.36;
        let skirt = lathe(
            14,
            &[
                (0.0, 0.52),
                (flare, self.hem + 0.02),
                (mix(flare, 0.13, 0.42), mix(self.hem, 0.62, 0.55)),
                (0.118, 0.63),
            ],
        );
        let band = lathe(
            14,
            &[(flare - 0.02, self.hem), (flare + 0.01, self.hem), (flare - 0.004, self.hem + 0.055)],
        );
        let chest = lathe(12, &[(0.116, 0.62), (0.128, 0.76), (0.115, 0.87), (0.05, 0.92), (0.045, 0.98)]);
        let belt = lathe(14, &[(0.125, 0.595), (0.142, 0.605), (0.136, 0.68), (0.118, 0.69)])
            .color(self.trim)
            + lathe(14, &[(0.136, 0.632), (0.147, 0.642), (0.134, 0.652)]).color(BRASS);
        let trunk = (skirt.color(self.coat) + band.color(self.trim))
            .between(HIPS, HEM, |p| step(0.6, 0.25, p.y))
            + (chest.color(self.coat) + belt).between(HIPS, SPINE, |p| step(0.6, 0.75, p.y));
        trunk.scaled(1.0, 1.0, SLIM).surface(Surface::Clothes)
    }

    fn arm(&self, joints: [u8; 3]) -> Mesh {
        let rests @ [_, elbow, wrist] = joints.map(|joint| JOINTS[usize::from(joint)].rest);
        let way = (wrist - elbow).normalize();
        let mitten = ball(8, 0.046).scaled(0.95, 1.15, 0.9).moved(wrist + way * 0.052)
            + ball(6, 0.021).moved(wrist + way * 0.04 + Vec3::Z * 0.042);
        self.sleeve(joints, rests) + mitten.color(self.trim).on(joints[2])
    }

    /// A sleeve with a fur cuff, for an arm whose joints rest at these points.
    pub fn sleeve(&self, joints: [u8; 3], [shoulder, elbow, wrist]: [Vec3; 3]) -> Mesh {
        let way = (wrist - elbow).normalize();
        let sleeve = [
            (shoulder - way * 0.04, 0.0),
            (shoulder, 0.045),
            (elbow - way * 0.04, 0.044),
            (elbow + way * 0.04, 0.048),
            (wrist, 0.058),
        ];
        let cuff = [
            (wrist - way * 0.035, 0.05),
            (wrist - way * 0.02, 0.068),
            (wrist + way * 0.01, 0.066),
            (wrist + way * 0.02, 0.0),
        ];
        (tube(8, &sleeve).color(self.coat) + tube(8, &cuff).color(FUR))
            .between(joints[0], joints[1], |p| step(-0.05, 0.05, (p - elbow).dot(way)))
            .surface(Surface::Clothes)
    }

    fn leg(&self, joints: [u8; 3]) -> Mesh {
        let [hip, knee, _] = joints.map(|joint| JOINTS[usize::from(joint)].rest);
        let legging =
            lathe(8, &[(0.038, 0.18), (0.042, knee.y - 0.04), (0.045, knee.y + 0.04), (0.055, hip.y)]);
        let shaft = lathe(8, &[(0.045, 0.05), (0.047, 0.12), (0.054, 0.2)]).color(self.boots)
            + lathe(8, &[(0.052, 0.185), (0.066, 0.2), (0.064, 0.23), (0.04, 0.245)]).color(FUR);
        let foot = ball(8, 1.0)
            .scaled(0.053, 0.055, 0.092)
            .warped(|p| vec3(p.x, (p.y + 0.038).max(0.0), p.z + 0.028));
        let leg = legging
            .color(self.legs)
            .between(joints[0], joints[1], |p| step(knee.y + 0.05, knee.y - 0.05, p.y))
            + shaft.between(joints[1], joints[2], |p| step(0.12, 0.05, p.y))
            + foot.color(self.boots).on(joints[2]);
        leg.at(hip.x, 0.0, 0.0)
    }
}

/// A roll of fur along `line`, which is given from 0 to 1.
fn fur(tufts: u8, radius: f32, line: impl Fn(f32) -> Vec3) -> Mesh {
    let point = |index: u8| {
        let thickness = if index == 0 || index == tufts { 0.0 } else { [1.15, 0.85][usize::from(index % 2)] };
        (
            line((f32::from(index) - 0.8).clamp(0.0, f32::from(tufts) - 1.6) / (f32::from(tufts) - 1.6)),
            radius * thickness,
        )
    };
    tube(6, &(0..=tufts).map(point).collect::<Vec<_>>()).color(FUR)
}

/// Cloth with a gold border along its lower edge.
fn bordered(color: Rgb, border: f32, cloth: impl Fn(f32, f32) -> Vec3) -> Mesh {
    let strip = |rows, low: f32, high: f32| sheet(24, rows, |u, v| cloth(u, mix(low, high, v)));
    let bands = strip(1, 0.0, border * 0.5).color(color * 0.9) + strip(1, border * 0.5, border).color(BRASS);
    (bands + strip(4, border, 1.0).graded(color * 0.9, color)).smooth()
}

/// A fur-collared cape over the shoulders, a long back that swings, and a hood thrown back.
/// As `parted` goes from 0 to 1 the cape is pushed behind the arms, and stops following them.
pub fn cloak(color: Rgb, parted: f32) -> Mesh {
    let cape = |u: f32, v: f32| {
        let gap = mix(mix(24.0, 4.0, v), mix(72.0, 4.0, v * v), parted);
        let around = mix(gap, 360.0 - gap, u);
        let radius =
            mix(0.26, 0.07, v * v * v * 0.55 + v * 0.45) * (1.0 + 0.03 * cos(around * 8.0) * (1.0 - v));
        heading(around) * radius * vec3(1.0, 1.0, 0.8)
            + Vec3::Y * mix(0.68 + 0.04 * sin(around) * sin(around), 0.945, v)
    };
    let back = |u: f32, v: f32| {
        let around = mix(mix(48.0, 85.0, v), mix(312.0, 275.0, v), u);
        let radius = mix(0.31, 0.14, v * (0.6 + 0.4 * v)) * (1.0 + 0.06 * cos(around * 8.0) * (1.0 - v));
        heading(around) * radius * vec3(0.92, 1.0, 1.0) + Vec3::Y * mix(0.27, 0.8, v)
    };
    let shoulders = bordered(color, 0.14, cape).two_sided().each(|vertex| {
        let p = vertex.position;
        vertex.joints = [SPINE, ARMS[usize::from(p.x < 0.0)][0]];
        vertex.weight = mix(0.95, 0.1, parted) * step(0.02, 0.17, p.x.abs());
    });
    let train = bordered(color, 0.1, back).two_sided();
    let collar =
        fur(20, 0.038, |u| heading(mix(12.0, 348.0, u)) * 0.105 + Vec3::Y * (0.915 + 0.03 * sin(u * 180.0)));
    let hood = ball(10, 1.0).scaled(0.14, 0.09, 0.085).color(color * 0.9).at(0.0, 0.86, -0.17);
    let bobble = tube(3, &[(vec3(0.0, 0.87, 0.125), 0.005), (vec3(0.035, 0.77, 0.15), 0.005)]).color(color)
        + ball(6, 0.022).color(FUR).at(0.037, 0.755, 0.152);
    let clasp = ball(8, 0.024).color(BRASS).at(0.0, 0.875, 0.125);
    (shoulders
        + train.between(SPINE, HEM, |p| step(0.8, 0.3, p.y))
        + (collar + hood + bobble.paired() + clasp).on(SPINE))
    .surface(Surface::Clothes)
}

/// A thick scarf with one end down the front.
pub fn scarf(color: Rgb) -> Mesh {
    let end = [
        (vec3(0.05, 0.9, 0.1), 0.035),
        (vec3(0.06, 0.8, 0.125), 0.038),
        (vec3(0.065, 0.69, 0.125), 0.04),
        (vec3(0.065, 0.68, 0.125), 0.0),
    ];
    (lathe(12, &[(0.1, 0.85), (0.145, 0.88), (0.145, 0.93), (0.08, 0.97)]) + tube(6, &end))
        .color(color)
        .on(SPINE)
        .surface(Surface::Clothes)
}

/// A bobble hat, for a head at the origin.
pub fn knitted_cap(color: Rgb) -> Mesh {
    let crown = lathe(14, &[(0.255, 0.12), (0.225, 0.2), (0.14, 0.28), (0.0, 0.31)]).color(color)
        + lathe(14, &[(0.23, 0.06), (0.275, 0.07), (0.275, 0.14), (0.24, 0.155)]).color(color * 1.25);
    (crown + ball(8, 0.055).color(FUR).at(0.0, 0.34, 0.0)).turned(-12.0, 0.0, 0.0).surface(Surface::Clothes)
}
