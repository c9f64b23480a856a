use super::*;
use crate::image::tests::encode;
use glam::{Vec2, Vec3, Vec4};
use image::{GrayImage, ImageFormat, Luma};
use kagee_data::{
    Blend, Casts, Color, Filter, Material, MaterialRef, Object, Outline, Sampler, Shading, Wrap,
};

/// Textures 0 and 1 are the same grey file; texture 2's file is absent.
pub(super) fn with_material(material: Value) -> File {
    let mut file = File::triangle();
    file.beside.insert("art/grey.png", encode(GrayImage::from_pixel(1, 1, Luma([9])), ImageFormat::Png));
    file.json["images"] = json!([{ "uri": "grey.png" }, { "uri": "grey.png" }, { "uri": "absent.png" }]);
    file.json["textures"] = json!([{ "source": 0, "sampler": 0 }, { "source": 1 }, { "source": 2 }]);
    file.json["samplers"] = json!([{ "magFilter": 9728, "minFilter": 9987, "wrapS": 33648, "wrapT": 33071 }]);
    file.json["materials"] = json!([material]);
    file.primitive()["material"] = 0.into();
    file
}

fn material(file: &File) -> Material {
    Material::clone(&file.model().nodes[0].primitives[0].material)
}

fn node_extras(extras: Value) -> File {
    let mut file = with_material(json!({ "name": "Steel" }));
    file.json["nodes"][0]["extras"] = extras;
    file
}

fn keys(file: &File) -> Object {
    *file.model().nodes[0].extras.clone().unwrap_or_default()
}

#[test]
fn alpha_modes_are_always_set() {
    assert_eq!(material(&File::triangle()).blend, Some(Blend::Opaque));
    let masked =
        material(&with_material(json!({ "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true })));
    assert_eq!(masked, Material::default().blend(Blend::Cutout).alpha_cutoff(0.25).double_sided(true));
    assert_eq!(material(&with_material(json!({ "alphaMode": "BLEND" }))).blend, Some(Blend::Alpha));
}

#[test]
fn only_the_images_that_kagee_draws_are_read_and_each_once() {
    let mut file = with_material(json!({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "metallicRoughnessTexture": { "index": 2 } },
        "normalTexture": { "index": 2 },
        "emissiveTexture": { "index": 1 }, "emissiveFactor": [1, 0.5, 0],
        "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 4 } },
    }));
    let read = material(&file);
    assert_eq!(read.emitted(), Vec3::new(4.0, 2.0, 0.0));
    let (albedo, emission) = (read.texture.unwrap(), read.emission_texture.unwrap());
    assert_eq!(
        (&albedo.image, albedo.image.loaded().unwrap().pixel(0, 0)),
        (&emission.image, [9, 9, 9, 255])
    );
    let sampler = Sampler {
        magnify: Filter::Nearest,
        minify: Filter::Linear,
        mipmap: Filter::Linear,
        base_level_only: false,
        wrap: [Wrap::Mirror, Wrap::Clamp],
    };
    assert_eq!((albedo.sampler, emission.sampler), (sampler, Sampler::default()));
    file.json["materials"][0]["emissiveTexture"]["index"] = 2.into();
    file.assert_refused("cannot find art/absent.png, which art/a.glb needs");
    file.json["materials"][0]["emissiveFactor"] = json!([0, 0, 0]);
    assert_eq!(material(&file).emitted(), Vec3::ZERO);
    file.beside.insert("art/grey.png", &b"not a picture"[..]);
    file.assert_refused("art/grey.png: kagee reads PNG, JPEG, WebP, BMP and KTX2");
}

#[test]
fn a_texture_transform_can_pick_any_uv_set() {
    let transform =
        json!({ "offset": [1, 0], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 3], "texCoord": 5 });
    let texture = json!({ "index": 0, "texCoord": 0, "extensions": { "KHR_texture_transform": transform } });
    let mut file = with_material(json!({ "pbrMetallicRoughness": { "baseColorTexture": texture } }));
    file.attribute("TEXCOORD_5", "VEC2", F32, &[[5.0_f32; 2]; 3]);
    let texture = material(&file).texture.unwrap();
    assert_eq!(file.mesh().uvs[usize::from(texture.uv_set)], [Vec2::splat(5.0); 3]);
    assert!(texture.image_from_uv.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(4.0, -2.0), 1e-5));
}

#[test]
fn unlit_and_specular_glossiness_give_the_albedo() {
    let read = material(&with_material(json!({
        "emissiveFactor": [1, 1, 1],
        "extensions": {
            "KHR_materials_unlit": {},
            "KHR_materials_pbrSpecularGlossiness": { "diffuseFactor": [0.5, 0, 1, 1], "diffuseTexture": { "index": 1 } },
        },
    })));
    assert_eq!(
        (read.shading, read.color),
        (Some(Shading::Unlit), Some(Color(Vec4::new(0.5, 0.0, 1.0, 1.0))))
    );
    assert_eq!((read.texture.is_some(), read.emitted()), (true, Vec3::ZERO));
}

#[test]
fn extras_take_blenders_forms_and_load_their_images() {
    let extras = json!({ "visible": 0, "casts": "low", "color": [1.0, 0.2158605, 0.0, 1.0], "material": { "outline": 1 } });
    let expected = Object::default().visible(false).casts(Casts::Low).color(Color::srgb(255, 128, 0));
    let outlined = MaterialRef::from(Material::default().outline(Outline::default()));
    assert_eq!(keys(&node_extras(extras)), expected.material(outlined));
    let lightmap = keys(&node_extras(json!({ "lightmap": "grey.png" }))).lightmap.unwrap();
    assert_eq!(lightmap.loaded().unwrap().pixel(0, 0), [9, 9, 9, 255]);
}

#[test]
fn a_materials_extras_lie_over_its_meshs() {
    let mut file = with_material(json!({ "extras": { "opacity": 0.5 } }));
    file.json["meshes"][0]["extras"] = json!({ "opacity": 1, "shadow_only": true });
    let extras = file.model().nodes[0].primitives[0].extras.clone().unwrap();
    assert_eq!(*extras, Object::default().opacity(0.5).shadow_only(true));
}

#[test]
fn other_tools_extras_are_ignored() {
    for extras in [
        json!("a note"),
        json!({ "hit_points": 3, "role": 3, "color": 16711680, "position": { "x": 1 }, "scale": "1:50" }),
        json!({ "material": { "friction": 1 }, "lightmap": { "index": 0 }, "animation": "Idle", "casts": null }),
        json!({ "material": "Steel", "color": [255, 128, 0], "role": "" }),
        json!({ "position": [0, 0, 0], "rotation": [0, 1.57, 0], "scale": [1, 1, 1] }),
    ] {
        assert_eq!(keys(&node_extras(extras)), Object::default());
    }
    assert_eq!(keys(&node_extras(json!({ "position": [0, 1, 0] }))).position, Some(Vec3::Y));
}

#[test]
fn an_invalid_key_in_extras_is_a_notice_and_the_others_still_apply() {
    for (name, value, expected) in [
        (
            "role",
            json!("acter"),
            "node 0 \"Sword\": `role` in its extras is ignored: unknown variant `acter`",
        ),
        ("opacity", json!(7), "from 0 to 1"),
        ("layer", json!("Default"), "`layer` in its extras"),
        ("lightmap", json!("baked"), "cannot find art/baked"),
        ("material", json!({ "shader": "a.wgsl" }), "cannot find art/a.wgsl"),
    ] {
        let extras = json!({ name: value, "casts": "low" });
        let file = node_extras(extras);
        file.assert_noticed(expected);
        assert_eq!(keys(&file), Object::default().casts(Casts::Low));
    }
    with_material(json!({ "name": "Steel", "extras": { "color": "#12" } }))
        .assert_noticed("material 0 \"Steel\": `color`");
    let text = r#"{ "role": "enemy", "casts": "low" }"#;
    assert_eq!(crate::read_extras("a.glb", text, None), Ok(Some(Object::default().casts(Casts::Low))));
    assert!(matches!(&crate::check_extras("a.glb", text, None)[..], [notice] if notice.contains("`role`")));
}

#[test]
fn only_a_minification_filter_without_mipmaps_bypasses_them() {
    let mut file = with_material(json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }));
    for (code, expected) in [(9728, true), (9729, true), (9984, false), (9987, false), (0, false)] {
        file.json["samplers"][0]["minFilter"] = code.into();
        assert_eq!(material(&file).texture.unwrap().sampler.base_level_only, expected, "{code}");
    }
}

