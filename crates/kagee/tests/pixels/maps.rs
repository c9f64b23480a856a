//! Tile maps in a 2D scene, with a tile of 16 texels to a metre.

use crate::sprites::*;
use kagee::glam::{Affine3A, IVec2, UVec2, Vec2, Vec3};
use kagee::map::{Cells, Content, Grid, Layer, Tile, TileMap, TileRef, Tileset};
use kagee::*;
use kagee_test_support::*;
use std::sync::Arc;

/// The first four tiles are red, green, blue and white, and touch in their sheet.
const GRASS: u32 = 1;
const QUADRANTS: u32 = 4;
/// Red for half a second, then blue.
const BLINKING: u32 = 5;
/// White, and two cells high.
const TALL: u32 = 6;

fn create_map(side: u32, layers: impl IntoIterator<Item = Layer>) -> TileMap {
    let small = create_quadrant_image();
    let sheet = Arc::new(Image::from_fn(32, 32, |x, y| small.pixel(x / 2, y / 2)));
    let slice_tile =
        |id: u32| Tile::new(id, Frame::new(sheet.clone(), UVec2::new(id % 2, id / 2) * 16, UVec2::splat(16)));
    let extra_tiles = [
        Tile::new(QUADRANTS, Frame::whole(small.into())),
        Tile { id: BLINKING, animation: vec![(0, 0.5), (2, 0.5)], ..slice_tile(0) },
        Tile::new(TALL, Frame::whole(create_solid_image([16, 32], WHITE).into())),
    ];
    let mut map = TileMap::new(Grid::rectangular([16.0; 2]), Some(UVec2::splat(side))).unwrap();
    map.add_tileset(Tileset::default(), (0..4).map(slice_tile).chain(extra_tiles).collect()).unwrap();
    for layer in layers {
        map.add_layer(layer).unwrap();
    }
    map
}

fn create_layer(first: [i32; 2], last: [i32; 2], tile: impl Fn(IVec2) -> TileRef) -> Layer {
    let mut cells = Cells::default();
    cells.fill(first.into(), last.into(), |cell| Some(tile(cell)));
    Layer::new("", Content::Tiles(cells))
}

fn create_grass_layer(side: u32) -> Layer {
    create_layer([0, 0], [side as i32 - 1; 2], |_| TileRef::new(GRASS))
}

fn create_single_tile_layer(cell: [i32; 2], tile: u32) -> Layer {
    create_layer(cell, cell, |_| TileRef::new(tile))
}

fn create_camera_at(x: f32, y: f32, height: f32) -> Camera {
    Camera::new([x, y, 9.0], [x, y, 0.0]).height(height)
}

#[test]
fn tiles_have_no_seams_or_bleeding_at_any_zoom_or_offset() {
    for (msaa, filter) in
        [(Msaa::Off, Filter::Nearest), (Msaa::X4, Filter::Nearest), (Msaa::X4, Filter::Linear)]
    {
        let mut fixture = create_2d_scene().with_target([96, 64], msaa);
        let flipped =
            |cell: IVec2| TileRef::new(GRASS).flipped(cell.x & 1 == 0, cell.y & 1 == 0, cell.x & 2 == 0);
        let model = create_map(1000, [create_layer([800, 800], [999, 999], flipped)]).into_model();
        fixture.spawn_model(model, create_object_at(0.37, -0.11).filter(filter));
        for (step, height) in (0..).zip([0.77, 3.3, 4.0, 5.17, 9.9, 23.0, 61.3]) {
            fixture.camera =
                create_camera_at(896.0 + 0.0131 * step as f32, -896.0 - 0.0313 * step as f32, height);
            fixture.camera.up = Vec3::new(0.3 * (step % 2) as f32, 1.0, 0.0);
            assert_eq!(fixture.render_image().count_color(GREEN), 96 * 64, "{msaa:?} {filter:?} {height}");
        }
        for step in 0..6 {
            fixture.camera =
                create_camera_at(896.0 + 0.0131 * step as f32, -896.0 - 0.0313 * step as f32, 1.0)
                    .pixels([24, 16]);
            assert_eq!(
                fixture.render_image().count_color(GREEN),
                96 * 64,
                "{msaa:?} {filter:?} with a pixel camera"
            );
        }
    }
}

#[test]
fn a_translucent_layer_is_one_even_tint() {
    let mut fixture = create_2d_scene().with_target([96, 64], Msaa::X4);
    fixture.spawn_model(
        create_map(40, [Layer { tint: Color::WHITE.with_alpha(0.5), ..create_grass_layer(40) }]).into_model(),
        create_object_at(0.0, 0.0),
    );
    fixture.camera = create_camera_at(16.013, -16.027, 5.17);
    assert_eq!(fixture.render_image().count_color("#008020"), 96 * 64);
}

#[test]
fn a_maps_top_left_corner_is_at_its_position_and_tiles_flip_as_in_tiled() {
    let flips = [[false; 3], [true, false, false], [false, true, false], [true, false, true]];
    let tile = |cell: IVec2| {
        let [x, y, diagonal] = flips[cell.x as usize];
        TileRef::new(QUADRANTS).flipped(x, y, diagonal)
    };
    let mut fixture = create_2d_scene();
    fixture.spawn_model(
        create_map(4, [create_layer([0, 0], [3, 0], tile)]).into_model(),
        create_object_at(-2.0, 1.0),
    );
    let rendered = fixture.render_image();
    assert_quadrant_colors(&rendered, [-1.5, 0.5], [RED, GREEN, BLUE, WHITE]);
    assert_quadrant_colors(&rendered, [-0.5, 0.5], [GREEN, RED, WHITE, BLUE]);
    assert_quadrant_colors(&rendered, [0.5, 0.5], [BLUE, WHITE, RED, GREEN]);
    assert_quadrant_colors(&rendered, [1.5, 0.5], [BLUE, RED, WHITE, GREEN]);
}

