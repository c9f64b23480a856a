//! Whatever goes wrong, there is the old file or the whole new one, and nothing else.

use crate::{CliFixture, MOVING_BOX_SCENE, assert_exit_status};
use kagee_test_macros::requires;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

#[test]
fn an_input_is_never_overwritten_by_any_name() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    fixture.run_command("render scene.toml --size 8x8 -o sky1.png");
    fixture.write_file("scene.toml", "world.background = 'sky1.png'");
    symlink("sky1.png", fixture.get_path("link.png")).unwrap();
    let before = [fixture.read_file("sky1.png"), fixture.read_file("scene.toml")];
    fixture.write_file("scene.kageebake", "old");
    let stats = ["a.png --stats scene.toml", "a.png --stats scene.kageebake"];
    for output in ["sky1.png", "link.png", "new/../sky1.png", "sky%d.png --duration 1"].iter().chain(&stats) {
        assert_exit_status(
            &mut fixture.create_command(&format!("render scene.toml --size 9x9 -o {output}")),
            1,
            &["is an input"],
        );
    }
    assert_exit_status(&mut fixture.create_command("bake scene.toml -o scene.toml"), 1, &["is an input"]);
    assert_eq!([fixture.read_file("sky1.png"), fixture.read_file("scene.toml")], before);
    assert_eq!(fixture.list_files("."), ["link.png", "scene.kageebake", "scene.toml", "sky1.png"]);
}

#[test]
fn bake_replaces_only_a_bake() {
    let directory = CliFixture::with_scene("[[object]]\nshape = 'box'");
    directory.write_file("other.toml", MOVING_BOX_SCENE);
    symlink("other.toml", directory.get_path("link.kageebake")).unwrap();
    for name in ["other.toml", "link.kageebake", "new/../other.toml"] {
        assert_exit_status(
            &mut directory.create_command(&format!("bake scene.toml -o {name}")),
            1,
            &[name, "is not a bake"],
        );
        assert_eq!(directory.read_file("other.toml"), MOVING_BOX_SCENE.as_bytes());
    }

    directory.write_file("scene.kageebake", "not a bake, but at the scene's own bake path");
    directory.run_command("bake scene.toml");
    let bake = directory.read_file("scene.kageebake");
    for existing in [&bake[..], &bake[..20], b""] {
        directory.write_file("output.bin", existing);
        directory.run_command("bake scene.toml -o output.bin");
        assert_eq!(directory.read_file("output.bin"), bake);
    }
}

#[test]
fn an_output_gets_the_permissions_of_any_new_file() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    fixture.run_command("render scene.toml --size 8x8 -o a.png");
    let [output, plain] =
        ["a.png", "scene.toml"].map(|name| fs::metadata(fixture.get_path(name)).unwrap().permissions());
    assert_eq!(output, plain);
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_a_read_only_one_its_bytes() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    for (name, mode) in [("private.png", 0o600), ("locked.png", 0o444)] {
        fixture.write_file(name, "old");
        fs::set_permissions(fixture.get_path(name), Permissions::from_mode(mode)).unwrap();
    }
    fixture.run_command("render scene.toml --size 8x8 -o private.png");
    assert_eq!(fs::metadata(fixture.get_path("private.png")).unwrap().permissions().mode() & 0o777, 0o600);
    assert_exit_status(
        &mut fixture.create_command("render scene.toml --size 8x8 -o locked.png"),
        1,
        &["read-only"],
    );
    assert_eq!(fixture.read_file("locked.png"), b"old");
}

#[test]
#[cfg(target_os = "linux")]
fn a_link_is_followed_and_never_replaced() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    symlink("later/a.png", fixture.get_path("link.png")).unwrap();
    // As `/dev/stdout` is, in a command whose output is added to a file.
    symlink("/proc/self/fd/1", fixture.get_path("stdout")).unwrap();
    fixture.write_file("log", "before\n");
    let log = fs::File::options().append(true).open(fixture.get_path("log")).unwrap();
    assert_exit_status(
        fixture.create_command("render scene.toml --size 8x8 -o link.png --stats stdout").stdout(log),
        0,
        &[],
    );
    assert!(fixture.get_path("link.png").is_symlink() && fixture.get_path("stdout").is_symlink());
    assert_eq!(fixture.read_image("later/a.png").width(), 8);
    assert!(fixture.read_file("log").starts_with(b"before\n{"));
}

