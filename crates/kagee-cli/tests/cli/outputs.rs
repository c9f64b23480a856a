use crate::{CliFixture, MOVING_BOX_SCENE, assert_exit_status};
use image::RgbaImage;
use kagee_test_macros::requires;
use std::process::Command;

const BLUE: [u8; 4] = [0x33, 0x66, 0x99, 0xff];
const RED: [u8; 4] = [0xe0, 0x20, 0x10, 0xff];

#[test]
fn a_png_has_the_size_the_time_and_the_exact_colours() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    assert_exit_status(
        fixture.create_command("render scene.toml --size 60x30 --time 0.5 -o").arg("new folder/絵.PNG"),
        0,
        &[],
    );
    let image = fixture.read_image("new folder/絵.PNG");
    assert_eq!((image.dimensions(), image[(30, 15)].0, image[(20, 15)].0), ((60, 30), RED, BLUE));
}

#[test]
fn a_frame_alone_equals_that_frame_of_a_sequence() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    for input in ["scene.toml", "demo:village"] {
        fixture.run_command(&format!(
            "render {input} --size 96x54 -o frames/%04d.png --time 0.25 --duration 1 --fps 4"
        ));
        fixture.run_command(&format!("render {input} --size 96x54 -o alone.png --time 1"));
        assert_eq!(fixture.list_files("frames"), ["0000.png", "0001.png", "0002.png", "0003.png"]);
        assert!(fixture.read_image("alone.png") == fixture.read_image("frames/0003.png"), "{input}");
        assert!(fixture.read_image("alone.png") != fixture.read_image("frames/0002.png"), "{input}");
    }
}

/// Each frame as a viewer shows it, with its delay.
fn play_gif(bytes: &[u8]) -> Vec<(RgbaImage, u16)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(bytes).unwrap();
    let mut shown = RgbaImage::new(decoder.width().into(), decoder.height().into());
    let show = |frame: gif::Frame| {
        let patch =
            RgbaImage::from_raw(frame.width.into(), frame.height.into(), frame.buffer.to_vec()).unwrap();
        image::imageops::overlay(&mut shown, &patch, frame.left.into(), frame.top.into());
        let image = shown.clone();
        if frame.dispose == gif::DisposalMethod::Background {
            shown.fill(0);
        }
        (image, frame.delay)
    };
    decoder.into_iter().map(Result::unwrap).map(show).collect()
}

#[test]
fn a_gif_shows_the_same_frames_for_exactly_its_duration() {
    for background in ["#336699", "#00000000"] {
        let fixture = CliFixture::with_scene(&MOVING_BOX_SCENE.replace("#336699", background));
        for output in ["a.gif", "%d.png"] {
            fixture.run_command(&format!("render scene.toml --size 61x31 --msaa 1 --duration 1 -o {output}"));
        }
        let frames = play_gif(&fixture.read_file("a.gif"));
        assert_eq!((frames.len(), frames.iter().map(|frame| frame.1).sum::<u16>()), (30, 100));
        for (index, (image, _)) in frames.iter().enumerate() {
            assert!(*image == fixture.read_image(&format!("{index}.png")), "frame {index} on {background}");
        }
    }
}

#[test]
fn a_gif_is_never_faster_than_viewers_play() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    assert_exit_status(
        &mut fixture.create_command("render scene.toml --size 8x8 --duration 0.2 --fps 60 -o a.gif"),
        0,
        &["50"],
    );
    assert_eq!(
        play_gif(&fixture.read_file("a.gif")).iter().map(|frame| frame.1).collect::<Vec<_>>(),
        [2; 10]
    );
}

#[requires(ffmpeg)]
#[test]
fn an_mp4_of_an_odd_size_and_an_odd_name_keeps_its_colours() {
    let fixture = CliFixture::with_scene(MOVING_BOX_SCENE);
    fixture.run_command("render scene.toml --size 121x61 --duration 1 --fps 10 --output=-vf%d.mp4");
    fixture.write_file("a.mp4", fixture.read_file("-vf%d.mp4"));
    let decode = "-v error -i a.mp4 -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgba -";
    let video = assert_exit_status(
        Command::new("ffmpeg").args(decode.split(' ')).current_dir(fixture.get_path(".")),
        0,
        &[],
    )
    .stdout;
    let frames = RgbaImage::from_raw(122, 62 * 10, video.clone()).unwrap();
    assert_eq!(video.len(), 122 * 62 * 10 * 4);
    for (place, expected) in [((60, 62 * 5 + 30), RED), ((121, 61), BLUE)] {
        let found = frames[place].0;
        assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 3), "{found:?} for {expected:?}");
    }
}

#[requires(ffmpeg)]
#[test]
fn an_mp4_has_its_colour_tags() {
    let directory = CliFixture::with_scene(MOVING_BOX_SCENE);
    directory.run_command("render scene.toml --size 16x16 --duration 0.1 -o a.mp4");
    let entries = "stream=color_range,color_space,color_transfer,color_primaries";
    let mut ffprobe = Command::new("ffprobe");
    ffprobe
        .args(["-v", "error", "-of", "csv=p=0", "-show_entries", entries])
        .arg(directory.get_path("a.mp4"));
    let tags = String::from_utf8(assert_exit_status(&mut ffprobe, 0, &[]).stdout).unwrap();
    assert_eq!(tags.trim(), "tv,bt709,iec61966-2-1,bt709");
}
