//! Settings for the parts of a real model, from `parts` and from its glTF extras.

use crate::{CORNER, FRONT, create_model_scene};
use kagee::*;
use kagee_assets::{Memory, read_model};
use kagee_test_macros::requires;
use kagee_test_support::{create_unlit_material, get_data_path};

#[requires(shared_data)]
#[test]
fn part_visibility_selects_the_knights_sword_and_shield() {
    let knight = kagee_assets::load(get_data_path("packs/kaykit_adventurers/Knight.glb")).unwrap();
    let create_marker = |color| {
        Object::default()
            .material(create_unlit_material(color).texture(Image::from_fn(1, 1, |_, _| [255; 4])))
    };
    let armed = Object::actor()
        .receives(Receives::None)
        .animation("Idle")
        .part("*sword*", create_marker("#f00"))
        .part("*shield", create_marker("#f00"))
        .part("1H_Sword", create_marker("#0f0"))
        .part("Round_Shield", create_marker("#00f"));
    let count_marker_pixels = |object| {
        let rendered = create_model_scene(knight.clone(), object, CORNER).render_image();
        ["#f00", "#0f0", "#00f"].map(|color| rendered.count_color(color))
    };
    assert!(count_marker_pixels(armed.clone())[0] > 2000);
    let visible = |visible| Object::default().visible(visible);
    let chosen = (armed.part("*sword*", visible(false)).part("*shield", visible(false)))
        .part("1H_Sword", visible(true))
        .part("Round_Shield", visible(true));
    let [hidden_weapons, sword, shield] = count_marker_pixels(chosen);
    assert!(hidden_weapons == 0 && sword > 500 && shield > 500, "{hidden_weapons}, {sword}, {shield}");
}

#[requires(shared_data)]
#[test]
fn extras_hide_and_tint_nodes_unless_parts_override_them() {
    let directory = get_data_path("gltf/khronos/UnlitTest/glTF");
    let json = std::fs::read_to_string(directory.join("UnlitTest.gltf"))
        .unwrap()
        .replace(r#""Orange Object""#, r#""Orange Object", "extras": { "visible": 0, "hit_points": 3 }"#)
        .replace(r#""Blue Object""#, r#""Blue Object", "extras": { "color": [1.0, 0.0, 1.0] }"#);
    let mut files = Memory::default();
    files.insert("UnlitTest.bin", std::fs::read(directory.join("UnlitTest.bin")).unwrap());
    files.insert("a.gltf", json.into_bytes());
    let detect_colors = |object| {
        let rendered =
            create_model_scene(read_model(&files, "a.gltf").unwrap(), object, FRONT).render_image();
        ["#ff8000", "#0080ff", "#0000ff"].map(|color| rendered.count_color(color) > 0)
    };
    let object = Object::default().casts(Casts::None);
    assert_eq!(detect_colors(object.clone()), [false, false, true]);
    assert_eq!(detect_colors(object.part("Orange*", Object::default().visible(true))), [true, false, true]);
}
