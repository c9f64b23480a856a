//! MToon. A 0.x file keeps Unity's shader properties in a list of its own; those are rewritten as
//! 1.0's materials before anything reads them, the way that UniVRM migrates them.

use super::{index, items, number, numbers};
use crate::gltf::fault::Result;
use crate::gltf::json::{self, AlphaMode, OutlineMode, TextureUse, UvTransform};
use crate::gltf::list::Whole;
use crate::gltf::material::get_emissive_strength;
use glam::{Vec2, Vec3};
use kagee_data::{Color, MToon, Material, Outline, Shading, Texture};
use serde_json::Value;

/// Unity's render queues for what blends, with and without writing depth.
const QUEUE_WITH_DEPTH: i32 = 2501;
const QUEUE: i32 = 3000;

/// Makes `material` MToon, or gives it its place in the order of drawing, as `json` asks.
pub(in crate::gltf) fn apply(
    json: &json::Material,
    material: &mut Material,
    texture: impl Fn(Option<&TextureUse>) -> Result<Option<Texture>>,
) -> Result<()> {
    let own = json.extensions.mtoon.as_deref();
    let sorting = json.sorting.or(own.map(|own| {
        let queue = if own.transparent_with_z_write { QUEUE_WITH_DEPTH } else { QUEUE };
        (queue + own.render_queue_offset_number.clamp(-9.0, 9.0) as i32, own.transparent_with_z_write)
    }));
    if let Some((queue, writes)) = sorting.filter(|_| matches!(json.alpha_mode, AlphaMode::Blend)) {
        material.order = Some((queue - QUEUE).clamp(i16::MIN.into(), i16::MAX.into()) as i16);
        material.depth_write = Some(writes);
    }
    let Some(own) = own else { return Ok(()) };
    let color = |rgb: [f32; 3]| Color(Vec3::from(rgb).max(Vec3::ZERO).extend(1.0));
    let share = |value: Option<f32>, default: f32| Some(value.unwrap_or(default).clamp(0.0, 1.0));
    let scale = |used: &Option<TextureUse>| used.as_ref().and_then(|used| used.scale);
    let [shade, shift, normal, matcap, rim, outline, motion] = textures(json).map(texture);
    material.shading = Some(Shading::Mtoon);
    material.outline = match own.outline_width_mode {
        _ if own.outline_width_factor <= 0.0 => None,
        OutlineMode::None => None,
        OutlineMode::WorldCoordinates => Some(Outline::metres(own.outline_width_factor)),
        OutlineMode::ScreenCoordinates => Some(Outline::screen(own.outline_width_factor)),
    }
    .map(|outline| outline.color(color(own.outline_color_factor)));
    material.mtoon = Some(Box::new(MToon {
        shade_color: Some(color(own.shade_color_factor)),
        shade_texture: shade?,
        shift: Some(own.shading_shift_factor),
        shift_texture: shift?,
        shift_scale: scale(&own.shading_shift_texture),
        toony: share(own.shading_toony_factor, 0.9),
        normal_texture: normal?,
        normal_scale: scale(&json.normal_texture),
        matcap: matcap?,
        matcap_color: own.matcap_factor.map(color),
        rim_color: Some(color(own.parametric_rim_color_factor)),
        rim_power: own.parametric_rim_fresnel_power_factor.map(|power| power.max(0.0)),
        rim_lift: Some(own.parametric_rim_lift_factor),
        rim_texture: rim?,
        rim_lighting: share(own.rim_lighting_mix_factor, 1.0),
        outline_texture: outline?,
        outline_lighting: share(own.outline_lighting_mix_factor, 1.0),
        scroll: Some(Vec2::new(
            own.uv_animation_scroll_x_speed_factor,
            own.uv_animation_scroll_y_speed_factor,
        )),
        spin: Some(own.uv_animation_rotation_speed_factor.to_degrees()),
        motion_texture: motion?,
    }));
    Ok(())
}

/// An MToon material's own textures, in the order of [`MToon::textures`].
pub(in crate::gltf) fn textures(json: &json::Material) -> [Option<&TextureUse>; 7] {
    json.extensions.mtoon.as_deref().map_or([None; 7], |own| {
        let textures = [
            &own.shade_multiply_texture,
            &own.shading_shift_texture,
            &json.normal_texture,
            &own.matcap_texture,
            &own.rim_multiply_texture,
            &own.outline_width_multiply_texture,
            &own.uv_animation_mask_texture,
        ];
        textures.map(Option::as_ref)
    })
}

