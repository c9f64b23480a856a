//! Changes to entities and assets in a running app.

use crate::basic_scene::{BasicScene, format_default_scene, format_scene};
use crate::fixture::{BevyFixture, create_mesh, parse_bevy_color};
use crate::images::{assert_images_match, count_differences};
use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::VisibilityRange;
use bevy::prelude::*;
use bevy_kagee::{KageeObject, Outline, Rim, Tint, Warm};
use kagee::Shape;

#[test]
fn changes_to_entities_and_assets_show_in_the_next_frame() {
    let BasicScene { mut fixture, objects: [ground, wall, actor], .. } = BasicScene::new();
    fixture.render_image();
    let mut toml = format_default_scene();
    let mut assert_next_frame = |fixture: &mut BevyFixture, old: &str, new: &str| {
        assert!(toml.contains(old));
        toml = toml.replace(old, new);
        fixture.run_frame();
        assert_images_match(&fixture.read_last_frame(), &fixture.render_reference(&toml));
    };
    fixture.world_mut().get_mut::<Transform>(actor).unwrap().translation.x = 1.0;
    assert_next_frame(&mut fixture, "[0, 0.9, 0]", "[1, 0.9, 0]");

    let material = fixture.world_mut().get::<MeshMaterial3d<StandardMaterial>>(actor).unwrap().id();
    fixture.world_mut().resource_mut::<Assets<StandardMaterial>>().get_mut(material).unwrap().base_color =
        parse_bevy_color("#00f");
    assert_next_frame(&mut fixture, "#e05840", "#00f");

    let shape = fixture.world_mut().get::<Mesh3d>(wall).unwrap().id();
    fixture.world_mut().resource_mut::<Assets<Mesh>>().insert(shape, create_mesh(Shape::Cone)).unwrap();
    assert_next_frame(&mut fixture, "\"box\"", "\"cone\"");

    // Bevy moves the vertices of this mesh to the render world before the entity uses it.
    let mut sphere = create_mesh(Shape::Sphere);
    sphere.asset_usage = RenderAssetUsages::RENDER_WORLD;
    let sphere = fixture.world_mut().add_asset(sphere);
    fixture.render_image();
    fixture.entity_mut(wall).insert(Mesh3d(sphere));
    assert_next_frame(&mut fixture, "\"cone\"", "\"sphere\"");

    let create_checkerboard = |dark: u8| {
        kagee::Image::from_fn(4, 4, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [dark, dark, dark, 255] })
    };
    fixture.files.write_png("ground.png", &create_checkerboard(128));
    let texture = fixture.load_asset("ground.png");
    let material = fixture.world_mut().get::<MeshMaterial3d<StandardMaterial>>(ground).unwrap().id();
    fixture
        .world_mut()
        .resource_mut::<Assets<StandardMaterial>>()
        .get_mut(material)
        .unwrap()
        .base_color_texture = Some(texture);
    assert_next_frame(
        &mut fixture,
        "scale = 8",
        "scale = 8\nmaterial = { texture = { image = \"ground.png\", wrap = \"clamp\" } }",
    );

    let before = fixture.read_last_frame();
    fixture.files.write_png("ground.png", &create_checkerboard(0));
    fixture.world_mut().resource::<AssetServer>().reload("ground.png");
    fixture.wait_until(|fixture| count_differences(&before, &fixture.read_last_frame()) > 100);
    assert_next_frame(&mut fixture, "", "");

    fixture.entity_mut(wall).insert(VisibilityRange::abrupt(0.0, 5.0));
    assert_next_frame(&mut fixture, "\"sphere\"", "\"sphere\"\nvisible = false");
    fixture.entity_mut(actor).remove::<MeshMaterial3d<StandardMaterial>>();
    assert_next_frame(&mut fixture, "\"capsule\"", "\"capsule\"\nvisible = false");
}

