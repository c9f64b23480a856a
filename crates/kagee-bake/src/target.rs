//! Decides whether a part can be given an image, and how it would lie in it.
//!
//! Nothing is unwrapped here. A part has usable UVs from its artist, or is seen whole from above, or
//! keeps its light in its vertices.

use crate::input::Piece;
use crate::paint::Spot;
use crate::raster::cover;
use crate::world::Placed;
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use kagee_data::BakedMapping;
use std::collections::HashMap;

/// How a part lies flat. Coordinates are second UVs, or the baker's x and z.
#[derive(Clone)]
pub(crate) struct Layout {
    pub mapping: BakedMapping,
    /// The triangles that light is gathered on.
    pub triangles: Vec<[u32; 3]>,
    pub min: Vec2,
    pub max: Vec2,
    /// Metres of surface for each unit of the coordinates.
    pub metres: f32,
    /// The fewest texels to a unit that keep islands from bleeding into each other.
    pub least_density: f32,
    /// Whether it has cliffs, down which an image would only smear the sun's shadow.
    pub cliffs: bool,
}

impl Layout {
    /// A triangle's corners in the layout's coordinates.
    pub fn corners(&self, part: &Placed, triangle: [u32; 3]) -> [Vec2; 3] {
        match self.mapping {
            BakedMapping::SecondUvs => triangle.map(|vertex| part.piece().mesh.uvs[1][vertex as usize]),
            BakedMapping::TopDown => part.corners(triangle).map(Vec3Swizzles::xz),
        }
    }

    /// How far outside its triangles light is gathered, in texels. Bilinear filtering reads √2. Ground
    /// is often laid in tiles, which match exactly if the sky's filter also has its 3.
    pub fn margin(&self) -> f32 {
        if self.mapping == BakedMapping::TopDown { 4.5 } else { 1.5 }
    }

    fn new(part: &Placed, mapping: BakedMapping, triangles: Vec<[u32; 3]>) -> Self {
        let (min, max) = (Vec2::MAX, Vec2::MIN);
        let layout = Self { mapping, triangles, min, max, metres: 1.0, least_density: 0.0, cliffs: false };
        let corners = layout.triangles.iter().flat_map(|&triangle| layout.corners(part, triangle));
        let (min, max) = corners.fold((min, max), |(min, max), at| (min.min(at), max.max(at)));
        Self { min, max, ..layout }
    }

    /// Lays it on a grid with `density` texels to a unit. Of the texels within `margin` of a triangle,
    /// gives the share that stand for two places more than `apart` metres from each other.
    fn clashes(&self, part: &Placed, density: f32, margin: f32, apart: f32) -> f32 {
        let size = ((self.max - self.min) * density).ceil().as_uvec2() + UVec2::splat(2);
        let mut texels = vec![None; size.element_product() as usize];
        for &corners in &self.triangles {
            // The odd shift keeps texel centres off the edges of regular grids.
            let flat =
                self.corners(part, corners).map(|at| (at - self.min) * density + Vec2::new(0.87, 0.71));
            cover(flat, size, margin, |index, weights, _| {
                let here = Vec3::from(Spot { corners, weights }.blend(&part.positions).unwrap_or_default());
                let (first, clashes) = texels[index].get_or_insert((here, false));
                *clashes |= first.distance(here) > apart;
            });
        }
        let (used, clashing) =
            (texels.iter().flatten().count(), texels.iter().flatten().filter(|texel| texel.1));
        clashing.count() as f32 / used.max(1) as f32
    }
}

/// Finds layouts, checking the second UVs of each piece once.
#[derive(Default)]
pub(crate) struct Layouts(HashMap<*const Piece, Option<f32>>);

impl Layouts {
    pub fn of(&mut self, part: &Placed) -> Option<Layout> {
        self.second_uvs(part).or_else(|| top_down(part))
    }

    fn second_uvs(&mut self, part: &Placed) -> Option<Layout> {
        let piece = part.piece();
        let uvs = &piece.mesh.uvs[1];
        let in_range = |uv: &Vec2| (uv - 0.5).abs().cmple(Vec2::splat(0.501)).all();
        if uvs.is_empty() || !piece.triangles().as_flattened().iter().all(|&i| in_range(&uvs[i as usize])) {
            return None;
        }
        let mut layout = Layout::new(part, BakedMapping::SecondUvs, piece.triangles().to_vec());
        let (mut flat_area, mut area, mut collapsed) = (0.0, 0.0, 0.0);
        for &triangle in &layout.triangles {
            let [a, b, c] = layout.corners(part, triangle);
            let flat = (b - a).perp_dot(c - a).abs() / 2.0;
            flat_area += flat;
            *(if flat > 1e-10 { &mut area } else { &mut collapsed }) += part.area(triangle).length();
        }
        if area == 0.0 || collapsed > 0.02 * area || flat_area > 1.02 {
            return None;
        }
        layout.metres = (area / flat_area).sqrt();
        layout.least_density = (*self.0.entry(piece).or_insert_with(|| least_density(part, &layout)))?;
        Some(layout)
    }
}

/// The resolution that the artist left gutters for, or none if islands overlap.
fn least_density(part: &Placed, layout: &Layout) -> Option<f32> {
    if layout.clashes(part, 256.0, -1e-3, layout.metres / 256.0) > 0.005 {
        return None;
    }
    let keeps_apart =
        |&density: &f32| layout.clashes(part, density, 1.0, 3.0 * layout.metres / density) < 0.002;
    // Islands that touch bleed at any size, and a moderate one keeps that to a thin line.
    Some([16.0, 32.0, 64.0, 128.0, 256.0, 512.0].into_iter().find(keeps_apart).unwrap_or(256.0))
}

/// Ground may be hilly and have cliffs. Anything else must be a floor, a deck or a gentle roof.
fn top_down(part: &Placed) -> Option<Layout> {
    let ground = part.piece().duties.ground;
    let least_rise = if ground { 0.3 } else { 0.7 };
    let (mut triangles, mut upward, mut steep) = (Vec::new(), 0.0, 0.0);
    for &triangle in part.piece().triangles() {
        let area = part.area(triangle);
        let size = area.length();
        if area.y > least_rise * size {
            triangles.push(triangle);
            upward += size;
        } else if area.y > -least_rise * size {
            steep += size;
        }
    }
    let cliffs = steep > 0.12 * upward;
    let fit = if ground { upward > steep } else { upward >= 1.0 && !cliffs };
    if !fit {
        return None;
    }
    let layout = Layout { cliffs, ..Layout::new(part, BakedMapping::TopDown, triangles) };
    let span = (layout.max - layout.min).max_element();
    let density = (span * 10.0).clamp(16.0, 512.0) / span;
    (layout.clashes(part, density, -1e-3, 0.05 + 1e-5 * span) < 2e-4).then_some(layout)
}
