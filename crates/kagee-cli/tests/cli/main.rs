//! Runs the real `kagee` binary, each test in its own temporary directory.

mod commands;
#[cfg(target_os = "linux")]
mod devices;
mod maps;
mod messages;
mod new;
mod outputs;
#[cfg(unix)]
mod safety;
mod sprites;
mod turntable;

use image::RgbaImage;
use std::path::PathBuf;
use std::process::{Command, Output};

/// An unlit red square that crosses a #336699 image from left to right in a second.
const MOVING_BOX_SCENE: &str = r##"
camera = { position = [0, 0, 9], look_at = [0, 0, 0], height = 3 }
world.background = "#336699"

[[object]]
shape = "box"
material = { shading = "unlit", color = "#e02010" }
receives = "none"
path = { points = [[-1, 0, 0], [1, 0, 0]], speed = 2 }
"##;

struct CliFixture(tempfile::TempDir);

impl CliFixture {
    /// Creates a temporary directory, and writes `scene` to `scene.toml` in it.
    fn with_scene(scene: &str) -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        fixture.write_file("scene.toml", scene);
        fixture
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write_file(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.get_path(name), bytes).unwrap();
    }

    fn read_file(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.get_path(name)).unwrap()
    }

    fn read_image(&self, name: &str) -> RgbaImage {
        image::load_from_memory(&self.read_file(name)).unwrap().into_rgba8()
    }

    /// Returns the sorted file names in the subdirectory `name`, including hidden files.
    fn list_files(&self, name: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.get_path(name)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn create_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kagee"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    #[track_caller]
    fn run_command(&self, arguments: &str) -> Output {
        assert_exit_status(&mut self.create_command(arguments), 0, &[])
    }
}

/// Asserts a command's exit status, and that its stderr contains each of `substrings`.
#[track_caller]
fn assert_exit_status(command: &mut Command, status: i32, substrings: &[&str]) -> Output {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{command:?}: {message}");
    assert!(
        substrings.iter().all(|word| message.contains(word)),
        "{command:?}: expected {substrings:?} in: {message}"
    );
    output
}
