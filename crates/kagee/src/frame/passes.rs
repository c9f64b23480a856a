//! The passes that draw into the caller's targets.

use super::plan::{FramePlan, PlanInputs};
use super::{FrameInputs, FrameScope, FrameState, PreparedFrame, TechniqueSet, TechniqueViewStates};
use crate::Error;
use crate::gpu::BindingSet;
use crate::pipeline::{
    Attachments, BindGroupSlot, BlendMode, CoreUniform, PassRecorder, RenderPass, ShaderDefs,
};
use crate::queue::{MeshPassInputs, RenderPhase};
use crate::scene::BatchKey;
use crate::techniques::Technique;
use crate::techniques::point_lights::HaloOutput;
use crate::techniques::post_process::PostInputs;
use crate::view::{Backdrop, HostDepth, Target};
use glam::{UVec2, Vec3};
use kagee_data::Environment;

const NOT_PREPARED: Error = Error::Usage("call `prepare` on a view before drawing its phases");

impl TechniqueSet {
    pub(super) fn draw_halos(&self, pass: &mut RenderPass, environment: &Environment) {
        self.point_lights.draw_halos(pass, self.fog.get_environment_defs(environment), HaloOutput::Color);
    }
}

/// Returns a function that gives the lighting defs of a batch, which all cameras of a view share.
pub(super) fn create_view_defs<'a>(
    inputs: &FrameInputs<'a>,
    states: &'a TechniqueViewStates,
) -> impl Fn(&BatchKey) -> ShaderDefs + use<'a> {
    let FrameInputs { techniques, environment, .. } = *inputs;
    let is_tinted = environment.sun.color.rgb() != Vec3::ONE || environment.world.ambient.rgb() != Vec3::ZERO;
    move |key| {
        ShaderDefs::TINTED_LIGHT.when(is_tinted)
            | techniques.shadows.get_shader_defs(&states.shadows, key)
            | techniques.point_lights.get_shader_defs(&states.point_lights, key)
            | techniques.fog.get_shader_defs(&states.fog, key)
    }
}

fn set_up_pass(pass: &mut RenderPass, frame_bindings: &BindingSet, viewport: Option<[u32; 2]>, size: UVec2) {
    pass.set_bindings(BindGroupSlot::Frame, frame_bindings);
    if let Some(corner) = viewport {
        pass.set_viewport(corner.into(), size);
    }
}

/// How the intermediate target is copied to the caller's.
struct Blit<'a> {
    source: &'a wgpu::TextureView,
    effects: ShaderDefs,
    /// Whether the source may have pixels that are not opaque.
    has_alpha: bool,
    blend: BlendMode,
}

impl FrameState {
    fn get_prepared(&self) -> Result<&PreparedFrame, Error> {
        self.prepared.as_ref().ok_or(NOT_PREPARED)
    }

    /// Returns the `frame` bindings of the prepared frame, with the projection of `host_depth` if there is one.
    fn get_frame_bindings(
        &mut self,
        inputs: &FrameInputs,
        host_depth: Option<&HostDepth>,
    ) -> Result<BindingSet, Error> {
        let prepared = self.get_prepared()?;
        let Some(host_depth) = host_depth else { return Ok(prepared.frame_bindings.clone()) };
        let mut uniforms = prepared.uniforms.clone();
        let clip_from_world = host_depth.clip_from_view * prepared.camera.view_from_world();
        uniforms.set_core(&CoreUniform { clip_from_world, ..uniforms.core() });
        Ok(self.host_uniform_buffer.write(inputs.resources, &uniforms))
    }

    fn create_plan(
        &self,
        inputs: &FrameInputs,
        target: &Target,
        scope: FrameScope,
    ) -> Result<Option<FramePlan>, Error> {
        let queue = &self.main.queue;
        Ok(FramePlan::new(&PlanInputs {
            scope,
            mode: inputs.scene.mode(),
            blend_space: inputs.environment.world.blend_space(),
            view_format: inputs.settings.format,
            view_sample_count: inputs.settings.sample_count(),
            target_sample_count: target.color.texture().sample_count(),
            backdrop: target.backdrop,
            has_pixel_camera: self.get_prepared()?.has_pixel_camera,
            has_post_effects: !inputs.techniques.post_process.get_effect_defs(inputs.environment).is_empty(),
            has_opaque_draws: RenderPhase::OPAQUE.into_iter().any(|phase| queue.has_draws(phase)),
            has_translucent_draws: queue.has_draws(RenderPhase::Translucent),
            has_halos: inputs.techniques.point_lights.has_halos(),
            is_overlay_late: queue.is_overlay_late,
        }))
    }

