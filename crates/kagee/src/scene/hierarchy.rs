//! Objects that are attached to the joints of other objects.

use super::object::DirtyFlags;
use super::{ObjectKey, Scene};
use crate::Error;

impl Scene {
    /// Iterates over `key` and then each of its ancestors.
    pub fn iter_ancestors(&self, key: ObjectKey) -> impl Iterator<Item = ObjectKey> {
        std::iter::successors(Some(key), |&key| Some(self.objects.get(key)?.parent?.0))
    }

    pub fn attach(&mut self, key: ObjectKey, parent: ObjectKey, node: usize) -> Result<(), Error> {
        if self.iter_ancestors(parent).any(|ancestor| ancestor == key) {
            return Err(Error::Usage(
                "an object cannot be attached to itself, or to something attached to it",
            ));
        }
        if self.objects[key].parent.is_none() {
            self.attached_objects.push(key);
        }
        self.objects[key].parent = Some((parent, node));
        self.is_attached_sorted = false;
        Ok(())
    }

    /// Detaches an object, keeping its world transform.
    pub fn detach(&mut self, key: ObjectKey) {
        let object = &mut self.objects[key];
        if object.parent.take().is_some() {
            object.local_transform = object.world_from_model;
            object.is_shown = object.is_visible;
            object.sort_root = None;
            self.invalidate_object(key);
        }
    }

    /// Moves each attached object to its joint, parents first.
    pub(super) fn update_attached_objects(&mut self) {
        let mut attached_objects = std::mem::take(&mut self.attached_objects);
        if !self.is_attached_sorted {
            attached_objects.sort_by_cached_key(|&key| (self.iter_ancestors(key).count(), key));
            attached_objects.dedup();
            self.is_attached_sorted = true;
        }
        attached_objects.retain(|&key| self.follow_parent(key));
        self.attached_objects = attached_objects;
    }

    /// Updates one object from its parent, and returns whether it is still attached.
    fn follow_parent(&mut self, key: ObjectKey) -> bool {
        let Some((parent_key, node)) = self.objects.get(key).and_then(|object| object.parent) else {
            return false;
        };
        let Some(parent) = self.objects.get(parent_key) else {
            self.detach(key);
            return false;
        };
        let world_from_joint = parent.world_from_model * parent.pose().model_from_node()[node];
        let is_parent_shown = parent.is_shown;
        let sort_root = Some(parent.get_sort_root());

        let object = &mut self.objects[key];
        let transform = world_from_joint * object.local_transform;
        let is_shown = is_parent_shown && object.is_visible;
        let has_moved = transform != object.world_from_model || sort_root != object.sort_root;
        object.world_from_model = transform;
        object.sort_root = sort_root;
        if is_shown != object.is_shown {
            object.is_shown = is_shown;
            self.invalidate_object(key);
        } else if has_moved {
            self.mark_dirty(key, DirtyFlags::TRANSFORM);
        }
        true
    }
}
