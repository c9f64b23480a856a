use kagee::glam::{Affine3A, Vec2, Vec3};
use kagee::*;
use kagee_test_support::*;

/// Creates a scene with black shadows, so that a white unlit surface shows 1 − coverage.
pub fn create_black_shadow_scene(camera: Camera, sun: [f32; 3]) -> TestRenderer {
    let mut fixture = TestRenderer::new(camera);
    fixture.edit_environment(|environment| {
        environment.sun.direction = sun.into();
        environment.shadows = Shadows { color: Color::BLACK, blur: 0.05, spread: 0.0, ..Shadows::default() };
        environment.materials.insert("default".into(), create_unlit_material("#fff"));
    });
    fixture
}

pub const SUN_STRAIGHT_DOWN: [f32; 3] = [0.0, -1.0, 0.0];
/// Shines towards +X.
const SUN_AT_45_DEGREES: [f32; 3] = [1.0, -1.0, 0.0];

pub fn create_shadow_receiver_scene(camera: Camera, sun: [f32; 3]) -> TestRenderer {
    let mut fixture = create_black_shadow_scene(camera, sun);
    fixture.spawn_shape(Shape::Plane, Object::ground().scale(400.0));
    fixture
}

fn create_invisible_caster(casts: Casts, position: [f32; 3]) -> Object {
    Object::prop().casts(casts).shadow_only(true).position(position)
}

#[track_caller]
pub fn assert_coverage(rendered: &RenderedImage, point: impl Into<Vec3>, expected: f32) {
    let point = point.into();
    let actual = 1.0 - rendered.sample_linear_green(point);
    assert!((actual - expected).abs() < 0.015, "expected coverage {expected} at {point}, got {actual}");
}

/// Returns the distance in metres from 10% to 90% coverage, along a segment that crosses one edge.
fn measure_penumbra_width(rendered: &RenderedImage, from: Vec3, to: Vec3) -> f32 {
    let penumbra_steps = (0..2000).filter(|&step| {
        (0.1..0.9).contains(&rendered.sample_linear_green(from.lerp(to, step as f32 / 2000.0)))
    });
    penumbra_steps.count() as f32 / 2000.0 * from.distance(to)
}

#[test]
fn the_receive_table_holds_for_every_layer_and_mode() {
    for casts in [Casts::None, Casts::Low, Casts::High, Casts::Scenery] {
        for receives in [Receives::None, Receives::High, Receives::Both] {
            for role in [Role::Ground, Role::Prop, Role::Actor] {
                let mut fixture = create_black_shadow_scene(create_top_camera(8.0), SUN_AT_45_DEGREES)
                    .with_target([64; 2], Msaa::Off);
                fixture.spawn_shape(Shape::Plane, Object::default().role(role).scale(8.0).receives(receives));
                fixture
                    .spawn_shape(Shape::Plane, create_invisible_caster(casts, [-1.0, 2.0, 0.0]).scale(3.0));
                let is_shadowed = matches!(
                    (casts, receives),
                    (Casts::Low, Receives::Both)
                        | (Casts::High | Casts::Scenery, Receives::High | Receives::Both)
                );
                let rendered = fixture.render_image();
                assert_eq!(
                    [
                        rendered.sample_linear_green([1.0, 0.0, 0.0]),
                        rendered.sample_linear_green([-2.0, 0.0, 0.0])
                    ],
                    [f32::from(!is_shadowed), 1.0],
                    "{casts:?} on {role:?} {receives:?}"
                );
            }
        }
    }
}

#[test]
fn two_half_transparent_casters_are_exactly_as_dark_as_one() {
    let layers = [Casts::Low, Casts::High, Casts::Scenery];
    for (first, second) in layers.into_iter().flat_map(|first| layers.map(|second| (first, second))) {
        let mut fixture = create_shadow_receiver_scene(create_top_camera(4.0), SUN_STRAIGHT_DOWN);
        fixture.spawn_shape(Shape::Box, create_invisible_caster(first, [-0.3, 1.0, 0.0]).opacity(0.5));
        fixture.spawn_shape(Shape::Box, create_invisible_caster(second, [0.3, 3.0, 0.0]).opacity(0.5));
        let rendered = fixture.render_image();
        assert_coverage(&rendered, [-0.55, 0.0, 0.0], 0.5);
        assert_eq!(
            [rendered.sample_color([0.0; 3]), rendered.sample_color([0.55, 0.0, 0.0])],
            [rendered.sample_color([-0.55, 0.0, 0.0]); 2]
        );
    }
}

