//! An image cut into frames by a grid, for art that comes with no description of its own.

use crate::frame_name::FrameIndex;
use crate::{Error, Frame, Image, Sprite, Tag, error::require};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::UVec2;
use std::{collections::BTreeMap, sync::Arc};

/// How to cut an image into frames, and the animations that play them. Frames count from 0, along each row from
/// the top left. With only `fps` and `tags`, it also applies to a sprite that has its own frames.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(default, deny_unknown_fields))]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Sheet {
    /// A frame's width and height in pixels. With none, the whole area is one frame.
    #[cfg_attr(feature = "schema", schemars(with = "Option<[u32; 2]>"))]
    pub size: Option<UVec2>,
    /// The left, top, width and height of the part of the image that is cut. With none, all of it.
    pub area: Option<[u32; 4]>,
    /// Pixels between frames.
    pub spacing: u32,
    /// Frames a second. At the default, frames that have their own durations keep them.
    pub fps: f32,
    /// The animations, by name.
    pub tags: BTreeMap<String, SheetTag>,
}

/// An animation in a [`Sheet`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(untagged, deny_unknown_fields))]
pub enum SheetTag {
    /// These frames, at the sheet's rate.
    Frames(Vec<usize>),
    /// Frames at a rate of their own.
    Timed {
        /// In the order shown.
        frames: Vec<usize>,
        /// Frames a second. With none, the sheet's.
        fps: Option<f32>,
    },
    /// The frames of an atlas with these names, at the sheet's rate. `*` in a name is any text.
    Names(Vec<String>),
    /// Named frames at a rate of their own.
    TimedNames {
        /// In the order shown. `*` in a name is any text.
        frames: Vec<String>,
        /// Frames a second. With none, the sheet's.
        fps: Option<f32>,
    },
}

impl Default for Sheet {
    fn default() -> Self {
        Self { size: None, area: None, spacing: 0, fps: Self::DEFAULT_FPS, tags: BTreeMap::new() }
    }
}

impl Sheet {
    const DEFAULT_FPS: f32 = 10.0;

    /// Cuts a sprite that is one whole image. With no `size`, `area` or `spacing`, it adds `fps` and `tags`
    /// to any sprite's own frames; a tag replaces the sprite's tag of the same name.
    pub fn cut_sprite(&self, sprite: &Sprite) -> Result<Sprite, Error> {
        let has_grid = self.size.is_some() || self.area.is_some() || self.spacing > 0;
        match &sprite.frames[..] {
            [_, ..] if !has_grid => self.add_animations(sprite.clone()),
            [only] if only.size == only.whole && only.size.x == only.image.width() => {
                self.cut(only.image.clone())
            }
            _ => Err(Error::invalid_key(
                "sheet",
                "on a plain image, or have only `fps` and `tags`, as this sprite has its own frames",
            )),
        }
    }

    /// Cuts `image`. What is left over at the right and the bottom is in no frame.
    pub fn cut(&self, image: impl Into<Arc<Image>>) -> Result<Sprite, Error> {
        let image = image.into();
        let [left, top, width, height] = self.area.unwrap_or([0, 0, image.width(), image.height()]);
        let (corner, area) = (UVec2::new(left, top), UVec2::new(width, height));
        let inside = Frame::new(image.clone(), corner, area).check().is_ok();
        require(inside, "sheet.area", "a left, top, width and height that lie inside the image")?;
        let size = self.size.unwrap_or(area);
        let fits = size.min_element() >= 1 && size.cmple(area).all();
        require(fits, "sheet.size", "a frame's width and height in pixels, no larger than the image")?;
        let step = size.saturating_add(UVec2::splat(self.spacing));
        let grid = (area - size) / step + 1;
        let few = grid.as_u64vec2().element_product() <= Sprite::MAX_FRAMES as u64;
        require(few, "sheet.size", "large enough to give 65,536 frames or fewer")?;
        let frame = |index: u32| {
            Frame::new(image.clone(), corner + UVec2::new(index % grid.x, index / grid.x) * step, size)
        };
        self.add_animations(Sprite {
            frames: (0..grid.element_product()).map(frame).collect(),
            ..Sprite::default()
        })
    }

