//! The conditions under which a key applies, and the usages that they are tested against.

use crate::{Bounds, Effect, Environment, Mesh, Model, Object, Part, Shading, Topology};
use std::cell::OnceCell;
use std::collections::HashMap;

/// Something that must be true for a key to apply.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    /// A noun phrase that continues "it requires".
    pub description: &'static str,
    /// Whether a key's description in the schema lists it. Conditions that nearly always hold are left out.
    pub is_documented: bool,
    test: Test,
}

#[derive(Clone, Copy, Debug)]
enum Test {
    Model(fn(&Model) -> bool),
    Object(fn(&Model, &Object) -> bool),
    Part(fn(&PartUsage) -> bool),
    EffectLayer(fn(&Effect) -> bool),
    Usage(fn(&Usage) -> bool),
}

impl Condition {
    /// A condition on an object's model.
    pub const fn on_model(description: &'static str, test: fn(&Model) -> bool) -> Self {
        Self { description, is_documented: true, test: Test::Model(test) }
    }

    /// A condition on an object's model and its own keys.
    pub const fn on_object(description: &'static str, test: fn(&Model, &Object) -> bool) -> Self {
        Self { description, is_documented: true, test: Test::Object(test) }
    }

    /// A condition on one resolved part of an object.
    pub const fn on_part(description: &'static str, test: fn(&PartUsage) -> bool) -> Self {
        Self { description, is_documented: true, test: Test::Part(test) }
    }

    /// A condition on one flattened layer of an effect.
    pub const fn on_effect_layer(description: &'static str, test: fn(&Effect) -> bool) -> Self {
        Self { description, is_documented: true, test: Test::EffectLayer(test) }
    }

    /// A condition on the whole usage, which includes the environment.
    pub const fn on_usage(description: &'static str, test: fn(&Usage) -> bool) -> Self {
        Self { description, is_documented: true, test: Test::Usage(test) }
    }

    /// Clears [`Self::is_documented`].
    pub const fn undocumented(self) -> Self {
        Self { is_documented: false, ..self }
    }

    /// Whether it holds for `usage`. A condition on another kind of subject always holds.
    pub fn holds_for(&self, usage: &Usage) -> bool {
        match (self.test, usage.subject) {
            (Test::Usage(test), _) => test(usage),
            (Test::Model(_) | Test::Object(_), Subject::Part { object, part, .. }) => {
                self.allows_object(part.model, object)
            }
            (Test::Part(test), Subject::Part { part, .. }) => test(part),
            (Test::EffectLayer(test), Subject::EffectLayer(layer)) => test(layer),
            _ => true,
        }
    }

    /// Returns false if it fails whatever the object's parts and the environment are.
    pub fn allows_object(&self, model: &Model, object: &Object) -> bool {
        match self.test {
            Test::Model(test) => test(model),
            Test::Object(test) => test(model, object),
            _ => true,
        }
    }
}

/// One place where a table's keys are used. A key applies if its conditions hold for at least one usage.
#[derive(Clone, Copy)]
pub struct Usage<'a> {
    /// The scene's environment.
    pub environment: &'a Environment,
    /// Whether the environment or any object has a lamp.
    pub has_lamps: bool,
    /// What the keys are applied to.
    pub subject: Subject<'a>,
}

/// What a table's keys are applied to.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// The scene as a whole.
    Scene,
    /// One part of an object.
    Part {
        /// The object's own keys.
        object: &'a Object,
        /// The part, with all its keys resolved.
        part: &'a PartUsage<'a>,
        /// Whether the table is an entry of the object's `parts`.
        is_parts_entry: bool,
    },
    /// One flattened layer of an effect.
    EffectLayer(&'a Effect),
}

impl Usage<'_> {
    /// Whether the scene is 2D.
    pub fn is_2d(&self) -> bool {
        self.environment.world.sort_axis.is_some()
    }

    /// Applies `test` to the object and the part. Returns true for any other subject.
    pub(super) fn test_part(&self, test: impl Fn(&Object, &PartUsage) -> bool) -> bool {
        !matches!(self.subject, Subject::Part { object, part, .. } if !test(object, part))
    }
}

/// A resolved part, with the properties that conditions read. Those that take a pass over the mesh are cached.
pub struct PartUsage<'a> {
    /// The object's model.
    pub model: &'a Model,
    /// The part.
    pub part: &'a Part,
    is_planar: OnceCell<bool>,
    has_flat_face: OnceCell<bool>,
    shader_tokens: OnceCell<Vec<&'a str>>,
}

