//! Keeps a [`kagee::View`] for each camera, and skips Bevy's passes for a camera in which they would draw nothing.

use super::extract::ExtractedKageeCamera;
use crate::components::renderer::SharedRenderer;
use bevy::app::SubApp;
use bevy::core_pipeline::core_2d::{AlphaMask2d, Opaque2d, Transparent2d};
use bevy::core_pipeline::core_3d::{AlphaMask3d, Opaque3d, Transparent3d};
use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::ecs::system::SystemParam;
use bevy::light::Skybox;
use bevy::pbr::{ExtractedClusterConfig, Transmissive3d, ViewClusterBindings, ViewLightEntities};
use bevy::prelude::*;
use bevy::render::render_phase::{
    BinnedPhaseItem, SortedPhaseItem, ViewBinnedRenderPhases, ViewSortedRenderPhases,
};
use bevy::render::view::{ExtractedView, ResolveCompositingSpaces, ResolvedCompositingSpace};
use bevy::render::view::{RetainedViewEntity, ViewDepthStencilTexture};
use bevy::render::{Render, RenderSystems};

/// Which renderers draw a camera's frame.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FrameMode {
    /// Bevy has nothing to draw, so its shadow maps, light clusters and main passes are skipped.
    KageeOnly,
    /// Bevy's 2D passes draw over kagee's complete frame.
    Overlay2d,
    /// kagee's passes are interleaved with Bevy's 3D passes, and the two share a depth buffer.
    Interleaved3d,
}

/// A camera's view in the renderer.
#[derive(Component)]
pub(super) struct KageeView {
    pub view: kagee::View,
    pub mode: FrameMode,
    /// The last error that was logged, so that it is not repeated in every frame.
    pub last_error: Option<kagee::Error>,
    format: wgpu::TextureFormat,
}

pub(super) fn add_view_systems(render_app: &mut SubApp) {
    render_app.add_systems(
        Render,
        (
            composite_hdr_linearly.in_set(RenderSystems::CreateViews).before(ResolveCompositingSpaces),
            (prepare_views, skip_light_clustering)
                .chain()
                .after(RenderSystems::Queue)
                .after(RenderSystems::PhaseSort)
                .before(RenderSystems::Prepare),
            skip_main_passes.after(RenderSystems::Prepare).before(RenderSystems::Render),
        ),
    );
}

/// kagee writes linear values to a float target, so Bevy must not decode them as sRGB or Oklab.
fn composite_hdr_linearly(
    mut cameras: Query<(&ExtractedView, &mut ResolvedCompositingSpace), With<ExtractedKageeCamera>>,
) {
    for (view, mut space) in &mut cameras {
        if view.target_format == wgpu::TextureFormat::Rgba16Float {
            space.0 = None;
        }
    }
}

#[derive(SystemParam)]
struct BevyPhases<'w> {
    opaque_2d: Res<'w, ViewBinnedRenderPhases<Opaque2d>>,
    alpha_mask_2d: Res<'w, ViewBinnedRenderPhases<AlphaMask2d>>,
    transparent_2d: Res<'w, ViewSortedRenderPhases<Transparent2d>>,
    opaque_3d: Res<'w, ViewBinnedRenderPhases<Opaque3d>>,
    alpha_mask_3d: Res<'w, ViewBinnedRenderPhases<AlphaMask3d>>,
    transparent_3d: Res<'w, ViewSortedRenderPhases<Transparent3d>>,
    transmissive_3d: Option<Res<'w, ViewSortedRenderPhases<Transmissive3d>>>,
}

impl BevyPhases<'_> {
    fn has_2d_items(&self, view: &RetainedViewEntity) -> bool {
        has_binned_items(&self.opaque_2d, view)
            || has_binned_items(&self.alpha_mask_2d, view)
            || has_sorted_items(&self.transparent_2d, view)
    }

    fn has_3d_items(&self, view: &RetainedViewEntity) -> bool {
        has_binned_items(&self.opaque_3d, view)
            || has_binned_items(&self.alpha_mask_3d, view)
            || has_sorted_items(&self.transparent_3d, view)
            || self.transmissive_3d.as_ref().is_some_and(|phases| has_sorted_items(phases, view))
    }
}

