//! Layer instances, merged across levels.
//!
//! LDtk stacks tiles in one cell and places some off the grid, whereas a map's layer has one tile in each cell. So
//! an LDtk layer becomes several: its IntGrid values, a few planes of cells, and objects for the remaining tiles.

use super::Decoder;
use super::schema::{LayerDefinition, LayerInstance, LayerType};
use super::tilesets::{Tilesets, create_tile_object};
use crate::Error;
use crate::map::cells::{Chunk, ChunkData, EncodedCells};
use crate::map::context::{Context, ELEMENT_BYTES, format_label};
use crate::map::document::{ContentData, LayerData, ObjectData, TileId, create_empty_layer};
use glam::{IVec2, UVec2, Vec2};
use kagee_data::Color;
use kagee_data::map::{Cells, Grid, Layer, MAX_LAYERS};
use std::collections::{HashMap, HashSet};

/// The most tiles that are stacked in one cell before the rest become objects.
const MAX_PLANES: usize = 4;
const BLOCK_SIDE: i32 = 16;
const MAX_GRID_SIZE: u32 = 16_384;

/// Instances with equal keys share their layers. Keys sort in drawing order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LayerKey {
    z_index: usize,
    definition_uid: i32,
    is_hidden: bool,
    /// The layer's offset, plus the level's misalignment with the grid.
    offset: [i32; 2],
    grid_size: u32,
    opacity_bits: u32,
}

/// Sparse GIDs, in blocks of 16 × 16.
#[derive(Default)]
struct Plane(HashMap<IVec2, Vec<u32>>);

impl Plane {
    fn get_gid_mut(&mut self, context: &Context, cell: IVec2) -> Result<&mut u32, Error> {
        let side = IVec2::splat(BLOCK_SIDE);
        let (block, position) = (cell.div_euclid(side), cell.rem_euclid(side));
        let gids = self.0.entry(block).or_default();
        if gids.is_empty() {
            context.reserve_blocks(1)?;
            gids.resize(side.element_product() as usize, 0);
        }
        Ok(&mut gids[(position.y * BLOCK_SIDE + position.x) as usize])
    }

    fn into_content(self) -> ContentData {
        let create_chunk = |(block, gids): (IVec2, Vec<u32>)| Chunk {
            origin: block * BLOCK_SIDE,
            size: IVec2::splat(BLOCK_SIDE),
            data: ChunkData::Gids(gids.into()),
        };
        let mut chunks = Vec::from_iter(self.0.into_iter().map(create_chunk));
        chunks.sort_by_key(|chunk| (chunk.origin.y, chunk.origin.x));
        ContentData::Tiles(EncodedCells { chunks, ..EncodedCells::default() }, 0)
    }
}

pub(super) struct MergedLayer {
    pub grid: Grid,
    /// The attributes that its layers share.
    template: Layer,
    layer_type: LayerType,
    /// An IntGrid layer shows its values as colours only if it has no tileset.
    has_tileset: bool,
    int_grid: Plane,
    planes: Vec<Plane>,
    /// Entities, or tiles that are in no plane.
    objects: Vec<ObjectData>,
    /// The cells that `objects` overlap. A later tile there must be an object too, to be drawn over them.
    covered_cells: HashSet<IVec2>,
}

/// Where one instance is in its [`MergedLayer`].
struct Placement {
    /// The cell that the instance's cell (0, 0) becomes.
    first_cell: IVec2,
    /// The instance's top left corner in the map's pixels.
    origin: Vec2,
    /// The level's and the layer's names, for messages.
    label: String,
}

