//! Packs frames into a few atlas pages.
//!
//! A page can grow to the device's texture size limit, but its texture is only as large as its contents. Frames
//! are aligned to a grid of [`CELL_SIZE`] texels and padded with their edge texels, so that mip levels never blend
//! two frames.

use crate::Error;
use crate::gpu::{
    BindingSet, GpuContext, TextureEncoding, describe_sampled_texture, downsample_image, name_binding,
};
use glam::UVec2;
use kagee_data::{Frame, Image};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// Must match `ATLAS_MAX_MIP_LEVEL` in `sample.wgsl`.
const MIP_LEVEL_COUNT: u32 = 4;
const CELL_SIZE: u32 = 1 << (MIP_LEVEL_COUNT - 1);
const MAX_PAGE_SIZE: u32 = 8192;

struct PageContents {
    /// Its unit is a cell.
    allocator: etagere::AtlasAllocator,
    size: UVec2,
    texels: Vec<[u8; 4]>,
    dirty_rows: Option<Range<u32>>,
    /// `None` from a resize until the next upload.
    texture: Option<(wgpu::TextureView, BindingSet)>,
}

pub(crate) struct AtlasPage(Mutex<PageContents>);

impl AtlasPage {
    /// Creates an empty page whose columns are wide enough for `images`.
    fn new(gpu: &GpuContext, images: &[Image]) -> Self {
        let cell_count = (gpu.capabilities.max_texture_size.min(MAX_PAGE_SIZE) / CELL_SIZE) as i32;
        // Narrow columns fill from the top left corner, which keeps the texture of a sparse page small.
        let max_width = images.iter().map(|image| image.width().div_ceil(CELL_SIZE)).max().unwrap_or(1);
        let column_width = max_width.next_power_of_two().max(256) as i32;
        let options = etagere::AllocatorOptions {
            num_columns: (cell_count / column_width).max(1),
            ..Default::default()
        };
        Self(Mutex::new(PageContents {
            allocator: etagere::AtlasAllocator::with_options(
                etagere::size2(cell_count, cell_count),
                &options,
            ),
            size: UVec2::ZERO,
            texels: Vec::new(),
            dirty_rows: None,
            texture: None,
        }))
    }

    fn lock_contents(&self) -> MutexGuard<'_, PageContents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `atlas` and `atlas_sampler`, as of the last upload. The set is replaced when the page grows.
    pub fn get_bindings(&self) -> BindingSet {
        self.lock_contents().texture.as_ref().map(|(_, bindings)| bindings.clone()).unwrap_or_default()
    }

    pub(super) fn upload(&self, gpu: &GpuContext, sampler: &wgpu::Sampler) {
        let PageContents { size, texels, dirty_rows, texture, .. } = &mut *self.lock_contents();
        let Some(rows) = dirty_rows.take() else { return };
        let (view, _) = texture.get_or_insert_with(|| {
            // Not an sRGB format: the shader filters the encoded values, and may never decode them.
            let descriptor =
                describe_sampled_texture("kagee atlas", wgpu::TextureFormat::Rgba8Unorm, (*size).into());
            let view = gpu
                .create_texture(&wgpu::TextureDescriptor { mip_level_count: MIP_LEVEL_COUNT, ..descriptor });
            let bindings =
                BindingSet::new([name_binding("atlas", &view), name_binding("atlas_sampler", sampler)]);
            (view, bindings)
        });
        let dirty_texels = &texels[(rows.start * size.x) as usize..(rows.end * size.x) as usize];
        let mut image = Image::new(size.x, rows.len() as u32, dirty_texels.as_flattened().to_vec())
            .expect("the texel count is a multiple of the width");
        for mip_level in 0..MIP_LEVEL_COUNT {
            if mip_level > 0 {
                image = downsample_image(&image, TextureEncoding::SrgbWithAlpha);
            }
            let premultiplied: Vec<_> =
                image.rgba().as_chunks().0.iter().copied().map(premultiply_texel).collect();
            let origin = [0, rows.start >> mip_level];
            gpu.write_texture(
                view,
                mip_level,
                origin,
                [image.width(), image.height()],
                premultiplied.as_flattened(),
            );
        }
    }
}

/// The frames of one sprite or tile map, all on one page. They are freed on drop.
pub(crate) struct AtlasAllocation {
    pub page: Arc<AtlasPage>,
    /// Each frame's corner and size, each packed as two 16-bit values.
    pub frame_rects: Vec<[u32; 2]>,
    ids: Vec<etagere::AllocId>,
}

