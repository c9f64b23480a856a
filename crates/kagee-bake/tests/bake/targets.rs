//! Which parts get an image, and how large.

use glam::{Vec2, Vec3};
use kagee_data::{BakedMapping, BakedPart, Image, Mesh, Object, Receives, Shape};
use kagee_test_support::bake::{BakeScene, create_house, create_unwrapped_box, get_face_uv, sample_lightmap};
use std::sync::Arc;

fn mapping(mesh: Mesh, object: Object) -> Option<BakedMapping> {
    match BakeScene::from_ground_size(3.0).with_object(mesh, object).bake_parts().remove(1) {
        Some(BakedPart::Image { mapping, .. }) => Some(mapping),
        _ => None,
    }
}

#[test]
fn second_uvs_that_overlap_leave_the_square_or_collapse_are_not_used() {
    assert_eq!(mapping(create_unwrapped_box(), create_house()), Some(BakedMapping::SecondUvs));
    let edits: [fn(usize, Vec2) -> Vec2; 4] = [
        |vertex, uv| if vertex < 4 { uv + Vec2::X / 3.0 } else { uv },
        |_, uv| uv * 1.5,
        |_, _| Vec2::ZERO,
        |_, _| Vec2::NAN,
    ];
    for edit in edits {
        let mut mesh = create_unwrapped_box();
        mesh.uvs[1].iter_mut().enumerate().for_each(|(vertex, uv)| *uv = edit(vertex, *uv));
        assert_eq!(mapping(mesh, create_house()), None);
    }
}

#[test]
fn a_slab_is_seen_from_above_and_two_storeys_are_not() {
    assert_eq!(
        mapping(Shape::Box.mesh(), Object::ground().scale([6.0, 0.1, 6.0])),
        Some(BakedMapping::TopDown)
    );
    let mut storeys = Shape::Plane.mesh();
    storeys.positions.extend(Shape::Plane.mesh().positions.iter().map(|at| at * 0.3 + Vec3::Y));
    storeys.indices.extend(Shape::Plane.mesh().indices.iter().map(|index| index + 4));
    let storeys = Mesh { positions: storeys.positions, indices: storeys.indices, ..Mesh::default() };
    assert_eq!(mapping(storeys, Object::ground().scale(3.0)), None);
}

#[test]
fn actors_lightmapped_parts_and_those_that_receive_nothing_get_no_light() {
    let lightmap = Image::from_fn(1, 1, |_, _| [255; 4]);
    for object in
        [Object::actor(), create_house().receives(Receives::None), create_house().lightmap(lightmap)]
    {
        assert_eq!(BakeScene::from_ground_size(3.0).with_object(Shape::Box, object).bake_parts()[1], None);
    }
}

#[test]
fn a_vast_ground_gets_sharp_shadows_where_things_stand_and_is_white_elsewhere() {
    let scene = BakeScene::from_ground_size(2000.0)
        .with_object(Shape::Box, create_house().position([300.0, 1.0, 0.0]));
    let part = scene.bake_parts().remove(0).unwrap();
    assert!(matches!(&part, BakedPart::Image { live_sun: false, atlas, .. } if atlas.width() < 400));
    assert!(sample_lightmap(&part, Vec2::new(302.8, 0.0)).cmple(scene.get_shadow_color()).all());
    for at in [[303.2, 0.0], [-900.0, 0.0], [302.0, 900.0]] {
        assert_eq!(sample_lightmap(&part, at.into()), Vec3::ONE);
    }
}

#[test]
fn ground_too_long_for_a_sharp_shadow_keeps_the_live_one() {
    let mut scene = BakeScene::from_ground_size(1.0).with_object(Shape::Box, create_house());
    scene.objects[0].1 = Object::ground().scale([8.0, 1.0, 400.0]);
    for z in [-195.0, 195.0] {
        scene = scene.with_object(Shape::Box, create_house().position([0.0, 1.0, z]));
    }
    let part = scene.bake_parts().remove(0).unwrap();
    assert!(matches!(&part, BakedPart::Image { live_sun: true, atlas, .. } if atlas.height() <= 2048));
    assert_eq!(sample_lightmap(&part, Vec2::new(2.7, 0.0)), Vec3::ONE);
    assert!(sample_lightmap(&part, Vec2::new(1.1, 0.0)).x < 0.95);
}

#[test]
fn many_parts_share_a_page_and_keep_their_own_light() {
    let mut scene = BakeScene::from_ground_size(1.0);
    for index in 0..24 {
        let turn = [0.0, 180.0 * (index % 2) as f32, 0.0];
        let object = Object::prop().position([0.0, 5.0, index as f32 * 4.0]).rotation(turn);
        scene = scene.with_object(create_unwrapped_box(), object.scale(0.4 + index as f32 * 0.04));
    }
    let parts: Vec<_> = scene.bake_parts().into_iter().flatten().collect();
    let page = |part: &BakedPart| match part {
        BakedPart::Image { atlas, .. } => Arc::as_ptr(atlas),
        BakedPart::Vertices(_) => panic!("it has second UVs"),
    };
    for (index, part) in parts[1..].iter().enumerate() {
        assert_eq!(page(part), page(&parts[0]));
        let lit = [0, 1].map(|face| sample_lightmap(part, get_face_uv(face, Vec2::splat(0.5))) == Vec3::ONE);
        assert_eq!(lit, [index % 2 == 1, index % 2 == 0]);
    }
}
