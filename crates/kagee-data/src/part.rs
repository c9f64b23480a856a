//! Works out the final settings of each part of a model. The renderer, the baker and `kagee check`
//! all ask here, so they cannot disagree.

use crate::HeadPart;
use crate::{
    Blend, Casts, Color, Error, MToon, Material, MaterialRef, Model, Object, Params, Primitive, Receives,
    Role,
};
use glam::Affine3A;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::sync::Arc;
use wildmatch::WildMatch;

/// One visible primitive of a model, with every setting applied.
///
/// Later sources win: the model's material, the object's keys, glTF extras from the root down to
/// the primitive, then each matching entry of `parts`. Colours multiply.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its node's index.
    pub node: usize,
    /// Its index among that node's primitives.
    pub primitive: usize,
    /// Its material, with `blend` always set.
    pub material: Arc<Material>,
    /// The material's colour times the part's own. The object's [`Object::tint`] is left out, so that
    /// objects which differ only in colour have equal parts.
    pub color: Color,
    /// The part's own flash, if it has one.
    pub flash: Option<Color>,
    /// The part's own position, rotation and scale, applied before its node's.
    pub node_from_part: Affine3A,
    /// The layer that its mesh is drawn into; none if a painted shadow replaces it.
    pub casts: Casts,
    /// The layers that fall on it.
    pub receives: Receives,
    /// Whether what it hides shows a silhouette.
    pub occluder: bool,
    /// Whether mirrors show it.
    pub reflected: bool,
    /// What it is to `show_through` and `face`.
    pub head: HeadPart,
    /// The indices of the entries of the object's `parts` that match it.
    pub matched_entries: Vec<usize>,
    /// All of its keys, the object's included.
    pub keys: Object,
}

impl Part {
    /// The visible parts of `object`, in the order of the model's nodes and their primitives.
    /// The object's own `visible`, transform, colour, opacity and flash have no effect here.
    pub fn list(
        model: &Model,
        object: &Object,
        materials: &BTreeMap<String, Material>,
    ) -> Result<Vec<Self>, Error> {
        let entries = object.parts.as_ref().map_or(&[][..], |parts| &parts.0);
        let patterns: Vec<_> = entries.iter().map(|entry| WildMatch::new(&entry.0.to_lowercase())).collect();
        let matches = |name: &str| -> Vec<bool> {
            patterns.iter().map(|pattern| !name.is_empty() && pattern.matches(&name.to_lowercase())).collect()
        };
        let shared = object.shared();
        let mut materials = Materials {
            named: materials,
            takes_default: model.sprite.is_none() && model.map.is_none(),
            made: HashMap::new(),
        };
        let mut used = vec![false; entries.len()];
        // For each node, the extras that it inherits and the patterns that it or an ancestor matches.
        let mut inherited: Vec<(Vec<&Object>, Vec<bool>)> = Vec::with_capacity(model.nodes.len());
        let mut parts = Vec::new();
        for (index, node) in model.nodes.iter().enumerate() {
            let (mut extras, mut matched) = (Vec::new(), matches(&node.name));
            if let Some(parent) = node.parent {
                extras.clone_from(&inherited[parent].0);
                either(&mut matched, &inherited[parent].1);
            }
            extras.extend(node.extras.as_deref());
            for (place, primitive) in node.primitives.iter().enumerate() {
                let mut matched = matched.clone();
                either(&mut matched, &matches(&primitive.mesh_name));
                either(&mut matched, &matches(&primitive.material_name));
                either(&mut used, &matched);
                let matched_entries: Vec<_> = (0..entries.len()).filter(|&entry| matched[entry]).collect();
                let chosen = matched_entries.iter().map(|&entry| &entries[entry].1);
                let own = extras.iter().copied().chain(primitive.extras.as_deref()).chain(chosen);
                let layers: Vec<&Object> = std::iter::once(&shared).chain(own).collect();
                let keys = layers[1..].iter().fold(layers[0].clone(), |under, layer| layer.over(&under));
                let material = materials.resolve(
                    primitive,
                    &layers,
                    1..=extras.len() + usize::from(primitive.extras.is_some()),
                )?;
                if keys.visible != Some(false) {
                    parts.push(Self { matched_entries, ..Self::new((index, place), material, keys) });
                }
            }
            inherited.push((extras, matched));
        }
        match used.iter().position(|used| !used) {
            Some(unused) => {
                Err(Error::Unknown { kind: "part", name: entries[unused].0.clone(), known: names(model) })
            }
            None => crate::head::assign(model, object, parts),
        }
    }

    fn new((node, primitive): (usize, usize), material: Arc<Material>, keys: Object) -> Self {
        let (casts, receives) = match keys.role.unwrap_or_default() {
            Role::Ground => (Casts::None, Receives::Both),
            Role::Prop => (Casts::Scenery, Receives::Both),
            Role::Actor => (Casts::Low, Receives::High),
        };
        let casts = match keys.casts {
            _ if keys.painted_shadow.is_some() => Casts::None,
            Some(casts) => casts,
            None if keys.shadow_only == Some(true) => Casts::High,
            // A glow or a stain stops no light.
            None if matches!(material.blend, Some(Blend::Add | Blend::Multiply)) => Casts::None,
            None => casts,
        };
        let mut color = material.color.unwrap_or(Color::WHITE);
        // A cut-out is whole wherever it is drawn, as glTF has it.
        if matches!(material.blend, Some(Blend::Opaque | Blend::Cutout)) {
            color = color.with_alpha(1.0);
        }
        Self {
            node,
            primitive,
            color: color * keys.tint(),
            flash: keys.flash,
            node_from_part: keys.transform(),
            casts,
            receives: keys.receives.unwrap_or(receives),
            reflected: keys.reflected.unwrap_or(true),
            head: HeadPart::default(),
            matched_entries: Vec::new(),
            occluder: keys.occluder.unwrap_or(keys.role.unwrap_or_default() == Role::Prop),
            material,
            keys,
        }
    }

