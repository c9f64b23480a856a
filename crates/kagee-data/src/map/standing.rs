//! Which tiles stand among the actors, and which lie under or over them.
//!
//! Tile objects and tall tiles stand unless a key says otherwise. A tile the size of its cell could be
//! a path or a piece of a tree, so it stands only when a key says so.

use super::{Cells, Content, Figure, Layer, PlacedTile, TileMap, TileRef};
use crate::{Color, Object, Role};
use glam::{IVec2, Vec2};

/// The keys that a tile can have apart from its map.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Keys {
    role: Option<Role>,
    occluder: Option<bool>,
    layer: Option<i16>,
    pivot: Option<Vec2>,
    tint: Option<Color>,
    pub hidden: bool,
}

impl Keys {
    pub fn of(object: Option<&Object>) -> Self {
        object.map_or_else(Self::default, |object| Self {
            role: object.role,
            occluder: object.occluder,
            layer: object.layer,
            pivot: object.pivot,
            tint: Some(object.tint()),
            hidden: object.visible == Some(false),
        })
    }

    pub fn over(self, under: Self) -> Self {
        Self {
            role: self.role.or(under.role),
            occluder: self.occluder.or(under.occluder),
            layer: self.layer.or(under.layer),
            pivot: self.pivot.or(under.pivot),
            tint: self.tint.zip(under.tint).map(|(a, b)| a * b).or(self.tint).or(under.tint),
            hidden: self.hidden || under.hidden,
        }
    }

    /// Whether it stands, if these keys say. Only what is in front of an actor can hide one, so an
    /// occluder must stand.
    pub fn stands(self) -> Option<bool> {
        self.role.map(|role| role != Role::Ground).or(self.occluder.filter(|&occluder| occluder))
    }

    /// Gives a tile its place in the order: on `foot` if it stands, else over the actors or under them.
    pub fn apply(self, placed: &mut PlacedTile, foot: Option<Vec2>, above: bool) {
        let above = above && foot.is_none() && self.role != Some(Role::Ground);
        placed.layer = self.layer.unwrap_or(above.into());
        placed.base = foot.map(|foot| {
            let point = |pivot: Vec2| placed.map_from_picture().transform_point2(pivot.with_y(1.0 - pivot.y));
            self.pivot.map_or(foot, point)
        });
        let in_front = foot.is_some() || placed.layer > 0;
        placed.occluder = self.occluder.unwrap_or(in_front && self.role.unwrap_or_default() == Role::Prop);
        placed.tint = self.tint.map_or(placed.tint, |tint| tint * placed.tint);
    }
}

impl TileMap {
    /// A tile's keys, over its layer's.
    pub(super) fn keys(&self, tile: TileRef, layer: Keys) -> Keys {
        self.catalogue.facts[tile.index() as usize].keys.over(layer)
    }

    pub(super) fn is_tall(&self, tile: TileRef) -> bool {
        self.catalogue.facts[tile.index() as usize].tall
    }

    /// Whether a new layer's tall tiles and objects are left flat: a backdrop, or the lowest tile layer
    /// when it is a floor of blocks.
    pub(super) fn lies_flat(&self, layer: &Layer) -> bool {
        let mut siblings = self.layers.iter().filter(|other| other.map_index == layer.map_index);
        let lowest = !siblings.any(|other| other.visible && other.cells().is_some());
        // Tiles are measured against the map's grid, so `is_tall` means nothing on another grid.
        let has_own_grid = layer.grid.is_some() && layer.cells().is_some();
        layer.is_flat
            || has_own_grid
            || layer.parallax != Vec2::ONE
            || lowest && layer.cells().is_some_and(|cells| self.is_floor(cells))
    }

    /// Whether most tiles are tall, with tall neighbours along both axes. Trees and walls are not.
    fn is_floor(&self, cells: &Cells) -> bool {
        let tall = |cell| cells.get(cell).is_some_and(|tile| self.is_tall(tile));
        let packed = |cell: IVec2| IVec2::AXES.iter().all(|&step| tall(cell + step) || tall(cell - step));
        let vote = |(cell, tile)| if self.is_tall(tile) && packed(cell) { 1 } else { -1 };
        self.catalogue.facts.iter().any(|facts| facts.tall) && cells.iter().map(vote).sum::<i64>() > 0
    }

    /// Whether anything in a new layer stands among the actors.
    pub(super) fn is_sorted(&self, layer: &Layer, flat: bool) -> bool {
        let own = Keys::of(layer.keys.as_deref());
        let stands = |keys: Keys, anyway: bool| {
            !keys.hidden && keys.layer.unwrap_or(0) == 0 && keys.stands().unwrap_or(anyway && !flat)
        };
        let holds = || match &layer.content {
            Content::Tiles(cells) => {
                cells.iter().any(|(_, tile)| stands(self.keys(tile, own), self.is_tall(tile)))
            }
            Content::Objects(objects) => objects.iter().any(|object| {
                let Figure::Tile { tile, .. } = object.figure else { return false };
                object.visible && stands(Keys::of(object.keys.as_deref()).over(self.keys(tile, own)), true)
            }),
            Content::Image(..) => false,
        };
        layer.visible && (stands(own, false) || holds())
    }
}
