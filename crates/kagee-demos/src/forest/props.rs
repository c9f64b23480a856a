//! Small things: those that stand among the actors, and those that lie flat under them.

use super::canvas::{Canvas, lot, middle};
use super::palette::*;
use crate::kit::{sin, vec2};

/// Digits are tones of wood, `a` to `f` of stone, `g` to `k` of grass, and `p` to `t` of fire.
fn typed(rows: &str) -> Canvas {
    let ramps =
        [(b'0', &EARTH[..]), (b'a', &STONE), (b'g', &GRASS[1..]), (b'p', &FIRE[1..]), (b'w', &[WHITE])];
    Canvas::typed(
        rows,
        &ramps.iter().flat_map(|&(first, ramp)| (first..).zip(ramp.iter().copied())).collect::<Vec<_>>(),
    )
}

/// A mossy boulder.
pub fn boulder() -> Canvas {
    let rows = "
        ......jjjie.......
        ....jkkjiieeed....
        ...jkjjihefeedd...
        ..ejiiheeeeeeddc..
        .efehheeeeeeddcc..
        .effeeeeeeeddccc..
        .deeeffeeddcccccb.
        eddddddeddccbcccb.
        edddcdddddcbceedc.
        dddcddddcccbefedcb
        cdddddcdcccbdddccb
        cccdccccccbbcdccbb
        .bccccbbbbbbbccbb.
        ...bbbbbb....bbb..";
    typed(rows).outlined(NIGHT)
}

/// A sawn stump.
pub fn stump() -> Canvas {
    let rows = "
        ....444444....
        ..4455555544..
        ..4553333554..
        ..4535545354..
        ..3455333543..
        ..3244444421..
        ..3232221211..
        ..3232122111..
        .33132122i111.
        3321322ihh1111
        21..221....111";
    typed(rows).outlined(EARTH[0])
}

/// A hooped barrel.
pub fn barrel() -> Canvas {
    let rows = "
        ..344443..
        .41222213.
        4123323323
        3422222231
        d34444332b
        3deeddccb1
        3424323121
        3424323121
        d42432311b
        3deeddccb1
        .32322211.
        ..221111..";
    typed(rows).outlined(EARTH[0])
}

/// A signpost.
pub fn sign() -> Canvas {
    let rows = "
        .....43.......
        455554444444..
        4411411141443.
        44444444444433
        3411141144332.
        222222222222..
        .....11.......
        .....32.......
        .....32.......
        .....32.......
        ....i32h......";
    typed(rows).outlined(EARTH[0])
}

/// Two tiles' length of fence.
pub fn fence() -> Canvas {
    let mut fence = Canvas::new(32, 15);
    for top in [4, 9] {
        fence.paint([0, top, 32, 4], |_, y| EARTH[[0, 4, 2, 0][y as usize]]);
    }
    let post = typed("554 443 321 432 432 4b2 432 332 432 432 4b2 332 221").outlined(EARTH[0]);
    [8, 24].iter().for_each(|&x| fence.stand(&post, x, 15));
    fence
}

/// A shrine's stone lantern.
pub fn lantern() -> Canvas {
    let rows = "
        .....fd.....
        ....jeed....
        ..jjiheddc..
        fjiheeeddccd
        .dddddccccb.
        ...bbbbbb...
        ...etwtsc...
        ...ettssc...
        ..feeeeddc..
        ...cccbbb...
        ....edcc....
        ....edcc....
        ....eddc....
        ..feeedidc..
        ..dddchhgb..";
    typed(rows).outlined(NIGHT)
}

/// Bulrushes.
pub fn reeds() -> Canvas {
    typed(
        "....2....... ....1...2... ....1...1... .j..i...1... .i..h...i..j ..i.h.j.h..i ..h.h.i.h.h. \
         j.hgh.h.g.h. .h.gg.hgg.g. ..hgghg.gg.. ...ggggggg..",
    )
}