fn has_binned_items<I: BinnedPhaseItem>(
    phases: &ViewBinnedRenderPhases<I>,
    view: &RetainedViewEntity,
) -> bool {
    phases.get(view).is_some_and(|phase| !phase.is_empty())
}

fn has_sorted_items<I: SortedPhaseItem>(
    phases: &ViewSortedRenderPhases<I>,
    view: &RetainedViewEntity,
) -> bool {
    phases.get(view).is_some_and(|phase| !phase.items.is_empty())
}

fn prepare_views(
    mut commands: Commands,
    shared: Res<SharedRenderer>,
    mut cameras: Query<(Entity, &ExtractedKageeCamera, &ExtractedView, &Msaa, Option<&mut KageeView>)>,
    former_cameras: Query<Entity, (With<KageeView>, Without<ExtractedKageeCamera>)>,
    cameras_3d: Query<(&Camera3d, Has<Skybox>, Has<DepthPrepass>)>,
    phases: BevyPhases,
) {
    for entity in &former_cameras {
        commands.entity(entity).remove::<KageeView>();
    }
    for (entity, camera, bevy_view, msaa, kagee_view) in &mut cameras {
        let reads_depth = cameras_3d.get(entity).is_ok_and(|(camera, has_skybox, has_prepass)| {
            let depth_usages = wgpu::TextureUsages::from(camera.depth_texture_usages);
            has_skybox || has_prepass || depth_usages != wgpu::TextureUsages::RENDER_ATTACHMENT
        });
        let mode = if reads_depth || phases.has_3d_items(&bevy_view.retained_view_entity) {
            FrameMode::Interleaved3d
        } else if phases.has_2d_items(&bevy_view.retained_view_entity) {
            FrameMode::Overlay2d
        } else {
            FrameMode::KageeOnly
        };
        let configure_view = |view: &mut kagee::View| {
            view.set_msaa(if *msaa == Msaa::Off { kagee::Msaa::Off } else { kagee::Msaa::X4 });
            view.set_layers(camera.layer_mask);
            view.set_shortcuts(camera.shortcuts);
            // This fails for an empty viewport, which is not drawn.
            _ = view.resize(bevy_view.viewport.zw().into());
        };
        let format = bevy_view.target_format;
        if let Some(mut kagee_view) = kagee_view.filter(|view| view.format == format) {
            kagee_view.mode = mode;
            configure_view(&mut kagee_view.view);
            continue;
        }
        match shared.lock_renderer().view(format, [1, 1]) {
            Ok(mut view) => {
                configure_view(&mut view);
                commands.entity(entity).insert(KageeView { view, mode, last_error: None, format });
            }
            Err(error) => {
                error_once!("camera {}: {error}", camera.main_entity);
                commands.entity(entity).remove::<KageeView>();
            }
        }
    }
}

/// Bevy's systems skip a camera that lacks their components, and Bevy inserts those again in every frame.
fn skip_light_clustering(mut commands: Commands, cameras: Query<(Entity, &KageeView), With<Camera3d>>) {
    for (entity, _) in cameras.iter().filter(|(_, view)| view.mode == FrameMode::KageeOnly) {
        commands.entity(entity).remove::<(ExtractedClusterConfig, ViewClusterBindings)>();
    }
}

fn skip_main_passes(mut commands: Commands, cameras: Query<(Entity, &KageeView)>) {
    for (entity, _) in cameras.iter().filter(|(_, view)| view.mode == FrameMode::KageeOnly) {
        commands.entity(entity).remove::<(ViewDepthStencilTexture, ViewLightEntities)>();
    }
}
