//! The order of translucent surfaces, solids that are exported as blended, and cutouts.

use kagee::glam::{Vec2, Vec3};
use kagee::*;
use kagee_test_support::*;

const CASE_SIZE: [u32; 2] = [256, 192];

fn render_case(path: &str) -> RenderedImage {
    TestScene::open_case(path).with_size(CASE_SIZE).with_time(1.0).render_image()
}

fn is_red([red, green, blue, _]: [u8; 4]) -> bool {
    red > 200 && green < 60 && blue < 110
}

#[test]
fn meshes_billboards_and_particles_above_translucent_water_are_drawn_over_it() {
    let rendered = render_case("water-over-things/scene.toml");
    for x in [72, 128, 184] {
        assert!(is_red(rendered.image.pixel(x, 84)), "{:?} at x = {x}", rendered.image.pixel(x, 84));
    }
}

/// Asserts the blend order of half-transparent red balls with `spawn_surface`'s half-transparent blue surface at
/// y = 0, for balls nearer and farther than its centre.
fn assert_ordered_around(camera_height: f32, spawn_surface: impl Fn(&mut TestRenderer)) {
    for depth in [-4.0, 4.0] {
        for height in [-0.6_f32, 0.6] {
            let mut fixture = TestRenderer::new(Camera::new([0.0, camera_height, 14.0], [0.0; 3]));
            spawn_surface(&mut fixture);
            let position = Vec3::new(0.3, height, depth);
            let ball = Object::prop().position(position).material(create_unlit_material("#ff000080"));
            fixture.spawn_shape(Shape::Sphere, ball);
            let [red, _, blue, _] = fixture.render_image().sample_color(position);
            let is_in_front = height.signum() == camera_height.signum();
            assert_eq!(
                red > blue,
                is_in_front,
                "red {red}, blue {blue} at {position}, camera at {camera_height}"
            );
        }
    }
}

fn create_water() -> Object {
    Object::ground().material(create_unlit_material("#0000ff80"))
}

#[test]
fn a_sheet_is_ordered_against_what_is_above_and_below_it_from_either_side() {
    for camera_height in [8.0, -8.0] {
        assert_ordered_around(camera_height, |fixture| {
            fixture.spawn_shape(Shape::Plane, create_water().scale(20.0));
        });
    }
}

#[test]
fn a_volume_of_water_is_ordered_against_what_is_in_it_and_above_it() {
    assert_ordered_around(8.0, |fixture| {
        fixture.spawn_shape(Shape::Box, create_water().position([0.0, -4.0, 0.0]).scale([20.0, 8.0, 20.0]));
    });
}

#[test]
fn tiles_of_water_are_ordered_as_one_sheet() {
    assert_ordered_around(8.0, |fixture| {
        for index in 0..25 {
            let [x, z] = [index % 5, index / 5].map(|cell| (cell - 2) as f32 * 6.0);
            fixture.spawn_shape(Shape::Plane, create_water().position([x, 0.0, z]).scale(6.0));
        }
    });
}

#[test]
fn a_solid_exported_as_blend_draws_as_the_opaque_one() {
    let blended = render_case("blend-mesh-inside-out/BLEND.toml");
    assert!(blended.image.pixel(128, 96)[0] > 2 * blended.image.pixel(128, 96)[1], "the nose is hidden");
    assert_eq!(blended.count_differences(&render_case("blend-mesh-inside-out/OPAQUE.toml"), 1), 0);
}

#[test]
fn the_opaque_texels_of_a_blended_mesh_hide_what_is_behind_them() {
    // One mesh: an opaque red ball, and after it in the index buffer, a half-transparent green wall behind it.
    let ball_vertex_count = Shape::Sphere.mesh().positions.len();
    let mut mesh = merge_shapes(&[
        (Shape::Sphere, Object::prop().position([0.0, 0.0, 1.0])),
        (Shape::Quad, Object::prop().scale(3.0)),
    ]);
    mesh.uvs[0] = (0..mesh.positions.len())
        .map(|index| Vec2::new(if index < ball_vertex_count { 0.25 } else { 0.75 }, 0.5))
        .collect();
    let image = Image::from_fn(8, 1, |x, _| if x < 4 { [255, 0, 0, 255] } else { [0, 255, 0, 128] });
    let mut fixture = TestRenderer::new(create_front_camera(4.0));
    let material = create_unlit_material("#ffffff").texture(image).blend(Blend::Alpha);
    fixture.spawn_model(mesh, Object::prop().material(material));
    let rendered = fixture.render_image();
    rendered.assert_color([0.0, 0.0, 0.0], parse_color("#ff0000"));
    assert!((rendered.sample_linear_green([1.0, 0.0, 0.0]) - 0.5).abs() < 0.02);
}

