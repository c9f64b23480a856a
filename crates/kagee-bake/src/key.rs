//! Tells whether a scene is still the one that was baked.
//!
//! Whole numbers (indices, flags, alpha bytes) are hashed. Floats cannot be: `sin` and `powf` differ in
//! their last bits between platforms, and a value that is rounded first can straddle the rounding step.
//! So floats are stored, and compared with a tolerance. Long lists of them are stored as one weighted
//! sum for each block, in which noise cancels or stays small but an edit does not.
//!
//! What is written here, and its order, is part of the file format.

use crate::input::{Member, Piece};
use crate::paint::{Map, Thumbnail};
use glam::Vec3;
use kagee_data::{Environment, Image};
use std::collections::{HashMap, HashSet};

/// Floats in one sum.
const BLOCK: usize = 128;
/// For a sum, as a share of the list's largest value: more than if every float were 4 ulps off, each in
/// the worst direction.
const BLOCK_TOLERANCE: f32 = 1e-4;
/// For a single float, as a share of the values that it was computed with: about 80 ulps.
const TOLERANCE: f32 = 1e-5;
/// JPEG decoders may disagree by this many levels.
const PIXEL_TOLERANCE: f32 = 2.5;

/// What a bake remembers of its scene.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Key {
    pub digest: [u8; 32],
    pub values: Vec<f32>,
}

/// The key of the scene at hand, with how far each value may be from a stored one.
#[derive(Default)]
pub(crate) struct Fingerprint {
    exact: Vec<u8>,
    values: Vec<f32>,
    tolerances: Vec<f32>,
}

impl Fingerprint {
    pub fn new(environment: &Environment, members: &[Member]) -> Self {
        let mut print = Self::default();
        let shadows = &environment.shadows;
        print.floats(&environment.sun.direction.normalize_or_zero().to_array(), TOLERANCE);
        print.floats(&shadows.color.rgb().to_array(), TOLERANCE);
        print.floats(&[shadows.blur, shadows.spread], TOLERANCE);
        let mut images = Images::default();
        let mut pieces = HashMap::new();
        for member in members {
            print.member(member);
            for piece in member.pieces.iter() {
                print
                    .append(pieces.entry(std::ptr::from_ref(piece)).or_insert_with(|| Self::of_piece(piece)));
                if let Some(map) = &piece.paint.texture {
                    images.record(&mut print, map, piece.paint.mask.is_some());
                }
            }
        }
        print
    }

    pub fn matches(&self, key: &Key) -> bool {
        blake3::hash(&self.exact) == key.digest
            && self.values.len() == key.values.len()
            && (self.values.iter().zip(&key.values).zip(&self.tolerances))
                .all(|((now, then), tolerance)| (now - then).abs() <= *tolerance)
    }

    pub fn into_key(self) -> Key {
        Key { digest: blake3::hash(&self.exact).into(), values: self.values }
    }

    fn member(&mut self, member: &Member) {
        self.integers([member.pieces.len()]);
        let matrix = member.world_from_model.matrix3.to_cols_array();
        self.floats(&matrix, TOLERANCE * largest(&matrix));
        let position = Vec3::from(member.world_from_model.translation).to_array();
        // A scattered copy near the origin is the difference of much larger numbers.
        self.floats(&position, 2e-4 + 1e-6 * largest(&position));
        let any = |has: fn(&Piece) -> bool| member.pieces.iter().any(has);
        if any(|piece| piece.duties.occludes) {
            self.floats(&member.tint.rgb().to_array(), TOLERANCE);
        }
        if any(|piece| piece.duties.blocks()) {
            self.floats(&[member.tint.alpha()], TOLERANCE);
        }
    }

