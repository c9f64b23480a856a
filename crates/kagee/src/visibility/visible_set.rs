//! The result of culling a scene against one camera.

use super::culler::BatchCuller;
use super::{BatchQuery, ViewCamera};
use crate::culling::SortOrder;
use crate::pipeline::ShaderDefs;
use crate::scene::{Batch, BatchId, BatchKey, Scene};
use kagee_data::{Bounds, Receives};
use smallvec::SmallVec;
use std::ops::Range;

/// A billboard that tilts toward the camera takes its depth from up to this many of its heights nearer.
const BILLBOARD_TILT_DEPTH: f32 = 2.5;

/// One element of the instance vertex buffer: the address of the instance data, and a payload that depends on the
/// draw.
pub(crate) type InstanceEntry = [u32; 2];

/// Instance entries, grouped by LOD level.
#[derive(Default)]
pub(crate) struct LodBuckets(Vec<Vec<InstanceEntry>>);

impl LodBuckets {
    #[inline]
    pub fn get_bucket(&mut self, lod: u8) -> &mut Vec<InstanceEntry> {
        let index = usize::from(lod);
        if self.0.len() <= index {
            self.0.resize_with(index + 1, Vec::new);
        }
        &mut self.0[index]
    }

    /// Moves all entries to `entries`, finest and therefore nearest first, and yields each level with its range.
    pub fn drain_into<'a>(
        &'a mut self,
        entries: &'a mut Vec<InstanceEntry>,
    ) -> impl Iterator<Item = (u8, Range<u32>)> + 'a {
        (0..).zip(&mut self.0).filter(|(_, bucket)| !bucket.is_empty()).map(|(lod, bucket)| {
            let first = entries.len() as u32;
            entries.append(bucket);
            (lod, first..entries.len() as u32)
        })
    }
}

/// One visible instance, or tile, that is handled individually.
#[derive(Clone, Copy)]
pub(crate) struct PhaseItem {
    pub bounds: Bounds,
    /// Its order in a 2D scene. In 3D, the queue replaces the key with a depth.
    pub order: SortOrder,
    pub batch: BatchId,
    /// The index of its instance in that batch. The tiles of a map share one.
    pub instance_index: u32,
    pub address: u32,
    /// If not 0, a technique fades this item, with the queue's `FadeDefs`.
    pub payload: u32,
    pub lod: u8,
    pub is_occluder: bool,
    /// Whether a technique draws it, in which case the queue does not.
    pub is_claimed: bool,
}

impl PhaseItem {
    /// Returns its order among 3D items if it is sorted at `depth`.
    pub fn get_depth_order(&self, key: &BatchKey, depth: f32) -> SortOrder {
        // The primitives of one object keep their order in its prefab.
        let within = if key.is_tile_map { self.order.pack_tile_order() } else { self.address.into() };
        SortOrder { key: SortOrder::pack_depth_key(depth), object: self.order.object, within }
    }

    /// Returns its order among 3D items if it is sorted by the centre of its whole object.
    pub fn get_object_order(&self, scene: &Scene, camera: &ViewCamera) -> SortOrder {
        let batch = &scene.batches[self.batch];
        let object = &scene.objects[batch.instances[self.instance_index as usize].owner];
        self.get_depth_order(&batch.key, camera.get_depth(object.bounds.centre().into()))
    }
}

pub(crate) enum VisibleInstances {
    /// Opaque instances that are already in the instance buffer: each LOD level with its range.
    Entries(SmallVec<[(u8, Range<u32>); 4]>),
    /// A range of [`VisibleSet::items`].
    Items(Range<usize>),
}

pub(crate) struct VisibleBatch {
    pub id: BatchId,
    /// The smallest depth and the bounds of its instances inside the frustum. The bounds are empty if there are
    /// none, which is possible only with culling off.
    pub near: f32,
    pub bounds: Bounds,
    pub instances: VisibleInstances,
}

/// What techniques require of culling.
pub(crate) struct CullOptions<'a> {
    /// Whether a technique needs the items of an opaque batch.
    pub needs_items: &'a dyn Fn(&BatchKey) -> bool,
    /// Whether a technique knows that no instance of a batch can be visible.
    pub is_hidden: &'a dyn Fn(&Batch) -> bool,
    /// The pixels that techniques draw beyond an instance's bounds.
    pub get_margin: &'a dyn Fn(&BatchKey) -> f32,
    /// The defs that rule out LOD levels other than 0.
    pub exact_vertex_defs: ShaderDefs,
}

