//! A level's own data, and the assembly of all levels into a [`Document`].

use super::fields::{decode_fields, resolve_references};
use super::schema::Level;
use super::tilesets::create_tile_object;
use super::{Decoder, resolve_path};
use crate::Error;
use crate::map::document::{ContentData, Document, ImageSource, LayerData, ObjectData, create_empty_layer};
use glam::{IVec2, UVec2, Vec2};
use kagee_data::map::{Figure, Grid, Layer, MapObject, Property};

impl Decoder<'_> {
    /// `origin` is the position of the level's top left corner in pixels.
    pub fn add_level(&mut self, level: Level, origin: IVec2) -> Result<(), Error> {
        let (position, size) = (origin.as_vec2(), UVec2::new(level.px_wid.0, level.px_hei.0).as_vec2());
        self.document.extend_bounds([position, position + size]);
        self.add_background(&level, position, size)?;
        let Some(instances) = level.layer_instances else {
            let message =
                format!("level {:?} has neither `layerInstances` nor `externalRelPath`", level.identifier);
            return Err(self.context.create_error(format!("{message}; {}", super::ADVICE)));
        };
        for (z_index, instance) in instances.into_iter().rev().enumerate() {
            self.add_layer_instance(instance, z_index, origin, &level.identifier)?;
        }
        let mut properties = decode_fields(self.context, level.field_instances)?;
        properties.extend(level.iid.map(|iid| ("__iid".to_owned(), Property::Text(iid))));
        let object = MapObject {
            id: self.allocate_object_id()?,
            name: level.identifier,
            class: "Level".to_owned(),
            properties,
            ..MapObject::new(Figure::Rectangle(size), position)
        };
        self.level_objects.push(ObjectData { object, tile: None });
        Ok(())
    }

    fn add_background(&mut self, level: &Level, position: Vec2, size: Vec2) -> Result<(), Error> {
        if let Some(color) = level.background_color {
            let tile =
                self.tilesets.add_image_tile(ImageSource::Solid(color.0).into(), [IVec2::ZERO; 2], false)?;
            self.backgrounds.push(create_tile_object(tile, position, size));
        }
        let (Some(relative_path), Some(layout)) = (&level.bg_rel_path, &level.background_position) else {
            return Ok(());
        };
        let image = ImageSource::File(resolve_path(self.context, relative_path)?.into());
        let [x, y, width, height] = layout.crop_rect;
        let (crop_corner, crop_size) = (Vec2::new(x, y), Vec2::new(width, height));
        let rectangle = [crop_corner.round().as_ivec2(), crop_size.round().as_ivec2()];
        // LDtk opens a level whose background image is missing, and such images are often only sketches.
        let tile = self.tilesets.add_image_tile(image.into(), rectangle, true)?;
        let size = (crop_size * Vec2::from(layout.scale)).round();
        self.backgrounds.push(create_tile_object(tile, position + Vec2::from(layout.top_left_px), size));
        Ok(())
    }

    /// The map's cell size is that of the lowest layer with tiles, or else `default_grid_size`.
    pub fn into_document(self, default_grid_size: f32) -> Document {
        let with_tiles = self.layers.values().find(|layer| layer.has_tiles());
        let main_layer = with_tiles.or_else(|| self.layers.values().next());
        let grid = main_layer.map_or(Grid::rectangular([default_grid_size; 2]), |layer| layer.grid);
        let mut document = Document { grid, ..self.document };
        let create_object_layer = |name, objects| LayerData {
            layer: Layer { is_flat: true, ..create_empty_layer(name) },
            content: ContentData::Objects(objects),
        };
        document.layers.push(create_object_layer("Level backgrounds", self.backgrounds));
        for layer in self.layers.into_values() {
            document.layers.extend(layer.into_layers(grid));
        }
        document.layers.push(create_object_layer("Level bounds", self.level_objects));
        for data in &mut document.layers {
            let ContentData::Objects(objects) = &mut data.content else { continue };
            for property in objects.iter_mut().flat_map(|data| data.object.properties.values_mut()) {
                resolve_references(property, &self.entity_ids);
            }
        }
        if self.is_single_level
            && let Some([_, size]) = document.bounds
            && let Some(ContentData::Objects(levels)) = document.layers.last().map(|data| &data.content)
        {
            document.size = Some((size / grid.cell).ceil().as_uvec2());
            document.parallax_origin = size / 2.0;
            document.properties = levels[0].object.properties.clone();
        }
        self.tilesets.move_into(&mut document);
        document
    }
}
