//! A doll, built here, with each thing that an avatar can have.

mod body;
mod face;
mod springs;

use crate::animation::{Channel, Clip, Interpolation, Keys, Player};
use crate::avatar::*;
use crate::{Mesh, Model, MorphTarget, Node, Primitive};
use glam::{Quat, Vec3};
use std::sync::Arc;

/// Each node's name, parent and place at rest. Those that start with a small letter are bones.
const NODES: [(&str, &str, [f32; 3]); 12] = [
    ("hips", "", [0.0, 1.0, 0.0]),
    ("chest", "hips", [0.0, 1.3, 0.0]),
    ("head", "chest", [0.0, 1.5, 0.0]),
    ("leftEye", "head", [0.03, 1.6, 0.05]),
    ("rightEye", "head", [-0.03, 1.6, 0.05]),
    ("leftUpperArm", "chest", [0.2, 1.4, 0.0]),
    ("leftLowerArm", "leftUpperArm", [0.5, 1.4, 0.0]),
    ("leftHand", "leftLowerArm", [0.8, 1.4, 0.0]),
    ("Face", "head", [0.0, 1.6, 0.1]),
    ("Tail", "head", [0.0, 1.6, -0.1]),
    ("Middle", "Tail", [0.0, 1.6, -0.3]),
    ("Tip", "Middle", [0.0, 1.6, -0.5]),
];
const MORPHS: [&str; 5] = ["Blink", "smile", "aa", "oh", "lookLeft"];

/// `twist` turns each node's own axes a different way, which must make no difference to anything.
fn doll(scale: f32, twist: f32) -> Model {
    let mut model = Model::default();
    let mut avatar = Avatar::default();
    let axes = |index: usize| Quat::from_scaled_axis(Vec3::new(1.0, index as f32, -2.0) * twist);
    for (index, (name, parent, place)) in NODES.into_iter().enumerate() {
        let parent = NODES.iter().position(|node| node.0 == parent);
        let (above, origin) =
            parent.map_or((Quat::IDENTITY, [0.0; 3]), |parent| (axes(parent), NODES[parent].2));
        let translation = above.inverse() * (Vec3::from(place) - Vec3::from(origin)) * scale;
        let rotation = above.inverse() * axes(index);
        model.nodes.push(Node { name: name.to_owned(), parent, translation, rotation, ..Node::default() });
        avatar.humanoid.bones.extend(name.starts_with(char::is_lowercase).then(|| (name.to_owned(), index)));
    }
    let target = |name: &str| MorphTarget { name: name.to_owned(), ..MorphTarget::default() };
    let mesh = Mesh { morph_targets: MORPHS.map(target).into(), ..Mesh::default() };
    model.nodes[8].primitives.push(Primitive { mesh: mesh.into(), ..Primitive::default() });
    model.avatar = avatar.into();
    model
}

fn avatar(model: &mut Model) -> &mut Avatar {
    Arc::make_mut(&mut model.avatar)
}

fn player(model: Model) -> Player {
    model.check().unwrap();
    Player::new(model.into(), 0.0)
}

/// Adds a clip of one second, in which each node goes through its keys evenly.
fn add_clip(model: &mut Model, name: &str, keys: Vec<(usize, Keys)>) {
    let channel = |(node, keys): (usize, Keys)| {
        let count = match &keys {
            Keys::Translation(keys) | Keys::Scale(keys) => keys.len(),
            Keys::Rotation(keys) => keys.len(),
            Keys::Weights(keys) => keys.len() / MORPHS.len(),
        };
        let times = (0..count).map(|key| key as f32 / (count - 1) as f32).collect();
        Channel { node, interpolation: Interpolation::Linear, times, keys }
    };
    let channels: Vec<_> = keys.into_iter().map(channel).collect();
    model.clips.push(Clip::new(name, &channels).unwrap().into());
}

fn place(player: &Player, name: &str) -> Vec3 {
    player.joint(name).unwrap().translation.into()
}

#[track_caller]
fn assert_near(found: Vec3, wanted: impl Into<Vec3>, within: f32) {
    let wanted = wanted.into();
    assert!(found.distance(wanted) <= within, "{found}, not {wanted}");
}
