use crate::{files, read};
use kagee_assets::Source;
use kagee_scene::Scene;

/// Asserts that `text` has exactly these problems: each a line, and words of its message or help.
#[track_caller]
pub fn refused(text: &str, expected: &[(usize, &str)]) {
    let problems = read(text).err().expect("the scene should be refused");
    assert_eq!(problems.list().len(), expected.len(), "{problems}");
    for (problem, (line, words)) in problems.list().iter().zip(expected) {
        let said = format!("{} {}", problem.message, problem.help.as_deref().unwrap_or_default());
        assert!(problems.line(problem) == Some(*line) && said.contains(words), "{line}, {words}: {problems}");
    }
}

#[test]
fn a_report_shows_the_file_the_line_and_the_nearest_key() {
    let report = read("[[object]]\r\nname = \"箱\"\r\nshape = \"box\"\r\npostion = [0, 1, 0]\r\n")
        .err()
        .unwrap()
        .to_string();
    for words in ["scene.toml:4", "postion = [0, 1, 0]", "^^^^^^^", "did you mean `position`?"] {
        assert!(report.contains(words), "{report}");
    }
}

#[test]
fn unknown_keys_and_words_are_found_at_any_depth() {
    refused(
        r##"[camra]
        [shadows]
        clouds = { covr = 0.5 }
        [materials.red]
        outline = { widht = 0.1, colour = "#000" }
        shading = "tone"
        [[object]]
        shape = "sphear"
        scatter = { cuont = 3, area = [1, 1] }
        parts."*".material = { rim = { colr = "#fff" } }
        [[object]]
        modle = "art/arm.gltf"
        "##,
        &[
            (1, "`camera`"),
            (3, "`cover`"),
            (5, "`width`"),
            (5, "`color`"),
            (6, "`toon`"),
            (8, "`sphere`"),
            (9, "`count`"),
            (10, "`color`"),
            (12, "`model`"),
        ],
    );
}

#[test]
fn every_bad_value_of_a_table_is_reported_at_its_own_line() {
    refused(
        r##"[[object]]
        shape = "box"
        position = [1, 2]
        rotation = [1, 2, 3, 4]
        scale = nan
        color = "red"
        visible = "yes"
        path = { points = [] }
        [[object]]
        model = "art/arm.gltf"
        opacity = 0.5
        parts.Blade.opacity = 2
        [sun]
        direction = [0, 0, 0]
        [camera]
        position = [1, 1, 1]
        look_at = [1, 1, 1]
        fov = 180
        "##,
        &[
            (3, "a list of 3 numbers"),
            (4, "found a list of 4"),
            (5, "expected a number, found nan"),
            (6, "not a colour"),
            (7, "true or false"),
            (8, "`path.points` must be"),
            (12, "`opacity` must be"),
            (14, "`direction` must be"),
            (17, "`look_at` must be"),
            (18, "`fov` must be"),
        ],
    );
}

#[test]
fn missing_files_and_names_are_found_once_however_many_objects_share_them() {
    let object = r#"[[object]]
        model = "art/arm.gltf"
        animation = "Rase"
        material = "gold"
        parts."Sword*".visible = false
        parts."Shield*".visible = false
        [[object]]
        model = "gone.glb"
        lightmap = "gone.png"
        "#;
    let expected = [
        (3, "did you mean `Raise`?"),
        (4, "gold"),
        (5, "Sword*"),
        (6, "Blade"),
        (8, "gone.glb"),
        (9, "gone.png"),
    ];
    refused(&object.repeat(50), &expected);
}

#[test]
fn an_object_is_one_shape_or_one_model() {
    refused(
        "[[object]]\n[[object]]\nshape = 'box'\nmodel = 'art/arm.gltf'",
        &[(1, "nothing to draw"), (4, "not both")],
    );
    refused("[object]\nshape = 'box'", &[(1, "[[object]]")]);
    refused("[[sun]]\n[materials]\ncolor = '#fff'", &[(1, "[sun]"), (3, "[materials.NAME]")]);
}

#[test]
fn syntax_errors_are_reported_once_a_line() {
    refused(
        "[sun]\ncolor = #fff\n[[object]]\nmodel = \"art\\my\\x.glb\"\n",
        &[(2, ""), (4, "single quotes")],
    );
    refused("[[object]]\nmodel = \"art\\tree.glb\"", &[(2, "single quotes")]);
}

#[test]
fn a_later_version_is_refused_without_other_noise() {
    refused("version = 2\n[fog]", &[(1, "version = 1")]);
    assert!(read("version = 1").is_ok());
}

