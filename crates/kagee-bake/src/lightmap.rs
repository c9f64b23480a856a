//! Bakes one chart.
//!
//! Nothing is random. Each texel of a 4 × 4 tile takes its own few rays from one fixed set, and for the
//! sky a filter gathers the whole set again from the neighbours, which leaves no noise. For the sun the
//! few rays only find the edges of shadows; there every texel traces the same full set.

use crate::baker::Baker;
use crate::chart::Chart;
use crate::paint::Spot;
use crate::raster::cover;
use crate::sun::Sun;
use crate::world::{Placed, Point};
use crate::{sky, sun};
use glam::{IVec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

const TILE: usize = 16;
const SKY_RAYS: usize = 4;
const SCOUT_RAYS: usize = 2;
const EDGE_RAYS: usize = 64;
/// Roughly the rays for a texel in each of the two passes, for the progress report.
const PASS_WORK: u64 = 6;

/// What [`bake`] reports in all.
pub(crate) fn work(chart: &Chart) -> u64 {
    u64::from(chart.grid.size.element_product()) * 2 * PASS_WORK
}

/// What a texel's own few rays found.
#[derive(Clone, Copy)]
struct Scouted {
    position: Vec3,
    normal: Vec3,
    loss: Vec3,
    coverage: f32,
    buried: bool,
}

/// The chart's texels, row by row.
pub(crate) fn bake(baker: &Baker, chart: &Chart) -> Vec<[u8; 3]> {
    let texels = Texels::new(baker, chart);
    let directions = sky::directions(TILE * SKY_RAYS);
    let (scouts, edge) = (sun::offsets(TILE * SCOUT_RAYS), sun::offsets(EDGE_RAYS));
    let scouted = texels.map(|at| {
        let (spot, point) = texels.point(at)?;
        let turn = texels.turn(at);
        Some(Scouted {
            position: point.position.into(),
            normal: point.normal.into(),
            loss: baker.sky.loss(point, directions[turn..].iter().step_by(TILE).copied()).into(),
            coverage: texels.coverage(spot, point, &[scouts[turn], scouts[turn + TILE]]),
            buried: baker.sky.is_buried(point),
        })
    });
    let mut light = texels.map(|at| {
        let own = scouted[texels.index(at)?].as_ref()?;
        let (loss, on_edge) = texels.gather(&scouted, at, own);
        let traced = on_edge.then(|| texels.point(at)).flatten();
        Some(loss.extend(traced.map_or(own.coverage, |(spot, point)| texels.coverage(spot, point, &edge))))
    });
    texels.fill(&mut light, scouted.iter().map(|texel| texel.is_some_and(|texel| !texel.buried)).collect());
    let bytes = |(index, light): (usize, Option<Vec4>)| match light {
        Some(light) if !texels.is_cut_edge(texels.at(index)) => {
            baker.tone.bytes(light.w, Vec3A::from_vec4(light))
        }
        _ => [255; 3],
    };
    light.into_par_iter().enumerate().map(bytes).collect()
}

/// A chart's texels, and the surface under each.
struct Texels<'a> {
    baker: &'a Baker<'a>,
    chart: &'a Chart,
    part: &'a Placed,
    size: IVec2,
    sun: Sun,
    /// For each texel, how far outside the nearest triangle it is, that triangle and its corners' weights.
    nearest: Vec<(f32, u32, Vec3)>,
}

impl<'a> Texels<'a> {
    fn new(baker: &'a Baker, chart: &'a Chart) -> Self {
        let (part, grid) = (&baker.world.parts[chart.part], chart.grid);
        let mut nearest = vec![(f32::INFINITY, u32::MAX, Vec3::ZERO); grid.size.element_product() as usize];
        for (triangle, &corners) in (0..).zip(&chart.layout.triangles) {
            let flat = chart.layout.corners(part, corners).map(|at| at * grid.density - grid.corner);
            // Texels just outside continue the triangle's plane, so both sides of a seam see the same light.
            cover(flat, grid.size, chart.layout.margin(), |index, weights, outside| {
                if outside < nearest[index].0 {
                    nearest[index] = (outside, triangle, weights);
                }
            });
        }
        // An edge narrower than this would show the texels as steps.
        let sun = Sun { blur: baker.sun.blur.max(1.2 * grid.texel), ..baker.sun };
        Self { baker, chart, part, size: grid.size.as_ivec2(), sun, nearest }
    }

    fn index(&self, at: IVec2) -> Option<usize> {
        (at.x >= 0 && at.y >= 0 && at.x < self.size.x && at.y < self.size.y)
            .then(|| (at.y * self.size.x + at.x) as usize)
    }

