//! The characters. All the people are about 1.4 m tall, face +Z, and share one skeleton and its clips.

mod clothes;
mod face;
pub mod fox;
pub mod gull;
mod hair;
pub mod motion;
pub mod portrait;

use crate::kit::{Mesh, Rgb, hex};
use clothes::Outfit;
use face::Look;
use motion::HEAD;

/// The height of the middle of a head. Faces, hair and hats are modelled around the origin.
const HEAD_HEIGHT: f32 = 1.135;

const RED: Rgb = hex(0xdc3440);
const HEROINE_HAIR: Rgb = hex(0x7564b4);
const HEROINE: Look = Look {
    skin: hex(0xffecdc),
    iris: hex(0x2fb5b0),
    brows: hex(0x2a1c44),
    eye_height: 1.0,
    soft_brows: false,
};
const HEROINE_OUTFIT: Outfit =
    Outfit { coat: hex(0xf8f0e6), trim: hex(0x34508c), legs: hex(0x39304a), boots: hex(0x7a4a34), hem: 0.34 };

/// A girl with a long fringe, in a red cloak.
pub fn heroine() -> Mesh {
    person(
        face::head(&HEROINE) + hair::bob(HEROINE_HAIR) + hair::ponytail(HEROINE_HAIR, RED) + hair::flower(),
        HEROINE_OUTFIT.build() + clothes::cloak(RED, 0.0),
    )
}

/// A bearded man in an oilskin and a knitted cap.
pub fn fisherman() -> Mesh {
    let grey = hex(0xd9d6dc);
    let look = Look {
        skin: hex(0xf2c6a0),
        iris: hex(0x5b7fb0),
        brows: grey * 0.7,
        eye_height: 0.6,
        soft_brows: false,
    };
    let outfit = Outfit {
        coat: hex(0xe8a92f),
        trim: hex(0x8a5a2c),
        legs: hex(0x33406a),
        boots: hex(0x2c2c3c),
        hem: 0.4,
    };
    person(
        face::head(&look)
            + face::ears(&look)
            + hair::crop(grey)
            + hair::beard(grey)
            + clothes::knitted_cap(hex(0x2c4a80)),
        outfit.build() + clothes::scarf(hex(0x2c4a80)),
    )
}

/// A woman in a long green coat, with her hair in a bun.
pub fn merchant() -> Mesh {
    let auburn = hex(0xa8552f);
    let look = Look {
        skin: hex(0xffdcc0),
        iris: hex(0x7fa040),
        brows: auburn * 0.6,
        eye_height: 0.85,
        soft_brows: false,
    };
    let outfit = Outfit {
        coat: hex(0x3f8a68),
        trim: hex(0xf3e6d3),
        legs: hex(0x4a3838),
        boots: hex(0x5b3a30),
        hem: 0.24,
    };
    person(
        face::head(&look) + hair::bob(auburn) + hair::bun(auburn),
        outfit.build() + clothes::scarf(hex(0xf0c860)),
    )
}

/// A fair-haired boy in blue.
pub fn boy() -> Mesh {
    let straw = hex(0xe6b35a);
    let look = Look {
        skin: hex(0xffdfc4),
        iris: hex(0xb0703a),
        brows: straw * 0.55,
        eye_height: 0.9,
        soft_brows: false,
    };
    let outfit = Outfit {
        coat: hex(0x3a6cc0),
        trim: hex(0xf3e6d3),
        legs: hex(0x5b4636),
        boots: hex(0x3a2c2c),
        hem: 0.42,
    };
    person(
        face::head(&look) + face::ears(&look) + hair::crop(straw),
        outfit.build() + clothes::scarf(hex(0xf08038)),
    )
}

fn person(head: Mesh, body: Mesh) -> Mesh {
    // Whatever on a head has no joint of its own, as a ponytail has, follows the head.
    let head = head.each(|vertex| vertex.joints[0] = HEAD);
    head.at(0.0, HEAD_HEIGHT, 0.0) + body
}
