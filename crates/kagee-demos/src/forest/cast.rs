//! The forest's sprite sheets. A walker is a body that bobs over a pair of legs.

use super::canvas::{Canvas, middle};
use super::palette::*;
use crate::kit::vec2;

const FRONT: &str = "
    ...Rr....rR...
    ...rrmrrmrr...
    ....dhhhhd....
    ..dhhhhhhhhd..
    .dhHHhhhHHhhd.
    .hHHhHHHhHHwh.
    dhhhhhhhhhwywd
    dhhhdhhhdhhwhd
    dhhdShhdSSdhhd
    dhdSnsdssnSdhd
    dhSsnssssnsShd
    dhSsissssisShd
    .dhpssssssphd.
    .dd.SssssS.dd.
    ...wwwCCwww...
    ..RRrwyywrrr..
    .RRrrmwwmrrrm.
    .rrrmwwwCmrrm.
    .ssmbbyybbmsS.
    ..mmwwwwCCmm..
    ..mwwwwwwCCm..
    ...bbbbbbbb...";

const BACK: &str = "
    ...RRr..rRr...
    ...Rrrmmrrm...
    ....mmrrmm....
    ..dhhdHHdhhd..
    .dhHdHHhhdHhd.
    .hHHdHhhhdHhh.
    dhhhdhhhhdhhhd
    dhhhdhHhhdhhhd
    dhhhhdhhdhhhhd
    dhhhhdhhdhhhdd
    ddhhhdhhdhhhdd
    ddhdhhdhdhdhdd
    .ddddddhddddd.
    .dd.dddhdd.dd.
    ...wwwwdwCC...
    ..RRrmmmmrrr..
    .RRRrrrrrrrrm.
    .yyyyyyyyyyyy.
    .smRrrrrrrmmS.
    ..RRrmrrmrrm..
    .RRrrmrrmrrrm.
    .yyyyyyyyyyyy.";

const SIDE: &str = "
    ..RRr.........
    ..Rrrm........
    .hhmrdhhhd....
    hHhddhhhhhhd..
    hHddhHHhhHHhd.
    hhdhHHhHHHhHh.
    hhdhhhhhhhhhhd
    hddhhhhhhdhhdd
    hddhhhhdhSdhS.
    hd.dhhhdSsnss.
    hd.dhhhdssnss.
    .d.ddhhdssisss
    .d..ddhdspsss.
    .....dddSssS..
    ....wwwwwwC...
    ....RRrrrwy...
    ...RRrrrrrmw..
    ...yyyyyymww..
    ..Rrrmmssbby..
    ..Rrrmwwwwww..
    .Rrrmwwwwwww..
    .yyyybbbbbbb..";

/// Legs from the front and from the side: standing, then on each foot.
const LEGS: [[&str; 3]; 2] = [
    [
        "....dd..dd.... ....oo..oo.... ....OO..OO....",
        "....dd..oo.... ....oo..OO.... ....OO........",
        "....oo..dd.... ....OO..oo.... ........OO....",
    ],
    [
        "......ddd..... ......ooo..... ......OOOO....",
        "....dd...dd... ...oOO...ooo.. ...O.....OOO..",
        ".....dd.dd.... ...OOo...ooo.. ...OO....OOO..",
    ],
];

const TOADSTOOL: &str = "
    .....RRRRrr.....
    ...RRwwRRrrrr...
    ..RRwwwRrrrwwr..
    .RRRRwRrrrrwwrm.
    .wRRRrrrrrrrrrm.
    wwrrrrrwwrrrrmmm
    rrrrrrrwwrrrmmCm
    .mmrrrrrrmmmmmm.
    ...mmmmmmmmmm...
    ....SSSSSSSS....
    ....sndssdnS....
    ...ssnssssnsS...
    ...spssnnsspS...
    ....SssssSSS....";

