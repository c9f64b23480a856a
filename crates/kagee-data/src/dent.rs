//! Ground that gives way, and what presses it.

use crate::error::{require_fraction, require_value};
use crate::{Color, Error, Image};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{Vec2, Vec3};
use std::sync::Arc;

settings_table! {
    /// Lets actors deform a surface, as snow or sand.
    pub struct Dents(derive(Copy), alias = "ground deformation", prefix = "dents.", short_forms(bool),) {
        /// The depth of a fresh dent, in metres.
        depth: f32 = 0.15 => range(0.0, Dents::MAX_LENGTH),
        /// The time in seconds over which a dent fills at a constant rate. At 0 it never fills.
        recover: f32 = 20.0 => min(0.0),
        /// The tint of a dent. The albedo is multiplied by `mix(1, color, fraction of depth)`.
        color: Color = Color::srgb(0xcc, 0xd8, 0xf0),
        /// How rough a dent's sides and floor look. It changes only their shading.
        roughness: f32 = 0.5 => range(0.0, 1.0),
    }
}

impl Dents {
    /// The default of an actor's `dent_radius`.
    pub const RADIUS: f32 = 0.25;
    /// The most metres that an actor's lowest point can be above the ground that it presses.
    pub const CONTACT: f32 = 0.05;
    /// The maximum depth, radius or size of a dent, in metres.
    pub const MAX_LENGTH: f32 = 100.0;
    /// Ground that nothing dents.
    pub const NONE: Self = Self { depth: 0.0, recover: 0.0, color: Color::WHITE, roughness: 0.0 };

    /// Whether a dent would show.
    pub fn show(&self) -> bool {
        self.depth > 0.0 || self.color != Color::WHITE
    }
}

settings_table! {
    /// Makes an actor leave separate footprints, alternately left and right, instead of a trail.
    pub struct Footprints(derive(Copy), prefix = "footprints.", short_forms(bool), validate = validate_stride,) {
        /// The distance between footprints along the path, in metres: at least 0.01, or 0 for a trail.
        stride: f32 = 0.4 => range(0.0, Dents::MAX_LENGTH),
        /// The width and length of a footprint, in metres.
        size: Vec2 = Vec2::new(0.2, 0.34) => range(0.0, Dents::MAX_LENGTH),
        /// The distance between the lines of left and right footprints, in metres.
        gap: f32 = 0.24 => range(0.0, Dents::MAX_LENGTH),
    }
}

fn validate_stride(&Footprints { stride, .. }: &Footprints) -> Result<(), Error> {
    require_value(stride == 0.0 || stride >= 0.01, "footprints.stride", "0, or at least 0.01", stride)
}

/// A shape to press into the ground.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    /// One end of its middle line; for an image, the middle of the top edge.
    pub from: Vec3,
    /// The other end.
    pub to: Vec3,
    /// The metres that it reaches to each side of that line.
    pub radius: f32,
    /// Dark, opaque pixels press. With none, the ends are round and the sides slope as a trail's do.
    pub image: Option<Arc<Image>>,
    /// The fraction of the ground's `depth` that it presses to.
    pub strength: f32,
}

impl Stamp {
    /// A round dent.
    pub fn disc(centre: impl Into<Vec3>, radius: f32) -> Self {
        let centre = centre.into();
        Self::line(centre, centre, radius)
    }

    /// A groove with round ends, which follows the lie of the ground.
    pub fn line(from: impl Into<Vec3>, to: impl Into<Vec3>, radius: f32) -> Self {
        Self { from: from.into(), to: to.into(), radius, image: None, strength: 1.0 }
    }

    /// `image`, laid over `size` metres along x and z, with its top towards −Z.
    pub fn image(image: impl Into<Arc<Image>>, centre: impl Into<Vec3>, size: impl Into<Vec2>) -> Self {
        let (centre, half) = (centre.into(), size.into() / 2.0);
        let ends = Self::line(centre - Vec3::Z * half.y, centre + Vec3::Z * half.y, half.x);
        Self { image: Some(image.into()), ..ends }
    }

    /// Turns it about the vertical through its middle, as an object's `rotation` about y does.
    #[must_use]
    pub fn turn(self, degrees: f32) -> Self {
        let middle = self.from.midpoint(self.to);
        let half = (self.to - middle).rotate_y(degrees.to_radians());
        Self { from: middle - half, to: middle + half, ..self }
    }

    /// Presses to only this fraction of the ground's `depth`.
    #[must_use]
    pub fn strength(self, strength: f32) -> Self {
        Self { strength, ..self }
    }

    /// Finds a value that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        let length = self.from.distance(self.to);
        require_value(length <= 1000.0, "stamp", "finite, and at most 1000 m long", length)?;
        let is_in_range = (0.0..=Dents::MAX_LENGTH).contains(&self.radius);
        require_value(is_in_range, "stamp.radius", "a number from 0 to 100", self.radius)?;
        require_fraction(self.strength, "stamp.strength")
    }
}
