//! Each limit refuses what is past it, at its line, before any of that is made.

use crate::problems::refused;
use crate::props;
use kagee_scene::{MAX_OBJECTS, MAX_SCENE_BYTES};

#[track_caller]
fn past_a_limit(text: &str, line: usize, words: &str) {
    let problems = props::read(text).err().expect("the scene should be refused");
    let found =
        matches!(problems.list(), [one] if problems.line(one) == Some(line) && one.message.contains(words));
    assert!(found, "{problems}");
}

#[test]
fn whatever_a_scatter_multiplies_is_counted() {
    let points = "[0, 0, 0], [1, 0, 0], ".repeat(50);
    for (count, keys, words) in [
        (2_000_001, "shape = 'box'", "2000000 objects"),
        (i64::MAX, "shape = 'box'", "2000000 objects"),
        (700_000, "model = 'figure.gltf'\nanimation = 'Nod'", "4000000 nodes"),
        (33_000, "shape = 'box'\nlamp = [{}, {}]", "65535 lamps"),
        (50_000, &format!("shape = 'box'\npath.points = [{points}]"), "4000000 points"),
    ] {
        past_a_limit(
            &format!("[[object]]\nscatter = {{ count = {count}, area = [9, 9] }}\n{keys}"),
            2,
            words,
        );
    }
}

#[test]
fn effects_that_would_pile_up_are_counted() {
    let sway =
        "sway.s = { curve = [[0, 0], [0.01, 1]], events = [{ at = 0, name = 'e' }] }\neffects.e.life = 1e5";
    past_a_limit(&format!("{sway}\n[[object]]\nshape = 'box'\nsway = 's'"), 5, "effects playing at once");
    let crowd = "[[object]]\nname = 'crowd'\nshape = 'box'\nscatter = { count = 20000, area = [9, 9] }";
    let steps =
        "path = { points = [[0, 0, 0], [9, 0, 0]], stride = 0.001, footsteps = 'e' }\n[effects.e]\nlife = 9";
    past_a_limit(&format!("{crowd}\n{steps}"), 5, "effects playing at once");
    let emitters = "\n[[emitter]]\neffect = 'snow'\nattach = { to = 'crowd' }".repeat(201);
    past_a_limit(&format!("{crowd}{emitters}"), 4 + 3 * 201, "effects playing at once");
}

#[test]
fn a_scatter_cannot_stand_on_endless_triangles() {
    let rocks = "[[object]]\nname = 'rocks'\nshape = 'sphere'\nscatter = { count = 50000, area = [9, 9] }";
    let moss = "[[object]]\nshape = 'box'\nscatter = { count = 1, area = [9, 9], on = 'rocks' }";
    past_a_limit(&format!("{rocks}\n{moss}"), 7, "16000000 triangles");
}

#[test]
fn a_file_that_is_too_long_is_not_parsed() {
    // A line that is not TOML would be reported if it were.
    refused(&format!("?{}", "\n[[object]]".repeat(MAX_OBJECTS + 1)), &[(MAX_OBJECTS + 2, "2000000 objects")]);
    let report = crate::read(&"?".repeat(MAX_SCENE_BYTES + 1)).err().unwrap().to_string();
    assert!(report.contains("larger than 64 MiB"), "{report}");
}

#[test]
fn nesting_has_a_limit() {
    refused(&format!("lamp = {}{}", "[".repeat(10_000), "]".repeat(10_000)), &[(1, "recurs")]);
    let link = |index| format!("[[object]]\nshape = 'box'\nname = '{}'\nattach.to = '{index}'\n", index + 1);
    let chain = |links| {
        format!("[[object]]\nshape = 'box'\nname = '0'\n{}", (0..links).map(link).collect::<String>())
    };
    assert!(crate::read(&chain(32)).is_ok());
    refused(&chain(33), &[(3 + 4 * 33, "more than 32")]);
}

#[test]
fn a_number_has_a_limit_but_a_seed_may_be_any() {
    refused(
        "[[object]]\nshape = 'box'\nposition = [0, 2_000_000_000, 0]\nscale = -1e10",
        &[(3, "1e9"), (4, "1e9")],
    );
    let seeded = "[[object]]\nshape = 'box'\nscatter = { count = 1, area = [1, 1], seed = 20260102123000 }";
    assert!(crate::read(seeded).is_ok());
}

#[test]
fn the_search_for_problems_ends_after_a_hundred() {
    let lost = |index| format!("[[object]]\nshape = 'box'\nname = 'a{index}'\nattach.to = 'b{index}'\n");
    let problems = crate::read(&(0..300).map(lost).collect::<String>()).err().unwrap();
    assert_eq!(problems.list().len(), 101);
    assert!(problems.to_string().ends_with("more problems in scene.toml than these 100"));
}
