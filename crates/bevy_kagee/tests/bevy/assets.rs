//! Loading, reloading and load errors of models, avatars, sprites and maps.

use crate::fixture::{BACKGROUND, BevyFixture};
use crate::images::{assert_images_match, count_color, count_differences};
use crate::scenes::{find_named_objects, spawn_scene_file};
use bevy::asset::LoadState;
use bevy::prelude::*;
use bevy_kagee::{Animation, Clips, Expressions, Gaze, Joint, Kagee, KageeModel, KageeObject, ModelFile};
use bevy_kagee::{Role, SceneFile, Sheet};
use kagee::animation;
use kagee_test_macros::requires;
use kagee_test_support::get_data_path;

/// A map of two tiles, whose tileset names an image in another directory.
const MAP: &str = r#"<map version="1.10" orientation="orthogonal" width="2" height="1" tilewidth="4" tileheight="4">
    <tileset firstgid="1" source="set #1.tsx"/>
    <layer id="1" name="floor" width="2" height="1"><data encoding="csv">1,1</data></layer></map>"#;
const TILESET: &str = r#"<tileset name="set" tilewidth="4" tileheight="4" tilecount="1" columns="1">
    <image source="..\絵\tile.png" width="4" height="4"/></tileset>"#;
const MAP_SCENE: &str = "camera = { position = [1, 0, 9], look_at = [1, 0, 0], height = 4 }
    world.sort_axis = [0, 1, -1]\n[[object]]\nname = 'map'\nmap = 'maps/Wood.TMX'";

fn create_map_fixture() -> BevyFixture {
    let fixture = BevyFixture::new([16, 16]);
    fixture.files.write_file("maps/Wood.TMX", MAP);
    fixture.files.write_file("maps/set #1.tsx", TILESET);
    fixture.files.write_file("scene.toml", MAP_SCENE);
    fixture
}

fn write_tile_image(fixture: &BevyFixture, color: [u8; 4]) {
    fixture.files.write_png("絵/tile.png", &kagee::Image::from_fn(4, 4, |_, _| color));
    fixture.notify_file_changed("絵/tile.png");
}

fn wait_for_load_error<A: Asset>(fixture: &mut BevyFixture, path: &str) -> (Handle<A>, String) {
    let server = fixture.world_mut().resource::<AssetServer>().clone();
    let handle = server.load(path.to_owned());
    fixture.wait_until(|_| server.load_state(&handle).is_failed() || server.is_loaded(&handle));
    let LoadState::Failed(error) = server.load_state(&handle) else {
        panic!("{path} loaded, but was expected to fail")
    };
    (handle, error.to_string())
}

fn read_data_file(path: &str) -> Vec<u8> {
    std::fs::read(get_data_path(path)).unwrap()
}

#[test]
fn a_map_loads_with_the_files_that_it_names_and_reloads_when_they_change() {
    let mut fixture = create_map_fixture();
    write_tile_image(&fixture, [255, 0, 0, 255]);
    fixture.spawn_scene_camera(MAP_SCENE);
    let map = fixture.load_asset("maps/Wood.TMX");
    fixture.spawn_entity(KageeModel(map));
    assert_eq!(count_color(&fixture.assert_matches_scene(MAP_SCENE), "#ff0000"), 32);
    write_tile_image(&fixture, [0, 255, 0, 255]);
    fixture.wait_until(|fixture| count_color(&fixture.read_last_frame(), "#00ff00") == 32);
}

#[test]
fn a_scene_reloads_when_a_nested_dependency_changes_and_survives_a_corrupt_file() {
    let mut fixture = create_map_fixture();
    write_tile_image(&fixture, [255, 0, 0, 255]);
    spawn_scene_file(&mut fixture, "scene.toml", Camera2d);
    let map = find_named_objects(&mut fixture, "map");
    fixture.overwrite_file("絵/tile.png", "a truncated PNG");
    let server = fixture.world_mut().resource::<AssetServer>().clone();
    fixture.wait_until(|_| server.load_state(server.get_path_id("scene.toml").unwrap()).is_failed());
    assert_eq!(count_color(&fixture.render_image(), "#ff0000"), 32);
    write_tile_image(&fixture, [0, 255, 0, 255]);
    fixture.wait_until(|fixture| count_color(&fixture.read_last_frame(), "#00ff00") == 32);
    assert_eq!(find_named_objects(&mut fixture, "map"), map);
}

