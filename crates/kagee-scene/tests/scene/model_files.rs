//! glTF and VRM files as other tools write them.

use kagee_test_support::{RenderedImage, TestScene, get_case_path, parse_color};
use serde_json::{Value, json};

/// The background of the cases that show one quad, 2 m across.
const BACKGROUND: &str = "#404040";
const LEFT_HALF: [f32; 3] = [-0.5, 0.0, 0.0];
const RIGHT_HALF: [f32; 3] = [0.5, 0.0, 0.0];

fn render_case(name: &str) -> RenderedImage {
    TestScene::open_case(&format!("{name}/scene.toml")).with_size([64, 64]).render_image()
}

/// A case whose `m.gltf` has been changed by `edit`, with `object_keys` appended to its scene.
fn open_edited_case(name: &str, object_keys: &str, edit: impl FnOnce(&mut Value)) -> TestScene {
    let read_text = |file: &str| std::fs::read_to_string(get_case_path(name).join(file)).unwrap();
    let mut model = serde_json::from_str(&read_text("m.gltf")).unwrap();
    edit(&mut model);
    let scene = format!("{}\n{object_keys}", read_text("scene.toml"));
    TestScene::from_text_and_files(&scene, &[("m.gltf", model.to_string().as_bytes())]).with_size([64, 64])
}

/// Gives `model` one clip, `a`, that takes `pointer` linearly through `keys` in a second.
fn set_pointer_clip<const N: usize>(model: &mut Value, pointer: &str, keys: [[f32; N]; 2]) {
    let mut append = |list: &str, item: Value| {
        let items = model[list].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    };
    let mut add_accessor = |numbers: &[f32], shape: String| {
        let bytes: String = numbers
            .iter()
            .flat_map(|number| number.to_le_bytes())
            .map(|byte| format!("%{byte:02x}"))
            .collect();
        let buffer = append("buffers", json!({ "uri": format!("data:,{bytes}") }));
        let view = append("bufferViews", json!({ "buffer": buffer, "byteLength": size_of_val(numbers) }));
        append("accessors", json!({ "bufferView": view, "componentType": 5126, "count": 2, "type": shape }))
    };
    let input = add_accessor(&[0.0, 1.0], "SCALAR".to_owned());
    let output = add_accessor(keys.as_flattened(), format!("VEC{N}"));
    let target =
        json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } });
    let channels = json!([{ "sampler": 0, "target": target }]);
    model["animations"] =
        json!([{ "name": "a", "channels": channels, "samplers": [{ "input": input, "output": output }] }]);
}

#[test]
fn a_games_own_extras_are_a_notice_and_the_model_is_drawn() {
    for key in ["role", "color", "layer"] {
        let case = TestScene::open_case(&format!("foreign-extras/{key}.gltf")).with_size([32, 32]);
        let expected = format!("node 0 \"Thing\": `{key}` in its extras is ignored");
        assert!(
            matches!(case.scene.notices(), [notice] if notice.contains(&expected)),
            "{:?}",
            case.scene.notices()
        );
        case.render_image().assert_color([0.0; 3], parse_color("#fff"));
    }
}

#[test]
fn a_pointer_moves_a_node() {
    let rendered = TestScene::open_case("gltf-pointer/scene.toml").with_time(0.5).render_image();
    rendered.assert_color([-0.05, 0.0, 0.0], parse_color(BACKGROUND));
    rendered.assert_color([0.05, 0.0, 0.0], parse_color("#fff"));
}

#[test]
fn transmission_glass_shows_what_is_behind_it_and_is_still_visible() {
    let rendered = TestScene::open_case("transmission-opaque/scene.toml").render_image();
    let [red, green, blue, _] = rendered.sample_color([0.0; 3]);
    assert!(red > 240 && green < 130 && blue < 130, "the ball is {:?}", [red, green, blue]);
    let [pane, background] = [[0.42, 0.42, 0.0], [0.7, 0.42, 0.0]].map(|point| rendered.sample_color(point));
    assert!((5..60).contains(&pane[0].saturating_sub(background[0])), "{pane:?} over {background:?}");
}

#[test]
fn an_old_avatar_without_a_shade_texture_is_shaded_with_its_main_texture() {
    let rendered = render_case("vrm0-no-shade-texture");
    rendered.assert_color(LEFT_HALF, parse_color("#cc0000"));
    rendered.assert_color(RIGHT_HALF, parse_color("#0000cc"));
}

#[test]
fn an_expressions_emission_keeps_its_mask() {
    let rendered = render_case("vrm-emission-mask");
    rendered.assert_color(LEFT_HALF, parse_color("#f00"));
    rendered.assert_color(RIGHT_HALF, parse_color("#000"));
}

#[test]
fn a_clip_played_once_over_nothing_holds_its_last_pose() {
    let case =
        open_edited_case("vrm-cutout-alpha-bind", "animation = { clip = 'a', repeat = 'once' }", |model| {
            model["materials"][0]["alphaMode"] = "OPAQUE".into();
            set_pointer_clip(model, "/nodes/0/translation", [[0.0; 3], [1.0, 0.0, 0.0]]);
        });
    let rendered = case.with_time(5.0).render_image();
    rendered.assert_color(LEFT_HALF, parse_color(BACKGROUND));
    rendered.assert_color(RIGHT_HALF, parse_color("#f00"));
}

