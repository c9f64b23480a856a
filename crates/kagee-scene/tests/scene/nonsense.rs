//! Every number of a scene file is replaced, in turn, by each of some that make no sense.
//!
//! Either reading the scene, which is all that `kagee check` does, reports a problem on that line; or the
//! renderer takes it at any time, and still draws a bystander.

use crate::props::read;
use kagee::{Effect, Emitter, MToon, Material, Msaa, Object};
use kagee_test_support::SceneFixture;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

const NONSENSE: [&str; 9] = ["nan", "inf", "-inf", "1e30", "1e9", "-1e9", "1e-40", "0", "-1"];

/// The bystander is in the top left corner, just before the camera.
const CAMERA: &str = "camera = { position = [0, 0, 9], look_at = [0, 0, 0] }";
const SHADOWS: &str = "shadows.resolution = 128";
const BYSTANDERS: &str = "
[[object]]
shape = 'quad'
position = [-0.25, 0.25, 8]
scale = 0.2
material = { shading = 'unlit', color = '#336699' }
receives = 'none'
casts = 'none'
[[object]]
shape = 'plane'
name = 'floor'
role = 'ground'
position = [0, -1, 0]
scale = 6
[[object]]
shape = 'box'
name = 'walker'
role = 'actor'
path = { points = [[1, -0.5, -1], [-1, -0.5, -1]] }";

/// Settings of the whole picture, which may leave anything in it.
const PICTURES: &[&str] = &[
    "version = 1",
    "camera = { position = [0, 2, 9], look_at = [0, 0, 0], up = [0, 1, 0], fov = 30 }",
    "camera = { position = [0, 2, 9], look_at = [0, 0, 0], height = 5, pixels = [16, 16] }",
    "camera = { fov = 30 }",
    "camera = { height = 5, look_at = [0, 1, 0] }",
    "camera = { position = [0, 1, 9], follow = 'far' }\n[[object]]\nshape = 'box'\nname = 'far'
    path = { points = [[0, 0, 0], [0, 0, 4]], speed = 2 }",
    "camera.fov = 30\n[[object]]\nshape = 'box'\nposition = [1, 0, 0]\nscale = 2",
    "world = { sort_axis = [0, 1, -1], mirror_views = 8 }\n[[object]]\nsprite = 'image.png'",
    "atmosphere.fog = { start = 1, depth = 9, opacity = 0.5 }",
    "atmosphere.mist = { level = 0, thickness = 1, density = 0.1 }",
    "atmosphere.bloom = { strength = 1, spread = 0.5 }",
    "atmosphere.tilt_shift = { blur = 0.01, band = 0.3, focus = 9 }",
    "atmosphere.vignette = { strength = 0.5, radius = 0.4 }",
    "atmosphere.grade = { exposure = 0, contrast = 1, saturation = 1 }",
    "[effects.e]\nreach = 1\nfits = 18\ndefocus = 1\nunder_roofs = false\nvelocity = [0, -1, 0]\nsize = 0.1\nflutter = 0.1
    [[emitter]]\neffect = 'e'\nscale = 1",
    "[effects.e]\ncount = 9\namount = 1\ndelay = 0.1\nduration = 0.2\nlife = [1, 2]\nsize = [0.2, 0.3]\nvary = 0.5
    fade = [0.1, 0.3]\nsoftness = 0.1\nlumps = 0.1\nspin = 9\noffset = [0, 1, 0]\narea = 1\nspread = 1
    gravity = [0, -1, 0]\ndrag = 1\nlands = true\ncolor = '#fff'\nshade = '#888'\nblend = 'add'\nshading = 'unlit'
    [[emitter]]\neffect = 'e'\nposition = [1, 0, 0]\nrotation = [0, 9, 0]\nscale = 1\nstart = 0\nstop = 9
    layer = 1\nseed = 1",
    "[effects.e]\npreset = 'none'\nrepeat = true\nlife = 1\nsprite = 'image.png'\nfilter = 'linear'
    layers = [{ frames = [2, 2] }]\n[[emitter]]\neffect = 'e'\nattach.to = 'walker'",
    "[[lamp]]\nposition = [0, 1, 0]\nradius = 5\nintensity = 1\nsoftness = 0.5\nflicker = 0.5\nshadows = 0.5\nhalo = 1",
    "[[object]]\nshape = 'box'\nlamp = { position = [0, 1, 0] }\nscale = 0.5",
    "[[object]]\nshape = 'box'\nmaterial.outline.screen = 0.01",
    "[[object]]\nshape = 'box'\nmaterial.outline.pixels = 2",
];

