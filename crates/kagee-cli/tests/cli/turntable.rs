use crate::{CliFixture, assert_exit_status};

/// A long red bar that points at the camera, on nothing.
const BAR: &str = r##"
world.background = "#0000"

[[object]]
shape = "box"
scale = [0.2, 0.2, 6]
material = { shading = "unlit", color = "#ff0000" }
"##;

#[test]
fn the_camera_goes_once_round_to_the_right() {
    let ball = "[[object]]\nshape = 'sphere'\nposition = [0, 0, 2]\nmaterial.shading = 'unlit'";
    let camera = "camera = { position = [0, 0, 9], look_at = [0, 0, 0], height = 6 }";
    let fixture = CliFixture::with_scene(&format!("{camera}\nworld.background = '#0000'\n{ball}"));
    fixture.run_command("render scene.toml -o %d.png --turntable --duration 1 --fps 4 --size 24x24");
    for (frame, x) in [12, 4, 12, 20].into_iter().enumerate() {
        let image = fixture.read_image(&format!("{frame}.png"));
        let covered: Vec<_> = [4, 12, 20].into_iter().filter(|&x| image[(x, 12)][3] > 0).collect();
        assert_eq!(covered, [x], "frame {frame}");
    }
}

#[test]
fn what_is_framed_stays_in_the_picture_all_the_way_round() {
    let fixture = CliFixture::with_scene(BAR);
    fixture.run_command("render scene.toml -o frames/%d.png --turntable --fps 2 --size 40x60");
    assert_eq!(fixture.list_files("frames").len(), 12);
    for name in fixture.list_files("frames") {
        let image = fixture.read_image(&format!("frames/{name}"));
        let drawn: Vec<_> = image.enumerate_pixels().filter(|pixel| pixel.2[3] > 0).collect();
        assert!(!drawn.is_empty(), "{name}");
        assert!(drawn.iter().all(|&(x, y, _)| (1..39).contains(&x) && (1..59).contains(&y)), "{name}");
    }
}

#[test]
fn a_bare_model_is_lit_from_behind_as_from_the_front() {
    let fixture = CliFixture::with_scene("");
    fixture.run_command("new first");
    fixture
        .run_command("render first/art/snowman.glb -o %d.png --turntable --duration 1 --fps 2 --size 48x48");
    let lit = |name| fixture.read_image(name).pixels().filter(|pixel| pixel[0] > 220).count();
    assert!(lit("0.png") > 50 && lit("1.png") > lit("0.png") * 3 / 4, "{} {}", lit("0.png"), lit("1.png"));
}

#[test]
fn a_still_or_a_2d_scene_has_no_turntable() {
    let fixture = CliFixture::with_scene(BAR);
    assert_exit_status(
        &mut fixture.create_command("render scene.toml -o a.png --turntable"),
        2,
        &["--turntable needs a .gif"],
    );
    fixture.write_file("flat.toml", "world.sort_axis = [0, 1, 0]\n[[object]]\nshape = 'quad'");
    assert_exit_status(&mut fixture.create_command("render flat.toml -o a.gif --turntable"), 2, &["2D"]);
}
