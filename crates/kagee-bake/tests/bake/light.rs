//! What a bake's images and vertices hold.

use glam::{Vec2, Vec3};
use kagee_data::{BakedPart, Casts, Color, Mesh, Object, Role, Shape};
use kagee_test_support::bake::{
    BakeScene, create_house, create_unwrapped_box, decode_light, get_face_uv, iterate_centimetres,
    measure_penumbra_width, sample_lightmap,
};
use std::sync::Mutex;

#[test]
fn open_ground_is_white_and_shade_is_no_lighter_than_the_shadow_colour() {
    for color in ["#a4a8d0", "#000000", "#f0e0ff", "#802030"] {
        let mut scene = BakeScene::from_ground_size(8.0).with_object(Shape::Box, create_house());
        scene.environment.shadows.color = Color::hex(color).unwrap();
        let light = scene.bake_ground_light();
        assert_eq!([light(-3.0, 0.0), light(4.0, 4.0), light(0.0, -3.0)], [Vec3::ONE; 3]);
        for x in iterate_centimetres(1.0, 2.7) {
            assert!(light(x, 0.3).cmple(scene.get_shadow_color()).all(), "{color} at {x}: {}", light(x, 0.3));
        }
        assert!(light(2.7, 0.3).abs_diff_eq(scene.get_shadow_color(), 0.01));
    }
}

#[test]
fn a_baked_edge_is_near_the_formula_s_width() {
    for height in [0.3, 4.0] {
        // Not drawn, so that it hides no sky.
        let sheet = Object::prop().shadow_only(true).casts(Casts::Scenery);
        let scene = BakeScene::from_ground_size(6.0)
            .with_object(Shape::Plane, sheet.scale(2.0).position([-height, height, 0.0]));
        let light = scene.bake_ground_light();
        let width = measure_penumbra_width(0.5, 1.5, |z| {
            (1.0 - light(0.5, z).x) / (1.0 - scene.get_shadow_color().x)
        });
        let wanted = 0.06 + 0.03 * height.hypot(height);
        assert!((width / wanted - 1.0).abs() < 0.4, "{width} for {wanted}");
    }
}

#[test]
fn occlusion_fades_from_a_wall_smoothly_and_in_the_shadow_s_hue() {
    let light = BakeScene::from_ground_size(10.0)
        .with_object(Shape::Box, create_house().scale([2.0, 2.0, 8.0]).color(Color::BLACK))
        .bake_ground_light();
    let foot = light(-1.0, 0.0);
    assert!((0.55..0.85).contains(&foot.x) && foot.z > foot.x + 0.05, "{foot}");
    for x in iterate_centimetres(1.0, 2.5) {
        assert!(light(-x - 0.05, 0.0).x >= light(-x, 0.0).x, "{x}");
        assert!(
            iterate_centimetres(0.0, 0.5).all(|z| light(-x, z).abs_diff_eq(light(-x, 0.0), 0.009)),
            "noise at {x}"
        );
    }
}

#[test]
fn a_sunlit_wall_bounces_its_colour() {
    let beside = |color| {
        BakeScene::from_ground_size(6.0)
            .with_object(Shape::Box, create_house().color(color))
            .bake_ground_light()(-1.1, 0.0)
    };
    let (red, black) = (beside(Color::srgb(255, 0, 0)), beside(Color::BLACK));
    assert!(red.x > black.x + 0.1 && red.y == black.y, "{red} {black}");
}

#[test]
fn a_decal_leaves_no_halo() {
    let decal = Object::ground().scale(0.2).position([0.0, 0.015, 0.0]);
    let light = BakeScene::from_ground_size(2.0).with_object(Shape::Plane, decal).bake_ground_light();
    assert!(iterate_centimetres(-0.5, 0.5).all(|x| light(x, 0.0) == Vec3::ONE));
}

#[test]
fn tiles_of_ground_meet_without_a_seam() {
    let mut scene = BakeScene::from_ground_size(4.0)
        .with_object(Shape::Plane, Object::ground().scale(4.0).position([4.0, 0.0, 0.0]));
    scene =
        scene.with_object(Shape::Box, create_house().position([0.7, 1.0, 0.0]).rotation([0.0, 25.0, 0.0]));
    let parts = scene.bake_parts();
    for z in iterate_centimetres(-2.0, 2.0) {
        let [left, right] = [(0, 2.0), (1, -2.0)]
            .map(|(tile, x)| sample_lightmap(parts[tile].as_ref().unwrap(), Vec2::new(x, z)));
        assert!(left.abs_diff_eq(right, 0.002), "{z}: {left} {right}");
    }
}

