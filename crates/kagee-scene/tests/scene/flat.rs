//! Sprites, maps and the cameras of 2D scenes.

use glam::{Vec3, Vec3Swizzles};
use kagee::{Lens, Msaa, Renderer};
use kagee_assets::Memory;
use kagee_offscreen::{Canvas, Gpu};
use kagee_scene::{Problems, Scene, Stage};

/// 40 × 20 tiles of 8 pixels.
const MAP: &str = r#"<map orientation="orthogonal" width="40" height="20" tilewidth="8" tileheight="8">
  <properties><property name="opacity" value="lots"/></properties></map>"#;
/// An animated, mirrored and stretched tile object with a silhouette.
const CAMP: &str = r##"<map orientation="orthogonal" width="4" height="2" tilewidth="8" tileheight="8">
  <tileset firstgid="1" tilewidth="8" tileheight="8"><image source="hero.png"/>
    <tile id="0"><animation><frame tileid="1" duration="100"/><frame tileid="2" duration="100"/></animation></tile>
  </tileset>
  <objectgroup><object name="guard" gid="2147483649" x="8" y="8" width="16" height="8">
    <properties><property name="silhouette" type="color" value="#ff0000ff"/></properties>
  </object></objectgroup></map>"##;
const SHEET: &str =
    "sprite = 'hero.png'\nsheet = { size = [8, 8], fps = 2, tags = { side = [0, 1], back = [2] } }";

/// A 2D scene, with `wood.tmx` and with `hero.png`: three frames of 8 × 8, whose red is 10, 20 and 30
/// and whose right halves are green too.
fn read(text: &str) -> Result<Scene, Problems> {
    let hero = image::RgbaImage::from_fn(24, 8, |x, _| {
        [10 + x as u8 / 8 * 10, x as u8 / 4 % 2 * 255, 0, 255].into()
    });
    let mut png = std::io::Cursor::new(Vec::new());
    hero.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let text = format!("world.sort_axis = [0, 1, -1]\n{text}");
    let files = [
        ("scene.toml", text.into()),
        ("wood.tmx", MAP.into()),
        ("hero.png", png.into_inner()),
        ("camp.tmx", CAMP.into()),
    ];
    Scene::read(&Memory::from_iter(files.map(|(path, bytes)| (path.to_owned(), bytes))), "scene.toml")
}

fn size(scene: &Scene) -> [f32; 2] {
    (scene.bounds().half() * 2.0).xy().to_array()
}

#[test]
fn a_sprite_takes_its_scale_from_the_scenes_map() {
    let hero = "[[object]]\nsprite = 'hero.png'\n";
    let map = "[[object]]\nmap = 'wood.tmx'\nvisible = false";
    assert_eq!(size(&read(hero).unwrap()), [1.5, 0.5]);
    assert_eq!(size(&read(&format!("{hero}{map}")).unwrap()), [3.0, 1.0]);
    assert_eq!(size(&read(&format!("{hero}pixels_per_unit = 4\n{map}")).unwrap()), [6.0, 2.0]);
}

#[test]
fn a_2d_scene_with_no_camera_is_framed_head_on() {
    let scene = read("[[object]]\nmap = 'wood.tmx'\nposition = [1, 2, 0]").unwrap();
    let camera = scene.camera(1.0);
    assert_eq!((camera.position.xy(), camera.look_at.xy()), ([21.0, -8.0].into(), [21.0, -8.0].into()));
    assert_eq!([camera.lens, scene.camera(4.0).lens], [Lens::Height(40.0), Lens::Height(20.0)]);
    assert!(matches!(scene.notices(), [one] if one.starts_with("wood.tmx: the map: its property `opacity`")));
}

fn staged(text: &str) -> (Gpu, Renderer, Stage) {
    let gpu = Gpu::open().unwrap();
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue).unwrap();
    let stage = Stage::new(&read(text).unwrap(), &mut renderer).unwrap();
    (gpu, renderer, stage)
}

