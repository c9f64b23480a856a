//! A tile as the renderer gets it: a rectangle in the map's pixels, worked out as Tiled does.

use super::catalogue::Catalogue;
use super::grid::{around, corners};
use super::{Figure, Grid, Layout, MapObject, TileRef};
use crate::Color;
use glam::{Affine2, IVec2, Mat2, Vec2};

/// One picture to draw. Within a `layer`, those with no `base` come first, by `order`; those with one
/// then sort against sprites by that point, ties going by `order`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedTile {
    /// Its index in [`TileMap::frames`](super::TileMap::frames).
    pub frame: u32,
    /// The top left corner of the rectangle that it fills.
    pub corner: Vec2,
    /// That rectangle's size, after any diagonal flip.
    pub size: Vec2,
    /// Applied to that rectangle, in the map's pixels.
    pub turn: Option<Affine2>,
    /// Mirrors it left to right.
    pub flip_x: bool,
    /// Mirrors it top to bottom.
    pub flip_y: bool,
    /// Swaps its x and y, before the other two flips.
    pub flip_diagonal: bool,
    /// Multiplies its colour and alpha.
    pub tint: Color,
    /// It is shifted by `(1 - parallax) ×` the centre of the view.
    pub parallax: Vec2,
    /// Added to the object's `layer`.
    pub layer: i16,
    /// Where it stands, unless it lies flat.
    pub base: Option<Vec2>,
    /// Rises in the order that Tiled draws.
    pub order: u64,
    /// Whether what it hides shows a silhouette.
    pub occluder: bool,
}

impl PlacedTile {
    pub(super) fn new(frame: u32, corner: Vec2, size: Vec2) -> Self {
        let (turn, flip_x, flip_y, flip_diagonal, layer, base, order, occluder) = Default::default();
        let (tint, parallax) = (Color::WHITE, Vec2::ONE);
        Self {
            frame,
            corner,
            size,
            turn,
            flip_x,
            flip_y,
            flip_diagonal,
            tint,
            parallax,
            layer,
            base,
            order,
            occluder,
        }
    }

    /// Takes its picture, as a square from (0, 0) at the top left to (1, 1), to the map's pixels.
    pub fn map_from_picture(&self) -> Affine2 {
        let sign = |flipped| if flipped { -1.0 } else { 1.0 };
        let swap = if self.flip_diagonal { Mat2::from_cols(Vec2::Y, Vec2::X) } else { Mat2::IDENTITY };
        let axes = Mat2::from_diagonal(self.size * Vec2::new(sign(self.flip_x), sign(self.flip_y))) * swap;
        let origin = self.corner + self.size / 2.0 - axes * Vec2::splat(0.5);
        self.turn.unwrap_or_default() * Affine2::from_mat2_translation(axes, origin)
    }

    /// The rectangle around it.
    pub fn bounds(&self) -> [Vec2; 2] {
        let map_from_picture = self.map_from_picture();
        around(corners([Vec2::ZERO, Vec2::ONE]).map(|corner| map_from_picture.transform_point2(corner)))
    }

    pub(super) fn shifted(self, by: Vec2) -> Self {
        let turn =
            self.turn.map(|turn| Affine2::from_translation(by) * turn * Affine2::from_translation(-by));
        Self { corner: self.corner + by, turn, ..self }
    }
}

impl Catalogue {
    /// A tile stands on the bottom left corner of its cell.
    pub fn in_cell(&self, grid: &Grid, tile: TileRef, cell: IVec2) -> PlacedTile {
        let size = self.size_in_cell(grid, tile);
        self.in_rectangle(grid, tile, grid.corner(cell) + Vec2::Y * (grid.size().y - size.y), size)
    }

    pub fn of_object(&self, grid: &Grid, object: &MapObject) -> Option<PlacedTile> {
        let Figure::Tile { tile, corner, size } = object.figure else { return None };
        let mut placed = self.in_rectangle(grid, tile, corner, size);
        if object.map_from_figure.matrix2 != Mat2::IDENTITY {
            let turn = Affine2::from_mat2(object.map_from_figure.matrix2);
            placed.turn = Some(turn * placed.turn.unwrap_or_default());
        }
        Some(placed.shifted(object.position()))
    }

    fn in_rectangle(&self, grid: &Grid, tile: TileRef, corner: Vec2, room: Vec2) -> PlacedTile {
        let index = tile.index() as usize;
        let tileset = &self.tilesets[self.facts[index].tileset];
        let own = self.frames[index].size.as_vec2().max(Vec2::ONE);
        let scale = if tileset.keeps_aspect { Vec2::splat((room / own).min_element()) } else { room / own };
        let mut size = if tileset.keeps_aspect { own * scale } else { room };
        let mut centre = corner + room / 2.0 + tileset.offset * scale;
        let [flip_x, flip_y, mut flip_diagonal] = tile.flips();
        let mut turn = None;
        if matches!(grid.layout, Layout::Staggered { side: Some(_), .. }) {
            let sixths = u8::from(std::mem::take(&mut flip_diagonal)) + 2 * u8::from(tile.is_turned());
            turn = (sixths > 0).then(|| {
                let spin = Affine2::from_angle(f32::from(sixths) * std::f32::consts::FRAC_PI_3);
                Affine2::from_translation(centre) * spin * Affine2::from_translation(-centre)
            });
        } else if flip_diagonal {
            // Lying on its side, it keeps its bottom left corner.
            centre += (room.y - room.x) / 2.0;
            size = Vec2::new(size.y, size.x);
        }
        let plain = PlacedTile::new(tile.index(), centre - size / 2.0, size);
        PlacedTile { turn, flip_x, flip_y, flip_diagonal, ..plain }
    }
}
