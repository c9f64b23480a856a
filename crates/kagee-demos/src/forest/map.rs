//! The forest as a Tiled map: a layer of animated water, one of land, and tile objects for all that stands.

use super::canvas::Canvas;
use super::ground::{FRAMES, Ground};
use super::layout::{SIZE, Thing, things};
use super::palette::*;
use super::{houses, props, trees};
use std::{collections::HashMap, sync::LazyLock};

const TILE: i32 = 16;
const COLUMNS: i32 = SIZE[0] / TILE;
const ROWS: i32 = SIZE[1] / TILE;

/// The tilesets of things: each one's name, its first thing, its count of pictures and its cell.
const SETS: [(&str, Thing, i32, [i32; 2]); 3] = [
    ("houses", Thing::Cottage, 2, [112, 88]),
    ("trees", Thing::Oak, 7, [64, 80]),
    ("props", Thing::Bush, 13, [32, 24]),
];

/// The tile number of the first of the floor's tiles, which follow those of the things.
const FIRST_FLOOR: i32 = Thing::Fire as i32 + FRAMES + 1;

/// The floor, cut up. A tile is the frames of its loop, and equal tiles are kept once.
struct Floor {
    pictures: Vec<Canvas>,
    /// The first picture of each animated tile.
    loops: Vec<i32>,
    /// Tile numbers for the water, and for the land over it.
    layers: [Vec<i32>; 2],
}

/// Both the map and its tileset come from one cutting.
static FLOOR: LazyLock<Floor> = LazyLock::new(|| {
    let ground = Ground::new(&things());
    let (mut pictures, mut loops, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    let mut number = |frames: Vec<Canvas>| {
        *known.entry(frames).or_insert_with_key(|frames| {
            let first = pictures.len() as i32;
            loops.extend((frames.len() > 1).then_some(first));
            pictures.extend_from_slice(frames);
            FIRST_FLOOR + first
        })
    };
    let (water, land) = (0..COLUMNS * ROWS)
        .map(|cell| {
            let (left, top) = (cell % COLUMNS * TILE, cell / COLUMNS * TILE);
            let land = Canvas::painted(TILE, TILE, |x, y| ground.land.get(left + x, top + y));
            let wet = (0..TILE * TILE).any(|pixel| land.get(pixel % TILE, pixel / TILE) == CLEAR);
            let frame = |frame| Canvas::painted(TILE, TILE, |x, y| ground.water(left + x, top + y, frame));
            (if wet { number((0..FRAMES).map(frame).collect()) } else { 0 }, number(vec![land]))
        })
        .unzip();
    Floor { pictures, loops, layers: [water, land] }
});

/// The tileset of land and water.
pub fn floor() -> Vec<u8> {
    Canvas::sheet(&FLOOR.pictures, COLUMNS, [TILE; 2]).png()
}

/// The tileset of houses.
pub fn houses() -> Vec<u8> {
    let slate = [NIGHT, WATER[0], WATER[1], WATER[2], WATER[3], WATER[4]];
    sheet(0, &[houses::cottage(104, 34, &FIRE), houses::cottage(76, 52, &slate)])
}

/// The tileset of trees.
pub fn trees() -> Vec<u8> {
    let broad =
        [(&LEAF, 1), (&LEAF, 2), (&FIRE, 3), (&BLOSSOM, 4)].map(|(ramp, seed)| trees::oak(ramp, seed));
    sheet(1, &[&broad[..], &[trees::fir(6, 1), trees::fir(4, 2), trees::sapling(&LEAF, 5)]].concat())
}

/// The tileset of small things.
pub fn props() -> Vec<u8> {
    let mut pictures = vec![trees::bush(CLEAR, 1), trees::bush(FIRE[3], 2)];
    let still = [
        props::boulder,
        props::stump,
        props::barrel,
        props::sign,
        props::fence,
        props::lantern,
        props::reeds,
    ];
    pictures.extend(still.map(|draw| draw()).into_iter().chain((0..FRAMES).map(props::fire)));
    sheet(2, &pictures)
}

fn sheet(set: usize, pictures: &[Canvas]) -> Vec<u8> {
    Canvas::sheet(pictures, SETS[set].2, SETS[set].3).png()
}

fn tileset(
    name: &str,
    first: i32,
    [columns, rows]: [i32; 2],
    [width, height]: [i32; 2],
    loops: &[i32],
) -> String {
    let animated = loops.iter().map(|id| {
        let frames = (*id..id + FRAMES).map(|frame| format!(r#"<frame tileid="{frame}" duration="150"/>"#));
        format!("  <tile id=\"{id}\"><animation>{}</animation></tile>\n", frames.collect::<String>())
    });
    format!(
        r#" <tileset firstgid="{first}" name="{name}" tilewidth="{width}" tileheight="{height}" tilecount="{}" columns="{columns}">
  <image source="forest-{name}.png" width="{}" height="{}"/>
{} </tileset>
"#,
        columns * rows,
        columns * width,
        rows * height,
        animated.collect::<String>(),
    )
}

/// The map.
pub fn tmx() -> Vec<u8> {
    let mut text = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" renderorder="right-down" width="{COLUMNS}" height="{ROWS}" tilewidth="{TILE}" tileheight="{TILE}">
"#
    );
    for (name, first, count, cell) in SETS {
        let fire = Some(Thing::Fire as i32 - first as i32).filter(|&id| id < count);
        text += &tileset(name, first as i32 + 1, [count, 1], cell, fire.as_slice());
    }
    let rows = FLOOR.pictures.len().div_ceil(COLUMNS as usize) as i32;
    text += &tileset("floor", FIRST_FLOOR, [COLUMNS, rows], [TILE; 2], &FLOOR.loops);
    for ((id, name), tiles) in [(1, "water"), (2, "land")].into_iter().zip(&FLOOR.layers) {
        let row = |row: &[i32]| row.iter().map(i32::to_string).collect::<Vec<_>>().join(",");
        let csv = tiles.chunks(COLUMNS as usize).map(row).collect::<Vec<_>>().join(",\n");
        text += &format!(
            r#" <layer id="{id}" name="{name}" width="{COLUMNS}" height="{ROWS}">
  <data encoding="csv">
{csv}
  </data>
 </layer>
"#
        );
    }
    text += " <objectgroup id=\"3\" name=\"things\">\n";
    for (id, (thing, [x, y])) in (1..).zip(things()) {
        let [width, height] = SETS.iter().rfind(|set| set.1 <= thing).unwrap_or(&SETS[0]).3;
        let (tile, left) = (thing as i32 + 1, x - width / 2);
        text += &format!(
            "  <object id=\"{id}\" gid=\"{tile}\" x=\"{left}\" y=\"{y}\" width=\"{width}\" height=\"{height}\"/>\n"
        );
    }
    (text + " </objectgroup>\n</map>\n").into()
}
