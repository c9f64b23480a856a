//! Ground deformation on grounds that are above one another.

use crate::ground_deformation::{assert_depth, create_black_dents, create_deformable_ground};
use kagee::*;
use kagee_test_support::*;

#[test]
fn trails_on_stacked_grounds_are_both_unbroken() {
    let text = std::fs::read_to_string(get_case_path("stacked-dents/scene.toml")).unwrap();
    let text = (text
        .replace("color=\"#eef\"", "")
        .replace("role=\"actor\"", "role=\"actor\"\nshadow_only=true\ncasts=\"none\""))
    .replace(
        "dents=true",
        "dents={ color=\"#000\", recover=0, depth=0 }\nreceives=\"none\"\nmaterial={ shading=\"unlit\" }",
    );
    let rendered = TestScene::from_text(&text).with_size([512, 384]).with_time(3.0).render_image();
    for step in -10..=10 {
        let offset = step as f32 / 10.0;
        assert_depth(&rendered, [offset, 2.0, 0.0], 1.0);
        assert_depth(&rendered, [0.0, 0.0, offset], 1.0);
    }
}

#[test]
fn each_of_four_stacked_grounds_shows_only_its_own_stamp() {
    let mut fixture = TestRenderer::new(Camera::new([0.0, 13.0, 20.0], [0.0, 3.0, 0.0]).height(8.0));
    let dents = Dents { depth: 0.0, ..create_black_dents(0.0) };
    let floors = [(0.0, 0.9), (2.0, 0.3), (4.0, 1.0), (6.0, 0.6)];
    for (height, strength) in floors {
        fixture.spawn_shape(
            Shape::Plane,
            create_deformable_ground(dents).position([0.0, height, 0.0]).scale(3.0),
        );
        assert!(fixture.renderer.stamp(&Stamp::disc([0.0, height, 0.0], 0.8).strength(strength)).unwrap());
    }
    let rendered = fixture.render_image();
    for (height, strength) in floors {
        assert_depth(&rendered, [0.0, height, 0.0], strength);
        assert_depth(&rendered, [1.3, height, 0.0], 0.0);
    }
}
