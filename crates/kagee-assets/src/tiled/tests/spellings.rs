//! What the format allows, and what other programs write, that Tiled itself no longer does.

use super::*;
use kagee_data::Color;

#[test]
fn properties_have_the_formats_defaults_and_tileds_spellings() {
    let cases = [
        (r#"type="int""#, Property::Int(0)),
        (r#"type="int" value="3.0""#, Property::Int(3)),
        (r#"type="float" value="""#, Property::Float(0.0)),
        (r#"type="bool" value="True""#, Property::Bool(true)),
        (r#"type="bool" value="0""#, Property::Bool(false)),
        (r##"type="color" value="#F80""##, Property::Color(Color::srgb(255, 136, 0))),
        (r#"type="file" value="""#, Property::File(String::new())),
        (r#"type="future" value="1.0""#, Property::Text("1.0".into())),
    ];
    for (attributes, expected) in cases {
        let map =
            read_body(&format!(r#"<properties><property name="a" {attributes}/></properties>"#)).unwrap();
        assert_eq!(map.properties["a"], expected, "{attributes}");
    }
    let map = read_body("<properties><property name=\"a\">one\r\ntwo</property></properties>").unwrap();
    assert_eq!(map.properties["a"], Property::Text("one\ntwo".into()));
}

#[test]
fn rows_of_cells_need_no_comma_and_are_never_run_together() {
    let clean = list_placed_tiles(&read_body(&format_csv_layer("1,2,3,4")).unwrap());
    for rows in ["1,2\n3,4", " 1, 2,\r\n 3, 4,\r\n", "1.0,2.0,3.0,4.0"] {
        assert_eq!(list_placed_tiles(&read_body(&format_csv_layer(rows)).unwrap()), clean, "{rows}");
    }
    assert!(read_body(&format_csv_layer("1,1,1,1 1")).unwrap_err().to_string().contains("more cells"));
}

#[test]
fn an_old_image_layers_position_is_its_offset() {
    let layer = r##"<imagelayer x="3" y="4" tintcolor="#F00"><image source="../art/sheet.PNG" trans=""/></imagelayer>"##;
    let map = read_body(layer).unwrap();
    assert_eq!(
        (map.layers()[0].offset, map.layers()[0].tint.to_srgba()),
        (Vec2::new(3.0, 4.0), [255, 0, 0, 255])
    );
}

#[test]
fn a_tile_object_inherits_its_tiles_class_wherever_its_template_numbers_from() {
    let objects = r#"<objectgroup color="red"><object gid="2"/><object gid="2" class="vase"/>
        <object template="b.tx"/><object><polygon points=" 0,0  1,2 "/></object></objectgroup>"#;
    let mut files = create_source(&format_map(objects));
    files.insert("art/絵 1.tsx", TILESET.replace("id=\"1\"", "id=\"1\" type=\"pot\"").as_bytes());
    let template =
        format!(r#"<template>{}<object gid="11"/></template>"#, TILESET_REFERENCE.replace("\"1\"", "\"10\""));
    files.insert("maps/b.tx", template.as_bytes());
    let map = read_map(&files, "maps/a.tmx").unwrap();
    assert_eq!(Vec::from_iter(map.objects().map(|object| &object.class)), ["pot", "vase", "pot", ""]);
    assert_eq!(map.objects().last().unwrap().figure, Figure::Polygon(vec![Vec2::ZERO, Vec2::new(1.0, 2.0)]));
}

#[test]
fn what_only_the_editor_uses_cannot_stop_a_map() {
    let set = TILESET_REFERENCE.replace("/>", "> <!-- old --> <properties/>\n</tileset>");
    let mut files = create_source(&format!(
        "{MAP_START_TAG}{set}<unknown><layer/></unknown>{}</map>",
        format_csv_layer("1,2,3,4")
    ));
    let wang = r#"<wangsets><wangset><wangtile tileid="0" wangid="0x10101010"/></wangset></wangsets><tile "#;
    files.insert("art/絵 1.tsx", TILESET.replace("<tile ", wang).as_bytes());
    assert_eq!(list_placed_tiles(&read_map(&files, "maps/a.tmx").unwrap()).len(), 4);
}

#[test]
fn a_bad_attribute_in_an_embedded_tileset_is_not_blamed_on_its_source() {
    let set = TILESET.replace("name=", "firstgid=\"9\" name=").replace("id=\"1\"", "id=\"one\"");
    let message = read_body(&set).unwrap_err().to_string();
    assert!(message.starts_with("maps/a.tmx: line 5: `id` must be an unsigned 32-bit integer"), "{message}");
}
