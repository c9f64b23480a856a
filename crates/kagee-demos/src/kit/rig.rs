//! Skeletons, and clips written as functions of time.

use super::math::{angle, rotation};
use glam::{Mat3, Vec3};

/// The morph targets that faces have.
pub const MORPHS: [&str; 2] = ["blink", "smile"];

/// A joint. At rest none is turned.
pub struct Joint {
    /// Its name.
    pub name: &'static str,
    /// The index of an earlier joint. The first joint is the root, and names itself.
    pub parent: u8,
    /// Where it rests in the model.
    pub rest: Vec3,
}

impl Joint {
    /// A joint that rests at `x`, `y`, `z`.
    pub const fn new(name: &'static str, parent: u8, x: f32, y: f32, z: f32) -> Self {
        Self { name, parent, rest: Vec3::new(x, y, z) }
    }
}

/// One moment of a clip.
#[derive(Default)]
pub struct Pose {
    /// How far the root has moved.
    pub shift: Vec3,
    /// Each joint's turn within its parent, in degrees as Ry·Rx·Rz.
    pub turns: [Vec3; 24],
    /// The weight of each of [`MORPHS`].
    pub morphs: [f32; 2],
}

impl Pose {
    /// Turns one joint.
    pub fn turn(&mut self, joint: u8, x: f32, y: f32, z: f32) {
        self.turns[usize::from(joint)] = Vec3::new(x, y, z);
    }

    /// Turns one joint by a matrix.
    pub fn aim(&mut self, joint: u8, Mat3 { x_axis, y_axis, z_axis }: Mat3) {
        let pitch = angle(-z_axis.y, z_axis.with_y(0.0).length());
        self.turn(joint, pitch, angle(z_axis.x, z_axis.z), angle(x_axis.y, y_axis.y));
    }

    /// Where each of `joints` is in the model.
    pub fn places(&self, joints: &[Joint]) -> Vec<Vec3> {
        let mut placed: Vec<(Vec3, Mat3)> = Vec::new();
        for (joint, &turn) in joints.iter().zip(&self.turns) {
            let parent = usize::from(joint.parent);
            let (origin, axes) =
                placed.get(parent).copied().unwrap_or((joint.rest + self.shift, Mat3::IDENTITY));
            placed.push((origin + axes * (joint.rest - joints[parent].rest), axes * rotation(turn)));
        }
        placed.into_iter().map(|(place, _)| place).collect()
    }
}

/// A looping clip.
pub struct Clip {
    /// Its name.
    pub name: &'static str,
    /// The length of a loop.
    pub seconds: f32,
    /// The pose at a share of the loop, from 0 to 1.
    pub pose: fn(f32) -> Pose,
}

/// A skeleton and its clips.
pub struct Rig {
    /// Parents come before their children.
    pub joints: &'static [Joint],
    /// The first is what a bare model plays.
    pub clips: &'static [Clip],
}
