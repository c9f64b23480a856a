//! A model with an object's settings applied, ready to instantiate.
//!
//! Objects that differ only in transform, colour or pose share one prefab, so spawning another one resolves no
//! name patterns and creates no GPU resource.

use super::skinning::Skeleton;
use super::{BatchKey, Placement, PrefabBuilder, PrimitiveBuilder, RenderPrimitive, Resources, SceneHooks};
use crate::Error;
use crate::cache::ArcByAddress;
use crate::material::{GpuMaterial, MaterialOverride, adapt_parts, promote_opaque_parts};
use crate::mesh::instance_data;
use crate::pipeline::ShaderDefs;
use kagee_data::animation::Pose;
use kagee_data::{Color, Material, Mesh, Model, Object, Part, SettingsKey};
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

/// About this many unused prefabs are kept for each model, so that respawning an object does not rebuild one.
const MAX_UNUSED_PREFABS: usize = 32;

/// A model, and what the renderer derives from it once.
pub(crate) struct ModelSource {
    pub model: Arc<Model>,
    pub rest_pose: Pose,
    pub(super) skeleton: Skeleton,
}

pub(crate) struct Prefab {
    pub source: Arc<ModelSource>,
    /// The shared settings that it was built from.
    pub settings: Object,
    pub primitives: Vec<RenderPrimitive>,
    /// The offset of the joint palette in an object's block, if any primitive is skinned.
    pub(super) palette_offset: Option<u32>,
    /// The texel count of an object's block: instance data, then morph lists, then the joint palette.
    pub(super) block_length: usize,
    /// Each is set if it is true of any primitive.
    pub(super) has_instance_hooks: bool,
    pub(super) has_custom_placement: bool,
    pub(super) follows_clip_time: bool,
}

impl Prefab {
    fn new(source: Arc<ModelSource>, settings: Object, mut primitives: Vec<RenderPrimitive>) -> Self {
        let mut block_length = 0;
        for primitive in &mut primitives {
            primitive.data_offset = block_length as u32;
            block_length += instance_data::BASE_LENGTH + primitive.extra_texels.len();
        }
        for primitive in &mut primitives {
            primitive.morph_list_offset = block_length as u32;
            block_length += primitive.key.mesh.morphs.as_ref().map_or(0, |morphs| morphs.get_list_length());
        }
        let mut palette_offset = None;
        if primitives.iter().any(|primitive| matches!(primitive.placement, Placement::Skinned(_))) {
            palette_offset = Some(block_length as u32);
            block_length += source.skeleton.palette.len() * 3;
        }
        Self {
            has_instance_hooks: primitives.iter().any(|primitive| primitive.has_instance_hooks),
            has_custom_placement: primitives
                .iter()
                .any(|primitive| matches!(primitive.placement, Placement::Custom)),
            follows_clip_time: primitives.iter().any(|primitive| primitive.follows_clip_time),
            source,
            settings,
            primitives,
            palette_offset,
            block_length,
        }
    }
}

/// What building a prefab needs besides the model and the settings.
pub(crate) struct PrefabInputs<'a, H> {
    pub resources: &'a mut Resources,
    pub hooks: &'a mut H,
    pub named_materials: &'a BTreeMap<String, Material>,
}

/// One part of a merged mesh: its node, its primitive index, and the bits of its vertex colour.
type MergedPart = (usize, usize, [u32; 4]);

/// The prefabs of one model.
pub(crate) struct PrefabCache {
    source: Arc<ModelSource>,
    prefabs: HashMap<SettingsKey<Object>, Arc<Prefab>>,
    last_used: Option<Arc<Prefab>>,
    /// The prefab count at which unused ones are next removed.
    eviction_threshold: usize,
    merged_meshes: HashMap<Vec<MergedPart>, Weak<Mesh>>,
}

impl PrefabCache {
    pub(super) fn new(model: Arc<Model>) -> Result<Self, Error> {
        model.check()?;
        let rest_pose = Pose::rest(&model);
        let skeleton = Skeleton::new(&model, &rest_pose)?;
        Ok(Self::from_source(Arc::new(ModelSource { model, rest_pose, skeleton })))
    }

