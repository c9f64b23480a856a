//! The forest's colours. Each ramp runs from dark to light, and turns from violet or blue towards yellow on the way.

/// A colour as `0xrrggbb`, or [`CLEAR`].
pub type Ink = u32;

pub const CLEAR: Ink = 0;
pub const NIGHT: Ink = 0x1d1733;
pub const WHITE: Ink = 0xfffbea;
pub const GRASS: [Ink; 6] = [0x1c4a4c, 0x2b6e52, 0x459353, 0x6db551, 0x93cc5a, 0xcde87a];
pub const LEAF: [Ink; 6] = [0x152a40, 0x1c4a4c, 0x2b6e52, 0x459353, 0x93cc5a, 0xcde87a];
pub const FIR: [Ink; 6] = [NIGHT, 0x152a40, 0x1c4a4c, 0x24696a, 0x3b9078, 0x7cc48a];
pub const EARTH: [Ink; 6] = [0x3b2338, 0x633b3e, 0x925c44, 0xbf8a56, 0xdfb572, 0xf5dca0];
pub const STONE: [Ink; 6] = [NIGHT, 0x363458, 0x565a7c, 0x80869e, 0xb0b6be, 0xdfe0d4];
pub const WATER: [Ink; 6] = [0x1f2f62, 0x23528f, 0x2a79b5, 0x3fa5cf, 0x74d2dc, 0xc2f2ea];
pub const FIRE: [Ink; 6] = [0x3b2338, 0x712443, 0xb03440, 0xe05a3a, 0xf6953e, 0xfdd262];
pub const BLOSSOM: [Ink; 6] = [0x3b2338, 0x712443, 0xb04f84, 0xe07fa4, 0xf8b0c0, 0xffe0dc];
pub const VIOLET: [Ink; 3] = [0x363458, 0x54468c, 0x8a78c4];
pub const SKIN: [Ink; 2] = [0xe8a080, 0xffd8b4];

/// The colour that `ink` has in shade: the next one down its ramp.
pub fn shaded(ink: Ink) -> Ink {
    let darker = |ramp: &[Ink; 6]| ramp.windows(2).find(|pair| pair[1] == ink).map(|pair| pair[0]);
    let other = if ink == WHITE { STONE[4] } else { ink };
    [GRASS, EARTH, WATER, STONE, FIRE, BLOSSOM].iter().find_map(darker).unwrap_or(other)
}

/// The tone of `ramp` at `level`, which may lie past either end.
pub fn tone(ramp: &[Ink; 6], level: i32) -> Ink {
    ramp[level.clamp(0, 5) as usize]
}
