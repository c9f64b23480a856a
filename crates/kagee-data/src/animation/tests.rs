use super::*;
use crate::{Mesh, Model, MorphTarget, Node, Object, Part, Primitive, Skin};
use glam::{Affine3A, Quat, Vec3};
use std::sync::Arc;

fn slide(node: usize, interpolation: Interpolation, times: &[f32], xs: &[f32]) -> Channel {
    let keys = Keys::Translation(xs.iter().map(|&x| Vec3::X * x).collect());
    Channel { node, interpolation, times: times.to_vec(), keys }
}

/// Hips, with an arm and its hand, and a face with five morph targets.
fn figure(clips: Vec<Clip>) -> Model {
    let target = |i| MorphTarget { name: format!("m{i}"), positions: vec![Vec3::Y; 3], normals: Vec::new() };
    let mesh = Mesh {
        indices: vec![0, 1, 2],
        positions: vec![Vec3::X, Vec3::Y, Vec3::Z],
        normals: vec![Vec3::ONE.normalize(); 3],
        morph_targets: (0..5).map(target).collect(),
        ..Mesh::default()
    };
    let node = |name: &str, parent| Node { name: name.to_owned(), parent, ..Node::default() };
    let primitives = vec![Primitive { mesh: mesh.into(), ..Primitive::default() }];
    let face = Node { primitives, weights: vec![0.25], ..node("face", None) };
    let nodes = vec![node("hips", None), node("arm", Some(0)), node("hand", Some(1)), face];
    Model { nodes, clips: clips.into_iter().map(Arc::new).collect(), ..Model::default() }
}

fn playing(channel: Channel) -> Player {
    let model = figure(vec![Clip::new("clip", &[channel]).unwrap()]);
    model.check().unwrap();
    let mut player = Player::new(model.into(), 0.0);
    player.play(Animation::new("clip").repeat(Repeat::Hold)).unwrap();
    player
}

/// `walk` takes the hips' x from 0 to 2 in two seconds. `ten` and `twenty` hold every joint there for one.
fn actor() -> Player {
    let walk = Clip::new("walk", &[slide(0, Interpolation::Linear, &[0.0, 2.0], &[0.0, 2.0])]);
    let still = |name, x| Clip::new(name, &[0, 1, 2].map(|n| slide(n, Interpolation::Linear, &[1.0], &[x])));
    let clips = [walk, still("ten", 10.0), still("twenty", 20.0)].map(Result::unwrap);
    Player::new(figure(clips.into()).into(), 0.0)
}

#[track_caller]
fn assert_hips(player: &mut Player, expected: &[(f64, f32)]) {
    for &(time, x) in expected {
        player.advance(time);
        let found = player.joint("hips").unwrap().translation.x;
        assert!((found - x).abs() < 1e-4, "at {time} s the hips are at {found}, not {x}");
    }
}

fn once(clip: &str) -> Animation {
    Animation::new(clip).repeat(Repeat::Once)
}

#[test]
fn the_three_interpolations_follow_their_formulas_and_hold_outside_their_keys() {
    let mut step = playing(slide(0, Interpolation::Step, &[1.0, 2.0, 3.0], &[4.0, 8.0, 6.0]));
    assert_hips(&mut step, &[(0.0, 4.0), (1.99, 4.0), (2.0, 8.0), (9.0, 6.0)]);
    let mut linear = playing(slide(0, Interpolation::Linear, &[1.0, 2.0, 2.0, 4.0], &[4.0, 8.0, 0.0, 2.0]));
    assert_hips(&mut linear, &[(0.0, 4.0), (1.25, 5.0), (2.0, 0.0), (3.0, 1.0), (9.0, 2.0)]);
    // x = t³, which a cubic spline holds exactly.
    let keys = [99.0, 1.0, 3.0, 27.0, 27.0, 99.0];
    let mut cubic = playing(slide(0, Interpolation::CubicSpline, &[1.0, 3.0], &keys));
    assert_hips(&mut cubic, &[(0.0, 1.0), (1.5, 3.375), (2.0, 8.0), (9.0, 27.0)]);
}