    /// Records `scope` of the prepared frame into `target`.
    pub fn record_scope(
        &mut self,
        inputs: &FrameInputs,
        recorder: &mut PassRecorder,
        target: &Target,
        host_depth: Option<&HostDepth>,
        scope: FrameScope,
    ) -> Result<(), Error> {
        let Some(plan) = self.create_plan(inputs, target, scope)? else { return Ok(()) };
        let Some(format) = plan.intermediate_format else {
            return self.record_main_pass(inputs, recorder, &plan, target, host_depth);
        };
        let size = self.get_prepared()?.camera.size;
        let source = &self.attachments.get_intermediate_target(recorder.gpu, format, size);
        self.record_main_pass(inputs, recorder, &plan, &Target::new(source), host_depth)?;
        let effects = inputs.techniques.post_process.get_effect_defs(inputs.environment);
        let blit = Blit {
            source,
            effects: effects.when(plan.applies_post_effects),
            has_alpha: !plan.draws_background || !inputs.techniques.background.is_opaque(),
            blend: if plan.draws_background { BlendMode::Replace } else { BlendMode::Over },
        };
        self.record_blit(inputs, recorder, &blit, target)
    }

    fn record_main_pass(
        &mut self,
        inputs: &FrameInputs,
        recorder: &mut PassRecorder,
        plan: &FramePlan,
        target: &Target,
        host_depth: Option<&HostDepth>,
    ) -> Result<(), Error> {
        let FrameInputs { scene, techniques, environment, settings, .. } = *inputs;
        let frame_bindings = self.get_frame_bindings(inputs, host_depth)?;
        let prepared = self.prepared.as_ref().ok_or(NOT_PREPARED)?;
        let format = plan.intermediate_format.unwrap_or(settings.format);
        let mut attachments = self.attachments.get_attachments(
            recorder.gpu,
            target,
            format,
            plan.sample_count,
            host_depth,
            plan.is_last_pass,
        );
        let clears_to_background = plan.draws_background && target.viewport.is_none();
        if clears_to_background {
            attachments.clear_color = Some(techniques.background.get_clear_color(format));
        } else if plan.intermediate_format.is_some() {
            attachments.clear_color = Some(wgpu::Color::TRANSPARENT);
        }
        attachments.clear_depth = plan.clears_depth.then_some(0.0);
        // An inspected view shows its stencil buffer.
        attachments.discard_depth &= !recorder.log.is_enabled;

        let pass = &mut recorder.begin_pass("kagee", attachments);
        set_up_pass(pass, &frame_bindings, target.viewport, settings.size);
        pass.set_bindings(BindGroupSlot::View, &prepared.view_bindings);
        if plan.draws_background {
            techniques.background.draw(pass, clears_to_background);
        }
        let states = &self.techniques;
        let get_lighting_defs = create_view_defs(inputs, states);
        let allows_alpha_to_coverage =
            plan.sample_count > 1 && plan.draws_background && techniques.background.is_opaque();
        let mesh_inputs = MeshPassInputs {
            batches: &scene.batches,
            get_view_defs: &|key| {
                get_lighting_defs(key)
                    | techniques.planar_reflection.get_shader_defs(&states.planar_reflection, key)
                    | ShaderDefs::ALPHA_TO_COVERAGE
                        .when(allows_alpha_to_coverage && !techniques.silhouette.tests_own_depth(key))
                    | ShaderDefs::PIXEL_GRID.when(prepared.has_pixel_camera && key.is_2d)
            },
            record_custom_draw: &|pass, draw| {
                techniques.particles.record_custom_draw(&self.main.particles, pass, draw);
                techniques.shadows.record_custom_draw(&states.shadows, pass, draw);
            },
        };
        self.main.queue.record_phases(pass, plan.phases, &mesh_inputs);
        if plan.draws_halos {
            techniques.draw_halos(pass, environment);
        }
        Ok(())
    }