    /// Its mesh and the material that the model gave it.
    pub fn of<'a>(&self, model: &'a Model) -> &'a Primitive {
        &model.nodes[self.node].primitives[self.primitive]
    }
}

/// Lays materials over a primitive's own, making each combination once.
struct Materials<'a> {
    named: &'a BTreeMap<String, Material>,
    /// The material called `default` is not for sprites or maps.
    takes_default: bool,
    made: HashMap<Vec<*const Material>, Arc<Material>>,
}

impl Materials<'_> {
    /// `extras` is the layers that came with the model. Other tools write `material` there too, so a name
    /// of theirs that the scene does not define is passed over.
    fn resolve(
        &mut self,
        primitive: &Primitive,
        layers: &[&Object],
        extras: RangeInclusive<usize>,
    ) -> Result<Arc<Material>, Error> {
        let mut stack = vec![&*primitive.material];
        if self.takes_default && layers[0].material.is_none() {
            stack.extend(self.named.get("default"));
        }
        for (index, layer) in layers.iter().enumerate() {
            stack.push(match &layer.material {
                None => continue,
                Some(MaterialRef::Inline(material)) => material,
                Some(MaterialRef::Named(name))
                    if extras.contains(&index) && !self.named.contains_key(name) =>
                {
                    continue;
                }
                Some(MaterialRef::Named(name)) => self.named.get(name).ok_or_else(|| Error::Unknown {
                    kind: "material",
                    name: name.clone(),
                    known: self.named.keys().cloned().collect(),
                })?,
            });
        }
        let key = stack.iter().map(|&material| std::ptr::from_ref(material)).collect();
        Ok(self.made.entry(key).or_insert_with(|| Arc::new(flatten(&stack))).clone())
    }
}

/// A model's alpha mode is as the artist chose. A colour or a texture laid over it brings its alpha
/// along, since whoever wrote `color = "#ffffff80"` wants to see through.
fn flatten(stack: &[&Material]) -> Material {
    let laid = stack[1..].iter().fold(Material::default(), |under, layer| layer.over(&under));
    let mut material = laid.over(stack[0]);
    material.mtoon = flatten_mtoon(stack);
    material.params = flatten_params(stack);
    if laid.blend.is_none() && matches!(material.blend, None | Some(Blend::Opaque)) {
        let own = if material.blend.is_none() { &material } else { &laid };
        material.blend = Some(needed_blend(own));
    }
    material
}

/// MToon's keys replace one by one. A new outline is unlit, as outlines are, unless its layer says otherwise.
fn flatten_mtoon(stack: &[&Material]) -> Option<Box<MToon>> {
    stack.iter().fold(None, |mut under: Option<Box<MToon>>, layer| {
        under.iter_mut().filter(|_| layer.outline.is_some()).for_each(|under| under.outline_lighting = None);
        let Some(own) = &layer.mtoon else { return under };
        Some(own.over(&under.unwrap_or_default()).into())
    })
}

/// Parameters replace one by one, and go with their shader when another takes its place. With no shader
/// they do not apply.
fn flatten_params(stack: &[&Material]) -> Option<Params> {
    let (mut shader, mut params) = (None, None::<Params>);
    for layer in stack {
        if let Some(own) = &layer.shader {
            params.take_if(|_| shader.is_some_and(|under| under != own));
            shader = Some(own);
        }
        if let Some(own) = &layer.params {
            params.get_or_insert_default().0.extend(own.0.clone());
        }
    }
    params.filter(|_| shader.is_some())
}

fn needed_blend(material: &Material) -> Blend {
    if material.color.is_some_and(|color| color.alpha() < 1.0) {
        return Blend::Alpha;
    }
    let Some(Ok(image)) = material.texture.as_ref().map(|texture| texture.image.loaded()) else {
        return Blend::Opaque;
    };
    let alphas = || image.rgba().iter().skip(3).step_by(4);
    if alphas().all(|&alpha| alpha == 255) {
        Blend::Opaque
    } else if material.alpha_cutoff.is_some() || alphas().all(|&alpha| alpha == 0 || alpha == 255) {
        Blend::Cutout
    } else {
        Blend::Alpha
    }
}

fn either(into: &mut [bool], other: &[bool]) {
    into.iter_mut().zip(other).for_each(|(into, other)| *into |= other);
}

pub(crate) fn names(model: &Model) -> Vec<String> {
    let drawn = model.nodes.iter().flat_map(|node| {
        node.primitives
            .iter()
            .flat_map(|primitive| [&node.name, &primitive.mesh_name, &primitive.material_name])
    });
    drawn.filter(|name| !name.is_empty()).cloned().collect::<BTreeSet<_>>().into_iter().collect()
}
