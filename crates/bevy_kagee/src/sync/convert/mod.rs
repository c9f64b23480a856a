//! Converts Bevy's meshes, materials and images to kagee's, and caches each result until its asset changes.

mod image;
mod material;
mod mesh;

use super::dirty::DirtyEntities;
use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageSampler, ImageSamplerDescriptor};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use std::sync::Arc;

/// The result of converting an asset.
pub(super) enum AssetState<T> {
    Ready(Arc<T>),
    Loading,
    /// Only Bevy can draw the asset.
    Unsupported,
}

impl<T> Clone for AssetState<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Ready(asset) => Self::Ready(asset.clone()),
            Self::Loading => Self::Loading,
            Self::Unsupported => Self::Unsupported,
        }
    }
}

impl<T> AssetState<T> {
    pub fn into_ready(self) -> Option<Arc<T>> {
        if let Self::Ready(asset) = self { Some(asset) } else { None }
    }

    fn from_asset<A>(asset: Option<&A>, convert: impl FnOnce(&A) -> Option<T>) -> Self {
        match asset.map(convert) {
            None => Self::Loading,
            Some(None) => Self::Unsupported,
            Some(Some(converted)) => Self::Ready(Arc::new(converted)),
        }
    }
}

struct MaterialEntry {
    /// `None` while the material or one of its images loads, or if only Bevy can draw it.
    material: Option<Arc<kagee::Material>>,
    images: Vec<AssetId<Image>>,
}

/// Every requested asset. One that is still loading has an entry too, so that its load invalidates its users.
#[derive(Resource, Default)]
pub(super) struct ConvertedAssets {
    /// For images with `ImageSampler::Default`.
    default_sampler: kagee::Sampler,
    images: HashMap<AssetId<Image>, AssetState<kagee::Image>>,
    meshes: HashMap<AssetId<Mesh>, AssetState<kagee::Mesh>>,
    materials: HashMap<AssetId<StandardMaterial>, MaterialEntry>,
}

impl ConvertedAssets {
    pub fn set_default_sampler(&mut self, sampler: &ImageSamplerDescriptor) {
        self.default_sampler = image::convert_sampler(sampler);
    }

    pub fn get_sampler(&self, id: AssetId<Image>, images: &Assets<Image>) -> kagee::Sampler {
        match images.get(id).map(|image| &image.sampler) {
            Some(ImageSampler::Descriptor(descriptor)) => image::convert_sampler(descriptor),
            _ => self.default_sampler,
        }
    }

    pub fn get_or_convert_image(
        &mut self,
        id: AssetId<Image>,
        images: &Assets<Image>,
    ) -> AssetState<kagee::Image> {
        self.images
            .entry(id)
            .or_insert_with(|| AssetState::from_asset(images.get(id), image::convert_image))
            .clone()
    }

    /// Returns `None` while the mesh loads, or if only Bevy can draw it.
    pub fn get_or_convert_mesh(
        &mut self,
        id: AssetId<Mesh>,
        meshes: &Assets<Mesh>,
    ) -> Option<Arc<kagee::Mesh>> {
        let convert = || AssetState::from_asset(meshes.get(id), mesh::convert_mesh);
        self.meshes.entry(id).or_insert_with(convert).clone().into_ready()
    }

    /// Returns `None` while the material or one of its images loads, or if only Bevy can draw it.
    pub fn get_or_convert_material(
        &mut self,
        id: AssetId<StandardMaterial>,
        world: &World,
    ) -> Option<Arc<kagee::Material>> {
        if let Some(entry) = self.materials.get(&id) {
            return entry.material.clone();
        }
        let images = world.resource::<Assets<Image>>();
        let mut used_images = Vec::new();
        let mut get_texture = |handle: &Handle<Image>| {
            used_images.push(handle.id());
            let image = self.get_or_convert_image(handle.id(), images).into_ready()?;
            Some(kagee::Texture { sampler: self.get_sampler(handle.id(), images), ..image.into() })
        };
        let source = world.resource::<Assets<StandardMaterial>>().get(id);
        let material =
            source.and_then(|source| material::convert_material(source, &mut get_texture)).map(Arc::new);
        self.materials.insert(id, MaterialEntry { material: material.clone(), images: used_images });
        material
    }

