//! Point lights.

use crate::error::require;
use crate::{Color, Error};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::Vec3;

settings_table! {
    /// A point light, by default a street lantern. The lamps at a point are summed before the surface's ramp is
    /// sampled, so overlapping lamps merge and add no bands.
    pub struct Lamp(alias = "point light", prefix = "lamp.",) {
        /// The position in the world, or in the space of the object or joint that carries the lamp.
        position: Vec3 = Vec3::ZERO,
        /// The joint, or any named node, that carries an object's lamp.
        joint: Option<String>,
        /// The light's colour at its centre.
        color: Color = Color::srgb(0xff, 0xcc, 0x80),
        /// The distance in metres beyond which it gives no light. It ignores the object's scale.
        radius: f32 = 5.0 => range(0.001, 1e6),
        /// Multiplies the ramp position, so that the lit area grows towards `radius`. 0 turns the lamp off.
        intensity: f32 = 1.0 => range(0.0, 1000.0),
        /// Blends the falloff from the ramp's bands (0) to a smooth gradient (1).
        softness: f32 = 0.65 => range(0.0, 1.0),
        /// The strength of the flicker, from steady (0) to a torch in the wind (1).
        flicker: f32 = 0.0 => range(0.0, 1.0),
        /// The fraction of its light that nearby actors block.
        shadows: f32 = 0.85 => range(0.0, 1.0),
        /// The radius of the glow in the air around it, in metres. 0 disables the glow.
        halo: f32 = 0.7 => min(0.0),
    }
}

impl Lamp {
    /// The most lamps that a world can have.
    pub const MOST: usize = 65_535;

    /// A street lantern at `position`.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..Self::default() }
    }

    /// Like [`Self::check`], for a lamp that no object carries.
    pub fn check_standing(&self) -> Result<(), Error> {
        require(self.joint.is_none(), "lamp.joint", "on the `lamp` of an object")?;
        self.check()
    }
}

/// The lamps that an object carries.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
pub struct Lamps(pub Vec<Lamp>);

impl From<Lamp> for Lamps {
    fn from(lamp: Lamp) -> Self {
        Self(vec![lamp])
    }
}

impl<const N: usize> From<[Lamp; N]> for Lamps {
    fn from(lamps: [Lamp; N]) -> Self {
        Self(lamps.into())
    }
}
