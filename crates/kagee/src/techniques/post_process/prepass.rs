//! Draws a view's render queue again, for emission and circle of confusion.

use super::{PostDefs, PostInputs};
use crate::mesh::get_vertex_layouts;
use crate::pipeline::{
    Attachments, BindGroupSlot, DefTraits, PassRecorder, PipelineKey, ProgramDescriptor, Registry,
    ShaderDefs, StencilState,
};
use crate::queue::{MeshDraw, RenderPhase, bind_batch};
use crate::scene::BatchKey;

const PHASES: [RenderPhase; 4] =
    [RenderPhase::Opaque, RenderPhase::LateOpaque, RenderPhase::Translucent, RenderPhase::Sprite2d];

pub(super) static PREPASS_PROGRAM: ProgramDescriptor =
    ProgramDescriptor { path: "techniques/post_process/prepass.wgsl", get_vertex_layouts };

pub(super) struct PrepassTargets {
    pub color: wgpu::TextureView,
    pub depth: wgpu::TextureView,
}

pub(super) fn record_prepass(
    recorder: &mut PassRecorder,
    targets: &PrepassTargets,
    inputs: &PostInputs,
    defs: PostDefs,
) {
    let attachments = Attachments {
        // The background has no emission, and the largest far blur.
        clear_color: Some(wgpu::Color::GREEN),
        depth: Some(&targets.depth),
        clear_depth: Some(0.0),
        discard_depth: true,
        ..Attachments::color(&targets.color, true)
    };
    let mut pass = recorder.begin_pass("kagee guide", attachments);
    pass.set_bindings(BindGroupSlot::Frame, inputs.frame_bindings);
    pass.set_bindings(BindGroupSlot::View, inputs.view_bindings);
    inputs.queue.entries.bind(&mut pass.raw);
    for (draw, batch) in inputs.queue.iter_mesh_draws(&PHASES, &inputs.scene.batches) {
        if let Some(lod_chain) = &batch.key.lod_chain
            && let Some(pipeline) =
                create_pipeline(&inputs.resources.registry, draw, &batch.key, inputs, defs)
        {
            bind_batch(&mut pass, batch, pipeline);
            lod_chain.draw(&mut pass, draw.lod, draw.instances.clone());
        }
    }
    if inputs.effects.contains(defs.bloom) {
        (inputs.draw_halos)(&mut pass);
    }
}

/// Returns the prepass's pipeline for `draw`, or `None` if the draw affects no enabled effect.
fn create_pipeline(
    registry: &Registry,
    draw: &MeshDraw,
    key: &BatchKey,
    inputs: &PostInputs,
    post_defs: PostDefs,
) -> Option<PipelineKey> {
    let forward = draw.style.create_pipeline(registry, key, ShaderDefs::empty());
    let is_outline = forward.defs.contains(ShaderDefs::OUTLINE);
    let has_bloom = key.material.has_bloom && inputs.effects.contains(post_defs.bloom) && !is_outline;
    let (fade_def, faded_part_def) =
        inputs.queue.fade_defs.map(|defs| (defs.common, defs.faded_part)).unwrap_or_default();
    // A substitute mesh only adds detail to its batch's own mesh, too little to change the focus.
    let is_skipped = draw.substitute_mesh.is_some()
        || forward.defs.intersects(ShaderDefs::NO_COLOR | ShaderDefs::MULTIPLY | faded_part_def)
        || forward.defs.contains(ShaderDefs::ADD) && !has_bloom
        || is_outline && !inputs.effects.contains(post_defs.tilt_shift);
    if is_skipped {
        return None;
    }

    let mut kept_defs = ShaderDefs::OUTLINE | ShaderDefs::TRANSLUCENT | ShaderDefs::ADD | fade_def;
    if has_bloom && forward.defs.contains(ShaderDefs::EMISSION_TEXTURE) {
        kept_defs |= ShaderDefs::EMISSION_TEXTURE | ShaderDefs::UVS;
    }
    if has_bloom && forward.defs.contains(ShaderDefs::SURFACE_HOOK) {
        kept_defs |= ShaderDefs::SURFACE_HOOK | ShaderDefs::HOOK_INPUTS | ShaderDefs::TEXTURE;
    }
    let defs = registry.get_geometry_defs(forward.defs - registry.get_defs(DefTraits::CAMERA_GEOMETRY))
        | (forward.defs & kept_defs)
        | (post_defs.bloom | inputs.fog_defs).when(has_bloom)
        | ShaderDefs::SCENE_2D.when(key.is_2d);
    Some(PipelineKey {
        program: &PREPASS_PROGRAM,
        defs,
        stencil: StencilState::IGNORE,
        alpha_to_coverage: false,
        ..forward
    })
}
