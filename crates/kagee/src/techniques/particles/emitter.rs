//! One playing effect: its system, its time span, and what it is attached to.

use super::spawn_point::SurfaceSpawnPoint;
use super::system::{EmissionMode, ParticleLayer, ParticleSystem};
use crate::scene::{ObjectKey, Scene};
use crate::techniques::events::ObjectEvent;
use glam::{Affine3A, Quat, Vec3};
use kagee_data::{Bounds, Emitter, Object, scramble};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub(super) struct EmitterTransform {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: f32,
}

enum Anchor {
    World,
    /// `node` is `None` for the object's origin.
    Joint {
        object: ObjectKey,
        node: Option<usize>,
        local_transform: EmitterTransform,
    },
    Surface {
        object: ObjectKey,
        point: SurfaceSpawnPoint,
    },
}

pub(crate) struct EmitterInstance {
    pub(super) system: Arc<ParticleSystem>,
    anchor: Anchor,
    /// In world space.
    pub(super) transform: EmitterTransform,
    /// The height at which particles land.
    pub(super) floor_height: f32,
    /// What orders it in a 2D scene.
    pub(super) sort_point: Vec3,
    pub(super) sort_layer: i16,
    /// Replaces the layer of the object that it is attached to.
    sort_layer_override: Option<i16>,
    pub(super) is_shown: bool,
    /// A view draws it only if the view's layer mask shares one of these bits.
    pub(super) view_layers: u64,
    pub(super) start_time: f64,
    pub(super) stop_time: f64,
    pub(super) seed: u32,
}

/// Returns the height of the ground under an object. If its origin is in the lowest quarter of its bounds, it is
/// assumed to stand there, with the rest underground.
pub(super) fn get_floor_height(bounds: Bounds, world_from_model: &Affine3A) -> f32 {
    let origin_height = world_from_model.translation.y;
    let lowest_quarter = bounds.min.y..bounds.min.y + bounds.half().y / 2.0;
    if lowest_quarter.contains(&origin_height) { origin_height } else { bounds.min.y }
}

impl EmitterInstance {
    fn new(
        system: Arc<ParticleSystem>,
        transform: EmitterTransform,
        start_time: f64,
        stop_time: f64,
        seed: u32,
    ) -> Self {
        Self {
            system,
            anchor: Anchor::World,
            transform,
            floor_height: -1e30,
            sort_point: transform.position,
            sort_layer: 0,
            sort_layer_override: None,
            is_shown: true,
            view_layers: u64::MAX,
            start_time,
            stop_time,
            seed,
        }
    }

    pub(super) fn from_settings(
        system: Arc<ParticleSystem>,
        settings: &Emitter,
        default_start_time: f64,
    ) -> Self {
        let rotation = Object { rotation: settings.rotation, ..Object::default() }.transform().matrix3;
        let transform = EmitterTransform {
            position: settings.position.unwrap_or_default(),
            rotation: Quat::from_mat3a(&rotation),
            scale: settings.scale.unwrap_or(1.0),
        };
        let start_time = settings.start.unwrap_or(default_start_time);
        let [x, y, z] = (transform.position * 100.0).as_ivec3().as_uvec3().to_array();
        let seed = settings.seed.unwrap_or(scramble([x, y, z, (start_time * 1e3) as i64 as u32]));
        Self {
            sort_layer: settings.layer.unwrap_or(0),
            sort_layer_override: settings.layer,
            ..Self::new(system, transform, start_time, settings.stop.unwrap_or(f64::MAX), seed)
        }
    }

    /// Returns an emitter that plays `system` once, on the surface of the event's object.
    pub(super) fn from_event(system: Arc<ParticleSystem>, scene: &Scene, event: &ObjectEvent) -> Self {
        let object = &scene.objects[event.object];
        let seed = scramble([object.sequence, event.index, (event.time * 1e3) as i64 as u32]);
        let point = SurfaceSpawnPoint::new(object, event, scene.mode().is_2d(), seed);
        let (transform, _) = point.resolve_transform(&object.world_from_model, system.reference_height);
        let stop_time = event.time + system.emission_duration;
        Self {
            anchor: Anchor::Surface { object: event.object, point },
            ..Self::new(system, transform, event.time, stop_time, seed)
        }
    }

    /// Iterates over the layers that have particles at `time`, each with its index.
    pub(super) fn iter_active_layers(&self, time: f64) -> impl Iterator<Item = (u32, &ParticleLayer)> {
        (0..).zip(&self.system.layers).filter(move |(_, layer)| {
            time - self.start_time >= layer.delay
                && time < layer.get_end_time(self.start_time, self.stop_time)
        })
    }

    /// Returns whether `layer` is weather that roofs stop. By default that is weather which falls.
    pub(super) fn is_stopped_by_roofs(&self, layer: &ParticleLayer) -> bool {
        let EmissionMode::Weather { velocity, .. } = layer.mode else { return false };
        !layer.is_under_roofs.unwrap_or((self.transform.rotation * velocity).y >= -1e-3 * velocity.length())
    }

    pub fn attach_to_joint(&mut self, object: ObjectKey, node: Option<usize>) {
        let local_transform = match self.anchor {
            Anchor::Joint { local_transform, .. } => local_transform,
            _ => self.transform,
        };
        self.anchor = Anchor::Joint { object, node, local_transform };
    }

    /// `position` is relative to the joint if it is attached to one.
    pub fn set_position(&mut self, position: Vec3) {
        if let Anchor::Joint { local_transform, .. } = &mut self.anchor {
            local_transform.position = position;
        } else {
            self.transform.position = position;
            self.sort_point = position;
        }
    }

    pub fn stop_emitting(&mut self, time: f64) {
        self.stop_time = self.stop_time.min(time);
    }

    /// Moves it with its object. If that was removed, it stops emitting and stays where it is.
    pub(super) fn follow_anchor(&mut self, scene: &Scene) {
        let (Anchor::Joint { object: key, .. } | Anchor::Surface { object: key, .. }) = self.anchor else {
            return;
        };
        let Some(object) = scene.objects.get(key) else {
            self.anchor = Anchor::World;
            return self.stop_emitting(scene.time);
        };
        match &self.anchor {
            Anchor::World => {}
            Anchor::Surface { point, .. } => {
                let (transform, floor_height) =
                    point.resolve_transform(&object.world_from_model, self.system.reference_height);
                self.transform = transform;
                self.floor_height = floor_height;
            }
            Anchor::Joint { node, local_transform, .. } => {
                let world_from_joint = match *node {
                    Some(node) => object.world_from_model * object.pose().model_from_node()[node],
                    None => object.world_from_model,
                };
                // The joint's scale is ignored, as it is often an exporter's unit conversion.
                let (_, rotation, _) = world_from_joint.to_scale_rotation_translation();
                let joint_rotation = if rotation.is_finite() { rotation.normalize() } else { Quat::IDENTITY };
                self.transform = EmitterTransform {
                    position: world_from_joint.transform_point3(local_transform.position),
                    rotation: joint_rotation * local_transform.rotation,
                    scale: local_transform.scale,
                };
                self.floor_height = get_floor_height(object.bounds, &object.world_from_model);
            }
        }
        self.sort_point = object.world_from_model.translation.into();
        self.sort_layer = self.sort_layer_override.unwrap_or(object.sprite.layer);
        self.is_shown = object.is_shown;
        self.view_layers = object.layers;
    }
}
