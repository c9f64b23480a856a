//! A top-down height map of the geometry around the camera, below which weather is not drawn.
//!
//! Static and moving instances are in separate layers, and each is drawn again only when its own instances change or
//! the window moves by a quarter of its size. The shader takes the higher of the two, so the result does not depend on
//! which layer an instance is in.

use crate::gpu::{
    BindingSet, GpuContext, InstanceBuffer, NamedBinding, describe_render_texture, name_binding,
    uniform_struct,
};
use crate::mesh::{LodChain, get_vertex_layouts};
use crate::pipeline::{
    Attachments, BindGroupSlot, DefTraits, DepthState, PassRecorder, PipelineKey, ProgramDescriptor,
    ShaderDefs,
};
use crate::queue::{bind_batch, create_base_pipeline};
use crate::scene::{Batch, BatchId, BatchInstance, BatchKey, Scene};
use crate::techniques::ViewContext;
use crate::visibility::{InstanceEntry, LodBuckets};
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use kagee_data::{Bounds, Casts, Role, Topology};
use std::ops::Range;
use std::sync::Arc;

/// The texels along each side. Must match `roof_sample.wgsl`.
const RESOLUTION: u32 = 1024;
/// The permitted error of a level of detail, in texels.
const MAX_LOD_ERROR: f32 = 0.3;

pub(super) static ROOF_PROGRAM: ProgramDescriptor =
    ProgramDescriptor { path: "techniques/particles/roof_map.wgsl", get_vertex_layouts };

uniform_struct! {
    /// `frame.roofs`. Positions are relative to the eye.
    pub(super) struct RoofUniform {
        /// The window's minimum x and z, and the reciprocal of its size in metres.
        pub origin: Vec2,
        pub inverse_size: f32,
        pub padding: f32,
        /// For each layer, the height at depth 0 (x) and the metres down to depth 1 (y).
        pub height_ranges: [Vec4; 2],
    }
}

/// A square of the XZ plane. Its size is a power of two and its texels are aligned to the world.
#[derive(Clone, Copy, PartialEq)]
struct RoofWindow {
    origin: Vec2,
    size: f32,
}

impl RoofWindow {
    fn from_sphere(centre: Vec3, radius: f32) -> Self {
        // Snapping moves the centre by up to an eighth of the size.
        let size = (radius * 8.0 / 3.0).log2().ceil().exp2();
        let step = size / 4.0;
        Self { origin: (centre.xz() / step).round() * step - size / 2.0, size }
    }

    #[inline]
    fn overlaps(&self, bounds: Bounds) -> bool {
        bounds.max.xz().cmpge(self.origin).all() && bounds.min.xz().cmple(self.origin + self.size).all()
    }
}

/// The value is the index in `RoofUniform::height_ranges`.
#[derive(Clone, Copy, PartialEq)]
enum LayerKind {
    Static,
    Moving,
}

impl LayerKind {
    /// Returns a value that changes with this layer's instances in `batch`, or `None` if it can have none. Vertex
    /// animation is not drawn, so it does not count as movement.
    fn get_revision(self, batch: &Batch) -> Option<u64> {
        match self {
            Self::Static if batch.key.has_vertex_animation => Some(batch.revision),
            Self::Static => (batch.static_revision > 0).then_some(batch.static_revision),
            Self::Moving => {
                (batch.has_moving_instances && !batch.key.has_vertex_animation).then_some(batch.revision)
            }
        }
    }

    fn contains_instance(self, batch: &Batch, index: usize) -> bool {
        (batch.is_moving[index] && !batch.key.has_vertex_animation) == (self == Self::Moving)
    }
}

/// Returns whether a batch stops weather. An unlit or translucent mesh that casts no shadow is assumed to be a sky, a
/// cloud or a beam of light.
fn can_be_roof(key: &BatchKey) -> bool {
    let is_lit_solid = key.is_drawn && key.defs.contains(ShaderDefs::TOON) && !key.is_translucent();
    (key.casts != Casts::None || key.is_ground || is_lit_solid)
        && key.atlas_page.is_none()
        && key.mesh.source.topology == Topology::Triangles
        && !key.defs.intersects(ShaderDefs::ADD | ShaderDefs::MULTIPLY)
}

