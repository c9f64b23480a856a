//! The texture atlas of sprites, tiles, painted shadows and particles.
//!
//! An instance's data has its frame's rectangle in the atlas, so any number of sprites from different images
//! share one draw.

mod page;

pub(crate) use page::{AtlasAllocation, AtlasPage};

use crate::Error;
use crate::cache::{WeakByAddress, WeakCache};
use crate::gpu::GpuContext;
use kagee_data::{Frame, Image};
use page::Atlas;
use std::collections::HashMap;
use std::sync::Arc;

bitflags::bitflags! {
    /// Must match `sample.wgsl`.
    #[derive(Clone, Copy)]
    pub(crate) struct SpriteFlags: u32 {
        const FLIP_X = 1;
        const FLIP_Y = 2;
        const FLIP_DIAGONAL = 4;
        /// It adjoins its neighbours, so its border is not anti-aliased.
        const TILE = 8;
        const LINEAR = 16;
        /// A technique displaces its vertices. In a 2D scene it shares draws with sprites that are not displaced.
        const ANIMATED_VERTICES = 256;
    }
}

/// How texels are converted when they are copied to the atlas.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Recolor {
    /// Replaces the first colour of each pair with the second.
    Palette(Vec<[[u8; 4]; 2]>),
    /// Converts darkness to alpha; see [`get_shadow_coverage`].
    Coverage,
}

/// Each frame's image and rectangle, and the conversion.
type AllocationKey = (Vec<(WeakByAddress<Image>, [u32; 4])>, Recolor);

#[derive(Default)]
pub(crate) struct AtlasCache {
    atlas: Atlas,
    allocations: WeakCache<AllocationKey, AtlasAllocation>,
}

/// The shadow coverage that a pixel of a shadow image represents: `(1 − grey) × alpha`.
pub(crate) fn get_shadow_coverage(pixel: [u8; 4]) -> u8 {
    let [r, g, b, a] = pixel.map(u32::from);
    (((765 - r - g - b) * a + 382) / 765) as u8
}

impl AtlasCache {
    pub fn get_allocation(
        &mut self,
        gpu: &GpuContext,
        frames: &[Frame],
        recolor: Recolor,
    ) -> Result<Arc<AtlasAllocation>, Error> {
        frames.iter().try_for_each(Frame::check)?;
        let sources = frames.iter().map(|frame| {
            (WeakByAddress::new(&frame.image), [frame.corner.x, frame.corner.y, frame.size.x, frame.size.y])
        });
        self.allocations.get_or_try_insert((sources.collect(), recolor.clone()), || match recolor {
            Recolor::Coverage => {
                self.atlas.add_frames(gpu, frames, |pixel| [0, 0, 0, get_shadow_coverage(pixel)])
            }
            Recolor::Palette(pairs) if pairs.is_empty() => self.atlas.add_frames(gpu, frames, |pixel| pixel),
            Recolor::Palette(pairs) => {
                let palette: HashMap<_, _> =
                    pairs.into_iter().map(|[[r, g, b, _], replacement]| ([r, g, b], replacement)).collect();
                self.atlas.add_frames(gpu, frames, |[r, g, b, a]| match palette.get(&[r, g, b]) {
                    Some(&[r, g, b, opacity]) => [r, g, b, (u32::from(a) * u32::from(opacity) / 255) as u8],
                    None => [r, g, b, a],
                })
            }
        })
    }

    /// Uploads the frames that were added since the last call.
    pub fn upload(&self, gpu: &GpuContext, sampler: &wgpu::Sampler) {
        for page in self.atlas.iter_pages() {
            page.upload(gpu, sampler);
        }
    }
}
