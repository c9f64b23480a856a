//! `camera.follow`: a camera that is carried along with an object, and may be kept over the map.

use crate::cast::Cast;
use crate::framing;
use crate::route::Route;
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use kagee_data::{Bounds, Camera, Error, Lens};

#[derive(Clone, Debug)]
pub(crate) struct Follow {
    /// The index of the object among all the scene's copies.
    pub object: usize,
    route: Option<Route>,
    copy: Affine3A,
    /// The box around the object, about its origin.
    pub body: Bounds,
    /// What the picture stays inside, if it is not empty.
    limits: Bounds,
}

impl Follow {
    /// Follows the first copy of the first object called `name`, or whatever carries that.
    pub fn new(name: &str, confined: bool, cast: &Cast) -> Result<Self, Error> {
        let named = cast.named(name).first().map(|&index| &cast.entries[index]);
        let carriers = std::iter::successors(named, |entry| Some(&cast.entries[entry.mount?.entry]));
        let entry = carriers.last().ok_or_else(|| cast.unknown_name(name))?;
        let copy = entry.instances.first().ok_or_else(|| cast.unknown_name(name))?.transform;
        let body = cast.looks[entry.look].bounds().transformed(&Affine3A::from_mat3(copy.matrix3.into()));
        let maps = cast.entries.iter().filter(|entry| confined && cast.looks[entry.look].model.map.is_some());
        let before = cast.entries.iter().take_while(|other| !std::ptr::eq(*other, entry));
        let object = before.map(|other| other.instances.len()).sum();
        Ok(Self { object, route: entry.route.clone(), copy, body, limits: framing::bounds_of(cast, maps) })
    }

    /// Takes the object to be at `transform` from now on, whatever its route.
    pub fn settle(&mut self, transform: Affine3A) {
        (self.route, self.copy) = (None, transform);
    }

    /// Takes a camera that is placed about the object's origin to where it is at `seconds`.
    pub fn carry(&self, camera: Camera, aspect: f32, seconds: f64) -> Camera {
        let copy = self.route.as_ref().map_or(self.copy, |route| route.carry(&self.copy, seconds));
        let mut shift = Vec3::from(copy.translation);
        if let (Lens::Height(height), false) = (camera.lens, self.limits.is_empty()) {
            let aspect = camera.pixels.map_or(aspect, |pixels| pixels.x as f32 / pixels.y as f32);
            let slack = (self.limits.half().xy() - Vec2::new(aspect, 1.0) * height / 2.0).max(Vec2::ZERO);
            let away = (camera.look_at + shift).xy() - self.limits.centre().xy();
            shift += (away.max(-slack).min(slack) - away).extend(0.0);
        }
        Camera { position: camera.position + shift, look_at: camera.look_at + shift, ..camera }
    }
}