impl Decoder<'_> {
    pub fn add_layer_instance(
        &mut self,
        mut instance: LayerInstance,
        z_index: usize,
        level_origin: IVec2,
        level_name: &str,
    ) -> Result<(), Error> {
        let context = self.context;
        let label =
            format!("{}, {}", format_label("level", level_name), format_label("layer", &instance.identifier));
        let (definition_uid, grid_size) = (instance.layer_def_uid.0, instance.grid_size.0);
        let definition = *(self.layer_definitions.get(&definition_uid)).ok_or_else(|| {
            create_layer_error(context, &label, format!("`layerDefUid` {definition_uid} is not defined"))
        })?;
        if !(1..=MAX_GRID_SIZE).contains(&grid_size) {
            let message = format!("`__gridSize` must be from 1 to {MAX_GRID_SIZE}, got {grid_size}");
            return Err(create_layer_error(context, &label, message));
        }
        let cell_size = IVec2::splat(grid_size as i32);
        let layer_offset = IVec2::new(instance.offset_x.0, instance.offset_y.0);
        let origin = level_origin.as_vec2() + layer_offset.as_vec2();
        let placement = Placement { first_cell: level_origin.div_euclid(cell_size), origin, label };
        let key = LayerKey {
            z_index,
            definition_uid,
            is_hidden: instance.visible == Some(false),
            offset: level_origin.rem_euclid(cell_size).saturating_add(layer_offset).into(),
            grid_size,
            opacity_bits: instance.opacity.to_bits(),
        };
        let entities = std::mem::take(&mut instance.entity_instances).into_iter();
        let entities =
            entities.map(|entity| self.decode_entity(entity, origin)).collect::<Result<Vec<_>, _>>()?;
        if self.layers.len() == MAX_LAYERS {
            return Err(context.create_error(format!("it has more than {MAX_LAYERS} layers; read one level")));
        }
        let layer = self.layers.entry(key).or_insert_with_key(|key| {
            let parallax = decode_parallax(context, definition, &instance.identifier, self.is_single_level);
            MergedLayer::new(key, &instance, parallax)
        });
        layer.objects.extend(entities);
        if instance.layer_type == LayerType::IntGrid {
            layer.add_int_grid(context, &mut self.tilesets, definition, &instance, &placement)?;
        }
        layer.add_tiles(context, &mut self.tilesets, definition, &instance, &placement)
    }
}

fn create_layer_error(context: &Context, label: &str, message: String) -> Error {
    context.create_error(format!("{label}: {message}; {}", super::ADVICE))
}

fn decode_parallax(
    context: &Context,
    definition: &LayerDefinition,
    name: &str,
    is_single_level: bool,
) -> Vec2 {
    let factor = Vec2::new(definition.parallax_factor_x, definition.parallax_factor_y);
    let label = format_label("layer", name);
    if factor != Vec2::ZERO && !is_single_level {
        // Parallax is relative to the centre of each level, and a map has one origin.
        context.add_notice(format!("{label}: its parallax applies only when one level is read"));
        return Vec2::ONE;
    }
    if factor != Vec2::ZERO && definition.parallax_scaling {
        context.add_notice(format!("{label}: its parallax scrolls it, but does not scale it"));
    }
    1.0 - factor
}

impl Placement {
    /// The merged layer's cell for the instance's `cell`.
    fn convert_cell(&self, context: &Context, cell: IVec2) -> Result<IVec2, Error> {
        let (cell, limit) = (self.first_cell.saturating_add(cell), IVec2::splat(Cells::REACH));
        if cell.clamp(-limit, limit) != cell {
            let message = format!("its cells must lie within {} of 0, got {cell}", Cells::REACH);
            return Err(create_layer_error(context, &self.label, message));
        }
        Ok(cell)
    }
}

impl MergedLayer {
    fn new(key: &LayerKey, instance: &LayerInstance, parallax: Vec2) -> Self {
        let template = Layer {
            visible: !key.is_hidden,
            offset: IVec2::from(key.offset).as_vec2(),
            parallax,
            tint: Color::WHITE.with_alpha(instance.opacity.clamp(0.0, 1.0)),
            is_flat: instance.layer_type != LayerType::Entities,
            ..create_empty_layer(&instance.identifier)
        };
        let (has_tileset, int_grid, planes, objects, covered_cells) = Default::default();
        let (grid, layer_type) = (Grid::rectangular([key.grid_size as f32; 2]), instance.layer_type);
        Self { grid, template, layer_type, has_tileset, int_grid, planes, objects, covered_cells }
    }

    pub fn has_tiles(&self) -> bool {
        !self.planes.is_empty()
    }

    fn add_int_grid(
        &mut self,
        context: &Context,
        tilesets: &mut Tilesets,
        definition: &LayerDefinition,
        instance: &LayerInstance,
        placement: &Placement,
    ) -> Result<(), Error> {
        let Some(values) = &instance.int_grid_csv else {
            context.add_notice(format!(
                "{}: it has no `intGridCsv`; save it with LDtk 0.8 or later",
                placement.label
            ));
            return Ok(());
        };
        let (column_count, row_count) = (instance.column_count.0, instance.row_count.0);
        if values.len() as u64 != u64::from(column_count) * u64::from(row_count) {
            let message =
                format!("`intGridCsv` must have {column_count} × {row_count} values, got {}", values.len());
            return Err(create_layer_error(context, &placement.label, message));
        }
        let gids = tilesets.find_int_grid(definition, &instance.identifier)?;
        let mut undefined_value = None;
        for (value, index) in values.iter().map(|value| value.0).zip(0_u32..).filter(|&(value, _)| value != 0)
        {
            if value >= gids.id_count {
                undefined_value = Some(value);
                continue;
            }
            let cell = UVec2::new(index % column_count, index / column_count).as_ivec2();
            *self.int_grid.get_gid_mut(context, placement.convert_cell(context, cell)?)? =
                gids.first_gid + value;
        }
        if let Some(value) = undefined_value {
            context
                .add_notice(format!("{}: value {value} is not defined, and is left empty", placement.label));
        }
        Ok(())
    }

