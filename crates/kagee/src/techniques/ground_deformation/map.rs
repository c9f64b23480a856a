//! A view's top-down map of the visible stamps.
//!
//! A texel has the fraction of the full depth, its gradient along x and z, and the height of the deformed ground,
//! which keeps a trail on a bridge off the ground below. Stamps are drawn with the fraction as their depth, so the
//! deepest one supplies the whole texel and the ground needs only one tap.
//!
//! A texel can describe only one surface, so stacked grounds get a layer each. Layers are side by side in the texture.

use super::patches::PatchGrid;
use super::window::{FADE_FRACTION, MapWindow, get_ground_forward};
use super::{DeformationStamp, DeformationState};
use crate::atlas::AtlasPage;
use crate::cache::Cached;
use crate::gpu::{GpuContext, InstanceBuffer, describe_render_texture, uniform_struct};
use crate::pipeline::{
    Attachments, BindGroupSlot, DepthState, PassRecorder, PipelineKey, ProgramDescriptor, ShaderDefs,
};
use crate::visibility::ViewCamera;
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use kagee_data::Bounds;
use std::ops::Range;
use std::sync::Arc;
use wgpu::TextureFormat;

/// The metres after which the roughness noise repeats. Must match `stamp.wgsl`.
const NOISE_PERIOD: f32 = 64.0;
/// With more stacked grounds than this in view, every eighth one shares a layer.
const MAX_LAYERS: u32 = 8;

uniform_struct! {
    /// `frame.deformation`. It is all zero if no stamp is visible.
    pub(super) struct DeformationUniform {
        /// The near and the far window: the eye-relative origin (xy), and the reciprocal of the extent (zw).
        pub windows: [Vec4; 2],
        /// For each window, the reciprocal of the fraction over which it fades out, or 0 if it does not exist.
        pub edge_sharpness: Vec2,
        pub window_count: f32,
        /// The eye-relative height that texels' heights are measured from.
        pub base_height: f32,
        /// In metres, or 0 while planes are not displaced.
        pub patch_vertex_spacing: f32,
        pub layer_count: f32,
        pub padding: Vec2,
    }
}

/// See `StampInstance` in `stamp.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct StampInstance {
    endpoints: Vec4,
    ground: Vec4,
    profile: Vec4,
    window: Vec4,
    texel_size_roughness: Vec2,
    atlas_rect: [u32; 2],
}

impl StampInstance {
    /// Heights are relative to `base_height`, to fit in half floats.
    fn new(stamp: &DeformationStamp, window: &MapWindow, base_height: f32, time: f64) -> Self {
        let [start, end] = stamp.endpoints;
        let [start_depth, end_depth] = stamp.get_remaining_depths(time);
        Self {
            endpoints: (start.xz() - window.origin, end.xz() - window.origin).into(),
            ground: (Vec2::new(start.y, end.y) - base_height, stamp.slope).into(),
            profile: Vec4::new(start_depth, end_depth, stamp.radius, stamp.strength),
            window: (window.origin.rem_euclid(Vec2::splat(NOISE_PERIOD)), window.get_extent()).into(),
            texel_size_roughness: Vec2::new(window.texel_size, stamp.roughness),
            atlas_rect: stamp.image.as_ref().map_or([0; 2], |allocation| allocation.frame_rects[0]),
        }
    }
}

const STAMP_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<StampInstance>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![
        0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x2, 5 => Uint32x2
    ],
};

pub(super) static STAMP_PROGRAM: ProgramDescriptor = ProgramDescriptor {
    path: "techniques/ground_deformation/stamp.wgsl",
    get_vertex_layouts: |_| vec![STAMP_LAYOUT],
};

struct StampDraw {
    /// The layer (x) and the window (y).
    tile: UVec2,
    atlas_page: Option<Arc<AtlasPage>>,
    instances: Range<u32>,
}

struct MapTextures {
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
    is_initialized: bool,
}

