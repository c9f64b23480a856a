use crate::{CliFixture, MOVING_BOX_SCENE, assert_exit_status};
use kagee_test_macros::requires;
use kagee_test_support::get_data_path;
use serde_json::{Value, json};

#[test]
fn stats_and_bench_give_the_same_counts() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    fixture.run_command("render scene.toml --size 32x32 -o a.png --stats stats.json");
    let stats: Value = serde_json::from_slice(&fixture.read_file("stats.json")).unwrap();
    let keys: Vec<_> = stats.as_object().unwrap().keys().collect();
    assert_eq!(
        keys,
        ["draw_calls", "passes", "triangles", "reflection_views", "exceeded_limits", "adapter", "events"]
    );
    assert!(stats["triangles"].as_u64() >= Some(12) && stats["events"] == json!([]), "{stats}");
    assert_eq!(stats["exceeded_limits"], json!([]));

    let bench: Value =
        serde_json::from_slice(&fixture.run_command("bench scene.toml --size 32x32 --frames 3").stdout)
            .unwrap();
    assert!(keys.iter().all(|&key| bench[key] == stats[key]), "{bench} and {stats}");
    let times = ["cpu_ms", "frame_ms", "worst_frame_ms"].map(|key| bench[key].as_f64().unwrap());
    assert!(times.is_sorted() && bench["first_frame_ms"].is_f64(), "{bench}");
}

#[test]
fn a_bake_is_picked_up_until_an_edit_outdates_it() {
    let scene = |x: u32| {
        format!(
            "[[object]]\nshape = 'plane'\nrole = 'ground'\nscale = 4\n[[object]]\nshape = 'box'\nposition = [{x}, 0.5, 0]"
        )
    };
    let fixture = CliFixture::with_scene(&scene(0));
    fixture.run_command("render scene.toml --size 64x64 -o live.png");
    fixture.run_command("bake scene.toml");
    fixture.run_command("render scene.toml --size 64x64 -o baked.png");
    assert!(fixture.read_image("baked.png") != fixture.read_image("live.png"));

    fixture.write_file("scene.toml", scene(1));
    assert_exit_status(
        &mut fixture.create_command("render scene.toml --size 64x64 -o outdated.png"),
        0,
        &["out of date", "kagee bake"],
    );
    std::fs::remove_file(fixture.get_path("scene.kageebake")).unwrap();
    fixture.run_command("render scene.toml --size 64x64 -o live.png");
    assert!(fixture.read_image("outdated.png") == fixture.read_image("live.png"));
}

#[test]
fn every_demo_checks_clean() {
    for name in kagee_demos::NAMES {
        let output = CliFixture::with_scene("").run_command(&format!("check demo:{name}"));
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{name}");
    }
}

#[requires(shared_data)]
#[test]
fn check_lists_what_a_model_holds() {
    let fox = get_data_path("gltf/khronos/Fox/glTF/Fox.gltf");
    let listed = String::from_utf8(
        assert_exit_status(CliFixture::with_scene("").create_command("check").arg(fox), 0, &[]).stdout,
    )
    .unwrap();
    for substrings in
        ["576 triangles", "materials:\n  \"fox_material\"", "meshes:\n  \"fox1\"", "\"Walk\" (0.71 s)"]
    {
        assert!(listed.contains(substrings), "{listed}");
    }
}

#[test]
fn stats_list_every_event_after_time_0_and_up_to_the_last_frame() {
    let fixture = CliFixture::with_scene(
        "sway.pine = { phases = 4, events = [{ at = 1, name = 'snow' }] }
        [[object]]\nname = '松'\nshape = 'cone'\nsway = 'pine'\nsway_id = 0
        [[object]]\nshape = 'cone'\nsway = 'pine'\nsway_id = 1",
    );
    let expected = json!([
        { "time": 1.0, "name": "snow", "object": "松" },
        { "time": 4.0, "name": "snow", "object": null },
        { "time": 5.0, "name": "snow", "object": "松" },
    ]);
    for when in ["-o a.png --time 5", "-o a.gif --time 3 --duration 2.5 --fps 2"] {
        fixture.run_command(&format!("render scene.toml --size 16x16 {when} --stats stats.json"));
        assert_eq!(
            serde_json::from_slice::<Value>(&fixture.read_file("stats.json")).unwrap()["events"],
            expected
        );
    }
}
