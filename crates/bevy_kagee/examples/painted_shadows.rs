//! Shadows that are pictures, and so cost next to nothing: a blob, a painted figure that follows the sun, and a
//! flip-book that keeps step with the walk. The last walker casts a real one, sharp at the feet and soft at the head.

mod art;

use bevy::prelude::*;
use bevy_kagee::{
    Animation, Environment, KageeCamera, KageeModel, KageePlugin, Outline, PaintedShadow, Role, kagee,
};

fn main() {
    App::new()
        .add_plugins((art::plugin, DefaultPlugins, KageePlugin))
        .add_systems(Startup, spawn)
        .add_systems(Update, turn_the_sun)
        .run();
}

fn spawn(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut environment: ResMut<Environment>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    (environment.shadows.blur, environment.shadows.spread) = (0.01, 0.08);
    let view = Transform::from_xyz(0.0, 3.6, 4.6).looking_at(Vec3::new(0.0, 0.4, -0.2), Vec3::Y);
    commands.spawn((Camera3d::default(), KageeCamera::default(), view));
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(20.0)))),
        MeshMaterial3d(materials.add(Color::srgb_u8(0xf2, 0xe6, 0xcf))),
        Role::Ground,
    ));

    let painted = |image| kagee::PaintedShadow {
        offset: Vec2::new(0.0, -0.7),
        follow_sun: true,
        ..kagee::PaintedShadow::image(image, [1.6, 1.6])
    };
    let flip_book = kagee::PaintedShadow { frames: UVec2::new(4, 2), ..painted("walking-shadow.png") };
    for (file, x, shadow) in [
        ("fox.glb", -2.7, Some(kagee::PaintedShadow::blob())),
        ("boy.glb", -0.9, Some(painted("standing-shadow.png"))),
        ("merchant.glb", 0.9, Some(flip_book)),
        ("heroine.glb", 2.7, None),
    ] {
        let model = (KageeModel(assets.load(file)), Animation::new("walk"), Role::Actor, Outline::default());
        let mut walker = commands.spawn((model, Transform::from_xyz(x, 0.0, 0.0)));
        if let Some(shadow) = shadow {
            walker.insert(PaintedShadow(shadow));
        }
    }
}

fn turn_the_sun(time: Res<Time>, mut environment: ResMut<Environment>) {
    environment.sun.direction = Vec3::new(0.7 * (time.elapsed_secs() * 0.4).cos(), -0.8, -0.7);
}
