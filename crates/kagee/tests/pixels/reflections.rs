use crate::silhouettes::create_sprite_from_fn;
use kagee::glam::{Vec2, Vec3};
use kagee::*;
use kagee_test_support::*;

pub fn create_perfect_mirror() -> Mirror {
    Mirror { strength: 1.0, resolution: 1.0, ..Mirror::default() }
}

pub fn create_mirror_object(position: [f32; 3], scale: f32) -> Object {
    Object::ground()
        .position(position)
        .scale(scale)
        .material(create_unlit_material("#000"))
        .receives(Receives::None)
        .mirror(create_perfect_mirror())
}

pub fn create_unlit_prop(color: &str, position: impl Into<Vec3>, scale: f32) -> Object {
    Object::prop().position(position).scale(scale).material(create_unlit_material(color)).casts(Casts::None)
}

pub fn create_elevated_camera() -> Camera {
    Camera::new([0.0, 10.0, 14.0], [0.0; 3])
}

/// Returns the centroid of the pixels of `color` within 16 pixels of `near`.
fn find_centroid(rendered: &RenderedImage, color: &str, near: Vec2) -> Vec2 {
    let neighbourhood =
        (0..32 * 32).map(|index| near.as_uvec2() - 16 + glam::UVec2::new(index % 32, index / 32));
    let matches: Vec<_> = neighbourhood
        .filter(|pixel| {
            max_channel_difference(rendered.image.pixel(pixel.x, pixel.y), parse_color(color).to_srgba())
                < 100
        })
        .collect();
    assert!(matches.len() > 30, "{} pixels of {color} near {near}", matches.len());
    matches.iter().map(|pixel| pixel.as_vec2() + 0.5).sum::<Vec2>() / matches.len() as f32
}

#[test]
fn horizontal_raised_sloped_and_vertical_planes_reflect_at_the_mirrored_position() {
    let planes = [
        ("#f00", [-2.2, 0.0, 2.0], [0.0; 3]),
        ("#0f0", [2.2, 1.0, 2.0], [0.0; 3]),
        ("#ff0", [-2.2, 0.5, -2.5], [20.0, 0.0, 15.0]),
        ("#0ff", [2.2, 1.0, -3.0], [90.0, 15.0, 0.0]),
    ];
    for camera in [create_elevated_camera(), create_elevated_camera().height(9.0)] {
        let mut fixture = TestRenderer::new(camera).with_target([400; 2], Msaa::Off);
        let virtual_images = planes.map(|(color, position, rotation)| {
            let mirror = create_mirror_object(position, 3.4).rotation(rotation);
            let normal = mirror.transform().transform_vector3(Vec3::Y).normalize();
            fixture.spawn_shape(Shape::Plane, mirror);
            fixture.spawn_shape(
                Shape::Sphere,
                create_unlit_prop(color, Vec3::from(position) + normal * 0.7, 0.3),
            );
            (color, Vec3::from(position) - normal * 0.7)
        });
        let rendered = fixture.render_image();
        assert_eq!((fixture.stats.reflection_views, fixture.stats.passes), (4, 2));
        for (color, image) in virtual_images {
            let (expected, actual) = (
                rendered.project_point(image),
                find_centroid(&rendered, color, rendered.project_point(image)),
            );
            assert!(actual.distance(expected) < 0.5, "expected {color} at {expected}, got {actual}");
        }
    }
}

#[test]
fn a_reflection_follows_the_formula_and_excludes_the_background_colour_and_unreflected_objects() {
    let mut fixture = TestRenderer::new(create_elevated_camera());
    fixture.spawn_shape(
        Shape::Plane,
        create_mirror_object([0.0; 3], 9.0)
            .material(create_unlit_material("#4080c0"))
            .mirror(Mirror::default()),
    );
    fixture.spawn_shape(Shape::Quad, create_unlit_prop("#ff8000", [-2.0, 2.0, 0.0], 1.5).opacity(0.5));
    fixture.spawn_shape(Shape::Quad, create_unlit_prop("#ff8000", [0.0, 2.0, 0.0], 1.5).reflected(false));
    fixture.spawn_shape(Shape::Quad, create_unlit_prop("#ff8000", [2.0, 2.0, 0.0], 1.5));
    let rendered = fixture.render_image();
    for (x, alpha) in [(-2.0, 0.5), (0.0, 0.0), (2.0, 1.0)] {
        rendered.assert_color(
            [x, -2.0, 0.0],
            Color(parse_color("#4080c0").0.lerp(parse_color("#ff8000").0, 0.5 * alpha)),
        );
    }
}