#[test]
fn a_level_in_one_mesh_shades_its_own_floor_and_leaves_the_rest_clean() {
    let mut scene = BakeScene::from_ground_size(8.0).with_object(Shape::Box, create_house());
    scene.objects[0].1.role = Some(Role::Prop);
    let light = scene.bake_ground_light();
    assert!(light(2.0, 0.0).cmple(scene.get_shadow_color()).all());
    assert!(iterate_centimetres(-4.0, 4.0).all(|x| light(x, 3.0) == Vec3::ONE));
}

#[test]
fn second_uvs_hold_each_face_s_own_light_right_to_its_edges() {
    let scene = BakeScene::from_ground_size(6.0)
        .with_object(create_unwrapped_box(), create_house().position([0.0, 0.8, 0.0]));
    let part = scene.bake_parts().remove(1).unwrap();
    let light = |face, u, v| sample_lightmap(&part, get_face_uv(face, Vec2::new(u, v)));
    for u in iterate_centimetres(0.0, 1.0) {
        assert_eq!(
            [light(4, u, 0.0), light(4, u, 0.5), light(1, u, 0.0)],
            [Vec3::ONE; 3],
            "top and sunny wall"
        );
        assert!(
            [0.0, 0.5, 0.9].iter().all(|&v| light(0, u, v).cmple(scene.get_shadow_color()).all()),
            "shaded wall"
        );
        assert!(light(1, u, 0.9).x > 0.7, "where it enters the ground: {}", light(1, u, 0.9));
    }
}

/// The red light at the foot and the top of the −X wall of the second object.
fn wall(scene: &BakeScene) -> [f32; 2] {
    match scene.bake_parts().remove(1) {
        Some(BakedPart::Vertices(colors)) => [5, 4].map(|vertex| decode_light(colors[vertex]).x),
        None => [1.0; 2],
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_wall_darkens_gently_towards_its_foot_even_when_that_is_buried_or_mirrored() {
    for (height, scale) in [(0.5, 1.0), (0.3, 1.0), (0.5, -1.0)] {
        let mut scene = BakeScene::from_ground_size(6.0)
            .with_object(Shape::Box, Object::prop().position([0.0, height, 0.0]).scale([1.0, 1.0, scale]));
        scene.objects[0].1.color = Some(Color::BLACK);
        let [foot, top] = wall(&scene);
        assert!(foot > 0.7 && foot < top - 0.02, "{height} {scale}: {foot} {top}");
    }
}

#[test]
fn a_crate_at_the_corner_of_a_huge_wall_does_not_smear_it() {
    let scene = BakeScene::default()
        .with_object(Shape::Box, create_house().position([-10.0, -9.0, -9.0]))
        .with_object(Shape::Box, Object::prop().scale(20.0));
    assert!(wall(&scene).iter().all(|&light| light > 0.98), "{:?}", wall(&scene));
}

#[test]
fn a_scene_far_from_the_origin_bakes_alike() {
    let near = BakeScene::from_ground_size(6.0).with_object(Shape::Box, create_house());
    let mut far = near.clone();
    far.objects.iter_mut().for_each(|(_, keys)| *keys.position.get_or_insert_default() += 5000.0);
    assert_eq!(near.bake_parts(), far.bake_parts());
}

#[test]
fn any_number_of_threads_gives_the_same_file_and_progress_only_rises() {
    let scene = BakeScene::from_ground_size(6.0)
        .with_object(create_unwrapped_box(), create_house())
        .with_object(Shape::Cone, Object::prop().position([2.0, 0.5, 0.0]));
    let [one, five] = [1, 5].map(|threads| {
        let reports = Mutex::new(Vec::new());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let bake =
            pool.install(|| kagee_bake::bake(&scene.to_input(), &|done| reports.lock().unwrap().push(done)));
        let reports = reports.into_inner().unwrap();
        assert!(reports.is_sorted() && reports.len() > 20 && reports.ends_with(&[0.999, 1.0]));
        bake.unwrap().to_bytes()
    });
    assert!(one == five);
}

#[test]
fn empty_flat_and_unreachable_things_do_not_panic() {
    assert!(BakeScene::default().bake_light().fits(&BakeScene::default().to_input()));
    let mut scene = BakeScene::from_ground_size(4.0)
        .with_object(Mesh::default(), Object::prop())
        .with_object(Shape::Box, create_house().scale(0.0));
    scene = scene
        .with_object(create_unwrapped_box(), create_house().scale([1.0, 0.0, 1.0]))
        .with_object(Shape::Plane, Object::ground().scale(1e8));
    for direction in [Vec3::X, Vec3::Y] {
        scene.environment.sun.direction = direction;
        assert_eq!(scene.bake_parts().len(), 5);
    }
    let scene = scene.with_object(Shape::Box, create_house().scale(1e30));
    assert_eq!(kagee_bake::bake(&scene.to_input(), &|_| {}), Err(kagee_bake::Error::OutOfRange(5)));
}
