//! `KHR_materials_transmission`, as toon glass: a thin alpha-blended tint with a bright rim and a highlight.
//!
//! Nothing is refracted. Real glass multiplies what is behind it by its colour, which blending approximates by
//! growing more opaque as that colour gets darker or more saturated.

use super::document::Document;
use super::fault::Result;
use super::json::{self, AlphaMode, TextureUse};
use super::material::albedo;
use glam::{Affine2, UVec2, Vec2, Vec3};
use kagee_data::{Blend, Color, Highlight, Image, Material, Rim, Texture, Wrap};

/// The opacity of clear glass at roughness 0, and at roughness 1.
const POLISHED_OPACITY: f32 = 0.08;
const FROSTED_OPACITY: f32 = 0.16;
/// The opacity of glass that absorbs all of one colour channel.
const TINTED_OPACITY: f32 = 0.75;
/// The light that the rim and the highlight add to the image, and the fraction of the surface that each covers.
const RIM: (f32, f32) = (0.22, 0.3);
const HIGHLIGHT: (f32, f32) = (0.45, 0.1);

/// The fraction of light that passes through the surface, before `transmissionTexture`. Metal passes none.
fn get_transmission(json: &json::Material) -> f32 {
    let (extensions, pbr) = (&json.extensions, &json.pbr_metallic_roughness);
    let Some(transmission) = &extensions.transmission else { return 0.0 };
    if extensions.unlit.is_some() || extensions.mtoon.is_some() {
        return 0.0;
    }
    // The metallic texture is not decoded. Where a material has one, its glass texels are not metal.
    let metallic =
        if pbr.metallic_roughness_texture.is_some() { 0.0 } else { pbr.metallic_factor.unwrap_or(1.0) };
    transmission.transmission_factor.clamp(0.0, 1.0) * (1.0 - metallic.clamp(0.0, 1.0))
}

/// The texture whose red channel multiplies the transmission.
pub(super) fn get_mask(json: &json::Material) -> Option<&TextureUse> {
    json.extensions
        .transmission
        .as_ref()?
        .transmission_texture
        .as_ref()
        .filter(|_| get_transmission(json) > 0.0)
}

/// Makes `material` glass, if `json` transmits light. `mask` is its loaded `transmissionTexture`.
pub(super) fn apply(
    document: &Document,
    json: &json::Material,
    mask: Option<Texture>,
    material: &mut Material,
) -> Result<()> {
    let transmission = get_transmission(json);
    if transmission == 0.0 {
        return Ok(());
    }
    let base_color = material.color.unwrap_or(Color::WHITE);
    let roughness = albedo(json).roughness_factor.unwrap_or(1.0).clamp(0.0, 1.0);
    let glass = Glass {
        transmission,
        clear_opacity: POLISHED_OPACITY + (FROSTED_OPACITY - POLISHED_OPACITY) * roughness,
        color: base_color.rgb() * get_volume_tint(json),
        base_alpha: base_color.alpha().min(1.0),
        alpha_mode: json.alpha_mode,
        alpha_cutoff: json.alpha_cutoff.unwrap_or(Material::ALPHA_CUTOFF),
    };
    let is_masked = mask.is_some();
    let baked = glass.bake_texture(document, material.texture.as_ref(), mask.as_ref())?;
    let alpha = if baked.is_some() { 1.0 } else { glass.get_alpha([255; 4], 255) };
    material.texture = baked;
    material.color = Some(Color(glass.color.extend(alpha)));
    material.blend = Some(Blend::Alpha);
    material.alpha_cutoff = None;
    // Blending multiplies the added light by the surface's alpha. A mask leaves opaque texels, so it gets no boost.
    let opacity = if is_masked { 1.0 } else { glass.get_opacity(Vec3::ONE, 1.0) };
    let make_light = |intensity: f32| Color(Vec3::splat(intensity / opacity).extend(1.0));
    material.rim = Some(Rim { color: make_light(RIM.0), width: RIM.1 });
    material.highlight = Some(Highlight { color: make_light(HIGHLIGHT.0), size: HIGHLIGHT.1 });
    Ok(())
}

