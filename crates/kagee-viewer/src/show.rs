//! The scene on the device, and its last picture. All of it can be made again from a [`Scene`].
//!
//! The picture has a texture of its own, so that panels can be redrawn without it.

use crate::{Error, timing::Timing};
use kagee::{Buffer, BufferPictures, Camera, Msaa, ObjectId, Renderer, Shortcuts, Techniques};
use kagee_offscreen::{Canvas, Gpu};
use kagee_scene::{Scene, Stage};
use web_time::Instant;

/// All that a picture of a staged scene depends on.
#[derive(Clone, Copy, PartialEq)]
pub struct Shot {
    pub seconds: f64,
    /// With none, the scene's own.
    pub camera: Option<Camera>,
    pub size: [u32; 2],
    pub msaa: Msaa,
    pub shortcuts: Shortcuts,
    pub is_inspected: bool,
}

pub struct Show {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub stage: Option<Stage>,
    /// It outlives a scene that the renderer refuses, as the last good picture.
    pub canvas: Option<Canvas>,
    pub timing: Timing,
    pub pictures_drawn: u64,
    /// What the canvas shows, if that is the stage as it now is.
    drawn: Option<Shot>,
    pictures: BufferPictures,
    painted: Vec<(Buffer, wgpu::TextureView)>,
}

impl Show {
    pub fn new(gpu: Gpu) -> Result<Self, Error> {
        let (renderer, timing) = (Renderer::new(&gpu.device, &gpu.queue)?, Timing::new(&gpu));
        let (stage, canvas, drawn, pictures, painted) = Default::default();
        Ok(Self { gpu, renderer, stage, canvas, timing, pictures_drawn: 0, drawn, pictures, painted })
    }

    /// Replaces what is staged. With no scene, there is no picture either.
    pub fn set(&mut self, scene: Option<&Scene>, left_out: Techniques) -> Result<(), Error> {
        (self.stage, self.drawn) = (None, None);
        self.painted.clear();
        self.canvas.take_if(|_| scene.is_none());
        self.renderer.restart(left_out)?;
        self.stage = scene.map(|scene| Stage::new(scene, &mut self.renderer)).transpose()?;
        Ok(())
    }

    /// Draws `shot`, unless the canvas already shows it.
    pub fn draw(&mut self, shot: Shot) -> Result<(), Error> {
        self.timing.poll(&self.gpu);
        let Some(stage) = self.stage.as_ref().filter(|_| self.drawn != Some(shot)) else { return Ok(()) };
        let fits = self.drawn.is_some_and(|drawn| (drawn.size, drawn.msaa) == (shot.size, shot.msaa));
        let mut new =
            (!fits).then(|| Canvas::new(&self.gpu, &self.renderer, shot.size, shot.msaa)).transpose()?;
        let Some(canvas) = new.as_mut().or(self.canvas.as_mut()) else { return Ok(()) };
        canvas.view.set_inspected(shot.is_inspected);
        canvas.view.set_shortcuts(shot.shortcuts);
        self.timing.attach(&mut canvas.view);
        let started = Instant::now();
        stage.seek(&mut self.renderer, shot.seconds)?;
        // After the seek, or a camera that follows would lag by a frame.
        let camera = shot.camera.unwrap_or_else(|| stage.camera(aspect(shot.size)));
        canvas.draw(&mut self.renderer, &camera)?;
        self.timing.record(&self.gpu, &canvas.view, started.elapsed());
        (self.canvas, self.drawn) = (new.or(self.canvas.take()), Some(shot));
        self.painted.clear();
        self.pictures_drawn += 1;
        Ok(())
    }

    /// The camera of the last picture.
    pub fn camera(&self) -> Option<Camera> {
        let shot = self.drawn?;
        shot.camera.or_else(|| Some(self.stage.as_ref()?.camera(aspect(shot.size))))
    }

    /// The copies of an `[[object]]`.
    pub fn copies(&self, object: usize) -> &[ObjectId] {
        self.stage.as_ref().map_or(&[], |stage| stage.copies(object))
    }

    /// The buffers of the last picture.
    pub fn buffers(&self) -> Vec<Buffer> {
        self.canvas
            .iter()
            .filter(|_| self.drawn.is_some())
            .flat_map(|canvas| canvas.view.buffers_in_use())
            .collect()
    }

    /// Returns the notices about limits that a frame exceeded for the first time.
    pub fn take_notices(&mut self) -> impl Iterator<Item = &'static str> {
        self.canvas.iter_mut().flat_map(|canvas| canvas.view.take_notices())
    }

    /// An image of one of the last frame's buffers.
    pub fn picture_of(&mut self, buffer: Buffer) -> Option<wgpu::TextureView> {
        if let Some((_, picture)) = self.painted.iter().find(|painted| painted.0 == buffer) {
            return Some(picture.clone());
        }
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let picture =
            self.pictures.draw(&self.renderer, &self.canvas.as_ref()?.view, buffer, &mut encoder).ok()?;
        self.gpu.queue.submit([encoder.finish()]);
        self.painted.push((buffer, picture.clone()));
        Some(picture)
    }
}

fn aspect([width, height]: [u32; 2]) -> f32 {
    width as f32 / height as f32
}
