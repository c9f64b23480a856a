//! Saved bakes: good, old and broken.

use flate2::{Compression, read::DeflateDecoder, read::DeflateEncoder};
use glam::{Vec2, Vec3};
use kagee_bake::{Bake, Error};
use kagee_data::{BakedPart, Color, Object, Shadows, Shape};
use kagee_test_support::bake::{
    BakeScene, create_half_cutout_material, create_house, create_unwrapped_box, decode_light, get_face_uv,
    sample_lightmap,
};
use std::io::Read;

/// Made from [`fixture_scene`] by the first release. Never make it again: users hold files like it.
const VERSION_1: &[u8] = include_bytes!("version-1.kageebake");

/// One of each kind of light, and of each thing that the key records.
fn fixture_scene() -> BakeScene {
    let mut scene = BakeScene::from_ground_size(6.0)
        .with_object(create_unwrapped_box(), create_house().position([-1.0, 1.0, 0.0]))
        .with_object(Shape::Box, Object::prop().position([-1.0, 0.5, 2.0]).rotation([0.0, 10.0, 0.0]))
        .with_object(
            Shape::Quad,
            Object::prop().position([2.0, 0.5, -2.5]).material(create_half_cutout_material()),
        );
    let color = Color::srgb(0x90, 0x98, 0xc0);
    scene.environment.shadows = Shadows { color, blur: 0.2, spread: 0.02, ..Shadows::default() };
    scene
}

#[test]
fn a_version_1_file_still_opens_fits_its_scene_and_holds_its_light() {
    let scene = fixture_scene();
    let lights = Bake::from_bytes(VERSION_1).unwrap().lights(&scene.to_input()).unwrap();
    let part = |object: usize| &lights[object].as_ref().unwrap().parts[0].2;
    assert_eq!(sample_lightmap(part(0), Vec2::new(2.8, 2.8)), Vec3::ONE);
    assert!(sample_lightmap(part(0), Vec2::new(1.5, 0.0)).abs_diff_eq(scene.get_shadow_color(), 0.01));
    assert!(
        sample_lightmap(part(1), get_face_uv(0, Vec2::new(0.5, 0.1)))
            .abs_diff_eq(scene.get_shadow_color(), 0.01)
    );
    let BakedPart::Vertices(colors) = part(2) else { panic!("a box has no second UVs") };
    assert!(
        colors.len() == 24
            && decode_light(colors[13]).x < 0.9
            && decode_light(colors[13]).z > decode_light(colors[13]).x
    );
}

#[test]
fn a_bake_survives_its_file() {
    for scene in [fixture_scene(), BakeScene::default()] {
        let bake = scene.bake_light();
        assert_eq!(Bake::from_bytes(&bake.to_bytes()), Ok(bake));
    }
}

#[test]
fn other_and_newer_files_are_named_as_such() {
    assert_eq!(Bake::from_bytes(b"[camera]\n"), Err(Error::NotABake));
    let mut newer = VERSION_1.to_vec();
    newer[8] = 200;
    assert_eq!(Bake::from_bytes(&newer), Err(Error::NewerVersion(200)));
}

#[test]
fn every_truncation_and_every_changed_byte_is_refused() {
    for at in 0..VERSION_1.len() {
        assert!(matches!(Bake::from_bytes(&VERSION_1[..at]), Err(Error::Damaged(_))), "cut at {at}");
        let mut changed = VERSION_1.to_vec();
        changed[at] ^= 0x10;
        assert!(Bake::from_bytes(&changed).is_err(), "changed at {at}");
    }
}

/// A file with a good checksum.
fn sealed(body: &[u8], length: usize) -> Vec<u8> {
    let mut file = [&VERSION_1[..12], &(length as u32).to_le_bytes()].concat();
    DeflateEncoder::new(body, Compression::fast()).read_to_end(&mut file).unwrap();
    [&file[..], blake3::hash(&file).as_bytes()].concat()
}

#[test]
fn sizes_that_lie_are_refused() {
    let mut body = Vec::new();
    DeflateDecoder::new(&VERSION_1[16..]).read_to_end(&mut body).unwrap();
    let damaged = |file: Vec<u8>| matches!(Bake::from_bytes(&file), Err(Error::Damaged(_)));
    assert!(!damaged(sealed(&body, body.len())));
    for length in [0, body.len() - 1, body.len() + 1, 1 << 28, u32::MAX as usize] {
        assert!(damaged(sealed(&body, length)), "{length}");
    }
    let integer = |at: usize| u32::from_le_bytes(body[at..at + 4].try_into().unwrap()) as usize;
    let pages = 36 + 4 * integer(32);
    let colors = pages + 12 + 512 + 3 * integer(pages + 4) * integer(pages + 8);
    let objects = colors + 4 + 512 + 3 * integer(colors);
    // Each count, the first page's sides, the first part's kind and page, and the last part's vertices.
    for at in [
        32,
        pages,
        pages + 4,
        pages + 8,
        colors,
        objects,
        objects + 4,
        objects + 16,
        objects + 20,
        body.len() - 4,
    ] {
        for lie in [2047, 900_000, u32::MAX] {
            let mut body = body.clone();
            body[at..at + 4].copy_from_slice(&lie.to_le_bytes());
            assert!(damaged(sealed(&body, body.len())), "{lie} at {at}");
        }
    }
}
