//! The stencil steps that draw a head, and the render state of each.

use super::{HairStencil, HeadRole};
use crate::pipeline::{BlendMode, DepthState, ShaderDefs, StencilState};
use crate::queue::{DrawMode, DrawStyle, StateOverrides};
use crate::scene::BatchKey;
use kagee_data::ShowMethod;

/// In drawing order. A "part" is a primitive that shows through hair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum HairStencilStep {
    /// Marks where the hair would be if it were offset along the light.
    MarkFringe,
    /// Draws the face again there, in shadow.
    ShadeFace,
    /// Draws parts with soft alpha, which cannot wait for the translucent phase.
    DrawSoftPart,
    MarkPart,
    DrawHairOverOthers,
    DrawHairOverOwnParts,
    /// Replaces the hair's depth with that of the parts, and then with that of the nearest one.
    ResetPartDepth,
    WriteNearestPartDepth,
    DrawPartOverHair,
    /// Clears the marks, so that the next round can use the IDs again.
    ClearMarks,
}

impl HairStencilStep {
    /// Iterates over the steps that a batch takes part in.
    pub fn iter_for_batch(key: &BatchKey, role: HeadRole, clears_marks: bool) -> impl Iterator<Item = Self> {
        let HeadRole { is_shown, is_hair, has_fringe_shadow, method } = role;
        let blends_over_hair = is_shown && matches!(method, ShowMethod::Stencil | ShowMethod::Alpha);
        let steps = [
            (Self::MarkFringe, is_hair && has_fringe_shadow),
            (Self::ShadeFace, !is_hair && !is_shown && has_fringe_shadow),
            (Self::DrawSoftPart, is_shown && key.is_translucent()),
            (Self::MarkPart, is_shown),
            (Self::DrawHairOverOthers, is_hair),
            (Self::DrawHairOverOwnParts, is_hair),
            (Self::ResetPartDepth, blends_over_hair),
            (Self::WriteNearestPartDepth, blends_over_hair),
            (Self::DrawPartOverHair, blends_over_hair),
            (Self::ClearMarks, is_shown && clears_marks),
        ];
        steps.into_iter().filter_map(|(step, is_taken)| is_taken.then_some(step))
    }

    pub fn draws_hair(self) -> bool {
        matches!(self, Self::DrawHairOverOthers | Self::DrawHairOverOwnParts)
    }
}

impl HairStencil {
    /// Returns the style of `step`, with a stencil reference that lacks the character's ID.
    pub(super) fn create_style(
        &self,
        step: HairStencilStep,
        key: &BatchKey,
        method: ShowMethod,
        id_mask: u32,
        occluder_mask: u32,
    ) -> DrawStyle {
        use HairStencilStep::*;
        let Self { defs, part_bit, hair_bit, .. } = *self;
        let both_bits = part_bit | hair_bit;
        let writes_depth = !key.is_translucent() || key.defs.contains(ShaderDefs::DEPTH_WRITE);
        let occluder_mask = if writes_depth { occluder_mask } else { 0 };
        let occluder_reference = if key.is_occluder { occluder_mask } else { 0 };

        let ignore = StencilState::IGNORE;
        let (stencil, stencil_reference) = match step {
            MarkFringe => (ignore.writing(id_mask | hair_bit), hair_bit),
            ShadeFace => (ignore.matching(id_mask | both_bits), hair_bit),
            DrawSoftPart => (ignore, 0),
            MarkPart => (ignore.writing(id_mask | both_bits), part_bit),
            DrawHairOverOthers => {
                (ignore.differing(id_mask).writing(part_bit | occluder_mask), occluder_reference)
            }
            DrawHairOverOwnParts if method == ShowMethod::Order => {
                (ignore.matching(id_mask | part_bit).writing(occluder_mask), occluder_reference)
            }
            DrawHairOverOwnParts => {
                (ignore.matching(id_mask).writing(hair_bit | occluder_mask), hair_bit | occluder_reference)
            }
            ResetPartDepth | WriteNearestPartDepth | DrawPartOverHair => {
                (ignore.matching(id_mask | both_bits), both_bits)
            }
            ClearMarks => (ignore.clearing(both_bits), 0),
        };

        let coverage = ShaderDefs::COVERAGE_ONLY;
        let (mode, step_defs, depth) = match step {
            MarkFringe => (DrawMode::SurfaceDepth, coverage | defs.fringe_offset, Some(DepthState::IN_FRONT)),
            ShadeFace => (DrawMode::Surface, defs.fringe_shadow, Some(DepthState::SAME)),
            DrawSoftPart | DrawHairOverOthers | DrawHairOverOwnParts => {
                (DrawMode::Surface, ShaderDefs::empty(), None)
            }
            MarkPart => (DrawMode::SurfaceDepth, coverage, Some(DepthState::IN_FRONT)),
            ResetPartDepth => (DrawMode::SurfaceDepth, coverage, Some(DepthState::OVERWRITE)),
            WriteNearestPartDepth => (DrawMode::SurfaceDepth, coverage | defs.opaque_texels, None),
            DrawPartOverHair => {
                let step_defs = defs.over_hair | defs.sharp_alpha.when(method == ShowMethod::Stencil);
                (DrawMode::Surface, step_defs, Some(DepthState::IN_FRONT))
            }
            ClearMarks => (DrawMode::SurfaceDepth, coverage, Some(DepthState::IGNORE)),
        };

        // From behind, a head with no skull under its hair would show the back faces of its eyes.
        let culls_back_faces =
            matches!(step, MarkPart | ResetPartDepth | WriteNearestPartDepth | DrawPartOverHair);
        DrawStyle {
            mode,
            defs: step_defs,
            removed_defs: ShaderDefs::empty(),
            overrides: StateOverrides {
                depth,
                stencil: Some(stencil),
                blend: (step == DrawPartOverHair).then_some(BlendMode::Over),
                cull_mode: culls_back_faces.then_some(wgpu::Face::Back),
            },
            stencil_reference,
            writes_host_depth: step.draws_hair() && !key.is_translucent(),
        }
    }
}
