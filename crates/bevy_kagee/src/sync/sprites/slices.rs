//! Resamples a nine-slice or tiled sprite into one image, so that it sorts and shows a silhouette as one object.
//!
//! The mapping agrees with the one that Bevy's sprite shader evaluates for each fragment.

use bevy::math::FloatOrd;
use bevy::prelude::*;

/// The maximum width and height of the image, in texels. A larger sprite gets a lower texel density.
const MAX_IMAGE_SIZE: f32 = 4096.0;

/// How a source rectangle fills a sprite.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SliceMapping([SliceAxis; 2]);

/// One axis of a [`SliceMapping`]. Source lengths are in texels, and the others in the sprite's units.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SliceAxis {
    sprite_length: FloatOrd,
    /// The source lengths of the two borders.
    borders: [FloatOrd; 2],
    /// The length of one texel of a border.
    border_scale: FloatOrd,
    /// The length of one texel between the borders, in a side slice. `None` stretches the slice.
    side_scale: Option<FloatOrd>,
    /// The same for the centre slice.
    center_scale: Option<FloatOrd>,
}

impl SliceMapping {
    /// Returns `None` if `sprite` simply stretches its source rectangle, which is `source_size` texels.
    pub fn from_sprite(sprite: &Sprite, source_size: Vec2) -> Option<Self> {
        let size = sprite.custom_size.filter(|size| size.is_finite() && size.min_element() > 0.0)?;
        let validate_scale = |scale: f32| (scale.is_finite() && scale > 0.0).then_some(FloatOrd(scale));
        match &sprite.image_mode {
            &SpriteImageMode::Tiled { tile_x, tile_y, stretch_value } => {
                Some(Self([(size.x, tile_x), (size.y, tile_y)].map(|(length, is_tiled)| SliceAxis {
                    sprite_length: FloatOrd(length),
                    borders: [FloatOrd(0.0); 2],
                    border_scale: FloatOrd(1.0),
                    side_scale: None,
                    center_scale: validate_scale(stretch_value).filter(|_| is_tiled),
                })))
            }
            SpriteImageMode::Sliced(slicer) if !sprite.image_mode.slice_border_out_of_bounds(source_size) => {
                let border_scale =
                    (size / source_size).min_element().min(slicer.max_corner_scale).max(f32::EPSILON);
                let get_tile_scale = |mode| match mode {
                    SliceScaleMode::Stretch => None,
                    SliceScaleMode::Tile { stretch_value } => validate_scale(stretch_value),
                };
                Some(Self([0, 1].map(|axis| SliceAxis {
                    sprite_length: FloatOrd(size[axis]),
                    borders: [slicer.border.min_inset[axis], slicer.border.max_inset[axis]].map(FloatOrd),
                    border_scale: FloatOrd(border_scale),
                    side_scale: get_tile_scale(slicer.sides_scale_mode),
                    center_scale: get_tile_scale(slicer.center_scale_mode),
                })))
            }
            _ => None,
        }
    }

    /// Resamples the `source` rectangle of `image`, with nearest filtering.
    pub fn resample_image(&self, image: &kagee::Image, source: URect) -> kagee::Image {
        let [columns, rows] = [0, 1].map(|axis| self.0[axis].compute_samples(source.size()[axis]));
        kagee::Image::from_fn(columns.len() as u32, rows.len() as u32, |x, y| {
            let (column, row) = (&columns[x as usize], &rows[y as usize]);
            let texel = if column.is_border || row.is_border {
                UVec2::new(column.side_texel, row.side_texel)
            } else {
                UVec2::new(column.center_texel, row.center_texel)
            };
            image.pixel(source.min.x + texel.x, source.min.y + texel.y)
        })
    }
}

/// The source coordinate of one column or row of the resampled image.
struct AxisSample {
    is_border: bool,
    /// In a corner or a side slice.
    side_texel: u32,
    /// In the centre slice.
    center_texel: u32,
}

impl SliceAxis {
    /// Samples at the density of the finest border or tile, and at no less than one texel per unit.
    fn compute_samples(&self, source_length: u32) -> Vec<AxisSample> {
        let length = self.sprite_length.0;
        let scales = [Some(self.border_scale), self.side_scale, self.center_scale];
        let finest_scale = scales.into_iter().flatten().fold(1.0, |finest, scale| scale.0.min(finest));
        let sample_count = (length / finest_scale).round().clamp(1.0, MAX_IMAGE_SIZE);

        let [source_start, end_border] = self.borders.map(|border| border.0);
        let source_end = source_length as f32 - end_border;
        let (start, end) = (source_start * self.border_scale.0, length - end_border * self.border_scale.0);
        let compute_texel = |position: f32, tile_scale: Option<FloatOrd>| {
            let texel = if position < start {
                position / self.border_scale.0
            } else if position > end {
                source_end + (position - end) / self.border_scale.0
            } else if let Some(FloatOrd(scale)) = tile_scale {
                source_start + (position - start) / scale % (source_end - source_start)
            } else {
                source_start + (position - start) / (end - start) * (source_end - source_start)
            };
            (texel as u32).min(source_length - 1)
        };
        let positions = (0..sample_count as u32).map(|index| (index as f32 + 0.5) * length / sample_count);
        let compute_sample = |position| AxisSample {
            is_border: position < start || position > end,
            side_texel: compute_texel(position, self.side_scale),
            center_texel: compute_texel(position, self.center_scale),
        };
        positions.map(compute_sample).collect()
    }
}
