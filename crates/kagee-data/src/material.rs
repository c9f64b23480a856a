use crate::declaration::SettingValue;
use crate::declaration::conditions::*;
use crate::{Color, ImageRef, MToon, Param, Params, Ramp, ShaderRef, Texture};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;

settings! {
    /// How a surface is shaded. A key that is not set keeps the model's value, or else takes its default.
    pub struct Material {
        /// The albedo. It is multiplied by the texture and the vertex colours.
        color: Color = Color::WHITE,
        /// The albedo texture.
        texture: Texture => requires(&[MESH, UVS]),
        /// The lighting model. Sprites and maps default to `unlit`, except billboards.
        shading: Shading = Shading::Toon => requires(&[DRAWN, OWN_SHADING, BUILTIN_LIGHTING]),
        /// The toon ramp: an image, read along its middle row, or stops of a position and a colour. Each colour
        /// holds until the next stop. Defaults to three tones.
        ramp: Ramp => requires(&[DRAWN, RAMP_READER]),
        /// The ramp position of a surface that is edge-on to the sun.
        ramp_bias: f32 = Material::RAMP_BIAS => requires(&[DRAWN, TOON, BUILTIN_LIGHTING]),
        /// Tints shadows towards red, so that skin does not turn grey under blue light. Defaults to true only on the
        /// object's `face`.
        skin: bool => requires(&[DRAWN, TOON, BUILTIN_LIGHTING]),
        /// An unlit line around the shape. Its width ignores the object's scale.
        outline: Outline => min(0.0).requires(&[NOT_MAP, TRIANGLES, DRAWN, VOLUME]),
        /// Rim lighting along the edges that turn away from the camera.
        rim: Rim => requires(&[DRAWN, TOON, BUILTIN_LIGHTING]),
        /// A hard-edged specular highlight.
        highlight: Highlight => requires(&[DRAWN, TOON, BUILTIN_LIGHTING]),
        /// Twinkling glints, as on snow.
        sparkle: crate::Sparkle => requires(&[DRAWN, UPWARD_FACES, PALE]),
        /// How much its colour contributes to bloom. Values above 4 act as 4. Defaults to the brightest channel of
        /// its emission.
        glow: f32 => min(0.0).requires(&[DRAWN, BLOOM]),
        /// Emitted light, which shadows do not dim. Defaults to black, or to white with an `emission_texture`.
        emission: Color => requires(&[DRAWN]),
        /// Multiplies `emission`.
        emission_strength: f32 = 1.0 => min(0.0).requires(&[DRAWN, EMISSIVE]),
        /// A texture that multiplies `emission`.
        emission_texture: Texture => requires(&[MESH, DRAWN, UVS]),
        /// The blend mode. Defaults to `opaque`, or to what the alpha of `color` and `texture` needs.
        blend: Blend => requires(&[SELECTABLE_BLEND]),
        /// The alpha below which a pixel is discarded.
        alpha_cutoff: f32 = Material::ALPHA_CUTOFF => min(0.0).requires(&[MESH, CUTOUT]),
        /// Whether back faces are drawn. Planes, quads, sprites and maps default to true.
        double_sided: bool = false => requires(&[TRIANGLES]),
        /// The draw order among one object's translucent parts. A higher order is drawn later.
        order: i16 = 0 => requires(&[SEVERAL_PARTS, BLENDED]),
        /// Whether a translucent surface writes depth, and so hides what is drawn behind it later. If it is
        /// unset, only the opaque texels do.
        depth_write: bool = false => requires(&[DRAWN, BLENDED, MESH_OR_ADDITIVE, DEPTH_TESTED]),
        /// MToon's keys. Each key replaces the model's separately.
        mtoon: Box<MToon> => requires(&[DRAWN]),
        /// The path of a WGSL file with a custom `vertex`, `surface` or `lighting` function.
        shader: ShaderRef,
        /// Values for the shader's parameters and textures. Each value replaces the shader's default separately.
        params: Params => requires(&[SHADER]),
    }
}

impl Material {
    /// The default of `ramp_bias`.
    pub const RAMP_BIAS: f32 = 0.4;
    /// The default of `alpha_cutoff`.
    pub const ALPHA_CUTOFF: f32 = 0.5;

