//! The shadow state of one view, and how a frame prepares it.

use super::Shadows;
use super::blur::{MAX_MIP_LEVELS, PENUMBRA_TEXELS};
use super::cascades::{CASCADE_MARGIN, CascadeInputs, CascadeLayout, get_height_axis};
use super::defs::ShadowDefs;
use super::floor::{FloorSelection, is_ground};
use super::layer::{ShadowLayer, ShadowSceneSummary};
use super::maps::{ShadowMaps, ShadowMapsDescriptor};
use super::painted_2d::VisiblePaintedShadows;
use super::uniforms::ShadowUniform;
use super::widths::PenumbraWidths;
use crate::cache::Cached;
use crate::gpu::name_binding;
use crate::pipeline::ShaderDefs;
use crate::scene::BatchKey;
use crate::techniques::{ViewContext, ViewOutput};
use glam::{UVec2, Vec3, Vec3A, Vec4};
use kagee_data::{Bounds, Receives};

/// Larger textures would take gigabytes for all layers.
const MAX_TEXTURE_SIZE: u32 = 8192;

#[derive(Default)]
pub(crate) struct ShadowViewState {
    pub(super) summary: ShadowSceneSummary,
    pub(super) layout: CascadeLayout,
    pub(super) floor: Option<FloorSelection>,
    pub(super) painted_2d: Option<VisiblePaintedShadows>,
    /// The defs, other than those of layers, that this frame's shadows use.
    frame_defs: ShaderDefs,
    /// For each layer, whether a visible batch receives it.
    pub(super) required_layers: [bool; ShadowLayer::COUNT],
    pub(super) maps: Cached<ShadowMapsDescriptor, ShadowMaps>,
}

/// The mip level that estimates the caster distance averages over its own width, and so overestimates it where a
/// caster touches the receiver. Returns whether that error would widen a penumbra by over a quarter of `blur`.
fn has_wide_spread(widths: PenumbraWidths) -> bool {
    widths.spread * widths.get_max_penumbra() / PENUMBRA_TEXELS > widths.blur / 4.0
}

impl ShadowViewState {
    /// Iterates over the layers that a visible batch receives, each with its texture array and its index there.
    pub fn iter_layers(&self) -> impl Iterator<Item = (ShadowLayer, &wgpu::TextureView, u32)> {
        let maps = self.maps.get().into_iter();
        maps.flat_map(|maps| maps.iter_layers().map(|(layer, index)| (layer, &maps.blurred_array, index)))
            .filter(|&(layer, ..)| self.required_layers[layer as usize])
    }

    /// Returns the defs that apply this frame's shadows to a batch.
    pub(super) fn get_receiver_defs(&self, defs: &ShadowDefs, key: &BatchKey) -> ShaderDefs {
        let layers = self.summary.get_received_layers(defs, key);
        let own_layer =
            defs.get_caster_layer(key).filter(|&layer| layers.contains(defs.get_receiver_def(layer)));
        let may_be_floor = match own_layer {
            Some(ShadowLayer::Scenery) => self.floor.is_some_and(|floor| floor.includes_scenery),
            _ => layers.contains(defs.scenery) && is_ground(key),
        };
        let applicable_defs = defs.clouds.when(key.receives != Receives::None)
            | (defs.spread | defs.wide_spread | defs.cascades).when(!layers.is_empty())
            | defs.floor.when(may_be_floor);
        let caster_def = own_layer.map_or(ShaderDefs::empty(), |layer| defs.get_caster_def(layer));
        layers | caster_def | (applicable_defs & self.frame_defs)
    }

    /// Fits the cascades to the receivers that the camera and its reflections see.
    pub(super) fn prepare(&mut self, shadows: &Shadows, view: &ViewContext, output: &mut ViewOutput) {
        let defs = &shadows.defs;
        self.summary = ShadowSceneSummary::collect(view.query_batches(), defs);
        self.frame_defs = defs.clouds.when(shadows.clouds.is_some());
        let mut received_defs = defs.painted.when(self.painted_2d.is_some());
        for batch in view.culled_views.iter().flat_map(|culled| culled.visible.iter_batches_in_frustum()) {
            received_defs |= self.get_receiver_defs(defs, &view.scene.batches[batch.id].key);
        }
        self.required_layers =
            ShadowLayer::ALL.map(|layer| received_defs.contains(defs.get_receiver_def(layer)));
        if !received_defs.is_empty() {
            let sun_direction = view.environment.sun.direction.normalize();
            let widths = PenumbraWidths::new(view, &self.summary, sun_direction);
            self.layout = self.fit_cascades(view, widths, sun_direction);
            self.floor = FloorSelection::find(view.query_batches())
                .filter(|_| get_height_axis(sun_direction) == Vec3::Y);
            self.frame_defs |= defs.spread.when(widths.spread > 0.0)
                | defs.wide_spread.when(has_wide_spread(widths))
                | defs.cascades.when(self.layout.sun.cascade_count > 1)
                | defs.floor.when(self.floor.is_some());
            self.update_maps(defs, view, self.describe_maps(widths));
            output
                .uniforms
                .write(shadows.uniform, &self.create_uniform(shadows, view, widths, sun_direction));
        }
        self.add_bindings(shadows, view, output);
    }

