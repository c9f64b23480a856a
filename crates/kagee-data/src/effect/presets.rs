//! The built-in effects. They use nothing that a scene file cannot.

use super::Effect;
use crate::Color;
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;

keyword! {
    /// A built-in effect.
    pub enum EffectPreset {
        /// Only the defaults.
        #[default]
        None,
        /// Snow that slides off a bough towards +Z, and bursts on the ground.
        Snow,
        /// Powder kicked up by a foot that is going towards +Z.
        Footstep,
        /// Snow falling all around the camera.
        Snowfall,
    }
}

impl EffectPreset {
    pub(super) const NAMED: [(&str, Self); 3] =
        [("snow", Self::Snow), ("footstep", Self::Footstep), ("snowfall", Self::Snowfall)];

    pub(super) fn named(name: &str) -> Self {
        Self::NAMED.iter().find(|preset| preset.0 == name).map_or(Self::None, |preset| preset.1)
    }

    pub(super) fn effect(self) -> Effect {
        let common = Effect::default().shade(Color::srgb(0x9c, 0xb2, 0xe8));
        match self {
            Self::None => Effect::default(),
            Self::Snow => common.fits(6_f32).lands(true).layers(snow()),
            Self::Footstep => common.fits(1.6_f32).layers(footstep()),
            Self::Snowfall => Effect::default().fits(18_f32).defocus(1_f32).layers(snowfall()),
        }
    }
}

/// A little blue, which keeps thin snow from going beige under a warm sun.
fn white(alpha: f32) -> Color {
    Color::srgb(0xec, 0xf4, 0xff).with_alpha(alpha)
}

fn snow() -> Vec<Effect> {
    let off_the_bough = Effect::default().area([1.3, 0.2, 0.5]).gravity([0.0, -6.0, 0.0]).vary(0.5_f32);
    // The veil that hangs behind the fall, the lumps, and the grains that drift down last.
    let powder = (off_the_bough.clone().count(36_u32).duration(1.1_f32).life([1.7, 2.7]).size([0.55, 1.9]))
        .color(white(0.7))
        .fade([0.08, 0.7])
        .softness(0.65_f32)
        .lumps(0.7_f32)
        .spin(30_f32)
        .velocity([0.0, -0.6, 2.0])
        .spread([0.6, 0.5, 0.6])
        .drag(1.7_f32);
    let lumps = (off_the_bough.clone().count(28_u32).duration(0.7_f32).life([1.3, 1.7]).size([0.62, 0.3]))
        .vary(0.75_f32)
        .fade([0.04, 0.1])
        .lumps(1_f32)
        .spin(160_f32)
        .velocity([0.0, -0.2, 1.5])
        .spread([0.35, 0.4, 0.45])
        .drag(0.4_f32);
    let grains = (off_the_bough.count(96_u32).duration(1.6_f32).life([1.6, 2.8]).size(0.12))
        .fade([0.03, 0.3])
        .velocity([0.0, 0.0, 2.4])
        .spread([1.4, 1.0, 1.2])
        .drag(2.2_f32)
        .flutter(0.12_f32);
    vec![powder, lumps, grains]
}

fn footstep() -> Vec<Effect> {
    let puffs = (Effect::default().count(8_u32).duration(0.08_f32).life([0.5, 0.85]).size([0.17, 0.38]))
        .vary(0.5_f32)
        .color(white(0.95))
        .fade([0.08, 0.55])
        .softness(0.2_f32)
        .lumps(0.7_f32)
        .spin(60_f32)
        .offset([0.0, 0.05, 0.0])
        .area([0.2, 0.04, 0.2])
        .velocity([0.0, 0.55, -0.5])
        .spread([1.2, 0.3, 0.9])
        .drag(4.5_f32);
    let crumbs = (Effect::default().count(8_u32).duration(0.05_f32).life([0.35, 0.55]).size(0.075))
        .vary(0.5_f32)
        .area([0.15, 0.02, 0.15])
        .velocity([0.0, 1.8, -0.7])
        .spread([0.9, 0.5, 0.7])
        .gravity([0.0, -7.0, 0.0]);
    vec![puffs, crumbs]
}

fn snowfall() -> Vec<Effect> {
    let flakes = |count: u32, reach: f32, size: f32, velocity: [f32; 3], flutter: f32| {
        (Effect::default().count(count).reach(reach).size(size).velocity(velocity).flutter(flutter))
            .color(white(1.0))
            .vary(0.55_f32)
            .softness(0.45_f32)
    };
    // Layers that fall at different speeds keep the flakes from moving as one sheet.
    vec![
        flakes(1400, 1.25, 0.1, [0.45, -0.85, 0.1], 0.3).color(white(0.85)),
        flakes(500, 1.15, 0.16, [0.3, -1.3, -0.05], 0.22),
        flakes(14, 0.3, 0.13, [0.22, -0.6, 0.0], 0.1),
    ]
}
