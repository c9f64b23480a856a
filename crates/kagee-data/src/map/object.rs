//! What a level designer places freely on a map, and the custom properties of everything in one.

use super::TileRef;
use crate::{Color, Object};
use glam::{Affine2, Vec2};
use std::collections::BTreeMap;

/// Custom properties, by name.
pub type Properties = BTreeMap<String, Property>;

/// The value of a custom property.
#[derive(Clone, Debug, PartialEq)]
pub enum Property {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i32),
    /// Any number.
    Float(f32),
    /// Text.
    Text(String),
    /// A colour.
    Color(Color),
    /// A path, relative to the file that holds the property.
    File(String),
    /// The `id` of one of the map's objects, or 0.
    Object(u32),
    /// Several values.
    List(Vec<Property>),
    /// The name of a class, and the members that are set.
    Class(String, Properties),
}

/// An object's shape, in its own pixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Figure {
    /// The origin.
    #[default]
    Point,
    /// From the origin to this corner.
    Rectangle(Vec2),
    /// Within such a rectangle.
    Ellipse(Vec2),
    /// Such a rectangle, with its shorter sides fully rounded.
    Capsule(Vec2),
    /// A closed line.
    Polygon(Vec<Vec2>),
    /// An open line.
    Polyline(Vec<Vec2>),
    /// Text in such a rectangle. It is not drawn.
    Text(String, Vec2),
    /// A tile. This is the only figure that is drawn.
    Tile {
        /// Which.
        tile: TileRef,
        /// Its top left corner.
        corner: Vec2,
        /// The size that it is drawn at.
        size: Vec2,
    },
}

/// A spawn point, a trigger, a collision shape or a tile that is off the grid.
#[derive(Clone, Debug)]
pub struct MapObject {
    /// Its number in the map.
    pub id: u32,
    /// Its name, or nothing.
    pub name: String,
    /// Its class in Tiled, or nothing.
    pub class: String,
    /// Its shape.
    pub figure: Figure,
    /// Places the figure: its position and rotation, its layer's offset, and the slant of an isometric map.
    pub map_from_figure: Affine2,
    /// Whether a tile is drawn.
    pub visible: bool,
    /// Multiplies a tile's alpha.
    pub opacity: f32,
    /// Its custom properties, with its template's.
    pub properties: Properties,
    /// Those of its properties that are an object's keys.
    pub keys: Option<Box<Object>>,
}

impl MapObject {
    /// `figure`, with its origin at `position`.
    pub fn new(figure: Figure, position: Vec2) -> Self {
        let (id, name, class, properties, keys) = Default::default();
        let map_from_figure = Affine2::from_translation(position);
        Self { id, name, class, figure, map_from_figure, visible: true, opacity: 1.0, properties, keys }
    }

    /// Its origin, in the map's pixels.
    pub fn position(&self) -> Vec2 {
        self.map_from_figure.translation
    }
}
