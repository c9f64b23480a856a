//! The scenery's colours: cold snow, stone and sea, against warm wood, vermilion and lamplight.

use crate::kit::{Dice, Rgb, hex};

pub const SNOW: Rgb = hex(0xf8faff);
pub const SNOW_HOLLOW: Rgb = hex(0xcfdff5);
pub const TRODDEN: Rgb = hex(0xd9def2);
pub const ICE: Rgb = hex(0xa9dfe8);
pub const SEA_SHALLOW: Rgb = hex(0x27899c);
pub const SEA_DEEP: Rgb = hex(0x0f4064);
pub const STONE: Rgb = hex(0x9496a8);
pub const ROCK: Rgb = hex(0x7b809c);
pub const STONE_WET: Rgb = hex(0x3d4c63);
pub const TIMBER: Rgb = hex(0x5b3a30);
pub const WOOD: Rgb = hex(0xa9744c);
pub const WOOD_PALE: Rgb = hex(0xd3a572);
pub const IRON: Rgb = hex(0x343346);
pub const PLASTER: Rgb = hex(0xfff0d6);
pub const VERMILION: Rgb = hex(0xd2432f);
pub const TEAL: Rgb = hex(0x2f7f86);
pub const SLATE: Rgb = hex(0x44588c);
pub const GOLD: Rgb = hex(0xe9b144);
pub const NEEDLES: Rgb = hex(0x387a72);
pub const NEEDLES_DEEP: Rgb = hex(0x1f4856);
pub const FLAME: Rgb = hex(0xffeaa0);
pub const EMBER: Rgb = hex(0xff9e3a);

/// `color` a little lighter or darker and warmer or cooler, so that no two planks or stones match.
pub fn weathered(color: Rgb, dice: &mut Dice) -> Rgb {
    color * dice.between(0.86, 1.1) + Rgb::new(1.0, 0.2, -0.8) * dice.within(0.016)
}
