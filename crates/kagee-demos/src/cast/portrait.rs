//! The heroine as she sits for her portrait: with soft brows, bare hands, and arms that can reach her face.

use super::motion::{self, ARMS, HEAD, PONYTAIL, SPINE};
use super::{HEROINE, HEROINE_HAIR, HEROINE_OUTFIT, Look, Outfit, RED, clothes, face, hair, person};
use crate::kit::math::{eased, rotation};
use crate::kit::rig::{Clip, Joint, Pose, Rig};
use crate::kit::*;
use glam::Mat3;

const SECONDS: f32 = 8.0;
/// The length of an upper arm, and of a forearm.
const BONE: f32 = 0.185;
/// The way that the left arm hangs at rest.
const HANG: Vec3 = vec3(0.28, -0.96, 0.0);

const JOINTS: [Joint; 17] = {
    let (mut joints, mut index) = (motion::JOINTS, 0);
    while index < 6 {
        let (out, along) = ([1.0, -1.0][index / 3], BONE * (index % 3) as f32);
        let rest = vec3(out * (0.11 + HANG.x * along), 0.85 + HANG.y * along, 0.0);
        joints[ARMS[index / 3][index % 3] as usize].rest = rest;
        index += 1;
    }
    joints
};

/// Her skeleton, and the clip `sit`.
pub const RIG: Rig = Rig { joints: &JOINTS, clips: &[Clip { name: "sit", seconds: SECONDS, pose: sit }] };

/// Her head and shoulders, down to her sash.
pub fn heroine() -> Mesh {
    let head = face::head(&Look { soft_brows: true, ..HEROINE }).rounded()
        + hair::glossy_bob(HEROINE_HAIR)
        + hair::ponytail(HEROINE_HAIR, RED).rounded()
        + hair::flower().rounded();
    let arms: Mesh = (0..2).map(arm).sum();
    // The head shades what is under it, which parts a pale chin from white fur.
    let body = (HEROINE_OUTFIT.trunk() + lapels() + clothes::cloak(RED, 0.8)).paint(|vertex| {
        let under = step(0.135, 0.06, vertex.position.distance(vec3(0.0, 0.98, 0.08)));
        vertex.color * Rgb::ONE.lerp(hex(0xb49cc8), under)
    });
    person(head, (body.trimmed(|p| p.y > 0.55) + arms).rounded())
}

/// The coat's front edges, which cross left over right.
fn lapels() -> Mesh {
    let lapel = |reach: f32, lift: f32| {
        sheet(1, 6, |u, v| {
            let y = mix(0.88 - reach * 0.2, 0.89, v);
            let radius = 0.127 + lift - 0.011 * step(0.8, 0.89, y);
            heading(mix(32.0 - reach * 70.0, 32.0, v) + (u - 0.5) * 13.0) * radius * vec3(1.0, 1.0, 0.87)
                + Vec3::Y * y
        })
    };
    (lapel(1.0, 0.006) + lapel(0.5, 0.003).scaled(-1.0, 1.0, 1.0))
        .color(HEROINE_OUTFIT.trim)
        .on(SPINE)
        .surface(Surface::Clothes)
}

fn arm(side: usize) -> Mesh {
    let rests = ARMS[side].map(|joint| JOINTS[usize::from(joint)].rest);
    let hand = hand().scaled([-1.0, 1.0][side], 1.0, 1.0).transformed(hand_at_rest(side)).moved(rests[2]);
    Outfit { coat: RED * 0.94, ..HEROINE_OUTFIT }.sleeve(ARMS[side], rests) + hand.on(ARMS[side][2])
}

fn hand_at_rest(side: usize) -> Mat3 {
    rotation(vec3(0.0, 0.0, [-163.7, 163.7][side]))
}

