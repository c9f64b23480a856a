use super::*;
use glam::{Vec2, Vec3};
use kagee_data::animation::Pose;
use kagee_data::avatar::{ColliderShape, ColorKey, ConstraintKind, EyeDrive};
use kagee_data::{Blend, Outline, OutlineWidth, Shading};

/// The triangle with a morph target and a material, on a head, from which a lock of hair hangs towards −Z.
fn avatar(extensions: Value) -> File {
    let mut file = File::triangle();
    let shifts = file.accessor("VEC3", F32, &[[0.0_f32, 1.0, 0.0]; 3]);
    file.attribute("COLOR_0", "VEC3", F32, &[[0.0_f32; 3]; 3]);
    file.primitive()["targets"] = json!([{ "POSITION": shifts }]);
    file.primitive()["material"] = 0.into();
    file.json["materials"] = json!([{ "name": "Skin", "extensions": { "KHR_materials_unlit": {} } }]);
    file.json["nodes"] = json!([
        { "name": "Head", "mesh": 0, "children": [1] },
        { "name": "Lock", "translation": [0, 0, -1], "children": [2] },
        { "name": "End", "translation": [0, 0, -0.5] },
    ]);
    file.json["extensions"] = extensions;
    file
}

#[test]
fn an_old_avatar_is_turned_round_and_renamed() {
    let model = avatar(json!({ "VRM": {
        "humanoid": { "humanBones": [{ "bone": "head", "node": 0 }, { "bone": "leftThumbProximal", "node": 1 }] },
        "firstPerson": { "lookAtTypeName": "BlendShape", "firstPersonBoneOffset": { "x": 0, "y": 0, "z": 0.1 } },
        "blendShapeMaster": { "blendShapeGroups": [{
            "name": "Joy", "presetName": "joy", "isBinary": true, "binds": [{ "mesh": 0, "index": 0, "weight": 50 }],
            "materialValues": [
                { "materialName": "Skin", "propertyName": "_Color", "targetValue": [0.5, 0, 0, 0.5] },
                { "materialName": "Skin", "propertyName": "_MainTex_ST", "targetValue": [1, 0.5, 0.25, 0.125] },
            ],
        }, { "name": "照れ", "presetName": "unknown" }] },
        "secondaryAnimation": {
            "boneGroups": [{ "bones": [1], "stiffiness": 3, "gravityPower": 2, "gravityDir": { "x": 1, "y": 0, "z": 1 },
                "center": -1, "colliderGroups": [0] }],
            "colliderGroups": [{ "node": 0, "colliders": [{ "offset": { "x": 1, "y": 2, "z": 3 }, "radius": 4 }] }],
        },
    } }))
    .model();
    let (own, head) = (&model.avatar, model.node("head").unwrap());
    assert_eq!(
        Pose::rest(&model).model_from_node()[model.node("leftThumbMetacarpal").unwrap()].translation.z,
        1.0
    );
    let look_at = own.look_at.as_ref().unwrap();
    assert_eq!((look_at.drive, look_at.origin.z, look_at.outer.output), (EyeDrive::Expressions, -0.1, 1.0));
    let [happy, custom] = &own.expressions[..] else { panic!("{:?}", own.expressions) };
    assert_eq!((&*happy.name, &*custom.name, happy.binary), ("happy", "照れ", true));
    assert_eq!((happy.morphs[0].node, happy.morphs[0].weight), (head, 0.5));
    assert_eq!((happy.colors[0].key, happy.colors[0].color.to_srgba()[0]), (ColorKey::Albedo, 128));
    assert_eq!((happy.uvs[0].scale, happy.uvs[0].offset), (Vec2::new(1.0, 0.5), Vec2::new(0.25, 0.375)));
    assert!(std::sync::Arc::ptr_eq(&own.materials[0], &model.nodes[head].primitives[0].material));
    let [lock, end] = own.springs[0].joints[..] else { panic!("{:?}", own.springs) };
    assert_eq!(
        (lock.tail, lock.stiffness, lock.gravity),
        (Vec3::NEG_Z * 0.5, 3.0, Vec3::new(-2.0, 0.0, 2.0))
    );
    assert!(end.tail.abs_diff_eq(Vec3::NEG_Z * 0.07, 1e-6));
    let ends = [Vec3::new(1.0, 2.0, -3.0); 2];
    assert_eq!(own.colliders[0].shape, ColliderShape::Capsule { ends, radius: 4.0, inside: false });
}

