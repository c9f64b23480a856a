use super::*;
use crate::{Color, Role};
use std::collections::HashSet;

const LAYOUTS: [Layout; 8] = [
    Layout::Rectangular { skew: Vec2::ZERO, backwards: BVec2::FALSE },
    Layout::Rectangular { skew: Vec2::new(6.0, 4.0), backwards: BVec2::TRUE },
    Layout::Isometric { apex: 320.0 },
    Layout::Staggered { columns: false, even: false, side: None },
    Layout::Staggered { columns: true, even: true, side: None },
    Layout::Staggered { columns: false, even: true, side: Some(8.0) },
    Layout::Staggered { columns: true, even: false, side: Some(8.0) },
    Layout::Staggered { columns: true, even: true, side: Some(16.0) },
];

/// A 3 × 2 tree whose trunk is in the middle; under it in the sheet, grass, a wall and a window.
const SHEET: [&str; 12] = [
    "....##......",
    "..########..",
    ".##########.",
    ".##########.",
    ".....##.....",
    ".....##.....",
    ".....##.....",
    ".....##.....",
    "########....",
    "########.##.",
    "########.##.",
    "########....",
];
const TRUNK: u32 = 4;
const GRASS: u32 = 6;
const WALL: u32 = 7;
const WINDOW: u32 = 8;
/// Three cells high, and solid.
const TALL: u32 = 9;
/// Three cells high, and clear but for the lowest.
const PADDED: u32 = 10;

fn map(layout: Layout) -> TileMap {
    let solid = |solid: bool| [255 * u8::from(solid); 4];
    let sheet = Arc::new(Image::from_fn(48, 48, |x, y| {
        solid(SHEET[y as usize / 4].as_bytes()[x as usize / 4] == b'#')
    }));
    let cut = |id: u32| {
        let place = UVec2::new(id % 3, id / 3);
        Tile {
            place: Some(place.as_ivec2()),
            ..Tile::new(id, Frame::new(sheet.clone(), place * 16, UVec2::splat(16)))
        }
    };
    let high = |id, from| Tile::new(id, Frame::whole(Image::from_fn(16, 48, |_, y| solid(y >= from)).into()));
    let mut map = TileMap::new(Grid { cell: Vec2::splat(16.0), layout }, None).unwrap();
    map.add_tileset(Tileset::default(), (0..9).map(cut).chain([high(TALL, 0), high(PADDED, 32)]).collect())
        .unwrap();
    map
}

fn layer(tiles: impl IntoIterator<Item = ([i32; 2], u32)>) -> Layer {
    let mut cells = Cells::default();
    tiles.into_iter().for_each(|(cell, tile)| cells.set(cell.into(), Some(TileRef::new(tile))));
    Layer::new("tiles", Content::Tiles(cells))
}

fn filled(side: i32, tile: u32) -> Layer {
    let mut cells = Cells::default();
    cells.fill(IVec2::ZERO, IVec2::splat(side - 1), |_| Some(TileRef::new(tile)));
    Layer::new("ground", Content::Tiles(cells))
}

fn keyed(layer: Layer, keys: Object) -> Layer {
    Layer { keys: Some(keys.into()), ..layer }
}

fn tree([x, y]: [i32; 2]) -> [([i32; 2], u32); 4] {
    [([x, y], 0), ([x + 1, y], 1), ([x + 2, y], 2), ([x + 1, y + 1], TRUNK)]
}

fn tile_object(tile: u32, position: [f32; 2]) -> MapObject {
    let figure =
        Figure::Tile { tile: TileRef::new(tile), corner: Vec2::new(0.0, -48.0), size: Vec2::new(16.0, 48.0) };
    MapObject::new(figure, position.into())
}

fn with_layers(layers: impl IntoIterator<Item = Layer>) -> TileMap {
    let mut map = map(LAYOUTS[0]);
    for layer in layers {
        map.add_layer(layer).unwrap();
    }
    map
}

fn chunks(map: &TileMap, view: [Vec2; 2]) -> Vec<ChunkId> {
    let mut chunks = Vec::new();
    map.visit_chunks(view, |chunk| chunks.push(chunk));
    chunks
}

fn placed_in(map: &TileMap, view: [Vec2; 2]) -> Vec<PlacedTile> {
    let mut tiles: Vec<_> = chunks(map, view).into_iter().flat_map(|chunk| map.chunk(chunk)).collect();
    tiles.sort_by_key(|tile| tile.order);
    tiles
}

fn placed(map: &TileMap) -> Vec<PlacedTile> {
    placed_in(map, [Vec2::NEG_INFINITY, Vec2::INFINITY])
}

/// Each tile's layer, the y of its base, and whether it is an occluder.
fn standing(map: &TileMap) -> Vec<(i16, Option<f32>, bool)> {
    placed(map).iter().map(|tile| (tile.layer, tile.base.map(|base| base.y), tile.occluder)).collect()
}