#[test]
fn nothing_under_the_plane_is_reflected() {
    for camera in [create_elevated_camera(), create_elevated_camera().height(9.0)] {
        let mut fixture = TestRenderer::new(camera);
        fixture.spawn_shape(Shape::Plane, create_mirror_object([0.0; 3], 12.0));
        fixture.spawn_shape(Shape::Sphere, create_unlit_prop("#f00", [-2.0, -1.5, 0.0], 2.0));
        // The quad extends 1 m above the plane and 3 m below it.
        fixture.spawn_shape(
            Shape::Quad,
            create_unlit_prop("#0f0", [2.0, -1.0, 0.0], 1.0).scale([1.0, 4.0, 1.0]),
        );
        let rendered = fixture.render_image();
        assert_eq!(rendered.count_color("#f00"), 0);
        for (y, color) in [(-0.8, "#0f0"), (-1.2, "#000"), (1.5, "#000")] {
            rendered.assert_color([2.0, y, 0.0], parse_color(color));
        }
    }
}

#[test]
fn only_visible_front_facing_planes_get_a_reflection_view() {
    let count_views_and_passes = |mirrors: &[(Shape, Object)]| {
        let mut fixture = TestRenderer::new(create_elevated_camera());
        fixture.spawn_shape(Shape::Sphere, create_unlit_prop("#f00", [0.0, 2.0, 0.0], 1.0));
        mirrors.iter().for_each(|(shape, mirror)| _ = fixture.spawn_shape(*shape, mirror.clone()));
        fixture.render_image();
        (fixture.stats.reflection_views, fixture.stats.passes)
    };
    let create_puddle = |index: usize| {
        (
            Shape::Plane,
            create_mirror_object([index as f32 - 3.5, 0.25, (index % 3) as f32], 0.8).rotation([
                0.0,
                index as f32 * 20.0,
                0.0,
            ]),
        )
    };
    assert_eq!(count_views_and_passes(&(0..8).map(create_puddle).collect::<Vec<_>>()), (1, 2));
    assert_eq!(
        count_views_and_passes(&[(Shape::Plane, create_mirror_object([30.0, 0.0, 0.0], 5.0))]),
        (0, 1)
    );
    assert_eq!(count_views_and_passes(&[(Shape::Box, create_mirror_object([0.0; 3], 2.0))]), (2, 2));
    assert_eq!(count_views_and_passes(&[(Shape::Sphere, create_mirror_object([0.0; 3], 2.0))]), (0, 1));
}

#[test]
fn an_off_screen_object_is_reflected_with_its_received_shadow() {
    let mut fixture =
        crate::shadows::create_black_shadow_scene(Camera::new([0.0, 0.0, 5.0], [0.0; 3]), [0.0, -1.0, 0.3]);
    fixture.spawn_shape(
        Shape::Quad,
        create_mirror_object([0.0; 3], 3.0).material(create_unlit_material("#00f")).receives(Receives::Both),
    );
    fixture
        .spawn_shape(Shape::Quad, Object::actor().position([0.0, 0.0, 30.0]).scale(8.0).casts(Casts::None));
    fixture.spawn_shape(
        Shape::Box,
        Object::prop().shadow_only(true).position([-5.0, 10.0, 27.0]).scale([10.0, 1.0, 4.0]),
    );
    let rendered = fixture.render_image();
    rendered.assert_color([2.0, 0.0, -30.0], Color::WHITE);
    rendered.assert_color([-2.0, 0.0, -30.0], Color::BLACK);
}

#[test]
fn a_reflection_is_lit_and_outlined_with_correct_winding() {
    let render_image = |mirrored: bool| {
        let flip = Vec3::new(1.0, if mirrored { 1.0 } else { -1.0 }, 1.0);
        let mut fixture = TestRenderer::new(Camera::new([2.0, 3.0, 9.0], [0.0, -3.0, 0.0]).fov(16.0));
        fixture.edit_environment(|environment| {
            (environment.world.background, environment.sun.direction) =
                (Color::BLACK.into(), Vec3::new(0.6, -0.8, -0.4) * flip)
        });
        if mirrored {
            fixture.spawn_shape(Shape::Plane, create_mirror_object([0.0; 3], 30.0));
        }
        for (x, scale) in [(-0.7, 1.0), (0.7, -1.0)] {
            let outlined = Material::default().outline(Outline::metres(0.04).color(parse_color("#f00")));
            fixture.spawn_shape(
                Shape::Cone,
                Object::actor()
                    .casts(Casts::None)
                    .position(Vec3::new(x, 3.0, 0.0) * flip)
                    .scale(Vec3::new(scale, 1.0, 1.0) * flip)
                    .material(outlined),
            );
        }
        fixture.render_image()
    };
    let (reflection, flipped_scene) = (render_image(true), render_image(false));
    assert!(flipped_scene.count_color("#f00") > 500 && flipped_scene.count_color("#fff") > 500);
    assert!(
        reflection.count_differences(&flipped_scene, 8) < 60,
        "{}",
        reflection.count_differences(&flipped_scene, 8)
    );
}