#[test]
fn an_old_material_becomes_the_same_as_a_new_one() {
    let old = avatar(json!({ "VRM": { "materialProperties": [{
        "shader": "VRM/MToon", "renderQueue": 2503,
        "floatProperties": { "_BlendMode": 3, "_CullMode": 0, "_ShadeShift": -0.5, "_ShadeToony": 0.5,
            "_OutlineWidthMode": 1, "_OutlineWidth": 25, "_UvAnimScrollY": 2, "_UvAnimRotation": 0.5 },
        "vectorProperties": { "_ShadeColor": [1, 0, 1, 1], "_EmissionColor": [0.5, 0.5, 0.5, 1] },
        "textureProperties": { "_MainTex": -1 },
    }] } }));
    let mut new = avatar(json!({ "VRMC_vrm": {} }));
    new.json["materials"][0] = json!({
        "alphaMode": "BLEND", "doubleSided": true, "emissiveFactor": [0.5, 0.5, 0.5],
        "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 1, 1] },
        "extensions": { "KHR_materials_unlit": {}, "VRMC_materials_mtoon": {
            "transparentWithZWrite": true, "renderQueueOffsetNumber": 2, "shadeColorFactor": [1, 0, 1],
            "shadingShiftFactor": 0.125, "shadingToonyFactor": 0.625, "rimLightingMixFactor": 1,
            "parametricRimFresnelPowerFactor": 1, "outlineWidthMode": "worldCoordinates", "outlineWidthFactor": 0.25,
            "outlineLightingMixFactor": 0, "uvAnimationScrollYSpeedFactor": -2,
            "uvAnimationRotationSpeedFactor": std::f32::consts::PI,
        } },
    });
    let [old, new] = [old, new]
        .map(|file| file.model())
        .map(|model| model.nodes[model.node("Head").unwrap()].primitives[0].clone());
    assert_eq!(old.material, new.material);
    let material = new.material;
    assert_eq!(
        (material.shading, material.blend, material.order),
        (Some(Shading::Mtoon), Some(Blend::Alpha), Some(-497))
    );
    assert!(matches!(material.outline, Some(Outline { width: OutlineWidth::Metres(0.25), .. })));
    assert!(new.mesh.colors.is_empty() && material.depth_write == Some(true) && material.emitted().x == 0.5);
}

#[test]
fn old_unlit_shaders_are_migrated_and_only_one_has_a_colour() {
    for (shader, expected_blend, expected_green) in [
        ("Unlit/Color", Blend::Opaque, 0.0),
        ("Unlit/Texture", Blend::Opaque, 1.0),
        ("Unlit/Transparent", Blend::Alpha, 1.0),
        ("Unlit/Transparent Cutout", Blend::Cutout, 1.0),
        ("VRM/UnlitTexture", Blend::Opaque, 1.0),
    ] {
        let properties = json!({ "shader": shader, "vectorProperties": { "_Color": [1, 0, 0, 1] } });
        let mut file = avatar(json!({ "VRM": { "materialProperties": [properties] } }));
        file.json["materials"] = json!([{}]);
        let material = file.model().nodes[1].primitives[0].material.clone();
        let found = (material.shading, material.blend, material.color.unwrap().0.y);
        assert_eq!(found, (Some(Shading::Unlit), Some(expected_blend), expected_green), "{shader}");
    }
}

