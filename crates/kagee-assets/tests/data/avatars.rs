use glam::Vec3;
use kagee_assets::load;
use kagee_data::animation::Player;
use kagee_test_macros::requires;
use kagee_test_support::get_data_path;
use std::sync::Arc;

const HUMANOIDS: [&str; 3] =
    ["humanoid/Farmgurl.vrm", "humanoid/Godette.vrm", "conformance_arkavo/smoke_spring.vrm"];

fn place(player: &Player, bone: &str) -> Vec3 {
    player.joint(bone).unwrap().translation.into()
}

#[requires(shared_data)]
#[test]
fn avatars_of_either_version_face_forwards_with_their_arms_down() {
    for name in HUMANOIDS {
        let player = Player::new(load(get_data_path("vrm").join(name)).unwrap().into(), 0.0);
        let arm = place(&player, "leftHand") - place(&player, "leftUpperArm");
        assert!(place(&player, "leftUpperLeg").x > 0.0 && arm.x > 0.0 && arm.y < -arm.x, "{name}: {arm}");
    }
}

#[requires(shared_data)]
#[test]
fn every_clip_moves_every_humanoid_and_playing_allocates_nothing() {
    for name in HUMANOIDS {
        for clip in ["idle_loop.vrma", "test.vrma", "canonical_walk.vrma"] {
            let mut model = load(get_data_path("vrm").join(name)).unwrap();
            model.adopt_clip("clip", &load(get_data_path("vrma").join(clip)).unwrap()).unwrap();
            let mut player = Player::new(Arc::new(model), 0.0);
            let height = place(&player, "hips").y;
            player.play("clip").unwrap();
            player.advance(0.0);
            let (start, mut reach) = (place(&player, "rightHand"), 0.0_f32);
            let memory = allocation_counter::measure(|| {
                for frame in 0..1000 {
                    player.advance(f64::from(frame) / 50.0);
                    reach = reach.max(place(&player, "rightHand").distance(start));
                }
            });
            assert_eq!(memory.count_total, 0);
            assert!(reach > 0.003, "{clip} leaves {name} still");
            assert!((place(&player, "hips").y / height - 1.0).abs() < 0.15, "{clip} on {name}");
        }
    }
}

#[requires(shared_data)]
#[test]
fn primitives_keep_only_the_vertices_that_they_use() {
    let model = load(get_data_path("vrm/humanoid/Godette.vrm")).unwrap();
    let body = model.nodes.iter().find(|node| node.primitives.len() == 3).unwrap();
    assert!(body.primitives.iter().map(|primitive| primitive.mesh.positions.len()).sum::<usize>() <= 2479);
}

#[requires(shared_data)]
#[test]
fn emission_is_the_same_from_before_and_after_univrm_made_it_linear() {
    let folder = get_data_path("vrm/univrm");
    let [old, new] = ["106", "107"].map(|version| {
        let model = load(folder.join(format!("EmissionMigration_v0.{version}.0.vrm"))).unwrap();
        let primitives = model.nodes.into_iter().flat_map(|node| node.primitives);
        primitives.map(|primitive| primitive.material.emitted().x).collect::<Vec<_>>()
    });
    assert_eq!(old.iter().filter(|&&light| light > 0.0).count(), 4);
    assert!(old.iter().zip(&new).all(|(old, new)| (old - new).abs() < 1e-3), "{old:?} {new:?}");
}
