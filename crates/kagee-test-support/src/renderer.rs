//! A renderer with an offscreen target, on a device that all tests of a process share.

use crate::{RenderedImage, parse_color};
use kagee::{Camera, Environment, Model, ModelId, Msaa, Object, ObjectId, Renderer, Shape, Stats};
use kagee_offscreen::{Canvas, Gpu};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

/// The device of every [`TestRenderer`].
pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap());

/// Takes a reentrant lock on [`GPU`]. OpenGL has one context, and wgpu times out a thread that waits long for it.
fn lock_gpu() -> Rc<MutexGuard<'static, ()>> {
    static MUTEX: Mutex<()> = Mutex::new(());
    thread_local! {
        static GUARD: RefCell<Weak<MutexGuard<'static, ()>>> = const { RefCell::new(Weak::new()) };
    }
    GUARD.with_borrow(Weak::upgrade).unwrap_or_else(|| {
        let guard = Rc::new(MUTEX.lock().unwrap_or_else(PoisonError::into_inner));
        GUARD.set(Rc::downgrade(&guard));
        guard
    })
}

/// The fixture of pixel tests that use the renderer's API.
pub struct TestRenderer {
    /// The renderer under test.
    pub renderer: Renderer,
    /// The camera of the next [`Self::render_image`].
    pub camera: Camera,
    /// The counts of the last [`Self::render_image`].
    pub stats: Stats,
    /// The view and its render target.
    pub canvas: Canvas,
    shape_models: HashMap<Shape, ModelId>,
    _gpu_lock: Rc<MutexGuard<'static, ()>>,
}

impl TestRenderer {
    /// Creates a 256 × 256 target with no MSAA, and an empty scene on a `#000040` background.
    pub fn new(camera: Camera) -> Self {
        let _gpu_lock = lock_gpu();
        let renderer = Renderer::new(&GPU.device, &GPU.queue).unwrap();
        let canvas = Canvas::new(&GPU, &renderer, [256; 2], Msaa::Off).unwrap();
        let mut fixture = Self {
            renderer,
            camera,
            stats: Stats::default(),
            canvas,
            shape_models: HashMap::new(),
            _gpu_lock,
        };
        fixture.edit_environment(|environment| environment.world.background = parse_color("#000040").into());
        fixture
    }

    /// Replaces the render target with one of `size` pixels, in the format of the current blend space.
    pub fn with_target(mut self, size: [u32; 2], msaa: Msaa) -> Self {
        self.canvas = Canvas::new(&GPU, &self.renderer, size, msaa).unwrap();
        self
    }

    /// Applies `edit` to the renderer's environment.
    #[track_caller]
    pub fn edit_environment(&mut self, edit: impl FnOnce(&mut Environment)) {
        let mut environment = self.renderer.environment().clone();
        edit(&mut environment);
        self.renderer.set_environment(environment).unwrap();
    }

    /// Spawns an instance of `shape`. All instances of one shape share a model.
    #[track_caller]
    pub fn spawn_shape(&mut self, shape: Shape, object: Object) -> ObjectId {
        let add_model = || self.renderer.add_model(Model::from(shape)).unwrap();
        let model = *self.shape_models.entry(shape).or_insert_with(add_model);
        self.renderer.spawn(model, &object).unwrap()
    }

    /// Adds `model` and spawns one instance of it.
    #[track_caller]
    pub fn spawn_model(&mut self, model: impl Into<Model>, object: Object) -> ObjectId {
        let model = self.renderer.add_model(model.into()).unwrap();
        self.renderer.spawn(model, &object).unwrap()
    }

    /// Renders a frame and reads it back. If `KAGEE_PICTURES` names a directory, the image is also saved there.
    #[track_caller]
    pub fn render_image(&mut self) -> RenderedImage {
        self.stats = self.canvas.draw(&mut self.renderer, &self.camera).unwrap();
        let rendered =
            RenderedImage { image: self.canvas.read().unwrap(), stats: self.stats, camera: self.camera };
        if let Some(output_directory) = std::env::var_os("KAGEE_PICTURES") {
            let test_name = std::thread::current().name().unwrap_or("image").replace("::", "-");
            let unused_path = (0..)
                .map(|index| std::path::Path::new(&output_directory).join(format!("{test_name}-{index}.png")))
                .find(|path| !path.exists());
            rendered.save_png(&unused_path.unwrap());
        }
        rendered
    }
}
