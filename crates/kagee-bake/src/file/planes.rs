//! Rewrites colours, without loss, as bytes that deflate well.
//!
//! Baked light lies near one line, from white through the shadow colour, so green all but tells red and
//! blue. A table holds the usual red and blue for each green, and their planes hold only the difference
//! from it, which is mostly zero. On a village this is a third smaller than differences between neighbours.

/// The bytes that `count` colours take.
pub(super) fn length(count: usize) -> usize {
    count.saturating_mul(3).saturating_add(2 * 256)
}

/// Appends the green plane, then red's table and plane, then blue's. Channels past the third are dropped.
pub(super) fn write<const N: usize>(out: &mut Vec<u8>, colors: &[[u8; N]]) {
    out.extend(colors.iter().map(|color| color[1]));
    for channel in [0, 2] {
        let mut counts = vec![[0_u32; 256]; 256];
        colors.iter().for_each(|color| counts[usize::from(color[1])][usize::from(color[channel])] += 1);
        let usual =
            |counts: &[u32; 256]| (0..=255).max_by_key(|&level| counts[usize::from(level)]).unwrap_or(0);
        let table: Vec<u8> = counts.iter().map(usual).collect();
        out.extend(&table);
        out.extend(colors.iter().map(|color| color[channel].wrapping_sub(table[usize::from(color[1])])));
    }
}

/// The reverse of [`write`], from as many bytes as [`length`] says. Channels past the third are 255.
pub(super) fn read<const N: usize>(bytes: &[u8], count: usize) -> Vec<[u8; N]> {
    let (greens, rest) = bytes.split_at(count);
    let (reds, blues) = rest.split_at(256 + count);
    let [(red_table, reds), (blue_table, blues)] = [reds, blues].map(|bytes| bytes.split_at(256));
    let color = |((&green, red), blue): ((&u8, &u8), &u8)| {
        let (mut color, row) = ([255; N], usize::from(green));
        color[..3].copy_from_slice(&[
            red.wrapping_add(red_table[row]),
            green,
            blue.wrapping_add(blue_table[row]),
        ]);
        color
    };
    greens.iter().zip(reds).zip(blues).map(color).collect()
}
