use crate::image::tests::encode;
use crate::map::test_support::{assert_maps_equal, blend_pixel, compose_image, list_placed_tiles};
use crate::{Error, Folder, Kind, Memory, Source, read_image, read_map};
use glam::Vec2;
use image::{ImageFormat, Rgba, RgbaImage};
use kagee_data::Color;
use kagee_data::map::{Figure, Property, TileMap};
use kagee_test_macros::requires;
use kagee_test_support::get_data_path;
use serde_json::{Value, json};

fn iter_items(array: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    array.as_array().unwrap().iter()
}

fn parse_color(text: &Value) -> [u8; 4] {
    Color::hex(text.as_str().unwrap()).unwrap().to_srgba()
}

/// Draws the background colour, the IntGrid colours and the tiles that `level` lists.
fn compose_level(source: &dyn Source, project: &Value, level: &Value) -> RgbaImage {
    let get_integer = |value: &Value| value.as_i64().unwrap();
    let [width, height] = ["pxWid", "pxHei"].map(|key| get_integer(&level[key]) as u32);
    let mut canvas = RgbaImage::from_pixel(width, height, Rgba(parse_color(&level["__bgColor"])));
    for layer in iter_items(&level["layerInstances"]).rev().filter(|layer| layer["visible"] == true) {
        let (side, opacity) =
            (get_integer(&layer["__gridSize"]), layer["__opacity"].as_f64().unwrap() as f32);
        let offset = ["__pxTotalOffsetX", "__pxTotalOffsetY"].map(|key| get_integer(&layer[key]));
        let mut draw_square = |corner: [i64; 2], alpha: f32, get_color: &dyn Fn(i64, i64) -> [u8; 4]| {
            for (x, y) in (0..side * side).map(|index| (index % side, index / side)) {
                let position = [offset[0] + corner[0] + x, offset[1] + corner[1] + y];
                blend_pixel(&mut canvas, position, get_color(x, y), alpha * opacity);
            }
        };
        let Some(path) = layer["__tilesetRelPath"].as_str() else {
            let definition =
                iter_items(&project["defs"]["layers"]).find(|other| other["uid"] == layer["layerDefUid"]);
            let column_count = get_integer(&layer["__cWid"]);
            for (value, index) in iter_items(&layer["intGridCsv"]).zip(0..).filter(|(value, _)| **value != 0)
            {
                let entry =
                    iter_items(&definition.unwrap()["intGridValues"]).find(|entry| entry["value"] == *value);
                let color = parse_color(&entry.unwrap()["color"]);
                draw_square([index % column_count * side, index / column_count * side], 1.0, &|_, _| color);
            }
            continue;
        };
        let sheet = read_image(source, path).unwrap();
        for tile in iter_items(&layer["autoLayerTiles"]).chain(iter_items(&layer["gridTiles"])) {
            let [corner, origin] = ["px", "src"].map(|key| [0, 1].map(|axis| get_integer(&tile[key][axis])));
            let flip_bits = get_integer(&tile["f"]);
            let to_texel = |axis: usize, at: i64| {
                (origin[axis] + if flip_bits >> axis & 1 == 1 { side - 1 - at } else { at }) as u32
            };
            draw_square(corner, tile["a"].as_f64().unwrap() as f32, &|x, y| {
                sheet.pixel(to_texel(0, x), to_texel(1, y))
            });
        }
    }
    canvas
}

/// A layer instance of the definition `uid`, with `members` replacing the defaults.
fn create_layer(uid: usize, members: Value) -> Value {
    let mut layer = json!({
        "__identifier": (["Things", "Walls", "Floor"][uid]), "__type": (["Entities", "IntGrid", "Tiles"][uid]),
        "__cWid": 2, "__cHei": 2, "__gridSize": 8, "__opacity": 1, "__pxTotalOffsetX": 0, "__pxTotalOffsetY": 0,
        "__tilesetDefUid": (uid == 2).then_some(9), "__tilesetRelPath": (uid == 2).then_some("sheet.png"),
        "layerDefUid": uid, "visible": true, "intGridCsv": [], "autoLayerTiles": [], "gridTiles": [], "entityInstances": [],
    });
    layer.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    layer
}

fn create_level(name: &str, [x, y]: [i32; 2], layers: Value) -> Value {
    json!({ "identifier": name, "worldX": x, "worldY": y, "pxWid": 30, "pxHei": 20, "__bgColor": "#102030", "layerInstances": layers })
}

