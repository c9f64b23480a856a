//! Attaches objects to others: a sword to an avatar's joint, or a child sprite to its parent.
//!
//! kagee poses a [`KageeModel`](crate::KageeModel) after Bevy has propagated transforms, so an entity that copied a
//! joint's transform would lag by one frame. The two objects are attached in the renderer instead.

use super::sprites::{SortedByZ, is_in_parent_sort_group};
use super::transforms::{get_world_from_object, set_object_transform};
use crate::components::object::{Joint, KageeObject};
use crate::components::renderer::Kagee;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use kagee::{ObjectId, Renderer};

/// The arguments of a `Renderer::attach` call. An entity's object id changes when its model does.
struct Attachment {
    object: ObjectId,
    parent_object: ObjectId,
    joint: String,
    /// Whether the hierarchy has required this attachment in the current frame.
    is_confirmed: bool,
}

/// The attachments in the renderer, by the attached entity.
#[derive(Default)]
pub(super) struct Attachments(EntityHashMap<Attachment>);

type ObjectQuery<'w, 's> = Query<'w, 's, (&'static KageeObject, &'static GlobalTransform)>;

impl Attachments {
    /// An empty `joint` attaches `entity` to the origin of `parent`.
    fn attach_entity(
        &mut self,
        renderer: &mut Renderer,
        objects: &ObjectQuery,
        entity: Entity,
        parent: Entity,
        joint: &str,
    ) {
        let Ok([(object, transform), (parent_object, parent_transform)]) = objects.get_many([entity, parent])
        else {
            return;
        };
        match self.0.get_mut(&entity) {
            Some(current)
                if (current.object, current.parent_object, &*current.joint)
                    == (object.id, parent_object.id, joint) =>
            {
                current.is_confirmed = true;
            }
            _ => {
                if let Err(error) = renderer.attach(object.id, parent_object.id, joint) {
                    error!("cannot attach entity {entity} to joint {joint:?} of entity {parent}: {error}");
                }
                let (object, parent_object) = (object.id, parent_object.id);
                self.0.insert(
                    entity,
                    Attachment { object, parent_object, joint: joint.to_owned(), is_confirmed: true },
                );
            }
        }
        let parent_from_world = get_world_from_object(parent_object, parent_transform).inverse();
        // This fails only if the parent's scale is 0, in which case the object is not visible.
        _ = renderer.set_transform(object.id, parent_from_world * get_world_from_object(object, transform));
    }

    fn detach_unconfirmed(&mut self, renderer: &mut Renderer, objects: &ObjectQuery) {
        self.0.retain(|&entity, attachment| {
            let is_confirmed = std::mem::take(&mut attachment.is_confirmed);
            if !is_confirmed
                && let Ok((object, transform)) = objects.get(entity)
                && renderer.detach(object.id).is_ok()
            {
                set_object_transform(renderer, object, transform);
            }
            is_confirmed
        });
    }
}

pub(super) fn sync_attachments(
    kagee: Res<Kagee>,
    objects: ObjectQuery,
    joints: Query<(Entity, &Joint, &ChildOf)>,
    children: Query<&Children>,
    sprites: Query<(&SortedByZ, &GlobalTransform)>,
    parent_sprites: Query<(Entity, (&SortedByZ, &GlobalTransform), &Children)>,
    mut attachments: Local<Attachments>,
    mut pending: Local<Vec<Entity>>,
) {
    let renderer = &mut *kagee.lock();
    for (entity, Joint(joint), child_of) in &joints {
        pending.push(entity);
        while let Some(entity) = pending.pop() {
            attachments.attach_entity(renderer, &objects, entity, child_of.parent(), joint);
            pending.extend(
                children.relationship_sources::<Children>(entity).filter(|&child| !joints.contains(child)),
            );
        }
    }
    for (parent, parent_sprite, children) in &parent_sprites {
        for child in children.iter() {
            if sprites.get(child).is_ok_and(|sprite| is_in_parent_sort_group(sprite, parent_sprite)) {
                attachments.attach_entity(renderer, &objects, child, parent, "");
            }
        }
    }
    attachments.detach_unconfirmed(renderer, &objects);
}
