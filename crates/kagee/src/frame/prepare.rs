//! Culling, queueing and uploads, and the passes that precede the main one.

use super::passes::create_view_defs;
use super::{CameraState, FrameInputs, FrameState, PreparedFrame, TechniqueSet};
use crate::gpu::BindingSet;
use crate::pipeline::{BindGroupSlot, CoreUniform, DefTraits, FrameUniforms, PassRecorder};
use crate::queue::{MeshPassInputs, RenderPhase};
use crate::scene::BatchKey;
use crate::techniques::planar_reflection::is_ground_hidden;
use crate::techniques::shadows::get_shadow_color;
use crate::techniques::{CulledView, Technique, ViewContext, ViewOutput};
use crate::visibility::{CullOptions, ScreenPlacement, ViewCamera};
use glam::Mat4;
use kagee_data::Camera;

/// The phases that a reflection shows.
const REFLECTED_PHASES: [RenderPhase; 4] =
    [RenderPhase::Opaque, RenderPhase::LateOpaque, RenderPhase::Translucent, RenderPhase::Sprite2d];

/// Shaders' time wraps after this many seconds, to preserve precision.
const TIME_PERIOD: f64 = 3600.0;

impl CameraState {
    /// Culls the scene. `needs_items` selects the opaque batches that techniques handle by instance.
    fn cull(
        &mut self,
        techniques: &TechniqueSet,
        view: &ViewContext,
        needs_items: &dyn Fn(&BatchKey) -> bool,
    ) {
        let registry = &view.resources.registry;
        let options = CullOptions {
            needs_items,
            is_hidden: &|batch| is_ground_hidden(batch, view.camera, &view.resources.data),
            get_margin: &|key| techniques.silhouette.get_cull_margin(key),
            exact_vertex_defs: registry.get_defs(DefTraits::EXACT_VERTICES),
        };
        self.queue.clear(registry, techniques.stencil_bits);
        self.visible.cull(view.scene, view.camera, &options, &mut self.queue.entries.items);
    }

    /// Sorts the items, and inserts the particles among them.
    fn sort(&mut self, techniques: &TechniqueSet, view: &ViewContext) {
        self.queue.sort_items(view.scene, view.camera, &mut self.visible);

        self.particles.environment_defs = techniques.fog.get_environment_defs(view.environment)
            | techniques.point_lights.get_environment_defs();
        techniques.particles.queue_draws(&mut self.particles, view, &mut self.visible, &mut self.queue);
    }

    fn batch(&mut self, view: &ViewContext) {
        self.queue.batch_sorted_items(view.resources, view.scene, view.camera, &self.visible);
    }

    fn upload(&mut self, recorder: &mut PassRecorder) {
        self.queue.upload(recorder.gpu, recorder.stats);
        self.particles.upload(recorder.gpu, recorder.stats);
    }
}

