//! Custom vertex, surface and lighting functions.

use crate::sprites::{self, BACKGROUND, BLUE, GREEN, RED, WHITE};
use kagee::glam::Vec3;
use kagee::*;
use kagee_test_support::*;

fn create_shader_material(text: &str) -> Material {
    Material::default().shader(Shader::new("own.wgsl", text))
}

fn create_surface_material(declarations: &str, body: &str) -> Material {
    create_shader_material(&format!(
        "{declarations} fn surface(s: Surface) -> Surface {{ var out = s; {body} return out; }}"
    ))
}

/// Creates a material that moves every vertex by `offset`, plus the parameter `speed` times the time.
fn create_offset_material(offset: [f32; 3]) -> Material {
    let text = "var<uniform> reach = 8.0; var<uniform> by = vec3(0.0); var<uniform> speed = vec3(0.0);
        fn vertex(v: Vertex) -> Vertex { var out = v; out.position += by + speed * time; return out; }";
    create_shader_material(text).param("by", offset)
}

/// Creates a scene with a mirror floor, an occluding wall, fog and bloom.
fn create_multipass_scene() -> TestRenderer {
    let mut fixture = TestRenderer::new(Camera::new([0.0, 5.0, 9.0], [0.0; 3]));
    fixture.edit_environment(|environment| {
        (environment.atmosphere.fog, environment.atmosphere.bloom) =
            (Some(Fog::default()), Some(Bloom::default()));
        environment.shadows.resolution = Some(1024);
    });
    fixture.spawn_shape(Shape::Plane, Object::ground().scale(8.0).mirror(Mirror::default()));
    fixture.spawn_shape(Shape::Box, Object::prop().position([1.4, 0.9, 1.5]).scale([0.7, 1.8, 0.2]));
    fixture
}

fn create_outlined_actor(material: Material) -> Object {
    let outlined =
        material.color(parse_color("#e06040")).emission(parse_color("#400")).outline(Outline::pixels(3.0));
    Object::actor().material(outlined).silhouette(parse_color(GREEN))
}

#[test]
fn identity_functions_match_the_built_in_material() {
    let identity = create_shader_material(
        "var<uniform> reach = 0.0;
        fn vertex(v: Vertex) -> Vertex { return v; }
        fn surface(s: Surface) -> Surface { return s; }
        fn lighting(s: Surface, light: Light) -> vec3f { return toon(s, light); }",
    );
    for shading in [Shading::Toon, Shading::Unlit, Shading::Mtoon] {
        let [plain, customized] = [Material::default(), identity.clone()].map(|material| {
            let mut fixture = create_multipass_scene();
            fixture.spawn_shape(
                Shape::Box,
                create_outlined_actor(material.shading(shading).rim(Rim::default()))
                    .position([1.0, 0.8, 0.0]),
            );
            fixture.render_image()
        });
        assert_eq!(plain.count_differences(&customized, 2), 0, "{shading:?}");
    }
}

#[test]
fn vertex_displacement_applies_to_shadow_reflection_outline_silhouette_and_bloom() {
    let render_image = |material, position: [f32; 3]| {
        let mut fixture = create_multipass_scene();
        fixture.spawn_shape(Shape::Box, create_outlined_actor(material).position(position));
        fixture.render_image()
    };
    let translated = render_image(Material::default(), [1.0, 0.8, 0.0]);
    let moved = render_image(create_offset_material([2.0, 0.0, 0.0]).param("reach", 2.0), [-1.0, 0.8, 0.0]);
    assert!(render_image(Material::default(), [-1.0, 0.8, 0.0]).count_differences(&translated, 24) > 5000);
    assert!(translated.pixels().filter(|pixel| pixel[1] == 255 && pixel[2] < 50).count() > 200);
    assert!(moved.count_differences(&translated, 24) < 60, "{}", moved.count_differences(&translated, 24));
}

#[test]
fn displacement_expands_the_culling_bounds_and_is_clamped_to_reach() {
    for (reach, expected_x) in [(8.0, 0.0), (5.0, 1.0)] {
        let mut fixture = TestRenderer::new(create_front_camera(4.0));
        let material =
            create_offset_material([-6.0, 0.0, 0.0]).param("reach", reach).over(&create_unlit_material(RED));
        fixture.spawn_shape(Shape::Box, Object::actor().position([6.0, 0.0, 0.0]).material(material));
        let rendered = fixture.render_image();
        rendered.assert_color([expected_x, 0.0, 0.0], parse_color(RED));
        assert_eq!(rendered.count_color(RED), 64 * 64);
    }
}

