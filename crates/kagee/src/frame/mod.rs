//! The passes of a frame, in order. A pass with nothing to do is not begun.
//!
//! | Pass | Recorded by |
//! |---|---|
//! | Ground deformation map, if it has changed | `prepare` |
//! | Each outdated layer of the roof map, if there is weather | `prepare` |
//! | Each outdated shadow layer: casters, then one blur for each mip level | `prepare` |
//! | Shore distance field, if it has changed | `prepare` |
//! | All reflections | `prepare` |
//! | Main: background, then the [`RenderPhase`](crate::queue::RenderPhase)s, then halos | `record_main_pass` |
//! | For a host: the opaque depth again, into the host's buffer | `record_host_depth` |
//! | Post-processing, and the blit from the intermediate target | `record_blit` |
//!
//! For a host the main pass is split into an opaque and a translucent one; see [`plan`].

mod passes;
mod plan;
mod prepare;
#[cfg(test)]
mod shader_tests;
mod technique_filter;
mod technique_set;

pub(crate) use plan::FrameScope;
pub(crate) use technique_filter::TechniqueFilter;
pub use technique_filter::Techniques;
pub(crate) use technique_set::{TechniqueSet, TechniqueViewStates};

use crate::gpu::{BindingSet, NamedBinding};
use crate::pipeline::FrameUniforms;
use crate::queue::RenderQueue;
use crate::scene::{Resources, Scene};
use crate::techniques::Technique;
use crate::techniques::particles::Particles;
use crate::view::{FrameUniformBuffer, ViewAttachments, ViewSettings};
use crate::visibility::{ScreenPlacement, ViewCamera, VisibleSet};
use kagee_data::Environment;

/// What a frame reads.
#[derive(Clone, Copy)]
pub(crate) struct FrameInputs<'a> {
    pub resources: &'a Resources,
    pub scene: &'a Scene,
    pub techniques: &'a TechniqueSet,
    pub environment: &'a Environment,
    pub settings: &'a ViewSettings,
}

/// The state of one camera: the main one, or that of a reflection.
#[derive(Default)]
struct CameraState {
    visible: VisibleSet,
    queue: RenderQueue,
    particles: <Particles as Technique>::ViewState,
    uniform_buffer: FrameUniformBuffer,
}

/// What `prepare` leaves for the later passes.
pub(crate) struct PreparedFrame {
    pub camera: ViewCamera,
    pub placement: ScreenPlacement,
    has_pixel_camera: bool,
    uniforms: FrameUniforms,
    frame_bindings: BindingSet,
    view_bindings: BindingSet,
}

/// Everything that one view keeps between frames.
#[derive(Default)]
pub(crate) struct FrameState {
    pub techniques: TechniqueViewStates,
    pub attachments: ViewAttachments,
    pub prepared: Option<PreparedFrame>,
    main: CameraState,
    /// Kept for their buffers when there are fewer reflections.
    reflections: Vec<CameraState>,
    /// The frame uniforms with a host's projection.
    host_uniform_buffer: FrameUniformBuffer,
    /// Scratch space for the resources of the `view` bind group.
    view_resources: Vec<NamedBinding>,
}