#[test]
fn turns_of_any_size_go_evenly_and_the_shorter_way() {
    for degrees in (1..180).map(|degrees| degrees as f32) {
        let keys = Keys::Rotation(vec![Quat::IDENTITY, -Quat::from_rotation_z(degrees.to_radians())]);
        let mut player = playing(Channel { keys, ..slide(0, Interpolation::Linear, &[0.0, 1.0], &[]) });
        for t in (0..=20).map(|step| step as f32 / 20.0) {
            player.advance(t.into());
            let found = player.joint("hips").unwrap().x_axis.truncate().to_angle().to_degrees();
            assert!((found - degrees * t).abs() < 0.005, "{found}° at {t} of {degrees}°");
        }
    }
}

#[test]
fn loops_wrap_at_any_speed_and_stay_exact_for_years() {
    let mut player = actor();
    player.play(Animation::new("walk").start(0.5).speed(2.0)).unwrap();
    assert_hips(&mut player, &[(0.0, 0.5), (1.25, 1.0), (1e8 + 0.125, 0.75)]);
    assert_eq!((player.progress(), player.ended()), (0.375, &[][..]));
    player.set_speed("walk", -1.0).unwrap();
    assert_hips(&mut player, &[(1e8 + 1.125, 1.75)]);
    player.seek("walk", 1.0).unwrap();
    assert_hips(&mut player, &[(1e8 + 1.375, 0.75)]);
}

#[test]
fn a_clip_played_once_gives_way_to_the_loop_before_it() {
    let mut player = actor();
    player.play("walk").unwrap();
    player.play(once("ten").fade(0.5)).unwrap();
    assert_hips(&mut player, &[(0.25, 5.125), (0.9, 10.0), (1.25, 5.625), (1.75, 1.75)]);
    assert!(player.is_playing("walk") && !player.is_playing("ten"));
}

#[test]
fn a_clip_played_once_over_nothing_holds_its_last_pose_until_it_is_stopped() {
    let mut player = actor();
    player.play(once("walk").fade(0.5)).unwrap();
    assert_hips(&mut player, &[(1.0, 1.0), (50.0, 2.0)]);
    assert_eq!((player.ended(), player.is_playing("walk")), (&[(0, 2.0)][..], false));
    player.stop("walk", 1.0).unwrap();
    assert_hips(&mut player, &[(50.5, 1.0), (51.0, 0.0)]);
}

#[test]
fn a_clip_played_once_gives_way_to_a_lower_layer_whenever_that_starts() {
    let walk = || Animation::new("walk").speed(0.0).start(1.0);
    for (walk_time, expected) in [(0.0, 1.0), (0.5, 1.0), (3.0, 1.0), (9.0, 10.0)] {
        let mut player = actor();
        player.play(once("ten").layer(1)).unwrap();
        if walk_time < 5.0 {
            player.advance(walk_time);
            player.play(walk()).unwrap();
        }
        assert_hips(&mut player, &[(5.0, expected)]);
    }
    let mut player = actor();
    player.play(walk()).unwrap();
    player.play(once("ten").layer(1)).unwrap();
    assert_hips(&mut player, &[(0.5, 10.0), (5.0, 1.0)]);
    // A lower layer that moves other nodes has no pose for these.
    let mut player = actor();
    player.play(walk().mask("face")).unwrap();
    player.play(once("ten").layer(1).mask("hips")).unwrap();
    assert_hips(&mut player, &[(5.0, 10.0)]);
}

#[test]
fn an_interrupted_clip_neither_resumes_nor_reports_its_end() {
    let mut player = actor();
    player.play(once("walk")).unwrap();
    player.advance(0.5);
    player.play(once("ten")).unwrap();
    assert_hips(&mut player, &[(1.0, 10.0), (1.75, 10.0)]);
    assert_eq!(player.ended(), [(1, 1.5)]);
    player.advance(3.0);
    assert_eq!(player.ended(), []);
}

#[test]
fn ends_are_reported_once_and_exactly_across_a_long_frame() {
    let mut player = actor();
    player.play(Animation::new("walk").repeat(Repeat::Hold).speed(-0.5)).unwrap();
    player.play(once("ten").mask("arm").speed(4.0)).unwrap();
    assert_hips(&mut player, &[(0.0, 2.0), (100.0, 0.0)]);
    assert_eq!(player.ended(), [(1, 0.25), (0, 4.0)]);
    player.advance(101.0);
    assert_eq!(player.ended(), []);
    player.seek("walk", 1.0).unwrap();
    player.advance(200.0);
    assert_eq!(player.ended(), [(0, 103.0)]);
}

