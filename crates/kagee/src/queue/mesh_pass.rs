//! Records the queue's draw commands into a render pass.

use super::{CustomDraw, DrawCommand, DrawStyle, MeshDraw, RenderPhase, RenderQueue};
use crate::pipeline::{
    BindGroupSlot, BlendMode, DepthState, PipelineKey, Program, RenderPass, ShaderDefs, StencilState,
};
use crate::scene::{Batch, BatchKey, Batches};

pub(crate) struct MeshPassInputs<'a> {
    pub batches: &'a Batches,
    /// Returns the lighting and the other defs that the view adds to a batch.
    pub get_view_defs: &'a dyn Fn(&BatchKey) -> ShaderDefs,
    pub record_custom_draw: &'a dyn Fn(&mut RenderPass, &CustomDraw),
}

/// Returns a pipeline that draws the visible faces of a batch's mesh, opaque and with a depth test.
pub(crate) fn create_base_pipeline(key: &BatchKey, program: Program, defs: ShaderDefs) -> PipelineKey {
    PipelineKey {
        program,
        defs,
        topology: key.mesh.topology(),
        front_face: if key.flips_winding { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
        cull_mode: (!key.defs.contains(ShaderDefs::TWO_SIDED)).then_some(wgpu::Face::Back),
        blend: BlendMode::Replace,
        depth: DepthState::NEAREST,
        stencil: StencilState::IGNORE,
        alpha_to_coverage: false,
    }
}

/// Sets `pipeline`, and the material, the resources and the vertex buffers of `batch`.
pub(crate) fn bind_batch(pass: &mut RenderPass, batch: &Batch, pipeline: PipelineKey) {
    pass.set_custom_pipeline(pipeline, batch.key.material.custom_shader.as_ref());
    pass.set_bindings(BindGroupSlot::Material, &batch.key.material.bindings);
    if let Some(bindings) = batch.get_bindings() {
        pass.set_bindings(BindGroupSlot::Primitive, &bindings);
    }
    batch.key.mesh.bind(pass, pipeline.defs);
}

impl MeshDraw {
    fn record(&self, pass: &mut RenderPass, batch: &Batch, style: &DrawStyle, view_defs: ShaderDefs) {
        let pipeline = style.create_pipeline(pass.registry(), &batch.key, view_defs);
        pass.raw.set_stencil_reference(style.stencil_reference);
        bind_batch(pass, batch, pipeline);
        if let Some(substitute) = &self.substitute_mesh {
            substitute.mesh.bind(pass, pipeline.defs);
            substitute.lod_chain.draw(pass, self.lod, self.instances.clone());
        } else if let Some(lod_chain) = &batch.key.lod_chain {
            lod_chain.draw(pass, self.lod, self.instances.clone());
        }
    }
}

impl RenderQueue {
    /// Iterates over the mesh draws of `phases`, each with its batch. A batch that was removed after the queue was
    /// filled is skipped.
    pub fn iter_mesh_draws<'a>(
        &'a self,
        phases: &'a [RenderPhase],
        batches: &'a Batches,
    ) -> impl Iterator<Item = (&'a MeshDraw, &'a Batch)> {
        phases.iter().flat_map(|&phase| self.get_commands(phase)).filter_map(|command| match command {
            DrawCommand::Mesh(draw) => Some((draw, batches.get(draw.batch)?)),
            DrawCommand::Custom(_) => None,
        })
    }

    pub fn record_phases(&self, pass: &mut RenderPass, phases: &[RenderPhase], inputs: &MeshPassInputs) {
        self.entries.bind(&mut pass.raw);
        for command in phases.iter().flat_map(|&phase| self.get_commands(phase)) {
            match command {
                DrawCommand::Mesh(draw) => {
                    if let Some(batch) = inputs.batches.get(draw.batch) {
                        draw.record(pass, batch, &draw.style, (inputs.get_view_defs)(&batch.key));
                    }
                }
                DrawCommand::Custom(draw) => {
                    (inputs.record_custom_draw)(pass, draw);
                    self.entries.bind(&mut pass.raw);
                }
            }
        }
    }

    /// Records the depth of the opaque phases, for a host's depth buffer.
    pub fn record_host_depth(&self, pass: &mut RenderPass, batches: &Batches) {
        self.entries.bind(&mut pass.raw);
        for (draw, batch) in self.iter_mesh_draws(&RenderPhase::OPAQUE, batches) {
            if draw.style.writes_host_depth {
                let mode = draw.style.mode.to_depth_only();
                let style = DrawStyle { mode, defs: draw.style.defs, ..DrawStyle::default() };
                draw.record(pass, batch, &style, ShaderDefs::empty());
            }
        }
    }
}
