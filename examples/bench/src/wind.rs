//! A wood and a meadow, with each part of the wind on in turn.

use crate::cases::{Build, demo_model, spots};
use crate::{Play, Result};
use kagee::glam::Vec2;
use kagee::*;

pub fn all() -> Vec<(String, Build)> {
    let blown = || Some(Sway::default());
    let shedding = Sway { events: vec![SwayEvent::new(1.0, "snow")], ..Sway::default() };
    let trodden = Sway { gusts: Some(Gusts::default()), bend: Some(Bend::default()), ..Sway::default() };
    let cases: [(&str, Build); 7] = [
        ("50 pines, still", Box::new(|renderer| wood(renderer, None))),
        ("50 pines, swaying", Box::new(move |renderer| wood(renderer, blown()))),
        ("50 pines, dropping snow", Box::new(move |renderer| wood(renderer, Some(shedding.clone())))),
        ("50 pines, still, in snowfall", Box::new(snowfall)),
        ("100,000 blades, still", Box::new(|renderer| meadow(renderer, None))),
        ("100,000 blades, swaying", Box::new(move |renderer| meadow(renderer, blown()))),
        ("100,000 blades, gusts and bend", Box::new(move |renderer| meadow(renderer, Some(trodden.clone())))),
    ];
    cases.map(|(name, build)| (format!("wind: {name}"), build)).into()
}

fn wood(renderer: &mut Renderer, sway: Option<Sway>) -> Result<Play> {
    let pine = demo_model(renderer, "pine.glb")?;
    plant(renderer, pine, 50, Object::prop(), sway)
}

fn snowfall(renderer: &mut Renderer) -> Result<Play> {
    renderer.start_effect(&Emitter::new("snowfall").start(-10.0))?;
    wood(renderer, None)
}

fn meadow(renderer: &mut Renderer, sway: Option<Sway>) -> Result<Play> {
    let quad = renderer.add_model(Model::from(Shape::Quad))?;
    plant(renderer, quad, 100_000, Object::prop().scale([0.04, 0.6, 1.0]).casts(Casts::None), sway)
}

fn plant(
    renderer: &mut Renderer,
    model: ModelId,
    count: usize,
    mut object: Object,
    sway: Option<Sway>,
) -> Result<Play> {
    let mut environment = Environment::default();
    environment.effects.insert("snow".into(), Effect::default());
    if let Some(sway) = sway {
        environment.sway.insert("wind".into(), sway);
        object = object.sway("wind");
    }
    renderer.set_environment(environment)?;
    for (shape, object) in [(Shape::Plane, Object::ground().scale(90.0)), (Shape::Capsule, Object::actor())] {
        let model = renderer.add_model(Model::from(shape))?;
        renderer.spawn(model, &object)?;
    }
    for spot in spots(count, Vec2::new(16.0, 12.0)) {
        renderer.spawn(model, &object.clone().position([spot.x, 0.0, spot.y]))?;
    }
    Ok(Box::new(|_, _| Ok(Camera::new([0.0, 25.0, 32.0], [0.0; 3]))))
}