/// What `KHR_materials_volume` leaves of white light that crosses the mesh.
fn get_volume_tint(json: &json::Material) -> Vec3 {
    let volume = &json.extensions.volume;
    let depth = volume.attenuation_distance.map_or(0.0, |distance| volume.thickness_factor / distance);
    // The thickness is the mesh's greatest and ignores its scale, so the depth is capped to keep the hue.
    let depth = if depth > 0.0 { depth.min(1.0) } else { 0.0 };
    volume.attenuation_color.map_or(Vec3::ONE, Vec3::from).clamp(Vec3::ZERO, Vec3::ONE).powf(depth)
}

struct Glass {
    transmission: f32,
    clear_opacity: f32,
    /// Linear.
    color: Vec3,
    base_alpha: f32,
    alpha_mode: AlphaMode,
    alpha_cutoff: f32,
}

impl Glass {
    /// The opacity where the base colour texture is `texel_color` (linear) and the mask is `mask`.
    fn get_opacity(&self, texel_color: Vec3, mask: f32) -> f32 {
        let absorption = 1.0 - (self.color * texel_color).min_element().min(1.0);
        let glass_opacity = self.clear_opacity + (TINTED_OPACITY - self.clear_opacity) * absorption;
        1.0 - self.transmission * mask * (1.0 - glass_opacity)
    }

    /// The opacity times the coverage that the material's alpha mode gives.
    fn get_alpha(&self, texel: [u8; 4], mask: u8) -> f32 {
        let texel = Color::srgba(texel);
        let alpha = self.base_alpha * texel.alpha();
        let coverage = match self.alpha_mode {
            AlphaMode::Opaque => 1.0,
            AlphaMode::Mask => f32::from(alpha >= self.alpha_cutoff),
            AlphaMode::Blend => alpha,
        };
        coverage * self.get_opacity(texel.rgb(), f32::from(mask) / 255.0)
    }

    /// The base colour texture with the glass's alpha in each texel. There is none if both inputs are absent.
    fn bake_texture(
        &self,
        document: &Document,
        base: Option<&Texture>,
        mask: Option<&Texture>,
    ) -> Result<Option<Texture>> {
        let Some(layout) = base.or(mask) else { return Ok(None) };
        let mut size = UVec2::ONE;
        for texture in base.into_iter().chain(mask) {
            let image = texture.image.loaded()?;
            size = size.max(UVec2::new(image.width(), image.height()));
        }
        document.spend_pixels(size)?;
        let (base, mask) = (TexelReader::new(base, layout)?, TexelReader::new(mask, layout)?);
        let image = Image::from_fn(size.x, size.y, |x, y| {
            let position = (UVec2::new(x, y).as_vec2() + 0.5) / size.as_vec2();
            let [texel, mask] =
                [&base, &mask].map(|reader| reader.as_ref().map_or([255; 4], |reader| reader.read(position)));
            [texel[0], texel[1], texel[2], (self.get_alpha(texel, mask[0]) * 255.0).round() as u8]
        });
        Ok(Some(Texture { image: image.into(), ..layout.clone() }))
    }
}

/// Reads a texture's nearest texel at a position in another texture's image.
struct TexelReader<'a> {
    image: &'a Image,
    image_from_layout: Affine2,
    wrap: [Wrap; 2],
}

impl<'a> TexelReader<'a> {
    fn new(texture: Option<&'a Texture>, layout: &Texture) -> Result<Option<Self>> {
        let Some(texture) = texture else { return Ok(None) };
        let relative = texture.image_from_uv * layout.image_from_uv.inverse();
        let image_from_layout = if relative.is_finite() { relative } else { Affine2::IDENTITY };
        Ok(Some(Self { image: texture.image.loaded()?, image_from_layout, wrap: texture.sampler.wrap }))
    }

    fn read(&self, layout_position: Vec2) -> [u8; 4] {
        let position = self.image_from_layout.transform_point2(layout_position);
        let [u, v] = [0, 1].map(|axis| match self.wrap[axis] {
            Wrap::Repeat => position[axis].rem_euclid(1.0),
            Wrap::Mirror => 1.0 - (position[axis].rem_euclid(2.0) - 1.0).abs(),
            Wrap::Clamp => position[axis],
        });
        self.image.pixel((u * self.image.width() as f32) as u32, (v * self.image.height() as f32) as u32)
    }
}