    fn add_tiles(
        &mut self,
        context: &Context,
        tilesets: &mut Tilesets,
        definition: &LayerDefinition,
        instance: &LayerInstance,
        placement: &Placement,
    ) -> Result<(), Error> {
        let mut tiles = instance.auto_layer_tiles.iter().chain(&instance.grid_tiles).peekable();
        self.has_tileset |= instance.tileset_uid.is_some();
        if tiles.peek().is_none() {
            return Ok(());
        }
        let uid = instance.tileset_uid.ok_or_else(|| {
            create_layer_error(
                context,
                &placement.label,
                "it has tiles, but `__tilesetDefUid` is null".to_owned(),
            )
        })?;
        let Some(sheet) = tilesets.find_sheet(uid.0)? else { return Ok(()) };
        let (cell_size, tile_size) = (self.grid.cell.as_ivec2(), Vec2::splat(sheet.tile_size as f32));
        let fits_cell = tile_size == self.grid.cell;
        let pivot_offset =
            Vec2::new(definition.tile_pivot_x, definition.tile_pivot_y) * (self.grid.cell - tile_size);
        let mut invalid_source = None;
        for tile in tiles {
            let source_position = UVec2::from(tile.source_position.map(|value| value.0));
            let Some(id) = sheet.find_tile_id(source_position) else {
                invalid_source = Some(source_position);
                continue;
            };
            let position = IVec2::from(tile.position.map(|value| value.0));
            let cell = placement.convert_cell(context, position.div_euclid(cell_size))?;
            let remainder = position.rem_euclid(cell_size);
            let flags = (tile.flip_bits.0 & 1) << 31 | (tile.flip_bits.0 >> 1 & 1) << 30;
            let opacity = tile.alpha.unwrap_or(1.0).clamp(0.0, 1.0);
            let is_plain = fits_cell && remainder == IVec2::ZERO && opacity == 1.0;
            if is_plain && self.stack_gid(context, cell, (sheet.gids.first_gid + id) | flags)? {
                continue;
            }
            context.reserve_bytes(ELEMENT_BYTES)?;
            let overlap = remainder.signum();
            self.covered_cells
                .extend([IVec2::ZERO, overlap.with_x(0), overlap.with_y(0), overlap].map(|step| cell + step));
            let tile_id = TileId { tileset: sheet.gids.tileset, id, flags };
            let mut data =
                create_tile_object(tile_id, placement.origin + position.as_vec2() + pivot_offset, tile_size);
            data.object.opacity = opacity;
            self.objects.push(data);
        }
        if let Some(position) = invalid_source {
            context.add_notice(format!(
                "{}: `src` {position} is no tile of its tileset, and is not drawn",
                placement.label
            ));
        }
        Ok(())
    }

    /// Puts `gid` in the lowest plane where `cell` is empty. Returns `false` if it must be an object instead.
    fn stack_gid(&mut self, context: &Context, cell: IVec2, gid: u32) -> Result<bool, Error> {
        if self.covered_cells.contains(&cell) {
            return Ok(false);
        }
        for index in 0..MAX_PLANES {
            if index == self.planes.len() {
                self.planes.push(Plane::default());
            }
            if let slot @ 0 = self.planes[index].get_gid_mut(context, cell)? {
                *slot = gid;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The first layer has the LDtk layer's name, and the others are `NAME/1`, `NAME/2` and so on.
    pub fn into_layers(mut self, map_grid: Grid) -> impl Iterator<Item = LayerData> {
        let mut contents = Vec::new();
        match self.layer_type {
            LayerType::IntGrid => contents.push(self.int_grid.into_content()),
            LayerType::Entities => {}
            _ => self.planes.resize_with(self.planes.len().max(1), Plane::default),
        }
        contents.extend(self.planes.into_iter().map(Plane::into_content));
        if self.layer_type == LayerType::Entities || !self.objects.is_empty() {
            contents.push(ContentData::Objects(self.objects));
        }
        let hides_values = self.layer_type == LayerType::IntGrid && self.has_tileset;
        let (template, grid) = (self.template, (self.grid != map_grid).then_some(self.grid));
        contents.into_iter().enumerate().map(move |(index, content)| {
            let name = if index == 0 { template.name.clone() } else { format!("{}/{index}", template.name) };
            let visible = template.visible && !(index == 0 && hides_values);
            LayerData { layer: Layer { name, visible, grid, ..template.clone() }, content }
        })
    }
}
