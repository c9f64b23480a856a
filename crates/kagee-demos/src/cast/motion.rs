//! The people's skeleton and clips. Legs are placed by inverse kinematics, so planted feet stay put.

use crate::kit::math::angle;
use crate::kit::rig::{Clip, Joint, Pose, Rig};
use crate::kit::{Vec2, cos, mix, sin, step, vec2, vec3};

/// The `path` speed at which `walk` does not slide, in metres a second.
pub const WALK_SPEED: f32 = 0.9;
const WALK_SECONDS: f32 = 0.8;
/// The share of a walk's loop for which each foot is down.
const STANCE: f32 = 0.5;
/// The length of a thigh, and of a shin.
const BONE: f32 = 0.21;
const ANKLE: f32 = 0.08;

pub const HIPS: u8 = 0;
pub const SPINE: u8 = 1;
pub const HEAD: u8 = 2;
pub const PONYTAIL: u8 = 3;
pub const HEM: u8 = 4;
/// Shoulder, elbow and wrist; left, then right.
pub const ARMS: [[u8; 3]; 2] = [[5, 6, 7], [8, 9, 10]];
/// Hip, knee and ankle; left, then right.
pub const LEGS: [[u8; 3]; 2] = [[11, 12, 13], [14, 15, 16]];

/// The skeleton, in the order of the constants above.
pub const JOINTS: [Joint; 17] = [
    Joint::new("Hips", 0, 0.0, 0.56, 0.0),
    Joint::new("Spine", HIPS, 0.0, 0.66, 0.0),
    Joint::new("Head", SPINE, 0.0, 0.95, 0.0),
    Joint::new("Ponytail", HEAD, 0.0, 1.31, -0.25),
    Joint::new("Hem", HIPS, 0.0, 0.75, 0.0),
    Joint::new("UpperArm.L", SPINE, 0.11, 0.85, 0.0),
    Joint::new("LowerArm.L", 5, 0.19, 0.72, 0.0),
    Joint::new("Hand.L", 6, 0.265, 0.6, 0.0),
    Joint::new("UpperArm.R", SPINE, -0.11, 0.85, 0.0),
    Joint::new("LowerArm.R", 8, -0.19, 0.72, 0.0),
    Joint::new("Hand.R", 9, -0.265, 0.6, 0.0),
    Joint::new("UpperLeg.L", HIPS, 0.068, ANKLE + 2.0 * BONE, 0.0),
    Joint::new("LowerLeg.L", 11, 0.068, ANKLE + BONE, 0.0),
    Joint::new("Foot.L", 12, 0.068, ANKLE, 0.0),
    Joint::new("UpperLeg.R", HIPS, -0.068, ANKLE + 2.0 * BONE, 0.0),
    Joint::new("LowerLeg.R", 14, -0.068, ANKLE + BONE, 0.0),
    Joint::new("Foot.R", 15, -0.068, ANKLE, 0.0),
];

/// The skeleton with `idle`, `walk` and `wave`.
pub const RIG: Rig = Rig {
    joints: &JOINTS,
    clips: &[
        Clip { name: "idle", seconds: 3.6, pose: idle },
        Clip { name: "walk", seconds: WALK_SECONDS, pose: walk },
        Clip { name: "wave", seconds: 1.6, pose: wave },
    ],
};

/// Where a foot is at `phase` of a loop that carries the body `stride` metres: how far ahead of its
/// rest it is, and how much of its full lift it has.
pub fn footfall(phase: f32, stride: f32) -> Vec2 {
    let (phase, reach) = (phase.fract(), stride * STANCE / 2.0);
    if phase < STANCE {
        return vec2(reach - stride * phase, 0.0);
    }
    let swing = (phase - STANCE) / (1.0 - STANCE);
    vec2(mix(-reach, reach, step(0.0, 1.0, swing)), sin(swing * 180.0))
}