/// Returns whether `instance` belongs to an actor or is attached to one. Those do not stop weather, so that their
/// movement costs no pass.
fn is_actor(scene: &Scene, instance: &BatchInstance) -> bool {
    scene
        .iter_ancestors(instance.owner)
        .any(|key| scene.objects[key].prefab.settings.role == Some(Role::Actor))
}

struct RoofDraw {
    batch: BatchId,
    lod_chain: Arc<LodChain>,
    lod: u8,
    instances: Range<u32>,
}

/// What a layer's contents depend on.
#[derive(PartialEq)]
struct LayerInputs {
    window: RoofWindow,
    view_layers: u64,
    uses_lod: bool,
    /// These two identify the state of the batches that overlap the window.
    max_revision: u64,
    batch_count: usize,
}

#[derive(Default)]
struct RoofLayer {
    inputs: Option<LayerInputs>,
    entries: InstanceBuffer<InstanceEntry>,
    lod_buckets: LodBuckets,
    draws: Vec<RoofDraw>,
    bounds: Bounds,
    /// Created for the first draw.
    depth: Option<wgpu::TextureView>,
    needs_redraw: bool,
}

impl RoofLayer {
    /// Lists the layer's instances in `batches` again if they or `window` have changed.
    fn update(
        &mut self,
        kind: LayerKind,
        view: &ViewContext,
        window: RoofWindow,
        batches: &[(BatchId, &Batch)],
    ) {
        let revisions = batches.iter().filter_map(|(_, batch)| kind.get_revision(batch));
        let inputs = Some(LayerInputs {
            window,
            view_layers: view.camera.layers,
            uses_lod: view.camera.shortcuts.simplifying,
            max_revision: revisions.clone().max().unwrap_or(0),
            batch_count: revisions.count(),
        });
        if self.inputs == inputs {
            return;
        }
        self.inputs = inputs;
        self.entries.items.clear();
        self.draws.clear();
        self.bounds = Bounds::EMPTY;
        for &(id, batch) in batches.iter().filter(|(_, batch)| kind.get_revision(batch).is_some()) {
            self.add_batch(kind, view, window, id, batch);
        }
        self.needs_redraw = !self.draws.is_empty();
        if self.needs_redraw && self.depth.is_none() {
            let descriptor =
                describe_render_texture("kagee roofs", wgpu::TextureFormat::Depth32Float, [RESOLUTION; 2]);
            self.depth = Some(view.resources.gpu.create_texture(&descriptor));
        }
    }

    fn add_batch(
        &mut self,
        kind: LayerKind,
        view: &ViewContext,
        window: RoofWindow,
        id: BatchId,
        batch: &Batch,
    ) {
        let lod_chain = match &batch.key.lod_chain {
            Some(lod_chain) => Ok(lod_chain.0.clone()),
            None => batch.key.mesh.get_lod_chain(
                &view.resources.gpu,
                view.resources.registry.get_geometry_defs(batch.key.defs),
            ),
        };
        // A mesh that is not drawn casts a shadow, for which its chain has already been built.
        let Ok(lod_chain) = lod_chain else { return };
        let max_error = MAX_LOD_ERROR * window.size / RESOLUTION as f32;
        let clusters = batch.iter_clusters().filter(|(cluster, _)| window.overlaps(cluster.bounds));
        for index in clusters.flat_map(|(_, indices)| indices) {
            if !kind.contains_instance(batch, index)
                || !window.overlaps(batch.bounds[index])
                || is_actor(view.scene, &batch.instances[index])
            {
                continue;
            }
            let uses_lod = view.camera.shortcuts.simplifying;
            let lod = if uses_lod { lod_chain.select_level(max_error / batch.scales[index], 1.0) } else { 0 };
            self.lod_buckets.get_bucket(lod).push([batch.addresses[index], kind as u32]);
            self.bounds = self.bounds.union(batch.bounds[index]);
        }
        for (lod, instances) in self.lod_buckets.drain_into(&mut self.entries.items) {
            self.draws.push(RoofDraw { batch: id, lod_chain: lod_chain.clone(), lod, instances });
        }
    }

