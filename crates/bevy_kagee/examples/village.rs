//! A small game in the demo's scene file: find the lanterns that were left behind the houses.
//! Walk with the arrow keys or WASD.

mod art;

use bevy::prelude::*;
use bevy_kagee::kagee::{self, animation};
use bevy_kagee::{Animation, Emitter, KageeCamera, KageeModel, KageePlugin, KageeScene, Lamp, ModelFile};
use bevy_kagee::{Keys, Role, SceneObject, SceneReady, Silhouette};

/// Metres a second, and the speed at which the `walk` clip keeps her feet planted.
const SPEED: f32 = 2.6;
const STROLL: f32 = 1.08;
/// From the heroine to the camera.
const OVERHEAD: Vec3 = Vec3::new(0.0, 15.0, 19.0);
const LANTERNS: [[f32; 2]; 5] = [[-2.7, -3.2], [-5.4, -11.8], [1.0, -12.4], [8.6, -11.6], [-13.0, -4.0]];
/// Half the width and depth of the buildings that the scene names.
const WALLS: [(&str, [f32; 2]); 5] = [
    ("inn", [3.7, 2.5]),
    ("longhouse", [3.3, 2.1]),
    ("townhouse", [2.0, 2.1]),
    ("cottage", [2.3, 2.1]),
    ("lighthouse", [1.6, 1.6]),
];

#[derive(Component)]
struct Heroine;

#[derive(Component)]
struct Lantern;

#[derive(Component)]
struct Wall(Vec2);

/// The scene's ground, for the game to feel its shape.
#[derive(Resource)]
struct Ground(Handle<ModelFile>);

fn main() {
    App::new()
        .add_plugins((art::plugin, DefaultPlugins, KageePlugin))
        .add_systems(Startup, spawn)
        .add_systems(Update, (walk, follow, gather).chain())
        .run();
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(KageeScene(assets.load("village.toml"))).observe(cast);
    commands.insert_resource(Ground(assets.load("ground.glb")));
    commands.spawn((
        Camera3d::default(),
        KageeCamera::default(),
        Projection::from(PerspectiveProjection { fov: 28f32.to_radians(), ..default() }),
        Transform::from_translation(OVERHEAD).looking_at(Vec3::Y, Vec3::Y),
    ));
    for [x, z] in LANTERNS {
        commands.spawn((
            Lantern,
            KageeModel(assets.load("hand-lantern.glb")),
            Transform::from_xyz(x, 1.3, z).with_scale(Vec3::splat(2.0)),
            Role::Actor,
            // The disc of light that is modelled round it would be its silhouette.
            Keys(kagee::Object::default().part("Halo", kagee::Object::default().visible(false))),
            Silhouette::new(kagee::Color::srgba([0xff, 0xb0, 0x30, 0xe0])),
            Lamp(kagee::Lamp { radius: 1.6, ..default() }),
        ));
    }
    let corner = Node { margin: UiRect::all(px(12)), padding: UiRect::axes(px(10), px(4)), ..default() };
    commands.spawn((Text::new("Loading"), corner, BackgroundColor(Color::srgba(0.1, 0.13, 0.3, 0.8))));
}

/// Gives the scene's objects their parts in the game.
fn cast(_: On<SceneReady>, mut commands: Commands, objects: Query<(Entity, &Name), With<SceneObject>>) {
    for (entity, name) in &objects {
        if name.as_str() == "heroine" {
            // Placing her takes her off the path that the scene gave her.
            let start = Transform::from_xyz(0.0, 0.0, 0.5).with_scale(Vec3::splat(1.2));
            commands.entity(entity).insert((Heroine, start, Animation::new("idle")));
        } else if let Some(&(_, half)) = WALLS.iter().find(|wall| wall.0 == name.as_str()) {
            commands.entity(entity).insert(Wall(half.into()));
        }
    }
}

/// The height of the ground's nearest vertex.
fn height(ground: &ModelFile, place: Vec3) -> f32 {
    let meshes = ground.nodes.iter().flat_map(|node| &node.primitives);
    let away = |vertex: &&Vec3| vertex.xz().distance_squared(place.xz()).to_bits();
    meshes.flat_map(|part| &part.mesh.positions).min_by_key(away).map_or(0.0, |vertex| vertex.y)
}

fn walk(
    (time, keys): (Res<Time>, Res<ButtonInput<KeyCode>>),
    (ground, models): (Res<Ground>, Res<Assets<ModelFile>>),
    heroine: Single<(&mut Transform, &mut Animation), With<Heroine>>,
    walls: Query<(&GlobalTransform, &Wall)>,
) {
    use KeyCode::*;
    let Some(ground) = models.get(&ground.0) else { return };
    let (mut place, mut clip) = heroine.into_inner();
    let held = |pair| f32::from(keys.any_pressed(pair));
    let across = held([ArrowRight, KeyD]) - held([ArrowLeft, KeyA]);
    let Some(way) = Vec3::new(across, 0.0, held([ArrowDown, KeyS]) - held([ArrowUp, KeyW])).try_normalize()
    else {
        clip.set_if_neq(Animation(animation::Animation::new("idle").fade(0.2)));
        return;
    };
    clip.set_if_neq(Animation(animation::Animation::new("walk").speed(SPEED / STROLL).fade(0.1)));
    let seconds = time.delta_secs();
    place.rotation.smooth_nudge(&Quat::from_rotation_y(way.x.atan2(way.z)), 14.0, seconds);

    let mut next = place.translation + way * SPEED * seconds;
    for (house, Wall(half)) in &walls {
        let local = house.affine().inverse().transform_point3(next);
        let depth = half - local.xz().abs();
        // Pushing her out through the nearest wall lets her slide along it.
        let out = if depth.x < depth.y { Vec3::X * depth.x } else { Vec3::Z * depth.y };
        if depth.min_element() > 0.0 {
            next = house.transform_point(local + out * local.signum());
        }
    }
    let level = height(ground, next);
    if level > -0.25 && next.xz().length() < 15.5 {
        next.y.smooth_nudge(&(level - 0.03), 20.0, seconds);
        place.translation = next;
    }
}

fn follow(
    time: Res<Time>,
    heroine: Single<&Transform, With<Heroine>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Heroine>)>,
) {
    camera.translation.smooth_nudge(&(heroine.translation + OVERHEAD), 3.0, time.delta_secs());
}

fn gather(
    mut commands: Commands,
    time: Res<Time>,
    heroine: Single<&Transform, (With<Heroine>, Without<Lantern>)>,
    mut lanterns: Query<(Entity, &mut Transform), With<Lantern>>,
    mut score: Single<&mut Text>,
) {
    for (entity, mut place) in &mut lanterns {
        place.translation.y = 1.3 + 0.12 * (time.elapsed_secs() * 2.5).sin();
        if place.translation.xz().distance(heroine.translation.xz()) < 0.9 {
            commands.entity(entity).despawn();
            commands.spawn((Emitter::new("snow"), Transform::from_translation(place.translation)));
        }
    }
    score.set_if_neq(Text(match lanterns.count() {
        0 => "You found them all!".into(),
        left => format!("Lanterns to find: {left}"),
    }));
}
