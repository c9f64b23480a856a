//! Real models, from `../shared/data` beside the repository. Tests that need it are ignored when it is absent.

mod avatars;
mod exports;
mod outside;
mod sprites;

use glam::Vec3;
use kagee_assets::{Error, Folder, Source, load, read_model};
use kagee_data::animation::{Animation, JointOverride, Player, Repeat};
use kagee_data::{Model, Object, Part};
use kagee_test_macros::requires;
use kagee_test_support::{find_model_files, get_data_path};
use std::sync::Arc;

/// Each drawn corner's position, normal and UV, 0.4 s into the first clip.
fn corners(model: Model) -> Vec<[Vec3; 3]> {
    let model = Arc::new(model);
    let mut player = Player::new(model.clone(), 0.0);
    model.clips.first().into_iter().for_each(|clip| player.play(clip.name.as_str()).unwrap());
    player.advance(0.4);
    let mut corners = Vec::new();
    for part in Part::list(&model, &Object::default(), &Default::default()).unwrap() {
        let ((positions, normals), mesh) = (player.pose().vertices(&model, &part), &part.of(&model).mesh);
        let uv = |index: usize| {
            let (texture, uv) = part.material.texture.as_ref().zip(mesh.uvs[0].get(index))?;
            Some(texture.image_from_uv.transform_point2(*uv).extend(0.0))
        };
        let corner =
            |i: usize| [positions[i], normals.get(i).copied().unwrap_or_default(), uv(i).unwrap_or_default()];
        corners.extend(mesh.indices.iter().map(|&index| corner(index as usize)));
    }
    corners
}

#[requires(shared_data)]
#[test]
fn every_model_loads_and_poses() {
    let data = get_data_path("");
    let files = ["gltf", "packs", "vrm"].map(|folder| find_model_files(&data.join(folder))).concat();
    assert!(files.len() > 100);
    for file in files {
        let corners = corners(load(&file).unwrap_or_else(|error| panic!("{error}")));
        let finite = corners.as_flattened().iter().all(|value| value.is_finite());
        assert!(finite && !corners.is_empty(), "{}", file.display());
    }
}

#[requires(shared_data)]
#[test]
fn every_variant_of_a_model_has_the_same_shape() {
    let data = get_data_path("");
    let khronos = data.join("gltf/khronos");
    let mut compared = 0;
    for folder in khronos.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let mut files = find_model_files(&folder);
        if name == "Fox" {
            let compressed = find_model_files(&data.join("gltf/compressed"));
            files.extend(compressed.into_iter().filter(|file| file.to_string_lossy().contains("Fox")));
        }
        let Some((first, others)) = files.split_first() else { continue };
        let expected = corners(load(first).unwrap());
        let size = expected.iter().map(|corner| corner[0].distance(expected[0][0])).fold(0.0, f32::max);
        for file in others {
            let found = corners(load(file).unwrap());
            assert_eq!(found.len(), expected.len(), "{}", file.display());
            // Compression reorders triangles and rounds values.
            let limits = [size * 0.005, 0.05, 0.005];
            let near = |a: &[Vec3; 3], b: &[Vec3; 3]| (0..3).all(|i| a[i].distance(b[i]) <= limits[i]);
            for (corner, usual) in found.iter().zip(&expected).step_by(found.len() / 500 + 1) {
                let matched = near(corner, usual) || expected.iter().any(|other| near(corner, other));
                assert!(matched, "{} has {corner:?}", file.display());
            }
            compared += 1;
        }
    }
    assert!(compared >= 35, "{compared}");
}

/// A folder in which some bytes of every file are changed.
struct Scrambled(Folder, u64);

impl Source for Scrambled {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, Error> {
        let (mut bytes, mut random) = (self.0.read(path)?.to_vec(), fastrand::Rng::with_seed(self.1));
        // A changed digit leaves the JSON readable, so the damage gets past the parser.
        let digits: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()).collect();
        if self.1.is_multiple_of(2) && !digits.is_empty() {
            bytes[digits[random.usize(..digits.len())]] = random.u8(b'0'..=b'9');
        } else if !path.ends_with(".gltf") {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
        }
        Ok(bytes.into())
    }
}

#[requires(shared_data)]
#[test]
fn a_damaged_model_is_refused_by_name_or_can_be_posed() {
    let data = get_data_path("");
    let mut refused = 0;
    for file in [
        "compressed/BoxMeshopt.glb",
        "compressed/Fox_meshopt.glb",
        "khronos/AnimatedMorphCube/glTF-Quantized/AnimatedMorphCube.gltf",
        "khronos/RiggedSimple/glTF-Draco/RiggedSimple.gltf",
        "khronos/SimpleInstancing/glTF-Binary/SimpleInstancing.glb",
        "khronos/SimpleSkin/glTF/SimpleSkin.gltf",
        "khronos/SimpleSparseAccessor/glTF/SimpleSparseAccessor.gltf",
    ] {
        let (folder, name) = Folder::holding(&data.join("gltf").join(file));
        for seed in 0..200 {
            match read_model(&Scrambled(folder.clone(), seed), &name) {
                Ok(model) => drop(corners(model)),
                Err(error) => {
                    assert!(error.to_string().contains(&name), "{error}");
                    refused += 1;
                }
            }
        }
    }
    assert!(refused > 200, "{refused}");
}

#[requires(shared_data)]
#[test]
fn a_frame_of_fades_layers_and_overrides_allocates_nothing() {
    let data = get_data_path("");
    let mut player = Player::new(load(data.join("gltf/khronos/Fox/glTF/Fox.gltf")).unwrap().into(), 0.0);
    player.play("Walk").unwrap();
    player.play(Animation::new("Run").repeat(Repeat::Once).fade(0.3)).unwrap();
    player.play(Animation::new("Survey").repeat(Repeat::Hold).mask("b_Neck_04").weight(0.5)).unwrap();
    player.set_joint("b_Tail01_012", JointOverride::add().scale(Vec3::splat(2.0))).unwrap();
    let (mut moves, mut ends) = (0, 0);
    let allocations = allocation_counter::measure(|| {
        for frame in 0..300 {
            moves += usize::from(player.advance(f64::from(frame) / 60.0));
            ends += player.ended().len();
        }
    });
    assert_eq!((allocations.count_total, moves, ends), (0, 300, 2));
}