    /// The light given off, before `emission_texture`, in linear light.
    pub fn emitted(&self) -> glam::Vec3 {
        let unset = if self.emission_texture.is_some() { Color::WHITE } else { Color::BLACK };
        self.emission.unwrap_or(unset).rgb() * self.emission_strength.unwrap_or(1.0)
    }

    /// Sets one of `params`.
    #[must_use]
    pub fn param(mut self, name: impl Into<String>, value: impl Into<Param>) -> Self {
        self.params.get_or_insert_default().0.insert(name.into(), value.into());
        self
    }

    /// Returns every image that it refers to, for loading.
    pub fn images_mut(&mut self) -> impl Iterator<Item = &mut ImageRef> {
        self.list_images().into_iter()
    }

    /// Returns every texture except those in `params`.
    pub fn textures_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        let mtoon_textures = self.mtoon.iter_mut().flat_map(|mtoon| mtoon.textures_mut());
        [&mut self.texture, &mut self.emission_texture].into_iter().flatten().chain(mtoon_textures)
    }
}

keyword! {
    /// The lighting model of a surface.
    pub enum Shading {
        /// Lit through the ramp.
        #[default]
        Toon,
        /// Not shaded by its normals. It still receives shadows.
        Unlit,
        /// VRM's MToon, with the keys in `mtoon`.
        Mtoon,
    }
}

keyword! {
    /// How a surface is blended with what is behind it.
    pub enum Blend {
        /// No blending. The texture's alpha is ignored.
        #[default]
        Opaque,
        /// Opaque where alpha reaches `alpha_cutoff`, and discarded elsewhere.
        Cutout,
        /// Alpha blending.
        Alpha,
        /// Additive blending, as for a glow.
        #[cfg_attr(feature = "serde", serde(alias = "additive"))]
        Add,
        /// Multiplicative blending, as for a stain.
        Multiply,
    }
}

/// An unlit line that lies outside a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
pub struct Outline {
    /// How thick it is.
    pub width: OutlineWidth,
    /// Its colour.
    pub color: Color,
}

/// The thickness of an [`Outline`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone))]
pub enum OutlineWidth {
    /// In the world, whatever the object's scale.
    Metres(f32),
    /// In the picture, at any distance.
    Pixels(f32),
    /// As a share of the picture's height, at any distance.
    Screen(f32),
}

impl OutlineWidth {
    /// The number, without its unit.
    pub fn amount(self) -> f32 {
        let (Self::Metres(amount) | Self::Pixels(amount) | Self::Screen(amount)) = self;
        amount
    }
}

impl Default for Outline {
    fn default() -> Self {
        Self { width: OutlineWidth::Metres(0.02), color: Color::srgb(0x2a, 0x21, 0x33) }
    }
}

impl Outline {
    /// A dark line `width` metres thick.
    pub fn metres(width: f32) -> Self {
        Self { width: OutlineWidth::Metres(width), ..Self::default() }
    }

    /// A dark line `width` pixels thick.
    pub fn pixels(width: f32) -> Self {
        Self { width: OutlineWidth::Pixels(width), ..Self::default() }
    }

    /// A dark line that is this `share` of the picture's height thick.
    pub fn screen(share: f32) -> Self {
        Self { width: OutlineWidth::Screen(share), ..Self::default() }
    }

    /// The same line in another colour.
    #[must_use]
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }
}

settings_table! {
    /// Light that is added where `dot(N, V) < width`.
    pub struct Rim(derive(Copy), prefix = "rim.", short_forms(bool),) {
        /// The added light. It is multiplied by its alpha.
        color: Color = Color::srgba([0xff, 0xf4, 0xe0, 0x48]),
        /// The threshold of `dot(N, V)`. 0 disables the rim, and 1 covers the whole surface.
        width: f32 = 0.35 => range(0.0, 1.0),
    }
}

settings_table! {
    /// Light that is added to a lit surface where `dot(N, H) > 1 − size²`.
    pub struct Highlight(derive(Copy), prefix = "highlight.", short_forms(bool),) {
        /// The added light. It is multiplied by its alpha.
        color: Color = Color::WHITE.with_alpha(0.45),
        /// The highlight's size. 0 disables it, and 1 covers the whole lit side.
        size: f32 = 0.14 => range(0.0, 1.0),
    }
}
