//! Khronos's test models, each checked for what its README says to look for.

use crate::{BACKGROUND, CORNER, FRONT, create_model_scene};
use kagee::glam::{Vec2, Vec3};
use kagee::*;
use kagee_test_macros::requires;
use kagee_test_support::{
    RenderedImage, find_model_files, get_data_path, max_channel_difference, parse_color,
};

fn load_khronos_model(name: &str) -> Model {
    kagee_assets::load(&find_model_files(&get_data_path("gltf/khronos").join(name))[0]).unwrap()
}

fn create_non_caster() -> Object {
    Object::default().casts(Casts::None)
}

fn is_drawn(pixel: [u8; 4]) -> bool {
    max_channel_difference(pixel, parse_color(BACKGROUND).to_srgba()) > 2
}

/// Counts the non-background pixels within `half_extent` metres of `centre` on each axis.
fn count_drawn_pixels(rendered: &RenderedImage, centre: [f32; 2], half_extent: f32) -> usize {
    let corner = |sign: f32| {
        rendered.project_point((Vec2::from(centre) + Vec2::new(half_extent, -half_extent) * sign).extend(0.0))
    };
    let (from, to) = (corner(-1.0).as_uvec2(), corner(1.0).as_uvec2());
    let pixels = (from.y..=to.y).flat_map(|y| (from.x..=to.x).map(move |x| rendered.image.pixel(x, y)));
    pixels.filter(|&pixel| is_drawn(pixel)).count()
}

/// Counts the pixels of green ticks, and of red crosses.
fn count_mark_pixels(model: Model, object: Object) -> (usize, usize) {
    let rendered = create_model_scene(model, object, FRONT).with_target([768; 2], Msaa::Off).render_image();
    let count_dominant_channel = |channel: usize| {
        let is_dominant = |pixel: &[u8; 4]| (0..3).all(|i| i == channel || pixel[i] < pixel[channel] / 2);
        rendered.pixels().filter(|pixel| pixel[channel] > 120).filter(is_dominant).count()
    };
    (count_dominant_channel(1), count_dominant_channel(0))
}

#[requires(shared_data)]
#[test]
fn wrapping_sidedness_and_negative_scale_show_only_ticks() {
    for model in [load_khronos_model("TextureSettingsTest"), load_khronos_model("NegativeScaleTest")] {
        let (ticks, crosses) = count_mark_pixels(model.clone(), create_non_caster());
        assert!(ticks > 2000 && crosses == 0, "{ticks} green and {crosses} red pixels");
        let unculled = create_non_caster().material(Material::default().double_sided(true));
        assert!(
            count_mark_pixels(model, unculled).1 > 300,
            "the crosses must be visible without back-face culling"
        );
    }
}

#[requires(shared_data)]
#[test]
fn mirrored_spheres_are_lit_from_the_same_side() {
    let rendered = create_model_scene(load_khronos_model("NegativeScaleTest"), create_non_caster(), FRONT)
        .render_image();
    for y in [-1.0, -3.5] {
        let sample_sides = |x: f32| {
            [
                rendered.sample_linear_green([x - 0.2, y + 0.2, 0.0]),
                rendered.sample_linear_green([x + 0.25, y - 0.25, 0.0]),
            ]
        };
        assert!(
            sample_sides(1.0) == sample_sides(3.0) && sample_sides(1.0)[0] > sample_sides(1.0)[1] * 1.5,
            "{:?}",
            [sample_sides(1.0), sample_sides(3.0)]
        );
    }
}

#[requires(shared_data)]
#[test]
fn each_alpha_mode_is_applied() {
    let model = load_khronos_model("AlphaBlendModeTest");
    assert_eq!(count_mark_pixels(model.clone(), create_non_caster()).1, 0);
    let mut fixture =
        create_model_scene(model, create_non_caster().part("Bed", Object::default().visible(false)), FRONT);
    fixture.edit_environment(|environment| environment.world.background = Color::CLEAR.into());
    let rendered = fixture.render_image();
    // Each panel's alpha falls from 1 at the bottom to 0 at the top.
    for alpha in [0.2, 0.3, 0.45, 0.55, 0.7, 0.8] {
        let cut = |cutoff| f32::from(alpha > cutoff);
        for (x, expected) in [(-3.0, 1.0), (-1.5, alpha), (0.0, cut(0.25)), (1.5, cut(0.5)), (3.0, cut(0.75))]
        {
            let actual = f32::from(rendered.sample_color([x, 1.86 - 1.57 * alpha, 0.0])[3]) / 255.0;
            assert!((actual - expected).abs() < 0.03, "{actual} at {x}, where the texture has {alpha}");
        }
    }
}