fn create_tile(position: [i32; 2]) -> Value {
    json!({ "px": position, "src": [1, 1], "f": 0, "a": 1 })
}

fn create_project(levels: Value) -> Value {
    let values = json!([{ "value": 1, "identifier": "stone", "color": "#ff0000" }, { "value": 5, "color": "#00ff00" }]);
    json!({
        "worldLayout": "Free", "bgColor": "#405060", "levels": levels,
        "defs": {
            "layers": [{ "uid": 0 }, { "uid": 1, "intGridValues": values }, { "uid": 2 }],
            "entities": [{ "uid": 7, "width": 8, "height": 8, "tileRenderMode": "FitInside" }],
            "tilesets": [{
                "uid": 9, "identifier": "Sheet", "relPath": "sheet.png", "pxWid": 20, "pxHei": 20,
                "tileGridSize": 8, "spacing": 2, "padding": 1,
                "enumTags": [{ "enumValueId": "Water", "tileIds": [1] }],
                "customData": [{ "tileId": 3, "data": "{\"role\": \"prop\"}" }],
            }],
        },
    })
}

fn create_source(project: &Value) -> Memory {
    let sheet = RgbaImage::from_fn(20, 20, |x, y| {
        Rgba([x as u8 * 12, y as u8 * 12, 0, [0, 128, 255][(x + 2 * y) as usize % 3]])
    });
    Memory::from_iter([
        ("a.ldtk".into(), project.to_string().into()),
        ("sheet.png".into(), encode(sheet, ImageFormat::Png)),
    ])
}

fn read_levels(levels: Value, path: &str) -> Result<TileMap, Error> {
    read_map(&create_source(&create_project(levels)), path)
}

#[requires(shared_data)]
#[test]
fn every_real_level_equals_the_tiles_that_its_file_lists() {
    let (directory, mut level_count) = (get_data_path("ldtk"), 0);
    let source = Folder::new(&directory);
    let read_json = |path: &str| serde_json::from_slice::<Value>(&source.read(path).unwrap()).unwrap();
    let names = directory.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    for name in names.filter(|name| name.ends_with(".ldtk")) {
        let (project, world) = (read_json(&name), read_map(&source, &name).unwrap());
        let mut tile_count = 0;
        for level in iter_items(&project["levels"]) {
            let level = level["externalRelPath"].as_str().map_or_else(|| level.clone(), read_json);
            let path = format!("{name}#{}", level["identifier"].as_str().unwrap());
            let mut map = read_map(&source, &path).unwrap();
            tile_count += list_placed_tiles(&map).len();
            if let Ok(index) = map.layer("Entities") {
                map.set_layer_visible(index, false).unwrap();
            }
            assert!(compose_image(&map) == compose_level(&source, &project, &level), "{path}");
            level_count += 1;
        }
        assert_eq!(list_placed_tiles(&world).len(), tile_count, "{name}");
    }
    assert!(level_count >= 12, "{level_count}");
}

#[test]
fn a_random_level_equals_the_tiles_that_it_lists() {
    for seed in 0..50 {
        let mut random = fastrand::Rng::with_seed(seed);
        let generate_tile = |_| {
            let position = [0; 2].map(|_| {
                random.i32(..).rem_euclid(3) * 8 + if random.u8(..30) == 0 { random.i32(-7..8) } else { 0 }
            });
            let (origin, alpha) =
                ([0; 2].map(|_| 1 + 10 * random.u8(..2)), if random.u8(..20) == 0 { 0.5 } else { 1.0 });
            json!({ "px": position, "src": origin, "f": random.u8(..4), "a": alpha })
        };
        let tiles = Vec::from_iter((0..30).map(generate_tile));
        let floor = create_layer(2, json!({ "gridTiles": tiles, "__pxTotalOffsetX": random.i8(-5..5) }));
        let values = [0; 4].map(|_| [0, 1, 5][random.usize(..3)]);
        let walls = create_layer(
            1,
            json!({ "intGridCsv": values, "__gridSize": random.u8(3..12), "__opacity": 0.5 }),
        );
        let project = create_project(json!([create_level("A", [64, -8], json!([walls, floor]))]));
        let source = create_source(&project);
        let actual = compose_image(&read_map(&source, "a.ldtk").unwrap());
        assert!(actual == compose_level(&source, &project, &project["levels"][0]), "seed {seed}");
    }
}