/// Settings that must leave the bystander as it is.
const THINGS: &[&str] = &[
    "sun.direction = [1, -1, 0]",
    "shadows = { blur = 0.1, spread = 0.1, resolution = 128 }",
    "shadows = { resolution = 128, clouds = { size = 9, scroll = [1, 0], cover = 0.4, intensity = 0.7 } }",
    "[[object]]\nshape = 'box'\nposition = [1, 0, 0]\nrotation = [0, 9, 0]\nscale = [1, 1, 1]\nopacity = 0.5
    visible = true\ncolor = '#fff'\nflash = '#f008'\noccluder = true\nreflected = true\ncasts = 'low'\nreceives = 'both'",
    "[[object]]\nshape = 'sphere'\nscale = 1\nshadow_only = true",
    "[[object]]\nshape = 'sphere'\nscale = 1\nlightmap = 'image.png'\nlightmap_encoding = 'sqrt'",
    "[[object]]\nshape = 'box'\n[object.material]\nramp = [[0.5, '#fff'], [0.2, '#888']]\nramp_bias = 0.4
    outline.width = 0.02\nrim.width = 0.3\nhighlight.size = 0.1\nsparkle = { spacing = 0.4, size = 0.03 }\nglow = 1\nskin = true
    emission = '#400'\nemission_strength = 1\nemission_texture = 'image.png'\nalpha_cutoff = 0.5\norder = 1
    texture = { image = 'image.png', repeat = [1, 1], offset = [0, 0] }\nblend = 'cutout'\ndouble_sided = true
    depth_write = true",
    "[[object]]\nshape = 'box'\n[object.material]\nshading = 'mtoon'\n[object.material.mtoon]\nshift = 0
    shift_scale = 1\ntoony = 0.9\nnormal_scale = 1\nrim_power = 5\nrim_lift = 0\nrim_lighting = 1\nspin = 9
    outline_lighting = 0\nscroll = [1, 0]\nshade_color = '#888'\nmatcap_color = '#888'\nrim_color = '#888'
    shade_texture = 'image.png'\nshift_texture = 'image.png'\nnormal_texture = 'image.png'\nmatcap = 'image.png'
    rim_texture = 'image.png'\noutline_texture = 'image.png'\nmotion_texture = 'image.png'",
    "[[object]]\nshape = 'box'\nrole = 'actor'\nposition = [1, 0, -3]\nsilhouette.outline = 2
    reveal = { radius = 1, opacity = 0.2 }\n[[object]]\nshape = 'box'",
    "[[object]]\nshape = 'quad'\nmaterial = { shader = 'wave.wgsl', params = { reach = 0.1, subdivisions = 2, tint = [1, 1, 1] } }",
    "[[object]]\nshape = 'box'\npainted_shadow.frames = [256, 1]",
    "[[object]]\nshape = 'box'\n[object.painted_shadow]\nimage = 'image.png'\nsize = [1, 1]\noffset = [0, 0]
    intensity = 1\nframes = [2, 2]\nfollow_sun = true",
    "[[object]]\nshape = 'plane'\nposition = [0, -0.8, 0]\nscale = 3\n[object.mirror]\nstrength = 0.5
    resolution = 0.5\ndistortion = 0.1\nscroll = [1, 0]\nsize = 6\nblur = 0.1\nfresnel = 0.4\nfade = 9\nfoam = 0.3
    glints = 0.4\ncracks = 0.4",
    "[sway.s]\ncurve = [[0, 0], [1, 1], [2, 0]]\noffset = [0.3, 0, 0]\nphases = 8
    gusts = { strength = 1, spacing = 9, speed = 5 }\nbend = { radius = 1, distance = 0.4 }
    events = [{ at = 0.2, name = 'e', chance = 1, position = [0, 1, 0] }]\n[effects.e]\nlife = 1\ndelay = 0
    [[object]]\nshape = 'cone'\nsway = 's'\nsway_id = 1\nscale = 1",
    "[[object]]\nshape = 'plane'\nrole = 'ground'\nposition = [0, -0.5, 0]\nscale = 4
    dents = { depth = 0.1, recover = 9, roughness = 0.5 }\n[[object]]\nshape = 'box'\nrole = 'actor'\ndent_radius = 0.3
    path = { points = [[0, 0, 0], [1, 0, 0]], speed = 1, start = 0 }",
    "[[object]]\nshape = 'plane'\nrole = 'ground'\ndents = true\n[[object]]\nshape = 'box'\nrole = 'actor'\nscale = 1
    footprints = { stride = 0.4, size = [0.2, 0.3], gap = 0.2 }
    path = { points = [[0, 0.5, 0], [1, 0.5, 0]], speed = 1, stride = 0.5, footsteps = true }",
    "[[object]]\nmodel = 'figure.gltf'\nanimation = { clip = 'Nod', speed = 1, start = 0, fade = 0.1, weight = 1, layer = 0 }
    path = { points = [[0, 0, 0], [1, 0, 0]], footsteps = true }",
    "[[object]]\nmodel = 'figure.gltf'\nshow_through = { opacity = 1, distance = 0.1 }
    face = { light = [1, 0, -1], fringe = 0.02 }\nparts.Hair = { position = [0, 0, 0], rotation = [0, 0, 0], scale = 1 }",
    "[[object]]\nmodel = 'figure.gltf'\nexpressions.blink = [[0, 0], [1, 1]]\nblink = true\nvisemes = [[0, 'silent']]",
    "[[object]]\nmodel = 'art/doll.vrm'\nscale = 1\nsprings = true\nstance = 'relaxed'\ngaze = 'ahead'
    path = { points = [[0, 0, 0], [1, 0, 0]], speed = 1 }",
    "[[object]]\nsprite = 'image.png'\npixels_per_unit = 16\npivot = [0.5, 0]\nframe = 0\nlayer = 1\nlift = 0.1
    flip_x = true\nflip_y = true\nfilter = 'nearest'\nbillboard = 'camera'\npalette = [['#000', '#fff']]\nscale = 1",
    "[[object]]\nsprite = 'image.png'\nanimation = { clip = 'a', speed = 1 }\npath = { points = [[0, 0, 0], [1, 0, 0]], tags.left = 'b' }
    sheet = { size = [8, 8], area = [0, 0, 16, 16], spacing = 0, fps = 9, tags = { a = [0, 1], b = { frames = [1], fps = 2 } } }",
    "[[object]]\nmap = 'map.tmx'\nposition = [0, 1, 0]\nscale = 1\npixels_per_unit = 8\nlayer = 1",
    "[[object]]\nshape = 'cone'\n[object.scatter]\ncount = 3\narea = [2, 2]\nseed = 1\non = 'floor'\nheights = [-2, 2]
    avoid = 'walker'\nmargin = 0.1\nturn = [0, 90]\nscale = [0.5, 1]",
    "[[object]]\nshape = 'box'\nname = 'a'\nattach.to = 'walker'\nposition = [0, 1, 0]\nscale = 0.5
    [[object]]\nshape = 'box'\nattach.to = 'a'\nscale = 0.5",
];

