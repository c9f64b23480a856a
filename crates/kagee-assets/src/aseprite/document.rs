//! The chunks of an Aseprite file, as `docs/ase-file-specs.md` in Aseprite's source lays them out.

use super::bytes::{Bytes, Result, damaged};
use crate::tags::TagRange;
use crate::{MAX_IMAGE_PIXELS, MAX_IMAGE_SIDE};
use glam::{IVec2, UVec2};
use kagee_data::{Slice, SliceKey};
use std::{cell::OnceCell, collections::HashMap, io::Read, rc::Rc};

/// The most bytes that a file's cels and tilesets may unpack to.
const MAX_UNPACKED: u64 = 1 << 30;
/// The most groups that a layer may be inside.
const MAX_DEPTH: usize = 64;

pub(super) struct Document<'a> {
    pub size: UVec2,
    /// The width and height of a pixel, in lowest terms.
    pub pixel_ratio: UVec2,
    /// Bytes in a pixel: 4 for RGBA, 2 for grey and alpha, 1 for an index.
    pub depth: usize,
    pub clear_index: u8,
    pub layers: Vec<Layer>,
    pub frames: Vec<FrameData<'a>>,
    pub tilesets: HashMap<u32, Pixels<'a>>,
    pub tag_ranges: Vec<TagRange>,
    pub slices: Vec<Slice>,
    flags: u32,
    palette: Rc<[[u8; 4]; 256]>,
    has_new_palette: bool,
    /// The groups around the last layer, outermost first.
    groups: Vec<usize>,
    /// How many layers each composed group has so far, or under `None` the frame itself.
    layer_counts: HashMap<Option<usize>, i32>,
    unpacked: u64,
}

pub(super) struct Layer {
    /// Whether it and all its groups are shown.
    pub visible: bool,
    pub background: bool,
    /// The group that it is flattened with before that is blended, in files that ask for this.
    pub group: Option<usize>,
    /// Its position among the layers of that group, or of the frame, from the bottom. A cel's z-index adds to it.
    pub stack_index: i32,
    pub mode: u16,
    pub opacity: u8,
    pub tileset: u32,
}

pub(super) struct FrameData<'a> {
    pub milliseconds: u16,
    pub palette: Rc<[[u8; 4]; 256]>,
    /// By layer.
    pub cels: HashMap<usize, Lifted<'a>>,
}

/// A cel, and how many layers up it is moved in one frame.
pub(super) type Lifted<'a> = (Rc<Cel<'a>>, i32);

pub(super) struct Cel<'a> {
    pub corner: IVec2,
    pub opacity: u8,
    pub pixels: Pixels<'a>,
    /// In a tilemap, the bits of a tile's index, and of its flips in x, in y and diagonally.
    pub masks: Option<[u32; 4]>,
}

/// A cel's pixels or tiles; or a tileset's pictures of this size, one after another.
pub(super) struct Pixels<'a> {
    pub size: UVec2,
    stored: &'a [u8],
    /// The length that they unpack to, if they are packed.
    length: Option<u64>,
    unpacked: OnceCell<Option<Vec<u8>>>,
}

impl Pixels<'_> {
    /// Unpacked when first drawn, by when the whole file is known to be within the limits.
    pub fn bytes(&self) -> Result<&[u8]> {
        let Some(length) = self.length else { return Ok(self.stored) };
        let unpack = || {
            let mut bytes = Vec::new();
            let read =
                flate2::bufread::ZlibDecoder::new(self.stored).take(length).read_to_end(&mut bytes).ok()?;
            (read as u64 == length).then_some(bytes)
        };
        self.unpacked.get_or_init(unpack).as_deref().ok_or_else(|| damaged("its pixels do not unpack"))
    }
}

