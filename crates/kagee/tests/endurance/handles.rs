//! Handles that are stale or another renderer's, in every method that takes one.

use crate::{IsolatedRenderer, create_camera, create_map};
use kagee::glam::{Affine3A, Vec3};
use kagee::*;

struct Handles {
    model: ModelId,
    object: ObjectId,
    lamp: LampId,
    effect: EffectId,
}

fn create_handles(renderer: &mut Renderer) -> Handles {
    let model = renderer.add_model(Model::from(Shape::Box)).unwrap();
    Handles {
        model,
        object: renderer.spawn(model, &Object::actor().scale(3.0)).unwrap(),
        lamp: renderer.add_lamp(Lamp::at([0.0, 2.0, 3.0])).unwrap(),
        effect: renderer.start_effect(&Emitter::new("snowfall")).unwrap(),
    }
}

/// Asserts that every method rejects the `invalid` handles. The `valid` ones occupy the same slot indices.
fn assert_handles_rejected(fixture: &mut IsolatedRenderer, invalid: &Handles, valid: &Handles) {
    let before = fixture.render_image();
    let (renderer, object, settings) = (&mut fixture.renderer, invalid.object, Object::prop());
    let object_results = [
        renderer.set_object(object, &settings),
        renderer.set_transform(object, Affine3A::IDENTITY),
        renderer.set_color(object, Color::BLACK),
        renderer.set_flash(object, Color::WHITE),
        renderer.set_visible(object, false),
        renderer.set_frame(object, 1),
        renderer.set_flip(object, [true; 2]),
        renderer.set_layer(object, 1),
        renderer.set_lift(object, 1.0),
        renderer.map(object).map(drop),
        renderer.map_mut(object).map(drop),
        renderer.set_baked_light(object, None),
        renderer.player(object).map(drop),
        renderer.joint(object, "").map(drop),
        renderer.attach(object, valid.object, ""),
        renderer.attach(valid.object, object, ""),
        renderer.detach(object),
        renderer.attach_effect(valid.effect, object, ""),
        renderer.break_trail(object),
        renderer.set_trail_route(object, &[]),
        renderer.set_layers(object, 0),
        renderer.set_pose(object, &[Affine3A::IDENTITY], []),
        renderer.place_of(object).map(drop),
        renderer.set_lamp_bearer(valid.lamp, Some(object)),
        renderer.despawn(object),
    ];
    let model_results =
        [renderer.spawn(invalid.model, &settings).map(drop), renderer.remove_model(invalid.model)];
    let lamp_results = [
        renderer.set_lamp(invalid.lamp, Lamp::default()),
        renderer.move_lamp(invalid.lamp, Vec3::ZERO),
        renderer.set_lamp_bearer(invalid.lamp, None),
        renderer.remove_lamp(invalid.lamp),
    ];
    for (handle_kind, results) in
        [("object", &object_results[..]), ("model", &model_results), ("lamp", &lamp_results)]
    {
        assert_eq!(results, vec![Err(Error::Stale(handle_kind)); results.len()]);
    }
    // An effect may end at any time, so a stale effect handle is not an error.
    renderer.attach_effect(invalid.effect, valid.object, "").unwrap();
    renderer.move_effect(invalid.effect, Vec3::X).unwrap();
    renderer.stop_effect(invalid.effect);
    renderer.remove_effect(invalid.effect);
    assert!(!renderer.is_playing(invalid.effect) && renderer.is_playing(valid.effect));
    assert!(fixture.render_image() == before);
}

#[test]
fn a_stale_handle_changes_nothing() {
    let mut fixture = IsolatedRenderer::new();
    let stale = create_handles(&mut fixture.renderer);
    fixture.renderer.remove_model(stale.model).unwrap();
    fixture.renderer.remove_lamp(stale.lamp).unwrap();
    fixture.renderer.remove_effect(stale.effect);
    let valid = create_handles(&mut fixture.renderer);
    assert_handles_rejected(&mut fixture, &stale, &valid);
}

#[test]
fn another_renderers_handle_changes_nothing() {
    let mut fixture = IsolatedRenderer::new();
    let mut other = Renderer::new(&fixture.gpu.device, &fixture.gpu.queue).unwrap();
    let (valid, foreign) = (create_handles(&mut fixture.renderer), create_handles(&mut other));
    assert_handles_rejected(&mut fixture, &foreign, &valid);
}

const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

fn create_texture(
    fixture: &IsolatedRenderer,
    format: wgpu::TextureFormat,
    side: u32,
    sample_count: u32,
) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    fixture.gpu.device.create_texture(&descriptor).create_view(&Default::default())
}