#[test]
fn a_fade_that_is_interrupted_or_stopped_does_not_jump() {
    let mut player = actor();
    player.play("ten").unwrap();
    player.play(Animation::new("twenty").fade(1.0)).unwrap();
    assert_hips(&mut player, &[(0.5, 15.0)]);
    player.play(Animation::new("walk").speed(0.0).fade(1.0)).unwrap();
    assert_hips(&mut player, &[(0.5, 15.0), (1.0, 10.0)]);
    player.stop("walk", 2.0).unwrap();
    let mut last = 10.0;
    for step in 0..=200 {
        player.advance(1.0 + f64::from(step) / 100.0);
        let x = player.joint("hips").unwrap().translation.x;
        assert!((x - last).abs() < 0.5, "from {last} to {x}");
        last = x;
    }
    assert_eq!(player.pose(), &Pose::rest(player.model()));
}

#[test]
fn masks_and_layers_play_over_what_is_below_in_whatever_order_they_start() {
    let xs = |player: &mut Player| {
        player.advance(1.0);
        ["hips", "arm", "hand"].map(|joint| player.joint(joint).unwrap().translation.x)
    };
    let mut player = actor();
    player.play(Animation::new("twenty").mask("hand")).unwrap();
    player.play(Animation::new("ten").mask("arm").weight(0.5)).unwrap();
    player.play("walk").unwrap();
    assert_eq!(xs(&mut player), [1.0, 6.0, 26.0]);
    player.stop("twenty", 0.0).unwrap();
    player.set_weight("ten", 1.0).unwrap();
    assert_eq!(xs(&mut player), [1.0, 11.0, 21.0]);
    player.play(Animation::new("walk").layer(1).start(0.5)).unwrap();
    assert_eq!(xs(&mut player), [0.5, 10.5, 20.5]);
    player.stop_all(0.0).unwrap();
    assert_eq!(xs(&mut player), [0.0; 3]);
}

#[test]
fn jumping_to_a_time_equals_stepping_there() {
    let script = [
        Animation::new("walk").fade(0.3),
        once("ten").fade(0.4),
        once("twenty").mask("arm").fade(2.0).weight(0.7),
        Animation::new("twenty").fade(1.5),
        Animation::new("walk").repeat(Repeat::Hold).fade(0.2),
    ];
    for gap in [0.1, 0.45, 1.2, 3.0] {
        let (mut stepped, mut jumped) = (actor(), actor());
        for (index, animation) in script.iter().enumerate() {
            let time = |step: u32| (index as f64 + f64::from(step) / 64.0) * gap;
            stepped.play(animation.clone()).unwrap();
            jumped.play(animation.clone()).unwrap();
            let mut ends = Vec::new();
            for step in 1..=64 {
                stepped.advance(time(step));
                ends.extend_from_slice(stepped.ended());
            }
            jumped.advance(time(64));
            assert_eq!((stepped.pose(), &ends[..]), (jumped.pose(), jumped.ended()));
        }
    }
}

#[test]
fn advancing_says_whether_anything_moved() {
    let mut player = playing(slide(0, Interpolation::Step, &[0.0, 1.0], &[1.0, 2.0]));
    let moved = [0.0, 0.0, 0.5, 1.0, 2.0, f64::NAN].map(|time| player.advance(time));
    assert_eq!(moved, [true, false, false, true, false, false]);
}

#[test]
fn joints_can_be_replaced_added_to_and_given_back() {
    let mut player = actor();
    player.play("walk").unwrap();
    player.set_joint("hips", JointOverride::replace().translation([7.0, 0.0, 0.0])).unwrap();
    assert_hips(&mut player, &[(0.5, 7.0)]);
    player.set_joint("hips", JointOverride::add().translation([7.0, 0.0, 0.0])).unwrap();
    assert_hips(&mut player, &[(0.5, 7.5), (1.0, 8.0)]);
    player.set_joint("hips", None).unwrap();
    let quarter = Quat::from_rotation_z(90_f32.to_radians());
    player.set_joint("arm", JointOverride::add().rotation(quarter).scale([2.0; 3])).unwrap();
    player.set_joint("hand", JointOverride::add().translation(Vec3::X)).unwrap();
    assert_hips(&mut player, &[(1.0, 1.0)]);
    assert!(player.joint("hand").unwrap().translation.abs_diff_eq([1.0, 2.0, 0.0].into(), 1e-5));
}