#[test]
fn a_shadow_has_its_colour_and_does_not_affect_emission_or_the_unlit_side() {
    let mut fixture = TestRenderer::new(create_front_camera(2.0));
    fixture.edit_environment(|environment| {
        (environment.sun.direction, environment.shadows.color) = (Vec3::NEG_Y, parse_color("#8090c0"))
    });
    let material = Material::default()
        .ramp([(0.0, parse_color("#404060")), (0.45, Color::WHITE)])
        .emission(parse_color("#400000"));
    fixture.spawn_shape(Shape::Sphere, Object::actor().material(material));
    let sunlit = fixture.render_image();
    fixture.spawn_shape(Shape::Plane, create_invisible_caster(Casts::High, [0.0, 4.0, 0.0]).scale(5.0));
    let shaded = fixture.render_image();
    sunlit.assert_color([0.0, 0.3, 0.0], Color::WHITE);
    shaded.assert_color([0.0, 0.3, 0.0], Color(parse_color("#8090c0").0 + parse_color("#40000000").0));
    assert_eq!(shaded.sample_color([0.0, -0.3, 0.0]), sunlit.sample_color([0.0, -0.3, 0.0]));
}

#[test]
fn the_penumbra_is_as_wide_as_the_blur() {
    for (blur, sun) in [
        (0.04, SUN_STRAIGHT_DOWN),
        (0.1, SUN_AT_45_DEGREES),
        (0.3, [0.0, -0.3, 1.0]),
        (1.0, SUN_AT_45_DEGREES),
    ] {
        let mut fixture =
            create_shadow_receiver_scene(create_top_camera(6.0), sun).with_target([600; 2], Msaa::Off);
        fixture.edit_environment(|environment| environment.shadows.blur = blur);
        fixture.spawn_shape(
            Shape::Plane,
            create_invisible_caster(Casts::Low, (Vec3::from(sun) / sun[1]).into()).scale(3.5),
        );
        let rendered = fixture.render_image();
        for outward in [Vec3::X, Vec3::Z] {
            let width = measure_penumbra_width(&rendered, Vec3::ZERO, outward * 2.9);
            assert!((0.8..1.25).contains(&(width / blur)), "{width} for {blur}");
        }
    }
}

#[test]
fn the_penumbra_widens_with_caster_height() {
    for (casts, ground) in
        [(Casts::Low, Role::Ground), (Casts::Scenery, Role::Ground), (Casts::Scenery, Role::Prop)]
    {
        let mut fixture = create_black_shadow_scene(
            Camera::new([2.5, 50.0, 0.0], [2.5, 0.0, 0.0]).height(6.0),
            SUN_AT_45_DEGREES,
        )
        .with_target([900; 2], Msaa::Off);
        fixture.edit_environment(|environment| {
            (environment.shadows.blur, environment.shadows.spread) = (0.02, 0.08)
        });
        fixture.spawn_shape(Shape::Plane, Object::default().role(ground).scale(30.0));
        fixture.spawn_shape(
            Shape::Box,
            create_invisible_caster(casts, [-0.05, 2.5, 0.0]).scale([0.1, 5.0, 2.0]),
        );
        let rendered = fixture.render_image();
        let [feet, head] = [0.3, 4.0].map(|height: f32| {
            let (width, expected) = (
                measure_penumbra_width(&rendered, Vec3::X * height, Vec3::new(height, 0.0, 2.5)),
                0.02 + 0.08 * height * 2f32.sqrt(),
            );
            assert!(
                (1.0 / 1.4..1.4).contains(&(width / expected)),
                "{casts:?} on {ground:?}: expected width {expected} for height {height} m, got {width}"
            );
            // No halo or banding: the intensity increases monotonically out of the shadow.
            let intensities: Vec<_> =
                (0..250).map(|step| rendered.sample_color([height, 0.0, step as f32 / 100.0])[1]).collect();
            assert!(intensities.is_sorted_by(|a, b| *a <= b.saturating_add(1)), "{intensities:?}");
            width
        });
        assert!(head > 3.0 * feet);
    }
}