/// Records the phases after `prepare` and returns their results. It submits them, so that wgpu validates them.
fn submit_phases(
    fixture: &mut IsolatedRenderer,
    view: &mut View,
    mut encoder: wgpu::CommandEncoder,
) -> [Result<(), Error>; 3] {
    let side = view.size()[0];
    let (color, depth) = (create_texture(fixture, COLOR, side, 4), create_texture(fixture, DEPTH, side, 4));
    let host =
        HostDepth::new(&depth, glam::camera::rh::proj::directx::perspective_infinite_reverse(0.5, 1.0, 0.1));
    let results = [
        fixture.renderer.draw_opaque(view, &mut encoder, &color),
        fixture.renderer.draw_depth(view, &mut encoder, &host),
        fixture.renderer.draw_translucent(view, &mut encoder, &color, Some(&host)),
    ];
    fixture.gpu.queue.submit([encoder.finish()]);
    fixture.gpu.wait().unwrap();
    results
}

#[test]
fn another_renderers_view_is_rejected_in_every_phase() {
    let mut fixture = IsolatedRenderer::new();
    let mut other = Renderer::new(&fixture.gpu.device, &fixture.gpu.queue).unwrap();
    let mut view = other.view(COLOR, [8; 2]).unwrap();
    let mut encoder = fixture.gpu.device.create_command_encoder(&Default::default());
    other.prepare(&mut view, &create_camera(), &mut encoder).unwrap();
    assert_eq!(
        fixture.renderer.prepare(&mut view, &create_camera(), &mut encoder),
        Err(Error::Stale("view"))
    );
    assert_eq!(fixture.renderer.warm(&view, &create_camera(), &mut encoder, &[]), Err(Error::Stale("view")));
    assert_eq!(submit_phases(&mut fixture, &mut view, encoder).to_vec(), vec![Err(Error::Stale("view")); 3]);
}

#[test]
fn a_view_keeps_its_size_after_an_invalid_resize() {
    let mut view = IsolatedRenderer::new().renderer.view(COLOR, [8; 2]).unwrap();
    for size in [[0, 0], [8, 0], [1 << 20, 8], [u32::MAX; 2]] {
        assert!(matches!(view.resize(size), Err(Error::Target(_))) && view.size() == [8; 2]);
    }
}

/// A host's systems may run between its passes.
#[test]
fn a_change_between_the_phases_of_a_frame_is_drawn_or_rejected() {
    type Change = fn(&mut IsolatedRenderer, &mut View, &[ModelId]);
    let changes: [Change; 5] = [
        |fixture, _, models| models.iter().for_each(|&model| fixture.renderer.remove_model(model).unwrap()),
        |_, view, _| view.resize([4; 2]).unwrap(),
        |_, view, _| view.resize([16; 2]).unwrap(),
        |fixture, _, _| {
            let mut environment = crate::create_environment();
            (environment.shadows.clouds, environment.world.sort_axis) =
                (Some(Clouds::default()), Some(Vec3::Y));
            environment.atmosphere.bloom = Some(Bloom::default());
            environment.materials.insert("default".to_owned(), Material::default().rim(Rim::default()));
            fixture.renderer.set_environment(environment).unwrap();
            fixture.renderer.update(1.0);
        },
        |fixture, _, _| {
            create_handles(&mut fixture.renderer);
            fixture.render_image();
        },
    ];
    let mut fixture = IsolatedRenderer::new();
    for change in changes {
        fixture.renderer.set_environment(crate::create_environment()).unwrap();
        let objects = [
            (Shape::Plane.into(), Object::ground().scale(9.0).mirror(Mirror::water())),
            (Shape::Box.into(), Object::actor().opacity(0.5_f32).silhouette(Silhouette::default())),
            (Shape::Box.into(), Object::prop().position([0.0, 0.0, 2.0])),
            (create_map(2), Object::default()),
        ];
        let models = objects.map(|(model, settings): (Model, Object)| {
            let model = fixture.renderer.add_model(model).unwrap();
            fixture.renderer.spawn(model, &settings).map(|_| model).unwrap()
        });
        let mut view = fixture.renderer.view(COLOR, [8; 2]).unwrap();
        let mut encoder = fixture.gpu.device.create_command_encoder(&Default::default());
        fixture.renderer.prepare(&mut view, &create_camera(), &mut encoder).unwrap();
        change(&mut fixture, &mut view, &models);
        let results = submit_phases(&mut fixture, &mut view, encoder);
        assert!(results.iter().all(|result| matches!(result, Ok(()) | Err(Error::Usage(_)))), "{results:?}");
        models.into_iter().for_each(|model| _ = fixture.renderer.remove_model(model));
    }
}
