//! One camera's particles.
//!
//! An instance is a chunk of one layer's particles, and has the address of its settings. So neighbours in the sort
//! order share a draw whatever their effects, unless their sprites are on different atlas pages.

use super::budget::{find_chunk_limit, find_index_stride};
use super::reflection::ParticleReflectionUniform;
use super::roof_map::RoofMap;
use super::system::{EmissionMode, ParticleLayer};
use super::{EmitterInstance, ParticleDefs, weather};
use crate::atlas::AtlasPage;
use crate::culling::{SortClass, SortOrder};
use crate::gpu::{BindingSet, GpuContext, InstanceBuffer, name_binding};
use crate::pipeline::{
    BindGroupSlot, BlendMode, CustomDrawId, DepthState, PipelineKey, ProgramDescriptor, RenderPass,
    ShaderDefs,
};
use crate::queue::{CustomDraw, RenderPhase, RenderQueue};
use crate::scene::Scene;
use crate::stats::{ExceededLimits, Stats};
use crate::visibility::ViewCamera;
use glam::{Vec3, Vec4};
use kagee_data::scramble;
use std::ops::Range;
use std::sync::Arc;

/// The number of particles in one instance.
pub(super) const CHUNK_SIZE: u32 = 32;
/// Weather is drawn after everything else in its phase.
const WEATHER_SORT_KEY: u64 = u64::MAX - 1;
/// Weather needs up to about this many chunks for each `CHUNK_SIZE` visible particles, as its cells are partly empty
/// and partly outside the view.
const WEATHER_CHUNK_FACTOR: usize = 3;

/// See `ParticleChunk` in `simulation.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct ParticleChunk {
    pub origin: Vec4,
    pub space: Vec4,
    pub clock: Vec4,
    pub words: [u32; 4],
}

const CHUNK_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<ParticleChunk>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Uint32x4],
};

pub(super) static PARTICLE_PROGRAM: ProgramDescriptor = ProgramDescriptor {
    path: "techniques/particles/particle.wgsl",
    get_vertex_layouts: |_| vec![CHUNK_LAYOUT],
};

/// One layer of one emitter that has passed culling.
pub(super) struct VisibleLayer<'a> {
    pub emitter: &'a EmitterInstance,
    pub layer: &'a ParticleLayer,
    layer_index: u32,
    /// Comparable with the keys of the queue's items.
    sort_key: u64,
}

impl VisibleLayer<'_> {
    pub fn get_seed(&self) -> u32 {
        scramble([self.emitter.seed, self.layer_index])
    }

    /// Returns the number of chunks that it needs at full density. For weather that is an estimate.
    fn count_chunks(&self) -> usize {
        let chunk_count = self.layer.particle_count.div_ceil(CHUNK_SIZE) as usize;
        if self.layer.is_weather() { chunk_count * WEATHER_CHUNK_FACTOR } else { chunk_count }
    }

    /// Appends `chunk_count` chunks of a burst or a stream, with positions relative to `eye`.
    fn append_emitted_chunks(
        &self,
        chunks: &mut Vec<ParticleChunk>,
        chunk_count: usize,
        eye: Vec3,
        time: f64,
    ) {
        let Self { emitter, layer, .. } = *self;
        let total_age = time - emitter.start_time - layer.delay;
        let (cycle, age) = match layer.mode {
            EmissionMode::Stream => {
                ((total_age / layer.max_lifetime).floor() as u32, total_age % layer.max_lifetime)
            }
            _ => (0, total_age),
        };
        let time_since_stop = (time - emitter.stop_time).max(-1.0);
        let stride =
            if chunk_count < self.count_chunks() { find_index_stride(layer.particle_count) } else { 1 };
        let chunk_stride = u64::from(stride) * u64::from(CHUNK_SIZE);
        let seed = self.get_seed();
        chunks.extend((0..chunk_count as u64).map(|chunk_index| {
            let first_index = (chunk_index * chunk_stride % u64::from(layer.particle_count)) as u32;
            ParticleChunk {
                origin: (emitter.transform.position - eye).extend(emitter.transform.scale),
                space: emitter.transform.rotation.into(),
                clock: Vec4::new(
                    age as f32,
                    time_since_stop as f32,
                    emitter.floor_height - eye.y,
                    stride as f32,
                ),
                words: [layer.block.start, first_index, seed, cycle],
            }
        }));
    }
}

