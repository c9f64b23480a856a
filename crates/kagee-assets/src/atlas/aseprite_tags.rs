//! Maps Aseprite's `frameTags` to the frames of a sheet.
//!
//! A tag's range counts the frames of its own sprite, while the export options reorder, repeat and drop the
//! sheet's frames. What links the two is the default frame name, `{title} ({layer}) #{tag} {frame}.{extension}`,
//! whose layer, tag and frame appear only when they are needed. Under any other naming, a range counts the frames
//! of the sheet.

use super::aseprite_layers::Compositor;
use super::frame::make_blank_frame;
use super::json::{FrameTag, Meta};
use crate::notices::Notices;
use crate::tags::{TagList, TagRange};
use kagee_data::{Frame, FrameName, Sprite};
use std::collections::{BTreeMap, HashMap};

/// The most pairs of a tag and a strip that are compared.
const MAX_COMPARISONS: usize = 1 << 22;

/// A frame's name in Aseprite's default format.
struct SampleName<'a> {
    title: &'a str,
    layer: Option<&'a str>,
    tag: Option<&'a str>,
    number: usize,
}

impl<'a> SampleName<'a> {
    fn parse(name: &'a str, meta: &Meta) -> Option<Self> {
        let stem = Some(FrameName::parse(name).stem).filter(|stem| stem.len() < name.len())?;
        let numbered =
            stem.rsplit_once(' ').and_then(|(rest, number)| Some((rest, number.parse::<u16>().ok()?)));
        let (rest, number) = numbered.unwrap_or((stem, 0));
        let (rest, tag) = rest.rsplit_once(" #").map_or((rest, None), |(rest, tag)| (rest, Some(tag)));
        // A title may have parentheses of its own, as in "hero (1)", so the list of layers decides if there is one.
        let is_layer = |name: &str| match &meta.layers {
            Some(layers) => layers.iter().any(|layer| layer.name == name),
            None => name.parse::<u32>().is_err(),
        };
        let layered = rest.strip_suffix(')').and_then(|rest| {
            let mut splits =
                rest.match_indices(" (").take(4).map(|(index, _)| (&rest[..index], &rest[index + 2..]));
            splits.find(|(_, layer)| is_layer(layer))
        });
        let (title, layer) = layered.map_or((rest, None), |(title, layer)| (title, Some(layer)));
        Some(Self { title, layer, tag, number: number.into() })
    }
}

/// The sheet's frames for one layer of a strip, or for all its layers merged, by frame number.
pub(super) type Samples = BTreeMap<usize, usize>;

/// One sprite, or with "Split Tags" one tag of one sprite.
struct Strip<'a> {
    title: &'a str,
    tag: Option<&'a str>,
    /// Bottom first. There are several only with "Split Layers".
    layers: Vec<(Option<&'a str>, Samples)>,
}

impl Strip<'_> {
    fn count_frames(&self) -> usize {
        self.layers
            .iter()
            .filter_map(|(_, samples)| samples.last_key_value())
            .map(|last| last.0 + 1)
            .max()
            .unwrap_or(0)
    }
}