#[test]
fn a_missing_file_is_reported_and_loads_when_it_is_created() {
    let mut fixture = create_map_fixture();
    let (map, message) = wait_for_load_error::<ModelFile>(&mut fixture, "maps/Wood.TMX");
    assert!(message.contains("cannot find 絵/tile.png"), "{message}");
    fixture.run_frame();
    write_tile_image(&fixture, [255; 4]);
    fixture.wait_until(|fixture| fixture.world_mut().resource::<Assets<ModelFile>>().contains(&map));
}

#[test]
fn load_errors_match_those_of_the_cli() {
    let mut fixture = BevyFixture::new([4, 4]);
    fixture.files.write_file("typo.toml", "[[object]]\nshape = 'box'\nsilhuette = '#fff'");
    let message = wait_for_load_error::<SceneFile>(&mut fixture, "typo.toml").1;
    let diagnostics = kagee_scene::Scene::read(&fixture.files, "typo.toml").err().unwrap().to_string();
    assert!(message.contains(&diagnostics) && diagnostics.contains("typo.toml:3"), "{message}");

    fixture.files.write_file("truncated.vrm", "glTF");
    let message = wait_for_load_error::<ModelFile>(&mut fixture, "truncated.vrm").1;
    assert!(
        message.contains(&kagee_assets::read(&fixture.files, "truncated.vrm").unwrap_err().to_string()),
        "{message}"
    );

    fixture.files.write_file("outside.toml", "[[object]]\nmodel = '../actor.glb'");
    let message = wait_for_load_error::<SceneFile>(&mut fixture, "outside.toml").1;
    assert!(message.contains("../actor.glb: the path is outside the asset directory"), "{message}");
}

#[test]
fn a_sprite_sheet_matches_its_scene_file() {
    let toml = "camera = { position = [0, 0.75, 9], look_at = [0, 0.75, 0], height = 2 }\nworld.sort_axis = [0, 1, -1]
        [[object]]\nsprite = 'slime.png'\nsheet = { size = [20, 24], tags = { hop = [2, 3] } }\nanimation = 'hop'";
    let mut fixture = BevyFixture::new([32, 32]);
    fixture.files.copy_demo_file("slime.png");
    fixture.spawn_scene_camera(toml);
    let tags = [("hop".into(), kagee::SheetTag::Frames(vec![2, 3]))].into();
    let sheet = Sheet(kagee::Sheet { size: Some([20, 24].into()), tags, ..default() });
    let slime = KageeModel(fixture.load_asset("slime.png"));
    let slime = fixture.spawn_entity((slime, sheet, Animation::new("hop")));
    let first = fixture.assert_matches_scene(toml);
    fixture.run_frame_at(0.15);
    assert!(count_differences(&first, &fixture.assert_matches_scene(toml)) > 50);
    fixture.entity_mut(slime).remove::<KageeModel>();
    assert_eq!(count_color(&fixture.render_image(), BACKGROUND), 32 * 32);
}

#[requires(shared_data)]
#[test]
fn an_aseprite_file_is_drawn_as_in_a_scene_file() {
    let file = read_data_file("aseprite/asefile/layers_and_tags.aseprite");
    let toml =
        "camera = { position = [0, 0.5, 9], look_at = [0, 0.5, 0], height = 1 }\nworld.sort_axis = [0, 1, -1]
        [[object]]\nsprite = 'art.aseprite'\nanimation = 'all'";
    let mut fixture = BevyFixture::new([32, 32]);
    fixture.files.write_file("art.aseprite", file);
    fixture.spawn_scene_camera(toml);
    let art = KageeModel(fixture.load_asset("art.aseprite"));
    fixture.spawn_entity((art, Animation::new("all")));
    fixture.run_frame();
    fixture.run_frame_at(0.25);
    assert!(count_color(&fixture.assert_matches_scene(toml), BACKGROUND) < 1000);
}