#[test]
fn an_old_group_takes_the_preset_that_its_name_spells_and_its_first_uv_bind() {
    let make_bind =
        |property, value| json!({ "materialName": "Skin", "propertyName": property, "targetValue": value });
    let binds =
        [make_bind("_MainTex_ST", [1.0, 1.0, 0.5, 0.0]), make_bind("_MainTex_ST_S", [1.0, 1.0, 0.25, 0.0])];
    let groups = json!([
        { "name": "Joy", "presetName": "unknown", "materialValues": binds },
        { "name": "A", "presetName": "unknown" },
        { "name": "Mouth", "presetName": "A" },
        { "name": "Surprised", "presetName": "unknown" },
    ]);
    let model = avatar(json!({ "VRM": { "blendShapeMaster": { "blendShapeGroups": groups } } })).model();
    let expressions = &model.avatar.expressions;
    assert_eq!(
        Vec::from_iter(expressions.iter().map(|expression| &expression.name)),
        ["happy", "A", "aa", "surprised"]
    );
    assert_eq!(Vec::from_iter(expressions[0].uvs.iter().map(|bind| bind.offset.x)), [0.5]);
}

#[test]
fn binds_follow_the_materials_shading_and_strength_and_start_from_no_morph() {
    let colors = ["emissionColor", "rimColor"]
        .map(|key| json!({ "material": 0, "type": key, "targetValue": [1, 0, 0, 1] }));
    let happy =
        json!({ "materialColorBinds": colors, "morphTargetBinds": [{ "node": 0, "index": 0, "weight": 1 }] });
    let mut file = avatar(json!({ "VRMC_vrm": { "expressions": { "preset": { "happy": happy } } } }));
    file.json["meshes"][0]["weights"] = json!([0.5]);
    let unlit = file.model();
    assert_eq!((unlit.avatar.expressions[0].colors.len(), &unlit.nodes[0].weights[..]), (0, &[0.0][..]));
    file.json["materials"] =
        json!([{ "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 3 } } }]);
    let binds = file.model().avatar.expressions[0].colors.clone();
    assert_eq!(
        Vec::from_iter(binds.iter().map(|bind| (bind.key, bind.color.0.x))),
        [(ColorKey::Emission, 3.0)]
    );
}

#[test]
fn entries_that_point_at_nothing_are_left_out() {
    let model = avatar(json!({
        "VRMC_vrm": {
            "humanoid": { "humanBones": { "head": { "node": 0.0 }, "jaw": { "node": -1 }, "neck": null } },
            "expressions": { "preset": { "aa": {
                "morphTargetBinds": [{ "node": 0, "index": 1 }, { "node": 9, "index": 0 }, { "node": 0, "index": 0 }],
                "materialColorBinds": [{ "material": 7, "type": "color" }],
            } } },
        },
        "VRMC_springBone": {
            "colliders": [{ "node": 9, "shape": { "sphere": {} } }, { "node": 0, "shape": { "sphere": {} },
                "extensions": { "VRMC_springBone_extended_collider": { "shape": { "plane": {} } } } }],
            "colliderGroups": [{ "colliders": [0, 1, 2] }],
            "springs": [{ "joints": [{ "node": 0 }, { "node": 2 }, { "node": 9 }], "colliderGroups": [0, 5] }, {}],
        },
    }))
    .model();
    let own = &model.avatar;
    assert_eq!((own.humanoid.bones.len(), own.expressions[0].morphs.len(), own.materials.len()), (1, 1, 0));
    assert_eq!((own.springs.len(), &own.springs[0].colliders[..]), (1, &[0][..]));
    assert_eq!(own.springs[0].joints.iter().map(|joint| joint.tail.z).collect::<Vec<_>>(), [-1.5]);
    assert!(matches!(own.colliders[0].shape, ColliderShape::Plane { .. }));
}

#[test]
fn a_constraint_comes_after_the_one_on_its_source() {
    let mut file = File::triangle();
    let node = |constraint| json!({ "extensions": { "VRMC_node_constraint": { "constraint": constraint } } });
    file.push("nodes", node(json!({ "aim": { "source": 2, "aimAxis": "NegativeY" } })));
    file.push("nodes", node(json!({ "roll": { "source": 0, "rollAxis": "X", "weight": 0.5 } })));
    file.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    let found: Vec<_> =
        file.model().avatar.constraints.iter().map(|it| (it.node, it.kind, it.weight)).collect();
    assert_eq!(found, [(2, ConstraintKind::Roll(Vec3::X), 0.5), (1, ConstraintKind::Aim(Vec3::NEG_Y), 1.0)]);
}
