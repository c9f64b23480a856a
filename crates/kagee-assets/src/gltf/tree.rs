//! The default scene's nodes, put in order so that each follows its parent.
//!
//! Nothing here recurses, so a chain of any length can be measured.

use super::document::Document;
use super::fault::{Fault, Named, Result};
use super::json;
use super::list::Whole;
use std::collections::BTreeSet;
use std::ops::Range;

/// The most nodes in a model, counting each GPU instance as one.
pub const MAX_NODES: usize = 1_000_000;
/// The most ancestors that a node may have. Posing walks up them for every collider and constraint.
pub const MAX_NODE_DEPTH: usize = 4096;

/// Where one of the file's nodes goes in the model.
#[derive(Clone)]
pub(super) struct Placed {
    pub index: usize,
    pub parent: Option<usize>,
    /// The nodes that draw its mesh: itself, or its instances.
    pub drawn_by: Range<usize>,
    /// False for a joint, or a joint's ancestor, that lies outside the scene.
    pub in_scene: bool,
}

pub(super) struct Tree {
    /// The file's nodes that are kept, parents first.
    order: Vec<usize>,
    /// For each of the file's nodes.
    pub placed: Vec<Option<Placed>>,
    /// How many nodes the model gets from the file, instances included.
    pub node_count: usize,
    /// For each of the file's nodes.
    parents: Vec<Option<usize>>,
    meshes: BTreeSet<Whole>,
    /// Whether all hang from an added node 0 that turns them round, as VRM 0.x faces −Z.
    pub turned: bool,
}

impl Tree {
    pub fn new(document: &Document) -> Result<Self> {
        let root = document.root;
        // The nodes by which a clip drives a face need not be in any scene.
        let scene = root.scene.or((!root.scenes.is_empty()).then_some(Whole(0)));
        let listed = match scene.filter(|_| root.extensions.animation.is_null()) {
            Some(scene) => root.scenes.with(scene, |scene| {
                scene.nodes.iter().map(|&node| root.nodes.get(node).map(|_| node.0)).collect()
            })?,
            None => Vec::from_iter(0..root.nodes.len()),
        };
        let in_scene = mark_descendants(root, &listed);
        let parents = find_parents(document, &in_scene)?;
        let (mut order, cyclic_nodes) = sort_parents_first(root, &parents, &listed);

        let (mut kept, mut meshes, mut skins) = (in_scene.clone(), BTreeSet::new(), BTreeSet::new());
        for &node in order.iter().filter(|&&node| in_scene[node]) {
            root.nodes.with(Whole(node), |json| {
                let Some(mesh) = json.mesh else { return Ok(()) };
                meshes.insert(root.meshes.get(mesh).map(|_| mesh)?);
                let Some(skin) = json.skin.filter(|&skin| skins.insert(skin)) else { return Ok(()) };
                root.skins.with(skin, |skin| {
                    skin.joints
                        .iter()
                        .try_for_each(|&joint| root.nodes.get(joint).map(|_| kept[joint.0] = true))
                })
            })?;
        }
        let make_cycle_error = || Fault::damaged("its parents form a cycle");
        if let Some(&node) = cyclic_nodes.iter().find(|&&node| kept[node]) {
            return root.nodes.with(Whole(node), |_| Err(make_cycle_error()));
        } else if let Some(&node) = cyclic_nodes.first() {
            document.report_ignored(Named("node", node, &root.nodes[node].name), make_cycle_error());
        }
        for &node in order.iter().rev() {
            if let Some(parent) = parents[node] {
                kept[parent] |= kept[node];
            }
        }
        order.retain(|&node| kept[node]);

        let turned = root.extensions.old_vrm().is_some();
        let (mut placed, mut index) = (vec![None; parents.len()], usize::from(turned));
        let mut depths = vec![0; parents.len()];
        for &node in &order {
            depths[node] = parents[node].map_or(0, |parent| depths[parent] + 1);
            if depths[node] > MAX_NODE_DEPTH {
                let problem = format!("it is nested more than {MAX_NODE_DEPTH} deep");
                return root.nodes.with(Whole(node), |_| Err(Fault::new(problem, "flatten the model")));
            }
            let drawn_by = if in_scene[node] && root.nodes[node].mesh.is_some() {
                let instance_count = root.nodes.with(Whole(node), |json| count_instances(root, json))?;
                instance_count.map_or(index..index + 1, |count| index + 1..count.saturating_add(index + 1))
            } else {
                index + 1..index + 1
            };
            if drawn_by.end > MAX_NODES {
                let problem = format!("it has more than {MAX_NODES} nodes and instances");
                return Err(Fault::new(problem, "join some, or split the model"));
            }
            let next = drawn_by.end;
            let parent = parents[node].and_then(|parent| placed[parent].as_ref()).map(|p: &Placed| p.index);
            placed[node] = Some(Placed {
                index,
                parent: parent.or(turned.then_some(0)),
                drawn_by,
                in_scene: in_scene[node],
            });
            index = next;
        }
        Ok(Self { order, placed, node_count: index, parents, meshes, turned })
    }

