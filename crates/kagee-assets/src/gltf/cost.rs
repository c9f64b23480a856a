//! What a model will take once it is decoded, added up from its JSON before any of it is.
//!
//! A small file can claim any size: by compression, by accessors with no data, or by using the same bytes
//! many times. Counting first makes a refusal cost no more than reading the JSON. An index that points at
//! nothing costs nothing here, and is reported by whatever follows it.

use super::accessor::Format;
use super::document::Document;
use super::extras;
use super::fault::{Fault, Result};
use super::json::{self, Attributes, Property, Root};
use super::list::Whole;
use super::pointer::Target;
use super::tree::Tree;
use kagee_data::animation::Channel;
use kagee_data::{MorphTarget, Node, Primitive};
use std::collections::HashMap;

/// The most memory that one model's meshes, clips and nodes may decode to.
pub const MAX_MODEL_BYTES: usize = 768 << 20;
/// The most primitives that a model may draw, counting each on every node and instance.
pub const MAX_MODEL_PARTS: usize = 1_000_000;
/// The most triangles that a model may draw, counted in the same way.
pub const MAX_MODEL_TRIANGLES: usize = 300_000_000;

/// Charges for all but the geometry, which is charged once it is known which primitives share it.
pub(super) fn charge(document: &Document, tree: &Tree) -> Result<()> {
    charge_storage(document, tree)?;
    nodes(document, tree)?;
    let animations = &document.root.animations;
    let mut valid_indices = (0..animations.len()).map(Whole).filter(|&index| animations.get(index).is_ok());
    valid_indices.try_for_each(|index| animations.with(index, |json| clip(document, tree, json)))
}