#[test]
fn a_translucent_sprite_reflects_with_no_dark_box() {
    let mut fixture = TestRenderer::new(create_elevated_camera());
    fixture.spawn_shape(
        Shape::Plane,
        create_mirror_object([0.0; 3], 40.0).material(create_unlit_material("#fff")),
    );
    let glow =
        create_sprite_from_fn(
            |x, y| if (x - 15.5).hypot(y - 15.5) < 10.0 { [255, 0, 0, 128] } else { [0; 4] },
        );
    fixture.spawn_model(glow, Object::actor().position([0.0, 1.0, 0.0]).casts(Casts::None));
    let rendered = fixture.render_image();
    rendered.assert_color([0.0, -2.0, 0.0], parse_color("#ffbbbb"));
    assert!(rendered.pixels().all(|pixel| pixel[0] >= 254));
}

#[test]
fn two_facing_mirrors_show_each_other_once() {
    let mut fixture = TestRenderer::new(Camera::new([0.0, 0.0, 2.0], [0.0; 3]).fov(60.0));
    for (z, color) in [(-3.0, "#00f"), (3.0, "#0f0")] {
        fixture.spawn_shape(
            Shape::Quad,
            create_mirror_object([0.0, 0.0, z], 20.0).material(create_unlit_material(color)).reflected(true),
        );
    }
    fixture.spawn_shape(Shape::Sphere, create_unlit_prop("#f00", [2.0, 0.0, -2.0], 0.5));
    let rendered = fixture.render_image();
    rendered.assert_color([2.0, 0.0, -4.0], parse_color("#f00"));
    rendered.assert_color([2.0, 0.0, -14.0], parse_color("#0f0"));
    assert_eq!(fixture.stats.reflection_views, 1);
}

#[test]
fn the_budget_goes_to_the_largest_planes_and_the_last_fades_out() {
    let intensities = [0.5, 0.55, 0.58, 0.6, 0.62].map(|competing_size: f32| {
        let mut fixture = TestRenderer::new(create_top_camera(12.0));
        fixture.edit_environment(|environment| environment.world.mirror_views = 8);
        fixture.spawn_shape(Shape::Plane, create_unlit_prop("#fff", [0.0, 60.0, 0.0], 40.0));
        for (index, size) in [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.6, competing_size].into_iter().enumerate()
        {
            fixture.spawn_shape(
                Shape::Plane,
                create_mirror_object([index as f32 * 1.2 - 4.8, index as f32 * 0.1, 0.0], size),
            );
        }
        let rendered = fixture.render_image();
        assert_eq!(
            (fixture.stats.reflection_views, rendered.sample_linear_green([-4.8, 0.0, 0.0])),
            (8, 1.0)
        );
        rendered.sample_linear_green([3.6, 0.0, 0.0])
    });
    assert!(
        intensities[0] == 1.0
            && intensities.is_sorted_by(|a, b| a >= b)
            && (0.1..0.5).contains(&intensities[2])
            && intensities[3] < 0.01,
        "{intensities:?}"
    );
}