/// Creates a top view of the shadow that `object`, which is not drawn, casts straight down.
fn create_shadow_scene(object: Object, casts: Casts) -> (TestRenderer, ObjectId) {
    let mut fixture = TestRenderer::new(create_top_camera(8.0));
    fixture.edit_environment(|environment| {
        (environment.sun.direction, environment.shadows.color) = (Vec3::NEG_Y, Color::BLACK)
    });
    fixture.spawn_shape(Shape::Plane, Object::ground().scale(8.0).material(create_unlit_material(WHITE)));
    let object =
        fixture.spawn_shape(Shape::Box, object.position([0.0, 1.0, 0.0]).shadow_only(true).casts(casts));
    (fixture, object)
}

#[test]
fn a_cached_shadow_follows_the_time_and_a_parameter() {
    for casts in [Casts::Scenery, Casts::High, Casts::Low] {
        let (mut fixture, object) = create_shadow_scene(
            Object::prop().material(create_offset_material([0.0; 3]).param("speed", [1.0, 0.0, 0.0])),
            casts,
        );
        let sample_shadows = |fixture: &mut TestRenderer| {
            let rendered = fixture.render_image();
            [-2.0, 0.0, 2.0].map(|x| rendered.sample_linear_green([x, 0.0, 0.0]) < 0.1)
        };
        assert_eq!(sample_shadows(&mut fixture), [false, true, false]);
        fixture.renderer.update(2.0);
        assert_eq!(sample_shadows(&mut fixture), [false, false, true], "{casts:?}");
        let moved_back =
            Object::prop().material(create_offset_material([-2.0, 0.0, 0.0])).position([0.0, 1.0, 0.0]);
        fixture.renderer.set_object(object, &moved_back.shadow_only(true).casts(casts)).unwrap();
        assert_eq!(sample_shadows(&mut fixture), [true, false, false], "{casts:?}");
    }
}

#[test]
fn a_time_independent_shape_keeps_its_cached_shadow() {
    let (mut fixture, _) = create_shadow_scene(
        Object::prop().material(create_surface_material("", "out.albedo.r = sin(time);")),
        Casts::Scenery,
    );
    let passes = [0.0, 1.0].map(|seconds| {
        fixture.renderer.update(seconds);
        fixture.render_image();
        fixture.stats.passes
    });
    assert!(passes[0] > 1 && passes[1] == 1, "{passes:?}");
}

#[test]
fn alpha_test_and_discard_apply_to_the_shadow() {
    let by_alpha = create_surface_material("", "out.alpha = step(time, s.local.x);").blend(Blend::Cutout);
    for material in [by_alpha, create_surface_material("", "if s.local.x < time { discard; }")] {
        let (mut fixture, _) = create_shadow_scene(
            Object::prop().scale([4.0, 0.2, 4.0]).material(material.clone()),
            Casts::Scenery,
        );
        for (seconds, expected) in [(0.0, [false, true]), (0.4, [false, false])] {
            fixture.renderer.update(seconds);
            let rendered = fixture.render_image();
            assert_eq!([-1.0, 1.0].map(|x| rendered.sample_linear_green([x, 0.0, 0.0]) < 0.1), expected);
        }
        let mut fixture = TestRenderer::new(create_front_camera(4.0));
        fixture
            .spawn_shape(Shape::Quad, Object::actor().material(material.over(&create_unlit_material(RED))));
        assert_eq!(fixture.render_image().count_color(RED), 32 * 64);
    }
}

#[test]
fn a_lighting_function_gets_the_sun_and_the_shadows() {
    let lit = create_shader_material("fn lighting(s: Surface, light: Light) -> vec3f {
        return vec3(dot(s.normal, light.to_sun) * 0.5 + 0.4, light.coverage, light.color.b * light.shadow.b); }");
    let mut fixture = TestRenderer::new(create_top_camera(8.0));
    fixture.edit_environment(|environment| {
        environment.sun =
            Sun { direction: Vec3::new(0.6, -0.8, 0.0), color: Color([1.0, 1.0, 0.5, 1.0].into()) };
        environment.shadows.color = Color::BLACK;
    });
    fixture.spawn_shape(Shape::Plane, Object::ground().scale(8.0).material(lit));
    fixture.spawn_shape(Shape::Box, Object::prop().position([0.0, 2.0, 0.0]).shadow_only(true));
    let rendered = fixture.render_image();
    rendered.assert_color([-2.0, 0.0, 0.0], Color([0.8, 0.0, 0.5, 1.0].into()));
    rendered.assert_color([1.5, 0.0, 0.0], Color([0.8, 1.0, 0.0, 1.0].into()));
}

