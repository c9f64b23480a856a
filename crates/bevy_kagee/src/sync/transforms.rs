//! Copies the transforms and the visibility that have changed.

use crate::components::camera::KageeCamera;
use crate::components::object::KageeObject;
use crate::components::renderer::Kagee;
use bevy::camera::visibility::VisibilityRange;
use bevy::math::Affine3A;
use bevy::prelude::*;
use kagee::Renderer;

/// The transform from the model space of `object` to the world, where its entity is at `transform`.
pub(super) fn get_world_from_object(object: &KageeObject, transform: &GlobalTransform) -> Affine3A {
    match &object.entity_from_object {
        Some(entity_from_object) => transform.affine() * **entity_from_object,
        None => transform.affine(),
    }
}

/// A `transform` that is not finite is ignored, so the object keeps its previous one.
pub(super) fn set_object_transform(
    renderer: &mut Renderer,
    object: &KageeObject,
    transform: &GlobalTransform,
) {
    _ = renderer.set_transform(object.id, get_world_from_object(object, transform));
}

pub(super) fn set_object_visibility(renderer: &mut Renderer, object: &KageeObject, is_entity_visible: bool) {
    _ = renderer.set_visible(object.id, object.visible && is_entity_visible);
}

pub(super) fn sync_transforms(
    kagee: Res<Kagee>,
    moved_objects: Query<(&KageeObject, &GlobalTransform), Changed<GlobalTransform>>,
) {
    let renderer = &mut *kagee.lock();
    moved_objects.iter().for_each(|(object, transform)| set_object_transform(renderer, object, transform));
}

pub(super) fn sync_visibility(
    kagee: Res<Kagee>,
    toggled_objects: Query<
        (&KageeObject, &InheritedVisibility),
        (Changed<InheritedVisibility>, Without<VisibilityRange>),
    >,
    ranged_objects: Query<(&KageeObject, &InheritedVisibility, &VisibilityRange, &GlobalTransform)>,
    cameras: Query<(&Camera, &GlobalTransform), With<KageeCamera>>,
) {
    let renderer = &mut *kagee.lock();
    toggled_objects
        .iter()
        .for_each(|(object, visibility)| set_object_visibility(renderer, object, visibility.get()));
    for (object, visibility, range, transform) in &ranged_objects {
        let nearest_distance = cameras
            .iter()
            .filter(|(camera, _)| camera.is_active)
            .map(|(_, camera_transform)| camera_transform.translation().distance(transform.translation()))
            .fold(f32::MAX, f32::min);
        // There is no cross-fade, so adjacent levels of detail switch at the midpoint of their shared margin.
        let [start, end] =
            [&range.start_margin, &range.end_margin].map(|margin| margin.start.midpoint(margin.end));
        set_object_visibility(renderer, object, visibility.get() && (start..end).contains(&nearest_distance));
    }
}
