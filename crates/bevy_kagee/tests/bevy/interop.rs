//! Bevy's own meshes, gizmos, picking, lights and UI, in the same frame as kagee's objects.

use crate::basic_scene::{BasicScene, format_default_scene, format_scene};
use crate::fixture::{BevyFixture, parse_bevy_color};
use crate::images::{assert_images_match, count_color, count_differences, save_debug_image};
use bevy::core_pipeline::{Core2d, Core3d};
use bevy::ecs::schedule::{ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor};
use bevy::picking::mesh_picking::ray_cast::{MeshRayCast, MeshRayCastSettings};
use bevy::prelude::*;
use bevy::render::{Render, RenderApp};
use bevy_kagee::{Environment, KageeCamera, NotKagee};
use kagee::Shape;

/// Spawns an unlit quad, which Bevy and kagee draw identically.
fn spawn_quad(fixture: &mut BevyFixture, color: &str, position: [f32; 3], scale: f32) -> Entity {
    let (mesh, material) = fixture.create_shape(Shape::Quad, color);
    fixture.world_mut().resource_mut::<Assets<StandardMaterial>>().get_mut(&material.0).unwrap().unlit = true;
    fixture.spawn_entity((
        mesh,
        material,
        bevy_kagee::Receives::None,
        Transform::from_translation(position.into()).with_scale(Vec3::splat(scale)),
    ))
}

#[test]
fn bevy_and_kagee_meshes_occlude_each_other() {
    let mut fixture = BevyFixture::new([64, 64]);
    let camera = fixture.spawn_matching_camera(&kagee::Camera::new([0.0, 0.0, 10.0], [0.0; 3]));
    spawn_quad(&mut fixture, "#f00", [-1.0, 1.0, 1.0], 1.0);
    spawn_quad(&mut fixture, "#f00", [1.0, 1.0, -1.0], 1.0);
    spawn_quad(&mut fixture, "#00ff0080", [-1.0, -1.0, 1.0], 1.0);
    spawn_quad(&mut fixture, "#00ff0080", [1.0, -1.0, -1.0], 1.0);
    let wall = spawn_quad(&mut fixture, "#00f", [0.0; 3], 4.0);
    let kagee_only = fixture.render_image();
    assert!(
        count_color(&kagee_only, "#f00") > 100
            && count_color(&kagee_only, "#00bcbb") > 100
            && !fixture.has_bevy_passes()
    );
    let pass_count = fixture.get_stats(camera).passes;

    let parent = fixture.spawn_entity((NotKagee, Transform::default(), Visibility::default()));
    fixture.entity_mut(wall).insert(ChildOf(parent));
    fixture.render_image();
    assert_images_match(&fixture.render_image(), &kagee_only);
    assert!(fixture.has_bevy_passes() && fixture.get_stats(camera).passes > pass_count);

    // kagee's grading also applies to what Bevy drew.
    let grayscale = kagee::Grade { saturation: 0.0, ..default() };
    fixture.world_mut().resource_mut::<Environment>().atmosphere.grade = Some(grayscale);
    let graded = fixture.render_image();
    assert_eq!(count_color(&graded, "#00f"), 0);
    fixture.entity_mut(parent).remove::<NotKagee>();
    assert_images_match(&graded, &fixture.render_image());
    assert!(!fixture.has_bevy_passes());
}

#[test]
fn gizmos_are_depth_tested_and_ui_is_drawn_last() {
    let mut fixture = BevyFixture::with_setup([64, 64], |app| {
        app.add_systems(Update, |mut gizmos: Gizmos| {
            gizmos.line(vec3(-3.0, 0.0, 0.0), vec3(3.0, 0.0, 0.0), Color::WHITE)
        });
    });
    let camera = fixture.spawn_matching_camera(&kagee::Camera::new([0.0, 0.0, 10.0], [0.0; 3]));
    spawn_quad(&mut fixture, "#f00", [-1.0, 0.0, 1.0], 1.0);
    spawn_quad(&mut fixture, "#f00", [1.0, 0.0, -1.0], 1.0);
    let panel = Node { width: px(10), height: px(10), ..default() };
    fixture.spawn_entity((panel, BackgroundColor(parse_bevy_color("#0f0")), UiTargetCamera(camera)));
    fixture.render_image();
    let image = fixture.render_image();
    save_debug_image("gizmos", &image);
    assert_eq!(image.pixel(19, 32), [255, 0, 0, 255]);
    assert!(image.pixel(43, 32)[1] > 200, "{:?}", image.pixel(43, 32));
    assert_eq!(count_color(&image, "#0f0"), 100);
}

#[test]
fn picking_hits_kagee_meshes_unless_they_are_hidden() {
    let BasicScene { mut fixture, objects: [ground, _, actor], .. } = BasicScene::new();
    let pick_entity = |fixture: &mut BevyFixture| {
        fixture.render_image();
        let cast_ray = |mut rays: MeshRayCast| {
            let ray = Ray3d::new(vec3(0.05, 5.0, 0.02), Dir3::NEG_Y);
            rays.cast_ray(ray, &MeshRayCastSettings::default()).first().map(|hit| hit.0)
        };
        fixture.world_mut().run_system_cached(cast_ray).unwrap()
    };
    assert_eq!(pick_entity(&mut fixture), Some(actor));
    fixture.entity_mut(actor).insert(Visibility::Hidden);
    assert_eq!(pick_entity(&mut fixture), Some(ground));
}

