//! Rendering techniques, one directory each, behind one trait.
//!
//! A technique owns its WGSL, shader defs, uniforms and state, and imports no other technique. `frame/` holds
//! each one as a concrete field, calls them in written order and passes values between them.

pub(crate) mod background;
pub(crate) mod events;
pub(crate) mod fog;
pub(crate) mod ground_deformation;
pub(crate) mod hair_stencil;
pub(crate) mod lightmap;
pub(crate) mod occluder_fade;
pub(crate) mod particles;
pub(crate) mod planar_reflection;
pub(crate) mod point_lights;
pub(crate) mod post_process;
pub(crate) mod shadows;
pub(crate) mod silhouette;
pub(crate) mod wind;

use crate::Error;
use crate::gpu::{BindingSet, NamedBinding};
use crate::pipeline::{FrameUniforms, PassRecorder, Registry, RenderPass, ShaderDefs};
use crate::queue::{CustomDraw, RenderQueue};
use crate::scene::{
    BatchKey, InstanceContext, ObjectKey, ObjectWriter, PrefabBuilder, PrimitiveBuilder, Resources, Scene,
    SceneChanges,
};
use crate::visibility::{BatchQuery, ViewCamera, VisibleSet};
use kagee_data::{Camera, Environment, Model, Object, Part};

/// A camera and the result of culling against it.
#[derive(Clone, Copy)]
pub(crate) struct CulledView<'a> {
    pub camera: &'a ViewCamera,
    pub visible: &'a VisibleSet,
}

/// The inputs of one camera's frame.
#[derive(Clone, Copy)]
pub(crate) struct ViewContext<'a> {
    pub resources: &'a Resources,
    pub scene: &'a Scene,
    pub environment: &'a Environment,
    /// The camera as the caller gave it.
    pub camera_settings: &'a Camera,
    pub camera: &'a ViewCamera,
    /// The main camera and then each reflection. Empty until culling has run.
    pub culled_views: &'a [CulledView<'a>],
    /// The MSAA sample count of the view.
    pub sample_count: u32,
}

impl<'a> ViewContext<'a> {
    /// Returns the query for the batches that this camera can show.
    pub fn query_batches(&self) -> BatchQuery<'a> {
        BatchQuery::new(&self.scene.batches, self.camera)
    }
}

/// Where a technique puts the per-view values that its shaders read.
pub(crate) struct ViewOutput<'a> {
    pub uniforms: &'a mut FrameUniforms,
    /// The resources of the `view` bind group. A technique adds the same names in every frame that reads them.
    pub bindings: &'a mut Vec<NamedBinding>,
}

/// One rendering technique. Every method but `register` does nothing by default.
#[allow(unused_variables)]
pub(crate) trait Technique {
    /// The state that is kept for each view.
    type ViewState: Default;

    /// Runs once: declares programs, shader defs, uniforms, instance fields and stencil bits.
    fn register(registry: &mut Registry) -> Self;

    /// Runs once for each primitive of a prefab: adds defs, bindings, instance fields and tags.
    fn configure_primitive(&mut self, part: &Part, builder: &mut PrimitiveBuilder) -> Result<(), Error> {
        Ok(())
    }

    /// Runs once for each prefab, after `configure_primitive`, for settings that span primitives.
    fn configure_prefab(&mut self, builder: &mut PrefabBuilder) -> Result<(), Error> {
        Ok(())
    }

    /// Validates `settings` before an object is spawned or changed, so that a failure changes nothing.
    fn check_object(&self, model: &Model, settings: &Object) -> Result<(), Error> {
        Ok(())
    }

    /// Takes the per-object `settings` of an object that was spawned or changed.
    fn configure_object(&mut self, scene: &mut Scene, key: ObjectKey, settings: &Object) {}

    /// Adjusts the instances of a changed object. Runs only for objects that enable instance hooks.
    #[inline]
    fn write_instances(&mut self, writer: &mut ObjectWriter) {}

    /// Adjusts the batch key of an instance that is about to be inserted.
    #[inline]
    fn specialize_batch(&self, instance: &InstanceContext, key: &mut BatchKey) {}

    /// Runs after each flush of the scene.
    fn update_scene(&mut self, scene: &mut Scene, resources: &mut Resources, changes: &SceneChanges) {}

    /// Updates `state` for this frame, and writes the technique's uniforms and view bindings.
    fn prepare_view(&self, state: &mut Self::ViewState, view: &ViewContext, output: &mut ViewOutput) {}

    /// Adds draws to `queue`, or marks the items of `visible` that the technique draws itself.
    fn queue_draws(
        &self,
        state: &mut Self::ViewState,
        view: &ViewContext,
        visible: &mut VisibleSet,
        queue: &mut RenderQueue,
    ) {
    }

    /// Returns the defs that this frame adds to the camera's draws of a batch.
    fn get_shader_defs(&self, state: &Self::ViewState, key: &BatchKey) -> ShaderDefs {
        ShaderDefs::empty()
    }

    /// Records the passes that must precede the camera's own.
    fn record_passes(
        &self,
        state: &mut Self::ViewState,
        view: &ViewContext,
        recorder: &mut PassRecorder,
        frame_bindings: &BindingSet,
    ) {
    }

    /// Records `draw` if its ID is this technique's. The frame and view bindings are already set.
    fn record_custom_draw(&self, state: &Self::ViewState, pass: &mut RenderPass, draw: &CustomDraw) {}
}