fn bases(map: &TileMap) -> Vec<f32> {
    placed(map).iter().map(|tile| tile.base.map_or(0.0, |base| base.y / 16.0)).collect()
}

#[test]
fn a_pixel_near_a_cells_middle_is_in_that_cell() {
    for layout in LAYOUTS {
        let grid = Grid { cell: Vec2::new(32.0, 24.0), layout };
        for cell in cells::between(IVec2::splat(-3), IVec2::splat(3)) {
            for away in [[0.0, 0.0], [11.0, 0.0], [-11.0, 0.0], [0.0, 9.0], [0.0, -9.0], [6.0, 5.0]] {
                assert_eq!(grid.cell_at(grid.centre(cell) + Vec2::from(away)), cell, "{layout:?} {away:?}");
            }
        }
    }
}

#[test]
fn an_infinite_isometric_picture_starts_where_tileds_does_unless_that_cuts_it() {
    let left = |apex| {
        let mut map = map(Layout::Isometric { apex });
        map.add_layer(filled(2, GRASS)).unwrap();
        map.plain().bounds()[0].x
    };
    assert_eq!([left(200.0), left(400.0)], [0.0, 400.0 - 128.0]);
}

#[test]
fn culling_keeps_every_tile_that_shows() {
    for layout in LAYOUTS {
        let mut map = map(layout);
        let objects = (0..200).map(|at| tile_object(TALL, [(at * 37 % 900) as f32, (at * 91 % 900) as f32]));
        let mut lying = Cells::default();
        lying.fill(IVec2::splat(-20), IVec2::splat(40), |_| {
            Some(TileRef::new(TALL).flipped(true, false, true))
        });
        for content in [filled(60, TALL).content, Content::Tiles(lying), Content::Objects(objects.collect())]
        {
            map.add_layer(Layer { offset: Vec2::new(90.0, -70.0), ..Layer::new("", content) }).unwrap();
        }
        let all: Vec<_> = placed(&map).iter().map(|tile| (tile.order, tile.bounds())).collect();
        assert_eq!(all.len(), 60 * 60 + 61 * 61 + 200);
        for step in 0..150 {
            let corner = Vec2::new((step * 53 % 1000) as f32, (step * 29 % 1000) as f32) - 300.0;
            let found: HashSet<_> =
                placed_in(&map, [corner, corner + 9.0]).iter().map(|tile| tile.order).collect();
            let shows = |[min, max]: [Vec2; 2]| min.cmplt(corner + 9.0).all() && max.cmpgt(corner).all();
            assert!(all.iter().all(|(order, bounds)| !shows(*bounds) || found.contains(order)), "{layout:?}");
        }
    }
}

#[test]
fn a_large_map_has_the_chunks_of_a_small_one_in_view() {
    let view = [Vec2::splat(100.0), Vec2::new(420.0, 280.0)];
    let [small, large] = [64, 1000].map(|side| chunks(&with_layers([filled(side, GRASS)]), view).len());
    assert_eq!((small, large), (4, 4));
}

#[test]
fn tall_tiles_and_objects_stand_between_the_layers_under_and_over_them() {
    let objects = Layer::new("", Content::Objects([tile_object(GRASS, [5.0, 70.0])].into()));
    let mixed = layer([([0, 2], TALL), ([1, 2], PADDED)]);
    let map = with_layers([filled(1, GRASS), mixed, filled(1, GRASS), objects, filled(1, GRASS)]);
    let flat = (0, None, false);
    assert_eq!(
        standing(&map),
        [flat, (0, Some(48.0), true), flat, flat, (0, Some(70.0), true), (1, None, true)]
    );
    assert_eq!(standing(&map.plain()), [flat; 6]);
}

#[test]
fn a_floor_of_blocks_and_a_backdrop_lie_flat_but_a_lone_tree_stands() {
    let backdrop = Layer { parallax: Vec2::splat(0.5), ..layer([([0, 0], TALL)]) };
    assert_eq!(bases(&with_layers([filled(2, TALL), backdrop])), [0.0; 5]);
    assert_eq!(bases(&with_layers([layer([([0, 4], TALL), ([1, 4], TALL)])])), [5.0; 2]);
}

#[test]
fn keys_overrule_what_is_guessed() {
    let one = |tile, keys| standing(&with_layers([keyed(layer([([0, 2], tile)]), keys)]));
    assert_eq!(one(TALL, Object::ground()), [(0, None, false)]);
    assert_eq!(one(TALL, Object::default().occluder(false)), [(0, Some(48.0), false)]);
    assert_eq!(one(TALL, Object::default().pivot([0.5, 0.25])), [(0, Some(36.0), true)]);
    assert_eq!(one(GRASS, Object::default().occluder(true)), [(0, Some(48.0), true)]);
    assert_eq!(one(GRASS, Object::default().layer(3_i16)), [(3, None, true)]);
    assert_eq!(one(GRASS, Object::default().visible(false)), []);
    let faint = with_layers([keyed(filled(1, GRASS), Object::default().opacity(0.5))]);
    assert_eq!(placed(&faint)[0].tint, Color::WHITE.with_alpha(0.5));
}

