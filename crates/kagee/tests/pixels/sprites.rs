//! Sprites in a 2D scene. A texel is 4 pixels unless a test says otherwise.

use kagee::glam::{Affine3A, IVec2, UVec2, Vec3};
use kagee::*;
use kagee_test_support::*;
use std::collections::HashSet;

pub const RED: &str = "#ff0000";
pub const GREEN: &str = "#00ff00";
pub const BLUE: &str = "#0000ff";
pub const WHITE: &str = "#ffffff";
pub const BACKGROUND: &str = "#000040";

/// Creates a 2D scene whose view is 4 m square, centred on the origin.
pub fn create_2d_scene() -> TestRenderer {
    let mut fixture = TestRenderer::new(create_front_camera(4.0));
    fixture.edit_environment(|environment| environment.world.sort_axis = Some(Vec3::new(0.0, 1.0, -1.0)));
    fixture
}

pub fn create_solid_image(size: [u32; 2], color: &str) -> Image {
    Image::from_fn(size[0], size[1], |_, _| parse_color(color).to_srgba())
}

/// Creates a 16 × 16 image with red, green, blue and white quadrants, in row-major order.
pub fn create_quadrant_image() -> Image {
    Image::from_fn(16, 16, |x, y| {
        parse_color([RED, GREEN, BLUE, WHITE][(x / 8 + y / 8 * 2) as usize]).to_srgba()
    })
}

pub fn create_sprite_model(sprite: impl Into<Sprite>) -> Model {
    sprite.into().into_model().unwrap()
}

pub fn create_square_sprite(color: &str) -> Model {
    create_sprite_model(create_solid_image([16; 2], color))
}

pub fn create_object_at(x: f32, y: f32) -> Object {
    Object::default().position([x, y, 0.0])
}