    fn from_source(source: Arc<ModelSource>) -> Self {
        Self {
            source,
            prefabs: HashMap::new(),
            last_used: None,
            eviction_threshold: MAX_UNUSED_PREFABS,
            merged_meshes: HashMap::new(),
        }
    }

    pub fn model(&self) -> &Model {
        &self.source.model
    }

    /// Returns whether any object holds one of its prefabs.
    pub(super) fn is_in_use(&self) -> bool {
        let reference_count: usize = self.prefabs.values().map(Arc::strong_count).sum();
        reference_count > self.prefabs.len() + usize::from(self.last_used.is_some())
    }

    pub(super) fn clone_without_prefabs(&self) -> Self {
        Self { merged_meshes: self.merged_meshes.clone(), ..Self::from_source(self.source.clone()) }
    }

    pub(super) fn get_prefab(
        &mut self,
        inputs: &mut PrefabInputs<impl SceneHooks>,
        settings: &Object,
    ) -> Result<Arc<Prefab>, Error> {
        let key = SettingsKey(Object { parts: settings.parts.clone(), ..settings.shared() });
        if let Some(prefab) = &self.last_used
            && prefab.settings == key.0
        {
            return Ok(prefab.clone());
        }
        let prefab = match self.prefabs.get(&key) {
            Some(prefab) => prefab.clone(),
            None => {
                let prefab = Arc::new(self.build_prefab(inputs, key.0.clone())?);
                self.evict_unused();
                self.prefabs.insert(key, prefab.clone());
                prefab
            }
        };
        self.last_used = Some(prefab.clone());
        Ok(prefab)
    }

    fn evict_unused(&mut self) {
        if self.prefabs.len() >= self.eviction_threshold {
            self.prefabs.retain(|_, prefab| Arc::strong_count(prefab) > 1);
            self.merged_meshes.retain(|_, mesh| mesh.strong_count() > 0);
            self.eviction_threshold = self.prefabs.len() * 2 + MAX_UNUSED_PREFABS;
        }
    }

    fn build_prefab(
        &mut self,
        PrefabInputs { resources, hooks, named_materials }: &mut PrefabInputs<impl SceneHooks>,
        settings: Object,
    ) -> Result<Prefab, Error> {
        let source = self.source.clone();
        let mut parts = Part::list(&source.model, &settings, named_materials)?;
        parts.retain(|part| !part.of(&source.model).mesh.indices.is_empty());
        for part in &mut parts {
            hooks.filter_part(part);
        }
        if source.model.sprite.is_none() && source.model.map.is_none() {
            promote_opaque_parts(&source.model, &mut parts);
        }
        adapt_parts(&source.model, &mut parts);
        for part in &parts {
            resources.materials.shaders.check_part(&source.model, part)?;
        }

        let mut primitives = Vec::new();
        if let Some(part) = parts.first() {
            primitives.extend(RenderPrimitive::from_sprite(resources, &source.model, part)?);
        }
        if primitives.is_empty() {
            for group in group_parts(&source, resources, &parts)? {
                primitives.push(self.build_mesh_primitive(resources, &parts, group)?);
            }
        }
        let is_single_mesh = primitives.len() == 1 && matches!(primitives[0].placement, Placement::Node(_));
        for primitive in &mut primitives {
            primitive.key.has_depth_prepass = !is_single_mesh || primitive.key.material.outline.is_some();
            hooks.configure_primitive(
                &parts[primitive.part_index],
                &mut PrimitiveBuilder { resources, primitive },
            )?;
        }
        hooks.configure_prefab(&mut PrefabBuilder {
            resources,
            source: &source,
            settings: &settings,
            parts: &parts,
            primitives: &mut primitives,
        })?;
        for primitive in &mut primitives {
            primitive.select_lod_chain(resources)?;
        }
        Ok(Prefab::new(source, settings, primitives))
    }

