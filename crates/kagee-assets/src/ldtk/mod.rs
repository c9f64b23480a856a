//! LDtk projects. The levels of a world share their layers, so one layer index serves queries in all of them.

mod entities;
mod fields;
mod layers;
mod levels;
mod schema;
#[cfg(test)]
mod tests;
mod tilesets;

use crate::map::context::{Context, ELEMENT_BYTES, format_label};
use crate::map::document::{Document, ObjectData};
use crate::signature::strip_bom;
use crate::source::resolve;
use crate::{Error, json};
use glam::{IVec2, UVec2};
use kagee_data::Color;
use kagee_data::map::Grid;
use schema::{Definitions, EntityDefinition, LayerDefinition, Level, Project, ProjectProbe, WorldLayout};
use serde::de::DeserializeOwned;
use std::collections::{BTreeMap, HashMap};

const ADVICE: &str = "correct it, or open the project in LDtk and save it again";

/// Whether `bytes` are an LDtk project.
pub(crate) fn is_project(bytes: &[u8]) -> bool {
    serde_json::from_slice::<ProjectProbe>(strip_bom(bytes)).is_ok()
}

/// Reads the level or world called `name`, or else the first world.
pub(crate) fn read_project(context: &Context, bytes: &[u8], name: Option<&str>) -> Result<Document, Error> {
    let mut project: Project = parse_json(context, context.path, bytes)?;
    let placed_levels = select_levels(context, &mut project, name)?;
    let mut decoder = Decoder::new(context, &project.defs, placed_levels.len() == 1);
    for (level, origin) in placed_levels {
        let level = match (&level.layer_instances, &level.external_rel_path) {
            (None, Some(relative_path)) => {
                let path = resolve_path(context, relative_path)?;
                parse_json(context, &path, &context.read_file(&path)?)?
            }
            _ => level,
        };
        decoder.add_level(level, origin)?;
    }
    let background_color = project.bg_color.as_deref().and_then(|text| Color::hex(text).ok());
    Ok(Document { background_color, ..decoder.into_document(project.default_grid_size.unwrap_or(16.0)) })
}

fn parse_json<T: DeserializeOwned>(context: &Context, path: &str, bytes: &[u8]) -> Result<T, Error> {
    let create_error = |message| Error::invalid(context.source.describe(path), message);
    json::check_size(bytes)
        .map_err(|problem| create_error(format!("{problem}; save the levels to separate files")))?;
    serde_json::from_slice(strip_bom(bytes)).map_err(|error| create_error(format!("{error}; {ADVICE}")))
}

/// Every path in a project or a level file is relative to the project.
fn resolve_path(context: &Context, relative_path: &str) -> Result<String, Error> {
    resolve(context.path, relative_path).map_err(|error| context.create_error(error))
}

/// The levels to read, each with its position in pixels. A single level is at the origin.
fn select_levels(
    context: &Context,
    project: &mut Project,
    name: Option<&str>,
) -> Result<Vec<(Level, IVec2)>, Error> {
    let mut worlds = std::mem::take(&mut project.worlds);
    if !project.levels.is_empty() {
        let (identifier, levels) = ("World".to_owned(), std::mem::take(&mut project.levels));
        worlds.insert(0, schema::World { identifier, world_layout: project.world_layout, levels });
    }
    let mut world_index = 0;
    if let Some(name) = name {
        let is_match = |level: &Level| level.identifier == name || level.iid.as_deref() == Some(name);
        for world in &mut worlds {
            if let Some(index) = world.levels.iter().position(is_match) {
                return Ok(vec![(world.levels.swap_remove(index), IVec2::ZERO)]);
            }
        }
        world_index = worlds.iter().position(|world| world.identifier == name).ok_or_else(|| {
            let levels = worlds.iter().flat_map(|world| &world.levels).map(|level| &*level.identifier);
            let names = Vec::from_iter(levels.take(20)).join(", ");
            context
                .create_error(format!("it has no level or world named {name:?}; its levels include {names}"))
        })?;
    } else if worlds.len() > 1 {
        let first_world = format_label("world", &worlds[0].identifier);
        context.add_notice(format!("only {first_world} is read; append `#NAME` to the path for another"));
    }
    let world = worlds.into_iter().nth(world_index).filter(|world| !world.levels.is_empty());
    let world = world.ok_or_else(|| context.create_error("it has no levels; add one"))?;
    Ok(place_levels(context, world))
}