impl FrameState {
    /// Culls and queues every camera of the view, and records the passes that the main pass reads from.
    pub fn prepare(
        &mut self,
        inputs: &FrameInputs,
        camera_settings: &Camera,
        camera: &ViewCamera,
        placement: ScreenPlacement,
        recorder: &mut PassRecorder,
    ) {
        let FrameInputs { resources, scene, techniques, environment, settings } = *inputs;
        let has_pixel_camera = camera_settings.pixels.is_some();
        let sample_count = if has_pixel_camera { 1 } else { settings.sample_count() };
        let view = ViewContext {
            resources,
            scene,
            environment,
            camera_settings,
            camera,
            culled_views: &[],
            sample_count,
        };

        let mut uniforms = FrameUniforms::new(&resources.registry);
        let mut view_resources = std::mem::take(&mut self.view_resources);
        view_resources.clear();
        let output = &mut ViewOutput { uniforms: &mut uniforms, bindings: &mut view_resources };
        let states = &mut self.techniques;
        techniques.background.prepare_view(&mut states.background, &view, output);
        techniques.fog.prepare_view(&mut states.fog, &view, output);
        techniques.point_lights.prepare_view(&mut states.point_lights, &view, output);
        techniques.ground_deformation.prepare_view(&mut states.ground_deformation, &view, output);
        techniques.occluder_fade.prepare_view(&mut states.occluder_fade, &view, output);
        techniques.planar_reflection.prepare_view(&mut states.planar_reflection, &view, output);
        techniques.particles.prepare_view(&mut self.main.particles, &view, output);
        techniques.post_process.prepare_view(&mut states.post_process, &view, output);
        let bar_alpha = techniques.background.get_clear_color(settings.format).a as f32;
        techniques.post_process.write_blit_uniform(output.uniforms, &placement, bar_alpha);

        self.queue_main_view(techniques, &view);
        self.queue_reflections(techniques, &view);

        // Shadows are fitted to the receivers that all the cameras see.
        let states = &mut self.techniques;
        let reflection_cameras = states.planar_reflection.iter_cameras().zip(&self.reflections);
        let culled_views: Vec<CulledView> = std::iter::once((camera, &self.main))
            .chain(reflection_cameras)
            .map(|(camera, state)| CulledView { camera, visible: &state.visible })
            .collect();
        techniques.shadows.prepare_view(
            &mut states.shadows,
            &ViewContext { culled_views: &culled_views, ..view },
            output,
        );

        uniforms.set_core(&create_core_uniform(&view, self.main.visible.near, self.main.visible.far));
        let frame_bindings = self.main.uniform_buffer.write(resources, &uniforms);
        let view_bindings = match self.prepared.take() {
            Some(previous) if previous.view_bindings.iter().eq(&view_resources) => previous.view_bindings,
            _ => BindingSet::new(view_resources.iter().cloned()),
        };
        self.view_resources = view_resources;
        self.main.upload(recorder);

        techniques.occluder_fade.record_passes(&mut states.occluder_fade, &view, recorder, &frame_bindings);
        techniques.ground_deformation.record_passes(
            &mut states.ground_deformation,
            &view,
            recorder,
            &frame_bindings,
        );
        techniques.particles.record_passes(&mut self.main.particles, &view, recorder, &frame_bindings);
        techniques.shadows.record_passes(&mut states.shadows, &view, recorder, &frame_bindings);
        techniques.planar_reflection.record_passes(
            &mut states.planar_reflection,
            &view,
            recorder,
            &frame_bindings,
        );
        let prepared = PreparedFrame {
            camera: *camera,
            placement,
            has_pixel_camera,
            uniforms,
            frame_bindings,
            view_bindings,
        };
        self.record_reflections(inputs, &prepared, recorder);
        self.prepared = Some(prepared);
    }

    fn queue_main_view(&mut self, techniques: &TechniqueSet, view: &ViewContext) {
        let (main, states) = (&mut self.main, &mut self.techniques);
        main.cull(techniques, view, &|key| {
            techniques.silhouette.needs_items(key)
                || techniques.hair_stencil.needs_items(key)
                || states.occluder_fade.needs_items(key)
        });
        main.queue.writes_occluder_bit = techniques.silhouette.needs_occluder_bit(view);
        techniques.occluder_fade.queue_draws(
            &mut states.occluder_fade,
            view,
            &mut main.visible,
            &mut main.queue,
        );
        techniques.hair_stencil.queue_draws(
            &mut states.hair_stencil,
            view,
            &mut main.visible,
            &mut main.queue,
        );
        techniques.ground_deformation.queue_draws(
            &mut states.ground_deformation,
            view,
            &mut main.visible,
            &mut main.queue,
        );
        main.sort(techniques, view);
        techniques.shadows.queue_draws(&mut states.shadows, view, &mut main.visible, &mut main.queue);
        main.batch(view);
        techniques.silhouette.queue_draws(&mut states.silhouette, view, &mut main.visible, &mut main.queue);
    }

