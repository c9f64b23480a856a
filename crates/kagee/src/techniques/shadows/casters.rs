//! Culls the casters against the cascades, and draws them.

use super::cascades::{CascadeLayout, MAX_CASCADES, ShadowProjection};
use super::defs::{CASTER_PROGRAM, ShadowDefs};
use super::floor::FloorSelection;
use super::layer::{ShadowLayer, ShadowSceneSummary};
use crate::Error;
use crate::cache::ArcByAddress;
use crate::gpu::{BindingSet, InstanceBuffer};
use crate::mesh::LodChain;
use crate::pipeline::{
    BindGroupSlot, BlendMode, DefTraits, DepthState, PassRecorder, PipelineKey, Registry, RenderPass,
    ShaderDefs,
};
use crate::queue::{bind_batch, create_base_pipeline};
use crate::scene::{Batch, BatchId, BatchKey, Resources};
use crate::visibility::{BatchQuery, InstanceEntry, LodBuckets};
use glam::Vec4;
use kagee_data::Casts;
use std::ops::Range;

/// The permitted error of a caster's level of detail, in texels. The blur hides more than this.
const BLURRED_LOD_ERROR: f32 = 0.3;
/// The same for scenery and ground, whose depth is also compared without a blur.
const DEPTH_LOD_ERROR: f32 = 0.2;

/// The batch tag with the LOD chain for shadow passes, which ignores the attributes that only affect shading.
#[derive(PartialEq, Eq, Hash)]
struct CasterLodChain(ArcByAddress<LodChain>);

/// Selects the LOD chain that `key` is drawn with in shadow passes.
pub(super) fn select_caster_lod_chain(resources: &Resources, key: &mut BatchKey) -> Result<(), Error> {
    let lod_chain = key.mesh.get_lod_chain(&resources.gpu, resources.registry.get_geometry_defs(key.defs))?;
    key.tags.insert(CasterLodChain(ArcByAddress(lod_chain)));
    Ok(())
}

/// Ground, which is drawn only into the floor, uses the camera's chain.
fn get_lod_chain(key: &BatchKey) -> Option<&LodChain> {
    key.tags.get::<CasterLodChain>().map(|tag| &*tag.0).or(key.lod_chain.as_deref())
}

/// The inputs of one frame's caster passes.
pub(super) struct CasterContext<'a> {
    pub defs: &'a ShadowDefs,
    pub registry: &'a Registry,
    pub batches: BatchQuery<'a>,
    pub summary: &'a ShadowSceneSummary,
    pub layout: &'a CascadeLayout,
    pub floor: Option<FloorSelection>,
    pub frame_bindings: &'a BindingSet,
}

/// What a pass stores for each texel.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CasterPassMode {
    /// The maximum coverage and the maximum height.
    Coverage,
    /// Those and the depth of the highest caster. Surfaces on the floor have no coverage.
    Scenery,
    /// The depth of the lowest surface that faces the sun.
    LowestFloor,
    /// The depth of the highest such surface that casts no shadow.
    HighestGround,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MotionFilter {
    All,
    Static,
    Moving,
}

impl MotionFilter {
    #[inline]
    fn accepts_instance(self, is_moving: bool) -> bool {
        self == Self::All || is_moving == (self == Self::Moving)
    }

    #[inline]
    fn accepts_group(self, has_moving_instances: bool) -> bool {
        self != Self::Moving || has_moving_instances
    }
}

struct CasterDraw {
    batch: BatchId,
    lod_level: u8,
    instances: Range<u32>,
}

#[derive(Default)]
pub(super) struct CasterList {
    /// The address of each instance's data, and its cascade index.
    instances: InstanceBuffer<InstanceEntry>,
    lod_buckets: LodBuckets,
    draws: Vec<CasterDraw>,
    /// The UV rectangle that each instance can cover.
    pub rectangles: Vec<Vec4>,
}

