//! Turns a target into the two angles that eyes follow, and those into bones or weights.

use crate::Model;
use crate::animation::Pose;
use crate::avatar::{EyeDrive, LookAt};
use glam::{Quat, Vec2, Vec3};

#[derive(Clone, Debug)]
pub(super) struct Eyes {
    look_at: LookAt,
    head: usize,
    /// The head's own axes may point anywhere; the face's are the model's, when it is at rest.
    head_from_face: Quat,
    /// Each eye's node, the side of the face that it is on, and its `eye_from_face`.
    bones: Vec<(usize, f32, Quat)>,
    /// Degrees to the face's left, and up.
    angles: Vec2,
}

impl Eyes {
    pub fn new(model: &Model, rest: &Pose) -> Option<Self> {
        let (look_at, humanoid) = (model.avatar.look_at.clone()?, &model.avatar.humanoid);
        let head = humanoid.bone("head")?;
        let from_face = |node| rest.orientation(model, node).inverse();
        let bones = [("leftEye", 1.0), ("rightEye", -1.0)]
            .into_iter()
            .filter(|_| look_at.drive == EyeDrive::Bones)
            .filter_map(|(name, side)| humanoid.bone(name).map(|node| (node, side, from_face(node))))
            .collect();
        Some(Self { look_at, head, head_from_face: from_face(head), bones, angles: Vec2::ZERO })
    }

    /// Aims at `target`, in the model's space, or else as the clips say. Says whether that is a change.
    pub fn aim(&mut self, model: &Model, clips: &Pose, target: Option<Vec3>) -> bool {
        let toward = match target {
            Some(target) => {
                let in_head = clips.walk(model, self.head).inverse().transform_point3(target);
                self.head_from_face.inverse() * (in_head - self.look_at.origin)
            }
            None => model.avatar.gaze_driver.map_or(Vec3::Z, |node| clips.rotation(node) * Vec3::Z),
        };
        let Vec3 { x, y, z } = toward.normalize_or(Vec3::Z);
        let angles = Vec2::new(x.atan2(z).to_degrees(), y.atan2(x.hypot(z)).to_degrees());
        std::mem::replace(&mut self.angles, angles) != angles
    }

    /// The weights for looking left, right, down and up.
    pub fn weights(&self) -> [f32; 4] {
        let (LookAt { outer, down, up, drive, .. }, Vec2 { x, y }) = (&self.look_at, self.angles);
        match drive {
            EyeDrive::Expressions => [outer.map(x), outer.map(-x), down.map(-y), up.map(y)],
            EyeDrive::Bones => [0.0; 4],
        }
    }

    pub fn turn_bones(&self, model: &Model, pose: &mut Pose) {
        let (LookAt { inner, outer, down, up, .. }, Vec2 { x, y }) = (&self.look_at, self.angles);
        // Looking ahead, the eyes are left to any clip that keys their bones.
        for &(node, side, eye_from_face) in self.bones.iter().filter(|_| self.angles != Vec2::ZERO) {
            let yaw = side * (outer.map(side * x) - inner.map(-side * x));
            let pitch = down.map(-y) - up.map(y);
            let turn = Quat::from_rotation_y(yaw.to_radians()) * Quat::from_rotation_x(pitch.to_radians());
            pose.set_rotation(
                node,
                model.nodes[node].rotation * eye_from_face * turn * eye_from_face.inverse(),
            );
        }
    }
}
