//! Atlases, Aseprite files and images as their tools write them.

use kagee_assets::Memory;
use kagee_scene::Scene;
use kagee_test_support::{TestScene, get_case_path, parse_color};

/// The colours of the frames `walk_0.png` to `walk_3.png` in `atlas-animations`.
const WALK_COLORS: [&str; 4] = ["#f00", "#0f0", "#00f", "#ff0"];

/// A scene of that atlas's sprite with `object_keys`.
fn make_atlas_scene(object_keys: &str) -> Memory {
    let mut files = Memory::default();
    for name in ["a.json", "t.png"] {
        files.insert(name, std::fs::read(get_case_path("atlas-animations").join(name)).unwrap());
    }
    files.insert(
        "scene.toml",
        format!("[[object]]\nsprite = 'a.json'\npivot = [0.5, 0]\n{object_keys}").as_bytes(),
    );
    files
}

#[track_caller]
fn assert_centre_color(scene: TestScene, time: f64, expected: &str) {
    scene.with_size([16, 16]).with_time(time).render_image().assert_pixel([8, 8], parse_color(expected));
}

#[test]
fn an_atlas_plays_its_animation_and_shows_a_frame_by_name() {
    assert_centre_color(TestScene::open_case("atlas-animations/anim.toml"), 0.15, WALK_COLORS[1]);
    assert_centre_color(TestScene::open_case("atlas-animations/name.toml"), 0.0, WALK_COLORS[2]);
}

#[test]
fn a_scene_defines_clips_from_frame_names() {
    let keys = "sheet = { fps = 2, tags = { back = ['walk_3', 'walk_*'] } }\nanimation = 'back'";
    for (time, frame) in [(0.25, 3), (0.75, 0), (1.25, 1)] {
        assert_centre_color(
            TestScene::from_source(&make_atlas_scene(keys), "scene.toml"),
            time,
            WALK_COLORS[frame],
        );
    }
}

#[test]
fn an_unknown_frame_name_is_reported_on_its_line_with_the_nearest() {
    for keys in ["frame = 'wakl_2.png'", "sheet = { tags = { run = ['wakl_2.png'] } }"] {
        let message = Scene::read(&make_atlas_scene(keys), "scene.toml").err().expect(keys).to_string();
        assert!(
            message.contains("scene.toml:4") && message.contains("did you mean `walk_2.png`?"),
            "{message}"
        );
    }
}

#[test]
fn a_phaser_atlas_opens_by_itself() {
    assert_centre_color(TestScene::open_case("phaser3-atlas/a.json"), 0.25, WALK_COLORS[2]);
}

#[test]
fn a_tag_of_a_sheet_with_two_sprites_plays_its_own_sprite() {
    assert_centre_color(TestScene::open_case("ase-json-two-sprites/scene.toml"), 0.0, "#00f");
}

#[test]
fn aseprite_files_are_drawn_as_in_aseprite() {
    assert_centre_color(TestScene::open_case("ase-z-under-background/s.aseprite"), 0.0, "#f00");
    assert_centre_color(TestScene::open_case("ase-group-z/s.aseprite"), 0.0, "#0f0");
    let overlong_tag = TestScene::open_case("ase-tag-past-end/s.aseprite");
    assert!(matches!(overlong_tag.scene.notices(), [notice] if notice.contains("stops at the last one")));
    assert_centre_color(overlong_tag, 0.0, "#f00");
    let wide_pixels = TestScene::open_case("pixel-ratio/a.aseprite").render_image();
    assert_eq!(
        (wide_pixels.image.width(), wide_pixels.image.height(), wide_pixels.count_color("#f00")),
        (16, 8, 128)
    );
}

#[test]
fn a_bmp_image_is_a_sprite() {
    assert_eq!(TestScene::open_case("bmp-image/t.bmp").render_image().count_color("#ff0000"), 16 * 16);
}

#[test]
fn a_json_file_that_holds_a_model_opens_as_one() {
    let files = Memory::from_iter([(
        "m.json".to_owned(),
        std::fs::read(get_case_path("gltf-pointer/m.gltf")).unwrap(),
    )]);
    let scene = Scene::read(&files, "m.json").unwrap();
    assert_eq!(scene.bare_model().unwrap().clips[0].name, "a");
}

#[test]
fn an_atlas_pivot_applies_unless_the_object_has_its_own() {
    // The atlas puts the pivot at the top left corner of each frame, which is 1 m across.
    let rendered = TestScene::open_case("atlas-animations/pivot.toml").render_image();
    rendered.assert_color([0.9, -0.9, 0.0], parse_color(WALK_COLORS[0]));
    rendered.assert_color([0.0, 0.5, 0.0], parse_color("#f0f"));
    let rendered = TestScene::from_source(&make_atlas_scene(""), "scene.toml").render_image();
    rendered.assert_color([-0.4, 0.9, 0.0], parse_color(WALK_COLORS[0]));
}