    fn fit_cascades(&self, view: &ViewContext, widths: PenumbraWidths, sun_direction: Vec3) -> CascadeLayout {
        let painted_bounds = self.painted_2d.map_or(Bounds::EMPTY, |painted| painted.bounds);
        let mut views =
            view.culled_views.iter().map(|culled| (culled.camera, culled.visible.receiver_bounds));
        let main_bounds = views.next().map_or(Bounds::EMPTY, |(_, bounds)| bounds);
        let mut visible_receivers = main_bounds.union(painted_bounds);
        if visible_receivers.is_empty() {
            visible_receivers = views.clone().map(|(_, bounds)| bounds).fold(Bounds::EMPTY, Bounds::union);
        }
        CascadeLayout::fit(CascadeInputs {
            camera: view.camera,
            widths,
            resolution: view.environment.shadows.resolution,
            sun_direction,
            anchor: view.scene.anchor.unwrap_or_default().into(),
            all_receivers: self.summary.receiver_bounds.union(painted_bounds),
            visible_receivers,
            secondary_views: &mut views,
            is_2d: view.scene.mode().is_2d(),
            max_texture_size: view.resources.gpu.capabilities.max_texture_size.min(MAX_TEXTURE_SIZE),
        })
    }

    fn describe_maps(&self, widths: PenumbraWidths) -> ShadowMapsDescriptor {
        let layers = self.summary.occupied_layers;
        let has_floor = self.floor.is_some();
        if layers.is_empty() {
            return ShadowMapsDescriptor { size: UVec2::ONE, mip_level_count: 1, layers, has_floor };
        }
        let blur_level = (widths.blur / (self.layout.sun.get_min_texel_size() * PENUMBRA_TEXELS)).log2();
        let mip_level_count =
            if widths.spread > 0.0 { MAX_MIP_LEVELS } else { (blur_level - 0.01).ceil() as u32 + 1 };
        ShadowMapsDescriptor { size: self.layout.sun.get_texture_size(), mip_level_count, layers, has_floor }
    }

    fn update_maps(&mut self, defs: &ShadowDefs, view: &ViewContext, descriptor: ShadowMapsDescriptor) {
        let resources = view.resources;
        self.maps.get_or_update(descriptor, |descriptor| {
            ShadowMaps::new(&resources.gpu, &resources.textures.clamped_sampler, defs, descriptor)
        });
    }

    fn add_bindings(&self, shadows: &Shadows, view: &ViewContext, output: &mut ViewOutput) {
        let Some(maps) = self.maps.get() else { return };
        output.bindings.extend([
            name_binding("shadow_layers", &maps.blurred_array),
            name_binding("shadow_sampler", &view.resources.textures.clamped_sampler),
            name_binding("shadow_scenery_depth", &maps.scenery.depth),
            name_binding("shadow_floor_depth", &maps.scenery.floor_depth),
            name_binding("shadow_comparison_sampler", &maps.comparison_sampler),
        ]);
        if let Some(clouds) = &shadows.clouds {
            output.bindings.extend([
                name_binding("cloud_texture", &clouds.texture),
                name_binding("cloud_sampler", &clouds.sampler),
            ]);
        }
    }

    fn create_uniform(
        &self,
        shadows: &Shadows,
        view: &ViewContext,
        widths: PenumbraWidths,
        sun_direction: Vec3,
    ) -> ShadowUniform {
        let eye = view.camera.eye;
        let sun_elevation_sine = -sun_direction.dot(get_height_axis(sun_direction));
        let mut uniform = ShadowUniform {
            sun: self.layout.sun.to_uniform(eye),
            top_down: self.layout.top_down.to_uniform(eye),
            cascade_uv_size: self.layout.sun.get_grid_size().as_vec2().recip(),
            spread: widths.spread / sun_elevation_sine,
            max_spread: widths.max_spread,
            scene_scale: widths.scene_scale,
            blur: widths.blur,
            cascade_count: self.layout.sun.cascade_count as u32,
            cascade_margin: CASCADE_MARGIN,
            sun_elevation_sine,
            ..Default::default()
        };
        let get_height = |plane: Vec4, point: Vec3A| plane.dot((Vec3::from(point) - eye).extend(1.0));
        for (layer, index) in self.maps.get().into_iter().flat_map(ShadowMaps::iter_layers) {
            let corners = self.summary.layers[layer as usize].caster_bounds.corners();
            let max_height = corners
                .into_iter()
                .map(|corner| get_height(uniform.sun.height_plane, corner))
                .fold(0.0, f32::max);
            let max_penumbra = uniform.blur + (max_height * uniform.spread).min(uniform.max_spread);
            uniform.layers[layer as usize] = Vec4::new(index as f32, max_penumbra, 0.0, 0.0);
        }
        if let Some(clouds) = &shadows.clouds {
            uniform.cloud_transform =
                clouds.get_uv_transform(self.layout.sun.get_world_origin(), view.scene.time);
            uniform.cloud_remap = clouds.remap;
        }
        if let Some(painted) = self.painted_2d {
            uniform.painted_height_2d = get_height(uniform.top_down.height_plane, painted.bounds.centre());
        }
        uniform
    }
}
