//! The poses of objects: their animation players, and poses that the caller sets.

use super::object::DirtyFlags;
use super::{EndedClip, ObjectKey, Prefab, Scene, SceneObject};
use crate::Error;
use glam::{Affine3A, Vec3};
use kagee_data::Object;
use kagee_data::animation::Player;

impl Scene {
    /// Returns the player that `settings` require, or `None` if `current` can stay. A named clip restarts.
    pub(super) fn create_player(
        &self,
        prefab: &Prefab,
        settings: &Object,
        current: Option<&Player>,
        seed: u32,
    ) -> Result<Option<Player>, Error> {
        let model = &prefab.source.model;
        if !settings.performs() && (current.is_some() || model.avatar.is_empty()) {
            return Ok(None);
        }
        let reusable = current.filter(|player| settings.animation.is_none() || player.is_acting());
        let mut player = reusable.cloned().unwrap_or_else(|| Player::new(model.clone(), self.time));
        if settings.animation.is_some() {
            player.stop_all(0.0)?;
        }
        player.set_seed(seed);
        player.perform(settings)?;
        player.place(settings.transform());
        player.advance(self.time);
        if current.is_none() {
            // The caller may still move it or change its clip before the first update, which must not excite springs.
            player.reset_springs();
        }
        Ok(Some(player))
    }

    pub(super) fn set_player(&mut self, key: ObjectKey, player: Player) {
        if player.is_acting() {
            self.procedural_objects.push(key);
        }
        *self.get_player(key) = player;
        self.mark_dirty(key, DirtyFlags::POSE);
    }

    /// Returns an object's player, creating it if necessary.
    pub fn get_player(&mut self, key: ObjectKey) -> &mut Player {
        let object = &mut self.objects[key];
        object.player.get_or_insert_with(|| {
            self.animated_objects.push(key);
            let mut player = Box::new(Player::new(object.prefab.source.model.clone(), self.time));
            player.set_seed(object.sequence);
            player
        })
    }

    /// An attached object with spring bones advances last, because its springs react to its parent's motion.
    pub(super) fn advance_players(&mut self) {
        self.ended_clips.clear();
        self.procedural_objects.clear();
        let mut has_deferred_players = false;
        let mut animated_objects = std::mem::take(&mut self.animated_objects);
        animated_objects.retain(|&key| {
            let Some(SceneObject { player: Some(player), parent, .. }) = self.objects.get(key) else {
                return false;
            };
            if player.is_acting() {
                self.procedural_objects.push(key);
            }
            if player.is_acting() && parent.is_some() {
                has_deferred_players = true;
            } else {
                self.advance_player(key);
            }
            true
        });
        self.animated_objects = animated_objects;
        if has_deferred_players {
            self.update_attached_objects();
            for index in 0..self.procedural_objects.len() {
                let key = self.procedural_objects[index];
                if self.objects[key].parent.is_some() {
                    self.advance_player(key);
                }
            }
        }
    }

    #[inline]
    fn advance_player(&mut self, key: ObjectKey) {
        let SceneObject { player: Some(player), prefab, world_from_model, .. } = &mut self.objects[key]
        else {
            return;
        };
        player.place(*world_from_model);
        let has_new_pose = player.advance(self.time) || prefab.follows_clip_time;
        let ended =
            player.ended().iter().map(|&(clip_index, time)| EndedClip { object: key, clip_index, time });
        self.ended_clips.extend(ended);
        if has_new_pose {
            self.mark_dirty(key, DirtyFlags::POSE);
        }
    }

    /// Updates the avatars whose look-at target is the camera.
    pub fn update_look_at(&mut self, camera_position: Vec3) {
        for index in 0..self.procedural_objects.len() {
            let key = self.procedural_objects[index];
            if let Some(SceneObject { player: Some(player), world_from_model, .. }) =
                self.objects.get_mut(key)
            {
                player.place(*world_from_model);
                if player.watch(camera_position) {
                    self.mark_dirty(key, DirtyFlags::POSE);
                }
            }
        }
    }

    /// Replaces the player's pose with the model-space transforms `nodes` and the morph `weights` of some nodes.
    pub fn set_pose<'a>(
        &mut self,
        key: ObjectKey,
        nodes: &[Affine3A],
        weights: impl Iterator<Item = (usize, &'a [f32])>,
    ) -> Result<(), Error> {
        let SceneObject { external_pose, prefab, player, .. } = &mut self.objects[key];
        let rest_pose = &prefab.source.rest_pose;
        let has_all_nodes = nodes.len() == rest_pose.model_from_node().len();
        Error::check_value(has_all_nodes, "nodes.len()", "the number of nodes in the model", nodes.len())?;
        if let Some(transform) = nodes.iter().find(|transform| !transform.is_finite()) {
            return Error::check_value(false, "nodes", "finite", transform);
        }
        let mut weights = weights.peekable();
        // Objects that stay in their rest pose, such as the trees of a forest, need no copy of it.
        if external_pose.is_none()
            && player.is_none()
            && weights.peek().is_none()
            && nodes.iter().zip(rest_pose.model_from_node()).all(|(node, rest)| node.abs_diff_eq(*rest, 1e-6))
        {
            return Ok(());
        }
        let mut has_changed = external_pose.is_none();
        let pose = external_pose.get_or_insert_with(|| Box::new(rest_pose.clone()));
        has_changed |= pose.model_from_node() != nodes;
        pose.model_from_node_mut().copy_from_slice(nodes);
        for (node, node_weights) in weights.filter(|(node, _)| *node < nodes.len()) {
            for (index, current) in pose.weights_mut(node).iter_mut().enumerate() {
                let weight =
                    node_weights.get(index).copied().filter(|weight| weight.is_finite()).unwrap_or(0.0);
                has_changed |= *current != weight;
                *current = weight;
            }
        }
        if has_changed {
            self.mark_dirty(key, DirtyFlags::POSE);
        }
        Ok(())
    }
}
