//! A tile layer's GIDs, in each of their encodings. They are decoded only after the whole map has passed the
//! limits, one chunk at a time, and never past the chunk's size.

use base64::Engine;
use glam::IVec2;
use kagee_data::map::Cells;
use std::fmt::Display;
use std::io::Read;
use std::rc::Rc;

#[derive(Default)]
pub(crate) struct EncodedCells {
    pub encoding: String,
    pub compression: String,
    pub chunks: Vec<Chunk>,
    /// The file's name, for errors.
    pub file_name: String,
    /// The layer's line or JSON path in that file, for errors.
    pub location: String,
}

/// A rectangle of cells: a whole finite layer, or part of an infinite one.
#[derive(Clone)]
pub(crate) struct Chunk {
    pub origin: IVec2,
    pub size: IVec2,
    pub data: ChunkData,
}

#[derive(Clone)]
pub(crate) enum ChunkData {
    /// CSV or Base64.
    Text(Rc<String>),
    Gids(Rc<Vec<u32>>),
}

impl Chunk {
    pub fn new(origin: IVec2, size: IVec2, data: ChunkData) -> Result<Self, String> {
        let (start, end) = (origin.as_i64vec2(), origin.as_i64vec2() + size.as_i64vec2());
        if size.min_element() < 1 || start.abs().max(end.abs()).max_element() > Cells::REACH.into() {
            let limit = Cells::REACH;
            return Err(format!(
                "its cells must have a width and height, and lie within {limit} of 0, got size {size} at {origin}"
            ));
        }
        Ok(Self { origin, size, data })
    }

    /// The number of 16 × 16 blocks that it overlaps.
    pub fn count_blocks(&self) -> u64 {
        let blocks = ((self.origin + self.size - 1) >> 4_i32) - (self.origin >> 4_i32) + 1;
        blocks.as_u64vec2().element_product()
    }
}

impl EncodedCells {
    /// The GIDs of `chunk`, row by row.
    pub fn decode_chunk(&self, chunk: &Chunk) -> Result<Rc<Vec<u32>>, String> {
        let cell_count = chunk.size.element_product() as usize;
        let gids = match (&chunk.data, self.encoding.as_str()) {
            (ChunkData::Gids(gids), _) => gids.clone(),
            (ChunkData::Text(text), "csv") => parse_csv(text.as_bytes(), cell_count)?.into(),
            (ChunkData::Text(text), "base64") => self.decompress_gids(text, cell_count)?.into(),
            (_, encoding) => return Err(format!("`encoding` must be csv or base64, got {encoding:?}")),
        };
        if gids.len() != cell_count {
            let comparison = if gids.len() < cell_count { "fewer" } else { "more" };
            return Err(format!("it has {comparison} cells than its {} × {}", chunk.size.x, chunk.size.y));
        }
        Ok(gids)
    }

    /// Decodes at most `cell_count + 1` GIDs.
    fn decompress_gids(&self, text: &str, cell_count: usize) -> Result<Vec<u32>, String> {
        let describe = |error: &dyn Display| format!("its cells are corrupt ({error})");
        let compressed = decode_base64(text).map_err(|error| describe(&error))?;
        let stream: Box<dyn Read> = match self.compression.as_str() {
            "" => Box::new(&compressed[..]),
            "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(&compressed[..])),
            "gzip" => Box::new(flate2::bufread::GzDecoder::new(&compressed[..])),
            "zstd" => Box::new(
                ruzstd::decoding::StreamingDecoder::new(&compressed[..]).map_err(|error| describe(&error))?,
            ),
            other => return Err(format!("`compression` must be zlib, gzip or zstd, got {other:?}")),
        };
        let mut bytes = Vec::new();
        stream.take(cell_count as u64 * 4 + 4).read_to_end(&mut bytes).map_err(|error| describe(&error))?;
        Ok(bytes.as_chunks().0.iter().map(|&gid| u32::from_le_bytes(gid)).collect())
    }
}

/// Decodes Base64 that may contain whitespace.
pub(crate) fn decode_base64(text: &str) -> Result<Vec<u8>, base64::DecodeError> {
    base64::prelude::BASE64_STANDARD.decode(String::from_iter(text.split_ascii_whitespace()))
}

/// `number` as an integer of type `T`, if it has no fraction and is in range. Some exporters write 16 as `16.0`.
pub(crate) fn convert_integer<T: TryFrom<i64>>(number: f64) -> Option<T> {
    T::try_from(number as i64).ok().filter(|_| number.fract() == 0.0)
}

pub(crate) fn parse_gid(digits: &[u8]) -> Result<u32, String> {
    let append = |sum: u32, &digit: &u8| sum.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?);
    if let Some(gid) = digits.iter().try_fold(0, append) {
        return Ok(gid);
    }
    let text = String::from_utf8_lossy(digits);
    let gid = text.trim().parse().ok().and_then(convert_integer);
    gid.ok_or_else(|| format!("\"{text:.20}\" is not a tile ID"))
}

/// Parses at most `cell_count + 1` GIDs. A row may end with a comma, or with only a line break.
fn parse_csv(text: &[u8], cell_count: usize) -> Result<Vec<u32>, String> {
    let tokens = text.split(|&byte| byte == b',' || byte.is_ascii_whitespace());
    tokens.filter(|token| !token.is_empty()).take(cell_count + 1).map(parse_gid).collect()
}
