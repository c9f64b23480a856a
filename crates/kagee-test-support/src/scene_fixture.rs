//! One renderer for many scenes, since building pipelines takes far longer than drawing.

use kagee::{Camera, Image, Msaa, Renderer};
use kagee_offscreen::{Canvas, Error, Gpu};
use kagee_scene::{Scene, Stage};

/// A renderer on its own device that spawns one scene after another, and returns errors instead of panicking.
pub struct SceneFixture {
    gpu: Gpu,
    /// The renderer that every scene is spawned in.
    pub renderer: Renderer,
    size: [u32; 2],
}

impl SceneFixture {
    /// Opens a device, for images of `size` pixels.
    pub fn new(size: [u32; 2]) -> Self {
        let gpu = Gpu::open().unwrap();
        Self { renderer: Renderer::new(&gpu.device, &gpu.queue).unwrap(), gpu, size }
    }

    /// Creates a render target in the format of the current scene's blend space.
    pub fn create_canvas(&self, msaa: Msaa) -> Canvas {
        Canvas::new(&self.gpu, &self.renderer, self.size, msaa).unwrap()
    }

    /// Renders a frame into `canvas` and reads it back.
    pub fn render_image(&mut self, canvas: &mut Canvas, camera: &Camera) -> Result<Image, Error> {
        canvas.draw(&mut self.renderer, camera)?;
        canvas.read()
    }

    /// Returns the image's width divided by its height.
    pub fn get_aspect_ratio(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }

    /// Spawns `scene` at time 0, calls `callback`, and despawns the scene.
    pub fn with_scene<T>(
        &mut self,
        scene: &Scene,
        callback: impl FnOnce(&mut Self, &Stage) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.renderer.update(0.0);
        self.renderer.clear_dents();
        let stage = Stage::new(scene, &mut self.renderer)?;
        let result = callback(self, &stage);
        stage.clear(&mut self.renderer);
        result
    }
}
