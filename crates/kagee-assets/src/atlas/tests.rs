use crate::image::tests::{claiming, encode};
use crate::{Error, Memory, read_sprite};
use glam::{IVec2, UVec2, Vec2};
use image::{ImageFormat, Rgba, RgbaImage};
use kagee_data::{Sheet, Sprite};
use serde_json::{Value, json};

/// `art/a.png` and `art/b.png` are 16 × 4. Each pixel's red and green are its x and y, and its blue is the page's index.
fn make_files(text: impl std::fmt::Display) -> Memory {
    let mut files = Memory::default();
    for (page, path) in (0..).zip(["art/a.png", "art/b.png"]) {
        let sheet = RgbaImage::from_fn(16, 4, |x, y| Rgba([x as u8, y as u8, page, 255]));
        files.insert(path, encode(sheet, ImageFormat::Png));
    }
    files.insert("art/a.JSON", format!("\u{feff}{text}").into_bytes());
    files
}

fn read_atlas(text: impl std::fmt::Display) -> Result<Sprite, Error> {
    read_sprite(&make_files(text), "art/a.JSON")
}

/// The frame of one pixel in column `x`.
fn make_frame(x: usize) -> Value {
    json!({ "frame": { "x": x, "y": 0.0, "w": 1, "h": 1 }, "duration": 10 * x })
}

/// A hash of frames in successive columns.
fn make_hash(names: &[&str]) -> Value {
    names.iter().enumerate().map(|(x, name)| (*name, make_frame(x))).collect()
}

fn make_array(names: &[&str]) -> Value {
    let make_item = |(x, name)| {
        let mut frame = make_frame(x);
        frame["filename"] = json!(name);
        frame
    };
    names.iter().enumerate().map(make_item).collect()
}

fn read_aseprite_sheet(names: &[&str], tags: &[(&str, usize, usize)]) -> Sprite {
    let tags: Value =
        tags.iter().map(|(name, from, to)| json!({ "name": name, "from": from, "to": to })).collect();
    read_atlas(json!({ "frames": make_hash(names), "meta": { "frameTags": tags } })).unwrap()
}

fn get_first_pixel(sprite: &Sprite, frame_index: usize) -> [u8; 4] {
    let frame = &sprite.frames[frame_index];
    frame.image.pixel(frame.corner.x, frame.corner.y)
}

/// The sheet column that each frame of the tag shows, or −1 for a transparent frame.
#[track_caller]
fn list_columns(sprite: &Sprite, tag_name: &str) -> Vec<i32> {
    let tag = sprite.tags.iter().find(|tag| tag.name == tag_name).expect(tag_name);
    let pixels = tag.frames.iter().map(|&frame| get_first_pixel(sprite, frame));
    pixels.map(|pixel| if pixel[3] == 0 { -1 } else { pixel[0].into() }).collect()
}

#[test]
fn every_layout_gives_the_same_named_frames_and_numbered_tags() {
    let names = ["walk_10.png", "idle.png", "walk_2.png", "walk_1.png"];
    for layout in [
        json!({ "frames": make_hash(&names), "meta": { "image": "a.png", "scale": "1" } }),
        json!({ "frames": make_array(&names), "meta": null }),
        json!({ "textures": [{ "image": "a.png", "scale": 1, "frames": make_array(&names) }] }),
    ] {
        let sprite = read_atlas(layout).unwrap();
        assert_eq!(sprite.frame_names, names);
        assert_eq!((sprite.tags.len(), list_columns(&sprite, "walk")), (1, vec![3, 2, 0]));
        assert_eq!([sprite.find_frame("idle"), sprite.find_frame("walk_2.png")], [Ok(1), Ok(2)]);
    }
}

#[test]
fn tags_span_the_pages_of_a_phaser_atlas_and_of_a_multipack() {
    let [first, second] = [["run_0", "run_2"], ["run_1", "run_3"]].map(|names| make_hash(&names));
    let phaser = json!({ "textures": [{ "image": "a.png", "frames": first }, { "image": "b.png", "frames": second }] });
    let related = json!(["a.JSON", "pages/b.json"]);
    let mut multipack = make_files(json!({ "frames": first, "meta": { "related_multi_packs": related } }));
    let second_page =
        json!({ "frames": second, "meta": { "image": "../b.png", "related_multi_packs": ["../a.JSON"] } });
    multipack.insert("art/pages/b.json", second_page.to_string().into_bytes());
    for sprite in [read_atlas(phaser), read_sprite(&multipack, "art/a.JSON")].map(Result::unwrap) {
        let pages = sprite.tags[0].frames.iter().map(|&frame| get_first_pixel(&sprite, frame)[2]);
        assert_eq!(
            (pages.collect::<Vec<_>>(), list_columns(&sprite, "run")),
            (vec![0, 1, 0, 1], vec![0, 0, 1, 1])
        );
    }
}