/// Where the numbers are, outside quotes.
fn numbers(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut quoted) = (Vec::<Range<usize>>::new(), false);
    for (at, letter) in text.char_indices() {
        quoted ^= letter == '\'';
        match found.last_mut() {
            Some(last) if last.end == at && "0123456789.".contains(letter) => last.end += 1,
            _ if !quoted && "0123456789-".contains(letter) => found.push(at..at + 1),
            _ => {}
        }
    }
    found
}

/// What is amiss with the scene that has `keys`, if anything.
fn fault(fixture: &mut SceneFixture, keys: &str, bystander_shows: bool) -> Option<String> {
    let unless = |table: &str, usual| if keys.starts_with(table) { "" } else { usual };
    let text = format!("{}\n{}\n{keys}{BYSTANDERS}", unless("camera", CAMERA), unless("shadows", SHADOWS));
    let scene = match read(&text) {
        Ok(scene) => scene,
        Err(problems) => {
            let lines = 3..3 + keys.lines().count();
            let placed = |problem| problems.line(problem).is_some_and(|line| lines.contains(&line));
            return (!problems.list().iter().all(placed)).then(|| problems.to_string());
        }
    };
    let pictures = fixture.with_scene(&scene, |fixture, stage| {
        let mut canvas = fixture.create_canvas(Msaa::Off);
        let mut at = |seconds| {
            stage.seek(&mut fixture.renderer, seconds)?;
            fixture.render_image(&mut canvas, &stage.camera(1.0))
        };
        Ok([at(0.7)?, at(1e6)?])
    });
    match pictures.map(|pictures| pictures.map(|picture| picture.pixel(1, 1))) {
        Ok(pixels) if !bystander_shows || pixels == [[0x33, 0x66, 0x99, 0xff]; 2] => None,
        Ok(pixels) => Some(format!("the bystander is {pixels:?}")),
        Err(error) => Some(format!("it was read, but then refused: {error}")),
    }
}

