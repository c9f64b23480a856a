//! The command line, and the limits on its values.

use clap::{Args, Parser};
use kagee::Msaa;
use std::{ops::RangeInclusive, path::PathBuf};

pub const MAX_SIDE: u32 = 8192;
pub const DEFAULT_SIZE: [u32; 2] = [1280, 720];
const TIMES: RangeInclusive<f64> = 0.0..=1_000_000.0;
const DURATIONS: RangeInclusive<f64> = 0.001..=3600.0;
const RATES: RangeInclusive<f64> = 0.01..=1000.0;

/// A real-time toon renderer for anime-styled and top-down games.
#[derive(Parser)]
#[command(name = "kagee", version, after_help = "Try: kagee render demo:village -o village.png")]
pub enum Command {
    /// Draw a picture, a GIF, an MP4 or numbered frames
    Render(Render),
    /// Show a scene in a window, to walk through and edit; saved files are reloaded
    #[command(after_help = kagee_viewer::CONTROLS)]
    View(Picture),
    /// Time frames offscreen, and print the result as JSON
    Bench(Bench),
    /// Bake light into a file beside the scene, which later runs pick up
    Bake(Bake),
    /// Find every problem without a GPU, and list what a model, a map or a sprite holds
    Check(Check),
    /// Start a small scene, with its art, to edit
    New(New),
    /// Print the JSON Schema of scene files, with which editors complete and check them
    Schema,
}

/// What to draw, and how finely.
#[derive(Args)]
pub struct Picture {
    /// A scene (.toml), a model (.glb, .gltf, .vrm), a map (.tmx, .tmj, .ldtk), a sprite (.aseprite, .json, .png) or demo:NAME
    pub input: PathBuf,
    /// Pixels across and down, each up to 8192 [default: 1280x720, or a bare map's or sprite's own]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Samples in each pixel
    #[arg(long, value_name = "1|4", default_value = "4", value_parser = msaa)]
    pub msaa: Msaa,
    /// Draw every triangle of every object, to see what culling and levels of detail change
    #[arg(long)]
    pub no_shortcuts: bool,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Render {
    #[command(flatten)]
    pub picture: Picture,
    /// out.png, out.gif, out.mp4, or frames/%04d.png for frames numbered from 0
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// The time of the picture, or of the first frame
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = |text: &str| number(text, TIMES))]
    pub time: f64,
    /// The length of a GIF, an MP4 or numbered frames
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| number(text, DURATIONS))]
    #[arg(default_value_if("turntable", "true", "6"))]
    pub duration: Option<f64>,
    /// Take the camera once round what it looks at, in 6 seconds or the --duration
    #[arg(long)]
    pub turntable: bool,
    /// Frames in each second
    #[arg(long, default_value = "30", value_parser = |text: &str| number(text, RATES))]
    pub fps: f64,
    /// Write the counts of the last frame to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
}

#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    pub picture: Picture,
    /// The frames to time, at 60 to a second of the scene
    #[arg(long, default_value = "120", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub frames: u32,
}

#[derive(Args)]
pub struct Bake {
    /// A scene (.toml), a model (.glb, .gltf, .vrm) or demo:NAME
    pub input: PathBuf,
    /// Where to write it, in place of NAME.kageebake beside the scene. An existing file must be a bake
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Check {
    /// A scene (.toml), a model (.glb, .gltf, .vrm), a map (.tmx, .tmj, .ldtk), a sprite (.aseprite, .json, .png) or demo:NAME
    pub input: PathBuf,
}

#[derive(Args)]
pub struct New {
    /// The folder to make it in. Nothing there is overwritten
    pub folder: PathBuf,
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("write a width and a height such as 1280x720, each from 1 to {MAX_SIDE}"))
}

fn msaa(text: &str) -> Result<Msaa, &'static str> {
    match text {
        "1" => Ok(Msaa::Off),
        "4" => Ok(Msaa::X4),
        _ => Err("write 1 or 4"),
    }
}

fn number(text: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("write a number from {} to {}", range.start(), range.end()))
}
