//! A fox, which trots at the people's walking speed.

use super::motion::{WALK_SPEED, footfall, plant};
use crate::kit::rig::{Clip, Joint, Pose, Rig};
use crate::kit::*;

const COAT: Rgb = hex(0xf08a34);
const CREAM: Rgb = hex(0xfff4e4);
const SOOT: Rgb = hex(0x3a2a30);
const TROT_SECONDS: f32 = 0.4;
const BONE: f32 = 0.115;

const BODY: u8 = 0;
const HEAD: u8 = 1;
const TAIL: u8 = 2;
/// Diagonal pairs, which move together, are neighbours.
const LEGS: [[u8; 3]; 4] = [[3, 4, 5], [6, 7, 8], [9, 10, 11], [12, 13, 14]];

const JOINTS: [Joint; 15] = [
    Joint::new("Body", 0, 0.0, 0.3, 0.0),
    Joint::new("Head", BODY, 0.0, 0.38, 0.19),
    Joint::new("Tail", BODY, 0.0, 0.33, -0.2),
    Joint::new("UpperForeleg.L", BODY, 0.06, 0.26, 0.14),
    Joint::new("LowerForeleg.L", 3, 0.06, 0.145, 0.14),
    Joint::new("Forepaw.L", 4, 0.06, 0.03, 0.14),
    Joint::new("UpperHindLeg.R", BODY, -0.06, 0.26, -0.15),
    Joint::new("LowerHindLeg.R", 6, -0.06, 0.145, -0.15),
    Joint::new("HindPaw.R", 7, -0.06, 0.03, -0.15),
    Joint::new("UpperForeleg.R", BODY, -0.06, 0.26, 0.14),
    Joint::new("LowerForeleg.R", 9, -0.06, 0.145, 0.14),
    Joint::new("Forepaw.R", 10, -0.06, 0.03, 0.14),
    Joint::new("UpperHindLeg.L", BODY, 0.06, 0.26, -0.15),
    Joint::new("LowerHindLeg.L", 12, 0.06, 0.145, -0.15),
    Joint::new("HindPaw.L", 13, 0.06, 0.03, -0.15),
];

/// The fox, with the clips `idle` and `walk`.
pub fn fox() -> Vec<u8> {
    let along = |spine: &[(f32, f32, f32)]| {
        tube(8, &spine.iter().map(|&(y, z, radius)| (vec3(0.0, y, z), radius)).collect::<Vec<_>>())
    };
    let body = along(&[
        (0.3, -0.26, 0.0),
        (0.3, -0.2, 0.085),
        (0.3, -0.05, 0.1),
        (0.31, 0.13, 0.11),
        (0.39, 0.22, 0.075),
    ])
    .paint(|vertex| COAT.lerp(CREAM, step(0.2, 0.7, vertex.normal.z - vertex.normal.y * 0.5)));
    let tail = along(&[
        (0.33, -0.2, 0.03),
        (0.35, -0.32, 0.08),
        (0.4, -0.44, 0.1),
        (0.44, -0.51, 0.085),
        (0.46, -0.55, 0.07),
        (0.53, -0.66, 0.0),
    ])
    .paint(|vertex| if vertex.uv.y > 0.7 { CREAM } else { COAT });
    let skull = along(&[
        (0.47, 0.14, 0.0),
        (0.47, 0.18, 0.085),
        (0.47, 0.26, 0.115),
        (0.455, 0.34, 0.08),
        (0.435, 0.39, 0.04),
        (0.43, 0.46, 0.012),
    ])
    .scaled(1.15, 1.0, 1.0)
    .paint(|vertex| COAT.lerp(CREAM, step(0.1, -0.3, vertex.normal.y)));
    let ear = lathe(5, &[(0.055, 0.0), (0.04, 0.08), (0.0, 0.16)])
        .scaled(1.0, 1.0, 0.55)
        .paint(|v| if v.uv.y > 0.7 { SOOT } else { COAT });
    let pair =
        ear.turned(0.0, 0.0, -16.0).at(0.065, 0.54, 0.24) + ball(6, 0.015).color(SOOT).at(0.06, 0.497, 0.345);
    let head = skull + pair.paired() + ball(6, 0.019).color(SOOT).at(0.0, 0.433, 0.46);
    let leg = |[hip, knee, paw]: [u8; 3]| {
        let rest = JOINTS[usize::from(hip)].rest;
        let limb = lathe(6, &[(0.022, 0.02), (0.024, 0.12), (0.03, 0.17), (0.045, 0.29)]).graded(SOOT, COAT);
        (limb.between(hip, knee, |p| step(0.18, 0.11, p.y))
            + ball(6, 0.03).color(SOOT).at(0.0, 0.028, 0.01).on(paw))
        .moved(rest.with_y(0.0))
    };
    let mesh = body.on(BODY) + tail.on(TAIL) + head.on(HEAD) + LEGS.into_iter().map(leg).sum();
    let clips = &[
        Clip { name: "idle", seconds: 2.0, pose: idle },
        Clip { name: "walk", seconds: TROT_SECONDS, pose: trot },
    ];
    glb::rigged(mesh, &Rig { joints: &JOINTS, clips })
}

fn idle(phase: f32) -> Pose {
    let mut pose = Pose::default();
    pose.turn(HEAD, -8.0, 14.0 * sin(phase * 360.0), 6.0 * sin(phase * 360.0));
    pose.turn(TAIL, 5.0, 22.0 * sin(phase * 720.0), 0.0);
    pose
}

fn trot(phase: f32) -> Pose {
    let mut pose = Pose { shift: vec3(0.0, -0.016 - 0.005 * cos(phase * 720.0), 0.0), ..Pose::default() };
    pose.turn(HEAD, 2.0 * sin(phase * 720.0), 0.0, 0.0);
    pose.turn(TAIL, -6.0, 9.0 * sin(phase * 360.0), 0.0);
    for (index, leg) in LEGS.into_iter().enumerate() {
        let paw = footfall(phase + [0.0, 0.5][index / 2], WALK_SPEED * TROT_SECONDS);
        plant(&mut pose, leg, BONE, paw * vec2(1.0, 0.045));
    }
    pose
}
