//! Layer 0: the components, resources, assets and messages that a game uses. There are no systems here.
//!
//! Reflected types set `type_path`, so that saved Bevy scenes do not depend on the module that declares a type.

pub(crate) mod assets;
pub(crate) mod camera;
pub(crate) mod color;
pub(crate) mod effects;
pub(crate) mod environment;
pub(crate) mod messages;
pub(crate) mod object;
pub(crate) mod renderer;
pub(crate) mod scene;
pub(crate) mod schedule;
pub(crate) mod setting_stack;
pub(crate) mod settings;

use bevy::prelude::*;

/// Registers the types of this layer.
pub(crate) fn plugin(app: &mut App) {
    app.add_schedule(schedule::create_sync_schedule())
        .init_resource::<environment::Environment>()
        .add_message::<messages::SwayEvent>()
        .add_message::<messages::ClipEnded>()
        .add_message::<messages::Refused>()
        .init_asset::<assets::ModelFile>()
        .init_asset::<assets::SceneFile>()
        .init_asset::<assets::KageeShader>()
        .register_type::<(assets::KageeModel, assets::Sheet, assets::Clips, scene::KageeScene)>()
        .register_type::<(camera::KageeCamera, camera::NoShortcuts, camera::SceneCamera)>()
        .register_type::<(effects::Lamp, effects::Emitter, environment::Environment, object::Joint)>();
    settings::register_settings(app);
}
