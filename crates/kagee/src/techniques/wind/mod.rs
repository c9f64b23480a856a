//! Wind (`sway` in a scene file), by vertex texture fetch.
//!
//! Each frame a curve is sampled once for each of its phases, into a table in the data texture. An instance's data
//! has the address of its phase's texel and never changes, so a forest is one draw, and a frame's work and upload
//! are proportional to the number of phases, not of trees.

mod colliders;
mod events;
mod table;

use super::Technique;
use crate::Error;
use crate::atlas::SpriteFlags;
use crate::cache::ArcByAddress;
use crate::pipeline::{InstanceField, Registry, shader_defs, shader_files};
use crate::scene::{
    ObjectKey, ObjectWriter, PlacedInstance, Placement, PrimitiveBuilder, RenderPrimitive, Resources, Scene,
    SceneChanges, SceneObject,
};
use colliders::BendColliderGrid;
use events::SwayEventIndex;
use glam::Vec3;
use kagee_data::{Bounds, Environment, Object, Part, Sway};
use slotmap::SecondaryMap;
use std::collections::BTreeMap;
use std::sync::Arc;
use table::SwayTable;

shader_defs! {
    struct WindDefs {
        sway: "SWAY" [GEOMETRY, MERGES_2D],
        gusts: "GUSTS" [GEOMETRY, MERGES_2D],
        bend: "BEND" [GEOMETRY, MERGES_2D],
    }
}

/// The tables of an environment's sways.
#[derive(Default)]
pub(crate) struct SwayTables {
    /// As the environment has them, to detect a change.
    settings: BTreeMap<String, Sway>,
    by_name: BTreeMap<String, Arc<SwayTable>>,
    /// The time, whether the scene was 2D, and the number of tables in use, at the last write.
    written_state: Option<(f64, bool, usize)>,
}

impl SwayTables {
    /// Iterates over the tables that a primitive references.
    fn iter_used(&self) -> impl Iterator<Item = &SwayTable> {
        self.by_name.values().filter(|table| Arc::strong_count(table) > 1).map(|table| &**table)
    }
}

pub(crate) struct Wind {
    defs: WindDefs,
    instance_field: InstanceField,
    tables: SwayTables,
    /// Selects each object's phase. Unless the settings give one, it derives from the object's first position.
    sway_ids: SecondaryMap<ObjectKey, i32>,
    colliders: BendColliderGrid,
    event_index: SwayEventIndex,
}

fn get_sway_table(primitive: &RenderPrimitive) -> Option<&SwayTable> {
    primitive.tags.get::<ArcByAddress<SwayTable>>().map(|table| &**table)
}

/// Iterates over the table of each swaying primitive of `object`.
fn iter_sway_tables(object: &SceneObject) -> impl Iterator<Item = &SwayTable> {
    object.prefab.primitives.iter().filter_map(get_sway_table)
}

/// Returns bounds of an instance whose y range is exact. Its own are loose if it is tilted or has morph targets.
fn get_vertical_bounds(primitive: &RenderPrimitive, instance: &PlacedInstance) -> Bounds {
    let mesh = &primitive.key.mesh;
    let up = Vec3::from(instance.transform.matrix3.row(1)).abs();
    let is_tilted = up.element_sum() > up.max_element() * 1.001;
    match primitive.placement {
        Placement::Custom => Bounds::EMPTY,
        Placement::Node(_) if is_tilted => Bounds::of(
            mesh.source.positions.iter().map(|&position| instance.transform.transform_point3(position)),
        ),
        Placement::Node(_) => mesh.bounds.transformed(&instance.transform),
        Placement::Skinned(_) | Placement::Sprite(_) => instance.bounds,
    }
}

impl Wind {
    /// Creates the tables of `environment`, or returns `None` if its sways equal the current ones.
    pub fn load_environment(
        &self,
        environment: &Environment,
        resources: &mut Resources,
    ) -> Result<Option<SwayTables>, Error> {
        if environment.sway == self.tables.settings {
            return Ok(None);
        }
        let mut by_name = BTreeMap::new();
        for (name, settings) in &environment.sway {
            by_name.insert(name.clone(), Arc::new(SwayTable::new(&mut resources.data, settings)?));
        }
        Ok(Some(SwayTables { settings: environment.sway.clone(), by_name, written_state: None }))
    }

    /// Exchanges the current tables with `tables`. If there are any, prefabs must then be rebuilt.
    pub fn swap_environment(&mut self, tables: &mut Option<SwayTables>) {
        if let Some(tables) = tables {
            std::mem::swap(&mut self.tables, tables);
        }
    }
}

