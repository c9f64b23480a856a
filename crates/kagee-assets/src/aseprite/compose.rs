//! Flattens each frame's visible layers into one picture, and trims its clear border.

use super::blend::blend;
use super::bytes::{Result, damaged};
use super::document::{Cel, Document, FrameData, Layer};
use crate::notices::Notices;
use crate::tags::TagList;
use glam::{IVec2, UVec2};
use kagee_data::{Frame, Image, SliceKey, Sprite};
use std::collections::HashMap;

/// The most pixels that may be blended for one sprite. Linked cels make this no function of its size.
const MAX_BLENDS: u64 = 1 << 31;

type Canvas = Vec<[u8; 4]>;

/// What is drawn into each group, or into the frame itself: layers, each with its cel's lift.
type Stacks = HashMap<Option<usize>, Vec<(usize, i32)>>;

pub(super) fn flatten(document: Document, notices: &Notices) -> Result<Sprite> {
    let stacks: Vec<_> = document.frames.iter().map(|frame| stacks(&document, frame)).collect();
    let pictures: usize = stacks.iter().flat_map(Stacks::values).map(Vec::len).sum();
    if (pictures as u64).saturating_mul(document.size.as_u64vec2().element_product()) > MAX_BLENDS {
        return Err(format!("its {pictures} cels are too many to flatten at that size; merge some layers"));
    }
    // A group that is blended by itself has a canvas of its own, within its parent's.
    let nesting =
        |layer: &Layer| std::iter::successors(layer.group, |&group| document.layers[group].group).count();
    let canvases = document.layers.iter().map(nesting).max().unwrap_or(0);
    if canvases as u64 * document.size.as_u64vec2().element_product() > crate::MAX_IMAGE_PIXELS {
        return Err("its groups are nested too deeply to flatten at that size; merge some".to_owned());
    }
    let frame = |(index, (frame, stacks)): (usize, (&FrameData, &Stacks))| {
        let canvas = draw(&document, frame, stacks, None)
            .map_err(|problem| format!("frame {}: {problem}", index + 1))?;
        let trimmed = stretch_frame(trim_canvas(&canvas, document.size), document.pixel_ratio);
        Ok(Frame { duration: f32::from(frame.milliseconds) / 1000.0, ..trimmed })
    };
    let frames: Vec<_> = document.frames.iter().zip(&stacks).enumerate().map(frame).collect::<Result<_>>()?;
    let mut tags = TagList::default();
    for range in &document.tag_ranges {
        tags.add(range.name.clone(), range.order_frames(range.clamp_range(frames.len(), notices)))?;
    }
    let mut slices = document.slices;
    for key in slices.iter_mut().flat_map(|slice| &mut slice.keys) {
        stretch_slice_key(key, document.pixel_ratio);
    }
    Ok(Sprite { frames, tags: tags.into_tags(), slices, ..Sprite::default() })
}

/// Repeats each pixel `pixel_ratio` times along each axis, so that the texels of a sprite are always square.
fn stretch_frame(frame: Frame, pixel_ratio: UVec2) -> Frame {
    if pixel_ratio == UVec2::ONE {
        return frame;
    }
    let size = frame.size * pixel_ratio;
    let image =
        Image::from_fn(size.x, size.y, |x, y| frame.image.pixel(x / pixel_ratio.x, y / pixel_ratio.y));
    Frame {
        offset: frame.offset * pixel_ratio.as_ivec2(),
        whole: frame.whole * pixel_ratio,
        ..Frame::whole(image.into())
    }
}

fn stretch_slice_key(key: &mut SliceKey, pixel_ratio: UVec2) {
    let stretch_point = |point: IVec2| point.saturating_mul(pixel_ratio.as_ivec2());
    key.corner = stretch_point(key.corner);
    key.size = key.size.saturating_mul(pixel_ratio);
    key.centre = key.centre.map(|(corner, size)| (stretch_point(corner), size.saturating_mul(pixel_ratio)));
    key.pivot = key.pivot.map(stretch_point);
}

