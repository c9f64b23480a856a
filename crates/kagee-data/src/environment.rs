//! The settings that hold for a whole scene.

use crate::Mirror;
use crate::declaration::SettingValue;
use crate::error::require_direction;
use crate::{Color, Error, ImageRef, Material};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{Vec2, Vec3};
use std::collections::BTreeMap;

/// The sun, the sky and the shadows, and the materials that objects can name.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
pub struct Environment {
    /// `[sun]`.
    pub sun: Sun,
    /// `[world]`.
    pub world: World,
    /// `[shadows]`.
    pub shadows: Shadows,
    /// `[materials.NAME]`. The one called `default` serves objects that name none.
    pub materials: BTreeMap<String, Material>,
    /// `[atmosphere]`.
    pub atmosphere: crate::Atmosphere,
    /// `[[lamp]]`.
    pub lamps: Vec<crate::Lamp>,
    /// `[sway.NAME]`.
    pub sway: BTreeMap<String, crate::Sway>,
    /// `[effects.NAME]`.
    pub effects: BTreeMap<String, crate::Effect>,
}

impl Environment {
    /// Returns every image that it refers to, for loading.
    pub fn images_mut(&mut self) -> impl Iterator<Item = &mut ImageRef> {
        let Self { sun, world, shadows, materials, atmosphere, lamps, sway, effects } = self;
        let tables =
            [sun.list_images(), world.list_images(), shadows.list_images(), atmosphere.list_images()];
        (materials.values_mut().flat_map(SettingValue::list_images))
            .chain(tables.into_iter().flatten())
            .chain(lamps.list_images())
            .chain(sway.values_mut().flat_map(SettingValue::list_images))
            .chain(effects.values_mut().flat_map(SettingValue::list_images))
    }

    /// Every shader that it names, for loading.
    pub fn shaders_mut(&mut self) -> impl Iterator<Item = &mut crate::ShaderRef> {
        self.materials.values_mut().filter_map(|material| material.shader.as_mut())
    }

    /// Finds a value that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        self.sun.check()?;
        self.world.check()?;
        self.shadows.check()?;
        self.atmosphere.check()?;
        self.lamps.iter().try_for_each(crate::Lamp::check_standing)?;
        self.sway.values().try_for_each(crate::Sway::check)?;
        self.check_effects()?;
        self.materials.values().try_for_each(Material::check)
    }
}

settings_table! {
    /// The directional light, which shades surfaces and casts shadows.
    pub struct Sun(derive(Copy), validate = validate_sun_direction,) {
        /// The direction in which the light travels, of any length except zero.
        direction: Vec3 = Vec3::new(0.6, -0.8, -0.45),
        /// The light's colour.
        color: Color = Color::WHITE,
    }
}

fn validate_sun_direction(sun: &Sun) -> Result<(), Error> {
    require_direction(sun.direction, "direction")
}

settings_table! {
    /// The background, the ambient light, and how the scene is sorted and blended.
    pub struct World() {
        /// What shows where nothing is drawn: a colour, which may be transparent; an image, cropped to fill the view; a
        /// list of colours from top to bottom; or a sky.
        background: Background = Color::srgb(0x9f, 0xb8, 0xd4).into(),
        /// Light that is added to every toon and MToon surface, in sun or shade.
        ambient: Color = Color::BLACK,
        /// Makes the scene 2D. Sprites are drawn by layer, and then in descending order of the dot product of their
        /// position and this axis. `[0, 1, -1]` is the usual top-down order.
        sort_axis: Option<Vec3>,
        /// The colour space of blending and tints. Defaults to `srgb` in a 2D scene, and otherwise to `linear`.
        blend: Option<BlendSpace>,
        /// The maximum number of planes that reflect in one view. The planes that are largest on screen come first.
        mirror_views: u32 = Mirror::VIEWS => range(0.0, Mirror::MOST_VIEWS as f32),
    }
}

impl World {
    /// The space that translucency and tints mix in.
    pub fn blend_space(&self) -> BlendSpace {
        self.blend.unwrap_or(if self.sort_axis.is_some() { BlendSpace::Srgb } else { BlendSpace::Linear })
    }
}

keyword! {
    /// The colour space of blending and tints.
    pub enum BlendSpace {
        /// Linear light.
        #[default]
        Linear,
        /// sRGB, as in paint programs.
        Srgb,
    }
}

/// What shows where nothing is drawn.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone))]
pub enum Background {
    /// One colour, which may be translucent or clear.
    Color(Color),
    /// A picture that fills the view, cropped to keep its shape.
    Image(ImageRef),
    /// Colours at even steps from the top of the picture to its bottom.
    Gradient(Vec<Color>),
    /// Colours by the direction of sight.
    Sky(crate::Sky),
}

/// Writes a colour as a file does. Only the schema's default uses it, so the other forms are errors.
#[cfg(feature = "schema")]
impl serde::Serialize for Background {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Color(color) => color.serialize(serializer),
            _ => Err(serde::ser::Error::custom("only a `background` that is a colour can be serialized")),
        }
    }
}

impl From<Color> for Background {
    fn from(color: Color) -> Self {
        Self::Color(color)
    }
}

settings_table! {
    /// The appearance of every shadow. An edge is `blur + spread × distance from the caster` metres wide.
    pub struct Shadows() {
        /// The light that remains in full shadow.
        color: Color = Color::srgb(0xa7, 0xa3, 0xd6),
        /// The width of an edge where the caster touches the receiver, from 10% to 90% coverage, in metres. In a
        /// scene whose casters are all under 0.5 m high, the default shrinks with them.
        blur: f32 = Shadows::DEFAULT_BLUR => range(0.0, 1000.0),
        /// The width that an edge gains per metre from the caster, up to 10 m from it.
        spread: f32 = 0.03 => range(0.0, 1.0),
        /// The number of texels along a side of the shadow map. By default, it follows the size of the view.
        resolution: Option<u32> => range(16.0, 8192.0),
        /// Scrolling cloud shadows, which count as high shadows.
        clouds: Option<Clouds>,
    }
    internal {
        /// Whether a `blur` of [`Shadows::DEFAULT_BLUR`] shrinks in a small scene. A scene file that sets `blur` clears it.
        scales_default_blur: bool = true,
    }
}

impl Shadows {
    /// The distance from a caster, in metres, past which an edge grows no wider.
    pub const SPREAD_REACH: f32 = 10.0;
    /// The default of `blur` in a scene of human scale, in metres. A bake records this value whatever the scale is.
    pub const DEFAULT_BLUR: f32 = 0.06;

    /// Returns the `blur` to draw with, in a scene that is `scene_scale` times human scale.
    pub fn get_blur(&self, scene_scale: f32) -> f32 {
        let is_default = self.scales_default_blur && self.blur == Self::DEFAULT_BLUR;
        if is_default { self.blur * scene_scale } else { self.blur }
    }
}

settings_table! {
    /// Cloud shadows from a tiling image.
    pub struct Clouds(prefix = "clouds.", short_forms(ImageRef, bool),) {
        /// The image, in which dark, opaque pixels are cloud. Defaults to built-in noise.
        image: Option<ImageRef>,
        /// The size of one tile along x, in metres.
        size: f32 = 60.0 => above(0.0),
        /// The velocity along x and z, in metres per second.
        scroll: Vec2 = Vec2::new(0.8, 0.3),
        /// The fraction of the ground that the built-in noise shades.
        cover: f32 = 0.4 => range(0.0, 1.0).without_key("image"),
        /// Multiplies the shadow's coverage.
        intensity: f32 = 0.7 => min(0.0),
    }
}
