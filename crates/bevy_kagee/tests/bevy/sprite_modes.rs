//! Each field of `Sprite` gives the image that Bevy's own renderer draws.

use crate::fixture::{BevyFixture, create_bevy_image};
use crate::images::{assert_images_match, count_color};
use bevy::asset::RenderAssetUsages;
use bevy::camera::{CompositingSpace, Hdr};
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::shader::ShaderRef;
use bevy::sprite::{Anchor, SpriteAlphaMode};
use bevy_kagee::{KageeCamera, RenderedByKagee};

/// 16 × 8 texels, each of a different colour.
pub fn create_gradient_image(blue: u8, usage: RenderAssetUsages) -> Image {
    create_bevy_image(&kagee::Image::from_fn(16, 8, |x, y| [x as u8 * 16, y as u8 * 32, blue, 255]), usage)
}

/// A grid of 5 × 4 sprites under a 2D camera.
struct SpriteGrid {
    fixture: BevyFixture,
    camera: Entity,
    image: Handle<Image>,
    /// 2 × 2 cells of 8 × 4 texels.
    layout: Handle<TextureAtlasLayout>,
}

impl SpriteGrid {
    fn new(image: Image) -> Self {
        let mut fixture = BevyFixture::new([160, 120]);
        let camera = fixture.spawn_camera((Camera2d, KageeCamera::default()));
        let image = fixture.world_mut().add_asset(image);
        let layout =
            fixture.world_mut().add_asset(TextureAtlasLayout::from_grid(UVec2::new(8, 4), 2, 2, None, None));
        Self { fixture, camera, image, layout }
    }

    fn create_sprite(&self) -> Sprite {
        Sprite::from_image(self.image.clone())
    }

    fn create_atlas_sprite(&self, index: usize) -> Sprite {
        Sprite::from_atlas_image(self.image.clone(), TextureAtlas { layout: self.layout.clone(), index })
    }

    fn create_sized_sprite(&self, image_mode: SpriteImageMode, size: [f32; 2]) -> Sprite {
        Sprite { image_mode, custom_size: Some(size.into()), ..self.create_sprite() }
    }

    fn spawn_sprites(&mut self, sprites: impl IntoIterator<Item = impl Bundle>) {
        for (sprite, index) in sprites.into_iter().zip(0..) {
            let transform =
                Transform::from_xyz((index % 5 * 32 - 64) as f32, (45 - index / 5 * 30) as f32, 0.0);
            self.fixture.spawn_entity((sprite, transform));
        }
    }

    /// Asserts that kagee draws every sprite, and that Bevy then draws the same image. Returns the image.
    #[track_caller]
    fn assert_matches_bevy(&mut self) -> kagee::Image {
        let kagee_image = self.fixture.render_image();
        assert_eq!(
            self.fixture.count_entities_with::<RenderedByKagee>(),
            self.fixture.count_entities_with::<Sprite>()
        );
        assert!(!self.fixture.has_bevy_passes());
        self.fixture.entity_mut(self.camera).remove::<KageeCamera>();
        let bevy_image = self.fixture.render_image();
        assert_eq!(self.fixture.count_entities_with::<RenderedByKagee>(), 0);
        assert_images_match(&kagee_image, &bevy_image);
        self.fixture.entity_mut(self.camera).insert(KageeCamera::default());
        kagee_image
    }
}

