//! Does the one thing that is wanted of the `wasm-bindgen` command, which takes several times longer to build.

use std::error::Error;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else { return Err("usage: kagee-bindgen MODULE FOLDER".into()) };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).web(true)?.typescript(true).omit_default_module_path(false);
    Ok(bindgen.remove_name_section(true).remove_producers_section(true).generate(folder)?)
}
