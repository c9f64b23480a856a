//! JSON atlases: whatever is read becomes a model, with a name for each frame.
#![no_main]

use kagee_fuzz::{art::Art, mutate, tree};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|input: &[u8]| {
    let Ok(sprite) = kagee_assets::read_sprite(&Art(input), "input.json") else { return };
    assert_eq!(sprite.frame_names.len(), sprite.frames.len());
    sprite.into_model().expect("the reader has checked every frame and tag");
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate((data, size, max_size), seed, |file, random| {
        let mut json = serde_json::from_slice(file).ok()?;
        tree::change(&mut json, random);
        Some(json.to_string().into_bytes())
    })
});
