//! glTF and VRM: whatever is read is then posed, with its clips, expressions, springs and constraints.
#![no_main]

use kagee_assets::{read_image, read_model};
use kagee_data::{Model, Object, Part, animation::Player};
use kagee_fuzz::art::{Art, FRAGMENTS, join_model, split_model};
use kagee_fuzz::{any, mutate, tree};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use std::sync::{Arc, LazyLock};

static CLIP: LazyLock<Model> = LazyLock::new(|| read_model(&Art(&[]), "a.vrma").expect("it is a clip"));

fn pose(mut model: Model) {
    let own = model.clone();
    let _ = (model.adopt_clip("theirs", &CLIP), model.adopt_clip("own", &own));
    let model = Arc::new(model);
    let mut player = Player::new(model.clone(), 0.0);
    for clip in model.clips.iter().take(4) {
        let _ = player.play(clip.name.as_str());
    }
    for expression in model.avatar.expressions.iter().take(8) {
        let _ = player.set_expression(&expression.name, 0.7);
    }
    let _ = (player.set_gaze(kagee_data::animation::Gaze::Camera), player.set_blink(true));
    player.watch([1.0, 1.0, 1.0].into());
    player.advance(0.1);
    for part in Part::list(&model, &Object::default(), &Default::default()).iter().flatten().take(32) {
        player.pose().vertices(&model, part);
    }
}

fuzz_target!(|input: &[u8]| {
    match read_model(&Art(input), "input.glb") {
        Ok(model) => pose(model),
        Err(error) => assert!(error.to_string().contains("input.glb"), "{error}"),
    }
    // kagee checks a KTX2 header itself. The other kinds of image are their libraries' to fuzz.
    if input.starts_with(b"\xabKTX") {
        let _ = read_image(&Art(input), "input.ktx2");
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate((data, size, most), seed, |file, random| {
        let (mut json, binary) = split_model(file)?;
        let mut binary = binary.to_vec();
        match random.u8(..16) {
            0 => tree::merge(&mut json, any(random, &*FRAGMENTS)),
            1..4 if binary.len() >= 4 => {
                let (words, other) = (binary.as_chunks_mut::<4>().0, f32::from_bits(random.u32(..)));
                let value =
                    any(random, &[f32::NAN, f32::INFINITY, f32::MAX, 0.0, -1.0, other, other]).to_le_bytes();
                words[random.usize(..words.len())] = value;
            }
            4..8 if json["extensions"].is_object() => tree::change(&mut json["extensions"], random),
            _ => tree::change(&mut json, random),
        }
        Some(join_model(&json, &binary))
    })
});
