use super::*;
use serde_json::json;

const SCENE: &str = r##"# 村
[sun]
direction = [1.0, -1.0, 0.50] # from the left

# ---- Props
[[object]]
name = 'well'
model = "well.glb"
mirror = true
material = { color = "#fff" }

[[object]]
shape = "box"
[object.path]
points = [
    [0, 0, 0], # start
    [1, 0, 0],
]
"##;

fn object(index: usize) -> Place {
    Place::top("object").index(index)
}

fn set(place: Place, value: Value) -> Edit {
    Edit(place, Some(value))
}

fn edited(text: &str, edit: Edit) -> Document {
    let mut document = Document::new(text.as_bytes()).unwrap();
    assert!(document.apply(&[edit], false));
    assert_eq!(Document::new(document.text().as_bytes()).unwrap().tree(), document.tree());
    document
}

#[test]
fn an_edit_changes_only_its_own_text() {
    let points = object(1).key("path").key("points");
    for (edit, before, after) in [
        (set(Place::top("sun").key("direction"), json!([1, -2, 0.5])), "-1.0,", "-2,"),
        (
            set(object(0).key("material").key("glow"), number(0.1 + 0.2)),
            "\"#fff\" }",
            "\"#fff\", glow = 0.3 }",
        ),
        (set(object(0).key("mirror").key("blur"), json!(2)), "mirror = true", "mirror = { blur = 2 }"),
        (set(object(1).key("name"), json!("箱 \"1\"")), "\"box\"\n", "\"box\"\nname = '箱 \"1\"'\n"),
        (Edit(object(0).key("mirror"), None), "mirror = true\n", ""),
        (set(points, json!([[0, 0, 0], [1, 0, 4]])), "[1, 0, 0]", "[1, 0, 4]"),
        (
            set(Place::top("materials").key("skin").key("rim"), json!(true)),
            ",\n]\n",
            ",\n]\n\n[materials.skin]\nrim = true\n",
        ),
        (
            set(Place::top("lamp").index(0), json!({ "radius": 2 })),
            ",\n]\n",
            ",\n]\n\n[[lamp]]\nradius = 2\n",
        ),
        (
            set(object(2), json!({ "rim": { "width": 1 } })),
            ",\n]\n",
            ",\n]\n\n[[object]]\nrim = { width = 1 }\n",
        ),
    ] {
        assert_eq!(edited(SCENE, edit).text(), SCENE.replace(before, after));
    }
}

#[test]
fn removing_an_object_keeps_the_heading_above_it() {
    assert!(
        edited(SCENE, Edit(object(0), None)).text().contains("# ---- Props\n[[object]]\nshape = \"box\"")
    );
}

#[test]
fn the_byte_order_mark_and_each_line_ending_are_kept() {
    let styles: [fn(&str) -> String; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replacen('\n', "\r\n", 3),
        |text| text.replace('\n', "\r\n").trim_end().to_owned(),
    ];
    for edit in
        [set(object(0).key("scale"), json!(2)), set(Place::top("world").key("ambient"), json!("#111"))]
    {
        let plain = edited(SCENE, edit.clone());
        for style in styles {
            assert_eq!(edited(&style(SCENE), edit.clone()).text(), style(plain.text()));
        }
    }
}

#[test]
fn a_drag_is_undone_in_one_step() {
    let mut document = edited(SCENE, set(object(0).key("scale"), json!(2)));
    document.apply(&[set(object(0).key("scale"), json!(3))], true);
    document.retrace(false);
    assert!(document.text() == SCENE && document.is_saved() && document.history() == [false, true]);
    document.retrace(true);
    assert_eq!(document.tree()["object"][0]["scale"], 3);
}

