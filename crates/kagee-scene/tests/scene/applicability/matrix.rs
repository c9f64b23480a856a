//! Renders every key on every kind of object and material. A key must change the image or get a notice, not both.

use super::assets::create_files;
use kagee::{Image, Msaa};
use kagee_data::{MToon, Material, Object};
use kagee_offscreen::Canvas;
use kagee_scene::Scene;
use kagee_test_support::SceneFixture;
use serde::Deserialize;
use std::collections::BTreeMap;
use toml::{Table, Value};

const START_TIME: f64 = 1.0;
const FRAME_INTERVAL: f64 = 0.05;
const BASE_SCENE: &str = "camera = { position = [1.2, 2, 4], look_at = [0, 0, 0], fov = 45 }
sun.direction = [0.6, -1, -0.8]";

/// Keys that get a notice because they do not do what they are for, but that have a side effect on the image.
const SIDE_EFFECTS: &[(&str, &str)] = &[
    // The map is hidden, and casts no shadow.
    ("map", "shadow_only"),
    // The sprite takes a billboard's default shading, and does not rotate.
    ("sprite", "billboard"),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cases {
    props: Table,
    object: BTreeMap<String, Case>,
    material: BTreeMap<String, Case>,
    mtoon: BTreeMap<String, Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    value: Value,
    baseline: Option<Value>,
    #[serde(default)]
    object: Table,
    #[serde(default)]
    scene: Table,
    #[serde(default)]
    props: Vec<String>,
    #[serde(default)]
    duration: f64,
}

fn read_cases() -> Cases {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scene/applicability/cases.toml");
    toml::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// Adds the entries of `overrides` to `table`, at any depth.
fn merge_tables(table: &mut Table, overrides: Table) {
    for (key, value) in overrides {
        match (table.get_mut(&key), value) {
            (Some(Value::Table(nested)), Value::Table(overrides)) => merge_tables(nested, overrides),
            (_, value) => _ = table.insert(key, value),
        }
    }
}

/// One kind of object, in one kind of scene.
struct Matrix {
    subject: Table,
    base_scene: Table,
    props: Table,
    fixture: SceneFixture,
    canvas: Canvas,
}

impl Matrix {
    /// Returns the text of the case's scene, in which the subject's key at `path` has `value`.
    fn create_scene_text(&self, case: &Case, path: &str, value: Option<&Value>) -> String {
        let mut object = self.subject.clone();
        merge_tables(&mut object, case.object.clone());
        if let Some(value) = value {
            merge_tables(&mut object, format!("{path} = {value}").parse().unwrap());
        }
        let mut scene = self.base_scene.clone();
        merge_tables(&mut scene, case.scene.clone());
        let props = case.props.iter().map(|name| self.props[name].clone());
        let objects = props.chain([object.into()]).map(|mut keys: Value| {
            // Shadows would more than double the time to compile each pipeline, so a case has to ask for them.
            for key in ["casts", "receives"] {
                keys.as_table_mut().unwrap().entry(key).or_insert("none".into());
            }
            keys
        });
        scene.insert("object".to_owned(), Value::Array(objects.collect()));
        scene.to_string()
    }

    fn render_scene(&mut self, scene: &Scene, seconds: f64) -> Image {
        let render = |fixture: &mut SceneFixture, stage: &kagee_scene::Stage| {
            stage.seek(&mut fixture.renderer, seconds)?;
            fixture.render_image(&mut self.canvas, &stage.camera(1.0))
        };
        self.fixture.with_scene(scene, render).unwrap()
    }

    fn images_differ(&mut self, scenes: [&Scene; 2], seconds: f64) -> bool {
        let [first, second] = scenes.map(|scene| self.render_scene(scene, seconds));
        first.rgba().iter().zip(second.rgba()).any(|(a, b)| a.abs_diff(*b) > 2)
    }

    /// Returns what is wrong with the key at `path`, if anything is.
    fn check_case(&mut self, path: &str, case: &Case) -> Result<(), String> {
        let read_scene = |text: &str| {
            Scene::read(&create_files(text), "scene.toml").map_err(|problems| problems.to_string())
        };
        let text = self.create_scene_text(case, path, Some(&case.value));
        let scene = read_scene(&text)?;
        let baseline = read_scene(&self.create_scene_text(case, path, case.baseline.as_ref()))?;
        let key = path.trim_start_matches("material.");
        let Some(notice) =
            scene.notices().iter().find(|notice| notice.contains(&format!(": `{key}` does not apply")))
        else {
            let mut times = (0..=(case.duration / FRAME_INTERVAL) as u32)
                .map(|frame| START_TIME + f64::from(frame) * FRAME_INTERVAL);
            let has_effect = times.any(|seconds| self.images_differ([&scene, &baseline], seconds));
            return if has_effect { Ok(()) } else { Err("it has no effect and no notice".to_owned()) };
        };
        let line_number: usize = notice.split(':').nth(1).unwrap().parse().unwrap();
        let line = text.lines().nth(line_number - 1).unwrap();
        if !line.contains(key.rsplit('.').next().unwrap()) {
            return Err(format!("{notice:?} points at the line {line:?}"));
        }
        let has_side_effect =
            SIDE_EFFECTS.iter().any(|&(kind, name)| name == key && self.subject.contains_key(kind));
        if !has_side_effect && self.images_differ([&scene, &baseline], START_TIME) {
            return Err(format!("it changes the image, but gets the notice {notice:?}"));
        }
        Ok(())
    }
}

/// Checks every key on the object with the keys `subject`, in a scene with the extra keys `scene`.
fn check_every_key(subject: &str, scene: &str) {
    let cases = read_cases();
    let fixture = SceneFixture::new([48, 48]);
    let mut matrix = Matrix {
        subject: subject.parse().unwrap(),
        base_scene: format!("{BASE_SCENE}\n{scene}").parse().unwrap(),
        props: cases.props,
        canvas: fixture.create_canvas(Msaa::Off),
        fixture,
    };
    let mut failures = Vec::new();
    for (prefix, cases) in
        [("", cases.object), ("material.", cases.material), ("material.mtoon.", cases.mtoon)]
    {
        for (name, case) in cases {
            let path = format!("{prefix}{name}");
            failures
                .extend(matrix.check_case(&path, &case).err().map(|failure| format!("`{path}`: {failure}")));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

macro_rules! matrix_tests {
    ($($name:ident: $subject:expr, $scene:expr;)*) => {$(
        #[test]
        fn $name() {
            check_every_key($subject, $scene);
        }
    )*};
}

const SPRITE: &str = "sprite = 'sheet.png'\nsheet = { size = [8, 8], fps = 1, tags.move = [1] }\nscale = 3\nposition = [0, -0.6, 0]";
const MAP: &str = "map = 'map.tmx'\nposition = [-1, 1, 0]";
const SCENE_2D: &str = "world.sort_axis = [0, 0, -1]";

matrix_tests! {
    every_key_on_a_toon_shape: "shape = 'box'", "";
    every_key_on_an_unlit_shape: "shape = 'box'\nmaterial.shading = 'unlit'", "";
    every_key_on_an_mtoon_shape: "shape = 'box'\nmaterial.shading = 'mtoon'", "";
    every_key_on_a_lightmapped_shape: "shape = 'box'\nlightmap = 'sheet.png'", "";
    every_key_on_a_shape_with_a_surface_shader: "shape = 'box'\nmaterial.shader = 'surface.wgsl'", "";
    every_key_on_a_shape_with_a_lighting_shader: "shape = 'box'\nmaterial.shader = 'lighting.wgsl'", "";
    every_key_on_a_rigid_model: "model = 'rigid.gltf'", "";
    every_key_on_a_skinned_model: "model = 'skinned.gltf'", "";
    every_key_on_an_avatar: "model = 'avatar.vrm'", "";
    every_key_on_a_sprite_in_3d: SPRITE, "";
    every_key_on_a_map_in_3d: MAP, "";
    every_key_on_a_shape_in_2d: "shape = 'box'", SCENE_2D;
    every_key_on_a_sprite_in_2d: SPRITE, SCENE_2D;
    every_key_on_a_map_in_2d: MAP, SCENE_2D;
}

#[test]
fn every_declared_key_has_a_case() {
    let cases = read_cases();
    for (keys, cases) in
        [(Object::KEYS, cases.object), (Material::KEYS, cases.material), (MToon::KEYS, cases.mtoon)]
    {
        for key in keys.iter().filter(|&&key| key != "mtoon") {
            assert!(cases.contains_key(*key), "add `{key}` to cases.toml");
        }
    }
}
