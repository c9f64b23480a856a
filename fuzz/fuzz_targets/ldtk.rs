//! LDtk projects: every input that loads has its tiles placed.
#![no_main]

use kagee_fuzz::map::{check_map, mutate_json};
use kagee_fuzz::mutate;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|input: &[u8]| check_map(input, "input.ldtk"));

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate((data, size, max_size), seed, mutate_json)
});