#[test]
fn glass_is_more_opaque_as_it_is_tinted_metallic_or_masked() {
    let read_glass = |pbr: Value, transmission: Value| {
        material(&with_material(
            json!({ "pbrMetallicRoughness": pbr, "extensions": { "KHR_materials_transmission": transmission } }),
        ))
    };
    let get_alpha = |pbr: Value, factor: f32| {
        read_glass(pbr, json!({ "transmissionFactor": factor })).color.map_or(1.0, Color::alpha)
    };
    let alphas = [
        get_alpha(json!({ "metallicFactor": 0, "roughnessFactor": 0 }), 1.0),
        get_alpha(json!({ "metallicFactor": 0 }), 1.0),
        get_alpha(json!({ "metallicFactor": 0 }), 0.5),
        get_alpha(json!({ "metallicFactor": 0, "baseColorFactor": [1, 0, 0, 1] }), 1.0),
        get_alpha(json!({ "metallicFactor": 1 }), 1.0),
    ];
    assert!(
        alphas.is_sorted_by(|left, right| left < right) && alphas[0] < 0.1 && alphas[4] == 1.0,
        "{alphas:?}"
    );
    // The mask's red is 9 of 255.
    let masked = read_glass(
        json!({ "metallicFactor": 0 }),
        json!({ "transmissionFactor": 1, "transmissionTexture": { "index": 0 } }),
    );
    assert_eq!(masked.texture.unwrap().image.loaded().unwrap().pixel(0, 0), [255, 255, 255, 247]);
    assert_eq!(masked.blend, Some(Blend::Alpha));
}
