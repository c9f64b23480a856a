//! Lists the lights that may reach each cell of the ground plane.
//!
//! The grid wraps, so its cells stay small on a map of any size: a distant light that shares a cell only fails the
//! distance test. A cell is one texel: six 16-bit light numbers, counted from 1, and the offset of an overflow texel.

use super::TexelTable;
use crate::Error;
use crate::gpu::{DataTexture, Texel};
use glam::{I64Vec2, Vec2};

/// Each light is listed with this margin, in cells, so that a small move needs no rebuild.
const MARGIN_CELLS: f32 = 0.2;
/// Cells grow until the lists have at most this many entries for each light.
const MAX_ENTRIES_PER_LIGHT: f32 = 100.0;

/// A light's range in the ground plane.
#[derive(Clone, Copy)]
pub(super) struct Disc {
    pub centre: Vec2,
    pub radius: f32,
}

#[derive(Default)]
pub(super) struct LightGrid {
    /// The discs that the grid was last built from.
    discs: Vec<Disc>,
    /// In metres.
    cell_size: f32,
    /// The number of cells along each side: a power of two.
    size: u32,
    texels: Vec<Texel>,
    table: TexelTable,
    address: Option<u32>,
}

impl LightGrid {
    /// Rebuilds the grid if any disc has left its margin, and returns the grid's address.
    pub fn update(
        &mut self,
        data: &mut DataTexture,
        discs: impl ExactSizeIterator<Item = Disc> + Clone,
    ) -> Result<u32, Error> {
        let is_within_margin = |(new, old): (Disc, &Disc)| {
            new.centre.distance(old.centre) + (new.radius - old.radius).abs() <= self.cell_size * MARGIN_CELLS
        };
        if discs.len() != self.discs.len() || !discs.clone().zip(&self.discs).all(is_within_margin) {
            self.discs.clear();
            self.discs.extend(discs);
            self.build_cells();
            self.address = None;
        }
        Ok(match self.address {
            Some(address) => address,
            None => *self.address.insert(self.table.upload(data, &self.texels)?),
        })
    }

    fn choose_resolution(&mut self) {
        let light_count = self.discs.len();
        self.size = (light_count * 16).isqrt().next_power_of_two().clamp(64, 256) as u32;
        // The geometric mean is insensitive to a few very large lights.
        let mean_radius =
            (self.discs.iter().map(|disc| disc.radius.ln()).sum::<f32>() / light_count as f32).exp();
        self.cell_size = mean_radius * 0.4;
        let count_cells =
            |disc: &Disc, cell_size: f32| (2.0 * disc.radius / cell_size + 2.0).min(self.size as f32).powi(2);
        let max_entries = MAX_ENTRIES_PER_LIGHT * light_count as f32 + 4.0 * self.size.pow(2) as f32;
        while self.discs.iter().map(|disc| count_cells(disc, self.cell_size)).sum::<f32>() > max_entries {
            self.cell_size *= 1.5;
        }
    }

    fn build_cells(&mut self) {
        self.choose_resolution();
        self.texels.clear();
        self.texels.resize(self.size.pow(2) as usize, [0; 4]);
        for light_index in 0..self.discs.len() {
            let disc = self.discs[light_index];
            let centre = disc.centre.as_dvec2() / f64::from(self.cell_size);
            let radius = f64::from(disc.radius / self.cell_size + MARGIN_CELLS);
            let [min, max] = [centre - radius, centre + radius].map(|corner| corner.floor().as_i64vec2());
            let extent = max.saturating_sub(min).min(I64Vec2::splat(i64::from(self.size) - 1));
            let wraps = 2.0 * radius + 1.0 >= f64::from(self.size);
            for cell in
                (0..=extent.y).flat_map(|y| (0..=extent.x).map(move |x| min.wrapping_add([x, y].into())))
            {
                let nearest_point = centre.max(cell.as_dvec2()).min(cell.as_dvec2() + 1.0);
                if wraps || nearest_point.distance(centre) < radius {
                    self.insert_light(self.get_cell_index(cell), light_index as u32 + 1);
                }
            }
        }
    }

    fn get_cell_index(&self, cell: I64Vec2) -> usize {
        let wrapped = cell & (i64::from(self.size) - 1);
        (wrapped.y * i64::from(self.size) + wrapped.x) as usize
    }

    fn insert_light(&mut self, cell_index: usize, light_number: u32) {
        let texels = &mut self.texels;
        let is_full = texels[cell_index][2] >> 16 != 0;
        if is_full {
            texels.push(texels[cell_index]);
            texels[cell_index] = [0, 0, 0, texels.len() as u32 - 1];
        }
        let [a, b, c, overflow_offset] = texels[cell_index];
        texels[cell_index] = [a << 16 | light_number, b << 16 | a >> 16, c << 16 | b >> 16, overflow_offset];
    }

    /// Iterates over the indices of the lights that may reach `point`.
    pub fn iter_lights_at(&self, point: Vec2) -> impl Iterator<Item = usize> {
        let cell_index =
            self.get_cell_index((point.as_dvec2() / f64::from(self.cell_size)).floor().as_i64vec2());
        let get_overflow = |texel: &&Texel| (texel[3] != 0).then(|| &self.texels[texel[3] as usize]);
        let words =
            std::iter::successors(Some(&self.texels[cell_index]), get_overflow).flat_map(|texel| &texel[..3]);
        words
            .flat_map(|word| [word & 0xffff, word >> 16])
            .filter_map(|number| (number as usize).checked_sub(1))
    }

    /// Returns `point` in cells, wrapped into the grid.
    pub fn get_wrapped_position(&self, point: Vec2) -> Vec2 {
        let cells = point.as_dvec2() / f64::from(self.cell_size);
        cells.map(|coordinate| coordinate.rem_euclid(self.size.into())).as_vec2()
    }

    pub fn cell_size(&self) -> f32 {
        self.cell_size
    }

    pub fn size(&self) -> u32 {
        self.size
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_grid(discs: Vec<Disc>) -> LightGrid {
        let mut grid = LightGrid { discs, ..LightGrid::default() };
        grid.build_cells();
        grid
    }

    #[test]
    fn every_light_that_reaches_a_point_is_listed_there_once() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut get_point = || Vec2::new(random.f32(), random.f32()) * 400.0 - 200.0;
        let create_disc =
            |index: usize| Disc { centre: get_point(), radius: [2.0, 9.0, 30.0, 3.0, 500.0][index % 5] };
        let grid = build_grid((0..300).map(create_disc).collect());
        for point in std::iter::repeat_with(get_point).take(300) {
            for (index, disc) in grid.discs.iter().enumerate() {
                let entry_count = grid.iter_lights_at(point).filter(|&listed| listed == index).count();
                assert!(entry_count == 1 || entry_count == 0 && disc.centre.distance(point) > disc.radius);
            }
        }
    }

    #[test]
    fn lists_stay_short_on_a_large_map_with_one_very_large_light() {
        let small_lights = (0..255).map(|index| Disc {
            centre: Vec2::new((index % 16) as f32, (index / 16) as f32) * 8.0,
            radius: 5.0,
        });
        let grid = build_grid(small_lights.chain([Disc { centre: Vec2::splat(9e3), radius: 1e4 }]).collect());
        assert!(grid.discs.iter().all(|disc| grid.iter_lights_at(disc.centre + 3.0).count() <= 5));
    }
}
