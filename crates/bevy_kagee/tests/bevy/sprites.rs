//! The order, the silhouettes and the updates of Bevy's sprites under a 2D camera.

use crate::fixture::{BACKGROUND, BevyFixture};
use crate::images::count_color;
use crate::sprite_modes::create_gradient_image;
use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy_kagee::{
    KageeCamera, KageeModel, ModelFile, NotKagee, PaintedShadow, RenderedByKagee, Role, Silhouette,
};

const RED: Color = Color::srgb(1.0, 0.0, 0.0);
const GREEN: Color = Color::srgb(0.0, 1.0, 0.0);
const BLUE: Color = Color::srgb(0.0, 0.0, 1.0);

fn create_2d_fixture(size: [u32; 2]) -> (BevyFixture, Entity) {
    let mut fixture = BevyFixture::new(size);
    let camera = fixture.spawn_camera((Camera2d, KageeCamera::default()));
    (fixture, camera)
}

fn create_rectangle(color: Color, [width, height]: [f32; 2], [x, y, z]: [f32; 3]) -> (Sprite, Transform) {
    (Sprite::from_color(color, Vec2::new(width, height)), Transform::from_xyz(x, y, z))
}

#[test]
fn sprites_sort_by_z_and_then_by_base() {
    let (mut fixture, _) = create_2d_fixture([32, 32]);
    // The green sprite has the higher centre, but the lower base.
    fixture.spawn_entity(create_rectangle(GREEN, [8.0, 24.0], [0.0, 4.0, 0.0]));
    let actor = fixture.spawn_entity(create_rectangle(RED, [4.0, 4.0], [0.0, 0.0, 0.0]));
    for (y, z, expected_count) in
        [(0.0, 0.0, 0), (-7.0, 0.0, 16), (0.0, 0.01, 16), (0.0, 5.0, 16), (-7.0, -0.01, 4), (-7.0, -5.0, 4)]
    {
        fixture.entity_mut(actor).insert(Transform::from_xyz(0.0, y, z));
        assert_eq!(count_color(&fixture.render_image(), "#ff0000"), expected_count, "at y = {y}, z = {z}");
    }
    fixture.entity_mut(actor).insert(bevy_kagee::Layer(1));
    for z in [-5.0, -6.0] {
        fixture.entity_mut(actor).insert(Transform::from_xyz(0.0, 0.0, z));
        assert_eq!(count_color(&fixture.render_image(), "#ff0000"), 16, "with a Layer component, at z = {z}");
    }
}

#[test]
fn a_child_sprite_sorts_with_its_parent_and_shares_its_silhouette() {
    let (mut fixture, _) = create_2d_fixture([32, 32]);
    let wall = fixture.spawn_entity(create_rectangle(GREEN, [20.0, 30.0], [0.0, 1.0, 0.0]));
    let blue = Silhouette::new(kagee::Color::srgb(0, 0, 255));
    let actor = fixture.spawn_entity((create_rectangle(RED, [4.0, 8.0], [0.0, 0.0, 0.0]), Role::Actor, blue));
    let hat =
        fixture.spawn_entity((create_rectangle(Color::WHITE, [4.0, 4.0], [0.0, 4.0, 0.1]), ChildOf(actor)));
    let count_colors = |fixture: &mut BevyFixture| {
        let image = fixture.render_image();
        ["#0000ff", "#ff0000", "#ffffff"].map(|color| count_color(&image, color))
    };
    assert_eq!(count_colors(&mut fixture), [40, 0, 0]);
    fixture.entity_mut(wall).insert(Transform::from_xyz(0.0, 12.0, 0.0));
    assert_eq!(count_colors(&mut fixture), [0, 24, 16]);
    fixture.entity_mut(hat).insert(Transform::from_xyz(0.0, 4.0, -0.1));
    assert_eq!(count_colors(&mut fixture), [0, 32, 8]);
    fixture.entity_mut(hat).remove::<ChildOf>().insert(Transform::from_xyz(0.0, -10.0, 0.0));
    assert_eq!(count_colors(&mut fixture), [0, 32, 16]);
}

#[test]
fn a_translucent_silhouette_blends_once_behind_two_occluders() {
    let (mut fixture, _) = create_2d_fixture([16, 16]);
    fixture.spawn_entity(create_rectangle(Color::WHITE, [8.0, 16.0], [-2.0, 0.0, 0.0]));
    fixture.spawn_entity(create_rectangle(Color::WHITE, [8.0, 16.0], [2.0, 0.0, 0.0]));
    let half_black = Silhouette::new(kagee::Color::BLACK.with_alpha(0.5));
    fixture.spawn_entity((create_rectangle(RED, [10.0, 4.0], [0.0, 0.0, 0.0]), Role::Actor, half_black));
    assert_eq!(count_color(&fixture.render_image(), "#bcbcbc"), 40);
}

