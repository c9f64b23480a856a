//! Tilesets, which are added as levels use them: sheets, IntGrid values, and rectangles of images.

use super::fields::convert_value;
use super::resolve_path;
use super::schema::{LayerDefinition, TilesetDefinition};
use crate::Error;
use crate::map::context::{Context, ELEMENT_BYTES, MAX_TILESETS, format_label};
use crate::map::document::{
    Document, GID_MASK, GidTable, ImageKey, ImageSource, ObjectData, Sheet, TileData, TileFigure, TileId,
    TilesetData,
};
use crate::map::keys::estimate_size;
use glam::{IVec2, UVec2, Vec2};
use kagee_data::Color;
use kagee_data::map::{Figure, MapObject, Properties, Property, Tileset};
use std::collections::{BTreeMap, HashMap};

/// The GIDs of one tileset.
#[derive(Clone, Copy)]
pub(super) struct GidRange {
    pub tileset: usize,
    pub first_gid: u32,
    pub id_count: u32,
}

#[derive(Clone, Copy)]
pub(super) struct SheetLayout {
    pub gids: GidRange,
    pub tile_size: u32,
    padding: u32,
    stride: u32,
    tile_counts: UVec2,
}

impl SheetLayout {
    /// The ID of the tile whose top left corner is at `pixel` in the sheet.
    pub fn find_tile_id(&self, pixel: UVec2) -> Option<u32> {
        let offset = pixel.checked_sub(UVec2::splat(self.padding))?;
        let position = offset / self.stride;
        let is_valid = position * self.stride == offset && position.cmplt(self.tile_counts).all();
        is_valid.then(|| position.y * self.tile_counts.x + position.x)
    }
}

pub(super) struct Tilesets<'a> {
    context: &'a Context<'a>,
    definitions: HashMap<i32, &'a TilesetDefinition>,
    tilesets: Vec<TilesetData>,
    gid_table: GidTable,
    gid_count: u32,
    /// By tileset UID. `None` for a tileset with no image.
    sheets: HashMap<i32, Option<SheetLayout>>,
    /// By layer UID.
    int_grids: HashMap<i32, GidRange>,
    /// The tilesets that hold rectangles of images: the required one, then the optional one.
    collections: [Option<usize>; 2],
    image_tiles: BTreeMap<(ImageKey, [[i32; 2]; 2], bool), TileId>,
}

impl<'a> Tilesets<'a> {
    pub fn new(context: &'a Context<'a>, definitions: &'a [TilesetDefinition]) -> Self {
        let definitions = definitions.iter().map(|definition| (definition.uid.0, definition)).collect();
        let (tilesets, gid_table, gid_count, sheets, int_grids, collections, image_tiles) =
            Default::default();
        Self {
            context,
            definitions,
            tilesets,
            gid_table,
            gid_count,
            sheets,
            int_grids,
            collections,
            image_tiles,
        }
    }

    pub fn move_into(self, document: &mut Document) {
        document.listed_tilesets = (0..self.tilesets.len()).collect();
        (document.tilesets, document.gid_tables) = (self.tilesets, vec![self.gid_table]);
    }

    /// Adds a tileset whose tile IDs are less than `id_count`.
    fn add_tileset(&mut self, name: &str, data: TilesetData, id_count: u64) -> Result<GidRange, Error> {
        if self.tilesets.len() == MAX_TILESETS || id_count >= u64::from(GID_MASK - self.gid_count) {
            let label = format_label("tileset", name);
            let message =
                format!("with {label} it has more than {MAX_TILESETS} tilesets or {GID_MASK} tile IDs");
            return Err(self.context.create_error(format!("{message}; use fewer")));
        }
        let gids = GidRange {
            tileset: self.tilesets.len(),
            first_gid: self.gid_count + 1,
            id_count: id_count as u32,
        };
        self.gid_count += gids.id_count;
        self.gid_table.0.extend((id_count > 0).then_some((gids.first_gid, gids.tileset)));
        self.tilesets
            .push(TilesetData { tileset: Tileset { name: name.to_owned(), ..data.tileset }, ..data });
        Ok(gids)
    }

    /// The sheet of the tileset `uid`, or `None` if it has no image.
    pub fn find_sheet(&mut self, uid: i32) -> Result<Option<SheetLayout>, Error> {
        if let Some(&layout) = self.sheets.get(&uid) {
            return Ok(layout);
        }
        let layout = match self.definitions.get(&uid).copied() {
            Some(definition @ TilesetDefinition { rel_path: Some(path), .. }) => {
                Some(self.add_sheet(definition, path)?)
            }
            Some(definition) => {
                let label = format_label("tileset", &definition.identifier);
                self.context.add_notice(format!("{label} has no image file, so its tiles are not drawn"));
                None
            }
            None => {
                self.context
                    .add_notice(format!("tileset UID {uid} is not defined, so its tiles are not drawn"));
                None
            }
        };
        self.sheets.insert(uid, layout);
        Ok(layout)
    }

    pub fn find_image(&mut self, uid: i32) -> Result<Option<ImageKey>, Error> {
        let layout = self.find_sheet(uid)?;
        Ok(layout.and_then(|layout| Some(self.tilesets[layout.gids.tileset].sheet.as_ref()?.image.clone())))
    }

