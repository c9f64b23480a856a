use crate::files;
use kagee_data::{Model, Primitive, animation::Player};
use std::sync::Arc;

fn model(path: &str) -> Arc<Model> {
    Arc::new(kagee_assets::read_model(&*files(), path).unwrap())
}

fn part<'a>(model: &'a Model, material: &str) -> &'a Primitive {
    let mut primitives = model.nodes.iter().flat_map(|node| &node.primitives);
    primitives.find(|primitive| primitive.material_name == material).expect(material)
}

#[test]
fn the_heroine_has_the_parts_and_clips_that_scenes_name() {
    let heroine = model("heroine.glb");
    let top = |material| part(&heroine, material).mesh.positions.iter().map(|p| p.y).fold(0.0, f32::max);
    assert!(top("Eyes") < top("Eyebrows") && top("Eyebrows") < top("Face") && top("Face") < top("Hair"));
    assert!((1.35..1.5).contains(&top("Hair")));
    for clip in ["idle", "walk", "wave"] {
        heroine.clip(clip).unwrap();
    }
}

#[test]
fn a_blink_leaves_only_lashes() {
    let heroine = model("heroine.glb");
    let eyes = &part(&heroine, "Eyes").mesh;
    let names: Vec<_> = eyes.morph_targets.iter().map(|target| target.name.as_str()).collect();
    assert_eq!(names, ["blink", "smile"]);
    let area = |blink: f32| -> f32 {
        let at = |index: u32| {
            eyes.positions[index as usize] + eyes.morph_targets[0].positions[index as usize] * blink
        };
        eyes.indices.chunks(3).map(|t| (at(t[1]) - at(t[0])).cross(at(t[2]) - at(t[0])).length()).sum()
    };
    assert!(area(1.0) < 0.1 * area(0.0), "{} of {}", area(1.0), area(0.0));
}

#[test]
fn planted_feet_do_not_slide_at_the_scenes_walking_speed() {
    for (path, foot, loop_seconds) in [("heroine.glb", "Foot.L", 0.8), ("fox.glb", "Forepaw.L", 0.4)] {
        let mut player = Player::new(model(path), 0.0);
        player.play("walk").unwrap();
        let mut place = |seconds: f32| {
            player.advance(seconds.into());
            player.joint(foot).unwrap().translation + glam::Vec3A::Z * 0.9 * seconds
        };
        let planted = place(0.0);
        for step in 1..=20_u8 {
            let slip = place(f32::from(step) / 40.0 * loop_seconds).distance(planted);
            assert!(slip < 0.004, "{path} slid {slip} m");
        }
        assert!(place(0.75 * loop_seconds).y > planted.y + 0.03, "{path} drags its foot");
    }
}

#[test]
fn the_portraits_brows_are_soft_and_lie_under_her_fringe() {
    let heroine = model("heroine-close-up.glb");
    let (brows, hair) = (&part(&heroine, "Eyebrows").mesh, &part(&heroine, "Hair").mesh);
    let covered = brows.positions.iter().filter(|brow| {
        hair.indices.chunks(3).any(|triangle| {
            let corner = |index: usize| hair.positions[triangle[index % 3] as usize] - **brow;
            (0..3).all(|index| corner(index).z > 0.0 && corner(index).cross(corner(index + 1)).z > 0.0)
        })
    });
    assert!(covered.count() * 10 > brows.positions.len() * 8);
    let soft = brows.colors.iter().filter(|color| (0.1..0.9).contains(&color.w));
    assert!(soft.count() * 4 > brows.positions.len());
}