fn typed(rows: &str) -> Canvas {
    let key = [
        (b'n', NIGHT),
        (b'w', WHITE),
        (b'C', STONE[4]),
        (b'd', VIOLET[0]),
        (b'h', VIOLET[1]),
        (b'H', VIOLET[2]),
        (b'S', SKIN[0]),
        (b's', SKIN[1]),
        (b'p', BLOSSOM[4]),
        (b'i', FIR[4]),
        (b'm', FIRE[1]),
        (b'r', FIRE[2]),
        (b'R', FIRE[3]),
        (b'y', FIRE[5]),
        (b'b', WATER[1]),
        (b'o', EARTH[2]),
        (b'O', EARTH[1]),
    ];
    Canvas::typed(rows, &key)
}

/// Four frames of a walk. The body dips as each foot lands.
fn walk(body: &str, legs: [&str; 3]) -> [Canvas; 4] {
    let body = typed(body);
    [0, 1, 0, 2].map(|step| {
        let mut figure = Canvas::new(body.width, body.height + 3);
        figure.stand(&typed(legs[step]), body.width / 2, figure.height);
        figure.paste(&body, 0, i32::from(step > 0));
        figure.outlined(NIGHT)
    })
}

/// The heroine in cells of 16 by 28: rows of four frames that walk down, up and right.
pub fn heroine() -> Vec<u8> {
    let rows = [walk(FRONT, LEGS[0]), walk(BACK, LEGS[0]), walk(SIDE, LEGS[1])];
    Canvas::sheet(rows.as_flattened(), 4, [16, 28]).png()
}

/// A walking toadstool, as four cells of 20 by 20.
pub fn toadstool() -> Vec<u8> {
    Canvas::sheet(&walk(TOADSTOOL, LEGS[0]), 4, [20, 20]).png()
}

/// A slime that squashes and hops, as six cells of 20 by 24.
pub fn slime() -> Vec<u8> {
    let poses = [(16, 12, 0), (18, 10, 0), (14, 14, 1), (14, 13, 6), (16, 12, 4), (18, 9, 0)];
    let frames = poses.map(|(width, height, hop)| {
        let mut slime = Canvas::painted(width, height + hop, |x, y| {
            let place = middle(x, y) / vec2(width as f32, height as f32) - vec2(0.5, 0.62);
            let way = place / vec2(0.52, if place.y < 0.0 { 0.65 } else { 0.45 });
            match (way.length(), way.distance(vec2(-0.22, -0.3))) {
                (1.0.., _) => CLEAR,
                (0.72.., _) if way.y > 0.55 && way.x.abs() < 0.55 => WATER[3],
                (_, ..0.48) => WATER[4],
                (_, ..0.92) => WATER[3],
                _ => WATER[2],
            }
        });
        slime.paste(&typed(".ww ww. w.."), width / 4, height / 6);
        slime.stand(&typed("n....n n....n ..nn.."), width / 2 + 1, height * 4 / 5);
        // Ears make a shape that can be told in silhouette.
        let ear = Canvas::typed("l... ll.. lml. lmml llll llll", &[(b'l', WATER[3]), (b'm', WATER[2])]);
        let mut eared = Canvas::new(width, slime.height + 2);
        eared.paste(&ear, width / 6, 0);
        eared.paste(&ear.flipped(), width - 4 - width / 6, 0);
        eared.paste(&slime, 0, 2);
        eared.outlined(WATER[0])
    });
    Canvas::sheet(&frames, 6, [20, 24]).png()
}

/// A butterfly, as two cells of 8 by 6.
pub fn butterfly() -> Vec<u8> {
    let wing = typed("ww.. wyw. .wwn .yyn");
    let mut open = Canvas::new(7, 4);
    open.paste(&wing, 0, 0);
    open.paste(&wing.flipped(), 3, 0);
    Canvas::sheet(&[open, typed("w.w w.w yny .n.")], 2, [8, 6]).png()
}

/// The oval shadow under an actor.
pub fn shadow() -> Vec<u8> {
    typed("...nnnnnnnn... .nnnnnnnnnnnn. nnnnnnnnnnnnnn nnnnnnnnnnnnnn .nnnnnnnnnnnn. ...nnnnnnnn...").png()
}
