//! `[effects.NAME]` and `[[emitter]]`: particles, and where and when they are played.

mod presets;

pub use presets::EffectPreset;

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;

use crate::declaration::conditions::*;
use crate::declaration::{Scope, SettingValue};
use crate::error::require_value;
use crate::{Blend, Color, Environment, Error, Filter, Frame, ImageRef, Scale, Shading};
use glam::{UVec2, Vec2, Vec3};

/// The maximum magnitude of a number in an effect or an emitter.
const MAX_MAGNITUDE: f32 = 1e6;

settings! {
    /// A burst or a stream of particles, or weather.
    pub struct Effect(validate = validate_effect) {
        /// The built-in effect that supplies the other keys' defaults. Defaults to the one with the effect's name, if
        /// there is one.
        preset: EffectPreset => top_level(),
        /// The number of particles in a burst, in each longest `life` of a stream, or in one view of weather.
        count: u32 = 20 => range(0.0, Effect::MOST_PARTICLES as f32),
        /// Multiplies `count` in every layer.
        amount: f32 = 1.0 => range(0.0, MAX_MAGNITUDE),
        /// The time before the first particle spawns, in seconds.
        delay: f32 = 0.0 => range(0.0, MAX_MAGNITUDE),
        /// The time over which a burst's particles spawn, in seconds.
        duration: f32 = 0.0 => range(0.0, MAX_MAGNITUDE).requires(&[NOT_WEATHER, BURST]),
        /// Makes it a stream, which runs until it is stopped.
        repeat: bool = false => requires(&[NOT_WEATHER]),
        /// The shortest and longest lifetime, in seconds.
        life: Pair = Pair(Vec2::ONE) => range(1e-3, MAX_MAGNITUDE).requires(&[NOT_WEATHER]),
        /// The diameter at the start and the end of a particle's life, in metres.
        size: Pair = Pair(Vec2::splat(0.2)) => range(0.0, MAX_MAGNITUDE),
        /// The maximum fraction by which a particle is randomly smaller than `size`.
        vary: f32 = 0.0 => range(0.0, 1.0),
        /// Up to four colours, evenly spaced over a particle's life.
        color: Gradient = Color::WHITE.into(),
        /// Multiplies the side of a particle that faces away from the sun, so that it looks round.
        shade: Color = Color::WHITE,
        /// The fractions of a particle's life over which it fades in and out.
        fade: Vec2 = Vec2::new(0.0, 0.3) => range(0.0, 1.0).requires(&[NOT_WEATHER]),
        /// The fraction of a disc's radius over which its edge fades.
        softness: f32 = 0.0 => range(0.0, 1.0).requires(&[PARTICLE_DISC]),
        /// How irregular a disc's edge is.
        lumps: f32 = 0.0 => range(0.0, 1.0).requires(&[PARTICLE_DISC]),
        /// An image that is drawn instead of the disc.
        sprite: ImageRef,
        /// The columns and rows of a flipbook, which plays once in a particle's life.
        frames: UVec2 = UVec2::ONE => range(1.0, 256.0).requires(&[PARTICLE_SPRITE]),
        /// The texture filter.
        filter: Filter = Filter::Nearest => requires(&[PARTICLE_SPRITE]),
        /// The maximum rotation speed in either direction, in degrees per second. The initial angle is random.
        spin: f32 = 0.0 => range(0.0, MAX_MAGNITUDE),
        /// The blend mode.
        blend: Blend = Blend::Alpha,
        /// `toon` is lit by the sun and the ambient light, and `unlit` is not. Defaults to `unlit` if `blend` is `add`,
        /// and otherwise to `toon`.
        shading: Shading,
        /// The centre of the spawn volume, in the emitter's space.
        offset: Vec3 = Vec3::ZERO => range(-MAX_MAGNITUDE, MAX_MAGNITUDE).requires(&[NOT_WEATHER]),
        /// The size of the ellipsoid in which particles spawn, in metres.
        area: Scale = Scale(Vec3::ZERO) => range(-MAX_MAGNITUDE, MAX_MAGNITUDE).requires(&[NOT_WEATHER]),
        /// The initial velocity in the emitter's space, in metres per second.
        velocity: Vec3 = Vec3::ZERO => range(-MAX_MAGNITUDE, MAX_MAGNITUDE),
        /// The maximum random speed that is added along each axis, in metres per second.
        spread: Scale = Scale(Vec3::ZERO) => range(-MAX_MAGNITUDE, MAX_MAGNITUDE).requires(&[NOT_WEATHER]),
        /// The acceleration in world space, in metres per second squared.
        gravity: Vec3 = Vec3::ZERO => range(-MAX_MAGNITUDE, MAX_MAGNITUDE).requires(&[NOT_WEATHER]),
        /// The rate of exponential decay of a particle's speed, per second.
        drag: f32 = 0.0 => range(0.0, MAX_MAGNITUDE).requires(&[NOT_WEATHER]),
        /// How far a particle wanders from its trajectory, in metres.
        flutter: f32 = 0.0 => range(0.0, MAX_MAGNITUDE),
        /// Whether particles spread and fade out at the base of the object that plays the effect.
        lands: bool = false => requires(&[NOT_WEATHER]),
        /// The height of the object, or for weather of the view, that the effect was designed for, in metres. At another
        /// height it is scaled by the square root of the ratio, or weather by the ratio to the power of 0.8. By
        /// default it is not scaled.
        fits: f32 => range(1e-3, MAX_MAGNITUDE),
        /// Makes it weather, which fills the view up to this multiple of the distance to `look_at`.
        reach: f32 => range(0.01, 100.0),
        /// How much particles near the camera are blurred.
        defocus: f32 = 0.0 => range(0.0, MAX_MAGNITUDE).requires(&[WEATHER]),
        /// Whether it also appears under roofs. By default it does unless its `velocity` points down.
        under_roofs: bool => requires(&[WEATHER]),
        /// Whether mirrors reflect the particles.
        reflected: bool = true,
        /// Up to 16 kinds of particle, from back to front. Each layer's keys override the effect's.
        layers: Vec<Effect> => top_level(),
    }
}

