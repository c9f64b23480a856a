//! The API for stamps and trails in ground with `dents`.

use crate::{Error, ObjectId, Renderer};
use glam::Vec3;
use kagee_data::Stamp;

impl Renderer {
    /// Presses a shape into the nearest ground with `dents` above or below it, at the current time. It recovers as
    /// a trail does. Returns whether there was any such ground.
    pub fn stamp(&mut self, stamp: &Stamp) -> Result<bool, Error> {
        stamp.check()?;
        self.flush_scene();
        self.techniques.ground_deformation.add_stamp(&self.scene, &mut self.resources, stamp)
    }

    /// Ends an actor's trail, so that its previous position is not connected to its next one. A move of over 10 m at
    /// over 100 m/s does this automatically.
    pub fn break_trail(&mut self, object: ObjectId) -> Result<(), Error> {
        let key = self.resolve_object(object)?;
        self.techniques.ground_deformation.end_trail(key);
        Ok(())
    }

    /// Declares that from now on an actor follows a loop: in a straight line from each position to the next at these
    /// times, repeatedly. Its trail is then computed from the loop, so it is the same at any frame rate and after any
    /// jump of the clock. You must still move the actor. An empty list removes the route.
    pub fn set_trail_route(&mut self, object: ObjectId, corners: &[(f64, Vec3)]) -> Result<(), Error> {
        let key = self.resolve_object(object)?;
        self.techniques.ground_deformation.set_route(key, corners, self.scene.time)
    }

    /// Removes every dent immediately.
    #[doc(alias = "clear_ground_deformation")]
    pub fn clear_dents(&mut self) {
        self.techniques.ground_deformation.clear_stamps(self.scene.time);
    }
}
