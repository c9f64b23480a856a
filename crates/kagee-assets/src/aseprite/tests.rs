use crate::{Error, Memory, read_sprite};
use glam::{IVec2, UVec2};
use kagee_data::Sprite;
use std::io::Write;

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn block(kind: u16, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [&(body.len() as u32 + 6).to_le_bytes()[..], &kind.to_le_bytes(), &body].concat()
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
}

/// A 2 × 2 RGBA file of one frame.
fn file(flags: u16, chunks: &[Vec<u8>]) -> Vec<u8> {
    let mut header = words(&[0, 0, 0xa5e0, 1, 2, 2, 32, flags]);
    header.resize(128, 0);
    [header, block(0xf1fa, &[&words(&[chunks.len() as u16, 70, 0, 0, 0]), &chunks.concat()])].concat()
}

fn layer(flags: u16, kind: u16, level: u16, opacity: u16) -> Vec<u8> {
    block(0x2004, &[&words(&[flags, kind, level, 0, 0, 0, opacity, 0, 0, 0, 0])])
}

fn cel(layer: u16, kind: u16, lift: i16, content: &[u8]) -> Vec<u8> {
    block(0x2005, &[&words(&[layer, 0, 0]), &[255], &words(&[kind, lift as u16]), &[0; 5], content])
}

fn dot(layer: u16, lift: i16, color: [u8; 4]) -> Vec<u8> {
    cel(layer, 0, lift, &[&words(&[1, 1])[..], &color].concat())
}

/// One tile, red at its top right, with these bits set.
fn tilemap(bits: u32) -> Vec<u8> {
    let pixels = zlib(&[[0; 4], RED, [0; 4], [0; 4]].concat());
    let tileset = block(0x2023, &[&words(&[0, 0, 2, 0, 1, 0, 2, 2]), &[0; 22], &pixels]);
    let masks = [0x1fff_ffff_u32, 1 << 31, 1 << 30, 1 << 29].map(u32::to_le_bytes).concat();
    let content = [words(&[1, 1, 32]), masks, vec![0; 10], zlib(&bits.to_le_bytes())].concat();
    file(1, &[tileset, layer(1, 2, 0, 255), cel(0, 3, 0, &content)])
}

fn read(bytes: Vec<u8>) -> Result<Sprite, Error> {
    read_sprite(&Memory::from_iter([("a.ASE".to_owned(), bytes)]), "a.ASE")
}

fn first_pixel(flags: u16, chunks: &[Vec<u8>]) -> [u8; 4] {
    read(file(flags, chunks)).unwrap().frames[0].image.pixel(0, 0)
}

#[test]
fn a_cels_z_index_moves_it_among_the_layers() {
    let top = |lift| {
        first_pixel(1, &[layer(1, 0, 0, 255), layer(1, 0, 0, 255), dot(0, lift, RED), dot(1, 0, BLUE)])
    };
    assert_eq!([top(0), top(1)], [BLUE, RED]);
}

#[test]
fn reference_layers_and_hidden_groups_are_left_out() {
    assert_eq!(first_pixel(1, &[layer(65, 0, 0, 255), dot(0, 0, RED)]), [0; 4]);
    assert_eq!(first_pixel(1, &[layer(0, 1, 0, 255), layer(1, 0, 1, 255), dot(1, 0, RED)]), [0; 4]);
}

#[test]
fn a_groups_opacity_counts_once_and_only_where_the_file_says_so() {
    let chunks =
        [layer(1, 1, 0, 100), layer(1, 0, 1, 255), layer(1, 0, 1, 255), dot(1, 0, RED), dot(2, 0, BLUE)];
    assert_eq!([first_pixel(1, &chunks), first_pixel(3, &chunks)], [BLUE, [0, 0, 255, 100]]);
}

#[test]
fn tiles_are_flipped_and_frames_trimmed() {
    let place = |bits| read(tilemap(bits)).unwrap().frames[0].offset.to_array();
    assert_eq!([0, 1 << 31, 1 << 30, 1 << 29, 5 << 29].map(place), [[1, 0], [0, 0], [1, 1], [0, 1], [1, 1]]);
    let frame = read(tilemap(0)).unwrap().frames.remove(0);
    assert_eq!((frame.size, frame.whole, frame.duration), (UVec2::ONE, UVec2::splat(2), 0.07));
}

#[test]
fn a_cut_off_or_oversized_file_says_so() {
    let whole = tilemap(0);
    for length in 6..whole.len() {
        assert!(read(whole[..length].to_vec()).unwrap_err().to_string().contains("damaged or cut off"));
    }
    let huge = [&whole[..8], &words(&[30_000, 30_000]), &whole[12..]].concat();
    assert!(read(huge).unwrap_err().to_string().contains("30000 × 30000, and the most is"));
    assert!(read(b"\x89PNG....".to_vec()).unwrap_err().to_string().contains("not an Aseprite file"));
}

#[test]
fn no_z_index_moves_a_cel_beneath_the_background() {
    let chunks = [layer(1 | 8, 0, 0, 255), layer(1, 0, 0, 255), dot(0, 5, BLUE), dot(1, -9, RED)];
    assert_eq!(first_pixel(1, &chunks), RED);
}

#[test]
fn a_z_index_counts_a_composed_group_as_one_layer() {
    let layers = [layer(1, 1, 0, 255), layer(1, 0, 1, 255), layer(1, 0, 1, 255), layer(1, 0, 0, 255)];
    let chunks = [&layers[..], &[dot(1, 0, BLUE), dot(3, -1, RED)]].concat();
    assert_eq!([first_pixel(3, &chunks), first_pixel(1, &chunks)], [BLUE, RED]);
}

#[test]
fn the_pixel_ratio_stretches_frames() {
    for (ratio, expected) in [([2, 1], [2, 1]), ([2, 4], [1, 2]), ([3, 3], [1, 1]), ([0, 2], [1, 1])] {
        let mut bytes = tilemap(0);
        bytes[34..36].copy_from_slice(&ratio);
        let (frame, scale) = (read(bytes).unwrap().frames.remove(0), UVec2::from(expected));
        assert_eq!((frame.size, frame.whole, frame.offset), (scale, scale * 2, IVec2::X * scale.as_ivec2()));
    }
}

#[test]
fn cels_that_add_up_to_too_much_are_refused_before_any_is_unpacked() {
    let content = [words(&[1024, 1024]), zlib(&vec![0; 4 << 20])].concat();
    let bytes = file(1, &[vec![layer(1, 0, 0, 255)], vec![cel(0, 2, 0, &content); 257]].concat());
    let (files, mut message) = (Memory::from_iter([("a.ase".to_owned(), bytes)]), String::new());
    let memory =
        allocation_counter::measure(|| message = read_sprite(&files, "a.ase").unwrap_err().to_string());
    assert!(message.contains("more than 1 GiB") && memory.bytes_max < 1 << 20, "{message}: {memory:?}");
}