#[test]
fn a_camera_follows_at_one_texel_a_pixel_and_can_be_kept_over_the_map() {
    for (confine, first) in [(false, [1.0, -1.0]), (true, [4.0, -2.0])] {
        let (_gpu, mut renderer, stage) = staged(&format!(
            "camera = {{ pixels = [64, 32], follow = 'hero', confine = {confine} }}\n[[object]]\nmap = 'wood.tmx'
            [[object]]\nname = 'hero'\n{SHEET}\npivot = [0.5, 0.5]\npath.points = [[1, -1, 0], [13, -10, 0]]"
        ));
        assert_eq!(
            (stage.camera(1.0).look_at.xy(), stage.camera(1.0).lens),
            (first.into(), Lens::Height(4.0))
        );
        stage.seek(&mut renderer, 10.0).unwrap();
        assert!(stage.camera(1.0).position.xy().abs_diff_eq([9.0, -7.0].into(), 1e-5));
    }
}

#[test]
fn a_sprite_on_a_path_does_not_turn_but_can_flip_or_pick_a_tag() {
    // Right, up, left and down, for two seconds each. Each is its frame's red, and whether it is mirrored.
    let times = [0.1, 0.6, 2.1, 4.6, 5.1, 6.1];
    for (keys, expected) in [
        ("", [(10, false); 6]),
        (", flip = true", [(10, false), (10, false), (10, false), (10, true), (10, true), (10, true)]),
        (
            ", tags = { right = 'side', up = 'back' }",
            [(10, false), (20, false), (30, false), (20, true), (10, true), (10, true)],
        ),
    ] {
        let (gpu, mut renderer, stage) = staged(&format!(
            "camera = {{ follow = 'hero', height = 0.5 }}\n[[object]]\nname = 'hero'\n{SHEET}
            path = {{ points = [[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0]]{keys} }}"
        ));
        let mut canvas = Canvas::new(&gpu, &renderer, [8, 8], Msaa::Off).unwrap();
        // Out of order, as a picture has no history.
        for at in [3, 0, 5, 1, 2, 4] {
            stage.seek(&mut renderer, times[at]).unwrap();
            canvas.draw(&mut renderer, &stage.camera(1.0)).unwrap();
            let [red, green, ..] = canvas.read().unwrap().pixel(1, 4);
            assert_eq!((red, green > 0), expected[at], "{keys} at {}", times[at]);
        }
    }
}

#[test]
fn a_2d_scatter_spreads_over_the_picture_and_keeps_off_what_it_avoids() {
    let (_gpu, renderer, stage) = staged(
        "[[object]]\nname = 'house'\nsprite = 'hero.png'\nscale = 4
        [[object]]\nname = 'tree'\nsprite = 'hero.png'\nscatter = { count = 200, area = [8, 6], avoid = 'house' }",
    );
    let places = Vec::from_iter(
        stage.objects("tree").iter().map(|&id| Vec3::from(renderer.joint(id, "").unwrap().translation)),
    );
    assert!(places.iter().all(|at| at.z == 0.0 && !(at.x.abs() < 3.0 && (0.0..2.0).contains(&at.y))));
    assert!(places.iter().any(|at| at.y > 2.0) && places.iter().any(|at| at.y < -2.0));
}

#[test]
fn a_sprite_is_attached_with_no_joint() {
    let (_gpu, mut renderer, stage) = staged(
        "[[object]]\nname = 'hat'\nsprite = 'hero.png'\nposition = [0, 1, 0]\nattach.to = 'hero'
        [[object]]\nname = 'hero'\nsprite = 'hero.png'\npath.points = [[0, 0, 0], [9, 0, 0]]",
    );
    stage.seek(&mut renderer, 2.0).unwrap();
    assert_eq!(renderer.joint(stage.objects("hat")[0], "").unwrap().translation, [2.0, 1.0, 0.0].into());
}

