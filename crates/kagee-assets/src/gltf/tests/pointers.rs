//! `KHR_animation_pointer`.

use super::surfaces::with_material;
use super::*;
use glam::{Affine2, Vec2, Vec3, Vec4};
use kagee_data::Color;
use kagee_data::avatar::ColorKey;

impl File {
    /// Adds a channel for `pointer` to the first clip, with a key at each of `times`.
    fn add_pointer<T: bytemuck::Pod>(&mut self, pointer: &str, times: &[f32], shape: &str, values: &[T]) {
        let sampler = json!({ "input": self.accessor("SCALAR", F32, times), "output": self.accessor(shape, F32, values) });
        if self.json["animations"].is_null() {
            self.json["animations"] = json!([{ "channels": [], "samplers": [] }]);
            self.json["extensionsRequired"] = json!(["KHR_animation_pointer"]);
        }
        let clip = &mut self.json["animations"][0];
        let target =
            json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } });
        let channel = json!({ "sampler": clip["samplers"].as_array().unwrap().len(), "target": target });
        clip["channels"].as_array_mut().unwrap().push(channel);
        clip["samplers"].as_array_mut().unwrap().push(sampler);
    }
}

const TIMES: &[f32] = &[0.0, 2.0];

#[test]
fn pointers_animate_a_nodes_transform_and_weights() {
    let mut file = File::triangle();
    file.primitive()["targets"] = json!([{ "POSITION": 0 }, { "POSITION": 0 }]);
    file.add_pointer("/nodes/0/translation", TIMES, "VEC3", &[Vec3::ZERO, Vec3::X * 4.0]);
    file.add_pointer("/nodes/0/scale", TIMES, "VEC3", &[Vec3::ONE, Vec3::splat(3.0)]);
    file.add_pointer("/nodes/0/rotation", TIMES, "VEC4", &[[0.0_f32, 0.0, 1.0, 0.0]; 2]);
    file.add_pointer("/nodes/0/weights", TIMES, "SCALAR", &[0.0_f32, 1.0, 1.0, 0.5]);
    let player = file.play_first_clip(1.0);
    assert_eq!(player.joint("Sword").unwrap().transform_point3(Vec3::Y), Vec3::new(2.0, -2.0, 0.0));
    assert_eq!((&player.pose().weights(0)[..2], player.model().notices.len()), (&[0.5, 0.75][..], 0));
}

#[test]
fn single_weights_have_curves_of_their_own_and_leave_the_others_at_rest() {
    let mut file = File::triangle();
    file.primitive()["targets"] = vec![json!({ "POSITION": 0 }); 3].into();
    file.json["meshes"][0]["weights"] = json!([0, 0.125, 0]);
    file.add_pointer("/nodes/0/weights/0", TIMES, "SCALAR", &[0.0_f32, 1.0]);
    file.add_pointer("/nodes/0/weights/2", &[0.0, 0.5, 1.5], "SCALAR", &[0.0_f32, 0.25, 1.0]);
    file.json["animations"][0]["samplers"][1]["interpolation"] = "STEP".into();
    let weights = Vec3::from_slice(file.play_first_clip(1.0).pose().weights(0));
    assert!(weights.abs_diff_eq(Vec3::new(0.5, 0.125, 0.25), 1e-6), "{weights}");
}

#[test]
fn pointers_animate_base_colour_and_emission_from_the_files_values() {
    let mut file = with_material(json!({
        "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1] }, "emissiveTexture": { "index": 0 },
    }));
    file.add_pointer(
        "/materials/0/pbrMetallicRoughness/baseColorFactor",
        TIMES,
        "VEC4",
        &[[0.0_f32; 4], [0.0, 1.0, 1.0, 1.0]],
    );
    file.add_pointer("/materials/0/emissiveFactor", TIMES, "VEC3", &[Vec3::ZERO, Vec3::X]);
    let strength = "/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength";
    file.add_pointer(strength, TIMES, "SCALAR", &[2.0_f32, 6.0]);
    let mut player = file.play_first_clip(1.0);
    let (material, shift) = (player.model().avatar.materials[0].clone(), player.pose().material_shifts()[0]);
    assert_eq!(shift.color(ColorKey::Albedo, material.color.unwrap()).0, Vec4::new(0.0, 0.5, 0.5, 0.5));
    assert_eq!(shift.color(ColorKey::Emission, Color::BLACK).rgb(), Vec3::X * 2.0);
    assert!(material.emission_texture.is_some() && material.emitted() == Vec3::ZERO);
    player.stop_all(0.0).unwrap();
    player.advance(1.0);
    assert_eq!(player.pose().material_shifts(), [Default::default()]);
}

#[test]
fn a_texture_transform_plays_if_every_texture_has_the_same_curve() {
    let texture = json!({ "index": 0, "extensions": { "KHR_texture_transform": { "scale": [2, 2] } } });
    let mut file = with_material(json!({
        "pbrMetallicRoughness": { "baseColorTexture": texture }, "emissiveTexture": texture, "emissiveFactor": [1, 1, 1],
    }));
    let add_offset = |file: &mut File, texture: &str| {
        let pointer = format!("/materials/0/{texture}/extensions/KHR_texture_transform/offset");
        file.add_pointer(&pointer, TIMES, "VEC2", &[Vec2::ZERO, Vec2::X]);
    };
    add_offset(&mut file, "pbrMetallicRoughness/baseColorTexture");
    file.assert_noticed("the material's textures do not all have the same curve");
    add_offset(&mut file, "emissiveTexture");
    let player = file.play_first_clip(1.0);
    let transform = player.pose().material_shifts()[0].image_from_uv(Affine2::from_scale(Vec2::splat(2.0)));
    assert_eq!(
        (transform.transform_point2(Vec2::ONE), player.model().notices.len()),
        (Vec2::new(2.5, 2.0), 0)
    );
}

#[test]
fn any_other_pointer_is_a_notice() {
    for (pointer, expected) in [
        ("/cameras/0/perspective/yfov", "kagee cannot animate /cameras/0/perspective/yfov"),
        ("/materials/0/pbrMetallicRoughness/roughnessFactor", "kagee cannot animate /materials/0"),
        ("/materials/4/emissiveFactor", "there is no material 4"),
        ("/nodes/0/translation", "its elements have 1 numbers, not 3"),
        ("/nodes/0/weights/1", "the curve of morph target 1"),
    ] {
        let mut file = with_material(json!({}));
        file.primitive()["targets"] = json!([{ "POSITION": 0 }]);
        file.add_pointer(pointer, TIMES, "SCALAR", TIMES);
        file.assert_noticed(expected);
    }
}
