use kagee_scene::Scene;

fn scene(name: &str) -> Scene {
    let (files, path) = kagee_demos::open(name).unwrap();
    Scene::read(&*files, &path).unwrap_or_else(|problems| panic!("{problems}"))
}

#[test]
fn the_shipped_bake_fits_the_village() {
    assert!(
        scene("village").is_baked() && scene("dusk").is_baked(),
        "the village has changed; bake it again with\n\
         cargo run -p kagee-cli -- bake demo:village -o crates/kagee-demos/scenes/village.kageebake"
    );
}

#[test]
fn every_demo_opens_with_no_notice() {
    for name in kagee_demos::NAMES {
        let scene = scene(name);
        assert!(scene.object_count() > 0, "{name}");
        assert_eq!(scene.notices(), [""; 0], "{name}");
    }
}

#[test]
fn dusk_is_the_village_with_its_lamps_lit() {
    let text = |path| String::from_utf8(crate::files().read(path).unwrap().to_vec()).unwrap();
    assert_eq!(scene("dusk").object_count(), scene("village").object_count());
    assert!(text("dusk.toml").contains("\nlamp =") && !text("village.toml").contains("\nlamp ="));
}
