//! Colours and materials. Colour lives in the vertices, so a whole house needs only a few materials.

use glam::{Vec3, vec3};
use serde_json::{Value, json};

/// An sRGB colour from 0 to 1. Mixing these, rather than linear light, is how paint programs blend.
pub type Rgb = Vec3;

/// The colour written `0xrrggbb`.
pub const fn hex(rgb: u32) -> Rgb {
    vec3((rgb >> 16) as f32 / 255.0, (rgb >> 8 & 255) as f32 / 255.0, (rgb & 255) as f32 / 255.0)
}

/// A material. Its name in the file is its name here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Surface {
    /// Wood, stone, cloth and anything else that is plainly toon-shaded.
    #[default]
    Paint,
    /// Snow.
    Snow,
    /// Windows and flames, which no shadow dims.
    Glow,
    /// Light added around a flame; black adds none.
    Halo,
    /// Two-sided cards with UVs, for a scene to give a texture.
    Leaves,
    /// Two-sided paper.
    Paper,
    /// What a character wears.
    Clothes,
    /// The skin of a head.
    Face,
    /// Bare hands.
    Skin,
    /// Eyes and lashes.
    Eyes,
    /// Brows.
    Eyebrows,
    /// Mouth and nose.
    Mouth,
    /// Hair.
    Hair,
}

impl Surface {
    /// Whether it is a feature that expressions move.
    pub(super) fn morphs(self) -> bool {
        matches!(self, Self::Eyes | Self::Eyebrows | Self::Mouth)
    }

    /// The glTF material. Scene keys that belong to the art rather than to a scene go in its extras.
    pub(super) fn material(self) -> Value {
        let mut material =
            json!({ "name": format!("{self:?}"), "pbrMetallicRoughness": { "metallicFactor": 0 } });
        if matches!(self, Self::Glow | Self::Halo) {
            material["extensions"] = json!({ "KHR_materials_unlit": {} });
            material["extras"] = json!({ "casts": "none", "receives": "none" });
        }
        match self {
            Self::Glow => material["extras"]["material"] = json!({ "glow": 1 }),
            Self::Halo => material["extras"]["material"] = json!({ "blend": "add" }),
            Self::Leaves | Self::Paper => material["doubleSided"] = json!(true),
            // Shade that creeps over a face ages it, so faces stay lit until they turn well away.
            Self::Face | Self::Skin => {
                material["extras"] = json!({ "material": { "ramp_bias": 0.72, "skin": true } })
            }
            // A line round a feature would blot it out.
            Self::Eyes | Self::Eyebrows | Self::Mouth => {
                material["extras"] =
                    json!({ "material": { "ramp_bias": 0.72, "skin": true, "outline": false } });
            }
            _ => {}
        }
        material
    }
}
