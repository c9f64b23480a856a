use super::*;
use crate::image::tests::claiming;

/// The map is refused, having taken little more memory than its own text.
#[track_caller]
fn assert_rejected_in_bounded_memory(files: &Memory, expected: &str) {
    let mut message = String::new();
    let memory =
        allocation_counter::measure(|| message = read_map(files, "maps/a.tmx").unwrap_err().to_string());
    assert!(message.contains(expected) && memory.bytes_max < 20 << 20, "{message:.300}: {memory:?}");
}

#[test]
fn layers_that_add_up_to_too_many_cells_are_not_unpacked() {
    let large = format_base64_layer("zlib", &compress_zlib(&vec![0; 16 << 20])).replace("\"2\"", "\"2048\"");
    assert_rejected_in_bounded_memory(
        &create_source(&format_map(&large.repeat(17))),
        "more than 67108864 cells",
    );
    let astride = r#"<chunk x="15" y="15" width="2" height="2">1</chunk>"#.repeat(65_537);
    assert_rejected_in_bounded_memory(
        &create_source(&format_map(&format_csv_layer(&astride))),
        "more than 67108864 cells",
    );
}

#[test]
fn a_template_counts_once_for_each_use() {
    let objects = r#"<object template="b.tx"/>"#.repeat(2000);
    let mut files = create_source(&format_map(&format!("<objectgroup>{objects}</objectgroup>")));
    let template = |points: usize| {
        format!(r#"<template><object><polygon points="{}"/></object></template>"#, "0,0 ".repeat(points))
    };
    files.insert("maps/b.tx", template(100_000).as_bytes());
    assert_rejected_in_bounded_memory(&files, "more than 512 MiB");
    files.insert("maps/b.tx", template(10).as_bytes());
    assert_eq!(read_map(&files, "maps/a.tmx").unwrap().objects().count(), 2000);
}

#[test]
fn many_small_things_add_up() {
    let attributes: String = (0..100).map(|index| format!(" a{index}=\"\"")).collect();
    for (body, expected) in [
        ("<object/>".repeat(1_100_000), "more than 512 MiB"),
        ("<objectgroup/>".repeat(4097), "more than 4096 layers"),
        (TILESET_REFERENCE.repeat(4096), "4096 tilesets"),
        (format!("<group{attributes}/>"), "more than 64 attributes"),
    ] {
        assert_rejected_in_bounded_memory(&create_source(&format_map(&body)), expected);
    }
}

#[test]
fn a_groups_properties_count_for_everything_in_it() {
    let property =
        format!(r#"<properties><property name="a" value="{}"/></properties>"#, "a".repeat(1 << 20));
    assert_rejected_in_bounded_memory(
        &create_source(&format_map(&format!("<group>{property}{}</group>", "<group/>".repeat(600)))),
        "512 MiB",
    );
}

#[test]
fn images_are_measured_before_any_is_decoded() {
    let image = r#"<image source="large.png"/>"#;
    for (body, expected) in [
        (
            format!(r#"<tileset firstgid="9" tilewidth="4" tileheight="4">{image}</tileset>"#),
            "more than 1048576 tiles",
        ),
        (format!("<imagelayer>{image}</imagelayer>").repeat(9), "pixels in total"),
    ] {
        let mut files = create_source(&format_map(&body));
        files.insert("maps/large.png", claiming(8192, 8192));
        assert_rejected_in_bounded_memory(&files, expected);
    }
}

#[test]
fn ten_times_the_cells_and_objects_take_ten_times_the_memory() {
    // Lists grow by doubling, so a peak is only roughly in proportion.
    let [usual, tenfold] = [64, 640].map(|rows| {
        let cells = format_csv_layer(&"1,2,3,4,".repeat(16 * rows))
            .replace("height=\"2\"", &format!("height=\"{rows}\""));
        let objects = r#"<object gid="1" name="pot" x="3"/>"#.repeat(rows * 4);
        let files = create_source(&format_map(&format!(
            "{}<objectgroup>{objects}</objectgroup>",
            cells.replace("\"2\"", "\"64\"")
        )));
        allocation_counter::measure(|| drop(read_map(&files, "maps/a.tmx").unwrap()))
    });
    assert!(
        tenfold.bytes_max < 15 * usual.bytes_max && tenfold.count_total < 11 * usual.count_total,
        "{usual:?} {tenfold:?}"
    );
}
