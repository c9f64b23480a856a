//! The API for starting, moving and stopping particle effects.

use crate::techniques::particles::{EmitterInstance, EmitterKey};
use crate::{Error, ObjectId, Renderer};
use glam::Vec3;
use kagee_data::Emitter;

/// An effect that was started. It may end at any time, after which calls with this ID do nothing.
#[doc(alias = "EmitterId")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EffectId {
    renderer_id: u32,
    key: EmitterKey,
}

impl Renderer {
    /// Plays an effect. A burst ends by itself; a stream or weather runs until it is stopped.
    pub fn start_effect(&mut self, emitter: &Emitter) -> Result<EffectId, Error> {
        emitter.check()?;
        let particles = &mut self.techniques.particles;
        let key =
            particles.start_emitter(&mut self.resources, &self.environment, emitter, self.scene.time)?;
        Ok(EffectId { renderer_id: self.id, key })
    }

    /// Attaches an effect, with its existing particles, to a joint of `object`; `""` is the object's origin. The
    /// effect's position becomes relative to that joint, and it stops when the object is removed.
    pub fn attach_effect(&mut self, effect: EffectId, object: ObjectId, joint: &str) -> Result<(), Error> {
        let object = self.resolve_object(object)?;
        let model = &self.scene.objects[object].prefab.source.model;
        let node = (!joint.is_empty()).then(|| model.node(joint)).transpose()?;
        if let Some(emitter) = self.resolve_effect(effect) {
            emitter.attach_to_joint(object, node);
        }
        Ok(())
    }

    /// Moves an effect with its existing particles. If it is attached, `position` is relative to its joint.
    pub fn move_effect(&mut self, effect: EffectId, position: impl Into<Vec3>) -> Result<(), Error> {
        let position = position.into();
        Error::check_value(position.is_finite(), "position", "finite", position)?;
        if let Some(emitter) = self.resolve_effect(effect) {
            emitter.set_position(position);
        }
        Ok(())
    }

    /// Stops an effect from emitting. Its existing particles complete their lifetimes.
    pub fn stop_effect(&mut self, effect: EffectId) {
        let time = self.scene.time;
        if let Some(emitter) = self.resolve_effect(effect) {
            emitter.stop_emitting(time);
        }
    }

    /// Removes an effect and its particles immediately.
    pub fn remove_effect(&mut self, effect: EffectId) {
        if self.is_playing(effect) {
            self.techniques.particles.emitters.remove(effect.key);
        }
    }

    /// Whether an effect had not yet ended at the last [`Self::update`].
    pub fn is_playing(&self, effect: EffectId) -> bool {
        effect.renderer_id == self.id && self.techniques.particles.emitters.contains_key(effect.key)
    }

    fn resolve_effect(&mut self, effect: EffectId) -> Option<&mut EmitterInstance> {
        self.techniques.particles.emitters.get_mut(effect.key).filter(|_| effect.renderer_id == self.id)
    }
}
