//! Packs charts into a few pages, so that the parts that use them are still drawn together.
//!
//! Charts go on shelves, tallest first. All sizes are known beforehand, so this wastes little, and each
//! page is cut to what it holds.

use crate::chart::Chart;
use glam::UVec2;
use std::cmp::Reverse;

/// The longest side of a page, which every WebGL2 device can hold.
pub(crate) const PAGE: u32 = 2048;

pub(crate) struct Atlas {
    /// The size of each page.
    pub pages: Vec<UVec2>,
    /// For each chart, its page and its top left corner there.
    pub places: Vec<(usize, UVec2)>,
}

impl Atlas {
    pub fn pack(charts: &[Chart]) -> Self {
        let mut atlas = Self { pages: Vec::new(), places: vec![(0, UVec2::ZERO); charts.len()] };
        let (alone, mut shared): (Vec<_>, Vec<_>) =
            (0..charts.len()).partition(|&index| charts[index].cropped);
        for index in alone {
            atlas.places[index].0 = atlas.pages.len();
            atlas.pages.push(charts[index].grid.size);
        }
        shared.sort_by_key(|&index| Reverse(charts[index].grid.size.y));
        let sizes = || shared.iter().map(|&index| charts[index].grid.size);
        let area: f32 = sizes().map(|size| size.element_product() as f32).sum();
        let width = sizes().fold(area.sqrt() as u32, |width, size| width.max(size.x)).min(PAGE);
        let mut next = None;
        for (&index, size) in shared.iter().zip(sizes()) {
            let below = UVec2::new(0, atlas.pages.last().map_or(0, |page| page.y));
            let fits = |at: &UVec2| (at + size).cmple(UVec2::new(width, PAGE)).all();
            let at = next.and_then(|beside| [beside, below].into_iter().find(fits)).unwrap_or_else(|| {
                atlas.pages.push(UVec2::ZERO);
                UVec2::ZERO
            });
            let page = atlas.pages.len() - 1;
            atlas.pages[page] = atlas.pages[page].max(at + size);
            atlas.places[index] = (page, at);
            next = Some(at + UVec2::new(size.x, 0));
        }
        atlas
    }
}
