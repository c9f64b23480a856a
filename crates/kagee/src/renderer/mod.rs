//! The public API: the renderer, its models, its environment and its clock.

mod dents;
mod drawing;
mod effects;
mod events;
mod lamps;
mod objects;
mod precompile;
mod view;

pub use effects::EffectId;
pub use events::Event;
pub use lamps::LampId;
pub use objects::ClipEnd;
pub use view::View;

use crate::frame::{TechniqueFilter, TechniqueSet};
use crate::gpu::GpuContext;
use crate::material::MaterialCache;
use crate::pipeline::{PipelineCache, Registry};
use crate::scene::{ModelKey, ObjectKey, Resources, Scene, SceneChanges};
use crate::view::ViewSettings;
use crate::{Error, Techniques};
use kagee_data::{Bounds, Environment, Model};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// A model that a renderer holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModelId(u32, ModelKey);

/// An object in a renderer's scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(u32, ObjectKey);

/// One scene of objects, which any number of [`View`]s can draw.
///
/// It uses the caller's device and queue, and never submits or waits.
pub struct Renderer {
    /// Distinguishes its handles from those of other renderers.
    id: u32,
    pub(crate) resources: Resources,
    pub(crate) scene: Scene,
    pub(crate) techniques: TechniqueSet,
    pipelines: PipelineCache,
    environment: Environment,
    changes: SceneChanges,
    /// The state before a restart, which keeps its GPU resources alive until the next frame.
    previous_state: Option<Box<(Scene, TechniqueSet)>>,
}

fn create_renderer_id() -> u32 {
    static NEXT_ID: AtomicU32 = AtomicU32::new(0);
    NEXT_ID.fetch_add(1, Ordering::Relaxed)
}

/// Fails if `limits` are below WebGL2's, naming the first one that is.
fn check_limits(limits: &wgpu::Limits) -> Result<(), Error> {
    let mut result = Ok(());
    wgpu::Limits::downlevel_webgl2_defaults().check_limits_with_fail_fn(
        limits,
        true,
        |name, required, allowed| {
            result = Err(Error::Limit(format!(
                "what kagee needs: `{name}` is {allowed}, not {required}; request at least \
             `Limits::downlevel_webgl2_defaults()`"
            )));
        },
    );
    result
}

impl Renderer {
    /// An empty scene under the default sun. The device needs no features, and only WebGL2's limits.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        check_limits(&device.limits())?;
        let mut registry = Registry::new();
        let techniques = TechniqueSet::register(&mut registry);
        let materials = MaterialCache::register(&mut registry);
        let registry = Arc::new(registry);
        let mut renderer = Self {
            id: create_renderer_id(),
            pipelines: PipelineCache::new(registry.clone()),
            resources: Resources::new(GpuContext::new(device, queue), registry, materials),
            scene: Scene::default(),
            techniques,
            environment: Environment::default(),
            changes: SceneChanges::default(),
            previous_state: None,
        };
        renderer.set_environment(Environment::default())?;
        Ok(renderer)
    }

    /// Makes this a new, empty renderer that removes the techniques `left_out` from everything it is given. All
    /// handles and views are stale afterwards.
    ///
    /// This is the fast way to reload: pipelines are kept, and so is every mesh and image that is used again, from
    /// the same `Arc`, before the next frame.
    #[doc(alias = "reset")]
    pub fn restart(&mut self, left_out: Techniques) -> Result<(), Error> {
        let mut techniques = TechniqueSet::register(&mut Registry::new());
        techniques.filter = TechniqueFilter::new(left_out);
        let previous_scene = std::mem::take(&mut self.scene);
        let previous_techniques = std::mem::replace(&mut self.techniques, techniques);
        self.previous_state.get_or_insert(Box::new((previous_scene, previous_techniques)));
        self.id = create_renderer_id();
        self.set_environment(Environment::default())
    }

    /// The techniques that were requested since the renderer was created or restarted, whether left out or not.
    pub fn techniques(&self) -> Techniques {
        self.techniques.filter.requested
    }

    /// Creates a view for targets of this format and size, with 4× MSAA.
    pub fn view(&self, format: wgpu::TextureFormat, size: [u32; 2]) -> Result<View, Error> {
        Ok(View::new(self.id, ViewSettings::new(&self.resources.gpu.capabilities, format, size)?))
    }

    /// The sun, the background, the shadow settings and the named materials.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Replaces the environment. A change to a named material or sway applies to the objects that use it.
    pub fn set_environment(&mut self, mut environment: Environment) -> Result<(), Error> {
        self.techniques.filter.filter_environment(&mut environment);
        self.techniques.set_environment(
            &mut self.scene,
            &mut self.resources,
            &self.environment,
            &environment,
        )?;
        self.environment = environment;
        Ok(())
    }

    /// Adds a model to spawn objects from. Its meshes and images are uploaded when they are first used.
    pub fn add_model(&mut self, model: impl Into<Arc<Model>>) -> Result<ModelId, Error> {
        let previous_scene = self.previous_state.as_deref().map(|(scene, _)| scene);
        Ok(ModelId(self.id, self.scene.add_model(model.into(), previous_scene)?))
    }

    /// Removes a model and every object spawned from it.
    pub fn remove_model(&mut self, model: ModelId) -> Result<(), Error> {
        self.scene.remove_model(self.resolve_model(model)?);
        Ok(())
    }

    /// Sets the clock, which starts at 0, and poses every object for that time. Call it once for each frame.
    pub fn update(&mut self, seconds: f64) {
        if seconds.is_finite() {
            self.scene.advance(seconds);
        }
        self.changes.is_clock_update = true;
        self.flush_scene();
        self.changes.is_clock_update = false;
    }

    /// The bounds of everything that is drawn, as of the last [`Self::update`].
    pub fn bounds(&self) -> Bounds {
        let drawn_batches = self.scene.batches.iter_in_all_layers().filter(|(_, batch)| batch.key.is_drawn);
        drawn_batches.map(|(_, batch)| batch.total_bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    fn flush_scene(&mut self) {
        self.techniques.flush_scene(&mut self.scene, &mut self.resources, &mut self.changes);
    }

    /// Fails unless `renderer_id`, from a handle of the kind `handle_kind`, is this renderer's.
    pub(crate) fn check_owner(&self, renderer_id: u32, handle_kind: &'static str) -> Result<(), Error> {
        if renderer_id == self.id { Ok(()) } else { Err(Error::Stale(handle_kind)) }
    }

    pub(crate) fn get_object_id(&self, key: ObjectKey) -> ObjectId {
        ObjectId(self.id, key)
    }

    fn resolve_model(&self, ModelId(renderer_id, key): ModelId) -> Result<ModelKey, Error> {
        let is_valid = renderer_id == self.id && self.scene.models.contains_key(key);
        if is_valid { Ok(key) } else { Err(Error::Stale("model")) }
    }

    #[inline]
    pub(crate) fn resolve_object(&self, ObjectId(renderer_id, key): ObjectId) -> Result<ObjectKey, Error> {
        let is_valid = renderer_id == self.id && self.scene.objects.contains_key(key);
        if is_valid { Ok(key) } else { Err(Error::Stale("object")) }
    }
}
