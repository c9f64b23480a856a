//! The retained scene: models, the objects spawned from them, and the batches of their instances.
//!
//! Setters only mark an object as dirty. [`Scene::flush`] then writes each dirty object once, so the cost of a
//! frame is proportional to what changed in it.

mod batch;
mod clusters;
mod flush;
mod hierarchy;
mod hooks;
mod instance_writer;
mod object;
mod players;
mod prefab;
mod primitive;
mod resources;
mod skinning;
mod sprite;
mod tags;
mod tile_map;

pub(crate) use batch::{Batch, BatchId, BatchInstance, BatchKey, Batches};
pub(crate) use hooks::{
    InstanceContext, ObjectWriter, PlacedInstance, PrefabBuilder, PrimitiveBuilder, SceneChanges, SceneHooks,
};
pub(crate) use object::SceneObject;
pub(crate) use prefab::{ModelSource, Prefab, PrefabInputs};
pub(crate) use primitive::{Placement, RenderPrimitive, create_sprite_key};
pub(crate) use resources::Resources;
pub(crate) use sprite::{SpriteQuad, SpriteState, get_quad_bounds};
pub(crate) use tags::Tags;
pub(crate) use tile_map::{CameraFootprint, TileChunks};

use crate::Error;
use crate::gpu::DataBlock;
use batch::InstanceLocation;
use glam::{Affine3A, Vec2, Vec3, Vec3A, Vec3Swizzles};
use kagee_data::animation::Player;
use kagee_data::map::TileMap;
use kagee_data::{Color, Model, Object};
use object::DirtyFlags;
use prefab::PrefabCache;
use slotmap::{SecondaryMap, SlotMap};
use std::collections::BTreeSet;
use std::sync::Arc;

slotmap::new_key_type! {
    pub(crate) struct ModelKey;
    pub(crate) struct ObjectKey;
}

/// Whether sprites are ordered by depth or by a sort axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum SceneMode {
    #[default]
    ThreeD,
    TwoD {
        sort_axis: Vec3,
    },
}

impl SceneMode {
    pub fn from_sort_axis(sort_axis: Option<Vec3>) -> Self {
        sort_axis.map_or(Self::ThreeD, |sort_axis| Self::TwoD { sort_axis })
    }

    #[inline]
    pub fn is_2d(self) -> bool {
        self != Self::ThreeD
    }

    #[inline]
    pub fn sort_axis(self) -> Option<Vec3> {
        match self {
            Self::ThreeD => None,
            Self::TwoD { sort_axis } => Some(sort_axis),
        }
    }

    /// Returns the coordinates of `point` in the ground plane: XZ in 3D, XY in 2D.
    #[inline]
    pub fn project_to_ground(self, point: Vec3) -> Vec2 {
        if self.is_2d() { point.xy() } else { point.xz() }
    }
}

/// What instance data depends on besides its object.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct SceneOrientation {
    /// The unit direction in which sunlight travels.
    pub sun_direction: Vec3,
    /// The axis along which the first of an instance's two heights is measured.
    pub height_axis: Vec3,
    pub mode: SceneMode,
}

/// A clip that reached its end in the last update.
pub(crate) struct EndedClip {
    pub object: ObjectKey,
    pub clip_index: usize,
    pub time: f64,
}

#[derive(Default)]
pub(crate) struct Scene {
    pub models: SlotMap<ModelKey, PrefabCache>,
    pub objects: SlotMap<ObjectKey, SceneObject>,
    pub batches: Batches,
    pub time: f64,
    /// The time before the last update.
    pub previous_time: f64,
    pub ended_clips: Vec<EndedClip>,
    /// The origin of world-aligned texel grids, so that a scene that is translated as a whole renders the same.
    /// It is the centre of the largest instance of the first flush: usually the ground.
    pub anchor: Option<Vec3A>,
    orientation: SceneOrientation,
    last_flush_time: f64,
    update_count: u64,
    spawn_count: u32,
    dirty_objects: Vec<ObjectKey>,
    despawned_objects: Vec<ObjectKey>,
    /// The objects that have a player, and those of them that have expressions or spring bones.
    animated_objects: Vec<ObjectKey>,
    procedural_objects: Vec<ObjectKey>,
    moving_objects: Vec<ObjectKey>,
    /// The objects whose role is `actor`.
    actors: BTreeSet<ObjectKey>,
    /// Once sorted, each comes after its parent.
    attached_objects: Vec<ObjectKey>,
    is_attached_sorted: bool,
    released_instances: Vec<InstanceLocation>,
    placed_instances: Vec<PlacedInstance>,
}

