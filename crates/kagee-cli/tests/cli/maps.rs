//! Bare maps against `tmxrasterizer`, which comes with Tiled.

use crate::CliFixture;
use image::{Rgba, RgbaImage};
use kagee::map::{Layout, MapObject, PlacedTile};
use kagee_test_macros::requires;
use kagee_test_support::get_data_path;
use std::path::Path;
use std::process::Command;

/// Premultiplied, as a clear pixel's colour means nothing.
fn channels(pixel: &Rgba<u8>) -> [i32; 4] {
    let [r, g, b, a] = pixel.0.map(i32::from);
    [r * a / 255, g * a / 255, b * a / 255, a]
}

/// The pixels of kagee's picture of `map` that are not Tiled's, or any mix of Tiled's within `reach`.
/// Tiled does not filter what it scales or turns, and kagee does.
fn differences(fixture: &CliFixture, map: &str, options: &str, reach: u32) -> usize {
    let drawn = Command::new("tmxrasterizer")
        .env("QT_QPA_PLATFORM", "offscreen")
        .arg("--no-smoothing")
        .args([map, "tiled.png"].map(|name| fixture.get_path(name)))
        .output();
    assert!(drawn.unwrap().status.success(), "{map}");
    fixture.run_command(&format!("render {map} -o kagee.png {options}"));
    let (ours, theirs) = (fixture.read_image("kagee.png"), fixture.read_image("tiled.png"));
    assert_eq!(ours.dimensions(), theirs.dimensions(), "{map}");
    let differs = |&(x, y, pixel): &(u32, u32, &Rgba<u8>)| {
        let span = |at: u32| at.saturating_sub(reach)..=at + reach;
        let near = || {
            span(y)
                .flat_map(|y| span(x).map(move |x| (x, y)))
                .filter_map(|(x, y)| theirs.get_pixel_checked(x, y))
        };
        let outside = |(at, ours): (usize, i32)| {
            near().all(|other| channels(other)[at] > ours + 2)
                || near().all(|other| channels(other)[at] < ours - 2)
        };
        pixel != theirs.get_pixel(x, y) && channels(pixel).into_iter().enumerate().any(outside)
    };
    ours.enumerate_pixels().filter(differs).count()
}

/// Copies a folder, hiding every object that does not name a tile itself: Tiled's picture has the
/// editor's outlines of shapes, and of templates, which `tmxrasterizer` 1.8 cannot read.
fn copy_without_shapes(from: &Path, fixture: &CliFixture, name: &str, maps: &mut Vec<String>) {
    if let Ok(entries) = from.read_dir() {
        std::fs::create_dir(fixture.get_path(name)).unwrap();
        for entry in entries.map(Result::unwrap) {
            copy_without_shapes(
                &entry.path(),
                fixture,
                &format!("{name}/{}", entry.file_name().display()),
                maps,
            );
        }
    } else if name.ends_with(".tmx") {
        let hidden = |tag: &str| match tag.strip_prefix("object ").filter(|_| !tag.contains(" gid=")) {
            Some(rest) => format!("object visible=\"0\" {}", rest.replace(" visible=", " was=")),
            None => tag.to_owned(),
        };
        fixture.write_file(
            name,
            Vec::from_iter(std::fs::read_to_string(from).unwrap().split('<').map(hidden)).join("<"),
        );
        maps.push(name.to_owned());
    } else {
        fixture.write_file(name, std::fs::read(from).unwrap());
    }
}

#[requires(shared_data, tmxrasterizer)]
#[test]
fn every_real_map_is_drawn_as_tiled_draws_it() {
    let (data, fixture, mut maps) = (get_data_path("tiled"), CliFixture::with_scene(""), Vec::new());
    copy_without_shapes(&data, &fixture, "maps", &mut maps);
    assert!(maps.len() > 60);
    let mut wrong = Vec::new();
    for name in maps {
        let map = kagee_assets::load_map(data.join(&name["maps/".len()..]))
            .unwrap_or_else(|error| panic!("{error}"));
        // These came with Tiled 1.12.
        let text = String::from_utf8(fixture.read_file(&name)).unwrap();
        if text.contains("\"oblique\"") || text.contains(" mode=") {
            continue;
        }
        // An object that is projected onto half a pixel goes either way, by the last bit of a sum.
        let tied = |object: &&MapObject| (object.position().fract_gl() - 0.5).abs().min_element() < 1e-3;
        let hide = |text: String, object: &MapObject| {
            text.replace(&format!("<object id=\"{}\" gid", object.id), "<object visible=\"0\" gid")
        };
        let is_isometric = matches!(map.grid().layout, Layout::Isometric { .. });
        fixture.write_file(&name, map.objects().filter(|_| is_isometric).filter(tied).fold(text, hide));
        let mut resampled = false;
        map.visit_chunks(map.bounds(), |chunk| {
            let own_size = |tile: &PlacedTile| tile.size == map.frames()[tile.frame as usize].size.as_vec2();
            resampled |= map.chunk(chunk).iter().any(|tile| tile.turn.is_some() || !own_size(tile));
        });
        let count = differences(&fixture, &name, "--msaa 1", resampled.into());
        eprintln!("{name}: {count} pixels differ{}", if resampled { ", allowing for filtering" } else { "" });
        wrong.extend((count > 0).then_some((name, count)));
    }
    assert_eq!(wrong, []);
}

