//! Textures and samplers, each created once however many materials use it.

use super::{GpuContext, describe_sampled_texture, downsample_image};
use crate::Error;
use crate::cache::{WeakByAddress, WeakCache};
use crate::task::BackgroundTask;
use kagee_data::{Filter, Image, Sampler, Wrap};
use std::collections::HashMap;
use std::sync::Arc;

/// How an image's bytes are interpreted, which determines its format and its mipmaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TextureEncoding {
    /// sRGB whose alpha is ignored.
    Srgb,
    /// sRGB whose alpha is coverage.
    SrgbWithAlpha,
    /// sRGB whose alpha is tested. In mipmaps, alpha is the fraction of texels with at least `min_alpha`.
    SrgbCutout {
        min_alpha: u16,
    },
    Linear,
    /// For an atlas, whose charts would bleed into each other in mipmaps.
    LinearNoMipmaps,
}

impl TextureEncoding {
    /// Returns the encoding of the mip levels after the first.
    fn get_mipmap_encoding(self) -> Self {
        if matches!(self, Self::SrgbCutout { .. }) { Self::SrgbWithAlpha } else { self }
    }

    pub(super) fn is_srgb(self) -> bool {
        matches!(self, Self::Srgb | Self::SrgbWithAlpha | Self::SrgbCutout { .. })
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct GpuTexture {
    pub view: wgpu::TextureView,
}

/// A texture, and its mip levels after the first.
type PendingMipmaps = (wgpu::TextureView, BackgroundTask<Vec<Image>>);

impl GpuTexture {
    /// Uploads mip level 0, and adds the other levels to `pending_mipmaps`.
    fn new(
        gpu: &GpuContext,
        image: &Arc<Image>,
        encoding: TextureEncoding,
        pending_mipmaps: &mut Vec<PendingMipmaps>,
    ) -> Self {
        let mut base = image.clone();
        while base.width().max(base.height()) > gpu.capabilities.max_texture_size {
            base = Arc::new(downsample_image(&base, encoding.get_mipmap_encoding()));
        }
        let format = if encoding.is_srgb() {
            wgpu::TextureFormat::Rgba8UnormSrgb
        } else {
            wgpu::TextureFormat::Rgba8Unorm
        };
        let size = [base.width(), base.height()];
        let mut descriptor = describe_sampled_texture("kagee image", format, size);
        if encoding != TextureEncoding::LinearNoMipmaps {
            descriptor.mip_level_count = descriptor.size.max_mips(descriptor.dimension);
        }
        let view = gpu.create_texture(&descriptor);
        gpu.write_texture(&view, 0, [0, 0], size, base.rgba());
        let mipmaps = BackgroundTask::spawn(base.rgba().len() / 4, move || {
            let mut mipmaps: Vec<Image> = Vec::new();
            for _ in 1..descriptor.mip_level_count {
                mipmaps.push(match mipmaps.last() {
                    Some(previous) => downsample_image(previous, encoding.get_mipmap_encoding()),
                    None => downsample_image(&base, encoding),
                });
            }
            mipmaps
        });
        pending_mipmaps.push((view.clone(), mipmaps));
        Self { view }
    }
}

pub(crate) struct TextureCache {
    textures: WeakCache<(WeakByAddress<Image>, TextureEncoding), GpuTexture>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    pending_mipmaps: Vec<PendingMipmaps>,
    /// Trilinear, clamped to the edge.
    pub clamped_sampler: wgpu::Sampler,
    /// The placeholder for an absent texture.
    pub white_texture: Arc<GpuTexture>,
}

impl TextureCache {
    pub fn new(gpu: &GpuContext) -> Self {
        let white = Arc::new(Image::from_fn(1, 1, |_, _| [255; 4]));
        Self {
            textures: WeakCache::default(),
            samplers: HashMap::new(),
            pending_mipmaps: Vec::new(),
            clamped_sampler: create_sampler(gpu, Sampler { wrap: [Wrap::Clamp; 2], ..Sampler::default() }),
            white_texture: Arc::new(GpuTexture::new(gpu, &white, TextureEncoding::Srgb, &mut Vec::new())),
        }
    }

    pub fn get_texture(
        &mut self,
        gpu: &GpuContext,
        image: &Arc<Image>,
        encoding: TextureEncoding,
    ) -> Result<Arc<GpuTexture>, Error> {
        self.textures.get_or_try_insert((WeakByAddress::new(image), encoding), || {
            Ok(GpuTexture::new(gpu, image, encoding, &mut self.pending_mipmaps))
        })
    }

    /// Uploads the mipmaps of the textures that were created since the last call.
    pub fn upload_mipmaps(&mut self, gpu: &GpuContext) {
        // In reverse order, as the other threads start from the first.
        for (view, mipmaps) in self.pending_mipmaps.drain(..).rev() {
            for (mip_level, image) in (1..).zip(mipmaps.iter()) {
                gpu.write_texture(&view, mip_level, [0, 0], [image.width(), image.height()], image.rgba());
            }
        }
    }

    pub fn get_sampler(&mut self, gpu: &GpuContext, sampler: Sampler) -> wgpu::Sampler {
        self.samplers.entry(sampler).or_insert_with(|| create_sampler(gpu, sampler)).clone()
    }
}

fn create_sampler(gpu: &GpuContext, sampler: Sampler) -> wgpu::Sampler {
    let to_filter_mode = |filter| match filter {
        Filter::Linear => wgpu::FilterMode::Linear,
        Filter::Nearest => wgpu::FilterMode::Nearest,
    };
    let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("kagee"),
        address_mode_u,
        address_mode_v,
        mag_filter: to_filter_mode(sampler.magnify),
        min_filter: to_filter_mode(sampler.minify),
        mipmap_filter: match sampler.mipmap {
            Filter::Linear if !sampler.base_level_only => wgpu::MipmapFilterMode::Linear,
            _ => wgpu::MipmapFilterMode::Nearest,
        },
        // A clamp of 0 would always select the magnification filter. 0.25 still rounds to the base level.
        lod_max_clamp: if sampler.base_level_only {
            0.25
        } else {
            wgpu::SamplerDescriptor::default().lod_max_clamp
        },
        ..Default::default()
    })
}
