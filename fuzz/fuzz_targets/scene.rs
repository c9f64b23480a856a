//! Scene files: read, checked and framed, or else reported.
#![no_main]

use kagee_fuzz::{art::Art, mutate, schema, tree};
use kagee_scene::Scene;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|input: &[u8]| {
    match Scene::read(&Art(input), "input.toml") {
        Ok(scene) => {
            scene.camera(1.5).check().expect("a scene that was read can be drawn");
            let _ = (scene.bounds(), scene.bake_input());
        }
        Err(problems) => assert!(!problems.render(false).is_empty()),
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate((data, size, most), seed, |file, random| {
        let mut scene = toml::from_slice(file).ok()?;
        if random.u8(..4) == 0 {
            tree::change(&mut scene, random)
        } else {
            schema::add_key(&mut scene, random)
        }
        Some(toml::to_string(&scene).ok()?.replace("\"nan\"", "nan").replace("\"inf\"", "inf").into_bytes())
    })
});