#[test]
fn a_sampler_without_mipmaps_keeps_atlas_cells_apart() {
    let rendered = TestScene::open_case("nearest-sampler-mipmaps/scene.toml").render_image();
    let background = rendered.image.pixel(0, 0);
    let tile_pixel_count = rendered.pixels().filter(|&pixel| pixel != background).count();
    assert!(tile_pixel_count > 200);
    assert_eq!(rendered.count_color("#0f0"), tile_pixel_count);
}

#[test]
fn an_expressions_alpha_reaches_a_cutout_material() {
    render_case("vrm-cutout-alpha-bind").assert_color([0.0; 3], parse_color("#f00"));
    for (own_alpha, bound_alpha, expected) in
        [(1.0, 0.4, BACKGROUND), (1.0, 0.6, "#f00"), (0.0, 0.4, BACKGROUND)]
    {
        let case = open_edited_case("vrm-cutout-alpha-bind", "", |model| {
            model["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] = json!(own_alpha);
            let happy = &mut model["extensions"]["VRMC_vrm"]["expressions"]["preset"]["happy"];
            happy["materialColorBinds"][0]["targetValue"][3] = json!(bound_alpha);
        });
        case.render_image().assert_color([0.0; 3], parse_color(expected));
    }
}

#[test]
fn a_uv_bind_blends_from_each_textures_own_transform() {
    // The emissive texture is red then green, at an offset of 0.5. The bind takes that offset to 0.25.
    let (green, red) = ("#0f0", "#f00");
    for (weight, expected) in [(0.0, [green, green, red, red]), (1.0, [red, green, green, red])] {
        let keys = format!("expressions = {{ happy = {weight} }}");
        let rendered = open_edited_case("vrm-idle-uv-bind", &keys, |_| {}).render_image();
        for (x, color) in [-0.75, -0.25, 0.25, 0.75].into_iter().zip(expected) {
            rendered.assert_color([x, 0.0, 0.0], parse_color(color));
        }
    }
}

#[test]
fn a_pointer_animates_a_base_colour_and_its_alpha() {
    for (alpha_mode, keys, expected) in [
        ("OPAQUE", [[1.0, 0.0, 0.0, 0.0], [1.0, 0.0, 1.0, 0.0]], "#ff00bc"),
        ("BLEND", [[1.0; 4], [1.0, 1.0, 1.0, 0.0]], "#c0c0c0"),
        ("MASK", [[1.0, 1.0, 1.0, 0.5], [0.0; 4]], BACKGROUND),
    ] {
        let case = open_edited_case("gltf-pointer", "", |model| {
            model["materials"][0]["alphaMode"] = alpha_mode.into();
            set_pointer_clip(model, "/materials/0/pbrMetallicRoughness/baseColorFactor", keys);
        });
        case.with_time(0.5).render_image().assert_color([0.0; 3], parse_color(expected));
    }
}

#[test]
fn an_expressions_emission_blooms() {
    let get_halo_red = |keys: &str| {
        let case = open_edited_case("vrm-emission-mask", keys, |_| {});
        case.render_image().sample_color([-1.1, 0.0, 0.0])[0]
    };
    assert!(get_halo_red("[atmosphere]\nbloom = true") > get_halo_red("") + 8);
}

#[test]
fn a_cutout_that_an_expression_reveals_casts_a_shadow() {
    let wall =
        "casts = 'high'\n[[object]]\nshape = 'quad'\nscale = 4\nposition = [0, 0, -2]\nrole = 'ground'";
    let [shown, hidden] = [1.0, 0.0].map(|alpha| {
        let case = open_edited_case("vrm-cutout-alpha-bind", wall, |model| {
            let happy = &mut model["extensions"]["VRMC_vrm"]["expressions"]["preset"]["happy"];
            happy["materialColorBinds"][0]["targetValue"][3] = json!(alpha);
        });
        // The sun slopes by 0.1, so the shadow shows for 0.2 m below the quad.
        case.render_image().sample_linear_green([0.0, -1.08, -2.0])
    });
    assert!(shown < 0.8 * hidden, "{shown} in the shadow, and {hidden} without it");
}

#[test]
fn a_pointer_scrolls_a_texture() {
    let case = open_edited_case("vrm-idle-uv-bind", "animation = 'a'", |model| {
        model["extensions"] = json!({});
        let base_color = json!({ "baseColorTexture": { "index": 1 } });
        model["materials"][0] =
            json!({ "pbrMetallicRoughness": base_color, "extensions": { "KHR_materials_unlit": {} } });
        let pointer =
            "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset";
        set_pointer_clip(model, pointer, [[0.0, 0.0], [1.0, 0.0]]);
    });
    let rendered = case.with_time(0.5).render_image();
    rendered.assert_color(LEFT_HALF, parse_color("#0f0"));
    rendered.assert_color(RIGHT_HALF, parse_color("#f00"));
}
