//! The GPU resources that objects are built from.

use crate::Error;
use crate::atlas::AtlasCache;
use crate::cache::{WeakByAddress, WeakCache};
use crate::gpu::{DataTexture, GpuContext, TextureCache};
use crate::material::{GpuMaterial, MaterialCache};
use crate::mesh::{GpuMesh, subdivide_mesh};
use crate::pipeline::Registry;
use kagee_data::{Material, Mesh, Topology};
use std::sync::Arc;

/// Each resource is uploaded once, and freed with its last user.
pub(crate) struct Resources {
    pub gpu: GpuContext,
    pub registry: Arc<Registry>,
    pub data: DataTexture,
    pub textures: TextureCache,
    pub atlas: AtlasCache,
    pub materials: MaterialCache,
    meshes: WeakCache<WeakByAddress<Mesh>, GpuMesh>,
    subdivided_meshes: WeakCache<(WeakByAddress<Mesh>, u32), Mesh>,
}

impl Resources {
    pub fn new(gpu: GpuContext, registry: Arc<Registry>, materials: MaterialCache) -> Self {
        Self {
            data: DataTexture::new(&gpu),
            textures: TextureCache::new(&gpu),
            atlas: AtlasCache::default(),
            meshes: WeakCache::default(),
            subdivided_meshes: WeakCache::default(),
            registry,
            materials,
            gpu,
        }
    }

    pub fn get_mesh(&mut self, mesh: &Arc<Mesh>) -> Result<Arc<GpuMesh>, Error> {
        let upload_mesh = || GpuMesh::new(&self.gpu, &mut self.data, mesh.clone());
        self.meshes.get_or_try_insert(WeakByAddress::new(mesh), upload_mesh)
    }

    /// Returns `mesh` with each edge split into `segment_count` segments, if it is a rigid triangle mesh.
    pub fn get_subdivided_mesh(
        &mut self,
        mesh: &Arc<Mesh>,
        segment_count: u32,
    ) -> Result<Arc<GpuMesh>, Error> {
        let is_rigid = mesh.joints.is_empty() && mesh.morph_targets.is_empty();
        if segment_count <= 1 || mesh.topology != Topology::Triangles || !is_rigid {
            return self.get_mesh(mesh);
        }
        let key = (WeakByAddress::new(mesh), segment_count);
        let subdivided =
            self.subdivided_meshes.get_or_try_insert(key, || Ok(subdivide_mesh(mesh, segment_count)))?;
        self.get_mesh(&subdivided)
    }

    pub fn get_material(&mut self, material: &Material) -> Result<Arc<GpuMaterial>, Error> {
        self.materials.get_material(&self.gpu, &mut self.textures, &mut self.data, material)
    }
}
