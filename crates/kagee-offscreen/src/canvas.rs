use crate::{Error, Gpu};
use kagee::{BlendSpace, Camera, Color, Image, Msaa, Renderer, Stats, View};

/// A view together with a texture to draw it into.
pub struct Canvas {
    gpu: Gpu,
    /// The view that it draws.
    pub view: View,
    target: wgpu::TextureView,
}

impl Canvas {
    /// A canvas of `size` pixels for `renderer`, which must be on `gpu`.
    pub fn new(gpu: &Gpu, renderer: &Renderer, size: [u32; 2], msaa: Msaa) -> Result<Self, Error> {
        // A target that mixes as the scene asks saves the renderer a copy.
        let format = match renderer.environment().world.blend_space() {
            BlendSpace::Linear => wgpu::TextureFormat::Rgba8UnormSrgb,
            BlendSpace::Srgb => wgpu::TextureFormat::Rgba8Unorm,
        };
        let mut view = renderer.view(format, size)?;
        view.set_msaa(msaa);
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("kagee canvas"),
            size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                | wgpu::TextureUsages::COPY_SRC
                | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        Ok(Self { gpu: gpu.clone(), view, target: texture.create_view(&Default::default()) })
    }

    /// Submits a frame, and does not wait for it.
    pub fn draw(&mut self, renderer: &mut Renderer, camera: &Camera) -> Result<Stats, Error> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let stats = renderer.render(&mut self.view, camera, &mut encoder, &self.target)?;
        self.gpu.queue.submit([encoder.finish()]);
        Ok(stats)
    }

    /// Waits for the last frame, and returns it in sRGB with straight alpha.
    pub fn read(&self) -> Result<Image, Error> {
        self.picture(self.gpu.read(self.target.texture())?)
    }

    /// The texture that it draws into, whose colours are premultiplied.
    pub fn target(&self) -> &wgpu::TextureView {
        &self.target
    }

    /// What [`Self::read`] returns, given the bytes of a [`Readback`](crate::Readback) of its target.
    pub fn picture(&self, mut rgba: Vec<u8>) -> Result<Image, Error> {
        let texture = self.target.texture();
        for pixel in
            rgba.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| pixel[3] != 255 && **pixel != [0; 4])
        {
            let linear = texture.format().is_srgb();
            let premultiplied = if linear {
                Color::srgba(*pixel)
            } else {
                Color(kagee::glam::Vec4::from(pixel.map(f32::from)) / 255.0)
            };
            // A glow adds light with no alpha. Straight alpha cannot say that, so it gets the least that holds its light.
            let alpha = premultiplied.alpha().max(premultiplied.rgb().max_element() - 0.01).max(1e-6);
            let straight = (premultiplied.rgb() / alpha).extend(alpha);
            *pixel = if linear {
                Color(straight).to_srgba()
            } else {
                straight.to_array().map(|value| (value * 255.0 + 0.5) as u8)
            };
        }
        Ok(Image::new(texture.width(), texture.height(), rgba).map_err(kagee::Error::from)?)
    }
}