/// Returns the layers of `emitters` that `camera` may see, back to front.
fn cull_layers<'a>(
    emitters: impl Iterator<Item = &'a EmitterInstance>,
    scene: &Scene,
    camera: &ViewCamera,
) -> Vec<VisibleLayer<'a>> {
    let mut layers = Vec::new();
    let frustum = camera.get_frustum(2.0 * camera.pixel_scale);
    for emitter in emitters {
        let transform = emitter.transform;
        let emitter_key = match scene.mode().sort_axis() {
            Some(axis) => {
                SortOrder::pack_2d_key(emitter.sort_layer, SortClass::Standing, emitter.sort_point.dot(axis))
            }
            None => SortOrder::pack_depth_key(camera.get_depth(transform.position)),
        };
        for (layer_index, layer) in emitter.iter_active_layers(scene.time) {
            if camera.is_reflection() && !layer.is_reflected {
                continue;
            }
            if layer.is_weather() {
                layers.push(VisibleLayer { emitter, layer, layer_index, sort_key: WEATHER_SORT_KEY });
            } else if frustum.intersects(layer.get_bounds(transform.position, transform.scale)) {
                layers.push(VisibleLayer { emitter, layer, layer_index, sort_key: emitter_key });
            }
        }
    }
    layers.sort_unstable_by_key(|layer| (layer.sort_key, layer.emitter.seed, layer.layer_index));
    layers
}

/// The chunks of one visible layer.
struct LayerDraw {
    sort_key: u64,
    /// The emitter's position. Weather has none.
    position: Option<Vec3>,
    atlas_page: Option<Arc<AtlasPage>>,
    chunks: Range<u32>,
}

/// What the main view shares with its reflections.
#[derive(Clone, Copy)]
pub(super) struct MainView {
    /// Positions are relative to its eye in every view.
    pub camera: ViewCamera,
    pub has_roof_map: bool,
}

#[derive(Default)]
pub(crate) struct ParticleViewState {
    /// The defs of the fog and the lights that apply to particles.
    pub environment_defs: ShaderDefs,
    pub(super) main_view: Option<MainView>,
    /// Exists only in the main view's state, and only while there is weather that roofs stop.
    pub(super) roof_map: Option<RoofMap>,
    /// Back to front.
    draws: Vec<LayerDraw>,
    is_2d: bool,
    is_over_budget: bool,
    chunks: InstanceBuffer<ParticleChunk>,
    index_buffer: Option<wgpu::Buffer>,
    /// Set in the state of a reflection.
    reflection: Option<ParticleReflectionUniform>,
    reflection_buffer: Option<(wgpu::Buffer, BindingSet)>,
}

impl ParticleViewState {
    /// Makes this the state of a reflection of `main`, which must have been prepared.
    pub fn set_main_view(&mut self, main: &Self) {
        self.main_view = main.main_view;
    }

