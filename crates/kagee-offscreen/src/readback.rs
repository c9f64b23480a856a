//! Bytes on their way back from the device. A browser cannot wait for them, so they can also be asked after.

use crate::{Error, Gpu};
use std::sync::mpsc::{Receiver, TryRecvError, channel};

/// A copy from the device that has been started.
pub struct Readback {
    gpu: Gpu,
    buffer: wgpu::Buffer,
    mapped: Receiver<Result<(), wgpu::BufferAsyncError>>,
    /// The bytes in a row, with its padding and without.
    rows: [usize; 2],
}

impl Readback {
    /// Starts to read an 8-bit RGBA texture with `COPY_SRC`. Its rows come with no padding.
    pub fn of_texture(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Self, Error> {
        let row = texture.width() * 4;
        let padded = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let size = u64::from(padded) * u64::from(texture.height());
        if size > gpu.device.limits().max_buffer_size {
            return Err(kagee::Error::Limit("a picture this large; choose a smaller size".into()).into());
        }
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded), ..Default::default() };
        Ok(Self::start(gpu, size, [padded, row].map(|bytes| bytes as usize), |encoder, buffer| {
            let to = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        }))
    }

    /// Starts to read the first `count` of some queries, which come as eight bytes each. `count` is above 0.
    pub fn of_queries(gpu: &Gpu, queries: &wgpu::QuerySet, count: u32) -> Self {
        let size = u64::from(count * wgpu::QUERY_SIZE);
        let resolved = buffer(gpu, size, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
        Self::start(gpu, size, [size as usize; 2], |encoder, buffer| {
            encoder.resolve_query_set(queries, 0..count, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, buffer, 0, size);
        })
    }

    fn start(
        gpu: &Gpu,
        size: u64,
        rows: [usize; 2],
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Self {
        let buffer = buffer(gpu, size, wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &buffer);
        gpu.queue.submit([encoder.finish()]);
        let (sender, mapped) = channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        Self { gpu: gpu.clone(), buffer, mapped, rows }
    }

    /// The bytes, if they have come. They are given once.
    pub fn try_take(&self) -> Result<Option<Vec<u8>>, Error> {
        self.gpu.device.poll(wgpu::PollType::Poll).map_err(Error::device)?;
        match self.mapped.try_recv() {
            Err(TryRecvError::Empty) => return Ok(None),
            answer => answer.map_err(Error::device)?.map_err(Error::device)?,
        }
        let [padded, row] = self.rows;
        let mapped = self.buffer.get_mapped_range(..).map_err(Error::device)?;
        let mut bytes = Vec::with_capacity(mapped.len() / padded * row);
        mapped.chunks(padded).for_each(|padded| bytes.extend_from_slice(&padded[..row]));
        Ok(Some(bytes))
    }

    /// Blocks until the bytes have come.
    pub fn wait(self) -> Result<Vec<u8>, Error> {
        // Another thread's wait may be the one that reports the mapping, a moment after this one's returns.
        loop {
            self.gpu.wait()?;
            if let Some(bytes) = self.try_take()? {
                return Ok(bytes);
            }
        }
    }
}

fn buffer(gpu: &Gpu, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let label = Some("kagee readback");
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
}