impl Scene {
    #[inline]
    pub fn mode(&self) -> SceneMode {
        self.orientation.mode
    }

    /// Adds `model`, reusing what `previous_scene` derived from it.
    pub fn add_model(&mut self, model: Arc<Model>, previous_scene: Option<&Self>) -> Result<ModelKey, Error> {
        let mut previous_caches = previous_scene.into_iter().flat_map(|scene| scene.models.values());
        let cache = match previous_caches.find(|cache| std::ptr::eq(cache.model(), &*model)) {
            Some(cache) => cache.clone_without_prefabs(),
            None => PrefabCache::new(model)?,
        };
        Ok(self.models.insert(cache))
    }

    pub fn remove_model(&mut self, model: ModelKey) {
        if self.models[model].is_in_use() {
            for key in self.find_objects(|object| object.model == model) {
                self.despawn(key);
            }
        }
        self.models.remove(model);
    }

    pub fn spawn(
        &mut self,
        inputs: &mut PrefabInputs<impl SceneHooks>,
        model: ModelKey,
        settings: &Object,
    ) -> Result<ObjectKey, Error> {
        settings.check()?;
        let prefab = self.models[model].get_prefab(inputs, settings)?;
        let sequence = self.spawn_count.wrapping_add(1);
        let player = self.create_player(&prefab, settings, None, sequence)?;
        let block = inputs.resources.data.allocate(prefab.block_length)?;
        self.spawn_count = sequence;
        let key = self.objects.insert(SceneObject::new(model, prefab, block, sequence, self.time));
        self.mark_dirty(key, DirtyFlags::ALL_DATA);
        self.apply_settings(key, settings, player);
        Ok(key)
    }

    /// Replaces an object's settings. Its clip continues unless they name one.
    pub fn set_object(
        &mut self,
        inputs: &mut PrefabInputs<impl SceneHooks>,
        key: ObjectKey,
        settings: &Object,
    ) -> Result<(), Error> {
        settings.check()?;
        let object = &self.objects[key];
        let prefab = self.models[object.model].get_prefab(inputs, settings)?;
        let player = self.create_player(&prefab, settings, object.player.as_deref(), object.sequence)?;
        if !Arc::ptr_eq(&prefab, &object.prefab) {
            let block = inputs.resources.data.allocate(prefab.block_length)?;
            self.replace_prefab(key, prefab, block);
        }
        self.apply_settings(key, settings, player);
        Ok(())
    }

    pub fn despawn(&mut self, key: ObjectKey) {
        self.objects[key].release_instances(&mut self.released_instances);
        self.objects.remove(key);
        self.despawned_objects.push(key);
        self.actors.remove(&key);
        self.remove_released_instances();
    }

    fn apply_settings(&mut self, key: ObjectKey, settings: &Object, player: Option<Player>) {
        self.set_transform(key, settings.transform());
        self.set_colors(key, Some(settings.tint()), Some(settings.flash.unwrap_or(Color::CLEAR)));
        self.set_visible(key, settings.visible != Some(false));
        self.edit_sprite(key, |sprite| *sprite = SpriteState::from_settings(settings));
        if let Some(player) = player {
            self.set_player(key, player);
        }
    }

    fn replace_prefab(&mut self, key: ObjectKey, prefab: Arc<Prefab>, block: DataBlock) {
        let object = &mut self.objects[key];
        object.prefab = prefab;
        object.block = block;
        self.reinsert_object(key);
    }

    /// Removes an object's instances, so that the next flush inserts them with newly derived batch keys.
    pub fn reinsert_object(&mut self, key: ObjectKey) {
        self.objects[key].release_instances(&mut self.released_instances);
        self.remove_released_instances();
        self.invalidate_object(key);
    }

    /// Has the next flush write all of an object's instance data, without counting that as movement.
    pub fn invalidate_object(&mut self, key: ObjectKey) {
        self.mark_dirty(key, DirtyFlags::ALL_DATA);
    }

