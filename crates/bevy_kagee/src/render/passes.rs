//! Records kagee's passes.
//!
//! One system draws the whole frame, before Bevy's main passes, unless the mode is [`FrameMode::Interleaved3d`]:
//!
//! | System | Runs | Draws |
//! |---|---|---|
//! | `draw_depth` | before Bevy's prepass | shadow maps and reflections, then kagee's depth into Bevy's buffer |
//! | `draw_opaque` | before Bevy's opaque pass | the background, opaque objects and silhouettes |
//! | `draw_translucent` | before Bevy's transparent pass | translucent objects, against the depth of both renderers |
//! | `draw_post_process` | after Bevy's transparent pass | bloom, tilt-shift and grading, over both |

use super::extract::{ExtractedKageeCamera, LoadMode};
use super::view::{FrameMode, KageeView};
use crate::components::renderer::SharedRenderer;
use bevy::app::SubApp;
use bevy::core_pipeline::core_2d::main_opaque_pass_2d;
use bevy::core_pipeline::core_3d::{main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::{Core2d, Core2dSystems, Core3d, Core3dSystems};
use bevy::ecs::system::SystemParam;
use bevy::pbr::deferred::deferred_lighting;
use bevy::pbr::main_transmissive_pass_3d;
use bevy::prelude::*;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthStencilTexture, ViewTarget};
use kagee::{Error, HostDepth, Renderer, Target};

pub(super) fn add_pass_systems(render_app: &mut SubApp) {
    let main_passes_3d = (
        draw_opaque.after(draw_depth).before(deferred_lighting).before(main_opaque_pass_3d),
        draw_translucent
            .after(main_opaque_pass_3d)
            .before(main_transmissive_pass_3d)
            .before(main_transparent_pass_3d),
        draw_post_process.after(main_transparent_pass_3d),
    );
    render_app
        .add_systems(
            Core3d,
            (draw_depth.before(Core3dSystems::Prepass), main_passes_3d.in_set(Core3dSystems::MainPass)),
        )
        .add_systems(Core2d, draw_opaque.before(main_opaque_pass_2d).in_set(Core2dSystems::MainPass));
}

#[derive(SystemParam)]
struct PassParams<'w, 's> {
    camera: ViewQuery<
        'w,
        's,
        (
            &'static mut KageeView,
            &'static ExtractedKageeCamera,
            &'static ExtractedView,
            &'static ViewTarget,
            Option<&'static ViewDepthStencilTexture>,
        ),
    >,
    shared: Res<'w, SharedRenderer>,
    context: RenderContext<'w, 's>,
}

/// The frames in which a system records passes.
#[derive(Clone, Copy, PartialEq)]
enum RunIn {
    EveryFrame,
    InterleavedFrames,
}

impl PassParams<'_, '_> {
    /// Calls `record` with the renderer locked, then stores the statistics and logs any notices or error.
    fn record_passes(mut self, run_in: RunIn, record: impl FnOnce(PassContext) -> Result<(), Error>) {
        let (kagee_view, camera, bevy_view, color_target, depth) = self.camera.into_inner();
        let KageeView { view, mode, last_error, .. } = kagee_view.into_inner();
        let is_interleaved = *mode == FrameMode::Interleaved3d;
        if run_in == RunIn::InterleavedFrames && !is_interleaved || bevy_view.viewport.zw().min_element() == 0
        {
            return;
        }
        let result = record(PassContext {
            renderer: &mut self.shared.lock_renderer(),
            view,
            encoder: self.context.command_encoder(),
            camera,
            bevy_view,
            color_target,
            shared_depth: depth.filter(|_| is_interleaved),
        });
        match result {
            Ok(()) => {
                self.shared.lock_stats().insert(camera.main_entity, view.stats());
                view.take_notices().for_each(|notice| warn!("camera {}: {notice}", camera.main_entity));
            }
            Err(error) if last_error.as_ref() != Some(&error) => {
                error!("camera {}: {error}", camera.main_entity);
                *last_error = Some(error);
            }
            Err(_) => {}
        }
    }
}