    fn of_piece(piece: &Piece) -> Self {
        let mut print = Self::default();
        let Piece { duties, mesh, paint, .. } = piece;
        let flags = [duties.casts, duties.occludes, duties.receives, duties.ground, duties.double_sided];
        print.integers(flags.map(usize::from));
        print.integers([piece.node, piece.primitive, piece.triangles().len()]);
        print.exact.extend(piece.triangles().as_flattened().iter().flat_map(|index| index.to_le_bytes()));
        print.sums(bytemuck::cast_slice(&piece.positions), 1.0);
        // Normalising a short vector magnifies its noise.
        print.sums(bytemuck::cast_slice(&piece.normals), 100.0);
        print.sums(if duties.receives { bytemuck::cast_slice(&mesh.uvs[1]) } else { &[] }, 1.0);
        let colored = duties.occludes || paint.mask.is_some();
        print.sums(if colored { bytemuck::cast_slice(&mesh.colors) } else { &[] }, 10.0);
        print.floats(&paint.albedo.extend(paint.opacity).to_array(), TOLERANCE);
        print.integers([paint.mask.is_some(), paint.texture.is_some()].map(usize::from));
        if let Some(mask) = paint.mask {
            print.floats(&[mask.alpha, mask.cutoff.unwrap_or(-1.0)], TOLERANCE);
        }
        if let Some(map) = &paint.texture {
            let [u, v] = map.sampler.wrap;
            print.integers([u as usize, v as usize, paint.mask.map_or(0, |_| map.sampler.magnify as usize)]);
            let matrix = map.image_from_uv.to_cols_array();
            print.floats(&matrix, TOLERANCE * largest(&matrix));
            print.sums(bytemuck::cast_slice(&mesh.uvs[map.uv_set]), 1.0);
        }
        print.exact = blake3::hash(&print.exact).as_bytes().to_vec();
        print
    }

    fn append(&mut self, other: &Self) {
        self.exact.extend(&other.exact);
        self.values.extend(&other.values);
        self.tolerances.extend(&other.tolerances);
    }

    fn integers(&mut self, values: impl IntoIterator<Item = usize>) {
        self.exact.extend(values.into_iter().flat_map(|value| (value as u32).to_le_bytes()));
    }

    fn floats(&mut self, values: &[f32], tolerance: f32) {
        self.values.extend(values.iter().copied().map(finite));
        self.tolerances.resize(self.values.len(), finite(tolerance));
    }

    fn sums(&mut self, values: &[f32], slack: f32) {
        self.integers([values.len()]);
        let tolerance = BLOCK_TOLERANCE * slack * largest(values);
        for block in values.chunks(BLOCK) {
            let terms = block.iter().zip(&WEIGHTS).map(|(&value, weight)| f64::from(finite(value)) * weight);
            self.floats(&[terms.sum::<f64>() as f32], tolerance);
        }
    }
}

/// Records each image in full once, and by its number after that.
#[derive(Default)]
struct Images {
    numbers: HashMap<*const Image, usize>,
    alphas: HashSet<usize>,
    thumbnails: HashSet<usize>,
}

impl Images {
    fn record(&mut self, print: &mut Fingerprint, map: &Map, masked: bool) {
        let next = self.numbers.len();
        let number = *self.numbers.entry(std::sync::Arc::as_ptr(&map.image)).or_insert(next);
        print.integers([number]);
        if masked && self.alphas.insert(number) {
            let alphas: Vec<u8> = map.image.rgba().as_chunks::<4>().0.iter().map(|pixel| pixel[3]).collect();
            print.integers([map.image.width() as usize]);
            print.exact.extend(blake3::hash(&alphas).as_bytes());
        }
        if let Some(Thumbnail { size, srgb, .. }) = map.thumbnail.as_deref()
            && self.thumbnails.insert(number)
        {
            print.integers([size.x as usize]);
            let levels: Vec<f32> = srgb.as_flattened().iter().copied().map(f32::from).collect();
            print.floats(&levels, PIXEL_TOLERANCE);
        }
    }
}

/// Between 1 and 2 in size, of either sign and all different, so that swapping or shifting values
/// changes a sum.
const WEIGHTS: [f64; BLOCK] = {
    let (mut weights, mut state, mut i) = ([0.0; BLOCK], 1_u32, 0);
    while i < BLOCK {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let size = 1.0 + (state >> 8 & 0x7f_ffff) as f64 / 8_388_608.0;
        weights[i] = if state >> 31 == 0 { size } else { -size };
        i += 1;
    }
    weights
};

/// Exporters leave NaNs in unused UVs, and a NaN would not even match itself.
fn finite(value: f32) -> f32 {
    if value.is_finite() { value } else { 0.0 }
}

fn largest(values: &[f32]) -> f32 {
    values.iter().fold(0.0, |largest, &value| finite(value).abs().max(largest))
}
