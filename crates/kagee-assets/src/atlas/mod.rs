//! Atlases described in JSON: TexturePacker's hash, array, Phaser 3 and multipack layouts, and Aseprite's sheets.
//!
//! Every layout is reduced to a list of pages, each an image with named frames. Tags then come from Aseprite's
//! `frameTags`, from `animations`, and from numbered frame names, in that order of precedence.

mod aseprite_layers;
mod aseprite_tags;
mod frame;
mod json;
#[cfg(test)]
mod tests;

use crate::kind::detect_json_kind;
use crate::notices::Notices;
use crate::signature::strip_bom;
use crate::source::resolve;
use crate::tags::TagList;
use crate::{Error, Kind, MAX_IMAGE_PIXELS, MAX_MODEL_PIXELS, Source, image, join};
use kagee_data::{Frame, FrameName, Image, Sprite};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

/// The most pages in an atlas, and the most files in a multipack.
pub const MAX_ATLAS_PAGES: usize = 1024;

const EXPORT_ADVICE: &str = "export the atlas again";

/// An image and the frames in it.
struct Page {
    /// The JSON file that lists it.
    json_path: String,
    image_path: String,
    frames: Vec<(String, json::Frame)>,
}

/// The contents of an atlas's JSON files.
#[derive(Default)]
struct Atlas {
    pages: Vec<Page>,
    animations: Vec<(String, Vec<String>)>,
    /// That of the file that was named. Only Aseprite's keys are read from it.
    meta: json::Meta,
    frame_count: usize,
    pixel_count: u64,
}

pub(crate) fn read(source: &dyn Source, path: &str) -> Result<Sprite, Error> {
    let atlas = Atlas::read(source, path)?;
    let images = decode_images(source, &atlas.pages)?;
    let mut sprite = Sprite::default();
    for page in atlas.pages {
        for (name, json) in page.frames {
            let frame = frame::cut_frame(&images[&page.image_path], &json).map_err(|problem| {
                let message = format!("frame {} {name:?}: {problem}; {EXPORT_ADVICE}", sprite.frames.len());
                Error::invalid(source.describe(&page.json_path), message)
            })?;
            sprite.frames.push(frame);
            sprite.frame_names.push(name);
        }
    }
    let (file_name, notices) = (source.describe(path), Notices::default());
    add_tags(&mut sprite, &atlas.meta, atlas.animations, &notices)
        .map_err(|problem| Error::invalid(&file_name, problem))?;
    sprite.slices = atlas.meta.slices.into_iter().flatten().map(Into::into).collect();
    sprite.notices = notices.into_messages(&file_name);
    Ok(sprite)
}

impl Atlas {
    /// Reads the file at `path`, and the other files of its multipack.
    fn read(source: &dyn Source, path: &str) -> Result<Self, Error> {
        let make_error = |problem: String| Error::invalid(source.describe(path), problem);
        let mut atlas = Self::default();
        let mut meta = atlas.add_file(source, path)?;
        let related_paths = meta.related_multi_packs.take().unwrap_or_default();
        if related_paths.len() >= MAX_ATLAS_PAGES {
            return Err(make_error(format!("it has more than {MAX_ATLAS_PAGES} pages; split it")));
        }
        let mut visited_paths = HashSet::from([join("", path)]);
        for relative_path in related_paths {
            let related_path =
                resolve(path, &relative_path).map_err(|error| make_error(error.to_string()))?;
            if visited_paths.insert(related_path.clone()) {
                atlas
                    .add_file(source, &related_path)
                    .map_err(|error| error.wanted_by(source.describe(path)))?;
            }
        }
        if atlas.frame_count == 0 {
            return Err(make_error(format!("`frames` must list at least one frame; {EXPORT_ADVICE}")));
        }
        Ok(Self { meta, ..atlas })
    }

    fn add_file(&mut self, source: &dyn Source, path: &str) -> Result<json::Meta, Error> {
        let make_error = |problem: String| Error::invalid(source.describe(path), problem);
        let mut file = parse_file(&source.read(path)?).map_err(make_error)?;
        let mut meta = file.meta.take().unwrap_or_default();
        let animations = file.animations.take().into_iter().flat_map(|entries| entries.0);
        self.animations.extend(animations.filter_map(|(name, frames)| Some((name?, frames))));
        file.image = meta.image.take().or(file.image);
        let textures = file.textures.take().unwrap_or_default();
        textures
            .into_iter()
            .chain([file])
            .try_for_each(|page| self.add_page(path, page))
            .map_err(make_error)?;
        Ok(meta)
    }

    fn add_page(&mut self, json_path: &str, page: json::Page) -> Result<(), String> {
        let Some(entries) = page.frames.filter(|entries| !entries.0.is_empty()) else { return Ok(()) };
        let mut frames = Vec::with_capacity(entries.0.len());
        for (key, mut frame) in entries.0 {
            let area = frame.frame.size().as_u64vec2().element_product();
            self.pixel_count = self.pixel_count.saturating_add(area);
            frames.push((key.or(frame.filename.take().map(String::from)).unwrap_or_default(), frame));
        }
        self.frame_count += frames.len();
        for (count, limit, unit) in [
            (self.pages.len() as u64 + 1, MAX_ATLAS_PAGES as u64, "pages"),
            (self.frame_count as u64, Sprite::MAX_FRAMES as u64, "frames"),
            (self.pixel_count, MAX_IMAGE_PIXELS, "pixels in its frames"),
        ] {
            if count > limit {
                return Err(format!("it has more than {limit} {unit}; split it"));
            }
        }
        let image_path =
            resolve_image_path(json_path, page.image.as_deref()).map_err(|error| error.to_string())?;
        self.pages.push(Page { json_path: json_path.to_owned(), image_path, frames });
        Ok(())
    }
}

