//! The calls that spawn, change and query objects.

use super::{ModelId, ObjectId, Renderer};
use crate::scene::PrefabInputs;
use crate::{Error, Techniques};
use glam::{Affine3A, BVec2};
use kagee_data::animation::Player;
use kagee_data::map::TileMap;
use kagee_data::{BakedLight, Bounds, Color, Object};

const NOT_A_MAP: Error = Error::Usage("this object is not a map");

/// A clip that played to its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipEnd<'a> {
    /// The object that played it.
    pub object: ObjectId,
    /// The clip's name.
    pub clip: &'a str,
    /// The exact time of its end, in seconds.
    pub time: f64,
}

/// Fails if `transform` is not finite, naming the first column that is not.
#[inline]
fn check_transform(transform: &Affine3A) -> Result<(), Error> {
    if transform.is_finite() {
        return Ok(());
    }
    Error::check_value(
        transform.translation.is_finite(),
        "transform.translation",
        "finite",
        transform.translation.to_array(),
    )?;
    Error::check_value(false, "transform.matrix3", "finite", transform.matrix3.to_cols_array_2d())
}

impl Renderer {
    /// Adds an instance of a model to the scene.
    pub fn spawn(&mut self, model: ModelId, object: &Object) -> Result<ObjectId, Error> {
        let model = self.resolve_model(model)?;
        self.environment.check_sway_of(object)?;
        self.techniques.check_object(self.scene.models[model].model(), object)?;
        let named_materials = &self.environment.materials;
        let mut inputs =
            PrefabInputs { resources: &mut self.resources, hooks: &mut self.techniques, named_materials };
        let key = self.scene.spawn(&mut inputs, model, object)?;
        self.techniques.configure_object(&mut self.scene, key, object);
        Ok(self.get_object_id(key))
    }

    /// Removes an object. Objects that were attached to it keep their world transforms.
    pub fn despawn(&mut self, object: ObjectId) -> Result<(), Error> {
        self.scene.despawn(self.resolve_object(object)?);
        Ok(())
    }

    /// Replaces all of an object's settings, including its transform. Its clip continues unless they name one.
    pub fn set_object(&mut self, object: ObjectId, settings: &Object) -> Result<(), Error> {
        let key = self.resolve_object(object)?;
        self.environment.check_sway_of(settings)?;
        self.techniques.check_object(&self.scene.objects[key].prefab.source.model, settings)?;
        let named_materials = &self.environment.materials;
        let mut inputs =
            PrefabInputs { resources: &mut self.resources, hooks: &mut self.techniques, named_materials };
        self.scene.set_object(&mut inputs, key, settings)?;
        self.techniques.configure_object(&mut self.scene, key, settings);
        Ok(())
    }

    /// Moves an object. If it is attached, `transform` is relative to its joint.
    pub fn set_transform(&mut self, object: ObjectId, transform: Affine3A) -> Result<(), Error> {
        check_transform(&transform)?;
        self.scene.set_transform(self.resolve_object(object)?, transform);
        Ok(())
    }

    /// An object's world transform and bounds, as of the last [`Self::update`].
    #[doc(alias = "world_transform")]
    pub fn place_of(&self, object: ObjectId) -> Result<(Affine3A, Bounds), Error> {
        let object = &self.scene.objects[self.resolve_object(object)?];
        Ok((object.world_from_model, object.bounds))
    }

    /// Sets the colour that multiplies an object's materials. Its alpha is the object's opacity.
    pub fn set_color(&mut self, object: ObjectId, color: Color) -> Result<(), Error> {
        self.scene.set_colors(self.resolve_object(object)?, Some(color), None);
        Ok(())
    }

    /// Blends `flash` over an object by its alpha, as for a hit. [`Color::CLEAR`] removes it.
    pub fn set_flash(&mut self, object: ObjectId, flash: Color) -> Result<(), Error> {
        self.scene.set_colors(self.resolve_object(object)?, None, Some(flash));
        Ok(())
    }

    /// Shows or hides an object, its shadow, and the objects attached to it.
    pub fn set_visible(&mut self, object: ObjectId, visible: bool) -> Result<(), Error> {
        self.scene.set_visible(self.resolve_object(object)?, visible);
        Ok(())
    }

    /// Sets an object's mask of 64 layers. A view draws the object, and its shadow, only if the
    /// [view's mask](super::View::set_layers) shares a bit with it. The default is 1.
    pub fn set_layers(&mut self, object: ObjectId, layers: u64) -> Result<(), Error> {
        self.scene.set_layers(self.resolve_object(object)?, layers);
        Ok(())
    }

