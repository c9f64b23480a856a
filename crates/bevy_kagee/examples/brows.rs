//! Brows that show through hair, by each of the four methods. Only `Offset` also comes through her hand.

mod art;

use bevy::camera::ScalingMode;
use bevy::prelude::*;
use bevy_kagee::kagee::{self, ShowMethod};
use bevy_kagee::{Animation, Face, KageeCamera, KageeModel, KageePlugin, Outline, Role, ShowThrough};

fn main() {
    App::new()
        .add_plugins((art::plugin, DefaultPlugins, KageePlugin))
        .insert_resource(ClearColor(Color::srgb_u8(0x36, 0x32, 0x5c)))
        .add_systems(Startup, spawn)
        .run();
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    let scaling_mode = ScalingMode::FixedHorizontal { viewport_width: 2.7 };
    let projection = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() };
    let view = Transform::from_xyz(0.0, 1.07, 6.0);
    commands.spawn((Camera3d::default(), KageeCamera::default(), Projection::from(projection), view));

    let methods = [ShowMethod::Offset, ShowMethod::Order, ShowMethod::Stencil, ShowMethod::Alpha];
    for (method, column) in methods.into_iter().zip([-1.5, -0.5, 0.5, 1.5]) {
        commands.spawn((
            KageeModel(assets.load("heroine-close-up.glb")),
            Transform::from_xyz(column * 0.66, 0.0, 0.0),
            Role::Actor,
            Animation::new("sit"),
            Outline(kagee::Outline::metres(0.0036)),
            Face::default(),
            ShowThrough(kagee::ShowThrough {
                parts: vec!["Eyebrows".into()],
                distance: 0.13,
                ..method.into()
            }),
        ));
        let node = Node { left: percent(37.5 + column * 24.4), width: percent(25), top: px(24), ..default() };
        commands.spawn((
            Text::new(format!("{method:?}")),
            TextLayout::justify(Justify::Center),
            Node { position_type: PositionType::Absolute, ..node },
        ));
    }
}
