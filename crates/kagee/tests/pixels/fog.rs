//! Fog, mist, skies and sparkle.

use crate::silhouettes::create_sprite_from_fn;
use kagee::glam::{Vec2, Vec3};
use kagee::*;
use kagee_test_support::*;

fn create_grey(light: f32) -> Color {
    Color(Vec3::splat(light).extend(1.0))
}

fn create_fog_scene(camera: Camera) -> TestRenderer {
    let mut fixture = TestRenderer::new(camera);
    let fog = Fog { color: Some(Color::WHITE), start: Some(20.0), depth: Some(10.0), opacity: 1.0 };
    fixture.edit_environment(|environment| environment.atmosphere.fog = Some(fog));
    fixture
}

#[test]
fn fog_follows_its_formula_on_meshes_outlines_and_sprites() {
    for camera in [create_front_camera(8.0), Camera::new([0.0, 0.0, 20.0], [0.0; 3]).fov(12.0)] {
        for distance in [-5.0, 4.0, 12.0] {
            let mut fixture = create_fog_scene(camera);
            let outlined = create_unlit_material("#000").outline(Outline::metres(0.3).color(Color::BLACK));
            fixture.spawn_shape(
                Shape::Box,
                Object::actor().position([0.0, -0.9, -distance]).scale([0.5, 0.5, 0.01]).material(outlined),
            );
            fixture.spawn_model(
                create_sprite_from_fn(|_, _| [0, 0, 0, 255]),
                Object::actor().position([0.0, 1.0, -distance]).scale(0.5),
            );
            let rendered = fixture.render_image();
            let compute_fog_factor = |distance: f32| 1.0 - (-(distance.max(0.0) / 10.0).powi(2)).exp();
            for (x, y, distance) in [(0.0, -0.9, distance), (0.4, -0.9, distance), (0.0, 1.1, distance)] {
                let actual = rendered.sample_linear_green([x, y, -distance]);
                assert!(
                    (actual - compute_fog_factor(distance)).abs() < 0.01,
                    "{actual} at {x}, {y}, {distance}"
                );
            }
        }
    }
}

#[test]
fn additive_and_multiplied_surfaces_vanish_in_fog_and_a_transparent_background_is_unchanged() {
    for (blend, color) in [(Blend::Add, "#f00"), (Blend::Multiply, "#000")] {
        let mut fixture = create_fog_scene(create_front_camera(4.0));
        fixture.spawn_shape(
            Shape::Quad,
            Object::actor().position([0.0, 0.0, -40.0]).material(create_unlit_material(color).blend(blend)),
        );
        fixture.render_image().assert_color([0.0; 3], parse_color("#000040"));
        fixture.edit_environment(|environment| environment.world.background = Color::CLEAR.into());
        assert_eq!(fixture.render_image().sample_color([1.5, 1.5, 0.0]), [0; 4]);
    }
}

#[test]
fn mist_is_the_integral_of_its_density_from_above_or_below() {
    let mist = Mist { color: Some(Color::WHITE), level: 1.0, thickness: 2.0, density: 0.2 };
    for (eye, point) in
        [([0.0, 9.0, 12.0], 0.0), ([0.0, 9.0, 12.0], 4.0), ([0.0, -1.0, 6.0], 3.0), ([0.0, 2.0, 9.0], 2.0)]
    {
        let (eye, point) = (Vec3::from(eye), Vec3::Y * point);
        let density = |step: u32| 0.2 * ((1.0 - eye.lerp(point, (step as f32 + 0.5) / 200.0).y) / 2.0).exp();
        let depth = (0..200).map(density).sum::<f32>() * eye.distance(point) / 200.0;
        for camera in [Camera::new(eye, point).fov(5.0), Camera::new(eye, point).height(1.0)] {
            let mut fixture = TestRenderer::new(camera);
            fixture.edit_environment(|environment| environment.atmosphere.mist = Some(mist));
            fixture.spawn_shape(
                Shape::Quad,
                Object::actor().position(point).material(create_unlit_material("#000")),
            );
            fixture.render_image().assert_color(point, create_grey(1.0 - (-depth).exp()));
        }
    }
}

