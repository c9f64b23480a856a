//! Stateless particles (`effect` in a scene file).
//!
//! A particle's position is a closed-form function of its index and its age, evaluated in the vertex shader. So any
//! time can be drawn directly, nothing is stored for each particle, and WebGL2 needs no compute pass. The CPU keeps
//! only the list of emitters.
//!
//! | File | Contents |
//! |---|---|
//! | `system` | an effect's settings, in the data texture |
//! | `emitter` | one playing effect |
//! | `spawn_point` | where an event's effect starts on its object |
//! | `view` | one camera's instances, sorted among other translucent draws |
//! | `budget` | the density of a view that has too many particles |
//! | `reflection` | what a reflection view needs to draw them |
//! | `weather` | the instances of particles that surround the camera |
//! | `roof_map` | the surfaces that stop weather |

mod budget;
mod emitter;
mod reflection;
mod roof_map;
mod spawn_point;
mod system;
mod view;
mod weather;

pub(crate) use emitter::EmitterInstance;
pub(crate) use view::ParticleViewState;

use super::events::EventSource;
use super::{Technique, ViewContext, ViewOutput};
use crate::Error;
use crate::gpu::BindingSet;
use crate::pipeline::{
    CustomDrawId, FrameUniformBlock, PassRecorder, Registry, RenderPass, shader_defs, shader_files,
};
use crate::queue::{CustomDraw, RenderQueue};
use crate::scene::{Resources, Scene};
use crate::visibility::{ViewCamera, VisibleSet};
use kagee_data::{Emitter, Environment};
use roof_map::{RoofMap, RoofUniform};
use slotmap::DenseSlotMap;
use std::collections::HashMap;
use std::sync::Arc;
use system::ParticleSystem;
use view::MainView;

slotmap::new_key_type! {
    pub(crate) struct EmitterKey;
}

shader_defs! {
    struct ParticleDefs {
        sprites: "PARTICLE_SPRITES" [],
        /// The view has a roof map.
        roofs: "PARTICLE_ROOFS" [],
    }
}

/// The particle systems of an environment, by effect name.
#[derive(Default)]
pub(crate) struct ParticleSystems {
    defined: HashMap<String, Arc<ParticleSystem>>,
    /// The presets that have been started.
    built_in: HashMap<String, Arc<ParticleSystem>>,
}

pub(crate) struct Particles {
    defs: ParticleDefs,
    draw_id: CustomDrawId,
    roof_uniform: FrameUniformBlock<RoofUniform>,
    /// Whether emitters run without being drawn.
    pub is_hidden: bool,
    systems: ParticleSystems,
    /// The emitters that were started through the API.
    pub emitters: DenseSlotMap<EmitterKey, EmitterInstance>,
    /// The emitters that events started, and the time up to which events have been read.
    event_emitters: Vec<EmitterInstance>,
    last_event_time: Option<f64>,
}

impl Particles {
    pub fn load_environment(
        &self,
        environment: &Environment,
        resources: &mut Resources,
    ) -> Result<ParticleSystems, Error> {
        let mut systems = ParticleSystems::default();
        for (name, effect) in &environment.effects {
            systems
                .defined
                .insert(name.clone(), Arc::new(ParticleSystem::new(resources, &effect.flattened(name))?));
        }
        Ok(systems)
    }

    /// Exchanges the current systems with `systems`. Emitters that were started through the API keep theirs.
    pub fn swap_environment(&mut self, systems: &mut ParticleSystems) {
        std::mem::swap(&mut self.systems, systems);
        self.last_event_time = None;
    }

    pub fn has_effects(&self) -> bool {
        !self.emitters.is_empty() || !self.event_emitters.is_empty()
    }

    /// Iterates over the emitters that a view with `camera` draws if they are in its frustum.
    fn iter_drawn_emitters(&self, camera: &ViewCamera) -> impl Iterator<Item = &EmitterInstance> {
        let emitters = self.emitters.values().chain(&self.event_emitters);
        emitters
            .filter(|emitter| !self.is_hidden && emitter.is_shown && emitter.view_layers & camera.layers != 0)
    }

