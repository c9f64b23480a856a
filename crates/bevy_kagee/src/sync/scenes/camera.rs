//! Copies a scene file's `[camera]` to each [`SceneCamera`].

use super::instances::SceneInstances;
use crate::components::camera::{KageeCamera, SceneCamera};
use bevy::camera::ScalingMode;
use bevy::prelude::*;
use kagee::Lens;

/// The most recently spawned scene controls the cameras.
pub(super) fn update_scene_cameras(
    mut instances: ResMut<SceneInstances>,
    mut cameras: Query<(&Camera, &mut Transform, &mut Projection, &mut KageeCamera), With<SceneCamera>>,
) {
    let Some(stage) = instances.iter_stages().next_back() else { return };
    for (camera, mut transform, mut projection, mut settings) in &mut cameras {
        let size = camera.physical_viewport_size().unwrap_or(UVec2::ONE).max(UVec2::ONE).as_vec2();
        let scene_camera = stage.camera(size.x / size.y);
        let rotation = Quat::from_mat3(&scene_camera.world_from_view());
        transform.set_if_neq(Transform::from_translation(scene_camera.position).with_rotation(rotation));
        settings.pixels = scene_camera.pixels;
        settings.focus = Some(scene_camera.position.distance(scene_camera.look_at));
        *projection = convert_lens(scene_camera.lens, &projection);
    }
}

/// Keeps the clip planes of `current`, which affect only what Bevy draws.
fn convert_lens(lens: Lens, current: &Projection) -> Projection {
    match lens {
        Lens::Fov(degrees) => {
            let base =
                if let Projection::Perspective(current) = current { current.clone() } else { default() };
            PerspectiveProjection { fov: degrees.to_radians(), ..base }.into()
        }
        Lens::Height(viewport_height) => {
            let base = match current {
                Projection::Orthographic(current) => current.clone(),
                _ => OrthographicProjection::default_3d(),
            };
            let scaling_mode = ScalingMode::FixedVertical { viewport_height };
            OrthographicProjection { scaling_mode, scale: 1.0, ..base }.into()
        }
    }
}