    /// Returns the layer's element of `RoofUniform::height_ranges`.
    fn get_height_range(&self, eye_height: f32) -> Vec4 {
        if self.draws.is_empty() {
            return Vec4::ZERO;
        }
        // The margin keeps the highest and the lowest surface inside the clip volume.
        let height = self.bounds.max.y - self.bounds.min.y;
        let margin = 1.0 + height * 0.01;
        Vec4::new(self.bounds.max.y + margin - eye_height, height + 2.0 * margin, 0.0, 0.0)
    }

    fn record_pass(&mut self, view: &ViewContext, recorder: &mut PassRecorder, frame_bindings: &BindingSet) {
        if !self.needs_redraw {
            return;
        }
        self.needs_redraw = false;
        self.entries.upload(recorder.gpu, recorder.stats);
        let attachments =
            Attachments { depth: self.depth.as_ref(), clear_depth: Some(1.0), ..Attachments::default() };
        let mut pass = recorder.begin_pass("kagee roofs", attachments);
        pass.set_bindings(BindGroupSlot::Frame, frame_bindings);
        self.entries.bind(&mut pass.raw);
        let registry = &view.resources.registry;
        // The map is cached, so it must not depend on the time.
        let animation_defs = registry.get_defs(DefTraits::GEOMETRY | DefTraits::CAMERA_GEOMETRY)
            | ShaderDefs::HOOKS
            | ShaderDefs::MOVING_UVS
            | ShaderDefs::MOTION_TEXTURE;
        for draw in &self.draws {
            let batch = &view.scene.batches[draw.batch];
            let defs = registry.get_geometry_defs(batch.key.defs - animation_defs) | ShaderDefs::SHADOW_PASS;
            let base = create_base_pipeline(&batch.key, &ROOF_PROGRAM, defs);
            // A ceiling may have only faces that point down. Depth grows downward, so the smallest is the highest.
            bind_batch(
                &mut pass,
                batch,
                PipelineKey { cull_mode: None, depth: DepthState::FARTHEST, ..base },
            );
            draw.lod_chain.draw(&mut pass, draw.lod, draw.instances.clone());
        }
    }
}

pub(super) struct RoofMap {
    layers: [RoofLayer; 2],
    /// Depth textures cannot be filtered.
    sampler: wgpu::Sampler,
}

impl RoofMap {
    pub fn new(gpu: &GpuContext) -> Self {
        Self {
            layers: Default::default(),
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor::default()),
        }
    }

    /// Makes the map cover the world-space sphere at `centre`, and adds its resources to `bindings`.
    pub fn prepare(
        &mut self,
        view: &ViewContext,
        centre: Vec3,
        radius: f32,
        bindings: &mut Vec<NamedBinding>,
    ) -> RoofUniform {
        let window = RoofWindow::from_sphere(centre, radius);
        let has_roofs = |(_, batch): &(BatchId, &Batch)| {
            window.overlaps(batch.total_bounds)
                && can_be_roof(&batch.key)
                && !batch.instances.iter().all(|instance| is_actor(view.scene, instance))
        };
        let batches: Vec<_> = view.query_batches().iter().filter(has_roofs).collect();
        let eye = view.camera.eye;
        let mut uniform = RoofUniform {
            origin: window.origin - eye.xz(),
            inverse_size: window.size.recip(),
            ..Default::default()
        };
        for (kind, name) in [(LayerKind::Static, "static_roof_map"), (LayerKind::Moving, "moving_roof_map")] {
            let layer = &mut self.layers[kind as usize];
            layer.update(kind, view, window, &batches);
            uniform.height_ranges[kind as usize] = layer.get_height_range(eye.y);
            // White reads as a depth of 1, which means that there is no surface.
            let depth = layer.depth.as_ref().filter(|_| !layer.draws.is_empty());
            bindings.push(name_binding(name, depth.unwrap_or(&view.resources.textures.white_texture.view)));
        }
        bindings.push(name_binding("roof_sampler", &self.sampler));
        uniform
    }

    /// Records a pass for each layer that has changed.
    pub fn record_passes(
        &mut self,
        view: &ViewContext,
        recorder: &mut PassRecorder,
        frame_bindings: &BindingSet,
    ) {
        for layer in &mut self.layers {
            layer.record_pass(view, recorder, frame_bindings);
        }
    }
}
