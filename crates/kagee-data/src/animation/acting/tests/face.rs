use super::*;
use crate::Color;
use crate::animation::{Gaze, Viseme};
use glam::{Affine2, Affine3A, Vec2};

fn expression(name: &str, target: usize) -> Expression {
    let morphs = vec![MorphBind { node: 8, target, weight: 1.0 }];
    Expression { name: name.to_owned(), morphs, ..Expression::default() }
}

fn with(expressions: impl Into<Vec<Expression>>) -> Model {
    let mut model = doll(1.0, 0.7);
    avatar(&mut model).expressions = expressions.into();
    model
}

fn morphs(player: &mut Player, time: f64) -> [f32; 5] {
    player.advance(time);
    std::array::from_fn(|target| (player.pose().weights(8)[target] * 1000.0).round() / 1000.0)
}

fn blinks(player: &mut Player) -> Vec<usize> {
    let shut: Vec<_> = (0..3600).map(|frame| morphs(player, f64::from(frame) / 60.0)[0] == 1.0).collect();
    (1..shut.len()).filter(|&frame| shut[frame] && !shut[frame - 1]).collect()
}

#[test]
fn an_avatar_blinks_unevenly_by_its_seed_and_starts_with_open_eyes() {
    let mut player = player(with([expression("blink", 0)]));
    let first = blinks(&mut player);
    assert!(first.len() == 15 && first[0] >= 60 && first[2] - first[1] != first[1] - first[0], "{first:?}");
    assert_eq!(blinks(&mut player), first);
    player.set_seed(1);
    assert_ne!(blinks(&mut player), first);
    player.set_blink(false).unwrap();
    assert_eq!(blinks(&mut player), [0_usize; 0]);
}

#[test]
fn a_plain_model_acts_by_its_morph_targets_only_when_asked() {
    let mut model = Model { avatar: Arc::default(), ..doll(1.0, 0.0) };
    add_clip(&mut model, "grin", vec![(8, Keys::Weights([0.0, 0.5, 0.0, 0.0, 0.25].repeat(2)))]);
    let mut player = player(model);
    player.play("grin").unwrap();
    assert!(blinks(&mut player).is_empty() && !player.is_acting());
    player.set_blink(true).unwrap();
    assert_eq!(blinks(&mut player).len(), 15);
    player.advance(0.0);
    player.fade_expression("smile", 1.0, 0.5).unwrap();
    assert_eq!(morphs(&mut player, 0.25), [0.0, 0.75, 0.0, 0.0, 0.25]);
    assert_eq!(morphs(&mut player, 0.9), [0.0, 1.0, 0.0, 0.0, 0.25]);
    assert!(player.set_expression("frown", 1.0).unwrap_err().to_string().contains("smile"));
}

#[test]
fn overrides_and_binary_expressions_follow_the_specification() {
    // Whether happy and blink are binary, happy's rule and weight, and what is left of happy and of a full blink.
    for (binary, rule, weight, wanted) in [
        ([false, false], Override::None, 0.25, [0.25, 1.0]),
        ([false, false], Override::Blend, 0.25, [0.25, 0.75]),
        ([false, false], Override::Block, 0.25, [0.25, 0.0]),
        ([false, true], Override::Blend, 0.25, [0.25, 0.0]),
        ([true, false], Override::Block, 0.5, [0.0, 1.0]),
        ([true, false], Override::Blend, 0.75, [1.0, 0.0]),
    ] {
        let happy = Expression { binary: binary[0], override_blink: rule, ..expression("happy", 1) };
        let mut player = player(with([happy, Expression { binary: binary[1], ..expression("blink", 0) }]));
        player.set_expression("happy", weight).and(player.set_expression("blink", 1.0)).unwrap();
        let found = morphs(&mut player, 0.0);
        assert_eq!([found[1], found[0]], wanted, "{binary:?} {rule:?} {weight}");
    }
}