#[requires(ffmpeg)]
#[test]
fn a_name_that_looks_like_an_option_or_an_address_is_only_a_name() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    for name in ["-y.mp4", "pipe:1.mp4", "%03d;'絵'.mp4"] {
        fixture.run_command(&format!("render scene.toml --size 16x16 --duration 0.1 --output={name}"));
        assert_eq!(&fixture.read_file(name)[4..8], b"ftyp");
    }
    assert_eq!(fixture.list_files(".").len(), 4);
}

#[test]
fn a_scene_cannot_have_a_pipe_read_or_an_address_fetched() {
    let fixture = CliFixture::with_scene("");
    for name in ["pipe.png", "pipe.glb", "pipe.tmx", "pipe.vrma", "scene.kageebake"] {
        assert_exit_status(Command::new("mkfifo").arg(fixture.get_path(name)), 0, &[]);
    }
    for (place, cause) in [("pipe", "ordinary file"), ("https://example.invalid/a", "does not fetch")] {
        for keys in [
            "world.background = 'NAME.png'",
            "object = [{ model = 'NAME.glb' }]",
            "object = [{ sprite = 'NAME.png' }]",
            "object = [{ map = 'NAME.tmx' }]",
            "object = [{ model = 'none.glb', animation = 'NAME.vrma' }]",
        ] {
            fixture.write_file("scene.toml", keys.replace("NAME", place));
            assert_exit_status(&mut fixture.create_command("check scene.toml"), 1, &[cause, "scene.toml:1"]);
        }
    }
    fixture.write_file("scene.toml", MOVING_BOX_SCENE);
    assert_exit_status(&mut fixture.create_command("check scene.toml"), 0, &["ignoring", "ordinary file"]);
}

#[test]
fn a_pipe_is_written_to_and_not_replaced() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    assert_exit_status(Command::new("mkfifo").arg(fixture.get_path("pipe")), 0, &[]);
    let mut kagee =
        fixture.create_command("render scene.toml --size 8x8 -o a.png --stats pipe").spawn().unwrap();
    let pipe = fixture.get_path("pipe");
    let reader = std::thread::spawn(|| fs::read_to_string(pipe).unwrap());
    assert!(kagee.wait().unwrap().success() && !fixture.get_path("pipe").is_file());
    assert!(reader.join().unwrap().contains("draw_calls"));
}

#[test]
fn a_missing_or_dying_ffmpeg_leaves_the_old_file() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    fixture.write_file("a.mp4", "old");
    fs::create_dir(fixture.get_path("bin")).unwrap();
    let mut render = fixture.create_command("render scene.toml --size 320x240 --duration 1 -o a.mp4");
    assert_exit_status(render.env("PATH", fixture.get_path("bin")), 1, &["install ffmpeg"]);

    fixture.write_file(
        "bin/ffmpeg",
        "#!/bin/sh\nfor last; do :; done\necho half >$last\necho out of luck >&2\nexit 3\n",
    );
    fs::set_permissions(fixture.get_path("bin/ffmpeg"), Permissions::from_mode(0o755)).unwrap();
    assert_exit_status(&mut render, 1, &["ffmpeg stopped", "out of luck"]);
    assert_eq!(fixture.read_file("a.mp4"), b"old");
    assert_eq!(fixture.list_files("."), ["a.mp4", "bin", "scene.toml"]);
}

#[test]
fn a_write_that_fails_half_way_leaves_the_old_file() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    for (name, options) in [("a.png", "--size 1024x1024"), ("a.gif", "--size 256x256 --duration 1")] {
        fixture.write_file(name, "old");
        // A limit on the size of files fails a write as a full disk does.
        let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" render scene.toml {options} -o {name}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_kagee")]).current_dir(fixture.get_path("."));
        assert_exit_status(shell.env("MESA_SHADER_CACHE_DISABLE", "true"), 1, &["cannot write", name]);
        assert_eq!(fixture.read_file(name), b"old");
    }
    assert_eq!(fixture.list_files("."), ["a.gif", "a.png", "scene.toml"]);
}

#[test]
fn an_interrupt_leaves_nothing_behind() {
    for signal in ["INT", "TERM"] {
        let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
        let mut kagee = fixture.create_command("render scene.toml --duration 3600 -o a.gif").spawn().unwrap();
        while fixture.list_files(".").len() == 1 && kagee.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        assert_exit_status(
            Command::new("sh").args(["-c", &format!("kill -{signal} {}", kagee.id())]),
            0,
            &[],
        );
        assert_eq!(kagee.wait().unwrap().code(), Some(130));
        assert_eq!(fixture.list_files("."), ["scene.toml"]);
    }
}
