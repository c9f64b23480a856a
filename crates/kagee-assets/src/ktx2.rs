//! KTX2 files that hold a Basis Universal texture, ETC1S or UASTC. Only the largest level is unpacked, to
//! plain RGBA, so that it is baked, scaled and mipmapped like any other image on any device.
//!
//! The `basisu` crate trusts the header: it adds its offsets without checking, and allocates whatever size
//! it claims. So the header is checked here first.

use crate::image::Problem;
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use glam::UVec2;

const MAGIC: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";

// Where the header keeps each field.
const SIZE: usize = 20;
const LAYERS: usize = 32;
const FACES: usize = 36;
const SCHEME: usize = 44;
const DESCRIPTOR: usize = 48;
const KEYS: usize = 56;
const CODEBOOKS: usize = 64;
const FIRST_LEVEL: usize = 80;

const ZSTANDARD: u64 = 2;
const ETC1S: u64 = 163;
const UASTC: u64 = 166;

pub(crate) struct Ktx2<'a>(&'a [u8]);

impl<'a> Ktx2<'a> {
    /// Nothing, for any other kind of file.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        bytes.starts_with(MAGIC).then_some(Self(bytes))
    }

    pub fn size(&self) -> Result<UVec2, Problem> {
        Ok(UVec2::new(self.field::<4>(SIZE)? as u32, self.field::<4>(SIZE + 4)? as u32))
    }

    /// Its size must be known to be within the limits.
    pub fn rgba(&self) -> Result<Vec<u8>, Problem> {
        self.check()?;
        // kagee reads none of the keys, and the crate runs past the last one if that lacks its padding.
        let mut bytes = self.0.to_vec();
        bytes[KEYS..CODEBOOKS].fill(0);
        let transcode = || Transcoder::new(&bytes)?.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE);
        // A damaged Huffman table can still make the crate index out of range, in safe code.
        std::panic::catch_unwind(transcode).ok().and_then(Result::ok).ok_or_else(damaged)
    }

    fn check(&self) -> Result<(), Problem> {
        let descriptor = self.section::<4>(DESCRIPTOR)?;
        let model = Ktx2(descriptor).field::<1>(12)?;
        if !matches!(model, ETC1S | UASTC) || self.field::<4>(LAYERS)? > 1 || self.field::<4>(FACES)? > 1 {
            let what = "kagee reads KTX2 files that hold one ETC1S or UASTC image".to_owned();
            return Err(Problem { what, advice: "encode it as one of those, or use the PNG" });
        }
        let (codebooks, level) = (Ktx2(self.section::<8>(CODEBOOKS)?), self.section::<8>(FIRST_LEVEL)?);
        if model == ETC1S {
            // Three tables' lengths, then the first level's colour and alpha slices.
            let tables = [4, 8, 12].into_iter().map(|at| codebooks.field::<4>(at));
            if tables.sum::<Result<u64, _>>()? > codebooks.0.len() as u64 {
                return Err(damaged());
            }
            for at in [24, 32] {
                if codebooks.field::<4>(at)? + codebooks.field::<4>(at + 4)? > level.len() as u64 {
                    return Err(damaged());
                }
            }
        } else if self.field::<4>(SCHEME)? == ZSTANDARD {
            let blocks = self.size()?.map(|side| side.div_ceil(4)).as_u64vec2().element_product();
            // This decoder refuses a window that is too large to hold; the crate's own does not.
            let opens = ruzstd::decoding::StreamingDecoder::new(level).is_ok();
            if !opens || self.field::<8>(FIRST_LEVEL + 16)? != blocks * 16 {
                return Err(damaged());
            }
        }
        Ok(())
    }

    /// The number of `N` bytes at `at`.
    fn field<const N: usize>(&self, at: usize) -> Result<u64, Problem> {
        let bytes = self.0.get(at..at + N).ok_or_else(damaged)?;
        Ok(bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// The bytes whose offset and length are at `at`.
    fn section<const N: usize>(&self, at: usize) -> Result<&'a [u8], Problem> {
        let [offset, length] = [self.field::<N>(at)?, self.field::<N>(at + N)?]
            .map(|field| field.try_into().unwrap_or(usize::MAX));
        self.0.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(damaged)
    }
}

fn damaged() -> Problem {
    Problem::damaged("its KTX2 data does not unpack")
}