#[test]
fn each_viseme_is_reached_on_its_cue_and_blends_into_the_next() {
    let mut player = player(with([expression("aa", 2), expression("oh", 3)]));
    player.advance(10.0);
    player.speak([(0.2, Viseme::Aa), (0.5, Viseme::Oh), (0.8, Viseme::Silent)]).unwrap();
    for (seconds, wanted) in
        [(0.1, [0.0, 0.0]), (0.2, [1.0, 0.0]), (0.47, [0.5, 0.5]), (0.6, [0.0, 1.0]), (5.0, [0.0; 2])]
    {
        assert_eq!(morphs(&mut player, 10.0 + seconds)[2..4], wanted, "at {seconds}");
    }
    assert!(player.speak([(0.0, Viseme::Ih)]).is_err());
}

#[test]
fn material_binds_go_from_the_materials_own_values_by_their_weights() {
    let colors = vec![ColorBind { material: 0, key: ColorKey::Shade, color: Color::BLACK }];
    let uvs = vec![UvBind { material: 0, scale: Vec2::splat(3.0), offset: Vec2::X }];
    let mut model = with([Expression { colors, uvs, ..expression("sad", 1) }]);
    avatar(&mut model).materials.push(Arc::default());
    let mut player = player(model);
    player.set_expression("sad", 0.25).unwrap();
    player.advance(0.0);
    let shift = player.pose().material_shifts()[0];
    assert_eq!(shift.color(ColorKey::Shade, Color::WHITE).0.x, 0.75);
    assert_eq!(shift.color(ColorKey::Rim, Color::WHITE), Color::WHITE);
    assert_eq!(shift.image_from_uv(Affine2::IDENTITY).transform_point2(Vec2::ONE), Vec2::new(1.75, 1.5));
}

fn watcher(drive: EyeDrive, output: f32) -> Model {
    let mut model = with([expression("lookLeft", 4)]);
    let range = |share: f32| EyeRange { input: 90.0, output: output * share };
    let look_at = LookAt {
        origin: Vec3::ZERO,
        drive,
        inner: range(0.5),
        outer: range(1.0),
        down: range(0.2),
        up: range(0.4),
    };
    avatar(&mut model).look_at = Some(look_at);
    model
}

#[test]
fn eyes_follow_a_point_in_the_world_by_their_ranges() {
    let mut player = player(watcher(EyeDrive::Bones, 20.0));
    let rest = player.clone();
    let angles = |player: &Player, eye| {
        let ahead =
            (player.joint(eye).unwrap() * rest.joint(eye).unwrap().inverse()).transform_vector3(Vec3::Z);
        Vec3::new(ahead.x.atan2(ahead.z).to_degrees(), ahead.y.asin().to_degrees(), 0.0)
    };
    // Facing +X from x = 5, so −Z is to its left.
    player.place(Affine3A::from_rotation_translation(
        Quat::from_rotation_y(90_f32.to_radians()),
        Vec3::X * 5.0,
    ));
    player.set_gaze(Vec3::new(6.0, 1.5, -1.0)).unwrap();
    player.advance(0.0);
    assert_near(angles(&player, "leftEye"), [10.0, 0.0, 0.0], 0.01);
    assert_near(angles(&player, "rightEye"), [5.0, 0.0, 0.0], 0.01);
    player.set_gaze(Gaze::Camera).unwrap();
    assert!(player.watch(Vec3::new(6.0, 2.5, 0.0)) && !player.watch(Vec3::new(6.0, 2.5, 0.0)));
    assert_near(angles(&player, "leftEye"), [0.0, 4.0, 0.0], 0.01);
}

#[test]
fn an_adopted_clip_brings_its_expressions_and_its_gaze() {
    let mut source = with([Expression { driver: Some(10), ..expression("Happy", 1) }]);
    avatar(&mut source).gaze_driver = Some(11);
    let glance = Keys::Rotation(vec![Quat::IDENTITY, Quat::from_rotation_y(90_f32.to_radians())]);
    add_clip(
        &mut source,
        "glance",
        vec![(10, Keys::Translation(vec![Vec3::ZERO, Vec3::X * 0.5])), (11, glance)],
    );
    let mut model = watcher(EyeDrive::Expressions, 1.0);
    avatar(&mut model).expressions.push(expression("happy", 1));
    model.adopt_clip("glance", &source).unwrap();
    let mut player = player(model);
    player.play("glance").unwrap();
    assert_eq!(morphs(&mut player, 0.5), [0.0, 0.25, 0.0, 0.0, 0.5]);
}