pub(super) fn geometry(document: &Document, json: &json::Primitive) -> Result<()> {
    let root = document.root;
    let corners = corners(root, json);
    // Vertices that no index uses are dropped.
    let vertices = vertices(root, json).min(corners);
    let decoded = |attributes: &Attributes| {
        let accessors = attributes.0.values().filter_map(|accessor| root.accessors.get(*accessor).ok());
        accessors.map(|accessor| accessor.r#type as usize * size_of::<f32>()).sum::<usize>()
    };
    // The indices are copied to be renumbered.
    document.spend(corners, 2 * size_of::<u32>())?;
    document.spend(json.targets.len(), size_of::<MorphTarget>())?;
    json.targets.iter().chain([&json.attributes]).try_for_each(|own| document.spend(vertices, decoded(own)))
}

/// The vertices that a primitive says it has.
pub(super) fn vertices(root: &Root, json: &json::Primitive) -> usize {
    json.attributes.0.get("POSITION").map_or(0, |&accessor| count(root, accessor))
}

/// Its indices, once strips and fans have become lists.
pub(super) fn corners(root: &Root, json: &json::Primitive) -> usize {
    let listed = json.indices.map_or_else(|| vertices(root, json), |accessor| count(root, accessor));
    listed.saturating_mul(if matches!(json.mode, Some(Whole(2 | 3 | 5 | 6))) { 3 } else { 1 })
}

fn count(root: &Root, accessor: Whole) -> usize {
    root.accessors.get(accessor).map_or(0, |accessor| accessor.count.0)
}

/// Charges once for a buffer view that is decompressed.
pub(super) fn charge_view(document: &Document, index: Whole, packed: &json::Meshopt) -> Result<()> {
    document.charged_views.get(index, || document.spend(packed.count.0, packed.byte_stride.0)).copied()
}

/// Charges once for an accessor that is laid out in full.
pub(super) fn charge_accessor(document: &Document, index: Whole, json: &json::Accessor) -> Result<()> {
    let spend = || {
        document.spend(json.sparse.as_ref().map_or(0, |sparse| sparse.count.0), size_of::<u32>())?;
        document.spend(json.count.0, Format::of(json).map_or(0, Format::size))
    };
    document.charged_accessors.get(index, spend).copied()
}

/// Charges for the storage behind the accessors of drawn meshes. Any other is charged when it is first read.
fn charge_storage(document: &Document, tree: &Tree) -> Result<()> {
    let root = document.root;
    let primitives = tree.meshes().iter().flat_map(|mesh| root.meshes[mesh.0].primitives.iter());
    let accessors = primitives.flat_map(|primitive| {
        let attribute_sets = primitive.targets.iter().chain([&primitive.attributes]);
        attribute_sets.flat_map(|attributes| attributes.0.values()).chain(&primitive.indices)
    });
    for &index in accessors {
        let Ok(json) = root.accessors.get(index) else { continue };
        if json.buffer_view.is_none() || json.sparse.is_some() {
            root.accessors.with(index, |json| charge_accessor(document, index, json))?;
        }
        if let Some(view) = json.buffer_view
            && let Ok(Some(packed)) = root.buffer_views.get(view).map(|json| &json.extensions.meshopt)
        {
            root.buffer_views.with(view, |_| charge_view(document, view, packed))?;
        }
    }
    Ok(())
}

/// What each node that draws a mesh adds.
#[derive(Default)]
struct Drawing {
    bytes: usize,
    corners: usize,
}

fn drawing(root: &Root, mesh: &json::Mesh, material_bytes: &[usize]) -> Drawing {
    let shared = size_of::<Primitive>() + mesh.name.len() + extras::size(&mesh.extras);
    mesh.primitives.iter().fold(Drawing::default(), |sum, json| {
        let material = json.material.and_then(|index| material_bytes.get(index.0)).unwrap_or(&0);
        let own = extras::size(&json.extras) + json.targets.len() * size_of::<f32>();
        Drawing {
            bytes: sum.bytes.saturating_add(shared + material + own),
            corners: sum.corners.saturating_add(corners(root, json)),
        }
    })
}

fn nodes(document: &Document, tree: &Tree) -> Result<()> {
    let root = document.root;
    let materials: Vec<_> =
        root.materials.iter().map(|json| json.name.len() + extras::size(&json.extras)).collect();
    let (mut drawings, mut parts, mut corners) = (HashMap::new(), 0_usize, 0_usize);
    // The size of the keys that each node has or inherits, all of which are laid over each of its parts.
    let mut keys = vec![0; root.nodes.len()];
    for (index, placed) in tree.kept() {
        let (json, copies) = (&root.nodes[index.0], placed.drawn_by.len());
        let inherited = keys[index.0] + extras::size(&json.extras);
        tree.list_children(root, index.0).for_each(|child| keys[child] = inherited);
        document.spend(1, size_of::<Node>() + inherited)?;
        let Some(mesh) = json.mesh.filter(|_| copies > 0) else { continue };
        let own = &root.meshes[mesh.0];
        let drawing = drawings.entry(mesh).or_insert_with(|| drawing(root, own, &materials));
        let drawn = copies.saturating_mul(own.primitives.len());
        parts = parts.saturating_add(drawn);
        corners = corners.saturating_add(copies.saturating_mul(drawing.corners));
        for (count, most, what) in
            [(parts, MAX_MODEL_PARTS, "primitives"), (corners / 3, MAX_MODEL_TRIANGLES, "triangles")]
        {
            if count > most {
                let problem = format!("it draws more than {most} {what}, counting every node and instance");
                return Err(Fault::new(problem, "simplify it or split it"));
            }
        }
        let weights = json.weights.as_ref().unwrap_or(&own.weights);
        document.spend(copies - 1, size_of::<Node>())?;
        document.spend(copies, drawing.bytes.saturating_add(size_of_val(&weights[..])))?;
        document.spend(drawn, inherited)?;
        // Each primitive is bound to each joint of its skin.
        document.spend(drawn, json.skin.map_or(0, |skin| root.skins[skin.0].joints.len()))?;
    }
    Ok(())
}

fn clip(document: &Document, tree: &Tree, json: &json::Animation) -> Result<()> {
    let root = document.root;
    for channel in json.channels.iter() {
        let Ok(curve) = json.samplers.get(channel.sampler) else { continue };
        let (times, values) = (count(root, curve.input), count(root, curve.output));
        let find_placed = |node: Whole| tree.placed.get(node.0)?.as_ref();
        // A clip keeps four floats to a slot, and holds each key three times while it regroups them.
        let (copies, slots, primitive_count) = match Target::parse(&channel.target) {
            Target::Node(node, property) => match (find_placed(node), property) {
                (None, _) => continue,
                (Some(placed), Property::Weights) => {
                    (placed.drawn_by.len(), values / 4 + times, primitives(root, node))
                }
                _ => (1, values, primitives(root, node)),
            },
            Target::MorphWeight(node, _) => (1, values, primitives(root, node)),
            Target::Material(..) => (1, values, 0),
            Target::Unsupported => continue,
        };
        let each = |count: usize| count.saturating_mul(copies);
        document.spend(each(slots), 3 * size_of::<[f32; 4]>())?;
        document.spend(each(times), 3 * size_of::<f32>())?;
        document.spend(copies, size_of::<Channel>())?;
        // Each slot is checked against each of the node's primitives.
        document.spend(each(1 + slots / times.max(1)), primitive_count * size_of::<usize>())?;
    }
    Ok(())
}

/// How many primitives a node's mesh has.
pub(super) fn primitives(root: &Root, node: Whole) -> usize {
    let mesh = root.nodes.get(node).ok().and_then(|node| root.meshes.get(node.mesh?).ok());
    mesh.map_or(0, |mesh| mesh.primitives.len())
}
