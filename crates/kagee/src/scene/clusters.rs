//! Runs of a batch's instances that are culled together.
//!
//! A cluster is 64 consecutive instances and their bounds, so inserting, removing and moving an instance need no
//! search. The bounds are tight because a batch that has stopped changing is sorted along a Morton curve.

use super::Batch;
use glam::{UVec3, Vec3A};
use kagee_data::Bounds;
use std::ops::Range;

const CLUSTER_SIZE: usize = 64;

/// Aggregate values of several instances.
#[derive(Clone, Copy)]
pub(crate) struct ClusterBounds {
    pub bounds: Bounds,
    pub min_scale: f32,
    pub max_scale: f32,
    pub max_height: f32,
    pub has_moving_instances: bool,
}

impl ClusterBounds {
    const EMPTY: Self = Self {
        bounds: Bounds::EMPTY,
        min_scale: f32::MAX,
        max_scale: 0.0,
        max_height: 0.0,
        has_moving_instances: false,
    };

    #[inline]
    fn union(self, other: Self) -> Self {
        // Plain comparisons, because `f32::min` and `f32::max` spend most of their time on NaN handling.
        Self {
            bounds: self.bounds.union(other.bounds),
            min_scale: if other.min_scale < self.min_scale { other.min_scale } else { self.min_scale },
            max_scale: if other.max_scale > self.max_scale { other.max_scale } else { self.max_scale },
            max_height: if other.max_height > self.max_height { other.max_height } else { self.max_height },
            has_moving_instances: self.has_moving_instances | other.has_moving_instances,
        }
    }
}

#[derive(Default)]
pub(super) struct Clusters {
    /// Each with whether it is out of date.
    entries: Vec<(ClusterBounds, bool)>,
    /// The batch's change count at the last sort, and at the last update.
    change_count_at_sort: u64,
    change_count_at_update: u64,
}

impl Clusters {
    #[inline]
    pub fn invalidate(&mut self, instance_index: usize) {
        if let Some((_, is_dirty)) = self.entries.get_mut(instance_index / CLUSTER_SIZE) {
            *is_dirty = true;
        }
    }
}

/// Moves each of the low ten bits of each component to every third bit.
fn spread_bits(bits: UVec3) -> UVec3 {
    [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)]
        .into_iter()
        .fold(bits, |bits, (shift, mask): (u32, u32)| (bits | bits << shift) & mask)
}

/// Reorders `values` by the indices that `order` holds in its second members.
fn permute<T: Copy>(values: &mut Vec<T>, order: &[(u32, u32)]) {
    *values = order.iter().map(|&(_, index)| values[index as usize]).collect();
}

impl Batch {
    /// Iterates over the clusters, each with the indices of its instances.
    pub fn iter_clusters(&self) -> impl Iterator<Item = (&ClusterBounds, Range<usize>)> {
        self.clusters.entries.iter().enumerate().map(|(index, (cluster, _))| {
            (cluster, index * CLUSTER_SIZE..((index + 1) * CLUSTER_SIZE).min(self.instances.len()))
        })
    }

    /// Updates the bounds of its dirty clusters, and its own.
    pub(super) fn update_bounds(&mut self) {
        self.clusters
            .entries
            .resize(self.instances.len().div_ceil(CLUSTER_SIZE), (ClusterBounds::EMPTY, true));
        let chunks = self
            .bounds
            .chunks(CLUSTER_SIZE)
            .zip(self.scales.chunks(CLUSTER_SIZE))
            .zip(self.is_moving.chunks(CLUSTER_SIZE));
        let mut total = ClusterBounds::EMPTY;
        for ((cluster, is_dirty), ((bounds, scales), is_moving)) in
            self.clusters.entries.iter_mut().zip(chunks)
        {
            if *is_dirty {
                *is_dirty = false;
                let instances =
                    bounds.iter().zip(scales).zip(is_moving).map(|((&bounds, &scale), &is_moving)| {
                        ClusterBounds {
                            bounds,
                            min_scale: scale,
                            max_scale: scale,
                            max_height: bounds.max.y - bounds.min.y,
                            has_moving_instances: is_moving,
                        }
                    });
                *cluster = instances.fold(ClusterBounds::EMPTY, ClusterBounds::union);
            }
            total = total.union(*cluster);
        }
        self.total_bounds = total.bounds;
        self.max_height = total.max_height;
        self.has_moving_instances = total.has_moving_instances;
    }

    /// Sorts the instances along a Morton curve if enough of them have changed, and returns whether it did. Call it
    /// once in each update.
    ///
    /// A batch whose instances are moving is not sorted: culling it is cheap compared with moving it, and moving it
    /// is fastest in spawn order.
    pub(super) fn sort_spatially(&mut self) -> bool {
        let instance_count = self.instances.len() as u64;
        let recent_changes = self.change_count - self.clusters.change_count_at_update;
        let changes_since_sort = self.change_count - self.clusters.change_count_at_sort;
        self.clusters.change_count_at_update = self.change_count;
        if instance_count < 4 * CLUSTER_SIZE as u64
            || recent_changes > instance_count / 8
            || changes_since_sort < instance_count / 4
        {
            return false;
        }
        self.clusters.change_count_at_sort = self.change_count;
        let cells_per_metre = 511.5 / self.total_bounds.half().max_element();
        let get_morton_code = |bounds: &Bounds| {
            let cell =
                ((bounds.centre() - self.total_bounds.min) * cells_per_metre).min(Vec3A::splat(1023.0));
            let bits = spread_bits(cell.as_uvec3());
            bits.x | bits.z << 1 | bits.y << 2
        };
        let mut order: Vec<(u32, u32)> = self.bounds.iter().map(get_morton_code).zip(0..).collect();
        radsort::sort_by_key(&mut order, |&(code, _)| code);
        permute(&mut self.bounds, &order);
        permute(&mut self.addresses, &order);
        permute(&mut self.scales, &order);
        permute(&mut self.is_moving, &order);
        permute(&mut self.instances, &order);
        self.clusters.entries.clear();
        self.update_bounds();
        true
    }
}