fn sweep(samples: &[&str], bystander_shows: bool) {
    let (mut fixture, mut faults) = (SceneFixture::new([16, 16]), Vec::new());
    for sample in samples {
        if let Err(problems) = read(&format!("{sample}{BYSTANDERS}")) {
            faults.push(problems.to_string());
            continue;
        }
        for (place, value) in numbers(sample).iter().flat_map(|place| NONSENSE.map(|value| (place, value))) {
            let keys = format!("{}{value}{}", &sample[..place.start], &sample[place.end..]);
            let line = keys.lines().nth(sample[..place.start].matches('\n').count()).unwrap().trim();
            if sample[place.clone()] == *value {
                continue;
            }
            // Clipping a triangle a million kilometres long is not exact, and OpenGL may draw it anywhere.
            let shows = bystander_shows && !(line.starts_with("scale") && value.ends_with("1e9"));
            match catch_unwind(AssertUnwindSafe(|| fault(&mut fixture, &keys, shows))) {
                Ok(fault) => faults.extend(fault.map(|fault| format!("{line}: {fault}"))),
                Err(_) => {
                    faults.push(format!("{line}: it panicked"));
                    fixture = SceneFixture::new([16, 16]);
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn nonsense_about_the_picture_is_reported_or_drawn() {
    sweep(PICTURES, false);
}

#[test]
fn nonsense_about_one_thing_is_reported_or_spoils_nothing_else() {
    sweep(THINGS, true);
}

#[test]
fn the_samples_have_every_key() {
    let all = [PICTURES, THINGS, &[BYSTANDERS]].concat().join("\n");
    let words: Vec<_> = all.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    for key in [Object::KEYS, Material::KEYS, MToon::KEYS, Effect::KEYS, Emitter::KEYS].concat() {
        assert!(words.contains(&key), "add `{key}` to a sample");
    }
}
