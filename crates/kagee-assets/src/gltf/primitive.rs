//! Pairs geometry with materials, making each once however many primitives use it, since the
//! renderer draws together only what shares both allocations.

use super::document::Document;
use super::extras::Extras;
use super::fault::{Named, Result, within};
use super::list::Whole;
use super::{cost, images, json, material, mesh};
use kagee_data::{Material, Mesh, Object, Primitive};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

/// The primitives of each glTF mesh.
pub(super) type Meshes = HashMap<Whole, Vec<Primitive>>;

/// Each glTF material that is drawn.
pub(super) type Materials = HashMap<Whole, Arc<Material>>;

/// What a glTF material gives the primitives that use it.
struct Surface {
    material: Arc<Material>,
    name: String,
    keys: Option<Object>,
}

/// One primitive of one glTF mesh.
struct Entry<'a> {
    place: (Whole, Whole),
    mesh: &'a json::Mesh,
    json: &'a json::Primitive,
    uv_sets: [usize; 2],
    /// MToon ignores vertex colours, in which exporters keep data for other shaders.
    colored: bool,
    target_names: Vec<&'a str>,
}

impl<'a> Entry<'a> {
    fn new(document: &'a Document, mesh: &'a json::Mesh, place: (Whole, Whole)) -> Result<Self> {
        mesh.primitives.with(place.1, |json| {
            let material = json.material.map(|index| document.root.materials.get(index)).transpose()?;
            // The names belong on the mesh, but older avatars have them on each primitive.
            let names =
                [&mesh.extras, &json.extras].into_iter().find_map(|extras| extras["targetNames"].as_array());
            let names = names.into_iter().flatten().take(json.targets.len());
            let target_names: Vec<_> = names.map(|name| name.as_str().unwrap_or_default()).collect();
            target_names.iter().try_for_each(|name| document.spend(1, name.len()))?;
            let uv_sets = material.map_or([0, 1], material::uv_sets);
            let colored = material.is_none_or(|material| material.extensions.mtoon.is_none());
            Ok(Self { place, mesh, json, uv_sets, colored, target_names })
        })
    }

    /// Equal for entries whose geometry is.
    fn geometry(&self) -> impl std::hash::Hash + Eq {
        let json::Primitive { attributes, indices, mode, targets, extensions, .. } = self.json;
        let draco = extensions.draco.as_ref().map(|draco| (draco.buffer_view, &draco.attributes));
        (attributes, indices, mode, targets, draco, self.uv_sets, self.colored, &self.target_names)
    }
}

impl std::fmt::Display for Entry<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}: primitive {}", Named("mesh", self.place.0.0, &self.mesh.name), self.place.1.0)
    }
}

/// Everything that is to be decoded, already charged for.
pub(super) struct Plan<'a> {
    document: &'a Document<'a>,
    wanted: &'a BTreeSet<Whole>,
    entries: Vec<Entry<'a>>,
    /// For each entry, the first one with the same geometry.
    originals: Vec<usize>,
    /// `None` is glTF's default material.
    materials: BTreeSet<Option<Whole>>,
    images: Vec<images::File>,
}

impl<'a> Plan<'a> {
    pub fn new(document: &'a Document, wanted: &'a BTreeSet<Whole>) -> Result<Self> {
        let mut entries = Vec::new();
        for &index in wanted {
            document.root.meshes.with(index, |mesh| {
                for place in 0..mesh.primitives.len() {
                    entries.push(Entry::new(document, mesh, (index, Whole(place)))?);
                }
                Ok(())
            })?;
        }
        let originals = charge_distinct(document, &entries)?;
        let materials: BTreeSet<_> = entries.iter().map(|entry| entry.json.material).collect();
        let mut used = BTreeSet::new();
        for &index in materials.iter().flatten() {
            used.extend(document.root.materials.with(index, |json| material::images(document, json))?);
        }
        Ok(Self { document, wanted, entries, originals, materials, images: images::open(document, &used)? })
    }

    pub fn uses_material(&self, index: Whole) -> bool {
        self.materials.contains(&Some(index))
    }

