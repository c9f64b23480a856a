//! What each node holds: its transform, primitives, skin, camera and instances.

use super::accessor::Elements;
use super::document::Document;
use super::extras::Extras;
use super::fault::{Fault, Named, Result, within};
use super::json;
use super::list::Whole;
use super::primitive::Meshes;
use super::tree::{Placed, Tree};
use glam::{Affine3A, Mat3, Mat4, Quat, Vec3, Vec4};
use kagee_data::{Lens, Model, ModelCamera, Node, Skin};
use std::collections::HashMap;

/// The model, but for its clips.
pub(super) fn read_all(document: &Document, tree: &Tree, meshes: &Meshes, extras: &Extras) -> Result<Model> {
    let root = document.root;
    let (mut model, mut skins) = (Model::default(), HashMap::new());
    model.nodes.extend(
        tree.turned.then(|| Node { rotation: Quat::from_xyzw(0.0, 1.0, 0.0, 0.0), ..Node::default() }),
    );
    for (index, placed) in tree.kept() {
        root.nodes.with(index, |json| {
            let mut node = Node { name: json.name.clone(), parent: placed.parent, ..transform(json) };
            if placed.in_scene {
                let label = Named("node", index.0, &json.name);
                node.extras = extras.read(&json.extras, &label).map(Box::new);
                forget_copied_transform(&mut node);
                if json.extensions.visibility.visible == Some(false) {
                    node.extras.get_or_insert_default().visible = Some(false);
                }
                match json.camera.map(|camera| root.cameras.with(camera, read_lens)) {
                    Some(Ok(lens)) => model.cameras.push(ModelCamera { node: placed.index, lens }),
                    Some(Err(fault)) => document.report_ignored(format_args!("{label}: its camera"), fault),
                    None => {}
                }
            }
            model.nodes.push(node);
            let Some(mesh) = json.mesh.filter(|_| !placed.drawn_by.is_empty()) else { return Ok(()) };
            if placed.drawn_by.start > placed.index {
                model.nodes.extend(within("its instances", || read_instances(document, json, placed))?);
            }
            if !get_weights(root, json).iter().all(|weight| weight.is_finite()) {
                return Err(Fault::damaged("a morph weight is not a number"));
            }
            if let Some(skin) = json.skin.filter(|skin| !skins.contains_key(skin)) {
                skins.insert(skin, model.skins.len());
                model.skins.push(root.skins.with(skin, |skin| read_skin(document, tree, skin))?);
            }
            for node in &mut model.nodes[placed.drawn_by.clone()] {
                (node.primitives, node.weights) = (meshes[&mesh].clone(), get_weights(root, json).to_vec());
                // Clips may key the morph targets of a primitive that was dropped for having nothing to draw.
                let file_primitives = &root.meshes[mesh.0].primitives;
                if node.primitives.len() < file_primitives.len() {
                    let target_counts = file_primitives.iter().map(|primitive| primitive.targets.len());
                    node.weights.resize(target_counts.fold(node.weights.len(), usize::max), 0.0);
                }
                node.skin = json.skin.map(|skin| skins[&skin]);
            }
            Ok(())
        })?;
    }
    Ok(model)
}

/// The morph weights of a drawn node at rest: its own, or else its mesh's.
pub(super) fn get_weights<'a>(root: &'a json::Root, json: &'a json::Node) -> &'a [f32] {
    json.weights.as_deref().or_else(|| Some(&root.meshes[json.mesh?.0].weights)).unwrap_or_default()
}

fn read_skin(document: &Document, tree: &Tree, json: &json::Skin) -> Result<Skin> {
    let matrix = |numbers: [f32; 16]| Affine3A::from_mat4(Mat4::from_cols_array(&numbers));
    let binds = match json.inverse_bind_matrices {
        Some(accessor) => {
            // Skins may share an accessor that is longer than they need.
            let mut elements = Elements::of(document, accessor)?;
            elements.count = elements.count.min(json.joints.len());
            elements.floats(None, matrix)?
        }
        None => vec![Affine3A::IDENTITY; json.joints.len()],
    };
    if binds.len() < json.joints.len() || !binds.iter().all(Affine3A::is_finite) {
        return Err(Fault::damaged("it lacks a finite inverse bind matrix for each joint"));
    }
    // The tree keeps every joint of a skin that is drawn.
    let joints = json.joints.iter().flat_map(|&Whole(joint)| &tree.placed[joint]);
    Ok(Skin { joints: joints.map(|placed| placed.index).zip(binds).collect() })
}

