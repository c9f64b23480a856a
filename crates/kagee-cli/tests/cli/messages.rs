use crate::{CliFixture, MOVING_BOX_SCENE, assert_exit_status};

#[test]
fn a_missing_file_is_named() {
    let fixture = CliFixture::with_scene("[[object]]\nmodel = 'hero.glb'");
    assert_exit_status(
        &mut fixture.create_command("render gone.toml -o a.png"),
        1,
        &["gone.toml", "check the name"],
    );
    assert_exit_status(
        &mut fixture.create_command("render scene.toml -o a.png"),
        1,
        &["hero.glb", "scene.toml:2", "check the name"],
    );
    assert_exit_status(&mut fixture.create_command("render demo:vilage -o a.png"), 1, &["demo:village"]);
    assert_eq!(fixture.list_files("."), ["scene.toml"]);
}

#[test]
fn a_cut_off_model_is_called_that() {
    let fixture = CliFixture::with_scene("");
    fixture.write_file("hero.glb", b"glTF\x02\0\0\0\0\x10\0\0\0\x01\0\0JSON{\"asset\":");
    for command in ["render hero.glb -o a.png", "check hero.glb"] {
        assert_exit_status(&mut fixture.create_command(command), 1, &["hero.glb", "cut off", "again"]);
    }
}

#[test]
fn a_misspelt_key_gets_its_line_and_the_right_spelling_from_every_command() {
    let fixture = CliFixture::with_scene("[[object]]\nshape = 'box'\ncolour = '#fff'");
    for command in ["render -o a.png", "check", "bench", "bake", "view"] {
        assert_exit_status(
            fixture.create_command(command).arg("scene.toml"),
            1,
            &["scene.toml:3", "did you mean `color`?"],
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_adapter_render_says_what_to_install_and_check_still_works() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    assert_exit_status(
        fixture.create_command("render scene.toml -o a.png").env("WGPU_BACKEND", "metal"),
        1,
        &["adapter", "mesa"],
    );
    assert_exit_status(fixture.create_command("check scene.toml").env("WGPU_BACKEND", "metal"), 0, &[]);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_view_points_to_render() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    let mut view = fixture.create_command("view scene.toml");
    assert_exit_status(
        view.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"),
        1,
        &["DISPLAY", "kagee render"],
    );
}

#[test]
fn bad_usage_exits_with_2() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    for (arguments, substrings) in [
        ("", "--output"),
        ("-o a.jpg", ".png"),
        ("-o a.gif", "--duration"),
        ("-o %04d.png", "--duration"),
        ("-o a.png --duration 1", "%04d"),
        ("-o a.png --size 0x9", "8192"),
        ("-o a.png --size 99999x9", "8192"),
        ("-o a.png --time -1", "1000000"),
        ("-o a.png --time nan", "1000000"),
        ("-o a.gif --duration 1e9", "3600"),
        ("-o a.gif --duration 1 --fps 0", "1000"),
        ("-o a.png --msaa 2", "1 or 4"),
        ("-o a.png --stats ./a.png", "same file"),
    ] {
        assert_exit_status(
            &mut fixture.create_command(&format!("render scene.toml {arguments}")),
            2,
            &[substrings],
        );
    }
    assert_exit_status(&mut fixture.create_command("bake demo:village"), 2, &["-o FILE"]);
    assert_eq!(fixture.list_files("."), ["scene.toml"]);
}