/// Bends a leg of two bones, each `bone` long, to put its ankle `foot` ahead of and above its rest.
/// The foot stays level. The root must already be shifted, and not be turned.
pub fn plant(pose: &mut Pose, [hip, knee, ankle]: [u8; 3], bone: f32, foot: Vec2) {
    let (ahead, below) = (foot.x - pose.shift.z, 2.0 * bone + pose.shift.y - foot.y);
    let straightness = (vec2(ahead, below).length() / (2.0 * bone)).min(1.0);
    let (lean, bend) = (angle(ahead, below), angle((1.0 - straightness * straightness).sqrt(), straightness));
    pose.turn(hip, -lean - bend, 0.0, 0.0);
    pose.turn(knee, 2.0 * bend, 0.0, 0.0);
    pose.turn(ankle, lean - bend, 0.0, 0.0);
}

fn idle(phase: f32) -> Pose {
    let (sway, breath) = (sin(phase * 360.0), sin(phase * 720.0));
    let mut pose = Pose { shift: vec3(0.0, -0.004 + 0.003 * breath, 0.0), ..Pose::default() };
    pose.turn(SPINE, -breath, 2.0 * sway, 0.0);
    pose.turn(HEAD, -5.0 + breath, 5.0 * sway, 2.0 * sway);
    pose.turn(PONYTAIL, 2.0 * breath, 0.0, -5.0 * cos(phase * 360.0));
    pose.turn(HEM, 1.5 + breath, 0.0, 1.5 * sway);
    for (side, out) in [(0, 1.0), (1, -1.0)] {
        pose.turn(ARMS[side][0], -6.0, 0.0, out * (breath - 5.0));
        pose.turn(ARMS[side][1], -18.0, 0.0, 0.0);
        plant(&mut pose, LEGS[side], BONE, Vec2::ZERO);
    }
    pose.morphs[0] = step(0.035, 0.008, (phase - 0.7).abs());
    pose
}

/// Two steps, starting as the left foot lands.
pub fn walk(phase: f32) -> Pose {
    let turn = phase * 360.0;
    let mut pose = Pose { shift: vec3(0.0, -0.026 - 0.017 * cos(2.0 * turn), 0.0), ..Pose::default() };
    pose.turn(SPINE, 3.0, 7.0 * cos(turn), 0.0);
    pose.turn(HEAD, -12.0 + 1.5 * sin(2.0 * turn), -6.0 * cos(turn), 1.5 * sin(turn));
    pose.turn(PONYTAIL, 10.0 + 7.0 * sin(2.0 * turn), 0.0, 12.0 * sin(turn));
    pose.turn(HEM, 5.0 + 2.5 * sin(2.0 * turn), -6.0 * cos(turn), 3.0 * sin(turn));
    for (side, out) in [(0, 1.0), (1, -1.0)] {
        pose.turn(ARMS[side][0], out * 24.0 * cos(turn) - 4.0, 0.0, 0.0);
        pose.turn(ARMS[side][1], out * 10.0 * cos(turn) - 22.0, 0.0, 0.0);
        let foot = footfall(phase + 0.5 * side as f32, WALK_SPEED * WALK_SECONDS);
        plant(&mut pose, LEGS[side], BONE, foot * vec2(1.0, 0.065));
        pose.turns[usize::from(LEGS[side][2])].x += 22.0 * foot.y;
    }
    pose
}

fn wave(phase: f32) -> Pose {
    let (mut pose, flap) = (idle(phase), sin(phase * 1080.0));
    pose.turn(SPINE, 0.0, 0.0, -5.0);
    pose.turn(HEAD, -10.0, 0.0, -6.0 + flap);
    pose.turn(ARMS[1][0], 0.0, 28.0, -68.0 - 4.0 * flap);
    pose.turn(ARMS[1][1], 0.0, 0.0, -42.0 - 18.0 * flap);
    pose.turn(ARMS[1][2], 0.0, 0.0, -12.0 * flap);
    pose.morphs = [0.0, 1.0];
    pose
}
