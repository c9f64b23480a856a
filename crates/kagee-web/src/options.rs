//! The options that the viewer and the player share, chief of which is the choice of WebGPU or WebGL2.

use kagee_offscreen::{AdapterRank, rank_adapter, select_adapter};
use kagee_viewer::Error;
use wasm_bindgen::JsError;
use web_sys::OffscreenCanvas;
use wgpu::{Backends, Instance, InstanceDescriptor, SurfaceTarget};

/// The back end called `name`, or with none, either.
pub fn backends(name: Option<&str>) -> Result<Backends, JsError> {
    match name {
        None => Ok(Backends::BROWSER_WEBGPU | Backends::GL),
        Some("webgpu") => Ok(Backends::BROWSER_WEBGPU),
        Some("webgl2") => Ok(Backends::GL),
        Some(other) => {
            Err(JsError::new(&format!("there is no back end {other:?}; ask for webgpu or webgl2")))
        }
    }
}

/// Returns WebGPU if it is among `backends` and has an adapter, unless WebGL2 is too and has a better one.
pub async fn create_instance(backends: Backends) -> Instance {
    let create = |backends| {
        Instance::new(InstanceDescriptor { backends, ..InstanceDescriptor::new_without_display_handle() })
    };
    if !backends.contains(Backends::BROWSER_WEBGPU) {
        return create(backends);
    }
    // Where the browser has no WebGPU, this instance has no back end.
    let webgpu = create(Backends::BROWSER_WEBGPU);
    let webgl = create(backends - Backends::BROWSER_WEBGPU);
    match select_adapter(&webgpu, None).await.as_ref().map(rank_adapter) {
        Ok(AdapterRank::Hardware) => webgpu,
        Ok(rank) if probe_webgl_rank(&webgl).await.is_none_or(|webgl_rank| rank <= webgl_rank) => webgpu,
        _ => webgl,
    }
}

/// Uses a canvas of its own, because a canvas keeps the first kind of context that it is asked for.
async fn probe_webgl_rank(instance: &Instance) -> Option<AdapterRank> {
    let surface =
        instance.create_surface(SurfaceTarget::OffscreenCanvas(OffscreenCanvas::new(1, 1).ok()?)).ok()?;
    select_adapter(instance, Some(&surface)).await.ok().as_ref().map(rank_adapter)
}

pub fn msaa(samples: u32) -> Result<kagee::Msaa, JsError> {
    match samples {
        1 => Ok(kagee::Msaa::Off),
        4 => Ok(kagee::Msaa::X4),
        _ => Err(JsError::new("`msaa` must be 1 or 4")),
    }
}

pub fn time(seconds: f64) -> Result<f64, JsError> {
    let is_in_range = (0.0..=1e6).contains(&seconds);
    is_in_range.then_some(seconds).ok_or_else(|| JsError::new("the time must be from 0 to 1000000 seconds"))
}

/// The error, with advice that suits a browser in place of a desktop's.
pub fn explain(error: Error) -> String {
    match error {
        Error::Window(cause) | Error::Gpu(kagee_offscreen::Error::NoAdapter(cause)) => format!(
            "kagee needs WebGPU or WebGL2, and this browser gave neither, or not the one asked for ({cause}). \
             Turn on hardware acceleration in its settings."
        ),
        other => other.to_string(),
    }
}