/// Rewrites a 0.x file's materials. Any other file is left as it is.
pub(in crate::gltf) fn migrate(root: &mut json::Root) {
    let Some(vrm) = root.extensions.old_vrm() else { return };
    let version =
        vrm["exporterVersion"].as_str().and_then(|name| name.strip_prefix("UniVRM-0.")?.split('.').next());
    let gamma_emission = version.and_then(|minor| minor.parse::<u32>().ok()).is_some_and(|minor| minor < 107);
    for (material, json) in root.materials.iter_mut().zip(items(&vrm["materialProperties"])) {
        let old = Old { json, textures: root.textures.len() };
        match json["shader"].as_str().unwrap_or_default() {
            "VRM/MToon" => old.mtoon(material),
            "Unlit/Color" => {
                old.unlit(material, 0);
                material.pbr_metallic_roughness.base_color_texture = None;
            }
            "VRM/UnlitTexture" | "Unlit/Texture" => old.migrate_unlit_texture(material, 0),
            "VRM/UnlitCutout" | "Unlit/Transparent Cutout" => old.migrate_unlit_texture(material, 1),
            "VRM/UnlitTransparent" | "Unlit/Transparent" => old.migrate_unlit_texture(material, 2),
            "VRM/UnlitTransparentZWrite" => old.migrate_unlit_texture(material, 3),
            _ if gamma_emission => {
                let strength = get_emissive_strength(material).unwrap_or(1.0);
                material.extensions.emission.emissive_strength = None;
                material.extensions.old_emission.emissive_multiplier = None;
                material.emissive_factor =
                    material.emissive_factor.map(|channel| unity_linear(channel * strength));
            }
            _ => {}
        }
    }
}

/// sRGB's curve, and beyond white the power law that Unity carries on with.
fn unity_linear(channel: f32) -> f32 {
    if channel > 1.0 { channel.powf(2.2) } else { Color::decode(channel) }
}

/// The value of one of Unity's colour properties, in linear light. Only emission is saved that way.
pub(super) fn old_color(property: &str, json: &Value, default: [f32; 4]) -> [f32; 4] {
    let [red, green, blue, alpha] = numbers(json, default);
    let linear = |channel| if property == "_EmissionColor" { channel } else { unity_linear(channel) };
    [linear(red), linear(green), linear(blue), alpha]
}

/// Unity's offset and scale, whose V points up, as glTF's scale and offset.
pub(super) fn old_placement([right, up, wide, high]: [f32; 4]) -> (Vec2, Vec2) {
    (Vec2::new(wide, high), Vec2::new(right, 1.0 - high - up))
}

/// One entry of `materialProperties`.
struct Old<'a> {
    json: &'a Value,
    /// How many textures the file has.
    textures: usize,
}

