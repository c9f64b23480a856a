//! A tiny engine that knows nothing of kagee. Like Bevy, it draws with 4× MSAA and a reverse-Z
//! `Depth32Float` buffer that has no stencil.

use crate::Result;
use glam::Mat4;
use std::sync::Arc;
use wgpu::*;
use winit::{event_loop::ActiveEventLoop, window::Window};

const SAMPLES: u32 = 4;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub struct Host {
    pub device: Device,
    pub queue: Queue,
    pub color: TextureView,
    pub depth: TextureView,
    surface: Surface<'static>,
    config: SurfaceConfiguration,
    pipeline: RenderPipeline,
    camera: Buffer,
    group: BindGroup,
}

impl Host {
    pub fn new(events: &ActiveEventLoop, window: Arc<Window>) -> Result<Self> {
        let display = Box::new(events.owned_display_handle());
        let instance = Instance::new(InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window)?;
        let options = RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let required_limits = Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
        let (device, queue) = pollster::block_on(
            adapter.request_device(&DeviceDescriptor { required_limits, ..Default::default() }),
        )?;
        let mut config =
            surface.get_default_config(&adapter, 1, 1).ok_or("the adapter cannot draw to the window")?;
        (config.format, config.present_mode) = (config.format.add_srgb_suffix(), PresentMode::AutoVsync);
        surface.configure(&device, &config);

        let pipeline = hoop_pipeline(&device, config.format);
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let camera = device.create_buffer(&BufferDescriptor {
            label: None,
            size: 64,
            usage,
            mapped_at_creation: false,
        });
        let group = device.create_bind_group(&BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[BindGroupEntry { binding: 0, resource: camera.as_entire_binding() }],
        });
        let [color, depth] = buffers(&device, &config);
        Ok(Self { device, queue, color, depth, surface, config, pipeline, camera, group })
    }

    pub fn format(&self) -> TextureFormat {
        self.config.format
    }

    pub fn size(&self) -> [u32; 2] {
        [self.config.width, self.config.height]
    }

    /// The window's next picture, or none if this frame has to be skipped.
    pub fn begin(&mut self, size: [u32; 2]) -> Option<SurfaceTexture> {
        if size != self.size() && !size.contains(&0) {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.device, &self.config);
            [self.color, self.depth] = buffers(&self.device, &self.config);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => Some(frame),
            _ => {
                self.surface.configure(&self.device, &self.config);
                None
            }
        }
    }

    pub fn clear_depth(&self, encoder: &mut CommandEncoder) {
        let depth_stencil_attachment = Some(self.depth_attachment(LoadOp::Clear(0.0)));
        encoder.begin_render_pass(&RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
    }

    /// The host's opaque pass. It draws over what is there, and resolves to the window.
    pub fn draw_hoop(&self, encoder: &mut CommandEncoder, window: &TextureView, clip_from_world: Mat4) {
        self.queue.write_buffer(
            &self.camera,
            0,
            clip_from_world.to_cols_array().map(f32::to_ne_bytes).as_flattened(),
        );
        let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
            color_attachments: &[Some(RenderPassColorAttachment {
                view: &self.color,
                depth_slice: None,
                resolve_target: Some(window),
                ops: Operations { load: LoadOp::Load, store: StoreOp::Store },
            })],
            depth_stencil_attachment: Some(self.depth_attachment(LoadOp::Load)),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..130, 0..1);
    }

    fn depth_attachment(&self, load: LoadOp<f32>) -> RenderPassDepthStencilAttachment<'_> {
        let depth_ops = Some(Operations { load, store: StoreOp::Store });
        RenderPassDepthStencilAttachment { view: &self.depth, depth_ops, stencil_ops: None }
    }
}

fn buffers(device: &Device, config: &SurfaceConfiguration) -> [TextureView; 2] {
    [config.format, DEPTH].map(|format| {
        let texture = device.create_texture(&TextureDescriptor {
            label: None,
            size: Extent3d { width: config.width, height: config.height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: SAMPLES,
            dimension: TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    })
}

fn hoop_pipeline(device: &Device, format: TextureFormat) -> RenderPipeline {
    let module = &device.create_shader_module(include_wgsl!("hoop.wgsl"));
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: PrimitiveState { topology: PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: Some(DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: MultisampleState { count: SAMPLES, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
