//! Whether the game is 2D, and in which units.

use crate::components::camera::KageeCamera;
use crate::components::environment::Environment;
use bevy::camera::CompositingSpace;
use bevy::prelude::*;
use kagee::BlendSpace;

#[derive(Resource, Clone, Copy, Default, PartialEq)]
pub(super) enum SceneMode {
    /// There is no kagee camera, or one of them is not a `Camera2d`.
    #[default]
    ThreeD,
    /// 2D, with the units and the sort order of a scene file.
    SceneFile2d,
    /// 2D, with Bevy's conventions: a unit is a pixel, and z sorts first. The cameras choose the blend space.
    Bevy2d(BlendSpace),
}

impl SceneMode {
    pub fn is_bevy_2d(self) -> bool {
        matches!(self, Self::Bevy2d(_))
    }
}

pub(super) fn update_scene_mode(
    mut mode: ResMut<SceneMode>,
    environment: Res<Environment>,
    cameras: Query<(Has<Camera2d>, Option<&CompositingSpace>), With<KageeCamera>>,
) {
    let is_2d = !cameras.is_empty() && cameras.iter().all(|(is_camera_2d, _)| is_camera_2d);
    let blends_in_srgb = cameras.iter().any(|(_, space)| space == Some(&CompositingSpace::Srgb));
    mode.set_if_neq(if !is_2d {
        SceneMode::ThreeD
    } else if !environment.from_bevy {
        SceneMode::SceneFile2d
    } else if blends_in_srgb {
        SceneMode::Bevy2d(BlendSpace::Srgb)
    } else {
        SceneMode::Bevy2d(BlendSpace::Linear)
    });
}
