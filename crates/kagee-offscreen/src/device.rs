use crate::adapter::{self, HALF_FLOAT_FORMATS};
use crate::{Error, Readback};
use std::sync::Arc;

/// An open graphics device.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The instance that it came from.
    pub instance: wgpu::Instance,
    /// The adapter that it runs on.
    pub adapter: wgpu::Adapter,
    /// It has WebGL2's limits, but for the sizes of textures and buffers, which are the adapter's.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the best adapter, with no window. A GPU on any back end is preferred to a software adapter.
    /// `WGPU_BACKEND` and `WGPU_POWER_PREF` are honoured.
    pub fn open() -> Result<Self, Error> {
        pollster::block_on(async {
            let (instance, adapter) = adapter::select_headless_adapter().await?;
            Self::open_device(instance, adapter, wgpu::Features::empty()).await
        })
    }

    /// Opens the best adapter of `instance` that can present to `surface`.
    pub fn with(instance: wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, Error> {
        pollster::block_on(Self::request(instance, surface, wgpu::Features::empty()))
    }

    /// Like [`Self::with`], without blocking, and with those of the `optional_features` that the adapter has.
    pub async fn request(
        instance: wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
        optional_features: wgpu::Features,
    ) -> Result<Self, Error> {
        let adapter = adapter::select_adapter(&instance, surface).await?;
        Self::open_device(instance, adapter, optional_features).await
    }

    async fn open_device(
        instance: wgpu::Instance,
        adapter: wgpu::Adapter,
        optional_features: wgpu::Features,
    ) -> Result<Self, Error> {
        let floor = wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
        let required_limits = wgpu::Limits { max_buffer_size: adapter.limits().max_buffer_size, ..floor };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("kagee"),
            required_limits,
            required_features: optional_features & adapter.features(),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(Error::device)?;
        Ok(Self { instance, adapter, device, queue })
    }

    /// The adapter's name and back end.
    pub fn adapter_name(&self) -> String {
        let info = self.adapter.get_info();
        format!("{} ({})", info.name, info.backend)
    }

    /// Returns the notice to show the user if the adapter is a CPU rasterizer.
    pub fn get_software_notice(&self) -> Option<String> {
        adapter::is_software(&self.adapter).then(|| {
            format!(
                "no usable GPU was found, so rendering is slow: {} is a software adapter",
                self.adapter_name()
            )
        })
    }

    /// Replaces wgpu's handler of uncaptured errors, which panics. An error that a missing capability of the
    /// adapter causes is passed as [`Error::MissingCapability`].
    pub fn set_error_handler(&self, handler: impl Fn(Error) + Send + Sync + 'static) {
        let adapter_name = self.adapter_name();
        let has_half_float_targets = adapter::has_half_float_targets(&self.adapter);
        self.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            let message = error.to_string();
            let names_half_float =
                HALF_FLOAT_FORMATS.iter().any(|format| message.contains(&format!("{format:?}")));
            handler(if names_half_float && !has_half_float_targets {
                Error::MissingCapability {
                    adapter_name: adapter_name.clone(),
                    capability: "half-float render targets (EXT_color_buffer_half_float)",
                }
            } else {
                Error::device(message.trim_end())
            });
        }));
    }

    /// Blocks until everything submitted has been done.
    pub fn wait(&self) -> Result<(), Error> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(Error::device)
    }

    /// Waits for an 8-bit RGBA texture with `COPY_SRC`, and returns its rows with no padding.
    pub fn read(&self, texture: &wgpu::Texture) -> Result<Vec<u8>, Error> {
        Readback::of_texture(self, texture)?.wait()
    }
}