/// Asserts that the quadrants of the 1 m square centred on `[x, y]` have `colors`, in row-major order.
#[track_caller]
pub fn assert_quadrant_colors(rendered: &RenderedImage, [x, y]: [f32; 2], colors: [&str; 4]) {
    for (color, [dx, dy]) in colors.into_iter().zip([[-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]) {
        rendered.assert_color([x + dx / 4.0, y + dy / 4.0, 0.0], parse_color(color));
    }
}

#[test]
fn a_sprite_is_positioned_and_flipped_about_its_pivot() {
    for (object, centre, colors) in [
        (Object::default(), [0.0, 0.5], [RED, GREEN, BLUE, WHITE]),
        (Object::default().pivot([0.0, 1.0]), [0.5, -0.5], [RED, GREEN, BLUE, WHITE]),
        (Object::default().pivot([0.0, 0.0]).flip_x(true), [-0.5, 0.5], [GREEN, RED, WHITE, BLUE]),
        (Object::default().flip_y(true), [0.0, -0.5], [BLUE, WHITE, RED, GREEN]),
        (Object::default().scale([-1.0, 1.0, 1.0]), [0.0, 0.5], [GREEN, RED, WHITE, BLUE]),
        (Object::default().rotation([0.0, 0.0, 90.0]), [-0.5, 0.0], [GREEN, WHITE, RED, BLUE]),
    ] {
        let mut fixture = create_2d_scene();
        fixture.spawn_model(create_sprite_model(create_quadrant_image()), object);
        let rendered = fixture.render_image();
        assert_quadrant_colors(&rendered, centre, colors);
        assert_eq!([RED, GREEN, BLUE, WHITE].map(|color| rendered.count_color(color)), [32 * 32; 4]);
    }
}

#[test]
fn a_trimmed_frame_matches_the_untrimmed_one() {
    let whole = Image::from_fn(16, 16, |x, y| if (2..7).contains(&x) && y < 3 { [255; 4] } else { [0; 4] });
    let part = Frame::whole(create_solid_image([5, 3], WHITE).into());
    let trimmed = Frame { offset: IVec2::new(2, 0), whole: UVec2::splat(16), ..part };
    let [whole, trimmed] =
        [whole.into(), Sprite { frames: vec![trimmed], ..Sprite::default() }].map(|sheet| {
            let mut fixture = create_2d_scene();
            fixture.spawn_model(create_sprite_model(sheet), create_object_at(0.113, 0.0).flip_x(true));
            fixture.render_image()
        });
    assert_eq!((whole.count_color(WHITE), whole.count_differences(&trimmed, 1)), (19 * 12, 0));
}

/// Returns the colour where a red sprite and a green one, spawned later, overlap.
fn sample_overlap(red: Object, green: Object) -> [u8; 4] {
    let mut fixture = create_2d_scene();
    fixture.spawn_model(create_square_sprite(RED), red);
    fixture.spawn_model(create_square_sprite(GREEN), green);
    fixture.render_image().sample_color([0.0, 0.7, 0.0])
}

#[test]
fn sprites_sort_by_layer_then_sort_axis_then_spawn_order() {
    let [red, green] = [RED, GREEN].map(|color| parse_color(color).to_srgba());
    assert_eq!(sample_overlap(create_object_at(0.0, 0.0), create_object_at(0.0, 0.1)), red);
    assert_eq!(sample_overlap(create_object_at(0.0, 0.1), create_object_at(0.0, 0.0)), green);
    assert_eq!(sample_overlap(create_object_at(0.0, 0.0), create_object_at(0.0, 0.0)), green);
    assert_eq!(
        sample_overlap(create_object_at(0.0, 0.0), Object::default().position([0.0, 0.1, 0.2])),
        green
    );
    assert_eq!(sample_overlap(create_object_at(0.0, 0.0), create_object_at(0.0, 0.1).layer(1_i16)), green);
    assert_eq!(sample_overlap(create_object_at(0.0, 0.1), create_object_at(0.0, 0.0).layer(-1_i16)), red);
}

#[test]
fn lift_moves_a_sprite_without_changing_its_sort_order() {
    let mut fixture = create_2d_scene();
    let jumper = fixture.spawn_model(create_square_sprite(RED), create_object_at(0.0, 0.0));
    fixture.spawn_model(create_square_sprite(GREEN), create_object_at(0.0, 0.25));
    fixture.renderer.set_lift(jumper, 1.0).unwrap();
    let rendered = fixture.render_image();
    rendered.assert_color([0.0, 0.1, 0.0], parse_color(BACKGROUND));
    assert_eq!([rendered.count_color(RED), rendered.count_color(GREEN)], [64 * 64, 64 * 48]);
}

#[test]
fn attached_sprites_sort_as_one_group() {
    let mut fixture = create_2d_scene();
    let body = fixture.spawn_model(create_square_sprite(RED), create_object_at(0.0, 0.0));
    // Without grouping, `hat` would sort behind `overlapping`, and `shoe` in front of `body`.
    let hat = fixture.spawn_model(create_square_sprite(GREEN), create_object_at(0.25, 0.5));
    let shoe = fixture.spawn_model(create_square_sprite(WHITE), create_object_at(-0.25, -0.5).layer(-1_i16));
    let overlapping = fixture
        .spawn_model(create_square_sprite(BLUE), create_object_at(0.0, 0.25).scale(4.0).pivot([0.5, 0.5]));
    [hat, shoe].into_iter().for_each(|member| fixture.renderer.attach(member, body, "").unwrap());
    let rendered = fixture.render_image();
    assert_eq!(
        [GREEN, RED, WHITE].map(|color| rendered.count_color(color)),
        [4096, 4096 - 1536, 4096 - 1536]
    );
    fixture
        .renderer
        .set_transform(
            overlapping,
            Affine3A::from_scale_rotation_translation(
                Vec3::splat(4.0),
                Default::default(),
                Vec3::NEG_Y / 4.0,
            ),
        )
        .unwrap();
    assert_eq!([GREEN, RED, WHITE].map(|color| fixture.render_image().count_color(color)), [0; 3]);
}

#[test]
fn a_tag_shows_each_frame_for_its_time() {
    let mut fixture = create_2d_scene();
    let sheet = Sprite::grid(create_quadrant_image(), [8, 8]).unwrap().tag("spin", [3, 1, 2], 4.0).unwrap();
    let id = fixture.spawn_model(create_sprite_model(sheet), create_object_at(0.0, 0.0).animation("spin"));
    for (seconds, color) in
        [(0.0, WHITE), (0.249, WHITE), (0.25, GREEN), (0.74, BLUE), (0.75, WHITE), (750.3, GREEN)]
    {
        fixture.renderer.update(seconds);
        assert_eq!(fixture.render_image().count_color(color), 32 * 32, "{seconds}");
    }
    fixture.renderer.player(id).unwrap().stop_all(0.0).unwrap();
    fixture.renderer.set_frame(id, 2).unwrap();
    fixture.renderer.update(751.0);
    assert_eq!(fixture.render_image().count_color(BLUE), 32 * 32);
}

#[test]
fn palettes_and_tints_apply_per_instance_in_one_draw() {
    let mut fixture = create_2d_scene();
    let model = fixture.renderer.add_model(create_sprite_model(create_quadrant_image())).unwrap();
    fixture.renderer.spawn(model, &create_object_at(0.0, 0.0)).unwrap();
    fixture.render_image();
    let draws = fixture.stats.draw_calls;
    let swaps = vec![(parse_color(RED), parse_color(GREEN)), (parse_color(GREEN), parse_color("#123456"))];
    fixture.renderer.spawn(model, &create_object_at(-1.25, 0.0).palette(swaps)).unwrap();
    fixture.renderer.spawn(model, &create_object_at(1.25, 0.0).color(parse_color("#8040ff"))).unwrap();
    let rendered = fixture.render_image();
    assert_quadrant_colors(&rendered, [0.0, 0.5], [RED, GREEN, BLUE, WHITE]);
    assert_quadrant_colors(&rendered, [-1.25, 0.5], [GREEN, "#123456", BLUE, WHITE]);
    assert_quadrant_colors(&rendered, [1.25, 0.5], ["#800000", "#004000", BLUE, "#8040ff"]);
    assert_eq!(fixture.stats.draw_calls, draws);
}

#[test]
fn an_outline_follows_the_shape_even_past_the_frames_edge() {
    let corner =
        Image::from_fn(16, 16, |x, y| if x < 4 || y >= 12 { parse_color(RED).to_srgba() } else { [0; 4] });
    let mut fixture = create_2d_scene();
    let outline = Outline { width: OutlineWidth::Pixels(4.0), color: parse_color(WHITE) };
    fixture.spawn_model(
        create_sprite_model(corner),
        create_object_at(0.0, 0.0).material(Material::default().outline(outline)),
    );
    let rendered = fixture.render_image();
    let count_border_pixels = |outer: usize, inner: usize| (outer * outer - inner * inner) * 16;
    assert_eq!(
        [rendered.count_color(RED), rendered.count_color(WHITE)],
        [count_border_pixels(16, 12), count_border_pixels(18, 12) - count_border_pixels(16, 12)]
    );
}

#[test]
fn fractional_alpha_blends_in_the_blend_space_without_bleeding_from_transparent_texels() {
    let fringe = Image::from_fn(16, 16, |x, _| {
        [[255, 0, 0, 128], [255, 0, 0, 255], [0, 255, 0, 0], [0; 4]][x as usize / 4]
    });
    for (space, half) in [(BlendSpace::Srgb, "#80007f"), (BlendSpace::Linear, "#bc00bb")] {
        let mut fixture = create_2d_scene();
        fixture.edit_environment(|environment| {
            (environment.world.blend, environment.world.background) = (Some(space), parse_color(BLUE).into())
        });
        fixture.spawn_model(
            create_sprite_model(fringe.clone()),
            create_object_at(0.0, 0.0).filter(Filter::Linear),
        );
        fixture.spawn_model(
            create_sprite_model(fringe.clone()),
            create_object_at(0.0, -1.0).rotation([0.0, 0.0, 200.0]).scale(0.37),
        );
        let rendered = fixture.render_image();
        rendered.assert_color([-0.4, 0.5, 0.0], parse_color(half));
        assert!(rendered.pixels().all(|pixel| pixel[1] == 0));
    }
}

#[test]
fn neighbouring_frames_do_not_bleed_at_any_scale() {
    let mut fixture = create_2d_scene();
    let model = fixture
        .renderer
        .add_model(create_sprite_model(Sprite::grid(create_quadrant_image(), [8, 8]).unwrap()))
        .unwrap();
    for (step, scale) in (0..).zip([0.03, 0.07, 0.13, 0.29, 0.6, 1.37]) {
        for (row, filter) in [(0.0, Filter::Nearest), (-1.0, Filter::Linear)] {
            let object =
                create_object_at(step as f32 * 0.613 - 1.8, row + 0.0071).scale(scale).filter(filter);
            fixture.renderer.spawn(model, &object.frame(2_u32)).unwrap();
        }
    }
    let rendered = fixture.render_image();
    assert!(rendered.count_color(BLUE) > 4000 && rendered.pixels().all(|pixel| pixel[..2] == [0, 0]));
}

#[test]
fn a_scaled_sprite_does_not_shimmer_as_it_moves() {
    let mut fixture = create_2d_scene();
    let stripes = Image::from_fn(16, 16, |x, _| [0, if x % 2 == 0 { 255 } else { 0 }, 0, 255]);
    fixture.spawn_model(create_sprite_model(stripes), create_object_at(0.0, 0.0).scale(0.6));
    for step in 0..8 {
        fixture.camera =
            Camera::new([step as f32 / 512.0, 0.0, 9.0], [step as f32 / 512.0, 0.0, 0.0]).height(4.0);
        let rendered = fixture.render_image();
        let green: u32 = (0..256).map(|x| u32::from(rendered.image.pixel(x, 110)[1])).sum();
        assert!((green as f32 / 255.0 - 8.0 * 2.4).abs() < 0.1, "{green}");
    }
}

#[test]
fn a_pixel_camera_scales_by_integers_with_letterboxing() {
    let mut fixture = create_2d_scene().with_target([230, 140], Msaa::X4);
    fixture.camera = create_front_camera(2.5).pixels([64, 40]);
    let checkerboard =
        Image::from_fn(80, 48, |x, y| parse_color(if (x + y) % 2 == 0 { RED } else { GREEN }).to_srgba());
    fixture.spawn_model(create_sprite_model(checkerboard), create_object_at(0.0, 0.0).pivot([0.5, 0.5]));
    let rendered = fixture.render_image();
    assert_eq!([rendered.count_color(RED), rendered.count_color(GREEN)], [64 * 40 * 9 / 2; 2]);
    let row = Vec::from_iter((19..211).map(|x| rendered.image.pixel(x, 10)));
    assert!(row.chunk_by(|a, b| a == b).all(|run| run.len() == 3));
}

#[test]
fn a_followed_sprite_does_not_jitter_while_the_world_scrolls_smoothly() {
    let mut fixture = create_2d_scene();
    fixture.spawn_model(create_square_sprite(WHITE), create_object_at(0.0, -1.5).layer(-1_i16));
    let followed = fixture.spawn_model(
        create_sprite_model(Image::from_fn(15, 16, |x, y| [x as u8 * 16, y as u8 * 16, 9, 255])),
        create_object_at(0.0, 0.0),
    );
    let (mut sprite_images, mut edges) = (HashSet::new(), Vec::new());
    for step in 0..24 {
        let position = Vec3::new(0.0071, 0.0033, 0.0) * step as f32;
        fixture.renderer.set_transform(followed, Affine3A::from_translation(position)).unwrap();
        fixture.camera = Camera::new(position + Vec3::Z, position).height(4.0).pixels([64, 64]);
        let rendered = fixture.render_image();
        sprite_images.insert(rendered.image.rgba()[..256 * 140 * 4].to_vec());
        edges.push((0..256).find(|&x| rendered.image.pixel(x, 200) == [255; 4]).unwrap());
        assert_eq!(rendered.count_color(WHITE), 64 * 64);
    }
    assert_eq!(sprite_images.len(), 1);
    // 23 steps of 0.45 screen pixels, taken one pixel at a time and not four.
    assert!(edges.windows(2).all(|pair| pair[0] - pair[1] <= 1) && edges[0] - edges[23] == 10, "{edges:?}");
}
