//! The `kagee` command: arguments, messages, and image and video output.
//!
//! It exits with 0 on success, 1 for bad input or a failure, 2 for bad usage and 130 when interrupted.

mod arguments;
mod bake;
mod bench;
mod check;
mod error;
mod input;
mod new;
mod output;
mod render;
mod studio;
mod terminal;
mod view;

use arguments::Command;
use clap::Parser;
use error::Error;
use input::Input;
use std::{process::ExitCode, time::Instant};

fn main() -> ExitCode {
    let started = Instant::now();
    let done = match Command::parse() {
        Command::Render(options) => render::run(&options),
        Command::View(options) => view::run(&options),
        Command::Bench(options) => bench::run(&options, started),
        Command::Bake(options) => bake::run(&options),
        Command::Check(options) => check::run(&options),
        Command::New(options) => new::run(&options),
        Command::Schema => new::print_schema(),
    };
    done.map_or_else(Error::report, |()| ExitCode::SUCCESS)
}
