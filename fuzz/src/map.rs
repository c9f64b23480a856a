//! What the map targets share.

use crate::{art::Art, tree};
use fastrand::Rng;

/// Reads `input` as the file at `path`. If it loads, asserts that every placed tile has a frame.
pub fn check_map(input: &[u8], path: &str) {
    let Ok(map) = kagee_assets::read_map(&Art(input), path) else { return };
    for map in [map.clone().plain(), map] {
        let mut chunks = Vec::new();
        map.visit_chunks([[-100.0; 2].into(), [300.0; 2].into()], |chunk| chunks.push(chunk));
        let mut tiles = chunks.into_iter().take(16).flat_map(|chunk| map.chunk(chunk));
        assert!(tiles.all(|tile| (tile.frame as usize) < map.frames().len()));
        map.bounds();
    }
}

/// `file` with one value changed, or `None` if it is not JSON.
pub fn mutate_json(file: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut json = serde_json::from_slice(file).ok()?;
    tree::change(&mut json, random);
    Some(json.to_string().into_bytes())
}
