//! Objects, collision shapes and templates.

use super::properties::decode_properties;
use super::tree::Node;
use super::{Decoder, MapScope, decode_class, decode_opacity};
use crate::Error;
use crate::map::document::{GidTable, ObjectData, TileFigure, TileId};
use crate::map::keys::estimate_size;
use glam::{Affine2, Mat2, Vec2};
use kagee_data::map::{Figure, Grid, Layout, MapObject, Properties};
use std::rc::Rc;

/// An object in its file's coordinates, merged with its template.
#[derive(Clone)]
pub(super) struct ObjectFields {
    id: u32,
    name: String,
    class: String,
    position: Vec2,
    size: Vec2,
    degrees: f32,
    is_visible: bool,
    opacity: f32,
    /// Its size is replaced by `size`.
    figure: Figure,
    tile: Option<TileId>,
    properties: Properties,
}

impl Default for ObjectFields {
    fn default() -> Self {
        let (id, name, class, position, size, degrees, tile, properties) = Default::default();
        let figure = Figure::Rectangle(Vec2::ZERO);
        Self {
            id,
            name,
            class,
            position,
            size,
            degrees,
            is_visible: true,
            opacity: 1.0,
            figure,
            tile,
            properties,
        }
    }
}

impl ObjectFields {
    /// Overrides the fields that `node` sets.
    fn apply_node(mut self, node: Node, gid_table: &GidTable) -> Result<Self, Error> {
        self.id = node.get_integer("id")?.unwrap_or(0);
        self.name = node.get_text("name")?.map_or(self.name, str::to_owned);
        self.class = decode_class(node)?.map_or(self.class, str::to_owned);
        self.position = node.get_vector(["x", "y"], Vec2::ZERO)?;
        self.size = node.get_vector(["width", "height"], self.size)?;
        self.degrees = node.get_float("rotation")?.unwrap_or(self.degrees);
        self.is_visible = node.get_bool("visible")?.unwrap_or(self.is_visible);
        self.opacity = decode_opacity(node)?.unwrap_or(self.opacity);
        self.figure = decode_figure(node)?.unwrap_or(self.figure);
        self.tile = node.get_integer("gid")?.and_then(|gid| gid_table.resolve_gid(gid)).or(self.tile);
        self.properties.append(&mut decode_properties(node)?);
        Ok(self)
    }

    /// The approximate heap size in bytes of a copy.
    fn estimate_size(&self) -> usize {
        let figure_size = match &self.figure {
            Figure::Polygon(points) | Figure::Polyline(points) => size_of_val(&points[..]),
            Figure::Text(text, _) => text.len(),
            _ => 0,
        };
        figure_size + self.name.len() + self.class.len() + estimate_size(&self.properties)
    }

    /// The object without its tile.
    pub fn into_object(mut self) -> MapObject {
        if let Figure::Rectangle(size)
        | Figure::Ellipse(size)
        | Figure::Capsule(size)
        | Figure::Text(_, size) = &mut self.figure
        {
            *size = self.size;
        }
        MapObject {
            id: self.id,
            name: self.name,
            class: self.class,
            figure: self.figure,
            map_from_figure: Affine2::from_angle_translation(self.degrees.to_radians(), self.position),
            visible: self.is_visible,
            opacity: self.opacity,
            properties: self.properties,
            keys: None,
        }
    }
}