#[test]
fn listed_animations_win_over_numbered_names_and_skip_unknown_frames() {
    let animations = json!({ "walk": ["walk_1", "walk_9", "walk_0", "walk_1"] });
    let sprite =
        read_atlas(json!({ "frames": make_hash(&["walk_0", "walk_1"]), "animations": animations })).unwrap();
    assert_eq!((sprite.tags.len(), list_columns(&sprite, "walk")), (1, vec![1, 0, 1]));
    assert_eq!(sprite.notices, ["art/a.JSON: the animation \"walk\" skips \"walk_9\", which is not a frame"]);
}

#[test]
fn a_pivot_counts_from_the_top_and_an_anchor_wins_over_it() {
    let mut frames = make_hash(&["a", "b", "c"]);
    frames["a"]["pivot"] = json!({ "x": 0.25, "y": 1 });
    frames["b"]["pivot"] = json!({ "x": 0.25, "y": 1 });
    frames["b"]["anchor"] = json!({ "x": 1, "y": 0.25 });
    let sprite = read_atlas(json!({ "frames": frames })).unwrap();
    let pivots: Vec<_> = sprite.frames.iter().map(|frame| frame.pivot).collect();
    assert_eq!(pivots, [Some(Vec2::new(0.25, 0.0)), Some(Vec2::new(1.0, 0.75)), None]);
}

#[test]
fn a_sheet_adds_tags_to_an_atlas_by_name_or_index() {
    let sprite = read_atlas(json!({ "frames": make_hash(&["hit.png", "run_10.png", "run_9.png"]) })).unwrap();
    let tags = json!({ "run": [0, 1], "combo": { "frames": ["run_*", "hit"], "fps": 4 } });
    let sheet: Sheet = serde_json::from_value(json!({ "tags": tags })).unwrap();
    let tagged = sheet.cut_sprite(&sprite).unwrap();
    assert_eq!([list_columns(&tagged, "run"), list_columns(&tagged, "combo")], [vec![0, 1], vec![2, 1, 0]]);
    let model = tagged.into_model().unwrap();
    let durations = ["combo", "run"].map(|name| model.clips[model.clip(name).unwrap()].duration);
    // At the sheet's default rate, the frames keep their own durations.
    assert!(durations[0] == 0.75 && (durations[1] - 0.01).abs() < 1e-3, "{durations:?}");
}

#[test]
fn a_hash_keeps_its_order_and_tags_their_directions() {
    let directions = ["forward", "reverse", "pingpong", "pingpong_reverse"];
    let tags = directions.map(|name| json!({ "name": name, "from": 0, "to": 3, "direction": name }));
    let sprite =
        read_atlas(json!({ "frames": make_hash(&["9", "10", "b", "a"]), "meta": { "frameTags": tags } }))
            .unwrap();
    let found: Vec<_> = sprite.frames.iter().map(|frame| (frame.corner.x, frame.duration)).collect();
    assert_eq!(found, [(0, 0.0), (1, 0.01), (2, 0.02), (3, 0.03)]);
    let frames: Vec<_> = sprite.tags.iter().map(|tag| &tag.frames[..]).collect();
    assert_eq!(frames, [&[0, 1, 2, 3][..], &[3, 2, 1, 0], &[0, 1, 2, 3, 2, 1], &[3, 2, 1, 0, 1, 2]]);
}