    /// Culls and sorts the layers of `emitters`, and lists their chunks.
    pub(super) fn collect_layers<'a>(
        &mut self,
        emitters: impl Iterator<Item = &'a EmitterInstance>,
        scene: &Scene,
        camera: &ViewCamera,
    ) {
        let main_camera = self.main_view.as_ref().map_or(camera, |main_view| &main_view.camera);
        self.is_2d = scene.mode().is_2d();
        self.reflection =
            camera.clip_plane.map(|plane| ParticleReflectionUniform::new(camera, plane, main_camera));
        self.draws.clear();
        let chunks = &mut self.chunks.items;
        chunks.clear();
        let layers = cull_layers(emitters, scene, camera);
        let chunk_limit = find_chunk_limit(layers.iter().map(VisibleLayer::count_chunks));
        self.is_over_budget = chunk_limit.is_some();
        for visible in &layers {
            let first_chunk = chunks.len() as u32;
            let chunk_count = visible.count_chunks().min(chunk_limit.unwrap_or(usize::MAX));
            if visible.layer.is_weather() {
                let count_scale = chunk_count as f32 / visible.count_chunks() as f32;
                weather::append_chunks(chunks, visible, count_scale, camera, main_camera.eye, scene.time);
            } else {
                visible.append_emitted_chunks(chunks, chunk_count, main_camera.eye, scene.time);
            }
            self.draws.push(LayerDraw {
                sort_key: visible.sort_key,
                position: (!visible.layer.is_weather()).then_some(visible.emitter.transform.position),
                atlas_page: visible.layer.sprite_frames.as_ref().map(|allocation| allocation.page.clone()),
                chunks: first_chunk..chunks.len() as u32,
            });
        }
    }

    /// Inserts each layer into its sorted phase, after the items that have the same key.
    pub(super) fn insert_draws(&self, queue: &mut RenderQueue, id: CustomDrawId) {
        let phase = if self.is_2d { RenderPhase::Sprite2d } else { RenderPhase::Translucent };
        for (index, draw) in (0..).zip(&self.draws) {
            let item_count = queue.count_items_before(phase, draw.sort_key + 1);
            queue.insert_custom_draw(
                phase,
                item_count,
                draw.sort_key,
                CustomDraw { id, items: index..index + 1, position: draw.position },
            );
        }
    }

    pub fn upload(&mut self, gpu: &GpuContext, stats: &mut Stats) {
        if self.chunks.items.is_empty() {
            return;
        }
        if self.is_over_budget {
            stats.exceeded_limits |= ExceededLimits::PARTICLES;
        }
        self.chunks.upload(gpu, stats);
        if self.index_buffer.is_none() {
            let indices =
                (0..CHUNK_SIZE as u16).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| quad * 4 + corner));
            self.index_buffer =
                gpu.create_buffer(wgpu::BufferUsages::INDEX, &indices.collect::<Vec<_>>()).ok();
        }
        if let Some(uniform) = &self.reflection {
            let (buffer, _) = self.reflection_buffer.get_or_insert_with(|| {
                let buffer = gpu.create_uniform_buffer(uniform);
                let bindings = BindingSet::new([name_binding("particle_reflection", &buffer)]);
                (buffer, bindings)
            });
            gpu.queue.write_buffer(buffer, 0, bytemuck::bytes_of(uniform));
        }
    }

    /// Draws the layers in `range`, with one call for each run that needs at most one atlas page.
    pub(super) fn draw_layers(&self, pass: &mut RenderPass, range: Range<u32>, defs: ParticleDefs) {
        let Some(index_buffer) = &self.index_buffer else { return };
        self.chunks.bind(&mut pass.raw);
        pass.raw.set_index_buffer(index_buffer.slice(..), wgpu::IndexFormat::Uint16);
        if let Some((_, bindings)) = &self.reflection_buffer {
            pass.set_bindings(BindGroupSlot::Material, bindings);
        }
        let view_defs = self.environment_defs
            | ShaderDefs::REFLECTED.when(self.reflection.is_some())
            | defs.roofs.when(self.main_view.is_some_and(|main_view| main_view.has_roof_map));
        let mut remaining = &self.draws[range.start as usize..range.end as usize];
        while !remaining.is_empty() {
            let page = remaining.iter().find_map(|draw| draw.atlas_page.as_ref());
            let shares_page =
                |draw: &&LayerDraw| draw.atlas_page.as_ref().zip(page).is_none_or(|(a, b)| Arc::ptr_eq(a, b));
            let run_length = remaining.iter().take_while(shares_page).count();
            let instances = remaining[0].chunks.start..remaining[run_length - 1].chunks.end;
            remaining = &remaining[run_length..];
            if instances.is_empty() {
                continue;
            }
            pass.set_pipeline(PipelineKey {
                topology: wgpu::PrimitiveTopology::TriangleList,
                blend: BlendMode::Over,
                depth: if self.is_2d { DepthState::IGNORE } else { DepthState::IN_FRONT },
                ..PipelineKey::for_rectangles(
                    &PARTICLE_PROGRAM,
                    view_defs | defs.sprites.when(page.is_some()),
                )
            });
            if let Some(page) = page {
                pass.set_bindings(BindGroupSlot::Primitive, &page.get_bindings());
            }
            pass.draw_indexed(0..CHUNK_SIZE * 6, instances);
        }
    }
}
