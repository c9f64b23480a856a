//! Computes which texels a Bevy `Sprite` shows, and the object settings that position them.
//!
//! Every sprite becomes a quad whose pivot is on its vertical centre line, translated and scaled to match its anchor
//! and size. Sprites that differ only in those therefore share a model, and each sorts by its base.

use super::slices::SliceMapping;
use crate::components::color::convert_color;
use bevy::prelude::*;
use bevy::sprite::{Anchor, SpriteAlphaMode};
use kagee::{Filter, Object};

/// How the frames of a sprite's model are taken from its image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum FrameSource {
    /// One frame for each cell of the layout, so that an animation changes only the frame index.
    Atlas(AssetId<TextureAtlasLayout>),
    Region(URect),
    Sliced(URect, SliceMapping),
}

/// The texels of a sprite, and the rectangle of its entity's XY plane in which they are drawn.
pub(super) struct SpriteLayout {
    pub frame_source: FrameSource,
    /// Texels with at least this alpha become opaque, and the others transparent. `None` keeps their alpha.
    pub alpha_threshold: Option<u16>,
    frame_index: u32,
    bottom_left: Vec2,
    size: Vec2,
}

/// Rounds `rect` to whole texels inside an image of `image_size`. The result has at least one texel.
pub(super) fn clamp_to_texels(rect: Rect, image_size: UVec2) -> URect {
    let min = rect.min.round().as_uvec2().min(image_size - 1);
    URect { min, max: rect.max.round().as_uvec2().clamp(min + 1, image_size) }
}

impl SpriteLayout {
    /// `atlas_layout` is that of the sprite's `texture_atlas`, if it has loaded.
    pub fn new(
        sprite: &Sprite,
        anchor: Anchor,
        image_size: UVec2,
        atlas_layout: Option<&TextureAtlasLayout>,
    ) -> Self {
        // As in Bevy, an index past the end selects the last cell.
        let cell = sprite.texture_atlas.as_ref().zip(atlas_layout).and_then(|(atlas, layout)| {
            let index = atlas.index.min(layout.textures.len().checked_sub(1)?);
            Some((atlas.layout.id(), index as u32, layout.textures[index].as_rect()))
        });
        let bounds = cell.map_or(Rect::from_corners(Vec2::ZERO, image_size.as_vec2()), |(.., rect)| rect);
        let source = sprite.rect.map_or(bounds, |rect| rect.translate(bounds.min));
        let size = sprite.custom_size.unwrap_or(source.size());
        let quad = match sprite.image_mode.scale() {
            Some(mode) => ScaledQuad::new(mode, source, size),
            None => ScaledQuad { source, size, offset: Vec2::ZERO },
        };

        let tint_alpha = sprite.color.alpha();
        let alpha_threshold = match sprite.alpha_mode {
            SpriteAlphaMode::Blend => None,
            SpriteAlphaMode::Opaque => Some(0),
            // The cutoff applies to the product of the texel's alpha and the tint's. 256 rejects every texel.
            SpriteAlphaMode::Mask(cutoff) => {
                Some(((cutoff / tint_alpha.max(0.0) * 255.0).ceil() as u16).min(256))
            }
        };
        // Each threshold copies its frames, so a masked sprite that fades does not use the whole atlas.
        let is_dissolving = matches!(sprite.alpha_mode, SpriteAlphaMode::Mask(_)) && tint_alpha != 1.0;
        let texels = clamp_to_texels(quad.source, image_size);
        let (frame_source, frame_index) = match (SliceMapping::from_sprite(sprite, source.size()), cell) {
            (Some(mapping), _) => (FrameSource::Sliced(texels, mapping), 0),
            (None, Some((layout, index, rect))) if rect == quad.source && !is_dissolving => {
                (FrameSource::Atlas(layout), index)
            }
            (None, _) => (FrameSource::Region(texels), 0),
        };
        let bottom_left = quad.offset - quad.size * (anchor.0 + 0.5);
        Self { frame_source, alpha_threshold, frame_index, bottom_left, size: quad.size }
    }

    /// `model` is the sprite model that was built for this layout.
    pub fn compute_settings(
        &self,
        sprite: &Sprite,
        anchor: Anchor,
        model: &kagee::Sprite,
        filter: Filter,
    ) -> SpriteSettings {
        // An anchor below the centre marks the base. With any other, the base is the bottom edge.
        let base = Vec2::new(0.5, if anchor.y < 0.0 { anchor.y + 0.5 } else { 0.0 });
        let color = convert_color(sprite.color);
        SpriteSettings {
            position: (self.bottom_left + base * self.size).extend(0.0),
            scale: (self.size / model.frames[self.frame_index as usize].size.as_vec2()).extend(1.0),
            // Bevy flips an image within its rectangle, and kagee flips it about its pivot.
            pivot: if sprite.flip_y { base.with_y(1.0 - base.y) } else { base },
            color: if self.alpha_threshold.is_some() { color.with_alpha(1.0) } else { color },
            filter,
            frame_index: self.frame_index,
            flip: [sprite.flip_x, sprite.flip_y],
        }
    }
}

/// A source rectangle and the quad that shows it, after aspect-preserving scaling.
struct ScaledQuad {
    source: Rect,
    size: Vec2,
    /// The translation of the quad, before the anchor applies.
    offset: Vec2,
}

impl ScaledQuad {
    fn new(mode: SpriteScalingMode, source: Rect, size: Vec2) -> Self {
        let scale = size / source.size();
        // `alignment` is 0 for the top left and 1 for the bottom right.
        let fill_bounds = |alignment: f32| {
            let cropped_size = size / scale.max_element();
            let min = source.min + (source.size() - cropped_size) * alignment;
            Self { source: Rect { min, max: min + cropped_size }, size, offset: Vec2::ZERO }
        };
        let fit_bounds = |alignment: f32| {
            let fitted_size = source.size() * scale.min_element();
            Self {
                source,
                size: fitted_size,
                offset: (size - fitted_size) * Vec2::new(1.0, -1.0) * (alignment - 0.5),
            }
        };
        match mode {
            SpriteScalingMode::FillStart => fill_bounds(0.0),
            SpriteScalingMode::FillCenter => fill_bounds(0.5),
            SpriteScalingMode::FillEnd => fill_bounds(1.0),
            SpriteScalingMode::FitStart => fit_bounds(0.0),
            SpriteScalingMode::FitCenter => fit_bounds(0.5),
            SpriteScalingMode::FitEnd => fit_bounds(1.0),
        }
    }
}

/// The object keys that a `Sprite` determines.
pub(super) struct SpriteSettings {
    position: Vec3,
    scale: Vec3,
    pivot: Vec2,
    color: kagee::Color,
    filter: Filter,
    pub frame_index: u32,
    pub flip: [bool; 2],
}

impl SpriteSettings {
    pub fn apply_to(&self, object: &mut Object) {
        object.position = Some(self.position);
        object.scale = Some(self.scale.into());
        object.pivot = Some(self.pivot);
        object.color = Some(self.color);
        object.filter = Some(self.filter);
        object.pixels_per_unit = Some(1.0);
        object.frame = Some(self.frame_index);
        [object.flip_x, object.flip_y] = self.flip.map(Some);
    }

    pub fn matches_except_frame_and_flip(&self, object: &Object) -> bool {
        object.position == Some(self.position)
            && object.scale == Some(self.scale.into())
            && object.pivot == Some(self.pivot)
            && object.color == Some(self.color)
            && object.filter == Some(self.filter)
    }
}