#[test]
fn a_bridge_shadows_actors_below_it_and_not_actors_on_it() {
    for casts in [Casts::High, Casts::Scenery] {
        let mut fixture = create_shadow_receiver_scene(
            Camera::new([0.0, 5.0, 20.0], [0.0, 1.5, 0.0]).height(6.0),
            SUN_STRAIGHT_DOWN,
        );
        fixture.edit_environment(|environment| environment.shadows.spread = 0.03);
        fixture.spawn_shape(
            Shape::Box,
            Object::prop().casts(casts).position([0.0, 1.9, 0.0]).scale([5.0, 0.2, 2.0]),
        );
        for (x, y) in [(-1.0, 0.5), (1.0, 2.5), (2.3, 2.5)] {
            fixture.spawn_shape(Shape::Capsule, Object::actor().position([x, y, 0.0]));
        }
        let rendered = fixture.render_image();
        assert_coverage(&rendered, [-1.0, 0.6, 0.25], 1.0);
        for point in [[1.0, 2.2, 0.25], [1.0, 2.8, 0.25], [2.45, 2.4, 0.2], [-1.0, 2.0, 0.5]] {
            assert_coverage(&rendered, point, 0.0);
        }
    }
}

#[test]
fn a_wall_receives_shadows_only_from_casters_in_front_of_it() {
    for sun in [[0.0, -1.0, -1.0], [0.0, 0.0, -1.0]] {
        for casts in [Casts::Low, Casts::High, Casts::Scenery] {
            let mut fixture = create_black_shadow_scene(create_front_camera(6.0), sun);
            fixture.spawn_shape(Shape::Quad, Object::ground().scale(6.0));
            fixture.spawn_shape(Shape::Sphere, create_invisible_caster(casts, [-1.5, -sun[1], 1.0]));
            fixture.spawn_shape(Shape::Sphere, create_invisible_caster(casts, [1.5, sun[1], -1.0]));
            let rendered = fixture.render_image();
            assert_coverage(&rendered, [-1.5, 0.0, 0.0], 1.0);
            (-20..20).for_each(|y| assert_coverage(&rendered, [1.5, y as f32 / 10.0, 0.0], 0.0));
        }
    }
}

#[test]
fn a_caster_does_not_shadow_itself() {
    for casts in [Casts::Low, Casts::High, Casts::Scenery] {
        for sun in [SUN_STRAIGHT_DOWN, SUN_AT_45_DEGREES, [0.3, -0.15, -1.0]] {
            let mut fixture = create_black_shadow_scene(Camera::new([0.0, 3.0, 9.0], [0.0; 3]), sun);
            for (shape, x) in [(Shape::Sphere, -1.2), (Shape::Box, 1.2)] {
                let id = fixture.spawn_shape(
                    shape,
                    Object::prop().casts(casts).position([x, 0.0, 0.0]).rotation([10.0, 30.0, 0.0]),
                );
                let rendered = fixture.render_image();
                assert_eq!(
                    rendered.count_color("#fff") + rendered.count_color("#000040"),
                    256 * 256,
                    "{shape:?} {casts:?} {sun:?}"
                );
                fixture.renderer.despawn(id).unwrap();
            }
        }
    }
}

#[test]
fn a_translucent_caster_above_an_opaque_one_casts_a_partial_shadow_on_it() {
    let mut fixture = create_shadow_receiver_scene(create_top_camera(8.0), SUN_STRAIGHT_DOWN);
    fixture.spawn_shape(
        Shape::Box,
        Object::prop().casts(Casts::High).position([0.0, 1.0, 0.0]).scale([3.0, 0.2, 3.0]),
    );
    fixture.spawn_shape(
        Shape::Plane,
        create_invisible_caster(Casts::High, [0.0, 9.0, 0.0]).scale(6.0).opacity(0.3),
    );
    assert_coverage(&fixture.render_image(), [0.0, 1.1, 0.0], 0.3);
}

