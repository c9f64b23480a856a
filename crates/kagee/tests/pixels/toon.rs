use kagee::glam::{Vec2, Vec3};
use kagee::*;
use kagee_test_support::*;

const SUN: Vec3 = Vec3::new(-0.6, -0.5, -0.62);

/// Compares a sphere with the toon shading formula, excluding pixels near a band edge.
fn assert_sphere_matches_formula(ramp: Ramp, bias: f32) {
    let (albedo, sun, ambient, emission) =
        (parse_color("#e0a070"), parse_color("#fff0d0"), parse_color("#203040"), parse_color("#180000"));
    let stops = ramp.stops().unwrap();
    let mut fixture = TestRenderer::new(create_front_camera(1.1));
    fixture.edit_environment(|environment| {
        (environment.sun, environment.world.ambient) = (Sun { direction: SUN, color: sun }, ambient)
    });
    fixture.spawn_shape(
        Shape::Sphere,
        Object::prop()
            .material(Material::default().color(albedo).ramp(ramp).ramp_bias(bias).emission(emission)),
    );
    let rendered = fixture.render_image();
    let compute_expected_color = |pixel: Vec2| {
        let normal_xy = (pixel / 128.0 - 1.0) * Vec2::new(1.1, -1.1);
        let normal = normal_xy.extend((1.0 - normal_xy.length_squared()).sqrt());
        let ramp_coordinate = (0.5 * normal.dot(-SUN.normalize()) + bias).clamp(0.0, 1.0);
        let tone = stops.iter().rfind(|stop| stop.0 <= ramp_coordinate).unwrap_or(&stops[0]).1;
        (normal_xy.length() < 0.97).then(|| {
            Color((albedo.rgb() * (sun.rgb() * tone.rgb() + ambient.rgb()) + emission.rgb()).extend(1.0))
                .to_srgba()
        })
    };
    let mut checked_count = 0;
    for (index, actual) in rendered.pixels().enumerate() {
        let pixel = Vec2::new((index % 256) as f32, (index / 256) as f32) + 0.5;
        let Some(color) = compute_expected_color(pixel) else { continue };
        if Vec2::AXES.into_iter().flat_map(|axis| [axis, -axis]).all(|step| {
            compute_expected_color(pixel + step * 1.5)
                .is_some_and(|near| max_channel_difference(near, color) <= 6)
        }) {
            assert!(
                max_channel_difference(actual, color) <= 2,
                "expected {color:?} at {pixel}, got {actual:?}"
            );
            checked_count += 1;
        }
    }
    assert!(checked_count > 25_000, "{checked_count}");
}

#[test]
fn a_sphere_follows_the_default_ramp() {
    assert_sphere_matches_formula(Ramp::default(), 0.4);
}

#[test]
fn a_sphere_follows_unsorted_stops_with_a_bright_dark_side() {
    assert_sphere_matches_formula([(0.6, Color::WHITE), (0.0, parse_color("#f0c0ff"))].into(), 0.55);
}

#[test]
fn a_sphere_follows_nine_tones() {
    assert_sphere_matches_formula(
        Ramp::Stops(
            (0..9)
                .map(|tone| (f32::from(tone) / 10.0, Color::srgb(60 + tone * 24, 250 - tone * 20, 128)))
                .collect(),
        ),
        0.4,
    );
}

#[test]
fn a_sphere_follows_the_middle_row_of_a_gradient_image() {
    let image =
        Image::from_fn(256, 3, |x, y| if y == 1 { [x as u8, 128 + x as u8 / 2, 255, 255] } else { [0; 4] });
    assert_sphere_matches_formula(Ramp::Image(image.into()), 0.4);
}

#[test]
fn a_band_edge_is_smoothed_over_about_a_pixel() {
    let mut fixture = TestRenderer::new(create_front_camera(1.1));
    fixture.edit_environment(|environment| environment.sun.direction = Vec3::new(-1.0, -0.3, 0.0));
    fixture.spawn_shape(
        Shape::Sphere,
        Object::prop().material(Material::default().ramp([(0.0, Color::BLACK), (0.4, Color::WHITE)])),
    );
    let grey = fixture.render_image().pixels().filter(|pixel| (10..250).contains(&pixel[0])).count();
    assert!((150..400).contains(&grey), "{grey} pixels along an edge 233 long");
}

