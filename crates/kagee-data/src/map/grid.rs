//! Where a map's cells lie in its picture, and the order that they are drawn in.

use crate::{Error, error::require};
use glam::{BVec2, IVec2, Vec2};

/// The pattern that cells are laid in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// Rows and columns.
    Rectangular {
        /// Pixels that each row lies right of the last, and each column below the last.
        skew: Vec2,
        /// Whether a row is drawn from the right, and whether rows are drawn from the bottom.
        backwards: BVec2,
    },
    /// Diamonds, with x running down to the right and y down to the left.
    Isometric {
        /// The x of the top corner of cell (0, 0).
        apex: f32,
    },
    /// Diamonds or hexagons, with every other row or column shifted by half a cell.
    Staggered {
        /// Whether columns are shifted, rather than rows.
        columns: bool,
        /// Whether the even ones are shifted, rather than the odd.
        even: bool,
        /// For hexagons, the length of the two sides that lie along an axis.
        side: Option<f32>,
    },
}

/// A map's cells. Pixels run right and down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// A cell's width and height in pixels.
    pub cell: Vec2,
    /// How cells are laid.
    pub layout: Layout,
}

impl Grid {
    /// Plain rows and columns of cells this many pixels wide and high.
    pub fn rectangular(cell: impl Into<Vec2>) -> Self {
        Self { cell: cell.into(), layout: Layout::Rectangular { skew: Vec2::ZERO, backwards: BVec2::FALSE } }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let is_in_range = self.cell.cmpge(Vec2::ONE).all() && self.cell.cmple(Vec2::splat(16384.0)).all();
        require(is_in_range, "tile size", "from 1 to 16,384 pixels")?;
        require(self.unproject(Vec2::ONE).is_finite(), "grid", "one whose cells have an area")
    }

    /// The top left corner of the rectangle around a cell.
    pub fn corner(&self, cell: IVec2) -> Vec2 {
        let at = cell.as_vec2();
        match self.layout {
            Layout::Rectangular { skew, .. } => at * self.cell + Vec2::new(at.y + 1.0, at.x) * skew,
            Layout::Isometric { apex } => {
                Vec2::new(at.x - at.y - 1.0, at.x + at.y) * self.cell / 2.0 + Vec2::X * apex
            }
            Layout::Staggered { columns, .. } => {
                let across = if columns { Vec2::Y } else { Vec2::X };
                (at + across * if self.is_shifted(cell) { 0.5 } else { 0.0 }) * self.pitch()
            }
        }
    }

    /// The middle of a cell.
    pub fn centre(&self, cell: IVec2) -> Vec2 {
        self.corner(cell) + self.size() / 2.0
    }

    /// The cell that holds a pixel.
    pub fn cell_at(&self, pixel: Vec2) -> IVec2 {
        let near = self.unproject(pixel).floor().clamp(Vec2::splat(-1e9), Vec2::splat(1e9)).as_ivec2();
        let Layout::Staggered { columns, side, .. } = self.layout else { return near };
        // How many times a cell's outline must grow to reach the pixel: 1 or less for its own cell.
        let growth = |cell: &IVec2| {
            let away = (pixel - self.centre(*cell)).abs() / (self.size() / 2.0);
            let (along, across) = if columns { (away.x, away.y) } else { (away.y, away.x) };
            let flat = side.unwrap_or(0.0) / if columns { self.size().x } else { self.size().y };
            across.max(along + across * (1.0 - flat))
        };
        let around = (0..9).map(|index| near + IVec2::new(index % 3 - 1, index / 3 - 1));
        around.min_by(|a, b| growth(a).total_cmp(&growth(b))).unwrap_or(near)
    }

    /// The rectangle around the cells from `first` to `last`, both included.
    pub fn bounds(&self, first: IVec2, last: IVec2) -> [Vec2; 2] {
        // The neighbours of the corner cells are shifted the other way in a staggered grid.
        let ends = |low: i32, high: i32| [low, (low + 1).min(high), (high - 1).max(low), high];
        let cells = ends(first.x, last.x).map(|x| ends(first.y, last.y).map(|y| IVec2::new(x, y)));
        let [min, max] = around(cells.as_flattened().iter().map(|&cell| self.corner(cell)));
        [min, max + self.size()]
    }

    /// The rectangle that tiles stand in. Tiled rounds a staggered cell so that its slopes span whole pixels.
    pub(super) fn size(&self) -> Vec2 {
        let Layout::Staggered { columns, side, .. } = self.layout else { return self.cell };
        let side_lengths = if columns { Vec2::X } else { Vec2::Y } * side.unwrap_or(0.0);
        (((self.cell - side_lengths) / 2.0).trunc() * 2.0 + side_lengths).max(Vec2::splat(2.0))
    }

    /// The point of a cell that something standing in it is sorted by. A diamond or a hexagon has
    /// neighbours beside its lower half, so there it is the middle.
    pub(super) fn foot(&self, cell: IVec2) -> Vec2 {
        let upright = matches!(self.layout, Layout::Rectangular { .. });
        self.centre(cell) + Vec2::Y * if upright { self.cell.y / 2.0 } else { 0.0 }
    }

    /// A pixel's place in cells: exact, except within a cell or so in a staggered grid.
    pub(super) fn unproject(&self, pixel: Vec2) -> Vec2 {
        match self.layout {
            Layout::Rectangular { skew, .. } => {
                let pixel = pixel - Vec2::new(skew.x, -skew.y) / 2.0;
                (Vec2::new(self.cell.y, self.cell.x) * pixel - skew * Vec2::new(pixel.y, pixel.x))
                    / (self.cell.element_product() - skew.element_product())
            }
            Layout::Isometric { apex } => {
                let at = (pixel - Vec2::X * apex) / self.cell;
                Vec2::new(at.y + at.x, at.y - at.x)
            }
            Layout::Staggered { .. } => pixel / self.pitch(),
        }
    }

    /// A number of 48 bits that rises in the order that Tiled draws cells.
    pub(super) fn order(&self, cell: IVec2) -> u64 {
        let place = match self.layout {
            Layout::Rectangular { backwards, .. } => IVec2::select(backwards, -cell, cell),
            Layout::Isometric { .. } => IVec2::new(cell.x, cell.x + cell.y),
            Layout::Staggered { columns: true, .. } => {
                IVec2::new(cell.x, cell.y * 2 + i32::from(self.is_shifted(cell)))
            }
            Layout::Staggered { .. } => cell,
        };
        let place = (place + (1 << 23)).as_u64vec2();
        place.y << 24 | place.x
    }

    fn is_shifted(&self, cell: IVec2) -> bool {
        let Layout::Staggered { columns, even, .. } = self.layout else { return false };
        (if columns { cell.x } else { cell.y } & 1 == 0) == even
    }

    /// From one staggered column, and row, to the next.
    fn pitch(&self) -> Vec2 {
        let Layout::Staggered { columns, side, .. } = self.layout else { return self.cell };
        let (size, side) = (self.size(), side.unwrap_or(0.0));
        let packed = ((size - side) / 2.0).trunc() + side;
        if columns { Vec2::new(packed.x, size.y) } else { Vec2::new(size.x, packed.y) }
    }
}

/// The rectangle around some points.
pub(super) fn around(points: impl IntoIterator<Item = Vec2>) -> [Vec2; 2] {
    points.into_iter().fold([Vec2::MAX, Vec2::MIN], |[min, max], point| [min.min(point), max.max(point)])
}

/// A rectangle's four corners.
pub(super) fn corners([min, max]: [Vec2; 2]) -> [Vec2; 4] {
    [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)]
}