fn stacks(document: &Document, frame: &FrameData) -> Stacks {
    let mut stacks = Stacks::new();
    for (&layer, &(_, lift)) in &frame.cels {
        let mut entry = Some((layer, lift));
        // A group joins the stack around it when it gets its first member.
        while let Some((layer, lift)) = entry {
            let group = document.layers[layer].group;
            let stack = stacks.entry(group).or_default();
            stack.push((layer, lift));
            entry = group.filter(|_| stack.len() == 1).map(|group| (group, 0));
        }
    }
    for stack in stacks.values_mut() {
        // Aseprite draws the background layer in a pass of its own, so no z-index moves a cel beneath it.
        stack.sort_by_key(|&(index, z_index)| {
            let layer = &document.layers[index];
            (!layer.background, layer.stack_index.saturating_add(z_index), z_index)
        });
    }
    stacks
}

fn draw(document: &Document, frame: &FrameData, stacks: &Stacks, group: Option<usize>) -> Result<Canvas> {
    let mut canvas = vec![[0; 4]; document.size.element_product() as usize];
    for &(index, _) in stacks.get(&group).into_iter().flatten() {
        let layer = &document.layers[index];
        match frame.cels.get(&index) {
            Some((cel, _)) => draw_cel(document, frame, layer, cel, &mut canvas)?,
            None => {
                for (under, over) in canvas.iter_mut().zip(draw(document, frame, stacks, Some(index))?) {
                    *under = blend(layer.mode, *under, over, layer.opacity);
                }
            }
        }
    }
    Ok(canvas)
}

fn draw_cel(
    document: &Document,
    frame: &FrameData,
    layer: &Layer,
    cel: &Cel,
    canvas: &mut Canvas,
) -> Result<()> {
    let missing = || damaged("a tilemap's tileset is not in the file");
    let tileset = cel.masks.map(|_| document.tilesets.get(&layer.tileset).ok_or_else(missing)).transpose()?;
    let (source, across) = (tileset.unwrap_or(&cel.pixels).bytes()?, cel.pixels.size.x as usize);
    let cells = cel.pixels.bytes()?.as_chunks().0;
    let tile = tileset.map_or(UVec2::ONE, |tileset| tileset.size);
    // The index in `source` of the pixel at a place in the cel.
    let locate = |at: UVec2| {
        let Some([index, flip_x, flip_y, diagonal]) = cel.masks else {
            return Some(at.y as usize * across + at.x as usize);
        };
        let (cell, inside) = (at / tile, at % tile);
        let bits = u32::from_le_bytes(cells[cell.y as usize * across + cell.x as usize]);
        let inside =
            UVec2::select([bits & flip_x != 0, bits & flip_y != 0].into(), tile - 1 - inside, inside);
        let inside = if bits & diagonal == 0 { inside } else { UVec2::new(inside.y, inside.x) };
        let (tile, inside) = (tile.as_u64vec2(), inside.as_u64vec2());
        let row = u64::from(bits & index) * tile.y + inside.y;
        usize::try_from(row * tile.x + inside.x).ok().filter(|_| inside.cmplt(tile).all())
    };
    let opacity = super::blend::scale(layer.opacity.into(), cel.opacity.into()) as u8;
    let end =
        (cel.corner.as_i64vec2() + (cel.pixels.size * tile).as_i64vec2()).min(document.size.as_i64vec2());
    for y in cel.corner.y.max(0)..end.y as i32 {
        for x in cel.corner.x.max(0)..end.x as i32 {
            let start = locate((IVec2::new(x, y) - cel.corner).as_uvec2())
                .map(|at| at.saturating_mul(document.depth));
            let over = match start.and_then(|start| source.get(start..)?.get(..document.depth)) {
                Some(&[r, g, b, a]) => [r, g, b, a],
                Some(&[grey, a]) => [grey, grey, grey, a],
                Some(&[index]) if index != document.clear_index || layer.background => {
                    frame.palette[index as usize]
                }
                _ => continue,
            };
            let under = &mut canvas[y as usize * document.size.x as usize + x as usize];
            *under = blend(layer.mode, *under, over, opacity);
        }
    }
    Ok(())
}

/// The frame that `canvas` of size `whole` holds, without its transparent border.
pub(crate) fn trim_canvas(canvas: &[[u8; 4]], whole: UVec2) -> Frame {
    let drawn = canvas.iter().zip(0..).filter(|(pixel, _)| pixel[3] > 0);
    let places = drawn.map(|(_, index)| [UVec2::new(index % whole.x, index / whole.x); 2]);
    let [first, last] = places.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
    let size = last - first + 1;
    let image =
        Image::from_fn(size.x, size.y, |x, y| canvas[((first.y + y) * whole.x + first.x + x) as usize]);
    Frame { offset: first.as_ivec2(), whole, ..Frame::whole(image.into()) }
}
