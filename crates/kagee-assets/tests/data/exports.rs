//! Files that Blender, gltfpack, glTF Transform and Basis Universal wrote. `scripts/exports` makes them.

use glam::Vec3;
use kagee_assets::{Memory, load, load_image, read_image, read_model};
use kagee_data::animation::Player;
use kagee_data::{Image, Model, Object, Part};
use kagee_test_support::find_model_files;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

fn export(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/exports").join(name)
}

/// Where Blender puts every vertex, some way into each clip.
#[derive(serde::Deserialize)]
struct Record {
    seconds: f64,
    clips: BTreeMap<String, Vec<Vec3>>,
}

/// In metres, the farthest that a vertex of kagee's is from any of Blender's, or the other way round.
fn distance_from_blender(file: &Path, record: &str) -> f32 {
    let record: Record = serde_json::from_slice(&std::fs::read(export(record)).unwrap()).unwrap();
    let model = Arc::new(load(file).unwrap());
    assert_eq!(model.clips.len(), record.clips.len(), "{}", file.display());
    let farthest = |from: &[Vec3], to: &[Vec3]| {
        let nearest = |point: &Vec3| to.iter().map(|other| point.distance(*other)).fold(f32::MAX, f32::min);
        from.iter().map(nearest).fold(0.0, f32::max)
    };
    let distances = record.clips.iter().map(|(clip, theirs)| {
        let mut player = Player::new(model.clone(), 0.0);
        player.play(clip.as_str()).unwrap();
        player.advance(record.seconds);
        let parts = Part::list(&model, &Object::default(), &Default::default()).unwrap();
        let ours: Vec<_> = parts.iter().flat_map(|part| player.pose().vertices(&model, part).0).collect();
        farthest(&ours, theirs).max(farthest(theirs, &ours))
    });
    let distance = distances.fold(0.0, f32::max);
    eprintln!("{}: {:.3} mm", file.file_name().unwrap().display(), distance * 1000.0);
    distance
}

/// The mean difference of the chosen channels, out of 255.
fn difference(ours: &Image, theirs: &Image, channels: &[usize]) -> f32 {
    assert_eq!((ours.width(), ours.height()), (theirs.width(), theirs.height()));
    let pixels = ours.rgba().chunks(4).zip(theirs.rgba().chunks(4));
    let sum: f32 =
        pixels.flat_map(|(a, b)| channels.iter().map(|&at| f32::from(a[at].abs_diff(b[at])))).sum();
    sum / (ours.rgba().len() / 4 * channels.len()) as f32
}

fn textures(model: &Model) -> impl Iterator<Item = (&str, &Image)> {
    model.nodes.iter().flat_map(|node| &node.primitives).filter_map(|primitive| {
        Some((&*primitive.material_name, &**primitive.material.texture.as_ref()?.image.loaded().unwrap()))
    })
}

#[test]
fn blenders_exports_pose_as_they_do_in_blender() {
    // Only the four heaviest of `weights`' seven weights are kept.
    let allowed =
        [("figure", 1e-4), ("rope", 1e-4), ("scales", 1e-4), ("centimetres", 1e-4), ("weights", 0.02)];
    let distances = allowed
        .map(|(name, _)| distance_from_blender(&export(&format!("{name}.glb")), &format!("{name}.json")));
    assert!(distances.iter().zip(allowed).all(|(&distance, (_, most))| distance < most), "{distances:?}");
    assert_eq!(load(export("rope.glb")).unwrap().skins[0].joints.len(), 300);
}

#[test]
fn compressed_copies_keep_their_shape_clips_targets_and_texture() {
    let (files, picture) =
        (find_model_files(&export("compressed")), load_image(export("picture.png")).unwrap());
    assert_eq!(files.len(), 8);
    for file in files {
        assert!(distance_from_blender(&file, "figure.json") < 0.01, "{}", file.display());
        let model = load(&file).unwrap();
        assert!(
            difference(textures(&model).next().unwrap().1, &picture, &[0, 1, 2, 3]) < 5.0,
            "{}",
            file.display()
        );
        Player::new(model.into(), 0.0).set_morph("笑い", 1.0).unwrap();
    }
}

