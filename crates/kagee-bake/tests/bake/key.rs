//! What outdates a bake, and what must not.

use glam::{Vec3, Vec4};
use kagee_data::{Casts, Clouds, Color, Image, Material, Mesh, Object, Outline, Receives, Role, Shape};
use kagee_test_support::bake::{BakeScene, create_half_cutout_material, create_house};
use std::sync::Arc;

const BALL: usize = 2;
const LEAF: usize = 3;

fn village() -> BakeScene {
    BakeScene::from_ground_size(4.0)
        .with_object(Shape::Box, create_house().rotation([0.0, 30.0, 0.0]).material(painted(100)))
        .with_object(Shape::Sphere, Object::prop().position([1.5, 0.5, 1.5]).color(Color::srgb(200, 90, 40)))
        .with_object(
            Shape::Quad,
            Object::prop().position([-1.5, 0.5, 1.5]).material(create_half_cutout_material()),
        )
}

fn painted(red: u8) -> Material {
    Material::default().texture(Image::from_fn(64, 64, |x, _| [if x < 4 { red } else { 0 }, 80, 80, 255]))
}

fn keys(scene: &mut BakeScene, index: usize) -> &mut Object {
    &mut scene.objects[index].1
}

fn mesh(scene: &mut BakeScene, index: usize) -> &mut Mesh {
    Arc::make_mut(&mut Arc::make_mut(&mut scene.objects[index].0).nodes[0].primitives[0].mesh)
}

/// Whether the village's bake still fits after each edit.
fn fits_after(edits: &[fn(&mut BakeScene)]) -> Vec<bool> {
    let bake = village().bake_light();
    let fits = |edit: &fn(&mut BakeScene)| {
        let mut scene = village();
        edit(&mut scene);
        bake.fits(&scene.to_input())
    };
    edits.iter().map(fits).collect()
}

#[test]
fn every_edit_that_changes_the_light_outdates_it() {
    let fits = fits_after(&[
        |scene| scene.environment.sun.direction.z += 0.001,
        |scene| scene.environment.shadows.color = Color::srgb(0xa5, 0xa8, 0xd0),
        |scene| scene.environment.shadows.blur += 0.001,
        |scene| scene.environment.shadows.spread += 0.001,
        |scene| drop(scene.objects.pop()),
        |scene| scene.objects.push(scene.objects[1].clone()),
        |scene| keys(scene, BALL).position = Some(Vec3::new(1.501, 0.5, 1.5)),
        |scene| keys(scene, 1).rotation = Some(Vec3::new(0.0, 30.1, 0.0)),
        |scene| keys(scene, BALL).color = Some(Color::srgb(201, 90, 40)),
        |scene| keys(scene, BALL).opacity = Some(0.9),
        |scene| keys(scene, BALL).visible = Some(false),
        |scene| keys(scene, BALL).role = Some(Role::Ground),
        |scene| keys(scene, BALL).casts = Some(Casts::High),
        |scene| keys(scene, BALL).receives = Some(Receives::None),
        |scene| keys(scene, 1).material = Some(painted(110).into()),
        |scene| keys(scene, LEAF).material = Some(create_half_cutout_material().alpha_cutoff(0.6).into()),
        |scene| {
            let image = Image::from_fn(16, 16, |x, y| {
                [255, 255, 255, if x < 8 || (x, y) == (9, 9) { 0 } else { 255 }]
            });
            keys(scene, LEAF).material = Some(Material::default().texture(image).into());
        },
        |scene| mesh(scene, BALL).positions[700].y += 0.001,
        |scene| mesh(scene, BALL).positions.swap(700, 701),
        |scene| mesh(scene, BALL).indices.swap(0, 1),
        |scene| mesh(scene, BALL).normals[700] = Vec3::NEG_Y,
        |scene| mesh(scene, 1).colors = vec![Vec4::splat(0.5); 24],
        |scene| mesh(scene, LEAF).uvs[0][0].x += 0.1,
    ]);
    assert_eq!(fits, vec![false; fits.len()]);
}

#[test]
fn other_edits_do_not() {
    let fits = fits_after(&[
        |_| {},
        |scene| scene.environment.sun.direction *= 3.0,
        |scene| scene.environment.sun.color = Color::BLACK,
        |scene| scene.environment.world.ambient = Color::WHITE,
        |scene| scene.environment.shadows.clouds = Some(Clouds::default()),
        |scene| scene.environment.shadows.resolution = Some(512),
        |scene| drop(scene.environment.materials.insert("unused".into(), painted(1))),
        |scene| keys(scene, BALL).flash = Some(Color::WHITE),
        |scene| keys(scene, 1).material = Some(painted(100).outline(Outline::default()).into()),
        |scene| *scene = scene.clone().with_object(Shape::Sphere, Object::default().shadow_only(true)),
    ]);
    assert_eq!(fits, vec![true; fits.len()]);
}

#[test]
fn another_platform_s_rounding_does_not() {
    let bake = village().bake_light();
    // All one way, all the other, then mixed.
    for pattern in [[4; 5], [-4; 5], [4, -4, 1, -3, 0]] {
        let mut ulps = pattern.into_iter().cycle();
        let mut nudge = |value: &mut f32| *value *= 1.0 + f32::EPSILON * ulps.next().unwrap() as f32;
        let mut scene = village();
        scene.environment.sun.direction.as_mut().iter_mut().for_each(&mut nudge);
        scene.environment.shadows.color.0.as_mut().iter_mut().for_each(&mut nudge);
        keys(&mut scene, 1).material = Some(painted(101).into());
        for index in 0..scene.objects.len() {
            let Mesh { positions, normals, .. } = mesh(&mut scene, index);
            positions.iter_mut().chain(normals).flat_map(|vector| vector.as_mut()).for_each(&mut nudge);
            let Object { position, rotation, color, .. } = keys(&mut scene, index);
            position.iter_mut().chain(rotation).flat_map(|vector| vector.as_mut()).for_each(&mut nudge);
            color.iter_mut().flat_map(|color| color.0.as_mut()).for_each(&mut nudge);
        }
        assert!(bake.fits(&scene.to_input()), "{pattern:?}");
    }
}

#[test]
fn walkers_come_and_go_without_shifting_anyone_s_light() {
    let mut scene = village();
    let bake = scene.bake_light();
    let mut expected = bake.lights(&scene.to_input()).unwrap();
    scene.objects.insert(1, (Arc::new(Shape::Capsule.into()), Object::actor()));
    let mut input = scene.to_input();
    input.objects.insert(0, None);
    expected.insert(1, None);
    expected.insert(0, None);
    assert_eq!(bake.lights(&input), Some(expected));
}
