//! Time-stamped deformations, in a grid so that a view visits only the visible ones.

use super::ground_index::GroundContact;
use crate::atlas::AtlasAllocation;
use crate::culling::Frustum;
use glam::{Vec2, Vec3, Vec3Swizzles};
use kagee_data::Bounds;
use std::collections::BTreeMap;
use std::sync::Arc;

/// In metres.
const CELL_SIZE: f32 = 4.0;
/// When either limit is exceeded, the oldest quarter of those stamps is removed.
const MAX_STAMPS_PER_CELL: usize = 2048;
const MAX_STAMPS: usize = 1 << 18;
/// The outer radius of a stamp's raised rim, in radii. Must match `stamp.wgsl`.
const RIM_RADIUS: f32 = 1.5;

/// A trail segment, a footprint or a stamped image.
#[derive(Clone)]
pub(super) struct DeformationStamp {
    /// On the ground.
    pub endpoints: [Vec3; 2],
    /// When each endpoint was deformed.
    pub times: [f64; 2],
    /// The gradient of the ground's height along x and z.
    pub slope: Vec2,
    pub radius: f32,
    pub strength: f32,
    /// In seconds. 0 means never.
    pub recovery_time: f32,
    pub roughness: f32,
    /// The number of distinct deformable surfaces below it, which selects its layer of a view's map.
    pub stack_index: u32,
    pub image: Option<Arc<AtlasAllocation>>,
    /// Whether it came from a route, which can generate it again.
    pub is_from_route: bool,
}

impl DeformationStamp {
    /// Returns a stamp that extends by `half_vector` to each side of `centre`, along the ground.
    pub fn from_centre(centre: GroundContact, half_vector: Vec2, radius: f32) -> Self {
        let GroundContact { point, slope, recovery_time, roughness, stack_index } = centre;
        let offset = Vec3::new(half_vector.x, half_vector.dot(slope), half_vector.y);
        Self {
            endpoints: [point.position - offset, point.position + offset],
            times: [point.time; 2],
            slope,
            radius,
            strength: 1.0,
            recovery_time,
            roughness,
            stack_index,
            image: None,
            is_from_route: false,
        }
    }

    /// Returns the fraction of its depth that each endpoint has at `time`. It is not clamped at 0, so that it can be
    /// interpolated linearly.
    pub fn get_remaining_depths(&self, time: f64) -> [f32; 2] {
        let recovery_rate =
            if self.recovery_time > 0.0 { f64::from(self.recovery_time).recip() } else { 0.0 };
        // A stationary actor keeps its whole stamp at full depth.
        let times = if self.endpoints[0] == self.endpoints[1] { [self.times[1]; 2] } else { self.times };
        times.map(|stamp_time| (1.0 - (time - stamp_time).max(0.0) * recovery_rate).max(-1e6) as f32)
    }

    pub fn is_visible_at(&self, time: f64) -> bool {
        self.get_remaining_depths(time)[1] > 0.0 && self.radius * self.strength > 0.0
    }

    pub fn get_bounds(&self) -> Bounds {
        let radius = self.radius * RIM_RADIUS;
        let half_size = Vec3::new(radius, radius * self.slope.length(), radius);
        let [start, end] = self.endpoints.map(|endpoint| Bounds::around(endpoint.into(), half_size.into()));
        start.union(end)
    }
}

#[derive(Default)]
struct Cell {
    stamps: Vec<DeformationStamp>,
    bounds: Bounds,
}

#[derive(Default)]
pub(super) struct StampGrid {
    /// Each stamp is in the cell of its first endpoint.
    cells: BTreeMap<[i32; 2], Cell>,
    stamp_count: usize,
    /// When recovered stamps were last removed.
    last_cleanup_time: f64,
}

/// Returns a `retain` predicate that rejects the oldest quarter of `stamps`.
fn create_eviction_filter<'a, I: Iterator<Item = &'a DeformationStamp>>(
    stamps: I,
) -> Box<dyn FnMut(&DeformationStamp) -> bool> {
    let mut times: Vec<f64> = stamps.map(|stamp| stamp.times[1]).collect();
    let mut remaining_count = times.len() / 4;
    let (_, &mut cutoff_time, _) = times.select_nth_unstable_by(remaining_count, f64::total_cmp);
    Box::new(move |stamp| {
        let is_evicted = remaining_count > 0 && stamp.times[1] <= cutoff_time;
        remaining_count -= usize::from(is_evicted);
        !is_evicted
    })
}

