//! Cloud shadows: one tap of a tiling texture, projected along the sun. They need no pass.

use crate::Error;
use crate::atlas::get_shadow_coverage;
use crate::gpu::{GpuContext, GpuTexture, TextureCache, TextureEncoding};
use glam::{DVec2, FloatExt, UVec2, Vec2, Vec4};
use kagee_data::{Clouds, Image};
use std::sync::{Arc, LazyLock};

const NOISE_SIZE: u32 = 128;
/// The fraction of the noise's range over which the edge of a cloud fades.
const EDGE_WIDTH: f32 = 0.22;

static NOISE: LazyLock<Arc<Image>> = LazyLock::new(|| Arc::new(generate_noise()));

/// Gradient noise that tiles with `cell_count` cells along each side.
fn sample_gradient_noise(uv: Vec2, cell_count: u32) -> f32 {
    let cell = (uv * cell_count as f32).as_uvec2();
    let offset = (uv * cell_count as f32).fract();
    let evaluate_corner = |corner: UVec2| {
        let UVec2 { x, y } = (cell + corner) % cell_count;
        let hash = (x.wrapping_mul(0x9e37_79b9) ^ y.wrapping_mul(0x85eb_ca6b) ^ cell_count)
            .wrapping_mul(0x2c1b_3c6d);
        let hash = (hash ^ hash >> 15).wrapping_mul(0x297a_2d39);
        Vec2::from_angle((hash >> 16) as f32).dot(offset - corner.as_vec2())
    };
    let weight = offset * offset * (3.0 - 2.0 * offset);
    let top = evaluate_corner(UVec2::ZERO).lerp(evaluate_corner(UVec2::X), weight.x);
    let bottom = evaluate_corner(UVec2::Y).lerp(evaluate_corner(UVec2::ONE), weight.x);
    top.lerp(bottom, weight.y)
}

/// The histogram is equalised, so that a threshold equals the fraction of the ground that it covers.
fn generate_noise() -> Image {
    let sample_octaves = |index: u32| {
        let uv = UVec2::new(index % NOISE_SIZE, index / NOISE_SIZE).as_vec2() / NOISE_SIZE as f32;
        sample_gradient_noise(uv, 4)
            + 0.45 * sample_gradient_noise(uv, 9)
            + 0.18 * sample_gradient_noise(uv, 19)
    };
    let values: Vec<f32> = (0..NOISE_SIZE * NOISE_SIZE).map(sample_octaves).collect();
    let mut sorted = values.clone();
    sorted.sort_by(f32::total_cmp);
    Image::from_fn(NOISE_SIZE, NOISE_SIZE, |x, y| {
        let value = values[(y * NOISE_SIZE + x) as usize];
        let rank = sorted.partition_point(|&other| other < value);
        [(rank * 256 / sorted.len()) as u8; 4]
    })
}

pub(crate) struct CloudShadows {
    pub(super) texture: Arc<GpuTexture>,
    pub(super) sampler: wgpu::Sampler,
    /// `ShadowUniform::cloud_remap`.
    pub(super) remap: Vec4,
    /// In metres.
    tile_size: DVec2,
    /// In metres a second.
    velocity: DVec2,
}

impl CloudShadows {
    /// Returns `None` if `clouds` is absent or its intensity is 0.
    pub(super) fn load(
        gpu: &GpuContext,
        textures: &mut TextureCache,
        clouds: Option<&Clouds>,
    ) -> Result<Option<Self>, Error> {
        let Some(clouds) = clouds.filter(|clouds| clouds.intensity > 0.0) else { return Ok(None) };
        let (image, scale, offset) = match &clouds.image {
            Some(image) => {
                let image = image.loaded()?;
                let coverage = Image::from_fn(image.width(), image.height(), |x, y| {
                    [get_shadow_coverage(image.pixel(x, y)); 4]
                });
                (Arc::new(coverage), 1.0, 0.0)
            }
            None => (NOISE.clone(), 1.0 / EDGE_WIDTH, (clouds.cover * (1.0 + EDGE_WIDTH) - 1.0) / EDGE_WIDTH),
        };
        Ok(Some(Self {
            texture: textures.get_texture(gpu, &image, TextureEncoding::Linear)?,
            sampler: textures.get_sampler(gpu, Default::default()),
            remap: Vec4::new(scale, offset, clouds.intensity, 0.0),
            tile_size: DVec2::new(1.0, f64::from(image.height()) / f64::from(image.width()))
                * f64::from(clouds.size),
            velocity: clouds.scroll.as_dvec2(),
        }))
    }

    /// `ShadowUniform::cloud_transform`, for shadow coordinates relative to `origin`.
    pub(super) fn get_uv_transform(&self, origin: DVec2, time: f64) -> Vec4 {
        let offset = ((origin - self.velocity * time) / self.tile_size).fract_gl();
        Vec4::from((self.tile_size.recip().as_vec2(), offset.as_vec2()))
    }
}
