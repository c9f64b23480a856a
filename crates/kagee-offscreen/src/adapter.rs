//! Chooses among the adapters of all back ends.

use crate::Error;
use wgpu::{Adapter, Instance, Surface, TextureFormat};

/// Shadows, bloom, depth of field and dents render into these. OpenGL ES 3.0 and WebGL2 make that optional.
pub(crate) const HALF_FLOAT_FORMATS: [TextureFormat; 2] =
    [TextureFormat::Rg16Float, TextureFormat::Rgba16Float];

/// How suitable an adapter is, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AdapterRank {
    /// A GPU with every capability that the renderer uses.
    Hardware,
    /// A CPU rasterizer with every capability that the renderer uses.
    Software,
    /// An adapter without half-float render targets. It draws only scenes that do not need them.
    MissingCapability,
}

pub(crate) fn is_software(adapter: &Adapter) -> bool {
    adapter.get_info().device_type == wgpu::DeviceType::Cpu
}

pub(crate) fn has_half_float_targets(adapter: &Adapter) -> bool {
    HALF_FLOAT_FORMATS.iter().all(|&format| {
        adapter
            .get_texture_format_features(format)
            .allowed_usages
            .contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
    })
}

/// Returns how suitable `adapter` is.
pub fn rank_adapter(adapter: &Adapter) -> AdapterRank {
    if !has_half_float_targets(adapter) {
        AdapterRank::MissingCapability
    } else if is_software(adapter) {
        AdapterRank::Software
    } else {
        AdapterRank::Hardware
    }
}

/// Returns the best-ranked adapter of `instance` that can present to `surface`. `WGPU_POWER_PREF` breaks ties.
pub async fn select_adapter(instance: &Instance, surface: Option<&Surface<'_>>) -> Result<Adapter, Error> {
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
        compatible_surface: surface,
        ..Default::default()
    };
    let preferred =
        instance.request_adapter(&options).await.map_err(|error| Error::NoAdapter(error.to_string()))?;
    // A browser offers one adapter for each instance.
    if rank_adapter(&preferred) == AdapterRank::Hardware || cfg!(target_family = "wasm") {
        return Ok(preferred);
    }
    let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
    Ok(adapters.into_iter().fold(preferred, |best, other| std::cmp::min_by_key(best, other, rank_adapter)))
}

/// Returns the best adapter of the back ends that `WGPU_BACKEND` allows, with its instance.
pub(crate) async fn select_headless_adapter() -> Result<(Instance, Adapter), Error> {
    let select_among = async |backends: wgpu::Backends| {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        descriptor.backends &= backends;
        let instance = Instance::new(descriptor);
        select_adapter(&instance, None).await.map(|adapter| (instance, adapter))
    };
    // Starting GL takes longer than a first frame, so it is skipped if a primary back end has a GPU.
    match select_among(wgpu::Backends::PRIMARY).await {
        Ok(primary) if rank_adapter(&primary.1) == AdapterRank::Hardware => Ok(primary),
        Ok(primary) => Ok(match select_among(wgpu::Backends::SECONDARY).await {
            Ok(secondary) if rank_adapter(&secondary.1) < rank_adapter(&primary.1) => secondary,
            _ => primary,
        }),
        // All back ends, so that the error gives the reason for each.
        Err(_) => select_among(wgpu::Backends::all()).await,
    }
}
