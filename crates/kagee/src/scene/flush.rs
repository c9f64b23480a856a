//! Advancing the clock, and writing dirty objects.

use super::batch::InstanceLocation;
use super::instance_writer::InstanceWriter;
use super::object::DirtyFlags;
use super::{CameraFootprint, Placement, Scene, SceneChanges, SceneHooks};
use crate::Error;
use crate::gpu::DataTexture;
use glam::Vec3A;
use kagee_data::{Bounds, Role};
use std::cmp::Ordering;

/// The number of updates without movement after which an object counts as static again.
const UPDATES_UNTIL_STATIC: u64 = 120;

impl Scene {
    /// Sets the clock to `time` seconds, and advances every player.
    pub fn advance(&mut self, time: f64) {
        self.previous_time = self.time;
        self.time = time;
        self.update_count += 1;
        self.advance_players();
        self.sort_batches();
        // Checking only once in each interval keeps the cost for a moving object at zero in other frames.
        if self.update_count.is_multiple_of(UPDATES_UNTIL_STATIC) {
            self.mark_idle_objects_static();
        }
    }

    fn sort_batches(&mut self) {
        for (id, batch) in &mut self.batches.by_id {
            if batch.sort_spatially() {
                for (index, instance) in (0..).zip(&batch.instances) {
                    let location = InstanceLocation { batch: id, index };
                    self.objects[instance.owner].set_location(instance.primitive_index, location);
                }
            }
        }
    }

    fn mark_idle_objects_static(&mut self) {
        self.moving_objects.retain(|&key| {
            let Some(object) = self.objects.get_mut(key) else { return false };
            let is_idle =
                object.last_moved_update.is_some_and(|last| last + UPDATES_UNTIL_STATIC < self.update_count);
            if is_idle {
                object.last_moved_update = None;
                for location in object.iter_locations() {
                    self.batches.mark_changed(location, false);
                }
            }
            !is_idle
        });
    }

    /// Writes every dirty object, and lists in `changes` those that were written from scratch.
    pub fn flush(&mut self, data: &mut DataTexture, hooks: &mut impl SceneHooks, changes: &mut SceneChanges) {
        changes.rewritten_objects.clear();
        changes.despawned_objects.clear();
        changes.despawned_objects.append(&mut self.despawned_objects);
        self.update_attached_objects();
        let mut dirty_objects = std::mem::take(&mut self.dirty_objects);
        for key in dirty_objects.drain(..) {
            let Some(object) = self.objects.get_mut(key) else { continue };
            let flags = object.dirty_flags;
            object.dirty_flags = DirtyFlags::empty();
            if flags.contains(DirtyFlags::ALL_DATA) {
                changes.rewritten_objects.push(key);
                if object.prefab.settings.role == Some(Role::Actor) {
                    self.actors.insert(key);
                } else {
                    self.actors.remove(&key);
                }
            } else if flags != DirtyFlags::COLOR {
                object.has_moved = true;
                if object.last_moved_update.is_none() {
                    self.moving_objects.push(key);
                }
                object.last_moved_update = Some(self.update_count);
            }
            let mut writer = InstanceWriter {
                data,
                hooks,
                batches: &mut self.batches,
                orientation: &self.orientation,
                released: &mut self.released_instances,
                placed: &mut self.placed_instances,
            };
            writer.write_object(key, object, flags);
            if !self.released_instances.is_empty() {
                self.remove_released_instances();
            }
        }
        self.dirty_objects = dirty_objects;
        if self.last_flush_time != self.time {
            self.last_flush_time = self.time;
            self.batches.mark_deformed(|key| key.material.has_vertex_animation);
        }
        self.batches.update_bounds();
        if self.anchor.is_none() {
            self.anchor = self.find_largest_instance_centre();
        }
    }

    fn find_largest_instance_centre(&self) -> Option<Vec3A> {
        let get_rank = |bounds: &Bounds| [bounds.half().length(), bounds.min.x, bounds.min.y, bounds.min.z];
        let all_bounds = self.batches.by_id.values().flat_map(|batch| &batch.bounds);
        let largest =
            all_bounds.max_by(|a, b| get_rank(a).partial_cmp(&get_rank(b)).unwrap_or(Ordering::Equal));
        largest.map(|bounds| bounds.centre())
    }

    pub(super) fn remove_released_instances(&mut self) {
        // Highest index first, so that a removal never moves an instance that is still to be removed.
        self.released_instances.sort_unstable_by_key(|location| location.index);
        while let Some(location) = self.released_instances.pop() {
            if let Some(moved) = self.batches.remove_instance(location) {
                self.objects[moved.owner].set_location(moved.primitive_index, location);
            }
        }
    }

    /// Writes the instance data of the map chunks that a camera with `footprint` may see.
    pub fn update_tile_maps(
        &mut self,
        data: &mut DataTexture,
        footprint: &CameraFootprint,
    ) -> Result<(), Error> {
        let map_batches =
            self.batches.by_id.values().filter(|batch| batch.key.is_tile_map && batch.key.is_drawn);
        for instance in map_batches.flat_map(|batch| &batch.instances) {
            let object = &mut self.objects[instance.owner];
            if let Some(chunks) = &mut object.tile_chunks
                && let Placement::Sprite(quad) = &object.prefab.primitives[0].placement
            {
                chunks.update_visible_chunks(quad, data, footprint, self.time)?;
            }
        }
        Ok(())
    }
}
