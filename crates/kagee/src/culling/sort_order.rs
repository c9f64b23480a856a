//! Sort keys of the instances that are drawn back to front.

/// Maps a float to an integer with the same order: the sign bit is flipped, and so are the others if it was set.
#[inline]
pub(crate) fn to_ordered_bits(value: f32) -> u32 {
    let bits = value.to_bits();
    bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31)
}

/// The order within one layer of a 2D scene.
#[derive(Clone, Copy)]
pub(crate) enum SortClass {
    /// Tiles that lie flat.
    Ground,
    PaintedShadows,
    Standing,
}

const CLASS_SHIFT: u32 = 32;
const LAYER_SHIFT: u32 = 34;

/// Lower values are drawn first. In 3D the key is the depth, farthest first. In 2D it is:
///
/// ```text
/// [ layer: 16 bits | class: 2 bits | distance along the sort axis, farthest first: 32 bits ]
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SortOrder {
    pub key: u64,
    /// The spawn sequence number of the object, so that later objects win ties.
    pub object: u32,
    /// The order within that object's group or map.
    pub within: u64,
}

/// Maps a layer to an unsigned integer with the same order.
fn to_ordered_layer(layer: i16) -> u64 {
    u64::from(layer.cast_unsigned() ^ 0x8000)
}

impl SortOrder {
    #[inline]
    pub fn pack_2d_key(layer: i16, class: SortClass, along_axis: f32) -> u64 {
        // Adding 0 turns -0 into +0, so that the two are equal.
        let distance = u64::from(to_ordered_bits(-along_axis + 0.0));
        to_ordered_layer(layer) << LAYER_SHIFT | (class as u64) << CLASS_SHIFT | distance
    }

    /// Returns the key of something that is `depth` metres in front of the camera.
    #[inline]
    pub fn pack_depth_key(depth: f32) -> u64 {
        to_ordered_bits(-depth).into()
    }

    /// Returns the 2D key of painted shadows in the layer of `key`: below everything that stands there.
    pub fn get_shadow_key(key: u64) -> u64 {
        key >> LAYER_SHIFT << LAYER_SHIFT | (SortClass::PaintedShadows as u64) << CLASS_SHIFT
    }

    /// Returns a tile's order among tiles at the same depth: by layer, and then by its order in the map.
    pub fn pack_tile_order(self) -> u64 {
        self.key >> LAYER_SHIFT << 48 | self.within & ((1 << 48) - 1)
    }

    /// Returns the order of an attached sprite: by its own layer, and then by `sequence_offset` from the root.
    pub fn pack_group_order(layer: i16, sequence_offset: i64) -> u64 {
        to_ordered_layer(layer) << 40 | (sequence_offset + (1 << 39)).cast_unsigned()
    }
}
