//! `EXT_meshopt_compression` and `KHR_meshopt_compression`, which compress whole buffer views.
//!
//! The library asserts on a stride or count that the extension forbids, so those are refused here.

use super::fault::{Fault, Result};
use super::json::Meshopt;
use bytemuck::{cast_slice, cast_slice_mut, pod_collect_to_vec};

pub(super) fn decode(view: &Meshopt, bytes: &[u8]) -> Result<Vec<u8>> {
    let (count, stride) = (view.count.0, view.byte_stride.0);
    let failed = |_| Fault::damaged("its meshopt data does not decode");
    // The library allocates before it looks. An index takes a third of a byte or more, and vertices a thousandth.
    let least = if view.mode == "ATTRIBUTES" { count.saturating_mul(stride) / 1024 } else { count / 3 };
    if bytes.len() < least {
        return Err(Fault::cut_off(format!(
            "{} bytes of meshopt data cannot hold {count} elements",
            bytes.len()
        )));
    }
    let indices = match (view.mode.as_str(), stride) {
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => meshopt::decode_index_buffer::<u32>(bytes, count),
        ("INDICES", 2 | 4) => meshopt::decode_index_sequence::<u32>(bytes, count),
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => {
            let mut words = ROW_DECODERS[stride / 4 - 1](bytes, count).map_err(failed)?;
            unfilter(view.filter.as_deref().unwrap_or("NONE"), stride, &mut words)?;
            return Ok(cast_slice(&words).to_vec());
        }
        (mode, _) => {
            return Err(Fault::damaged(format!(
                "meshopt has no {mode} with {count} elements of {stride} bytes"
            )));
        }
    };
    let indices = indices.map_err(failed)?;
    Ok(match stride {
        2 => indices.iter().flat_map(|&index| (index as u16).to_le_bytes()).collect(),
        _ => pod_collect_to_vec(&indices),
    })
}

fn unfilter(filter: &str, stride: usize, words: &mut [u32]) -> Result<()> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(words)),
        _ => return Err(Fault::damaged(format!("meshopt has no {filter} filter for {stride} bytes"))),
    }
    Ok(())
}

/// The library's safe interface takes the stride from a type, so there is one for every stride.
#[derive(Clone)]
#[repr(transparent)]
struct Row<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Row<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

type RowDecoder = fn(&[u8], usize) -> meshopt::Result<Vec<u32>>;

fn decode_rows<const WORDS: usize>(bytes: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
    let rows = meshopt::decode_vertex_buffer::<Row<WORDS>>(bytes, count)?;
    Ok(rows.into_iter().map(|row| row.0).collect::<Vec<_>>().into_flattened())
}

macro_rules! row_decoders {
    ($($words:literal)*) => { [$(decode_rows::<$words>),*] };
}

const ROW_DECODERS: [RowDecoder; 64] = row_decoders!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);
