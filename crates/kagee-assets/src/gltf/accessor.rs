//! The one decoder of accessors.
//!
//! Plain, interleaved, sparse, quantised and compressed data all become [`Elements`]: rows of typed
//! bytes, a stride apart. Everything else reads those, and never learns how they were stored.

use super::document::Document;
use super::fault::{Fault, Result};
use super::json::{Accessor, SparseData};
use super::list::Whole;
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(Whole(code): Whole) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(Fault::damaged(format!("{code} is not a component type"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// How one element is stored.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub component: Component,
    /// Its number of components.
    pub width: usize,
    /// Whether integers stand for fractions of their largest value.
    pub normalized: bool,
}

impl Format {
    pub fn of(accessor: &Accessor) -> Result<Self> {
        let component = Component::from_code(accessor.component_type)?;
        Ok(Self { component, width: accessor.r#type as usize, normalized: accessor.normalized })
    }

    pub fn size(self) -> usize {
        self.component.size() * self.width
    }
}

/// Rows of numbers, all known to lie within `bytes`.
pub(super) struct Elements<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    pub count: usize,
    pub format: Format,
}

impl<'a> Elements<'a> {
    /// An accessor's elements.
    pub fn of(document: &'a Document, index: Whole) -> Result<Self> {
        document.root.accessors.with(index, |accessor| {
            let format = Format::of(accessor)?;
            let stored = accessor.buffer_view.map(|view| {
                let Whole(stride) = document.root.buffer_views.get(view)?.byte_stride;
                let bytes = document.view(view)?.get(accessor.byte_offset.0..).unwrap_or_default();
                Self::new(bytes.into(), stride, accessor.count.0, format)
            });
            match stored.transpose()? {
                Some(stored) if accessor.sparse.is_none() => Ok(stored),
                stored => {
                    super::cost::charge_accessor(document, index, accessor)?;
                    let bytes =
                        document.expanded.get(index, || expand(document, accessor, format, stored))?;
                    Self::new(bytes.into(), 0, accessor.count.0, format)
                }
            }
        })
    }

    /// A `stride` of 0 means that they are packed.
    pub fn new(bytes: Cow<'a, [u8]>, stride: usize, count: usize, format: Format) -> Result<Self> {
        let (size, stride) = (format.size(), if stride == 0 { format.size() } else { stride });
        if stride < size {
            return Err(Fault::damaged(format!("its elements take {size} bytes but are {stride} apart")));
        }
        let needed = count.checked_sub(1).map_or(0, |gaps| gaps as u64 * stride as u64 + size as u64);
        if needed > bytes.len() as u64 {
            let problem = format!("its {count} elements need {needed} bytes, but there are {}", bytes.len());
            return Err(Fault::damaged(problem));
        }
        Ok(Self { bytes, stride, count, format })
    }

    /// Each element, or each `chosen` one, as `N` floats.
    pub fn floats<const N: usize, T>(
        &self,
        chosen: Option<&[u32]>,
        make: impl Fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        if self.format.width != N {
            return Err(Fault::damaged(format!("its elements have {} numbers, not {N}", self.format.width)));
        }
        // One loop for each type, so that the type is not asked again for every number.
        macro_rules! read {
            ($type:ty, $number:ident => $float:expr) => {
                self.rows(chosen, |row| {
                    let numbers = row.as_chunks().0;
                    make(std::array::from_fn(|i| {
                        let $number = <$type>::from_le_bytes(numbers[i]);
                        $float
                    }))
                })
            };
            ($type:ty) => {
                if self.format.normalized {
                    read!($type, number => (number as f32 / <$type>::MAX as f32).max(-1.0))
                } else {
                    read!($type, number => number as f32)
                }
            };
        }
        Ok(match self.format.component {
            Component::I8 => read!(i8),
            Component::U8 => read!(u8),
            Component::I16 => read!(i16),
            Component::U16 => read!(u16),
            Component::U32 => read!(u32),
            Component::F32 => read!(f32, number => number),
        })
    }

    /// Each element as an index.
    pub fn indices(&self) -> Result<Vec<u32>> {
        Ok(match (self.format.component, self.format.width) {
            (Component::U8, 1) => self.rows(None, |row| row[0].into()),
            (Component::U16, 1) => self.rows(None, |row| u16::from_le_bytes(row.as_chunks().0[0]).into()),
            (Component::U32, 1) => self.rows(None, |row| u32::from_le_bytes(row.as_chunks().0[0])),
            _ => return Err(Fault::damaged("indices must be single unsigned integers")),
        })
    }

    fn row(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.stride..][..self.format.size()]
    }

    fn rows<T>(&self, chosen: Option<&[u32]>, read: impl Fn(&[u8]) -> T) -> Vec<T> {
        match chosen {
            Some(chosen) => chosen.iter().map(|&index| read(self.row(index as usize))).collect(),
            None => (0..self.count).map(|index| read(self.row(index))).collect(),
        }
    }
}

/// Lays an accessor's sparse values over its `stored` ones, or over zeros.
fn expand(
    document: &Document,
    accessor: &Accessor,
    format: Format,
    stored: Option<Elements>,
) -> Result<Vec<u8>> {
    let (count, size) = (accessor.count.0, format.size());
    let mut bytes = vec![0; count * size];
    if let Some(stored) = stored {
        bytes.chunks_mut(size).enumerate().for_each(|(index, row)| row.copy_from_slice(stored.row(index)));
    }
    let Some(sparse) = &accessor.sparse else { return Ok(bytes) };
    let read = |data: &SparseData, format| {
        let bytes = document.view(data.buffer_view)?.get(data.byte_offset.0..).unwrap_or_default();
        Elements::new(bytes.into(), 0, sparse.count.0, format)
    };
    let component = Component::from_code(sparse.indices.component_type)?;
    let places = read(&sparse.indices, Format { component, width: 1, normalized: false })?.indices()?;
    let values = read(&sparse.values, format)?;
    for (index, place) in places.into_iter().enumerate() {
        let outside = || Fault::damaged(format!("it replaces element {place} but has only {count}"));
        bytes.chunks_mut(size).nth(place as usize).ok_or_else(outside)?.copy_from_slice(values.row(index));
    }
    Ok(bytes)
}
