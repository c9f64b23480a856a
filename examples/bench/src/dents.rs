//! Walkers on a field of snow, with and without their trails.

use crate::cases::{Build, spots};
use crate::{Play, Result};
use kagee::glam::{Affine3A, Vec2, Vec3};
use kagee::*;

pub fn all() -> Vec<(String, Build)> {
    let cases = [
        ("off", 4, 50.0, false),
        ("4 walkers", 4, 50.0, true),
        ("4 walkers, 10 km of ground", 4, 1e4, true),
        ("100 walkers", 100, 50.0, true),
    ];
    let case = |(name, walkers, side, dented): (&str, usize, f32, bool)| {
        let build: Build =
            Box::new(move |renderer| field(renderer, walkers, side, dented.then(Dents::default)));
        (format!("dents: {name}"), build)
    };
    cases.map(case).into()
}

/// Each walker has already trodden its ring, which is 11 m round.
fn field(renderer: &mut Renderer, walkers: usize, side: f32, dents: Option<Dents>) -> Result<Play> {
    let (plane, capsule) =
        (renderer.add_model(Model::from(Shape::Plane))?, renderer.add_model(Model::from(Shape::Capsule))?);
    renderer.spawn(plane, &Object { dents, ..Object::ground().scale(side) })?;
    let on_ring = |spot: Vec2, angle: f32| {
        let at = spot + Vec2::from_angle(angle) * 1.75;
        Vec3::new(at.x, 0.0, at.y)
    };
    let mut objects = Vec::new();
    for spot in spots(walkers, Vec2::new(9.0, 6.0)) {
        objects.push((renderer.spawn(capsule, &Object::actor())?, spot));
        for step in 0..24 {
            let [from, to] =
                [step, step + 1].map(|step| on_ring(spot, step as f32 / 24.0 * std::f32::consts::TAU));
            renderer.stamp(&Stamp::line(from, to, 0.25))?;
        }
    }
    Ok(Box::new(move |renderer, seconds| {
        for &(object, spot) in &objects {
            renderer
                .set_transform(object, Affine3A::from_translation(on_ring(spot, seconds) + Vec3::Y * 0.5))?;
        }
        Ok(Camera::new([0.0, 20.0, 18.0], Vec3::ZERO))
    }))
}
