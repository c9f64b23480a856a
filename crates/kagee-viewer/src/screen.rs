//! The window's surface, with the scene's picture and then the panels drawn on it.

use crate::Error;
use kagee_offscreen::Gpu;
use std::sync::Arc;
use wgpu::CurrentSurfaceTexture;
use winit::window::Window;

/// What became of a frame.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Shown,
    Hidden,
    /// The surface was out of date or busy, and should be tried again.
    Missed,
    Lost,
}

pub struct Screen {
    pub gpu: Gpu,
    pub panels: egui_wgpu::Renderer,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface has to be configured before the next frame.
    stale: bool,
    copy: wgpu::RenderPipeline,
}

impl Screen {
    pub async fn open(instance: wgpu::Instance, window: Arc<Window>) -> Result<Self, Error> {
        let surface = instance.create_surface(window);
        // With no driver there is no surface either, and it is the missing adapter that says what to install.
        let gpu = Gpu::request(instance, surface.as_ref().ok(), wgpu::Features::TIMESTAMP_QUERY).await?;
        let surface = surface.map_err(Error::window)?;
        let config = surface.get_default_config(&gpu.adapter, 1, 1);
        let mut config = config.ok_or_else(|| Error::window("the graphics adapter cannot draw to it"))?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = egui_wgpu::preferred_framebuffer_format(&formats).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let panels = egui_wgpu::Renderer::new(&gpu.device, config.format, options);
        let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("picture.wgsl"));
        let copy = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("kagee picture"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(config.format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Ok(Self { gpu, panels, surface, config, stale: true, copy })
    }

    /// Shows `picture` in its rectangle, which is in pixels, under what egui has laid out.
    pub fn present(
        &mut self,
        window: &Window,
        picture: Option<(&wgpu::TextureView, egui::Rect)>,
        context: &egui::Context,
        mut output: egui::FullOutput,
    ) -> Outcome {
        let Gpu { device, queue, .. } = &self.gpu.clone();
        // `TexturesDelta` asserts that it is empty when dropped, even while a lost device's panic unwinds.
        let freed_textures = std::mem::take(&mut output.textures_delta.free);
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.panels.update_texture(device, queue, id, delta));
        }
        let outcome = self.next_frame(window).map(|frame| {
            let size_in_pixels = [self.config.width, self.config.height];
            let screen =
                egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };
            let meshes = context.tessellate(output.shapes, output.pixels_per_point);
            let mut encoder = device.create_command_encoder(&Default::default());
            let uploads = self.panels.update_buffers(device, queue, &mut encoder, &meshes, &screen);
            let target = wgpu::RenderPassColorAttachment {
                view: &frame.texture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), ..Default::default() },
            };
            let descriptor =
                wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() };
            let mut pass = encoder.begin_render_pass(&descriptor).forget_lifetime();
            picture.into_iter().for_each(|(picture, at)| self.copy_picture(&mut pass, picture, at));
            self.panels.render(&mut pass, &meshes, &screen);
            drop(pass);
            queue.submit(uploads.into_iter().chain([encoder.finish()]));
            window.pre_present_notify();
            queue.present(frame);
        });
        freed_textures.iter().for_each(|id| self.panels.free_texture(id));
        outcome.err().unwrap_or(Outcome::Shown)
    }

    fn next_frame(&mut self, window: &Window) -> Result<wgpu::SurfaceTexture, Outcome> {
        let largest = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(window.inner_size()).map(|side| side.min(largest));
        if size.contains(&0) {
            return Err(Outcome::Hidden);
        }
        if self.stale || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.gpu.device, &self.config);
        }
        let next = self.surface.get_current_texture();
        self.stale = matches!(next, CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated);
        match next {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => Ok(frame),
            CurrentSurfaceTexture::Occluded => Err(Outcome::Hidden),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Outdated => Err(Outcome::Missed),
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => Err(Outcome::Lost),
        }
    }

    fn copy_picture(&self, pass: &mut wgpu::RenderPass, picture: &wgpu::TextureView, at: egui::Rect) {
        let whole = egui::vec2(self.config.width as f32, self.config.height as f32);
        let at = at.intersect(egui::Rect::from_min_size(egui::Pos2::ZERO, whole));
        if !at.is_positive() {
            return;
        }
        let group = self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("kagee picture"),
            layout: &self.copy.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: wgpu::BindingResource::TextureView(picture),
            }],
        });
        let linear =
            u32::from(picture.texture().format().is_srgb()) | u32::from(self.config.format.is_srgb()) << 1;
        pass.set_viewport(at.left(), at.top(), at.width(), at.height(), 0.0, 1.0);
        pass.set_pipeline(&self.copy);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, linear..linear + 1);
    }
}
