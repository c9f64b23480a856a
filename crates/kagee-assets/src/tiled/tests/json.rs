//! A JSON map equals the same map in XML.

use super::*;
use fastrand::Rng;
use kagee_data::Color;
use kagee_test_macros::requires;
use kagee_test_support::get_data_path;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

fn read_json(map: &Value) -> Result<TileMap, Error> {
    read_map(&create_source(&map.to_string()), "maps/a.tmx")
}

fn create_json_map(layers: Value) -> Value {
    json!({
        "orientation": "orthogonal", "width": 2, "height": 2, "tilewidth": 8, "tileheight": 8,
        "tilesets": [{ "firstgid": 1, "source": "../art/絵 1.tsx" }], "layers": layers,
    })
}

/// One element in both formats.
struct Element {
    xml: String,
    json: Value,
}

/// `attributes` are written to both formats. `json_members` are what JSON has in place of `xml_content`.
fn create_element(tag: &str, mut attributes: Value, xml_content: &str, json_members: Value) -> Element {
    let format_attribute = |(key, value): (&String, &Value)| match value {
        Value::String(text) => format!(" {key}=\"{}\"", quick_xml::escape::escape(text.as_str())),
        Value::Bool(flag) => format!(" {key}=\"{}\"", u8::from(*flag)),
        number => format!(" {key}=\"{number}\""),
    };
    let members = attributes.as_object_mut().unwrap();
    let xml =
        format!("<{tag}{}>{xml_content}</{tag}>", String::from_iter(members.iter().map(format_attribute)));
    members.extend(json_members.as_object().unwrap().clone());
    Element { xml, json: attributes }
}

fn generate_list(random: &mut Rng, mut generate: impl FnMut(&mut Rng) -> Element) -> (String, Vec<Value>) {
    (0..random.usize(1..4)).map(|_| generate(random)).map(|element| (element.xml, element.json)).unzip()
}

