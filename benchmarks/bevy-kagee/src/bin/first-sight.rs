//! Measures the longest frame when an avatar first appears in a Bevy game, and prints one line of JSON.
//!
//! ```sh
//! first-sight cold|warm AVATAR.vrm CLIP.vrma
//! ```
//!
//! A game with a ground loads the avatar while it runs. With `warm` it then holds a hidden copy with [`Warm`] for
//! some frames, as a loading screen would. Then the avatar appears. Each frame waits for the GPU.

use bevy::asset::UnapprovedPathMode;
use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::{RenderPlugin, renderer::RenderDevice};
use bevy::window::ExitCondition;
use bevy_kagee::{Animation, Clips, Kagee, KageeCamera, KageeModel, KageePlugin, ModelFile, Role, Warm};
use std::time::Instant;

const FRAMES: usize = 30;

fn main() -> Result {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (mode, avatar, clip) = match &arguments[..] {
        [mode, avatar, clip] if mode == "cold" || mode == "warm" => (mode, avatar, clip),
        _ => return Err("usage: first-sight cold|warm AVATAR.vrm CLIP.vrma".into()),
    };
    let (mut app, camera) = game();
    frames(&mut app, FRAMES)?;
    let triangles = |app: &App| app.world().resource::<Kagee>().stats(camera).map(|stats| stats.triangles);
    let (empty, without) = (frames(&mut app, FRAMES)?, triangles(&app));

    let server = app.world().resource::<AssetServer>().clone();
    let files: [Handle<ModelFile>; 2] =
        [server.load(std::path::absolute(avatar)?), server.load(std::path::absolute(clip)?)];
    let mut loading = Vec::new();
    while !files.iter().all(|file| server.is_loaded(file)) {
        if files.iter().any(|file| server.load_state(file).is_failed()) {
            return Err("the files could not be loaded".into());
        }
        loading.extend(frames(&mut app, 1)?);
    }
    let [avatar, clip] = files;
    let hero = (KageeModel(avatar), Clips::new([("clip", clip)]), Animation::new("clip"), Role::Actor);
    let mut warming = Vec::new();
    if mode == "warm" {
        app.world_mut().spawn((hero.clone(), Warm, Visibility::Hidden));
        warming = frames(&mut app, FRAMES)?;
    }
    app.world_mut().spawn(hero);
    let appearing = frames(&mut app, FRAMES)?;
    let steady = frames(&mut app, FRAMES)?;
    if triangles(&app) <= without {
        return Err("the avatar was not drawn".into());
    }
    let median = |mut times: Vec<f64>| *times.select_nth_unstable_by(FRAMES / 2, f64::total_cmp).1;
    let [loading, warming, appearing] =
        [loading, warming, appearing].map(|times| times.into_iter().fold(0.0, f64::max));
    println!(
        r#"{{"mode": "{mode}", "empty_frame_ms": {:.1}, "worst_loading_ms": {loading:.1}, "worst_warming_ms": {warming:.1}, "worst_appearing_ms": {appearing:.1}, "frame_ms": {:.1}}}"#,
        median(empty),
        median(steady),
    );
    Ok(())
}

/// A ground and a camera, at 1280 × 720 with 4× MSAA.
fn game() -> (App, Entity) {
    let bevy = DefaultPlugins
        .set(AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() })
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((bevy, KageePlugin));
    app.finish();
    app.cleanup();
    let world = app.world_mut();
    let ground = Mesh3d(world.add_asset(Plane3d::new(Vec3::Y, Vec2::splat(4.0))));
    let paint = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE));
    world.spawn((ground, paint, Role::Ground));
    let target = world.add_asset(Image::new_target_texture(1280, 720, TextureFormat::Rgba8UnormSrgb, None));
    let view = Transform::from_xyz(0.0, 1.4, 3.0).looking_at(Vec3::Y * 0.8, Vec3::Y);
    let camera =
        world.spawn((Camera3d::default(), KageeCamera::default(), RenderTarget::from(target), view)).id();
    (app, camera)
}

/// The milliseconds that each of so many frames takes.
fn frames(app: &mut App, count: usize) -> Result<Vec<f64>> {
    let frame = |_| {
        let start = Instant::now();
        app.update();
        app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    };
    (0..count).map(frame).collect()
}
