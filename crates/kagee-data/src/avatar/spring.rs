//! Joints that lag behind the body, and the shapes that keep them out of it.

use glam::Vec3;

/// Joints that swing, and share their colliders.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spring {
    /// Its joints. A node that several springs list belongs to the first.
    pub joints: Vec<SpringJoint>,
    /// Indices into the avatar's `colliders`.
    pub colliders: Vec<usize>,
    /// A node whose own movement does not swing it. With none, every movement in the world does.
    pub centre: Option<usize>,
}

/// A node that turns to point at a weight on its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpringJoint {
    /// The node.
    pub node: usize,
    /// Where its end is, in its own space.
    pub tail: Vec3,
    /// The pull back to where the clips have it, in metres a second.
    pub stiffness: f32,
    /// A pull in the world's space, in metres a second.
    pub gravity: Vec3,
    /// The share of its speed that it loses in each sixtieth of a second.
    pub drag: f32,
    /// The radius of its end, for colliders.
    pub radius: f32,
}

/// A shape that the ends of spring joints cannot cross.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collider {
    /// The node that carries it.
    pub node: usize,
    /// Its shape, in that node's space.
    pub shape: ColliderShape,
}

/// The shape of a [`Collider`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColliderShape {
    /// Everything within `radius` of a line; a sphere, if its ends are one point.
    Capsule {
        /// The line's ends.
        ends: [Vec3; 2],
        /// In metres.
        radius: f32,
        /// Whether it keeps joints in, not out.
        inside: bool,
    },
    /// Everything behind a plane.
    Plane {
        /// A point on it.
        point: Vec3,
        /// The side that joints stay on.
        normal: Vec3,
    },
}

impl SpringJoint {
    pub(super) fn is_finite(&self) -> bool {
        (self.tail + self.gravity + self.stiffness + self.drag + self.radius).is_finite()
    }
}

impl Collider {
    pub(super) fn is_finite(&self) -> bool {
        match self.shape {
            ColliderShape::Capsule { ends, radius, .. } => (ends[0] + ends[1] + radius).is_finite(),
            ColliderShape::Plane { point, normal } => (point + normal).is_finite(),
        }
    }
}
