//! A snowfield: pines that sway and shed their snow, ice that reflects, clouds' shadows, and a walker's trail.

mod art;

use bevy::prelude::*;
use bevy_kagee::{Animation, Dents, Emitter, Environment, KageeCamera, KageeModel, KageePlugin};
use bevy_kagee::{Mirror, Outline, Role, Silhouette, Sway, SwayEvent, kagee};

fn main() {
    App::new()
        .add_plugins((art::plugin, DefaultPlugins, KageePlugin))
        .add_systems(Startup, spawn)
        .add_systems(Update, (walk, listen))
        .run();
}

fn spawn(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut environment: ResMut<Environment>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let events = vec![kagee::SwayEvent::new(1.0, "snow").chance(0.5)];
    environment.sway.insert("pine".into(), kagee::Sway { events, ..default() });
    // An event plays the effect of its name, which takes the preset of that name.
    environment.effects.insert("snow".into(), default());
    environment.shadows.clouds = Some(default());

    let view = Transform::from_xyz(0.0, 8.2, 9.8).looking_at(Vec3::new(0.0, 0.8, -0.6), Vec3::Y);
    commands.spawn((Camera3d::default(), KageeCamera::default(), view));
    commands.spawn(Emitter::new("snowfall"));
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(40.0)))),
        MeshMaterial3d(materials.add(Color::srgb_u8(0xf4, 0xf6, 0xff))),
        Role::Ground,
        Dents::default(),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Cylinder::new(2.4, 0.04).mesh().resolution(64))),
        MeshMaterial3d(materials.add(Color::srgb_u8(0x70, 0xb0, 0xd8))),
        Role::Ground,
        Mirror(kagee::Mirror::ice()),
    ));
    for (x, z) in [(-6.4, -2.0), (-3.4, -5.0), (0.4, -4.8), (4.2, -4.6), (6.6, -1.0), (-4.6, 3.6)] {
        commands.spawn((
            KageeModel(assets.load("young-pine.glb")),
            Transform::from_xyz(x, 0.0, z),
            Sway::new("pine"),
        ));
    }
    let heroine = (KageeModel(assets.load("heroine.glb")), Animation::new("walk"));
    commands.spawn((heroine, Role::Actor, Outline::default(), Silhouette::default()));
}

fn walk(time: Res<Time>, mut heroine: Single<&mut Transform, With<Animation>>) {
    let round = Quat::from_rotation_y(time.elapsed_secs() * 0.28);
    (heroine.translation, heroine.rotation) = (round * Vec3::NEG_X * 3.2, round);
}

/// A game would play a sound here.
fn listen(mut events: MessageReader<SwayEvent>) {
    events.read().for_each(|event| info!("{} falls from {}", event.name, event.entity));
}
