//! A plan as a Bevy game with no window. Both Bevy contestants run it, and differ only in their [`Look`].

mod crowd;
mod landscape;
mod motion;
mod texture;

pub use landscape::{Cast, Spawned};
pub use motion::Walker;

use bevy::{
    app::Plugins,
    asset::UntypedAssetId,
    camera::RenderTarget,
    gltf::GltfPlugin,
    light::cluster::GlobalClusterSettings,
    log::{Level, LogPlugin},
    mesh::MeshCompressionArgs,
    prelude::*,
    render::{
        RenderPlugin,
        gpu_readback::{Readback, ReadbackComplete},
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{PollType, TextureFormat, TextureUsages},
        renderer::{RenderAdapterInfo, RenderDevice},
        settings::{Backends, WgpuSettings},
        view::{DebandDither, Tonemapping},
    },
    window::ExitCondition,
};
use contest::plan::{Landscape, Plan};
use contest::{Contestant, Error, Job};
use std::time::Duration;

/// How the game's entities are drawn.
pub trait Look {
    /// Gives a landscape its materials, light and reflection.
    fn landscape(
        &self,
        world: &mut World,
        job: &Job,
        plan: &Landscape,
        spawned: &Spawned,
    ) -> Result<(), Error>;
    /// Sets up the camera of a crowd of sprites.
    fn crowd(&self, job: &Job, camera: EntityWorldMut);
}

/// Does the job that the program was given.
pub fn race<Marker>(plugins: impl Plugins<Marker>, look: impl Look) -> Result<(), Error> {
    let job = Job::start()?;
    let (plan, mut app) = (job.plan()?, app(&job, plugins));
    let target = picture(app.world_mut(), job.size);
    match plan {
        Plan::Landscape(plan) => {
            let spawned = landscape::spawn(&mut app, &job.folder, &plan, &target)?;
            look.landscape(app.world_mut(), &job, &plan, &spawned)?;
        }
        Plan::Crowd(plan) => {
            let camera = crowd::spawn(&mut app, &plan, &target)?;
            look.crowd(&job, app.world_mut().entity_mut(camera));
        }
    }
    job.run(&mut Game { app, target, width: job.size[0] })
}

fn app<Marker>(job: &Job, plugins: impl Plugins<Marker>) -> App {
    // As kagee does, leave OpenGL unloaded, which saves time and memory.
    let backends = Some(Backends::from_env().unwrap_or(Backends::PRIMARY));
    let render_creation = WgpuSettings { backends, ..default() }.into();
    let mesh_compression =
        if job.has("compress") { MeshCompressionArgs::regular() } else { MeshCompressionArgs::none() };
    let bevy = DefaultPlugins
        .set(GltfPlugin { mesh_compression, ..default() })
        .set(AssetPlugin { file_path: job.folder.to_string_lossy().into(), ..default() })
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        // Otherwise the first frames would be quick and empty.
        .set(RenderPlugin { render_creation, synchronous_pipeline_compilation: true, ..default() })
        .set(LogPlugin { level: Level::ERROR, ..default() })
        // No contestant overlaps one frame with the next.
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((bevy, motion::plugin)).add_plugins(plugins);
    app.finish();
    app.cleanup();
    // There are no point lights to cluster.
    app.world_mut().resource_mut::<GlobalClusterSettings>().gpu_clustering = None;
    app
}

/// An image for a camera to draw into.
pub fn picture(world: &mut World, [width, height]: [u32; 2]) -> Handle<Image> {
    let mut image = Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None);
    image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
    world.add_asset(image)
}

/// A camera with everything off that the other contestants do not do.
pub fn plain_camera(target: &Handle<Image>, clear: Color, order: isize) -> impl Bundle {
    let camera = Camera { clear_color: clear.into(), order, ..default() };
    (camera, RenderTarget::from(target.clone()), Msaa::Off, Tonemapping::None, DebandDither::Disabled)
}

/// One of a plan's colours.
pub fn color(hex: &str) -> Result<Color, Error> {
    Ok(Srgba::hex(hex)?.into())
}

/// Runs the app, which has no camera yet and so draws nothing, until an asset has loaded.
fn wait_for(app: &mut App, asset: UntypedAssetId) -> Result<(), Error> {
    let server = app.world().resource::<AssetServer>().clone();
    while !server.is_loaded_with_dependencies(asset) {
        if server.recursive_dependency_load_state(asset).is_failed() {
            return Err(format!("cannot load {:?}", server.get_path(asset)).into());
        }
        std::thread::sleep(Duration::from_millis(1));
        app.update();
    }
    Ok(())
}

struct Game {
    app: App,
    target: Handle<Image>,
    width: u32,
}

impl Contestant for Game {
    fn draw(&mut self, seconds: f64) -> Result<(), Error> {
        self.app.insert_resource(motion::Seconds(seconds as f32)).update();
        Ok(())
    }

    fn wait(&mut self) -> Result<(), Error> {
        self.app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
        self.app.should_exit().map_or(Ok(()), |_| Err("Bevy has stopped drawing".into()))
    }

    fn pixels(&mut self) -> Result<Vec<u8>, Error> {
        // Reading takes more updates, which must not draw over the last timed frame.
        let world = self.app.world_mut();
        world.query::<&mut Camera>().iter_mut(world).for_each(|mut camera| camera.is_active = false);
        let (sender, read) = std::sync::mpsc::channel();
        let send = move |done: On<ReadbackComplete>| _ = sender.send(done.data.clone());
        self.app.world_mut().spawn(Readback::texture(self.target.clone())).observe(send);
        let row = self.width as usize * 4;
        loop {
            self.app.update();
            self.wait()?;
            if let Ok(padded) = read.try_recv() {
                let rows = padded.chunks(RenderDevice::align_copy_bytes_per_row(row));
                return Ok(rows.flat_map(|padded| &padded[..row]).copied().collect());
            }
        }
    }

    fn adapter(&self) -> String {
        let adapter = self.app.world().resource::<RenderAdapterInfo>();
        format!("{} ({})", adapter.name, adapter.backend)
    }
}