#[test]
fn a_gradient_background_runs_from_top_to_bottom() {
    let mut fixture = TestRenderer::new(create_front_camera(2.0));
    fixture.edit_environment(|environment| {
        environment.world.background = Background::Gradient(["#f00", "#0f0", "#00f"].map(parse_color).into())
    });
    let rendered = fixture.render_image();
    for (y, color) in [(0.999, "#f00"), (0.5, "#808000"), (0.0, "#0f0"), (-0.999, "#00f")] {
        rendered.assert_color([0.3, y, 0.0], parse_color(color));
    }
}

#[test]
fn a_sky_is_aligned_with_the_horizon_and_gives_fog_its_default_colour() {
    let sky =
        Sky { zenith: parse_color("#00f"), horizon: parse_color("#fff"), ground: Some(parse_color("#0f0")) };
    for pitch in [-3.0, 4.0] {
        let mut fixture = TestRenderer::new(Camera::new([0.0; 3], [0.0, pitch, -20.0]).fov(100.0));
        fixture.edit_environment(|environment| {
            (environment.world.background, environment.atmosphere.fog) =
                (Background::Sky(sky), Some(Fog::default()))
        });
        fixture.spawn_shape(Shape::Box, Object::prop().position([200.0, 100.0, -400.0]).scale(60.0));
        let rendered = fixture.render_image();
        assert!(rendered.sample_color([-5.0, 0.0, -20.0]).iter().all(|&channel| channel > 240));
        rendered.assert_color([0.0, 13.0, -20.0], sky.zenith);
        rendered.assert_color([0.0, -13.0, -20.0], parse_color("#0f0"));
        rendered.assert_color([200.0, 100.0, -370.0], sky.horizon);
    }
}

/// Returns the total linear light that sparkle adds to dimly lit ground, and the image.
fn measure_sparkle(camera: Camera, color: &str, time: f64) -> (f32, RenderedImage) {
    let mut fixture = TestRenderer::new(camera);
    fixture.edit_environment(|environment| environment.sun.color = create_grey(0.3));
    fixture.spawn_shape(
        Shape::Plane,
        Object::ground()
            .scale(50.0)
            .color(parse_color(color))
            .material(Material::default().sparkle(Sparkle::default())),
    );
    fixture.renderer.update(time);
    let rendered = fixture.render_image();
    let iterate_luminances = || rendered.pixels().map(|pixel| Color::srgba(pixel).0.y);
    let base_luminance = iterate_luminances().fold(1.0, f32::min);
    (iterate_luminances().map(|light| light - base_luminance).sum(), rendered)
}

#[test]
fn sparkle_animates_on_white_ground_and_is_absent_on_dark_ground() {
    let (now, later) = (
        measure_sparkle(create_top_camera(4.0), "#fff", 0.0),
        measure_sparkle(create_top_camera(4.0), "#fff", 1.0),
    );
    assert!(now.0 > 10.0 && now.1.count_differences(&later.1, 8) > 50, "{}", now.0);
    assert_eq!(measure_sparkle(create_top_camera(4.0), "#864", 0.0).0, 0.0);
}

#[test]
fn sparkle_keeps_its_position_and_energy_as_the_camera_moves() {
    let measure_from_x =
        |x: f32| measure_sparkle(Camera::new([x, 50.0, 0.0], [x, 0.0, 0.0]).height(8.0), "#fff", 0.0);
    let (light, initial) = measure_from_x(0.0);
    for pixels in [0.25, 0.5, 0.75] {
        assert!((measure_from_x(pixels / 32.0).0 / light - 1.0).abs() < 0.05);
    }
    let brightest = (0..256 * 256)
        .map(|index| Vec2::new((index % 256) as f32, (index / 256) as f32))
        .filter(|pixel| (pixel - 128.0).length() < 60.0);
    let brightest =
        brightest.max_by_key(|pixel| initial.image.pixel(pixel.x as u32, pixel.y as u32)[1]).unwrap();
    let glint = (brightest - 127.5) / 32.0;
    let glint = Vec3::new(glint.x, 0.0, glint.y);
    let oblique =
        measure_sparkle(Camera::new(glint + Vec3::new(6.0, 9.0, 3.0), glint).fov(20.0), "#fff", 0.0).1;
    assert!(oblique.sample_linear_green(glint) > 0.4, "{}", oblique.sample_linear_green(glint));
}
