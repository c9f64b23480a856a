//! A bake as bytes. `docs/baking.md` describes the format; every version of it must stay readable.
//!
//! A size in the file is never trusted with an allocation: the body grows only as it inflates, and each
//! list is taken from bytes that are really there.

mod planes;

use crate::atlas::PAGE;
use crate::key::Key;
use crate::{Bake, Error};
use flate2::{Compression, bufread::DeflateDecoder, write::DeflateEncoder};
use glam::Vec2;
use kagee_data::{BakedLight, BakedMapping, BakedPart, Image};
use std::io::{Read, Write};
use std::sync::Arc;

const MAGIC: &[u8; 8] = b"kageebak";
const VERSION: u32 = 1;
/// Bytes of body once inflated. The limits on a bake's input keep it below this.
const LARGEST_BODY: usize = 1 << 29;
/// As many as a bake can have.
const MOST_LIGHTS: usize = 1_000_000;

const VERTICES: usize = 0;
const SECOND_UVS: usize = 1;
const TOP_DOWN: usize = 2;

impl Bake {
    /// The contents of a `.kageebake` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = self.body();
        let mut header = Writer(MAGIC.to_vec());
        header.integers([VERSION as usize, body.len()]);
        let mut encoder = DeflateEncoder::new(header.0, Compression::best());
        let mut file =
            encoder.write_all(&body).and_then(|()| encoder.finish()).expect("a Vec takes any write");
        file.extend(blake3::hash(&file).as_bytes());
        file
    }

    /// Reads a `.kageebake` file of this or any earlier release.
    pub fn from_bytes(file: &[u8]) -> Result<Self, Error> {
        if !file.iter().zip(MAGIC).all(|(byte, magic)| byte == magic) {
            return Err(Error::NotABake);
        }
        let mut reader = Reader(file);
        reader.bytes(MAGIC.len())?;
        match reader.integer()? as u32 {
            0 => return Err(Error::Damaged("it has no version")),
            VERSION => {}
            newer => return Err(Error::NewerVersion(newer)),
        }
        let length = reader.integer()?;
        let (packed, checksum) = reader.0.split_last_chunk::<32>().ok_or(CUT_SHORT)?;
        if blake3::hash(&file[..file.len() - checksum.len()]) != *checksum {
            return Err(Error::Damaged("it was cut short or changed"));
        }
        if length > LARGEST_BODY {
            return Err(Error::Damaged("it claims to hold more than any bake"));
        }
        let mut body = Vec::new();
        match DeflateDecoder::new(packed).take(length as u64 + 1).read_to_end(&mut body) {
            Ok(read) if read == length => Reader(&body).bake(),
            _ => Err(Error::Damaged("it does not unpack to its stated size")),
        }
    }

    fn body(&self) -> Vec<u8> {
        let mut body = Writer(self.key.digest.to_vec());
        body.integers([self.key.values.len()]);
        body.floats(&self.key.values);
        body.integers([self.pages.len()]);
        for page in &self.pages {
            body.integers([page.width() as usize, page.height() as usize]);
            planes::write(&mut body.0, page.rgba().as_chunks::<4>().0);
        }
        let parts = || self.lights.iter().flat_map(|light| &light.parts);
        let colors = parts().flat_map(|part| match &part.2 {
            BakedPart::Vertices(colors) => &colors[..],
            BakedPart::Image { .. } => &[],
        });
        let colors: Vec<_> = colors.copied().collect();
        body.integers([colors.len()]);
        planes::write(&mut body.0, &colors);
        body.integers([self.lights.len()]);
        for light in &self.lights {
            body.integers([light.parts.len()]);
            for (node, primitive, part) in &light.parts {
                body.integers([*node, *primitive]);
                body.part(part, &self.pages);
            }
        }
        body.0
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn integers<const N: usize>(&mut self, values: [usize; N]) {
        self.0.extend(values.into_iter().flat_map(|value| (value as u32).to_le_bytes()));
    }

    fn floats(&mut self, values: &[f32]) {
        self.0.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }

    fn part(&mut self, part: &BakedPart, pages: &[Arc<Image>]) {
        match part {
            BakedPart::Vertices(colors) => self.integers([VERTICES, colors.len()]),
            BakedPart::Image { atlas, mapping, scale, offset, live_sun } => {
                let kind = if *mapping == BakedMapping::TopDown { TOP_DOWN } else { SECOND_UVS };
                let page = pages.iter().take_while(|page| !Arc::ptr_eq(page, atlas)).count();
                self.integers([kind, page, usize::from(*live_sun)]);
                self.floats(&[scale.x, scale.y, offset.x, offset.y]);
            }
        }
    }
}

