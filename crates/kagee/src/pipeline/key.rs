//! What identifies a pipeline.

use super::{BlendMode, DepthState, ShaderDefs, StencilState};
use std::hash::{Hash, Hasher};

/// A vertex buffer with one `vec4f` for each instance, at location 0.
pub(crate) const RECTANGLE_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: 16,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4],
};

/// A WGSL file with the entry points `vertex_main` and `fragment_main`. It compares by address, so it must be
/// a `static`.
#[derive(Debug)]
pub(crate) struct ProgramDescriptor {
    pub path: &'static str,
    /// May depend only on defs that the program's sources test.
    pub get_vertex_layouts: fn(ShaderDefs) -> Vec<wgpu::VertexBufferLayout<'static>>,
}

pub(crate) type Program = &'static ProgramDescriptor;

impl ProgramDescriptor {
    pub const fn without_vertices(path: &'static str) -> Self {
        Self { path, get_vertex_layouts: |_| Vec::new() }
    }
}

impl PartialEq for ProgramDescriptor {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for ProgramDescriptor {}

impl Hash for ProgramDescriptor {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

/// The WGSL that a material's custom shader adds to its pipelines.
pub(crate) struct CustomShaderCode {
    /// A hash of `code` and `texture_names`, so that the same source shares pipelines.
    pub id: u64,
    /// The shader's name, for error messages.
    pub name: String,
    /// Appended verbatim: it is never preprocessed.
    pub code: String,
    /// Each is bound in the material group, with a sampler named `{name}_sampler`.
    pub texture_names: Vec<String>,
}

/// The formats of a pass's attachments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AttachmentFormats {
    pub color: Option<wgpu::TextureFormat>,
    pub depth: Option<wgpu::TextureFormat>,
    pub samples: u32,
}

/// Everything that distinguishes pipelines, except the attachment formats and the custom shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PipelineKey {
    pub program: Program,
    pub defs: ShaderDefs,
    pub topology: wgpu::PrimitiveTopology,
    pub front_face: wgpu::FrontFace,
    pub cull_mode: Option<wgpu::Face>,
    pub blend: BlendMode,
    pub depth: DepthState,
    pub stencil: StencilState,
    /// Ignored without MSAA.
    pub alpha_to_coverage: bool,
}

impl PipelineKey {
    /// Draws triangle strips with no blending, depth test or stencil test.
    pub fn for_rectangles(program: Program, defs: ShaderDefs) -> Self {
        Self {
            program,
            defs,
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            front_face: wgpu::FrontFace::Ccw,
            cull_mode: None,
            blend: BlendMode::Replace,
            depth: DepthState::IGNORE,
            stencil: StencilState::IGNORE,
            alpha_to_coverage: false,
        }
    }
}