#[test]
fn changing_a_parameter_builds_no_pipeline() {
    let create_tinted_material = || {
        create_surface_material("var<uniform> tint = vec3(0.0, 1.0, 0.0);", "out.albedo = tint;")
            .shading(Shading::Unlit)
    };
    let mut fixture = TestRenderer::new(create_front_camera(4.0));
    let object = fixture.spawn_shape(Shape::Quad, Object::actor().material(create_tinted_material()));
    fixture.render_image().assert_color([0.0; 3], parse_color(GREEN));
    assert!(fixture.stats.pipelines_built > 0);
    for red in (0..=250).step_by(5) {
        let color = Color::srgb(red, 10, 200);
        fixture
            .renderer
            .set_object(object, &Object::actor().material(create_tinted_material().param("tint", color)))
            .unwrap();
        fixture.render_image().assert_color([0.0; 3], color);
        assert_eq!(fixture.stats.pipelines_built, 0);
    }
}

#[test]
fn an_invalid_shader_leaves_the_previous_one_in_use() {
    let create_color_material = |color: &str| {
        create_surface_material("", &format!("\nout.albedo = {color};")).shading(Shading::Unlit)
    };
    let mut fixture = TestRenderer::new(create_front_camera(4.0));
    let reload = |fixture: &mut TestRenderer, color| {
        let materials = [("own".to_owned(), create_color_material(color))].into();
        fixture.renderer.set_environment(Environment { materials, ..fixture.renderer.environment().clone() })
    };
    reload(&mut fixture, "vec3(1.0, 0.0, 0.0)").unwrap();
    fixture.spawn_shape(Shape::Quad, Object::actor().material("own"));
    let Err(Error::Shader(error)) = reload(&mut fixture, "green") else { panic!("expected Error::Shader") };
    assert_eq!((&*error.file, error.line), ("own.wgsl", 2));
    fixture.render_image().assert_color([0.0; 3], parse_color(RED));
    reload(&mut fixture, "vec3(0.0, 1.0, 0.0)").unwrap();
    fixture.render_image().assert_color([0.0; 3], parse_color(GREEN));
}

#[test]
fn every_parameter_type_is_passed_to_the_shader() {
    let declared = "var<uniform> on = false; var<uniform> count = 1; var<uniform> bits = 1u;
        var<uniform> pair = vec2(0.0); var<uniform> overlay = vec4(vec2(0.0), 0.0, 0.25);";
    let body = "out.albedo = vec3(select(0.1, pair.y, on), f32(count + i32(bits)) * 0.1, overlay.a);";
    let material = create_surface_material(declared, body).shading(Shading::Unlit);
    let overridden =
        material.clone().param("on", true).param("count", -2.0).param("bits", 7.0).param("pair", [0.0, 0.75]);
    for (material, expected) in [
        (material, [0.1, 0.2, 0.25, 1.0]),
        (overridden.param("overlay", parse_color("#0009")), [0.75, 0.5, 0.6, 1.0]),
    ] {
        let mut fixture = TestRenderer::new(create_front_camera(4.0));
        fixture.spawn_shape(Shape::Quad, Object::actor().material(material));
        fixture.render_image().assert_color([0.0; 3], Color(expected.into()));
    }
}

#[test]
fn custom_textures_can_use_every_free_slot() {
    let create_grey_image = || sprites::create_solid_image([2; 2], "#808080");
    let avatar = Material::default()
        .shading(Shading::Mtoon)
        .mtoon(MToon::default().shift_texture(Texture::from(create_grey_image())));
    for (count, base_material, mirror) in
        [(7, Material::default(), false), (7, Material::default(), true), (6, avatar, false)]
    {
        let last = count - 1;
        let declarations: String = (1..last).map(|index| format!("var t{index}: DataTexture;")).collect();
        let text = format!(
            "var t0: texture_2d<f32>; {declarations} var t{last}: DataTexture; var<uniform> reach = 0.0;
            fn vertex(v: Vertex) -> Vertex {{
                var out = v; out.custom = textureSampleLevel(t{last}, t{last}_sampler, v.uv, 0.0); return out; }}
            fn lighting(s: Surface, light: Light) -> vec3f {{
                return vec3(textureSample(t0, t0_sampler, s.uv).r, s.custom.g, light.coverage); }}"
        );
        let material = create_shader_material(&text)
            .param("t0", create_grey_image())
            .param(format!("t{last}"), create_grey_image())
            .over(&base_material);
        let mut fixture = TestRenderer::new(create_top_camera(4.0));
        let mut ground = Object::ground().scale(4.0).material(material).lightmap(create_grey_image());
        ground.mirror = mirror.then(Mirror::water);
        fixture.spawn_shape(Shape::Plane, ground);
        fixture.spawn_shape(Shape::Box, Object::prop().position([1.5, 0.5, 1.5]));
        fixture
            .render_image()
            .assert_color([-1.0, 0.0, 0.0], Color([Color::decode(0.502), 0.502, 0.0, 1.0].into()));
    }
}

