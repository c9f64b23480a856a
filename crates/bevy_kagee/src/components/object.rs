//! The components that link an entity to an object in the renderer.

use bevy::math::Affine3A;
use bevy::prelude::*;
use kagee::{Model, Object, ObjectId};
use std::sync::Arc;

/// Draws a [`kagee::Model`] at this entity, without an asset.
#[derive(Component, Clone, Debug)]
pub struct ModelInstance {
    pub(crate) source: ObjectSource,
    /// The base settings, which the entity's components override. `position`, `rotation` and `scale` are
    /// relative to the entity.
    pub settings: Object,
}

/// Where an entity's object comes from.
#[derive(Clone, Debug)]
pub(crate) enum ObjectSource {
    /// The plugin spawns the object from this model.
    Model(Arc<Model>),
    /// The object is already in the renderer.
    Existing(ObjectId),
}

impl ModelInstance {
    /// An instance of `model`. Entities that share the `Arc` are batched.
    pub fn new(model: Arc<Model>, settings: Object) -> Self {
        Self { source: ObjectSource::Model(model), settings }
    }

    /// Takes ownership of `object`, which was spawned with `settings`. It is despawned when this component is
    /// removed.
    pub fn from_object(object: ObjectId, settings: Object) -> Self {
        Self { source: ObjectSource::Existing(object), settings }
    }
}

/// The plugin inserts this on each entity that has an object in the renderer.
#[derive(Component)]
pub struct KageeObject {
    pub(crate) id: ObjectId,
    /// The object's `visible` key.
    pub(crate) visible: bool,
    /// `None` for the identity.
    pub(crate) entity_from_object: Option<Box<Affine3A>>,
    /// `None` for [`ObjectSource::Existing`].
    pub(crate) model: Option<Arc<Model>>,
    /// The keys that only `Renderer::set_object` can change.
    pub(crate) structural_settings: Arc<Object>,
}

impl KageeObject {
    /// The object's handle in the renderer of [`Kagee::lock`](crate::Kagee::lock). It changes when the entity's
    /// model does.
    pub fn id(&self) -> ObjectId {
        self.id
    }

    pub(crate) fn has_model(&self, model: &Arc<Model>) -> bool {
        self.model.as_ref().is_some_and(|current| Arc::ptr_eq(current, model))
    }

    pub(crate) fn has_source(&self, source: &ObjectSource) -> bool {
        match source {
            ObjectSource::Model(model) => self.has_model(model),
            ObjectSource::Existing(id) => self.id == *id,
        }
    }
}

/// The plugin inserts this on each Bevy mesh or sprite that kagee draws instead of Bevy.
#[derive(Component, Default)]
pub struct RenderedByKagee;

/// On a child of a [`KageeModel`](crate::KageeModel) or a [`SceneObject`](crate::SceneObject): attaches the child
/// and its descendants to the joint of this name. The child's `Transform` is then relative to the joint.
///
/// Its `GlobalTransform` does not follow the joint. [`kagee::Renderer::joint`] returns the joint's transform.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_kagee::carry"]
#[require(Transform, Visibility)]
pub struct Joint(pub String);

impl Joint {
    /// The joint, or the VRM bone, called `name`.
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }
}