/// Adds the tags of `meta` to `tags`, and to `sprite` any frames that they need. Returns whether the sheet is one
/// sprite, whose numbered names then need no tags of their own.
pub(super) fn add_tags(
    sprite: &mut Sprite,
    meta: &Meta,
    tags: &mut TagList,
    notices: &Notices,
) -> Result<bool, String> {
    if meta.frame_tags.is_none() && meta.layers.is_none() {
        return Ok(false);
    }
    let ranges: Vec<_> = meta.frame_tags.iter().flatten().map(convert_tag).collect();
    let layer_count = meta.layers.as_ref().map_or(0, Vec::len);
    let names = sprite.frame_names.clone();
    let is_affordable = |count: usize, other: usize| count.saturating_mul(other) <= MAX_COMPARISONS;
    let strips =
        is_affordable(layer_count, names.len()).then(|| group_strips(&names, meta, &ranges)).flatten();
    let Some(strips) = strips.filter(|strips| is_affordable(strips.len(), ranges.len())) else {
        add_sheet_tags(&names, &ranges, tags, notices)?;
        return Ok(false);
    };
    let mut compositor = Compositor::new(meta);
    let mut timelines = Vec::new();
    for strip in &strips {
        let merged = match &strip.layers[..] {
            [(_, samples)] => samples.clone(),
            layers => {
                let range =
                    strip.tag.and_then(|tag| ranges.iter().find(|range| has_tag_name(range, strip, tag)));
                compositor.merge_layers(sprite, layers, range.map_or(0, |range| range.first))?
            }
        };
        timelines.push(merged);
    }
    for (range, owner) in ranges.iter().zip(assign_tags(&ranges, &strips, notices)) {
        let Some(owner) = owner else { continue };
        let strip = &strips[owner];
        let numbers = match strip.tag {
            Some(_) => 0..range.last.saturating_sub(range.first).saturating_add(1).min(Sprite::MAX_FRAMES),
            None => range.clamp_range(strip.count_frames(), notices),
        };
        let name = match tags.contains(&range.name) && strips.iter().any(|other| other.title != strip.title) {
            true => format!("{}-{}", strip.title, range.name),
            false => range.name.clone(),
        };
        let mut add_tag = |name: String, samples: &Samples| {
            let frames = list_frames(sprite, samples, numbers.clone())?;
            tags.add(name, range.order_frames(frames))
        };
        add_tag(name.clone(), &timelines[owner])?;
        for (layer, samples) in strip.layers.iter().filter(|_| strip.layers.len() > 1) {
            add_tag(format!("{name} ({})", layer.unwrap_or_default()), samples)?;
        }
    }
    let all_frames: Vec<_> = timelines.iter().flat_map(|samples| samples.values().copied()).collect();
    if !all_frames.iter().copied().eq(0..sprite.frames.len()) {
        tags.add_if_new(Sprite::EVERY_FRAME.to_owned(), all_frames)?;
    }
    Ok(strips.iter().all(|strip| strip.title == strips[0].title))
}

fn convert_tag(json: &FrameTag) -> TagRange {
    let direction = json.direction.as_deref().unwrap_or_default();
    TagRange {
        name: json.name.clone(),
        first: json.from.0 as usize,
        last: json.to.0 as usize,
        is_reversed: direction.ends_with("reverse"),
        is_ping_pong: direction.starts_with("pingpong"),
    }
}

/// Adds tags for a sheet with custom frame names. A tag plays the numbered sequence that bears its name and has
/// its length, and otherwise its range of the sheet.
fn add_sheet_tags(
    names: &[String],
    ranges: &[TagRange],
    tags: &mut TagList,
    notices: &Notices,
) -> Result<(), String> {
    let sequences = super::group_numbered_frames(names);
    for range in ranges {
        let sequence = sequences.get(range.name.as_str());
        let frames =
            match sequence.filter(|frames| range.first.saturating_add(frames.len() - 1) == range.last) {
                Some(frames) => range.order_frames(frames.iter().copied()),
                None => range.order_frames(range.clamp_range(names.len(), notices)),
            };
        tags.add(range.name.clone(), frames)?;
    }
    Ok(())
}

/// The strips of a sheet, in order. Returns `None` if `names` are not in the default format.
fn group_strips<'a>(names: &'a [String], meta: &Meta, ranges: &[TagRange]) -> Option<Vec<Strip<'a>>> {
    let (mut strips, mut strip_indices, mut layer_indices) = (Vec::new(), HashMap::new(), HashMap::new());
    for (frame_index, name) in names.iter().enumerate() {
        let SampleName { title, layer, tag, number } = SampleName::parse(name, meta)?;
        let strip_index = *strip_indices.entry((title, tag)).or_insert_with(|| {
            strips.push(Strip { title, tag, layers: Vec::new() });
            strips.len() - 1
        });
        let layers = &mut strips[strip_index].layers;
        let layer_index = *layer_indices.entry((strip_index, layer)).or_insert_with(|| {
            layers.push((layer, Samples::new()));
            layers.len() - 1
        });
        if layers[layer_index].1.insert(number, frame_index).is_some() {
            return None;
        }
    }
    let is_split_by_tag = strips.iter().any(|strip| strip.tag.is_some());
    let longest_strip = strips.iter().map(Strip::count_frames).max()?;
    let fits = |frame_count: usize| ranges.iter().all(|range| range.last < frame_count);
    // Titles that change from tag to tag, as in "{tag} {tagframe}.png", are not separate sprites.
    let spans_strips = !fits(longest_strip)
        && (fits(names.len()) || longest_strip == 1)
        && strips.iter().all(|strip| strip.layers.len() == 1);
    // Numbers that run from 1 without a gap come from "{frame1}", unless a tag needs the last of them.
    let counts_from_one = matches!(&strips[..], [strip] if strip.layers.len() == 1 && !strip.layers[0].1.contains_key(&0))
        && longest_strip == names.len() + 1
        && fits(names.len());
    (is_split_by_tag || !(spans_strips || counts_from_one)).then_some(strips)
}

