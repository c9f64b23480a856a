//! Scene files that the asset server loads.

use crate::fixture::{AssetDirectory, BevyFixture};
use crate::images::{assert_images_match, count_color, count_differences};
use bevy::prelude::*;
use bevy_kagee::{KageeScene, SceneCamera, SceneFile, SceneObject, SceneReady, Silhouette, Tint};
use kagee_assets::{Error, Source};
use kagee_test_support::TestScene;
use std::sync::Arc;

#[derive(Component)]
pub struct Ready;

/// Spawns the scene at `path` with a `SceneCamera`, waits until it is ready, and returns its entity.
pub fn spawn_scene_file(fixture: &mut BevyFixture, path: &str, camera: impl Bundle) -> Entity {
    let file = fixture.load_asset::<SceneFile>(path);
    fixture.spawn_camera((camera, SceneCamera));
    let insert_ready =
        |ready: On<SceneReady>, mut commands: Commands| _ = commands.entity(ready.entity).insert(Ready);
    let root = fixture.world_mut().spawn(KageeScene(file)).observe(insert_ready).id();
    fixture.wait_until(|fixture| fixture.world_mut().entity(root).contains::<Ready>());
    root
}

pub fn find_named_objects(fixture: &mut BevyFixture, name: &str) -> Vec<Entity> {
    let world = fixture.world_mut();
    let mut objects = world.query_filtered::<(Entity, &Name), With<SceneObject>>();
    objects
        .iter(world)
        .filter(|(_, entity_name)| entity_name.as_str() == name)
        .map(|(entity, _)| entity)
        .collect()
}

/// A source that copies each file that is read into an asset directory.
struct CopyingSource<'a>(&'a AssetDirectory, Box<dyn Source>);

impl Source for CopyingSource<'_> {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, Error> {
        self.1.read(path).inspect(|bytes| self.0.write_file(path, &**bytes))
    }
}

#[track_caller]
fn assert_demo_matches(name: &str, camera: impl Bundle, size: [u32; 2], seconds: f64) {
    let mut fixture = BevyFixture::new(size);
    let (files, path) = kagee_demos::open(name).unwrap();
    let scene = TestScene::from_source(&CopyingSource(&fixture.files, files), &path);
    spawn_scene_file(&mut fixture, &path, camera);
    fixture.run_frame_at(seconds);
    let image = fixture.render_image();
    assert_eq!(fixture.get_setting_errors(), []);
    assert_images_match(
        &image,
        &scene.with_size(size).with_time(seconds).with_msaa(kagee::Msaa::X4).render_image().image,
    );
    let colors: std::collections::HashSet<_> = image.rgba().chunks(4).collect();
    assert!(colors.len() > 30, "demo {name} has only {} colours", colors.len());
}

/// Baked light, sway, particles, water, dents, lamps, fog, bloom, tilt-shift and attachments.
#[test]
fn the_dusk_demo_matches_the_cli() {
    assert_demo_matches("dusk", Camera3d::default(), [192, 108], 3.0);
}

#[test]
fn the_shadows_demo_matches_the_cli() {
    assert_demo_matches("shadows", Camera3d::default(), [192, 108], 1.5);
}

#[test]
fn the_portrait_demo_matches_the_cli() {
    assert_demo_matches("portrait", Camera3d::default(), [192, 108], 5.3);
}

#[test]
fn the_cave_demo_matches_the_cli() {
    assert_demo_matches("cave", Camera3d::default(), [192, 108], 2.0);
}

/// A map, sheets, palettes, silhouettes, an occluder cut-out, and a pixel camera with `follow`.
#[test]
fn the_forest_demo_matches_the_cli_with_2d_and_3d_cameras() {
    assert_demo_matches("forest", Camera2d, [320, 180], 19.0);
    assert_demo_matches("forest", Camera3d::default(), [320, 180], 0.0);
}

#[test]
fn shaders_mtoon_billboards_and_a_sky_match_the_cli() {
    let mut fixture = BevyFixture::new([96, 64]);
    fixture.files.copy_demo_file("slime.png");
    let stripes =
        "fn surface(s: Surface) -> Surface { var out = s; out.albedo *= fract(s.uv.x * 4.0); return out; }";
    fixture.files.write_file("stripes.wgsl", stripes);
    let toml = "camera = { position = [0, 1, 7], look_at = [0, 0.5, 0] }
        world.background = ['#3060c0', '#f0e0d0']
        [[object]]\nshape = 'box'\nposition = [-1.5, 0.5, 0]\nmaterial.shader = 'stripes.wgsl'
        [[object]]\nshape = 'sphere'\nposition = [0, 0.5, 0]\nmaterial = { shading = 'mtoon', outline = { pixels = 2 } }
        [[object]]\nshape = 'sphere'\nposition = [0.3, 0.5, 1]\nopacity = 0.5\ncolor = '#ff0000'
        [[object]]\nsprite = 'slime.png'\nsheet.size = [20, 24]\nbillboard = 'camera'\nposition = [1.5, 0, 0]";
    fixture.files.write_file("scene.toml", toml);
    spawn_scene_file(&mut fixture, "scene.toml", Camera3d::default());
    fixture.assert_matches_scene(toml);
}