#[test]
fn distortion_moves_a_reflection_without_sampling_another_planes_region() {
    let mut fixture = TestRenderer::new(create_top_camera(4.0));
    let rippled =
        Mirror { distortion: 1.0, size: 2.0, scroll: Vec2::X, blur: 0.1, ..create_perfect_mirror() };
    // The low plane reflects a green ceiling with a blue stripe. The high one is above that, and reflects a red one.
    fixture.spawn_shape(
        Shape::Plane,
        create_mirror_object([-1.0, 0.0, 0.0], 1.0).scale([2.0, 1.0, 4.0]).mirror(rippled.clone()),
    );
    fixture.spawn_shape(
        Shape::Plane,
        create_mirror_object([1.0, 5.0, 0.0], 1.0).scale([2.0, 1.0, 4.0]).mirror(rippled),
    );
    let create_ceiling = |color, position, scale: [f32; 3]| {
        create_unlit_prop(color, position, 1.0)
            .scale(scale)
            .rotation([180.0, 0.0, 0.0])
            .material(create_unlit_material(color).double_sided(false))
    };
    fixture.spawn_shape(Shape::Plane, create_ceiling("#0f0", [0.0, 2.0, 0.0], [20.0, 1.0, 20.0]));
    fixture.spawn_shape(Shape::Plane, create_ceiling("#00f", [-1.0, 1.0, 0.0], [0.5, 1.0, 20.0]));
    fixture.spawn_shape(Shape::Plane, create_ceiling("#f00", [0.0, 8.0, 0.0], [20.0, 1.0, 20.0]));
    fixture.spawn_shape(Shape::Sphere, create_unlit_prop("#fff", [1.0, 6.0, 0.0], 0.5).reflected(false));
    let first = fixture.render_image();
    assert_eq!(first.count_color("#f00") + first.count_color("#fff"), 128 * 256);
    assert!((0..128 * 256).all(|index| first.image.pixel(index % 128, index / 128)[0] == 0));
    fixture.renderer.update(0.5);
    assert!(fixture.render_image().count_differences(&first, 30) > 1000);
}

#[test]
fn fresnel_height_and_a_mask_each_weaken_a_reflection() {
    let left_half = Image::from_fn(16, 16, |x, _| [if x < 8 { 255 } else { 0 }; 4]);
    for (mirror, expected) in [
        (create_perfect_mirror(), [1.0, 1.0]),
        (Mirror { fresnel: 0.75, ..create_perfect_mirror() }, [0.25, 0.25]),
        (Mirror { fade: 4.0, ..create_perfect_mirror() }, [0.5, 0.5]),
        (Mirror { mask: Some(left_half.into()), ..create_perfect_mirror() }, [1.0, 0.0]),
    ] {
        let mut fixture = TestRenderer::new(Camera::new([0.0, 1.0, 0.0], [0.0; 3]).height(4.0));
        fixture.spawn_shape(Shape::Plane, create_mirror_object([0.0; 3], 4.0).mirror(mirror));
        fixture.spawn_shape(Shape::Plane, create_unlit_prop("#fff", [0.0, 2.0, 0.0], 9.0));
        let rendered = fixture.render_image();
        assert!(
            [-1.0, 1.0].into_iter().zip(expected).all(|(x, expected)| (rendered
                .sample_linear_green([x, 0.0, 0.0])
                - expected)
                .abs()
                < 0.01),
            "{expected:?}"
        );
    }
}

#[test]
fn water_is_blue_receives_shadows_and_foams_only_at_intersections() {
    let mut fixture = TestRenderer::new(create_top_camera(12.0));
    fixture.edit_environment(|environment| environment.sun.direction = Vec3::NEG_Y);
    fixture.spawn_shape(Shape::Plane, Object::ground().scale(12.0).mirror(Mirror::water()));
    let create_obstacle = |position: [f32; 3]| {
        Object::prop().position(position).scale(2.0).color(Color::BLACK).casts(Casts::None)
    };
    let intersecting_box = fixture.spawn_shape(Shape::Box, create_obstacle([-3.0, 0.0, 0.0]));
    fixture.spawn_shape(Shape::Box, create_obstacle([3.0, 1.5, 0.0]));
    let count_foam_pixels = |rendered: &RenderedImage, x: f32| {
        (-8..8).filter(|&z| rendered.sample_color([x, 0.0, z as f32 / 10.0])[0] > 230).count()
    };
    let initial = fixture.render_image();
    assert!(
        count_foam_pixels(&initial, -1.95) > 12
            && count_foam_pixels(&initial, 1.95) == 0
            && count_foam_pixels(&initial, 0.0) == 0
    );
    let open_water = initial.sample_color([0.0, 0.0, 4.0]);
    assert!(open_water[2] > open_water[0] + 30, "{open_water:?}");
    fixture.render_image();
    assert_eq!(fixture.stats.passes, 2);
    fixture.renderer.set_object(intersecting_box, &create_obstacle([-1.05, 0.0, 0.0])).unwrap();
    fixture.spawn_shape(Shape::Box, Object::actor().shadow_only(true).position([0.0, 3.0, 4.0]).scale(2.0));
    let moved = fixture.render_image();
    assert!(
        count_foam_pixels(&moved, 0.0) > 12
            && count_foam_pixels(&moved, -3.0) == 0
            && moved.sample_color([0.0, 0.0, 4.0])[1] < open_water[1] - 15
    );
}
