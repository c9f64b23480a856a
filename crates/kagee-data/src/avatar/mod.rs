//! What makes a model a character: a humanoid skeleton, a face, and parts that swing or follow.
//!
//! This is VRM 1.0's model of an avatar, with every index resolved. Loaders fill it in, and so may a
//! program, for a model from anywhere else. The [`Player`](crate::animation::Player) acts on it.

mod constraint;
mod expression;
mod humanoid;
mod look_at;
mod material_driver;
mod retarget;
mod spring;

pub use constraint::{Constraint, ConstraintKind};
pub use expression::{ColorBind, ColorKey, Expression, MaterialShift, MorphBind, Override, UvBind};
pub use humanoid::{Humanoid, Stance};
pub use look_at::{EyeDrive, EyeRange, LookAt};
pub use material_driver::{MaterialDriver, MaterialProperty};
pub use spring::{Collider, ColliderShape, Spring, SpringJoint};

use crate::{Error, Material, Model};
use std::sync::Arc;

/// The most spring joints, colliders or constraints in a model. Elaborate avatars have a few hundred.
pub const MAX_MOVERS: usize = 10_000;
/// The most pairs of a spring joint and a collider that it is tested against.
pub const MAX_COLLISIONS: usize = 250_000;

/// Every piece is optional, and an ordinary model has none. Nodes are given by their indices.
#[derive(Clone, Debug, Default)]
pub struct Avatar {
    /// Which node is which bone.
    pub humanoid: Humanoid,
    /// What its face can do.
    pub expressions: Vec<Expression>,
    /// The materials that expressions and clips change: the same allocations as the primitives have.
    pub materials: Vec<Arc<Material>>,
    /// The nodes through which clips animate those materials. Any model may have some.
    pub material_drivers: Vec<MaterialDriver>,
    /// How its eyes follow a target.
    pub look_at: Option<LookAt>,
    /// A node by which clips direct the eyes: they look along its +Z, relative to the head.
    pub gaze_driver: Option<usize>,
    /// Hair, cloth and the like.
    pub springs: Vec<Spring>,
    /// What springs bump into.
    pub colliders: Vec<Collider>,
    /// Nodes that follow others, in the order in which they are applied.
    pub constraints: Vec<Constraint>,
}

impl Avatar {
    /// Whether there is nothing here to act on. `material_drivers` belong to clips, and do not count.
    pub fn is_empty(&self) -> bool {
        self.humanoid.bones.is_empty()
            && self.expressions.is_empty()
            && self.look_at.is_none()
            && self.springs.is_empty()
            && self.constraints.is_empty()
    }

    /// Whether an expression or a clip changes `property` of the material at index `material` in `materials`.
    pub fn animates_material(&self, material: usize, property: MaterialProperty) -> bool {
        let is_bound = |expression: &Expression| match property {
            MaterialProperty::Color(key) => {
                expression.colors.iter().any(|bind| (bind.material, bind.key) == (material, key))
            }
            MaterialProperty::UvTransform => expression.uvs.iter().any(|bind| bind.material == material),
        };
        self.expressions.iter().any(is_bound)
            || self
                .material_drivers
                .iter()
                .any(|driver| (driver.material, driver.property) == (material, property))
    }

    pub(crate) fn check(&self, model: &Model) -> Result<(), Error> {
        let refuse = |problem: String| Err(Error::Model(format!("its avatar {problem}")));
        let joints = || self.springs.iter().flat_map(|spring| &spring.joints);
        let nodes = (self.humanoid.bones.values().copied())
            .chain(self.expressions.iter().filter_map(|expression| expression.driver))
            .chain(self.gaze_driver)
            .chain(self.springs.iter().filter_map(|spring| spring.centre))
            .chain(joints().map(|joint| joint.node))
            .chain(self.colliders.iter().map(|collider| collider.node))
            .chain(self.constraints.iter().flat_map(|constraint| [constraint.node, constraint.source]));
        if let Some(node) = nodes.max().filter(|&node| node >= model.nodes.len()) {
            return refuse(format!("uses node {node}, but there are only {}", model.nodes.len()));
        }
        let colliders = self.springs.iter().flat_map(|spring| &spring.colliders);
        if let Some(collider) = colliders.max().filter(|&&collider| collider >= self.colliders.len()) {
            return refuse(format!("uses collider {collider}, but there are only {}", self.colliders.len()));
        }
        if joints().count().max(self.colliders.len()).max(self.constraints.len()) > MAX_MOVERS {
            return refuse(format!("has more than {MAX_MOVERS} spring joints, colliders or constraints"));
        }
        let pairs = self.springs.iter().map(|spring| spring.joints.len() * spring.colliders.len());
        if pairs.sum::<usize>() > MAX_COLLISIONS {
            return refuse(format!("has more than {MAX_COLLISIONS} pairs of a spring joint and a collider"));
        }
        if let Some(wrong) = self.expressions.iter().find(|expression| !expression.fits(model)) {
            return refuse(format!("has an expression, {:?}, that sets something it lacks", wrong.name));
        }
        if let Some(driver) = self.material_drivers.iter().find(|driver| !driver.is_valid(model)) {
            return refuse(format!(
                "has a material driver with no such material or weighted node: {driver:?}"
            ));
        }
        let finite = joints().all(SpringJoint::is_finite)
            && self.colliders.iter().all(Collider::is_finite)
            && self.constraints.iter().all(Constraint::is_finite)
            && self.look_at.as_ref().is_none_or(LookAt::is_finite);
        if finite { Ok(()) } else { refuse("has a setting that is not a number".to_owned()) }
    }
}
