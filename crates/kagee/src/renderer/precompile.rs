//! Compiling pipelines before they are needed.
//!
//! The pipelines of an object depend on the lights, shadows and mirrors around it, and some drivers finish
//! compiling only at the first draw. So the only reliable method is to draw the object in a frame that is discarded.

use super::{ObjectId, Renderer, View};
use crate::Error;
use crate::gpu::describe_render_texture;
use kagee_data::Camera;

impl Renderer {
    /// Compiles the pipelines that `objects` will need when `camera` sees them in `view`, even if they are now hidden
    /// or far away. It records one frame into `encoder`; call it on a loading screen.
    #[doc(alias = "precompile_pipelines")]
    pub fn warm(
        &mut self,
        view: &View,
        camera: &Camera,
        encoder: &mut wgpu::CommandEncoder,
        objects: &[ObjectId],
    ) -> Result<(), Error> {
        self.check_owner(view.renderer_id, "view")?;
        let keys: Vec<_> = objects.iter().filter_map(|&object| self.resolve_object(object).ok()).collect();
        if keys.is_empty() {
            return Ok(());
        }
        let mut temporary_view = View::new(self.id, view.settings);
        let descriptor = describe_render_texture("kagee precompile", view.settings.format, view.size());
        let target = self.resources.gpu.create_texture(&descriptor);
        let saved_placements: Vec<_> =
            keys.iter().map(|&key| self.scene.override_placement(key, camera.look_at, true)).collect();
        let result = self.render(&mut temporary_view, camera, encoder, &target);
        for (key, (position, is_shown)) in keys.into_iter().zip(saved_placements).rev() {
            self.scene.override_placement(key, position, is_shown);
        }
        result.map(drop)
    }
}