#[test]
fn a_hash_keeps_frames_whose_names_repeat() {
    let sprite =
        read_atlas(format!(r#"{{ "frames": {{ "a": {}, "a": {} }} }}"#, make_frame(3), make_frame(5)));
    assert_eq!(Vec::from_iter(sprite.unwrap().frames.iter().map(|frame| frame.corner.x)), [3, 5]);
}

#[test]
fn a_tag_counts_the_frames_of_its_own_sprite() {
    let names = ["hero 0.ase", "hero 1.ase", "hero 2.ase", "slime 0.ase", "slime 1.ase"];
    let by_title = read_aseprite_sheet(&names, &[("slime-walk", 0, 1)]);
    assert_eq!(
        (list_columns(&by_title, "slime-walk"), list_columns(&by_title, "hero")),
        (vec![3, 4], vec![0, 1, 2])
    );
    let by_order = read_aseprite_sheet(&names, &[("walk", 0, 1), ("hit", 2, 2), ("walk", 0, 1)]);
    let columns = ["walk", "hit", "slime-walk"].map(|name| list_columns(&by_order, name));
    assert_eq!(columns, [vec![0, 1], vec![2], vec![3, 4]]);
    assert!(by_title.notices.is_empty() && by_order.notices.is_empty());
    assert!(read_aseprite_sheet(&names, &[("walk", 0, 1)]).notices[0].contains("--tagname-format"));
}

#[test]
fn tags_survive_each_export_option_and_naming() {
    let tags = [("idle", 1, 1), ("walk", 2, 4)];
    for (option, names, expected) in [
        ("default", &["a 0.ase", "a 1.ase", "a 2.ase", "a 3.ase", "a 4.ase"][..], [vec![1], vec![2, 3, 4]]),
        (
            "split tags",
            &["a #idle.ase", "a #walk 0.ase", "a #walk 1.ase", "a #walk 2.ase"],
            [vec![0], vec![1, 2, 3]],
        ),
        ("ignore empty", &["a 1.ase", "a 2.ase", "a 4.ase"], [vec![0], vec![1, -1, 2]]),
        ("sorted keys", &["a 4.ase", "a 3.ase", "a 2.ase", "a 1.ase", "a 0.ase"], [vec![3], vec![2, 1, 0]]),
        ("{frame1}", &["a 1.ase", "a 2.ase", "a 3.ase", "a 4.ase", "a 5.ase"], [vec![1], vec![2, 3, 4]]),
        ("{frame}", &["0", "1", "2", "3", "4"], [vec![1], vec![2, 3, 4]]),
        (
            "{tag} {tagframe}.png",
            &[" 0.png", "idle 0.png", "walk 0.png", "walk 1.png", "walk 2.png"],
            [vec![1], vec![2, 3, 4]],
        ),
        ("split tags, {tag}_{frame}", &["idle_0", "walk_0", "walk_1", "walk_2"], [vec![0], vec![1, 2, 3]]),
    ] {
        let sprite = read_aseprite_sheet(names, &tags);
        assert_eq!(tags.map(|tag| list_columns(&sprite, tag.0)), expected, "{option}");
        assert_eq!(sprite.notices, [""; 0], "{option}");
    }
    let one_tag = read_aseprite_sheet(&["a #walk 0.ase", "a #walk 1.ase", "a #walk 2.ase"], &tags);
    assert_eq!((one_tag.tags.len(), list_columns(&one_tag, "walk")), (1, vec![0, 1, 2]));
}

#[test]
fn split_layers_are_merged_by_blend_mode_and_z_index_and_keep_tags_of_their_own() {
    let names = ["a (Body) 0.ase", "a (Body) 1.ase", "a (Hat (red)) 0.ase", "a (Hat (red)) 1.ase"];
    let hat = json!({ "name": "Hat (red)", "blendMode": "addition", "cels": [{ "frame": 0, "zIndex": -1 }] });
    let meta =
        json!({ "frameTags": [{ "name": "walk", "from": 0, "to": 1 }], "layers": [{ "name": "Body" }, hat] });
    let sprite = read_atlas(json!({ "frames": make_hash(&names), "meta": meta })).unwrap();
    let columns = ["walk", "all", "walk (Body)", "walk (Hat (red))"].map(|name| list_columns(&sprite, name));
    assert_eq!(columns, [[0, 1 + 3], [0, 1 + 3], [0, 1], [2, 3]]);
}

#[test]
fn a_tag_past_the_last_frame_stops_there_with_a_notice() {
    let sprite = read_aseprite_sheet(&["a 0.ase", "a 1.ase"], &[("run", 1, 5), ("jump", 7, 9)]);
    assert_eq!((sprite.tags.len(), list_columns(&sprite, "run"), sprite.notices.len()), (1, vec![1], 2));
}

#[test]
fn a_packed_frame_is_set_upright_at_its_offset() {
    let frame = json!({
        "frame": { "x": 1, "y": 1, "w": 2, "h": 3 }, "rotated": true,
        "spriteSourceSize": { "x": 5, "y": 6, "w": 2, "h": 3 }, "sourceSize": { "w": 16, "h": 20 },
    });
    let meta = json!({ "image": "C:\\Users\\artist\\a.png" });
    let frame = read_atlas(json!({ "frames": [frame], "meta": meta })).unwrap().frames.remove(0);
    assert_eq!(
        (frame.size, frame.offset, frame.whole),
        (UVec2::new(2, 3), IVec2::new(5, 6), UVec2::new(16, 20))
    );
    assert_eq!([frame.image.pixel(0, 0), frame.image.pixel(1, 2)], [[3, 1, 0, 255], [1, 2, 0, 255]]);
}

#[test]
fn inner_padding_and_a_grid_cells_position_are_removed() {
    let frame = json!({
        "frame": { "x": 4, "y": 0, "w": 4, "h": 4 },
        "spriteSourceSize": { "x": 8, "y": 2, "w": 2, "h": 2 }, "sourceSize": { "w": 2, "h": 2 },
    });
    let frame = read_atlas(json!({ "frames": [frame] })).unwrap().frames.remove(0);
    assert_eq!((frame.corner, frame.size, frame.offset), (UVec2::new(5, 1), UVec2::splat(2), IVec2::ZERO));
}

#[test]
fn a_slices_key_holds_until_the_next() {
    let make_key = |frame, w| json!({ "frame": frame, "bounds": { "x": 1, "y": 2, "w": w, "h": w }, "pivot": { "x": 3, "y": 4 } });
    let meta = json!({ "slices": [{ "name": "hit", "keys": [make_key(1, 5), make_key(3, 0)] }, { "name": "keyless" }] });
    let sprite = read_atlas(json!({ "frames": ([0, 1, 2, 3].map(make_frame)), "meta": meta })).unwrap();
    let pivots = [0, 1, 2, 3].map(|frame| sprite.slice("hit", frame).unwrap().and_then(|key| key.pivot));
    assert_eq!(pivots, [None, Some(IVec2::new(3, 4)), Some(IVec2::new(3, 4)), None]);
    assert!(sprite.slice("hurt", 0).unwrap_err().to_string().contains("the names are: hit"));
}

#[test]
fn an_invalid_atlas_is_rejected_with_the_cause_and_its_location() {
    let frames = json!([make_frame(0)]);
    let make_rectangle = |x: i32, w: i64| json!({ "x": x, "y": 0, "w": w, "h": 1 });
    for (atlas, expected) in [
        (json!({ "asset": {} }), "it is a glTF model, not an atlas"),
        (json!({ "layers": [], "tilesets": [] }), "it is a map, not an atlas"),
        (json!({ "frames": [] }), "`frames` must list"),
        (
            json!({ "frames": { "a": make_frame(16) } }),
            "frame 0 \"a\": `frame` must be inside its sheet (16 × 4)",
        ),
        (json!({ "frames": [{ "frame": make_rectangle(-1, 1) }] }), "must be inside its sheet"),
        (json!({ "frames": [{ "frame": make_rectangle(0, -1) }] }), "got -1 at line 1 column"),
        (
            json!({ "frames": [{ "frame": { "x": 0, "y": 0, "width": 1, "height": 1 } }] }),
            "missing field `w` at line 1",
        ),
        (
            json!({ "frames": [{ "frame": make_rectangle(0, 1), "sourceSize": make_rectangle(0, 1 << 20) }] }),
            "within 32768",
        ),
        (json!({ "frames": frames, "meta": { "image": "../b.png" } }), "find b.png, which art/a.JSON needs"),
        (
            json!({ "frames": frames, "meta": { "related_multi_packs": ["c.json"] } }),
            "find art/c.json, which art/a.JSON",
        ),
        (
            json!({ "frames": frames, "meta": { "related_multi_packs": ["https://example.invalid/a"] } }),
            "does not fetch",
        ),
    ] {
        let message = read_atlas(atlas).unwrap_err().to_string();
        assert!(message.contains(expected) && message.contains("art/a.JSON"), "{message}");
    }
}

#[test]
fn an_atlas_past_a_limit_is_rejected_before_any_image_is_decoded() {
    let page = |image: String| json!({ "image": image, "frames": [make_frame(0)] });
    let large_frame = json!({ "frame": { "x": 0, "y": 0, "w": 8192, "h": 8192 } });
    for (atlas, expected) in [
        (json!({ "frames": vec![make_frame(0); Sprite::MAX_FRAMES + 1] }), "more than 65536 frames"),
        (json!({ "frames": vec![large_frame; 3] }), "more than 134217728 pixels in its frames"),
        (json!({ "textures": vec![page("0.png".into()); 1025] }), "more than 1024 pages"),
        (
            json!({ "textures": Value::from_iter((0..9).map(|index| page(format!("{index}.png")))) }),
            "its images total more than",
        ),
    ] {
        let mut files = make_files(atlas);
        (0..9).for_each(|index| files.insert(&format!("art/{index}.png"), claiming(8192, 8192)));
        let message = read_sprite(&files, "art/a.JSON").unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn ten_times_the_frames_take_ten_times_the_allocations() {
    let [usual, tenfold] = [500, 5000].map(|count| {
        let frames: Value =
            (0..count).map(|index| (format!("clip{}x_{index}", index / 10), make_frame(0))).collect();
        let files = make_files(json!({ "frames": frames }));
        allocation_counter::measure(|| {
            assert_eq!(read_sprite(&files, "art/a.JSON").unwrap().tags.len(), count / 10)
        })
    });
    assert!(tenfold.count_total < 11 * usual.count_total && tenfold.bytes_total < 20 * usual.bytes_total);
}