const SCENE: &str = "camera = { position = [0, 0, 9], look_at = [0, 0, 0], height = 8 }
    world.background = '#000000'\nmaterials.default.shading = 'unlit'\nshadows.color = '#ffffff'
    [[object]]\nshape = 'quad'\nscale = 2\nposition = [0, -2, 1]\ncolor = '#0000ff'
    [[object]]\nname = 'actor'\nshape = 'quad'\nrole = 'actor'\ncolor = '#ff0000'\n";
const PATH_KEYS: &str = "path = { points = [[-3, 2, 0], [3, 2, 0]] }\nrotation = [0, -90, 0]";

fn spawn_test_scene(toml: &str) -> (BevyFixture, Entity, Entity) {
    let mut fixture = BevyFixture::new([32, 32]);
    fixture.run_frame_at(100.0);
    fixture.files.write_file("scene.toml", toml);
    let root = spawn_scene_file(&mut fixture, "scene.toml", Camera3d::default());
    let actor = find_named_objects(&mut fixture, "actor")[0];
    (fixture, root, actor)
}

#[test]
fn a_named_object_follows_its_path_until_the_game_moves_it() {
    let (mut fixture, _, actor) = spawn_test_scene(&format!("{SCENE}{PATH_KEYS}"));
    fixture.run_frame_at(102.0);
    assert_eq!(
        fixture.world_mut().get::<GlobalTransform>(actor).unwrap().translation(),
        Vec3::new(-1.0, 2.0, 0.0)
    );
    assert_eq!(fixture.read_last_frame().pixel(12, 8), [255, 0, 0, 255]);

    fixture.entity_mut(actor).insert(Transform::from_xyz(3.0, 0.0, 0.0));
    fixture.run_frame_at(104.0);
    fixture.assert_matches_scene(&format!("{SCENE}position = [3, 0, 0]"));
}

#[test]
fn the_scene_camera_follows_an_object_that_the_game_moves() {
    let following = SCENE.replace("height = 8", "height = 8, follow = 'actor'");
    let (mut fixture, _, actor) = spawn_test_scene(&format!("{following}{PATH_KEYS}"));
    fixture.entity_mut(actor).insert(Transform::from_xyz(2.0, -1.0, 0.0));
    fixture.run_frame();
    assert_images_match(
        &fixture.read_last_frame(),
        &fixture.render_reference(&format!("{following}position = [2, -1, 0]")),
    );
}

#[test]
fn components_override_the_keys_of_a_named_object() {
    let (mut fixture, _, actor) = spawn_test_scene(&format!("{SCENE}position = [1, -2, 0]"));
    let green = Silhouette::new(kagee::Color::srgb(0, 255, 0));
    fixture.entity_mut(actor).insert((green, Tint(Color::BLACK)));
    let image = fixture.render_image();
    assert_eq!([count_color(&image, "#00ff00"), count_color(&image, "#ff0000")], [8, 0]);
    fixture.entity_mut(actor).insert(Visibility::Hidden);
    assert_eq!(count_color(&fixture.render_image(), "#00ff00"), 0);
}

#[test]
fn despawning_removes_a_named_object_or_the_whole_scene() {
    let (mut fixture, root, actor) = spawn_test_scene(&format!(
        "{SCENE}{PATH_KEYS}\n[[object]]\nname = 'other'\nshape = 'quad'\n{PATH_KEYS}"
    ));
    let other = find_named_objects(&mut fixture, "other")[0];
    fixture.world_mut().despawn(actor);
    fixture.run_frame_at(103.0);
    let image = fixture.render_image();
    assert_eq!([count_color(&image, "#ff0000"), count_color(&image, "#0000ff")], [0, 64]);
    assert_eq!(image.pixel(16, 8), [255; 4], "the other object must still follow its path");
    fixture.world_mut().despawn(root);
    assert_eq!(count_color(&fixture.render_image(), "#000000"), 32 * 32);
    assert!(fixture.world_mut().get_entity(other).is_err());
}

#[test]
fn a_reloaded_scene_keeps_its_entities_its_time_and_game_transforms() {
    let walker = format!("\n[[object]]\nname = 'other'\nshape = 'quad'\n{PATH_KEYS}");
    let (mut fixture, root, actor) =
        spawn_test_scene(&format!("{SCENE}{PATH_KEYS}{walker}\n[[object]]\nname = 'removed'\nshape = 'box'"));
    fixture.entity_mut(actor).insert(Transform::from_xyz(3.0, 0.0, 0.0));
    fixture.run_frame_at(103.0);
    let before = fixture.render_image();

    fixture.entity_mut(root).remove::<Ready>();
    fixture.overwrite_file("scene.toml", format!("{SCENE}{PATH_KEYS}{walker}").replace("#ff0000", "#ffff00"));
    fixture.wait_until(|fixture| fixture.world_mut().entity(root).contains::<Ready>());
    let after = fixture.render_image();
    assert_eq!(
        (find_named_objects(&mut fixture, "actor"), find_named_objects(&mut fixture, "removed")),
        (vec![actor], vec![])
    );
    assert_eq!([after.pixel(28, 16), after.pixel(16, 8)], [[255, 255, 0, 255], [255; 4]]);
    assert_eq!(count_differences(&before, &after), 32, "only the actor's colour and the box may differ");
}