    fn add_animations(&self, mut sprite: Sprite) -> Result<Sprite, Error> {
        require(self.fps.is_finite() && self.fps > 0.0, "sheet.fps", "a number above 0")?;
        if self.fps != Self::DEFAULT_FPS {
            sprite.frames.iter_mut().for_each(|frame| frame.duration = self.fps.recip());
        }
        let (name_index, mut tags, mut frame_count) = (FrameIndex::new(&sprite.frame_names), Vec::new(), 0);
        for (name, definition) in &self.tags {
            let (frames, fps) = match definition {
                SheetTag::Frames(frames) => (frames.clone(), None),
                SheetTag::Timed { frames, fps } => (frames.clone(), *fps),
                SheetTag::Names(frames) => (name_index.find_all(frames)?, None),
                SheetTag::TimedNames { frames, fps } => (name_index.find_all(frames)?, *fps),
            };
            frame_count += frames.len();
            require(
                frame_count <= Sprite::MAX_TAGGED_FRAMES,
                "sheet.tags",
                "4,194,304 frames or fewer in total",
            )?;
            let tag = Tag { name: name.clone(), frames, fps };
            tag.check(sprite.frames.len())?;
            tags.push(tag);
        }
        sprite.tags.retain(|tag| !self.tags.contains_key(&tag.name));
        sprite.tags.append(&mut tags);
        Ok(sprite)
    }
}

impl Sprite {
    /// `image`, cut into frames of `size` pixels. [`Sheet`] has more options.
    pub fn grid(image: impl Into<Arc<Image>>, size: impl Into<UVec2>) -> Result<Self, Error> {
        Sheet { size: Some(size.into()), ..Sheet::default() }.cut(image)
    }

    /// Adds an animation that shows `frames` at `fps` frames a second.
    pub fn tag(
        mut self,
        name: &str,
        frames: impl IntoIterator<Item = usize>,
        fps: f32,
    ) -> Result<Self, Error> {
        let tag = Tag { name: name.to_owned(), frames: frames.into_iter().collect(), fps: Some(fps) };
        tag.check(self.frames.len())?;
        self.tags.push(tag);
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn image() -> Image {
        Image::from_fn(40, 20, |_, _| [255; 4])
    }

    #[test]
    fn frames_run_along_rows_inside_the_area_with_their_spacing() {
        let sheet =
            Sheet { size: Some([8, 6].into()), area: Some([2, 1, 30, 14]), spacing: 2, ..Sheet::default() };
        let corners: Vec<_> =
            sheet.cut(image()).unwrap().frames.iter().map(|f| f.corner.to_array()).collect();
        assert_eq!(corners, [[2, 1], [12, 1], [22, 1], [2, 9], [12, 9], [22, 9]]);
    }

    #[test]
    fn a_tag_has_its_own_rate_and_the_last_clip_plays_everything() {
        let sprite = Sprite::grid(image(), [10, 10]).unwrap().tag("walk", 2..5, 4.0).unwrap();
        let model = sprite.into_model().unwrap();
        let clips: Vec<_> = model.clips.iter().map(|clip| (clip.name.as_str(), clip.duration)).collect();
        assert_eq!(clips, [("walk", 0.75), (Sprite::EVERY_FRAME, 0.8)]);
    }

    #[test]
    fn a_sheet_that_does_not_fit_says_why() {
        let message = |sprite: Result<Sprite, Error>| sprite.unwrap_err().to_string();
        assert!(message(Sprite::grid(image(), [0, 8])).contains("sheet.size"));
        assert!(message(Sprite::grid(image(), [8, 21])).contains("sheet.size"));
        assert!(
            message(Sheet { area: Some([u32::MAX, 0, 2, 2]), ..Sheet::default() }.cut(image()))
                .contains("area")
        );
        let walk = Sprite::grid(image(), [20, 20]).unwrap().tag("walk", [1, 2], 8.0);
        assert_eq!(message(walk), "the tag \"walk\" shows frame 2, but the frames run from 0 to 1");
    }
}
