//! Tiled's XML: whatever is read has its tiles placed.
#![no_main]

use kagee_fuzz::{any, map::check_map, mutate, tree};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|input: &[u8]| check_map(input, "input.tmx"));

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate((data, size, most), seed, |file, random| {
        let text = str::from_utf8(file).ok()?;
        // Between quotes are the attributes' values. A line is mostly one tag.
        let separator = if random.u8(..4) == 0 { "\n" } else { "\"" };
        let mut pieces: Vec<_> = text.split(separator).map(str::to_owned).collect();
        let (at, other) = (random.usize(..pieces.len()), any(random, &pieces).clone());
        match separator {
            "\n" if random.bool() => drop(pieces.remove(at)),
            "\n" => pieces.insert(at, other),
            _ => {
                let value = pieces.get_mut(at | 1)?;
                *value = match value.parse() {
                    Ok(_) if random.u8(..16) == 0 => "NaN".to_owned(),
                    Ok(old) => tree::number(random, old).to_string(),
                    Err(_) => {
                        (*any(random, &["isometric", "staggered", "hexagonal", "oblique", "x", "", &other]))
                            .to_owned()
                    }
                };
            }
        }
        Some(pieces.join(separator).into_bytes())
    })
});