impl StampGrid {
    pub fn insert(&mut self, stamp: DeformationStamp) {
        let cell =
            self.cells.entry((stamp.endpoints[0].xz() / CELL_SIZE).floor().as_ivec2().into()).or_default();
        // Each lap of a route generates the same stamps, which replace those of the previous lap.
        let is_duplicate = |other: &&mut DeformationStamp| {
            other.is_from_route && other.endpoints == stamp.endpoints && other.radius == stamp.radius
        };
        if stamp.is_from_route
            && let Some(duplicate) = cell.stamps.iter_mut().find(is_duplicate)
        {
            if duplicate.times[1] < stamp.times[1] {
                *duplicate = stamp;
            }
            return;
        }
        cell.bounds = cell.bounds.union(stamp.get_bounds());
        cell.stamps.push(stamp);
        self.stamp_count += 1;
        if cell.stamps.len() > MAX_STAMPS_PER_CELL {
            self.stamp_count -= cell.stamps.len();
            cell.stamps.retain(create_eviction_filter(cell.stamps.iter()));
            self.stamp_count += cell.stamps.len();
        }
        if self.stamp_count > MAX_STAMPS {
            self.retain(create_eviction_filter(self.cells.values().flat_map(|cell| &cell.stamps)));
        }
    }

    fn retain(&mut self, mut filter: impl FnMut(&DeformationStamp) -> bool) {
        self.cells.retain(|_, cell| {
            cell.stamps.retain(&mut filter);
            !cell.stamps.is_empty()
        });
        self.stamp_count = self.cells.values().map(|cell| cell.stamps.len()).sum();
    }

    /// Removes the stamps that have recovered, at most once for each second of scene time.
    pub fn remove_recovered(&mut self, time: f64) {
        if (time - self.last_cleanup_time).abs() >= 1.0 {
            self.last_cleanup_time = time;
            self.retain(|stamp| stamp.is_visible_at(time));
        }
    }

    /// Removes the stamps that start after `time`, and those that routes will generate again.
    pub fn rewind_to(&mut self, time: f64) {
        self.retain(|stamp| !stamp.is_from_route && stamp.times[0] <= time);
    }

    /// Iterates over the stamps of the cells that are within `margin` of `frustum`.
    pub fn iter_in_frustum(&self, frustum: Frustum, margin: f32) -> impl Iterator<Item = &DeformationStamp> {
        self.cells
            .values()
            .filter(move |cell| frustum.intersects(cell.bounds.grown(margin)))
            .flat_map(|cell| &cell.stamps)
    }
}

#[cfg(test)]
mod tests {
    use super::super::trail::TimedPosition;
    use super::*;

    fn create_stamp(x: f32, time: f64, recovery_time: f32) -> DeformationStamp {
        let point = TimedPosition { position: Vec3::X * x, time };
        DeformationStamp::from_centre(
            GroundContact { point, slope: Vec2::ZERO, recovery_time, roughness: 0.0, stack_index: 0 },
            Vec2::ZERO,
            0.25,
        )
    }

    #[test]
    fn permanent_stamps_are_bounded_and_the_oldest_are_evicted_first() {
        for (spacing, limit) in [(0.0, MAX_STAMPS_PER_CELL), (0.1, MAX_STAMPS)] {
            let mut grid = StampGrid::default();
            (0..2 * limit)
                .for_each(|index| grid.insert(create_stamp(index as f32 * spacing, index as f64, 0.0)));
            let times: Vec<_> =
                grid.cells.values().flat_map(|cell| &cell.stamps).map(|stamp| stamp.times[1]).collect();
            assert!((limit / 2..=limit).contains(&times.len()) && times.len() == grid.stamp_count);
            assert!(times.iter().all(|&time| time >= limit as f64));
        }
    }

    #[test]
    fn a_stationary_stamp_recovers_at_neither_endpoint() {
        let stationary = DeformationStamp { times: [0.0, 5.0], ..create_stamp(0.0, 0.0, 10.0) };
        assert_eq!(stationary.get_remaining_depths(5.0), [1.0; 2]);
        let moving = DeformationStamp { endpoints: [Vec3::ZERO, Vec3::X], ..stationary };
        assert_eq!(moving.get_remaining_depths(5.0), [0.5, 1.0]);
    }

    #[test]
    fn recovered_stamps_free_their_cells() {
        let mut grid = StampGrid::default();
        (0..100)
            .for_each(|index| grid.insert(create_stamp(index as f32 * CELL_SIZE, f64::from(index), 10.0)));
        grid.remove_recovered(100.0);
        assert_eq!(grid.cells.len(), 9);
    }
}
