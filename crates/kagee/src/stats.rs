//! Counters for a frame and for each of its passes.

/// The cost of one view's frame, in counts that are the same on every machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Draw calls in all passes.
    pub draw_calls: u32,
    /// Render passes.
    pub passes: u32,
    /// Triangles in all passes.
    pub triangles: u64,
    /// Planes for which a reflection was rendered.
    pub reflection_views: u32,
    /// Bytes of transforms, colours and poses uploaded. They count towards the first view of a frame.
    pub instance_bytes: u64,
    /// Bytes of visible-instance lists uploaded.
    pub list_bytes: u64,
    /// Pipelines compiled, which takes far longer than drawing with them.
    pub pipelines_built: u32,
    /// Whether the cached shadow map of static scenery was rendered again.
    pub scenery_redrawn: bool,
    /// The stated limits that this frame exceeded, so that some of its content was left out.
    pub exceeded_limits: ExceededLimits,
}

bitflags::bitflags! {
    /// Limits on the content of one view. Ordinary scenes stay below all of them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ExceededLimits: u32 {
        /// Mirror planes in the frustum.
        const MIRROR_PLANES = 1;
        /// Objects with `reveal` in the frustum.
        const REVEALED_OBJECTS = 1 << 1;
        /// Particles in the frustum.
        const PARTICLES = 1 << 2;
    }
}

impl ExceededLimits {
    /// Iterates over one notice for each limit, which says what was left out.
    pub fn iter_notices(self) -> impl Iterator<Item = &'static str> {
        let notices = [
            (
                Self::MIRROR_PLANES,
                "more mirror planes are in view than `world.mirror_views` allows; the smallest do not reflect",
            ),
            (
                Self::REVEALED_OBJECTS,
                "more than 256 objects with `reveal` are in view; those farthest from the centre are not revealed",
            ),
            (
                Self::PARTICLES,
                "more particles are in view than the limit allows; the largest effects are drawn at a lower density",
            ),
        ];
        notices.into_iter().filter_map(move |(limit, notice)| self.contains(limit).then_some(notice))
    }
}

/// The cost of one render pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassCost {
    /// The name of the pass.
    pub name: &'static str,
    /// Its draw calls.
    pub draw_calls: u32,
    /// Its triangles.
    pub triangles: u64,
}

/// The passes of a frame. The renderer never waits for the GPU, so it only writes timestamps; the caller
/// resolves and reads them.
#[derive(Default)]
pub(crate) struct PassLog {
    pub is_enabled: bool,
    /// A timestamp query set and its query count.
    pub timestamps: Option<(wgpu::QuerySet, u32)>,
    /// Each pass's label, and the frame's counters at its start.
    entries: Vec<(&'static str, Stats)>,
}

impl PassLog {
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// Logs the start of a pass, and returns its timestamp writes if the query set has room for them.
    pub fn begin_pass(
        &mut self,
        label: &'static str,
        stats: Stats,
    ) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        if !self.is_enabled {
            return None;
        }
        let first_query = self.entries.len() as u32 * 2;
        self.entries.push((label, stats));
        let (query_set, _) = self.timestamps.as_ref().filter(|(_, count)| first_query + 1 < *count)?;
        Some(wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first_query),
            end_of_pass_write_index: Some(first_query + 1),
        })
    }

    /// The cost of each pass, given the frame's counters after the last one.
    pub fn iter_costs(&self, final_stats: Stats) -> impl Iterator<Item = PassCost> {
        let ends = self.entries.iter().skip(1).map(|(_, stats)| *stats).chain([final_stats]);
        self.entries.iter().zip(ends).map(|(&(label, start), end)| PassCost {
            name: label.strip_prefix("kagee ").unwrap_or("main"),
            draw_calls: end.draw_calls - start.draw_calls,
            triangles: end.triangles - start.triangles,
        })
    }
}
