//! Little-endian numbers from the front of a slice. Running out is an error, never a panic.

use glam::{IVec2, UVec2};

pub(super) type Result<T> = std::result::Result<T, String>;

pub(super) fn damaged(what: &str) -> String {
    format!("the sprite is damaged or cut off ({what}); save or copy it again")
}

pub(super) struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| damaged("it ends early"))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N).map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    pub fn skip(&mut self, count: usize) -> Result<&mut Self> {
        self.take(count)?;
        Ok(self)
    }

    pub fn byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn word(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn short(&mut self) -> Result<i32> {
        self.array().map(i16::from_le_bytes).map(i32::from)
    }

    pub fn dword(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// A width and a height, as two words.
    pub fn size(&mut self) -> Result<UVec2> {
        Ok(UVec2::new(self.word()?.into(), self.word()?.into()))
    }

    /// An x and a y, as two longs.
    pub fn point(&mut self) -> Result<IVec2> {
        Ok(UVec2::new(self.dword()?, self.dword()?).as_ivec2())
    }

    pub fn text(&mut self) -> Result<String> {
        let length = self.word()?;
        Ok(String::from_utf8_lossy(self.take(length.into())?).into_owned())
    }

    /// A frame or a chunk: it starts with its length, which counts those four bytes too.
    pub fn block(&mut self) -> Result<Self> {
        let length = self.dword()? as usize;
        self.take(length.saturating_sub(4)).map(Self)
    }
}