impl Old<'_> {
    fn float(&self, key: &str, default: f32) -> f32 {
        number(&self.json["floatProperties"][key], default)
    }

    fn color(&self, key: &str, default: [f32; 4]) -> [f32; 4] {
        old_color(key, &self.json["vectorProperties"][key], default)
    }

    fn rgb(&self, key: &str, [red, green, blue]: [f32; 3]) -> [f32; 3] {
        let [red, green, blue, _] = self.color(key, [red, green, blue, 1.0]);
        [red, green, blue]
    }

    fn find_texture(&self, key: &str) -> Option<usize> {
        index(&self.json["textureProperties"][key]).filter(|&index| index < self.textures)
    }

    /// Every texture but the matcap has the transform of the main texture, if there is one.
    fn texture(&self, key: &str) -> Option<TextureUse> {
        let index = self.find_texture(key)?;
        let is_transformed = key != "_SphereAdd" && self.find_texture("_MainTex").is_some();
        let main = if is_transformed { &self.json["vectorProperties"]["_MainTex"] } else { &Value::Null };
        let (scale, offset) = old_placement(numbers(main, [0.0, 0.0, 1.0, 1.0]));
        let transform =
            UvTransform { offset: offset.into(), scale: Some(scale.into()), ..UvTransform::default() };
        Some(TextureUse {
            index: Whole(index),
            tex_coord: Whole(0),
            scale: (key == "_BumpMap").then(|| self.float("_BumpScale", 1.0)),
            extensions: json::TextureUseExtensions { transform },
        })
    }

    /// `mode` is MToon's `_BlendMode`: opaque, cut out, blended, or blended and writing depth.
    fn unlit(&self, material: &mut json::Material, mode: u8) {
        material.pbr_metallic_roughness = json::Albedo {
            base_color_factor: Some(self.color("_Color", [1.0; 4])),
            base_color_texture: self.texture("_MainTex"),
            ..json::Albedo::default()
        };
        material.alpha_mode =
            [AlphaMode::Opaque, AlphaMode::Mask].get(usize::from(mode)).copied().unwrap_or(AlphaMode::Blend);
        material.alpha_cutoff = Some(self.float("_Cutoff", 0.5).max(0.0));
        material.extensions =
            json::MaterialExtensions { unlit: Some(serde::de::IgnoredAny), ..Default::default() };
        material.double_sided = false;
        let usual = if mode == 3 { QUEUE_WITH_DEPTH } else { QUEUE };
        let queue = index(&self.json["renderQueue"]).map_or(usual, |queue| queue.min(5000) as i32);
        material.sorting = Some((queue, mode == 3));
    }

    /// These shaders have no colour, though a file may keep one from a shader that the material had before.
    fn migrate_unlit_texture(&self, material: &mut json::Material, mode: u8) {
        self.unlit(material, mode);
        material.pbr_metallic_roughness.base_color_factor = Some([1.0; 4]);
    }

    fn mtoon(&self, material: &mut json::Material) {
        let keyword = |name: &str| self.json["keywordMap"][name] == true;
        let by_keywords = match keyword("_ALPHABLEND_ON") {
            true => 2.0 + self.float("_ZWrite", 0.0),
            false => f32::from(keyword("_ALPHATEST_ON")),
        };
        self.unlit(material, self.float("_BlendMode", by_keywords) as u8);
        material.double_sided = self.float("_CullMode", 2.0) != 2.0;
        material.emissive_factor = self.rgb("_EmissionColor", [0.0; 3]);
        material.emissive_texture = self.texture("_EmissionMap");
        material.normal_texture = self.texture("_BumpMap");
        // 0.x shades between two values of dot(N, L); 1.0 gives their middle and their distance.
        let dark = self.float("_ShadeShift", 0.0);
        let lit = 1.0 + (dark - 1.0) * self.float("_ShadeToony", 0.9);
        // Widths were in centimetres, or hundredths of half the screen.
        let (outline_width_mode, unit) = match self.float("_OutlineWidthMode", 0.0) as u8 {
            1 => (OutlineMode::WorldCoordinates, 0.01),
            2 => (OutlineMode::ScreenCoordinates, 0.005),
            _ => (OutlineMode::None, 0.0),
        };
        let mixed = self.float("_OutlineColorMode", 0.0) == 1.0;
        material.extensions.mtoon = Some(Box::new(json::MToon {
            shade_color_factor: self.rgb("_ShadeColor", [0.97, 0.81, 0.86]),
            // 0.x's ambient light hid a missing shade texture, so many avatars lack one.
            shade_multiply_texture: self.texture("_ShadeTexture").or_else(|| self.texture("_MainTex")),
            shading_shift_factor: (-(dark + lit) / 2.0).clamp(-1.0, 1.0),
            shading_toony_factor: Some(1.0 - (lit - dark) / 2.0),
            matcap_texture: self.texture("_SphereAdd"),
            parametric_rim_color_factor: self.rgb("_RimColor", [0.0; 3]),
            parametric_rim_fresnel_power_factor: Some(self.float("_RimFresnelPower", 1.0)),
            parametric_rim_lift_factor: self.float("_RimLift", 0.0),
            rim_multiply_texture: self.texture("_RimTexture"),
            // 1.0 applies this to the matcap as well, which would otherwise glow in the dark.
            rim_lighting_mix_factor: Some(1.0),
            outline_width_mode,
            outline_width_factor: self.float("_OutlineWidth", 0.0) * unit,
            outline_width_multiply_texture: self.texture("_OutlineWidthTexture"),
            outline_color_factor: self.rgb("_OutlineColor", [0.0; 3]),
            outline_lighting_mix_factor: Some(if mixed {
                self.float("_OutlineLightingMix", 1.0)
            } else {
                0.0
            }),
            uv_animation_mask_texture: self.texture("_UvAnimMaskTexture"),
            uv_animation_scroll_x_speed_factor: self.float("_UvAnimScrollX", 0.0),
            uv_animation_scroll_y_speed_factor: -self.float("_UvAnimScrollY", 0.0),
            uv_animation_rotation_speed_factor: self.float("_UvAnimRotation", 0.0) * std::f32::consts::TAU,
            ..json::MToon::default()
        }));
    }
}
