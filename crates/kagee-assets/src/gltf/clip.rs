//! Animations, as clips of the nodes that the model keeps.
//!
//! A model can be drawn without its clips, so a channel that is invalid or unsupported is skipped with a notice.

use super::accessor::Elements;
use super::document::Document;
use super::fault::{Fault, Named, Result};
use super::json::{self, Property};
use super::list::Whole;
use super::material_animation::{self, DriverNodes};
use super::pointer::{MaterialTarget, Target, TextureSlot, TransformComponent};
use super::tree::Tree;
use super::{node, vrm};
use glam::{Quat, Vec3};
use kagee_data::animation::{Channel, Clip, Interpolation, Keys};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashSet};
use std::{ops::Range, sync::Arc};

pub(super) fn read_all(
    document: &Document,
    tree: &Tree,
    driver_nodes: &DriverNodes,
) -> Result<Vec<Arc<Clip>>> {
    let animations = &document.root.animations;
    let read_clip = |(index, name): (usize, String)| {
        let animation = animations.get(Whole(index)).ok()?;
        let reader = ClipReader {
            document,
            tree,
            driver_nodes,
            animation,
            label: Named("animation", index, &animation.name),
            channels: Vec::new(),
            morph_curves: BTreeMap::new(),
            uv_curves: BTreeMap::new(),
        };
        Some(Clip::new(name, &reader.read_channels()).map(Arc::new))
    };
    let clips: Vec<_> = assign_names(animations).into_par_iter().enumerate().filter_map(read_clip).collect();
    Ok(clips.into_iter().collect::<std::result::Result<_, _>>()?)
}

/// Clips are played by name, so one without a name of its own is told apart by its index.
fn assign_names(animations: &[json::Animation]) -> Vec<String> {
    let mut taken = HashSet::new();
    let names = animations.iter().enumerate().map(|(index, json)| match json.name.as_str() {
        "" => index.to_string(),
        name if taken.insert(name) => name.to_owned(),
        name => format!("{name}.{index}"),
    });
    names.collect()
}

struct ClipReader<'a> {
    document: &'a Document<'a>,
    tree: &'a Tree,
    driver_nodes: &'a DriverNodes,
    animation: &'a json::Animation,
    label: Named<'a>,
    channels: Vec<Channel>,
    /// For each of the file's nodes, the curves of single morph weights with their targets' indices.
    morph_curves: BTreeMap<Whole, Vec<(usize, Channel)>>,
    /// For each material and component, the curve of each texture.
    uv_curves: BTreeMap<(Whole, TransformComponent), Vec<(TextureSlot, Channel)>>,
}

