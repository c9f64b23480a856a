//! An effect's settings in the data texture, which `ParticleLayer` in `simulation.wgsl` reads.

use crate::Error;
use crate::atlas::{AtlasAllocation, Recolor};
use crate::gpu::{DataBlock, Texel};
use crate::mesh::instance_data;
use crate::scene::Resources;
use glam::{UVec2, Vec3, Vec3A, Vec4};
use kagee_data::{Blend, Bounds, Color, Effect, Filter, Frame, Scale, Shading};
use std::sync::Arc;

/// The seconds over which weather fades in and out.
pub(super) const WEATHER_FADE_DURATION: f64 = 2.0;

bitflags::bitflags! {
    /// Must match `simulation.wgsl`.
    struct LayerFlags: u32 {
        const REPEATS = 1;
        const LANDS = 2;
        const ADDITIVE = 4;
        const LIT = 8;
        const WEATHER = 16;
        const LINEAR_FILTER = 32;
    }
}

/// When a layer's particles are emitted.
#[derive(Clone, Copy)]
pub(super) enum EmissionMode {
    /// Once, over `duration` seconds.
    Burst { duration: f64 },
    /// Each is emitted again after every maximum lifetime.
    Stream,
    /// They always exist, in a grid that moves at `velocity`. `depth_ratio` is their far depth over the focus distance.
    Weather { depth_ratio: f32, velocity: Vec3 },
}

pub(super) struct ParticleLayer {
    pub block: DataBlock,
    pub sprite_frames: Option<Arc<AtlasAllocation>>,
    pub mode: EmissionMode,
    pub particle_count: u32,
    pub is_reflected: bool,
    /// The `under_roofs` key.
    pub is_under_roofs: Option<bool>,
    pub delay: f64,
    pub max_lifetime: f64,
    /// The largest distance of a particle's edge from its trajectory.
    pub margin: f32,
    /// The displacement by gravity over a lifetime, and the largest distance from all other causes.
    gravity_displacement: Vec3,
    max_distance: f32,
}

pub(super) struct ParticleSystem {
    pub layers: Vec<ParticleLayer>,
    /// The `fits` key: the height of the object or the view that the effect was designed for.
    pub reference_height: Option<f32>,
    /// If it is played once: the seconds during which it emits, and the seconds until its last particle ends.
    pub emission_duration: f64,
    pub one_shot_duration: f64,
}

impl ParticleSystem {
    pub fn new(resources: &mut Resources, layer_settings: &[Effect]) -> Result<Self, Error> {
        let layers: Vec<_> = layer_settings
            .iter()
            .map(|settings| ParticleLayer::new(resources, settings))
            .collect::<Result<_, _>>()?;
        let get_last_emission_time = |layer: &ParticleLayer| match layer.mode {
            EmissionMode::Burst { duration } => layer.delay + duration,
            _ => layer.delay + layer.max_lifetime,
        };
        let mut system = Self {
            reference_height: layer_settings.iter().find_map(|settings| settings.fits),
            emission_duration: layers.iter().map(get_last_emission_time).fold(0.0, f64::max),
            one_shot_duration: 0.0,
            layers,
        };
        system.one_shot_duration = system.get_end_time(0.0, system.emission_duration);
        Ok(system)
    }

    /// Returns the time at which an emitter's last particle ends.
    pub fn get_end_time(&self, start_time: f64, stop_time: f64) -> f64 {
        self.layers.iter().map(|layer| layer.get_end_time(start_time, stop_time)).fold(start_time, f64::max)
    }
}

/// Returns the distances that a unit initial velocity and a unit gravity give after `seconds` with linear `drag`.
/// Must match `integrate_drag` in `simulation.wgsl`.
fn integrate_drag(drag: f32, seconds: f32) -> (f32, f32) {
    let drag = f64::from(drag).max(1e-6);
    let seconds = f64::from(seconds);
    let velocity_distance = -(-drag * seconds).exp_m1() / drag;
    (velocity_distance as f32, ((seconds - velocity_distance) / drag) as f32)
}