    /// The mesh and the material of `entity`, if both have already been converted.
    pub fn get_cached_primitive(
        &self,
        entity: EntityRef,
    ) -> Option<(Arc<kagee::Mesh>, Arc<kagee::Material>)> {
        let mesh = self.meshes.get(&entity.get::<Mesh3d>()?.id())?;
        let entry = self.materials.get(&entity.get::<MeshMaterial3d<StandardMaterial>>()?.id())?;
        Some((mesh.clone().into_ready()?, entry.material.clone()?))
    }
}

/// The asset of `event`, if it was added or modified.
pub(super) fn get_updated_asset<A: Asset>(event: &AssetEvent<A>) -> Option<AssetId<A>> {
    if let AssetEvent::Added { id } | AssetEvent::Modified { id } = *event { Some(id) } else { None }
}

/// The asset of `event`, if it was added, modified or removed.
pub(super) fn get_changed_asset<A: Asset>(event: &AssetEvent<A>) -> Option<AssetId<A>> {
    if let AssetEvent::Removed { id } = *event { Some(id) } else { get_updated_asset(event) }
}

/// The assets that one frame's events name.
struct AssetChanges<A: Asset> {
    /// Those that were removed from the cache.
    evicted: HashSet<AssetId<A>>,
    /// Those that were added or modified, whether or not they were cached.
    updated: Vec<AssetId<A>>,
}

fn evict_changed_entries<A: Asset, T>(
    cache: &mut HashMap<AssetId<A>, T>,
    events: &mut MessageReader<AssetEvent<A>>,
) -> AssetChanges<A> {
    let mut changes = AssetChanges { evicted: HashSet::new(), updated: Vec::new() };
    for event in events.read() {
        changes.updated.extend(get_updated_asset(event));
        let id = if let AssetEvent::Unused { id } = *event { Some(id) } else { get_changed_asset(event) };
        changes.evicted.extend(id.filter(|id| cache.remove(id).is_some()));
    }
    changes
}

/// Evicts the assets that changed, and marks the meshes that use them dirty.
pub(super) fn invalidate_changed_assets(
    mut converted: ResMut<ConvertedAssets>,
    mut dirty: ResMut<DirtyEntities>,
    (images, mut image_events): (Res<Assets<Image>>, MessageReader<AssetEvent<Image>>),
    (meshes, mut mesh_events): (Res<Assets<Mesh>>, MessageReader<AssetEvent<Mesh>>),
    mut material_events: MessageReader<AssetEvent<StandardMaterial>>,
    mut bindpose_events: MessageReader<AssetEvent<SkinnedMeshInverseBindposes>>,
    mesh_entities: Query<(Entity, &Mesh3d, &MeshMaterial3d<StandardMaterial>)>,
    skinned_entities: Query<(Entity, &SkinnedMesh)>,
) {
    let image_changes = evict_changed_entries(&mut converted.images, &mut image_events);
    let mesh_changes = evict_changed_entries(&mut converted.meshes, &mut mesh_events);
    // Extraction is about to move the data of an asset without `MAIN_WORLD`, so it is converted eagerly.
    for id in image_changes.updated {
        if images.get(id).is_some_and(|image| !image.asset_usage.contains(RenderAssetUsages::MAIN_WORLD)) {
            converted.get_or_convert_image(id, &images);
        }
    }
    for id in mesh_changes.updated {
        if meshes.get(id).is_some_and(|mesh| !mesh.asset_usage.contains(RenderAssetUsages::MAIN_WORLD)) {
            converted.get_or_convert_mesh(id, &meshes);
        }
    }

    let mut evicted_materials = evict_changed_entries(&mut converted.materials, &mut material_events).evicted;
    if !image_changes.evicted.is_empty() {
        let outdated = converted
            .materials
            .extract_if(|_, entry| entry.images.iter().any(|id| image_changes.evicted.contains(id)));
        evicted_materials.extend(outdated.map(|(id, _)| id));
    }
    if !mesh_changes.evicted.is_empty() || !evicted_materials.is_empty() {
        let affected = mesh_entities.iter().filter(|(_, mesh, material)| {
            mesh_changes.evicted.contains(&mesh.id()) || evicted_materials.contains(&material.id())
        });
        dirty.meshes.extend(affected.map(|(entity, ..)| entity));
    }
    let bindposes: HashSet<_> = bindpose_events.read().filter_map(get_updated_asset).collect();
    if !bindposes.is_empty() {
        let affected =
            skinned_entities.iter().filter(|(_, skin)| bindposes.contains(&skin.inverse_bindposes.id()));
        dirty.meshes.extend(affected.map(|(entity, _)| entity));
    }
}