impl ClipReader<'_> {
    fn read_channels(mut self) -> Vec<Channel> {
        for (index, json) in self.animation.channels.iter().enumerate() {
            if let Err(fault) = self.read_channel(json) {
                self.document.report_ignored(format_args!("{}: channel {index}", self.label), fault);
            }
        }
        for (node, curves) in std::mem::take(&mut self.morph_curves) {
            if let Err(fault) = self.merge_morph_curves(node, curves) {
                self.document
                    .report_ignored(format_args!("{}: the weights of node {}", self.label, node.0), fault);
            }
        }
        for ((material, _), curves) in std::mem::take(&mut self.uv_curves) {
            if let Err(fault) = self.merge_uv_curves(material, curves) {
                let subject =
                    format_args!("{}: the texture transform of material {}", self.label, material.0);
                self.document.report_ignored(subject, fault);
            }
        }
        self.channels
    }

    fn read_channel(&mut self, json: &json::Channel) -> Result<()> {
        match Target::parse(&json.target) {
            Target::Node(node, Property::Weights) => self.read_weights(json, node),
            Target::Node(node, property) => self.read_transform(json, node, property),
            Target::MorphWeight(node, morph_target) => {
                if !self.find_morphed_nodes(node)?.is_empty() {
                    let curve = self.read_curve(json, 0, read_weight_keys)?;
                    self.morph_curves
                        .entry(node)
                        .or_default()
                        .extend(curve.map(|curve| (morph_target, curve)));
                }
                Ok(())
            }
            Target::Material(material, target) => self.read_material(json, material, target),
            Target::Unsupported => match &json.target.extensions.pointer {
                Some(extension) => Err(Fault::new(
                    format!("kagee cannot animate {:.200}", extension.pointer),
                    "a pointer may name a node's transform or weights, or a material's base colour, emission or \
                     texture transform",
                )),
                // The specification has readers skip a channel that names no node.
                None => Ok(()),
            },
        }
    }

    fn read_transform(&mut self, json: &json::Channel, node: Whole, property: Property) -> Result<()> {
        self.document.root.nodes.check_index(node)?;
        let Some(placed) = &self.tree.placed[node.0] else { return Ok(()) };
        let curve = self.read_curve(json, placed.index, |output| {
            Ok(match property {
                Property::Translation => Keys::Translation(output.floats(None, Vec3::from)?),
                Property::Rotation => Keys::Rotation(output.floats(None, Quat::from_array)?),
                _ => Keys::Scale(output.floats(None, Vec3::from)?),
            })
        })?;
        self.channels.extend(curve);
        Ok(())
    }

    fn read_weights(&mut self, json: &json::Channel, node: Whole) -> Result<()> {
        let nodes = self.find_morphed_nodes(node)?;
        if nodes.is_empty() {
            return Ok(());
        }
        let Some(curve) = self.read_curve(json, 0, read_weight_keys)? else { return Ok(()) };
        let (key_count, target_count) =
            (curve.times.len() * curve.interpolation.values_per_key(), self.count_morph_targets(node));
        // A pose stores weights in fours, so a surplus within the last four does no harm.
        if matches!(&curve.keys, Keys::Weights(weights) if weights.len() / key_count > target_count.next_multiple_of(4))
        {
            return Err(Fault::damaged(format!(
                "it has more weights than the node's {target_count} morph targets"
            )));
        }
        self.channels.extend(nodes.map(|node| Channel { node, ..curve.clone() }));
        Ok(())
    }

    fn read_material(&mut self, json: &json::Channel, material: Whole, target: MaterialTarget) -> Result<()> {
        self.document.root.materials.check_index(material)?;
        let Some(node) = self.driver_nodes.find_node(self.document.root, material, target) else {
            return Ok(());
        };
        let curve = self.read_curve(json, node, |output| material_animation::read_keys(target, output))?;
        match target {
            MaterialTarget::TextureTransform(slot, component) => {
                self.uv_curves
                    .entry((material, component))
                    .or_default()
                    .extend(curve.map(|curve| (slot, curve)));
            }
            _ => self.channels.extend(curve),
        }
        Ok(())
    }

    /// The curve of the sampler of `json`, as a channel of `node`. A sampler with no keys gives none.
    fn read_curve(
        &self,
        json: &json::Channel,
        node: usize,
        read_keys: impl FnOnce(&Elements) -> Result<Keys>,
    ) -> Result<Option<Channel>> {
        self.animation.samplers.with(json.sampler, |sampler| {
            let input = Elements::of(self.document, sampler.input)?;
            if input.count == 0 {
                return Ok(None);
            }
            let interpolation = match sampler.interpolation {
                json::Interpolation::Step => Interpolation::Step,
                json::Interpolation::Linear => Interpolation::Linear,
                json::Interpolation::CubicSpline => Interpolation::CubicSpline,
            };
            let keys = read_keys(&Elements::of(self.document, sampler.output)?)?;
            let channel = Channel { node, interpolation, times: input.floats(None, |[time]| time)?, keys };
            channel.check()?;
            Ok(Some(channel))
        })
    }

    fn count_morph_targets(&self, node: Whole) -> usize {
        let root = self.document.root;
        let mesh = root.nodes[node.0].mesh.and_then(|mesh| root.meshes.get(mesh).ok());
        let primitives = mesh.into_iter().flat_map(|mesh| mesh.primitives.iter());
        primitives.map(|primitive| primitive.targets.len()).max().unwrap_or(0)
    }

    /// The model's nodes that draw the mesh of the file's `node`, if that has morph targets.
    fn find_morphed_nodes(&self, node: Whole) -> Result<Range<usize>> {
        self.document.root.nodes.check_index(node)?;
        let placed = self.tree.placed[node.0].as_ref().filter(|_| self.count_morph_targets(node) > 0);
        Ok(placed.map_or(0..0, |placed| placed.drawn_by.clone()))
    }

    fn merge_morph_curves(&mut self, node: Whole, curves: Vec<(usize, Channel)>) -> Result<()> {
        let (nodes, root) = (self.find_morphed_nodes(node)?, self.document.root);
        let mut rest_weights = node::get_weights(root, &root.nodes[node.0]).to_vec();
        rest_weights.resize(self.count_morph_targets(node), 0.0);
        let key_count: usize = curves.iter().map(|(_, curve)| curve.times.len()).sum();
        let bytes_per_sample = (rest_weights.len() + curves.len()) * 3 * size_of::<f32>();
        self.document
            .spend(key_count.saturating_mul(Channel::MAX_SAMPLES_PER_KEY * nodes.len()), bytes_per_sample)?;
        let merged = Channel::merge_weights(0, &rest_weights, curves)?;
        merged.check()?;
        self.channels.extend(nodes.map(|node| Channel { node, ..merged.clone() }));
        Ok(())
    }

    /// A material has one animated transform for all its textures, so each must have the same curve.
    fn merge_uv_curves(&mut self, material: Whole, mut curves: Vec<(TextureSlot, Channel)>) -> Result<()> {
        let Some((first_slot, first_curve)) = curves.pop() else { return Ok(()) };
        let json = &self.document.root.materials[material.0];
        let has_same_curve = |slot: TextureSlot| {
            slot == first_slot
                || material_animation::get_texture(json, slot).is_none()
                || curves.iter().any(|(other_slot, curve)| *other_slot == slot && *curve == first_curve)
        };
        let has_mtoon_texture = vrm::materials::textures(json).iter().any(Option::is_some);
        if has_mtoon_texture
            || ![TextureSlot::BaseColor, TextureSlot::Emissive].into_iter().all(has_same_curve)
        {
            let problem = "the material's textures do not all have the same curve";
            return Err(Fault::new(problem, "animate them alike, or give each its own material"));
        }
        self.channels.push(first_curve);
        Ok(())
    }
}

fn read_weight_keys(output: &Elements) -> Result<Keys> {
    output.floats(None, |[weight]| weight).map(Keys::Weights)
}
