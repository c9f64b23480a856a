//! An actor that is half hidden by a wall, on a ground plane: as Bevy entities, and as a scene file.

use crate::fixture::BevyFixture;
use bevy::prelude::*;
use bevy_kagee::Role;
use kagee::Shape;

pub const SIZE: [u32; 2] = [96, 64];
pub const CAMERA: &str = "[camera]\nposition = [0, 4, 7]\nlook_at = [0, 0.5, 0]\n";

/// Indices into [`BasicScene::objects`].
pub const GROUND: usize = 0;
pub const WALL: usize = 1;
pub const ACTOR: usize = 2;

pub struct BasicScene {
    pub fixture: BevyFixture,
    pub camera: Entity,
    pub objects: [Entity; 3],
}

impl BasicScene {
    pub fn new() -> Self {
        Self::spawn_into(BevyFixture::new(SIZE))
    }

    pub fn spawn_into(mut fixture: BevyFixture) -> Self {
        let camera = fixture.spawn_scene_camera(CAMERA);
        let ground = (
            fixture.create_shape(Shape::Plane, "#9cc878"),
            Role::Ground,
            Transform::from_scale(Vec3::splat(8.0)),
        );
        let wall = (
            fixture.create_shape(Shape::Box, "#c0a080"),
            Transform::from_xyz(-0.7, 0.6, 1.0).with_scale(vec3(1.5, 1.2, 0.3)),
        );
        let actor = (
            fixture.create_shape(Shape::Capsule, "#e05840"),
            Role::Actor,
            Transform::from_xyz(0.0, 0.9, 0.0).with_scale(Vec3::splat(1.8)),
        );
        let objects = [fixture.spawn_entity(ground), fixture.spawn_entity(wall), fixture.spawn_entity(actor)];
        Self { fixture, camera, objects }
    }

    /// Replaces the environment with the scene file's `tables`.
    pub fn set_environment(&mut self, tables: &str) {
        self.fixture.world_mut().despawn(self.camera);
        self.camera = self.fixture.spawn_scene_camera(&format!("{CAMERA}{tables}"));
    }
}

/// The scene file, with additional `tables` after the camera and additional keys for each object.
pub fn format_scene(tables: &str, [ground, wall, actor]: [&str; 3]) -> String {
    format!(
        r##"{CAMERA}{tables}
[[object]]
shape = "plane"
role = "ground"
scale = 8
color = "#9cc878"
{ground}
[[object]]
shape = "box"
position = [-0.7, 0.6, 1]
scale = [1.5, 1.2, 0.3]
color = "#c0a080"
{wall}
[[object]]
shape = "capsule"
role = "actor"
position = [0, 0.9, 0]
scale = 1.8
color = "#e05840"
{actor}
"##
    )
}

pub fn format_default_scene() -> String {
    format_scene("", [""; 3])
}
