//! One layer of a map. Groups are folded into the layers that they hold.

use super::{Cells, Grid, MapObject, Properties};
use crate::{Color, Image, Object};
use glam::{BVec2, Vec2};
use std::sync::Arc;

/// What a layer holds.
#[derive(Clone, Debug)]
pub enum Content {
    /// Tiles on the map's grid.
    Tiles(Cells),
    /// Objects, in the order that they are drawn.
    Objects(Arc<[MapObject]>),
    /// One picture, and whether it repeats along x and y.
    Image(Arc<Image>, BVec2),
}

/// A layer, with the offset, tint, parallax, visibility and keys of its groups folded in.
#[derive(Clone, Debug)]
pub struct Layer {
    /// Its own name.
    pub name: String,
    /// Its class in Tiled, or nothing.
    pub class: String,
    /// What it holds.
    pub content: Content,
    /// Whether it is drawn.
    pub visible: bool,
    /// Pixels that its tiles or its picture are shifted by. Its objects' places already include this.
    pub offset: Vec2,
    /// How fast it scrolls past: 1 with the map, 0 not at all.
    pub parallax: Vec2,
    /// Multiplies its colours. The alpha is its opacity.
    pub tint: Color,
    /// Its custom properties, over those of its groups.
    pub properties: Properties,
    /// Those of its properties that are an object's keys.
    pub keys: Option<Box<Object>>,
    /// The grid of its cells, if that differs from the map's.
    pub grid: Option<Grid>,
    /// Whether its tall tiles and tile objects lie flat unless their keys say otherwise.
    pub is_flat: bool,
    /// In a world, the index of the map that it came from. Whether a layer is under or over the actors depends
    /// only on the layers with the same index.
    pub map_index: usize,
}

impl Layer {
    /// A visible layer with no offset or tint.
    pub fn new(name: impl Into<String>, content: Content) -> Self {
        let (class, offset, properties, keys) = Default::default();
        let (name, parallax, tint) = (name.into(), Vec2::ONE, Color::WHITE);
        let (grid, is_flat, map_index) = Default::default();
        Self {
            name,
            class,
            content,
            visible: true,
            offset,
            parallax,
            tint,
            properties,
            keys,
            grid,
            is_flat,
            map_index,
        }
    }

    /// Its cells, if it is a tile layer.
    pub fn cells(&self) -> Option<&Cells> {
        if let Content::Tiles(cells) = &self.content { Some(cells) } else { None }
    }

    /// Its objects: none unless it is an object layer.
    pub fn objects(&self) -> &[MapObject] {
        if let Content::Objects(objects) = &self.content { objects } else { &[] }
    }
}
