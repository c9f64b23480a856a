//! A scene on an offscreen renderer: what `render` and `bench` both start from.

use crate::arguments::{DEFAULT_SIZE, MAX_SIDE, Picture};
use crate::{Error, Input, terminal};
use kagee::{Renderer, Shortcuts, Stats, glam::Vec3};
use kagee_offscreen::{Canvas, Gpu};
use kagee_scene::Stage;
use serde_json::{Value, json};
use std::path::PathBuf;

/// The most events that a report lists.
const MAX_EVENTS: usize = 2_000_000;
/// The most that it looks through, counting those that lose their `chance`.
const MAX_TURNS: f64 = 1e8;

pub struct Studio {
    pub gpu: Gpu,
    pub canvas: Canvas,
    pub size: [u32; 2],
    /// The files on disk that the scene is made from.
    pub inputs: Vec<PathBuf>,
    renderer: Renderer,
    stage: Stage,
    /// The way that the sun shines on a model that was opened by itself.
    key_light: Option<Vec3>,
    event_rate: f64,
}

impl Studio {
    pub fn open(picture: &Picture) -> Result<Self, Error> {
        let input = Input::new(&picture.input)?;
        // Starting a driver takes about as long as loading a scene, so the two go on together.
        let (scene, graphics) = std::thread::scope(|threads| {
            let loading = threads.spawn(|| input.load());
            let graphics = graphics();
            (loading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), graphics)
        });
        let (scene, (gpu, mut renderer)) = (scene?, graphics?);
        if let Some(notice) = gpu.get_software_notice() {
            terminal::notice(&notice);
        }
        let size = picture
            .size
            .or_else(|| scene.own_size().map(|own| within_limit(own, &gpu)))
            .unwrap_or(DEFAULT_SIZE);
        let stage = Stage::new(&scene, &mut renderer)?;
        // After the stage, as a canvas takes its format from the scene's `blend`.
        let mut canvas = Canvas::new(&gpu, &renderer, size, picture.msaa)?;
        if picture.no_shortcuts {
            canvas.view.set_shortcuts(Shortcuts::NONE);
        }
        let key_light = scene.bare_model().map(|_| scene.environment().sun.direction);
        Ok(Self {
            gpu,
            canvas,
            key_light,
            size,
            inputs: input.files(&scene).collect(),
            renderer,
            stage,
            event_rate: scene.event_rate(),
        })
    }

    /// Submits the frame at `seconds`, without waiting for it.
    pub fn draw(&mut self, seconds: f64) -> Result<Stats, Error> {
        self.draw_from(seconds, Stage::camera)
    }

    /// The same, from `degrees` round a turntable. A bare model's light goes round with the camera, so that
    /// its back is lit as its front is.
    pub fn draw_turned(&mut self, seconds: f64, degrees: f32) -> Result<Stats, Error> {
        if let Some(light) = self.key_light {
            let mut environment = self.renderer.environment().clone();
            environment.sun.direction = light.rotate_y(degrees.to_radians());
            self.renderer.set_environment(environment)?;
        }
        self.draw_from(seconds, |stage, aspect| stage.turntable(aspect, degrees))
    }

    fn draw_from(
        &mut self,
        seconds: f64,
        camera: impl Fn(&Stage, f32) -> kagee::Camera,
    ) -> Result<Stats, Error> {
        self.stage.seek(&mut self.renderer, seconds)?;
        let camera = camera(&self.stage, self.size[0] as f32 / self.size[1] as f32);
        let stats = self.canvas.draw(&mut self.renderer, &camera)?;
        self.canvas.view.take_notices().for_each(terminal::notice);
        Ok(stats)
    }

    pub fn is_2d(&self) -> bool {
        self.stage.is_2d()
    }

    /// Everything that fires after time 0 and up to `seconds`.
    pub fn events(&mut self, seconds: f64) -> Result<Value, Error> {
        // Objects take their phases in their first update.
        self.stage.seek(&mut self.renderer, 0.0)?;
        let fired = || self.renderer.events_between(0.0, seconds);
        if self.event_rate * seconds > MAX_TURNS || fired().nth(MAX_EVENTS).is_some() {
            let advice = "ask for an earlier --time, or leave out --stats";
            return Err(Error::Usage(format!("there are too many events to list by {seconds} s; {advice}")));
        }
        let names = self.stage.names();
        let describe = |event: kagee::Event| json!({ "time": event.time, "name": event.name, "object": names.get(&event.object) });
        Ok(fired().map(describe).collect())
    }

    /// A frame's counts, as `--stats` and `bench` give them.
    pub fn counts(&self, stats: &Stats) -> Value {
        json!({
            "draw_calls": stats.draw_calls,
            "passes": stats.passes,
            "triangles": stats.triangles,
            "reflection_views": stats.reflection_views,
            "exceeded_limits": Vec::from_iter(stats.exceeded_limits.iter_names().map(|(name, _)| name.to_lowercase())),
            "adapter": self.gpu.adapter_name(),
        })
    }
}

/// A bare map's or sprite's own size, halved until a picture can have it.
fn within_limit([width, height]: [u32; 2], gpu: &Gpu) -> [u32; 2] {
    let (longest, mut shrink) = (gpu.device.limits().max_texture_dimension_2d, 1);
    loop {
        let size = [width, height].map(|side| side.div_ceil(shrink));
        if size[0].max(size[1]) <= longest && size[0].saturating_mul(size[1]) <= MAX_SIDE * MAX_SIDE {
            if shrink > 1 {
                terminal::notice(&format!(
                    "{width} × {height} is too large a picture, so it is drawn at 1/{shrink}"
                ));
            }
            return size;
        }
        shrink *= 2;
    }
}

fn graphics() -> Result<(Gpu, Renderer), Error> {
    let gpu = Gpu::open()?;
    // Running out of memory is not a bug, so it must not panic.
    gpu.set_error_handler(|error| {
        terminal::say(&format!("error: {error}"));
        crate::output::abandon(1)
    });
    let renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    Ok((gpu, renderer))
}