#[test]
fn an_actor_sorts_above_ground_among_tall_tiles_and_props_and_below_a_roof() {
    let prop_layer =
        Layer { keys: Some(Object::prop().into()), ..create_layer([2, 0], [2, 1], |_| TileRef::new(3)) };
    let mut fixture = create_2d_scene();
    fixture.spawn_model(
        create_map(
            4,
            [
                create_grass_layer(4),
                create_single_tile_layer([0, 1], TALL),
                prop_layer,
                create_single_tile_layer([3, 3], 2),
            ],
        )
        .into_model(),
        create_object_at(-2.0, 2.0),
    );
    let actor = fixture.spawn_model(
        create_sprite_model(create_solid_image([16, 32], RED)),
        Object::actor().silhouette(parse_color("#ff00ff")),
    );
    // The tall tile and the prop have their bases at y = 0. The actor is 2 m high, and 1 m² is 4,096 pixels.
    for (position, lift, visible_area, silhouette_area) in [
        ([-0.5, 0.0], 0.0, 2.0, 0.0),
        ([-1.5, -0.25], 0.0, 2.0, 0.0),
        ([-1.5, 0.25], 0.0, 0.0, 1.75),
        ([-1.5, -0.25], 0.25, 2.0, 0.0),
        ([0.5, -0.25], 0.0, 2.0, 0.0),
        ([0.5, 0.25], 0.0, 0.0, 1.75),
        ([1.5, -2.0], 0.0, 1.0, 1.0),
    ] {
        fixture
            .renderer
            .set_transform(actor, Affine3A::from_translation(Vec2::from(position).extend(0.0)))
            .unwrap();
        fixture.renderer.set_lift(actor, lift).unwrap();
        let rendered = fixture.render_image();
        assert_eq!(
            [RED, "#ff00ff"].map(|color| rendered.count_color(color) as f32 / 4096.0),
            [visible_area, silhouette_area],
            "{position:?}"
        );
    }
}

#[test]
fn an_animated_tile_depends_on_the_time_alone() {
    let mut fixture = create_2d_scene();
    fixture.spawn_model(
        create_map(4, [create_single_tile_layer([0, 0], BLINKING)]).into_model(),
        create_object_at(0.0, 0.0),
    );
    for (seconds, color) in [(0.7, BLUE), (1.0, RED), (0.5, BLUE), (86_400.49, RED)] {
        fixture.renderer.update(seconds);
        assert_eq!(fixture.render_image().count_color(color), 4096, "{seconds}");
    }
}

#[test]
fn editing_a_tile_or_hiding_a_layer_affects_only_that_instance() {
    let mut fixture = create_2d_scene();
    let model = fixture
        .renderer
        .add_model(create_map(2, [create_grass_layer(2), create_single_tile_layer([1, 1], 3)]).into_model())
        .unwrap();
    let [left, _] = [-2.0, 0.0].map(|x| fixture.renderer.spawn(model, &create_object_at(x, 0.0)).unwrap());
    let count_tiles = |fixture: &mut TestRenderer| {
        let rendered = fixture.render_image();
        [GREEN, RED, WHITE].map(|color| rendered.count_color(color) / 4096)
    };
    assert_eq!(count_tiles(&mut fixture), [6, 0, 2]);
    fixture.renderer.map_mut(left).unwrap().set_tile(0, [1, 0], Some(TileRef::new(0))).unwrap();
    fixture.renderer.map_mut(left).unwrap().set_tile(0, [0, 0], None).unwrap();
    assert_eq!(count_tiles(&mut fixture), [4, 1, 2]);
    fixture.renderer.map_mut(left).unwrap().set_layer_visible(1, false).unwrap();
    assert_eq!(count_tiles(&mut fixture), [5, 1, 1]);
}

#[test]
fn a_layer_with_parallax_scrolls_at_its_own_rate() {
    let create_parallax_layer = |tile, parallax: [f32; 2]| Layer {
        parallax: parallax.into(),
        ..create_single_tile_layer([0, 0], tile)
    };
    let mut fixture = create_2d_scene();
    fixture.spawn_model(
        create_map(4, [create_parallax_layer(0, [0.01, 1.0]), create_parallax_layer(2, [0.0, 0.0])])
            .into_model(),
        create_object_at(50.0, 7.0),
    );
    fixture.camera = create_camera_at(150.0, 8.0, 4.0);
    let rendered = fixture.render_image();
    // The camera is 100 m right of and 1 m above the map's corner.
    rendered.assert_color([149.5, 6.5, 0.0], parse_color(RED));
    rendered.assert_color([150.5, 7.5, 0.0], parse_color(BLUE));
    assert_eq!([rendered.count_color(RED), rendered.count_color(BLUE)], [4096; 2]);
}

#[test]
fn a_million_tile_map_has_the_same_counts_as_a_small_one() {
    let [small, large] = [48, 1000].map(|side| {
        let mut fixture = create_2d_scene();
        fixture.spawn_model(
            create_map(side, [create_grass_layer(side), create_single_tile_layer([15, 16], TALL)])
                .into_model(),
            create_object_at(0.0, 0.0),
        );
        fixture.camera = create_camera_at(16.3, -16.3, 8.0);
        (fixture.render_image().count_color(WHITE), fixture.stats)
    });
    assert_eq!(small, large);
    assert!(large.0 > 1900 && large.1.draw_calls <= 4 && large.1.triangles <= 2 * 10 * 10 + 8, "{large:?}");
}