#[test]
fn rim_light_is_even_across_an_orthographic_picture() {
    let mut fixture = TestRenderer::new(Camera::new([0.0, 0.0, 2.0], [0.0; 3]).height(8.0));
    let rim = Material::default().color(Color::BLACK).rim(Rim { color: Color::WHITE, width: 0.6 });
    for x in [-3.0, 0.0, 3.0] {
        fixture.spawn_shape(
            Shape::Sphere,
            Object::prop().position([x, 0.0, 0.0]).scale(2.0).material(rim.clone()).casts(Casts::None),
        );
    }
    let rendered = fixture.render_image();
    // dot(N, V) is 0.6 at 0.8 of the radius.
    for x in [-3.0, 0.0, 3.0] {
        for side in [-1.0, 1.0] {
            assert_eq!(rendered.sample_linear_green([x + side * 0.73, 0.0, 0.0]), 0.0);
            assert!(rendered.sample_linear_green([x + side * 0.87, 0.0, 0.0]) > 0.45);
        }
    }
}

#[test]
fn a_highlight_is_a_hard_spot_around_the_half_vector() {
    let mut fixture = TestRenderer::new(create_front_camera(1.1));
    fixture.edit_environment(|environment| environment.sun.direction = Vec3::new(-1.0, 0.0, -1.0));
    let highlight = Highlight { color: parse_color("#00ff00"), size: 0.2 };
    fixture.spawn_shape(
        Shape::Sphere,
        Object::prop().material(Material::default().color(Color::BLACK).highlight(highlight)),
    );
    let rendered = fixture.render_image();
    let get_point = |degrees: f32| [0.5 * degrees.to_radians().sin(), 0.0, 0.0];
    // The highlight extends acos(1 − 0.2²) = 16° from the half vector.
    for (degrees, color) in [(4.0, "#000"), (9.0, "#0f0"), (36.0, "#0f0"), (41.0, "#000")] {
        rendered.assert_color(get_point(degrees), parse_color(color));
    }
}

#[test]
fn a_mirrored_object_is_lit_and_culled_like_the_original() {
    let render_image = |scale: [f32; 3]| {
        let mut fixture = TestRenderer::new(Camera::new([2.0, 2.5, 4.0], [0.0; 3]));
        let outlined = Material::default().color(parse_color("#e08040")).outline(Outline::metres(0.03));
        fixture.spawn_shape(
            Shape::Plane,
            Object::ground().position([0.0, -0.5, 0.0]).scale(Vec3::from(scale) * 5.0),
        );
        fixture.spawn_shape(Shape::Box, Object::prop().scale(scale).material(outlined));
        fixture.render_image()
    };
    let original = render_image([1.0; 3]);
    for scale in [[-1.0, 1.0, 1.0], [1.0, 1.0, -1.0], [-1.0, 1.0, -1.0]] {
        assert!(render_image(scale).count_differences(&original, 2) < 20, "{scale:?}");
    }
}

#[test]
fn a_mesh_with_no_normals_is_flat_shaded() {
    let render_image = |mesh: Mesh| {
        let mut fixture = TestRenderer::new(Camera::new([3.0, 2.5, 4.0], [0.0; 3]));
        fixture.spawn_model(mesh, Object::prop());
        fixture.render_image()
    };
    let with_normals = render_image(Shape::Box.mesh());
    assert_ne!(with_normals.sample_color([0.5, 0.0, 0.0]), with_normals.sample_color([0.0, 0.5, 0.0]));
    assert_eq!(
        render_image(Mesh { normals: Vec::new(), ..Shape::Box.mesh() }).count_differences(&with_normals, 2),
        0
    );
}

#[test]
fn skin_is_tinted_red_under_a_blue_sun_and_unchanged_under_a_warm_one() {
    let render_image = |sun: &str, skin: bool| {
        let mut fixture = TestRenderer::new(create_front_camera(2.0));
        fixture.edit_environment(|environment| {
            environment.sun = Sun { direction: glam::Vec3::NEG_Z, color: parse_color(sun) }
        });
        fixture.spawn_shape(
            Shape::Quad,
            Object::actor().material(Material::default().color(parse_color("#ffe0cc")).skin(skin)),
        );
        fixture.render_image().sample_color([0.0; 3])
    };
    let ([grey_red, _, grey_blue, _], [red, green, blue, _]) =
        (render_image("#88a2da", false), render_image("#88a2da", true));
    assert!(grey_red < grey_blue && red > green + 20 && red > blue + 20, "{red} {green} {blue}");
    assert_eq!(render_image("#fff0d8", true), render_image("#fff0d8", false));
}
