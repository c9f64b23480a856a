//! Half-timbered cottages, seen from the front and above.

use super::canvas::{Canvas, lot};
use super::palette::*;

const WINDOW: &str = "
    .ddddddddddd.
    .dnnnndnnnnd.
    .dbBbbdbBbbd.
    .dBbbbdBbbbd.
    .ddddddddddd.
    .dbbbBdbbbBd.
    .dbbBbdbbBbd.
    .drgwgdgrgwd.
    gGgrGgwGgGrgg
    LgLLLLgLLLLgL
    ooooooooooood
    .ddddddddddd.";

const DOOR: &str = "
    ....SSsSSs....
    ..SSsddddsSs..
    .SsddnnnnddSs.
    .Sdnnoodoonds.
    SsdoLodLoodods
    SSdoLdyydododS
    ssdoLdyydodods
    SSdoLoddoodods
    SsnnnnnLoododS
    SSdoLodLoodods
    SsdoLodLoododS
    SSdoLodLoodods
    ssdoLodLooyods
    SSdoLodLoodods
    SsdoLodLoododS
    SSnnnnnLoodods
    ssdoLodLoodods
    SSdooodooododS
    WWWWWWWWWWWWWS
    SSSSSSSSSSSSSs";

const LOFT: &str = "..dddd.. .dnnnnd. dnyddynd dyyddyyd dddddddd dyyddyyd .dyddyd. ..dddd..";

fn fitting(rows: &str) -> Canvas {
    let key = [
        (b'n', EARTH[0]),
        (b'd', EARTH[1]),
        (b'o', EARTH[2]),
        (b'L', EARTH[3]),
        (b'b', WATER[1]),
        (b'B', WATER[4]),
        (b'g', LEAF[2]),
        (b'G', LEAF[4]),
        (b'r', FIRE[3]),
        (b'y', FIRE[5]),
        (b'w', WHITE),
        (b's', STONE[2]),
        (b'S', STONE[3]),
        (b'W', STONE[4]),
    ];
    Canvas::typed(rows, &key)
}

/// Courses of rounded tiles or stones, `size` apart, in tones round `level`.
fn courses(ramp: &[Ink; 6], level: i32, [width, height]: [i32; 2], x: i32, y: i32) -> Ink {
    let (row, down) = (y / height, y % height);
    let (column, across) = ((x + row * width / 2) / width, (x + row * width / 2) % width);
    let odd = lot(column, row, 3);
    let level = level + i32::from(odd > 88) - i32::from(odd < 10);
    let gap = down == height - 1 || across == width - 1;
    let corner = down == height - 2 && (across == 0 || across == width - 2);
    let gleam = down == height - 2 && across < width / 2 && odd > 35;
    tone(ramp, level + if gap || corner { -1 } else { i32::from(gleam) })
}

/// Plaster between timbers, on a stone footing.
fn wall(house: &mut Canvas, [left, top, width, height]: [i32; 4]) {
    house.paint([left, top, width, height], |x, y| match (x.min(width - 1 - x), height - 1 - y) {
        (_, 0..6) => courses(&STONE, 3, [7, 3], x, y - height + 6),
        (0..3, _) => EARTH[1 + usize::from(x == 0 || x == width - 3)],
        (_, 6) => EARTH[1],
        (_, 7) => EARTH[2],
        _ if x == 3 || lot(x / 3, y, 4) < 5 => EARTH[4],
        _ => EARTH[5],
    });
}

/// A house `width` across, under a hipped roof of `tiles`, whose gabled porch is centred `porch` from its left.
pub fn cottage(width: i32, porch: i32, tiles: &[Ink; 6]) -> Canvas {
    let mut house = Canvas::new(width, 86);
    wall(&mut house, [5, 50, width - 10, 31]);
    for x in (12..width - 20).step_by(22).filter(|x| (x + 6 - porch).abs() > 22) {
        house.paste(&fitting(WINDOW), x, 60);
    }
    house.shade([0, 53, width, 4]);
    house.paint([0, 10, width, 44], |x, y| {
        let inset = x.min(width - 1 - x) - (43 - y) * (43 - y) / 260 - (43 - y) / 8;
        match (inset, y) {
            (..0, _) => CLEAR,
            (_, 0..4) => tone(tiles, [5, 4, 3, 1][y as usize] - i32::from(x % 6 == 0)),
            (_, 42..) => EARTH[(44 - y) as usize],
            (0..2, _) => tone(tiles, if x < width / 2 { 4 } else { 2 } - i32::from(y % 5 == 1)),
            _ => courses(tiles, 3 - i32::from(x / 6 * 6 + y / 5 * 7 > width + 16), [6, 5], x, y + 3),
        }
    });
    let chimney = if porch < width / 2 { width - 32 } else { 20 };
    house.shade([chimney + 3, 14, 12, 10]);
    house.paint([chimney, 5, 11, 16], |x, y| courses(&STONE, 3 - x / 8, [5, 4], x, y));
    house.paste(
        &fitting(".WWWWWWWWWWW. WWnnnnnnnnnWS WWnnnnnnnnnWS WWWWWWWWWWWWS SSSSSSSSSSSss"),
        chimney - 1,
        0,
    );

    house.shade([porch + 16, 57, 5, 24]);
    wall(&mut house, [porch - 16, 58, 32, 27]);
    house.stand(&fitting(DOOR), porch, 86);
    let eave = |x: i32| 39 + (2 * x - 41).abs() / 2;
    (21..42).for_each(|x| house.shade([porch - 18 + x, eave(x) - 16, 1, (70 - eave(x)).min(16)]));
    house.paint([porch - 21, 0, 42, 66], |x, y| match (y - eave(x), x < 21) {
        (-17..0, _) if (20..22).contains(&x) => tone(tiles, 25 - x),
        (-17, _) => tiles[1],
        (-16..0, lit) => {
            courses(tiles, if lit { 4 } else { 2 }, [6, 4], y - eave(x) + 17, (2 * x - 41).abs() / 2)
        }
        (0, lit) => EARTH[if lit { 4 } else { 3 }],
        (1, _) => EARTH[2],
        (2, _) => EARTH[0],
        _ if !(5..37).contains(&x) || y < eave(x) => CLEAR,
        _ if (60..62).contains(&y) => EARTH[(62 - y) as usize],
        (3..6, _) => EARTH[3],
        _ if y < 60 => EARTH[5],
        _ => CLEAR,
    });
    house.shade([porch - 16, 62, 32, 2]);
    house.stand(&fitting(LOFT), porch, 58);
    house.outlined(EARTH[0])
}
