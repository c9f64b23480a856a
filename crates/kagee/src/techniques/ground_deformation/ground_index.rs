//! Height queries against every deformable instance.

use super::ground::{DeformableGround, iter_triangles};
use super::trail::TimedPosition;
use crate::gpu::DataTexture;
use crate::mesh::instance_data;
use crate::scene::{BatchId, Batches};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use kagee_data::{Bounds, Dents, Mesh, Plan};
use smallvec::SmallVec;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// Surfaces that are at most this many metres apart vertically share their stamps. Must match `forward.wgsl`.
const SAME_SURFACE_DISTANCE: f32 = 0.25;

/// A point of the ground, at the time when it is deformed.
#[derive(Clone, Copy)]
pub(super) struct GroundContact {
    pub point: TimedPosition,
    /// The gradient of the ground's height along x and z.
    pub slope: Vec2,
    /// In seconds. 0 means never.
    pub recovery_time: f32,
    pub roughness: f32,
    /// The number of distinct deformable surfaces below it.
    pub stack_index: u32,
}

struct GroundInstance {
    /// Its batch, and the address of its instance data.
    id: (BatchId, u32),
    settings: Dents,
    mesh: Arc<Mesh>,
    transform: Affine3A,
    bounds: Bounds,
    /// Built on the first query.
    triangle_grid: OnceLock<Plan>,
}

impl GroundInstance {
    fn get_triangle_grid(&self) -> &Plan {
        self.triangle_grid.get_or_init(|| {
            let to_world = |corners: [Vec3; 3]| corners.map(|corner| self.transform.transform_point3(corner));
            Plan::new(
                iter_triangles(&self.mesh).map(to_world),
                [self.bounds.min.xz(), self.bounds.max.xz()],
                0.0,
            )
        })
    }
}

#[derive(Default)]
pub(super) struct GroundIndex {
    instances: Vec<GroundInstance>,
    /// Has a degenerate triangle for each instance, along the diagonal of its bounds.
    instance_grid: Option<Plan>,
    batch_revisions: Vec<(BatchId, u64)>,
    /// The longest that a stamp stays visible on any instance, in seconds.
    pub max_recovery_time: f64,
    pub max_depth: f32,
}

impl GroundIndex {
    pub fn is_empty(&self) -> bool {
        self.instances.is_empty()
    }

    /// Synchronises with `batches`. An instance that has not moved keeps its triangle grid.
    pub fn update(&mut self, batches: &Batches, data: &DataTexture) {
        let deformable_batches = batches
            .iter_in_all_layers()
            .filter_map(|(id, batch)| Some((id, batch, DeformableGround::from_key(&batch.key)?)));
        let revisions = deformable_batches.clone().map(|(id, batch, _)| (id, batch.revision));
        if revisions.clone().eq(self.batch_revisions.iter().copied()) {
            return;
        }
        self.batch_revisions = revisions.collect();
        let mut previous: HashMap<_, _> =
            self.instances.drain(..).map(|instance| (instance.id, instance)).collect();
        self.max_recovery_time = 0.0;
        self.max_depth = 0.0;
        for (batch_id, batch, &DeformableGround { settings, .. }) in deformable_batches {
            let recovery_time = if settings.recover > 0.0 { settings.recover.into() } else { f64::MAX };
            self.max_recovery_time = self.max_recovery_time.max(recovery_time);
            self.max_depth = self.max_depth.max(settings.depth);
            for (&address, &bounds) in batch.addresses.iter().zip(&batch.bounds) {
                if !bounds.min.is_finite() || !bounds.max.is_finite() {
                    continue;
                }
                let id = (batch_id, address);
                let transform = instance_data::read_transform(data, address);
                let unchanged = previous.remove(&id).filter(|instance| instance.transform == transform);
                let mesh = batch.key.mesh.source.clone();
                let triangle_grid = OnceLock::new();
                self.instances.push(unchanged.unwrap_or(GroundInstance {
                    id,
                    settings,
                    mesh,
                    transform,
                    bounds,
                    triangle_grid,
                }));
            }
        }
        let all_bounds = self.instances.iter().map(|instance| instance.bounds);
        let total = all_bounds.clone().fold(Bounds::EMPTY, Bounds::union);
        let diagonals = all_bounds.map(|bounds| [bounds.min, bounds.max, bounds.min].map(Vec3::from));
        self.instance_grid = Some(Plan::new(diagonals, [total.min.xz(), total.max.xz()], 0.0));
    }

    /// Returns the surface above or below `point` that is nearest to `target_y`, among those from `min_y` to `max_y`.
    pub fn find_contact(
        &self,
        point: TimedPosition,
        [min_y, max_y]: [f32; 2],
        target_y: f32,
    ) -> Option<GroundContact> {
        let ground_position = point.position.xz();
        let candidates =
            self.instance_grid.as_ref()?.near(ground_position).map(|index| &self.instances[index]);
        let mut hits: SmallVec<[_; 4]> = SmallVec::new();
        for instance in candidates.filter(|instance| instance.bounds.min.y <= max_y) {
            let surfaces = instance.get_triangle_grid().surfaces(ground_position);
            hits.extend(surfaces.map(|(height, triangle)| (height, triangle, &instance.settings)));
        }
        hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (hit_index, &(height, &[a, b, c], settings)) = (hits.iter().enumerate())
            .filter(|(_, (height, ..))| (min_y..=max_y).contains(height))
            .min_by(|(_, a), (_, b)| (a.0 - target_y).abs().total_cmp(&(b.0 - target_y).abs()))?;
        let gaps = hits[..=hit_index]
            .array_windows()
            .filter(|[lower, upper]| upper.0 - lower.0 > SAME_SURFACE_DISTANCE);
        let normal = (b - a).cross(c - a);
        Some(GroundContact {
            point: TimedPosition { position: point.position.with_y(height), ..point },
            slope: (-normal.xz() / normal.y).clamp_length_max(2.0),
            recovery_time: settings.recover,
            roughness: settings.roughness,
            stack_index: gaps.count() as u32,
        })
    }
}
