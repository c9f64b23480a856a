//! One texture for all data that shaders read by address: instance data, poses, morph targets, ramp tables
//! and baked vertex lighting.
//!
//! WebGL2 has no storage buffers and only 16 texture slots, so these share one texture. The CPU keeps a copy,
//! and uploads only the spans that changed.

use super::range_allocator::RangeAllocator;
use super::{GpuContext, describe_sampled_texture};
use crate::Error;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) type Texel = [u32; 4];

/// Must match `load_texel` in `pipeline/frame.wgsl`.
const WIDTH: usize = 2048;
/// Addresses must fit in a sort key.
const MAX_TEXEL_COUNT: usize = 1 << 28;

/// A range of texels, freed on drop.
pub(crate) struct DataBlock {
    pub start: u32,
    length: u32,
    allocator: Arc<Mutex<RangeAllocator>>,
}

impl Drop for DataBlock {
    fn drop(&mut self) {
        self.allocator.lock().unwrap_or_else(PoisonError::into_inner).free(self.start, self.length);
    }
}

/// The columns of one row that need uploading.
#[derive(Clone, Copy, PartialEq)]
struct DirtySpan {
    start: u16,
    end: u16,
}

impl DirtySpan {
    const EMPTY: Self = Self { start: u16::MAX, end: 0 };
    const FULL: Self = Self { start: 0, end: WIDTH as u16 };

    fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    fn to_range(self) -> Range<usize> {
        self.start.into()..self.end.into()
    }
}

pub(crate) struct DataTexture {
    texels: Vec<Texel>,
    capacity: usize,
    allocator: Arc<Mutex<RangeAllocator>>,
    /// One for each row.
    dirty_spans: Vec<DirtySpan>,
    view: wgpu::TextureView,
}

impl DataTexture {
    pub fn new(gpu: &GpuContext) -> Self {
        let capacity = (WIDTH * gpu.capabilities.max_texture_size as usize).min(MAX_TEXEL_COUNT);
        Self {
            texels: Vec::new(),
            capacity,
            allocator: Arc::new(Mutex::new(RangeAllocator::new(capacity as u32))),
            dirty_spans: Vec::new(),
            view: create_texture(gpu, 4),
        }
    }

    pub fn view(&self) -> &wgpu::TextureView {
        &self.view
    }

    /// Allocates `length` texels, whose contents are unspecified.
    pub fn allocate(&mut self, length: usize) -> Result<DataBlock, Error> {
        let block_length = u32::try_from(length).unwrap_or(u32::MAX);
        let start = self.allocator.lock().unwrap_or_else(PoisonError::into_inner).allocate(block_length);
        let Some(start) = start else {
            let megabytes = (self.capacity * size_of::<Texel>()) >> 20;
            return Err(Error::Limit(format!(
                "more than {megabytes} MB of objects, poses and morph targets"
            )));
        };
        let row_count = (start as usize + length).div_ceil(WIDTH);
        if row_count > self.dirty_spans.len() {
            self.texels.resize(row_count * WIDTH, [0; 4]);
            self.dirty_spans.resize(row_count, DirtySpan::EMPTY);
        }
        Ok(DataBlock { start, length: block_length, allocator: self.allocator.clone() })
    }

    /// Allocates a block and copies `texels` into it.
    pub fn store(&mut self, texels: &[Texel]) -> Result<DataBlock, Error> {
        let block = self.allocate(texels.len())?;
        self.edit(block.start, texels.len()).copy_from_slice(texels);
        Ok(block)
    }

    #[inline]
    pub fn read(&self, start: u32, length: usize) -> &[Texel] {
        &self.texels[start as usize..][..length]
    }

    /// Returns texels to overwrite, and marks them for the next [`Self::upload`].
    #[inline]
    pub fn edit(&mut self, start: u32, length: usize) -> &mut [Texel] {
        let start = start as usize;
        let end = start + length;
        let rows = start / WIDTH..end.div_ceil(WIDTH);
        for (row, span) in rows.clone().zip(&mut self.dirty_spans[rows]) {
            span.start = span.start.min(start.saturating_sub(row * WIDTH) as u16);
            span.end = span.end.max((end - row * WIDTH).min(WIDTH) as u16);
        }
        &mut self.texels[start..end]
    }

    /// Uploads the texels that changed, and returns their size in bytes.
    pub fn upload(&mut self, gpu: &GpuContext) -> u64 {
        let row_count = self.dirty_spans.len();
        if row_count > self.view.texture().height() as usize {
            self.view = create_texture(gpu, (row_count + row_count / 2).min(self.capacity / WIDTH));
            self.dirty_spans.fill(DirtySpan::FULL);
        }
        let mut row = 0;
        let mut byte_count = 0;
        for spans in self.dirty_spans.chunk_by(|a, b| a.is_empty() == b.is_empty()) {
            if !spans[0].is_empty() {
                // Consecutive dirty rows are uploaded whole, in one copy.
                let columns = if let [span] = spans { span.to_range() } else { 0..WIDTH };
                let last_row = row + spans.len() - 1;
                let texels = &self.texels[row * WIDTH + columns.start..last_row * WIDTH + columns.end];
                let origin = [columns.start as u32, row as u32];
                let size = [columns.len() as u32, spans.len() as u32];
                gpu.write_texture(&self.view, 0, origin, size, bytemuck::cast_slice(texels));
                byte_count += size_of_val(texels) as u64;
            }
            row += spans.len();
        }
        self.dirty_spans.fill(DirtySpan::EMPTY);
        byte_count
    }
}

fn create_texture(gpu: &GpuContext, row_count: usize) -> wgpu::TextureView {
    let size = [WIDTH as u32, row_count as u32];
    gpu.create_texture(&describe_sampled_texture("kagee data", wgpu::TextureFormat::Rgba32Uint, size))
}
