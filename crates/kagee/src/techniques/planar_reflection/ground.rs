//! Culls planar ground from the reflections that it cannot appear in.
//!
//! Frustum culling keeps a sloped plane whose bounds cross the reflector, and ground above the reflector whose only
//! visible side would be its back. Such ground would cost a draw, and would enlarge the shadow map's region.

use crate::gpu::DataTexture;
use crate::mesh::instance_data;
use crate::pipeline::ShaderDefs;
use crate::scene::{Batch, BatchKey, Placement, RenderPrimitive};
use crate::visibility::ViewCamera;
use glam::{IVec3, Vec3, Vec3A};
use kagee_data::Topology;

/// The batch tag of reflected ground with no thickness.
#[derive(PartialEq, Eq, Hash)]
struct PlanarGround {
    /// The mesh axis that all triangles face, or zero if they are visible from both sides.
    normal: IVec3,
}

pub(super) fn tag_planar_ground(primitive: &mut RenderPrimitive) {
    let key = &mut primitive.key;
    let is_rigid = matches!(primitive.placement, Placement::Node(_)) && key.mesh.morphs.is_none();
    if key.is_ground && key.is_reflected && is_rigid && key.mesh.is_planar() && !key.is_outlined {
        key.tags.insert(PlanarGround { normal: get_common_normal(key).unwrap_or_default() });
    }
}

pub(super) fn is_planar_ground(key: &BatchKey) -> bool {
    key.is_ground && key.tags.contains::<PlanarGround>()
}

fn get_common_normal(key: &BatchKey) -> Option<IVec3> {
    let mesh = &key.mesh.source;
    if key.defs.contains(ShaderDefs::TWO_SIDED) || mesh.topology != Topology::Triangles {
        return None;
    }
    let mut normals = mesh.indices.as_chunks::<3>().0.iter().filter_map(|triangle| {
        let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
        Some((b - a).cross(c - a).try_normalize()?.round().as_ivec3())
    });
    let first = normals.next()?;
    normals.all(|normal| normal == first).then_some(first)
}

/// Returns whether `batch` is planar ground of which the reflection `camera` can see no instance.
pub(crate) fn is_ground_hidden(batch: &Batch, camera: &ViewCamera, data: &DataTexture) -> bool {
    let key = &batch.key;
    let (Some(ground), Some(clip_plane)) = (key.tags.get::<PlanarGround>(), camera.clip_plane) else {
        return false;
    };
    if !camera.shortcuts.culling || key.has_vertex_animation || key.material.custom_shader.is_some() {
        return false;
    }
    batch.addresses.iter().all(|&address| {
        let mut transform = instance_data::read_transform(data, address);
        transform.translation -= Vec3A::from(camera.eye);
        let corners = key.mesh.bounds.corners().map(|corner| Vec3::from(transform.transform_point3a(corner)));
        let normal = super::planes::transform_normal(key, &transform, ground.normal.as_vec3());
        let view_ray = if camera.is_perspective { corners[0] } else { camera.forward() };
        normal.dot(view_ray) > 0.0 || corners.iter().all(|corner| clip_plane.dot(corner.extend(1.0)) <= 0.0)
    })
}
