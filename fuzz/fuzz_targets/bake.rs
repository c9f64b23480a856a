//! Baked light. A checksum guards the file, so an input is also tried as the body of one that is whole.
#![no_main]

use flate2::{Compression, bufread::DeflateDecoder, bufread::DeflateEncoder};
use kagee_bake::Bake;
use kagee_fuzz::{any, mutate};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use std::io::Read;

const HEAD: &[u8] = b"kageebak\x01\0\0\0";

fuzz_target!(|input: &[u8]| {
    let _ = Bake::from_bytes(input);
    let mut file = [HEAD, &(input.len() as u32).to_le_bytes()].concat();
    DeflateEncoder::new(input, Compression::none()).read_to_end(&mut file).expect("it is in memory");
    file.extend(blake3::hash(&file).as_bytes());
    let _ = Bake::from_bytes(&file);
});

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate((data, size, most), seed, |input, random| {
        let mut body = Vec::new();
        if let Some(rest) = input.strip_prefix(HEAD) {
            return DeflateDecoder::new(rest.get(4..)?)
                .take(most as u64)
                .read_to_end(&mut body)
                .ok()
                .map(|_| body);
        }
        // Counts and sizes are small numbers, among planes of colour that mostly are not.
        let small = |&at: &usize| input[at] != 0 && input[at + 2..at + 4] == [0, 0];
        let counts: Vec<_> = (0..input.len().checked_sub(3)?).filter(small).chain([0]).collect();
        let (at, number) = (*any(random, &counts), random.u32(..) >> random.u32(..32));
        body.extend(input);
        body.get_mut(at..at + 4)?.copy_from_slice(&number.to_le_bytes());
        random.bool().then_some(body)
    })
});
