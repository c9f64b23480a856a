//! Draws real models, from `../shared/data` beside the repository, and reads their pixels.

mod all_models;
mod avatars;
mod characters;
mod khronos;
mod parts;

use kagee::glam::Vec3;
use kagee::{Camera, Model, Msaa, Object};
use kagee_test_support::{TestRenderer, create_front_camera, parse_color};

const BACKGROUND: &str = "#808890";
const FRONT: Vec3 = Vec3::Z;
const CORNER: Vec3 = Vec3::new(0.6, 0.5, 1.0);

/// Creates a scene in which `model` fills an orthographic view from the direction `from`.
fn create_model_scene(model: Model, object: Object, from: Vec3) -> TestRenderer {
    let mut fixture = TestRenderer::new(create_front_camera(1.0)).with_target([384; 2], Msaa::Off);
    fixture.edit_environment(|environment| environment.world.background = parse_color(BACKGROUND).into());
    fixture.spawn_model(model, object);
    fixture.renderer.update(0.0);
    fixture.camera = Camera::new(from, Vec3::ZERO).height(1.0).framing(fixture.renderer.bounds(), 1.0);
    fixture
}
