//! Prevents Bevy from culling, extracting and drawing the entities that kagee draws.
//!
//! Such an entity keeps all its components, because games edit materials through them and picking reads them. It gets
//! `NoCpuCulling`, and its `ViewVisibility` is hidden for the duration of Bevy's extraction.
//!
//! While any active camera is not a [`KageeCamera`], that camera needs the entities. They are then only removed from
//! the `VisibleEntities` of kagee's cameras.

use crate::components::camera::KageeCamera;
use crate::components::object::RenderedByKagee;
use bevy::camera::visibility::{
    CascadesVisibleEntities, CubemapVisibleEntities, NoCpuCulling, VisibleEntities, VisibleMeshEntities,
};
use bevy::ecs::query::QueryFilter;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

/// Marks an entity that kagee draws and that no Bevy camera needs.
#[derive(Component)]
pub(super) struct HiddenFromBevy;

/// The cameras that have the component `C`, and the entities of theirs that the filter `F` selects.
#[derive(SystemParam)]
pub(super) struct BevyVisibilityOverride<'w, 's, C: Component, F: QueryFilter + 'static> {
    commands: Commands<'w, 's>,
    cameras: Query<'w, 's, (&'static Camera, Has<KageeCamera>, &'static mut VisibleEntities), With<C>>,
    not_hidden: Query<
        'w,
        's,
        (Entity, &'static mut ViewVisibility),
        (F, With<RenderedByKagee>, Without<HiddenFromBevy>),
    >,
    hidden: Query<
        'w,
        's,
        (Entity, &'static mut ViewVisibility),
        (F, With<RenderedByKagee>, With<HiddenFromBevy>),
    >,
    returned_to_bevy: Query<
        'w,
        's,
        (Entity, &'static mut ViewVisibility),
        (F, Without<RenderedByKagee>, With<HiddenFromBevy>),
    >,
}

impl<C: Component, F: QueryFilter> BevyVisibilityOverride<'_, '_, C, F> {
    /// Returns whether any entity became hidden in this frame, and may therefore still be in a light's list.
    fn hide_entities(&mut self) -> bool {
        let has_bevy_camera = self.cameras.iter().any(|(camera, is_kagee, _)| camera.is_active && !is_kagee);
        let needed_by_camera = has_bevy_camera.then(|| self.hidden.iter_mut()).into_iter().flatten();
        for (entity, mut visibility) in needed_by_camera.chain(&mut self.returned_to_bevy) {
            // Bevy extracts an entity again only when this changes.
            visibility.set_changed();
            self.commands.entity(entity).remove::<(HiddenFromBevy, NoCpuCulling)>();
        }
        let has_listed_entities = !self.not_hidden.is_empty();
        if has_listed_entities {
            for (.., mut visible) in self.cameras.iter_mut().filter(|(_, is_kagee, _)| *is_kagee) {
                for entities in visible.entities.values_mut() {
                    entities.retain(|&entity| !self.not_hidden.contains(entity));
                }
            }
        }
        if has_bevy_camera {
            return false;
        }
        for (entity, mut visibility) in &mut self.not_hidden {
            *visibility = ViewVisibility::HIDDEN;
            self.commands.entity(entity).insert((HiddenFromBevy, NoCpuCulling));
        }
        self.hidden
            .iter_mut()
            .for_each(|(_, mut visibility)| *visibility.bypass_change_detection() = ViewVisibility::HIDDEN);
        has_listed_entities
    }
}

pub(super) fn hide_meshes(
    mut meshes: BevyVisibilityOverride<Camera3d, With<Mesh3d>>,
    mut lights: Query<
        AnyOf<(&mut CascadesVisibleEntities, &mut CubemapVisibleEntities, &mut VisibleMeshEntities)>,
    >,
) {
    if !meshes.hide_entities() {
        return;
    }
    let remove_hidden = |casters: &mut VisibleMeshEntities| {
        casters.entities.retain(|&entity| !meshes.not_hidden.contains(entity))
    };
    for (mut cascades, mut cubemap, mut spot) in &mut lights {
        cascades
            .iter_mut()
            .flat_map(|cascades| cascades.entities.values_mut().flatten())
            .for_each(remove_hidden);
        cubemap.iter_mut().flat_map(|cubemap| cubemap.iter_mut()).for_each(remove_hidden);
        spot.as_deref_mut().into_iter().for_each(remove_hidden);
    }
}

pub(super) fn hide_sprites(mut sprites: BevyVisibilityOverride<Camera2d, Without<Mesh3d>>) {
    sprites.hide_entities();
}

/// Runs after extraction, so that picking and the game see the entities as visible.
pub(super) fn restore_visibility(
    mut entities: Query<(&mut ViewVisibility, &InheritedVisibility), With<HiddenFromBevy>>,
) {
    entities.iter_mut().for_each(|(mut visibility, inherited)| {
        *visibility.bypass_change_detection() =
            if inherited.get() { ViewVisibility::VISIBLE } else { ViewVisibility::HIDDEN };
    });
}
