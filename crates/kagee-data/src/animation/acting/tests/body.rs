use super::*;
use crate::animation::{Animation, JointOverride, Repeat};
use std::f32::consts::FRAC_PI_2;

#[test]
fn a_humanoid_stands_relaxed_unless_asked_for_its_rest() {
    let mut hands = Vec::new();
    for twist in [0.0, 0.7] {
        let mut player = player(doll(1.0, twist));
        hands.push(place(&player, "leftHand"));
        player.set_stance(Stance::Rest);
        player.advance(0.0);
        assert_near(place(&player, "leftHand"), [0.8, 1.4, 0.0], 1e-5);
    }
    assert!(hands[0].y < 0.9 && hands[0].x > 0.3 && hands[0].z > 0.03, "{hands:?}");
    assert_near(hands[1], hands[0], 1e-5);
}

/// A doll that steps half its hips' height forward, bows its chest by 90° and raises its arm.
fn dancer() -> Model {
    let mut source = doll(1.0, 0.0);
    let turn = |by| Keys::Rotation(vec![Quat::IDENTITY, by]);
    let step = Keys::Translation(vec![Vec3::Y, Vec3::new(0.0, 1.0, 0.5)]);
    let keys = vec![
        (0, step),
        (1, turn(Quat::from_rotation_x(FRAC_PI_2))),
        (5, turn(Quat::from_rotation_z(FRAC_PI_2))),
    ];
    add_clip(&mut source, "dance", keys);
    source
}

fn danced(mut model: Model, source: &Model) -> Player {
    model.adopt_clip("dance", source).unwrap();
    let mut player = player(model);
    player.play(Animation::new("dance").repeat(Repeat::Hold)).unwrap();
    player.advance(1.0);
    player
}

#[test]
fn an_adopted_clip_fits_any_size_and_any_bone_axes() {
    let mut twisted = doll(3.0, -0.4);
    twisted.adopt_clip("dance", &dancer()).unwrap();
    for source in [dancer(), twisted] {
        let player = danced(doll(2.0, 0.7), &source);
        assert_near(place(&player, "hips"), [0.0, 2.0, 1.0], 1e-4);
        assert_near(place(&player, "leftHand"), [0.4, 2.6, 2.4], 1e-4);
    }
}

#[test]
fn the_turn_of_a_bone_that_the_model_lacks_goes_to_those_below_it() {
    let mut model = doll(1.0, 0.7);
    avatar(&mut model).humanoid.bones.remove("chest");
    assert_near(place(&danced(model, &dancer()), "leftHand"), [0.2, 1.4, 1.1], 1e-4);
}

#[test]
fn bones_that_a_clip_knows_nothing_of_stay_relaxed() {
    let mut source = dancer();
    avatar(&mut source).humanoid.bones.retain(|name, _| name == "hips");
    let relaxed = place(&player(doll(1.0, 0.0)), "leftHand");
    assert_near(place(&danced(doll(1.0, 0.0), &source), "leftHand"), relaxed + Vec3::Z * 0.5, 1e-4);
}

#[test]
fn constraints_follow_their_sources() {
    let turn = Quat::from_rotation_y(0.5) * Quat::from_rotation_x(0.8);
    let follower = |kind, weight| {
        let mut model = doll(1.0, 0.0);
        avatar(&mut model).constraints.push(Constraint { node: 9, source: 5, kind, weight });
        let mut player = player(model);
        player.set_joint("leftUpperArm", JointOverride::replace().rotation(turn)).unwrap();
        player.advance(0.0);
        Quat::from_affine3a(&player.joint("Tail").unwrap())
    };
    assert!(follower(ConstraintKind::Rotation, 1.0).abs_diff_eq(turn, 1e-5));
    assert!(follower(ConstraintKind::Roll(Vec3::X), 0.5).abs_diff_eq(Quat::from_rotation_x(0.4), 1e-5));
    let aimed = follower(ConstraintKind::Aim(Vec3::NEG_Z), 1.0) * Vec3::NEG_Z;
    assert_near(aimed, Vec3::new(0.2, -0.2, 0.1).normalize(), 1e-5);
}

#[test]
fn an_avatar_that_points_outside_its_model_is_refused() {
    let spoilers: [fn(&mut Avatar); 4] = [
        |avatar| avatar.gaze_driver = Some(99),
        |avatar| avatar.springs.push(Spring { colliders: vec![0], ..Spring::default() }),
        |avatar| {
            avatar.constraints.push(Constraint {
                node: 1,
                source: 0,
                kind: ConstraintKind::Rotation,
                weight: f32::NAN,
            })
        },
        |avatar| {
            let morphs = vec![MorphBind { node: 0, target: 0, weight: 1.0 }];
            avatar.expressions.push(Expression { morphs, ..Expression::default() });
        },
    ];
    for spoil in spoilers {
        let mut model = doll(1.0, 0.0);
        spoil(avatar(&mut model));
        assert!(model.check().unwrap_err().to_string().starts_with("its avatar"));
    }
}