#[derive(Default)]
pub(crate) struct VisibleSet {
    pub batches: Vec<VisibleBatch>,
    pub items: Vec<PhaseItem>,
    /// The depth range of everything visible.
    pub near: f32,
    pub far: f32,
    /// The bounds of the visible shadow receivers.
    pub receiver_bounds: Bounds,
    buckets: LodBuckets,
}

impl VisibleSet {
    /// Culls `scene`. Opaque instances that need no individual handling go directly to `entries`.
    pub fn cull(
        &mut self,
        scene: &Scene,
        camera: &ViewCamera,
        options: &CullOptions,
        entries: &mut Vec<InstanceEntry>,
    ) {
        self.batches.clear();
        self.items.clear();
        self.near = f32::MAX;
        self.far = f32::MIN;
        self.receiver_bounds = Bounds::EMPTY;
        for (id, batch) in BatchQuery::new(&scene.batches, camera).iter_drawn() {
            let key = &batch.key;
            let allows_lod = !key.defs.intersects(options.exact_vertex_defs);
            let mut culler = BatchCuller::new(camera, key, self.far, (options.get_margin)(key), allows_lod);
            // Parallax moves tiles outside their map's bounds.
            if !key.is_tile_map && culler.rejects(batch.total_bounds) || (options.is_hidden)(batch) {
                continue;
            }
            let instances = if key.is_translucent() || (options.needs_items)(key) {
                let first = self.items.len();
                self.cull_items(scene, id, batch, &mut culler);
                (first < self.items.len()).then_some(VisibleInstances::Items(first..self.items.len()))
            } else {
                culler.cull_clusters(batch, &mut self.buckets);
                let ranges: SmallVec<[_; 4]> = self.buckets.drain_into(entries).collect();
                (!ranges.is_empty()).then_some(VisibleInstances::Entries(ranges))
            };
            let Some(instances) = instances else { continue };
            if !culler.visible_bounds.is_empty() {
                let is_tilted = key.defs.contains(ShaderDefs::BILLBOARD_TILT);
                let tilt_depth = if is_tilted { batch.max_height * BILLBOARD_TILT_DEPTH } else { 0.0 };
                self.near = self.near.min(culler.near - tilt_depth);
                self.far = culler.far;
                if key.receives != Receives::None {
                    self.receiver_bounds = self.receiver_bounds.union(culler.visible_bounds);
                }
            }
            self.batches.push(VisibleBatch {
                id,
                near: culler.near,
                bounds: culler.visible_bounds,
                instances,
            });
        }
        if self.near > self.far {
            self.near = 1.0;
            self.far = 2.0;
        }
    }

    fn cull_items(&mut self, scene: &Scene, id: BatchId, batch: &Batch, culler: &mut BatchCuller) {
        let key = &batch.key;
        for (cluster, indices) in batch.iter_clusters() {
            if !key.is_tile_map && culler.rejects(cluster.bounds) {
                continue;
            }
            for index in indices {
                let instance = &batch.instances[index];
                let item = PhaseItem {
                    bounds: batch.bounds[index],
                    order: instance.order,
                    batch: id,
                    instance_index: index as u32,
                    address: batch.addresses[index],
                    payload: 0,
                    lod: 0,
                    is_occluder: key.is_occluder,
                    is_claimed: false,
                };
                if key.is_tile_map
                    && let Some(chunks) = &scene.objects[instance.owner].tile_chunks
                {
                    chunks.visit_tiles(|tile, bounds| {
                        if culler.cull_instance(bounds, 1.0).is_some() {
                            let is_occluder = tile.is_occluder && key.is_occluder;
                            let (order, address) = (tile.order, tile.address);
                            self.items.push(PhaseItem { bounds, order, address, is_occluder, ..item });
                        }
                    });
                } else if let Some(lod) = culler.cull_instance(item.bounds, batch.scales[index]) {
                    self.items.push(PhaseItem { lod, ..item });
                }
            }
        }
    }

    /// Iterates over the batches that have at least one instance inside the frustum.
    pub fn iter_batches_in_frustum(&self) -> impl Iterator<Item = &VisibleBatch> + Clone {
        self.batches.iter().filter(|batch| !batch.bounds.is_empty())
    }

    /// Iterates over the batches that were culled into items, each with its range of [`Self::items`].
    pub fn iter_item_ranges(
        batches: &[VisibleBatch],
    ) -> impl Iterator<Item = (BatchId, Range<usize>)> + Clone {
        batches.iter().filter_map(|batch| match &batch.instances {
            VisibleInstances::Items(range) => Some((batch.id, range.clone())),
            VisibleInstances::Entries(_) => None,
        })
    }
}
