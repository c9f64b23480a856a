use super::*;
use glam::Affine3A;

/// A doll whose ponytail sticks straight out behind it, and whose clip shakes its head.
fn ponytailed(stiffness: f32, gravity: f32, drag: f32) -> Model {
    let mut model = doll(1.0, 0.7);
    let joint = |node: usize| {
        let tail = model.nodes[node + 1].translation;
        SpringJoint { node, tail, stiffness, gravity: Vec3::NEG_Y * gravity, drag, radius: 0.02 }
    };
    let spring = Spring { joints: vec![joint(10), joint(9)], ..Spring::default() };
    avatar(&mut model).springs.push(spring);
    let shake = [0.0, 0.6, 0.0].map(|angle| model.nodes[2].rotation * Quat::from_rotation_x(angle));
    add_clip(&mut model, "shake", vec![(2, Keys::Rotation(shake.into()))]);
    model
}

fn settled_tip(model: Model) -> Vec3 {
    let mut player = player(model);
    player.advance(0.0);
    place(&player, "Tip")
}

fn play(player: &mut Player, rate: f64, until: f64, mut each: impl FnMut(&mut Player, f64)) {
    for frame in 0..=(until * rate) as u32 {
        each(player, f64::from(frame) / rate);
        player.advance(f64::from(frame) / rate);
    }
}

#[test]
fn springs_start_where_their_pulls_balance_and_then_report_no_change() {
    let mut player = player(ponytailed(1.0, 1.0, 0.1));
    player.advance(0.0);
    // Equal pulls, back and down: each joint halves what is left of the way down.
    let at = |degrees: f32| Vec3::new(0.0, -degrees.to_radians().sin(), -degrees.to_radians().cos()) * 0.2;
    assert_near(place(&player, "Tip"), Vec3::new(0.0, 1.6, -0.1) + at(45.0) + at(67.5), 1e-3);
    player.advance(0.1);
    let changes = (7..2400).filter(|&frame| player.advance(f64::from(frame) / 60.0)).count();
    assert_eq!(changes, 0);
}

#[test]
fn each_kind_of_collider_holds_a_joint_at_its_surface() {
    let (from, to) = (Vec3::new(-1.0, 1.4, -0.3), Vec3::new(1.0, 1.4, -0.3));
    let middle = |shape| {
        let mut model = ponytailed(0.0, 1.0, 0.5);
        model.nodes.push(Node::default());
        let own = avatar(&mut model);
        own.colliders.push(Collider { node: NODES.len(), shape });
        own.springs[0].colliders.push(0);
        let mut player = player(model);
        player.advance(0.0);
        place(&player, "Middle")
    };
    let below = Vec3::new(0.0, 1.4, -0.3);
    for ends in [[from, to], [below; 2]] {
        let found = middle(ColliderShape::Capsule { ends, radius: 0.15, inside: false }).distance(below);
        assert!((found - 0.17).abs() < 0.004, "{found}");
    }
    let cage = Vec3::new(0.0, 1.6, -0.3);
    let found = middle(ColliderShape::Capsule { ends: [cage; 2], radius: 0.07, inside: true }).distance(cage);
    assert!((found - 0.05).abs() < 0.004, "{found}");
    let found = middle(ColliderShape::Plane { point: Vec3::Y * 1.5, normal: Vec3::Y }).y;
    assert!((found - 1.52).abs() < 0.004, "{found}");
}

#[test]
fn seeking_and_any_frame_rate_give_exactly_the_same_pose() {
    // With no drag nothing is ever forgotten, so any difference in the steps would last.
    let mut start = player(ponytailed(0.5, 0.3, 0.0));
    start.play("shake").unwrap();
    start.set_route(|time| Affine3A::from_translation(Vec3::X * (time * 3.0).sin() as f32));
    for time in [0.5, 12.0, 15.5, 16.0, 47.25] {
        let mut sought = start.clone();
        sought.advance(time);
        for rate in [4.0, 60.0, 144.0] {
            let mut played = start.clone();
            play(&mut played, rate, time, |_, _| ());
            assert_eq!(played.pose(), sought.pose(), "{time} s at {rate} fps");
            played.advance(time + 20.0);
            played.advance(time);
            assert_eq!(played.pose(), sought.pose(), "back to {time} s");
        }
    }
}

#[test]
fn a_seek_of_any_length_takes_a_bounded_number_of_steps() {
    let steps = Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let (mut player, counter) = (player(ponytailed(1.0, 0.0, 0.4)), steps.clone());
    player.set_route(move |_| {
        counter.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        Affine3A::IDENTITY
    });
    player.advance(1e9 + 15.9);
    assert!((1000..=1201).contains(&steps.load(std::sync::atomic::Ordering::Relaxed)), "{steps:?}");
    player.advance(f64::MAX);
    assert!(place(&player, "Tip").is_finite());
}

#[test]
fn the_change_from_one_run_to_the_next_does_not_show() {
    let mut player = player(ponytailed(1.0, 0.3, 0.3));
    player.play("shake").unwrap();
    let mut tips = Vec::new();
    play(&mut player, 60.0, 18.0, |player, _| tips.push(place(player, "Tip")));
    // The clip lasts 60 steps, so by now each second repeats the last.
    (600..tips.len()).for_each(|frame| assert_near(tips[frame], tips[frame - 60], 1e-3));
}

#[test]
fn springs_trail_a_moving_model_unless_they_have_a_centre() {
    let walked = |centre, rate, far: f32| {
        let mut model = ponytailed(1.0, 0.0, 0.4);
        avatar(&mut model).springs[0].centre = centre;
        let mut player = player(model);
        let walk = |player: &mut Player, time| {
            player.place(Affine3A::from_translation(Vec3::new(time as f32, 0.0, far)))
        };
        play(&mut player, rate, 1.0, walk);
        place(&player, "Tip")
    };
    let trailing = walked(None, 60.0, 0.0);
    assert!(trailing.x < -0.1, "{trailing}");
    assert_near(walked(None, 10.0, 1e6), trailing, 1e-4);
    assert_near(walked(Some(0), 60.0, 0.0), [0.0, 1.6, -0.5], 1e-4);
}

#[test]
fn a_teleport_or_a_reset_leaves_springs_settled() {
    let settled = settled_tip(ponytailed(1.0, 1.0, 0.4));
    for (jump, resets) in [(50.0, false), (0.3, true)] {
        let mut player = player(ponytailed(1.0, 1.0, 0.4));
        play(&mut player, 60.0, 1.0, |player, time| {
            player.place(Affine3A::from_translation(Vec3::X * time as f32))
        });
        assert!(place(&player, "Tip").distance(settled) > 0.02);
        player.place(Affine3A::from_translation(Vec3::X * (1.0 + jump)));
        resets.then(|| player.reset_springs());
        player.advance(61.0 / 60.0);
        assert_near(place(&player, "Tip"), settled, 1e-3);
    }
}

#[test]
fn springs_survive_a_model_scaled_to_nothing() {
    let mut player = player(ponytailed(1.0, 1.0, 0.4));
    let scale = |time: f64| Vec3::splat(f32::from(time > 0.5 || (0.1..0.2).contains(&time)));
    play(&mut player, 25.0, 3.0, |player, time| player.place(Affine3A::from_scale(scale(time))));
    assert_near(place(&player, "Tip"), settled_tip(ponytailed(1.0, 1.0, 0.4)), 1e-3);
}
