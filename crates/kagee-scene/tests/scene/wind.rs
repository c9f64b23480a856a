use crate::read;
use kagee::{Image, Msaa, Renderer};
use kagee_offscreen::{Canvas, Gpu};
use kagee_scene::Stage;

const STAGE: &str = "camera = { position = [0, 0, 9], look_at = [0, 0, 0], height = 8 }
    world = { background = '#000000' }
    effects.dot = { count = 1, life = 1, size = 0.6, fade = [0, 0], color = '#ff0000' }\n";

/// The picture after seeking to each of `times`.
fn play(text: &str, times: &[f64]) -> Image {
    let gpu = Gpu::open().unwrap();
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue).unwrap();
    let stage = Stage::new(&read(&format!("{STAGE}{text}")).unwrap(), &mut renderer).unwrap();
    times.iter().for_each(|&time| stage.seek(&mut renderer, time).unwrap());
    let mut canvas = Canvas::new(&gpu, &renderer, [64, 64], Msaa::Off).unwrap();
    canvas.draw(&mut renderer, &stage.camera(1.0)).unwrap();
    canvas.read().unwrap()
}

fn is_red(image: &Image, x: f32, y: f32) -> bool {
    image.pixel((32.0 + x * 8.0) as u32, (32.0 - y * 8.0) as u32) == [255, 0, 0, 255]
}

#[test]
fn an_emitter_plays_at_its_time_on_each_carrier_and_again_after_a_rewind() {
    let text = "[[emitter]]\neffect = 'dot'\nstart = 2\nposition = [0, 2, 0]\nattach = { to = 'post' }
        [[object]]\nname = 'post'\nshape = 'box'\nposition = [-2, 0, 0]
        [[object]]\nname = 'post'\nshape = 'box'\nposition = [2, 0, 0]";
    for (times, shows) in [(&[1.0][..], false), (&[2.5], true), (&[2.5, 3.5], false), (&[9.0, 2.5], true)] {
        let image = play(text, times);
        assert_eq!([is_red(&image, -2.0, 2.0), is_red(&image, 2.0, 2.0)], [shows; 2], "{times:?}");
    }
}

#[test]
fn footsteps_stay_where_they_fell_and_a_swaying_walker_has_no_history() {
    let text = "sway.wind = { offset = [1, 0, 0] }\n[[object]]\nshape = 'capsule'\nsway = 'wind'
        path = { points = [[-3, 0, 0], [9, 0, 0]], speed = 2, footsteps = 'dot', stride = 1 }";
    let alone = play(text, &[2.25]);
    assert_eq!([-1.0, 0.0, 0.5, 1.0].map(|x| is_red(&alone, x, -0.6)), [false, true, false, true]);
    let steps: Vec<f64> = (0..=45).map(|frame| f64::from(frame) / 20.0).collect();
    assert!(alone == play(text, &steps) && alone == play(text, &[2.5, 2.25]));
}

#[test]
fn weather_with_no_start_is_falling_at_time_0() {
    let image = play("[[emitter]]\neffect = 'snowfall'", &[0.0]);
    assert!(image.rgba().chunks(4).filter(|pixel| pixel[0] > 100).count() > 50);
}

#[test]
fn mistakes_are_found_at_their_lines() {
    for (text, line, words) in [
        ("[sway.a]\ncurve = [[0, 0], [0, 1]]", 2, "`curve` must be"),
        ("[sway.a]\nphases = 0", 2, "`phases` must be"),
        ("[sway.a]\n\nevents = [{ at = 9, name = 'x' }]", 3, "`events.at` must be"),
        ("[sway.a]\ngusts = { sped = 1 }", 2, "speed"),
        ("[sway.pine]\n[[object]]\nshape = 'box'\nsway = 'pien'", 4, "did you mean `pine`"),
        ("[effects.a]\nlife = [2, 1]", 2, "`life` must be"),
        ("[effects.snow]\namount = 1e5", 2, "`amount` must be"),
        ("[effects.a]\nsprite = 'absent.png'", 2, "absent.png"),
        ("[[emitter]]\neffect = 'snowfal'", 2, "did you mean `snowfall`"),
        ("[[emitter]]\nposition = [0, 0, 0]", 1, "nothing to play"),
        ("[[emitter]]\neffect = 'snow'\nattach = { to = 'nobody' }", 3, "no object matches"),
        (
            "[[object]]\nshape = 'box'\npath = { points = [[0, 0, 0]], footsteps = 'dust' }",
            3,
            "no effect matches",
        ),
    ] {
        let said = read(text).err().unwrap_or_else(|| panic!("{text} was accepted")).to_string();
        assert!(said.contains(&format!("scene.toml:{line}:")) && said.contains(words), "{text}\n{said}");
    }
}

#[test]
fn the_examples_in_the_manual_are_scenes_and_every_key_is_in_it() {
    let pages = [include_str!("../../../../docs/sway.md"), include_str!("../../../../docs/effects.md")];
    for example in
        pages.iter().flat_map(|page| page.split("```")).filter_map(|block| block.strip_prefix("toml"))
    {
        read(example).unwrap_or_else(|problems| panic!("{problems}"));
    }
    for key in [kagee::Effect::KEYS, kagee::Emitter::KEYS].concat() {
        assert!(pages[1].contains(&format!("`{key}`")), "add `{key}` to docs/effects.md");
    }
}
