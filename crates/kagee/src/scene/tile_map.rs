//! A map's tiles as sprite quads. Only recently visible chunks have instance data, so the cost of a frame is
//! independent of the map's size.

use super::{SpriteQuad, get_quad_bounds};
use crate::Error;
use crate::atlas::SpriteFlags;
use crate::culling::{SortClass, SortOrder};
use crate::gpu::{DataBlock, DataTexture};
use crate::mesh::instance_data::{self, BASE_LENGTH};
use glam::{Affine2, Affine3A, Vec2, Vec3, Vec3Swizzles, Vec4};
use kagee_data::map::{ChunkId, PlacedTile, TileMap};
use kagee_data::{Bounds, Color};
use std::collections::HashMap;
use std::sync::Arc;

/// Chunks that are not visible are kept until there are about this many.
const MAX_UNUSED_CHUNKS: usize = 64;

/// The region that a camera sees, as the rays through its viewport's corners.
pub(crate) struct CameraFootprint {
    pub eye: Vec3,
    pub is_perspective: bool,
    /// For each corner, its points at depths 0 and 1, relative to the eye.
    pub corner_rays: [[Vec3; 2]; 4],
}

pub(crate) struct Tile {
    pub address: u32,
    /// Before parallax.
    pub bounds: Bounds,
    /// The fraction of the camera's movement that it follows: 1 minus its parallax factor.
    pub camera_follow: Vec2,
    pub order: SortOrder,
    pub is_occluder: bool,
}

struct Chunk {
    revision: u64,
    tiles: Vec<Tile>,
    /// For each animated tile: its address, its animation's frame index, and the frame index that it shows.
    animated: Vec<(u32, u32, u32)>,
    last_visible_update: u64,
    _block: DataBlock,
}

/// What the tiles' instance data depends on, besides the map.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TileMapPlacement {
    /// From texels, with y up.
    pub transform: Affine3A,
    pub tint: Color,
    pub flash: Color,
    pub layer: i16,
    pub object_sequence: u32,
    pub sort_axis: Vec3,
}

pub(crate) struct TileChunks {
    pub map: Arc<TileMap>,
    placement: Option<TileMapPlacement>,
    chunks: HashMap<ChunkId, Chunk>,
    visible_chunks: Vec<ChunkId>,
    /// The camera's position in the map's plane, in texels with y up.
    camera_position: Vec2,
    update_count: u64,
}

impl TileChunks {
    pub fn new(map: Arc<TileMap>) -> Self {
        Self {
            map,
            placement: None,
            chunks: HashMap::new(),
            visible_chunks: Vec::new(),
            camera_position: Vec2::ZERO,
            update_count: 0,
        }
    }

    /// Returns the map's bounds, in texels with y up.
    pub fn get_bounds(&self) -> Bounds {
        Bounds::of(self.map.bounds().map(|corner| Vec3::new(corner.x, -corner.y, 0.0)))
    }

    pub fn set_placement(&mut self, placement: TileMapPlacement) {
        if self.placement != Some(placement) {
            self.placement = Some(placement);
            self.clear();
        }
    }

    pub fn clear(&mut self) {
        self.chunks.clear();
        self.visible_chunks.clear();
    }

    /// Writes the instance data of the chunks that `footprint` may cover.
    pub fn update_visible_chunks(
        &mut self,
        quad: &SpriteQuad,
        data: &mut DataTexture,
        footprint: &CameraFootprint,
        time: f64,
    ) -> Result<(), Error> {
        self.visible_chunks.clear();
        let Some(placement) = self.placement.filter(|placement| placement.transform.inverse().is_finite())
        else {
            return Ok(());
        };
        let map_from_world = placement.transform.inverse();
        self.camera_position = map_from_world.transform_point3(footprint.eye).xy();
        self.map.visit_chunks(self.get_visible_rect(footprint, &map_from_world), |id| {
            self.visible_chunks.push(id)
        });
        self.update_count += 1;
        for &id in &self.visible_chunks {
            let revision = self.map.revision(id);
            if self.chunks.get(&id).is_none_or(|chunk| chunk.revision != revision) {
                self.chunks.insert(id, Chunk::new(&self.map, id, quad, &placement, data)?);
            }
            let Some(chunk) = self.chunks.get_mut(&id) else { continue };
            chunk.last_visible_update = self.update_count;
            for (address, frame, shown_frame) in &mut chunk.animated {
                let current_frame = self.map.frame_at(*frame, time);
                if *shown_frame != current_frame {
                    *shown_frame = current_frame;
                    data.edit(*address + instance_data::LINKS as u32, 1)[0][..2]
                        .copy_from_slice(&quad.allocation.frame_rects[current_frame as usize]);
                }
            }
        }
        // Recently visible chunks are kept, because another view of the same frame may draw them.
        if self.chunks.len() > self.visible_chunks.len() * 4 + MAX_UNUSED_CHUNKS {
            self.chunks.retain(|_, chunk| chunk.last_visible_update + 16 > self.update_count);
        }
        Ok(())
    }

