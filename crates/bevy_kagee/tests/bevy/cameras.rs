//! Camera settings: MSAA, HDR, projections, viewports, render targets and tone mapping.

use crate::basic_scene::{BasicScene, CAMERA, SIZE, format_default_scene, format_scene};
use crate::fixture::{BevyFixture, create_mesh, create_target_image, parse_bevy_color};
use crate::images::{assert_images_match, count_color, count_differences, save_debug_image};
use bevy::camera::visibility::RenderLayers;
use bevy::camera::{Hdr, RenderTarget, Viewport};
use bevy::prelude::*;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::view::{ColorGrading, ColorGradingGlobal, DebandDither, Tonemapping};
use bevy_kagee::{Kagee, KageeCamera};
use kagee::Shape;
use kagee_test_support::TestScene;
use std::sync::{Arc, Mutex};

fn render_scene(toml: &str, msaa: kagee::Msaa) -> kagee::Image {
    TestScene::from_text(toml).with_size(SIZE).with_msaa(msaa).render_image().image
}

fn crop_image(image: &kagee::Image, left: u32, [width, height]: [u32; 2]) -> kagee::Image {
    kagee::Image::from_fn(width, height, |x, y| image.pixel(left + x, y))
}

#[test]
fn msaa_hdr_resizing_and_projections_match_the_scene_file() {
    let BasicScene { mut fixture, camera, .. } = BasicScene::new();
    fixture.entity_mut(camera).insert(Msaa::Off);
    assert_images_match(&fixture.render_image(), &render_scene(&format_default_scene(), kagee::Msaa::Off));
    fixture.entity_mut(camera).insert((Msaa::Sample8, Hdr));
    fixture.assert_matches_scene(&format_default_scene());

    let target = fixture.target.clone();
    fixture
        .world_mut()
        .resource_mut::<Assets<Image>>()
        .insert(&target, create_target_image([50, 70]))
        .unwrap();
    fixture.entity_mut(camera).remove::<Hdr>();
    assert_eq!(fixture.assert_matches_scene(&format_default_scene()).width(), 50);

    fixture.world_mut().despawn(camera);
    for keys in ["height = 5\n", "height = 5\npixels = [25, 35]\n"] {
        let camera = fixture.spawn_scene_camera(&format!("{CAMERA}{keys}"));
        fixture.assert_matches_scene(&format_scene(keys, [""; 3]));
        fixture.world_mut().despawn(camera);
    }
    fixture.run_frame();
    assert_eq!(fixture.world_mut().resource::<Kagee>().stats(camera), None);
}

#[test]
fn two_viewports_show_their_own_layers_and_clear_colours() {
    let BasicScene { mut fixture, camera: left, objects: [ground, wall, _] } =
        BasicScene::spawn_into(BevyFixture::new([SIZE[0] * 2, SIZE[1]]));
    let right = fixture.spawn_scene_camera(CAMERA);
    for (order, camera) in [left, right].into_iter().enumerate() {
        let physical_position = uvec2(order as u32 * SIZE[0], 0);
        let viewport = Some(Viewport { physical_position, physical_size: SIZE.into(), ..default() });
        let clear_color = if order == 0 { default() } else { parse_bevy_color("#402020").into() };
        fixture.entity_mut(camera).insert(Camera {
            order: order as isize,
            viewport,
            clear_color,
            ..default()
        });
    }
    fixture.entity_mut(right).insert(RenderLayers::layer(40));
    [ground, wall]
        .into_iter()
        .for_each(|entity| _ = fixture.entity_mut(entity).insert(RenderLayers::from_layers(&[0, 40])));
    let image = fixture.render_image();
    assert_images_match(
        &crop_image(&image, 0, SIZE),
        &render_scene(&format_default_scene(), kagee::Msaa::X4),
    );
    // The right camera's layer has neither the actor nor its shadow.
    let right_scene = format_scene("[world]\nbackground = \"#402020\"", ["", "", "visible = false"]);
    assert_images_match(&crop_image(&image, SIZE[0], SIZE), &render_scene(&right_scene, kagee::Msaa::X4));
}

