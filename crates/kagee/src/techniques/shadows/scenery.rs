//! The scenery layer. Static casters are cached, and moving ones are drawn over a copy of the cache.

use super::MAP_FORMAT;
use super::blur::BlurChain;
use super::cascades::ShadowProjection;
use super::casters::{CasterContext, CasterList, CasterPassMode, MotionFilter};
use super::defs::RESTORE_PROGRAM;
use super::dirty_rects::DirtyRects;
use super::floor::{FloorSelection, is_ground, is_scenery};
use super::layer::{SetRevision, ShadowLayer};
use crate::cache::Cached;
use crate::gpu::{BindingSet, GpuContext, describe_render_texture, name_binding};
use crate::pipeline::{Attachments, BindGroupSlot, DepthState, PassRecorder, PipelineKey, ShaderDefs};
use glam::{UVec2, Vec4};

fn create_depth_map(gpu: &GpuContext, size: UVec2) -> wgpu::TextureView {
    gpu.create_texture(&describe_render_texture(
        "kagee scenery depth",
        wgpu::TextureFormat::Depth32Float,
        size.into(),
    ))
}

fn get_attachments<'a>(
    coverage: &'a wgpu::TextureView,
    depth: &'a wgpu::TextureView,
    should_clear: bool,
) -> Attachments<'a> {
    Attachments {
        depth: Some(depth),
        clear_depth: should_clear.then_some(0.0),
        ..Attachments::color(coverage, should_clear)
    }
}

/// The static scenery alone. It exists only while other scenery moves.
struct StaticShadowCache {
    coverage: wgpu::TextureView,
    depth: wgpu::TextureView,
    bindings: BindingSet,
}

impl StaticShadowCache {
    fn new(gpu: &GpuContext, size: UVec2, nearest_sampler: &wgpu::Sampler) -> Self {
        let coverage =
            gpu.create_texture(&describe_render_texture("kagee still scenery", MAP_FORMAT, size.into()));
        let depth = create_depth_map(gpu, size);
        let bindings = BindingSet::new([
            name_binding("static_coverage", &coverage),
            name_binding("static_depth", &depth),
            name_binding("shadow_nearest_sampler", nearest_sampler),
        ]);
        Self { coverage, depth, bindings }
    }
}

/// The inputs of the static scenery and of the floor.
#[derive(Clone, Copy, PartialEq)]
struct StaticCacheKey {
    projection: ShadowProjection,
    static_revision: SetRevision,
    /// With a floor: the revision of the ground, and that of all scenery if moving scenery is part of the floor.
    floor_revisions: Option<(SetRevision, Option<SetRevision>)>,
    has_moving_scenery: bool,
}

impl StaticCacheKey {
    fn new(context: &CasterContext) -> Self {
        let summary = context.summary;
        let get_floor_revisions = |floor: FloorSelection| {
            let is_floor_moving =
                context.batches.iter().any(|(_, batch)| batch.has_moving_instances && floor.includes(batch));
            let scenery_revision = summary.layers[ShadowLayer::Scenery as usize].revision;
            (summary.ground_revision, is_floor_moving.then_some(scenery_revision))
        };
        Self {
            projection: context.layout.sun,
            static_revision: summary.static_scenery_revision,
            floor_revisions: context.floor.map(get_floor_revisions),
            has_moving_scenery: summary.has_moving_scenery,
        }
    }
}

pub(super) struct SceneryMap {
    pub depth: wgpu::TextureView,
    /// One texel if there is no floor.
    pub floor_depth: wgpu::TextureView,
    floor_bindings: BindingSet,
    nearest_sampler: wgpu::Sampler,
    /// By whether any scenery moves.
    static_cache: Cached<bool, Option<StaticShadowCache>>,
    static_key: Option<StaticCacheKey>,
    revision: SetRevision,
    deformation_revision: u64,
    floor_casters: CasterList,
    static_casters: CasterList,
    moving_casters: CasterList,
    /// Where the moving casters were before they were last culled.
    previous_rectangles: Vec<Vec4>,
    dirty_rects: DirtyRects,
    /// Whether `dirty_rects` holds the rectangles of the moving casters and no others.
    has_only_moving_rects: bool,
}

impl SceneryMap {
    pub fn new(gpu: &GpuContext, size: UVec2, has_floor: bool) -> Self {
        let floor_depth = create_depth_map(gpu, if has_floor { size } else { UVec2::ONE });
        let nearest_sampler = gpu.device.create_sampler(&Default::default());
        Self {
            depth: create_depth_map(gpu, size),
            floor_bindings: BindingSet::new([
                name_binding("shadow_floor_texels", &floor_depth),
                name_binding("shadow_nearest_sampler", &nearest_sampler),
            ]),
            floor_depth,
            nearest_sampler,
            static_cache: Cached::default(),
            static_key: None,
            revision: SetRevision::default(),
            deformation_revision: 0,
            floor_casters: CasterList::default(),
            static_casters: CasterList::default(),
            moving_casters: CasterList::default(),
            previous_rectangles: Vec::new(),
            dirty_rects: DirtyRects::default(),
            has_only_moving_rects: false,
        }
    }