fn parse_file(bytes: &[u8]) -> Result<json::Page, String> {
    match detect_json_kind(bytes)? {
        Kind::Sprite => serde_json::from_slice(strip_bom(bytes))
            .map_err(|error| format!("its atlas data is invalid: {error}; {EXPORT_ADVICE}")),
        Kind::Model => Err("it is a glTF model, not an atlas; load it as a `model`".to_owned()),
        Kind::Map => Err("it is a map, not an atlas; load it as a `map`".to_owned()),
    }
}

/// Older versions of Aseprite write the image's absolute path on the artist's disk, and some exports name no
/// image. In both cases it is beside the JSON file.
fn resolve_image_path(json_path: &str, image_name: Option<&str>) -> Result<String, Error> {
    let Some(image_name) = image_name.filter(|name| !name.is_empty()).map(|name| join("", name)) else {
        return Ok(format!("{}.png", json_path.rsplit_once('.').map_or(json_path, |(stem, _)| stem)));
    };
    let is_absolute = join("directory/file", &image_name) == image_name && !image_name.starts_with("..");
    resolve(
        json_path,
        if is_absolute { image_name.rsplit('/').next().unwrap_or_default() } else { &image_name },
    )
}

/// Each page's image by its path. All are measured against the limit before any is decoded.
fn decode_images(source: &dyn Source, pages: &[Page]) -> Result<HashMap<String, Arc<Image>>, Error> {
    let (mut files, mut pixel_count, mut byte_count) = (BTreeMap::new(), 0, 0);
    for page in pages {
        if files.contains_key(&page.image_path) {
            continue;
        }
        let json_name = source.describe(&page.json_path);
        let bytes = source.read(&page.image_path).map_err(|error| error.wanted_by(json_name.clone()))?;
        let size =
            image::size(&bytes).map_err(|problem| problem.in_file(source.describe(&page.image_path)))?;
        pixel_count += size.as_u64vec2().element_product();
        byte_count += bytes.len() as u64;
        if pixel_count > MAX_MODEL_PIXELS || byte_count > crate::MAX_FILE_BYTES {
            let limits = format!("{MAX_MODEL_PIXELS} pixels or {} GiB", crate::MAX_FILE_BYTES >> 30);
            return Err(Error::invalid(json_name, format!("its images total more than {limits}; split it")));
        }
        files.insert(&page.image_path, bytes);
    }
    let decode = |(path, bytes): (&String, Arc<[u8]>)| {
        let image =
            image::decode_upright(&bytes).map_err(|problem| problem.in_file(source.describe(path)))?;
        Ok((path.clone(), Arc::new(image)))
    };
    files.into_iter().map(decode).collect()
}

fn add_tags(
    sprite: &mut Sprite,
    meta: &json::Meta,
    animations: Vec<(String, Vec<String>)>,
    notices: &Notices,
) -> Result<(), String> {
    let mut tags = TagList::default();
    let is_aseprite_sprite = aseprite_tags::add_tags(sprite, meta, &mut tags, notices)?;
    let indices: HashMap<&str, usize> =
        sprite.frame_names.iter().enumerate().rev().map(|(index, name)| (name.as_str(), index)).collect();
    for (name, frame_names) in animations {
        let find_frame = |frame_name: &String| {
            let index = indices.get(frame_name.as_str()).copied();
            if index.is_none() {
                notices
                    .add(format_args!("the animation {name:?} skips {frame_name:?}, which is not a frame"));
            }
            index
        };
        let frames = frame_names.iter().filter_map(find_frame).collect();
        tags.add_if_new(name, frames)?;
    }
    if !is_aseprite_sprite {
        add_numbered_sequences(&sprite.frame_names, &mut tags)?;
    }
    sprite.tags = tags.into_tags();
    Ok(())
}

/// The indices of the frames whose names differ only in a trailing number, in numeric order, by sequence name.
fn group_numbered_frames(frame_names: &[String]) -> BTreeMap<&str, Vec<usize>> {
    let mut sequences: BTreeMap<&str, Vec<(u32, usize)>> = BTreeMap::new();
    for (index, name) in frame_names.iter().enumerate() {
        if let FrameName { sequence, number: Some(number), .. } = FrameName::parse(name) {
            sequences.entry(sequence).or_default().push((number, index));
        }
    }
    let sort_frames = |(sequence, mut frames): (_, Vec<(u32, usize)>)| {
        frames.sort_unstable();
        (sequence, frames.into_iter().map(|(_, index)| index).collect())
    };
    sequences.into_iter().map(sort_frames).collect()
}

/// Makes a tag of each numbered sequence that has two or more frames.
fn add_numbered_sequences(frame_names: &[String], tags: &mut TagList) -> Result<(), String> {
    for (sequence, frames) in group_numbered_frames(frame_names) {
        // Names that are only numbers give the order of all the frames.
        let name = if sequence.is_empty() && frames.len() == frame_names.len() {
            Sprite::EVERY_FRAME
        } else {
            sequence
        };
        if frames.len() > 1 && !name.is_empty() {
            tags.add_if_new(name.to_owned(), frames)?;
        }
    }
    Ok(())
}

/// Adds a frame that the sheet does not list, and returns its index.
fn append_frame(sprite: &mut Sprite, frame: Frame) -> Result<usize, String> {
    if sprite.frames.len() == Sprite::MAX_FRAMES {
        return Err(format!(
            "it has more than {} frames, counting merged and empty ones; split it",
            Sprite::MAX_FRAMES
        ));
    }
    sprite.frames.push(frame);
    sprite.frame_names.push(String::new());
    Ok(sprite.frames.len() - 1)
}