#[test]
fn morph_weights_follow_the_clip_unless_set_by_name() {
    let keys = Keys::Weights(vec![0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.5]);
    let mut player = playing(Channel { keys, ..slide(3, Interpolation::Linear, &[0.0, 1.0], &[]) });
    assert_eq!(player.pose().weights(3)[..2], [0.25, 0.0]);
    player.set_morph("m4", 0.75).unwrap();
    player.advance(0.5);
    assert_eq!(player.pose().weights(3)[..5], [0.5, 0.0, 0.0, 0.0, 0.75]);
    player.set_morph("m4", None).unwrap();
    player.advance(0.5);
    assert_eq!(player.pose().weights(3)[4], 0.25);
    assert!(player.set_morph("smile", 1.0).unwrap_err().to_string().ends_with("m0, m1, m2, m3, m4"));
}

#[test]
fn vertices_are_morphed_then_skinned_or_carried_by_their_node() {
    let first = |model: &Model| {
        let object = Object::default().part("face", Object::default().position([0.0, 0.0, 1.0]));
        let part = &Part::list(model, &object, &Default::default()).unwrap()[0];
        let (positions, normals) = Pose::rest(model).vertices(model, part);
        (positions[0], normals[0])
    };
    let mut model = figure(Vec::new());
    model.nodes[1].translation = Vec3::X * 4.0;
    model.nodes[3].scale = Vec3::new(-2.0, 1.0, 1.0);
    model.nodes[3].skin = Some(0);
    model.skins =
        vec![Skin { joints: vec![(0, Affine3A::IDENTITY), (1, Affine3A::from_translation(-Vec3::Y))] }];
    let (position, normal) = first(&model);
    assert_eq!(position, Vec3::new(-2.0, 0.25, 1.0));
    assert!(normal.abs_diff_eq(Vec3::new(-1.0, 2.0, 2.0) / 3.0, 1e-6));
    let mesh = Arc::make_mut(&mut model.nodes[3].primitives[0].mesh);
    (mesh.joints, mesh.weights) = (vec![[0, 1, 0, 0]; 3], vec![[0.5, 0.5, 0.0, 0.0]; 3]);
    assert_eq!(first(&model).0, Vec3::new(3.0, -0.25, 1.0));
}

#[test]
fn clips_and_commands_that_make_no_sense_are_refused() {
    let refusal = |channel| {
        Clip::new("c", &[channel]).and_then(|clip| figure(vec![clip]).check()).unwrap_err().to_string()
    };
    let linear = |node, times: &[f32], xs: &[f32]| slide(node, Interpolation::Linear, times, xs);
    assert!(refusal(linear(0, &[1.0, 0.0], &[0.0, 1.0])).contains("rising times"));
    assert!(refusal(linear(0, &[0.0, 1.0], &[0.0])).contains("do not agree"));
    assert!(refusal(linear(0, &[0.0], &[f32::NAN])).contains("not a number"));
    assert!(refusal(linear(9, &[0.0], &[0.0])).contains("no such node"));
    assert!(refusal(Channel { keys: Keys::Weights(vec![1.0]), ..linear(0, &[0.0], &[]) }).contains("morph"));
    let walk = || Animation::new("walk");
    for bad in [Animation::new("run"), walk().mask("tail"), walk().speed(f32::NAN), walk().fade(-1.0)] {
        assert!(actor().play(bad).is_err());
    }
}

#[test]
#[cfg(feature = "serde")]
fn a_scene_gives_a_name_or_a_table() {
    let read = |text| toml::from_str::<Object>(text).map(|object| object.animation.unwrap());
    assert_eq!(read("animation = 'walk'").unwrap(), Animation::new("walk"));
    let table = "animation = { clip = 'wave', speed = 2, start = 0.5, repeat = 'once', mask = 'arm' }";
    assert_eq!(read(table).unwrap(), once("wave").speed(2.0).start(0.5).mask("arm"));
    assert!(read("animation = { speed = 2 }").unwrap_err().to_string().contains("clip"));
}