/// Returns how much of each half of a render of `cutout-vanishes` is covered, judged by its blue channel.
fn measure_cutout_coverage(size: [u32; 2], msaa: Msaa) -> [f32; 2] {
    let rendered =
        TestScene::open_case("cutout-vanishes/scene.toml").with_size(size).with_msaa(msaa).render_image();
    [0, size[0] / 2].map(|left| {
        let pixels = (0..size[1]).flat_map(|y| (left..left + size[0] / 2).map(move |x| (x, y)));
        let darkness: f32 = pixels.map(|(x, y)| 1.0 - Color::srgba(rendered.image.pixel(x, y)).0.z).sum();
        darkness / (size[0] / 2 * size[1]) as f32
    })
}

#[test]
fn cutouts_keep_their_coverage_at_any_distance() {
    let expected = measure_cutout_coverage([1024, 512], Msaa::Off);
    assert!(expected.iter().all(|coverage| (0.2..0.45).contains(coverage)), "{expected:?}");
    for msaa in [Msaa::Off, Msaa::X4] {
        for height in [128, 64, 40, 20, 10] {
            let actual = measure_cutout_coverage([height * 2, height], msaa);
            for (actual, expected) in actual.into_iter().zip(expected) {
                assert!(
                    (actual - expected).abs() < 0.06,
                    "{actual}, not {expected}, at {height} pixels with {msaa:?}"
                );
            }
        }
    }
}

#[test]
fn msaa_smooths_the_edge_of_a_cutout_and_keeps_the_image_opaque() {
    let disc = Image::from_fn(32, 32, |x, y| {
        [255, 255, 255, if (x as f32 - 15.5).hypot(y as f32 - 15.5) < 12.0 { 255 } else { 0 }]
    });
    let mut fixture = TestRenderer::new(create_front_camera(1.0)).with_target([128; 2], Msaa::X4);
    fixture.spawn_shape(Shape::Quad, Object::prop().material(create_unlit_material("#ffffff").texture(disc)));
    let rendered = fixture.render_image();
    assert!(rendered.pixels().filter(|pixel| (20..235).contains(&pixel[1])).count() > 100);
    assert!(rendered.pixels().all(|pixel| pixel[3] == u8::MAX));
}

#[test]
fn an_outline_leaves_the_holes_of_a_cutout_open() {
    let outlined = render_case("outline-fills-cutout/scene.toml");
    let control = render_case("outline-fills-cutout/control.toml");
    assert_eq!(outlined.image.pixel(108, 96), control.image.pixel(108, 96));
    assert_eq!(outlined.image.pixel(108, 96), control.image.pixel(0, 0));
    assert!(outlined.count_color("#000000") > 200, "the outline is missing");
}

#[test]
fn a_mostly_opaque_occluder_raises_a_silhouette_and_a_sheer_one_does_not() {
    assert!(render_case("translucent-occluder/scene.toml").count_color("#ff00ff") > 300);
    let scene = std::fs::read_to_string(get_case_path("translucent-occluder/scene.toml")).unwrap();
    let sheer = TestScene::from_text(&scene.replace("0.97", "0.4")).with_size(CASE_SIZE).render_image();
    assert_eq!(sheer.count_color("#ff00ff"), 0);
}

/// Renders `count` red actors in a row behind a wall, and returns how many are revealed, and the exceeded limits.
fn count_revealed_actors(count: u32) -> (usize, ExceededLimits) {
    let mut fixture = TestRenderer::new(create_front_camera(40.0)).with_target([400; 2], Msaa::Off);
    fixture.spawn_shape(Shape::Box, Object::prop().position([0.0, 0.0, 3.0]).scale([42.0, 42.0, 0.2]));
    let get_position =
        |index: u32| Vec3::new((index % 20) as f32 * 2.0 - 19.0, (index / 20) as f32 * 2.0 - 19.0, 0.0);
    for index in 0..count {
        let actor = Object::actor().position(get_position(index)).material(create_unlit_material("#ff0000"));
        fixture.spawn_shape(
            Shape::Sphere,
            actor.reveal(Reveal { method: RevealMethod::Hole, opacity: 0.0, radius: Some(0.9) }),
        );
    }
    let rendered = fixture.render_image();
    let revealed_count =
        (0..count).filter(|&index| is_red(rendered.sample_color(get_position(index)))).count();
    let notice_count = fixture.stats.exceeded_limits.iter().count();
    assert_eq!(fixture.canvas.view.take_notices().count(), notice_count);
    fixture.render_image();
    assert_eq!(fixture.canvas.view.take_notices().count(), 0, "a notice was repeated");
    (revealed_count, fixture.stats.exceeded_limits)
}

#[test]
fn every_actor_is_revealed_up_to_the_stated_limit() {
    assert_eq!(count_revealed_actors(10), (10, ExceededLimits::empty()));
    assert_eq!(count_revealed_actors(256), (256, ExceededLimits::empty()));
    assert_eq!(count_revealed_actors(300), (256, ExceededLimits::REVEALED_OBJECTS));
}
