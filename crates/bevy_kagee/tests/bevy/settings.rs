//! Each setting component gives the image that its key gives in a scene file.
//!
//! Starting Bevy takes longer than rendering, so each test covers several components. Each component must also change
//! the image, since otherwise the two renderings would match by both ignoring it.

use crate::basic_scene::{ACTOR, BasicScene, CAMERA, GROUND, SIZE, WALL, format_default_scene, format_scene};
use crate::fixture::{BevyFixture, parse_bevy_color};
use crate::images::{assert_images_match, count_differences};
use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy_kagee::{
    Casts, DentRadius, Dents, Emitter, Environment, Flash, Footprints, Glow, Highlight, Kagee, KageeObject,
    Keys, Lamp, Lightmap, Material, Mirror, Occluder, Opacity, Outline, PaintedShadow, Ramp, Receives,
    Reflected, Reveal, Rim, Role, Shader, ShadowOnly, Silhouette, Sparkle, Sway, SwayEvent, SwayId, Tint,
};
use kagee::Shape;
use kagee_test_support::parse_color;

/// The arguments of [`format_scene`] that describe the entities before a component is inserted.
type Baseline<'a> = (&'a str, [&'a str; 3]);

const DEFAULT_BASELINE: Baseline = ("", [""; 3]);

impl BasicScene {
    /// Inserts `components` on an object, compares the image with `baseline` plus `keys`, and removes them again.
    #[track_caller]
    fn assert_matches_keys<B: Bundle>(
        &mut self,
        baseline: Baseline,
        object_index: usize,
        components: B,
        keys: &str,
    ) {
        let before = self.fixture.render_image();
        self.fixture.entity_mut(self.objects[object_index]).insert(components);
        let (tables, mut object_keys) = baseline;
        let combined_keys = format!("{}\n{keys}", object_keys[object_index]);
        object_keys[object_index] = &combined_keys;
        let after = self.fixture.assert_matches_scene(&format_scene(tables, object_keys));
        assert!(count_differences(&before, &after) > 12, "`{keys}` does not change the image");
        self.fixture.entity_mut(self.objects[object_index]).remove::<B>();
    }
}

#[test]
fn components_for_materials_match_their_keys() {
    let mut scene = BasicScene::new();
    scene.fixture.assert_matches_scene(&format_default_scene());
    scene.assert_matches_keys(
        DEFAULT_BASELINE,
        ACTOR,
        Outline(kagee::Outline::pixels(2.0)),
        "material = { outline = { pixels = 2 } }",
    );
    scene.assert_matches_keys(
        DEFAULT_BASELINE,
        ACTOR,
        (Rim::default(), Highlight::default()),
        "material = { rim = true, highlight = true }",
    );
    let ramp = Ramp::new([(0.0, parse_color("#303080")), (0.6, parse_color("#fff"))]);
    scene.assert_matches_keys(
        DEFAULT_BASELINE,
        ACTOR,
        ramp,
        r##"material = { ramp = [[0, "#303080"], [0.6, "#fff"]] }"##,
    );
    let unlit = Material::new(kagee::Material::default().shading(kagee::Shading::Unlit));
    scene.assert_matches_keys(DEFAULT_BASELINE, ACTOR, unlit, r#"material = { shading = "unlit" }"#);
    scene.assert_matches_keys(DEFAULT_BASELINE, ACTOR, Opacity(0.5), "opacity = 0.5");
    scene.assert_matches_keys(
        DEFAULT_BASELINE,
        ACTOR,
        Flash(parse_bevy_color("#ffffff80")),
        r##"flash = "#ffffff80""##,
    );
    scene.assert_matches_keys(
        DEFAULT_BASELINE,
        ACTOR,
        Keys(kagee::Object::default().visible(false)),
        "visible = false",
    );

    let materials = "[materials.default]\nrim = true\n[materials.ink]\noutline = { pixels = 2 }";
    scene.set_environment(materials);
    scene.assert_matches_keys((materials, [""; 3]), ACTOR, Material::new("ink"), r#"material = "ink""#);
    // A component for one key overrides the default material, whereas `Material` replaces it.
    scene.assert_matches_keys(
        (materials, [""; 3]),
        ACTOR,
        Outline::default(),
        "material = { outline = true, rim = true }",
    );

    scene.set_environment("");
    scene.fixture.entity_mut(scene.objects[WALL]).insert(Tint(Color::linear_rgb(1.0, 0.0, 1.0)));
    scene.fixture.assert_matches_scene(&format_default_scene().replace("#c0a080", "#c00080"));
}

#[test]
fn components_for_shadows_match_their_keys() {
    let mut scene = BasicScene::new();
    scene.assert_matches_keys(DEFAULT_BASELINE, ACTOR, Casts::None, r#"casts = "none""#);
    scene.assert_matches_keys(DEFAULT_BASELINE, ACTOR, bevy::light::NotShadowCaster, r#"casts = "none""#);
    scene.assert_matches_keys(DEFAULT_BASELINE, GROUND, Receives::High, r#"receives = "high""#);
    scene.assert_matches_keys(
        DEFAULT_BASELINE,
        GROUND,
        bevy::light::NotShadowReceiver,
        r#"receives = "none""#,
    );
    scene.assert_matches_keys(DEFAULT_BASELINE, WALL, ShadowOnly, "shadow_only = true");
    scene.assert_matches_keys(
        DEFAULT_BASELINE,
        ACTOR,
        PaintedShadow::default(),
        r#"painted_shadow = "blob""#,
    );

    let stripes = kagee::Image::from_fn(8, 8, |x, _| if x % 2 == 0 { [255; 4] } else { [60, 60, 120, 255] });
    scene.fixture.files.write_png("light.png", &stripes);
    let _loaded = scene.fixture.load_asset::<Image>("light.png");
    scene.assert_matches_keys(
        DEFAULT_BASELINE,
        GROUND,
        Lightmap::new("light.png".to_owned()),
        r#"lightmap = "light.png""#,
    );
}

#[test]
fn components_for_occlusion_and_mirrors_match_their_keys() {
    let mut scene = BasicScene::new();
    scene.assert_matches_keys(DEFAULT_BASELINE, ACTOR, Reveal::default(), "reveal = {}");
    scene.assert_matches_keys(
        DEFAULT_BASELINE,
        ACTOR,
        Silhouette::new(parse_color("#203080c0")),
        r##"silhouette = "#203080c0""##,
    );
    scene.assert_matches_keys(DEFAULT_BASELINE, GROUND, Mirror(kagee::Mirror::ice()), r#"mirror = "ice""#);

    scene.fixture.entity_mut(scene.objects[ACTOR]).insert(Silhouette::new(parse_color("#203080c0")));
    scene.fixture.entity_mut(scene.objects[GROUND]).insert(Mirror::default());
    let baseline = ("", ["mirror = true", "", r##"silhouette = "#203080c0""##]);
    scene.assert_matches_keys(baseline, WALL, Occluder(false), "occluder = false");
    scene.assert_matches_keys(baseline, WALL, Reflected(false), "reflected = false");
}

#[test]
fn the_environment_lamps_and_effects_match_their_tables() {
    let mut scene = BasicScene::new();
    let initial_image = scene.fixture.render_image();
    for tables in [
        "[sun]\ndirection = [-1, -1, 0.3]\ncolor = \"#ffc090\"\n[world]\nbackground = \"sky\"\nambient = \"#202040\"",
        "[shadows]\nclouds = { size = 6 }\nblur = 0.3",
        "[atmosphere]\nfog = true\nmist = true",
        "[atmosphere]\ntilt_shift = { blur = 0.05 }\nvignette = true\ngrade = { saturation = 0.5 }",
    ] {
        scene.set_environment(tables);
        assert!(
            count_differences(
                &initial_image,
                &scene.fixture.assert_matches_scene(&format_scene(tables, [""; 3]))
            ) > 12,
            "{tables}"
        );
    }
    let night = "[sun]\ncolor = \"#303050\"\n[atmosphere]\nbloom = true";
    scene.set_environment(night);
    scene.assert_matches_keys((night, [""; 3]), WALL, Glow(3.0), "material = { glow = 3 }");
    // The actor's scale moves the lamp 1.5 m from its centre, and the actor casts no shadow from its own lamp.
    let lamp = Lamp(kagee::Lamp::at([0.5, 0.2, 0.6]));
    scene.assert_matches_keys((night, [""; 3]), ACTOR, lamp, "lamp = { position = [0.5, 0.2, 0.6] }");

    let smoke =
        "[effects.smoke]\nrepeat = true\ncount = 30\nsize = 0.4\nvelocity = [1, 1, 0]\nspread = [1, 0, 1]\n";
    scene.set_environment(smoke);
    let transform =
        Transform::from_xyz(1.0, 0.3, 0.0).with_rotation(Quat::from_rotation_y(90f32.to_radians()));
    scene.fixture.spawn_entity((Emitter(kagee::Emitter::new("smoke").seed(7u32)), transform));
    scene.fixture.run_frame();
    scene.fixture.run_frame_at(0.8);
    let tables_with_emitter = format!(
        "{smoke}[[emitter]]\neffect = \"smoke\"\nseed = 7\nstart = 0\nposition = [1, 0.3, 0]\nrotation = [0, 90, 0]"
    );
    assert!(
        count_differences(
            &initial_image,
            &scene.fixture.assert_matches_scene(&format_scene(&tables_with_emitter, [""; 3]))
        ) > 12
    );
}

#[test]
fn sway_matches_its_scene_file_and_each_event_is_written_once() {
    let mut scene = BasicScene::new();
    let wind = "[sway.wind]\ncurve = [[0, 0], [1, 1], [2, 0]]\noffset = [0.6, 0, 0]\nevents = [{ at = 1, name = \"gust\" }]";
    scene.set_environment(wind);
    scene.fixture.run_frame_at(0.9);
    scene.assert_matches_keys(
        (wind, [""; 3]),
        WALL,
        (Sway::new("wind"), SwayId(0)),
        "sway = \"wind\"\nsway_id = 0",
    );

    scene.fixture.entity_mut(scene.objects[WALL]).insert((Sway::new("wind"), SwayId(0)));
    scene.fixture.run_frame();
    let mut events = Vec::new();
    for step in 1..=6 {
        scene.fixture.run_frame_at(0.9 + f64::from(step) * 0.8);
        events.extend(scene.fixture.world_mut().resource_mut::<Messages<SwayEvent>>().drain());
    }
    let create_event = |time| SwayEvent { entity: scene.objects[WALL], name: "gust".into(), time };
    assert_eq!(events, [create_event(1.0), create_event(3.0), create_event(5.0)]);
}

#[test]
fn an_actor_moved_by_bevy_deforms_the_ground() {
    let mut fixture = BevyFixture::new(SIZE);
    fixture.spawn_scene_camera(CAMERA);
    let sparkle = Sparkle(kagee::Sparkle { size: 0.3, spacing: 1.5, color: parse_color("#f00") });
    let snow = (fixture.create_shape(Shape::Plane, "#ccc"), Role::Ground, Dents::default(), sparkle);
    fixture.spawn_entity((snow, Transform::from_scale(Vec3::splat(8.0))));
    let body = (fixture.create_shape(Shape::Capsule, "#e05840"), Role::Actor);
    let walkers = [
        fixture.spawn_entity((body.clone(), Footprints::default())),
        fixture.spawn_entity((body, DentRadius(0.4))),
    ];
    let get_position = |step: u32, lane: usize| vec3(-2.0 + step as f32 * 0.3, 0.5, lane as f32 * 1.5);
    for step in 0..=8 {
        for (lane, walker) in walkers.into_iter().enumerate() {
            fixture.world_mut().get_mut::<Transform>(walker).unwrap().translation = get_position(step, lane);
        }
        fixture.run_frame_at(f64::from(step) * 0.25);
    }
    let render_reference = |snow: &str, [first, second]: [&str; 2]| {
        let walker =
            "[[object]]\nname = \"walker\"\nshape = \"capsule\"\nrole = \"actor\"\ncolor = \"#e05840\"";
        let ground =
            "[[object]]\nshape = \"plane\"\nrole = \"ground\"\nscale = 8\ncolor = \"#ccc\"\ndents = true";
        // The walkers spawn at their first positions, since any move from there would leave a trail.
        let walkers = [(0, first), (1, second)]
            .map(|(lane, keys)| format!("{walker}\nposition = {}\n{keys}\n", get_position(0, lane)));
        let toml = format!("{CAMERA}{ground}\n{snow}\n{}", walkers.concat());
        let (mut reference, stage) = fixture.load_reference_scene(&toml).with_time(0.0).spawn_scene();
        for step in 0..=8 {
            for (lane, &walker) in stage.objects("walker").iter().enumerate() {
                reference
                    .renderer
                    .set_transform(walker, Affine3A::from_translation(get_position(step, lane)))
                    .unwrap();
            }
            reference.renderer.update(f64::from(step) * 0.25);
        }
        reference.render_image().image
    };
    let sparkle = r##"material = { sparkle = { size = 0.3, spacing = 1.5, color = "#f00" } }"##;
    let (image, [prints, trail]) = (fixture.read_last_frame(), ["footprints = true", "dent_radius = 0.4"]);
    assert_images_match(&image, &render_reference(sparkle, [prints, trail]));
    for (snow, walkers) in [("", [prints, trail]), (sparkle, ["", trail]), (sparkle, [prints, ""])] {
        assert!(count_differences(&image, &render_reference(snow, walkers)) > 6, "{snow} {walkers:?}");
    }
}

#[test]
fn a_custom_shader_loads_reloads_and_survives_a_compile_error() {
    let mut scene = BasicScene::new();
    let format_shader = |albedo: &str| {
        format!(
            "var<uniform> gain = 1.0;\nfn surface(s: Surface) -> Surface {{ var out = s; out.albedo = {albedo} * gain; return out; }}"
        )
    };
    let keys = ["", "", r#"material = { shader = "paint.wgsl", params = { gain = 0.5 } }"#];
    let (initial_image, actor) = (scene.fixture.render_image(), scene.objects[ACTOR]);
    scene.fixture.files.write_file("paint.wgsl", format_shader("vec3(0.0, 0.0, 1.0)"));
    let params = Material::new(kagee::Material::default().param("gain", 0.5));
    scene.fixture.entity_mut(actor).insert((params, Shader::new("paint.wgsl".to_owned())));
    scene.fixture.wait_until(|fixture| count_differences(&initial_image, &fixture.read_last_frame()) > 50);
    let blue = scene.fixture.assert_matches_scene(&format_scene("", keys));

    let server = scene.fixture.world_mut().resource::<AssetServer>().clone();
    scene.fixture.files.write_file("paint.wgsl", format_shader("nonsense"));
    server.reload("paint.wgsl");
    let mut error_message = String::new();
    scene.fixture.wait_until(|fixture| {
        let mut failures =
            fixture.world_mut().resource_mut::<Messages<bevy::asset::UntypedAssetLoadFailedEvent>>();
        error_message.extend(failures.drain().map(|failure| failure.error.to_string()));
        !error_message.is_empty()
    });
    assert!(error_message.contains("paint.wgsl:2:"), "{error_message}");
    assert_images_match(&scene.fixture.render_image(), &blue);

    scene.fixture.files.write_file("paint.wgsl", format_shader("vec3(0.0, 1.0, 1.0)"));
    server.reload("paint.wgsl");
    scene.fixture.wait_until(|fixture| count_differences(&blue, &fixture.read_last_frame()) > 50);
    scene.fixture.assert_matches_scene(&format_scene("", keys));
}

#[test]
fn an_invalid_setting_is_reported_and_the_object_is_still_drawn() {
    let mut scene = BasicScene::new();
    let initial_image = scene.fixture.render_reference(&format_default_scene());
    let [ground, wall, actor] = scene.objects;
    scene.fixture.entity_mut(wall).insert(Sway::new("wind"));
    scene.fixture.entity_mut(actor).insert(Outline(kagee::Outline::pixels(f32::NAN)));
    scene.fixture.run_frame();
    scene.fixture.entity_mut(ground).insert(Lightmap::new("absent.png".to_owned()));
    let find_error = |fixture: &BevyFixture, entity| {
        fixture
            .get_setting_errors()
            .iter()
            .find(|error| error.entity == Some(entity))
            .map(|error| error.reason.clone())
    };
    scene.fixture.wait_until(|fixture| {
        [ground, wall, actor].iter().all(|&entity| find_error(fixture, entity).is_some())
    });
    for (entity, expected_text) in [(wall, "wind"), (ground, "absent.png"), (actor, "outline")] {
        assert!(
            find_error(&scene.fixture, entity).unwrap().contains(expected_text),
            "{:?}",
            find_error(&scene.fixture, entity)
        );
    }
    assert_images_match(&scene.fixture.render_image(), &initial_image);

    // A setting that materials an undefined sway takes effect when that sway is defined.
    let wind = kagee::Sway { offset: Vec3::X, ..default() };
    scene.fixture.world_mut().resource_mut::<Environment>().sway.insert("wind".into(), wind);
    scene.fixture.run_frame_at(0.7);
    assert!(count_differences(&scene.fixture.render_image(), &initial_image) > 12);
    let id = scene.fixture.world_mut().get::<KageeObject>(wall).unwrap().id();
    assert_eq!(scene.fixture.world_mut().resource::<Kagee>().entity(id), Some(wall));
}

#[test]
fn an_inspector_can_edit_components_by_reflection() {
    let mut scene = BasicScene::new();
    let registry = scene.fixture.world_mut().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let registration = registry.get_with_type_path("bevy_kagee::features::Silhouette").unwrap();
    let mut value = registration.data::<ReflectDefault>().unwrap().default();
    *value.path_mut::<f32>(".0.outline").unwrap() = 2.0;
    let mut actor = scene.fixture.entity_mut(scene.objects[ACTOR]);
    registration.data::<ReflectComponent>().unwrap().insert(
        &mut actor,
        value.as_partial_reflect(),
        &registry,
    );
    drop(registry);
    scene.fixture.assert_matches_scene(&format_scene("", ["", "", "silhouette = { outline = 2 }"]));
}
