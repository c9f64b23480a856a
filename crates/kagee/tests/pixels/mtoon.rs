//! Compares MToon's output with its formulas, evaluated on the CPU.

use kagee::glam::{Vec2, Vec3};
use kagee::*;
use kagee_test_support::*;

const ALBEDO: Vec3 = Vec3::new(0.8, 0.4, 0.1);
const SHADE: Vec3 = Vec3::new(0.1, 0.2, 0.5);
/// The sun is at +X, so `dot(N, L)` on a unit sphere equals x.
const TO_SUN: Vec3 = Vec3::X;

fn create_color(rgb: Vec3) -> Color {
    Color(rgb.extend(1.0))
}

fn create_mtoon_material(settings: MToon) -> Material {
    let settings = settings.over(&MToon::default().shade_color(create_color(SHADE)));
    Material::default().shading(Shading::Mtoon).color(create_color(ALBEDO)).mtoon(settings)
}

fn create_solid_image(rgb: [u8; 3]) -> Image {
    Image::from_fn(1, 1, |_, _| [rgb[0], rgb[1], rgb[2], 255])
}

/// Creates an image that is black in its left half and white in its right.
fn create_split_image() -> Image {
    Image::from_fn(64, 1, |x, _| if x < 32 { [0, 0, 0, 255] } else { [255; 4] })
}

fn create_shape_scene(shape: Shape, object: Object) -> TestRenderer {
    let mut fixture = TestRenderer::new(create_front_camera(3.0));
    fixture.edit_environment(|environment| environment.sun.direction = -TO_SUN);
    fixture.spawn_shape(shape, object.scale(2.0).casts(Casts::None));
    fixture
}

fn render_sphere(material: Material) -> RenderedImage {
    create_shape_scene(Shape::Sphere, Object::default().material(material)).render_image()
}

#[track_caller]
fn assert_color_near(rendered: &RenderedImage, [x, y]: [f32; 2], expected: Vec3) {
    let (actual, expected) = (rendered.sample_color([x, y, 0.0]), create_color(expected).to_srgba());
    assert!(
        max_channel_difference(actual, expected) <= 4,
        "expected {expected:?} at ({x}, {y}), got {actual:?}"
    );
}

#[test]
fn the_terminator_follows_shift_and_toony() {
    let by_texture =
        MToon::default().shift(0.1).shift_texture(create_solid_image([255, 0, 0])).shift_scale(-0.4);
    for (settings, shift, toony) in [
        (MToon::default(), 0.0, 0.9),
        (MToon::default().toony(0.0).shift(0.3), 0.3, 0.0),
        (by_texture.toony(0.5), -0.3, 0.5),
    ] {
        let mut fixture =
            create_shape_scene(Shape::Sphere, Object::default().material(create_mtoon_material(settings)));
        let (sun, ambient) = (Vec3::new(0.9, 0.8, 0.7), Vec3::splat(0.1));
        fixture.edit_environment(|environment| {
            (environment.sun.color, environment.world.ambient) = (create_color(sun), create_color(ambient))
        });
        let rendered = fixture.render_image();
        for x in [-0.8, -0.2, 0.2, 0.5, 0.8_f32] {
            let lit = ((x + shift + 1.0 - toony) / (2.0 - 2.0 * toony)).clamp(0.0, 1.0);
            assert_color_near(&rendered, [x, 0.0], SHADE.lerp(ALBEDO, lit) * sun + ALBEDO * ambient);
        }
    }
}

#[test]
fn rim_and_matcap_are_scaled_by_their_mask_and_lighting_mix() {
    let rim =
        MToon::default().shift(-2.0).rim_color(Color::WHITE).rim_power(2.0).rim_lift(0.1).rim_lighting(0.5);
    let settings = rim
        .matcap(create_split_image())
        .matcap_color(create_color(Vec3::splat(0.25)))
        .rim_texture(create_solid_image([255, 0, 0]));
    let mut fixture =
        create_shape_scene(Shape::Sphere, Object::default().material(create_mtoon_material(settings)));
    fixture.edit_environment(|environment| environment.sun.color = create_color(Vec3::splat(0.5)));
    let rendered = fixture.render_image();
    for x in [-0.8, -0.3, 0.3, 0.8_f32] {
        let added = (1.1 - (1.0 - x * x).sqrt()).powi(2) + if x > 0.0 { 0.25 } else { 0.0 };
        assert_color_near(&rendered, [x, 0.0], SHADE * 0.5 + Vec3::X * added * 0.75);
    }
}