#[test]
fn anchors_flips_atlases_and_scaling_modes_match_bevy() {
    use SpriteScalingMode::*;
    let mut grid = SpriteGrid::new(create_gradient_image(0, default()));
    let create_scaled = |mode, size| grid.create_sized_sprite(SpriteImageMode::Scale(mode), size);
    let sprites = [
        (grid.create_sprite(), Anchor::CENTER),
        (Sprite { flip_x: true, ..grid.create_sprite() }, Anchor::TOP_LEFT),
        (Sprite { flip_y: true, ..grid.create_sprite() }, Anchor(Vec2::new(0.25, -0.25))),
        (Sprite { flip_y: true, flip_x: true, ..grid.create_atlas_sprite(1) }, Anchor::BOTTOM_CENTER),
        (Sprite { color: Color::srgba(1.0, 0.5, 1.0, 0.5), ..grid.create_atlas_sprite(3) }, Anchor::CENTER),
        (grid.create_atlas_sprite(9), Anchor::CENTER),
        (Sprite { rect: Some(Rect::new(2.0, 2.0, 8.0, 6.0)), ..grid.create_sprite() }, Anchor::CENTER),
        (Sprite { rect: Some(Rect::new(2.0, 0.0, 6.0, 2.0)), ..grid.create_atlas_sprite(3) }, Anchor::CENTER),
        (grid.create_sized_sprite(SpriteImageMode::Auto, [16.0, 24.0]), Anchor::CENTER),
        (Sprite::from_color(Color::srgb(1.0, 0.0, 0.0), Vec2::new(20.0, 10.0)), Anchor::CENTER),
        (create_scaled(FillStart, [16.0, 16.0]), Anchor::CENTER),
        (create_scaled(FillCenter, [32.0, 8.0]), Anchor::CENTER),
        (create_scaled(FillEnd, [32.0, 8.0]), Anchor::CENTER),
        (create_scaled(FitStart, [16.0, 16.0]), Anchor::CENTER),
        (create_scaled(FitCenter, [28.0, 8.0]), Anchor::CENTER),
        (create_scaled(FitEnd, [28.0, 8.0]), Anchor::CENTER),
        (create_scaled(FitStart, [16.0, 16.0]), Anchor::BOTTOM_LEFT),
        (create_scaled(FitEnd, [28.0, 8.0]), Anchor::TOP_RIGHT),
    ];
    grid.spawn_sprites(sprites);
    let transform = Transform::from_xyz(60.0, -44.0, 900.0)
        .with_rotation(Quat::from_rotation_z(90f32.to_radians()))
        .with_scale(Vec3::new(2.0, -3.0, 1.0));
    grid.fixture.spawn_entity((grid.create_atlas_sprite(2), transform));
    assert_eq!(count_color(&grid.assert_matches_bevy(), "#ff0000"), 200);
}

/// The sizes keep every pixel centre away from a texel edge, where rounding would decide the result.
#[test]
fn nine_slices_and_tiles_match_bevy() {
    let mut grid = SpriteGrid::new(create_gradient_image(0, default()));
    let slicer = TextureSlicer { border: BorderRect::all(2.0), ..default() };
    let tile = |stretch_value| SliceScaleMode::Tile { stretch_value };
    let create_sliced =
        |slicer: TextureSlicer, size| grid.create_sized_sprite(SpriteImageMode::Sliced(slicer), size);
    let create_tiled = |[tile_x, tile_y]: [bool; 2], stretch_value, size| {
        grid.create_sized_sprite(SpriteImageMode::Tiled { tile_x, tile_y, stretch_value }, size)
    };
    let uneven_border = BorderRect { min_inset: vec2(1.0, 3.0), max_inset: vec2(5.0, 1.0) };
    let narrow_slicer = TextureSlicer { border: BorderRect::all(1.0), ..default() };
    let sprites = [
        create_sliced(slicer.clone(), [28.0, 16.0]),
        create_sliced(TextureSlicer { sides_scale_mode: tile(1.0), ..slicer.clone() }, [28.0, 20.0]),
        create_sliced(TextureSlicer { center_scale_mode: tile(1.0), ..slicer.clone() }, [28.0, 20.0]),
        create_sliced(
            TextureSlicer { center_scale_mode: tile(2.0), sides_scale_mode: tile(1.0), ..slicer.clone() },
            [30.0, 22.0],
        ),
        create_sliced(TextureSlicer { max_corner_scale: 2.0, ..slicer.clone() }, [32.0, 24.0]),
        create_sliced(TextureSlicer { border: uneven_border, ..slicer.clone() }, [26.0, 20.0]),
        Sprite {
            flip_x: true,
            flip_y: true,
            ..create_sliced(TextureSlicer { border: uneven_border, ..slicer.clone() }, [26.0, 20.0])
        },
        Sprite {
            texture_atlas: grid.create_atlas_sprite(3).texture_atlas,
            ..create_sliced(narrow_slicer, [20.0, 12.0])
        },
        // Borders that overlap disable slicing, and so does the lack of a `custom_size`.
        create_sliced(TextureSlicer { border: BorderRect::all(5.0), ..slicer.clone() }, [16.0, 24.0]),
        Sprite { custom_size: None, ..create_sliced(slicer.clone(), [0.0; 2]) },
        create_tiled([true, true], 1.0, [28.0, 20.0]),
        create_tiled([true, false], 1.0, [28.0, 16.0]),
        create_tiled([false, true], 2.0, [16.0, 26.0]),
        Sprite {
            flip_x: true,
            rect: Some(Rect::new(2.0, 1.0, 9.0, 6.0)),
            ..create_tiled([true, true], 1.0, [30.0, 22.0])
        },
    ];
    grid.spawn_sprites(sprites);
    grid.assert_matches_bevy();
}