#[test]
fn only_changed_instances_are_uploaded() {
    let BasicScene { mut fixture, camera, objects: [_, wall, actor] } = BasicScene::new();
    let tree = fixture.create_shape(Shape::Cone, "#3c7860");
    for index in 0..200 {
        fixture.spawn_entity((
            tree.clone(),
            Transform::from_xyz((index % 20) as f32 - 10.0, 0.5, -(index / 20) as f32 - 2.0),
        ));
    }
    fixture.entity_mut(wall).insert(Tint(Color::WHITE));
    let run_measured_frame = |fixture: &mut BevyFixture| {
        fixture.run_frame();
        fixture.get_stats(camera)
    };
    let first = run_measured_frame(&mut fixture);
    fixture.render_image();
    let unchanged = run_measured_frame(&mut fixture);
    assert_eq!((unchanged.instance_bytes, unchanged.scenery_redrawn), (0, false));
    assert!(unchanged.draw_calls < 12, "{unchanged:?}");

    let id = fixture.world_mut().get::<KageeObject>(wall).unwrap().id();
    fixture.world_mut().get_mut::<Transform>(actor).unwrap().translation.x += 0.1;
    fixture.world_mut().get_mut::<Tint>(wall).unwrap().0 = Color::BLACK;
    let moved = run_measured_frame(&mut fixture);
    assert!(
        (1..first.instance_bytes / 10).contains(&moved.instance_bytes) && !moved.scenery_redrawn,
        "{moved:?}"
    );
    assert_eq!(fixture.world_mut().get::<KageeObject>(wall).unwrap().id(), id);
}

#[test]
fn a_warm_object_builds_no_pipeline_when_it_becomes_visible() {
    let BasicScene { mut fixture, camera, objects: [.., actor] } = BasicScene::new();
    let mut count_pipelines_built_when_shown = |insert_settings: &dyn Fn(&mut EntityWorldMut)| {
        insert_settings(fixture.entity_mut(actor).insert(Visibility::Hidden));
        fixture.assert_matches_scene(&format_scene("", ["", "", "visible = false"]));
        fixture.entity_mut(actor).insert(Visibility::Visible);
        fixture.run_frame();
        fixture.get_stats(camera).pipelines_built
    };
    assert_eq!(count_pipelines_built_when_shown(&|actor| _ = actor.insert((Outline::default(), Warm))), 0);
    assert_ne!(
        count_pipelines_built_when_shown(&|actor| _ = actor.insert(Rim::default()).remove::<Warm>()),
        0
    );
    fixture.assert_matches_scene(&format_scene("", ["", "", "material = { outline = true, rim = true }"]));
}

/// The process's resident anonymous memory, in KiB. A thread-local allocation counter would be wrong, because Bevy
/// frees memory on other threads than the one that allocated it.
#[cfg(target_os = "linux")]
fn read_resident_memory() -> i64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.split("RssAnon:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn memory_does_not_grow_over_10_000_spawns_and_despawns() {
    // The test runs in a child process, so that other tests' memory is not counted.
    if std::env::var_os("KAGEE_CHILD_PROCESS").is_none() {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        let output =
            command.arg("changes::memory_does_not_grow").env("KAGEE_CHILD_PROCESS", "1").output().unwrap();
        let stdout = String::from_utf8_lossy(&output.stdout);
        return assert!(stdout.contains("ok. 1 passed"), "{stdout}");
    }
    let mut fixture = BevyFixture::new([32, 32]);
    fixture.spawn_matching_camera(&kagee::Camera::new([0.0, 4.0, 7.0], [0.0; 3]));
    let shared = fixture.create_shape(Shape::Box, "#c0a080");
    let run_rounds = |fixture: &mut BevyFixture, count: usize| {
        for _ in 0..count {
            let mut spawned: Vec<_> = (0..100).map(|_| fixture.spawn_entity(shared.clone())).collect();
            // These have unique assets, and are mesh groups with a child.
            for _ in 0..200 {
                let bundle = (
                    fixture.create_shape(Shape::Box, "#e05840"),
                    bevy_kagee::Role::Actor,
                    bevy_kagee::Silhouette::default(),
                );
                spawned.push(fixture.world_mut().spawn(bundle).with_child(shared.clone()).id());
            }
            fixture.run_frame();
            spawned.into_iter().for_each(|entity| _ = fixture.world_mut().despawn(entity));
            // Bevy drops old messages only after a fixed timestep.
            let now = fixture.world_mut().resource::<Time<Virtual>>().elapsed_secs_f64();
            fixture.run_frame_at(now + 0.02);
            fixture.read_last_frame();
        }
    };
    run_rounds(&mut fixture, 10);
    let samples = [(); 10].map(|()| {
        run_rounds(&mut fixture, 6);
        read_resident_memory()
    });
    // Between two samples there are 3,000 entities, and 1,200 meshes and materials.
    assert!(samples[9] - samples[2] < 4096, "resident memory in KiB: {samples:?}");
    assert_eq!(crate::images::count_color(&fixture.render_image(), crate::fixture::BACKGROUND), 32 * 32);
}