#[test]
fn a_normal_map_tilts_right_by_red_and_up_by_green() {
    for (texel, to_sun, lit) in [
        ([218, 128, 218], Vec3::X, true),
        ([38, 128, 218], Vec3::X, false),
        ([128, 218, 218], Vec3::Y, true),
        ([128, 38, 218], Vec3::Y, false),
    ] {
        let mut fixture = create_shape_scene(
            Shape::Quad,
            Object::default()
                .material(create_mtoon_material(MToon::default().normal_texture(create_solid_image(texel)))),
        );
        fixture.edit_environment(|environment| environment.sun.direction = -to_sun);
        assert_color_near(&fixture.render_image(), [0.0, 0.0], if lit { ALBEDO } else { SHADE });
    }
}

#[test]
fn uv_animation_is_scaled_by_its_mask() {
    let sample_white_points = |settings: MToon| {
        let material =
            create_mtoon_material(settings.shift(2.0)).texture(create_split_image()).color(Color::WHITE);
        let mut fixture = create_shape_scene(Shape::Quad, Object::default().material(material));
        fixture.renderer.update(1.0);
        let rendered = fixture.render_image();
        [[-0.5, 0.5], [0.5, 0.5], [-0.5, -0.5]].map(|[x, y]| rendered.sample_linear_green([x, y, 0.0]) > 0.5)
    };
    let create_scrolling_settings = || MToon::default().scroll(Vec2::X * 0.5);
    assert_eq!(sample_white_points(MToon::default()), [false, true, false]);
    assert_eq!(sample_white_points(create_scrolling_settings()), [true, false, true]);
    assert_eq!(
        sample_white_points(create_scrolling_settings().motion_texture(create_solid_image([255, 255, 0]))),
        [false, true, false]
    );
    assert_eq!(sample_white_points(MToon::default().spin(90.0)), [false, false, true]);
}

#[test]
fn an_outline_takes_its_width_from_its_texture_and_its_colour_from_the_light() {
    let render_outlined = |outline: Outline, settings: MToon| {
        render_sphere(create_mtoon_material(settings).outline(outline.color(create_color(Vec3::splat(0.5)))))
    };
    let rendered = render_outlined(
        Outline::metres(0.4),
        MToon::default().outline_lighting(1.0).outline_texture(create_solid_image([0, 128, 0])),
    );
    assert_color_near(&rendered, [1.15, 0.0], ALBEDO * 0.5);
    assert_color_near(&rendered, [-1.15, 0.0], SHADE * 0.5);
    rendered.assert_color([1.25, 0.0, 0.0], parse_color("#000040"));
    // A tenth of the view's height of 3 m.
    let rendered = render_outlined(Outline::screen(0.1), MToon::default());
    assert_color_near(&rendered, [1.25, 0.0], Vec3::splat(0.5));
    rendered.assert_color([1.35, 0.0, 0.0], parse_color("#000040"));
}

#[test]
fn object_colour_flash_and_opacity_apply_to_lit_and_shade_colours() {
    let object = Object::default()
        .material(create_mtoon_material(MToon::default()))
        .color(create_color(Vec3::splat(0.5)));
    let mut fixture =
        create_shape_scene(Shape::Sphere, object.flash(Color::WHITE.with_alpha(0.25)).opacity(0.5));
    fixture.edit_environment(|environment| environment.world.background = Color::BLACK.into());
    let rendered = fixture.render_image();
    for (x, tone) in [(-0.5, SHADE), (0.5, ALBEDO)] {
        assert_color_near(&rendered, [x, 0.0], (tone * 0.5).lerp(Vec3::ONE, 0.25) * 0.5);
    }
}

#[test]
fn a_cast_shadow_uses_the_darker_of_the_shade_and_shadow_colours() {
    for shade in [SHADE * 0.2, ALBEDO] {
        let mut fixture = TestRenderer::new(create_top_camera(4.0));
        fixture.edit_environment(|environment| {
            (environment.sun.direction, environment.shadows.color) =
                (Vec3::new(1.0, -1.0, 0.0), create_color(Vec3::splat(0.5)))
        });
        fixture.spawn_shape(
            Shape::Plane,
            Object::ground()
                .scale(4.0)
                .material(create_mtoon_material(MToon::default().shade_color(create_color(shade)))),
        );
        fixture.spawn_shape(Shape::Plane, Object::actor().position([-1.0, 1.0, 0.0]));
        let rendered = fixture.render_image();
        rendered.assert_color([0.0; 3], create_color(shade.min(ALBEDO * 0.5)));
        rendered.assert_color([1.5, 0.0, 0.0], create_color(ALBEDO));
    }
}