fn place_levels(context: &Context, mut world: schema::World) -> Vec<(Level, IVec2)> {
    /// A linear world stores no positions. Levels start at multiples of this, which the usual grid sizes divide.
    const LINEAR_ALIGNMENT: u32 = 96;
    // Levels at different depths overlap, so only one depth is read.
    let get_depth = |level: &Level| level.world_depth.map_or(0, |depth| depth.0);
    let depth = world.levels.iter().map(get_depth).min_by_key(|depth| depth.unsigned_abs()).unwrap_or(0);
    for level in world.levels.extract_if(.., |level| get_depth(level) != depth) {
        let label = format_label("level", &level.identifier);
        context.add_notice(format!(
            "{label} is not at depth {depth}, and is omitted; append `#NAME` to the path for it"
        ));
    }
    let (is_single_level, mut cursor) = (world.levels.len() == 1, UVec2::ZERO);
    let place_level = |level: Level| {
        let mut advance = |axis: UVec2, length: u32| {
            let step = (length / LINEAR_ALIGNMENT + 1).saturating_mul(LINEAR_ALIGNMENT);
            let next = cursor.saturating_add(axis * step).min(UVec2::splat(i32::MAX as u32));
            std::mem::replace(&mut cursor, next).as_ivec2()
        };
        let origin = match world.world_layout {
            _ if is_single_level => IVec2::ZERO,
            Some(WorldLayout::LinearHorizontal) | None => advance(UVec2::X, level.px_wid.0),
            Some(WorldLayout::LinearVertical) => advance(UVec2::Y, level.px_hei.0),
            Some(_) => {
                IVec2::from([level.world_x, level.world_y].map(|value| value.map_or(0, |value| value.0)))
            }
        };
        (level, origin)
    };
    world.levels.into_iter().map(place_level).collect()
}

/// Accumulates levels into a [`Document`].
struct Decoder<'a> {
    context: &'a Context<'a>,
    layer_definitions: HashMap<i32, &'a LayerDefinition>,
    entity_definitions: HashMap<i32, &'a EntityDefinition>,
    is_single_level: bool,
    /// Its grid, size and layers are set last.
    document: Document,
    tilesets: tilesets::Tilesets<'a>,
    layers: BTreeMap<layers::LayerKey, layers::MergedLayer>,
    backgrounds: Vec<ObjectData>,
    /// A rectangle for each level, with its fields.
    level_objects: Vec<ObjectData>,
    /// The object ID of each entity, by its IID.
    entity_ids: HashMap<String, u32>,
    object_count: u32,
}

impl<'a> Decoder<'a> {
    fn new(context: &'a Context<'a>, definitions: &'a Definitions, is_single_level: bool) -> Self {
        Self {
            context,
            layer_definitions: definitions.layers.iter().map(|layer| (layer.uid.0, layer)).collect(),
            entity_definitions: definitions.entities.iter().map(|entity| (entity.uid.0, entity)).collect(),
            is_single_level,
            document: Document::new(Grid::rectangular([1.0; 2]), None),
            tilesets: tilesets::Tilesets::new(context, &definitions.tilesets),
            layers: BTreeMap::new(),
            backgrounds: Vec::new(),
            level_objects: Vec::new(),
            entity_ids: HashMap::new(),
            object_count: 0,
        }
    }

    /// The next object ID, counting from 1.
    fn allocate_object_id(&mut self) -> Result<u32, Error> {
        self.context.reserve_bytes(ELEMENT_BYTES)?;
        self.object_count += 1;
        Ok(self.object_count)
    }
}
