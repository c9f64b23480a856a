//! Copies each [`KageeCamera`] to the render world.

use crate::components::camera::{KageeCamera, NoShortcuts, get_clear_color, get_layer_mask};
use crate::components::renderer::SharedRenderer;
use crate::sync::{EnvironmentState, PrecompileQueue};
use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::sync_world::RenderEntity;
use kagee::{Backdrop, Lens, ObjectId, Shortcuts};

/// The focus distance of a camera that does not look down at the ground, in metres.
const DEFAULT_FOCUS_DISTANCE: f32 = 10.0;

/// What a camera's target contains before kagee draws objects into it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LoadMode {
    /// The environment's background.
    Background,
    /// The camera's own clear colour, which differs from the background.
    ClearColor,
    /// The output of earlier cameras.
    Preserve,
}

impl LoadMode {
    pub fn to_backdrop(self) -> Backdrop {
        if self == Self::Background { Backdrop::Background } else { Backdrop::Keep }
    }
}

/// The state of a [`KageeCamera`] for one frame.
#[derive(Component)]
pub(super) struct ExtractedKageeCamera {
    pub main_entity: Entity,
    pub camera: kagee::Camera,
    pub layer_mask: u64,
    pub shortcuts: Shortcuts,
    pub load_mode: LoadMode,
    pub objects_to_precompile: Vec<ObjectId>,
}

pub(super) fn extract_cameras(
    mut commands: Commands,
    cameras: Extract<
        Query<(
            Entity,
            RenderEntity,
            &Camera,
            &KageeCamera,
            &GlobalTransform,
            Option<&RenderLayers>,
            Has<NoShortcuts>,
        )>,
    >,
    environment: Extract<Res<EnvironmentState>>,
    default_clear_color: Extract<Res<ClearColor>>,
    precompile_queue: Extract<Res<PrecompileQueue>>,
    extracted_cameras: Query<(Entity, &ExtractedKageeCamera)>,
    shared: Res<SharedRenderer>,
) {
    shared.lock_stats().retain(|&camera, _| cameras.contains(camera));
    for (render_entity, extracted) in &extracted_cameras {
        if !cameras.contains(extracted.main_entity) {
            commands.entity(render_entity).try_remove::<ExtractedKageeCamera>();
        }
    }
    for (main_entity, render_entity, camera, settings, transform, layers, has_no_shortcuts) in &cameras {
        let load_mode =
            match (get_clear_color(camera, &default_clear_color), environment.get_background_clear_color()) {
                (None, _) => LoadMode::Preserve,
                (Some(clear_color), Some(background)) if clear_color != background => LoadMode::ClearColor,
                _ => LoadMode::Background,
            };
        commands.entity(render_entity).insert(ExtractedKageeCamera {
            main_entity,
            camera: convert_camera(settings, transform, camera.clip_from_view()),
            layer_mask: get_layer_mask(layers),
            shortcuts: if has_no_shortcuts { Shortcuts::NONE } else { default() },
            load_mode,
            objects_to_precompile: precompile_queue.0.clone(),
        });
    }
}

/// Returns the camera whose frustum matches `clip_from_view` at `transform`.
fn convert_camera(
    settings: &KageeCamera,
    transform: &GlobalTransform,
    clip_from_view: Mat4,
) -> kagee::Camera {
    let (scale, rotation, mut position) = transform.to_scale_rotation_translation();
    let forward = rotation * Vec3::NEG_Z;
    let ground_distance =
        Some(-position.y / forward.y).filter(|distance| (0.01..=1e4).contains(distance) && forward.y < -0.05);
    let mut focus =
        settings.focus.filter(|focus| *focus > 0.0).or(ground_distance).unwrap_or(DEFAULT_FOCUS_DISTANCE);
    let is_perspective = clip_from_view.w_axis.w == 0.0;
    let lens = if is_perspective {
        Lens::Fov((2.0 * clip_from_view.y_axis.y.recip().atan()).to_degrees())
    } else {
        // The centre of the near plane may be off the camera's axis, and behind the camera.
        let near_center = clip_from_view.inverse().transform_point3(Vec3::Z);
        let distance_behind = near_center.z.max(0.0);
        position = transform.transform_point(near_center.with_z(distance_behind));
        focus += distance_behind * scale.z.abs();
        Lens::Height(2.0 * scale.y.abs() / clip_from_view.y_axis.y)
    };
    kagee::Camera {
        position,
        look_at: position + forward * focus,
        up: rotation * Vec3::Y,
        lens,
        pixels: settings.pixels,
    }
}
