//! Turns the manual's Rust examples into functions, which the tests compile all at once. As doc tests, each
//! would be linked by itself.

#[allow(dead_code, reason = "the tests use the rest")]
mod pages;

use pages::{CodeBlock, Page, get_repository_root};
use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    let output_directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    println!("cargo::rerun-if-changed={}", get_repository_root().join("docs").display());
    let mut code = String::new();
    for page in Page::read_all() {
        println!("cargo::rerun-if-changed={}", page.path.display());
        // bevy_kagee's own tests compile the examples that need Bevy.
        let needs_bevy =
            |block: &CodeBlock| page.get_relative_path().contains("bevy") || block.text.contains("bevy");
        for block in page.iterate_blocks("rust").filter(|block| !needs_bevy(block)) {
            let name = format!(
                "{}_line_{}",
                page.get_relative_path().to_lowercase().replace(['/', '.', '-'], "_"),
                block.line
            );
            let parameters = block.directive.strip_prefix("given:").unwrap_or_default();
            code += &if block.text.contains("fn main(") {
                format!("mod {name} {{\n{}}}\n", block.text)
            } else {
                format!(
                    "fn {name}(mut renderer: Renderer, {parameters}) -> ExampleResult {{\n{}Ok(())\n}}\n",
                    block.text
                )
            };
        }
        for (name, text) in page.iterate_files() {
            fs::write(output_directory.join(name), text)?;
        }
    }
    fs::write(output_directory.join("examples.rs"), code)
}