impl MapTextures {
    fn new(gpu: &GpuContext, size: UVec2) -> Self {
        let describe = |format| describe_render_texture("kagee dents", format, size.into());
        let depth = wgpu::TextureDescriptor {
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            ..describe(TextureFormat::Depth32Float)
        };
        Self {
            color: gpu.create_texture(&describe(TextureFormat::Rgba16Float)),
            depth: gpu.create_texture(&depth),
            is_initialized: false,
        }
    }
}

#[derive(Default)]
pub(crate) struct DeformationMap {
    pub(super) patches: PatchGrid,
    visible_stamps: Vec<DeformationStamp>,
    instances: InstanceBuffer<StampInstance>,
    draws: Vec<StampDraw>,
    /// Of one window. In the texture, the far window is below the near one.
    window_resolution: UVec2,
    textures: Cached<UVec2, MapTextures>,
}

fn get_atlas_page(stamp: &DeformationStamp) -> Option<&Arc<AtlasPage>> {
    stamp.image.as_ref().map(|allocation| &allocation.page)
}

/// Stamps with equal keys share a draw.
fn get_draw_key(stamp: &DeformationStamp) -> (u32, Option<*const AtlasPage>) {
    (stamp.stack_index, get_atlas_page(stamp).map(Arc::as_ptr))
}

impl DeformationMap {
    /// Returns the map's texture, or `None` if no stamp is visible.
    pub fn get_map(&self) -> Option<&wgpu::TextureView> {
        self.textures.get().filter(|_| !self.instances.items.is_empty()).map(|textures| &textures.color)
    }

    /// Fills `visible_stamps`, and returns their bounds and their smallest depth.
    fn cull_stamps(&mut self, state: &DeformationState, camera: &ViewCamera) -> (Bounds, f32) {
        let frustum = camera.get_frustum(2.0);
        let margin = state.grounds.max_depth;
        let mut total_bounds = Bounds::EMPTY;
        let mut min_depth = f32::MAX;
        for stamp in state.stamps.iter_in_frustum(frustum, margin).chain(&state.open_stamps) {
            let bounds = stamp.get_bounds();
            if let Some((depth, _)) = frustum.get_visible_depth_range(bounds.grown(margin))
                && stamp.is_visible_at(state.time)
            {
                total_bounds = total_bounds.union(bounds);
                min_depth = min_depth.min(depth.max(camera.get_min_visible_depth(bounds)));
                self.visible_stamps.push(stamp.clone());
            }
        }
        (total_bounds, min_depth)
    }

    /// Lists the stamps that `camera` can see, and the patches that they need.
    pub(super) fn prepare(
        &mut self,
        gpu: &GpuContext,
        state: &DeformationState,
        camera: &ViewCamera,
    ) -> DeformationUniform {
        self.visible_stamps.clear();
        self.draws.clear();
        self.instances.items.clear();
        self.patches.clear();
        let mut uniform = DeformationUniform::default();
        if state.grounds.is_empty() {
            return uniform;
        }
        let (bounds, min_depth) = self.cull_stamps(state, camera);
        let forward = get_ground_forward(camera);
        let endpoints = self.visible_stamps.iter().flat_map(|stamp| stamp.endpoints.map(Vec3::xz));
        let Some(nearest_point) = endpoints.min_by(|a, b| a.dot(forward).total_cmp(&b.dot(forward))) else {
            return uniform;
        };
        if self
            .visible_stamps
            .iter()
            .any(|stamp| get_draw_key(stamp) != get_draw_key(&self.visible_stamps[0]))
        {
            self.visible_stamps.sort_by_key(get_draw_key);
        }

        let (near_window, far_window) = MapWindow::fit_to_stamps(camera, bounds, min_depth, nearest_point);
        // A displacement of under half a pixel would not be visible.
        if state.grounds.max_depth * 2.0 >= near_window.texel_size {
            self.patches.set_window(&near_window);
            for stamp in self.visible_stamps.iter().filter(|stamp| near_window.overlaps(stamp.get_bounds())) {
                self.patches.insert_stamp(stamp, near_window.texel_size);
            }
        }
        let base_height = bounds.centre().y.round();
        let stack_count = self.visible_stamps.chunk_by(|a, b| a.stack_index == b.stack_index).count() as u32;
        let layer_count =
            stack_count.min(MAX_LAYERS).min(gpu.capabilities.max_texture_size / near_window.resolution.x);
        for (index, window) in std::iter::once(near_window).chain(far_window).enumerate() {
            self.add_window_draws(index as u32, &window, layer_count, base_height, state.time);
            uniform.windows[index] = (window.origin - camera.eye.xz(), window.get_extent().recip()).into();
            uniform.edge_sharpness[index] = if window.is_cropped { FADE_FRACTION.recip() } else { 1e4 };
        }
        if self.instances.items.is_empty() {
            return DeformationUniform::default();
        }
        let window_count = 1 + u32::from(far_window.is_some());
        uniform.window_count = window_count as f32;
        uniform.layer_count = layer_count as f32;
        uniform.base_height = base_height - camera.eye.y;
        uniform.patch_vertex_spacing = self.patches.vertex_spacing;
        self.window_resolution = near_window.resolution;
        self.textures
            .get_or_update(self.window_resolution * UVec2::new(layer_count, window_count), |&size| {
                MapTextures::new(gpu, size)
            });
        uniform
    }

