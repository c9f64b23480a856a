//! The READMEs and the pages under docs/: every scene renders, all the Rust compiles, and every link resolves.

mod links;
mod pages;
mod scenes;

/// The Rust examples, each a function that is named after its page and line. Compiling them is the test.
#[allow(unused, clippy::too_many_arguments)]
mod rust {
    use kagee::{animation::*, glam::*, *};
    use kagee_bake::{Bake, Still};
    use std::sync::Arc;

    type ExampleResult = Result<(), Box<dyn std::error::Error>>;

    include!(concat!(env!("OUT_DIR"), "/examples.rs"));
}