/// An open right hand that points up from the origin, with its palm to +Z.
fn hand() -> Mesh {
    let finger = |(x, y, lean, length, radius): (f32, f32, f32, f32, f32)| {
        let spine = [
            (-0.03, 0.9),
            (0.0, 1.05),
            (length * 0.55, 1.0),
            (length - 0.012, 0.88),
            (length - 0.003, 0.55),
            (length, 0.0),
        ];
        tube(6, &spine.map(|(up, girth)| (vec3(0.0, up, up * up * 1.5), radius * girth)))
            .turned(0.0, 0.0, lean)
            .at(x, y, 0.0)
    };
    let fingers = [
        (0.034, 0.044, -36.0, 0.06, 0.014),
        (0.028, 0.092, -12.0, 0.068, 0.0125),
        (0.008, 0.098, -1.0, 0.074, 0.0125),
        (-0.012, 0.095, 10.0, 0.068, 0.012),
        (-0.029, 0.084, 24.0, 0.054, 0.011),
    ];
    let palm = lathe(
        10,
        &[(0.026, -0.03), (0.028, 0.015), (0.043, 0.05), (0.044, 0.082), (0.028, 0.102), (0.0, 0.106)],
    );
    (palm.scaled(1.0, 1.0, 0.42) + fingers.into_iter().map(finger).sum())
        .paint(|vertex| HEROINE.skin.lerp(hex(0xffb4a8), 0.6 * step(0.11, 0.18, vertex.position.length())))
        .surface(Surface::Skin)
}

/// She looks to each side, passes a hand before her brows, and smiles.
fn sit(phase: f32) -> Pose {
    let time = phase * SECONDS;
    let keyed = |keys: &[(f32, f32)]| eased(keys, time);
    let look = |time| {
        eased(
            &[
                (0.3, -10.0),
                (1.1, 36.0),
                (1.8, 36.0),
                (2.8, -38.0),
                (3.4, -38.0),
                (4.2, -4.0),
                (7.0, -4.0),
                (7.8, -10.0),
            ],
            time,
        )
    };
    let (smile, breath) = (keyed(&[(6.4, 0.0), (6.7, 1.0), (7.5, 1.0), (7.9, 0.0)]), sin(phase * 720.0));
    let raised = keyed(&[(3.7, 0.0), (4.6, 1.0), (6.9, 1.0), (7.8, 0.0)]);
    let across = keyed(&[(4.4, 0.0), (5.4, 1.0), (5.7, 1.0), (6.6, 0.0)]);

    let mut pose = Pose { shift: Vec3::Y * 0.003 * breath, ..Pose::default() };
    pose.turn(SPINE, -0.6 * breath, look(time - 0.12) * 0.3, 0.0);
    pose.turn(
        HEAD,
        1.0 + 3.0 * across - 3.0 * smile,
        look(time) * 0.7,
        -3.0 - 5.0 * smile + look(time) * 0.05,
    );
    pose.turn(PONYTAIL, 2.0 * breath, 0.0, (look(time) - look(time - 0.3)) * 0.5);
    pose.turn(ARMS[0][0], 0.0, 0.0, 2.0 + breath);
    let shown = vec3(-0.205, 0.92, 0.2).lerp(vec3(-0.125, 1.058, 0.27), across);
    let wrist = vec3(-0.22, 0.5, 0.02).lerp(shown, raised) + Vec3::Z * 0.16 * sin(raised * 180.0);
    let upright = vec3(mix(-175.0, 0.0, raised), 0.0, mix(mix(-12.0, 8.0, raised), -22.0, across));
    reach(&mut pose, wrist, rotation(upright * vec3(-1.0, 1.0, 1.0)));
    let blinks = [0.55, 2.2, 3.75, 7.85].map(|at: f32| step(0.13, 0.03, (time - at).abs()));
    pose.morphs = [blinks.into_iter().sum(), smile];
    pose
}

/// Puts the right wrist at a point that moves with the chest, with the elbow low, and turns the open hand.
fn reach(pose: &mut Pose, wrist: Vec3, hand: Mat3) {
    let [shoulder, elbow, _] = ARMS[1].map(|joint| JOINTS[usize::from(joint)].rest);
    let span = (wrist - shoulder).clamp_length_max(1.99 * BONE);
    let bend = vec3(-0.15, -0.9, -0.3).reject_from(span).normalize()
        * (BONE * BONE - span.length_squared() / 4.0).sqrt();
    let arc = |from: Vec3, to: Vec3| {
        Mat3::from_quat(glam::Quat::from_rotation_arc(from.normalize(), to.normalize()))
    };
    let upper = arc(elbow - shoulder, span / 2.0 + bend);
    let lower = arc(span / 2.0 + bend, span / 2.0 - bend) * upper;
    pose.aim(ARMS[1][0], upper);
    pose.aim(ARMS[1][1], upper.transpose() * lower);
    pose.aim(ARMS[1][2], lower.transpose() * hand * hand_at_rest(1).transpose());
}
