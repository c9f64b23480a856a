//! Projected texture shadows.
//!
//! Casters are drawn from the sun as (coverage, coverage × height) with Max blending, so overlaps never darken and
//! a translucent caster casts a light shadow. The map is then blurred, which a depth map cannot be, so a receiver
//! gets a soft edge from one or two taps and needs no filter kernel. The height keeps a shadow off surfaces above
//! its caster, and widens the penumbra with distance.
//!
//! | File | Contents |
//! |---|---|
//! | `view` | what a frame prepares for each view |
//! | `layer` | the layers, and which batches cast and receive them |
//! | `cascades`, `clipping` | the placement of the map |
//! | `maps`, `casters`, `blur`, `dirty_rects` | the passes that fill it |
//! | `scenery`, `floor` | the cached layer, and scenery that shadows itself |
//! | `painted`, `painted_2d`, `clouds` | shadows from images |

mod blur;
mod cascades;
mod casters;
mod clipping;
mod clouds;
mod defs;
mod dirty_rects;
mod floor;
mod layer;
mod maps;
mod painted;
mod painted_2d;
mod scenery;
mod uniforms;
mod view;
mod widths;

pub(crate) use cascades::get_height_axis;
pub(crate) use clouds::CloudShadows;
pub(crate) use layer::ShadowLayer;
pub(crate) use view::ShadowViewState;

use super::{Technique, ViewContext, ViewOutput};
use crate::Error;
use crate::gpu::BindingSet;
use crate::pipeline::{
    BlendMode, CustomDrawId, FrameUniformBlock, PassRecorder, PipelineKey, Registry, RenderPass, ShaderDefs,
    shader_files,
};
use crate::queue::{CustomDraw, RenderQueue};
use crate::scene::{BatchKey, ObjectWriter, PrefabBuilder, PrimitiveBuilder, Resources};
use crate::visibility::VisibleSet;
use casters::{CasterContext, select_caster_lod_chain};
use defs::{BLUR_PROGRAM, CASTER_PROGRAM, PAINTED_2D_PROGRAM, RESTORE_PROGRAM, ShadowDefs};
use glam::Vec3;
use kagee_data::{Environment, Part, Topology};
use painted_2d::VisiblePaintedShadows;
use uniforms::{ShadowBlurUniform, ShadowUniform};

/// Holds (coverage, coverage × height).
const MAP_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg16Float;

/// Returns the light that remains in full shadow. A translucent `settings.color` weakens shadows.
pub(crate) fn get_shadow_color(settings: &kagee_data::Shadows) -> Vec3 {
    Vec3::ONE.lerp(settings.color.rgb(), settings.color.alpha())
}

pub(crate) struct Shadows {
    defs: ShadowDefs,
    uniform: FrameUniformBlock<ShadowUniform>,
    painted_2d_draw: CustomDrawId,
    clouds: Option<CloudShadows>,
}

impl Shadows {
    /// Uploads the clouds of `environment` without applying them.
    pub fn load_environment(
        &self,
        environment: &Environment,
        resources: &mut Resources,
    ) -> Result<Option<CloudShadows>, Error> {
        CloudShadows::load(&resources.gpu, &mut resources.textures, environment.shadows.clouds.as_ref())
    }

    /// Exchanges the current clouds with `clouds`.
    pub fn swap_environment(&mut self, clouds: &mut Option<CloudShadows>) {
        std::mem::swap(&mut self.clouds, clouds);
    }
}

impl Technique for Shadows {
    type ViewState = ShadowViewState;

    fn register(registry: &mut Registry) -> Self {
        registry.add_shader_files(shader_files![
            "techniques/shadows/blur.wgsl",
            "techniques/shadows/caster.wgsl",
            "techniques/shadows/forward.wgsl",
            "techniques/shadows/painted_2d.wgsl",
            "techniques/shadows/projection.wgsl",
            "techniques/shadows/receiver.wgsl",
            "techniques/shadows/rectangle.wgsl",
            "techniques/shadows/restore.wgsl",
            "techniques/shadows/sample.wgsl"
        ]);
        registry.add_extension("forward", "techniques/shadows/forward.wgsl");
        for program in [&CASTER_PROGRAM, &BLUR_PROGRAM, &RESTORE_PROGRAM, &PAINTED_2D_PROGRAM] {
            registry.add_program(program);
        }
        registry.add_uniform_type::<ShadowBlurUniform>();
        Self {
            defs: ShadowDefs::register(registry),
            uniform: registry.add_frame_uniform("shadows"),
            painted_2d_draw: registry.add_custom_draw(),
            clouds: None,
        }
    }

    fn configure_primitive(&mut self, part: &Part, builder: &mut PrimitiveBuilder) -> Result<(), Error> {
        let key = &mut builder.primitive.key;
        let has_triangles = key.mesh.source.topology == Topology::Triangles;
        key.defs |= self.defs.casts_painted.when(has_triangles && part.keys.painted_shadow.is_some());
        Ok(())
    }

    fn configure_prefab(&mut self, builder: &mut PrefabBuilder) -> Result<(), Error> {
        painted::append_primitives(builder, &self.defs)?;
        for primitive in builder.primitives.iter_mut() {
            if self.defs.get_caster_layer(&primitive.key).is_some() {
                select_caster_lod_chain(builder.resources, &mut primitive.key)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn write_instances(&mut self, writer: &mut ObjectWriter) {
        painted::write_instances(writer);
    }

    /// Runs after culling, because the cascades are fitted to `view.culled_views`.
    fn prepare_view(&self, state: &mut ShadowViewState, view: &ViewContext, output: &mut ViewOutput) {
        state.prepare(self, view, output);
    }

    /// Runs after the queue has sorted its items, and before `prepare_view`.
    fn queue_draws(
        &self,
        state: &mut ShadowViewState,
        view: &ViewContext,
        visible: &mut VisibleSet,
        queue: &mut RenderQueue,
    ) {
        if view.camera.is_reflection() {
            return;
        }
        state.painted_2d = VisiblePaintedShadows::find(view, &self.defs);
        if let Some(painted) = state.painted_2d {
            painted.insert_draw(self.painted_2d_draw, view, visible, queue);
        }
    }

    fn get_shader_defs(&self, state: &ShadowViewState, key: &BatchKey) -> ShaderDefs {
        state.get_receiver_defs(&self.defs, key)
    }

    fn record_passes(
        &self,
        state: &mut ShadowViewState,
        view: &ViewContext,
        recorder: &mut PassRecorder,
        frame_bindings: &BindingSet,
    ) {
        let Some(maps) = state.maps.get_mut() else { return };
        let context = CasterContext {
            defs: &self.defs,
            registry: &view.resources.registry,
            batches: view.query_batches(),
            summary: &state.summary,
            layout: &state.layout,
            floor: state.floor,
            frame_bindings,
        };
        maps.record(recorder, &context, &state.required_layers);
    }

    fn record_custom_draw(&self, _: &ShadowViewState, pass: &mut RenderPass, draw: &CustomDraw) {
        if draw.id == self.painted_2d_draw {
            pass.set_pipeline(PipelineKey {
                blend: BlendMode::Multiply,
                ..PipelineKey::for_rectangles(&PAINTED_2D_PROGRAM, ShaderDefs::empty())
            });
            pass.draw_rectangles(0..1);
        }
    }
}
