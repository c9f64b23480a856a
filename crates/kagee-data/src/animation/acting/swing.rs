//! One step of the spring joints: Verlet integration of each joint's end, as VRM specifies it.
//!
//! The ends are kept in the model's space, or their centre's, and are carried against the model's
//! travel. A character therefore swings alike at any size and at any distance from the origin.

use crate::Model;
use crate::animation::Pose;
use crate::avatar::{ColliderShape, SpringJoint};
use glam::{Affine3A, Mat3A, Quat, Vec3A};

/// Steps in a second.
pub(super) const RATE: f64 = 60.0;
/// An end that would move by less than this share of its joint's length stays, so that a spring at
/// rest is exactly still and costs nothing.
const STILL: f32 = 2e-5;

/// A node that a spring moves, or that lies between two such.
#[derive(Clone, Debug)]
struct Link {
    node: usize,
    /// Its spring's index, and its own settings.
    joint: Option<(usize, SpringJoint)>,
}

/// A collider in the model's space.
#[derive(Clone, Copy, Debug, Default)]
struct Placed {
    point: Vec3A,
    /// To a capsule's other end, or a plane's normal.
    along: Vec3A,
}

/// The state of one link.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct End {
    now: Vec3A,
    before: Vec3A,
    /// Its turn away from the clips' pose, at the step before last and at the last.
    pub turns: [Quat; 2],
}

/// How the model moved in a step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Motion {
    /// Takes a point that stands still in the world from the last step's model space to this one's.
    pub carry: Affine3A,
    pub model_from_world: Mat3A,
    pub least_drag: f32,
}

/// The nodes that matter to a model's springs, and room to pose them.
#[derive(Clone, Debug)]
pub(super) struct Rig {
    /// What colliders, centres and the springs' roots hang from. Parents come first in both lists.
    frame: Vec<usize>,
    links: Vec<Link>,
    model_from_node: Vec<Affine3A>,
    colliders: Vec<Placed>,
    /// For each spring with a centre: `model_from_centre` and its inverse.
    centres: Vec<Option<[Affine3A; 2]>>,
}

