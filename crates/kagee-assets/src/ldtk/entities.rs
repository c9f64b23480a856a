//! Entities, as objects. One that shows a tile is a tile object.

use super::Decoder;
use super::fields::decode_fields;
use super::schema::{Entity, TileRectangle};
use crate::Error;
use crate::map::context::format_label;
use crate::map::document::{ObjectData, TileFigure};
use glam::Vec2;
use kagee_data::map::{Figure, MapObject, Property};

impl Decoder<'_> {
    /// `layer_origin` is the position of the entity's layer in the map's pixels.
    pub fn decode_entity(&mut self, entity: Entity, layer_origin: Vec2) -> Result<ObjectData, Error> {
        let get_label = || format_label("entity", &entity.identifier);
        let definition = *self.entity_definitions.get(&entity.def_uid.0).ok_or_else(|| {
            let message = format!("{}: `defUid` {} is not defined", get_label(), entity.def_uid.0);
            self.context.create_error(format!("{message}; {}", super::ADVICE))
        })?;
        let size =
            Vec2::new(entity.width.unwrap_or(definition.width), entity.height.unwrap_or(definition.height));
        let (pivot, position) = (Vec2::from(entity.pivot), layer_origin + Vec2::from(entity.px));
        let render_mode = definition.tile_render_mode.as_deref().unwrap_or("FitInside");
        let tile = match &entity.tile {
            Some(rectangle) => self.decode_entity_tile(rectangle, render_mode, size, pivot, &get_label())?,
            None => None,
        };
        let id = self.allocate_object_id()?;
        let convert_pair =
            |pair: Vec2| Property::List(vec![Property::Float(pair.x), Property::Float(pair.y)]);
        let mut properties = decode_fields(self.context, entity.field_instances)?;
        properties.insert("__size".to_owned(), convert_pair(size));
        properties.insert("__position".to_owned(), convert_pair(position));
        properties.insert(
            "__tags".to_owned(),
            Property::List(entity.tags.into_iter().map(Property::Text).collect()),
        );
        if let Some(iid) = entity.iid {
            properties.insert("__iid".to_owned(), Property::Text(iid.clone()));
            self.entity_ids.insert(iid, id);
        }
        // The origin of a shape is its top left corner, and that of a tile object is its pivot.
        let corner = position - pivot * size;
        let object = match definition.render_mode.as_deref() {
            _ if tile.is_some() => MapObject::new(Figure::Point, position),
            Some("Ellipse") => MapObject::new(Figure::Ellipse(size), corner),
            _ => MapObject::new(Figure::Rectangle(size), corner),
        };
        let opacity = definition.tile_opacity.unwrap_or(1.0).clamp(0.0, 1.0);
        let (name, class) = (entity.identifier.clone(), entity.identifier);
        Ok(ObjectData { object: MapObject { id, name, class, opacity, properties, ..object }, tile })
    }

    /// Fits the tile to an entity of `size` pixels as `render_mode` says, keeping `pivot` in place.
    fn decode_entity_tile(
        &mut self,
        rectangle: &TileRectangle,
        render_mode: &str,
        size: Vec2,
        pivot: Vec2,
        label: &str,
    ) -> Result<Option<TileFigure>, Error> {
        let members = [rectangle.x, rectangle.y, rectangle.w, rectangle.h].map(Option::unwrap_or_default);
        let [x, y, width, height] = rectangle.src_rect.unwrap_or(members);
        let tile_size = Vec2::new(width, height);
        let image = self.tilesets.find_image(rectangle.tileset_uid.0)?;
        let Some(image) = image.filter(|_| tile_size.min(size).min_element() > 0.0) else { return Ok(None) };
        let ratio = size / tile_size;
        // The size of the part of the tile that shows, and the size that it is drawn at.
        let (crop_size, drawn_size) = match render_mode {
            "FitInside" => (tile_size, tile_size * ratio.min_element()),
            "Cover" => (size / ratio.max_element(), size),
            "FullSizeCropped" | "Crop" => (tile_size.min(size), tile_size.min(size)),
            "FullSizeUncropped" => (tile_size, tile_size),
            "Repeat" if ratio.max_element() <= 1.0 => (size, size),
            _ => {
                if render_mode != "Stretch" && size != tile_size {
                    self.context.add_notice(format!(
                        "{label}: its tile is stretched, not drawn as {render_mode:.40}"
                    ));
                }
                (tile_size, size)
            }
        };
        let crop_pivot = if render_mode == "Repeat" { Vec2::ZERO } else { pivot };
        let crop_corner = Vec2::new(x, y) + (tile_size - crop_size) * crop_pivot;
        let crop = [crop_corner.round().as_ivec2(), crop_size.round().max(Vec2::ONE).as_ivec2()];
        Ok(Some(TileFigure {
            tile: self.tilesets.add_image_tile(image, crop, false)?,
            size: drawn_size,
            anchor: pivot,
        }))
    }
}