    /// Starts an emitter, at `time` unless `settings` has a start time.
    pub fn start_emitter(
        &mut self,
        resources: &mut Resources,
        environment: &Environment,
        settings: &Emitter,
        time: f64,
    ) -> Result<EmitterKey, Error> {
        let name = settings.effect.as_deref().unwrap_or_default();
        let system = match self.systems.defined.get(name).or(self.systems.built_in.get(name)) {
            Some(system) => system.clone(),
            None => {
                let system = Arc::new(ParticleSystem::new(resources, &environment.effect(name)?)?);
                self.systems.built_in.insert(name.to_owned(), system.clone());
                system
            }
        };
        Ok(self.emitters.insert(EmitterInstance::from_settings(system, settings, time)))
    }

    /// Starts the emitters of new events, removes finished emitters, and moves the rest with their objects.
    pub fn update_effects(&mut self, scene: &Scene, events: &impl EventSource) {
        let time = scene.time;
        let start_time = match self.last_event_time {
            Some(last_time) if last_time <= time => last_time,
            _ => {
                self.event_emitters.clear();
                f64::MIN
            }
        };
        self.last_event_time = Some(time);
        let systems = &self.systems.defined;
        // Only events that are recent enough to be visible are read, so a jump in time costs no more than a step.
        let get_interval =
            |name: &str| Some([start_time.max(time - systems.get(name)?.one_shot_duration), time]);
        for event in events.iter_events(scene, get_interval) {
            self.event_emitters.push(EmitterInstance::from_event(systems[event.name].clone(), scene, &event));
        }
        let update_emitter = |emitter: &mut EmitterInstance| {
            emitter.follow_anchor(scene);
            time < emitter.system.get_end_time(emitter.start_time, emitter.stop_time)
        };
        self.event_emitters.retain_mut(update_emitter);
        self.emitters.retain(|_, emitter| update_emitter(emitter));
    }
}

impl Technique for Particles {
    type ViewState = ParticleViewState;

    fn register(registry: &mut Registry) -> Self {
        registry.add_shader_files(shader_files![
            "techniques/particles/particle.wgsl",
            "techniques/particles/roof_map.wgsl",
            "techniques/particles/roof_sample.wgsl",
            "techniques/particles/simulation.wgsl"
        ]);
        registry.add_program(&view::PARTICLE_PROGRAM);
        registry.add_program(&roof_map::ROOF_PROGRAM);
        registry.add_uniform_type::<reflection::ParticleReflectionUniform>();
        Self {
            defs: ParticleDefs::register(registry),
            draw_id: registry.add_custom_draw(),
            roof_uniform: registry.add_frame_uniform("roofs"),
            is_hidden: false,
            systems: ParticleSystems::default(),
            emitters: DenseSlotMap::default(),
            event_emitters: Vec::new(),
            last_event_time: None,
        }
    }

    /// Runs for the main view only. Its reflections share its roof map.
    fn prepare_view(&self, state: &mut ParticleViewState, view: &ViewContext, output: &mut ViewOutput) {
        let emitters = self.iter_drawn_emitters(view.camera).filter(|_| !view.scene.mode().is_2d());
        match weather::find_roofed_sphere(emitters, view.camera, view.scene.time) {
            Some((centre, radius)) => {
                let roof_map = state.roof_map.get_or_insert_with(|| RoofMap::new(&view.resources.gpu));
                output
                    .uniforms
                    .write(self.roof_uniform, &roof_map.prepare(view, centre, radius, output.bindings));
            }
            None => state.roof_map = None,
        }
        state.main_view = Some(MainView { camera: *view.camera, has_roof_map: state.roof_map.is_some() });
    }

    fn record_passes(
        &self,
        state: &mut ParticleViewState,
        view: &ViewContext,
        recorder: &mut PassRecorder,
        frame_bindings: &BindingSet,
    ) {
        if let Some(roof_map) = &mut state.roof_map {
            roof_map.record_passes(view, recorder, frame_bindings);
        }
    }

    /// Must run after the queue has sorted its items.
    fn queue_draws(
        &self,
        state: &mut ParticleViewState,
        view: &ViewContext,
        _: &mut VisibleSet,
        queue: &mut RenderQueue,
    ) {
        state.collect_layers(self.iter_drawn_emitters(view.camera), view.scene, view.camera);
        state.insert_draws(queue, self.draw_id);
    }

    fn record_custom_draw(&self, state: &ParticleViewState, pass: &mut RenderPass, draw: &CustomDraw) {
        if draw.id == self.draw_id {
            state.draw_layers(pass, draw.items.clone(), self.defs);
        }
    }
}