fn read_instances(document: &Document, json: &json::Node, placed: &Placed) -> Result<Vec<Node>> {
    let mut nodes = vec![Node { parent: Some(placed.index), ..Node::default() }; placed.drawn_by.len()];
    for (semantic, &accessor) in json.extensions.instancing.iter().flat_map(|json| &json.attributes.0) {
        let elements = || match Elements::of(document, accessor)? {
            elements if elements.count == placed.drawn_by.len() => Ok(elements),
            _ => Err(Fault::damaged("their attributes differ in length")),
        };
        let (nodes, vectors) = (nodes.iter_mut(), || elements()?.floats(None, Vec3::from));
        match semantic.as_str() {
            "TRANSLATION" => nodes.zip(vectors()?).for_each(|(node, value)| node.translation = value),
            "ROTATION" => {
                nodes.zip(elements()?.floats(None, unit)?).for_each(|(node, to)| node.rotation = to)
            }
            "SCALE" => nodes.zip(vectors()?).for_each(|(node, value)| node.scale = value),
            _ => {}
        }
    }
    Ok(nodes)
}

fn unit(numbers: [f32; 4]) -> Quat {
    Quat::from_vec4(Vec4::from(numbers).normalize_or(Vec4::W))
}

/// A node with only its transform.
fn transform(json: &json::Node) -> Node {
    let Some(matrix) =
        json.matrix.as_ref().map(Mat4::from_cols_array).filter(|&matrix| matrix != Mat4::IDENTITY)
    else {
        let (rotation, scale) =
            (json.rotation.map_or(Quat::IDENTITY, unit), json.scale.map_or(Vec3::ONE, Vec3::from));
        return Node { translation: json.translation.into(), rotation, scale, ..Node::default() };
    };
    // glam's decomposition divides by each axis's length, and a scale of 0 is a usual way to hide something.
    let linear = Mat3::from_mat4(matrix);
    let mut scale = Vec3::from(std::array::from_fn(|axis| linear.col(axis).length()));
    let mut axes: [Vec3; 3] = std::array::from_fn(|axis| linear.col(axis).normalize_or_zero());
    for axis in 0..3 {
        let (next, last) = (axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
        if axes[axis] == Vec3::ZERO {
            axes[axis] =
                next.cross(last).normalize_or((next + last).normalize_or(Vec3::Y).any_orthonormal_vector());
        }
    }
    if axes[0].cross(axes[1]).dot(axes[2]) < 0.0 {
        (axes[0], scale.x) = (-axes[0], -scale.x);
    }
    let rotation = unit(Quat::from_rotation_axes(axes[0], axes[1], axes[2]).into());
    Node { translation: matrix.w_axis.truncate(), rotation, scale, ..Node::default() }
}

/// Editors keep a copy of a node's transform in its extras, which must not be applied a second time.
fn forget_copied_transform(node: &mut Node) {
    let Some(extras) = &mut node.extras else { return };
    let copied = match (extras.position, extras.scale) {
        (Some(position), _) => position.abs_diff_eq(node.translation, 1e-4),
        (None, scale) => scale.is_some_and(|scale| scale.0.abs_diff_eq(node.scale, 1e-4)),
    };
    if copied {
        (extras.position, extras.rotation, extras.scale) = (None, None, None);
    }
}

fn read_lens(json: &json::Camera) -> Result<Lens> {
    match (&json.perspective, &json.orthographic) {
        (Some(perspective), _) => Ok(Lens::Fov(perspective.yfov.to_degrees())),
        (None, Some(orthographic)) => Ok(Lens::Height(orthographic.ymag.abs() * 2.0)),
        (None, None) => Err(Fault::damaged("it is neither perspective nor orthographic")),
    }
}