#[test]
fn edits_follow_their_objects_through_changes_made_elsewhere() {
    let mut document = edited(SCENE, set(object(0).key("material").key("glow"), json!(2)));
    document.apply(&[Edit(object(1), None), set(object(1), json!({ "shape": "cone" }))], false);
    let theirs =
        SCENE.replace("# ---- Props\n", "[[object]] # new\nshape = \"quad\"\n\n").replace("#fff", "#f00");
    assert!(document.rebase(theirs.as_bytes()) && document.conflicts().is_empty());
    let objects = &document.tree()["object"];
    assert_eq!(objects[1]["material"], json!({ "color": "#f00", "glow": 2 }));
    assert_eq!(
        [&objects[0], &objects[2], &objects[3]],
        [&json!({ "shape": "quad" }), &json!({ "shape": "cone" }), &Value::Null]
    );
    assert!(document.text().contains("# new") && !document.is_saved());
}

#[test]
fn undo_restores_an_overridden_edit_and_keeps_other_external_changes() {
    let color = object(0).key("material").key("color");
    let mut document = edited(SCENE, set(color.clone(), json!("#00f")));
    let file_text = SCENE.replace("#fff", "#f00").replace("box", "cone");
    assert!(!document.rebase(b"[[broken"));
    assert!(document.rebase(file_text.as_bytes()));
    assert_eq!((document.text(), document.conflicts()), (&*file_text, &[color][..]));
    assert!(!document.is_saved());
    for expected in [&file_text.replace("#f00", "#00f"), &SCENE.replace("#fff", "#00f"), SCENE] {
        document.retrace(false);
        assert_eq!(document.text(), expected);
    }
}

#[test]
fn undo_restores_an_edited_object_that_the_file_removed() {
    let mut document = edited(SCENE, set(object(1).key("scale"), json!(2)));
    let expected = document.tree()["object"].clone();
    let truncated = &SCENE[..SCENE.rfind("[[object]]").unwrap()];
    document.rebase(truncated.replace("村", "town").as_bytes());
    assert_eq!(document.tree()["object"][1], Value::Null);
    document.retrace(false);
    assert!(document.tree()["object"] == expected && document.text().contains("town"));
    // The restored object is not duplicated when the file has it again.
    document.rebase(SCENE.as_bytes());
    assert_eq!(document.tree()["object"], expected);
}

#[test]
fn undo_restores_a_saved_edit_that_a_stale_editor_overwrote() {
    let mut document = edited(SCENE, set(object(1).key("scale"), json!(2)));
    let saved_text = document.text().to_owned();
    document.mark_saved();
    for file_text in [&saved_text, "", SCENE] {
        document.rebase(file_text.as_bytes());
        assert!(document.text() == file_text && document.is_saved());
    }
    document.retrace(false);
    assert!(document.text() == saved_text && !document.is_saved());
}

#[test]
fn edits_and_history_survive_truncation_at_every_byte() {
    for edit in [
        set(object(0).key("material").key("color"), json!("#00f")),
        set(object(1).key("scale"), json!(2)),
        set(object(2), json!({ "shape": "cone" })),
        Edit(object(0), None),
        Edit(Place::top("sun").key("direction"), None),
    ] {
        let mut document = edited(SCENE, edit);
        let expected = document.text().to_owned();
        for length in 0..SCENE.len() {
            document.rebase(&SCENE.as_bytes()[..length]);
            document.rebase(SCENE.as_bytes());
            assert_eq!((document.text(), document.conflicts()), (&*expected, &[][..]), "length {length}");
        }
        document.retrace(false);
        assert_eq!((document.text(), document.history()), (SCENE, [false, true]));
    }
}

#[test]
fn edits_before_and_during_a_truncation_are_replayed_on_the_changed_file() {
    let mut document = edited(SCENE, set(object(1).key("scale"), json!(2)));
    document.rebase(&SCENE.as_bytes()[..SCENE.rfind("[[object]]").unwrap()]);
    document.apply(&[set(object(0).key("scale"), json!(3))], false);
    document.rebase(SCENE.replace("#fff", "#f00").as_bytes());
    let objects = &document.tree()["object"];
    assert_eq!([&objects[0]["scale"], &objects[1]["scale"]], [3, 2]);
    assert_eq!(objects[0]["material"]["color"], "#f00");
}