    fn add_sheet(
        &mut self,
        definition: &TilesetDefinition,
        relative_path: &str,
    ) -> Result<SheetLayout, Error> {
        let (tile_size, padding, spacing) =
            (definition.tile_grid_size.0, definition.padding.0, definition.spacing.0);
        let image_size = UVec2::new(definition.px_wid.0, definition.px_hei.0);
        let limit = crate::MAX_IMAGE_SIDE;
        if tile_size == 0 || tile_size.max(padding).max(spacing).max(image_size.max_element()) > limit {
            let label = format_label("tileset", &definition.identifier);
            let message =
                format!("{label}: `tileGridSize` must be at least 1, and every size at most {limit}");
            return Err(self.context.create_error(format!("{message}; {}", super::ADVICE)));
        }
        // LDtk counts a partial tile at the right or bottom edge, so the image is padded to hold it.
        let stride = tile_size + spacing;
        let tile_counts = image_size.map(|side| side.saturating_sub(2 * padding).div_ceil(stride).max(1));
        let min_size = tile_counts * stride - spacing + padding;
        let source = ImageSource::File(resolve_path(self.context, relative_path)?.into());
        let image = ImageKey { min_size: min_size.into(), ..source.into() };
        let tile_size_2d = UVec2::splat(tile_size);
        let sheet = Sheet {
            image,
            tile_size: tile_size_2d,
            margin: padding,
            spacing,
            tile_counts: Some(tile_counts),
        };
        let data = TilesetData {
            sheet: Some(sheet),
            tiles: self.decode_tiles(definition)?,
            ..TilesetData::default()
        };
        let gids = self.add_tileset(&definition.identifier, data, tile_counts.element_product().into())?;
        Ok(SheetLayout { gids, tile_size, padding, stride, tile_counts })
    }

    /// Each enum tag is a property that is `true`, and the first is the tile's class. Custom data is the property
    /// `data`, and if it is a JSON object its members are properties too.
    fn decode_tiles(&self, definition: &TilesetDefinition) -> Result<Vec<TileData>, Error> {
        let mut tiles = BTreeMap::<u32, TileData>::new();
        for tag in &definition.enum_tags {
            let name = &tag.enum_value_id;
            self.context.reserve_bytes(tag.tile_ids.len().saturating_mul(ELEMENT_BYTES + 2 * name.len()))?;
            for id in &tag.tile_ids {
                let tile = tiles
                    .entry(id.0)
                    .or_insert_with(|| TileData { class: name.clone(), ..TileData::default() });
                tile.properties.insert(name.clone(), Property::Bool(true));
            }
        }
        for entry in &definition.custom_data {
            let properties = &mut tiles.entry(entry.tile_id.0).or_default().properties;
            properties.insert("data".to_owned(), Property::Text(entry.data.clone()));
            let json = serde_json::from_str(&entry.data).ok();
            if let Some(Property::Class(_, mut members)) = json.and_then(|json| convert_value("", json)) {
                self.context.reserve_bytes(estimate_size(&members))?;
                properties.append(&mut members);
            }
        }
        Ok(tiles.into_iter().map(|(id, tile)| TileData { id, ..tile }).collect())
    }

    /// A tileset with one solid tile for each value of an IntGrid layer. A tile's ID is its value.
    pub fn find_int_grid(&mut self, definition: &LayerDefinition, name: &str) -> Result<GidRange, Error> {
        if let Some(&gids) = self.int_grids.get(&definition.uid.0) {
            return Ok(gids);
        }
        self.context.reserve_bytes(definition.int_grid_values.len() * ELEMENT_BYTES)?;
        let tiles =
            Vec::from_iter(definition.int_grid_values.iter().zip(1..).map(|(value, ordinal)| TileData {
                id: value.value.map_or(ordinal, |value| value.0),
                class: value.identifier.clone().unwrap_or_default(),
                image: Some(ImageSource::Solid(value.color.0).into()),
                properties: Properties::from([(
                    "__color".to_owned(),
                    Property::Color(Color::srgba(value.color.0)),
                )]),
                ..TileData::default()
            }));
        let id_count = tiles.iter().map(|tile| u64::from(tile.id) + 1).max().unwrap_or(0);
        let tileset = Tileset { fills_cell: true, ..Tileset::default() };
        let gids =
            self.add_tileset(name, TilesetData { tileset, tiles, ..TilesetData::default() }, id_count)?;
        self.int_grids.insert(definition.uid.0, gids);
        Ok(gids)
    }

    /// A tile that shows `rectangle` (corner and size) of `image`. If `is_optional`, a missing file is a notice.
    pub fn add_image_tile(
        &mut self,
        image: ImageKey,
        rectangle: [IVec2; 2],
        is_optional: bool,
    ) -> Result<TileId, Error> {
        let key = (image, rectangle.map(Into::into), is_optional);
        if let Some(&tile) = self.image_tiles.get(&key) {
            return Ok(tile);
        }
        let tileset = match self.collections[usize::from(is_optional)] {
            Some(tileset) => tileset,
            None => {
                let name = if is_optional { "Background images" } else { "Entities and background colours" };
                self.add_tileset(name, TilesetData { is_optional, ..TilesetData::default() }, 0)?.tileset
            }
        };
        self.collections[usize::from(is_optional)] = Some(tileset);
        let tiles = &mut self.tilesets[tileset].tiles;
        let tile = TileId { tileset, id: tiles.len() as u32, flags: 0 };
        tiles.push(TileData { id: tile.id, image: Some(key.0.clone()), rectangle, ..TileData::default() });
        self.image_tiles.insert(key, tile);
        Ok(tile)
    }
}

/// An unnamed tile object whose top left corner is at `position`.
pub(super) fn create_tile_object(tile: TileId, position: Vec2, size: Vec2) -> ObjectData {
    let figure = TileFigure { tile, size, anchor: Vec2::ZERO };
    ObjectData { object: MapObject::new(Figure::Point, position), tile: Some(figure) }
}
