//! One frame of an atlas: its rectangle, rotation, trimming and pivot.

use super::json;
use crate::MAX_IMAGE_SIDE;
use glam::{IVec2, UVec2, Vec2};
use kagee_data::{Frame, Image};
use std::sync::Arc;

/// A frame of `whole` pixels that draws nothing.
pub(super) fn make_blank_frame(whole: UVec2) -> Frame {
    static BLANK: std::sync::LazyLock<Arc<Image>> =
        std::sync::LazyLock::new(|| Image::from_fn(1, 1, |_, _| [0; 4]).into());
    Frame { whole, ..Frame::whole(BLANK.clone()) }
}

/// The frame that `json` describes in `sheet`.
pub(super) fn cut_frame(sheet: &Arc<Image>, json: &json::Frame) -> Result<Frame, String> {
    let mut frame = cut_rectangle(sheet, json)?;
    // Aseprite's inner padding makes the stored rectangle larger than the part of the frame that it holds.
    let trimmed = json.sprite_source_size.filter(|trimmed| trimmed.size().min_element() > 0);
    let padding = trimmed.map_or(UVec2::ZERO, |trimmed| frame.size.saturating_sub(trimmed.size()) / 2);
    frame.corner += padding;
    frame.size -= 2 * padding;
    frame.whole = json.source_size.map_or(frame.size, UVec2::from).max(UVec2::ONE);
    // With "Split Grid", Aseprite writes a cell's position on the canvas as the offset of an untrimmed frame.
    let is_untrimmed = json.source_size.is_some() && frame.size == frame.whole;
    frame.offset = trimmed.filter(|_| !is_untrimmed).map_or(IVec2::ZERO, json::Rectangle::corner);
    if frame.whole.max(UVec2::from(frame.offset.to_array().map(i32::unsigned_abs))).max_element()
        > MAX_IMAGE_SIDE
    {
        return Err(format!(
            "`sourceSize` {} and the offset {} in `spriteSourceSize` must be within {MAX_IMAGE_SIDE} pixels",
            frame.whole, frame.offset
        ));
    }
    frame.duration = json.duration.map_or(frame.duration, |milliseconds| milliseconds / 1000.0);
    frame.pivot = json.anchor.or(json.pivot).map(|pivot| Vec2::new(pivot.x as f32, 1.0 - pivot.y as f32));
    frame.check().map_err(|error| error.to_string())?;
    Ok(frame)
}

/// The pixels of `json.frame`, upright.
fn cut_rectangle(sheet: &Arc<Image>, json: &json::Frame) -> Result<Frame, String> {
    let (corner, size, is_rotated) =
        (json.frame.corner().as_uvec2(), json.frame.size(), json.rotated == Some(true));
    let stored_size = if is_rotated { UVec2::new(size.y, size.x) } else { size };
    let stored = Frame::new(sheet.clone(), corner, stored_size);
    if json.frame.corner().min_element() < 0 || stored.check().is_err() {
        return Err(format!(
            "`frame` must be inside its sheet ({} × {}), but has size {stored_size} at {}",
            sheet.width(),
            sheet.height(),
            json.frame.corner()
        ));
    }
    Ok(if size.min_element() == 0 {
        make_blank_frame(UVec2::ONE)
    } else if is_rotated {
        // Packers rotate a frame clockwise, which takes its left edge to the top.
        let get_pixel = |x, y| sheet.pixel(corner.x + size.y - 1 - y, corner.y + x);
        Frame::whole(Image::from_fn(size.x, size.y, get_pixel).into())
    } else {
        stored
    })
}