struct PassContext<'a> {
    renderer: &'a mut Renderer,
    view: &'a mut kagee::View,
    encoder: &'a mut wgpu::CommandEncoder,
    camera: &'a ExtractedKageeCamera,
    bevy_view: &'a ExtractedView,
    color_target: &'a ViewTarget,
    /// Bevy's depth buffer, in an interleaved frame.
    shared_depth: Option<&'a ViewDepthStencilTexture>,
}

impl<'a> PassContext<'a> {
    /// Returns `None` if the viewport fills the target.
    fn get_viewport_origin(&self) -> Option<[u32; 2]> {
        let texture = self.color_target.main_texture();
        let viewport = self.bevy_view.viewport;
        (viewport.zw() != UVec2::new(texture.width(), texture.height())).then_some(viewport.xy().into())
    }

    /// Bevy clears the attachment only in the first pass that requests it, so this also suppresses that clear.
    fn acquire_target(&self) -> Target<'a> {
        let attachment = self.color_target.get_color_attachment();
        let mut target = Target::new(attachment.view);
        target.resolve = attachment.resolve_target;
        target.viewport = self.get_viewport_origin();
        target
    }

    fn get_host_depth(&self) -> Option<HostDepth<'a>> {
        let depth_view = self.shared_depth?.attachment.depth_stencil_views().attachment_view();
        let mut host_depth = HostDepth::new(depth_view, self.bevy_view.clip_from_view);
        host_depth.viewport = self.get_viewport_origin();
        Some(host_depth)
    }

    fn precompile_pipelines(&mut self) -> Result<(), Error> {
        self.renderer.warm(self.view, &self.camera.camera, self.encoder, &self.camera.objects_to_precompile)
    }
}

fn draw_depth(params: PassParams) {
    params.record_passes(RunIn::InterleavedFrames, |mut pass| {
        let (Some(depth), Some(host_depth)) = (pass.shared_depth, pass.get_host_depth()) else {
            return Ok(());
        };
        pass.precompile_pipelines()?;
        pass.renderer.prepare(pass.view, &pass.camera.camera, pass.encoder)?;
        pass.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("kagee clear depth"),
            depth_stencil_attachment: Some(depth.get_attachment(wgpu::StoreOp::Store)),
            ..default()
        });
        pass.renderer.draw_depth(pass.view, pass.encoder, &host_depth)
    });
}

/// In a frame that is not interleaved, this draws everything.
fn draw_opaque(params: PassParams) {
    params.record_passes(RunIn::EveryFrame, |mut pass| {
        if pass.camera.load_mode == LoadMode::ClearColor {
            pass.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("kagee clear color"),
                color_attachments: &[Some(pass.color_target.get_color_attachment())],
                ..default()
            });
        }
        let target = pass.acquire_target().backdrop(pass.camera.load_mode.to_backdrop());
        if pass.shared_depth.is_some() {
            return pass.renderer.draw_opaque(pass.view, pass.encoder, target);
        }
        pass.precompile_pipelines()?;
        pass.renderer.render(pass.view, &pass.camera.camera, pass.encoder, target).map(drop)
    });
}

fn draw_translucent(params: PassParams) {
    params.record_passes(RunIn::InterleavedFrames, |pass| {
        let (target, host_depth) = (pass.acquire_target(), pass.get_host_depth());
        pass.renderer.draw_translucent(pass.view, pass.encoder, target, host_depth.as_ref())
    });
}

fn draw_post_process(params: PassParams) {
    params.record_passes(RunIn::InterleavedFrames, |pass| {
        let target = pass.acquire_target().backdrop(pass.camera.load_mode.to_backdrop());
        pass.renderer.draw_effects(pass.view, pass.encoder, target)
    });
}