    fn at(&self, index: usize) -> IVec2 {
        IVec2::new(index as i32 % self.size.x, index as i32 / self.size.x)
    }

    /// Which rays of the tile's set are this texel's. The order is an ordered dither's, so that
    /// neighbours differ.
    fn turn(&self, at: IVec2) -> usize {
        const ORDER: [usize; TILE] = [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5];
        let at = at.wrapping_add(self.chart.grid.corner.as_ivec2()) & 3;
        ORDER[(at.y * 4 + at.x) as usize]
    }

    fn point(&self, at: IVec2) -> Option<(Spot, Point)> {
        let (_, triangle, weights) = self.nearest[self.index(at)?];
        let spot = Spot { corners: *self.chart.layout.triangles.get(triangle as usize)?, weights };
        Some((spot, self.part.point(spot)?))
    }

    /// One pass over every texel, a row to a task.
    fn map<T: Clone + Send>(&self, texel: impl Fn(IVec2) -> Option<T> + Sync) -> Vec<Option<T>> {
        let mut all = vec![None; self.nearest.len()];
        all.par_chunks_mut(self.size.x as usize).enumerate().for_each(|(y, row)| {
            (0..).zip(row.iter_mut()).for_each(|(x, out)| *out = texel(IVec2::new(x, y as i32)));
            self.baker.progress.add(row.len() as u64 * PASS_WORK);
        });
        all
    }

    fn coverage(&self, spot: Spot, point: Point, offsets: &[Vec3A]) -> f32 {
        if self.chart.grid.live_sun {
            return 0.0;
        }
        // The back of a caster is in its own shade, unless the sunny side shares its texels.
        let duties = self.part.piece().duties;
        let behind = duties.casts && !duties.double_sided && point.normal.dot(self.sun.toward) <= 0.0;
        let own = if behind { self.part.alpha(spot) } else { 0.0 };
        if own >= 1.0 { own } else { own.max(self.sun.coverage(self.baker.world, point, offsets)) }
    }

    /// The sky's loss from the whole set of rays, and whether the sun's rays disagreed nearby.
    ///
    /// A tent 7 texels wide weighs each of the tile's 16 places equally. Where it is cut short by a wall or
    /// an island's edge it would not, so each place is averaged by itself first.
    fn gather(&self, scouted: &[Option<Scouted>], at: IVec2, own: &Scouted) -> (Vec3, bool) {
        let mut places = [Vec4::ZERO; TILE];
        let mut on_edge = false;
        // Further than the tent reaches on the steepest slope is another island.
        let apart = (12.0 * self.chart.grid.texel).powi(2);
        for y in (at.y - 3).max(0)..(at.y + 4).min(self.size.y) {
            for x in (at.x - 3).max(0)..(at.x + 4).min(self.size.x) {
                let Some(other) = &scouted[(y * self.size.x + x) as usize] else { continue };
                if other.buried == own.buried
                    && other.normal.dot(own.normal) > 0.7
                    && other.position.distance_squared(own.position) < apart
                {
                    let step = (IVec2::new(x, y) - at).abs();
                    on_edge |= step.max_element() < 3 && other.coverage != own.coverage;
                    let weight = (4 - step).element_product() as f32;
                    places[((y & 3) * 4 + (x & 3)) as usize] += other.loss.extend(1.0) * weight;
                }
            }
        }
        let sum: Vec4 = places.iter().filter(|place| place.w > 0.0).map(|place| place / place.w).sum();
        (sum.truncate() / sum.w.max(1.0), on_edge)
    }

    /// Spreads light from `sound` texels into the buried and empty ones next to them, which filtering
    /// reads too. Deeper ones keep their own, as a room with one-sided walls also counts as buried.
    fn fill(&self, light: &mut [Option<Vec4>], mut sound: Vec<bool>) {
        for _ in 0..2 {
            let mean_around = |index: usize| {
                let at = self.at(index);
                let around = (0..9).filter_map(|i| self.index(at + IVec2::new(i % 3, i / 3) - 1));
                let values = around.filter(|&other| sound[other]).filter_map(|other| light[other]);
                let (sum, count) =
                    values.fold((Vec4::ZERO, 0.0), |(sum, count), value| (sum + value, count + 1.0));
                (count > 0.0).then(|| (index, sum / count))
            };
            let filled: Vec<_> = (0..light.len())
                .into_par_iter()
                .filter(|&index| !sound[index])
                .filter_map(mean_around)
                .collect();
            for (index, value) in filled {
                (light[index], sound[index]) = (Some(value), true);
            }
        }
    }

    fn is_cut_edge(&self, at: IVec2) -> bool {
        self.chart.cropped && (at.min_element() == 0 || (self.size - at).min_element() == 1)
    }
}
