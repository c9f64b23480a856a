//! The layout of an instance's data in the data texture, as `deform.wgsl` reads it.
//!
//! | Texel | Mesh | Sprite |
//! |---|---|---|
//! | 0–2 | the rows of `world_from_mesh` | the same |
//! | 3 | tint and flash, 16 bits a channel | the same |
//! | 4 | skinning palette address, morph list address, packed heights, vertex lighting address | the frame's corner and size in the atlas, packed heights or a tile's parallax, `SpriteFlags` |
//! | 5 | a UV scale and offset | left, top, width and height, in texels |
//! | 6, if outlined | the height of the object's foot above its origin | |
//! | from 7, if used | fields from `Registry::add_instance_field` | the same |

use crate::gpu::{DataTexture, Texel};
use glam::{Affine3A, Mat4, Vec2};
use kagee_data::Color;

/// The number of texels that every instance has.
pub(crate) const BASE_LENGTH: usize = 6;
pub(crate) const TINT: usize = 3;
pub(crate) const LINKS: usize = 4;
pub(crate) const RECT: usize = 5;
pub(crate) const FOOT: usize = 6;
pub(crate) const FIRST_FIELD: usize = crate::pipeline::FIRST_INSTANCE_FIELD;
const _: () = assert!(FIRST_FIELD == FOOT + 1);

#[inline]
pub(crate) fn pack_transform(transform: &Affine3A) -> [Texel; 3] {
    let rows = Mat4::from(*transform).transpose();
    bytemuck::cast([rows.x_axis, rows.y_axis, rows.z_axis])
}

/// The transform of the instance at `address`.
#[inline]
pub(crate) fn read_transform(data: &DataTexture, address: u32) -> Affine3A {
    let [x, y, z] = [0, 1, 2].map(|row| bytemuck::cast(data.read(address, 3)[row]));
    Affine3A::from_mat4(Mat4::from_cols(x, y, z, glam::Vec4::W).transpose())
}

/// Each channel is 16-bit fixed point, from 0 to 2.
pub(crate) fn pack_color(color: Color) -> [u32; 2] {
    bytemuck::cast((color.0 * 32768.0 + 0.5).to_array().map(|value| value as u16))
}

pub(crate) fn pack_tints(tint: Color, flash: Color) -> Texel {
    bytemuck::cast([tint, flash].map(pack_color))
}

/// Packs two heights, rounded up, as the high 16 bits of each float.
#[inline]
pub(crate) fn pack_heights(heights: Vec2) -> u32 {
    let [low, high] = (heights + heights.abs() / 128.0).to_array().map(|height| height.to_bits() >> 16);
    low | high << 16
}
