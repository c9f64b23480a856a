//! Non-finite, extreme and degenerate numbers, passed through the API.

use crate::{IsolatedRenderer, create_camera, create_environment, create_image, create_map};
use kagee::animation::{Gaze, JointOverride};
use kagee::glam::{Affine2, Affine3A, Mat3A, Quat, Vec2, Vec3, Vec4};
use kagee::*;
use std::panic::{AssertUnwindSafe, catch_unwind};

const EXTREME_VALUES: [f32; 8] = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 1e20, 1e-40, 0.0, -1.0];

type InvalidCall = fn(&mut Renderer, ModelId, f32) -> Result<(), Error>;

fn spawn_object(renderer: &mut Renderer, model: ModelId, settings: Object) -> Result<(), Error> {
    renderer.spawn(model, &settings).map(drop)
}

/// Creates an object with most of the features that depend on its transform.
fn create_full_featured_object() -> Object {
    let settings = Object::actor().sway("wind").lamp(Lamp::default()).mirror(Mirror::water());
    settings.silhouette(Silhouette::default()).reveal(RevealMethod::Hole).footprints(Footprints::default())
}

fn spawn_and_move(
    renderer: &mut Renderer,
    model: ModelId,
    settings: Object,
    transform: Affine3A,
) -> Result<(), Error> {
    let object = renderer.spawn(model, &settings)?;
    renderer.update(0.1);
    renderer.set_transform(object, transform)
}

fn edit_environment(renderer: &mut Renderer, change: impl FnOnce(&mut Environment)) -> Result<(), Error> {
    let mut environment = create_environment();
    change(&mut environment);
    renderer.set_environment(environment)
}

fn create_uniform_color(x: f32) -> Color {
    Color(Vec4::splat(x))
}

fn create_translation(x: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::X * x)
}

fn create_scale(x: f32) -> Affine3A {
    Affine3A { matrix3: Mat3A::from_diagonal(Vec3::splat(x)), ..Affine3A::IDENTITY }
}