impl Rig {
    pub fn new(model: &Model) -> Self {
        let (avatar, count) = (&model.avatar, model.nodes.len());
        let mut joints = vec![None; count];
        for (index, spring) in avatar.springs.iter().enumerate() {
            for joint in spring.joints.iter().filter(|joint| joint.tail.length_squared() > 1e-16) {
                joints[joint.node].get_or_insert((index, *joint));
            }
        }
        let mut framed = vec![false; count];
        let centres = avatar.springs.iter().filter_map(|spring| spring.centre);
        avatar
            .colliders
            .iter()
            .map(|collider| collider.node)
            .chain(centres)
            .for_each(|node| framed[node] = true);
        let mut swings: Vec<bool> = joints.iter().map(Option::is_some).collect();
        let mut leads = swings.clone();
        let parents =
            || model.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.parent?)));
        parents().for_each(|(node, parent)| swings[node] |= swings[parent]);
        for (node, parent) in parents().rev() {
            leads[parent] |= leads[node];
            framed[parent] |= framed[node] || leads[node] && !swings[parent];
        }
        let links = (0..count).filter(|&node| swings[node] && leads[node]);
        Self {
            frame: (0..count).filter(|&node| framed[node]).collect(),
            links: links.map(|node| Link { node, joint: joints[node] }).collect(),
            model_from_node: vec![Affine3A::IDENTITY; count],
            colliders: vec![Placed::default(); avatar.colliders.len()],
            centres: vec![None; avatar.springs.len()],
        }
    }

    /// The node of each [`End`].
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = usize> {
        self.links.iter().map(|link| link.node)
    }

    /// Puts the body, with its colliders, in `pose`.
    pub fn stand(&mut self, model: &Model, pose: &Pose) {
        for &node in &self.frame {
            self.model_from_node[node] = self.posed(model, pose, node);
        }
        for (placed, collider) in self.colliders.iter_mut().zip(&model.avatar.colliders) {
            let node = &self.model_from_node[collider.node];
            let (point, along) = match collider.shape {
                ColliderShape::Capsule { ends: [from, to], .. } => {
                    (from, node.matrix3 * Vec3A::from(to - from))
                }
                ColliderShape::Plane { point, normal } => {
                    (point, (node.matrix3.inverse().transpose() * Vec3A::from(normal)).normalize_or_zero())
                }
            };
            *placed = Placed { point: node.transform_point3a(point.into()), along };
        }
        for (centre, spring) in self.centres.iter_mut().zip(&model.avatar.springs) {
            *centre =
                spring.centre.map(|node| [self.model_from_node[node], self.model_from_node[node].inverse()]);
        }
    }

    #[inline]
    fn posed(&self, model: &Model, pose: &Pose, node: usize) -> Affine3A {
        let local = pose.local(node);
        model.nodes[node].parent.map_or(local, |parent| self.model_from_node[parent] * local)
    }

    /// Holds the links still, each at the last turn of its end in `like`.
    pub fn hold(&mut self, model: &Model, pose: &Pose, like: &[Quat], ends: &mut [End]) {
        for (index, (end, &turn)) in ends.iter_mut().zip(like).enumerate() {
            let Link { node, joint } = self.links[index];
            let mut posed = self.posed(model, pose, node);
            posed.matrix3 *= Mat3A::from_quat(turn);
            self.model_from_node[node] = posed;
            let Some((spring, joint)) = joint else { continue };
            let tail = posed.transform_point3a(joint.tail.into());
            let kept = self.centres[spring].map_or(tail, |centre| centre[1].transform_point3a(tail));
            *end = End { now: kept, before: kept, turns: [turn; 2] };
        }
    }

    /// Moves the ends on by a step, and says whether any is in motion.
    pub fn step(&mut self, model: &Model, pose: &Pose, motion: &Motion, ends: &mut [End]) -> bool {
        let mut moving = false;
        for (index, end) in ends.iter_mut().enumerate() {
            let link = &self.links[index];
            let mut posed = self.posed(model, pose, link.node);
            if let Some((spring, joint)) = &link.joint {
                let was = *end;
                self.swing(model, (*spring, joint), &posed, motion, end);
                moving |= end.now != was.now || was.now != was.before || end.turns != was.turns;
                posed.matrix3 *= Mat3A::from_quat(end.turns[1]);
            }
            self.model_from_node[link.node] = posed;
        }
        moving
    }

    #[inline]
    fn swing(
        &self,
        model: &Model,
        of: (usize, &SpringJoint),
        posed: &Affine3A,
        motion: &Motion,
        end: &mut End,
    ) {
        let (spring, joint) = of;
        let centre = self.centres[spring].as_ref();
        let into_model = centre.map_or(&motion.carry, |centre| &centre[0]);
        let [now, before] = [end.now, end.before].map(|point| into_model.transform_point3a(point));
        let (head, tail) = (posed.translation, Vec3A::from(joint.tail));
        let bone = posed.matrix3 * tail;
        let length = bone.length();
        let pull = bone * (joint.stiffness / length) + motion.model_from_world * Vec3A::from(joint.gravity);
        let kept = 1.0 - joint.drag.max(motion.least_drag);
        let tether = |point: Vec3A| head + (point - head).normalize_or(bone / length) * length;
        let mut next = tether(now + (now - before) * kept + pull / RATE as f32);
        for &index in &model.avatar.springs[spring].colliders {
            let shape = &model.avatar.colliders[index].shape;
            if let Some(push) = self.colliders[index].push(shape, next, joint.radius) {
                next = tether(next + push);
            }
        }
        let still = next.distance_squared(now) < (STILL * length).powi(2);
        let next = if still { now } else { next };
        let toward = (posed.matrix3.inverse() * (next - head)).try_normalize();
        // A joint that a clip has scaled to nothing keeps its state until it is back.
        let Some(toward) = toward else { return end.turns[0] = end.turns[1] };
        end.turns = [end.turns[1], arc(tail.normalize(), toward)];
        (end.before, end.now) = match centre {
            Some(_) if still => (end.now, end.now),
            Some(centre) => (end.now, centre[1].transform_point3a(next)),
            None => (now, next),
        };
    }
}

/// The shortest turn between unit vectors. glam's snaps small turns to none, which would show as steps.
#[inline]
fn arc(from: Vec3A, to: Vec3A) -> Quat {
    let halfway = from.cross(to).extend(1.0 + from.dot(to)).try_normalize();
    Quat::from_vec4(halfway.unwrap_or_else(|| from.any_orthonormal_vector().extend(0.0)))
}

impl Placed {
    /// What would move a ball at `point` clear of it, if they touch.
    #[inline]
    fn push(&self, shape: &ColliderShape, point: Vec3A, ball: f32) -> Option<Vec3A> {
        let offset = point - self.point;
        match *shape {
            ColliderShape::Plane { .. } => {
                let depth = ball - offset.dot(self.along);
                (depth > 0.0).then(|| self.along * depth)
            }
            ColliderShape::Capsule { radius, inside, .. } => {
                let along = offset.dot(self.along);
                let share = if along > 0.0 { (along / self.along.length_squared()).min(1.0) } else { 0.0 };
                let out = offset - self.along * share;
                let limit = if inside { (radius - ball).max(0.0) } else { radius + ball };
                let crosses = (out.length_squared() < limit * limit) != inside;
                crosses.then(|| out.normalize_or_zero() * limit - out)
            }
        }
    }
}
