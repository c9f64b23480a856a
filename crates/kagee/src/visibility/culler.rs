//! Frustum culling and LOD selection for the instances of one batch.
//!
//! A cluster is accepted or rejected as a whole only where that equals testing each of its instances, so the
//! result does not depend on the order of the instances.

use super::{LodBuckets, ViewCamera};
use crate::culling::Frustum;
use crate::mesh::LodChain;
use crate::scene::{Batch, BatchKey};
use kagee_data::{Bounds, Casts, Receives};

/// The largest LOD error in pixels, for the main camera and for a reflection.
const MAX_LOD_ERROR: f32 = 0.3;
const MAX_REFLECTED_LOD_ERROR: f32 = 0.45;

pub(super) struct BatchCuller<'a> {
    camera: &'a ViewCamera,
    frustum: Frustum,
    /// `None` if level 0 must be drawn.
    lod_chain: Option<&'a LodChain>,
    /// In metres; in perspective, at a depth of 1 m.
    max_error: f32,
    /// See [`LodChain::select_level`].
    error_scale: f32,
    /// The depth range and the bounds of the instances that have passed so far.
    pub near: f32,
    pub far: f32,
    pub visible_bounds: Bounds,
}

impl<'a> BatchCuller<'a> {
    /// `far` is the depth that other batches already reach. `extra_margin` is in pixels.
    pub fn new(
        camera: &'a ViewCamera,
        key: &'a BatchKey,
        far: f32,
        extra_margin: f32,
        allows_lod: bool,
    ) -> Self {
        let error_pixels = if camera.is_reflection() { MAX_REFLECTED_LOD_ERROR } else { MAX_LOD_ERROR };
        let margin = (key.material.get_outline_margin().1 + 1.0) * camera.pixel_scale + extra_margin;
        // With a larger error, scenery would lie inside the surface that cast its shadow.
        let shadows_itself =
            key.casts == Casts::Scenery && !key.is_translucent() && key.receives != Receives::None;
        Self {
            camera,
            frustum: camera.get_frustum(margin),
            lod_chain: key.lod_chain.as_deref().filter(|_| camera.shortcuts.simplifying && allows_lod),
            max_error: error_pixels * camera.get_metres_per_pixel(1.0),
            error_scale: if shadows_itself { 1.0 } else { 2.1 },
            near: f32::MAX,
            far,
            visible_bounds: Bounds::EMPTY,
        }
    }

    /// Returns whether nothing inside `bounds` needs to be drawn.
    #[inline]
    pub fn rejects(&self, bounds: Bounds) -> bool {
        self.camera.shortcuts.culling && !self.frustum.intersects(bounds)
    }

    #[inline]
    fn select_lod(&self, depth: f32, scale: f32) -> u8 {
        let Some(lod_chain) = self.lod_chain else { return 0 };
        lod_chain.select_level(self.max_error * self.camera.get_depth_scale(depth) / scale, self.error_scale)
    }

    /// Returns the LOD level of an instance, or `None` if it is culled.
    #[inline]
    pub fn cull_instance(&mut self, bounds: Bounds, scale: f32) -> Option<u8> {
        let Some((near, far)) = self.frustum.get_visible_depth_range(bounds) else {
            // An orthographic near plane may lie behind the eye, so what is entirely behind the eye is always culled.
            let is_drawn = !self.camera.shortcuts.culling && self.frustum.get_depth_range(bounds).1 >= 0.0;
            return is_drawn.then_some(0);
        };
        if near < self.near {
            self.near = self.near.min(near.max(self.camera.get_min_visible_depth(bounds)));
        }
        if far > self.far {
            self.far = far;
        }
        self.visible_bounds = self.visible_bounds.union(bounds);
        Some(self.select_lod(near, scale))
    }

    /// Adds the visible instances of `batch` to `buckets`, with a payload of 0.
    pub fn cull_clusters(&mut self, batch: &Batch, buckets: &mut LodBuckets) {
        for (cluster, indices) in batch.iter_clusters() {
            if self.rejects(cluster.bounds) {
                continue;
            }
            let addresses = &batch.addresses[indices.clone()];
            if let Some((near, far)) = self.frustum.get_visible_depth_range(cluster.bounds)
                && near >= self.near
                && far <= self.far
                && self.frustum.contains(cluster.bounds)
                && let lod = self.select_lod(near, cluster.max_scale)
                && lod == self.select_lod(far, cluster.min_scale)
            {
                self.visible_bounds = self.visible_bounds.union(cluster.bounds);
                buckets.get_bucket(lod).extend(addresses.iter().map(|&address| [address, 0]));
                continue;
            }
            let instances = batch.bounds[indices.clone()].iter().zip(&batch.scales[indices]).zip(addresses);
            for ((&bounds, &scale), &address) in instances {
                if let Some(lod) = self.cull_instance(bounds, scale) {
                    buckets.get_bucket(lod).push([address, 0]);
                }
            }
        }
    }
}