impl CasterList {
    /// Replaces the list with the instances that pass both filters and intersect a cascade of `projection`.
    pub fn cull(
        &mut self,
        context: &CasterContext,
        projection: &ShadowProjection,
        motion: MotionFilter,
        batch_filter: impl Fn(&Batch) -> bool,
    ) {
        self.instances.items.clear();
        self.draws.clear();
        self.rectangles.clear();
        let volumes: [_; MAX_CASCADES] = std::array::from_fn(|index| projection.get_cascade_volume(index));
        let optimizations = projection.optimizations;
        for (id, batch) in context.batches.iter() {
            if !batch_filter(batch) || !motion.accepts_group(batch.has_moving_instances) {
                continue;
            }
            let lod_error = match context.defs.get_caster_layer(&batch.key) {
                None | Some(ShadowLayer::Scenery) => DEPTH_LOD_ERROR,
                Some(_) => BLURRED_LOD_ERROR,
            };
            let lod_chain = get_lod_chain(&batch.key).filter(|_| optimizations.simplifying);
            for (cascade_index, volume) in (0u32..).zip(&volumes[..projection.cascade_count]) {
                let intersects_cascade = |bounds| {
                    !optimizations.culling || volume.frustum.get_visible_depth_range(bounds).is_some()
                };
                if !intersects_cascade(batch.total_bounds) {
                    continue;
                }
                for (cluster, indices) in batch.iter_clusters() {
                    if !motion.accepts_group(cluster.has_moving_instances)
                        || !intersects_cascade(cluster.bounds)
                    {
                        continue;
                    }
                    for index in indices {
                        let bounds = batch.bounds[index];
                        if motion.accepts_instance(batch.is_moving[index]) && intersects_cascade(bounds) {
                            let max_error = lod_error * volume.texel_size / batch.scales[index];
                            let lod_level = lod_chain.map_or(0, |chain| chain.select_level(max_error, 2.0));
                            self.lod_buckets
                                .get_bucket(lod_level)
                                .push([batch.addresses[index], cascade_index]);
                            self.rectangles.push(volume.get_uv_rectangle(bounds));
                        }
                    }
                }
            }
            for (lod_level, instances) in self.lod_buckets.drain_into(&mut self.instances.items) {
                self.draws.push(CasterDraw { batch: id, lod_level, instances });
            }
        }
    }

    pub fn upload(&mut self, recorder: &mut PassRecorder) {
        self.instances.upload(recorder.gpu, recorder.stats);
    }

    pub fn draw(&self, pass: &mut RenderPass, context: &CasterContext, mode: CasterPassMode) {
        let CasterContext { defs, registry, .. } = context;
        let camera_only_defs = registry.get_defs(DefTraits::CAMERA_GEOMETRY) | ShaderDefs::BILLBOARD_TILT;
        let pass_defs = ShaderDefs::SHADOW_PASS
            | defs.cascades.when(context.layout.sun.cascade_count > 1)
            | defs.floor.when(mode == CasterPassMode::Scenery && context.floor.is_some());
        pass.set_bindings(BindGroupSlot::Frame, context.frame_bindings);
        self.instances.bind(&mut pass.raw);
        for draw in &self.draws {
            let batch = &context.batches[draw.batch];
            let key = &batch.key;
            let Some(lod_chain) = get_lod_chain(key) else { continue };
            let shader_defs = (registry.get_geometry_defs(key.defs) - camera_only_defs)
                | (key.defs & (ShaderDefs::TRANSLUCENT | defs.painted_caster))
                | pass_defs;
            let base = create_base_pipeline(key, &CASTER_PROGRAM, shader_defs);
            let back_faces = Some(wgpu::Face::Back);
            let pipeline = match mode {
                CasterPassMode::Coverage | CasterPassMode::Scenery => {
                    // The front faces of a closed mesh cover its outline, but a one-sided roof or leaf blocks
                    // light from either side.
                    let is_closed = !key.mesh.is_open && !shader_defs.intersects(ShaderDefs::ALPHA);
                    PipelineKey { cull_mode: back_faces.filter(|_| is_closed), blend: BlendMode::Max, ..base }
                }
                CasterPassMode::LowestFloor => {
                    PipelineKey { cull_mode: back_faces, depth: DepthState::FARTHEST, ..base }
                }
                CasterPassMode::HighestGround if key.casts != Casts::None => continue,
                CasterPassMode::HighestGround => PipelineKey { cull_mode: back_faces, ..base },
            };
            bind_batch(pass, batch, pipeline);
            lod_chain.draw(pass, draw.lod_level, draw.instances.clone());
        }
    }
}
