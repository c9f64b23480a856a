//! A scene in no renderer's terms. `scenes/plan.js` writes it, and says what each key means.
#![allow(missing_docs)]

use glam::Vec3;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Plan {
    Landscape(Landscape),
    Crowd(Crowd),
}

#[derive(Deserialize)]
pub struct Landscape {
    pub background: String,
    pub camera: Camera,
    pub sun: Sun,
    pub groups: Vec<Group>,
}

#[derive(Deserialize)]
pub struct Camera {
    pub position: Vec3,
    pub walk: Option<Walk>,
    pub look: Vec3,
    pub fov: f32,
    pub near: f32,
    pub far: f32,
}

#[derive(Deserialize)]
pub struct Sun {
    pub direction: Vec3,
    pub shade: String,
    pub texels: u32,
    pub reach: f32,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Ground,
    Prop,
    Actor,
}

#[derive(Deserialize)]
pub struct Group {
    pub model: String,
    pub role: Role,
    pub color: String,
    pub texture: Option<String>,
    pub casts: bool,
    pub receives: bool,
    pub reflected: bool,
    pub mirror: Option<f32>,
    pub outline: Option<Outline>,
    pub copies: Vec<Placement>,
}

#[derive(Deserialize)]
pub struct Outline {
    pub width: f32,
    pub color: String,
}

#[derive(Deserialize)]
pub struct Placement {
    pub position: Vec3,
    #[serde(default)]
    pub turn: f32,
    pub scale: Option<f32>,
    pub walk: Option<Walk>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Walk {
    pub by: Vec3,
    pub speed: f32,
    pub start: f32,
}

impl Walk {
    /// The way from its near end at `seconds`, and the way that it goes.
    pub fn at(&self, seconds: f32) -> (Vec3, Vec3) {
        let past_far_end = ((self.start + self.speed * seconds) / self.by.length()) % 2.0 - 1.0;
        (self.by * (1.0 - past_far_end.abs()), self.by * -past_far_end.signum())
    }
}

#[derive(Deserialize)]
pub struct Crowd {
    pub background: String,
    pub height: f32,
    pub atlas: String,
    pub texels_per_metre: f32,
    pub groups: Vec<Kind>,
}

#[derive(Deserialize)]
pub struct Kind {
    pub area: [f32; 4],
    pub copies: Vec<Placement>,
}
