//! A mesh with `dents`, and how its geometry is displaced.

use super::patches::create_patch_mesh;
use crate::Error;
use crate::cache::ArcByAddress;
use crate::queue::SubstituteMesh;
use crate::scene::{BatchKey, Resources};
use glam::{Affine3A, Vec3, Vec3Swizzles};
use kagee_data::{Dents, Mesh, Shape};

/// The longest triangle edge, in metres, of a mesh whose own vertices are displaced. With longer ones a trail would
/// be a row of pits.
const MAX_DISPLACED_EDGE_LENGTH: f32 = 0.3;

/// One mesh with one value of `dents`.
pub(super) struct DeformableGround {
    pub settings: Dents,
    /// If the mesh is a plane, the grid that replaces it where it is deformed.
    pub patch_mesh: Option<SubstituteMesh>,
    /// See [`find_median_edge`].
    median_edge: Vec3,
}

/// Which vertices are displaced.
#[derive(Clone, Copy)]
pub(super) enum DisplacementMode {
    Vertices,
    Patches,
}

pub(super) fn iter_triangles(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    let (triangles, _) = mesh.indices.as_chunks::<3>();
    triangles.iter().map(|indices| indices.map(|index| mesh.positions[index as usize]))
}

/// Returns the area-weighted median of the triangles' longest edges. It is a vector, so that a non-uniform scale
/// can be applied to it.
fn find_median_edge(mesh: &Mesh) -> Vec3 {
    let compare_lengths = |a: &Vec3, b: &Vec3| a.length_squared().total_cmp(&b.length_squared());
    let measure_triangle = |[a, b, c]: [Vec3; 3]| {
        let longest_edge = [b - a, c - b, a - c].into_iter().max_by(compare_lengths).unwrap_or_default();
        (longest_edge, f64::from((b - a).cross(c - a).length()))
    };
    let mut edges: Vec<_> = iter_triangles(mesh).map(measure_triangle).collect();
    edges.sort_unstable_by(|a, b| compare_lengths(&a.0, &b.0));
    let mut remaining_area = edges.iter().map(|(_, area)| area).sum::<f64>() / 2.0;
    for (edge, area) in edges {
        remaining_area -= area;
        if remaining_area <= 0.0 {
            return edge;
        }
    }
    Vec3::ZERO
}

impl DeformableGround {
    pub fn new(resources: &mut Resources, mesh: &Mesh, settings: Dents) -> Result<Self, Error> {
        let is_plane = mesh.positions.len() == 4 && *mesh == Shape::Plane.mesh();
        let patch_mesh = is_plane.then(|| create_patch_mesh(resources)).transpose()?;
        Ok(Self { settings, patch_mesh, median_edge: find_median_edge(mesh) })
    }

    /// Returns the ground of a batch, or `None` if it is not deformable.
    #[inline]
    pub fn from_key(key: &BatchKey) -> Option<&Self> {
        key.tags.get::<ArcByAddress<Self>>().map(|ground| &**ground)
    }

    /// Returns how an instance with `transform` is displaced. A coarse mesh and a steep plane are only shaded.
    pub fn get_displacement_mode(&self, transform: &Affine3A) -> Option<DisplacementMode> {
        if self.settings.depth == 0.0 {
            None
        } else if self.patch_mesh.is_some() {
            let normal = transform.x_axis.cross(transform.z_axis).normalize_or_zero();
            (normal.y.abs() > 0.5).then_some(DisplacementMode::Patches)
        } else {
            let edge_length = transform.transform_vector3(self.median_edge).xz().length();
            (edge_length <= MAX_DISPLACED_EDGE_LENGTH).then_some(DisplacementMode::Vertices)
        }
    }
}