impl Technique for Wind {
    type ViewState = ();

    fn register(registry: &mut Registry) -> Self {
        registry.add_shader_files(shader_files!["techniques/wind/deform.wgsl"]);
        registry.add_extension("deform", "techniques/wind/deform.wgsl");
        Self {
            defs: WindDefs::register(registry),
            instance_field: registry.add_instance_field("SWAY", 1),
            tables: SwayTables::default(),
            sway_ids: SecondaryMap::new(),
            colliders: BendColliderGrid::default(),
            event_index: SwayEventIndex::default(),
        }
    }

    fn configure_primitive(&mut self, part: &Part, builder: &mut PrimitiveBuilder) -> Result<(), Error> {
        let primitive = &mut *builder.primitive;
        let table = part.keys.sway.as_ref().and_then(|name| self.tables.by_name.get(name));
        let Some(table) = table.filter(|_| !primitive.key.is_tile_map) else { return Ok(()) };
        primitive.key.defs |= self.defs.sway
            | self.defs.gusts.when(table.settings.gusts.is_some())
            | self.defs.bend.when(table.settings.bend.is_some());
        primitive.key.has_vertex_animation = true;
        primitive.has_instance_hooks = true;
        primitive.set_instance_field(self.instance_field, &[[0; 4]]);
        primitive.tags.insert(ArcByAddress(table.clone()));
        if let Placement::Sprite(quad) = &mut primitive.placement {
            quad.flags |= SpriteFlags::ANIMATED_VERTICES;
        }
        Ok(())
    }

    /// Without a `sway_id` in `settings` the object keeps its phase, so that it does not jump.
    fn configure_object(&mut self, scene: &mut Scene, key: ObjectKey, settings: &Object) {
        let Some(sway_id) = settings.sway_id else { return };
        let previous_id = self.sway_ids.insert(key, sway_id);
        if previous_id != Some(sway_id) {
            scene.invalidate_object(key);
        }
    }

    /// Writes each swaying instance's field, and grows its bounds by the range of the displacement.
    fn write_instances(&mut self, writer: &mut ObjectWriter) {
        let object = writer.object;
        if iter_sway_tables(object).next().is_none() {
            return;
        }
        let Some(entry) = self.sway_ids.entry(writer.key) else { return };
        let sway_id = *entry.or_insert_with(|| Sway::id_at(object.world_from_model.translation.into()));
        let primitives = &object.prefab.primitives;
        let mut vertical_bounds = Bounds::EMPTY;
        for (primitive, instance) in primitives.iter().zip(&*writer.instances) {
            vertical_bounds = vertical_bounds.union(get_vertical_bounds(primitive, instance));
        }
        let height = vertical_bounds.max.y - vertical_bounds.min.y;
        for (index, primitive) in primitives.iter().enumerate() {
            let Some(table) = get_sway_table(primitive) else { continue };
            let instance = &mut writer.instances[index];
            instance.bounds = table.grow_bounds(instance.bounds);
            writer.bounds = writer.bounds.union(instance.bounds);
            let base_offset = vertical_bounds.min.y - instance.transform.translation.y;
            writer.write_field(
                primitive,
                self.instance_field,
                &[table.pack_instance_texel(sway_id, base_offset, height)],
            );
        }
    }

    /// Updates the tables to the scene's time, and invalidates the shadows of swaying batches.
    fn update_scene(&mut self, scene: &mut Scene, resources: &mut Resources, changes: &SceneChanges) {
        if self.tables.by_name.is_empty() {
            return;
        }
        for &key in &changes.rewritten_objects {
            self.event_index.insert_object(scene, &self.sway_ids, key);
        }
        let bend_radii =
            self.tables.iter_used().filter_map(|table| table.settings.bend).map(|bend| bend.radius);
        let mut is_stale = false;
        if let Some(radius) = bend_radii.reduce(f32::max) {
            is_stale = self.colliders.update(&mut resources.data, scene, radius);
        }
        let used_count = self.tables.iter_used().count();
        let state = Some((scene.time, scene.mode().is_2d(), used_count));
        is_stale |= self.tables.written_state != state;
        self.tables.written_state = state;
        if is_stale && used_count > 0 {
            for table in self.tables.iter_used() {
                table.write_texels(
                    &mut resources.data,
                    scene.time,
                    scene.mode(),
                    self.colliders.pack_header(),
                );
            }
            scene.batches.mark_deformed(|key| key.defs.contains(self.defs.sway));
        }
    }
}