impl ParticleLayer {
    fn new(resources: &mut Resources, settings: &Effect) -> Result<Self, Error> {
        let get_extent = |scale: Option<Scale>| scale.map_or(Vec3::ZERO, |scale| scale.0.abs());
        let [offset, velocity, gravity] =
            [settings.offset, settings.velocity, settings.gravity].map(Option::unwrap_or_default);
        let [duration, delay, drag, flutter] =
            [settings.duration, settings.delay, settings.drag, settings.flutter]
                .map(Option::unwrap_or_default);
        let [size_variation, softness, lumps, spin, defocus] =
            [settings.vary, settings.softness, settings.lumps, settings.spin, settings.defocus]
                .map(Option::unwrap_or_default);
        let [lifetime, size] = [settings.life, settings.size].map(|range| range.unwrap_or_default().0);
        let half_area = get_extent(settings.area) / 2.0;
        let spread = get_extent(settings.spread);
        let particle_count = settings.particles();

        let (mode, emission_duration, mut flags) = match settings.reach {
            Some(depth_ratio) => (EmissionMode::Weather { depth_ratio, velocity }, 0.0, LayerFlags::WEATHER),
            None if settings.repeat == Some(true) => (EmissionMode::Stream, lifetime.y, LayerFlags::REPEATS),
            None => (EmissionMode::Burst { duration: duration.into() }, duration, LayerFlags::empty()),
        };
        let is_additive = settings.blend == Some(Blend::Add);
        flags.set(LayerFlags::LANDS, settings.lands == Some(true));
        flags.set(LayerFlags::ADDITIVE, is_additive);
        flags.set(LayerFlags::LIT, settings.shading.map_or(!is_additive, |shading| shading == Shading::Toon));
        flags.set(LayerFlags::LINEAR_FILTER, settings.filter == Some(Filter::Linear));

        let sprite_frames = allocate_sprite_frames(resources, settings)?;
        let frame_rects = sprite_frames.as_ref().map_or(&[][..], |allocation| &allocation.frame_rects);
        let colors = settings.color.as_ref().map_or(&[][..], |colors| &colors.0);
        let get_color = |index: usize| colors.get(index).copied().unwrap_or(Color::CLEAR);
        let [shade_red_green, shade_blue_alpha] =
            instance_data::pack_color(settings.shade.unwrap_or(Color::WHITE));
        let float_texels = [
            offset.extend(particle_count as f32),
            half_area.extend(emission_duration),
            velocity.extend(drag),
            spread.extend(flutter),
            gravity.extend(size_variation),
            Vec4::from((lifetime, size)),
            Vec4::from((settings.fade.unwrap_or_default(), softness, lumps)),
            Vec4::new(spin.to_radians(), defocus, colors.len() as f32, 0.0),
        ];
        let mut texels: Vec<Texel> = float_texels.map(bytemuck::cast).into();
        texels.push([shade_red_green, shade_blue_alpha, flags.bits(), frame_rects.len() as u32]);
        texels.push(instance_data::pack_tints(get_color(0), get_color(1)));
        texels.push(instance_data::pack_tints(get_color(2), get_color(3)));
        texels.extend(frame_rects.iter().map(|&[corner, size]| [corner, size, 0, 0]));

        let (velocity_distance, gravity_distance) = integrate_drag(drag, lifetime.y);
        let max_speed = velocity.length() + spread.max_element();
        Ok(Self {
            block: resources.data.store(&texels)?,
            sprite_frames,
            mode,
            particle_count,
            is_reflected: settings.reflected != Some(false),
            is_under_roofs: settings.under_roofs,
            delay: delay.into(),
            max_lifetime: lifetime.y.into(),
            // A particle that lands slides by up to three times its size.
            margin: size.max_element() * 4.0 + flutter * 2.0,
            gravity_displacement: gravity * gravity_distance,
            max_distance: offset.length() + half_area.max_element() + max_speed * velocity_distance,
        })
    }

    pub fn get_end_time(&self, start_time: f64, stop_time: f64) -> f64 {
        match self.mode {
            EmissionMode::Burst { duration } => {
                stop_time.min(start_time + self.delay + duration) + self.max_lifetime
            }
            EmissionMode::Stream => stop_time + self.max_lifetime,
            EmissionMode::Weather { .. } => stop_time + WEATHER_FADE_DURATION,
        }
    }

    pub fn is_weather(&self) -> bool {
        matches!(self.mode, EmissionMode::Weather { .. })
    }

    /// Returns bounds that contain every particle, for any rotation of the emitter.
    pub fn get_bounds(&self, position: Vec3, scale: f32) -> Bounds {
        let half_fall = Vec3A::from(self.gravity_displacement) * scale / 2.0;
        Bounds::around(
            Vec3A::from(position) + half_fall,
            half_fall.abs() + (self.max_distance + self.margin) * scale,
        )
    }
}

fn allocate_sprite_frames(
    resources: &mut Resources,
    settings: &Effect,
) -> Result<Option<Arc<AtlasAllocation>>, Error> {
    let Some(sprite) = &settings.sprite else { return Ok(None) };
    let frames = Frame::grid(sprite.loaded()?, settings.frames.unwrap_or(UVec2::ONE));
    resources.atlas.get_allocation(&resources.gpu, &frames, Recolor::Palette(Vec::new())).map(Some)
}