/// Whether `range` is the tag that `strip` calls `tag`. `--tagname-format` may have put the title before it.
fn has_tag_name(range: &TagRange, strip: &Strip, tag: &str) -> bool {
    range.name.strip_suffix(tag).is_some_and(|prefix| {
        prefix.is_empty()
            || prefix.trim_end_matches(|character: char| !character.is_alphanumeric()) == strip.title
    })
}

/// The index of each tag's strip. A tag whose frames were not exported has none.
fn assign_tags(ranges: &[TagRange], strips: &[Strip], notices: &Notices) -> Vec<Option<usize>> {
    if strips.iter().any(|strip| strip.tag.is_some()) {
        let mut is_taken = vec![false; strips.len()];
        let take_strip = |range: &TagRange| {
            let matches = |strip: &Strip| strip.tag.is_some_and(|tag| has_tag_name(range, strip, tag));
            let index = (0..strips.len()).find(|&index| !is_taken[index] && matches(&strips[index]))?;
            is_taken[index] = true;
            Some(index)
        };
        return ranges.iter().map(take_strip).collect();
    }
    if strips.len() == 1 {
        return vec![Some(0); ranges.len()];
    }
    let find_by_title = |range: &TagRange| {
        let candidates = strips.iter().enumerate().filter(|(_, strip)| range.name.starts_with(strip.title));
        candidates.max_by_key(|(_, strip)| strip.title.len()).map(|(index, _)| index)
    };
    let by_title: Vec<_> = ranges.iter().map(find_by_title).collect();
    if by_title.iter().all(Option::is_some) {
        return by_title;
    }
    assign_tags_by_order(ranges, strips, notices)
}

/// Aseprite lists the tags sprite by sprite, and within a sprite by rising first frame, the longer tag first. So a
/// tag that breaks that order, or that does not fit the sprite, belongs to a later one.
fn assign_tags_by_order(ranges: &[TagRange], strips: &[Strip], notices: &Notices) -> Vec<Option<usize>> {
    let frame_counts: Vec<_> = strips.iter().map(Strip::count_frames).collect();
    let (mut owners, mut owner, mut previous) = (Vec::new(), 0, None::<&TagRange>);
    for range in ranges {
        let restarts = previous.is_some_and(|previous| {
            range.first < previous.first || (range.first == previous.first && range.last >= previous.last)
        });
        let mut candidates = owner + usize::from(restarts)..strips.len();
        owner = candidates.find(|&index| range.last < frame_counts[index]).unwrap_or(owner);
        owners.push(owner);
        previous = Some(range);
    }
    let mut distinct_owners = owners.clone();
    distinct_owners.dedup();
    if !ranges.is_empty() && distinct_owners.len() != strips.len() {
        notices.add(
            "it holds several sprites and does not say which each tag belongs to, so they are matched in order; \
             export it with `--tagname-format '{title}-{tag}'`",
        );
    }
    owners.into_iter().map(Some).collect()
}

/// The sheet's frame for each of `numbers`. "Ignore Empty" leaves gaps, each of which gets a blank frame that
/// lasts as long as its neighbour.
fn list_frames(
    sprite: &mut Sprite,
    samples: &Samples,
    numbers: std::ops::Range<usize>,
) -> Result<Vec<usize>, String> {
    let mut blank_frames = HashMap::new();
    let find_frame = |number: usize| {
        let neighbour = samples.range(..=number).next_back().or(samples.first_key_value());
        let (&neighbour_number, &neighbour) = neighbour.expect("a strip's layer has at least one sample");
        if neighbour_number == number {
            return Ok(neighbour);
        }
        if let Some(&blank_frame) = blank_frames.get(&neighbour) {
            return Ok(blank_frame);
        }
        let Frame { whole, duration, .. } = sprite.frames[neighbour];
        let blank_frame = super::append_frame(sprite, Frame { duration, ..make_blank_frame(whole) })?;
        blank_frames.insert(neighbour, blank_frame);
        Ok(blank_frame)
    };
    numbers.map(find_frame).collect()
}
