//! The state of one spawned object.

use super::batch::InstanceLocation;
use super::instance_writer::InstanceVariant;
use super::{
    ModelKey, ObjectKey, Placement, Prefab, RenderPrimitive, SpriteState, TileChunks, get_quad_bounds,
};
use crate::gpu::DataBlock;
use glam::{Affine3A, Vec3};
use kagee_data::animation::{Player, Pose};
use kagee_data::{Bounds, Color, Mesh};
use smallvec::SmallVec;
use std::sync::Arc;

bitflags::bitflags! {
    /// What has changed since an object was last written.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(crate) struct DirtyFlags: u8 {
        /// The transform, or anything else that changes its shadow.
        const TRANSFORM = 1;
        const POSE = 2;
        const COLOR = 4;
        /// It is written from scratch, which does not count as movement.
        const ALL_DATA = 8;
    }
}

/// The root object of a group of attached sprites, by which the whole group is sorted.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct SortRoot {
    pub layer: i16,
    pub position: Vec3,
    pub sequence: u32,
}

pub(crate) struct SceneObject {
    pub model: ModelKey,
    pub prefab: Arc<Prefab>,
    pub(super) block: DataBlock,
    /// Relative to the joint that it is attached to, or else to the world.
    pub local_transform: Affine3A,
    pub world_from_model: Affine3A,
    pub tint: Color,
    pub flash: Color,
    pub is_visible: bool,
    /// Whether it and all of its ancestors are visible.
    pub is_shown: bool,
    pub player: Option<Box<Player>>,
    /// A pose that the caller set, which replaces the player's.
    pub(super) external_pose: Option<Box<Pose>>,
    /// A view shows it only if the view's layer mask shares one of these bits.
    pub layers: u64,
    /// The object and the node that it is attached to.
    pub parent: Option<(ObjectKey, usize)>,
    /// Whether `write_instances` runs for it even if none of its primitives asks for that.
    pub has_instance_hooks: bool,
    /// Set whenever its transform or pose changes. Only techniques reset it.
    pub has_moved: bool,
    pub(super) dirty_flags: DirtyFlags,
    /// The update in which it last moved, until it counts as static again.
    pub(super) last_moved_update: Option<u64>,
    /// The number of objects that were spawned up to and including it.
    pub sequence: u32,
    pub spawn_time: f64,
    pub(super) sort_root: Option<SortRoot>,
    pub sprite: SpriteState,
    pub tile_chunks: Option<Box<TileChunks>>,
    /// Of all that it draws, in world space.
    pub bounds: Bounds,
    /// Of its skinned primitives, in model space.
    pub(super) skinned_bounds: Bounds,
    /// One for each primitive. Most objects have one, and a heap allocation would slow moving them.
    pub(super) instances: SmallVec<[Option<(InstanceLocation, InstanceVariant)>; 1]>,
}

impl SceneObject {
    pub(super) fn new(
        model: ModelKey,
        prefab: Arc<Prefab>,
        block: DataBlock,
        sequence: u32,
        time: f64,
    ) -> Self {
        Self {
            model,
            sequence,
            spawn_time: time,
            sort_root: None,
            sprite: SpriteState::default(),
            tile_chunks: prefab.source.model.map.clone().map(|map| Box::new(TileChunks::new(map))),
            bounds: Bounds::EMPTY,
            instances: prefab.primitives.iter().map(|_| None).collect(),
            prefab,
            block,
            local_transform: Affine3A::IDENTITY,
            world_from_model: Affine3A::IDENTITY,
            tint: Color::WHITE,
            flash: Color::CLEAR,
            is_visible: true,
            is_shown: true,
            player: None,
            external_pose: None,
            layers: 1,
            parent: None,
            has_instance_hooks: false,
            has_moved: false,
            dirty_flags: DirtyFlags::empty(),
            last_moved_update: None,
            skinned_bounds: Bounds::EMPTY,
        }
    }

    pub fn pose(&self) -> &Pose {
        match (&self.external_pose, &self.player) {
            (Some(pose), _) => pose,
            (None, Some(player)) => player.pose(),
            (None, None) => &self.prefab.source.rest_pose,
        }
    }

    /// Returns the address of the instance data of one of its prefab's primitives.
    #[inline]
    pub fn get_instance_address(&self, primitive: &RenderPrimitive) -> u32 {
        self.block.start + primitive.data_offset
    }

    /// Iterates over its primitives in the rest pose, in model space: the mesh with its transform, unless the
    /// primitive is a sprite, and the bounds.
    pub fn iter_rest_shapes(&self) -> impl Iterator<Item = (Option<(&Mesh, Affine3A)>, Bounds)> {
        self.prefab.primitives.iter().filter_map(|primitive| {
            let transform = match &primitive.placement {
                Placement::Node(node_from_mesh) => {
                    self.prefab.source.rest_pose.model_from_node()[primitive.node] * *node_from_mesh
                }
                Placement::Skinned(transform) => *transform,
                Placement::Sprite(quad) => {
                    let transform = quad.get_transform(&Affine3A::IDENTITY, SpriteState::default());
                    return Some((None, get_quad_bounds(quad.get_rect(0)).transformed(&transform)));
                }
                Placement::Custom => return None,
            };
            let mesh = &primitive.key.mesh;
            Some((Some((&*mesh.source, transform)), mesh.bounds.transformed(&transform)))
        })
    }

    /// Moves its instance locations to `released`, and resizes the list for its current prefab.
    pub(super) fn release_instances(&mut self, released: &mut Vec<InstanceLocation>) {
        released.extend(self.instances.drain(..).flatten().map(|(location, _)| location));
        self.instances.resize(self.prefab.primitives.len(), None);
        if let Some(chunks) = &mut self.tile_chunks {
            chunks.clear();
        }
    }

    pub(super) fn iter_locations(&self) -> impl Iterator<Item = InstanceLocation> {
        self.instances.iter().flatten().map(|(location, _)| *location)
    }

    pub(super) fn set_location(&mut self, primitive_index: u32, location: InstanceLocation) {
        if let Some((current, _)) = &mut self.instances[primitive_index as usize] {
            *current = location;
        }
    }

    /// Returns the root of its group of attached sprites, which is itself unless it is attached.
    pub(super) fn get_sort_root(&self) -> SortRoot {
        self.sort_root.unwrap_or(SortRoot {
            layer: self.sprite.layer,
            position: self.world_from_model.translation.into(),
            sequence: self.sequence,
        })
    }
}