impl<'a> PartUsage<'a> {
    /// `part` must be one of `model`'s.
    pub fn new(model: &'a Model, part: &'a Part) -> Self {
        let (is_planar, has_flat_face, shader_tokens) = Default::default();
        Self { model, part, is_planar, has_flat_face, shader_tokens }
    }

    pub(super) fn get_mesh(&self) -> &Mesh {
        &self.part.of(self.model).mesh
    }

    /// Whether it is a sprite or a map.
    pub(super) fn is_quad(&self) -> bool {
        self.model.sprite.is_some() || self.model.map.is_some()
    }

    pub(super) fn has_triangles(&self) -> bool {
        self.get_mesh().topology == Topology::Triangles
    }

    /// The shading that the renderer uses, which is not always the material's.
    pub(super) fn get_shading(&self) -> Shading {
        let Part { keys, material, .. } = self.part;
        if self.is_quad() {
            let is_billboard =
                self.model.sprite.is_some() && keys.billboard.unwrap_or_default() != Default::default();
            material.shading.unwrap_or(if is_billboard { Shading::Toon } else { Shading::Unlit })
        } else if keys.lightmap.is_some() || !self.has_triangles() && self.get_mesh().normals.is_empty() {
            Shading::Unlit
        } else {
            material.shading.unwrap_or_default()
        }
    }

    /// Whether its node is a joint of a skin, or a descendant of one.
    pub(super) fn is_in_skeleton(&self) -> bool {
        let mut ancestors =
            std::iter::successors(Some(self.part.node), |&node| self.model.nodes[node].parent);
        ancestors
            .any(|node| self.model.skins.iter().flat_map(|skin| &skin.joints).any(|joint| joint.0 == node))
    }

    pub(super) fn is_skinned(&self) -> bool {
        self.model.nodes[self.part.node].skin.is_some() && !self.get_mesh().joints.is_empty()
    }

    /// Whether the mesh's bounding box has no thickness.
    pub(super) fn is_planar(&self) -> bool {
        *self.is_planar.get_or_init(|| {
            let half_size = Bounds::of(self.get_mesh().positions.iter().copied()).half();
            half_size.min_element() <= half_size.max_element() * 1e-5
        })
    }

    /// Returns false only if no triangle is flat-shaded and no direction has a large fraction of the mesh's area.
    pub(super) fn has_flat_face(&self) -> bool {
        /// The renderer reflects in a smooth-shaded plane only if it has this fraction of the area.
        const MIN_AREA_FRACTION: f32 = 0.05;
        *self.has_flat_face.get_or_init(|| {
            let mesh = self.get_mesh();
            let mut area_by_normal = HashMap::<_, f32>::new();
            for triangle in mesh.indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
                let scaled_normal = (b - a).cross(c - a);
                let Some(normal) = scaled_normal.try_normalize() else { continue };
                let mut vertex_normals =
                    triangle.iter().filter_map(|&index| mesh.normals.get(index as usize));
                if vertex_normals.all(|own| own.normalize_or_zero().dot(normal) > 0.99995) {
                    return true;
                }
                *area_by_normal.entry((normal * 20.0).round().as_ivec3()).or_default() +=
                    scaled_normal.length();
            }
            let total_area: f32 = area_by_normal.values().sum();
            area_by_normal.values().any(|&area| area >= total_area * MIN_AREA_FRACTION)
        })
    }

    /// The identifiers and keywords of its custom shader, without `//` comments.
    fn get_shader_tokens(&self) -> &[&str] {
        self.shader_tokens.get_or_init(|| {
            let shader = self.part.material.shader.as_ref().and_then(|shader| shader.loaded().ok());
            let lines = shader.into_iter().flat_map(|shader| shader.text().lines());
            let code = lines.filter_map(|line| line.split("//").next());
            let tokens =
                code.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
            tokens.filter(|token| !token.is_empty()).collect()
        })
    }

    /// Whether its custom shader mentions `identifier`.
    pub(super) fn shader_uses(&self, identifier: &str) -> bool {
        self.get_shader_tokens().contains(&identifier)
    }

    /// Returns false if a custom `lighting` function replaces the built-in lighting and never calls it.
    pub(super) fn uses_builtin_lighting(&self) -> bool {
        let has_lighting_function =
            self.get_shader_tokens().array_windows().any(|pair| *pair == ["fn", "lighting"]);
        !has_lighting_function || self.shader_uses("toon")
    }
}