#[test]
fn bevy_lights_become_the_sun_and_lamps() {
    let BasicScene { mut fixture, .. } = BasicScene::new();
    let sun_transform = Transform::default().looking_to(vec3(-1.0, -1.0, 0.2), Vec3::Y);
    let sun = fixture.spawn_entity((
        DirectionalLight { color: parse_bevy_color("#404070"), shadow_maps_enabled: true, ..default() },
        sun_transform,
    ));
    let dusk = "[sun]\ndirection = [-1, -1, 0.2]\ncolor = \"#404070\"\n";
    let dark = fixture.assert_matches_scene(&format_scene(dusk, [""; 3]));
    assert!(!fixture.has_bevy_passes());

    let light = PointLight { color: parse_bevy_color("#ffcc80"), range: 3.0, ..default() };
    let lamp = fixture.spawn_entity((light, Transform::from_xyz(0.0, 9.0, 0.0)));
    fixture.run_frame();
    fixture.world_mut().get_mut::<Transform>(lamp).unwrap().translation = vec3(1.5, 1.0, 0.5);
    let lit = fixture.assert_matches_scene(&format_scene(
        &format!("{dusk}[[lamp]]\nposition = [1.5, 1, 0.5]\nradius = 3\nhalo = 0"),
        [""; 3],
    ));
    assert!(count_differences(&lit, &dark) > 300);

    fixture.world_mut().despawn(lamp);
    assert_images_match(&fixture.render_image(), &dark);
    fixture.entity_mut(sun).insert(Visibility::Hidden);
    fixture.assert_matches_scene(&format_default_scene());
}

/// Rebuilds the render world's schedules in a random order that satisfies their constraints, and runs them serially.
fn shuffle_render_schedules(fixture: &mut BevyFixture, seed: u64) {
    let render_app = fixture.app.sub_app_mut(RenderApp);
    for label in [ExtractSchedule.intern(), Render.intern(), Core2d.intern(), Core3d.intern()] {
        let schedule = render_app.get_schedule_mut(label).unwrap();
        let settings = ScheduleBuildSettings { shuffle_seed: Some(seed), ..schedule.get_build_settings() };
        // Adding a system forces the rebuild.
        schedule.set_build_settings(settings).set_executor(SingleThreadedExecutor::new()).add_systems(|| {});
    }
    // A new executor applies deferred commands, which Bevy does for this schedule in the render world instead.
    render_app.get_schedule_mut(ExtractSchedule).unwrap().set_apply_final_deferred(false);
}

/// Bevy chains its render sets weakly, so the plugin's passes must be in order for every valid system order.
#[test]
fn interleaved_passes_give_one_image_in_any_system_order() {
    let mut fixture = BevyFixture::new([64, 64]);
    fixture.spawn_matching_camera(&kagee::Camera::new([0.0, 0.0, 10.0], [0.0; 3]));
    fixture.world_mut().resource_mut::<Environment>().atmosphere.grade =
        Some(kagee::Grade { saturation: 0.5, ..default() });
    // From back to front, each quad is drawn by a later pass than the one before, or is hidden by an earlier pass.
    spawn_quad(&mut fixture, "#f00", [-0.5, 0.5, -1.0], 3.0);
    let bevy_opaque = spawn_quad(&mut fixture, "#00f", [0.0; 3], 3.0);
    spawn_quad(&mut fixture, "#ff0", [1.0, 1.0, 0.5], 1.0);
    spawn_quad(&mut fixture, "#00ff0080", [-1.0, -1.0, 1.0], 2.0);
    let bevy_translucent = spawn_quad(&mut fixture, "#ff00ff80", [0.0, -1.0, 2.0], 1.5);
    let expected = fixture.render_image();

    for seed in 0..6 {
        shuffle_render_schedules(&mut fixture, seed);
        for entity in [bevy_opaque, bevy_translucent] {
            fixture.entity_mut(entity).insert(NotKagee);
        }
        assert_images_match(&fixture.render_image(), &expected);
        assert!(fixture.has_bevy_passes());
        for entity in [bevy_opaque, bevy_translucent] {
            fixture.entity_mut(entity).remove::<NotKagee>();
        }
        assert_images_match(&fixture.render_image(), &expected);
        assert!(!fixture.has_bevy_passes());
    }
}

#[test]
fn bevy_sprites_are_drawn_over_kagee_sprites_in_any_system_order() {
    let mut fixture = BevyFixture::new([16, 16]);
    fixture.spawn_camera((Camera2d, KageeCamera::default()));
    fixture.spawn_entity(Sprite::from_color(Color::WHITE, Vec2::splat(8.0)));
    let opaque = Sprite {
        alpha_mode: bevy::sprite::SpriteAlphaMode::Opaque,
        ..Sprite::from_color(Color::BLACK, Vec2::splat(4.0))
    };
    fixture.spawn_entity((opaque, NotKagee));
    for seed in 0..6 {
        shuffle_render_schedules(&mut fixture, seed);
        let image = fixture.render_image();
        assert_eq!([count_color(&image, "#fff"), count_color(&image, "#000")], [48, 16], "seed {seed}");
    }
}
