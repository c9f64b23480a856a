//! The API for adding, changing and removing lamps.

use crate::techniques::point_lights::{LightKey, StandaloneLight};
use crate::{Error, ObjectId, Renderer};
use glam::Vec3;
use kagee_data::Lamp;

/// A lamp that was added with [`Renderer::add_lamp`].
#[doc(alias = "PointLightId")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LampId {
    renderer_id: u32,
    key: LightKey,
}

impl Renderer {
    /// Adds a lamp at a world position. For a lamp that follows an object, set that object's `lamp` key.
    #[doc(alias = "add_point_light")]
    pub fn add_lamp(&mut self, lamp: Lamp) -> Result<LampId, Error> {
        lamp.check_standing()?;
        let key = self
            .techniques
            .point_lights
            .standalone_lights
            .insert(StandaloneLight { settings: lamp, owner: None });
        Ok(LampId { renderer_id: self.id, key })
    }

    /// Replaces all of a lamp's settings, including its position.
    pub fn set_lamp(&mut self, id: LampId, lamp: Lamp) -> Result<(), Error> {
        lamp.check_standing()?;
        self.resolve_lamp(id)?.settings = lamp;
        Ok(())
    }

    /// Sets a lamp's position.
    pub fn move_lamp(&mut self, id: LampId, position: impl Into<Vec3>) -> Result<(), Error> {
        let position = position.into();
        Error::check_value(position.is_finite(), "position", "finite", position)?;
        self.resolve_lamp(id)?.settings.position = position;
        Ok(())
    }

    /// Sets the actor that holds a lamp which you move yourself. That actor casts no shadow from it.
    #[doc(alias = "set_light_owner")]
    pub fn set_lamp_bearer(&mut self, id: LampId, bearer: Option<ObjectId>) -> Result<(), Error> {
        let owner = bearer.map(|bearer| self.resolve_object(bearer)).transpose()?;
        self.resolve_lamp(id)?.owner = owner;
        Ok(())
    }

    /// Removes a lamp.
    pub fn remove_lamp(&mut self, id: LampId) -> Result<(), Error> {
        self.resolve_lamp(id)?;
        self.techniques.point_lights.standalone_lights.remove(id.key);
        Ok(())
    }

    fn resolve_lamp(&mut self, id: LampId) -> Result<&mut StandaloneLight, Error> {
        self.check_owner(id.renderer_id, "lamp")?;
        self.techniques.point_lights.standalone_lights.get_mut(id.key).ok_or(Error::Stale("lamp"))
    }
}