    /// Updates `coverage`, the depth map and the blurred mip levels, where they are out of date.
    pub fn record(
        &mut self,
        recorder: &mut PassRecorder,
        context: &CasterContext,
        coverage: &wgpu::TextureView,
        blur_chain: &BlurChain,
    ) {
        let layer = &context.summary.layers[ShadowLayer::Scenery as usize];
        let static_key = StaticCacheKey::new(context);
        let is_static_stale = self.static_key != Some(static_key);
        let is_list_stale = is_static_stale || self.revision != layer.revision;
        if !is_list_stale && self.deformation_revision == layer.deformation_revision {
            return;
        }
        self.static_key = Some(static_key);
        self.revision = layer.revision;
        self.deformation_revision = layer.deformation_revision;

        let gpu = recorder.gpu;
        let size = context.layout.sun.get_texture_size();
        self.static_cache.get_or_update(static_key.has_moving_scenery, |&is_needed| {
            is_needed.then(|| StaticShadowCache::new(gpu, size, &self.nearest_sampler))
        });
        if is_static_stale {
            recorder.stats.scenery_redrawn = true;
            self.record_floor(recorder, context);
            self.record_static_casters(recorder, context, coverage);
        }
        if is_list_stale {
            self.cull_moving_casters(recorder, context, is_static_stale);
        } else if !self.has_only_moving_rects {
            self.dirty_rects.upload(gpu, recorder.stats, &self.moving_casters.rectangles);
            self.has_only_moving_rects = true;
        }
        if self.dirty_rects.is_empty() && !is_static_stale {
            return;
        }
        if let Some(Some(cache)) = self.static_cache.get() {
            let mut pass = recorder
                .begin_pass("kagee moving scenery", get_attachments(coverage, &self.depth, is_static_stale));
            pass.set_pipeline(PipelineKey {
                depth: DepthState::OVERWRITE,
                ..PipelineKey::for_rectangles(&RESTORE_PROGRAM, ShaderDefs::empty())
            });
            pass.set_bindings(BindGroupSlot::Material, &cache.bindings);
            self.dirty_rects.draw(&mut pass, size.as_vec2(), 0.0);
            pass.set_bindings(BindGroupSlot::View, &self.floor_bindings);
            self.moving_casters.draw(&mut pass, context, CasterPassMode::Scenery);
        }
        blur_chain.record(recorder, context.defs, &self.dirty_rects, is_static_stale);
    }

    fn record_floor(&mut self, recorder: &mut PassRecorder, context: &CasterContext) {
        let Some(floor) = context.floor else { return };
        self.floor_casters.cull(context, &context.layout.sun, MotionFilter::All, |batch| {
            is_ground(&batch.key) || floor.includes(batch)
        });
        self.floor_casters.upload(recorder);
        let attachments =
            Attachments { depth: Some(&self.floor_depth), clear_depth: Some(1.0), ..Attachments::default() };
        let mut pass = recorder.begin_pass("kagee shadow floor", attachments);
        self.floor_casters.draw(&mut pass, context, CasterPassMode::LowestFloor);
        self.floor_casters.draw(&mut pass, context, CasterPassMode::HighestGround);
    }

    fn record_static_casters(
        &mut self,
        recorder: &mut PassRecorder,
        context: &CasterContext,
        coverage: &wgpu::TextureView,
    ) {
        self.static_casters
            .cull(context, &context.layout.sun, MotionFilter::Static, |batch| is_scenery(&batch.key));
        self.static_casters.upload(recorder);
        let attachments = match self.static_cache.get() {
            Some(Some(cache)) => get_attachments(&cache.coverage, &cache.depth, true),
            _ => get_attachments(coverage, &self.depth, true),
        };
        let mut pass = recorder.begin_pass("kagee still scenery", attachments);
        pass.set_bindings(BindGroupSlot::View, &self.floor_bindings);
        self.static_casters.draw(&mut pass, context, CasterPassMode::Scenery);
    }

    /// The dirty region is that of the moving casters, with that of the static casters if `is_static_stale`, and
    /// otherwise with the one that the moving casters have left.
    fn cull_moving_casters(
        &mut self,
        recorder: &mut PassRecorder,
        context: &CasterContext,
        is_static_stale: bool,
    ) {
        std::mem::swap(&mut self.previous_rectangles, &mut self.moving_casters.rectangles);
        self.moving_casters
            .cull(context, &context.layout.sun, MotionFilter::Moving, |batch| is_scenery(&batch.key));
        self.moving_casters.upload(recorder);
        let other_rectangles =
            if is_static_stale { &self.static_casters.rectangles } else { &self.previous_rectangles };
        let rectangles = self.moving_casters.rectangles.iter().chain(other_rectangles);
        self.dirty_rects.upload(recorder.gpu, recorder.stats, rectangles);
        self.has_only_moving_rects = other_rectangles.is_empty();
    }
}
