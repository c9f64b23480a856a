//! The interface through which higher layers extend prefabs and instances.
//!
//! The scene is generic over [`SceneHooks`], so writing an instance involves no dynamic dispatch.

use super::{BatchKey, ModelSource, ObjectKey, RenderPrimitive, Resources, SceneObject, SceneOrientation};
use crate::Error;
use crate::gpu::{DataTexture, Texel};
use crate::pipeline::InstanceField;
use glam::{Affine3A, Vec4};
use kagee_data::{Bounds, Object, Part};

/// See `Technique` for the contract of the methods that it shares with this trait.
pub(crate) trait SceneHooks {
    /// Removes the settings of disabled techniques from `part`.
    fn filter_part(&mut self, part: &mut Part);
    fn configure_primitive(&mut self, part: &Part, builder: &mut PrimitiveBuilder) -> Result<(), Error>;
    fn configure_prefab(&mut self, builder: &mut PrefabBuilder) -> Result<(), Error>;
    fn write_instances(&mut self, writer: &mut ObjectWriter);
    fn specialize_batch(&self, instance: &InstanceContext, key: &mut BatchKey);
}

/// A primitive under construction. Its LOD chain is selected after all hooks have run.
pub(crate) struct PrimitiveBuilder<'a> {
    pub resources: &'a mut Resources,
    pub primitive: &'a mut RenderPrimitive,
}

/// A prefab under construction. Hooks may append primitives with `Placement::Custom`.
pub(crate) struct PrefabBuilder<'a> {
    pub resources: &'a mut Resources,
    pub source: &'a ModelSource,
    pub settings: &'a Object,
    /// Indexed by [`RenderPrimitive::part_index`].
    pub parts: &'a [Part],
    pub primitives: &'a mut Vec<RenderPrimitive>,
}

/// The values of one instance that are about to be stored.
#[derive(Clone, Copy)]
pub(crate) struct PlacedInstance {
    pub transform: Affine3A,
    /// In world space, without the outline's margin.
    pub bounds: Bounds,
    /// The texel `instance_data::LINKS`. Unless the placement is custom, word 2 is overwritten afterwards.
    pub links: Texel,
    /// The texel `instance_data::RECT`.
    pub rect: Vec4,
    /// Bits from `Registry::add_variant_bit`. A change moves the instance to another batch.
    pub variant_bits: u32,
}

/// The instances of one changed object, between placement and storage.
pub(crate) struct ObjectWriter<'a> {
    pub key: ObjectKey,
    pub object: &'a SceneObject,
    pub orientation: &'a SceneOrientation,
    /// The new world bounds of the whole object. `object.bounds` still has the previous ones.
    pub bounds: Bounds,
    /// One for each primitive of the object's prefab.
    pub instances: &'a mut [PlacedInstance],
    pub data: &'a mut DataTexture,
}

impl ObjectWriter<'_> {
    /// Overwrites a field that `primitive` reserved with [`RenderPrimitive::set_instance_field`].
    pub fn write_field(&mut self, primitive: &RenderPrimitive, field: InstanceField, texels: &[Texel]) {
        let address = self.object.get_instance_address(primitive) + field.offset as u32;
        self.data.edit(address, texels.len()).copy_from_slice(texels);
    }
}

/// An instance that is about to be inserted into a batch.
pub(crate) struct InstanceContext<'a> {
    pub key: ObjectKey,
    pub primitive: &'a RenderPrimitive,
    pub variant_bits: u32,
    /// Whether the instance's opacity is below 1.
    pub is_faded: bool,
}

/// What one flush of the scene did.
#[derive(Default)]
pub(crate) struct SceneChanges {
    /// The objects that were written from scratch: spawned, restyled, shown or hidden.
    pub rewritten_objects: Vec<ObjectKey>,
    /// The objects that were despawned since the previous flush.
    pub despawned_objects: Vec<ObjectKey>,
    /// Whether the flush belongs to `Renderer::update`, as opposed to drawing or a query.
    pub is_clock_update: bool,
}