#[test]
fn the_levels_of_a_world_share_their_layers_and_one_can_be_named() {
    let layers = json!([
        create_layer(1, json!({ "intGridCsv": [0, 1, 5, 0] })),
        create_layer(2, json!({ "gridTiles": [create_tile([8, 0])] }))
    ]);
    let mut levels =
        json!([create_level("A", [-32, 0], layers.clone()), create_level("B", [16, 8], layers.clone())]);
    let map = read_levels(levels.clone(), "a.ldtk").unwrap();
    assert_eq!(
        Vec::from_iter(map.layers().iter().map(|layer| &layer.name)),
        ["Level backgrounds", "Floor", "Walls", "Level bounds"]
    );
    assert_eq!(
        (map.bounds(), map.background_color),
        ([Vec2::new(-32.0, 0.0), Vec2::new(46.0, 28.0)], Some(Color::srgb(0x40, 0x50, 0x60)))
    );
    let get_value = |cell: [i32; 2]| {
        map.tile(2, cell).map(|tile| &map.tiles()[tile.index() as usize]).map(|tile| (tile.id, &*tile.class))
    };
    assert_eq!([[-3, 0], [2, 2], [2, 1]].map(get_value), [Some((1, "stone")), Some((5, "")), None]);
    assert_eq!(map.object("B").unwrap().position(), Vec2::new(16.0, 8.0));
    assert_eq!(
        (&*map.tiles()[map.find_tile(1, 1).unwrap().index() as usize].class, Kind::of("a.LDTK#B")),
        ("Water", Some(Kind::Map))
    );
    assert!(map.tiles()[map.find_tile(1, 3).unwrap().index() as usize].keys.is_some());

    let expected = read_levels(json!([create_level("B", [0, 0], layers)]), "a.ldtk").unwrap();
    assert_maps_equal(&read_levels(levels.clone(), "a.ldtk#B").unwrap(), &expected, "a named level");
    assert!(
        read_levels(levels.clone(), "a.ldtk#C").unwrap_err().to_string().ends_with("its levels include A, B")
    );
    let mut project = create_project(json!([]));
    project["worlds"] = json!([{ "identifier": "Upper", "levels": [levels[0]] }, { "identifier": "Lower", "levels": [levels[1]] }]);
    assert_maps_equal(
        &read_map(&create_source(&project), "a.ldtk#Lower").unwrap(),
        &expected,
        "a named world",
    );
    levels[0]["worldDepth"] = 1.into();
    assert!(read_levels(levels, "a.ldtk").unwrap().notices[0].contains("level \"A\" is not at depth 0"));
}

#[test]
fn an_entity_is_an_object_with_its_fields() {
    let create_field = |name: &str, kind: &str, value: Value| json!({ "__identifier": name, "__type": kind, "__value": value });
    let entities = json!([
        { "__identifier": "Door", "iid": "d", "defUid": 7, "px": [10, 20], "__pivot": [0.5, 1], "width": 4, "height": 6, "fieldInstances": [] },
        {
            "__identifier": "Hero", "defUid": 7, "px": [16, 16], "__pivot": [0.5, 1], "width": 32, "height": 16,
            "__tile": { "tilesetUid": 9, "x": 1, "y": 1, "w": 8, "h": 8 },
            "fieldInstances": [
                create_field("speed", "Float", json!(2)),
                create_field("silhouette", "Color", json!("#FF0000")),
                create_field("doors", "Array<EntityRef>", json!([{ "entityIid": "d" }])),
                create_field("target", "Point", json!(null)),
            ],
        },
    ]);
    let level = create_level("A", [0, 0], json!([create_layer(0, json!({ "entityInstances": entities }))]));
    let mut map = read_levels(json!([level]), "a.ldtk").unwrap();
    let [door, hero] = ["Door", "Hero"].map(|name| map.object(name).unwrap());
    assert_eq!(
        (door.position(), &door.figure),
        (Vec2::new(8.0, 14.0), &Figure::Rectangle(Vec2::new(4.0, 6.0)))
    );
    assert_eq!((&hero.properties["speed"], hero.properties.get("target")), (&Property::Float(2.0), None));
    assert_eq!(hero.properties["doors"], Property::List(vec![Property::Object(door.id)]));
    let tile = list_placed_tiles(&map)[1];
    assert_eq!(
        (tile.bounds(), tile.base),
        ([Vec2::new(8.0, 0.0), Vec2::new(24.0, 16.0)], Some(Vec2::splat(16.0)))
    );
    assert_eq!(map.take_actors()[0].name, "Hero");
}

