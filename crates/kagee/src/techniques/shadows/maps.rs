//! A view's shadow textures, and the passes that fill them.

use super::blur::{ArrayLayer, BlurChain, BlurLevels, create_array_texture};
use super::cascades::ShadowProjection;
use super::casters::{CasterContext, CasterList, CasterPassMode, MotionFilter};
use super::defs::ShadowDefs;
use super::dirty_rects::DirtyRects;
use super::layer::{SetRevision, ShadowLayer};
use super::scenery::SceneryMap;
use crate::gpu::GpuContext;
use crate::pipeline::{Attachments, PassRecorder, ShaderDefs};
use glam::UVec2;

/// The parameters that the textures are created from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ShadowMapsDescriptor {
    pub size: UVec2,
    pub mip_level_count: u32,
    /// The receiver defs of the layers that have casters.
    pub layers: ShaderDefs,
    pub has_floor: bool,
}

struct LayerMap {
    layer: ShadowLayer,
    /// The target that its casters are drawn into.
    caster_target: wgpu::TextureView,
    /// `None` for painted shadows, which are not blurred.
    blur_chain: Option<BlurChain>,
    casters: CasterList,
    dirty_rects: DirtyRects,
    /// The inputs of `casters`.
    cull_key: Option<(ShadowProjection, SetRevision)>,
    deformation_revision: u64,
    /// Whether the texture is all zero, as a new one is.
    is_clear: bool,
}

pub(super) struct ShadowMaps {
    /// Every layer, blurred. An array takes one texture slot.
    pub blurred_array: wgpu::TextureView,
    pub scenery: SceneryMap,
    pub comparison_sampler: wgpu::Sampler,
    /// In the order of `blurred_array`.
    layer_maps: Vec<LayerMap>,
}

impl ShadowMaps {
    pub fn new(
        gpu: &GpuContext,
        sampler: &wgpu::Sampler,
        defs: &ShadowDefs,
        descriptor: &ShadowMapsDescriptor,
    ) -> Self {
        let has_casters = |layer: &ShadowLayer| descriptor.layers.contains(defs.get_receiver_def(*layer));
        let layers: Vec<_> = ShadowLayer::ALL.into_iter().filter(has_casters).collect();
        let blurred_array = create_array_texture(
            gpu,
            "kagee soft shadows",
            descriptor.size,
            layers.len(),
            descriptor.mip_level_count,
        );
        // Scenery keeps its contents in layer 1. The other shadow layers share layer 0 as scratch space.
        let unfiltered_array = create_array_texture(gpu, "kagee flat shadows", descriptor.size, 2, 1);
        let blur_levels = BlurLevels::new(gpu, descriptor.size, descriptor.mip_level_count);
        let create_layer_map = |(index, layer): (u32, ShadowLayer)| {
            let blurred = ArrayLayer { texture: blurred_array.texture(), index };
            let unfiltered = ArrayLayer {
                texture: unfiltered_array.texture(),
                index: u32::from(layer == ShadowLayer::Scenery),
            };
            let is_blurred = layer != ShadowLayer::Painted;
            LayerMap {
                layer,
                caster_target: if is_blurred { unfiltered } else { blurred }.create_attachment_view(0),
                blur_chain: is_blurred
                    .then(|| BlurChain::new(gpu, sampler, unfiltered, blurred, &blur_levels)),
                casters: CasterList::default(),
                dirty_rects: DirtyRects::default(),
                cull_key: None,
                deformation_revision: 0,
                is_clear: true,
            }
        };
        let layer_maps = (0..).zip(layers).map(create_layer_map).collect();
        let scenery_size = if has_casters(&ShadowLayer::Scenery) { descriptor.size } else { UVec2::ONE };
        Self {
            layer_maps,
            scenery: SceneryMap::new(gpu, scenery_size, descriptor.has_floor),
            comparison_sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            blurred_array,
        }
    }

    /// Iterates over the layers, each with its index in `blurred_array`.
    pub fn iter_layers(&self) -> impl Iterator<Item = (ShadowLayer, u32)> {
        self.layer_maps.iter().map(|map| map.layer).zip(0..)
    }

    /// Updates those of `required_layers` that are out of date.
    pub fn record(
        &mut self,
        recorder: &mut PassRecorder,
        context: &CasterContext,
        required_layers: &[bool; ShadowLayer::COUNT],
    ) {
        for map in self.layer_maps.iter_mut().filter(|map| required_layers[map.layer as usize]) {
            match (map.layer, &map.blur_chain) {
                (ShadowLayer::Scenery, Some(blur_chain)) => {
                    self.scenery.record(recorder, context, &map.caster_target, blur_chain);
                }
                _ => map.record(recorder, context),
            }
        }
    }
}

impl LayerMap {
    fn record(&mut self, recorder: &mut PassRecorder, context: &CasterContext) {
        let layout = context.layout;
        let projection = if self.layer == ShadowLayer::Painted { &layout.top_down } else { &layout.sun };
        let summary = &context.summary.layers[self.layer as usize];
        let cull_key = Some((*projection, summary.revision));
        let is_list_stale = self.cull_key != cull_key;
        if !is_list_stale && self.deformation_revision == summary.deformation_revision {
            return;
        }
        self.cull_key = cull_key;
        self.deformation_revision = summary.deformation_revision;
        if is_list_stale {
            self.casters.cull(context, projection, MotionFilter::All, |batch| {
                context.defs.get_caster_layer(&batch.key) == Some(self.layer)
            });
        }
        let is_empty = self.casters.rectangles.is_empty();
        if is_empty && self.is_clear {
            return;
        }
        self.is_clear = is_empty;
        if is_list_stale {
            self.casters.upload(recorder);
            if self.blur_chain.is_some() {
                self.dirty_rects.upload(recorder.gpu, recorder.stats, &self.casters.rectangles);
            }
        }
        let mut pass = recorder.begin_pass("kagee casters", Attachments::color(&self.caster_target, true));
        self.casters.draw(&mut pass, context, CasterPassMode::Coverage);
        drop(pass);
        if let Some(blur_chain) = &self.blur_chain {
            blur_chain.record(recorder, context.defs, &self.dirty_rects, true);
        }
    }
}
