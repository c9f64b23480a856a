//! A face's expressions: what each one sets, at a weight of 1.

use crate::animation::Pose;
use crate::{Color, Model};
use glam::{Affine2, Mat2, Vec2, Vec4};

/// A smile, a blink or a mouth shape.
///
/// VRM 1.0's names have a meaning: `blink`, `blinkLeft` and `blinkRight` close the eyes; `lookUp`,
/// `lookDown`, `lookLeft` and `lookRight` turn them; `aa`, `ih`, `ou`, `ee` and `oh` are visemes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expression {
    /// Its name.
    pub name: String,
    /// The morph targets that it blends in.
    pub morphs: Vec<MorphBind>,
    /// The colours that it changes.
    pub colors: Vec<ColorBind>,
    /// The textures that it slides.
    pub uvs: Vec<UvBind>,
    /// Whether it is all on above a weight of 0.5, and otherwise off.
    pub binary: bool,
    /// What it does to blinks.
    pub override_blink: Override,
    /// What it does to the expressions that turn the eyes.
    pub override_look: Override,
    /// What it does to visemes.
    pub override_mouth: Override,
    /// A node by which clips play it: the x of its translation is the weight.
    pub driver: Option<usize>,
}

/// A morph target in an [`Expression`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MorphBind {
    /// The node whose mesh has it.
    pub node: usize,
    /// Its index in that mesh.
    pub target: usize,
    /// Its weight.
    pub weight: f32,
}

/// A colour in an [`Expression`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColorBind {
    /// An index into the avatar's `materials`.
    pub material: usize,
    /// Which of its colours.
    pub key: ColorKey,
    /// What that becomes. Only the albedo has an alpha.
    pub color: Color,
}

/// One of a material's colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorKey {
    /// `color`.
    Albedo,
    /// `emission`.
    Emission,
    /// `mtoon.shade_color`.
    Shade,
    /// `mtoon.matcap_color`.
    Matcap,
    /// `mtoon.rim_color`.
    Rim,
    /// `outline.color`.
    Outline,
}

impl ColorKey {
    /// Every key, in the order of [`MaterialShift::colors`].
    pub const ALL: [Self; 6] =
        [Self::Albedo, Self::Emission, Self::Shade, Self::Matcap, Self::Rim, Self::Outline];
}

/// Where an [`Expression`] puts a material's textures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvBind {
    /// An index into the avatar's `materials`.
    pub material: usize,
    /// What multiplies the UVs.
    pub scale: Vec2,
    /// What is then added to them.
    pub offset: Vec2,
}

/// How an expression keeps others from spoiling it, as a blink would spoil eyes that are already shut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Override {
    /// It leaves them alone.
    #[default]
    None,
    /// At any weight, it turns them off.
    Block,
    /// It turns them down by its weight.
    Blend,
}

impl Override {
    /// How far an expression of this weight turns the others down.
    pub(crate) fn amount(self, weight: f32) -> f32 {
        match self {
            Self::None => 0.0,
            Self::Block => f32::from(weight > 0.0),
            Self::Blend => weight,
        }
    }
}

impl Expression {
    /// Whether it changes nothing. Exporters list every preset, used or not.
    pub fn is_empty(&self) -> bool {
        self.morphs.is_empty() && self.colors.is_empty() && self.uvs.is_empty()
    }

    pub(super) fn fits(&self, model: &Model) -> bool {
        let targets = |node| model.nodes.get(node).map_or(0, Pose::weight_count);
        let materials = model.avatar.materials.len();
        self.morphs.iter().all(|bind| bind.target < targets(bind.node) && bind.weight.is_finite())
            && self.colors.iter().all(|bind| bind.material < materials && bind.color.0.is_finite())
            && (self.uvs.iter())
                .all(|bind| bind.material < materials && bind.scale.is_finite() && bind.offset.is_finite())
    }
}

/// What expressions and clips are doing to one material. Each value becomes `own × kept + added`, so the
/// shift holds whatever a scene has made of the material's own values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaterialShift {
    /// `kept` and `added` for each [`ColorKey`], in order.
    pub colors: [(f32, Vec4); 6],
    /// The same, for each element of each texture's `image_from_uv`.
    pub uv: (f32, Affine2),
}

impl Default for MaterialShift {
    fn default() -> Self {
        Self { colors: [(1.0, Vec4::ZERO); 6], uv: (1.0, Affine2::ZERO) }
    }
}

impl MaterialShift {
    /// What becomes of one of the material's colours.
    pub fn color(&self, key: ColorKey, own: Color) -> Color {
        let (kept, added) = self.colors[key as usize];
        Color(own.0 * kept + added)
    }

    /// What becomes of a texture's `image_from_uv`.
    pub fn image_from_uv(&self, own: Affine2) -> Affine2 {
        let (kept, added) = self.uv;
        add_scaled(added, own, kept)
    }

    pub(crate) fn add_color(&mut self, bind: &ColorBind, weight: f32) {
        let (kept, added) = &mut self.colors[bind.key as usize];
        (*kept, *added) = (*kept - weight, *added + bind.color.0 * weight);
    }

    pub(crate) fn add_uv(&mut self, bind: &UvBind, weight: f32) {
        let target = Affine2::from_mat2_translation(Mat2::from_diagonal(bind.scale), bind.offset);
        self.uv = (self.uv.0 - weight, add_scaled(self.uv.1, target, weight));
    }

    /// Adds `delta` to the material's own colour, which expressions then blend away from.
    pub(super) fn offset_base_color(&mut self, key: ColorKey, delta: Vec4) {
        let (kept, added) = &mut self.colors[key as usize];
        *added += delta * *kept;
    }

    /// Adds `delta` to each texture's own transform, which expressions then blend away from.
    pub(super) fn offset_base_uv_transform(&mut self, delta: Affine2) {
        self.uv.1 = add_scaled(self.uv.1, delta, self.uv.0);
    }
}

/// `base + term × factor`, element by element.
fn add_scaled(base: Affine2, term: Affine2, factor: f32) -> Affine2 {
    Affine2::from_mat2_translation(
        base.matrix2 + term.matrix2 * factor,
        base.translation + term.translation * factor,
    )
}
