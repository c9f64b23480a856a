//! The names of an atlas's frames: looking them up, and the sequences that their numbers form.

use crate::{Error, Sprite, error::require};
use std::collections::HashMap;
use wildmatch::WildMatch;

/// The extensions that atlas packers leave on frame names.
const IMAGE_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "webp", "bmp", "gif", "tga", "tif", "tiff", "psd", "svg", "ase", "aseprite"];

/// A frame's name in its parts: `hero/walk_007.png` is frame 7 of the sequence `hero/walk`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameName<'a> {
    /// The name without its image extension.
    pub stem: &'a str,
    /// The stem without its trailing number and the separators before that.
    pub sequence: &'a str,
    /// The trailing number, which may be in parentheses.
    pub number: Option<u32>,
}

impl<'a> FrameName<'a> {
    /// Splits `name` into its parts.
    pub fn parse(name: &'a str) -> Self {
        let is_image =
            |extension: &str| IMAGE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension));
        let stem =
            name.rsplit_once('.').filter(|(_, extension)| is_image(extension)).map_or(name, |(stem, _)| stem);
        let unbracketed = stem.strip_suffix(')').unwrap_or(stem);
        let prefix = unbracketed.trim_end_matches(|character: char| character.is_ascii_digit());
        let digits = &unbracketed[prefix.len()..];
        let prefix = if unbracketed.len() < stem.len() { prefix.strip_suffix('(') } else { Some(prefix) };
        match prefix.zip(digits.parse().ok()) {
            Some((prefix, number)) => Self {
                stem,
                sequence: prefix.trim_end_matches(['_', '-', '.', ' ', '/']),
                number: Some(number),
            },
            None => Self { stem, sequence: stem, number: None },
        }
    }
}

/// Finds frames by name, with or without the extension.
pub(crate) struct FrameIndex<'a> {
    names: &'a [String],
    indices: HashMap<&'a str, usize>,
}

impl<'a> FrameIndex<'a> {
    pub fn new(names: &'a [String]) -> Self {
        // Later entries overwrite earlier ones: a full name wins over a stem, and the first frame over the rest.
        let stems = names.iter().enumerate().rev().map(|(index, name)| (FrameName::parse(name).stem, index));
        let full_names = names.iter().enumerate().rev().map(|(index, name)| (name.as_str(), index));
        Self { names, indices: stems.chain(full_names).collect() }
    }

    /// The frames that `patterns` name, in that order. The matches of a wildcard come in numeric order.
    pub fn find_all(&self, patterns: &[String]) -> Result<Vec<usize>, Error> {
        let mut frames = Vec::new();
        for pattern in patterns {
            if let Some(&index) = self.indices.get(pattern.as_str()) {
                frames.push(index);
                continue;
            }
            let wildcard = WildMatch::new(pattern);
            let mut matches: Vec<_> = (self.names.iter().enumerate())
                .map(|(index, name)| (name, FrameName::parse(name), index))
                .filter(|(name, parts, _)| wildcard.matches(name) || wildcard.matches(parts.stem))
                .map(|(_, parts, index)| (parts.sequence, parts.number, index))
                .collect();
            if matches.is_empty() {
                return Err(self.make_unknown_error(pattern));
            }
            matches.sort_unstable();
            frames.extend(matches.into_iter().map(|(.., index)| index));
            require(frames.len() <= Sprite::MAX_TAGGED_FRAMES, "sheet.tags", "4,194,304 frames or fewer")?;
        }
        Ok(frames)
    }

    fn make_unknown_error(&self, name: &str) -> Error {
        Error::Unknown { kind: "frame", name: name.to_owned(), known: self.names.to_vec() }
    }
}

impl Sprite {
    /// The index of the frame called `name`, as `frame` takes it. The name's extension may be left out.
    pub fn find_frame(&self, name: &str) -> Result<u32, Error> {
        let index = FrameIndex::new(&self.frame_names);
        index.indices.get(name).map(|&frame| frame as u32).ok_or_else(|| index.make_unknown_error(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_splits_into_its_sequence_and_number() {
        for (name, sequence, number) in [
            ("walk_001", "walk", Some(1)),
            ("hero/walk/0012.PNG", "hero/walk", Some(12)),
            ("歩き-3.png", "歩き", Some(3)),
            ("Run (10).png", "Run", Some(10)),
            ("walk.004", "walk", Some(4)),
            ("hero (Layer 1).aseprite", "hero (Layer 1)", None),
            ("idle.png", "idle", None),
            ("7.png", "", Some(7)),
        ] {
            let parts = FrameName::parse(name);
            assert_eq!((parts.sequence, parts.number), (sequence, number), "{name}");
        }
    }

    #[test]
    fn wildcards_match_in_numeric_order_and_extensions_are_optional() {
        let names = ["walk_10.png", "idle.png", "walk_9.png"].map(String::from);
        let find = |patterns: &[&str]| {
            FrameIndex::new(&names)
                .find_all(&Vec::from_iter(patterns.iter().map(|&pattern| pattern.to_owned())))
        };
        assert_eq!(find(&["idle", "walk_*", "walk_9.png"]), Ok(vec![1, 2, 0, 2]));
        assert!(find(&["run*"]).unwrap_err().to_string().starts_with("no frame matches \"run*\""));
    }
}
