mod features;
mod json;
mod limits;
mod spellings;

use crate::image::tests::encode;
use crate::map::test_support::{assert_maps_equal, list_placed_tiles};
use crate::{Error, Memory, read_map};
use base64::Engine;
use flate2::write::{GzEncoder, ZlibEncoder};
use glam::Vec2;
use image::{ImageFormat, Rgba, RgbaImage};
use kagee_data::map::{Figure, Property, TileMap, TileRef};
use std::io::Write;

const MAP_START_TAG: &str =
    r#"<map orientation="orthogonal" width="2" height="2" tilewidth="8" tileheight="8">"#;
const TILESET_REFERENCE: &str = r#"<tileset firstgid="1" source="..\art\絵 1.tsx"/>"#;
const TILESET: &str = r#"<tileset name="set" tilewidth="8" tileheight="8">
<image source="sheet.PNG" trans="ff00ff"/>
<tile id="1"><objectgroup><object x="1" y="2" width="3" height="4"/></objectgroup></tile>
</tileset>"#;

fn create_source(map: &str) -> Memory {
    let sheet = RgbaImage::from_fn(16, 16, |x, _| Rgba([255, if x == 0 { 0 } else { 9 }, 255, 255]));
    let mut files = Memory::default();
    files.insert("art/sheet.PNG", encode(sheet, ImageFormat::Png));
    files.insert("art/絵 1.tsx", TILESET.as_bytes());
    files.insert("maps/a.tmx", map.as_bytes());
    files
}

fn format_map(body: &str) -> String {
    format!("{MAP_START_TAG}\n{TILESET_REFERENCE}\n{body}\n</map>")
}

fn read_body(body: &str) -> Result<TileMap, Error> {
    read_map(&create_source(&format_map(body)), "maps/a.tmx")
}

fn format_layer(attributes: &str, data: &str) -> String {
    format!("<layer name=\"L\" width=\"2\" height=\"2\"><data {attributes}>{data}</data></layer>")
}