/// The pixels at `seconds` of a picture of 32 × 16.
fn picture(text: &str, seconds: f64) -> kagee::Image {
    let (gpu, mut renderer, stage) = staged(&format!("world.background = '#000'\n{text}"));
    let mut canvas = Canvas::new(&gpu, &renderer, [32, 16], Msaa::Off).unwrap();
    stage.seek(&mut renderer, seconds).unwrap();
    canvas.draw(&mut renderer, &stage.camera(2.0)).unwrap();
    canvas.read().unwrap()
}

#[test]
fn what_an_actor_carries_gives_it_no_silhouette_and_shares_its_own() {
    let hero = format!(
        "[[object]]\nname = 'hero'\n{SHEET}\nrole = 'actor'\nsilhouette = '#00f'
        [[object]]\n{SHEET}\nposition = [0.25, 0, 0]\nattach.to = 'hero'"
    );
    let blue = |text: &str| {
        let picture = picture(&format!("camera = {{ look_at = [0, 0, 0], height = 1 }}\n{text}"), 0.0);
        picture.rgba().as_chunks().0.iter().filter(|&&pixel| pixel == [0, 0, 255, 255]).count()
    };
    assert_eq!(blue(&hero), 0);
    assert_eq!(blue(&format!("{hero}\n[[object]]\nsprite = 'hero.png'\nlayer = 1")), 12 * 8);
}

#[test]
fn a_tile_object_with_a_silhouette_becomes_an_actor_in_the_same_place() {
    let camp = "[[object]]\nmap = 'camp.tmx'\nposition = [3, 5, 0]";
    assert_eq!(staged(camp).2.objects("guard").len(), 1);
    // A map on a path keeps its objects as tiles.
    let as_tile = format!("{camp}\npath.points = [[3, 5, 0]]");
    for (seconds, red) in [(0.0, 20), (0.15, 30)] {
        assert_eq!(picture(camp, seconds).pixel(8, 0), [red, 255, 0, 255]);
        assert!(picture(camp, seconds) == picture(&as_tile, seconds));
    }
    let covered = format!("{camp}\n[[object]]\nsprite = 'hero.png'\nposition = [5, 3.5, 0]");
    assert_eq!(picture(&covered, 0.0).pixel(12, 6), [0, 0, 255, 255]);
}

#[test]
fn the_baker_passes_over_sprites_and_maps() {
    let scene = read("[[object]]\nsprite = 'hero.png'\n[[object]]\nmap = 'wood.tmx'").unwrap();
    let bake = kagee_bake::bake(&scene.bake_input(), &|_| ()).unwrap();
    assert!(bake.lights(&scene.bake_input()).unwrap().iter().all(Option::is_none));
}

#[test]
fn each_mistake_is_shown_on_its_line() {
    for (keys, expected) in [
        ("sprite = 'hero.png'\nsheet.size = [8, 9]", "`sheet.size` must be"),
        ("sprite = 'hero.png'\nsheet.tags.run = [1]", "\"run\" shows frame 1"),
        ("sprite = 'hero.png'\nsheet.tags.run = 'all'", "frames such as [0, 1, 2]"),
        ("sprite = 'hero.png'\nframe = 1", "frames run from 0 to 0"),
        ("sprite = 'hero.png'\nsheet.size = [8, 8]\nanimation = 'run'", "no clip matches \"run\""),
        ("sprite = 'hero.png'\npath = { points = [[0, 0, 0]], tags.up = 'run' }", "no clip matches \"run\""),
        ("name = 'a'\nmap = 'woods.tmx'", "cannot find woods.tmx"),
        ("sprite = 'hero.png'\nmap = 'wood.tmx'", "`sprite` or `map`, not both"),
        ("sprite = 'hero.png'\n[camera]\nfollow = 'hero'", "no object matches \"hero\""),
    ] {
        let message = read(&format!("[[object]]\n{keys}")).err().unwrap().to_string();
        let line = format!("scene.toml:{}:", 2 + keys.lines().count());
        assert!(message.contains(expected) && message.contains(&line), "{message}");
    }
}
