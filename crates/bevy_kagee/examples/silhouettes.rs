//! Bevy's own sprites, sorted by their feet. A slime shows through the trees, and is no darker behind two.

mod art;

use bevy::camera::ScalingMode;
use bevy::prelude::*;
use bevy_kagee::{KageeCamera, KageePlugin, Role, Silhouette, kagee};

fn main() {
    App::new()
        .add_plugins((art::plugin, DefaultPlugins.set(ImagePlugin::default_nearest()), KageePlugin))
        .insert_resource(ClearColor(Color::srgb_u8(0x6c, 0xb0, 0x50)))
        .add_systems(Startup, spawn)
        .add_systems(Update, hop)
        .run();
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>, mut layouts: ResMut<Assets<TextureAtlasLayout>>) {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 180.0 };
    let projection = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    commands.spawn((Camera2d, KageeCamera::default(), Projection::from(projection)));

    let layout = layouts.add(TextureAtlasLayout::from_grid(UVec2::new(64, 80), 7, 1, None, None));
    for (index, x, y) in
        [(0, -70.0, 10.0), (2, -42.0, -4.0), (4, 10.0, 44.0), (3, 62.0, 4.0), (5, 30.0, -26.0)]
    {
        let atlas = TextureAtlas { layout: layout.clone(), index };
        commands.spawn((
            Sprite::from_atlas_image(assets.load("forest-trees.png"), atlas),
            Transform::from_xyz(x, y, 0.0),
        ));
    }
    let layout = layouts.add(TextureAtlasLayout::from_grid(UVec2::new(20, 24), 6, 1, None, None));
    commands.spawn((
        Sprite::from_atlas_image(assets.load("slime.png"), layout.into()),
        Role::Actor,
        Silhouette::new(kagee::Color::srgba([0x20, 0x30, 0x80, 0xa0])),
    ));
}

fn hop(time: Res<Time>, slime: Single<(&mut Transform, &mut Sprite), With<Role>>) {
    let ((mut transform, mut sprite), seconds) = (slime.into_inner(), time.elapsed_secs());
    transform.translation = Vec3::new(-60.0 * (seconds * 0.4).cos(), 8.0 + 36.0 * (seconds * 0.4).sin(), 0.0);
    if let Some(atlas) = &mut sprite.texture_atlas {
        atlas.index = (seconds * 8.0) as usize % 6;
    }
}
