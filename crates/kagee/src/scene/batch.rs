//! Instances, grouped into the batches that can share a draw.
//!
//! An instance is inserted when its object is spawned and stays until its batch key changes, so a frame does
//! no grouping: it only iterates over each batch's clusters.

use super::clusters::Clusters;
use super::{ObjectKey, Tags};
use crate::atlas::AtlasPage;
use crate::cache::{ArcByAddress, Cached};
use crate::culling::SortOrder;
use crate::gpu::{BindingSet, NamedBinding};
use crate::material::GpuMaterial;
use crate::mesh::{GpuMesh, LodChain};
use crate::pipeline::ShaderDefs;
use glam::Vec3;
use kagee_data::{Bounds, Casts, Receives};
use slotmap::DenseSlotMap;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

slotmap::new_key_type! { pub(crate) struct BatchId; }

/// Everything that instances must share to be drawn together.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct BatchKey {
    pub mesh: ArcByAddress<GpuMesh>,
    pub material: ArcByAddress<GpuMaterial>,
    /// The LOD chain for cameras. `None` unless the batch is drawn.
    pub lod_chain: Option<ArcByAddress<LodChain>>,
    /// The page of a sprite quad's frames.
    pub atlas_page: Option<ArcByAddress<AtlasPage>>,
    pub defs: ShaderDefs,
    /// Techniques' resources in the `primitive` bind group.
    pub bindings: Vec<NamedBinding>,
    /// Techniques' settings that must not differ within a batch.
    pub tags: Tags,
    /// A view shows the batch, and its shadow, only if the view's layer mask shares one of these bits.
    pub layers: u64,
    pub casts: Casts,
    pub receives: Receives,
    /// Whether cameras draw it. A batch that is not drawn may still cast a shadow.
    pub is_drawn: bool,
    pub is_outlined: bool,
    /// Whether it holds sprite quads of a 2D scene.
    pub is_2d: bool,
    /// Whether each instance is a tile map, which stands for its tiles.
    pub is_tile_map: bool,
    pub is_occluder: bool,
    pub is_reflected: bool,
    /// Whether it is drawn after the other opaque batches, which hide much of it.
    pub is_ground: bool,
    /// Whether its transforms have a negative determinant.
    pub flips_winding: bool,
    /// Whether a translucent instance writes depth first, so that only its nearest surface shows.
    pub has_depth_prepass: bool,
    /// Whether the fully opaque texels of a blended surface are drawn in the opaque phase, and write depth.
    pub has_opaque_texels: bool,
    /// Whether its vertices move with time alone.
    pub has_vertex_animation: bool,
    /// Whether its shadow is already in the baked light.
    pub is_shadow_baked: bool,
    /// Whether its baked light includes the shadows of baked scenery.
    pub has_baked_shadows: bool,
}

impl BatchKey {
    /// Returns a key that is not drawn, and neither casts nor receives shadows.
    pub fn new(mesh: ArcByAddress<GpuMesh>, material: ArcByAddress<GpuMaterial>) -> Self {
        let is_textured = material.defs.intersects(ShaderDefs::TEXTURED);
        // A custom shader or a normal map may change a facet's normal.
        let changes_normals =
            material.custom_shader.is_some() || material.defs.contains(ShaderDefs::NORMAL_TEXTURE);
        let unused_defs = ShaderDefs::UVS.when(!is_textured) | ShaderDefs::FACETED.when(changes_normals);
        let blend_defs = ShaderDefs::TRANSLUCENT.when(material.defs.contains(ShaderDefs::SOFT_ALPHA));
        Self {
            defs: (mesh.defs - unused_defs) | material.defs | blend_defs,
            has_vertex_animation: material.has_vertex_animation,
            mesh,
            material,
            lod_chain: None,
            atlas_page: None,
            bindings: Vec::new(),
            tags: Tags::default(),
            layers: 1,
            casts: Casts::None,
            receives: Receives::None,
            is_drawn: false,
            is_outlined: false,
            is_2d: false,
            is_tile_map: false,
            is_occluder: false,
            is_reflected: false,
            is_ground: false,
            flips_winding: false,
            has_depth_prepass: false,
            has_opaque_texels: false,
            is_shadow_baked: false,
            has_baked_shadows: false,
        }
    }

    #[inline]
    pub fn is_translucent(&self) -> bool {
        self.defs.contains(ShaderDefs::TRANSLUCENT)
    }

    /// Enables the UV stream, if the mesh has one.
    pub fn enable_uvs(&mut self) {
        self.defs |= self.mesh.defs & ShaderDefs::UVS;
    }
}

/// The data of one instance that culling does not read.
#[derive(Clone, Copy)]
pub(crate) struct BatchInstance {
    pub owner: ObjectKey,
    /// The index of its primitive in the owner's prefab.
    pub primitive_index: u32,
    /// The point whose depth orders it in the translucent phase.
    pub sort_point: Vec3,
    /// Its order in a 2D scene.
    pub order: SortOrder,
}

/// Instances that share a [`BatchKey`]. All of its vectors have one element for each instance.
pub(crate) struct Batch {
    pub key: BatchKey,
    /// The address of the instance that created it, which breaks ties in the draw order.
    pub first_address: u32,
    pub bounds: Vec<Bounds>,
    /// Of the instance data, in the data texture.
    pub addresses: Vec<u32>,
    /// The largest scale factor of each transform.
    pub scales: Vec<f32>,
    /// Whether each instance has vertex animation or has moved recently.
    pub is_moving: Vec<bool>,
    pub instances: Vec<BatchInstance>,
    pub(super) clusters: Clusters,
    /// Of all instances, as of the last flush.
    pub total_bounds: Bounds,
    pub max_height: f32,
    pub has_moving_instances: bool,
    /// The clock of [`Batches`] at the last change to any instance.
    pub revision: u64,
    /// The same for instances that are or were static. 0 if there never was one.
    pub static_revision: u64,
    /// The clock when vertex animation last moved its vertices.
    pub deformation_revision: u64,
    /// Counts changes to its instances.
    pub(super) change_count: u64,
    is_dirty: bool,
    /// By the atlas page's bindings, which are replaced when the page grows.
    binding_set: Mutex<Cached<Option<BindingSet>, BindingSet>>,
}

