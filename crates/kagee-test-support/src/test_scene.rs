//! Pixel tests of scene files.

use crate::{RenderedImage, TestRenderer, get_case_path};
use kagee::Msaa;
use kagee_assets::{Memory, Source};
use kagee_scene::{Problems, Scene, Stage};
use std::path::Path;

/// A loaded scene, and the options of `kagee render` to render it with.
///
/// ```ignore
/// let rendered = TestScene::open_case("water-over-things/scene.toml").with_time(1.0).render_image();
/// rendered.assert_pixel([72, 84], parse_color("#f00"));
/// ```
///
/// The defaults are time 0, no MSAA, and 256 × 192 pixels, or the input's own size for a bare map or sprite.
/// Each constructor panics with the scene's diagnostics if it does not load.
pub struct TestScene {
    /// The scene, for assertions on its notices or bounds.
    pub scene: Scene,
    size: [u32; 2],
    seconds: f64,
    msaa: Msaa,
}

impl TestScene {
    /// Loads the TOML `text` of a scene that refers to no files.
    #[track_caller]
    pub fn from_text(text: &str) -> Self {
        Self::from_text_and_files(text, &[])
    }

    /// Loads the TOML `text` of a scene that refers to `files`, given as relative paths and contents.
    #[track_caller]
    pub fn from_text_and_files(text: &str, files: &[(&str, &[u8])]) -> Self {
        let mut source = Memory::default();
        source.insert("scene.toml", text.as_bytes());
        for &(path, bytes) in files {
            source.insert(path, bytes);
        }
        Self::from_source(&source, "scene.toml")
    }

    /// Loads the scene, model, map or sprite at `path` in `source`.
    #[track_caller]
    pub fn from_source(source: &dyn Source, path: &str) -> Self {
        Self::from_result(Scene::read(source, path))
    }

    /// Loads the scene, model, map or sprite at `path` on disk.
    #[track_caller]
    pub fn open(path: impl AsRef<Path>) -> Self {
        Self::from_result(Scene::open(path))
    }

    /// Loads the file at `relative_path` under the repository's `tests/cases`.
    #[track_caller]
    pub fn open_case(relative_path: &str) -> Self {
        Self::open(get_case_path(relative_path))
    }

    #[track_caller]
    fn from_result(result: Result<Scene, Problems>) -> Self {
        match result {
            Ok(scene) => {
                Self { size: scene.own_size().unwrap_or([256, 192]), scene, seconds: 0.0, msaa: Msaa::Off }
            }
            Err(diagnostics) => panic!("the scene does not load:\n{diagnostics}"),
        }
    }

    /// Sets the image's width and height in pixels.
    pub fn with_size(self, size: [u32; 2]) -> Self {
        Self { size, ..self }
    }

    /// Sets the scene time to render.
    pub fn with_time(self, seconds: f64) -> Self {
        Self { seconds, ..self }
    }

    /// Sets the multisampling.
    pub fn with_msaa(self, msaa: Msaa) -> Self {
        Self { msaa, ..self }
    }

    /// Spawns the scene in a new renderer and seeks to its time, for a test that goes on to use the API.
    #[track_caller]
    pub fn spawn_scene(&self) -> (TestRenderer, Stage) {
        self.spawn_into(TestRenderer::new(self.scene.camera(1.0)))
    }

    /// Like [`Self::spawn_scene`], in an existing `fixture` whose clock is at 0.
    #[track_caller]
    pub fn spawn_into(&self, mut fixture: TestRenderer) -> (TestRenderer, Stage) {
        let stage = Stage::new(&self.scene, &mut fixture.renderer).unwrap();
        stage.seek(&mut fixture.renderer, self.seconds).unwrap();
        fixture.camera = stage.camera(self.size[0] as f32 / self.size[1] as f32);
        // The target is created last, because its format depends on the scene's blend space.
        (fixture.with_target(self.size, self.msaa), stage)
    }

    /// Renders the scene's first frame in a new renderer.
    #[track_caller]
    pub fn render_image(&self) -> RenderedImage {
        self.spawn_scene().0.render_image()
    }
}
