//! kagee by itself, playing the scene's file as the `kagee` command does.

use contest::{Contestant, Error, Job};
use kagee::{Msaa, Renderer};
use kagee_offscreen::{Canvas, Gpu};
use kagee_scene::{Scene, Stage};

struct Kagee {
    gpu: Gpu,
    renderer: Renderer,
    stage: Stage,
    canvas: Canvas,
    aspect: f32,
}

impl Kagee {
    fn new(job: &Job) -> Result<Self, Error> {
        let path = job.folder.join("scene.toml");
        let loading = std::thread::spawn(move || Scene::open(path));
        let gpu = Gpu::open()?;
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
        let scene = loading.join().map_err(|_| "loading panicked")??;
        let stage = Stage::new(&scene, &mut renderer)?;
        let canvas = Canvas::new(&gpu, &renderer, job.size, Msaa::Off)?;
        Ok(Self { gpu, renderer, stage, canvas, aspect: job.size[0] as f32 / job.size[1] as f32 })
    }
}

impl Contestant for Kagee {
    fn draw(&mut self, seconds: f64) -> Result<(), Error> {
        self.stage.seek(&mut self.renderer, seconds)?;
        self.canvas.draw(&mut self.renderer, &self.stage.camera(self.aspect))?;
        Ok(())
    }

    fn wait(&mut self) -> Result<(), Error> {
        Ok(self.gpu.wait()?)
    }

    fn pixels(&mut self) -> Result<Vec<u8>, Error> {
        Ok(self.canvas.read()?.rgba().to_vec())
    }

    fn adapter(&self) -> String {
        self.gpu.adapter_name()
    }
}

fn main() -> Result<(), Error> {
    let job = Job::start()?;
    job.run(&mut Kagee::new(&job)?)
}
