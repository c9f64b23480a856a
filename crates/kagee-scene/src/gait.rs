//! How a sprite on a `path` shows the way that it goes: by mirroring, or with a tag for each direction.

use crate::route::Route;
use kagee::{Error, ObjectId, Renderer};
use kagee_data::animation::Animation;
use kagee_data::{Model, Object};

kagee_data::declare_table! {
    /// The tag that a sprite plays for each direction of movement.
    pub(crate) struct Directions() {
        /// The tag for moving up the screen, or towards −Z.
        up: Option<String>,
        /// The tag for moving down the screen, or towards +Z.
        down: Option<String>,
        /// The tag for moving left. Defaults to `right`, mirrored.
        left: Option<String>,
        /// The tag for moving right. Defaults to `left`, mirrored.
        right: Option<String>,
    }
}

/// What a sprite shows on each leg of its route.
#[derive(Clone, Debug)]
pub(crate) struct Gait {
    /// The index of a clip, and whether it is mirrored.
    legs: Vec<(Option<usize>, bool)>,
    flip: [bool; 2],
    animation: Animation,
}

impl Gait {
    /// With `mirrors`, a sprite that is drawn facing right is mirrored while it goes left.
    pub fn new(
        route: &Route,
        mirrors: bool,
        tags: &Directions,
        model: &Model,
        object: &Object,
    ) -> Result<Self, kagee_data::Error> {
        let find = |name: &Option<String>| name.as_deref().map(|name| model.clip(name)).transpose();
        let (up, down, left, right) =
            (find(&tags.up)?, find(&tags.down)?, find(&tags.left)?, find(&tags.right)?);
        let (mut shown, mut leftwards) = (None, false);
        let mut show = |[from, to]: [glam::Vec3; 2]| {
            // Up the picture is +Y in a 2D scene, and away from the usual camera in a 3D one.
            let (across, rise) = (to.x - from.x, to.y - from.y - (to.z - from.z));
            leftwards = if across == 0.0 { leftwards } else { across < 0.0 };
            let (own, opposite) = if leftwards { (left, right) } else { (right, left) };
            let side = own.map(|clip| (clip, false)).or(opposite.map(|clip| (clip, true)));
            let upright = if rise > 0.0 { up } else { down }.map(|clip| (clip, false));
            shown = if rise.abs() > across.abs() { upright.or(side) } else { side.or(upright) }.or(shown);
            (shown.map(|shown| shown.0), shown.map_or(mirrors && leftwards, |shown| shown.1))
        };
        // The first lap settles what the first leg keeps from the last.
        route.legs().for_each(|leg| _ = show(leg));
        Ok(Self {
            legs: route.legs().map(show).collect(),
            flip: [object.flip_x, object.flip_y].map(|flip| flip == Some(true)),
            animation: object.animation.clone().unwrap_or_else(|| Animation::new("")),
        })
    }

    pub fn mirror(&self, renderer: &mut Renderer, id: ObjectId, leg: usize) -> Result<(), Error> {
        renderer.set_flip(id, [self.flip[0] != self.legs[leg].1, self.flip[1]])
    }

    /// Makes a copy show a leg. The renderer's clock reads `clock`, and the copy starts `phase` of the way
    /// through its clips. A tag joins as if it had played since time 0, so a picture has no history.
    pub fn show(
        &self,
        renderer: &mut Renderer,
        id: ObjectId,
        leg: usize,
        clock: f64,
        phase: f32,
    ) -> Result<(), Error> {
        self.mirror(renderer, id, leg)?;
        let Some(clip) = self.legs[leg].0 else { return Ok(()) };
        let player = renderer.player(id)?;
        let clip = player.model().clips[clip].clone();
        let first = self.animation.start.unwrap_or(phase * clip.duration);
        let start =
            (f64::from(first) + clock * f64::from(self.animation.speed)).rem_euclid(clip.duration.into());
        let animation = Animation::new(&clip.name).speed(self.animation.speed).start(start as f32);
        Ok(player.play(animation)?)
    }
}
