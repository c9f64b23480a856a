use crate::{Bounds, Error, error::require_value};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{Mat3, UVec2, Vec2, Vec3};

/// Where a picture is taken from. Clip planes are fitted to what it sees.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone))]
pub struct Camera {
    /// Where it is. No object that is wholly behind this point is drawn.
    pub position: Vec3,
    /// The point in the middle of the picture.
    pub look_at: Vec3,
    /// What is up in the picture. When the camera looks along it, −Z is used.
    pub up: Vec3,
    /// Perspective or orthographic.
    pub lens: Lens,
    /// A pixel camera: the picture has this many pixels, each shown as a square of whole screen pixels,
    /// and is centred in the view.
    pub pixels: Option<UVec2>,
}

/// A camera's projection.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
pub enum Lens {
    /// Perspective: the degrees from the picture's bottom to its top.
    Fov(f32),
    /// Orthographic: the metres from the picture's bottom to its top.
    Height(f32),
}

impl Lens {
    /// The default vertical field of view, in degrees.
    pub const DEFAULT_FOV: f32 = 30.0;
}

impl Default for Lens {
    fn default() -> Self {
        Self::Fov(Self::DEFAULT_FOV)
    }
}

impl Camera {
    /// The maximum width or height of `pixels`.
    pub const MAX_PIXELS: u32 = 2040;

    /// A perspective camera with a 30° field of view.
    pub fn new(position: impl Into<Vec3>, look_at: impl Into<Vec3>) -> Self {
        Self {
            position: position.into(),
            look_at: look_at.into(),
            up: Vec3::Y,
            lens: Lens::default(),
            pixels: None,
        }
    }

    /// The same camera in perspective, seeing `degrees` from bottom to top.
    #[must_use]
    pub fn fov(self, degrees: f32) -> Self {
        Self { lens: Lens::Fov(degrees), ..self }
    }

    /// The same camera made orthographic, seeing `metres` from bottom to top.
    #[must_use]
    pub fn height(self, metres: f32) -> Self {
        Self { lens: Lens::Height(metres), ..self }
    }

    /// The same camera with a fixed, low resolution.
    #[must_use]
    pub fn pixels(self, size: impl Into<UVec2>) -> Self {
        Self { pixels: Some(size.into()), ..self }
    }

    /// This camera, looking the same way, moved (or if orthographic, zoomed) until `bounds` fills a
    /// picture that is `aspect` times as wide as it is high.
    #[must_use]
    pub fn framing(self, bounds: Bounds, aspect: f32) -> Self {
        const MARGIN: f32 = 1.08;
        let unit = Bounds::around(glam::Vec3A::ZERO, glam::Vec3A::splat(0.5));
        let bounds = if bounds.is_empty() { unit } else { bounds.grown(1e-4) };
        let (axes, centre) = (self.world_from_view(), Vec3::from(bounds.centre()));
        let corners = bounds.corners().map(|corner| axes.transpose() * (Vec3::from(corner) - centre));
        let reach = |corner: &Vec3| (corner.truncate().abs() / Vec2::new(aspect, 1.0)).max_element() * MARGIN;
        let most = |of: &dyn Fn(&Vec3) -> f32| corners.iter().map(of).fold(0.0, f32::max);
        let (distance, lens) = match self.lens {
            Lens::Fov(fov) => {
                (most(&|corner| corner.z + reach(corner) / (fov.to_radians() / 2.0).tan()), self.lens)
            }
            Lens::Height(_) => (bounds.half().length() * 2.0, Lens::Height(most(&reach) * 2.0)),
        };
        Self { position: centre + axes.z_axis * distance, look_at: centre, lens, ..self }
    }

    /// Its right, up and backward directions, as columns.
    pub fn world_from_view(&self) -> Mat3 {
        let back = (self.position - self.look_at).normalize_or(Vec3::Z);
        let rights = [self.up, Vec3::NEG_Z, Vec3::Y].map(|up| up.normalize_or_zero().cross(back));
        let right = rights.into_iter().find(|right| right.length() > 1e-4).map_or(Vec3::X, Vec3::normalize);
        Mat3::from_cols(right, back.cross(right), back)
    }

    /// Returns an error for the first invalid value.
    pub fn check(&self) -> Result<(), Error> {
        require_value(self.position.is_finite(), "position", "finite", self.position.to_array())?;
        require_value(self.up.is_finite(), "up", "finite", self.up.to_array())?;
        if let Some(size) = self.pixels {
            let is_in_range = size.min_element() >= 1 && size.max_element() <= Self::MAX_PIXELS;
            require_value(is_in_range, "pixels", "whole numbers from 1 to 2040", size.to_array())?;
        }
        let has_direction = (self.look_at - self.position).try_normalize().is_some();
        let expected = "a point other than the camera's `position`";
        require_value(has_direction, "look_at", expected, self.look_at.to_array())?;
        match self.lens {
            Lens::Fov(fov) => {
                require_value(fov > 0.0 && fov < 180.0, "fov", "a number above 0 and below 180", fov)
            }
            Lens::Height(height) => {
                require_value(height.is_finite() && height > 0.0, "height", "a number above 0", height)
            }
        }
    }
}