#[test]
fn a_child_follows_its_joint_in_the_same_frame() {
    let toml = "camera = { position = [1, 0.8, 4], look_at = [1, 0.8, 0] }
        [[object]]\nname = 'actor'\nmodel = 'boy.glb'\nrole = 'actor'\nanimation = 'wave'\nposition = [1, 0, 0]
        [[object]]\nshape = 'box'\nrole = 'actor'\nscale = 0.2\nposition = [0, 0, 0.1]\ncolor = '#ff0000'\n";
    let mut fixture = BevyFixture::new([48, 48]);
    fixture.files.copy_demo_file("boy.glb");
    fixture.spawn_scene_camera(toml);
    let boy = KageeModel(fixture.load_asset("boy.glb"));
    let boy =
        fixture.spawn_entity((boy, Role::Actor, Animation::new("wave"), Transform::from_xyz(1.0, 0.0, 0.0)));
    let attachment = (
        fixture.create_shape(kagee::Shape::Box, "#ff0000"),
        Transform::from_xyz(0.0, 0.0, 0.1).with_scale(Vec3::splat(0.2)),
    );
    let attachment = fixture.spawn_entity((attachment, ChildOf(boy), Joint::new("Hand.R")));
    fixture.run_frame();
    fixture.run_frame_at(0.6);
    let attached_image = fixture.read_last_frame();
    assert_images_match(
        &attached_image,
        &fixture.render_reference(&format!("{toml}attach = {{ to = 'actor', joint = 'Hand.R' }}")),
    );
    fixture.entity_mut(attachment).remove::<Joint>();
    assert!(
        count_differences(
            &attached_image,
            &fixture.assert_matches_scene(&toml.replace("[0, 0, 0.1]", "[1, 0, 0.1]"))
        ) > 10
    );
}

#[requires(shared_data)]
#[test]
fn an_avatar_plays_clip_files_and_accepts_player_commands() {
    let (avatar, clip) = (read_data_file("vrm/humanoid/Godette.vrm"), read_data_file("vrma/idle_loop.vrma"));
    let toml = "camera = { position = [0.5, 1.3, 2], look_at = [0, 1.2, 0] }
        [[object]]\nmodel = 'actor.vrm'\nrole = 'actor'\nanimation = 'idle.vrma'\ngaze = 'camera'\nexpressions.happy = 0.5";
    let mut fixture = BevyFixture::new([64, 64]);
    fixture.files.write_file("actor.vrm", avatar);
    fixture.files.write_file("idle.vrma", clip);
    fixture.spawn_scene_camera(toml);
    let server = fixture.world_mut().resource::<AssetServer>().clone();
    let actor = fixture.spawn_entity((
        KageeModel(server.load("actor.vrm")),
        Clips::new([("idle", server.load("idle.vrma"))]),
        (
            Role::Actor,
            Animation::new("idle"),
            Expressions::new([("happy", 0.5)]),
            Gaze(animation::Gaze::Camera),
        ),
    ));
    fixture.wait_until(|fixture| fixture.world_mut().entity(actor).contains::<KageeObject>());
    fixture.run_frame_at(0.8);
    fixture.assert_matches_scene(toml);

    let id = fixture.world_mut().get::<KageeObject>(actor).unwrap().id();
    let mut renderer = fixture.app.world().resource::<Kagee>().lock();
    renderer.player(id).unwrap().set_springs(false);
    renderer.player(id).unwrap().fade_expression("happy", 1.0, 0.1).unwrap();
    drop(renderer);
    fixture.run_frame_at(0.95);
    fixture.assert_matches_scene(&toml.replace("happy = 0.5", "happy = 1\nsprings = false"));
}