/// A folder with `set.png`: four tiles of 16 × 24 with a margin and spacing, each unlike itself flipped,
/// with a magenta corner. The first has a translucent band.
fn with_sheet() -> CliFixture {
    let fixture = CliFixture::with_scene("");
    let pixel = |x: u32, y: u32| match ((x + 17) % 18, (y + 25) % 26) {
        (0..6, 0..4) => Rgba([255, 0, 255, 255]),
        (u, v) => Rgba([
            (u / 4 * 60) as u8,
            (v / 4 * 40) as u8,
            (x / 18 * 60 + y / 26 * 120) as u8,
            if v > 19 && x < 18 && y < 26 { 128 } else { 255 },
        ]),
    };
    RgbaImage::from_fn(36, 52, pixel).save(fixture.get_path("set.png")).unwrap();
    fixture
}

fn map(attributes: &str, alignment: &str, layers: &str) -> String {
    format!(
        r#"<map version="1.8" width="5" height="4" tilewidth="16" tileheight="12" {attributes}>
        <tileset firstgid="1" name="set" tilewidth="16" tileheight="24" margin="1" spacing="2" tilecount="4"
            columns="2" objectalignment="{alignment}">
          <tileoffset x="3" y="-2"/><image source="set.png" trans="ff00ff" width="36" height="52"/>
        </tileset>{layers}</map>"#
    )
}

/// A layer whose cells go through every combination of the flag bits in `mask`.
fn layer(attributes: &str, mask: u32) -> String {
    let cells =
        Vec::from_iter((0..20_u32).map(|cell| ((cell % 4 + 1) | ((cell * 7) << 28 & mask)).to_string()));
    format!(
        r#"<layer width="5" height="4" {attributes}><data encoding="csv">{}</data></layer>"#,
        cells.join(",")
    )
}

#[requires(tmxrasterizer)]
#[test]
fn every_orientation_order_and_flip_is_drawn_as_tiled_draws_it() {
    let orders = ["right-down", "right-up", "left-down", "left-up"];
    let mut kinds =
        Vec::from(orders.map(|order| (format!(r#""orthogonal" renderorder="{order}""#), 7 << 29, 0)));
    kinds.push((r#""isometric""#.to_owned(), 7 << 29, 0));
    for (axis, index) in [("x", "odd"), ("x", "even"), ("y", "odd"), ("y", "even")] {
        let stagger = format!(r#"staggeraxis="{axis}" staggerindex="{index}" hexsidelength="6""#);
        kinds.push((format!(r#""staggered" {stagger}"#), 7 << 29, 0));
        kinds.push((format!(r#""hexagonal" {stagger}"#), 3 << 30, 0));
        kinds.push((format!(r#""hexagonal" {stagger}"#), 15 << 28, 1));
    }
    let fixture = with_sheet();
    for (kind, mask, reach) in kinds {
        let top = layer(r##"offsetx="-7" offsety="30" opacity="0.5" tintcolor="#80c0ff""##, 0);
        // Tiled's tint lightens translucent texels, where kagee's multiplies them as it does the rest.
        let top = top.replace("1,", "2,");
        let layers = format!(r#"{}<group offsetx="40" opacity="0.8">{top}</group>"#, layer("", mask));
        fixture.write_file("a.TMX", map(&format!("orientation={kind}"), "unspecified", &layers));
        // Where the slanted edges of two turned tiles cross, a pixel or two has a mix of its own.
        let count = differences(&fixture, "a.TMX", "", reach);
        assert!(count <= 10 * reach as usize, "{kind} {mask:x}: {count}");
    }
}

#[requires(tmxrasterizer)]
#[test]
fn tile_objects_are_aligned_sized_and_turned_as_in_tiled() {
    let objects = r#"<objectgroup offsetx="4"><object gid="1" x="22" y="40" width="32" height="48" rotation="90"/>
        <object gid="2147483650" x="30.4" y="30.7" width="16" height="24"/><object gid="3" x="36" y="12"/></objectgroup>"#;
    let fixture = with_sheet();
    for orientation in ["orthogonal", "isometric"] {
        for alignment in ["unspecified", "topleft", "center", "right"] {
            fixture.write_file("a.tmx", map(&format!("orientation=\"{orientation}\""), alignment, objects));
            assert_eq!(differences(&fixture, "a.tmx", "", 0), 0, "{orientation} {alignment}");
        }
    }
}

#[test]
fn check_lists_a_maps_layers_and_objects() {
    let fixture = with_sheet();
    let objects = r#"<objectgroup name="Spawns"><object name="hero" x="1" y="1"/></objectgroup>"#;
    fixture.write_file("a.tmx", map("orientation=\"orthogonal\"", "center", objects));
    let message = String::from_utf8(fixture.run_command("check a.tmx").stdout).unwrap();
    assert_eq!(
        message,
        "a.tmx: no problems; 80 × 48 pixels, tiles of 16 × 12\nlayers:\n  \"Spawns\"\nobjects:\n  \"hero\"\n"
    );
}
