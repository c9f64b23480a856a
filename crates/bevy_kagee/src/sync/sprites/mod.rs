//! Draws Bevy's `Sprite`s when every [`KageeCamera`](crate::KageeCamera) is a `Camera2d`.
//!
//! A sprite keeps its components and gains a [`ModelInstance`]. Moving it then changes only its transform, and this
//! module processes it again only when the `Sprite` or one of its assets changes.
//!
//! | Module | Job |
//! |---|---|
//! | `slices` | resamples nine-slice and tiled sprites |
//! | `layout` | computes a sprite's texels and rectangle |
//! | `model_cache` | builds and shares the models |
//! | `sort_order` | derives layers and sort groups from z |

mod layout;
mod model_cache;
mod slices;
mod sort_order;

pub(super) use sort_order::{SORT_AXIS, SortedByZ, assign_sprite_layers, is_in_parent_sort_group};

use super::scene_mode::SceneMode;
use crate::components::assets::KageeModel;
use crate::components::object::{KageeObject, ModelInstance, RenderedByKagee};
use crate::components::renderer::Kagee;
use crate::components::settings::NotKagee;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use kagee::Object;
use model_cache::{SpriteModelCache, iter_sprite_assets};

/// Bevy gives each sprite this material, and replaces it if the sprite has a `SpriteMaterial` with a custom shader.
type StandardSpriteMaterial = MeshMaterial2d<SpriteMeshMaterial>;

/// The components that the plugin adds to a sprite.
type SpriteBundle = (RenderedByKagee, ModelInstance, SortedByZ);

/// Bevy leaves a sprite's quad and material on the entity, and would draw them once kagee no longer does.
pub(super) fn remove_sprite_instance(
    event: On<Remove<Sprite>>,
    sprites: Query<(), With<RenderedByKagee>>,
    mut commands: Commands,
) {
    if sprites.contains(event.entity) {
        commands.entity(event.entity).try_remove::<(SpriteBundle, Mesh2d, StandardSpriteMaterial)>();
    }
}

/// The subtrees of the entities that have [`NotKagee`].
#[derive(SystemParam)]
struct ExcludedSubtrees<'w, 's> {
    roots: Query<'w, 's, (), With<NotKagee>>,
    added_roots: Query<'w, 's, Entity, Added<NotKagee>>,
    removed_roots: RemovedComponents<'w, 's, NotKagee>,
    reparented: Query<'w, 's, Entity, Changed<ChildOf>>,
    unparented: RemovedComponents<'w, 's, ChildOf>,
    parents: Query<'w, 's, &'static ChildOf>,
    children: Query<'w, 's, &'static Children>,
}

impl ExcludedSubtrees<'_, '_> {
    fn contains(&self, entity: Entity) -> bool {
        !self.roots.is_empty()
            && self.parents.iter_ancestors(entity).chain([entity]).any(|entity| self.roots.contains(entity))
    }

    /// Appends to `changed` the entities that may have entered or left an excluded subtree.
    fn collect_changes(&mut self, changed: &mut Vec<Entity>) {
        let moved = (!self.roots.is_empty()).then(|| self.reparented.iter().chain(self.unparented.read()));
        for root in
            self.added_roots.iter().chain(self.removed_roots.read()).chain(moved.into_iter().flatten())
        {
            changed.extend(self.children.iter_descendants(root).chain([root]));
        }
    }
}

#[derive(SystemParam)]
pub(super) struct SpriteParams<'w, 's> {
    cache: SpriteModelCache<'w, 's>,
    excluded: ExcludedSubtrees<'w, 's>,
    changed_sprites: Query<
        'w,
        's,
        Entity,
        (With<Sprite>, Or<(Changed<Sprite>, Changed<Anchor>, Added<StandardSpriteMaterial>)>),
    >,
    removed_materials: RemovedComponents<'w, 's, StandardSpriteMaterial>,
}

pub(super) fn sync_sprites(
    mut commands: Commands,
    (kagee, mode): (Res<Kagee>, Res<SceneMode>),
    params: SpriteParams,
    mut sprites: Query<
        (
            Entity,
            &Sprite,
            &Anchor,
            Has<StandardSpriteMaterial>,
            Option<(&mut ModelInstance, Option<&KageeObject>)>,
        ),
        Without<KageeModel>,
    >,
    mut dirty_sprites: Local<Vec<Entity>>,
) {
    let SpriteParams { mut cache, mut excluded, changed_sprites, mut removed_materials } = params;
    let changed_assets = cache.evict_models();
    let is_2d = *mode != SceneMode::ThreeD;
    if mode.is_changed() {
        dirty_sprites.extend(sprites.iter().map(|(entity, ..)| entity));
    } else if is_2d {
        dirty_sprites.extend(changed_sprites.iter().chain(removed_materials.read()));
        excluded.collect_changes(&mut dirty_sprites);
        if !changed_assets.is_empty() {
            let uses_changed_asset =
                |sprite| iter_sprite_assets(sprite).any(|id| changed_assets.contains(&id));
            let affected = sprites.iter().filter(|(_, sprite, ..)| uses_changed_asset(*sprite));
            dirty_sprites.extend(affected.map(|(entity, ..)| entity));
        }
    }
    let mut renderer = kagee.lock();
    for entity in dirty_sprites.drain(..) {
        let Ok((_, sprite, &anchor, has_standard_material, instance)) = sprites.get_mut(entity) else {
            continue;
        };
        let is_eligible = is_2d && has_standard_material && !excluded.contains(entity);
        let Some((model, settings)) = is_eligible.then(|| cache.get_or_build_model(sprite, anchor)).flatten()
        else {
            if instance.is_some() {
                commands.entity(entity).remove::<SpriteBundle>();
            }
            continue;
        };
        match instance {
            Some((mut instance, Some(object))) if object.has_model(model) && !mode.is_changed() => {
                if settings.matches_except_frame_and_flip(&instance.settings) {
                    // An atlas animation is the most common change, and needs no settings to be merged again.
                    settings.apply_to(&mut instance.bypass_change_detection().settings);
                    _ = renderer.set_frame(object.id, settings.frame_index);
                    _ = renderer.set_flip(object.id, settings.flip);
                } else {
                    settings.apply_to(&mut instance.settings);
                }
            }
            _ => {
                let mut object = Object::default();
                settings.apply_to(&mut object);
                let mut entity = commands.entity(entity);
                entity.insert((ModelInstance::new(model.clone(), object), RenderedByKagee));
                if mode.is_bevy_2d() {
                    entity.insert(SortedByZ::Sprite);
                } else {
                    entity.remove::<SortedByZ>();
                }
            }
        }
    }
}
