use crate::ARM;
use kagee_assets::Memory;
use kagee_scene::{Problems, Scene};

/// The arm as a humanoid whose hips are its one node, with `more` among its extensions.
fn humanoid(extension: &str, more: &str) -> String {
    let bones = r#""humanoid": { "humanBones": { "hips": { "node": 0 } } }, "expressions": { "preset": { "sad": {} } }"#;
    ARM.replacen('{', &format!(r#"{{ "extensions": {{ "{extension}": {{ {bones} }} {more} }},"#), 1)
}

/// `text` as a scene, with `art/doll.vrm` and `art/Raise.VRMA`. A lock of hair hangs from the doll.
pub fn files(text: &str) -> Memory {
    let springs = r#", "VRMC_springBone": { "springs": [{ "joints": [{ "node": 1 }, { "node": 2 }] }] }"#;
    let hair = r#""mesh": 0, "children": [1] }, { "children": [2] }, { "name": "Tip", "translation": [0, -0.3, 0] }"#;
    let mut files = crate::files(text);
    files.insert("art/doll.vrm", humanoid("VRMC_vrm", springs).replace(r#""mesh": 0 }"#, hair).into_bytes());
    files.insert("art/Raise.VRMA", humanoid("VRMC_vrm_animation", "").into_bytes());
    files
}

fn read(keys: &str) -> Result<Scene, Problems> {
    Scene::read(&files(&format!("[[object]]\n{keys}")), "scene.toml")
}

#[test]
fn a_file_of_animation_plays_on_an_avatar_and_is_watched() {
    let scene = read("model = 'art/doll.vrm'\nanimation = { clip = 'art/Raise.VRMA', speed = 2 }").unwrap();
    assert!((scene.bounds().max.y - 5.0).abs() < 1e-4, "{:?}", scene.bounds());
    assert!(scene.files().contains(&"art/Raise.VRMA".to_owned()));
}

#[test]
fn what_an_object_cannot_perform_is_one_problem_on_its_line() {
    for (model, key, expected) in [
        ("arm.gltf", "animation = 'art/Raise.VRMA'", "no humanoid skeleton"),
        ("doll.vrm", "animation = 'run.vrma'", "cannot find run.vrma"),
        ("doll.vrm", "expressions = { hapy = 1 }", "no expression matches \"hapy\""),
        ("doll.vrm", "expressions = { happy = 2 }", "weights from 0 to 1"),
        ("doll.vrm", "visemes = [[0, 'a']]", "`aa`"),
        ("arm.gltf", "material = { mtoon = { tony = 1 } }", "`toony`"),
    ] {
        let message = read(&format!("model = 'art/{model}'\n{key}")).err().expect(key).to_string();
        assert!(message.contains(expected) && message.matches("scene.toml:3").count() == 1, "{message}");
    }
    let alone = Scene::read(&files(""), "art/Raise.VRMA").err().unwrap().to_string();
    assert!(alone.contains("play it on an avatar"), "{alone}");
}

#[test]
fn an_avatar_is_never_baked_as_scenery() {
    assert!(read("model = 'art/doll.vrm'").unwrap().bake_input().objects[0].is_none());
}

#[test]
fn hair_on_a_path_is_where_playing_would_put_it_whatever_the_frame_rate() {
    let text = "[[object]]\nname = 'doll'\nmodel = 'art/doll.vrm'\npath = { points = [[0, 0, 0], [1, 0, 0], [1, 0, 1]], speed = 2 }";
    let (scene, gpu) =
        (Scene::read(&files(text), "scene.toml").unwrap(), kagee_offscreen::Gpu::open().unwrap());
    let lock = |frames: u32| {
        let mut renderer = kagee::Renderer::new(&gpu.device, &gpu.queue).unwrap();
        let stage = kagee_scene::Stage::new(&scene, &mut renderer).unwrap();
        (1..=frames).for_each(|frame| {
            stage.seek(&mut renderer, 20.0 * f64::from(frame) / f64::from(frames)).unwrap()
        });
        let [hand, tip] = ["Hand", "Tip"].map(|name| renderer.joint(stage.objects("doll")[0], name).unwrap());
        tip.translation - hand.translation
    };
    assert!(lock(1).y > -0.28, "it hangs straight down");
    assert_eq!([lock(47), lock(1200)], [lock(1); 2]);
}