    /// Returns the rectangle of the map that the viewport covers, in map pixels with y down.
    fn get_visible_rect(&self, footprint: &CameraFootprint, map_from_world: &Affine3A) -> [Vec2; 2] {
        let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
        for [start, end] in footprint.corner_rays {
            let origin = map_from_world.transform_point3(footprint.eye + start);
            let direction = map_from_world.transform_vector3(end - start);
            let depth = -origin.z / direction.z;
            if !depth.is_finite() || footprint.is_perspective && depth < 0.0 {
                return self.map.bounds();
            }
            let hit = (origin + direction * depth).xy() * Vec2::new(1.0, -1.0);
            low = low.min(hit);
            high = high.max(hit);
        }
        [low, high]
    }

    /// Visits the tiles of the visible chunks, each with its bounds after parallax.
    pub fn visit_tiles(&self, mut visit: impl FnMut(&Tile, Bounds)) {
        let Some(TileMapPlacement { transform, .. }) = self.placement else { return };
        for tile in
            self.visible_chunks.iter().filter_map(|id| self.chunks.get(id)).flat_map(|chunk| &chunk.tiles)
        {
            let shift =
                transform.transform_vector3a((tile.camera_follow * self.camera_position).extend(0.0).into());
            visit(tile, Bounds { min: tile.bounds.min + shift, max: tile.bounds.max + shift });
        }
    }
}

impl Chunk {
    fn new(
        map: &TileMap,
        id: ChunkId,
        quad: &SpriteQuad,
        placement: &TileMapPlacement,
        data: &mut DataTexture,
    ) -> Result<Self, Error> {
        let placed = map.chunk(id);
        let block = data.allocate(placed.len() * BASE_LENGTH)?;
        let mut animated = Vec::new();
        let write_tile = |(index, tile): (usize, &PlacedTile)| {
            let address = block.start + (index * BASE_LENGTH) as u32;
            if map.is_animated(tile.frame) {
                animated.push((address, tile.frame, tile.frame));
            }
            // Unrotated tiles share one matrix and have corners at whole texels, so neighbours meet exactly.
            let transform =
                tile.turn.map_or(placement.transform, |rotation| placement.transform * flip_y_axis(rotation));
            let rectangle = Vec4::new(tile.corner.x, -tile.corner.y, tile.size.x, tile.size.y);
            let mut flags = quad.flags | SpriteFlags::TILE;
            flags.set(SpriteFlags::FLIP_X, tile.flip_x);
            flags.set(SpriteFlags::FLIP_Y, tile.flip_y);
            flags.set(SpriteFlags::FLIP_DIAGONAL, tile.flip_diagonal);
            let camera_follow = Vec2::ONE - tile.parallax;
            let [x, y] = (camera_follow * 4096.0)
                .round()
                .to_array()
                .map(|fixed| u32::from((fixed as i16).cast_unsigned()));
            let [corner, size] = quad.allocation.frame_rects[tile.frame as usize];
            let texels = data.edit(address, BASE_LENGTH);
            texels[..3].copy_from_slice(&instance_data::pack_transform(&transform));
            texels[instance_data::TINT] =
                instance_data::pack_tints(tile.tint * placement.tint, placement.flash);
            texels[instance_data::LINKS] = [corner, size, x | y << 16, flags.bits()];
            texels[instance_data::RECT] = bytemuck::cast(rectangle);
            let layer = placement.layer.saturating_add(tile.layer);
            let key =
                tile.base.map_or(SortOrder::pack_2d_key(layer, SortClass::Ground, f32::INFINITY), |base| {
                    SortOrder::pack_2d_key(
                        layer,
                        SortClass::Standing,
                        placement
                            .transform
                            .transform_point3(Vec3::new(base.x, -base.y, 0.0))
                            .dot(placement.sort_axis),
                    )
                });
            let order = SortOrder { key, object: placement.object_sequence, within: tile.order };
            Tile {
                address,
                bounds: get_quad_bounds(rectangle).transformed(&transform),
                camera_follow,
                order,
                is_occluder: tile.occluder,
            }
        };
        let tiles = placed.iter().enumerate().map(write_tile).collect();
        Ok(Self { revision: map.revision(id), tiles, animated, last_visible_update: 0, _block: block })
    }
}

/// Converts a transform of map pixels, which have y down, to one of texels with y up.
fn flip_y_axis(transform: Affine2) -> Affine3A {
    let [a, b, c, d, x, y] = transform.to_cols_array();
    Affine3A::from_cols_array(&[a, -b, 0.0, -c, d, 0.0, 0.0, 0.0, 1.0, x, -y, 0.0])
}
