//! A small 2D game on a Tiled map, with Bevy's own sprites and text: catch the slimes that hide in the wood.
//! Walk with the arrow keys or WASD. A unit is a pixel of the art.

mod art;

use bevy::camera::ScalingMode;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy_kagee::kagee::map::{Figure, TileMap};
use bevy_kagee::{Animation, KageeCamera, KageeModel, KageePlugin, ModelFile, PaintedShadow, Role, Sheet};
use bevy_kagee::{Silhouette, kagee};

/// Pixels a second.
const SPEED: f32 = 64.0;
const MAP_SIZE: Vec2 = Vec2::new(640.0, 384.0);
const SLIMES: [[f32; 2]; 6] =
    [[312., -168.], [404., -120.], [366., -246.], [100., -190.], [540., -280.], [490., -160.]];

#[derive(Component)]
struct Heroine;

#[derive(Component)]
struct Slime;

#[derive(Resource)]
struct Wood(Handle<ModelFile>);

fn main() {
    App::new()
        .add_plugins((art::plugin, DefaultPlugins.set(ImagePlugin::default_nearest()), KageePlugin))
        .add_systems(Startup, spawn)
        .add_systems(Update, (walk, follow, flee).chain())
        .run();
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>, mut layouts: ResMut<Assets<TextureAtlasLayout>>) {
    let scaling_mode = ScalingMode::AutoMax { max_width: 320.0, max_height: 180.0 };
    let projection = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    commands.spawn((Camera2d, KageeCamera::default(), Projection::from(projection), Msaa::Off));
    let wood = assets.load("forest.tmx");
    commands.spawn(KageeModel(wood.clone()));
    commands.insert_resource(Wood(wood));

    let actor = |tint| {
        let shadow = PaintedShadow(kagee::PaintedShadow::image("oval-shadow.png", [14.0, 6.0]));
        (Role::Actor, Silhouette::new(kagee::Color::srgba(tint)), shadow)
    };
    let layout = layouts.add(TextureAtlasLayout::from_grid(UVec2::new(16, 28), 4, 3, None, None));
    let label = Transform::from_xyz(0.0, 33.0, 1.0).with_scale(Vec3::splat(0.25));
    commands.spawn((
        Heroine,
        Sprite::from_atlas_image(assets.load("heroine.png"), layout.into()),
        Anchor::BOTTOM_CENTER,
        Transform::from_xyz(300.0, -214.0, 0.0),
        actor([0xff, 0xfb, 0xea, 0xb0]),
        children![(Text2d::default(), bevy::sprite::Text2dShadow::default(), label)],
    ));
    // kagee can also cut a sheet and play it by itself.
    let sheet = Sheet(kagee::Sheet { size: Some([20, 24].into()), fps: 8.0, ..default() });
    for [x, y] in SLIMES {
        let model = (KageeModel(assets.load("slime.png")), sheet.clone(), Animation::new("all"));
        commands.spawn((Slime, model, Transform::from_xyz(x, y, 0.0), actor([0x74, 0xd2, 0xdc, 0xd0])));
    }
}

/// Whether there is land at `place`, with nothing standing on it. The map's own y runs down.
fn is_open(map: &TileMap, place: Vec2) -> bool {
    let pixel = place.with_y(-place.y);
    let land = map.layer("land").ok().and_then(|layer| map.tile(layer, map.grid().cell_at(pixel)));
    let is_dry = land.is_some_and(|tile| {
        let frame = &map.tiles()[tile.index() as usize].frame;
        let texel = frame.corner + pixel.as_uvec2() % frame.size;
        frame.image.pixel(texel.x, texel.y)[3] > 0
    });
    is_dry
        && !map.objects().any(|object| {
            let Figure::Tile { corner, size, .. } = object.figure else { return false };
            let foot = object.position() + corner + size * Vec2::new(0.5, 1.0);
            // Houses have the widest pictures. The rest have only a trunk to walk round.
            let half = if size.x > 64.0 { Vec2::new(42.0, 14.0) } else { Vec2::new(9.0, 5.0) };
            (pixel - foot + Vec2::Y * half.y).abs().cmplt(half).all()
        })
}

/// Takes as much of `step` as is open, so that walkers slide along what is in their way.
fn slide(map: &TileMap, walker: &mut Transform, step: Vec2) {
    let here = walker.translation.xy();
    let tries = [step, step.with_y(0.0), step.with_x(0.0)].map(|step| here + step);
    walker.translation = tries.into_iter().find(|&next| is_open(map, next)).unwrap_or(here).extend(0.0);
}

fn walk(
    (time, keys): (Res<Time>, Res<ButtonInput<KeyCode>>),
    (wood, models): (Res<Wood>, Res<Assets<ModelFile>>),
    heroine: Single<(&mut Transform, &mut Sprite), With<Heroine>>,
) {
    use KeyCode::*;
    let (mut place, mut sprite) = heroine.into_inner();
    let sprite = &mut *sprite;
    let map = models.get(&wood.0).and_then(|model| model.map.as_ref());
    let (Some(map), Some(atlas)) = (map, &mut sprite.texture_atlas) else { return };
    let held = |pair| f32::from(keys.any_pressed(pair));
    let across = held([ArrowRight, KeyD]) - held([ArrowLeft, KeyA]);
    let Some(way) = Vec2::new(across, held([ArrowUp, KeyW]) - held([ArrowDown, KeyS])).try_normalize() else {
        atlas.index -= atlas.index % 4;
        return;
    };
    slide(map, &mut place, way * SPEED * time.delta_secs());
    // The sheet's rows face down, up and right.
    let row = if way.x != 0.0 { 2 } else { usize::from(way.y > 0.0) };
    (atlas.index, sprite.flip_x) = (row * 4 + (time.elapsed_secs() * 9.0) as usize % 4, way.x < 0.0);
}

fn follow(
    heroine: Single<&Transform, With<Heroine>>,
    camera: Single<(&mut Transform, &Projection), Without<Heroine>>,
) {
    let (mut place, Projection::Orthographic(view)) = camera.into_inner() else { return };
    let (middle, slack) = (MAP_SIZE.with_y(-MAP_SIZE.y) / 2.0, (MAP_SIZE - view.area.size()) / 2.0);
    place.translation = heroine.translation.xy().clamp(middle - slack, middle + slack).extend(0.0);
}

fn flee(
    mut commands: Commands,
    time: Res<Time>,
    (wood, models): (Res<Wood>, Res<Assets<ModelFile>>),
    heroine: Single<&Transform, (With<Heroine>, Without<Slime>)>,
    mut slimes: Query<(Entity, &mut Transform), With<Slime>>,
    mut label: Single<&mut Text2d>,
) {
    let Some(map) = models.get(&wood.0).and_then(|model| model.map.as_ref()) else { return };
    for (entity, mut place) in &mut slimes {
        let away = (place.translation - heroine.translation).xy();
        if away.length() < 10.0 {
            commands.entity(entity).despawn();
        } else if away.length() < 40.0 {
            slide(map, &mut place, away.normalize() * SPEED * 0.5 * time.delta_secs());
        }
    }
    let text = match slimes.count() {
        0 => "Caught them all!".into(),
        left => format!("{left} to catch"),
    };
    label.reborrow().map_unchanged(|label| &mut label.0).set_if_neq(text);
}