#[test]
fn text_and_not_kagee_sprites_are_drawn_last() {
    let (mut fixture, _) = create_2d_fixture([48, 32]);
    fixture.spawn_entity(create_rectangle(GREEN, [48.0, 32.0], [0.0, 0.0, 0.0]));
    fixture.spawn_entity((Text2d::new("HH"), TextColor(RED), Transform::from_xyz(0.0, 0.0, 1.0)));
    let hud = fixture.spawn_entity((NotKagee, Transform::default(), Visibility::default()));
    fixture.spawn_entity((create_rectangle(BLUE, [4.0, 4.0], [-20.0, 12.0, 2.0]), ChildOf(hud)));
    fixture.wait_until(|fixture| count_color(&fixture.render_image(), "#ff0000") > 20);
    assert_eq!(
        (count_color(&fixture.render_image(), "#0000ff"), fixture.count_entities_with::<RenderedByKagee>()),
        (16, 1)
    );
    fixture.entity_mut(hud).remove::<NotKagee>();
    assert_eq!(
        (count_color(&fixture.render_image(), "#0000ff"), fixture.count_entities_with::<RenderedByKagee>()),
        (16, 2)
    );
}

#[test]
fn a_sprite_updates_when_its_frame_or_image_changes_or_it_is_removed() {
    let (mut fixture, _) = create_2d_fixture([8, 4]);
    let image = fixture.world_mut().add_asset(create_gradient_image(0, RenderAssetUsages::RENDER_WORLD));
    let layout =
        fixture.world_mut().add_asset(TextureAtlasLayout::from_grid(UVec2::new(8, 4), 2, 2, None, None));
    let actor = fixture.spawn_entity(Sprite::from_atlas_image(image.clone(), layout.into()));
    assert_eq!(
        (fixture.render_image().pixel(0, 0), fixture.count_entities_with::<RenderedByKagee>()),
        ([0, 0, 0, 255], 1)
    );

    let mut sprite = fixture.world_mut().get_mut::<Sprite>(actor).unwrap();
    (sprite.texture_atlas.as_mut().unwrap().index, sprite.flip_x) = (3, true);
    fixture.run_frame();
    assert_eq!(fixture.read_last_frame().pixel(0, 0), [240, 128, 0, 255]);
    let new_image = create_gradient_image(200, RenderAssetUsages::default());
    fixture.world_mut().resource_mut::<Assets<Image>>().insert(&image, new_image).unwrap();
    assert_eq!(fixture.render_image().pixel(0, 0), [240, 128, 200, 255]);
    fixture.entity_mut(actor).remove::<Sprite>();
    assert_eq!(count_color(&fixture.render_image(), BACKGROUND), 32);
}

#[test]
fn kagee_model_sprites_use_pixel_units_and_cast_shadows_on_lower_z() {
    let (mut fixture, _) = create_2d_fixture([32, 32]);
    fixture.spawn_entity(create_rectangle(Color::WHITE, [32.0, 32.0], [0.0, 0.0, -1.0]));
    let red =
        kagee::Sprite::from(kagee::Image::from_fn(6, 10, |_, _| [255, 0, 0, 255])).into_model().unwrap();
    let red = fixture.world_mut().add_asset(ModelFile::from(red));
    let black = kagee::Image::from_fn(1, 1, |_, _| [0, 0, 0, 255]);
    fixture.spawn_entity((
        KageeModel(red),
        Role::Actor,
        PaintedShadow(kagee::PaintedShadow::image(black, [16.0, 8.0])),
    ));
    let image = fixture.render_image();
    assert_eq!(count_color(&image, "#ff0000"), 60);
    assert!(image.pixel(16, 17)[0] < 220 && image.pixel(16, 28) == [255; 4], "{:?}", image.pixel(16, 17));
}

#[test]
fn only_the_sprites_that_move_are_uploaded() {
    let (mut fixture, camera) = create_2d_fixture([64, 64]);
    let sprites: Vec<_> = (0..2000)
        .map(|index| {
            fixture.spawn_entity(create_rectangle(
                RED,
                [2.0; 2],
                [(index % 50) as f32, (index / 50) as f32, 0.0],
            ))
        })
        .collect();
    fixture.render_image();
    let mut measure_upload = |moved: &[Entity]| {
        moved.iter().for_each(|&entity| {
            fixture.world_mut().get_mut::<Transform>(entity).unwrap().translation.x -= 1.0
        });
        fixture.run_frame();
        let stats = fixture.get_stats(camera);
        assert!(stats.draw_calls <= 3, "{stats:?}");
        stats.instance_bytes
    };
    let [all, one, none] = [&sprites[..], &sprites[..1], &[]].map(&mut measure_upload);
    assert!(
        none == 0 && one > 0 && one * 5 < all,
        "uploaded {all} bytes for all sprites, {one} for one and {none} for none"
    );
}
