//! The JSON that TexturePacker, Aseprite and compatible packers write.

use crate::json::Entries;
use glam::{DVec2, IVec2, UVec2};
use serde::Deserialize;

/// A whole file, or one item of a Phaser 3 atlas's `textures`.
#[derive(Deserialize)]
pub(super) struct Page {
    pub frames: Option<Entries<Frame>>,
    pub textures: Option<Vec<Page>>,
    /// Phaser 3 names the image here, and the others in `meta`.
    pub image: Option<String>,
    /// PixiJS's animations, each a list of frame names.
    pub animations: Option<Entries<Vec<String>>>,
    pub meta: Option<Meta>,
}

#[derive(Default, Deserialize)]
pub(super) struct Meta {
    pub image: Option<String>,
    /// The JSON files of the other pages of a multipack.
    pub related_multi_packs: Option<Vec<String>>,
    #[serde(rename = "frameTags")]
    pub frame_tags: Option<Vec<FrameTag>>,
    pub layers: Option<Vec<Layer>>,
    pub slices: Option<Vec<Slice>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Frame {
    pub filename: Option<FileName>,
    pub frame: Rectangle,
    pub rotated: Option<bool>,
    pub sprite_source_size: Option<Rectangle>,
    pub source_size: Option<Size>,
    /// Milliseconds.
    pub duration: Option<f32>,
    /// Fractions of `source_size`, from its top left corner. It wins over `pivot`, as in Phaser.
    pub anchor: Option<Point>,
    pub pivot: Option<Point>,
}

/// Some tools write the name of a numbered frame as a number.
#[derive(Deserialize)]
#[serde(untagged, expecting = "`filename` must be a string or a number")]
pub(super) enum FileName {
    Text(String),
    Number(f64),
}

impl From<FileName> for String {
    fn from(name: FileName) -> Self {
        match name {
            FileName::Text(text) => text,
            FileName::Number(number) => number.to_string(),
        }
    }
}

/// A count of pixels or frames, which may be written with a decimal point.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Count(pub u32);

impl TryFrom<f64> for Count {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        if (0.0..=f64::from(u32::MAX)).contains(&number) {
            Ok(Self(number.round() as u32))
        } else {
            Err(format!("a size or a frame index must be from 0 to {}, got {number}", u32::MAX))
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

impl From<Point> for IVec2 {
    fn from(point: Point) -> Self {
        DVec2::new(point.x, point.y).round().as_ivec2()
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Size {
    w: Count,
    h: Count,
}

impl From<Size> for UVec2 {
    fn from(size: Size) -> Self {
        Self::new(size.w.0, size.h.0)
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Rectangle {
    x: f64,
    y: f64,
    w: Count,
    h: Count,
}

impl Rectangle {
    pub fn corner(self) -> IVec2 {
        Point { x: self.x, y: self.y }.into()
    }

    pub fn size(self) -> UVec2 {
        Size { w: self.w, h: self.h }.into()
    }
}

/// An Aseprite tag. `from` and `to` count the frames of its own sprite, not those of the sheet.
#[derive(Deserialize)]
pub(super) struct FrameTag {
    pub name: String,
    pub from: Count,
    pub to: Count,
    pub direction: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Layer {
    pub name: String,
    pub blend_mode: Option<String>,
    pub cels: Option<Vec<Cel>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Cel {
    pub frame: Count,
    pub z_index: Option<f64>,
}

#[derive(Deserialize)]
pub(super) struct Slice {
    name: String,
    data: Option<String>,
    /// Aseprite leaves it out for a slice that has no key.
    keys: Option<Vec<SliceKey>>,
}

#[derive(Deserialize)]
struct SliceKey {
    frame: Count,
    bounds: Rectangle,
    center: Option<Rectangle>,
    pivot: Option<Point>,
}

impl From<Slice> for kagee_data::Slice {
    fn from(slice: Slice) -> Self {
        let convert_key = |key: SliceKey| kagee_data::SliceKey {
            frame: key.frame.0 as usize,
            corner: key.bounds.corner(),
            size: key.bounds.size(),
            centre: key.center.map(|centre| (centre.corner(), centre.size())),
            pivot: key.pivot.map(IVec2::from),
        };
        let keys = slice.keys.into_iter().flatten().map(convert_key).collect();
        Self { name: slice.name, data: slice.data.unwrap_or_default(), keys }
    }
}