#[test]
fn every_kind_of_png_and_jpeg_is_the_same_picture() {
    let (model, picture) =
        (load(export("pictures.gltf")).unwrap(), load_image(export("picture.png")).unwrap());
    assert_eq!(textures(&model).count(), 10);
    for (name, image) in textures(&model) {
        let channels: &[usize] = if name.starts_with("grey") { &[1] } else { &[0, 1, 2] };
        let lossy = name.contains(".jp") || name.starts_with("palette");
        let difference = difference(image, &picture, channels);
        assert!(difference <= if lossy { 8.0 } else { 0.0 }, "{name}: {difference}");
    }
}

const KTX2: [(&str, f32); 3] = [("etc1s", 12.0), ("uastc", 4.0), ("uastc-zstd", 4.0)];

fn ktx2(name: &str) -> Vec<u8> {
    std::fs::read(export(&format!("compressed/{name}.ktx2"))).unwrap()
}

#[test]
fn a_basis_texture_is_the_picture_that_it_was_made_from() {
    let picture = load_image(export("images/alpha.png")).unwrap();
    let mut json: Value = serde_json::from_slice(&std::fs::read(export("pictures.gltf")).unwrap()).unwrap();
    (json["images"], json["extensionsRequired"]) =
        (json!([{ "uri": "a.ktx2" }]), json!(["KHR_texture_basisu"]));
    json["textures"] = vec![json!({ "extensions": { "KHR_texture_basisu": { "source": 0 } } }); 10].into();
    for (name, allowed) in KTX2 {
        let mut files = Memory::default();
        files.insert("a.gltf", json.to_string().as_bytes());
        files.insert("pictures.bin", std::fs::read(export("pictures.bin")).unwrap());
        files.insert("a.ktx2", ktx2(name));
        let model = read_model(&files, "a.gltf").unwrap();
        let differences =
            [0, 1, 2, 3].map(|at| difference(textures(&model).next().unwrap().1, &picture, &[at]));
        eprintln!("{name}: {differences:?}");
        assert!(differences.iter().all(|&difference| difference < allowed), "{name}: {differences:?}");
    }
}

#[test]
fn etc1s_unpacks_exactly_as_basis_universals_own_tool_has_it() {
    let [ours, theirs] =
        ["etc1s.ktx2", "etc1s-unpacked.png"].map(|name| load_image(export("compressed").join(name)).unwrap());
    assert_eq!(difference(&ours, &theirs, &[0, 1, 2]), 0.0);
}

#[test]
fn a_ktx2_file_whose_last_key_is_not_padded_is_read() {
    let (mut files, mut bytes) = (Memory::default(), ktx2("uastc"));
    // The length of the keys.
    bytes[60] -= 1;
    files.insert("a.ktx2", bytes);
    let whole = load_image(export("compressed/uastc.ktx2")).unwrap();
    assert_eq!(read_image(&files, "a.ktx2").unwrap().rgba(), whole.rgba());
}

#[test]
fn a_basis_texture_with_any_byte_changed_is_read_or_refused_in_little_memory() {
    for (name, _) in KTX2 {
        let (bytes, mut refused) = (ktx2(name), 0);
        let memory = allocation_counter::measure(|| {
            for at in 0..bytes.len() {
                let (mut files, mut bytes) = (Memory::default(), bytes.clone());
                bytes[at] ^= 0xc1;
                files.insert("a.ktx2", bytes);
                refused += usize::from(read_image(&files, "a.ktx2").is_err());
            }
        });
        assert!(refused > 50 && memory.bytes_max < 200 << 20, "{name}: {refused}, {memory:?}");
    }
}
