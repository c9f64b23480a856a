//! A gull in flight.

use crate::kit::rig::{Clip, Joint, Pose, Rig};
use crate::kit::*;

const WHITE: Rgb = hex(0xfcfcff);

const JOINTS: [Joint; 5] = [
    Joint::new("Body", 0, 0.0, 0.0, 0.0),
    Joint::new("Wing.L", 0, 0.04, 0.03, 0.0),
    Joint::new("WingTip.L", 1, 0.28, 0.03, 0.0),
    Joint::new("Wing.R", 0, -0.04, 0.03, 0.0),
    Joint::new("WingTip.R", 3, -0.28, 0.03, 0.0),
];

/// The gull, centred on the origin, with the clip `fly`.
pub fn gull() -> Vec<u8> {
    let profile = [(0.0, -0.3), (0.04, -0.16), (0.075, 0.0), (0.05, 0.13), (0.052, 0.19), (0.02, 0.24)];
    let beak = lathe(4, &[(0.022, 0.23), (0.0, 0.32)]).color(hex(0xf2b030));
    let body = (lathe(6, &profile).color(WHITE) + beak).turned(90.0, 0.0, 0.0);
    let feathers = lattice(4, 1, |column, row| {
        let (x, front, back) = [
            (0.03, 0.08, -0.1),
            (0.28, 0.14, -0.05),
            (0.46, 0.07, -0.07),
            (0.48, 0.06, -0.075),
            (0.64, -0.1, -0.11),
        ][column];
        vec3(x, 0.03, [front, back][row])
    });
    let feathers = feathers.paint(|vertex| if vertex.uv.x > 0.6 { hex(0x4a4e68) } else { WHITE }).two_sided();
    let wing = |side: f32, joint: u8| {
        feathers.clone().scaled(side, 1.0, 1.0).between(joint, joint + 1, |p| step(0.26, 0.3, p.x.abs()))
    };
    let clips = &[Clip { name: "fly", seconds: 1.2, pose: fly }];
    glb::rigged(body + wing(1.0, 1) + wing(-1.0, 3), &Rig { joints: &JOINTS, clips })
}

fn fly(phase: f32) -> Pose {
    let mut pose = Pose { shift: Vec3::Y * -0.04 * cos(phase * 360.0), ..Pose::default() };
    for (side, joint) in [(1.0, 1), (-1.0, 3)] {
        pose.turn(joint, 0.0, 0.0, side * (10.0 + 18.0 * cos(phase * 360.0)));
        pose.turn(joint + 1, 0.0, 0.0, side * (-18.0 + 16.0 * sin(phase * 360.0)));
    }
    pose
}