#[test]
fn attachments_need_one_carrier_a_joint_and_no_circle() {
    let arm =
        |name: &str, keys: &str| format!("[[object]]\nname = '{name}'\nmodel = 'art/arm.gltf'\n{keys}\n");
    let on = |to: &str, joint: &str| format!("attach = {{ to = '{to}', joint = '{joint}' }}");
    refused(&(arm("hero", "") + &arm("a", &on("hreo", "Hand"))), &[(8, "did you mean `hero`?")]);
    refused(&(arm("hero", "") + &arm("a", &on("hero", "Foot"))), &[(8, "Hand")]);
    refused(&(arm("hero", "").repeat(2) + &arm("a", &on("hero", "Hand"))), &[(12, "exactly one")]);
    refused(&(arm("a", &on("b", "Hand")) + &arm("b", &on("a", "Hand"))), &[(4, "circle"), (8, "circle")]);
}

#[test]
fn files_as_people_save_them_read_alike() {
    let clean =
        read("[shadows]\nresolution = 512\nblur = 1.0\n[[object]]\nmodel = 'art/arm.gltf'\n").unwrap();
    let saved =
        "\u{feff}[shadows]\r\nresolution = 512.0\r\nblur = 1\r\n[[object]]\r\nmodel = '.\\art\\arm.gltf'";
    let saved = read(saved).unwrap();
    assert_eq!((saved.environment(), saved.bounds()), (clean.environment(), clean.bounds()));
    assert_eq!(saved.files(), ["art/arm.bin", "art/arm.gltf", "scene.kageebake", "scene.toml"]);
}

#[test]
fn a_file_is_found_by_each_way_of_spelling_its_name() {
    for (name, spelling) in [
        ("絵 1/Arm.GLTF", r"絵 1\Arm.GLTF"),
        ("絵 1/arm.gltf", "%E7%B5%B5%201/arm.gltf"),
        ("100%25/arm.gltf", "100%25/arm.gltf"),
    ] {
        let mut files = files("");
        let folder = name.split_once('/').unwrap().0;
        files.insert(&format!("game/{name}"), crate::ARM.as_bytes());
        files.insert(&format!("game/{folder}/arm.bin"), files.read("art/arm.bin").unwrap());
        files.insert(
            "game/scenes/a.toml",
            format!("[[object]]\nmodel = '../{spelling}'\ncolor = '#FA0'").into_bytes(),
        );
        assert_eq!(Scene::read(&files, "game/scenes/a.toml").unwrap().bounds().max.x, 1.0);
    }
    refused(
        "[[object]]\nmodel = 'a%20b.glb'\ncolor = [1, 0, 0]",
        &[(2, "a%20b.glb"), (3, "a colour such as")],
    );
}

#[test]
fn a_scene_cut_off_anywhere_is_read_or_reported() {
    let text = "[materials.\"赤\"]\r\nramp = [[0, \"#505080\"]]\n[[object]]\nshape = 'box' # 箱\nmaterial = \"赤\"\n";
    let outcomes =
        text.char_indices().map(|(end, _)| read(&text[..end]).map_err(|problems| problems.to_string()));
    let reports: Vec<_> = outcomes.filter_map(Result::err).collect();
    assert!(
        reports.len() > 50 && reports.iter().all(|report| report.contains("scene.toml:")),
        "{reports:#?}"
    );
}

#[test]
fn an_unreadable_bake_is_ignored_with_a_notice() {
    let mut files = files("[[object]]\nshape = 'box'");
    files.insert("scene.kageebake", *b"not a bake");
    let scene = Scene::read(&files, "scene.toml").unwrap();
    assert!(!scene.is_baked());
    assert!(matches!(scene.notices(), [notice] if notice.contains("kagee bake")), "{:?}", scene.notices());
}

#[test]
fn characters_that_only_look_right_are_named() {
    refused("[sun]\ncolor =\u{a0}'#fff'", &[(2, "U+00A0")]);
    refused("[sun]\n\u{3000}color = '#fff'", &[(2, "U+3000")]);
    refused("[[object]]\nshape = “box”", &[(2, "U+201C")]);
}

#[test]
fn the_usual_slips_in_toml_are_named() {
    for (line, help) in [("color = #fa0", "starts a comment"), ("blur = .5", "0.5"), ("blur = 1,5", "1.5")] {
        refused(&format!("[shadows]\n{line}"), &[(2, help)]);
    }
    refused("[\0s\0u\0n\0]\0", &[(1, "UTF-16")]);
    let other = Scene::read(&files(""), "art/Miku.PMX").err().unwrap().to_string();
    assert!(other.contains("does not read .pmx") && other.contains(".vrm"), "{other}");
}

#[test]
fn what_only_the_loaded_files_show_to_be_wrong_is_found() {
    for text in [
        "[[object]]\nshape = 'box'\npainted_shadow = { image = 'image.png', frames = [17, 1] }",
        "[effects.puff]\nsprite = 'image.png'\nlayers = [{ frames = [1, 17] }]",
    ] {
        let report = crate::props::read(text).err().unwrap().to_string();
        assert!(
            report.contains("no more than the image has pixels") && report.contains("scene.toml:3"),
            "{report}"
        );
    }
}

#[test]
fn an_empty_file_gets_a_notice() {
    assert!(matches!(read("").unwrap().notices(), [notice] if notice.contains("no [[object]]")));
}
