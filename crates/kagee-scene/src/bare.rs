//! The scene around a model, a sprite or a map that is opened by itself.

use crate::Problem;
use crate::cast::{Cast, Entry};
use crate::framing::{Aim, CameraKeys, Shot};
use crate::look::Look;
use glam::Vec3;
use kagee_assets::{Kind, Source};
use kagee_data::{Camera, Color, Environment, Model, Object, Role, Sprite};
use std::sync::Arc;

/// From the model towards the camera: in front, a little above and a little to the right.
const TOWARDS_CAMERA: Vec3 = Vec3::new(0.4, 0.28, 1.0);
/// From over the camera's left shoulder, low enough to reach a face under a fringe or a brim.
const SUN: Vec3 = Vec3::new(0.4, -0.62, -0.68);
/// A shadow's edge, as a share of the model's size. Models come in metres, centimetres and no unit at all.
const BLUR: f32 = 0.012;

/// Whether `path` names a model, a sprite or a map, not a scene file.
pub(crate) fn is_model(path: &str) -> bool {
    Kind::of(path).is_some()
}

/// `name` is what messages call the file.
pub(crate) fn read(
    source: &dyn Source,
    path: &str,
    name: &str,
) -> Result<(Environment, Cast, Shot), Vec<Problem>> {
    let model = Kind::detect(source, path).and_then(|kind| match kind {
        Some(Kind::Map) => kagee_assets::read_map(source, path).map(|map| map.plain().into_model()),
        _ => kagee_assets::read(source, path),
    });
    let model = model.map_err(|error| vec![Problem::new(error)])?;
    let read = if crate::cards::is_card(&model) { lay_flat(model) } else { surround(model, name)? };
    if read.2.is_sound() { Ok(read) } else { Err(vec![crate::scene::unframed(name)]) }
}

/// A sprite playing all its frames, or a map, on nothing. A metre is a pixel, which keeps every corner exact.
fn lay_flat(model: Model) -> (Environment, Cast, Shot) {
    let mut environment = Environment::default();
    (environment.world.background, environment.world.sort_axis) = (Color::CLEAR.into(), Some(Vec3::Y));
    let animation = model.clip(Sprite::EVERY_FRAME).is_ok().then(|| Sprite::EVERY_FRAME.into());
    let object = Object { animation, ..Object::default() }.pixels_per_unit(1.0).pivot([0.0, 1.0]);
    let look = Look::new(Arc::new(model), &object, &environment.materials).0;
    let aim = Aim::head_on(&CameraKeys::default(), look.bounds());
    (
        environment,
        Cast { looks: vec![look], entries: vec![Entry::new(0, object)], is_2d: true, ..Cast::default() },
        aim.into(),
    )
}

/// Lights and frames `model`, and plays its first clip.
fn surround(model: Model, name: &str) -> Result<(Environment, Cast, Shot), Vec<Problem>> {
    let mut environment = Environment::default();
    let object = Object {
        animation: model.clips.first().map(|clip| clip.name.as_str().into()),
        // A figure's own shading is drawn for it, and a prop's shadow on itself would spoil that.
        role: (!model.avatar.humanoid.bones.is_empty()).then_some(Role::Actor),
        ..Object::default()
    };
    let (look, errors) = Look::new(Arc::new(model), &object, &environment.materials);
    if !errors.is_empty() {
        return Err(errors.iter().map(|error| Problem::new(format!("{name}: {error}"))).collect());
    }
    let bounds = look.bounds();
    environment.sun.direction = SUN;
    if !bounds.is_empty() {
        environment.shadows.blur = (bounds.half().max_element() * 2.0 * BLUR).min(1000.0);
    }
    let cast = Cast { looks: vec![look], entries: vec![Entry::new(0, object)], ..Cast::default() };
    Ok((environment, cast, Aim::Framing(Camera::new(TOWARDS_CAMERA, Vec3::ZERO), bounds).into()))
}