    /// A reflection has no silhouettes, faded occluders or sunken ground.
    fn queue_reflections(&mut self, techniques: &TechniqueSet, main_view: &ViewContext) {
        let states = &mut self.techniques;
        let reflection_count = states.planar_reflection.iter_cameras().count();
        self.reflections.resize_with(self.reflections.len().max(reflection_count), CameraState::default);
        for (camera, state) in states.planar_reflection.iter_cameras().zip(&mut self.reflections) {
            let view = &ViewContext { camera, ..*main_view };
            state.cull(techniques, view, &|key| techniques.hair_stencil.needs_items(key));
            techniques.hair_stencil.queue_draws(
                &mut states.hair_stencil,
                view,
                &mut state.visible,
                &mut state.queue,
            );
            state.particles.set_main_view(&self.main.particles);
            state.sort(techniques, view);
            state.batch(view);
        }
    }

    fn record_reflections(
        &mut self,
        inputs: &FrameInputs,
        prepared: &PreparedFrame,
        recorder: &mut PassRecorder,
    ) {
        let FrameInputs { resources, scene, techniques, environment, .. } = *inputs;
        let states = &self.techniques;
        let mut frame_bindings = Vec::new();
        for (index, (camera, state)) in
            states.planar_reflection.iter_cameras().zip(&mut self.reflections).enumerate()
        {
            // Positions stay relative to the main camera's eye, so that all cameras share the other uniforms.
            let viewer = camera.eye - prepared.camera.eye;
            let clip_from_world = camera.clip_from_world(state.visible.near, state.visible.far)
                * Mat4::from_translation(-viewer);
            let mut uniforms = prepared.uniforms.clone();
            uniforms.set_core(&CoreUniform {
                clip_from_world,
                viewer,
                back: -camera.forward(),
                ..uniforms.core()
            });
            techniques.background.write_view_uniforms(camera, &mut uniforms);
            techniques.planar_reflection.write_view_uniforms(&states.planar_reflection, index, &mut uniforms);
            frame_bindings.push(state.uniform_buffer.write(resources, &uniforms));
            state.upload(recorder);
        }
        let get_lighting_defs = create_view_defs(inputs, states);
        techniques.planar_reflection.record_reflections(
            &states.planar_reflection,
            recorder,
            |pass, index| {
                let state = &self.reflections[index];
                pass.set_bindings(BindGroupSlot::Frame, &frame_bindings[index]);
                pass.set_bindings(BindGroupSlot::View, &prepared.view_bindings);
                let mesh_inputs = MeshPassInputs {
                    batches: &scene.batches,
                    get_view_defs: &|key| {
                        get_lighting_defs(key) | techniques.planar_reflection.get_reflected_defs(key)
                    },
                    record_custom_draw: &|pass, draw| {
                        techniques.particles.record_custom_draw(&state.particles, pass, draw)
                    },
                };
                state.queue.record_phases(pass, &REFLECTED_PHASES, &mesh_inputs);
                techniques.draw_halos(pass, environment);
                if states.planar_reflection.reflects_sky(index) {
                    techniques.background.draw_reflected_sky(pass);
                }
            },
        );
    }
}

/// `near` and `far` are the depth range of everything visible.
fn create_core_uniform(view: &ViewContext, near: f32, far: f32) -> CoreUniform {
    let ViewContext { camera, environment, .. } = *view;
    CoreUniform {
        clip_from_world: camera.clip_from_world(near, far),
        eye: camera.eye,
        perspective: f32::from(camera.is_perspective),
        back: -camera.forward(),
        metres_per_pixel: camera.get_metres_per_pixel(1.0),
        right: camera.axes.x_axis,
        pixel_scale: camera.pixel_scale,
        up: camera.axes.y_axis,
        time: view.scene.time.rem_euclid(TIME_PERIOD) as f32,
        size: camera.size.as_vec2().extend(0.0).extend(0.0),
        to_sun: -environment.sun.direction.normalize(),
        sun_color: environment.sun.color.rgb(),
        ambient: environment.world.ambient.rgb(),
        shadow_color: get_shadow_color(&environment.shadows),
        ..CoreUniform::default()
    }
}