    /// Sets the frame that a sprite shows while no clip plays.
    pub fn set_frame(&mut self, object: ObjectId, frame: u32) -> Result<(), Error> {
        self.scene.edit_sprite(self.resolve_object(object)?, |sprite| sprite.frame = frame);
        Ok(())
    }

    /// Flips a sprite about its pivot, horizontally and vertically.
    pub fn set_flip(&mut self, object: ObjectId, [x, y]: [bool; 2]) -> Result<(), Error> {
        self.scene.edit_sprite(self.resolve_object(object)?, |sprite| sprite.flip = BVec2::new(x, y));
        Ok(())
    }

    /// Moves a sprite or a map to another layer of a 2D scene.
    pub fn set_layer(&mut self, object: ObjectId, layer: i16) -> Result<(), Error> {
        self.scene.edit_sprite(self.resolve_object(object)?, |sprite| sprite.layer = layer);
        Ok(())
    }

    /// Draws a sprite `metres` above its position, as in a jump, without changing its sort order.
    pub fn set_lift(&mut self, object: ObjectId, metres: f32) -> Result<(), Error> {
        Error::check_value(metres.is_finite(), "lift", "finite", metres)?;
        self.scene.edit_sprite(self.resolve_object(object)?, |sprite| sprite.lift = metres);
        Ok(())
    }

    /// The tile map of an object that is one.
    pub fn map(&self, object: ObjectId) -> Result<&TileMap, Error> {
        let object = &self.scene.objects[self.resolve_object(object)?];
        object.tile_chunks.as_ref().map(|chunks| &*chunks.map).ok_or(NOT_A_MAP)
    }

    /// The tile map of an object that is one, for editing. Other instances of its model are not affected.
    pub fn map_mut(&mut self, object: ObjectId) -> Result<&mut TileMap, Error> {
        self.scene.get_map_mut(self.resolve_object(object)?).ok_or(NOT_A_MAP)
    }

    /// Sets the light that was baked for an object. `None` removes it.
    pub fn set_baked_light(
        &mut self,
        object: ObjectId,
        light: impl Into<Option<BakedLight>>,
    ) -> Result<(), Error> {
        let key = self.resolve_object(object)?;
        let mut light = light.into();
        self.techniques.filter.filter_setting(Techniques::BAKED_LIGHT, &mut light);
        self.techniques.lightmap.set_baked_light(&mut self.scene, &mut self.resources, key, light.as_ref())
    }

    /// An object's clip player. Changes take effect at the next [`Self::update`].
    pub fn player(&mut self, object: ObjectId) -> Result<&mut Player, Error> {
        Ok(self.scene.get_player(self.resolve_object(object)?))
    }

    /// Poses an object from your own animation system, which from now on replaces its player. `nodes` has the
    /// model-space transform of each of the model's nodes, and `weights` has the morph weights of some nodes.
    pub fn set_pose<'a>(
        &mut self,
        object: ObjectId,
        nodes: &[Affine3A],
        weights: impl IntoIterator<Item = (usize, &'a [f32])>,
    ) -> Result<(), Error> {
        self.scene.set_pose(self.resolve_object(object)?, nodes, weights.into_iter())
    }

    /// The world transform of a joint, or of any other named node, as of the last [`Self::update`].
    pub fn joint(&self, object: ObjectId, name: &str) -> Result<Affine3A, Error> {
        let object = &self.scene.objects[self.resolve_object(object)?];
        let node = object.prefab.source.model.node(name)?;
        Ok(object.world_from_model * object.pose().model_from_node()[node])
    }

    /// Attaches `object` to a joint of `parent`, to which its transform is then relative. The joint `""` is the
    /// origin of a shape or a sprite. In a 2D scene the two objects sort as one.
    pub fn attach(&mut self, object: ObjectId, parent: ObjectId, joint: &str) -> Result<(), Error> {
        let key = self.resolve_object(object)?;
        let parent = self.resolve_object(parent)?;
        let node = self.scene.objects[parent].prefab.source.model.node(joint)?;
        self.scene.attach(key, parent, node)
    }

    /// Detaches an object, keeping its world transform.
    pub fn detach(&mut self, object: ObjectId) -> Result<(), Error> {
        self.scene.detach(self.resolve_object(object)?);
        Ok(())
    }

    /// The clips that ended during the last [`Self::update`].
    pub fn ended_clips(&self) -> impl Iterator<Item = ClipEnd<'_>> {
        self.scene.ended_clips.iter().filter_map(|ended| {
            let model = &self.scene.objects.get(ended.object)?.prefab.source.model;
            let clip = &model.clips[ended.clip_index].name;
            Some(ClipEnd { object: self.get_object_id(ended.object), clip, time: ended.time })
        })
    }
}