    /// Rebuilds every prefab from `inputs`. If one fails, nothing changes.
    pub fn rebuild_prefabs(&mut self, inputs: &mut PrefabInputs<impl SceneHooks>) -> Result<(), Error> {
        let mut caches: SecondaryMap<_, _> =
            self.models.iter().map(|(key, cache)| (key, cache.clone_without_prefabs())).collect();
        let mut rebuilt = Vec::with_capacity(self.objects.len());
        for (key, object) in &self.objects {
            let prefab = caches[object.model].get_prefab(inputs, &object.prefab.settings)?;
            rebuilt.push((key, inputs.resources.data.allocate(prefab.block_length)?, prefab));
        }
        for (key, cache) in caches {
            self.models[key] = cache;
        }
        for (key, block, prefab) in rebuilt {
            self.replace_prefab(key, prefab, block);
        }
        Ok(())
    }

    /// Sets the orientation, and reinserts the objects whose instance data depends on what changed.
    pub fn set_orientation(&mut self, orientation: SceneOrientation) {
        if orientation == self.orientation {
            return;
        }
        let affects_all = orientation.mode != self.orientation.mode
            || orientation.height_axis != self.orientation.height_axis;
        self.orientation = orientation;
        for key in self.find_objects(|object| affects_all || object.prefab.has_custom_placement) {
            self.reinsert_object(key);
        }
    }

    fn find_objects(&self, filter: impl Fn(&SceneObject) -> bool) -> Vec<ObjectKey> {
        self.objects.iter().filter(|(_, object)| filter(object)).map(|(key, _)| key).collect()
    }

    /// Iterates over the objects whose role is `actor`, as of the last flush.
    pub fn iter_actors(&self) -> impl ExactSizeIterator<Item = (ObjectKey, &SceneObject)> {
        self.actors.iter().map(|&key| (key, &self.objects[key]))
    }

    #[inline]
    fn mark_dirty(&mut self, key: ObjectKey, flags: DirtyFlags) {
        let object = &mut self.objects[key];
        if object.dirty_flags.is_empty() {
            self.dirty_objects.push(key);
        }
        object.dirty_flags |= flags;
    }

    pub fn set_transform(&mut self, key: ObjectKey, transform: Affine3A) {
        let object = &mut self.objects[key];
        if object.local_transform != transform {
            object.local_transform = transform;
            if object.parent.is_none() {
                object.world_from_model = transform;
                self.mark_dirty(key, DirtyFlags::TRANSFORM);
            }
        }
    }

    /// Sets the tint and the flash. `None` keeps the current value.
    pub fn set_colors(&mut self, key: ObjectKey, tint: Option<Color>, flash: Option<Color>) {
        let object = &mut self.objects[key];
        let tint = tint.unwrap_or(object.tint);
        let flash = flash.unwrap_or(object.flash);
        if tint != object.tint || flash != object.flash {
            // A change of opacity can change the batch and the shadow.
            let mut flags = DirtyFlags::COLOR;
            flags.set(DirtyFlags::TRANSFORM, tint.alpha() != object.tint.alpha());
            object.tint = tint;
            object.flash = flash;
            self.mark_dirty(key, flags);
        }
    }

    pub fn set_visible(&mut self, key: ObjectKey, is_visible: bool) {
        let object = &mut self.objects[key];
        if object.is_visible != is_visible {
            object.is_visible = is_visible;
            object.is_shown = is_visible;
            self.invalidate_object(key);
        }
    }

    pub fn set_layers(&mut self, key: ObjectKey, layers: u64) {
        if self.objects[key].layers != layers {
            self.objects[key].layers = layers;
            self.reinsert_object(key);
        }
    }

    pub fn edit_sprite(&mut self, key: ObjectKey, edit: impl FnOnce(&mut SpriteState)) {
        let sprite = &mut self.objects[key].sprite;
        let previous = *sprite;
        edit(sprite);
        if *sprite != previous {
            self.mark_dirty(key, DirtyFlags::TRANSFORM);
        }
    }

    /// Returns the tile map of an object for editing, or `None` if the object is not a map.
    pub fn get_map_mut(&mut self, key: ObjectKey) -> Option<&mut TileMap> {
        self.mark_dirty(key, DirtyFlags::COLOR);
        self.objects[key].tile_chunks.as_mut().map(|chunks| Arc::make_mut(&mut chunks.map))
    }

    /// Sets an object's position and visibility without counting that as movement. Returns the previous values.
    pub fn override_placement(&mut self, key: ObjectKey, position: Vec3, is_shown: bool) -> (Vec3, bool) {
        let object = &mut self.objects[key];
        let previous = (object.world_from_model.translation.into(), object.is_shown);
        object.world_from_model.translation = position.into();
        object.is_shown = is_shown;
        self.invalidate_object(key);
        previous
    }
}