fn choose_text(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

fn generate_gid(random: &mut Rng) -> u32 {
    random.u32(1..=8) | random.u32(..8) << 29
}

fn generate_properties(random: &mut Rng) -> (String, Vec<Value>) {
    let (xml, json) = generate_list(random, |random| {
        let (name, kind, value) = match random.u8(..6) {
            0 => ("layer", "int", json!(random.i32(-2..3))),
            1 => ("speed", "float", json!(f64::from(random.i32(-9..9)) / 4.0)),
            2 => ("occluder", "bool", json!(random.bool())),
            3 => ("color", "color", json!(format!("#{:08x}", random.u32(..)))),
            4 => ("data", "file", json!("a b/絵.png")),
            _ => ("名前", "string", json!("<a> & \"b\"")),
        };
        create_element("property", json!({ "name": name, "type": kind, "value": value }), "", json!({}))
    });
    (format!("<properties>{xml}</properties>"), json)
}

fn generate_object(random: &mut Rng) -> Element {
    let mut attributes = json!({
        "id": random.u8(1..), "name": choose_text(random, &["", "pot"]), "type": choose_text(random, &["", "prop"]),
        "x": f64::from(random.i8(..)) / 2.0, "y": random.i8(..), "width": random.u8(..20), "height": random.u8(..20),
        "rotation": random.u8(..3) * 45, "visible": random.u8(..5) > 0,
    });
    let (shape, mut members) = match random.u8(..7) {
        0 => ("<ellipse/>", json!({ "ellipse": true })),
        1 => ("<point/>", json!({ "point": true })),
        2 => (
            r#"<polygon points="0,0 1.5,-2"/>"#,
            json!({ "polygon": [{ "x": 0, "y": 0 }, { "x": 1.5, "y": -2 }] }),
        ),
        3 => ("<text>a &amp;\nb</text>", json!({ "text": { "text": "a &\nb" } })),
        4 => ("", json!({})),
        _ => {
            attributes["gid"] = generate_gid(random).into();
            ("", json!({}))
        }
    };
    let properties = generate_properties(random);
    members["properties"] = properties.1.into();
    create_element("object", attributes, &(properties.0 + shape), members)
}

/// The content and members of a tile layer of 3 × 2 cells, or of one with chunks of that size.
fn generate_cells(random: &mut Rng, is_infinite: bool) -> (String, Value) {
    let is_csv = random.bool();
    let generate_data = |random: &mut Rng| {
        let gids = [0; 6].map(|_| if random.u8(..4) == 0 { 0 } else { generate_gid(random) });
        let base64 =
            base64::prelude::BASE64_STANDARD.encode(compress_zlib(&gids.map(u32::to_le_bytes).concat()));
        if is_csv {
            (gids.map(|gid| gid.to_string()).join(","), json!(gids))
        } else {
            (base64.clone(), json!(base64))
        }
    };
    let (content, members) = if is_infinite {
        let (xml, chunks) = generate_list(random, |random| {
            let (text, data) = generate_data(random);
            let rectangle =
                json!({ "x": random.i8(-30..30), "y": random.i8(-30..30), "width": 3, "height": 2 });
            create_element("chunk", rectangle, &text, json!({ "data": data }))
        });
        (xml, json!({ "chunks": chunks }))
    } else {
        let (text, data) = generate_data(random);
        (text, json!({ "data": data }))
    };
    let encoding = if is_csv {
        json!({ "encoding": "csv" })
    } else {
        json!({ "encoding": "base64", "compression": "zlib" })
    };
    let data = create_element("data", encoding, &content, members);
    (data.xml, data.json)
}

fn generate_layer(random: &mut Rng, is_infinite: bool, depth: u8) -> Element {
    let attributes = json!({
        "name": choose_text(random, &["Ground", "屋根"]), "class": choose_text(random, &["", "solid"]), "width": 3, "height": 2,
        "offsetx": random.i8(-9..9), "offsety": 0.5, "parallaxx": f64::from(random.u8(1..3)) / 2.0,
        "opacity": f64::from(random.u8(1..5)) / 4.0, "visible": random.u8(..6) > 0,
        "tintcolor": format!("#{:06x}", random.u32(..1 << 24)), "repeatx": random.bool(),
        "draworder": choose_text(random, &["topdown", "index"]),
    });
    let (tag, (content, mut members)) = match random.u8(..if depth < 2 { 5 } else { 4 }) {
        0 | 1 => ("layer", generate_cells(random, is_infinite)),
        2 => {
            let (xml, objects) = generate_list(random, generate_object);
            ("objectgroup", (xml, json!({ "objects": objects })))
        }
        3 => {
            let xml = r#"<image source="../art/sheet.PNG" trans="ff00ff"/>"#.to_owned();
            ("imagelayer", (xml, json!({ "image": "../art/sheet.PNG", "transparentcolor": "#ff00ff" })))
        }
        _ => {
            let (xml, layers) =
                generate_list(random, |random| generate_layer(random, is_infinite, depth + 1));
            ("group", (xml, json!({ "layers": layers })))
        }
    };
    let properties = generate_properties(random);
    members["properties"] = properties.1.into();
    members["type"] = (if tag == "layer" { "tilelayer" } else { tag }).into();
    create_element(tag, attributes, &(properties.0 + &content), members)
}

fn generate_tileset(random: &mut Rng) -> Element {
    let (shapes_xml, shapes) = generate_list(random, generate_object);
    let (frames_xml, frames) = generate_list(random, |random| {
        create_element("frame", json!({ "tileid": random.u8(..4), "duration": random.u8(..) }), "", json!({}))
    });
    let tile = create_element(
        "tile",
        json!({ "id": random.u8(..4), "type": "water" }),
        &format!("<objectgroup>{shapes_xml}</objectgroup><animation>{frames_xml}</animation>"),
        json!({ "objectgroup": { "objects": shapes }, "animation": frames }),
    );
    let attributes = json!({
        "firstgid": 5, "name": "embedded", "tilewidth": 6, "tileheight": 7, "margin": 1, "spacing": 1,
        "objectalignment": choose_text(random, &["unspecified", "center", "topright"]),
        "tilerendersize": choose_text(random, &["tile", "grid"]),
    });
    let xml = format!(r#"<tileoffset x="2" y="-1"/><image source="../art/sheet.PNG"/>{}"#, tile.xml);
    let members =
        json!({ "tileoffset": { "x": 2, "y": -1 }, "image": "../art/sheet.PNG", "tiles": [tile.json] });
    create_element("tileset", attributes, &xml, members)
}

#[test]
fn a_random_map_is_the_same_in_xml_and_json() {
    let mut tile_count = 0;
    for seed in 0..100 {
        let random = &mut Rng::with_seed(seed);
        let is_infinite = random.bool();
        let attributes = json!({
            "orientation": choose_text(random, &["orthogonal", "isometric", "staggered", "hexagonal", "oblique"]),
            "renderorder": choose_text(random, &["right-down", "left-up"]), "staggeraxis": choose_text(random, &["x", "y"]),
            "staggerindex": choose_text(random, &["odd", "even"]), "hexsidelength": random.u8(..6), "skewx": random.u8(..4),
            "width": 3, "height": 2, "tilewidth": random.u8(6..12), "tileheight": random.u8(6..12),
            "infinite": is_infinite, "parallaxoriginx": random.u8(..), "backgroundcolor": "#123456",
        });
        let (tileset, properties) = (generate_tileset(random), generate_properties(random));
        let layers = generate_list(random, |random| generate_layer(random, is_infinite, 0));
        let tilesets = json!([{ "firstgid": 1, "source": "../art/絵 1.tsx" }, tileset.json]);
        let xml = format!("{}{TILESET_REFERENCE}{}{}", properties.0, tileset.xml, layers.0);
        let members = json!({ "tilesets": tilesets, "layers": layers.1, "properties": properties.1 });
        let map = create_element("map", attributes, &xml, members);
        let expected = read_map(&create_source(&map.xml), "maps/a.tmx").unwrap();
        assert_maps_equal(&read_json(&map.json).unwrap(), &expected, &format!("seed {seed}"));
        tile_count += list_placed_tiles(&expected).len();
    }
    assert!(tile_count > 500, "{tile_count}");
}

#[test]
fn tilesets_and_templates_may_be_json_in_a_map_of_either_format() {
    let objects = r#"<objectgroup><object template="b.tj" x="5" y="9"/></objectgroup>"#;
    let mut source = create_source(&format_map(objects));
    let tileset = json!({ "type": "tileset", "tilewidth": 8.0, "tileheight": 8, "image": "sheet.PNG" });
    source.insert("art/b.tsj", format!("\u{feff}{tileset}").as_bytes());
    let template = json!({ "tileset": { "firstgid": 10, "source": "../art/b.tsj" }, "object": { "name": "pot", "gid": 12 } });
    source.insert("maps/b.tj", template.to_string().as_bytes());
    let map = read_map(&source, "maps/a.tmx").unwrap();
    let tile = list_placed_tiles(&map)[0];
    assert_eq!((map.object("pot").unwrap().position(), tile.frame), (Vec2::new(5.0, 9.0), 6));
}

#[test]
fn class_list_and_legacy_properties_are_read() {
    let mut map = create_json_map(json!([]));
    map["properties"] = json!([
        { "name": "a", "type": "class", "propertytype": "Chest", "value": { "gold": 3, "data": [0.5] } },
        { "name": "b", "type": "list", "value": [{ "type": "object", "value": 4 }] },
    ]);
    let members = [("gold", Property::Int(3)), ("data", Property::List(vec![Property::Float(0.5)]))];
    let properties = read_json(&map).unwrap().properties;
    assert_eq!(
        properties["a"],
        Property::Class("Chest".into(), members.map(|(name, value)| (name.into(), value)).into())
    );
    assert_eq!(properties["b"], Property::List(vec![Property::Object(4)]));
    map["tilesets"] = json!([{
        "firstgid": 1, "tilewidth": 8, "tileheight": 8, "image": "../art/sheet.PNG", "tiles": { "2": { "type": "ice" } },
        "tileproperties": { "2": { "glow": "#ff0000ff" } }, "tilepropertytypes": { "2": { "glow": "color" } },
    }]);
    let tile = read_json(&map).unwrap().tiles()[2].clone();
    assert_eq!((&*tile.class, &tile.properties["glow"]), ("ice", &Property::Color(Color::srgb(0, 0, 255))));
}

#[test]
fn errors_name_the_json_path_or_the_line() {
    let create_layer =
        |data: Value| json!({ "type": "tilelayer", "name": "L", "width": 2, "height": 2, "data": data });
    let oversized = json!({ "type": "tilelayer", "width": 100_000, "height": 100_000, "data": [1] });
    for (layer, expected) in [
        (
            json!({ "type": "group", "layers": [create_layer(json!([1]))] }),
            "$.layers[0].layers[0]: layer \"L\": it has fewer",
        ),
        (
            json!({ "type": "objectgroup", "objects": [{}, { "x": "a" }] }),
            "$.layers[0].objects[1]: `x` must be a number, got \"a\"",
        ),
        (json!({ "type": "imagelayer", "image": "//example.invalid/a.png" }), "does not fetch"),
        (json!({ "type": "tiles" }), "`type` must be one of tilelayer"),
        (create_layer(json!([1, -1, 0, 0])), "-1 is not a tile ID at line 1"),
        (create_layer(json!(null)), "`data` is missing"),
        (oversized, "more than 67108864 cells"),
    ] {
        let message = read_json(&create_json_map(json!([layer]))).unwrap_err().to_string();
        assert!(message.starts_with("maps/a.tmx: ") && message.contains(expected), "{message}");
    }
}

#[test]
fn a_million_json_cells_take_little_more_than_their_own_size() {
    let layer = json!({ "type": "tilelayer", "width": 1000, "height": 1000, "data": [7] });
    let text =
        create_json_map(json!([layer])).to_string().replace("[7]", &format!("[{}4]", "1,".repeat(999_999)));
    let (source, mut map) = (create_source(&text), None);
    let counts = allocation_counter::measure(|| map = Some(read_map(&source, "maps/a.tmx").unwrap()));
    assert_eq!(map.unwrap().tile(0, [999, 999]), Some(TileRef::new(3)));
    assert!(counts.bytes_current < 4_500_000 && counts.bytes_max < 12_000_000, "{counts:?}");
}

fn find_tmx_files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| find_tmx_files(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(
            path.extension().is_some_and(|extension| extension == "tmx").then(|| path.to_owned()),
        ),
    }
}

/// `tmxrasterizer` is installed with `tiled`.
#[requires(shared_data, tmxrasterizer)]
#[test]
fn every_real_map_equals_its_json_export() {
    // Tiled 1.8 rejects or drops these, as does a later version a class that is in no project file.
    const UNEXPORTED_FEATURES: [&str; 4] = ["\"oblique\"", "type=\"list\"", "<capsule", "type=\"class\""];
    let output_directory = tempfile::tempdir().unwrap();
    let (output_path, mut compared_count) = (output_directory.path().join("export.tmj"), 0);
    for path in find_tmx_files(&get_data_path("tiled").canonicalize().unwrap()) {
        let (expected, text) = (crate::load_map(&path).unwrap(), std::fs::read_to_string(&path).unwrap());
        if UNEXPORTED_FEATURES.iter().any(|feature| text.contains(feature)) {
            continue;
        }
        let mut command = std::process::Command::new("tiled");
        command
            .env("QT_QPA_PLATFORM", "offscreen")
            .args(["--export-map", "json"])
            .args([&path, &output_path]);
        let output = command.output().unwrap();
        assert!(output.status.success(), "{path:?}: {output:?}");
        assert_maps_equal(&crate::load_map(&output_path).unwrap(), &expected, &path.to_string_lossy());
        compared_count += 1;
    }
    assert!(compared_count >= 64, "{compared_count}");
}