const CUT_SHORT: Error = Error::Damaged("it is cut short");

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: usize) -> Result<&'a [u8], Error> {
        self.0.split_off(..count).ok_or(CUT_SHORT)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        self.bytes(N)?.try_into().map_err(|_| CUT_SHORT)
    }

    fn integer(&mut self) -> Result<usize, Error> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }

    fn float(&mut self) -> Result<f32, Error> {
        let value = f32::from_le_bytes(self.array()?);
        if value.is_finite() { Ok(value) } else { Err(Error::Damaged("a value is not a number")) }
    }

    fn colors<const N: usize>(&mut self, count: usize) -> Result<Vec<[u8; N]>, Error> {
        Ok(planes::read(self.bytes(planes::length(count))?, count))
    }

    /// A count of at most `most`, and that many items.
    fn list<T>(
        &mut self,
        most: usize,
        mut item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        match self.integer()? {
            count if count <= most => (0..count).map(|_| item(self)).collect(),
            _ => Err(Error::Damaged("a list is longer than any bake's")),
        }
    }

    fn bake(&mut self) -> Result<Bake, Error> {
        let key = Key { digest: self.array()?, values: self.list(LARGEST_BODY, Self::float)? };
        let pages = self.list(MOST_LIGHTS, Self::page)?;
        let count = self.integer()?;
        let colors = self.colors::<3>(count)?;
        let mut colors = &colors[..];
        let lights = self.list(MOST_LIGHTS, |reader| {
            let part = |reader: &mut Self| {
                Ok((reader.integer()?, reader.integer()?, reader.part(&pages, &mut colors)?))
            };
            Ok(BakedLight { parts: reader.list(MOST_LIGHTS, part)? })
        })?;
        if !self.0.is_empty() || !colors.is_empty() {
            return Err(Error::Damaged("it holds more than it uses"));
        }
        Ok(Bake { key, pages, lights })
    }

    fn page(&mut self) -> Result<Arc<Image>, Error> {
        let (width, height) = (self.integer()?, self.integer()?);
        if ![width, height].iter().all(|side| (1..=PAGE as usize).contains(side)) {
            return Err(Error::Damaged("an image has an impossible size"));
        }
        let pixels = self.colors::<4>(width * height)?;
        Ok(Image::new(width as u32, height as u32, pixels.into_flattened())?.into())
    }

    fn part(&mut self, pages: &[Arc<Image>], colors: &mut &[[u8; 3]]) -> Result<BakedPart, Error> {
        const MISSING: Error = Error::Damaged("a part's light is missing");
        let mapping = match self.integer()? {
            VERTICES => {
                return Ok(BakedPart::Vertices(colors.split_off(..self.integer()?).ok_or(MISSING)?.into()));
            }
            SECOND_UVS => BakedMapping::SecondUvs,
            TOP_DOWN => BakedMapping::TopDown,
            _ => return Err(Error::Damaged("a part has an unknown kind of light")),
        };
        Ok(BakedPart::Image {
            mapping,
            atlas: pages.get(self.integer()?).ok_or(MISSING)?.clone(),
            live_sun: self.integer()? != 0,
            scale: Vec2::new(self.float()?, self.float()?),
            offset: Vec2::new(self.float()?, self.float()?),
        })
    }
}
