//! A sprite's tags as they are read, from an Aseprite file or from an atlas.

use crate::notices::Notices;
use kagee_data::{Sprite, Tag};
use std::collections::HashSet;
use std::ops::Range;

/// A tag as Aseprite stores it: an inclusive range of frames, and a direction.
pub(crate) struct TagRange {
    pub name: String,
    pub first: usize,
    pub last: usize,
    pub is_reversed: bool,
    pub is_ping_pong: bool,
}

impl TagRange {
    /// The part of its range that lies within `frame_count` frames. Aseprite keeps a tag that runs past the last
    /// frame, so that is only a notice.
    pub fn clamp_range(&self, frame_count: usize, notices: &Notices) -> Range<usize> {
        let Self { name, first, last, .. } = self;
        let range =
            *first.min(&frame_count)..last.saturating_add(1).min(frame_count).max(*first.min(&frame_count));
        if first > last || *last >= frame_count {
            let outcome = if range.is_empty() { "is ignored" } else { "stops at the last one" };
            notices.add(format_args!(
                "the tag {name:?} runs from frame {first} to {last}, but there are {frame_count} frames, so it {outcome}"
            ));
        }
        range
    }

    /// One loop through `frames` in its direction. A ping-pong shows the frames at its ends once in each loop.
    pub fn order_frames(&self, frames: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut frames = Vec::from_iter(frames);
        if self.is_reversed {
            frames.reverse();
        }
        if self.is_ping_pong {
            let return_frames: Vec<_> = frames.iter().skip(1).rev().skip(1).copied().collect();
            frames.extend(return_frames);
        }
        frames
    }
}

/// Tags, held to the limit on the frames that they list.
#[derive(Default)]
pub(crate) struct TagList {
    tags: Vec<Tag>,
    names: HashSet<String>,
    frame_count: usize,
}

impl TagList {
    pub fn contains(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// Adds a tag, unless `frames` is empty.
    pub fn add(&mut self, name: String, frames: Vec<usize>) -> Result<(), String> {
        self.frame_count += frames.len();
        if self.frame_count > Sprite::MAX_TAGGED_FRAMES {
            return Err(format!("its tags list more than {} frames; split it", Sprite::MAX_TAGGED_FRAMES));
        }
        if !frames.is_empty() {
            self.names.insert(name.clone());
            self.tags.push(Tag { name, frames, fps: None });
        }
        Ok(())
    }

    /// Adds a tag, unless one already has this `name`.
    pub fn add_if_new(&mut self, name: String, frames: Vec<usize>) -> Result<(), String> {
        if self.contains(&name) { Ok(()) } else { self.add(name, frames) }
    }

    pub fn into_tags(self) -> Vec<Tag> {
        self.tags
    }
}