    fn add_window_draws(
        &mut self,
        window_index: u32,
        window: &MapWindow,
        layer_count: u32,
        base_height: f32,
        time: f64,
    ) {
        let stack_levels = self.visible_stamps.chunk_by(|a, b| a.stack_index == b.stack_index);
        for (layer_index, level_stamps) in (0..layer_count).cycle().zip(stack_levels) {
            for stamps in level_stamps.chunk_by(|a, b| get_draw_key(a) == get_draw_key(b)) {
                let first_instance = self.instances.items.len() as u32;
                let overlapping = stamps.iter().filter(|stamp| window.overlaps(stamp.get_bounds()));
                self.instances
                    .items
                    .extend(overlapping.map(|stamp| StampInstance::new(stamp, window, base_height, time)));
                let instances = first_instance..self.instances.items.len() as u32;
                if !instances.is_empty() {
                    let tile = UVec2::new(layer_index, window_index);
                    self.draws.push(StampDraw {
                        tile,
                        atlas_page: get_atlas_page(&stamps[0]).cloned(),
                        instances,
                    });
                }
            }
        }
    }

    /// Records the pass that draws the map, unless its contents are unchanged.
    pub(super) fn record_pass(&mut self, recorder: &mut PassRecorder) {
        let Some(textures) = self.textures.get_mut().filter(|_| !self.draws.is_empty()) else { return };
        let previous_bytes = recorder.stats.list_bytes;
        self.instances.upload(recorder.gpu, recorder.stats);
        // Equal instances may show different images, as an atlas rectangle can be reused.
        let has_images = self.draws.iter().any(|draw| draw.atlas_page.is_some());
        if textures.is_initialized && recorder.stats.list_bytes == previous_bytes && !has_images {
            return;
        }
        textures.is_initialized = true;
        let attachments = Attachments {
            depth: Some(&textures.depth),
            clear_depth: Some(0.0),
            discard_depth: true,
            ..Attachments::color(&textures.color, true)
        };
        let mut pass = recorder.begin_pass("kagee dents", attachments);
        self.instances.bind(&mut pass.raw);
        for draw in &self.draws {
            let defs = ShaderDefs::SPRITE.when(draw.atlas_page.is_some());
            pass.set_viewport(self.window_resolution * draw.tile, self.window_resolution);
            pass.set_pipeline(PipelineKey {
                depth: DepthState::NEAREST,
                ..PipelineKey::for_rectangles(&STAMP_PROGRAM, defs)
            });
            if let Some(page) = &draw.atlas_page {
                pass.set_bindings(BindGroupSlot::Primitive, &page.get_bindings());
            }
            pass.draw_rectangles(draw.instances.clone());
        }
    }
}
