//! Starts, moves and stops the effect of each [`Emitter`].

use super::environment::EnvironmentState;
use crate::components::effects::Emitter;
use crate::components::messages::Refused;
use crate::components::renderer::Kagee;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use kagee::EffectId;

/// `effect_ids` has `None` for an emitter that failed to start, which is not retried until it changes.
pub(super) fn sync_emitters(
    kagee: Res<Kagee>,
    environment: Res<EnvironmentState>,
    emitters: Query<(Entity, Ref<Emitter>, Ref<GlobalTransform>, &InheritedVisibility, Option<&Name>)>,
    mut errors: MessageWriter<Refused>,
    mut effect_ids: Local<EntityHashMap<Option<EffectId>>>,
) {
    let renderer = &mut *kagee.lock();
    let is_current = |entity| {
        emitters
            .get(entity)
            .is_ok_and(|(_, emitter, _, visibility, _)| visibility.get() && !emitter.is_changed())
    };
    for id in effect_ids.extract_if(|&entity, _| !is_current(entity)).filter_map(|(_, id)| id) {
        renderer.stop_effect(id);
    }
    for (entity, emitter, transform, _, name) in
        emitters.iter().filter(|(.., visibility, _)| visibility.get())
    {
        let position = transform.transform_point(emitter.position.unwrap_or_default());
        match effect_ids.get(&entity) {
            Some(&Some(id)) if transform.is_changed() => _ = renderer.move_effect(id, position),
            None if !environment.is_loading => {
                let local_transform = kagee::Object { rotation: emitter.rotation, ..default() }.transform();
                let (scale, rotation, _) =
                    (transform.affine() * local_transform).to_scale_rotation_translation();
                let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
                let world_emitter = (emitter.0.clone().position(position))
                    .rotation(Vec3::new(x, y, z).map(f32::to_degrees))
                    .scale(emitter.scale.unwrap_or(1.0) * scale.abs().max_element())
                    .start(emitter.start.unwrap_or(kagee.time()));
                let result = renderer.start_effect(&world_emitter);
                effect_ids.insert(entity, result.as_ref().ok().copied());
                if let Err(error) = result {
                    errors.write(Refused::log_error(Some(entity), name, error));
                }
            }
            _ => {}
        }
    }
}
