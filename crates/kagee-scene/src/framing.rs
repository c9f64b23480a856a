//! `[camera]`, and the framing of everything when it gives no position.
//!
//! What is framed is all the space that objects ever take up, over their whole routes and clips, so the
//! camera does not depend on the time and nothing walks out of the picture.

use crate::cast::{Cast, Entry};
use crate::{cards, file::require, follow::Follow};
use glam::{UVec2, Vec2, Vec3, Vec3A, Vec3Swizzles};
use kagee_data::{Bounds, Camera, Error, Lens};

/// From a scene towards the camera that frames it: in front, above and a little to the right.
const OVER_A_SCENE: Vec3 = Vec3::new(0.35, 0.6, 1.0);
/// The room on each side of a followed object, in halves of its own size.
const AROUND_THE_FOLLOWED: f32 = 7.0;

kagee_data::declare_table! {
    /// The keys of `[camera]`.
    pub(crate) struct CameraKeys(derive(Clone), validate = validate_camera,) {
        /// The camera's position. By default, it is placed to frame the whole scene.
        position: Option<Vec3>,
        /// The point at the centre of the view. Defaults to the centre of the scene.
        look_at: Option<Vec3>,
        /// The up direction. When the camera looks along it, `[0, 0, -1]` is used.
        up: Vec3 = Vec3::Y,
        /// The vertical field of view of a perspective camera, in degrees.
        fov: Option<f32> => above(0.0).below(180.0).fallback(Lens::DEFAULT_FOV),
        /// Makes the camera orthographic, with a view of this height in metres. It replaces `fov`.
        height: Option<f32> => above(0.0),
        /// Renders at this fixed width and height, scaled up by a whole number.
        pixels: Option<UVec2> => range(1.0, Camera::MAX_PIXELS as f32),
        /// The name of an object to follow. `position` and `look_at` are then relative to that object.
        follow: Option<String>,
        /// Keeps the view of an orthographic camera with `follow` inside the scene's maps.
        confine: bool = false => without_key("fov"),
    }
}

fn validate_camera(keys: &CameraKeys) -> Result<(), Error> {
    require(keys.fov.is_none() || keys.height.is_none(), "height", "left out when `fov` is given")?;
    require(!keys.confine || keys.follow.is_some(), "confine", "given with `follow`")?;
    keys.aimed().as_ref().map_or(Ok(()), Camera::check)
}

impl CameraKeys {
    fn camera(&self, position: Vec3, look_at: Vec3) -> Camera {
        let lens = self.height.map(Lens::Height).or(self.fov.map(Lens::Fov)).unwrap_or_default();
        Camera { position, look_at, up: self.up, lens, pixels: self.pixels }
    }

    fn aimed(&self) -> Option<Camera> {
        Some(self.camera(self.position?, self.look_at?))
    }
}

/// A scene's camera, for a picture of any shape at any time.
#[derive(Clone, Debug)]
pub(crate) struct Shot {
    aim: Aim,
    pub follow: Option<Follow>,
}

impl From<Aim> for Shot {
    fn from(aim: Aim) -> Self {
        Self { aim, follow: None }
    }
}

impl Shot {
    pub fn new(keys: &CameraKeys, cast: &Cast) -> Result<Self, Error> {
        let follow = keys.follow.as_deref().map(|name| Follow::new(name, keys.confine, cast)).transpose()?;
        let is_flat = cast.is_2d || cast.is_all_cards();
        let mut keys = keys.clone();
        if is_flat && keys.fov.is_none() {
            // One texel to a pixel.
            keys.height = keys.height.or(keys.pixels.map(|pixels| pixels.y as f32 / cast.pixels_per_unit()));
        }
        let framed = || match &follow {
            Some(Follow { body, .. }) => body.grown(body.half().max_element() * AROUND_THE_FOLLOWED),
            None => bounds(cast),
        };
        let aim = match keys.aimed() {
            Some(camera) => Aim::Fixed(camera),
            None if is_flat => Aim::head_on(&keys, framed()),
            None => Aim::over(&keys, framed()),
        };
        Ok(Self { aim, follow })
    }

    /// Whether the renderer will take its camera for a picture of any shape, at any time.
    pub fn is_sound(&self) -> bool {
        self.exact(1.0, 0.0).check().is_ok()
            && [1e-5, 1e5].iter().all(|&aspect| self.camera(aspect, 0.0).check().is_ok())
    }

    pub fn camera(&self, aspect: f32, seconds: f64) -> Camera {
        let camera = self.exact(aspect, seconds);
        if (camera.position - camera.look_at).try_normalize().is_some() {
            return camera;
        }
        // So far out, the camera and what it looks at have been rounded to one point.
        let back = self.aim.camera(1.0).world_from_view().z_axis;
        Camera {
            position: camera.look_at + back * (camera.look_at.abs().max_element() * 1e-6).max(1e-6),
            ..camera
        }
    }

    fn exact(&self, aspect: f32, seconds: f64) -> Camera {
        let camera = self.aim.camera(aspect);
        self.follow.as_ref().map_or(camera, |follow| follow.carry(camera, aspect, seconds))
    }

    /// The same shot, but what it frames stays in the picture however it is [`turned`].
    pub fn for_any_side(&self, aspect: f32) -> Self {
        let Aim::Framing(camera, bounds) = self.aim else { return self.clone() };
        let from = |degrees| turned(Aim::Framing(turned(camera, degrees), bounds).camera(aspect), -degrees);
        let distance = |camera: &Camera| camera.position.distance(camera.look_at);
        let sides = (0..360).step_by(15).map(|degrees| from(degrees as f32));
        let farthest = sides.max_by(|a, b| distance(a).total_cmp(&distance(b)));
        Self { aim: farthest.map_or(self.aim, Aim::Fixed), follow: self.follow.clone() }
    }
}

