//! The editor API: picking, buffer views, the pass log, technique switches and restarting.

use kagee::glam::{Vec2, Vec3};
use kagee::*;
use kagee_offscreen::Canvas;
use kagee_test_support::*;
use std::sync::Arc;

/// Spawns a mirror plane, a wall on it, and an actor half behind the wall.
fn spawn_pond_scene(renderer: &mut Renderer) -> [ObjectId; 3] {
    let wall = Material::default().outline(Outline::pixels(3.0));
    [
        (Shape::Plane, Object::ground().scale(8.0).mirror(Mirror::default())),
        (Shape::Box, Object::default().position([0.0, 1.0, 1.0]).scale([1.0, 2.0, 0.2]).material(wall)),
        (Shape::Sphere, Object::actor().position([0.5, 0.5, 0.0]).silhouette(parse_color("#ff0000"))),
    ]
    .map(|(shape, object)| {
        let model = renderer.add_model(Model::from(shape)).unwrap();
        renderer.spawn(model, &object).unwrap()
    })
}

fn render_inspected(renderer: &mut Renderer, camera: &Camera, msaa: Msaa) -> Canvas {
    let mut canvas = Canvas::new(&GPU, renderer, [160, 120], msaa).unwrap();
    canvas.view.set_inspected(true);
    renderer.update(0.0);
    canvas.draw(renderer, camera).unwrap();
    canvas
}

fn create_camera() -> Camera {
    Camera::new([0.0, 4.0, 9.0], [0.0, 0.5, 0.0])
}

#[test]
fn picking_finds_what_is_drawn_at_each_pixel() {
    for camera in [create_camera(), create_camera().height(5.0), create_camera().height(5.0).pixels([50, 40])]
    {
        let mut fixture = TestRenderer::new(camera);
        let colors = ["#ff0000", "#00ff00", "#0000ff"];
        let ids = [(Shape::Sphere, 0.0), (Shape::Cone, -1.0), (Shape::Box, -2.0)].map(|(shape, z)| {
            let object = Object::default()
                .position([z * 0.4, 0.5, z])
                .scale([-1.5, 1.5, 1.5])
                .receives(Receives::None);
            fixture.spawn_shape(shape, object.material(create_unlit_material(colors[-z as usize])))
        });
        let canvas = render_inspected(&mut fixture.renderer, &camera, Msaa::Off);
        let (image, mut mismatch_count, mut hit_count) = (canvas.read().unwrap(), 0, 0);
        for (x, y) in (0..160).step_by(3).flat_map(|x| (0..120).step_by(3).map(move |y| (x, y))) {
            let pixel = Vec2::new(x as f32, y as f32) + 0.5;
            let ray = canvas.view.ray(pixel).unwrap();
            let drawn_index =
                colors.iter().position(|color| parse_color(color).to_srgba() == image.pixel(x, y));
            mismatch_count += usize::from(
                fixture.renderer.pick(ray, |_| true).map(|hit| hit.object)
                    != drawn_index.map(|index| ids[index]),
            );
            hit_count += usize::from(drawn_index.is_some());
            assert!(canvas.view.project(ray.at(7.0)).unwrap().distance(pixel) < 0.01);
        }
        assert!(
            hit_count > 150 && mismatch_count * 12 < hit_count,
            "{mismatch_count} of {hit_count} under {camera:?}"
        );
    }
}

#[test]
fn picking_skips_hidden_and_filtered_objects() {
    let mut fixture = TestRenderer::new(create_camera());
    let [_, wall, actor] = spawn_pond_scene(&mut fixture.renderer);
    fixture.renderer.update(0.0);
    let ray = Ray { origin: Vec3::new(0.4, 0.5, 5.0), direction: Vec3::NEG_Z };
    let first = fixture.renderer.pick(ray, |_| true).unwrap();
    assert!(first.object == wall && (first.distance - 3.9).abs() < 1e-4);
    assert_eq!(fixture.renderer.pick(ray, |id| id != wall).unwrap().object, actor);
    fixture.renderer.set_visible(wall, false).unwrap();
    assert_eq!(fixture.renderer.pick(ray, |_| true).unwrap().object, actor);
}

#[test]
fn each_buffer_in_use_can_be_visualized_and_pass_counts_sum_to_the_totals() {
    let mut fixture = TestRenderer::new(create_camera());
    spawn_pond_scene(&mut fixture.renderer);
    for msaa in [Msaa::Off, Msaa::X4] {
        let canvas = render_inspected(&mut fixture.renderer, &create_camera(), msaa);
        let (view, mut visualizer) = (&canvas.view, BufferPictures::default());
        let buffers: Vec<_> = view.buffers_in_use().collect();
        use Buffer::*;
        assert_eq!(buffers, [LowShadows, SceneryShadows, ReflectionColor, ReflectionAlpha, Stencil]);
        for buffer in buffers {
            let mut encoder = GPU.device.create_command_encoder(&Default::default());
            let image = visualizer.draw(&fixture.renderer, view, buffer, &mut encoder).unwrap();
            GPU.queue.submit([encoder.finish()]);
            let texels = GPU.read(image.texture()).unwrap();
            let count_texels =
                |predicate: fn(&&u8) -> bool| texels.iter().step_by(4).filter(predicate).count();
            assert!(
                count_texels(|red| **red < 60) > 10 && count_texels(|red| **red > 130) > 10,
                "{buffer:?}"
            );
        }
        assert!(view.passes().any(|pass| pass.name == "reflections" && pass.draw_calls > 0));
        assert_eq!(view.passes().count() as u32, view.stats().passes);
        assert_eq!(view.passes().map(|pass| pass.triangles).sum::<u64>(), view.stats().triangles);
    }
}

#[test]
fn a_restart_matches_a_new_renderer_without_the_disabled_techniques() {
    let mut fixture = TestRenderer::new(create_camera());
    let mut render_image = |disabled| {
        fixture.renderer.restart(disabled).unwrap();
        spawn_pond_scene(&mut fixture.renderer);
        (
            render_inspected(&mut fixture.renderer, &create_camera(), Msaa::Off).read().unwrap(),
            fixture.renderer.techniques(),
        )
    };
    let (complete, used) = render_image(Techniques::empty());
    assert_eq!(
        used,
        Techniques::OUTLINES | Techniques::CAST_SHADOWS | Techniques::SILHOUETTES | Techniques::MIRRORS
    );
    for technique in used {
        let (reduced, requested) = render_image(technique);
        assert!(reduced != complete && requested == used, "{technique:?}");
    }
    assert!(render_image(!used).0 == complete);

    let mut new = Renderer::new(&GPU.device, &GPU.queue).unwrap();
    spawn_pond_scene(&mut new);
    assert!(render_inspected(&mut new, &create_camera(), Msaa::Off).read().unwrap() == complete);
}

#[test]
fn a_restart_invalidates_handles_and_releases_models_after_a_frame() {
    let mut fixture = TestRenderer::new(create_camera());
    let model = Arc::new(Model::from(Shape::Box));
    let id = fixture.renderer.add_model(model.clone()).unwrap();
    let object = fixture.renderer.spawn(id, &Object::default()).unwrap();
    fixture.renderer.restart(Techniques::empty()).unwrap();
    spawn_pond_scene(&mut fixture.renderer);
    assert_eq!(fixture.renderer.despawn(object), Err(Error::Stale("object")));
    assert!(Arc::strong_count(&model) > 1);
    render_inspected(&mut fixture.renderer, &create_camera(), Msaa::Off);
    assert_eq!(Arc::strong_count(&model), 1);
}
