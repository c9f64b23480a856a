//! The components of a camera that kagee draws.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;

/// Makes kagee draw a `Camera3d` or a `Camera2d`.
///
/// kagee's colours are display-ready, so this disables the camera's default tone mapping and its dithering, and
/// restores them when it is removed. A `ColorGrading` still applies, through `Tonemapping::Linear`.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Clone)]
#[type_path = "bevy_kagee::camera"]
pub struct KageeCamera {
    /// The resolution of a pixel camera. Each of its pixels is shown as a square of whole screen pixels.
    pub pixels: Option<UVec2>,
    /// The distance to the subject, from which fog and tilt-shift are measured. The default is the distance at
    /// which the view axis meets the plane y = 0.
    pub focus: Option<f32>,
}

/// Disables culling and levels of detail for a camera, to check that those optimisations are not visible.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Clone)]
#[type_path = "bevy_kagee::camera"]
#[doc(alias = "NoOptimizations")]
pub struct NoShortcuts;

/// Sets a camera's transform, projection and `pixels` from the scene file's `[camera]` in every frame. When it is
/// removed, the camera keeps its last values.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_kagee::scene::camera"]
#[require(KageeCamera)]
pub struct SceneCamera;

/// Render layers 0 to 63 of `layers`, as the renderer's bit mask.
pub(crate) fn get_layer_mask(layers: Option<&RenderLayers>) -> u64 {
    layers.unwrap_or_default().bits().first().copied().unwrap_or(0)
}

/// Returns `None` if `camera` does not clear its target.
pub(crate) fn get_clear_color(camera: &Camera, default_color: &ClearColor) -> Option<Color> {
    match camera.clear_color {
        ClearColorConfig::Default => Some(default_color.0),
        ClearColorConfig::Custom(color) => Some(color),
        ClearColorConfig::None => None,
    }
}