/// One of four frames of a camp fire.
pub fn fire(frame: i32) -> Canvas {
    let mut fire = Canvas::new(20, 24);
    let hearth = "
        ....ed.eed.ed.....
        .edcc0000000ccee..
        edc0032000230cddc.
        cc003321p123300ced
        .ee121ed0ed121eedc
        .ddceeddcddceedcb.
        ..cbddccbccbddcb..";
    fire.stand(&typed(hearth).outlined(NIGHT), 10, 24);
    fire.paint([0, 0, 20, 20], |x, y| {
        let (up, turn) = ((19 - y) as f32, frame as f32 * 90.0);
        let across = x as f32 - 9.5 + sin(up * 32.0 - turn) * up * 0.13;
        let body = vec2(across / (5.2 - up * 0.24), (up - 3.0) / if up < 3.0 { 4.0 } else { 13.0 });
        match ((body.length() + 0.1 * sin(across * 110.0 + turn)) * 10.0) as i32 {
            ..3 => WHITE,
            3..6 => FIRE[5],
            6..8 => FIRE[4],
            8..10 => FIRE[3],
            _ => CLEAR,
        }
    });
    fire.set([6, 13, 12, 7][frame as usize], [3, 5, 1, 6][frame as usize], FIRE[5]);
    fire
}

/// A plank bridge that runs left to right.
pub fn bridge() -> Canvas {
    let mut bridge = Canvas::new(54, 36);
    let arch = |x: i32| (x - 26) * (x - 27) / 190;
    bridge.paint([0, 0, 54, 36], |x, y| match y - arch(x) {
        2 | 22 => EARTH[4],
        3 | 23 => EARTH[2],
        4 | 21 | 24 | 1 | 31 => EARTH[0],
        8..=10 if x % 5 != 4 => EARTH[2],
        8..28 if x % 5 == 4 => EARTH[1],
        8..28 if x % 5 == 0 || lot(x, y / 4, 5) < 12 => EARTH[4 - usize::from(y > 25)],
        8..28 => EARTH[3 - usize::from(lot(x, y / 3, 6) < 9)],
        28..31 => EARTH[1 + usize::from(x % 5 != 4 && y - arch(x) == 28)],
        _ => CLEAR,
    });
    let post = typed("554 443 321 432 432 432 332 332 221").outlined(EARTH[0]);
    for x in [2, 18, 35, 51] {
        [10, 30].iter().for_each(|y| bridge.stand(&post, x, y + arch(x)));
    }
    bridge
}

/// A bed of cabbages and pumpkins.
pub fn garden() -> Canvas {
    let mut bed = Canvas::painted(66, 38, |x, y| {
        let outside =
            ((middle(x, y) - vec2(33.0, 19.0)).abs() - vec2(28.0, 14.0)).max(vec2(0.0, 0.0)).length();
        let furrow = [1, 2, 2, 3, 2, 2, 2, 2, 2, 2, 1, 1][((y + lot(x / 3, y / 12, 7) / 60) % 12) as usize];
        if outside + lot(x, y / 2, 8) as f32 / 60.0 > 5.0 { CLEAR } else { EARTH[furrow] }
    });
    let cabbage = typed("..jkki.. .jkjjki. ijkijihi hijjihih .hhiihh. ..gggg..").outlined(GRASS[0]);
    let pumpkin = typed("...hi... .stshsr. stsssrsr ssrssrrq rsrssrrq .qrqrqq.").outlined(FIRE[1]);
    for (row, column) in (0..3).flat_map(|row| (0..5).map(move |column| (row, column))) {
        if (row, column) != (2, 3) {
            bed.stand(if row == 1 { &pumpkin } else { &cabbage }, 9 + column * 12, 11 + row * 12);
        }
    }
    bed
}

/// A lily pad, which may be in flower.
pub fn lily(flower: bool) -> Canvas {
    let mut pad = typed("......... ......... ..jjji... .jjii..i. jiiiiiiih .hiiiihh. ..ggggg..");
    if flower {
        let key = [(b'w', BLOSSOM[5]), (b'p', BLOSSOM[3]), (b'y', FIRE[5])];
        pad.paste(&Canvas::typed("..w.. wpwpw .wyw. .ppp.", &key), 1, 0);
    }
    pad
}

/// A flower with petals of one colour.
pub fn flower(petals: Ink) -> Canvas {
    Canvas::typed(".o. oyo go. .gg", &[(b'o', petals), (b'y', FIRE[4]), (b'g', GRASS[2])])
}

/// Two toadstools.
pub fn toadstools() -> Canvas {
    typed(".rwr.... rrrrq... qwqqp.rw ..5..rqq .g4g..5. ......gg")
}

/// A pebble.
pub fn pebble() -> Canvas {
    typed(".55. 5443 .332")
}
