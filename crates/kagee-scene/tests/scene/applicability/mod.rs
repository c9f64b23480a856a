//! No key is silently without effect: it works, or a notice names it with its line and the scene still opens.

mod assets;
mod matrix;

use kagee_scene::Scene;

/// Returns the notices of a scene file with `text`.
fn list_notices(text: &str) -> Vec<String> {
    Scene::read(&assets::create_files(text), "scene.toml").unwrap().notices().to_vec()
}

/// Asserts that the only notice is for `key`, on the last line of `text`, and that it names `requirement`.
#[track_caller]
fn assert_notice(text: &str, key: &str, requirement: &str) {
    let (notices, line) = (list_notices(text), text.lines().count());
    let prefix = format!("scene.toml:{line}: `{key}` does not apply here: it requires ");
    let is_expected =
        |notice: &String| notice.strip_prefix(&prefix).is_some_and(|rest| rest.contains(requirement));
    assert!(matches!(&notices[..], [notice] if is_expected(notice)), "{notices:?} for\n{text}");
}

#[test]
fn a_notice_names_the_key_its_line_and_what_it_requires() {
    let path = "path.points = [[0, 0, 0], [1, 0, 0]]";
    for (keys, key, requirement) in [
        (&*format!("shape = 'capsule'\n{path}\nfootprints = true"), "footprints", "`role = \"actor\"`"),
        (&format!("shape = 'box'\n{path}\nposition = [1, 2, 3]"), "position", "no `path`"),
        (&format!("shape = 'box'\n{path}\npath.flip = true"), "path.flip", "a sprite"),
        (&format!("shape = 'box'\n{path}\npath.stride = 1"), "path.stride", "`footsteps`"),
        ("map = 'map.tmx'\nrole = 'ground'\ndents = true", "dents", "a shape or a model"),
        ("map = 'map.tmx'\r\nrole = 'ground'\r\nmirror = 'water'", "mirror", "a shape or a model"),
        ("shape = 'quad'\nmaterial = { outline = { pixels = 3 } }", "outline", "not flat"),
        ("shape = 'sphere'\nmirror = true", "mirror", "a flat face"),
        ("shape = 'plane'\nmirror.normal_map = 'pattern.png'", "mirror.normal_map", "`distortion`"),
        ("shape = 'box'\nsheet.fps = 2", "sheet", "a sprite"),
        ("shape = 'box'\nshadow_only = true\nflash = '#f00'", "flash", "`shadow_only`"),
        ("shape = 'box'\npainted_shadow = 'blob'\ncasts = 'high'", "casts", "no `painted_shadow`"),
        ("shape = 'box'\nmaterial.glow = 1", "glow", "`atmosphere.bloom`"),
        ("model = 'rigid.gltf'\nshow_through.distance = 1", "show_through.distance", "`offset`"),
        ("model = 'rigid.gltf'\nparts.Hair.reveal = 'hole'", "reveal", "the object's own table"),
        ("model = 'rigid.gltf'\nparts.Hair.layer = 1", "layer", "a sprite or a map"),
    ] {
        assert_notice(&format!("[[object]]\n{keys}"), key, requirement);
    }
}

#[test]
fn keys_outside_objects_get_notices() {
    for (tables, key, requirement) in [
        ("[atmosphere]\nnight = '#224'", "night", "a 2D scene"),
        ("[shadows.clouds]\nimage = 'pattern.png'\ncover = 0.5", "clouds.cover", "no `image`"),
        ("[effects.snowfall]\ngravity = [0, -1, 0]", "gravity", "not weather"),
        ("[effects.a]\nlayers = [{ reach = 2, defocus = 1 },\n{ defocus = 1 }]", "defocus", "weather"),
        ("[[emitter]]\neffect = 'snow'\nlayer = 1", "layer", "a 2D scene"),
    ] {
        assert_notice(&format!("[[object]]\nshape = 'box'\n{tables}"), key, requirement);
    }
}

#[test]
fn a_named_material_gets_a_notice_only_for_a_key_that_applies_to_none_of_its_users() {
    let material = "[materials.inked]\noutline = true";
    let [quad, cube] =
        ["quad", "box"].map(|shape| format!("[[object]]\nshape = '{shape}'\nmaterial = 'inked'\n"));
    assert_notice(&format!("{quad}{quad}{material}"), "outline", "not flat");
    assert_eq!(list_notices(&format!("{quad}{cube}{material}")), [""; 0]);
    assert_eq!(list_notices(&format!("[[object]]\nshape = 'quad'\n{material}")), [""; 0]);
    assert_notice(
        "[[object]]\nsprite = 'sheet.png'\n[materials.default]",
        "materials.default",
        "a shape or a model",
    );
}

#[test]
fn a_key_of_a_part_is_checked_against_the_parts_that_it_matches() {
    let model = "[[object]]\nmodel = 'rigid.gltf'\nparts.Hair.material.shading = 'unlit'\n";
    assert_notice(&format!("{model}parts.'H*r'.material.rim = true"), "rim", "toon shading");
    assert_eq!(
        list_notices(&format!("{model}parts.Face.material.rim = true\nmaterial.highlight = true")),
        [""; 0]
    );
}

#[test]
fn turning_off_a_key_that_does_not_apply_gets_no_notice() {
    assert_eq!(list_notices("[[object]]\nmap = 'map.tmx'\nmirror = false\ncasts = 'none'"), [""; 0]);
}

#[test]
fn notices_past_the_first_hundred_are_counted() {
    let notices = list_notices(&"[[object]]\nshape = 'box'\nlift = 1\n".repeat(130));
    assert_eq!(notices.len(), 101);
    assert!(notices[99].starts_with("scene.toml:300: `lift`"), "{}", notices[99]);
    assert_eq!(notices[100], "scene.toml: 30 more keys do not apply");
}