#[test]
fn every_piece_of_a_tree_stands_on_its_trunk_even_across_blocks_and_among_touching_trees() {
    let wood = [tree([14, 15]), tree([14, 17]), tree([17, 15])];
    let map = with_layers([keyed(layer(wood.into_iter().flatten()), Object::default().role(Role::Prop))]);
    assert_eq!(bases(&map), [[17.0; 8].as_slice(), &[19.0; 4]].concat());
}

#[test]
fn a_mirrored_tree_holds_together() {
    let mut cells = Cells::default();
    for ([x, y], tile) in tree([0, 0]) {
        cells.set(IVec2::new(2 - x, y), Some(TileRef::new(tile).flipped(true, false, false)));
    }
    assert_eq!(bases(&with_layers([keyed(Layer::new("", Content::Tiles(cells)), Object::prop())])), [2.0; 4]);
}

#[test]
fn a_wall_stands_on_its_lowest_row_with_the_window_painted_over_it() {
    let wall = keyed(layer([([0, 0], WALL), ([1, 0], WALL), ([0, 1], WALL), ([0, 2], WALL)]), Object::prop());
    let map = with_layers([wall, layer([([0, 0], WINDOW), ([5, 0], WINDOW)]), layer([([9, 9], TALL)])]);
    assert_eq!(bases(&map), [3.0, 1.0, 3.0, 3.0, 3.0, 0.0, 10.0]);
}

#[test]
fn a_changed_tile_revises_every_chunk_that_it_changes_and_no_copy() {
    let before = with_layers([filled(64, GRASS), keyed(layer(tree([14, 15])), Object::prop())]);
    let mut after = before.clone();
    after.set_tile(1, [15, 16], None).unwrap();
    assert_eq!((before.tile(1, [15, 16]), after.tile(1, [15, 16])), (Some(TileRef::new(TRUNK)), None));
    let all = chunks(&before, before.bounds());
    let (revised, kept): (Vec<_>, Vec<_>) =
        all.iter().partition(|&&id| before.revision(id) != after.revision(id));
    assert!(kept.iter().all(|&&id| before.chunk(id) == after.chunk(id)) && revised.len() < kept.len());
    assert_eq!(bases(&after)[64 * 64..], [16.0; 3]);
    assert!(after.set_tile(2, [0, 0], None).is_err() && after.set_tile(0, [i32::MAX, 0], None).is_err());
    assert!(after.set_tile(0, [0, 0], Some(TileRef::new(99))).is_err());
}

#[test]
fn parallax_finds_the_chunks_where_they_are_drawn() {
    let mut map = with_layers([Layer { parallax: Vec2::new(0.25, 0.0), ..filled(1, GRASS) }]);
    map.set_parallax_origin(Vec2::new(4000.0, 100.0));
    let view = |centre: Vec2| placed_in(&map, [centre - 50.0, centre + 50.0]);
    // The tile is drawn at 0.75 × (x − 4000) and y − 100.
    assert_eq!(view(Vec2::new(-12_000.0, 9999.0))[0].corner, Vec2::new(-3000.0, -100.0));
    assert_eq!(view(Vec2::ZERO), []);
}

#[test]
fn a_repeating_picture_covers_the_view_with_a_few_copies() {
    let picture = Content::Image(Image::from_fn(2, 2, |_, _| [255; 4]).into(), BVec2::new(true, false));
    let map = with_layers([Layer::new("", picture)]);
    let copies = placed_in(&map, [Vec2::new(-1000.0, -50.0), Vec2::new(-500.0, 50.0)]);
    assert_eq!(Vec::from_iter(copies.iter().map(|copy| copy.corner.x)), [-1024.0, -768.0, -512.0]);
    assert_eq!(placed(&map).len(), 129);
}

#[test]
fn an_animation_changes_frame_on_the_millisecond_however_late() {
    let mut map = map(LAYOUTS[0]);
    let still = |id| Tile::new(id, map.frames()[0].clone());
    let tiles = vec![Tile { animation: vec![(7, 0.1), (5, 0.2), (99, 1.0)], ..still(5) }, still(7)];
    map.add_tileset(Tileset::default(), tiles).unwrap();
    assert_eq!([11, 12].map(|frame| map.is_animated(frame)), [true, false]);
    assert_eq!(
        [0.0, 0.099, 0.1, 0.299, 0.3, 30_000.1].map(|time| map.frame_at(11, time)),
        [12, 12, 11, 11, 12, 11]
    );
}
