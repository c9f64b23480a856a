//! The state of one call to `read_map`: its source, its notices and its totals against the limits.

use crate::notices::Notices;
use crate::signature::reject_unsupported;
use crate::{Error, MAX_FILE_BYTES, Source};
use std::cell::Cell;
use std::fmt::Display;
use std::sync::Arc;

/// The most memory that a map's objects, properties and tilesets may take, excluding its cells and images.
pub const MAX_MAP_BYTES: usize = 512 << 20;
/// The most cells in all of a map's tile layers: 64 layers of 1,024 × 1,024.
pub const MAX_MAP_CELLS: u64 = 1 << 26;
/// The most tilesets in a map.
pub(crate) const MAX_TILESETS: usize = 4096;
/// The approximate size in bytes of one object or property, parsed and then converted.
pub(crate) const ELEMENT_BYTES: usize = 512;

pub(crate) struct Context<'a> {
    pub source: &'a dyn Source,
    /// The path of the root file.
    pub path: &'a str,
    notices: Notices,
    allocated_bytes: Cell<usize>,
    file_bytes: Cell<u64>,
    cell_count: Cell<u64>,
}

impl<'a> Context<'a> {
    pub fn new(source: &'a dyn Source, path: &'a str) -> Self {
        let (notices, allocated_bytes, file_bytes, cell_count) = Default::default();
        Self { source, path, notices, allocated_bytes, file_bytes, cell_count }
    }

    /// Reads the root file or one that it depends on.
    pub fn read_file(&self, path: &str) -> Result<Arc<[u8]>, Error> {
        let bytes = self.source.read(path).map_err(|error| match path == self.path {
            true => error,
            false => error.wanted_by(self.source.describe(self.path)),
        })?;
        reject_unsupported(&bytes).map_err(|problem| problem.in_file(self.source.describe(path)))?;
        self.file_bytes.update(|total| total + bytes.len() as u64);
        if self.file_bytes.get() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 30;
            return Err(self.create_error(format!("its files total more than {limit} GiB; use fewer")));
        }
        Ok(bytes)
    }

    /// Counts `byte_count` towards [`MAX_MAP_BYTES`]. Call it before allocating.
    pub fn reserve_bytes(&self, byte_count: usize) -> Result<(), Error> {
        self.allocated_bytes.update(|total| total.saturating_add(byte_count));
        if self.allocated_bytes.get() > MAX_MAP_BYTES {
            let limit = MAX_MAP_BYTES >> 20;
            let message =
                format!("the map's objects and properties would take more than {limit} MiB; split it");
            return Err(self.create_error(message));
        }
        Ok(())
    }

    /// Counts `block_count` blocks of 16 × 16 cells towards [`MAX_MAP_CELLS`].
    pub fn reserve_blocks(&self, block_count: u64) -> Result<(), Error> {
        self.cell_count.update(|total| total.saturating_add(block_count.saturating_mul(256)));
        if self.cell_count.get() > MAX_MAP_CELLS {
            let message = format!("the map has more than {MAX_MAP_CELLS} cells in total; split it");
            return Err(self.create_error(message));
        }
        Ok(())
    }

    /// An error in the root file.
    pub fn create_error(&self, message: impl Display) -> Error {
        Error::invalid(self.source.describe(self.path), message.to_string())
    }

    pub fn add_notice(&self, message: impl Display) {
        self.notices.add(message);
    }

    pub fn into_notices(self) -> Vec<String> {
        self.notices.into_messages(&self.source.describe(self.path))
    }
}

/// The label of a named item in a message, such as `layer "Walls"`.
pub(crate) fn format_label(kind: &str, name: &str) -> String {
    format!("{kind} {:?}", String::from_iter(name.chars().take(80)))
}
