//! The `frame` uniform buffer: the core's fields, followed by one block for each technique that registered one.

use super::Registry;
use crate::gpu::{WgslType, uniform_struct};
use glam::{Mat4, Vec3, Vec4};
use smallvec::SmallVec;
use std::marker::PhantomData;

uniform_struct! {
    /// The camera and the sun. In WGSL these are direct members of `frame`.
    pub(crate) struct CoreUniform {
        /// From eye-relative world positions.
        pub clip_from_world: Mat4,
        pub eye: Vec3,
        /// 1, or 0 for an orthographic camera.
        pub perspective: f32,
        pub back: Vec3,
        /// At a depth of 1 m.
        pub metres_per_pixel: f32,
        /// `right` and `up` are the camera axes that billboards align to.
        pub right: Vec3,
        /// Screen pixels for each virtual pixel of a pixel camera.
        pub pixel_scale: f32,
        pub up: Vec3,
        /// Seconds, wrapped every hour to preserve precision.
        pub time: f32,
        /// The viewport size in pixels.
        pub size: Vec4,
        pub to_sun: Vec3,
        pub padding_0: f32,
        pub sun_color: Vec3,
        pub padding_1: f32,
        pub ambient: Vec3,
        pub padding_2: f32,
        pub shadow_color: Vec3,
        pub padding_3: f32,
        /// The eye-relative viewpoint, which is nonzero in a reflection view.
        pub viewer: Vec3,
        pub padding_4: f32,
    }
}

/// The location of a technique's `T` in the frame uniform buffer.
#[derive(Clone, Copy)]
pub(crate) struct FrameUniformBlock<T> {
    pub(super) offset: usize,
    pub(super) marker: PhantomData<T>,
}

/// The contents of one view's frame uniform buffer. They are stored inline, so cloning does not allocate.
#[derive(Clone)]
pub(crate) struct FrameUniforms(SmallVec<[[u8; 16]; 256]>);

impl FrameUniforms {
    /// Zeroed.
    pub fn new(registry: &Registry) -> Self {
        Self(std::iter::repeat_n([0; 16], registry.frame_struct.size / 16).collect())
    }

    pub fn write<T: WgslType>(&mut self, block: FrameUniformBlock<T>, value: &T) {
        self.0.as_flattened_mut()[block.offset..][..size_of::<T>()]
            .copy_from_slice(bytemuck::bytes_of(value));
    }

    pub fn set_core(&mut self, core: &CoreUniform) {
        self.write(FrameUniformBlock { offset: 0, marker: PhantomData }, core);
    }

    pub fn core(&self) -> CoreUniform {
        bytemuck::pod_read_unaligned(&self.as_bytes()[..size_of::<CoreUniform>()])
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_flattened()
    }
}
