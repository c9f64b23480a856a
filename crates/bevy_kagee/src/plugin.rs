//! The plugin, which adds the three layers to an app.

use crate::components::renderer::Kagee;
use crate::{components, render, sync};
use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};

/// Makes kagee draw the cameras that have a [`KageeCamera`](crate::KageeCamera). Add it after `DefaultPlugins`.
///
/// In an app that does not render, such as a server, its components exist but have no effect.
#[derive(Clone, Copy, Debug, Default)]
pub struct KageePlugin;

impl Plugin for KageePlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((components::plugin, sync::plugin));
    }

    fn finish(&self, app: &mut App) {
        let world = app.world();
        let (Some(device), Some(queue)) =
            (world.get_resource::<RenderDevice>(), world.get_resource::<RenderQueue>())
        else {
            return;
        };
        match kagee::Renderer::new(device.wgpu_device(), queue) {
            Ok(renderer) => {
                let kagee = Kagee::new(renderer);
                render::add_render_systems(app, kagee.shared.clone());
                sync::insert_renderer(app, kagee);
            }
            Err(error) => error!("cannot create kagee's renderer, so Bevy draws every entity: {error}"),
        }
    }
}
