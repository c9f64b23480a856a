//! Layer 2: kagee's passes in Bevy's frame.
//!
//! | Module | Job |
//! |---|---|
//! | `visibility_override` | hides the entities that kagee draws from Bevy's extraction |
//! | `extract` | copies each camera to the render world |
//! | `view` | keeps a `kagee::View` for each camera, and skips Bevy's passes when they would be empty |
//! | `passes` | records the passes |
//!
//! Bevy chains its render sets weakly: two sets are ordered only where their systems' ECS accesses conflict. The
//! scheduler cannot see the renderer's mutex, so every order that this layer needs is a strict `before` or `after`.

mod extract;
mod passes;
mod view;
mod visibility_override;

use crate::components::renderer::SharedRenderer;
use crate::components::schedule::{KageeSync, KageeSystems};
use bevy::prelude::*;
use bevy::render::RenderApp;

/// Adds this layer's systems, and makes the render app run [`KageeSync`] before each extraction.
///
/// With pipelined rendering, Bevy draws one frame while the game updates the next. Extraction is the only point at
/// which neither runs. If `KageeSync` ran earlier, a camera could be drawn with the next frame's objects.
pub(crate) fn add_render_systems(app: &mut App, shared: SharedRenderer) {
    let hide_entities = (visibility_override::hide_meshes, visibility_override::hide_sprites);
    app.add_systems(KageeSync, hide_entities.in_set(KageeSystems::WriteMessages));
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    render_app.insert_resource(shared).add_systems(ExtractSchedule, extract::extract_cameras);
    view::add_view_systems(render_app);
    passes::add_pass_systems(render_app);
    let mut bevy_extract = render_app.take_extract();
    render_app.set_extract(move |main_world, render_world| {
        main_world.run_schedule(KageeSync);
        if let Some(extract) = &mut bevy_extract {
            extract(main_world, render_world);
        }
        _ = main_world.run_system_cached(visibility_override::restore_visibility);
    });
}
