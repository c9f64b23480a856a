use crate::Error;
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{Vec3, Vec4};

/// A colour in linear light, with straight alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
pub struct Color(pub Vec4);

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self(Vec4::ONE);
    /// Opaque black.
    pub const BLACK: Self = Self(Vec4::W);
    /// Nothing at all.
    pub const CLEAR: Self = Self(Vec4::ZERO);

    /// Reads sRGB written as `#rrggbb`, `#rrggbbaa`, `#rgb` or `#rgba`.
    pub fn hex(text: &str) -> Result<Self, Error> {
        let digits: Option<Vec<u8>> = (text.trim().strip_prefix('#'))
            .and_then(|digits| digits.chars().map(|c| c.to_digit(16).map(|d| d as u8)).collect());
        let bytes: Vec<u8> = match digits.as_deref() {
            Some(short @ ([_, _, _] | [_, _, _, _])) => short.iter().map(|d| d * 17).collect(),
            Some(long) if matches!(long.len(), 6 | 8) => long.chunks(2).map(|d| d[0] * 16 + d[1]).collect(),
            _ => return Err(Error::Color(text.to_owned())),
        };
        Ok(Self::srgba([bytes[0], bytes[1], bytes[2], bytes.get(3).copied().unwrap_or(255)]))
    }

    /// An opaque colour from sRGB bytes.
    pub fn srgb(r: u8, g: u8, b: u8) -> Self {
        Self::srgba([r, g, b, 255])
    }

    /// A colour from sRGB bytes and a linear alpha byte, as images store it.
    pub fn srgba(bytes: [u8; 4]) -> Self {
        let [r, g, b, a] = bytes.map(|byte| f32::from(byte) / 255.0);
        Self(Vec3::new(r, g, b).map(Self::decode).extend(a))
    }

    /// The nearest sRGB bytes.
    pub fn to_srgba(self) -> [u8; 4] {
        let encoded = self.rgb().map(Self::encode).extend(self.alpha());
        encoded.to_array().map(|value| (value * 255.0 + 0.5) as u8)
    }

    /// Red, green and blue, in linear light.
    pub fn rgb(self) -> Vec3 {
        self.0.truncate()
    }

    /// Opacity, from 0 to 1.
    pub fn alpha(self) -> f32 {
        self.0.w
    }

    /// The same colour at another opacity.
    #[must_use]
    pub fn with_alpha(self, alpha: f32) -> Self {
        Self(self.0.with_w(alpha))
    }

    /// One sRGB channel, from 0 to 1, in linear light.
    pub fn decode(srgb: f32) -> f32 {
        if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
    }

    /// One channel of linear light, from 0 to 1, in sRGB.
    pub fn encode(linear: f32) -> f32 {
        if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
    }
}

impl Default for Color {
    /// White, which changes nothing that it multiplies.
    fn default() -> Self {
        Self::WHITE
    }
}

/// Writes `#rrggbb`, or `#rrggbbaa` if it is translucent.
#[cfg(feature = "serde")]
impl serde::Serialize for Color {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match u32::from_be_bytes(self.to_srgba()) {
            rgba if rgba & 0xff == 0xff => serializer.collect_str(&format_args!("#{:06x}", rgba >> 8)),
            rgba => serializer.collect_str(&format_args!("#{rgba:08x}")),
        }
    }
}

impl std::ops::Mul for Color {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_survives_linear_light() {
        for byte in 0..=255 {
            assert_eq!(Color::srgba([byte; 4]).to_srgba(), [byte; 4]);
        }
    }

    #[test]
    fn short_and_upper_case_colours_equal_the_long_form() {
        assert_eq!(Color::hex("#3A9"), Color::hex("#33aa99ff"));
        assert_eq!(Color::hex("#3a98"), Color::hex("#33AA9988"));
    }

    #[test]
    fn other_text_is_refused() {
        for text in ["", "#", "red", "336699", "#33669", "#33669g", "#眉毛", "#+12345"] {
            assert_eq!(Color::hex(text), Err(Error::Color(text.to_owned())));
        }
    }
}