#[test]
fn a_background_image_is_cropped_and_scaled_and_may_be_missing() {
    let mut level = create_level("A", [0, 0], json!([]));
    level["bgRelPath"] = "sheet.png".into();
    level["__bgPos"] = json!({ "topLeftPx": [3, 0], "scale": [2, 2], "cropRect": [0, 5, 12, 10] });
    let map = read_levels(json!([level]), "a.ldtk").unwrap();
    let tile = list_placed_tiles(&map)[1];
    assert_eq!((tile.bounds(), tile.base), ([Vec2::new(3.0, 0.0), Vec2::new(27.0, 20.0)], None));
    assert_eq!(map.frames()[tile.frame as usize].corner.to_array(), [0, 5]);
    level["bgRelPath"] = "absent.png".into();
    assert!(read_levels(json!([level]), "a.ldtk").unwrap().notices[0].contains("cannot find absent.png"));
}

#[test]
fn invalid_input_names_the_file_and_the_location() {
    let create_with_layer = |uid, members| create_level("A", [0, 0], json!([create_layer(uid, members)]));
    let mut external = create_level("A", [0, 0], json!(null));
    external["externalRelPath"] = "//example.invalid/a.ldtkl".into();
    for (level, expected) in [
        (
            create_with_layer(1, json!({ "intGridCsv": [1] })),
            "level \"A\", layer \"Walls\": `intGridCsv` must have 2 × 2 values, got 1",
        ),
        (create_with_layer(2, json!({ "__gridSize": 0 })), "`__gridSize` must be from 1 to 16384, got 0"),
        (create_with_layer(2, json!({ "__gridSize": 1.5 })), "got 1.5 at line 1"),
        (
            create_with_layer(2, json!({ "gridTiles": [create_tile([i32::MAX, 0])] })),
            "must lie within 1000000 of 0",
        ),
        (external, "does not fetch"),
    ] {
        let message = read_levels(json!([level]), "a.ldtk").unwrap_err().to_string();
        assert!(message.starts_with("a.ldtk: ") && message.contains(expected), "{message}");
    }
}

#[test]
fn no_number_in_a_project_causes_a_panic() {
    let entity = json!({
        "__identifier": "E", "defUid": 7, "px": [1, 1], "__pivot": [0, 1], "width": 4, "fieldInstances": [],
        "__tile": { "tilesetUid": 9, "x": 1, "y": 1, "w": 8, "h": 8 },
    });
    let layers = json!([
        create_layer(0, json!({ "entityInstances": [entity] })),
        create_layer(1, json!({ "intGridCsv": [0, 1, 5, 0] })),
        create_layer(2, json!({ "gridTiles": [create_tile([8, 0])] })),
    ]);
    let project =
        create_project(json!([create_level("A", [0, 0], layers), create_level("B", [8, 8], json!([]))]));
    let (text, mut source, mut loaded_count) = (format!("{project:#}"), create_source(&project), 0);
    let tokens = Vec::from_iter(text.split_inclusive([' ', ',', '\n']));
    for index in
        (0..tokens.len()).filter(|&index| tokens[index].starts_with(|digit: char| digit.is_ascii_digit()))
    {
        let separator = &tokens[index][tokens[index].len() - 1..];
        for number in ["0", "-2147483648", "2147483647", "4294967295", "1e30"] {
            source.insert(
                "a.ldtk",
                [&tokens[..index], &[number, separator], &tokens[index + 1..]].concat().concat().as_bytes(),
            );
            let Ok(map) = read_map(&source, "a.ldtk") else { continue };
            assert!(
                list_placed_tiles(&map).iter().all(|tile| tile.corner.is_finite()),
                "token {index}: {number}"
            );
            loaded_count += 1;
        }
    }
    assert!(loaded_count > 100, "{loaded_count}");
}

#[test]
fn ten_times_the_levels_take_ten_times_the_memory() {
    let [base, tenfold] = [4, 40].map(|level_count| {
        let tiles = Vec::from_iter((0..256).map(|index| create_tile([index % 16 * 8, index / 16 * 8])));
        let layers = json!([create_layer(2, json!({ "gridTiles": tiles }))]);
        let levels = (0..level_count).map(|index| create_level("A", [index * 128, 0], layers.clone()));
        let source = create_source(&create_project(levels.collect()));
        allocation_counter::measure(|| assert_eq!(read_map(&source, "a.ldtk").unwrap().layers().len(), 3))
    });
    assert!(
        tenfold.bytes_max < 11 * base.bytes_max && tenfold.count_total < 11 * base.count_total,
        "{base:?} {tenfold:?}"
    );
}