impl AtlasAllocation {
    /// Returns `None` if `page` has no room for all of `images`.
    fn new(page: &Arc<AtlasPage>, images: &[Image]) -> Option<Self> {
        // An early return drops `allocation`, which frees the frames allocated so far.
        let mut allocation = Self { page: page.clone(), frame_rects: Vec::new(), ids: Vec::new() };
        let mut corners = Vec::new();
        let mut extent = UVec2::splat(CELL_SIZE);
        for image in images {
            let size = UVec2::new(image.width(), image.height());
            let cells = size.map(|length| length.div_ceil(CELL_SIZE)).as_ivec2();
            let allocated = page.lock_contents().allocator.allocate(etagere::size2(cells.x, cells.y))?;
            let corner =
                UVec2::new(allocated.rectangle.min.x as u32, allocated.rectangle.min.y as u32) * CELL_SIZE;
            allocation.ids.push(allocated.id);
            allocation.frame_rects.push([corner, size].map(|pair| pair.x | pair.y << 16));
            corners.push(corner);
            extent = extent.max(corner + size);
        }
        let mut contents = page.lock_contents();
        contents.grow_to(extent);
        for (corner, image) in corners.into_iter().zip(images) {
            contents.copy_image(corner, image);
        }
        Some(allocation)
    }
}

impl Drop for AtlasAllocation {
    fn drop(&mut self) {
        let mut contents = self.page.lock_contents();
        for &id in &self.ids {
            contents.allocator.deallocate(id);
        }
    }
}

#[derive(Default)]
pub(super) struct Atlas {
    pages: Vec<Weak<AtlasPage>>,
}

impl Atlas {
    pub fn iter_pages(&self) -> impl Iterator<Item = Arc<AtlasPage>> {
        self.pages.iter().filter_map(Weak::upgrade)
    }

    /// Adds `frames`, with each texel converted by `recolor`. They are downsampled until they fit on one page.
    pub fn add_frames(
        &mut self,
        gpu: &GpuContext,
        frames: &[Frame],
        recolor: impl Fn([u8; 4]) -> [u8; 4],
    ) -> Result<AtlasAllocation, Error> {
        let extract_frame = |frame: &Frame| {
            Image::from_fn(frame.size.x, frame.size.y, |x, y| {
                recolor(frame.image.pixel(frame.corner.x + x, frame.corner.y + y))
            })
        };
        let mut images: Vec<Image> = frames.iter().map(extract_frame).collect();
        self.pages.retain(|page| page.strong_count() > 0);
        if let Some(allocation) = self.iter_pages().find_map(|page| AtlasAllocation::new(&page, &images)) {
            return Ok(allocation);
        }
        let page = Arc::new(AtlasPage::new(gpu, &images));
        self.pages.push(Arc::downgrade(&page));
        loop {
            if let Some(allocation) = AtlasAllocation::new(&page, &images) {
                return Ok(allocation);
            }
            if images.iter().all(|image| image.width().max(image.height()) <= CELL_SIZE) {
                return Err(Error::Limit(format!("a sprite or map with {} frames", frames.len())));
            }
            for image in &mut images {
                *image = downsample_image(image, TextureEncoding::SrgbWithAlpha);
            }
        }
    }
}

/// Multiplies a colour by its alpha, so that filtering ignores the colour of transparent texels. The factor is at
/// least 4/255, or faint texels would quantise to black or white. Must match `sample_atlas` in `sample.wgsl`.
fn premultiply_texel([r, g, b, a]: [u8; 4]) -> [u8; 4] {
    let weight = if a == 0 { 0 } else { u16::from(a.max(4)) };
    let [r, g, b] = [r, g, b].map(|channel| ((u16::from(channel) * weight + 127) / 255) as u8);
    [r, g, b, a]
}

impl PageContents {
    fn grow_to(&mut self, extent: UVec2) {
        let size = extent.map(u32::next_power_of_two).max(self.size);
        if size == self.size {
            return;
        }
        let mut texels = vec![[0; 4]; size.element_product() as usize];
        let old_rows = self.texels.chunks(self.size.x.max(1) as usize);
        for (new_row, old_row) in texels.chunks_mut(size.x as usize).zip(old_rows) {
            new_row[..old_row.len()].copy_from_slice(old_row);
        }
        self.dirty_rows = Some(0..self.size.y.max(CELL_SIZE));
        self.texture = None;
        self.size = size;
        self.texels = texels;
    }

    /// Copies `image` to `corner`, and repeats its edge texels to the cell boundary.
    fn copy_image(&mut self, corner: UVec2, image: &Image) {
        let width = image.width().next_multiple_of(CELL_SIZE);
        let height = image.height().next_multiple_of(CELL_SIZE);
        for y in 0..height {
            let row =
                &mut self.texels[((corner.y + y) * self.size.x + corner.x) as usize..][..width as usize];
            for (x, texel) in (0..).zip(row) {
                *texel = image.pixel(x, y);
            }
        }
        let rows = self.dirty_rows.take().unwrap_or(corner.y..corner.y);
        self.dirty_rows = Some(rows.start.min(corner.y)..rows.end.max(corner.y + height));
    }
}
