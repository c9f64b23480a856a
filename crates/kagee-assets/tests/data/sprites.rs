//! Real Aseprite files, against the pictures that Aseprite exported from them.

use kagee_assets::{Memory, load_image, load_sprite, read_sprite};
use kagee_data::glam::{IVec2, UVec2};
use kagee_data::{Frame, Image};
use kagee_test_macros::requires;
use kagee_test_support::get_data_path;
use std::path::{Path, PathBuf};

fn aseprite_files(folder: &Path) -> Vec<PathBuf> {
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|ending| ending == "aseprite")).collect()
}

/// The whole frame, with every clear pixel black.
fn untrimmed(frame: &Frame) -> Image {
    Image::from_fn(frame.whole.x, frame.whole.y, |x, y| {
        let at = (UVec2::new(x, y).as_ivec2() - frame.offset).as_uvec2();
        let pixel = at
            .cmplt(frame.size)
            .all()
            .then(|| frame.image.pixel(frame.corner.x + at.x, frame.corner.y + at.y));
        pixel.filter(|pixel| pixel[3] > 0).unwrap_or_default()
    })
}

#[requires(shared_data)]
#[test]
fn every_aseprite_file_matches_the_pictures_beside_it() {
    // These show a tileset, a padded copy and every frame side by side.
    let other = ["tileset.png", "util_extrude.png", "layers_and_tags.png"];
    let mut compared = 0;
    for file in aseprite_files(&get_data_path("aseprite/asefile")) {
        let sprite = load_sprite(&file).unwrap_or_else(|error| panic!("{error}"));
        let stem = file.file_stem().unwrap().to_str().unwrap();
        let numbered = (0..sprite.frames.len()).map(|frame| (frame, format!("{stem}_{:02}.png", frame + 1)));
        for (frame, name) in numbered.chain([(0, format!("{stem}.png"))]) {
            if let Ok(picture) = load_image(file.with_file_name(&name))
                && !other.contains(&&*name)
            {
                assert!(
                    untrimmed(&sprite.frames[frame]) == untrimmed(&Frame::whole(picture.into())),
                    "{name}"
                );
                compared += 1;
            }
        }
        sprite.into_model().unwrap();
    }
    assert_eq!(compared, 22);
}

#[requires(shared_data)]
#[test]
fn an_export_is_the_sprite_that_it_was_made_from() {
    let data = get_data_path("aseprite");
    for own in
        ["json_SolarLune/16x16Deliveryman.aseprite", "json_ggez/boonga.ase"].map(|file| data.join(file))
    {
        let [own, exported] = [own.clone(), own.with_extension("json")].map(|file| {
            let sprite = load_sprite(file).unwrap();
            (
                Vec::from_iter(sprite.frames.iter().map(|frame| (untrimmed(frame), frame.duration))),
                sprite.tags,
            )
        });
        assert_eq!(own, exported);
    }
}

#[requires(shared_data)]
#[test]
fn slices_are_read_with_their_keys() {
    let sprite = load_sprite(get_data_path("aseprite/asefile/slice_advanced.aseprite")).unwrap();
    assert_eq!(sprite.slice("Slice 1", 0).unwrap().unwrap().pivot, Some(IVec2::new(4, 10)));
    assert_eq!(sprite.slices[0].keys.len(), 4);
    assert_eq!(sprite.slice("Slice 2", 3).unwrap().unwrap().centre, Some((IVec2::splat(3), UVec2::splat(2))));
}

#[requires(shared_data)]
#[test]
fn a_damaged_aseprite_file_is_read_or_refused_without_a_panic() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(4), 0);
    for file in aseprite_files(&get_data_path("aseprite/asefile")) {
        let whole = std::fs::read(file).unwrap();
        // The header's size is spared: a larger canvas is valid, and only slow.
        for _ in 0..if whole.len() < 8000 { 150 } else { 0 } {
            let mut bytes = whole.clone();
            for _ in 0..2 {
                bytes[random.usize(12..whole.len())] = [0, 1, 3, 255, random.u8(..)][random.usize(..5)];
            }
            refused +=
                usize::from(read_sprite(&Memory::from_iter([("a.ase".to_owned(), bytes)]), "a.ase").is_err());
        }
    }
    assert!(refused > 100);
}