#[test]
fn alpha_modes_match_bevy() {
    use SpriteAlphaMode::*;
    let alpha_ramp = kagee::Image::from_fn(16, 8, |x, y| [255, y as u8 * 32, 0, x as u8 * 17]);
    let mut grid = SpriteGrid::new(create_bevy_image(&alpha_ramp, default()));
    let mut sprites = Vec::new();
    for tint_alpha in [1.0, 0.6, 0.0] {
        for alpha_mode in [Blend, Opaque, Mask(0.5), Mask(0.25), Mask(0.0)] {
            sprites.push(Sprite {
                alpha_mode,
                color: Color::WHITE.with_alpha(tint_alpha),
                ..grid.create_sprite()
            });
        }
    }
    let tiled = SpriteImageMode::Tiled { tile_x: true, tile_y: true, stretch_value: 1.0 };
    sprites.extend([
        Sprite { alpha_mode: Opaque, ..grid.create_atlas_sprite(2) },
        Sprite { alpha_mode: Mask(0.75), ..grid.create_atlas_sprite(1) },
        Sprite { alpha_mode: Mask(0.5), color: Color::WHITE.with_alpha(0.7), ..grid.create_atlas_sprite(3) },
        Sprite { alpha_mode: Mask(0.5), ..grid.create_sized_sprite(tiled, [28.0, 20.0]) },
    ]);
    grid.spawn_sprites(sprites);
    let image = grid.assert_matches_bevy();
    // The top rows of the first row's `Opaque` and `Mask(0.5)` sprites.
    let count_red =
        |columns: std::ops::Range<u32>| columns.filter(|&x| image.pixel(x, 11) == [255, 0, 0, 255]).count();
    assert_eq!([count_red(32..64), count_red(64..96)], [16, 8]);
}

#[test]
fn compositing_spaces_match_bevy() {
    let mut grid = SpriteGrid::new(create_gradient_image(0, default()));
    grid.spawn_sprites([
        Sprite::from_color(Color::BLACK.with_alpha(0.5), Vec2::splat(20.0)),
        grid.create_sprite(),
    ]);
    let linear = grid.assert_matches_bevy();
    grid.fixture.entity_mut(grid.camera).insert(CompositingSpace::Srgb);
    let srgb = grid.assert_matches_bevy();
    assert!(srgb.pixel(16, 15)[2] + 30 < linear.pixel(16, 15)[2]);
    grid.fixture.entity_mut(grid.camera).insert(Hdr);
    assert_images_match(&grid.assert_matches_bevy(), &srgb);
}

#[derive(Asset, AsBindGroup, Reflect, Clone)]
struct GreenMaterial {}

const GREEN_SHADER: Handle<Shader> = bevy::asset::uuid_handle!("6f0c2b7e-5a41-4d8e-9b36-1c7d0e4a8f52");

impl MaterialExtension2d for GreenMaterial {
    fn fragment_shader() -> Option<ShaderRef> {
        Some(GREEN_SHADER.into())
    }
}

#[test]
fn bevy_draws_a_sprite_while_it_has_a_custom_material() {
    let mut fixture = BevyFixture::with_setup([16, 16], |app| {
        _ = app.add_plugins(SpriteMaterialPlugin::<GreenMaterial>::default())
    });
    let source = "@fragment fn fragment() -> @location(0) vec4f { return vec4(0.0, 1.0, 0.0, 1.0); }";
    fixture
        .world_mut()
        .resource_mut::<Assets<Shader>>()
        .insert(&GREEN_SHADER, Shader::from_wgsl(source, "green.wgsl"))
        .unwrap();
    let material = SpriteMaterial::<GreenMaterial>(fixture.world_mut().add_asset(GreenMaterial {}));
    fixture.spawn_camera((Camera2d, KageeCamera::default()));
    let sprite = fixture.spawn_entity((Sprite::from_color(Color::WHITE, Vec2::splat(4.0)), material.clone()));
    let count_colors = |fixture: &mut BevyFixture| {
        let image = fixture.render_image();
        [
            count_color(&image, "#0f0"),
            count_color(&image, "#fff"),
            fixture.count_entities_with::<RenderedByKagee>(),
        ]
    };
    assert_eq!(count_colors(&mut fixture), [16, 0, 0]);
    fixture.entity_mut(sprite).remove::<SpriteMaterial<GreenMaterial>>();
    assert_eq!(count_colors(&mut fixture), [0, 16, 1]);
    fixture.entity_mut(sprite).insert(material);
    assert_eq!(count_colors(&mut fixture), [16, 0, 0]);
}
