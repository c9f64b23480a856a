//! The images that a model's materials use: all measured, then decoded in parallel and each once.

use super::document::Document;
use super::fault::{Fault, Result};
use super::list::Whole;
use crate::image;
use kagee_data::Image;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

pub(super) type Images = HashMap<Whole, Arc<Image>>;

/// Finds each image, and charges for its pixels.
pub(super) fn open(document: &Document, wanted: &BTreeSet<Whole>) -> Result<Vec<File>> {
    // Exporters list one file several times, once for each material or sampler.
    let mut copies: BTreeMap<_, Vec<Whole>> = BTreeMap::new();
    for &index in wanted {
        let json = document.root.images.get(index)?;
        copies.entry((json.uri.as_deref(), json.buffer_view)).or_default().push(index);
    }
    let open = |copies: Vec<Whole>| {
        let fetch = |uri: &String| document.fetch(uri);
        let fetched =
            document.root.images.with(copies[0], |json| json.uri.as_ref().map(fetch).transpose())?;
        let file = File { copies, fetched };
        document.spend_pixels(file.read(document, image::size)?)?;
        Ok(file)
    };
    copies.into_values().map(open).collect()
}

pub(super) fn decode(document: &Document, files: &[File]) -> Result<Images> {
    let decoded: Vec<_> =
        files.par_iter().with_max_len(1).map(|file| file.read(document, image::decode)).collect();
    let mut images = Images::new();
    for (file, image) in files.iter().zip(decoded) {
        let image = Arc::new(image?);
        images.extend(file.copies.iter().map(|&index| (index, image.clone())));
    }
    Ok(images)
}

pub(super) struct File {
    /// The images that it is.
    copies: Vec<Whole>,
    /// Its encoded bytes, if they are not in a buffer view.
    fetched: Option<Arc<[u8]>>,
}

impl File {
    fn read<T>(
        &self,
        document: &Document,
        read: fn(&[u8]) -> std::result::Result<T, image::Problem>,
    ) -> Result<T> {
        document.root.images.with(self.copies[0], |json| {
            let bytes = match (&self.fetched, json.buffer_view) {
                (Some(bytes), _) => bytes,
                (None, Some(view)) => document.view(view)?,
                (None, None) => return Err(Fault::damaged("it has no data")),
            };
            document.spend_input(bytes)?;
            read(bytes).map_err(|problem| {
                match json.uri.as_ref().and_then(|uri| document.path_of(uri).ok()?) {
                    Some(path) => problem.in_file(document.source.describe(&path)).into(),
                    None => problem.into(),
                }
            })
        })
    }
}
