//! Worlds, image sources, missing files, and the behaviour of Tiled 1.10 and later.

use super::*;
use crate::map::test_support::compose_image;
use kagee_data::Color;
use kagee_test_macros::requires;
use kagee_test_support::get_data_path;

#[test]
fn hexagons_of_odd_height_are_not_rounded_down() {
    let map = r#"<map orientation="hexagonal" width="1" height="20" tilewidth="14" tileheight="15" hexsidelength="7"/>"#;
    assert_eq!(read_map(&create_source(map), "maps/a.tmx").unwrap().bounds()[1].y, 224.0);
}

#[test]
fn a_frame_of_duration_zero_holds_forever() {
    let frames =
        [(0, 100), (1, 0), (2, 100)].map(|(id, time)| format!(r#"<frame tileid="{id}" duration="{time}"/>"#));
    let tile = format!(r#"<tile id="0"><animation>{}</animation></tile><tile "#, frames.concat());
    let actor = r##"<objectgroup><object gid="1"><properties><property name="silhouette" value="#f00"/></properties></object></objectgroup>"##;
    let mut source = create_source(&format_map(actor));
    source.insert("art/絵 1.tsx", TILESET.replace("<tile ", &tile).as_bytes());
    let mut map = read_map(&source, "maps/a.tmx").unwrap();
    assert_eq!([0.05, 0.15, 1.05, 1e6].map(|time| map.frame_at(0, time)), [0, 1, 1, 1]);
    let sprite = map.take_actors().remove(0).sprite;
    assert_eq!(sprite.frames.len(), 2);
    sprite.into_model().unwrap();
}

#[test]
fn the_background_colour_is_read_and_a_blend_mode_is_a_notice() {
    let text = format_map(r#"<objectgroup name="Glow" mode="add"/>"#)
        .replace("<map ", r##"<map backgroundcolor="#80102030" "##);
    let map = read_map(&create_source(&text), "maps/a.tmx").unwrap();
    assert_eq!(map.background_color, Some(Color::srgba([0x10, 0x20, 0x30, 0x80])));
    assert_eq!(map.notices, ["maps/a.tmx: layer \"Glow\": its blend mode, add, is drawn as normal"]);
}

#[test]
fn an_image_may_be_embedded_or_a_bmp_or_aseprite_file() {
    let expected = RgbaImage::from_fn(16, 16, |x, y| Rgba([x as u8, y as u8, 7, 255]));
    let base64 = base64::prelude::BASE64_STANDARD.encode(encode(expected.clone(), ImageFormat::Png));
    let read_with_image = |image: &str| {
        let mut source = create_source(&format_map(&format_csv_layer("1,2,3,4")));
        source.insert(
            "art/絵 1.tsx",
            format!(r#"<tileset tilewidth="8" tileheight="8">{image}</tileset>"#).as_bytes(),
        );
        source.insert("art/a.bmp", encode(expected.clone(), ImageFormat::Bmp));
        source.insert("art/a.aseprite", &include_bytes!("fixtures/sheet.aseprite")[..]);
        (read_map(&source, "maps/a.tmx").unwrap(), source)
    };
    for image in [
        format!("<image format=\"png\"><data encoding=\"base64\">\n {base64}\n</data></image>"),
        format!(r#"<image source="data:image/png;base64,{base64}"/>"#),
        r#"<image source="a.bmp"/>"#.to_owned(),
    ] {
        assert!(compose_image(&read_with_image(&image).0) == expected, "{image:.40}");
    }
    let (map, source) = read_with_image(r#"<image source="a.aseprite"/>"#);
    let frame = crate::read_sprite(&source, "art/a.aseprite").unwrap().frames.remove(0);
    let (sheet, texel) = (&map.frames()[0].image, frame.offset.as_uvec2());
    assert_eq!([sheet.width(), sheet.height()], frame.whole.to_array());
    assert_eq!(sheet.pixel(texel.x, texel.y), frame.image.pixel(frame.corner.x, frame.corner.y));
}

#[test]
fn a_missing_file_is_an_error_only_if_something_visible_uses_it() {
    let sheet =
        r#"<tileset firstgid="9" tilewidth="8" tileheight="8"><image source="absent.png"/></tileset>"#;
    let collection = r#"<tileset firstgid="9"><tile id="0"><image source="absent.png"/></tile></tileset>"#;
    let external = r#"<tileset firstgid="9" source=":/absent.tsx"/>"#;
    let cells = format_csv_layer("9,0,0,0");
    let object = r#"<objectgroup><object gid="9"/></objectgroup>"#;
    for (tileset, layer) in [
        (sheet, &*cells),
        (collection, &*cells),
        (external, &*cells),
        (sheet, object),
        ("", r#"<imagelayer><image source="absent.png"/></imagelayer>"#),
        ("", r#"<objectgroup><object template="absent.tx"/></objectgroup>"#),
    ] {
        let read_with_visibility = |visible| {
            read_body(&format!(
                r#"{tileset}{}<group visible="{visible}">{layer}</group>"#,
                format_csv_layer("1,2,3,4")
            ))
        };
        let map = read_with_visibility(0).unwrap();
        assert_eq!(list_placed_tiles(&map).len(), 4);
        assert!(matches!(&map.notices[..], [notice] if notice.contains("absent.")), "{:?}", map.notices);
        assert!(matches!(read_with_visibility(1), Err(Error::Missing { .. })), "{tileset}{layer}");
    }
}

#[test]
fn a_world_offsets_its_maps_and_sorts_each_by_itself() {
    let (floor, prop) =
        (format_csv_layer("1,2,3,4"), r#"<objectgroup><object gid="1" y="8"/></objectgroup>"#);
    let mut source = create_source(&format_map(&format!("{floor}{prop}{floor}")));
    source.insert("maps/b.tmx", format_map(&floor).replace("tilewidth=\"8\"", "tilewidth=\"20\"").as_bytes());
    let world = r#"{"maps": [{"fileName": "maps/a.tmx", "x": -16, "y": 4}, {"fileName": "maps/b.tmx", "x": 100, "y": 0}]}"#;
    source.insert("all.world", world.as_bytes());
    let map = read_map(&source, "all.world").unwrap();
    assert_eq!(map.bounds(), [Vec2::new(-16.0, 0.0), Vec2::new(140.0, 20.0)]);
    assert_eq!((map.tilesets().len(), map.layer("b/L").unwrap()), (1, 3));
    let tiles = list_placed_tiles(&map);
    assert_eq!(
        [0, 4, 12].map(|index| tiles[index].corner.to_array()),
        [[-16.0, 4.0], [-16.0, 4.0], [120.0, 8.0]]
    );
    // Only the first map has a layer above a standing tile.
    assert_eq!(Vec::from_iter(tiles.iter().map(|tile| tile.layer)), [0, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0]);
    source.insert("all.world", &br#"{"patterns": [{"regexp": "a"}]}"#[..]);
    assert!(read_map(&source, "all.world").unwrap_err().to_string().contains("list each map under `maps`"));
}

#[requires(shared_data)]
#[test]
fn a_real_world_has_the_tiles_of_all_its_maps() {
    let directory = get_data_path("tiled/bevy_ecs_tiled/worlds");
    let count_tiles = |path: &str| list_placed_tiles(&crate::load_map(directory.join(path)).unwrap()).len();
    let expected: usize =
        (1..=25).map(|index| count_tiles(&format!("orthogonal/world_map{index:03}.tmx"))).sum();
    assert!(expected > 1000);
    assert_eq!(count_tiles("orthogonal.world"), expected);
}