#[test]
fn toon_and_mtoon_shading_accept_each_others_materials() {
    let rendered =
        render_sphere(Material::default().shading(Shading::Mtoon).texture(create_solid_image([255, 0, 0])));
    let [lit, shaded] = [0.5, -0.5].map(|x| rendered.sample_color([x, 0.0, 0.0]));
    assert!(
        lit == [255, 0, 0, 255] && (120..220).contains(&shaded[0]) && shaded[1] == 0,
        "{lit:?} {shaded:?}"
    );
    let toon =
        render_sphere(create_mtoon_material(MToon::default().rim_color(Color::WHITE)).shading(Shading::Toon));
    assert_eq!(toon.count_differences(&render_sphere(Material::default().color(create_color(ALBEDO))), 1), 0);
}

#[test]
fn an_override_replaces_only_that_mtoon_setting() {
    let model = Model::of_mesh(Shape::Sphere.mesh(), create_mtoon_material(MToon::default()));
    let mut fixture = TestRenderer::new(create_front_camera(3.0));
    fixture.spawn_model(
        model,
        Object::actor().material(Material::default().mtoon(MToon::default().shift(-2.0))),
    );
    assert_color_near(&fixture.render_image(), [0.0, 0.0], SHADE);
}

/// Creates a horizontal mirror that faces away from the sun, and a red quad 2 m above it.
fn create_mirror_scene(settings: MToon, mirror: Mirror) -> (TestRenderer, ObjectId) {
    let mut fixture = TestRenderer::new(Camera::new([0.0, 10.0, 14.0], [0.0; 3]));
    fixture.edit_environment(|environment| environment.sun.direction = Vec3::new(-1.0, -0.2, 0.0));
    let material = create_mtoon_material(settings.shift(-1.0));
    let id = fixture.spawn_shape(Shape::Plane, Object::ground().scale(9.0).material(material).mirror(mirror));
    let quad = Object::prop().position([2.0, 2.0, 0.0]).scale(1.5).casts(Casts::None);
    fixture.spawn_shape(Shape::Quad, quad.material(create_unlit_material("#f00")));
    (fixture, id)
}

#[test]
fn a_mirror_has_mtoon_shading_and_a_reflection() {
    let settings = MToon::default().shade_texture(create_solid_image([255, 255, 0]));
    // The mirror's colour applies only to a white material.
    let mirror = Mirror { color: Some(parse_color("#00f")), ..Mirror::default() };
    let rendered = create_mirror_scene(settings, mirror).0.render_image();
    let shade = SHADE.with_z(0.0);
    rendered.assert_color([-2.0, 0.0, 0.0], create_color(shade));
    rendered.assert_color([2.0, -2.0, 0.0], create_color(shade.lerp(Vec3::X, 0.5)));
}

#[test]
fn a_draw_with_more_textures_than_the_device_has_slots_is_skipped_with_an_error() {
    let create_image = || create_solid_image([128, 128, 255]);
    let settings = MToon::default()
        .shade_texture(create_solid_image([255; 3]))
        .shift_texture(create_image())
        .normal_texture(create_image())
        .matcap(create_image())
        .rim_texture(create_image());
    let mirror = Mirror {
        normal_map: Some(create_image().into()),
        mask: Some(create_image().into()),
        foam: 0.5,
        ..Mirror::water()
    };
    let (mut fixture, id) = create_mirror_scene(settings.clone(), mirror.clone());
    assert_ne!(fixture.render_image().sample_color([-2.0, 0.0, 0.0]), parse_color("#000040").to_srgba());

    let shader = "var a: DataTexture; var b: DataTexture; fn surface(s: Surface) -> Surface { return s; }";
    let material = create_mtoon_material(settings)
        .texture(create_image())
        .emission_texture(create_image())
        .shader(Shader::new("two_textures.wgsl", shader));
    fixture.renderer.despawn(id).unwrap();
    let ground = Object::ground().scale(9.0).material(material).mirror(mirror).lightmap(create_image());
    fixture.spawn_shape(Shape::Plane, ground);
    fixture.spawn_shape(Shape::Box, Object::prop().position([-3.0, 0.5, -3.0]));
    let error = fixture.canvas.draw(&mut fixture.renderer, &fixture.camera).unwrap_err().to_string();
    assert!(error.contains("textures in one draw (the limit is 16)"), "{error}");
    let rendered = fixture.render_image();
    rendered.assert_color([2.0, 2.0, 0.0], parse_color("#f00"));
    rendered.assert_color([-2.0, 0.0, 0.0], parse_color("#000040"));
}