impl Batch {
    fn new(key: BatchKey, first_address: u32) -> Self {
        Self {
            key,
            first_address,
            bounds: Vec::new(),
            addresses: Vec::new(),
            scales: Vec::new(),
            is_moving: Vec::new(),
            instances: Vec::new(),
            clusters: Clusters::default(),
            total_bounds: Bounds::EMPTY,
            max_height: 0.0,
            has_moving_instances: false,
            revision: 0,
            static_revision: 0,
            deformation_revision: 0,
            change_count: 0,
            is_dirty: true,
            binding_set: Mutex::default(),
        }
    }

    /// Returns the resources of the `primitive` bind group, if it has any.
    pub fn get_bindings(&self) -> Option<BindingSet> {
        let atlas_bindings = self.key.atlas_page.as_ref().map(|page| page.get_bindings());
        if self.key.bindings.is_empty() {
            return atlas_bindings;
        }
        let mut cached = self.binding_set.lock().unwrap_or_else(PoisonError::into_inner);
        let combined = cached.get_or_update(atlas_bindings, |atlas_bindings| {
            let atlas_entries = atlas_bindings.iter().flat_map(BindingSet::iter);
            BindingSet::new(atlas_entries.chain(&self.key.bindings).cloned())
        });
        Some(combined.clone())
    }
}

/// The batch of an instance, and its index there.
#[derive(Clone, Copy)]
pub(super) struct InstanceLocation {
    pub batch: BatchId,
    pub index: u32,
}

#[derive(Default)]
pub(crate) struct Batches {
    pub(super) by_id: DenseSlotMap<BatchId, Batch>,
    ids: HashMap<BatchKey, BatchId>,
    /// Advances at each change, so the largest revision and the batch count identify the state of any subset.
    clock: u64,
}

impl std::ops::Index<BatchId> for Batches {
    type Output = Batch;

    #[inline]
    fn index(&self, id: BatchId) -> &Batch {
        &self.by_id[id]
    }
}

impl Batches {
    #[inline]
    pub fn get(&self, id: BatchId) -> Option<&Batch> {
        self.by_id.get(id)
    }

    /// Iterates over every batch. Code that works for one view uses `BatchQuery` instead.
    pub fn iter_in_all_layers(&self) -> impl Iterator<Item = (BatchId, &Batch)> + Clone {
        self.by_id.iter()
    }

    /// Records that vertex animation has moved the vertices of the batches that `filter` accepts.
    pub fn mark_deformed(&mut self, filter: impl Fn(&BatchKey) -> bool) {
        self.clock += 1;
        for batch in self.by_id.values_mut().filter(|batch| filter(&batch.key)) {
            batch.deformation_revision = self.clock;
        }
    }

    pub(super) fn insert_instance(
        &mut self,
        key: BatchKey,
        address: u32,
        instance: BatchInstance,
        is_moving: bool,
    ) -> InstanceLocation {
        let id = *self
            .ids
            .entry(key)
            .or_insert_with_key(|key| self.by_id.insert(Batch::new(key.clone(), address)));
        let batch = &mut self.by_id[id];
        batch.bounds.push(Bounds::EMPTY);
        batch.addresses.push(address);
        batch.scales.push(0.0);
        batch.is_moving.push(is_moving);
        batch.instances.push(instance);
        InstanceLocation { batch: id, index: batch.instances.len() as u32 - 1 }
    }

    /// Removes the instance at `location`, and returns the one that was moved there, if any.
    pub(super) fn remove_instance(&mut self, location: InstanceLocation) -> Option<BatchInstance> {
        let batch = self.mark_changed(location, false);
        let index = location.index as usize;
        batch.bounds.swap_remove(index);
        batch.addresses.swap_remove(index);
        batch.scales.swap_remove(index);
        batch.is_moving.swap_remove(index);
        batch.instances.swap_remove(index);
        batch.clusters.invalidate(batch.instances.len());
        let moved = batch.instances.get(index).copied();
        if batch.instances.is_empty() {
            self.ids.remove(&self.by_id[location.batch].key);
            self.by_id.remove(location.batch);
        }
        moved
    }

    /// Records that an instance's shape or transform changes, and whether it counts as moving from now on.
    #[inline]
    pub(super) fn mark_changed(&mut self, location: InstanceLocation, is_moving: bool) -> &mut Batch {
        let batch = &mut self.by_id[location.batch];
        let index = location.index as usize;
        let is_moving = is_moving || batch.key.has_vertex_animation;
        self.clock += 1;
        if !(is_moving && batch.is_moving[index]) {
            batch.static_revision = self.clock;
        }
        batch.is_moving[index] = is_moving;
        batch.clusters.invalidate(index);
        batch.is_dirty = true;
        batch.revision = self.clock;
        batch.change_count += 1;
        batch
    }

    /// Updates the total and cluster bounds of each changed batch.
    pub(super) fn update_bounds(&mut self) {
        for batch in self.by_id.values_mut().filter(|batch| batch.is_dirty) {
            batch.update_bounds();
            batch.is_dirty = false;
        }
    }
}
