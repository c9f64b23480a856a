//! Draw calls as plain data, and the pipeline of each.

use super::create_base_pipeline;
use crate::material::FORWARD_PROGRAM;
use crate::mesh::{GpuMesh, LodChain};
use crate::pipeline::{
    BlendMode, CustomDrawId, DefTraits, DepthState, PipelineKey, Registry, ShaderDefs, StencilState,
};
use crate::scene::{BatchId, BatchKey};
use glam::Vec3;
use std::ops::Range;
use std::sync::Arc;
use wgpu::Face;

pub(crate) enum DrawCommand {
    Mesh(MeshDraw),
    Custom(CustomDraw),
}

/// A draw that a technique records itself.
#[derive(Clone)]
pub(crate) struct CustomDraw {
    pub id: CustomDrawId,
    /// A range of the technique's own items.
    pub items: Range<u32>,
    /// The world position that decides its side of a large translucent surface. With none it is in front of all.
    pub position: Option<Vec3>,
}

/// An instanced draw of a batch.
#[derive(Clone)]
pub(crate) struct MeshDraw {
    pub batch: BatchId,
    pub lod: u8,
    pub style: DrawStyle,
    /// A range of the queue's instance entries.
    pub instances: Range<u32>,
    /// Drawn in place of the batch's own mesh.
    pub substitute_mesh: Option<SubstituteMesh>,
}

#[derive(Clone)]
pub(crate) struct SubstituteMesh {
    pub mesh: Arc<GpuMesh>,
    pub lod_chain: Arc<LodChain>,
}

/// Which geometry of a batch is drawn, and whether it is shaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum DrawMode {
    #[default]
    Surface,
    Outline,
    /// The surface or the outline without colour.
    SurfaceDepth,
    OutlineDepth,
}

impl DrawMode {
    /// Returns the mode that writes the same depth and no colour.
    pub fn to_depth_only(self) -> Self {
        match self {
            Self::Surface | Self::SurfaceDepth => Self::SurfaceDepth,
            Self::Outline | Self::OutlineDepth => Self::OutlineDepth,
        }
    }
}

/// Render state that replaces the default of a [`DrawMode`].
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct StateOverrides {
    pub depth: Option<DepthState>,
    pub stencil: Option<StencilState>,
    pub blend: Option<BlendMode>,
    pub cull_mode: Option<Face>,
}

/// How a batch is drawn.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct DrawStyle {
    pub mode: DrawMode,
    /// Added to the batch's own.
    pub defs: ShaderDefs,
    /// Removed from the result.
    pub removed_defs: ShaderDefs,
    pub overrides: StateOverrides,
    pub stencil_reference: u32,
    /// Whether the draw also contributes to a host's depth buffer.
    pub writes_host_depth: bool,
}

