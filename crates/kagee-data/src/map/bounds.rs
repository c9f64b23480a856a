//! The rectangle that a map's picture has when Tiled 1.8 exports it.

use super::cells::{SIDE, widened};
use super::grid::around;
use super::{Layout, TileMap};
use crate::{Error, error::require};
use glam::{IVec2, Vec2};

impl TileMap {
    /// The picture that Tiled exports: its cells, widened by the layers' offsets. Tall tiles, objects and
    /// image layers may reach beyond it.
    pub fn bounds(&self) -> [Vec2; 2] {
        self.explicit_bounds.unwrap_or_else(|| self.unslid().map(|corner| corner + Vec2::X * self.slide))
    }

    /// Replaces [`TileMap::bounds`], for a map whose edges are not those of its cells.
    pub fn set_bounds(&mut self, [min, max]: [Vec2; 2]) -> Result<(), Error> {
        require(
            (max - min).is_finite() && min.cmplt(max).all(),
            "bounds",
            "a finite rectangle with an area",
        )?;
        self.explicit_bounds = Some([min, max]);
        Ok(())
    }

    fn unslid(&self) -> [Vec2; 2] {
        let [first, last] = self.span();
        let [min, max] = self.grid.bounds(first, last);
        let [before, after] = around(self.layers.iter().map(|layer| layer.offset).chain([Vec2::ZERO]));
        [(min + before).floor(), (max + after).ceil()]
    }

    /// Its first and last cells. An infinite map has every block that was ever painted.
    fn span(&self) -> [IVec2; 2] {
        let painted = || {
            let spans = self.layers.iter().filter_map(|layer| layer.cells()?.span).flatten();
            let span = spans.fold(None, |span, place| Some(widened(span, place)));
            span.map_or([IVec2::ZERO; 2], |[first, last]| [first * SIDE, (last + 1) * SIDE - 1])
        };
        self.size.map_or_else(painted, |size| [IVec2::ZERO, size.as_ivec2() - 1])
    }

    /// Tiled starts the picture of an infinite isometric map off to one side, by the sum of its first
    /// column and row. So does kagee, unless that would cut off a tile.
    pub(super) fn slide_as_exported(&self) -> f32 {
        if self.size.is_some()
            || self.explicit_bounds.is_some()
            || !matches!(self.grid.layout, Layout::Isometric { .. })
        {
            return 0.0;
        }
        let [first, last] = self.span();
        let start = (first.element_sum() as f32 * self.grid.cell.x / 2.0).trunc();
        let slide = start - self.grid.bounds(first, last)[0].x.floor();
        let [left, right] = self.unslid().map(|corner| corner.x + slide);
        let whole = self.layers.iter().all(|layer| {
            let inside = |x: f32| left <= x && x + self.grid.cell.x <= right;
            let mut cells = layer.cells().into_iter().flat_map(|cells| cells.iter());
            cells.all(|(cell, _)| inside(self.grid.corner(cell).x + layer.offset.x))
        });
        if whole { slide } else { 0.0 }
    }
}
