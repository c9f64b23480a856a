use kagee::glam::Vec3;
use kagee::*;
use kagee_test_support::*;

fn create_outlined_object(outline: Outline) -> Object {
    Object::actor().material(create_unlit_material("#fff").outline(outline.color(parse_color("#f00"))))
}

/// Returns half the count of red pixels in the centre row, and in the centre column.
fn measure_outline_widths(rendered: &RenderedImage) -> [f32; 2] {
    let red = |x, y| rendered.image.pixel(x, y) == [255, 0, 0, 255];
    [(0..256).filter(|&x| red(x, 128)).count(), (0..256).filter(|&y| red(128, y)).count()]
        .map(|count| count as f32 / 2.0)
}

#[test]
fn a_cubes_outline_has_no_gaps_at_its_corners() {
    for rotation in [[0.0; 3], [25.0, 40.0, 10.0], [35.0, 45.0, 0.0]] {
        let mut fixture = TestRenderer::new(create_front_camera(2.56));
        fixture.spawn_shape(Shape::Box, create_outlined_object(Outline::metres(0.06)).rotation(rotation));
        let image = fixture.render_image().image;
        let white: Vec<_> = (0..256 * 256)
            .map(|index| (index % 256, index / 256))
            .filter(|&(x, y)| image.pixel(x, y) == [255; 4])
            .collect();
        assert!(white.len() > 9000);
        for (x, y) in white {
            for (dx, dy) in [(5, 0), (-5, 0), (0, 5), (0, -5), (3, 3), (-3, 3), (3, -3), (-3, -3)] {
                assert_eq!(
                    image.pixel(x.wrapping_add_signed(dx), y.wrapping_add_signed(dy))[0],
                    255,
                    "a gap near {x}, {y}"
                );
            }
        }
    }
}

#[test]
fn outline_width_ignores_object_scale() {
    for shape in [Shape::Box, Shape::Sphere] {
        for scale in [[0.4; 3], [2.0; 3], [2.0, 0.5, 1.0], [-1.0, 2.0, 0.3]] {
            let mut fixture = TestRenderer::new(create_front_camera(2.56));
            fixture.spawn_shape(shape, create_outlined_object(Outline::metres(0.1)).scale(scale));
            let widths = measure_outline_widths(&fixture.render_image());
            assert!(
                widths.iter().all(|width| (width - 10.0).abs() <= 1.0),
                "{shape:?} {scale:?}: {widths:?}"
            );
        }
    }
}

#[test]
fn a_pixel_outline_has_the_same_width_at_any_distance() {
    for camera in [
        Camera::new([0.0, 0.0, 3.0], [0.0; 3]),
        Camera::new([0.0, 0.0, 20.0], [0.0; 3]),
        create_front_camera(5.0),
    ] {
        let mut fixture = TestRenderer::new(camera);
        fixture.spawn_shape(Shape::Sphere, create_outlined_object(Outline::pixels(6.0)));
        let widths = measure_outline_widths(&fixture.render_image());
        assert!(widths.iter().all(|width| (width - 6.0).abs() <= 1.0), "{camera:?}: {widths:?}");
    }
}

#[test]
fn the_outline_of_an_off_screen_object_is_not_culled() {
    let mut fixture = TestRenderer::new(create_front_camera(2.56));
    fixture
        .spawn_shape(Shape::Sphere, create_outlined_object(Outline::pixels(12.0)).position([1.83, 0.0, 0.0]));
    fixture.spawn_shape(
        Shape::Sphere,
        create_outlined_object(Outline::metres(0.12)).position([-1.83, 0.0, 0.0]),
    );
    let rendered = fixture.render_image();
    rendered.assert_color([1.26, 0.0, 0.0], parse_color("#f00"));
    rendered.assert_color([-1.26, 0.0, 0.0], parse_color("#f00"));
}

#[test]
fn an_open_meshs_outline_does_not_cover_its_interior() {
    let mut skirt = Shape::Cone.mesh();
    skirt.indices = skirt
        .indices
        .chunks(3)
        .filter(|triangle| skirt.normals[triangle[0] as usize] != Vec3::NEG_Y)
        .flatten()
        .copied()
        .collect();
    for (double_sided, inside) in [(true, "#fff"), (false, "#000040")] {
        let mut fixture = TestRenderer::new(Camera::new([0.0, -3.0, 2.5], [0.0; 3]));
        fixture.spawn_model(
            Model::of_mesh(skirt.clone(), Material::default().double_sided(double_sided)),
            create_outlined_object(Outline::metres(0.03)),
        );
        let rendered = fixture.render_image();
        for z in [-0.3, 0.0, 0.3] {
            rendered.assert_color([0.0, -0.5, z], parse_color(inside));
        }
        assert!(rendered.count_color("#f00") > 300);
    }
}

#[test]
fn the_ground_does_not_clip_the_outline_of_an_object_on_it() {
    let from_above = Camera::new([0.0, 1.5, 6.0], [0.0; 3]);
    for camera in [from_above, from_above.height(2.56)] {
        for shape in [Shape::Sphere, Shape::Box, Shape::Cone] {
            let [without_ground, with_ground] = [false, true].map(|has_ground| {
                let mut fixture = TestRenderer::new(camera);
                fixture.spawn_shape(
                    shape,
                    create_outlined_object(Outline::pixels(4.0)).rotation([0.0, 30.0, 0.0]),
                );
                let ground = Object::ground()
                    .position([0.0, -0.5, 0.0])
                    .scale(4.0)
                    .material(create_unlit_material("#0f0"));
                fixture.spawn_shape(Shape::Plane, ground.visible(has_ground));
                fixture.render_image().count_color("#f00")
            });
            assert!(
                without_ground > 800 && without_ground.abs_diff(with_ground) <= 4,
                "{shape:?}: {with_ground} of {without_ground}"
            );
        }
    }
}