const INVALID_CALLS: &[(&str, InvalidCall)] = &[
    ("position", |renderer, model, x| {
        spawn_object(renderer, model, create_full_featured_object().position([x, 0.0, x]))
    }),
    ("height", |renderer, model, x| spawn_object(renderer, model, Object::prop().position([0.0, x, 0.0]))),
    ("rotation", |renderer, model, x| {
        spawn_object(renderer, model, create_full_featured_object().rotation([x; 3]))
    }),
    ("scale", |renderer, model, x| spawn_object(renderer, model, create_full_featured_object().scale(x))),
    ("ground", |renderer, model, x| {
        spawn_object(renderer, model, Object::ground().dents(Dents::default()).scale([x, 1.0, x]))
    }),
    ("a move", |renderer, model, x| spawn_and_move(renderer, model, Object::actor(), create_translation(x))),
    ("a move with all features", |renderer, model, x| {
        spawn_and_move(renderer, model, create_full_featured_object(), create_translation(x))
    }),
    ("a matrix", |renderer, model, x| spawn_and_move(renderer, model, Object::prop(), create_scale(x))),
    ("a chain", |renderer, model, x| {
        let [parent, child] = [
            renderer.spawn(model, &create_full_featured_object().scale(x))?,
            renderer.spawn(model, &create_full_featured_object().scale(x))?,
        ];
        renderer.attach(child, parent, "")
    }),
    ("colours", |renderer, model, x| {
        spawn_object(
            renderer,
            model,
            Object::prop().color(create_uniform_color(x)).flash(create_uniform_color(x)),
        )
    }),
    ("a material", |renderer, model, x| {
        let texture = Texture {
            image_from_uv: Affine2::from_scale(Vec2::splat(x)),
            uv_set: 9,
            ..create_image(4).into()
        };
        let material = Material::default()
            .color(create_uniform_color(x))
            .emission(create_uniform_color(x))
            .texture(texture);
        spawn_object(
            renderer,
            model,
            Object::prop().material(material.ramp([(0.0, create_uniform_color(x))]).ramp_bias(x)),
        )
    }),
    ("an outline", |renderer, model, x| {
        spawn_object(
            renderer,
            model,
            Object::prop().material(Material::default().outline(Outline::metres(x))),
        )
    }),
    ("a painted shadow", |renderer, model, x| {
        let shadow =
            PaintedShadow { offset: Vec2::splat(x), ..PaintedShadow::image(create_image(4), [x; 2]) };
        spawn_object(renderer, model, Object::actor().painted_shadow(shadow))
    }),
    ("a joint", |renderer, model, x| {
        let object = renderer.spawn(model, &create_full_featured_object())?;
        let change =
            JointOverride::add().translation([x; 3]).scale([x; 3]).rotation(Quat::from_array([x; 4]));
        Ok(renderer.player(object)?.set_joint("", change)?)
    }),
    ("a pose", |renderer, model, x| {
        let object = renderer.spawn(model, &create_full_featured_object())?;
        renderer.set_pose(object, &[create_scale(x)], [])?;
        renderer.set_pose(object, &[create_translation(x)], [(0, &[x][..])])
    }),
    ("a ray", |renderer, model, x| {
        renderer.spawn(model, &create_full_featured_object())?;
        renderer.pick(Ray { origin: Vec3::splat(x), direction: Vec3::splat(x) }, |_| true);
        Ok(())
    }),
    ("a gaze", |renderer, model, x| {
        spawn_object(renderer, model, Object::prop().gaze(Gaze::At(Vec3::splat(x))))
    }),
    ("a trail", |renderer, model, x| {
        let object = renderer.spawn(model, &Object::actor())?;
        renderer.set_trail_route(object, &[(0.0, Vec3::ZERO), (1.0, Vec3::X * x)])?;
        renderer.set_trail_route(object, &[(0.0, Vec3::ZERO), (x.into(), Vec3::X)])
    }),
    ("a stamp", |renderer, _, x| {
        renderer
            .stamp(&Stamp::disc([x, 0.0, 0.0], 0.2))
            .and(renderer.stamp(&Stamp::disc([0.0; 3], x)))
            .map(drop)
    }),
    ("a lamp", |renderer, _, x| {
        let lamp = renderer.add_lamp(Lamp { color: create_uniform_color(x), ..Lamp::at([x, 1.0, 0.0]) })?;
        renderer.update(0.1);
        renderer.remove_lamp(lamp)
    }),
    ("an effect", |renderer, model, x| {
        let parent = renderer.spawn(model, &Object::prop())?;
        for name in ["snow", "snowfall"] {
            let effect =
                renderer.start_effect(&Emitter::new(name).position([x; 3]).rotation([x; 3]).start(x))?;
            renderer.attach_effect(effect, parent, "")?;
        }
        Ok(())
    }),
    ("the clock", |renderer, model, x| {
        let object = renderer.spawn(model, &create_full_featured_object())?;
        renderer.set_trail_route(object, &[(0.0, Vec3::ZERO), (1.0, Vec3::X)])?;
        renderer.update(f64::from(x).powi(7));
        renderer.events_between(x.into(), f64::INFINITY).next();
        Ok(())
    }),
    ("the sun", |renderer, _, x| {
        edit_environment(renderer, |environment| {
            (environment.sun.direction.x, environment.sun.color) = (x, create_uniform_color(x))
        })
    }),
    ("the shadows", |renderer, _, x| {
        edit_environment(renderer, |environment| {
            (environment.shadows.color, environment.world.ambient) =
                (create_uniform_color(x), create_uniform_color(x))
        })
    }),
    ("clouds", |renderer, _, x| {
        edit_environment(renderer, |environment| {
            environment.shadows.clouds = Some(Clouds { size: x, scroll: Vec2::splat(x), ..Clouds::default() })
        })
    }),
    ("the background", |renderer, _, x| {
        edit_environment(renderer, |environment| {
            environment.world.background = create_uniform_color(x).into()
        })
    }),
    ("the sort axis", |renderer, _, x| {
        edit_environment(renderer, |environment| environment.world.sort_axis = Some(Vec3::splat(x)))
    }),
];

