use crate::{problems::refused, read};
use kagee_data::{Atmosphere, Background, Bloom, Grade, Lamp, Sky};

#[test]
fn one_word_turns_each_effect_on_with_its_defaults() {
    let text =
        "world.background = 'sky'\n[atmosphere]\nbloom = true\ngrade = true\n[[lamp]]\nposition = [1, 2, 3]";
    let scene = read(text).unwrap();
    let (bloom, grade) = (Some(Bloom::default()), Some(Grade::storybook()));
    assert_eq!(scene.environment().atmosphere, Atmosphere { bloom, grade, ..Atmosphere::default() });
    assert_eq!(scene.environment().lamps, [Lamp::at([1.0, 2.0, 3.0])]);
    assert_eq!(scene.environment().world.background, Background::Sky(Sky::default()));
}

#[test]
fn the_manuals_example_is_a_scene() {
    let page = include_str!("../../../../docs/atmosphere.md");
    let scene = read(page.split("```").nth(1).unwrap().strip_prefix("toml").unwrap()).unwrap();
    assert_eq!(scene.environment().lamps.len(), 1);
}

#[test]
fn faults_in_lamps_and_effects_are_placed() {
    refused(
        r#"world.background = []
        [atmosphere]
        blom = true
        fog = { depth = 0 }
        tilt_shift = { blur = 3 }
        [[lamp]]
        radius = -1
        [[lamp]]
        joint = "Hand"
        [[object]]
        model = "art/arm.gltf"
        lamp = [{ joint = "Hand" }, { joint = "Hnad" }]"#,
        &[
            (1, "one or more colours"),
            (3, "`bloom`"),
            (4, "fog.depth"),
            (5, "0 to 0.05"),
            (7, "lamp.radius"),
            (9, "of an object"),
            (12, "`Hand`"),
        ],
    );
    refused("[lamp]\nradius = 2", &[(1, "[[lamp]]")]);
}