#[requires(shared_data)]
#[test]
fn transformed_arrows_point_at_their_green_markers() {
    let rendered = create_model_scene(load_khronos_model("TextureTransformTest"), create_non_caster(), FRONT)
        .render_image();
    for (x, color) in [(-1.1, "#00c000"), (0.0, "#0000c0"), (1.1, "#00c0c0")] {
        rendered.assert_color([x - 0.3, 0.9, 0.0], parse_color(color));
    }
    for arrow_point in [[-1.39, -0.56, 0.0], [-0.24, -0.31, 0.0], [0.95, -0.63, 0.0]] {
        rendered.assert_color(arrow_point, Color::BLACK);
    }
}

#[requires(shared_data)]
#[test]
fn emission_reads_the_second_uv_set() {
    let model = load_khronos_model("MultiUVTest");
    let primitive = model.nodes.iter().flat_map(|node| &node.primitives).next().unwrap();
    let by_first_set = Texture { uv_set: 0, ..primitive.material.emission_texture.clone().unwrap() };
    // The second UV set samples a green logo, and the first a white "not supported".
    let detect_green_and_white = |material: Material| {
        let rendered = create_model_scene(
            model.clone(),
            create_non_caster().material(material.color(Color::BLACK)),
            FRONT,
        )
        .render_image();
        let green = rendered.pixels().filter(|pixel| pixel[1] > 150 && pixel[2] < 100).count();
        [green > 1000, rendered.count_color("#fff") > 1000]
    };
    assert_eq!(detect_green_and_white(Material::default()), [true, false]);
    assert_eq!(detect_green_and_white(Material::default().emission_texture(by_first_set)), [false, true]);
}

#[requires(shared_data)]
#[test]
fn each_interpolation_mode_follows_its_formula() {
    // A quarter of the way to the second key, at y = 10; the spline's tangents are flat.
    let cubes =
        [("Step", 0.0, 6.665, 0.0), ("Linear", -3.3, 6.621, 0.25), ("CubicSpline", 3.3, 6.64, 0.15625)];
    for (name, x, from, fraction) in cubes {
        let object = create_non_caster().animation(format!("{name} Translation"));
        let mut fixture = create_model_scene(load_khronos_model("InterpolationTest"), object, FRONT);
        fixture.renderer.update(5.0 / 48.0);
        let (rendered, bottom_y) = (fixture.render_image(), from + (10.0 - from) * fraction - 1.0);
        assert_eq!(
            [-0.04, 0.04].map(|above| is_drawn(rendered.sample_color([x, bottom_y + above, 0.0]))),
            [false, true],
            "{name}"
        );
    }
}

#[requires(shared_data)]
#[test]
fn all_seven_primitive_modes_draw_their_hexagon() {
    let rendered = create_model_scene(load_khronos_model("MeshPrimitiveModes"), create_non_caster(), FRONT)
        .render_image();
    assert_eq!(count_drawn_pixels(&rendered, [0.0, 3.0], 1.1), 7);
    // The upper spoke, the lower spoke and the left side, of the lines, the loop and the strip.
    for (x, expected) in
        [(-2.0, [true, true, false]), (0.0, [false, true, true]), (2.0, [false, false, true])]
    {
        let edges = [[x, 0.5], [x, -0.5], [x - 0.866, 0.0]];
        assert_eq!(edges.map(|centre| count_drawn_pixels(&rendered, centre, 0.05) > 0), expected);
    }
    let pixels_per_metre = rendered.project_point(Vec3::X).x - rendered.project_point(Vec3::ZERO).x;
    for x in [-2.0, 0.0, 2.0] {
        let area = count_drawn_pixels(&rendered, [x, -3.0], 1.05) as f32 / pixels_per_metre.powi(2);
        assert!((area - 1.5 * 3_f32.sqrt()).abs() < 0.05, "{area} at {x}");
    }
}

#[requires(shared_data)]
#[test]
fn default_morph_weights_are_applied() {
    let rendered = create_model_scene(load_khronos_model("MorphPrimitivesTest"), create_non_caster(), FRONT)
        .render_image();
    assert_eq!([0.09, 0.11].map(|y| is_drawn(rendered.sample_color([0.0, y, 0.0]))), [true, false]);
}

#[requires(shared_data)]
#[test]
fn a_skin_bends_with_its_joint() {
    let mut fixture =
        create_model_scene(load_khronos_model("SimpleSkin"), create_non_caster().animation("0"), FRONT);
    for (seconds, expected) in [(0.0, [true, false]), (1.25, [false, true])] {
        fixture.renderer.update(seconds);
        let rendered = fixture.render_image();
        assert_eq!(
            [[0.0, 1.9, 0.0], [-0.9, 1.0, 0.0]].map(|tip| is_drawn(rendered.sample_color(tip))),
            expected
        );
    }
}

#[requires(shared_data)]
#[test]
fn a_hundred_and_twenty_five_instances_take_the_draws_of_one_box() {
    let [one, many] = [load_khronos_model("Box"), load_khronos_model("SimpleInstancing")].map(|model| {
        let mut fixture = create_model_scene(model, create_non_caster(), CORNER);
        fixture.render_image();
        fixture.stats
    });
    assert_eq!((many.draw_calls, many.triangles), (one.draw_calls, one.triangles + 124 * 12));
}
