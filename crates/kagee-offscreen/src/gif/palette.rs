//! Reduces a picture to 255 colours.
//!
//! The group of colours with the most error is split in two until there are enough groups. Toon pictures
//! are mostly flat tones, so a tone that outweighs the rest of its group is kept exactly, and nothing is
//! dithered: dither would speckle them and defeat GIF's compression.

use kagee::glam::DVec3;
use std::collections::HashMap;

type Rgb = [u8; 3];

pub struct Palette {
    pub colors: Vec<Rgb>,
    /// One for each pixel.
    pub indices: Vec<u8>,
}

/// Colours, each with its number of pixels.
struct Group<'a> {
    members: &'a mut [(Rgb, u32)],
    mean: DVec3,
    /// The sum of squared distances from the mean, in each channel.
    error: DVec3,
}

fn vector(color: Rgb) -> DVec3 {
    color.map(f64::from).into()
}

impl<'a> Group<'a> {
    fn new(members: &'a mut [(Rgb, u32)]) -> Self {
        let weighted = || members.iter().map(|&(color, count)| (vector(color), f64::from(count)));
        let total: f64 = weighted().map(|member| member.1).sum();
        let mean = weighted().map(|(color, count)| color * count).sum::<DVec3>() / total;
        let error = weighted().map(|(color, count)| (color - mean) * (color - mean) * count).sum();
        Self { members, mean, error }
    }

    fn split(self) -> [Self; 2] {
        let channel = self.error.max_position();
        self.members.sort_unstable_by_key(|member| (member.0[channel], member.0));
        let below = self.members.partition_point(|member| f64::from(member.0[channel]) <= self.mean[channel]);
        let (low, high) = self.members.split_at_mut(below.clamp(1, self.members.len() - 1));
        [low, high].map(Self::new)
    }

    fn color(&self) -> Rgb {
        let total: u32 = self.members.iter().map(|member| member.1).sum();
        let flat = self.members.iter().find(|member| member.1 * 2 > total);
        flat.map_or_else(|| self.mean.round().to_array().map(|channel| channel as u8), |member| member.0)
    }
}

impl Palette {
    /// The index of the pixels that have no colour.
    pub const CLEAR: u8 = 0;

    pub fn new(pixels: &[Option<Rgb>]) -> Self {
        let runs = || pixels.chunk_by(PartialEq::eq);
        let mut counts = HashMap::<Rgb, u32>::new();
        for run in runs() {
            if let Some(color) = run[0] {
                *counts.entry(color).or_default() += run.len() as u32;
            }
        }
        let mut members: Vec<_> = counts.into_iter().collect();
        // A hash map's order differs from run to run.
        members.sort_unstable();

        let mut groups = Vec::from_iter((!members.is_empty()).then(|| Group::new(&mut members)));
        while groups.len() < 255 {
            let divisible = groups.iter().enumerate().filter(|(_, group)| group.members.len() > 1);
            let worst = divisible.max_by(|a, b| a.1.error.element_sum().total_cmp(&b.1.error.element_sum()));
            let Some((worst, _)) = worst else { break };
            let halves = groups.swap_remove(worst).split();
            groups.extend(halves);
        }
        let colors: Vec<_> = std::iter::once([0; 3]).chain(groups.iter().map(Group::color)).collect();

        let nearest = |color: Rgb| {
            let distance =
                |other: Rgb| (0..3).map(|i| u32::from(color[i].abs_diff(other[i])).pow(2)).sum::<u32>();
            (1..colors.len()).min_by_key(|&index| distance(colors[index])).unwrap_or_default() as u8
        };
        let index_of: HashMap<_, _> = members.iter().map(|member| (member.0, nearest(member.0))).collect();
        let mut indices = Vec::with_capacity(pixels.len());
        for run in runs() {
            indices
                .extend(std::iter::repeat_n(run[0].map_or(Self::CLEAR, |color| index_of[&color]), run.len()));
        }
        Self { colors, indices }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reduced(pixels: &[Option<Rgb>]) -> Vec<Option<Rgb>> {
        let Palette { colors, indices } = Palette::new(pixels);
        indices.iter().map(|&index| (index != Palette::CLEAR).then(|| colors[usize::from(index)])).collect()
    }

    #[test]
    fn few_colours_are_kept_exactly() {
        let pixels: Vec<_> = (0..255).map(|i| Some([i, 255 - i, i / 2])).chain([None]).collect();
        assert_eq!(reduced(&pixels), pixels);
        assert_eq!(reduced(&[None]), [None]);
    }

    #[test]
    fn a_flat_tone_survives_among_many_colours_which_stay_close() {
        let gradient = (0..=255).flat_map(|x| (0..=255).map(move |y| Some([x, y, 153])));
        let pixels: Vec<_> = std::iter::repeat_n(Some([51, 102, 153]), 5000).chain(gradient).collect();
        let reduced = reduced(&pixels);
        assert_eq!(reduced[0], pixels[0]);
        for (before, after) in pixels.iter().flatten().zip(reduced.iter().flatten()) {
            assert!(vector(*before).distance(vector(*after)) < 20.0, "{before:?} became {after:?}");
        }
    }
}