#[test]
fn an_alpha_tested_material_casts_its_shape() {
    let left_half = Image::from_fn(16, 16, |x, _| [255, 255, 255, if x < 8 { 255 } else { 0 }]);
    let mut fixture = create_shadow_receiver_scene(create_top_camera(4.0), SUN_STRAIGHT_DOWN);
    fixture.spawn_shape(
        Shape::Plane,
        create_invisible_caster(Casts::Scenery, [0.0, 2.0, 0.0])
            .scale(2.0)
            .material(create_unlit_material("#fff").texture(left_half)),
    );
    let rendered = fixture.render_image();
    assert_coverage(&rendered, [-0.5, 0.0, 0.0], 1.0);
    assert_coverage(&rendered, [0.5, 0.0, 0.0], 0.0);
}

#[test]
fn a_level_in_one_mesh_shades_its_own_ground_and_steps() {
    let create_block =
        |position: [f32; 3], scale: [f32; 3]| (Shape::Box, Object::prop().position(position).scale(scale));
    let level = merge_shapes(&[
        create_block([0.0, -0.5, 0.0], [12.0, 1.0, 12.0]),
        create_block([-2.0, 1.5, 0.0], [1.0, 3.0, 4.0]),
        create_block([0.5, 0.25, 1.0], [2.0, 0.5, 1.0]),
    ]);
    let mut fixture =
        create_black_shadow_scene(create_top_camera(8.0), SUN_AT_45_DEGREES).with_target([400; 2], Msaa::Off);
    fixture.edit_environment(|environment| environment.shadows.blur = 0.3);
    fixture.spawn_model(level, Object::prop());
    fixture.spawn_shape(Shape::Box, Object::actor().position([-0.5, 0.25, -1.0]).scale(0.5));
    fixture.spawn_shape(Shape::Box, Object::actor().position([-0.5, 0.25, -3.0]).scale(0.5));
    let rendered = fixture.render_image();
    for (point, coverage) in [
        ([0.5, 0.0, -1.0], 1.0),
        ([3.0, 0.0, 0.0], 0.0),
        ([-2.0, 3.0, 0.0], 0.0),
        ([0.3, 0.5, 1.0], 1.0),
        ([1.3, 0.5, 1.0], 0.0),
        ([-0.5, 0.5, -1.0], 1.0),
        ([-0.5, 0.5, -3.0], 0.0),
    ] {
        assert_coverage(&rendered, point, coverage);
    }
    let width = measure_penumbra_width(&rendered, Vec3::new(0.6, 0.0, -1.0), Vec3::new(3.0, 0.0, -1.0));
    assert!((0.24..0.38).contains(&width), "{width}");
}

#[test]
fn scenery_behind_the_ground_does_not_harden_an_edge_on_it() {
    let mut fixture =
        create_black_shadow_scene(create_top_camera(6.0), SUN_STRAIGHT_DOWN).with_target([600; 2], Msaa::Off);
    fixture.edit_environment(|environment| environment.shadows.blur = 0.4);
    fixture.spawn_shape(Shape::Plane, Object::ground().scale([6.0, 1.0, 3.0]));
    fixture.spawn_shape(Shape::Plane, Object::ground().position([0.0, -2.0, 0.0]).scale(6.0));
    fixture.spawn_shape(
        Shape::Box,
        create_invisible_caster(Casts::Scenery, [0.0, -1.0, 0.0]).scale([5.0, 1.0, 5.0]),
    );
    fixture.spawn_shape(Shape::Box, create_invisible_caster(Casts::Scenery, [-1.0, 3.0, 0.0]).scale(2.0));
    let rendered = fixture.render_image();
    let width = measure_penumbra_width(&rendered, Vec3::NEG_X, Vec3::X);
    assert!((0.32..0.5).contains(&width), "{width}");
    assert_coverage(&rendered, [1.5, 0.0, 0.0], 0.0);
    assert_coverage(&rendered, [1.5, -2.0, 2.0], 1.0);
}