#[test]
fn a_camera_that_does_not_clear_overlays_the_previous_camera() {
    let BasicScene { mut fixture, objects: [.., actor], .. } = BasicScene::new();
    let overlay_camera = fixture.spawn_scene_camera(CAMERA);
    let settings = Camera { order: 1, clear_color: ClearColorConfig::None, ..default() };
    fixture.entity_mut(overlay_camera).insert((settings, RenderLayers::layer(1)));
    fixture.entity_mut(actor).insert((RenderLayers::layer(1), bevy_kagee::Flash(Color::WHITE)));
    let image = fixture.render_image();
    let expected = fixture.render_reference(&format_scene("", ["", "visible = false", "flash = \"#fff\""]));
    assert_eq!(
        count_color(&image, "#fff"),
        count_color(&expected, "#fff"),
        "the wall must not occlude the actor"
    );
    assert!(count_color(&image, "#9cc878") > 1000);
}

#[test]
fn a_render_target_can_texture_a_mesh() {
    let BasicScene { mut fixture, camera, .. } = BasicScene::new();
    let screen = fixture.world_mut().add_asset(create_target_image(SIZE));
    fixture
        .entity_mut(camera)
        .insert((RenderTarget::from(screen.clone()), Camera { order: -1, ..default() }));
    let material = StandardMaterial { base_color_texture: Some(screen), unlit: true, ..default() };
    let quad = (
        Mesh3d(fixture.world_mut().add_asset(create_mesh(Shape::Quad))),
        MeshMaterial3d(fixture.world_mut().add_asset::<StandardMaterial>(material)),
    );
    fixture.spawn_entity((quad, Transform::from_scale(vec3(1.5, 1.0, 1.0)), RenderLayers::layer(1)));
    let viewer = fixture.spawn_matching_camera(&kagee::Camera::new([0.0, 0.0, 5.0], [0.0; 3]).height(1.0));
    fixture.entity_mut(viewer).insert(RenderLayers::layer(1));
    fixture.render_image();
    fixture.assert_matches_scene(&format_default_scene());
}

#[test]
fn a_bevy_camera_also_draws_the_meshes_that_kagee_draws() {
    let BasicScene { mut fixture, camera, .. } = BasicScene::new();
    fixture.spawn_entity((
        DirectionalLight { shadow_maps_enabled: true, ..default() },
        Transform::default().looking_to(vec3(0.6, -0.8, -0.45), Vec3::Y),
    ));
    let toon = fixture.assert_matches_scene(&format_default_scene());

    fixture.entity_mut(camera).remove::<KageeCamera>();
    assert_eq!(fixture.world_mut().get(camera), Some(&Tonemapping::default()));
    // Bevy's default tone mapping needs the `tonemapping_luts` feature, which these tests do not enable.
    fixture.entity_mut(camera).insert(Tonemapping::Reinhard);
    let lit = fixture.render_image();
    save_debug_image("lit", &lit);
    let [red, green, ..] = lit.pixel(52, 22);
    assert!(red > green + 20 && count_differences(&lit, &toon) > 2000, "{:?}", lit.pixel(52, 22));

    let second_target = fixture.world_mut().add_asset(create_target_image(SIZE));
    let kagee_camera = fixture.spawn_scene_camera(CAMERA);
    fixture.entity_mut(kagee_camera).insert(RenderTarget::from(second_target.clone()));
    assert_images_match(&fixture.render_image(), &lit);
    assert_images_match(&fixture.read_target(&second_target), &toon);

    fixture.world_mut().despawn(camera);
    fixture.render_image();
    assert_images_match(&fixture.read_target(&second_target), &toon);
}

