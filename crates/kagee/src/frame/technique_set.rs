//! Every technique as a concrete field, and the order in which they are called.

use super::{TechniqueFilter, Techniques};
use crate::Error;
use crate::pipeline::Registry;
use crate::queue::QueueStencilBits;
use crate::scene::{
    BatchKey, InstanceContext, ObjectKey, ObjectWriter, PrefabBuilder, PrefabInputs, PrimitiveBuilder,
    Resources, Scene, SceneChanges, SceneHooks, SceneMode, SceneOrientation,
};
use crate::techniques::Technique;
use crate::techniques::background::Background;
use crate::techniques::fog::Fog;
use crate::techniques::ground_deformation::GroundDeformation;
use crate::techniques::hair_stencil::HairStencil;
use crate::techniques::lightmap::Lightmap;
use crate::techniques::occluder_fade::OccluderFade;
use crate::techniques::particles::Particles;
use crate::techniques::planar_reflection::PlanarReflection;
use crate::techniques::point_lights::PointLights;
use crate::techniques::post_process::PostProcess;
use crate::techniques::shadows::{Shadows, get_height_axis};
use crate::techniques::silhouette::Silhouette;
use crate::techniques::wind::Wind;
use kagee_data::{Environment, Model, Object, Part};

/// Declares [`TechniqueSet`] and [`TechniqueViewStates`], and forwards the calls that go to every technique.
macro_rules! technique_set {
    ($($name:ident: $technique:ty,)*) => {
        pub(crate) struct TechniqueSet {
            pub filter: TechniqueFilter,
            pub stencil_bits: QueueStencilBits,
            $(pub $name: $technique,)*
        }

        /// The state of every technique for one view.
        #[derive(Default)]
        #[expect(dead_code, reason = "techniques without view state have a field of type ()")]
        pub(crate) struct TechniqueViewStates {
            $(pub $name: <$technique as Technique>::ViewState,)*
        }

        impl TechniqueSet {
            /// The result is the same for every new `registry`, so a new set works with existing pipelines.
            pub fn register(registry: &mut Registry) -> Self {
                Self {
                    filter: TechniqueFilter::default(),
                    stencil_bits: QueueStencilBits::register(registry),
                    $($name: <$technique>::register(registry),)*
                }
            }

            pub fn check_object(&self, model: &Model, settings: &Object) -> Result<(), Error> {
                $(self.$name.check_object(model, settings)?;)*
                Ok(())
            }

            fn configure_object_unfiltered(&mut self, scene: &mut Scene, key: ObjectKey, settings: &Object) {
                $(self.$name.configure_object(scene, key, settings);)*
            }

            fn configure_prefab_unfiltered(&mut self, builder: &mut PrefabBuilder) -> Result<(), Error> {
                $(self.$name.configure_prefab(builder)?;)*
                Ok(())
            }

            fn update_scene(&mut self, scene: &mut Scene, resources: &mut Resources, changes: &SceneChanges) {
                $(self.$name.update_scene(scene, resources, changes);)*
            }
        }

        impl SceneHooks for TechniqueSet {
            fn filter_part(&mut self, part: &mut Part) {
                self.filter.filter_part(part);
            }

            fn configure_primitive(&mut self, part: &Part, builder: &mut PrimitiveBuilder) -> Result<(), Error> {
                $(self.$name.configure_primitive(part, builder)?;)*
                Ok(())
            }

            fn configure_prefab(&mut self, builder: &mut PrefabBuilder) -> Result<(), Error> {
                let mut settings = builder.settings.clone();
                self.filter.filter_setting(Techniques::REVEAL, &mut settings.reveal);
                self.configure_prefab_unfiltered(&mut PrefabBuilder {
                    resources: builder.resources,
                    source: builder.source,
                    settings: &settings,
                    parts: builder.parts,
                    primitives: builder.primitives,
                })
            }

            fn write_instances(&mut self, writer: &mut ObjectWriter) {
                $(self.$name.write_instances(writer);)*
            }

            fn specialize_batch(&self, instance: &InstanceContext, key: &mut BatchKey) {
                $(self.$name.specialize_batch(instance, key);)*
            }
        }
    };
}

// This is also the order of instance fields, and of the calls within each shader stage.
technique_set! {
    wind: Wind,
    silhouette: Silhouette,
    lightmap: Lightmap,
    shadows: Shadows,
    hair_stencil: HairStencil,
    ground_deformation: GroundDeformation,
    planar_reflection: PlanarReflection,
    point_lights: PointLights,
    fog: Fog,
    occluder_fade: OccluderFade,
    particles: Particles,
    background: Background,
    post_process: PostProcess,
}

impl TechniqueSet {
    pub fn configure_object(&mut self, scene: &mut Scene, key: ObjectKey, settings: &Object) {
        let has_lamps = settings.lamp.as_ref().is_some_and(|lamps| !lamps.0.is_empty());
        if self.filter.should_remove(Techniques::LAMPS, has_lamps) {
            self.configure_object_unfiltered(scene, key, &Object { lamp: None, ..settings.clone() });
        } else {
            self.configure_object_unfiltered(scene, key, settings);
        }
    }

    /// Changes from the environment `previous` to `environment`. If that fails, nothing changes.
    pub fn set_environment(
        &mut self,
        scene: &mut Scene,
        resources: &mut Resources,
        previous: &Environment,
        environment: &Environment,
    ) -> Result<(), Error> {
        environment.check()?;
        let mut background = self.background.load_environment(environment, resources)?;
        let mut clouds = self.shadows.load_environment(environment, resources)?;
        let mut effects = self.particles.load_environment(environment, resources)?;
        let mut sways = self.wind.load_environment(environment, resources)?;

        // Prefabs refer to named materials and sways, and are rebuilt with the new ones.
        self.wind.swap_environment(&mut sways);
        if environment.sway != previous.sway || environment.materials != previous.materials {
            let mut inputs = PrefabInputs { resources, hooks: self, named_materials: &environment.materials };
            if let Err(error) = scene.rebuild_prefabs(&mut inputs) {
                self.wind.swap_environment(&mut sways);
                return Err(error);
            }
        }
        self.background.swap_environment(&mut background);
        self.shadows.swap_environment(&mut clouds);
        self.particles.swap_environment(&mut effects);

        let sun_direction = environment.sun.direction.normalize();
        scene.set_orientation(SceneOrientation {
            sun_direction,
            height_axis: get_height_axis(sun_direction),
            mode: SceneMode::from_sort_axis(environment.world.sort_axis),
        });
        Ok(())
    }

    /// Writes the scene's dirty objects, and then updates every technique.
    pub fn flush_scene(&mut self, scene: &mut Scene, resources: &mut Resources, changes: &mut SceneChanges) {
        scene.flush(&mut resources.data, self, changes);
        resources.textures.upload_mipmaps(&resources.gpu);
        self.update_scene(scene, resources, changes);
        self.particles.update_effects(scene, &self.wind);
        self.particles.is_hidden =
            self.filter.should_remove(Techniques::PARTICLES, self.particles.has_effects());
    }
}
