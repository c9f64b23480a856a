//! Packs the reflection views into one texture.

use super::planes::ReflectorPlane;
use crate::gpu::{DEPTH_STENCIL_FORMAT, GpuContext, describe_render_texture};
use crate::pipeline::Attachments;
use crate::visibility::ViewCamera;
use glam::{UVec2, Vec2, Vec4};

const COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
/// The maximum border of a tile for distorted lookups, in texels.
const MAX_DISTORTION_MARGIN: f32 = 24.0;

/// All tiles together have at most as many texels as this many views of the whole viewport.
const TEXEL_BUDGET_IN_VIEWPORTS: u64 = 3;

/// The rectangle of one plane's view, in texels.
#[derive(Clone, Copy)]
pub(super) struct ReflectionTile {
    /// The size of the whole viewport at this tile's resolution.
    pub viewport_size: UVec2,
    /// The tile's corner in that viewport.
    viewport_offset: UVec2,
    pub size: UVec2,
    /// The tile's corner in the texture.
    pub texture_offset: UVec2,
}

impl ReflectionTile {
    fn new(plane: &ReflectorPlane, camera: &ViewCamera, scale: f32) -> Self {
        let viewport_size = (camera.size.as_vec2() * plane.resolution * scale).ceil().max(Vec2::ONE);
        // The margin covers bilinear filtering, and distorted lookups beyond the edges of the faces.
        let distortion =
            plane.max_distortion * plane.resolution * scale / camera.get_metres_per_pixel(plane.min_depth);
        let margin = 1.0 + distortion.min(MAX_DISTORTION_MARGIN);
        let [min_ndc, max_ndc] = plane.ndc_bounds;
        let [start, end] = [Vec2::new(min_ndc.x, -max_ndc.y), Vec2::new(max_ndc.x, -min_ndc.y)]
            .map(|ndc| (ndc + 1.0) / 2.0 * viewport_size);
        let start = (start - margin).floor().clamp(Vec2::ZERO, viewport_size - 1.0);
        let size = ((end + margin).ceil().min(viewport_size) - start).max(Vec2::ONE);
        Self {
            viewport_size: viewport_size.as_uvec2(),
            viewport_offset: start.as_uvec2(),
            size: size.as_uvec2(),
            texture_offset: UVec2::ZERO,
        }
    }

    /// The part of the viewport that the tile covers, in normalised device coordinates.
    pub fn get_ndc_bounds(&self) -> [Vec2; 2] {
        let [start, end] = [self.viewport_offset, self.viewport_offset + self.size]
            .map(|texel| texel.as_vec2() / self.viewport_size.as_vec2() * 2.0 - 1.0);
        [Vec2::new(start.x, -end.y), Vec2::new(end.x, -start.y)]
    }

    /// Scale (xy) and offset (zw) from the main camera's normalised device coordinates to texture UVs.
    pub fn get_uv_from_ndc(&self, texture_size: Vec2) -> Vec4 {
        let half_size = self.viewport_size.as_vec2() / 2.0;
        let centre = self.texture_offset.as_vec2() + half_size - self.viewport_offset.as_vec2();
        Vec4::from((half_size * Vec2::new(1.0, -1.0) / texture_size, centre / texture_size))
    }

    /// The minimum (xy) and maximum (zw) UV at which bilinear filtering reads only this tile.
    pub fn get_uv_bounds(&self, texture_size: Vec2) -> Vec4 {
        let corner = self.texture_offset.as_vec2();
        Vec4::from(((corner + 0.5) / texture_size, (corner + self.size.as_vec2() - 0.5) / texture_size))
    }
}

/// Replaces `tiles` with one for each plane, and returns the texture size that holds them. The resolution is
/// reduced until they are within the texel budget, and that size is at most `max_texture_size`.
pub(super) fn allocate_tiles(
    tiles: &mut Vec<ReflectionTile>,
    planes: &[ReflectorPlane],
    camera: &ViewCamera,
    max_texture_size: u32,
) -> UVec2 {
    let count_texels = |size: UVec2| size.as_u64vec2().element_product();
    let viewport_texels =
        planes.iter().map(|plane| count_texels(ReflectionTile::new(plane, camera, 1.0).viewport_size));
    // A tile has at least one texel at any scale.
    let texel_budget =
        (viewport_texels.max().unwrap_or(0) * TEXEL_BUDGET_IN_VIEWPORTS).max(planes.len() as u64);
    let mut scale = 1.0;
    loop {
        tiles.clear();
        tiles.extend(planes.iter().map(|plane| ReflectionTile::new(plane, camera, scale)));
        let row_width = tiles.iter().map(|tile| tile.viewport_size.x * 5 / 4).max().unwrap_or(0);
        let size = pack_rows(tiles, row_width.min(max_texture_size));
        let texel_count: u64 = tiles.iter().map(|tile| count_texels(tile.size)).sum();
        if texel_count <= texel_budget && size.max_element() <= max_texture_size {
            return size;
        }
        scale *= 0.7;
    }
}

fn pack_rows(tiles: &mut [ReflectionTile], row_width: u32) -> UVec2 {
    let mut cursor = UVec2::ZERO;
    let mut size = UVec2::ZERO;
    for tile in tiles {
        if cursor.x + tile.size.x > row_width {
            cursor = UVec2::new(0, size.y);
        }
        tile.texture_offset = cursor;
        size = size.max(cursor + tile.size);
        cursor.x += tile.size.x;
    }
    size
}

pub(super) struct ReflectionTarget {
    pub color: wgpu::TextureView,
    multisampled_color: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl ReflectionTarget {
    pub fn new(gpu: &GpuContext, size: UVec2, sample_count: u32) -> Self {
        let describe_texture = |format| describe_render_texture("kagee reflections", format, size.into());
        let create_attachment = |format| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
            gpu.create_texture(&wgpu::TextureDescriptor { sample_count, usage, ..describe_texture(format) })
        };
        Self {
            color: gpu.create_texture(&describe_texture(COLOR_FORMAT)),
            multisampled_color: (sample_count > 1).then(|| create_attachment(COLOR_FORMAT)),
            depth: create_attachment(DEPTH_STENCIL_FORMAT),
        }
    }

    pub fn get_attachments(&self) -> Attachments<'_> {
        let is_multisampled = self.multisampled_color.is_some();
        Attachments {
            resolve: is_multisampled.then_some(&self.color),
            discard_color: is_multisampled,
            depth: Some(&self.depth),
            clear_depth: Some(0.0),
            discard_depth: true,
            ..Attachments::color(self.multisampled_color.as_ref().unwrap_or(&self.color), true)
        }
    }
}