#[test]
fn a_camera_and_its_parent_stay_synchronized_with_pipelined_rendering() {
    let mut fixture = BevyFixture::with_setup(SIZE, |app| _ = app.add_plugins(PipelinedRenderingPlugin));
    let camera = fixture.spawn_scene_camera(CAMERA);
    let sphere = fixture.create_shape(Shape::Sphere, "#fff");
    let sphere = fixture.spawn_entity(sphere);
    fixture.entity_mut(camera).insert(ChildOf(sphere));
    (0..3).for_each(|_| fixture.run_frame());
    let frames = Arc::<Mutex<Vec<Vec<u8>>>>::default();
    let (received_frames, readback) = (frames.clone(), Readback::texture(fixture.target.clone()));
    let store_frame =
        move |event: On<ReadbackComplete>| received_frames.lock().unwrap().push(event.data.clone());
    fixture.world_mut().spawn(readback).observe(store_frame);
    fixture.wait_until(|fixture| {
        fixture.world_mut().get_mut::<Transform>(sphere).unwrap().translation.x += 1.0;
        frames.lock().unwrap().len() >= 6
    });
    let expected = fixture.render_reference(&format!("{CAMERA}[[object]]\nshape = \"sphere\""));
    for bytes in frames.lock().unwrap().iter() {
        let rows = bytes.chunks(bytes.len() / SIZE[1] as usize).flat_map(|row| &row[..SIZE[0] as usize * 4]);
        assert_images_match(
            &kagee::Image::new(SIZE[0], SIZE[1], rows.copied().collect()).unwrap(),
            &expected,
        );
    }
}

#[test]
fn default_tonemapping_is_disabled_and_restored_for_2d_and_3d_cameras() {
    let mut fixture = BevyFixture::new([8, 8]);
    fixture.world_mut().insert_resource(ClearColor(parse_bevy_color("#c08040")));
    for (is_2d, default_tonemapping) in [(true, Tonemapping::Linear), (false, Tonemapping::TonyMcMapface)] {
        let camera = fixture.spawn_camera((Hdr, DebandDither::Enabled, KageeCamera::default()));
        if is_2d {
            fixture.entity_mut(camera).insert(Camera2d);
        } else {
            fixture.entity_mut(camera).insert(Camera3d::default());
        }
        assert_eq!(fixture.render_image().rgba(), [0xc0, 0x80, 0x40, 0xff].repeat(64));
        let mut camera = fixture.entity_mut(camera);
        assert_eq!((camera.get(), camera.get()), (Some(&Tonemapping::None), Some(&DebandDither::Disabled)));
        camera.remove::<KageeCamera>();
        assert_eq!((camera.get(), camera.get()), (Some(&default_tonemapping), Some(&DebandDither::Enabled)));
        camera.despawn();
    }
}

#[test]
fn color_grading_and_an_explicit_tone_curve_apply_to_an_hdr_camera() {
    let mut fixture = BevyFixture::new([8, 8]);
    fixture.world_mut().insert_resource(ClearColor(Color::WHITE));
    let camera = fixture.spawn_camera((Camera3d::default(), Hdr, KageeCamera::default()));
    assert_eq!(count_color(&fixture.render_image(), "#fff"), 64);

    // Both an exposure of -1 and Reinhard's curve map 1 to 0.5, which is #bc in sRGB.
    let grading = ColorGrading { global: ColorGradingGlobal { exposure: -1.0, ..default() }, ..default() };
    fixture.entity_mut(camera).insert(grading);
    assert_eq!(count_color(&fixture.render_image(), "#bcbcbc"), 64);
    fixture.entity_mut(camera).insert(ColorGrading::default());
    assert_eq!(count_color(&fixture.render_image(), "#fff"), 64);
    assert_eq!(fixture.entity_mut(camera).get(), Some(&Tonemapping::None));

    fixture.world_mut().despawn(camera);
    fixture.spawn_camera((Camera3d::default(), Hdr, Tonemapping::Reinhard, KageeCamera::default()));
    assert_eq!(count_color(&fixture.render_image(), "#bcbcbc"), 64);
}
