//! Results go to stdout, and everything else to stderr. Neither panics when its reader has gone.

use crate::Error;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{self, ErrorKind, IsTerminal, Write};

/// Prints a command's result.
pub fn print(text: &str) -> Result<(), Error> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::writing("stdout".as_ref(), error)),
        _ => Ok(()),
    }
}

pub fn say(text: &str) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn notice(text: &str) {
    say(&format!("note: {text}"));
}

pub fn problems(problems: &kagee_scene::Problems) {
    let plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    say(&problems.render(io::stderr().is_terminal() && !plain));
}

/// A bar that shows only on a terminal, and goes when it is dropped.
pub fn progress(doing: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left");
    let bar = ProgressBar::new(steps).with_style(style.expect("the template is well formed"));
    bar.with_message(doing).with_finish(ProgressFinish::AndClear)
}
