//! One snowy square with 30 characters, with each part of the atmosphere on in turn.

use crate::cases::{Build, crowd};
use kagee::*;

type Change = (&'static str, fn(&mut Environment));

pub fn all() -> Vec<(String, Build)> {
    let changes: [Change; 9] = [
        ("off", |_| {}),
        ("16 lamps", |all| all.lamps = lamps(4)),
        ("256 lamps", |all| all.lamps = lamps(16)),
        ("fog and mist", |all| {
            (all.atmosphere.fog, all.atmosphere.mist) = (Some(Fog::default()), Some(Mist::default()))
        }),
        ("sparkle", |all| {
            _ = all.materials.insert("default".into(), Material::default().sparkle(Sparkle::default()))
        }),
        ("vignette", |all| all.atmosphere.vignette = Some(Vignette::default())),
        ("grade", |all| all.atmosphere.grade = Some(Grade::storybook())),
        ("bloom", |all| all.atmosphere.bloom = Some(Bloom::default())),
        ("tilt-shift", |all| all.atmosphere.tilt_shift = Some(TiltShift::default())),
    ];
    let case = |(name, change): Change| {
        let build: Build = Box::new(move |renderer| {
            let mut environment = Environment::default();
            change(&mut environment);
            renderer.set_environment(environment)?;
            crowd(renderer, 30, &Object::actor())
        });
        (format!("atmosphere: {name}"), build)
    };
    changes.map(case).into()
}

/// `side` × `side` flickering lamps over the ground in sight. About two reach each point, at any count.
fn lamps(side: u32) -> Vec<Lamp> {
    let spacing = 22.0 / side as f32;
    let lamp = |index: u32| {
        let [x, z] = [index % side, index / side].map(|step| (step as f32 + 0.5) * spacing - 11.0);
        Lamp { radius: spacing * 0.9, halo: spacing * 0.12, flicker: 0.3, ..Lamp::at([x, spacing * 0.4, z]) }
    };
    (0..side * side).map(lamp).collect()
}
