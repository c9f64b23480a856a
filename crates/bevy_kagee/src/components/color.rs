//! Bevy's colours as kagee's.

use bevy::prelude::*;

/// Converts `color` to linear RGBA. Negative channels, which wide-gamut colours have, become 0.
pub(crate) fn convert_color(color: Color) -> kagee::Color {
    kagee::Color(color.to_linear().to_vec4().max(Vec4::ZERO))
}
