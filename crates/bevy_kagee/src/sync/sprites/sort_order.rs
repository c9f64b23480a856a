//! Maps Bevy's sprite order, which is by z, to kagee's, which is by layer and then along the sort axis.
//!
//! z selects the layer. Within a layer, the sort axis weights z so heavily that its remainder outweighs about a
//! screen of height. A game therefore keeps its order, and sprites with equal z sort by their bases.

use crate::components::object::{KageeObject, ModelInstance};
use crate::components::renderer::Kagee;
use crate::components::settings::Layer;
use bevy::prelude::*;

/// At this resolution the `i16` layers just cover the z range of a `Camera2d`, which is ±1000.
const LAYERS_PER_UNIT: f32 = 32.0;
/// The default `sort_axis` under a 2D camera.
pub(in crate::sync) const SORT_AXIS: Vec3 = Vec3::new(0.0, 1.0, -32768.0);
/// A child sprite whose z is closer than this to its parent's is in its parent's sort group.
const MAX_GROUP_DEPTH: f32 = 1.0;
/// The resolution of z within a sort group.
const GROUP_LAYERS_PER_UNIT: f32 = 1000.0;

/// Marks an object whose layer is derived from its z.
#[derive(Component, Clone, Copy, PartialEq)]
pub(in crate::sync) enum SortedByZ {
    Sprite,
    /// Its children never join its sort group.
    TileMap,
}

type SortItem<'a> = (&'a SortedByZ, &'a GlobalTransform);

/// Whether `child` and `parent` sort as one object.
pub(in crate::sync) fn is_in_parent_sort_group(child: SortItem, parent: SortItem) -> bool {
    let depth = child.1.translation().z - parent.1.translation().z;
    *child.0 == SortedByZ::Sprite && *parent.0 == SortedByZ::Sprite && depth.abs() < MAX_GROUP_DEPTH
}

pub(in crate::sync) fn assign_sprite_layers(
    kagee: Res<Kagee>,
    mut changed_items: Query<
        (Entity, &GlobalTransform, &mut ModelInstance, Has<ChildOf>, Option<&KageeObject>),
        (With<SortedByZ>, Or<(Changed<GlobalTransform>, Changed<ModelInstance>)>),
    >,
    items: Query<SortItem>,
    parents: Query<&ChildOf>,
    layer_overrides: Query<(), With<Layer>>,
) {
    let mut renderer = kagee.lock();
    let get_group_parent = |entity: &Entity| {
        let parent = parents.get(*entity).ok()?.parent();
        is_in_parent_sort_group(items.get(*entity).ok()?, items.get(parent).ok()?).then_some(parent)
    };
    let find_group_z = |entity: Entity| {
        let root = std::iter::successors(get_group_parent(&entity), get_group_parent).last()?;
        Some(items.get(root).ok()?.1.translation().z)
    };
    let has_layer_overrides = !layer_overrides.is_empty();
    for (entity, transform, mut instance, has_parent, object) in &mut changed_items {
        let z = transform.translation().z;
        let group_z = if has_parent { find_group_z(entity).unwrap_or(z) } else { z };
        // The renderer uses the layer of an attached sprite only to sort it within its group.
        let layer =
            ((group_z * LAYERS_PER_UNIT).round() + ((z - group_z) * GROUP_LAYERS_PER_UNIT).round()) as i16;
        if instance.settings.layer == Some(layer) {
            continue;
        }
        // A game that derives z from y changes most layers in every frame, so the settings are merged again only
        // if a `Layer` component overrides this one.
        let is_overridden = has_layer_overrides
            && parents.iter_ancestors(entity).chain([entity]).any(|entity| layer_overrides.contains(entity));
        instance.bypass_change_detection().settings.layer = Some(layer);
        match object {
            Some(object) if !is_overridden => _ = renderer.set_layer(object.id, layer),
            _ => instance.set_changed(),
        }
    }
}