    fn build_mesh_primitive(
        &mut self,
        resources: &mut Resources,
        parts: &[Part],
        PartGroup { material, part_indices, is_skinned }: PartGroup,
    ) -> Result<RenderPrimitive, Error> {
        let part = &parts[part_indices[0]];
        let has_one_color = part_indices.iter().all(|&index| parts[index].color == part.color);
        let mesh = if is_skinned {
            let get_vertex_color =
                |part: &Part| if has_one_color { Color::WHITE } else { part.color.with_alpha(1.0) };
            let colored_parts: Vec<_> =
                part_indices.iter().map(|&index| (&parts[index], get_vertex_color(&parts[index]))).collect();
            self.get_merged_mesh(&colored_parts)
        } else {
            part.of(&self.source.model).mesh.clone()
        };
        let mesh = resources.get_subdivided_mesh(&mesh, material.subdivisions)?;

        let model = &self.source.model;
        let material_override = MaterialOverride::find(model, part);
        let mut key = BatchKey::new(ArcByAddress(mesh), material);
        key.defs -= ShaderDefs::SKIN.when(!is_skinned);
        key.defs.extend(material_override.map(|material_override| material_override.get_defs()));
        let placement = if is_skinned { Placement::Skinned } else { Placement::Node }(part.node_from_part);
        let color = if has_one_color { part.color } else { Color::WHITE.with_alpha(part.color.alpha()) };

        let mut primitive = RenderPrimitive::from_part(resources, key, part, placement, color)?;
        primitive.part_index = part_indices[0];
        primitive.sorts_with_object = is_skinned || part.material.order.is_some() || !model.avatar.is_empty();
        if let Some(material_override) = material_override {
            let offset = resources.materials.override_field.offset;
            primitive.reserve_texels(offset + material_override.get_texel_count());
            primitive.material_override = Some((material_override, offset));
        }
        Ok(primitive)
    }

    fn get_merged_mesh(&mut self, colored_parts: &[(&Part, Color)]) -> Arc<Mesh> {
        let key =
            colored_parts.iter().map(|(part, color)| (part.node, part.primitive, bytemuck::cast(color.0)));
        let cached = self.merged_meshes.entry(key.collect()).or_default();
        cached.upgrade().unwrap_or_else(|| {
            let mesh = Arc::new(self.source.skeleton.merge_parts(&self.source.model, colored_parts));
            *cached = Arc::downgrade(&mesh);
            mesh
        })
    }
}

/// Parts that become one primitive.
struct PartGroup {
    material: ArcByAddress<GpuMaterial>,
    part_indices: Vec<usize>,
    is_skinned: bool,
}

/// Groups the skinned parts that can be merged into one mesh. Every other part is a group of its own.
fn group_parts(
    source: &ModelSource,
    resources: &mut Resources,
    parts: &[Part],
) -> Result<Vec<PartGroup>, Error> {
    let model = &*source.model;
    let mut groups: Vec<PartGroup> = Vec::new();
    let mut mergeable_groups: Vec<usize> = Vec::new();
    let mut materials = HashMap::new();
    for (part_index, part) in parts.iter().enumerate() {
        let material = match materials.get(&Arc::as_ptr(&part.material)) {
            Some(material) => ArcByAddress::clone(material),
            None => ArcByAddress(resources.get_material(&part.material)?),
        };
        materials.insert(Arc::as_ptr(&part.material), material.clone());
        let mesh = &part.of(model).mesh;
        // A rigid mirror needs a transform of its own, from which its planes are found.
        let is_skinned =
            source.skeleton.is_bound(model, part) && (part.keys.mirror.is_none() || !mesh.joints.is_empty());
        if is_skinned && mesh.morph_targets.is_empty() && !material.defs.contains(ShaderDefs::SOFT_ALPHA) {
            let accepts_part = |&index: &usize| {
                let group: &PartGroup = &groups[index];
                group.material == material && can_merge(model, &parts[group.part_indices[0]], part)
            };
            if let Some(index) = mergeable_groups.iter().copied().find(accepts_part) {
                groups[index].part_indices.push(part_index);
                continue;
            }
            mergeable_groups.push(groups.len());
        }
        groups.push(PartGroup { material, part_indices: vec![part_index], is_skinned });
    }
    Ok(groups)
}

/// Returns whether two parts with the same material differ in nothing but geometry and colour.
fn can_merge(model: &Model, first: &Part, second: &Part) -> bool {
    let get_signature = |part: &Part| {
        let mesh = &part.of(model).mesh;
        let settings = Object { color: None, material: None, ..part.keys.clone() };
        let material_override = MaterialOverride::find(model, part);
        (mesh.topology, mesh.normals.is_empty(), part.color.alpha(), part.head, settings, material_override)
    };
    get_signature(first) == get_signature(second)
}
