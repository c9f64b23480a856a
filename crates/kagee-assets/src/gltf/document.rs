//! An open model: its JSON, and the bytes that the JSON points to, each fetched when first wanted.

use super::cost::{self, MAX_MODEL_BYTES};
use super::fault::{Fault, Result};
use super::json::Root;
use super::list::Whole;
use super::meshopt;
use crate::notices::Notices;
use crate::signature::reject_unsupported;
use crate::{MAX_FILE_BYTES, MAX_MODEL_PIXELS, Source, source::resolve};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// What is left of a limit.
struct Allowance(AtomicU64);

impl Allowance {
    fn take(&self, amount: u64, refusal: impl FnOnce() -> Fault) -> Result<()> {
        let left = self.0.try_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(amount));
        left.map(drop).map_err(|_| refusal())
    }
}

/// A value for each item of a list, made by the first thread to want it.
pub(super) struct Lazy<T>(Vec<OnceLock<Result<T>>>);

impl<T> Lazy<T> {
    fn new(count: usize) -> Self {
        Self((0..count).map(|_| OnceLock::new()).collect())
    }

    /// `index` must be one that the list has.
    pub fn get(&self, index: Whole, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        self.0[index.0].get_or_init(make).as_ref().map_err(Fault::clone)
    }
}

pub(super) struct Document<'a> {
    pub root: &'a Root,
    pub source: &'a dyn Source,
    pub path: &'a str,
    /// The values of sparse accessors, laid out in full.
    pub expanded: Lazy<Vec<u8>>,
    pub notices: Notices,
    /// The accessors and the buffer views whose decoded size has been charged for.
    pub charged_accessors: Lazy<()>,
    pub charged_views: Lazy<()>,
    binary: Option<&'a [u8]>,
    buffers: Lazy<Arc<[u8]>>,
    decompressed: Lazy<Vec<u8>>,
    files: Mutex<HashMap<String, Arc<[u8]>>>,
    memory: Allowance,
    pixels: Allowance,
    input: Allowance,
}

impl<'a> Document<'a> {
    pub fn new(root: &'a Root, binary: Option<&'a [u8]>, source: &'a dyn Source, path: &'a str) -> Self {
        Self {
            root,
            source,
            path,
            expanded: Lazy::new(root.accessors.len()),
            notices: Notices::default(),
            charged_accessors: Lazy::new(root.accessors.len()),
            charged_views: Lazy::new(root.buffer_views.len()),
            binary,
            buffers: Lazy::new(root.buffers.len()),
            decompressed: Lazy::new(root.buffer_views.len()),
            files: Mutex::default(),
            memory: Allowance((MAX_MODEL_BYTES as u64).into()),
            pixels: Allowance(MAX_MODEL_PIXELS.into()),
            input: Allowance((2 * MAX_FILE_BYTES).into()),
        }
    }

    /// Reports that `subject` is skipped because of `fault`.
    pub fn report_ignored(&self, subject: impl std::fmt::Display, fault: Fault) {
        self.notices.add(format_args!("{subject} is ignored: {fault}"));
    }

    /// Accounts for `count` things of `size` bytes, before they are made.
    pub fn spend(&self, count: usize, size: usize) -> Result<()> {
        self.memory.take((count as u64).saturating_mul(size as u64), || {
            let problem = format!("the model would take more than {} MiB", MAX_MODEL_BYTES >> 20);
            Fault::new(problem, "simplify it or split it")
        })
    }

    /// Accounts for an image, before it is decoded.
    pub fn spend_pixels(&self, size: glam::UVec2) -> Result<()> {
        self.pixels.take(size.as_u64vec2().element_product(), || {
            Fault::new(
                format!("its images have more than {MAX_MODEL_PIXELS} pixels in all"),
                "scale them down",
            )
        })
    }

    /// Accounts for bytes that are read. One file may have many names, and one image many views.
    pub fn spend_input(&self, bytes: &[u8]) -> Result<()> {
        self.input.take(bytes.len() as u64, || {
            let problem =
                format!("its files and images come to more than {} GiB", (2 * MAX_FILE_BYTES) >> 30);
            Fault::new(problem, "split it")
        })
    }

    /// A buffer view's bytes, decompressed.
    pub fn view(&self, index: Whole) -> Result<&[u8]> {
        self.root.buffer_views.with(index, |view| match &view.extensions.meshopt {
            None => self.slice(view.buffer, view.byte_offset, view.byte_length),
            Some(packed) => {
                cost::charge_view(self, index, packed)?;
                let bytes = self.slice(packed.buffer, packed.byte_offset, packed.byte_length)?;
                Ok(self.decompressed.get(index, || meshopt::decode(packed, bytes))?)
            }
        })
    }

    /// The path that a URI names, unless it holds its data itself.
    pub fn path_of(&self, uri: &str) -> Result<Option<String>> {
        if uri.trim_ascii_start().get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
            return Ok(None);
        }
        Ok(Some(resolve(self.path, &percent_decode_str(&unwrapped(uri)).decode_utf8_lossy())?))
    }

    /// The bytes that a URI names or holds.
    pub fn fetch(&self, uri: &str) -> Result<Arc<[u8]>> {
        if let Some(path) = self.path_of(uri)? {
            return self.file(&path);
        }
        let uri = unwrapped(uri);
        let (kind, data) = uri.split_once(',').ok_or_else(|| Fault::damaged("its data URI has no comma"))?;
        let data = Cow::from(percent_decode_str(data));
        if !kind.to_ascii_lowercase().ends_with(";base64") {
            return Ok(data.into());
        }
        let padding = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
        let decoded = GeneralPurpose::new(&base64::alphabet::STANDARD, padding).decode(data);
        decoded
            .map(Arc::from)
            .map_err(|error| Fault::damaged(format!("its data URI is not base64 ({error})")))
    }

    /// A file's bytes, read once however many things name it.
    pub fn file(&self, path: &str) -> Result<Arc<[u8]>> {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if !files.contains_key(path) {
            let bytes = self.source.read(path)?;
            self.spend_input(&bytes)?;
            reject_unsupported(&bytes).map_err(|problem| problem.in_file(self.source.describe(path)))?;
            files.insert(path.to_owned(), bytes);
        }
        Ok(files[path].clone())
    }

    fn slice(&self, index: Whole, Whole(offset): Whole, Whole(length): Whole) -> Result<&[u8]> {
        self.root.buffers.with(index, |buffer| {
            let bytes = match (&buffer.uri, self.binary) {
                (Some(uri), _) => self.buffers.get(index, || self.fetch(uri))?,
                (None, Some(binary)) if index.0 == 0 => binary,
                (None, _) => return Err(Fault::damaged("it has no data")),
            };
            bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
                let file = buffer.uri.as_ref().and_then(|uri| self.path_of(uri).ok()?);
                let name = file.map_or("it".to_owned(), |file| self.source.describe(&file));
                let needed = offset as u64 + length as u64;
                Fault::cut_off(format!("{name} is cut off after {} of {needed} bytes", bytes.len()))
            })
        })
    }
}

/// A URI without the spaces around it, or the tabs and line breaks within it, as the specification advises.
fn unwrapped(uri: &str) -> Cow<'_, str> {
    const BREAKS: [char; 3] = ['\t', '\n', '\r'];
    let uri = uri.trim_matches(|letter| letter <= ' ');
    // Searching for one character at a time is many times faster, and a data URI is long.
    if BREAKS.iter().any(|&mark| uri.contains(mark)) { uri.replace(BREAKS, "").into() } else { uri.into() }
}