fn create_sample_scene(shift: Vec3) -> TestRenderer {
    let mut fixture = TestRenderer::new(Camera::new(shift + Vec3::new(2.0, 8.0, 9.0), shift));
    fixture.spawn_shape(Shape::Plane, Object::ground().position(shift).scale(50.0));
    fixture.spawn_shape(
        Shape::Box,
        Object::prop()
            .position(shift + Vec3::new(-1.0, 1.0, 0.0))
            .scale([1.0, 2.0, 1.0])
            .rotation([0.0, 20.0, 0.0]),
    );
    fixture.spawn_shape(Shape::Capsule, Object::actor().position(shift + Vec3::new(1.0, 0.5, 1.0)));
    fixture
}

#[test]
fn a_scene_far_from_the_origin_gives_the_same_image() {
    let at_origin = create_sample_scene(Vec3::ZERO).render_image();
    for shift in [Vec3::new(500.0, 0.0, 0.0), Vec3::new(-5000.0, 300.0, 5000.0)] {
        assert_eq!(create_sample_scene(shift).render_image().count_differences(&at_origin, 1), 0);
    }
}

#[test]
fn shadow_edges_are_stable_as_the_camera_pans() {
    let mut fixture = create_shadow_receiver_scene(create_top_camera(8.0), SUN_AT_45_DEGREES);
    fixture.edit_environment(|environment| {
        environment.shadows = Shadows { color: Color::BLACK, resolution: Some(256), ..Shadows::default() }
    });
    for (casts, z) in [(Casts::Low, -1.0), (Casts::Scenery, 1.0)] {
        fixture.spawn_shape(
            Shape::Box,
            create_invisible_caster(casts, [0.0, 1.0, z]).rotation([0.0, 25.0, 0.0]),
        );
    }
    let (first, mut redraw_count) = (fixture.render_image().image, 0);
    for pixels in 1..60 {
        let x = pixels as f32 / 32.0;
        fixture.camera = Camera::new([x, 50.0, 0.0], [x, 0.0, 0.0]).height(8.0);
        let image = fixture.render_image().image;
        redraw_count += u32::from(fixture.stats.scenery_redrawn);

        let max_difference = (0..190 * 256)
            .map(|index| (index % 190, index / 190))
            .map(|(x, y)| max_channel_difference(image.pixel(x, y), first.pixel(x + pixels, y)))
            .max();
        assert!(max_difference <= Some(2), "{max_difference:?} after {pixels} pixels");
    }
    assert!((1..=2).contains(&redraw_count), "{redraw_count}");
}

#[test]
fn an_off_screen_caster_casts_into_the_view_at_any_sun_elevation() {
    for degrees in [90.0f32, 45.0, 5.0] {
        let sun = Vec2::from_angle(-degrees.to_radians()).extend(0.0);
        for casts in [Casts::Low, Casts::Scenery] {
            let mut fixture =
                create_shadow_receiver_scene(Camera::new([0.0, 6.0, 6.0], [0.0; 3]), sun.into());
            fixture.spawn_shape(Shape::Sphere, Object::prop().casts(casts).position(sun * -60.0));
            let rendered = fixture.render_image();
            assert_coverage(&rendered, [0.0; 3], 1.0);
            assert_coverage(&rendered, [0.0, 0.0, 0.8], 0.0);
        }
    }
}

#[test]
fn a_low_camera_gets_sharp_near_shadows_and_distant_shadows() {
    let mut fixture =
        create_shadow_receiver_scene(Camera::new([0.0, 1.5, 0.0], [0.0, 0.5, -10.0]), SUN_STRAIGHT_DOWN)
            .with_target([640, 480], Msaa::Off);
    fixture.spawn_shape(Shape::Plane, create_invisible_caster(Casts::Low, [0.0, 1.0, -5.0]));
    for (z, size) in [(-20.0, 4.0), (-90.0, 40.0)] {
        fixture.spawn_shape(Shape::Plane, create_invisible_caster(Casts::Scenery, [0.0, 1.0, z]).scale(size));
    }
    let rendered = fixture.render_image();
    for (z, coverage) in [(-5.0, 1.0), (-11.0, 0.0), (-20.0, 1.0), (-40.0, 0.0), (-88.0, 1.0)] {
        assert_coverage(&rendered, [0.0, 0.0, z], coverage);
    }
    let width = measure_penumbra_width(&rendered, Vec3::new(0.0, 0.0, -5.0), Vec3::new(1.0, 0.0, -5.0));
    assert!(width < 0.05 * 1.5, "{width}");
}

