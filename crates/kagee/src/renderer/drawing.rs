//! The calls that record a frame. `frame/` lists its passes.

use super::{Renderer, View};
use crate::frame::{FrameInputs, FrameScope, FrameState};
use crate::pipeline::PassRecorder;
use crate::visibility::fit_camera;
use crate::{Error, HostDepth, Stats, Target};
use kagee_data::Camera;
use wgpu::CommandEncoder;

impl Renderer {
    /// Records a whole frame of `view` into `target`. Nothing is submitted.
    pub fn render<'a>(
        &mut self,
        view: &mut View,
        camera: &Camera,
        encoder: &mut CommandEncoder,
        target: impl Into<Target<'a>>,
    ) -> Result<Stats, Error> {
        let target = target.into();
        target.check(&view.settings)?;
        self.prepare(view, camera, encoder)?;
        self.draw_scope(view, encoder, &target, None, FrameScope::Whole)?;
        Ok(view.stats)
    }

    /// The first call of a frame that is shared with a host: culls, uploads, and records the shadow and reflection
    /// passes. Shadow maps are cached on the assumption that `encoder` is submitted.
    pub fn prepare(
        &mut self,
        view: &mut View,
        camera: &Camera,
        encoder: &mut CommandEncoder,
    ) -> Result<(), Error> {
        self.check_owner(view.renderer_id, "view")?;
        camera.check()?;
        self.scene.update_look_at(camera.position);
        self.flush_scene();
        let (mut view_camera, placement) = fit_camera(camera, self.scene.mode(), view.settings.size);
        view_camera.shortcuts = view.settings.shortcuts;
        view_camera.layers = view.settings.layers;

        let resources = &mut self.resources;
        self.scene.update_tile_maps(&mut resources.data, &view_camera.get_footprint())?;
        self.previous_state = None;
        self.techniques.point_lights.update_lights(
            &self.scene,
            &mut resources.data,
            &self.environment,
            view_camera.layers,
        )?;
        resources.atlas.upload(&resources.gpu, &resources.textures.clamped_sampler);
        view.stats = Stats { instance_bytes: resources.data.upload(&resources.gpu), ..Stats::default() };
        view.log.clear();
        self.record(view, encoder, |frame, inputs, recorder| {
            frame.prepare(inputs, camera, &view_camera, placement, recorder);
            Ok(())
        })
    }

    /// Records the background, the opaque objects and their outlines, with the view's own depth buffer.
    pub fn draw_opaque<'a>(
        &mut self,
        view: &mut View,
        encoder: &mut CommandEncoder,
        target: impl Into<Target<'a>>,
    ) -> Result<(), Error> {
        self.draw_scope(view, encoder, &target.into(), None, FrameScope::Opaque)
    }

    /// Records the depth of the opaque objects into the host's buffer, so that they hide what the host draws next.
    pub fn draw_depth(
        &mut self,
        view: &mut View,
        encoder: &mut CommandEncoder,
        host: &HostDepth,
    ) -> Result<(), Error> {
        host.check(&view.settings, None)?;
        self.record(view, encoder, |frame, inputs, recorder| frame.record_host_depth(inputs, recorder, host))
    }

    /// Records the translucent objects, with the host's depth buffer or else the view's own.
    pub fn draw_translucent<'a>(
        &mut self,
        view: &mut View,
        encoder: &mut CommandEncoder,
        target: impl Into<Target<'a>>,
        host: Option<&HostDepth>,
    ) -> Result<(), Error> {
        let target = target.into();
        self.draw_scope(view, encoder, &target, host, FrameScope::Translucent)?;
        self.draw_scope(view, encoder, &target, None, FrameScope::LateOverlay)
    }

    /// Records bloom, tilt-shift, the vignette and colour grading over all that `target` holds, including the host's
    /// own drawing. The single-sampled texture, `color` or its `resolve`, needs `COPY_SRC`.
    pub fn draw_effects<'a>(
        &mut self,
        view: &mut View,
        encoder: &mut CommandEncoder,
        target: impl Into<Target<'a>>,
    ) -> Result<(), Error> {
        let target = target.into();
        target.check(&view.settings)?;
        self.record(view, encoder, |frame, inputs, recorder| {
            frame.record_host_effects(inputs, recorder, &target)
        })?;
        self.pipelines.take_error()
    }

    fn draw_scope(
        &mut self,
        view: &mut View,
        encoder: &mut CommandEncoder,
        target: &Target,
        host_depth: Option<&HostDepth>,
        scope: FrameScope,
    ) -> Result<(), Error> {
        target.check(&view.settings)?;
        if let Some(host_depth) = host_depth {
            host_depth.check(&view.settings, Some(target))?;
        }
        self.record(view, encoder, |frame, inputs, recorder| {
            frame.record_scope(inputs, recorder, target, host_depth, scope)
        })?;
        self.pipelines.take_error()
    }

    /// Calls `record_passes` with the state of `view`, the frame's inputs, and a recorder for `encoder`.
    fn record(
        &mut self,
        view: &mut View,
        encoder: &mut CommandEncoder,
        record_passes: impl FnOnce(&mut FrameState, &FrameInputs, &mut PassRecorder) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.check_owner(view.renderer_id, "view")?;
        let inputs = FrameInputs {
            resources: &self.resources,
            scene: &self.scene,
            techniques: &self.techniques,
            environment: &self.environment,
            settings: &view.settings,
        };
        let mut recorder = PassRecorder {
            gpu: &self.resources.gpu,
            pipelines: &mut self.pipelines,
            encoder,
            stats: &mut view.stats,
            log: &mut view.log,
        };
        record_passes(&mut view.frame, &inputs, &mut recorder)
    }
}