impl Decoder<'_> {
    /// The objects of `layer` in drawing order, in the map's pixels.
    pub fn decode_objects(
        &mut self,
        layer: Node,
        offset: Vec2,
        scope: MapScope,
    ) -> Result<Vec<ObjectData>, Error> {
        let gid_table = std::mem::take(&mut self.document.gid_tables[scope.gid_table_index]);
        let objects = layer.get_items("objects")?.map(|node| self.decode_object(node, &gid_table));
        let mut objects = objects.collect::<Result<Vec<_>, _>>()?;
        self.document.gid_tables[scope.gid_table_index] = gid_table;
        if layer.get_enum("draworder", &[("topdown", true), ("index", false)])?.unwrap_or(true) {
            objects.sort_by(|a, b| a.position.y.total_cmp(&b.position.y));
        }
        let map_from_file = Affine2::from_translation(offset) * get_projection(scope.grid);
        let is_isometric = matches!(scope.grid.layout, Layout::Isometric { .. });
        let default_anchor = Vec2::new(if is_isometric { 0.5 } else { 0.0 }, 1.0);
        let project_object = |fields: ObjectFields| {
            let tile = fields.tile.map(|tile| TileFigure {
                tile,
                size: fields.size,
                anchor: self.document.tilesets[tile.tileset].object_anchor.unwrap_or(default_anchor),
            });
            let mut object = fields.into_object();
            object.map_from_figure.translation = map_from_file.transform_point2(object.position());
            // Shapes are projected onto the ground plane. Tiles and text stay upright.
            if tile.is_none() && !matches!(object.figure, Figure::Text(..)) {
                object.map_from_figure.matrix2 *= map_from_file.matrix2;
            }
            ObjectData { object, tile }
        };
        Ok(objects.into_iter().map(project_object).collect())
    }

    /// Its template must have been loaded by [`Self::load_templates`].
    pub fn decode_object(&mut self, node: Node, gid_table: &GidTable) -> Result<ObjectFields, Error> {
        let template = node.get_path("template")?.and_then(|path| self.templates.get(&path));
        template.map(|template| ObjectFields::clone(template)).unwrap_or_default().apply_node(node, gid_table)
    }

    /// Loads the templates of the objects under `node`, and counts each use against the memory limit before any
    /// is copied. A missing template is an error if its object is visible, because it may be a tile.
    pub fn load_templates(&mut self, node: Node, is_parent_visible: bool) -> Result<(), Error> {
        let is_visible = is_parent_visible && node.get_bool("visible")? != Some(false);
        if let Some(path) = node.get_path("template")? {
            match self.load_template(path) {
                Ok(template) => self.context.reserve_bytes(template.estimate_size())?,
                Err(error @ Error::Missing { .. }) if !is_visible => self.context.add_notice(error),
                Err(error) => return Err(error),
            }
        }
        let mut children = node.get_items("layers")?.chain(node.get_items("objects")?);
        children.try_for_each(|child| self.load_templates(child, is_visible))
    }

    fn load_template(&mut self, path: String) -> Result<Rc<ObjectFields>, Error> {
        if let Some(template) = self.templates.get(&path) {
            return Ok(template.clone());
        }
        let bytes = self.context.read_file(&path)?;
        let template = self.decode_external_file(&path, &bytes, "template", |decoder, root| {
            let object =
                root.get_object("object")?.ok_or_else(|| root.create_member_error("object", "an object"))?;
            if object.get_member("template").is_some() {
                return Err(object.create_error("a template cannot use a template"));
            }
            let tileset = root.get_object("tileset")?.map(|node| decoder.add_tileset_reference(node));
            ObjectFields::default().apply_node(object, &GidTable(Vec::from_iter(tileset.transpose()?)))
        })?;
        Ok(self.templates.entry(path).or_insert(Rc::new(template)).clone())
    }
}

/// The transform from object coordinates, which Tiled measures along the grid's axes, to pixels.
fn get_projection(Grid { cell, layout }: Grid) -> Affine2 {
    match layout {
        Layout::Isometric { apex } => {
            let x_scale = cell.x / cell.y / 2.0;
            Affine2::from_cols(Vec2::new(x_scale, 0.5), Vec2::new(-x_scale, 0.5), Vec2::X * apex)
        }
        Layout::Rectangular { skew, .. } => {
            Affine2::from_mat2(Mat2::from_cols_array(&[1.0, skew.y / cell.x, skew.x / cell.y, 1.0]))
        }
        Layout::Staggered { .. } => Affine2::IDENTITY,
    }
}

/// The figure that `object` sets, with a size of zero.
fn decode_figure(object: Node) -> Result<Option<Figure>, Error> {
    let has_flag = |key| object.get_bool(key).map(Option::unwrap_or_default);
    Ok(Some(if has_flag("ellipse")? {
        Figure::Ellipse(Vec2::ZERO)
    } else if has_flag("capsule")? {
        Figure::Capsule(Vec2::ZERO)
    } else if has_flag("point")? {
        Figure::Point
    } else if let Some(points) = decode_points(object, "polygon")? {
        Figure::Polygon(points)
    } else if let Some(points) = decode_points(object, "polyline")? {
        Figure::Polyline(points)
    } else if let Some(text) = object.get_object("text")? {
        Figure::Text(text.get_text("text")?.unwrap_or_default().to_owned(), Vec2::ZERO)
    } else {
        return Ok(None);
    }))
}

/// An empty list gives one point at the origin.
fn decode_points(object: Node, key: &str) -> Result<Option<Vec<Vec2>>, Error> {
    let Some(element) = object.get_member(key) else { return Ok(None) };
    let points: Vec<_> = if object.is_json() {
        object
            .get_items(key)?
            .map(|point| point.get_vector(["x", "y"], Vec2::ZERO))
            .collect::<Result<_, _>>()?
    } else {
        let parse_point = |pair: &str| {
            let (x, y) = pair.split_once(',')?;
            Some(Vec2::new(x.parse().ok()?, y.parse().ok()?))
        };
        let points = object.get_object(key)?.unwrap_or(element).get_text("points")?;
        let points = points.and_then(|text| text.split_whitespace().map(parse_point).collect());
        points.ok_or_else(|| element.create_member_error("points", "pairs such as \"0,0 8,4\""))?
    };
    Ok(Some(if points.is_empty() { vec![Vec2::ZERO] } else { points }))
}
