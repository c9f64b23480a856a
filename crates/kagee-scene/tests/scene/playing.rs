use crate::read;
use glam::Vec3;
use kagee::{Msaa, Renderer};
use kagee_offscreen::{Canvas, Gpu};
use kagee_scene::Stage;

fn play(text: &str, seconds: f64) -> (Gpu, Renderer, Stage) {
    let gpu = Gpu::open().unwrap();
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue).unwrap();
    let stage = Stage::new(&read(text).unwrap(), &mut renderer).unwrap();
    stage.seek(&mut renderer, seconds).unwrap();
    (gpu, renderer, stage)
}

#[test]
fn a_walker_faces_its_way_with_its_own_rotation_on_top() {
    let text =
        "[[object]]\nname = 'hero'\nmodel = 'art/arm.gltf'\nposition = [9, 9, 9]\nrotation = [0, 90, 0]
        path = { points = [[0, 1, 0], [8, 1, 0]], speed = 2 }";
    let (_gpu, renderer, stage) = play(text, 1.5);
    let hand = renderer.joint(stage.objects("hero")[0], "Hand").unwrap();
    assert!(hand.translation.abs_diff_eq([3.0, 1.0, 0.0].into(), 1e-5), "{hand}");
    assert!(hand.transform_vector3(Vec3::Z).abs_diff_eq(Vec3::NEG_Z, 1e-5), "{hand}");
}

#[test]
fn scattered_copies_start_their_clips_apart_unless_told_not_to() {
    for (keys, distinct) in [("", 20), (", stagger = false", 1)] {
        let crowd = "[[object]]\nname = 'crowd'\nmodel = 'art/arm.gltf'\nanimation = 'Raise'";
        let (_gpu, renderer, stage) =
            play(&format!("{crowd}\nscatter = {{ count = 20, area = [5, 5]{keys} }}"), 0.25);
        let height = |&id| renderer.joint(id, "Hand").unwrap().translation.y.to_bits();
        let heights: std::collections::HashSet<_> = stage.objects("crowd").iter().map(height).collect();
        assert_eq!(heights.len(), distinct);
    }
}

#[test]
fn an_attached_object_is_drawn_on_its_joint() {
    let text = "camera = { position = [10, 2, 9], look_at = [10, 2, 0], height = 2 }
        [[object]]\nshape = 'quad'\nmaterial = { shading = 'unlit', color = '#336699' }\nreceives = 'none'
        position = [0, 0, 1]\nattach = { to = 'hero', joint = 'Hand' }
        [[object]]\nname = 'hero'\nmodel = 'art/arm.gltf'\nanimation = 'Raise'\nposition = [10, 0, 0]";
    for (seconds, in_the_middle) in [(0.0, false), (0.5, true)] {
        let (gpu, mut renderer, stage) = play(text, seconds);
        let mut canvas = Canvas::new(&gpu, &renderer, [16, 16], Msaa::Off).unwrap();
        canvas.draw(&mut renderer, &stage.camera(1.0)).unwrap();
        assert_eq!(canvas.read().unwrap().pixel(8, 8) == [0x33, 0x66, 0x99, 0xff], in_the_middle);
    }
}

const WALKERS: &str = "camera = { position = [0, 0, 9], look_at = [0, 0, 0], follow = 'hero' }
    [[object]]\nshape = 'box'
    [[object]]\nname = 'hero'\nmodel = 'art/arm.gltf'\npath = { points = [[0, 0, 0], [8, 0, 0]], footsteps = true }
    [[object]]\nname = 'crowd'\nshape = 'box'\npath = { points = [[0, 0, 0], [0, 0, 8]] }
    scatter = { count = 3, area = [0, 0] }";

#[test]
fn a_scene_that_joins_late_counts_its_time_from_then() {
    let (_gpu, mut renderer, _) = play("", 100.0);
    let scene = read(WALKERS).unwrap();
    let stage = Stage::starting_at(&scene, &mut renderer, 100.0).unwrap();
    stage.seek(&mut renderer, 102.0).unwrap();
    let members: Vec<_> =
        stage.members(&scene).map(|it| (it.name, it.transform.translation.into())).collect();
    assert_eq!(members[..2], [("hero", [2.0, 0.0, 0.0]), ("crowd", [0.0, 0.0, 2.0])]);
    assert_eq!(stage.camera(1.0).look_at, Vec3::X * 2.0);

    let hero = stage.objects("hero")[0];
    stage.clear(&mut renderer);
    assert!(renderer.joint(hero, "Hand").is_err());
}

#[test]
fn an_object_that_is_placed_leaves_its_path_and_takes_the_camera_along() {
    let (_gpu, mut renderer, mut stage) = play(WALKERS, 1.0);
    let (hero, crowd) = (stage.objects("hero")[0], stage.copies(2).to_vec());
    stage.place(&mut renderer, hero, glam::Affine3A::from_translation(Vec3::Y)).unwrap();
    for gone in [crowd[0], crowd[2]] {
        stage.release(&mut renderer, gone);
        renderer.despawn(gone).unwrap();
    }
    stage.seek(&mut renderer, 3.0).unwrap();
    assert_eq!(Vec3::from(renderer.joint(hero, "Hand").unwrap().translation), Vec3::Y);
    assert_eq!(stage.camera(1.0).look_at, Vec3::Y);
    assert_eq!(stage.walkers().map(|walker| walker.0).collect::<Vec<_>>(), [crowd[1]]);
}

/// The two share a material and an atlas page, and only one of them reads the shadow maps.
#[test]
fn a_sprite_out_of_the_shadows_is_drawn_rightly_after_one_in_them() {
    let mut fixture = kagee_test_support::SceneFixture::new([16, 16]);
    for z in [-1, 1] {
        let text = format!(
            "camera = {{ position = [0, 0, 9], look_at = [0, 0, 0], height = 2 }}
            [[object]]\nshape = 'box'\nposition = [0, 3, 0]
            [[object]]\nsprite = 'image.png'\nposition = [-0.5, 0, {z}]
            [[object]]\nsprite = 'image.png'\nposition = [0.5, 0, 0]\nreceives = 'none'"
        );
        let picture = fixture.with_scene(&crate::props::read(&text).unwrap(), |fixture, stage| {
            let mut canvas = fixture.create_canvas(Msaa::Off);
            fixture.render_image(&mut canvas, &stage.camera(1.0))
        });
        assert_eq!(picture.unwrap().pixel(14, 2), [240, 90, 160, 255]);
    }
}
