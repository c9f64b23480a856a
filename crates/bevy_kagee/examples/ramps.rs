//! Bevy's own meshes and materials, shaded by the default ramp, by stops, by a ramp that is an image, and by a
//! lighting function in WGSL.

mod art;

use bevy::prelude::*;
use bevy_kagee::{KageeCamera, KageePlugin, Material, Outline, Role, kagee};
use std::sync::Arc;

fn main() {
    App::new()
        .add_plugins((art::plugin, DefaultPlugins, KageePlugin))
        .add_systems(Startup, spawn)
        .add_systems(Update, tumble)
        .run();
}

fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let view = Transform::from_xyz(0.0, 4.6, 5.9).looking_at(Vec3::Y * 0.7, Vec3::Y);
    commands.spawn((Camera3d::default(), KageeCamera::default(), view));
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(30.0)))),
        MeshMaterial3d(materials.add(Color::srgb_u8(0xe8, 0xee, 0xf6))),
        Role::Ground,
    ));

    let plain = kagee::Material::default;
    let stops = [
        (0.0, kagee::Color::srgb(0x80, 0x50, 0xa0)),
        (0.35, kagee::Color::srgb(0xf0, 0x90, 0xa0)),
        (0.6, kagee::Color::WHITE),
    ];
    let looks = [
        plain(),
        plain().ramp(stops),
        plain().ramp(kagee::Ramp::Image("soft-ramp.png".into())),
        plain().shader(Arc::new(kagee::Shader::new("ramps.wgsl", include_str!("ramps.wgsl")))),
    ];
    let (ring, gold) = (meshes.add(Torus::new(0.3, 0.9)), materials.add(Color::srgb_u8(0xff, 0xc8, 0x70)));
    for (look, x) in looks.into_iter().zip([-3.3, -1.1, 1.1, 3.3]) {
        let shape = (Mesh3d(ring.clone()), MeshMaterial3d(gold.clone()), Transform::from_xyz(x, 1.0, 0.0));
        commands.spawn((shape, Material::new(look), Outline::default(), Role::Actor));
    }
}

fn tumble(time: Res<Time>, mut rings: Query<&mut Transform, With<Material>>) {
    for mut ring in &mut rings {
        ring.rotation = Quat::from_rotation_y(time.elapsed_secs().sin() * 0.6) * Quat::from_rotation_x(0.6);
    }
}