fn validate_effect(effect: &Effect) -> Result<(), Error> {
    if let Some(Pair(life)) = effect.life {
        require_value(life.x <= life.y, "life", "a number, or [shortest, longest]", life.to_array())?;
    }
    if let Some(Gradient(colors)) = &effect.color {
        require_value((1..=4).contains(&colors.len()), "color", "from 1 to 4 colours", colors.len())?;
    }
    if let Some(blend) = effect.blend {
        require_value(matches!(blend, Blend::Alpha | Blend::Add), "blend", "`alpha` or `add`", blend)?;
    }
    if let Some(shading) = effect.shading {
        require_value(shading != Shading::Mtoon, "shading", "`toon` or `unlit`", shading)?;
    }
    let layers = effect.layers.as_deref().unwrap_or_default();
    require_value(layers.len() <= 16, "layers", "at most 16 layers", layers.len())?;
    match layers.iter().find_map(|layer| layer.find_key(|key| key.scope == Scope::TopLevel)) {
        Some(key) => Err(Error::invalid_key(key.path, "on the effect, not inside a layer")),
        None => Ok(()),
    }
}

/// Two numbers, which a file may write as one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
#[cfg_attr(feature = "schema", derive(serde::Serialize))]
pub struct Pair(pub Vec2);

impl From<f32> for Pair {
    fn from(both: f32) -> Self {
        Self(Vec2::splat(both))
    }
}

impl From<[f32; 2]> for Pair {
    fn from(each: [f32; 2]) -> Self {
        Self(each.into())
    }
}

/// Evenly spaced colours.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
#[cfg_attr(feature = "schema", derive(serde::Serialize))]
pub struct Gradient(pub Vec<Color>);

impl From<Color> for Gradient {
    fn from(color: Color) -> Self {
        Self(vec![color])
    }
}

impl<const N: usize> From<[Color; N]> for Gradient {
    fn from(colors: [Color; N]) -> Self {
        Self(colors.into())
    }
}

impl Effect {
    /// The most particles in a layer.
    pub const MOST_PARTICLES: u32 = 100_000;

