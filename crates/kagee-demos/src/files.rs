//! The one folder that all demos share: each file's name, and the function that makes it.

use crate::cast::motion::RIG;
use crate::kit::glb::{rigged, still};
use crate::kit::hex;
use crate::scenery::{
    boats, cave, gallery, garden, harbour, houses, landmarks, lights, props, snow, terrain, trees,
};
use crate::{cast, forest, pictures};
use kagee_assets::{Error, Source};
use std::sync::Arc;

type Make = fn() -> Vec<u8>;

static VILLAGE_BAKE: &[u8] = include_bytes!("../scenes/village.kageebake");

const FILES: &[(&str, Make)] = &[
    ("village.toml", || village(include_str!("../scenes/village.toml"), |line| !line.starts_with("lamp ="))),
    ("dusk.toml", || village(include_str!("../scenes/dusk.toml"), |_| true)),
    ("village.kageebake", || VILLAGE_BAKE.into()),
    ("dusk.kageebake", || VILLAGE_BAKE.into()),
    ("shadows.toml", || include_bytes!("../scenes/shadows.toml").into()),
    ("forest.toml", || include_bytes!("../scenes/forest.toml").into()),
    ("portrait.toml", || include_bytes!("../scenes/portrait.toml").into()),
    ("cave.toml", || include_bytes!("../scenes/cave.toml").into()),
    // Characters.
    ("heroine.glb", || rigged(cast::heroine(), &RIG)),
    ("heroine-close-up.glb", || rigged(cast::portrait::heroine(), &cast::portrait::RIG)),
    ("fisherman.glb", || rigged(cast::fisherman(), &RIG)),
    ("merchant.glb", || rigged(cast::merchant(), &RIG)),
    ("boy.glb", || rigged(cast::boy(), &RIG)),
    ("fox.glb", cast::fox::fox),
    ("gull.glb", cast::gull::gull),
    // Land and sea.
    ("ground.glb", || still(terrain::ground())),
    ("rocks.glb", || still(terrain::rocks())),
    ("grass.glb", || still(terrain::grasses())),
    ("sea.glb", || still(terrain::sea())),
    ("floe.glb", || still(snow::floe(1))),
    ("broken-floe.glb", || still(snow::broken_floe())),
    ("pine.glb", || still(trees::pine(5, 1))),
    ("young-pine.glb", || still(trees::pine(4, 2))),
    ("rowan.glb", || still(trees::rowan())),
    ("shrub.glb", || still(trees::shrub())),
    // Buildings.
    ("inn.glb", || still(houses::inn())),
    ("cottage.glb", || still(houses::cottage())),
    ("longhouse.glb", || still(houses::longhouse())),
    ("townhouse.glb", || still(houses::townhouse())),
    ("lighthouse.glb", || still(landmarks::lighthouse())),
    ("gate.glb", || still(landmarks::gate())),
    ("steps.glb", || still(landmarks::steps(7, 1.9))),
    // The harbour.
    ("quay.glb", || still(harbour::quay())),
    ("long-pier.glb", || still(harbour::pier(4))),
    ("short-pier.glb", || still(harbour::pier(2))),
    ("fishing-boat.glb", || still(boats::fishing_boat())),
    ("red-boat.glb", || still(boats::rowing_boat(hex(0xd2432f)))),
    ("yellow-boat.glb", || still(boats::rowing_boat(hex(0xe9b144)))),
    // Props.
    ("lamp-post.glb", || still(lights::lamp_post())),
    ("hand-lantern.glb", || still(lights::hand_lantern())),
    ("stone-lantern.glb", || still(lights::stone_lantern())),
    ("festoon.glb", || still(props::festoon_poles())),
    ("barrel.glb", || still(props::barrel())),
    ("crate.glb", || still(props::wooden_crate())),
    ("fence.glb", || still(props::fence())),
    ("well.glb", || still(props::well())),
    ("stall.glb", || still(props::stall())),
    ("fish-rack.glb", || still(props::fish_rack())),
    ("snowman.glb", || still(snow::snowman())),
    // The shadow garden.
    ("plinth.glb", || still(garden::plinth())),
    ("wall.glb", || still(garden::wall())),
    ("bridge.glb", || still(garden::bridge())),
    ("maple.glb", || still(garden::maple())),
    ("parasol.glb", || still(garden::parasol())),
    ("mast.glb", || still(garden::mast())),
    // The portraits' wall.
    ("gallery.glb", || still(gallery::gallery())),
    // The cave.
    ("low-floor.glb", || still(cave::low_floor())),
    ("ramp.glb", || still(cave::ramp())),
    ("high-floor.glb", || still(cave::high_floor())),
    ("cave-walls.glb", || still(cave::walls())),
    ("cave-rim.glb", || still(cave::rim())),
    ("stalagmites.glb", || still(cave::stalagmites())),
    ("light-shaft.glb", || still(cave::light_shaft())),
    ("blue-crystals.glb", || still(cave::crystals(hex(0x1c62d8), hex(0x48e4f4), 1))),
    ("pink-crystals.glb", || still(cave::crystals(hex(0x6a2cc0), hex(0xff7ad0), 2))),
    // The forest.
    ("forest.tmx", forest::map::tmx),
    ("forest-floor.png", forest::map::floor),
    ("forest-houses.png", forest::map::houses),
    ("forest-trees.png", forest::map::trees),
    ("forest-props.png", forest::map::props),
    ("heroine.png", forest::cast::heroine),
    ("slime.png", forest::cast::slime),
    ("toadstool.png", forest::cast::toadstool),
    ("butterfly.png", forest::cast::butterfly),
    ("oval-shadow.png", forest::cast::shadow),
    // Pictures.
    ("clouds.png", pictures::clouds),
    ("soft-ramp.png", pictures::soft_ramp),
    ("leaves.png", pictures::leaves),
    ("standing-shadow.png", pictures::standing_shadow),
    ("walking-shadow.png", pictures::walking_shadow),
    ("lattice-light.png", pictures::lattice_light),
];

/// A scene of the village: its own camera and light, then the `wanted` lines of the layout that all of them share.
fn village(light: &str, wanted: fn(&&str) -> bool) -> Vec<u8> {
    let layout = include_str!("../scenes/village-layout.toml").split_inclusive('\n').filter(wanted);
    [light].into_iter().chain(layout).collect::<String>().into()
}

/// The path of every file that a demo's source holds.
pub fn paths() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|file| file.0)
}

/// Makes each file when it is read.
pub struct Files;

impl Source for Files {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, Error> {
        let (_, make) = FILES.iter().find(|file| file.0 == path).ok_or_else(|| Error::missing(path))?;
        Ok(make().into())
    }
}