#[test]
fn static_casters_are_cached_and_moving_ones_are_drawn_over_the_cache() {
    let mut fixture = create_sample_scene(Vec3::ZERO);
    let moving_prop = fixture.spawn_shape(Shape::Box, Object::prop().position([-2.0, 0.5, 2.0]));
    fixture.render_image();
    assert!(fixture.stats.scenery_redrawn);
    let mut redraw_count = 0;
    for step in 1..=8 {
        let position = Vec3::new(-2.0 + step as f32 * 0.4, 0.5, 2.0 - step as f32 * 0.4);
        fixture.renderer.set_transform(moving_prop, Affine3A::from_translation(position)).unwrap();
        let moved = fixture.render_image();
        redraw_count += u32::from(fixture.stats.scenery_redrawn);
        let mut fresh = create_sample_scene(Vec3::ZERO);
        fresh.spawn_shape(Shape::Box, Object::prop().position(position));
        assert!(moved.count_differences(&fresh.render_image(), 2) == 0, "step {step}");
    }
    assert_eq!(redraw_count, 1);
}

#[test]
fn cloud_shadows_cover_the_given_fraction_and_scroll() {
    let mut fixture = create_shadow_receiver_scene(create_top_camera(64.0), SUN_AT_45_DEGREES);
    fixture.edit_environment(|environment| {
        environment.shadows.clouds =
            Some(Clouds { size: 64.0, scroll: Vec2::new(2.0, 0.0), cover: 0.3, intensity: 1.0, image: None })
    });
    let before = fixture.render_image();
    let shade = before.pixels().map(|pixel| 1.0 - Color::srgba(pixel).0.y).sum::<f32>() / 65536.0;
    assert!((shade - 0.3).abs() < 0.06, "{shade}");
    assert_eq!(fixture.stats.passes, 1);
    fixture.renderer.update(5.0);
    let after = fixture.render_image();
    for step in -20..20 {
        let point = Vec3::new(step as f32 + 0.1, 0.0, step as f32 * 1.5 + 0.1);
        assert!(
            (after.sample_linear_green(point + Vec3::X * 10.0) - before.sample_linear_green(point)).abs()
                < 0.02
        );
    }
}

#[test]
fn a_real_time_shadow_does_not_darken_a_baked_shadow() {
    let shade = parse_color("#506090");
    let sqrt = shade.rgb().map(f32::sqrt).extend(1.0).to_array().map(|value| (value * 255.0) as u8);
    let rgbm = (shade.rgb() / 5.0 / 0.2).extend(0.2).to_array().map(|value| (value * 255.0) as u8);
    for (encoding, dark, bright) in [
        (LightmapEncoding::Srgb, shade.to_srgba(), [255; 4]),
        (LightmapEncoding::Sqrt, sqrt, [255; 4]),
        (LightmapEncoding::Rgbm, rgbm, [255, 255, 255, 51]),
    ] {
        for opacity in [1.0, 0.4] {
            let mut fixture = TestRenderer::new(create_top_camera(4.0));
            fixture.edit_environment(|environment| {
                (environment.sun.direction, environment.shadows.color) = (Vec3::NEG_Y, shade)
            });
            let lightmap = Image::from_fn(32, 4, |x, _| if x < 16 { dark } else { bright });
            fixture.spawn_shape(
                Shape::Plane,
                Object::ground().scale(4.0).lightmap(lightmap).lightmap_encoding(encoding),
            );
            fixture.spawn_shape(
                Shape::Plane,
                create_invisible_caster(Casts::Low, [0.0, 1.0, 0.0]).scale(2.0).opacity(opacity),
            );
            let rendered = fixture.render_image();
            assert_eq!(rendered.sample_color([-0.5, 0.0, 0.0]), rendered.sample_color([-1.5, 0.0, 0.0]));
            rendered.assert_color([-0.5, 0.0, 0.0], shade);
            rendered.assert_color([0.5, 0.0, 0.0], Color(Color::WHITE.0.lerp(shade.0, opacity)));
            rendered.assert_color([1.5, 0.0, 0.0], Color::WHITE);
        }
    }
}