/// Runs `invalid_call` with each extreme value, undoes it, and reports each panic or change to the image.
fn find_recovery_failures(
    name: &str,
    fixture: &mut Option<IsolatedRenderer>,
    invalid_call: impl Fn(&mut IsolatedRenderer, f32),
) -> Vec<String> {
    let attempt = |&x: &f32| {
        let mut active = fixture.take().unwrap_or_else(|| {
            let mut fixture = IsolatedRenderer::new();
            let [plane, cube] = [Shape::Plane, Shape::Box]
                .map(|shape| fixture.renderer.add_model(Model::from(shape)).unwrap());
            let ground = Object::ground().position([0.0, -0.5, 0.0]).scale(9.0).dents(Dents::default());
            fixture.renderer.spawn(plane, &ground).unwrap();
            fixture.renderer.spawn(cube, &Object::prop().position([1.0, 0.0, 1.0])).unwrap();
            fixture
        });
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            active.renderer.update(0.0);
            let before = active.render_image();
            invalid_call(&mut active, x);
            active.renderer.set_environment(create_environment()).unwrap();
            // Long enough for all particles to expire.
            [100.0, 200.0, 0.0].into_iter().for_each(|seconds| active.renderer.update(seconds));
            active.renderer.clear_dents();
            active.render_image() == before
        }));
        match outcome {
            Ok(true) => fixture.replace(active).and(None),
            Ok(false) => Some(format!("{name}, {x:e}: the image differs after the call was undone")),
            Err(_) => Some(format!("{name}, {x:e}: it panicked")),
        }
    };
    EXTREME_VALUES.iter().filter_map(attempt).collect()
}

#[test]
fn an_extreme_setting_is_rejected_or_drawn_and_corrupts_no_state() {
    type ModelConstructor = fn() -> Model;
    let kinds: [(&str, ModelConstructor); 3] = [
        ("a box", || Shape::Box.into()),
        ("a sprite", || Sprite::from(create_image(8)).into_model().unwrap()),
        ("a map", || create_map(2)),
    ];
    let (mut fixture, mut failures) = (None, Vec::new());
    for (index, (name, invalid_call)) in INVALID_CALLS.iter().enumerate() {
        // The first nine set transforms, which sprites and maps handle in their own code.
        for (kind, model) in &kinds[..if index < 9 { 3 } else { 1 }] {
            failures.extend(find_recovery_failures(
                &format!("{name} of {kind}"),
                &mut fixture,
                |fixture, x| {
                    let model = fixture.renderer.add_model(model()).unwrap();
                    let result = invalid_call(&mut fixture.renderer, model, x);
                    assert!(matches!(result, Ok(()) | Err(Error::Data(_) | Error::Usage(_))), "{result:?}");
                    fixture.render_image();
                    fixture.renderer.update(0.2);
                    fixture.render_image();
                    fixture.renderer.remove_model(model).unwrap();
                },
            ));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn an_extreme_camera_is_rejected_or_drawn_and_corrupts_no_state() {
    let failures = find_recovery_failures("a camera", &mut None, |fixture, x| {
        let model = fixture.renderer.add_model(create_map(2)).unwrap();
        fixture.renderer.spawn(model, &create_full_featured_object()).unwrap();
        let snow = fixture.renderer.start_effect(&Emitter::new("snowfall").start(-9.0)).unwrap();
        let far = Camera::new([x, 2.0, 9.0], [x, 0.0, 0.0]);
        let cameras = [
            create_camera().fov(x),
            create_camera().height(x),
            Camera::new([0.0, 0.0, x], [0.0; 3]),
            far,
            far.height(4.0),
        ];
        for camera in cameras.into_iter().chain([Camera { up: Vec3::splat(x), ..create_camera() }]) {
            assert_eq!(fixture.canvas.draw(&mut fixture.renderer, &camera).is_ok(), camera.check().is_ok());
        }
        fixture.renderer.remove_effect(snow);
        fixture.renderer.remove_model(model).unwrap();
    });
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn an_extreme_mesh_is_rejected_or_drawn_and_corrupts_no_state() {
    let failures = find_recovery_failures("a mesh", &mut None, |fixture, x| {
        let changes: [fn(&mut Mesh, f32); 4] = [
            |mesh, x| mesh.positions[0].x = x,
            |mesh, x| mesh.positions.iter_mut().for_each(|position| *position *= x),
            |mesh, x| (mesh.normals[0], mesh.uvs[0][0]) = (Vec3::splat(x), Vec2::splat(x)),
            |mesh, x| (mesh.indices[0], mesh.sway) = (x as u32, vec![x; mesh.positions.len()]),
        ];
        for change in changes {
            let mut mesh = Shape::Cone.mesh();
            change(&mut mesh, x);
            let Ok(model) = fixture.renderer.add_model(Model::from(mesh)) else { continue };
            let outlined = Material::default().outline(Outline::default());
            fixture
                .renderer
                .spawn(model, &create_full_featured_object().material(outlined).dents(Dents::default()))
                .unwrap();
            fixture.renderer.update(0.2);
            fixture.render_image();
            fixture.renderer.remove_model(model).unwrap();
        }
    });
    assert!(failures.is_empty(), "{failures:#?}");
}
