//! Copies the [`Environment`] to the renderer, with defaults taken from Bevy's lights and clear colour.

use super::asset_paths::{PathAssets, PathStatus, resolve_asset_paths};
use super::dirty::invalidate_external_references;
use super::scene_mode::SceneMode;
use super::sprites::SORT_AXIS;
use crate::components::camera::{KageeCamera, get_clear_color};
use crate::components::color::convert_color;
use crate::components::environment::Environment;
use crate::components::messages::Refused;
use crate::components::renderer::Kagee;
use bevy::camera::Exposure;
use bevy::ecs::system::{SystemParam, SystemState};
use bevy::prelude::*;
use std::collections::BTreeMap;
use std::f32::consts::PI;

/// The values that Bevy's components and resources contribute to the environment.
#[derive(Clone, Copy, Default, PartialEq)]
struct BevyDefaults {
    sun: Option<kagee::Sun>,
    ambient: Option<kagee::Color>,
    background: Option<Color>,
    scene_mode: SceneMode,
}

/// The result of the last [`sync_environment`].
#[derive(Resource, Default)]
pub(crate) struct EnvironmentState {
    /// Whether the renderer has an older environment, because a file that the current one names is loading.
    pub(super) is_loading: bool,
    defaults: BevyDefaults,
    /// The named materials, with unresolved paths.
    materials: BTreeMap<String, kagee::Material>,
    has_paths: bool,
}

impl EnvironmentState {
    /// The clear colour that became the background: that of the first camera that clears.
    pub fn get_background_clear_color(&self) -> Option<Color> {
        self.defaults.background
    }
}

#[derive(SystemParam)]
pub(super) struct EnvironmentSources<'w, 's> {
    environment: Res<'w, Environment>,
    directional_lights:
        Query<'w, 's, (&'static DirectionalLight, &'static GlobalTransform, &'static InheritedVisibility)>,
    ambient_light: Option<Res<'w, GlobalAmbientLight>>,
    cameras: Query<'w, 's, &'static Camera, With<KageeCamera>>,
    clear_color: Res<'w, ClearColor>,
    scene_mode: Res<'w, SceneMode>,
}

impl EnvironmentSources<'_, '_> {
    fn collect_defaults(&self) -> BevyDefaults {
        let scene_mode = *self.scene_mode;
        if !self.environment.from_bevy {
            return BevyDefaults { scene_mode, ..default() };
        }
        let (world, default_world) = (&self.environment.world, kagee::World::default());
        BevyDefaults {
            sun: self.find_sun().filter(|_| self.environment.sun == kagee::Sun::default()),
            ambient: self.compute_ambient().filter(|_| world.ambient == default_world.ambient),
            background: self.find_clear_color().filter(|_| world.background == default_world.background),
            scene_mode,
        }
    }

    /// The brightest visible `DirectionalLight`.
    fn find_sun(&self) -> Option<kagee::Sun> {
        let visible_lights = self.directional_lights.iter().filter(|(.., visibility)| visibility.get());
        let (light, transform, _) =
            visible_lights.max_by(|a, b| a.0.illuminance.total_cmp(&b.0.illuminance))?;
        Some(kagee::Sun {
            direction: *transform.forward(),
            color: expose_color(light.color, light.illuminance / PI),
        })
    }

    /// The ramp's darkest tone already represents Bevy's default ambient light, so only the excess is added.
    fn compute_ambient(&self) -> Option<kagee::Color> {
        let light = self.ambient_light.as_ref()?;
        Some(expose_color(light.color, light.brightness - GlobalAmbientLight::default().brightness))
    }

    fn find_clear_color(&self) -> Option<Color> {
        self.cameras
            .iter()
            .filter(|camera| camera.is_active)
            .filter_map(|camera| Some((camera.order, get_clear_color(camera, &self.clear_color)?)))
            .min_by_key(|(order, _)| *order)
            .map(|(_, color)| color)
    }
}

/// Scales `color` by `luminance`, in cd/m², at Bevy's default exposure. The ramp has no tone above 1.
fn expose_color(color: Color, luminance: f32) -> kagee::Color {
    let scale = (luminance * Exposure::default().exposure()).clamp(0.0, 1.0);
    kagee::Color((convert_color(color).rgb() * scale).extend(1.0))
}

impl BevyDefaults {
    fn apply_to(self, settings: &mut kagee::Environment) {
        settings.sun = self.sun.unwrap_or(settings.sun);
        settings.world.ambient = self.ambient.unwrap_or(settings.world.ambient);
        if let Some(color) = self.background {
            settings.world.background = convert_color(color).into();
        }
        if let SceneMode::Bevy2d(blend_space) = self.scene_mode {
            settings.world.sort_axis.get_or_insert(SORT_AXIS);
            settings.world.blend.get_or_insert(blend_space);
        }
    }
}

pub(super) fn sync_environment(
    world: &mut World,
    sources: &mut SystemState<EnvironmentSources<'static, 'static>>,
) -> Result {
    let defaults = sources.get(world)?.collect_defaults();
    let state = world.resource::<EnvironmentState>();
    let settings_changed = world.is_resource_changed::<Environment>()
        || state.has_paths && world.resource::<PathAssets>().changed;
    if !settings_changed && defaults == state.defaults {
        return Ok(());
    }
    let mut settings = world.resource::<Environment>().settings.clone();
    let materials = settings.materials.clone();
    let materials_changed = materials != state.materials;
    // An object that named an undefined sway may now be valid.
    let sway_names_changed =
        !settings.sway.keys().eq(world.resource::<Kagee>().lock().environment().sway.keys());
    defaults.apply_to(&mut settings);
    let status = resolve_asset_paths(world, &mut settings);
    let is_loading = matches!(status, PathStatus::Loading);
    *world.resource_mut() =
        EnvironmentState { is_loading, defaults, materials, has_paths: status.has_paths() };
    let result = match status {
        PathStatus::Loading => Ok(()),
        PathStatus::Failed(error) => Err(error),
        PathStatus::NoPaths | PathStatus::Loaded => {
            world.resource::<Kagee>().lock().set_environment(settings).map_err(|error| error.to_string())
        }
    };
    let sways_changed = sway_names_changed && result.is_ok();
    // When only `defaults` changed, a moving sun would repeat the same error in every frame.
    if let Err(error) = result
        && settings_changed
    {
        world.write_message(Refused::log_error(None, None, error));
    }
    if materials_changed || sways_changed {
        world.run_system_cached(invalidate_external_references)?;
    }
    Ok(())
}