    /// Records the depth of the opaque phases into `host_depth`.
    pub fn record_host_depth(
        &mut self,
        inputs: &FrameInputs,
        recorder: &mut PassRecorder,
        host_depth: &HostDepth,
    ) -> Result<(), Error> {
        let frame_bindings = self.get_frame_bindings(inputs, Some(host_depth))?;
        let queue = &self.main.queue;
        if RenderPhase::OPAQUE.into_iter().any(|phase| queue.has_draws(phase)) {
            let attachments = Attachments { depth: Some(host_depth.view), ..Attachments::default() };
            let pass = &mut recorder.begin_pass("kagee host depth", attachments);
            set_up_pass(pass, &frame_bindings, host_depth.viewport, inputs.settings.size);
            pass.set_bindings(BindGroupSlot::View, &self.get_prepared()?.view_bindings);
            queue.record_host_depth(pass, &inputs.scene.batches);
        }
        Ok(())
    }

    /// Records post-processing of all that `target` holds, including a host's own drawing.
    pub fn record_host_effects(
        &mut self,
        inputs: &FrameInputs,
        recorder: &mut PassRecorder,
        target: &Target,
    ) -> Result<(), Error> {
        let effects = inputs.techniques.post_process.get_effect_defs(inputs.environment);
        // An indivisible frame already got its effects with the opaque scope.
        let has_pixel_camera = self.prepared.as_ref().is_some_and(|prepared| prepared.has_pixel_camera);
        if effects.is_empty() || PlanInputs::is_indivisible(inputs.scene.mode(), has_pixel_camera) {
            return Ok(());
        }
        let image = target.resolve.unwrap_or(target.color).texture();
        if image.sample_count() > 1 || !image.usage().contains(wgpu::TextureUsages::COPY_SRC) {
            return Err(Error::Target(format!(
                "effects need a target, or a resolve, with one sample and COPY_SRC; got {} samples and {:?}",
                image.sample_count(),
                image.usage()
            )));
        }
        let source = &self.attachments.get_intermediate_target(
            recorder.gpu,
            inputs.settings.format,
            inputs.settings.size,
        );
        let [x, y] = target.viewport.unwrap_or_default();
        recorder.encoder.copy_texture_to_texture(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..image.as_image_copy() },
            source.texture().as_image_copy(),
            source.texture().size(),
        );
        let has_alpha = target.backdrop == Backdrop::Keep || !inputs.techniques.background.is_opaque();
        self.record_blit(
            inputs,
            recorder,
            &Blit { source, effects, has_alpha, blend: BlendMode::Replace },
            target,
        )
    }

    fn record_blit(
        &mut self,
        inputs: &FrameInputs,
        recorder: &mut PassRecorder,
        blit: &Blit,
        target: &Target,
    ) -> Result<(), Error> {
        let FrameInputs { resources, scene, techniques, environment, settings } = *inputs;
        let prepared = self.prepared.as_ref().ok_or(NOT_PREPARED)?;
        let fog_defs = techniques.fog.get_environment_defs(environment);
        let post_inputs = PostInputs {
            resources,
            scene,
            queue: &self.main.queue,
            frame_bindings: &prepared.frame_bindings,
            view_bindings: &prepared.view_bindings,
            source: blit.source,
            effects: blit.effects,
            has_alpha: blit.has_alpha && !blit.effects.is_empty(),
            fog_defs,
            draw_halos: &|pass| techniques.point_lights.draw_halos(pass, fog_defs, HaloOutput::Bloom),
        };
        techniques.post_process.record_effects(&mut self.techniques.post_process, recorder, post_inputs);

        let overwrites_target = blit.blend == BlendMode::Replace && target.viewport.is_none();
        let attachments = Attachments {
            format: Some(settings.format),
            resolve: target.resolve,
            ..Attachments::color(target.color, overwrites_target)
        };
        let pass = &mut recorder.begin_pass("kagee present", attachments);
        set_up_pass(pass, &prepared.frame_bindings, target.viewport, settings.size);
        techniques.post_process.blit(&self.techniques.post_process, pass, blit.blend);
        Ok(())
    }
}