fn format_csv_layer(data: &str) -> String {
    format_layer(r#"encoding="csv""#, data)
}

fn format_base64_layer(compression: &str, bytes: &[u8]) -> String {
    let text = base64::prelude::BASE64_STANDARD.encode(bytes);
    format_layer(&format!(r#"encoding="base64" compression="{compression}""#), &text)
}

fn compress_zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
}

#[test]
fn every_encoding_gives_the_same_cells() {
    let numbers = [1_u32, 0, 0xa000_0002, 0x1000_0004];
    let bytes = numbers.map(u32::to_le_bytes).concat();
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let zstd = ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest);
    for body in [
        format_csv_layer(&numbers.map(|number| format!("{number},\r\n")).concat()),
        format_layer(
            "",
            &numbers.map(|number| format!("<tile gid=\"{number}\"/>")).concat().replace(" gid=\"0\"", ""),
        ),
        format_base64_layer("", &bytes),
        format_base64_layer("zlib", &compress_zlib(&bytes)),
        format_base64_layer("gzip", &gzip.write_all(&bytes).and_then(|()| gzip.finish()).unwrap()),
        format_base64_layer("zstd", &zstd),
    ] {
        let map = read_body(&body).unwrap();
        let expected =
            [TileRef::new(0), TileRef::new(1).flipped(true, false, true), TileRef::new(3).turned()];
        let cells = [[0, 0], [0, 1], [1, 1]].map(|cell| map.tile(0, cell).unwrap());
        assert_eq!((cells, map.tile(0, [1, 0])), (expected, None), "{body}");
    }
}

#[test]
fn a_map_as_another_program_saves_it_is_the_same_map() {
    let clean = format_map(&format_csv_layer("1,2,3,4"));
    let foreign = format!("\u{feff}<?xml version='1.0'?>\n<!-- a -->{clean}").replace('\n', "\r\n");
    let [clean, foreign] = [clean, foreign.replace("\"8\"", "'8.0'").replace("\"2\"", "\"2.0\"")];
    let read_tiles = |text: &str| list_placed_tiles(&read_map(&create_source(text), "maps\\a.tmx").unwrap());
    assert_eq!((read_tiles(&foreign).len(), read_tiles(&foreign)), (4, read_tiles(&clean)));
}

#[test]
fn the_transparent_colour_is_clear() {
    let image = read_body("").unwrap().frames()[0].image.clone();
    assert_eq!([image.pixel(0, 0), image.pixel(1, 0)], [[0; 4], [255, 9, 255, 255]]);
}

#[test]
fn a_group_passes_on_its_offset_tint_parallax_and_keys() {
    let attributes = r##"offsetx="3" opacity="0.5" parallaxx="0.5" tintcolor="#8080ff""##;
    let keys = r#"<properties><property name="layer" value="2"/></properties>"#;
    let inner = format_csv_layer("1,0,0,0").replace("name=", &format!("{attributes} name="));
    let tile =
        list_placed_tiles(&read_body(&format!("<group {attributes}>{keys}{inner}</group>")).unwrap())[0];
    assert_eq!((tile.corner.x, tile.parallax.x, tile.layer), (6.0, 0.25, 2));
    assert_eq!(tile.tint.to_srgba(), [64, 64, 255, 64]);
}

#[test]
fn a_games_own_use_of_a_key_is_kept_and_noticed() {
    let properties = r#"<property name="role" value="boss"/><property name="color" type="color" value=""/>
        <property name="occluder" type="bool" value="false"/><property name="pivot" value="[0.5, 0.5]"/>"#;
    let object =
        format!(r#"<object id="7" name="Ogre" gid="2" y="8"><properties>{properties}</properties></object>"#);
    let map = read_body(&format!("<objectgroup>{object}</objectgroup>")).unwrap();
    assert_eq!(map.object("ogre").unwrap().properties["role"], Property::Text("boss".to_owned()));
    assert_eq!(
        (list_placed_tiles(&map)[0].base, list_placed_tiles(&map)[0].occluder),
        (Some(Vec2::splat(4.0)), false)
    );
    assert!(matches!(&map.notices[..], [one] if one.contains("object 7 \"Ogre\": its property `role`")));
}

#[test]
fn collision_shapes_follow_their_tiles_flips_and_objects_size() {
    let object = r#"<objectgroup><object gid="2" x="100" y="50" width="16" height="16"/></objectgroup>"#;
    let map = read_body(&(format_csv_layer(&format!("0,0,0,{}", 0x8000_0002_u32)) + object)).unwrap();
    let shapes = map.shapes_at(0, [1, 1]).chain(map.shapes_of(map.objects().next().unwrap()));
    let corners = shapes.map(|(shape, map_from_figure)| {
        let Figure::Rectangle(size) = shape.figure else { panic!("{shape:?}") };
        [Vec2::ZERO, size].map(|corner| map_from_figure.transform_point2(corner).to_array())
    });
    assert_eq!(Vec::from_iter(corners), [[[15.0, 10.0], [12.0, 14.0]], [[102.0, 38.0], [108.0, 46.0]]]);
}

#[test]
fn a_template_brings_its_own_tileset_and_cannot_need_itself() {
    let mut files = create_source(&format!(
        r#"{MAP_START_TAG}<objectgroup><object template="../t/b.tx" x="5" y="9"/></objectgroup></map>"#
    ));
    let template = format!(r#"<template>{TILESET_REFERENCE}<object name="pot" gid="3"/></template>"#);
    files.insert("t/b.tx", template.as_bytes());
    let map = read_map(&files, "maps/a.tmx").unwrap();
    assert_eq!(map.object("pot").unwrap().position(), Vec2::new(5.0, 9.0));
    assert_eq!(
        (list_placed_tiles(&map)[0].frame, list_placed_tiles(&map)[0].corner),
        (2, Vec2::new(5.0, 1.0))
    );
    files.insert("t/b.tx", template.replace("gid=\"3\"", "template=\"b.tx\"").as_bytes());
    let message = |files: &Memory| read_map(files, "maps/a.tmx").unwrap_err().to_string();
    assert!(message(&files).starts_with("t/b.tx: line 1: a template cannot use a template"));
    files.insert("t/b.tx", template.as_bytes());
    files.insert("art/絵 1.tsx", TILESET.replace("<object ", "<object template=\"../t/b.tx\" ").as_bytes());
    assert!(message(&files).contains(": it references itself"));
}

#[test]
fn mistakes_name_their_file_and_line() {
    let huge = format_csv_layer("1").replace("\"2\"", "\"100000\"");
    for (body, expected) in [
        (format_csv_layer("1,2,3"), "maps/a.tmx: line 3: layer \"L\": it has fewer cells than its 2 × 2"),
        (format_csv_layer("1,2,x,4"), "\"x\" is not a tile ID"),
        (format_base64_layer("zlib", &compress_zlib(&vec![0; 1 << 20])), "it has more cells"),
        (format_base64_layer("gzip", b"nonsense"), "its cells are corrupt"),
        (huge, "more than 67108864 cells"),
        (
            format_csv_layer("\n1,1,\n1,1\n") + "\n<objectgroup>\n<object x=\"a\"/></objectgroup>",
            "maps/a.tmx: line 8: ",
        ),
        ("<group>".repeat(100), "nested more than 64 deep"),
        (
            "<imagelayer><image source=\"no.png\"/></imagelayer>".to_owned(),
            "maps/no.png, which maps/a.tmx needs",
        ),
        (
            format!("<tileset firstgid=\"9\" source=\"no.tsx\"/>{}", format_csv_layer("1,9,0,0")),
            "maps/no.tsx, which maps/a.tmx needs",
        ),
    ] {
        let message = read_body(&body).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let mut files = create_source(&format_map(""));
    files.insert("art/絵 1.tsx", TILESET.replace("id=\"1\"", "id=\"one\"").as_bytes());
    assert!(read_map(&files, "maps/a.tmx").unwrap_err().to_string().starts_with("art/絵 1.tsx: line 3: "));
    files.insert("maps/a.tmx", TILESET.as_bytes());
    assert!(read_map(&files, "maps/a.tmx").unwrap_err().to_string().contains("expected a Tiled map"));
    assert!(
        read_body(&format_csv_layer("1,1,1,77")).unwrap().notices[0]
            .contains("cell [1, 1] holds a tile that is in no tileset")
    );
}

#[test]
fn no_number_in_a_map_causes_a_panic() {
    let objects = r#"<objectgroup offsetx="1" parallaxx="1"><object gid="2" x="1" y="1" width="1" rotation="1"/></objectgroup>
        <imagelayer offsety="1" repeatx="1"><image source="../art/sheet.PNG"/></imagelayer>"#;
    let embedded = TILESET
        .replace("name=", r#"firstgid="5" margin="0" spacing="0" name="#)
        .replace("sheet", "../art/sheet");
    let mut loaded = 0;
    for orientation in ["orthogonal", "isometric", "hexagonal", "oblique"] {
        let kind = format!("{orientation}\" hexsidelength=\"4\" skewx=\"1\" skewy=\"8");
        let text = format_map(&format!("{embedded}{}{objects}", format_csv_layer("1,2,5,6")))
            .replace("orthogonal", &kind);
        let pieces: Vec<_> = text.split('"').collect();
        for at in (0..pieces.len()).filter(|&at| pieces[at].parse::<u32>().is_ok()) {
            for value in ["0", "-1", "8", "2147483647", "4294967295", "1e30", "NaN"] {
                let text = [&pieces[..at], &[value], &pieces[at + 1..]].concat().join("\"");
                if let Ok(map) = read_map(&create_source(&text), "maps/a.tmx") {
                    assert!(list_placed_tiles(&map).iter().all(|tile| tile.corner.is_finite()), "{text}");
                    assert!(map.bounds().iter().all(|corner| corner.is_finite()), "{text}");
                    loaded += usize::from(map.layers().len() == 3);
                }
            }
        }
    }
    assert!(loaded > 100);
}

#[test]
fn a_million_cells_are_kept_in_about_four_bytes_each() {
    let text = format_map(&format_csv_layer(&"1,2,3,4,".repeat(250_000))).replace("\"2\"", "\"1000\"");
    let (files, mut map) = (create_source(&text), None);
    let counts = allocation_counter::measure(|| map = Some(read_map(&files, "maps/a.tmx").unwrap()));
    assert_eq!(map.unwrap().tile(0, [999, 999]), Some(TileRef::new(3)));
    assert!(counts.bytes_current < 4_500_000 && counts.bytes_max < 12_000_000, "{counts:?}");
}