impl DrawStyle {
    /// Returns the pipeline for a batch. `view_defs` are the lighting and the other defs of the current view.
    pub fn create_pipeline(&self, registry: &Registry, key: &BatchKey, view_defs: ShaderDefs) -> PipelineKey {
        // These two change the geometry or the coverage, so they also apply to draws without colour.
        let draw_defs = self.defs | (view_defs & (ShaderDefs::PIXEL_GRID | ShaderDefs::REFLECTED));
        let all_defs = key.defs | draw_defs;
        let is_translucent = all_defs.contains(ShaderDefs::TRANSLUCENT);
        let get_geometry_defs =
            || registry.get_geometry_defs(all_defs) | (draw_defs - ShaderDefs::TRANSLUCENT);

        // A view allows alpha to coverage only where the target's alpha is already 1, and need not be written.
        let uses_alpha_to_coverage = view_defs.contains(ShaderDefs::ALPHA_TO_COVERAGE)
            && self.mode == DrawMode::Surface
            && all_defs.contains(ShaderDefs::CUTOUT | ShaderDefs::TEXTURE)
            && !all_defs.intersects(ShaderDefs::TRANSLUCENT | ShaderDefs::SURFACE_HOOK)
            && self.overrides.blend.is_none();
        let view_defs = view_defs - ShaderDefs::ALPHA_TO_COVERAGE.when(!uses_alpha_to_coverage);

        let mut pipeline = create_base_pipeline(key, &FORWARD_PROGRAM, all_defs | view_defs);
        if uses_alpha_to_coverage {
            pipeline.alpha_to_coverage = true;
            pipeline.blend = BlendMode::ReplaceColor;
        }
        let has_color = matches!(self.mode, DrawMode::Surface | DrawMode::Outline);
        if has_color && is_translucent {
            pipeline.depth =
                DepthState { write: all_defs.contains(ShaderDefs::DEPTH_WRITE), ..DepthState::IN_FRONT };
            pipeline.blend = BlendMode::Over;
        }
        match self.mode {
            DrawMode::Surface if all_defs.contains(ShaderDefs::MULTIPLY) => {
                pipeline.blend = BlendMode::Multiply
            }
            DrawMode::Surface => {}
            DrawMode::Outline => {
                let shading_defs = if all_defs.contains(ShaderDefs::LIT_OUTLINE) {
                    pipeline.defs - ShaderDefs::TWO_SIDED
                } else {
                    let material_defs =
                        ShaderDefs::OVERRIDE_COLORS | ShaderDefs::DEPTH_WRITE | ShaderDefs::TRANSLUCENT;
                    (view_defs & registry.get_defs(DefTraits::ON_OUTLINES)) | (all_defs & material_defs)
                };
                pipeline.defs = get_geometry_defs() | ShaderDefs::OUTLINE | shading_defs;
                pipeline.cull_mode = Some(Face::Front);
                if key.material.outline.is_some_and(|outline| outline.color.alpha() < 1.0) {
                    pipeline.blend = BlendMode::Over;
                }
            }
            DrawMode::SurfaceDepth => pipeline.defs = get_geometry_defs() | ShaderDefs::NO_COLOR,
            DrawMode::OutlineDepth => {
                pipeline.defs = get_geometry_defs() | ShaderDefs::NO_COLOR | ShaderDefs::OUTLINE;
                pipeline.cull_mode = Some(Face::Front);
            }
        }
        PipelineKey {
            defs: pipeline.defs - self.removed_defs,
            depth: self.overrides.depth.unwrap_or(pipeline.depth),
            stencil: self.overrides.stencil.unwrap_or(pipeline.stencil),
            blend: self.overrides.blend.unwrap_or(pipeline.blend),
            cull_mode: self.overrides.cull_mode.or(pipeline.cull_mode),
            ..pipeline
        }
    }

    /// Returns the styles that draw the outline of a batch whose surface is drawn with `self`.
    ///
    /// An outline is a closed shell, which would fill the openings of a single-sided mesh. So the back faces of such
    /// a mesh first write `stencil_id`, and the outline is drawn only elsewhere.
    pub(super) fn iter_outline_styles(
        self,
        key: &BatchKey,
        stencil_id_mask: u32,
        stencil_id: u32,
    ) -> impl Iterator<Item = Self> + use<> {
        let mut outline = Self { mode: DrawMode::Outline, ..self };
        let mut backface_mask = None;
        if needs_backface_mask(key) {
            let stencil = self.overrides.stencil.unwrap_or(StencilState::IGNORE);
            outline.overrides.stencil = Some(stencil.differing(stencil_id_mask));
            outline.stencil_reference |= stencil_id;
            let overrides = StateOverrides {
                depth: Some(DepthState::IN_FRONT),
                stencil: Some(StencilState::IGNORE.writing(stencil_id_mask)),
                cull_mode: Some(Face::Front),
                blend: None,
            };
            // The mask ignores a cutout's holes, so that no outline shows through them from the far side.
            let removed_defs = ShaderDefs::CUTOUT;
            backface_mask = Some(Self {
                mode: DrawMode::SurfaceDepth,
                overrides,
                removed_defs,
                writes_host_depth: false,
                ..outline
            });
        }
        backface_mask.into_iter().chain(key.is_outlined.then_some(outline))
    }
}

/// Returns whether a batch's outline must be masked by its back faces.
pub(super) fn needs_backface_mask(key: &BatchKey) -> bool {
    let has_openings = key.mesh.is_open || key.defs.contains(ShaderDefs::CUTOUT);
    key.is_outlined
        && has_openings
        && !key.defs.intersects(ShaderDefs::TWO_SIDED | ShaderDefs::OUTLINE_BY_NORMALS)
}