impl<'a> Document<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        if bytes.get(4..6) != Some(&[0xe0, 0xa5]) {
            return Err(
                "it is not an Aseprite file; save it from Aseprite, or correct its extension".to_owned()
            );
        }
        let mut file = Bytes(bytes);
        let mut header = Bytes(file.take(128)?);
        let (frames, size) = (header.skip(6)?.word()?, header.size()?);
        let (bits, flags, speed) = (header.word()?, header.dword()?, header.word()?);
        if frames == 0 || size.min_element() == 0 || !matches!(bits, 8 | 16 | 32) {
            return Err(damaged("its header makes no sense"));
        }
        let clear_index = header.skip(8)?.byte()?;
        let pixel_ratio = reduce_ratio(header.skip(5)?.array()?);
        let scaled_size = size * pixel_ratio;
        let pixels = scaled_size.as_u64vec2().element_product().saturating_mul(frames.into());
        if scaled_size.max_element() > MAX_IMAGE_SIDE || pixels > MAX_IMAGE_PIXELS {
            let most = format!("{MAX_IMAGE_SIDE} pixels a side and {MAX_IMAGE_PIXELS} in all");
            return Err(format!(
                "it has {frames} frames of {} × {}, and the most is {most}; split it",
                scaled_size.x, scaled_size.y
            ));
        }
        let mut document = Self {
            size,
            depth: usize::from(bits / 8),
            pixel_ratio,
            clear_index,
            layers: Vec::new(),
            frames: Vec::new(),
            tilesets: HashMap::new(),
            tag_ranges: Vec::new(),
            slices: Vec::new(),
            flags,
            palette: Rc::new([[0; 4]; 256]),
            has_new_palette: false,
            groups: Vec::new(),
            layer_counts: HashMap::new(),
            unpacked: 0,
        };
        for number in 1..=frames {
            let frame = file.block().and_then(|frame| document.frame(frame, speed));
            document.frames.push(frame.map_err(|problem| format!("frame {number}: {problem}"))?);
        }
        Ok(document)
    }

    fn frame(&mut self, mut frame: Bytes<'a>, speed: u16) -> Result<FrameData<'a>> {
        if frame.word()? != 0xf1fa {
            return Err(damaged("a frame does not start as one"));
        }
        let (few, milliseconds, many) = (frame.word()?, frame.word()?, frame.skip(2)?.dword()?);
        let (mut cels, mut previous) = (HashMap::new(), 0);
        for _ in 0..if many == 0 { few.into() } else { many } {
            let mut chunk = frame.block()?;
            let kind = chunk.word()?;
            match kind {
                0x0004 | 0x0011 if !self.has_new_palette => self.old_palette(chunk, kind == 0x0011)?,
                0x2004 => self.layer(chunk)?,
                0x2005 => cels.extend(self.cel(chunk)?),
                0x2018 => self.tags(chunk)?,
                0x2019 => self.new_palette(chunk)?,
                // User data describes the chunk before it.
                0x2020 if previous == 0x2022 && chunk.dword()? & 1 != 0 => {
                    let text = chunk.text()?;
                    self.slices.last_mut().into_iter().for_each(|slice| slice.data.clone_from(&text));
                }
                0x2022 => self.slices.push(slice(chunk)?),
                0x2023 => self.tileset(chunk)?,
                _ => {}
            }
            previous = kind;
        }
        let milliseconds = if milliseconds == 0 { speed } else { milliseconds };
        Ok(FrameData { milliseconds, palette: self.palette.clone(), cels })
    }

    fn layer(&mut self, mut chunk: Bytes) -> Result<()> {
        const VISIBLE: u16 = 1;
        const BACKGROUND: u16 = 8;
        const REFERENCE: u16 = 64;
        let (flags, kind, level) = (chunk.word()?, chunk.word()?, chunk.word()?);
        let (mode, opacity) = (chunk.skip(4)?.word()?, chunk.byte()?);
        chunk.skip(3)?.text()?;
        self.groups.truncate(level.into());
        if self.groups.len() > MAX_DEPTH {
            return Err(format!("its groups are nested more than {MAX_DEPTH} deep; flatten some"));
        }
        let (parent, background) = (self.groups.last().copied(), flags & BACKGROUND != 0);
        if kind == 1 {
            self.groups.push(self.layers.len());
        }
        let group = parent.filter(|_| self.flags & 2 != 0);
        let layer_count = self.layer_counts.entry(group).or_default();
        *layer_count += 1;
        self.layers.push(Layer {
            visible: flags & (VISIBLE | REFERENCE) == VISIBLE
                && parent.is_none_or(|at| self.layers[at].visible),
            background,
            group,
            stack_index: *layer_count - 1,
            mode: if background { 0 } else { mode },
            opacity: if self.flags & 1 == 0 || background { 255 } else { opacity },
            tileset: if kind == 2 { chunk.dword()? } else { 0 },
        });
        Ok(())
    }

    /// The cel with its layer, unless that is hidden.
    fn cel(&mut self, mut chunk: Bytes<'a>) -> Result<Option<(usize, Lifted<'a>)>> {
        let (layer, corner) = (usize::from(chunk.word()?), IVec2::new(chunk.short()?, chunk.short()?));
        let (opacity, kind, lift) = (chunk.byte()?, chunk.word()?, chunk.short()?);
        chunk.skip(5)?;
        if !self.layers.get(layer).ok_or_else(|| damaged("a cel has no layer"))?.visible {
            return Ok(None);
        }
        if kind == 1 {
            let linked = self.frames.get(usize::from(chunk.word()?)).and_then(|frame| frame.cels.get(&layer));
            return Ok(Some((layer, (linked.ok_or_else(|| damaged("a link has no cel"))?.0.clone(), lift))));
        }
        let size = chunk.size()?;
        let count = size.as_u64vec2().element_product();
        let length = count * self.depth as u64;
        let (pixels, masks) = match kind {
            0 => {
                let stored = chunk.take(usize::try_from(length).unwrap_or(usize::MAX))?;
                (Pixels { size, stored, length: None, unpacked: OnceCell::new() }, None)
            }
            2 => (self.packed(size, chunk.0, length)?, None),
            3 if chunk.word()? == 32 => {
                let masks = [chunk.dword()?, chunk.dword()?, chunk.dword()?, chunk.dword()?];
                (self.packed(size, chunk.skip(10)?.0, count * 4)?, Some(masks))
            }
            _ => {
                return Err(
                    "a cel is of a kind that kagee does not know; export a sheet with JSON".to_owned()
                );
            }
        };
        Ok(Some((layer, (Rc::new(Cel { corner, opacity, pixels, masks }), lift))))
    }

    fn tileset(&mut self, mut chunk: Bytes<'a>) -> Result<()> {
        let (id, flags, count, size) = (chunk.dword()?, chunk.dword()?, chunk.dword()?, chunk.size()?);
        chunk.skip(16)?.text()?;
        if flags & 2 != 0 && size.min_element() > 0 {
            chunk.skip(if flags & 1 == 0 { 4 } else { 12 })?;
            let length =
                (size.as_u64vec2().element_product() * self.depth as u64).saturating_mul(count.into());
            let pixels = self.packed(size, chunk.0, length)?;
            self.tilesets.insert(id, pixels);
        }
        Ok(())
    }

    fn packed(&mut self, size: UVec2, stored: &'a [u8], length: u64) -> Result<Pixels<'a>> {
        self.unpacked = self.unpacked.saturating_add(length);
        if self.unpacked > MAX_UNPACKED {
            return Err(format!("its cels unpack to more than {} GiB; split it", MAX_UNPACKED >> 30));
        }
        Ok(Pixels { size, stored, length: Some(length), unpacked: OnceCell::new() })
    }

    fn tags(&mut self, mut chunk: Bytes) -> Result<()> {
        let count = chunk.word()?;
        chunk.skip(8)?;
        for _ in 0..count {
            let (first, last, direction) = (chunk.word()?.into(), chunk.word()?.into(), chunk.byte()?);
            let (is_reversed, is_ping_pong) = (direction & 1 != 0, direction & 2 != 0);
            self.tag_ranges.push(TagRange {
                name: chunk.skip(12)?.text()?,
                first,
                last,
                is_reversed,
                is_ping_pong,
            });
        }
        Ok(())
    }

    /// An RGBA sprite's palette may be longer than an index can reach.
    fn new_palette(&mut self, mut chunk: Bytes) -> Result<()> {
        self.has_new_palette = true;
        let (first, last) = (chunk.skip(4)?.dword()?, chunk.dword()?);
        chunk.skip(8)?;
        for index in first..=last.min(255) {
            let named = chunk.word()? & 1 != 0;
            Rc::make_mut(&mut self.palette)[index as usize] = chunk.array()?;
            if named {
                chunk.text()?;
            }
        }
        Ok(())
    }

    fn old_palette(&mut self, mut chunk: Bytes, six_bit: bool) -> Result<()> {
        let mut index = 0;
        for _ in 0..chunk.word()? {
            index += usize::from(chunk.byte()?);
            // A count of 0 stands for 256.
            for _ in 0..=chunk.byte()?.wrapping_sub(1) {
                let [r, g, b] =
                    chunk.array()?.map(|value| if six_bit { value << 2 | value >> 4 } else { value });
                Rc::make_mut(&mut self.palette)[index % 256] = [r, g, b, 255];
                index += 1;
            }
        }
        Ok(())
    }
}

/// A pixel's width and height in lowest terms. A zero in either means that it is square.
fn reduce_ratio([width, height]: [u8; 2]) -> UVec2 {
    let divisor = (1..=width.min(height))
        .rfind(|&divisor| width.is_multiple_of(divisor) && height.is_multiple_of(divisor));
    divisor.map_or(UVec2::ONE, |divisor| UVec2::new(width.into(), height.into()) / u32::from(divisor))
}

fn slice(mut chunk: Bytes) -> Result<Slice> {
    let (count, flags, name) = (chunk.dword()?, chunk.dword()?, chunk.skip(4)?.text()?);
    let key = |_| {
        let (frame, corner, size) = (chunk.dword()? as usize, chunk.point()?, chunk.point()?.as_uvec2());
        let centre = if flags & 1 == 0 { None } else { Some((chunk.point()?, chunk.point()?.as_uvec2())) };
        let pivot = if flags & 2 == 0 { None } else { Some(chunk.point()?) };
        Ok(SliceKey { frame, corner, size, centre, pivot })
    };
    Ok(Slice { name, data: String::new(), keys: (0..count).map(key).collect::<Result<_>>()? })
}