    pub fn read(&self, extras: &Extras) -> Result<(Meshes, Materials)> {
        let (materials, geometry) = rayon::join(|| self.read_materials(extras), || self.read_geometry());
        let (geometry, materials) = (geometry?, materials?);
        let meshes = self.originals.iter().map(|&original| geometry[original].clone());
        let mut drawn =
            self.entries.iter().zip(meshes).filter_map(|(entry, mesh)| Some((entry, mesh?))).peekable();
        let mut read = |index: Whole, json: &json::Mesh| {
            let label = Named("mesh", index.0, &json.name);
            let (mesh_keys, mut primitives) = (extras.read(&json.extras, &label), Vec::new());
            while let Some((entry, mesh)) = drawn.next_if(|(entry, _)| entry.place.0 == index) {
                let surface = &materials[&entry.json.material];
                let own_keys =
                    extras.read(&entry.json.extras, &format_args!("{label}: primitive {}", entry.place.1.0));
                let layers = [&mesh_keys, &own_keys, &surface.keys].into_iter().flatten().cloned();
                primitives.push(Primitive {
                    mesh,
                    material: surface.material.clone(),
                    mesh_name: json.name.clone(),
                    material_name: surface.name.clone(),
                    extras: layers.reduce(|under, layer| layer.over(&under)).map(Arc::new),
                });
            }
            Ok((index, primitives))
        };
        let meshes =
            self.wanted.iter().map(|&index| self.document.root.meshes.with(index, |json| read(index, json)));
        let drawn =
            materials.iter().filter_map(|(index, surface)| Some(((*index)?, surface.material.clone())));
        Ok((meshes.collect::<Result<_>>()?, drawn.collect()))
    }

    /// The mesh of each entry that is an original, and has something to draw.
    fn read_geometry(&self) -> Result<Vec<Option<Arc<Mesh>>>> {
        // For each original, whether a material of any entry that shares it reads each of its UV sets.
        let mut is_uv_set_used = vec![[false; 2]; self.entries.len()];
        for (entry, &original) in self.entries.iter().zip(&self.originals) {
            let Some(material) = entry.json.material else { continue };
            for (is_used, set) in is_uv_set_used[original].iter_mut().zip(entry.uv_sets) {
                *is_used |= material::uses_uv_set(&self.document.root.materials[material.0], set);
            }
        }
        let read = |(index, entry): (usize, &Entry)| {
            if self.originals[index] != index {
                return Ok(None);
            }
            let Entry { json, uv_sets, colored, target_names, .. } = entry;
            let handle_uv_error = |slot: usize, fault| {
                if is_uv_set_used[index][slot] {
                    return Err(fault);
                }
                self.document.report_ignored(format_args!("{entry}: a UV set that no texture reads"), fault);
                Ok(Vec::new())
            };
            let read_mesh =
                || mesh::read(self.document, json, *uv_sets, &handle_uv_error, *colored, target_names);
            Ok(within(entry, read_mesh)?.map(Arc::new))
        };
        // Gathered before the first error is picked, so that the same one is always reported.
        let meshes: Vec<_> = self.entries.par_iter().enumerate().map(read).collect();
        meshes.into_iter().collect()
    }

    fn read_materials(&self, extras: &Extras) -> Result<BTreeMap<Option<Whole>, Surface>> {
        let images = images::decode(self.document, &self.images)?;
        let read = |json: &json::Material, index: usize| {
            let material = material::read(self.document, json, &images)?.into();
            Ok(Surface {
                material,
                name: json.name.clone(),
                keys: extras.read(&json.extras, &Named("material", index, &json.name)),
            })
        };
        let one = |index| match index {
            Some(index) => self.document.root.materials.with(index, |json| read(json, index.0)),
            None => read(&json::Material::default(), 0),
        };
        self.materials.iter().map(|&index| Ok((index, one(index)?))).collect()
    }
}

/// Charges for each distinct geometry, and gives each entry the first that has its own.
fn charge_distinct(document: &Document, entries: &[Entry]) -> Result<Vec<usize>> {
    let (mut known, mut originals) = (HashMap::new(), Vec::new());
    for (index, entry) in entries.iter().enumerate() {
        originals.push(*known.entry(entry.geometry()).or_insert(index));
        if originals[index] == index {
            within(entry, || cost::geometry(document, entry.json))?;
        }
    }
    Ok(originals)
}
