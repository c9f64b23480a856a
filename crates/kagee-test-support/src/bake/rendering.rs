//! Spawns a [`BakeScene`] in a [`TestRenderer`].

use super::BakeScene;
use crate::{RenderedImage, TestRenderer, create_unlit_material};
use kagee::{Camera, ObjectId};
use kagee_bake::Bake;
use std::{collections::HashMap, sync::Arc};

impl BakeScene {
    /// Makes the default material white and unlit, so that an image shows only shadows and baked light.
    pub fn with_unlit_materials(mut self) -> Self {
        self.environment.materials.insert("default".into(), create_unlit_material("#fff"));
        self
    }

    /// Spawns the scene with real-time shadows and no baked light.
    pub fn spawn_unbaked(&self, camera: Camera) -> (TestRenderer, Vec<ObjectId>) {
        let mut fixture = TestRenderer::new(camera);
        fixture.edit_environment(|environment| environment.clone_from(&self.environment));
        let mut models = HashMap::new();
        let mut ids = Vec::new();
        for (model, object) in &self.objects {
            let add_model = || fixture.renderer.add_model(model.clone()).unwrap();
            let model = *models.entry(Arc::as_ptr(model)).or_insert_with(add_model);
            ids.push(fixture.renderer.spawn(model, object).unwrap());
        }
        (fixture, ids)
    }

    /// Spawns the scene with its baked light, after a round trip through the file format.
    pub fn spawn_baked(&self, camera: Camera) -> TestRenderer {
        let bake = Bake::from_bytes(&self.bake_light().to_bytes()).unwrap();
        let lights = bake.lights(&self.to_input()).unwrap();
        let (mut fixture, ids) = self.spawn_unbaked(camera);
        for (id, light) in ids.into_iter().zip(lights) {
            fixture.renderer.set_baked_light(id, light).unwrap();
        }
        fixture
    }

    /// Returns the shadow coverage of the ground at `x` and `z`. Needs [`Self::with_unlit_materials`].
    pub fn sample_coverage(&self, rendered: &RenderedImage, x: f32, z: f32) -> f32 {
        (1.0 - rendered.sample_linear_green([x, 0.0, z])) / (1.0 - self.get_shadow_color().y)
    }
}
