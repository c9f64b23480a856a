//! Keeps a view's particles within its limit by lowering the density of the largest layers.

/// About a million particles.
pub(super) const MAX_CHUNKS: usize = 1 << 15;

/// Returns the most chunks that one layer may have for the total of `chunk_counts` to be within [`MAX_CHUNKS`], or
/// `None` if it already is. The result is at least 1, so no layer disappears.
pub(super) fn find_chunk_limit(chunk_counts: impl Iterator<Item = usize> + Clone) -> Option<usize> {
    if chunk_counts.clone().sum::<usize>() <= MAX_CHUNKS {
        return None;
    }
    let mut sorted_counts: Vec<usize> = chunk_counts.collect();
    sorted_counts.sort_unstable();
    let mut remaining_chunks = MAX_CHUNKS;
    for (index, &count) in sorted_counts.iter().enumerate() {
        let equal_share = remaining_chunks / (sorted_counts.len() - index);
        if count > equal_share {
            return Some(equal_share.max(1));
        }
        remaining_chunks -= count;
    }
    None
}

/// Returns a stride for which `i × stride mod particle_count` visits each index once, and any prefix of that
/// sequence is evenly distributed. A particle's index sets its emission time, so a thinned layer keeps its timing.
pub(super) fn find_index_stride(particle_count: u32) -> u32 {
    let is_coprime = |&stride: &u32| {
        let mut pair = [particle_count, stride];
        while pair[1] != 0 {
            pair = [pair[1], pair[0] % pair[1]];
        }
        pair[0] == 1
    };
    let golden_stride = (f64::from(particle_count) / std::f64::consts::GOLDEN_RATIO) as u32;
    (golden_stride..particle_count).find(is_coprime).unwrap_or(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_largest_layers_are_limited() {
        assert_eq!(find_chunk_limit([MAX_CHUNKS - 5, 5].into_iter()), None);
        assert_eq!(find_chunk_limit([MAX_CHUNKS, 8, MAX_CHUNKS].into_iter()), Some(MAX_CHUNKS / 2 - 4));
        assert_eq!(find_chunk_limit(std::iter::repeat_n(2, 2 * MAX_CHUNKS)), Some(1));
    }

    #[test]
    fn a_prefix_of_strided_indices_is_distinct_and_covers_every_tenth_of_the_range() {
        for particle_count in [640, 1000, 30_030, 65_536, 100_000] {
            let stride = u64::from(find_index_stride(particle_count));
            let count = u64::from(particle_count);
            let indices: std::collections::BTreeSet<_> =
                (0..count / 4).map(|slot| slot * stride % count).collect();
            assert_eq!(indices.len() as u64, count / 4);
            for tenth in 0..10 {
                let actual = indices.range(tenth * count / 10..(tenth + 1) * count / 10).count() as f64;
                let expected = count as f64 / 40.0;
                assert!(
                    (actual / expected - 1.0).abs() < 0.2,
                    "{actual} of {particle_count} in tenth {tenth}"
                );
            }
        }
    }
}