    /// The layers of the effect called `name`, with its preset and the defaults filled in.
    pub fn flattened(&self, name: &str) -> Vec<Self> {
        let defaults = Self::declared_defaults();
        let mut preset = self.preset.unwrap_or_else(|| EffectPreset::named(name)).effect();
        let (preset_layers, own) = (preset.layers.take(), Self { layers: None, ..self.clone() });
        let layers = match (&self.layers, preset_layers) {
            (Some(layers), _) => layers.iter().map(|layer| layer.over(&own)).collect(),
            (None, Some(layers)) => layers.iter().map(|layer| own.over(layer)).collect(),
            (None, None) => vec![own],
        };
        layers.iter().map(|layer| layer.over(&preset).over(&defaults)).collect()
    }

    /// `count` times `amount`.
    pub fn particles(&self) -> u32 {
        (self.count.unwrap_or(0) as f32 * self.amount.unwrap_or(1.0)).round() as u32
    }

    /// Every image that it names, for loading.
    pub fn images_mut(&mut self) -> impl Iterator<Item = &mut ImageRef> {
        self.list_images().into_iter()
    }
}

impl Environment {
    pub(crate) fn check_effects(&self) -> Result<(), Error> {
        self.effects.values().try_for_each(Effect::check)?;
        self.effects.iter().flat_map(|(name, effect)| effect.flattened(name)).try_for_each(|layer| {
            let is_bounded = layer.particles() <= Effect::MOST_PARTICLES;
            let expected = "small enough to give a layer at most 100000 particles";
            require_value(is_bounded, "amount", expected, layer.amount.unwrap_or_default())?;
            Frame::check_grid(layer.sprite.as_ref(), layer.frames.unwrap_or(UVec2::ONE), "frames")
        })
    }

    /// The layers of its effect called `name`, or else of the built-in one.
    pub fn effect(&self, name: &str) -> Result<Vec<Effect>, Error> {
        match self.effects.get(name) {
            Some(effect) => Ok(effect.flattened(name)),
            None if EffectPreset::named(name) != EffectPreset::None => Ok(Effect::default().flattened(name)),
            None => {
                let built_in = EffectPreset::NAMED.iter().map(|preset| preset.0.to_owned());
                let known: std::collections::BTreeSet<_> =
                    self.effects.keys().cloned().chain(built_in).collect();
                Err(Error::Unknown {
                    kind: "effect",
                    name: name.to_owned(),
                    known: known.into_iter().collect(),
                })
            }
        }
    }
}

settings! {
    /// One instance of an effect.
    pub struct Emitter {
        /// The name of an `[effects.NAME]` table or of a built-in effect.
        effect: String,
        /// The position in the world, or in the space of the joint that it is attached to.
        position: Vec3,
        /// Euler angles in degrees about x, y and z, applied as the matrix Ry·Rx·Rz.
        rotation: Vec3,
        /// Multiplies every length in the effect.
        scale: f32 = 1.0 => range(0.0, MAX_MAGNITUDE),
        /// The start time in seconds, which may be in the past. Defaults to the current time. In a scene file it defaults
        /// to 0, and a stream is already running then.
        start: f64,
        /// The time after which no more particles spawn, in seconds. By default it never stops.
        stop: f64,
        /// The sort layer. A higher layer is in front. Defaults to 0, or to the layer of the object that carries it.
        layer: i16 => requires(&[SCENE_2D]),
        /// The random seed. Defaults to a hash of `position` and `start`.
        seed: u32,
    }
}

impl Emitter {
    /// Plays the effect called `name`.
    pub fn new(name: impl Into<String>) -> Self {
        Self::default().effect(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_changes_every_layer_of_the_preset_that_it_is_named_for() {
        let red = Effect::default().color(Color::srgb(255, 0, 0));
        let snow = red.flattened("snow");
        assert!(snow.len() > 1 && snow.iter().all(|layer| layer.color == red.color));
        assert_eq!(red.flattened("sparks").len(), 1);
        assert_eq!(red.preset(EffectPreset::None).flattened("snow").len(), 1);
    }

    #[test]
    fn every_preset_is_in_range() {
        for (_, preset) in EffectPreset::NAMED {
            preset.effect().check().unwrap();
        }
    }
}
