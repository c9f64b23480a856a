//! Copies [`Lamp`]s, and Bevy's point and spot lights, to the renderer's lamps.

use crate::components::color::convert_color;
use crate::components::effects::Lamp;
use crate::components::messages::Refused;
use crate::components::object::KageeObject;
use crate::components::renderer::Kagee;
use crate::components::settings::{NotKagee, Role};
use bevy::camera::Exposure;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use kagee::{LampId, ObjectId};
use std::f32::consts::PI;

/// The brightness of a white surface, from 0 to 1, at the radius of a converted light.
const CUTOFF_BRIGHTNESS: f32 = 0.1;
/// In metres. A light with a smaller radius is dropped.
const MIN_RADIUS: f32 = 0.001;

/// Converts a light of `lumens`, whose radius is at most `range`.
fn convert_light(color: Color, lumens: f32, range: f32) -> Option<kagee::Lamp> {
    let radius =
        (lumens * Exposure::default().exposure() / (4.0 * PI * PI * CUTOFF_BRIGHTNESS)).sqrt().min(range);
    (radius >= MIN_RADIUS).then(|| kagee::Lamp {
        color: convert_color(color),
        radius,
        halo: 0.0,
        ..default()
    })
}

#[derive(SystemParam)]
pub(super) struct LightOwners<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf>,
    children: Query<'w, 's, &'static Children>,
    roles: Query<'w, 's, &'static Role>,
    objects: Query<'w, 's, &'static KageeObject>,
}

impl LightOwners<'_, '_> {
    /// The object of the nearest actor at or above `light`. It casts no shadow from that light.
    fn find_owner(&self, light: Entity) -> Option<ObjectId> {
        let mut path = std::iter::once(light).chain(self.parents.iter_ancestors(light));
        let actor = path.find(|&entity| self.roles.get(entity).is_ok_and(|role| *role == Role::Actor))?;
        let candidates = std::iter::once(actor).chain(self.children.relationship_sources::<Children>(actor));
        self.objects.iter_many(candidates).matched().next().map(KageeObject::id)
    }
}

pub(super) fn sync_lights(
    kagee: Res<Kagee>,
    lights: Query<
        (
            Entity,
            AnyOf<(Ref<Lamp>, Ref<PointLight>, Ref<SpotLight>)>,
            Ref<GlobalTransform>,
            Ref<InheritedVisibility>,
        ),
        Without<NotKagee>,
    >,
    owners: LightOwners,
    new_objects: Query<(), (Added<KageeObject>, With<Role>)>,
    mut errors: MessageWriter<Refused>,
    mut lamp_ids: Local<EntityHashMap<Option<LampId>>>,
) {
    let renderer = &mut *kagee.lock();
    let owners_changed = !lamp_ids.is_empty() && !new_objects.is_empty();
    for (entity, (lamp, point, spot), transform, visibility) in &lights {
        let settings_changed = lamp.as_ref().is_some_and(Ref::is_changed)
            || point.as_ref().is_some_and(Ref::is_changed)
            || spot.as_ref().is_some_and(Ref::is_changed);
        let is_dirty =
            settings_changed || transform.is_changed() || visibility.is_changed() || owners_changed;
        if !is_dirty && lamp_ids.contains_key(&entity) {
            continue;
        }
        let lamp = lamp
            .map(|lamp| lamp.0.clone())
            .or_else(|| point.and_then(|light| convert_light(light.color, light.intensity, light.range)))
            .or_else(|| spot.and_then(|light| convert_light(light.color, light.intensity, light.range)))
            .filter(|_| visibility.get())
            .map(|lamp| kagee::Lamp { position: transform.transform_point(lamp.position), ..lamp });
        let lamp_id = lamp_ids.entry(entity).or_default();
        let result = match (lamp, *lamp_id) {
            (Some(lamp), Some(id)) => renderer.set_lamp(id, lamp),
            (Some(lamp), None) => renderer.add_lamp(lamp).map(|id| *lamp_id = Some(id)),
            (None, _) => lamp_id.take().map_or(Ok(()), |id| renderer.remove_lamp(id)),
        };
        if let Some(id) = *lamp_id {
            _ = renderer.set_lamp_bearer(id, owners.find_owner(entity));
        }
        if let Err(error) = result
            && settings_changed
        {
            errors.write(Refused::log_error(Some(entity), None, error));
        }
    }
    for id in lamp_ids.extract_if(|&entity, _| !lights.contains(entity)).filter_map(|(_, id)| id) {
        _ = renderer.remove_lamp(id);
    }
}