    /// The children of the file's `node`, without any invalid entry that was skipped.
    pub fn list_children<'a>(&'a self, root: &'a json::Root, node: usize) -> impl Iterator<Item = usize> {
        list_children(root, &self.parents, node)
    }

    /// The meshes that the scene draws.
    pub fn meshes(&self) -> &BTreeSet<Whole> {
        &self.meshes
    }

    /// Each node that is kept, parents first: its index in the file, and its place.
    pub fn kept(&self) -> impl Iterator<Item = (Whole, &Placed)> {
        self.order.iter().filter_map(|&node| Some((Whole(node), self.placed[node].as_ref()?)))
    }
}

fn list_children<'a>(
    root: &'a json::Root,
    parents: &'a [Option<usize>],
    node: usize,
) -> impl DoubleEndedIterator<Item = usize> {
    let children = root.nodes[node].children.iter().map(|child| child.0);
    children.filter(move |&child| parents.get(child) == Some(&Some(node)))
}

/// For each of the file's nodes, whether it is one of `listed` or descends from one.
fn mark_descendants(root: &json::Root, listed: &[usize]) -> Vec<bool> {
    let (mut is_marked, mut stack) = (vec![false; root.nodes.len()], listed.to_vec());
    while let Some(node) = stack.pop() {
        if is_marked.get(node) == Some(&false) {
            is_marked[node] = true;
            stack.extend(root.nodes[node].children.iter().map(|child| child.0));
        }
    }
    is_marked
}

/// The scene's nodes claim their children first, and only for them is an invalid child an error.
fn find_parents(document: &Document, in_scene: &[bool]) -> Result<Vec<Option<usize>>> {
    let nodes = &document.root.nodes;
    let mut parents = vec![None; nodes.len()];
    let mut claim_child = |parent: usize, child: Whole| {
        nodes.check_index(child)?;
        if let Some(other) = parents[child.0] {
            return Err(Fault::damaged(format!("node {} is already a child of node {other}", child.0)));
        }
        parents[child.0] = Some(parent);
        Ok(())
    };
    for parent in (0..nodes.len()).filter(|&node| in_scene[node]) {
        nodes.with(Whole(parent), |json| {
            json.children.iter().try_for_each(|&child| claim_child(parent, child))
        })?;
    }
    for (parent, json) in nodes.iter().enumerate().filter(|(node, _)| !in_scene[*node]) {
        for fault in json.children.iter().filter_map(|&child| claim_child(parent, child).err()) {
            document.report_ignored(format_args!("{}: a child", Named("node", parent, &json.name)), fault);
        }
    }
    Ok(parents)
}

/// The nodes that descend from a root, depth first and starting from those `listed`; then those that do not,
/// because their ancestors form a cycle.
fn sort_parents_first(
    root: &json::Root,
    parents: &[Option<usize>],
    listed: &[usize],
) -> (Vec<usize>, Vec<usize>) {
    let (mut order, mut is_visited, mut stack) = (Vec::new(), vec![false; parents.len()], Vec::new());
    stack.extend(
        (0..parents.len()).rev().chain(listed.iter().rev().copied()).filter(|&node| parents[node].is_none()),
    );
    while let Some(node) = stack.pop() {
        if !is_visited[node] {
            is_visited[node] = true;
            order.push(node);
            stack.extend(list_children(root, parents, node).rev());
        }
    }
    (order, (0..parents.len()).filter(|&node| !is_visited[node]).collect())
}

fn count_instances(root: &json::Root, json: &json::Node) -> Result<Option<usize>> {
    let first = json.extensions.instancing.as_ref().and_then(|json| json.attributes.0.values().next());
    first.map(|&accessor| Ok(root.accessors.get(accessor)?.count.0)).transpose()
}
