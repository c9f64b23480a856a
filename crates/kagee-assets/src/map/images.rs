//! The images of a map: all measured against the limits, then decoded in parallel.

use super::context::Context;
use super::document::{ContentData, Document, ImageKey, ImageSource};
use crate::kind::extension;
use crate::{Error, MAX_MODEL_PIXELS, Source, image, read_sprite};
use glam::{IVec2, UVec2};
use kagee_data::{Frame, Image, map::MAX_TILES};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Each image, or the [`Error::Missing`] of its file.
pub(super) type Images = BTreeMap<ImageKey, Result<Arc<Image>, Error>>;

pub(super) fn load_images(context: &Context, document: &Document) -> Result<Images, Error> {
    let (entries, decoded_pixels, used_pixels, tile_count) = Default::default();
    let mut totals = ImageTotals { context, entries, decoded_pixels, used_pixels, tile_count };
    for layer in &document.layers {
        if let ContentData::Image(key, repeats) = &layer.content {
            // A small repeating image is replicated up to 256 pixels.
            totals.add_use(key, |size| (size.max(UVec2::from(*repeats) * 256), 1))?;
        }
    }
    for tileset in &document.tilesets {
        if let Some(sheet) = &tileset.sheet {
            totals.add_use(&sheet.image, |size| (size, get_area(sheet.count_tiles(size))))?;
        }
        for tile in &tileset.tiles {
            if let Some(key) = &tile.image {
                totals.add_use(key, |size| (tile.clamp_rectangle(size)[1], 1))?;
            }
        }
    }
    let (source, map_path) = (context.source, context.path);
    let decode_entry = |(key, entry): (ImageKey, Result<(PendingImage, UVec2), Error>)| {
        let image = match entry {
            Ok((pending, size)) => {
                let image = pending
                    .decode()
                    .map_err(|problem| problem.in_file(format_image_name(source, map_path, &key)))?;
                Ok(Arc::new(apply_key(image, &key, size)))
            }
            Err(missing) => Err(missing),
        };
        Ok((key, image))
    };
    totals.entries.into_par_iter().map(decode_entry).collect()
}

/// An image whose size is known.
enum PendingImage {
    Encoded(Arc<[u8]>),
    /// The first frame of an Aseprite file, which is what Tiled shows.
    Frame(Frame),
    Solid([u8; 4]),
}

impl PendingImage {
    fn decode(self) -> Result<Image, image::Problem> {
        Ok(match self {
            Self::Encoded(bytes) => image::decode(&bytes)?,
            Self::Solid(color) => Image::from_fn(1, 1, |_, _| color),
            Self::Frame(frame) => Image::from_fn(frame.whole.x, frame.whole.y, |x, y| {
                let texel = UVec2::new(x, y).as_ivec2() - frame.offset;
                if texel.cmplt(IVec2::ZERO).any() || texel.cmpge(frame.size.as_ivec2()).any() {
                    return [0; 4];
                }
                frame.image.pixel(frame.corner.x + texel.x as u32, frame.corner.y + texel.y as u32)
            }),
        })
    }
}

/// Applies the transparent colour of `key`, and pads `image` to `size`.
fn apply_key(image: Image, key: &ImageKey, size: UVec2) -> Image {
    let transparent_pixel = key.transparent_color.map(|[red, green, blue]| [red, green, blue, 255]);
    if transparent_pixel.is_none() && size == get_image_size(&image) {
        return image;
    }
    Image::from_fn(size.x, size.y, |x, y| {
        let pixel = (x < image.width() && y < image.height()).then(|| image.pixel(x, y));
        pixel.filter(|&pixel| Some(pixel) != transparent_pixel).unwrap_or_default()
    })
}

pub(super) fn get_image_size(image: &Image) -> UVec2 {
    UVec2::new(image.width(), image.height())
}

fn get_area(size: UVec2) -> u64 {
    size.as_u64vec2().element_product()
}

fn format_image_name(source: &dyn Source, map_path: &str, key: &ImageKey) -> String {
    match &key.source {
        ImageSource::File(path) => source.describe(path),
        _ => format!("{}: an embedded image", source.describe(map_path)),
    }
}

struct ImageTotals<'a> {
    context: &'a Context<'a>,
    entries: BTreeMap<ImageKey, Result<(PendingImage, UVec2), Error>>,
    decoded_pixels: u64,
    /// The pixels of every use, as each is copied to the atlas.
    used_pixels: u64,
    tile_count: u64,
}

impl ImageTotals<'_> {
    /// `measure_use` maps the image's size to the size of the part that is used and its number of tiles.
    fn add_use(&mut self, key: &ImageKey, measure_use: impl Fn(UVec2) -> (UVec2, u64)) -> Result<(), Error> {
        let context = self.context;
        if !self.entries.contains_key(key) {
            let entry = match self.read_header(key) {
                Err(error) if !matches!(error, Error::Missing { .. }) => return Err(error),
                entry => entry,
            };
            self.entries.insert(key.clone(), entry);
        }
        let Ok((_, size)) = &self.entries[key] else { return Ok(()) };
        let (used_size, tile_count) = measure_use(*size);
        self.used_pixels = self.used_pixels.saturating_add(get_area(used_size));
        self.tile_count = self.tile_count.saturating_add(tile_count);
        let message = if self.tile_count > MAX_TILES as u64 {
            let name = format_image_name(context.source, context.path, key);
            format!("with {name} it has more than {MAX_TILES} tiles; check the tile size")
        } else if self.decoded_pixels.max(self.used_pixels) > MAX_MODEL_PIXELS {
            format!("its images have more than {MAX_MODEL_PIXELS} pixels in total; use fewer")
        } else {
            return Ok(());
        };
        Err(context.create_error(message))
    }

    fn read_header(&mut self, key: &ImageKey) -> Result<(PendingImage, UVec2), Error> {
        let context = self.context;
        let measure = |bytes: Arc<[u8]>| match image::size(&bytes) {
            Ok(size) => Ok((PendingImage::Encoded(bytes), size)),
            Err(problem) => Err(problem.in_file(format_image_name(context.source, context.path, key))),
        };
        let (pending, size) = match &key.source {
            ImageSource::File(path) if matches!(extension(path).as_str(), "ase" | "aseprite") => {
                let sprite = read_sprite(context.source, path)
                    .map_err(|error| error.wanted_by(context.source.describe(context.path)))?;
                sprite.notices.iter().for_each(|notice| context.add_notice(notice));
                // Every frame has been composed, so every frame counts.
                self.decoded_pixels +=
                    sprite.frames.iter().skip(1).map(|frame| get_area(frame.size)).sum::<u64>();
                let frame = sprite.frames.into_iter().next();
                let frame =
                    frame.ok_or_else(|| Error::invalid(context.source.describe(path), "it has no frames"))?;
                let size = frame.whole;
                (PendingImage::Frame(frame), size)
            }
            ImageSource::File(path) => measure(context.read_file(path)?)?,
            ImageSource::Embedded(bytes) => measure(bytes.clone())?,
            ImageSource::Solid(color) => (PendingImage::Solid(*color), UVec2::ONE),
        };
        let size = size.max(key.min_size.into());
        self.decoded_pixels = self.decoded_pixels.saturating_add(get_area(size));
        Ok((pending, size))
    }
}
