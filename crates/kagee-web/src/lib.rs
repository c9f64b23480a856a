//! The kagee viewer, and a player of scene files, in a browser.
//!
//! This is only the seam: whatever touches the page is JavaScript, in `web/page`. `scripts/web.sh` builds both.

#![cfg(target_arch = "wasm32")]

mod files;
mod options;
mod player;
mod viewer;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = reportError)]
    fn report_error(error: JsError);
}

/// Makes a panic an ordinary error of the page, with its message. By itself it says only "unreachable".
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| report_error(JsError::new(&format!("kagee {panic}")))));
}

/// The names of the demos.
#[wasm_bindgen]
pub fn demos() -> Vec<String> {
    kagee_demos::NAMES.iter().map(|&name| name.to_owned()).collect()
}
