//! Draws sprites with Bevy's instanced quad batcher, which `Text2d` uses, instead of one `Mesh2d` for each sprite.
//!
//! The batcher has smaller instance data and a simpler fragment shader, and needs no bindless textures to batch
//! different regions of one atlas.

use bevy::{
    camera::visibility::add_visibility_class,
    prelude::*,
    render::{Extract, RenderApp, sync_world::RenderEntity},
    sprite::Anchor,
    sprite_render::{
        ExtractedSlice, ExtractedSlices, ExtractedSprite, ExtractedSpriteKind, ExtractedSprites,
    },
};

#[derive(Component)]
#[component(on_add = add_visibility_class::<Sprite>)]
struct BatchedSprite {
    image: Handle<Image>,
    rect: Rect,
    /// From the entity's origin to the centre of the quad.
    offset: Vec2,
}

pub fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp).add_systems(ExtractSchedule, extract_sprites);
}

/// Replaces each `Sprite` that has a `rect`. It must run before the first update, in which Bevy would add the meshes.
pub fn convert_sprites(world: &mut World) {
    let mut query = world.query::<(Entity, &Sprite, &Anchor)>();
    let convert_sprite = |(entity, sprite, anchor): (Entity, &Sprite, &Anchor)| {
        let rect = sprite.rect?;
        Some((entity, BatchedSprite { image: sprite.image.clone(), rect, offset: -anchor.0 * rect.size() }))
    };
    for (entity, sprite) in query.iter(world).filter_map(convert_sprite).collect::<Vec<_>>() {
        world.entity_mut(entity).remove::<Sprite>().insert(sprite);
    }
}

fn extract_sprites(
    mut extracted_sprites: ResMut<ExtractedSprites>,
    mut extracted_slices: ResMut<ExtractedSlices>,
    sprites: Extract<Query<(Entity, RenderEntity, &BatchedSprite, &GlobalTransform)>>,
) {
    extracted_sprites.sprites.clear();
    extracted_slices.slices.clear();
    for (index, (main_entity, render_entity, sprite, &transform)) in sprites.iter().enumerate() {
        extracted_slices.slices.push(ExtractedSlice {
            offset: sprite.offset,
            rect: sprite.rect,
            size: sprite.rect.size(),
        });
        extracted_sprites.sprites.push(ExtractedSprite {
            main_entity,
            render_entity,
            transform,
            color: LinearRgba::WHITE,
            image_handle_id: sprite.image.id(),
            flip_y: false,
            kind: ExtractedSpriteKind::Slices { indices: index..index + 1 },
        });
    }
}