#[test]
fn a_subdivided_mirror_bends_and_still_reflects() {
    let text = "var<uniform> reach = 0.5; var<uniform> subdivisions = 1;
        fn vertex(v: Vertex) -> Vertex { var out = v; out.position.y += reach * (1.0 - 2.0 * abs(v.local.x)); return out; }";
    let [flat, bent] = [1.0, 8.0].map(|subdivisions| {
        let mut fixture = TestRenderer::new(Camera::new([0.0, 10.0, 14.0], [0.0; 3]).height(6.0));
        let material = create_shader_material(text)
            .param("subdivisions", subdivisions)
            .over(&create_unlit_material("#000"));
        let mirror = Mirror { strength: 1.0, resolution: 1.0, ..Mirror::default() };
        fixture.spawn_shape(Shape::Plane, Object::ground().scale(4.0).material(material).mirror(mirror));
        fixture.spawn_shape(
            Shape::Sphere,
            Object::actor().position([0.0, 1.0, -1.0]).scale(0.6).material(create_unlit_material(RED)),
        );
        fixture.render_image()
    });
    flat.assert_color([1.0, 0.15, -2.0], parse_color(BACKGROUND));
    bent.assert_color([1.0, 0.15, -2.0], Color::BLACK);
    flat.assert_color([0.0, -1.0, -1.0], parse_color(RED));
    bent.assert_color([0.0, -0.5, -1.0], parse_color(RED));
}

#[test]
fn a_sprite_in_a_2d_scene_gets_linear_light_and_uvs_from_0_to_1() {
    let mut fixture = sprites::create_2d_scene();
    let half_albedo = create_surface_material("", "out.albedo *= 0.5; if s.uv.x > 0.75 { discard; }");
    fixture.spawn_model(
        sprites::create_square_sprite("#ff8000"),
        sprites::create_object_at(0.0, 0.0).material(half_albedo),
    );
    fixture.spawn_model(
        sprites::create_square_sprite(BLUE),
        sprites::create_object_at(5.0, -1.5).material(create_offset_material([-5.0, 0.0, 0.0])),
    );
    let rendered = fixture.render_image();
    rendered.assert_color([0.2, 0.5, 0.0], Color((parse_color("#ff8000").rgb() * 0.5).extend(1.0)));
    rendered.assert_color([0.3, 0.5, 0.0], parse_color(BACKGROUND));
    rendered.assert_color([0.0, -1.0, 0.0], parse_color(BLUE));
}

#[test]
fn shader_emission_blooms_and_object_opacity_multiplies_shader_alpha() {
    let mut fixture = TestRenderer::new(create_front_camera(8.0));
    fixture.edit_environment(|environment| {
        (environment.world.background, environment.atmosphere.bloom) =
            (Color::BLACK.into(), Some(Bloom::default()))
    });
    fixture.spawn_shape(
        Shape::Quad,
        Object::actor().material(create_surface_material("", "out.emission = vec3(1.0, 0.0, 0.0);")),
    );
    let opaque = create_surface_material("", "out.alpha = 1.0;")
        .over(&create_unlit_material(WHITE))
        .blend(Blend::Alpha);
    fixture
        .spawn_shape(Shape::Quad, Object::actor().position([-3.0, 3.0, 0.0]).opacity(0.5).material(opaque));
    let rendered = fixture.render_image();
    assert!(rendered.sample_color([0.7, 0.0, 0.0])[0] > 60);
    assert!((rendered.sample_linear_green([-3.0, 3.0, 0.0]) - 0.5).abs() < 0.02);
}
