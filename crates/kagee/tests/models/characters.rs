//! Real characters in crowds, and with their brows showing.

use kagee::animation::Animation;
use kagee::*;
use kagee_test_macros::requires;
use kagee_test_support::*;

#[requires(shared_data)]
#[test]
fn three_hundred_knights_take_five_draws() {
    let model = kagee_assets::load(get_data_path("packs/kaykit_adventurers/Knight.glb")).unwrap();
    let mut fixture = TestRenderer::new(Camera::new([0.0, 70.0, 60.0], [0.0; 3]));
    fixture.edit_environment(|environment| environment.shadows.spread = 0.0);
    fixture.spawn_shape(Shape::Plane, Object::ground().scale(60.0));
    let knight = fixture.renderer.add_model(model).unwrap();
    for index in 0..300 {
        let position = [(index % 20) as f32 * 2.0 - 19.0, 0.0, (index / 20) as f32 * 2.0 - 15.0];
        let object = Object::actor()
            .position(position)
            .animation(Animation::new("Walking_A").start(index as f32 * 0.01));
        fixture
            .renderer
            .spawn(knight, &object.material(Material::default().outline(Outline::pixels(1.0))))
            .unwrap();
    }
    assert!(fixture.render_image().count_color("#2a2133") > 3000);
    // Ground, knights, outlines, casters and one blur.
    assert_eq!(fixture.stats.draw_calls, 5);
}

#[requires(shared_data)]
#[test]
fn a_real_characters_brows_show_through_its_hair() {
    let model = kagee_assets::load(get_data_path("packs/quaternius_modular_men/Adventurer.glb")).unwrap();
    let count_brow_pixels = |method: ShowMethod, hair: bool, eye: [f32; 3]| {
        let mut fixture = TestRenderer::new(Camera::new(eye, [0.0, 1.65, 0.0]));
        let object = Object::actor()
            .show_through(method)
            .part("Eyebrows", Object::default().material(create_unlit_material("#0f0")));
        // The model's hair barely covers its brows, so it is lowered.
        let lowered = Object::default().position([0.0, -0.05, 0.015]);
        fixture.spawn_model(model.clone(), object.part("Hair", lowered.visible(hair)));

        fixture.render_image().count_color("#0f0")
    };
    let [above, behind] = [[0.2, 1.9, 0.8], [0.0, 1.9, -1.3]];
    let (hidden, without_hair) =
        (count_brow_pixels(ShowMethod::None, true, above), count_brow_pixels(ShowMethod::None, false, above));
    assert!(without_hair > hidden + 20, "{without_hair} and {hidden}");
    for method in [ShowMethod::Order, ShowMethod::Stencil, ShowMethod::Alpha] {
        assert!(
            count_brow_pixels(method, true, above).abs_diff(without_hair) <= without_hair / 20,
            "{method:?}"
        );
        assert_eq!(count_brow_pixels(method, true, behind), 0);
    }
}

#[requires(shared_data)]
#[test]
fn a_mask_shows_the_face_of_a_real_avatar_with_one_material() {
    let model = kagee_assets::load(get_data_path("vrm/humanoid/Farmgurl.vrm")).unwrap();
    let material = &model.nodes.iter().flat_map(|node| &node.primitives).next().unwrap().material;
    let albedo = material.texture.as_ref().unwrap().image.loaded().unwrap();
    // The hair is dark red, and the skin is pale.
    let mask = Image::from_fn(albedo.width(), albedo.height(), |x, y| match albedo.pixel(x, y) {
        [200..=255, 150..=255, _, _] => [255, 0, 0, 255],
        [20..=255, 0..20, 0..20, _] => [0, 255, 0, 255],
        _ => [0, 0, 0, 255],
    });
    let [plain, transparent, opaque] = [None, Some(0.0), Some(1.0)].map(|opacity| {
        let mut fixture = TestRenderer::new(Camera::new([0.0, 1.0, 1.2], [0.0, 0.9, 0.0]));
        let show = opacity.map(|opacity| ShowThrough {
            mask: Some(mask.clone().into()),
            color: Some(parse_color("#0f0")),
            opacity,
            ..ShowThrough::default()
        });
        fixture.spawn_model(model.clone(), Object { show_through: show, ..Object::actor() });
        fixture.render_image()
    });
    assert!(
        transparent.count_differences(&plain, 2) < 30 && opaque.count_color("#0f0") > 500,
        "{} {}",
        transparent.count_differences(&plain, 2),
        opaque.count_color("#0f0")
    );
}