/// `camera`, taken `degrees` round the vertical through what it looks at.
pub(crate) fn turned(camera: Camera, degrees: f32) -> Camera {
    let turn = glam::Quat::from_rotation_y(degrees.to_radians());
    let position = camera.look_at + turn * (camera.position - camera.look_at);
    Camera { position, up: turn * camera.world_from_view().y_axis, ..camera }
}

/// Where a camera is, in the world or about what it follows.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Aim {
    Fixed(Camera),
    /// Looks the same way as this camera, from wherever the bounds fill the picture.
    Framing(Camera, Bounds),
    /// This camera, orthographic, just showing a rectangle of this size.
    Fitting(Camera, Vec2),
}

impl Aim {
    /// Looks along −Z at a flat scene.
    pub fn head_on(keys: &CameraKeys, bounds: Bounds) -> Self {
        let bounds = if bounds.is_empty() { Bounds::of([Vec3::ZERO]).grown(0.5) } else { bounds };
        let middle = keys.look_at.or(keys.position).unwrap_or(bounds.centre().into());
        let reach = (bounds.centre() - middle.to_vec3a()).abs() + bounds.half();
        let position = keys.position.unwrap_or(middle + Vec3::Z * (reach.z + 10.0));
        let camera = keys.camera(position, position.with_z(bounds.min.z.min(position.z - 1.0)));
        match (keys.fov, keys.height) {
            (Some(_), _) if keys.position.is_none() => {
                Self::Framing(camera, Bounds::around(middle.into(), reach))
            }
            (None, None) => Self::Fitting(camera, reach.xy().max(Vec2::splat(1e-4)) * 2.0),
            _ => Self::Fixed(camera),
        }
    }

    /// For keys that leave out `position`, `look_at` or both.
    fn over(keys: &CameraKeys, bounds: Bounds) -> Self {
        match (keys.position, keys.look_at) {
            (Some(position), _) => {
                let middle = if bounds.is_empty() { Vec3::ZERO } else { bounds.centre().into() };
                let ahead = position - Vec3::Z * (1.0 + position.z.abs());
                Self::Fixed(
                    keys.camera(position, if middle.distance(position) > 1e-6 { middle } else { ahead }),
                )
            }
            (None, Some(look_at)) if bounds.is_empty() => {
                Self::Framing(keys.camera(OVER_A_SCENE, Vec3::ZERO), Bounds::of([look_at]).grown(0.5))
            }
            (None, Some(look_at)) => {
                let reach = (bounds.centre() - look_at.to_vec3a()).abs() + bounds.half();
                Self::Framing(keys.camera(OVER_A_SCENE, Vec3::ZERO), Bounds::around(look_at.into(), reach))
            }
            (None, None) => Self::Framing(keys.camera(OVER_A_SCENE, Vec3::ZERO), bounds),
        }
    }

    fn camera(self, aspect: f32) -> Camera {
        match self {
            Self::Fixed(camera) => camera,
            Self::Fitting(camera, size) => camera.height(size.y.max(size.x / aspect)),
            // A `height` that was asked for is kept.
            Self::Framing(camera, bounds) => {
                let aspect = camera.pixels.map_or(aspect, |pixels| pixels.x as f32 / pixels.y as f32);
                Camera { lens: camera.lens, ..camera.framing(bounds, aspect) }
            }
        }
    }
}

/// All the space that anything drawn ever takes up.
pub(crate) fn bounds(cast: &Cast) -> Bounds {
    bounds_of(cast, cast.entries.iter())
}

/// The same for some entries.
pub(crate) fn bounds_of<'a>(cast: &Cast, entries: impl Iterator<Item = &'a Entry>) -> Bounds {
    let own = |entry: &Entry| match &cast.looks[entry.look] {
        look if look.model.sprite.is_some() => {
            cards::posed(look.bounds(), &entry.object, entry.gait.is_some())
        }
        look => look.bounds(),
    };
    let drawn = entries.filter(|entry| entry.is_visible());
    drawn.map(|entry| swept(cast, entry, own(entry))).fold(Bounds::EMPTY, Bounds::union)
}

/// The space in the world that a box in `entry`'s own space passes through.
fn swept(cast: &Cast, entry: &Entry, own: Bounds) -> Bounds {
    if own.is_empty() {
        return own;
    }
    if let Some(route) = entry.route.as_ref().filter(|route| route.moves()) {
        let points = Bounds::of(route.legs().flatten());
        let walk = entry.instances.iter().map(|copy| {
            let shift = copy.transform.translation;
            let body = own.transformed(&glam::Affine3A { translation: Vec3A::ZERO, ..copy.transform });
            if !route.turns {
                return Bounds { min: points.min + shift + body.min, max: points.max + shift + body.max };
            }
            let radius = body.min.abs().max(body.max.abs()).xz().length();
            Bounds {
                min: points.min + shift + Vec3A::new(-radius, body.min.y, -radius),
                max: points.max + shift + Vec3A::new(radius, body.max.y, radius),
            }
        });
        return walk.fold(Bounds::EMPTY, Bounds::union);
    }
    let placed =
        entry.transforms(0.0).map(|transform| own.transformed(&transform)).fold(Bounds::EMPTY, Bounds::union);
    let Some(mount) = entry.mount else { return placed };
    let carrier = &cast.entries[mount.entry];
    let carried =
        cast.looks[carrier.look].over_clip(|pose| placed.transformed(&pose.model_from_node()[mount.node]));
    swept(cast, carrier, carried)
}
