//! The public handle to one camera's state.

use crate::frame::FrameState;
use crate::stats::PassLog;
use crate::view::ViewSettings;
use crate::{Error, ExceededLimits, Msaa, PassCost, Shortcuts, Stats};

/// The buffers and caches of one camera; see [`crate::Renderer::view`].
///
/// A view can be drawn once in each submission. Create one for each camera.
pub struct View {
    pub(crate) renderer_id: u32,
    pub(crate) settings: ViewSettings,
    pub(crate) frame: FrameState,
    pub(crate) stats: Stats,
    pub(crate) log: PassLog,
    /// The limits that [`Self::take_notices`] has reported.
    reported_limits: ExceededLimits,
}

impl View {
    pub(super) fn new(renderer_id: u32, settings: ViewSettings) -> Self {
        Self {
            renderer_id,
            settings,
            frame: FrameState::default(),
            stats: Stats::default(),
            log: PassLog::default(),
            reported_limits: ExceededLimits::empty(),
        }
    }

    /// Sets the viewport's width and height in pixels.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<(), Error> {
        self.settings.set_size(size)
    }

    /// The viewport's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.settings.size.into()
    }

    /// Sets the multisample anti-aliasing.
    pub fn set_msaa(&mut self, msaa: Msaa) {
        self.settings.msaa = msaa;
    }

    /// Turns culling or LOD selection on or off.
    #[doc(alias = "set_optimizations")]
    pub fn set_shortcuts(&mut self, shortcuts: Shortcuts) {
        self.settings.shortcuts = shortcuts;
    }

    /// Sets the mask of the [layers](crate::Renderer::set_layers) that it shows. The default is 1.
    pub fn set_layers(&mut self, layers: u64) {
        self.settings.layers = layers;
    }

    /// The cost of the frame since it was prepared.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// Returns one notice for each of the last frame's [`Stats::exceeded_limits`] that was not returned before.
    pub fn take_notices(&mut self) -> impl Iterator<Item = &'static str> + use<> {
        let new_limits = self.stats.exceeded_limits - self.reported_limits;
        self.reported_limits |= new_limits;
        new_limits.iter_notices()
    }

    /// Makes later frames log their [passes](Self::passes), and store their stencil for [`crate::BufferPictures`].
    pub fn set_inspected(&mut self, inspected: bool) {
        self.log.is_enabled = inspected;
    }

    /// Takes a timestamp query set and its query count. Pass `i` of an inspected view writes its start and end to
    /// queries `2i` and `2i + 1`. Passes beyond the end of the set are not timed.
    pub fn set_timestamps(&mut self, queries: Option<(wgpu::QuerySet, u32)>) {
        self.log.timestamps = queries;
    }

    /// The passes since it was prepared, in order, if it is inspected.
    pub fn passes(&self) -> impl Iterator<Item = PassCost> {
        self.log.iter_costs(self.stats)
    }
}
