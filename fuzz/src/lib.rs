//! What the fuzz targets share.
//!
//! Random bytes seldom get past a parser, so each target also changes its input as a tree of values, or as
//! whatever its format is made of.

pub mod art;
pub mod map;
pub mod schema;
pub mod tree;

use fastrand::Rng;

/// Any one of `items`, which is not empty.
pub fn any<'a, T>(random: &mut Rng, items: &'a [T]) -> &'a T {
    &items[random.usize(..items.len())]
}

/// The body of a `fuzz_mutator!`. Where `change` has nothing that fits, and now and then anyway, libFuzzer
/// changes bytes instead.
pub fn mutate(
    (data, size, most): (&mut [u8], usize, usize),
    seed: u32,
    change: impl FnOnce(&[u8], &mut Rng) -> Option<Vec<u8>>,
) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let changed = (random.u8(..8) > 0).then(|| change(&data[..size], &mut random)).flatten();
    match changed.filter(|bytes| bytes.len() <= most) {
        Some(bytes) => {
            data[..bytes.len()].copy_from_slice(&bytes);
            bytes.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
}
