//! How far a face's eyes turn to follow a target.

use glam::Vec3;

/// The eyes of a humanoid that has a `head`.
#[derive(Clone, Debug, PartialEq)]
pub struct LookAt {
    /// The point between the eyes, in the head's space.
    pub origin: Vec3,
    /// What turns them.
    pub drive: EyeDrive,
    /// Towards the nose.
    pub inner: EyeRange,
    /// Away from the nose. Expressions turn both eyes alike, by this.
    pub outer: EyeRange,
    /// Downwards.
    pub down: EyeRange,
    /// Upwards.
    pub up: EyeRange,
}

/// What turns the eyes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EyeDrive {
    /// The bones `leftEye` and `rightEye`, by degrees.
    Bones,
    /// The weights of `lookLeft`, `lookRight`, `lookDown` and `lookUp`.
    Expressions,
}

/// How the angle to the target becomes the eyes' turn in one direction: in proportion, up to a limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EyeRange {
    /// The degrees to the target at which the eyes stop.
    pub input: f32,
    /// The degrees, or the weight, that they then have.
    pub output: f32,
}

impl EyeRange {
    /// 0 for a target that lies the other way.
    pub(crate) fn map(self, degrees: f32) -> f32 {
        (degrees / self.input.max(0.01)).clamp(0.0, 1.0) * self.output
    }
}

impl LookAt {
    pub(super) fn is_finite(&self) -> bool {
        let ranges = [self.inner, self.outer, self.down, self.up];
        self.origin.is_finite() && ranges.iter().all(|range| (range.input + range.output).is_finite())
    }
}
