//! Shader composition, pipelines and render passes.
//!
//! Techniques add their WGSL files, shader defs and uniforms to the [`Registry`]. The preprocessor composes a
//! shader for a program and a set of defs, and derives its bind group layouts and varyings from what it uses.
//! The [`PipelineCache`] compiles each [`PipelineKey`] when a [`RenderPass`] first draws with it.

mod binding_directive;
mod cache;
mod frame_uniforms;
mod key;
mod pass;
mod preprocessor;
mod registry;
mod render_state;
mod shader_defs;
#[cfg(test)]
mod tests;
mod varyings;

pub(crate) use binding_directive::BindGroupSlot;
pub(crate) use cache::PipelineCache;
pub(crate) use frame_uniforms::{CoreUniform, FrameUniformBlock, FrameUniforms};
pub(crate) use key::{
    AttachmentFormats, CustomShaderCode, PipelineKey, Program, ProgramDescriptor, RECTANGLE_LAYOUT,
};
pub(crate) use pass::{Attachments, PassRecorder, RenderPass};
#[cfg(test)]
pub(crate) use preprocessor::ComposedShader;
pub(crate) use preprocessor::compose_shader;
pub(crate) use registry::{CustomDrawId, FIRST_INSTANCE_FIELD, InstanceField, Registry, shader_files};
pub(crate) use render_state::{BlendMode, DepthState, StencilState};
pub(crate) use shader_defs::{DefTraits, ShaderDefs, shader_defs};
