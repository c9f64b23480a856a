//! Merges the layers of a sheet that Aseprite exported with "Split Layers" back into whole frames.

use super::aseprite_tags::Samples;
use super::json::Meta;
use crate::MAX_IMAGE_PIXELS;
use crate::aseprite::{blend, find_blend_mode, trim_canvas};
use glam::UVec2;
use kagee_data::{Frame, Sprite};
use std::collections::{BTreeMap, HashMap};

pub(super) struct Compositor<'a> {
    /// Each listed layer's index, groups included, and its blend mode.
    layers: HashMap<&'a str, (usize, u16)>,
    /// By layer name and frame number.
    z_indices: HashMap<(&'a str, usize), i32>,
    pixel_count: u64,
}

impl<'a> Compositor<'a> {
    pub fn new(meta: &'a Meta) -> Self {
        let (mut layers, mut z_indices) = (HashMap::new(), HashMap::new());
        for (index, layer) in meta.layers.iter().flatten().enumerate() {
            let name = layer.name.as_str();
            layers.insert(name, (index, find_blend_mode(layer.blend_mode.as_deref().unwrap_or_default())));
            let cels = layer.cels.iter().flatten();
            z_indices
                .extend(cels.filter_map(|cel| Some(((name, cel.frame.0 as usize), cel.z_index? as i32))));
        }
        Self { layers, z_indices, pixel_count: 0 }
    }

    /// Appends a merged frame to `sprite` for each frame number in `layers`, and returns their indices.
    /// `first_number` is the sprite's frame that number 0 stands for.
    pub fn merge_layers(
        &mut self,
        sprite: &mut Sprite,
        layers: &[(Option<&str>, Samples)],
        first_number: usize,
    ) -> Result<Samples, String> {
        let mut stacks: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        for (position, (name, samples)) in layers.iter().enumerate() {
            let name = name.unwrap_or_default();
            let (layer_index, blend_mode) = self.layers.get(name).copied().unwrap_or((position, 0));
            for (&number, &frame_index) in samples {
                let z_index =
                    self.z_indices.get(&(name, first_number.saturating_add(number))).copied().unwrap_or(0);
                let sort_key = (layer_index as i64 + i64::from(z_index), z_index);
                stacks.entry(number).or_default().push((sort_key, frame_index, blend_mode));
            }
        }
        let merge_stack = |(number, mut stack): (usize, Vec<(_, usize, u16)>)| {
            stack.sort_unstable();
            let Frame { whole, duration, .. } = sprite.frames[stack[0].1];
            self.pixel_count += whole.as_u64vec2().element_product();
            if self.pixel_count > MAX_IMAGE_PIXELS {
                return Err(format!("its layers merge into more than {MAX_IMAGE_PIXELS} pixels; split it"));
            }
            let mut canvas = vec![[0; 4]; whole.element_product() as usize];
            for &(_, frame_index, blend_mode) in &stack {
                draw_frame(&sprite.frames[frame_index], blend_mode, &mut canvas, whole);
            }
            Ok((number, super::append_frame(sprite, Frame { duration, ..trim_canvas(&canvas, whole) })?))
        };
        stacks.into_iter().map(merge_stack).collect()
    }
}

/// The export has already applied the layer's opacity to `frame`.
fn draw_frame(frame: &Frame, blend_mode: u16, canvas: &mut [[u8; 4]], canvas_size: UVec2) {
    for y in 0..frame.size.y {
        for x in 0..frame.size.x {
            let target = UVec2::new(x, y).wrapping_add_signed(frame.offset);
            if target.cmplt(canvas_size).all() {
                let backdrop = &mut canvas[(target.y * canvas_size.x + target.x) as usize];
                *backdrop = blend(
                    blend_mode,
                    *backdrop,
                    frame.image.pixel(frame.corner.x + x, frame.corner.y + y),
                    255,
                );
            }
        }
    }
}
