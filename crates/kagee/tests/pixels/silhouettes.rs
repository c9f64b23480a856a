use kagee::glam::Vec3;
use kagee::*;
use kagee_test_support::*;

const WALL: &str = "#c0c0c0";

/// Creates a 32 × 32 sprite of a disc in `color` on a transparent background.
pub fn create_disc_sprite(color: &str) -> Model {
    let color = parse_color(color).to_srgba();
    create_sprite_from_fn(|x, y| if (x - 15.5).hypot(y - 15.5) < 14.0 { color } else { [0; 4] })
}

pub fn create_sprite_from_fn(texel: impl Fn(f32, f32) -> [u8; 4]) -> Model {
    Sprite::from(Image::from_fn(32, 32, |x, y| texel(x as f32, y as f32))).into_model().unwrap()
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum GeometryKind {
    Meshes,
    Sprites,
    /// Sprites with fractional alpha, which are blended.
    BlendedSprites,
    Sprites2d,
}

const GEOMETRY_KINDS: [GeometryKind; 4] =
    [GeometryKind::Meshes, GeometryKind::Sprites, GeometryKind::BlendedSprites, GeometryKind::Sprites2d];

/// Objects 2 m wide, seen from the front at 32 pixels per metre, with larger `z` in front.
struct OcclusionFixture {
    renderer: TestRenderer,
    kind: GeometryKind,
}

impl OcclusionFixture {
    fn new(kind: GeometryKind) -> Self {
        let mut fixture = TestRenderer::new(create_front_camera(8.0));
        fixture.edit_environment(|environment| {
            (environment.world.sort_axis, environment.world.blend) =
                ((kind == GeometryKind::Sprites2d).then_some(Vec3::NEG_Z), Some(BlendSpace::Linear))
        });
        Self { renderer: fixture, kind }
    }

    fn spawn_object(&mut self, is_round: bool, color: &str, [x, z]: [f32; 2], object: Object) {
        let object = object.position([x, 0.0, z]).casts(Casts::None).pivot([0.5, 0.5]);
        let [r, g, b, _] = parse_color(color).to_srgba();
        let is_inside = |x: f32, y: f32| !is_round || (x - 15.5).hypot(y - 15.5) < 15.0;
        let background_alpha = if self.kind == GeometryKind::BlendedSprites { 1 } else { 0 };
        match self.kind {
            GeometryKind::Meshes => self.renderer.spawn_shape(
                if is_round { Shape::Sphere } else { Shape::Quad },
                object.scale([2.0, 2.0, 0.5]).material(create_unlit_material(color)),
            ),
            _ => self.renderer.spawn_model(
                create_sprite_from_fn(|x, y| {
                    [r, g, b, if is_inside(x, y) && (x, y) != (0.0, 0.0) { 255 } else { background_alpha }]
                }),
                object,
            ),
        };
    }

    fn spawn_actor(&mut self, position: [f32; 2], silhouette: &str) {
        self.spawn_object(true, "#f00", position, Object::actor().silhouette(parse_color(silhouette)));
    }

    fn spawn_wall(&mut self, position: [f32; 2]) {
        self.spawn_object(false, WALL, position, Object::prop());
    }
}

fn blend_over_wall(silhouette: &str) -> Color {
    Color(
        parse_color(WALL)
            .rgb()
            .lerp(parse_color(silhouette).rgb(), parse_color(silhouette).alpha())
            .extend(1.0),
    )
}

#[test]
fn overlapping_occluders_tint_the_silhouette_once() {
    for kind in GEOMETRY_KINDS {
        let [one, three] = [1, 3].map(|walls| {
            let mut scene = OcclusionFixture::new(kind);
            (1..=walls).for_each(|wall| scene.spawn_wall([1.0, wall as f32]));
            scene.spawn_actor([0.0, 0.0], "#0000ff80");
            scene.renderer.render_image()
        });
        // A blended sprite has one nearly transparent texel, of four pixels, which does accumulate.
        assert!(
            one.count_differences(&three, 0) <= if kind == GeometryKind::BlendedSprites { 4 } else { 0 },
            "{kind:?}"
        );
        three.assert_color([0.5, 0.0, 0.0], blend_over_wall("#0000ff80"));
        three.assert_color([-0.5, 0.0, 0.0], parse_color("#f00"));
        three.assert_color([0.9, 0.9, 0.0], parse_color(WALL));
    }
}

#[test]
fn only_a_frontmost_occluder_produces_a_silhouette() {
    for kind in GEOMETRY_KINDS {
        for (z, role, expected) in
            [(-1.0, Role::Prop, "#f00"), (1.0, Role::Ground, "#0f0"), (1.0, Role::Actor, "#0f0")]
        {
            let mut scene = OcclusionFixture::new(kind);
            scene.spawn_actor([0.0, 0.0], "#00f");
            scene.spawn_object(false, "#0f0", [0.0, z], Object::default().role(role));
            if z > 0.0 {
                scene.spawn_wall([0.0, 0.6]);
            }
            let rendered = scene.renderer.render_image();
            rendered.assert_color([0.0; 3], parse_color(expected));
            assert_eq!(rendered.count_color("#00f"), 0, "{kind:?} {role:?}");
        }
    }
}

#[test]
fn two_hidden_actors_keep_their_colours_and_the_nearer_wins() {
    for kind in GEOMETRY_KINDS {
        for order in [[0, 1], [1, 0]] {
            let mut scene = OcclusionFixture::new(kind);
            scene.spawn_wall([-1.0, 3.0]);
            scene.spawn_wall([1.0, 3.0]);
            for (position, color) in
                order.map(|index| [([-0.5, 0.0], "#0000ff80"), ([0.5, 1.0], "#00ff0080")][index])
            {
                scene.spawn_actor(position, color);
            }
            let rendered = scene.renderer.render_image();
            for (x, color) in [(-1.0, "#0000ff80"), (0.1, "#00ff0080"), (1.0, "#00ff0080")] {
                rendered.assert_color([x, 0.0, 0.0], blend_over_wall(color));
            }
        }
    }
}

#[test]
fn an_actor_is_drawn_normally_through_an_occluders_transparent_texels() {
    for kind in [GeometryKind::Sprites, GeometryKind::BlendedSprites, GeometryKind::Sprites2d] {
        let mut scene = OcclusionFixture::new(kind);
        scene.spawn_object(false, "#f00", [0.0, 0.0], Object::actor().silhouette(parse_color("#00f")));
        scene.spawn_object(true, WALL, [0.0, 1.0], Object::prop());
        let rendered = scene.renderer.render_image();
        rendered.assert_color([0.0; 3], parse_color("#00f"));
        assert!(
            max_channel_difference(rendered.sample_color([0.9, 0.9, 0.0]), [255, 0, 0, 255]) < 8,
            "{kind:?}"
        );
    }
}

#[test]
fn self_occlusion_produces_no_silhouette() {
    let create_box = |x: f32, z: f32| (Shape::Box, Object::prop().position([x, 0.0, z]));
    for role in [Role::Actor, Role::Prop] {
        let mut scene = OcclusionFixture::new(GeometryKind::Meshes);
        let outlined = create_unlit_material("#f00").outline(Outline::metres(0.1));
        scene.renderer.spawn_model(
            merge_shapes(&[create_box(0.0, -2.0), create_box(-0.4, 0.0)]),
            Object::default()
                .role(role)
                .material(outlined)
                .silhouette(parse_color("#0000ff80"))
                .casts(Casts::None),
        );
        scene.spawn_wall([1.3, 3.0]);
        scene.spawn_actor([-1.5, -5.0], "#0f0");
        let rendered = scene.renderer.render_image();
        rendered.assert_color([-0.2, 0.0, 0.0], parse_color("#f00"));
        rendered.assert_color([0.15, 0.0, 0.0], Outline::default().color);
        rendered.assert_color([0.4, 0.0, 0.0], blend_over_wall("#0000ff80"));
        rendered
            .assert_color([-0.75, 0.0, 0.0], parse_color(if role == Role::Prop { "#0f0" } else { "#f00" }));
    }
}

#[test]
fn a_silhouette_can_be_an_outline() {
    for kind in GEOMETRY_KINDS {
        let mut scene = OcclusionFixture::new(kind);
        scene.spawn_object(
            true,
            "#f00",
            [0.0, 0.0],
            Object::actor().silhouette(Silhouette { color: parse_color("#00f"), outline: 4.0 }),
        );
        scene.spawn_wall([1.0, 2.0]);
        let rendered = scene.renderer.render_image();
        let line = (128..190).filter(|&x| rendered.image.pixel(x, 128) == [0, 0, 255, 255]).count();
        assert!((3..=5).contains(&line), "{kind:?}: {line}");
        rendered.assert_color([0.5, 0.0, 0.0], parse_color(WALL));
        rendered.assert_color([-1.06, 0.0, 0.0], parse_color("#000040"));
    }
}

#[test]
fn msaa_changes_only_edges() {
    for kind in GEOMETRY_KINDS {
        let [off, on] = [Msaa::Off, Msaa::X4].map(|msaa| {
            let mut scene = OcclusionFixture::new(kind);
            scene.renderer = scene.renderer.with_target([256; 2], msaa);
            scene.spawn_actor([0.0, 0.0], "#0000ff80");
            [1.0, 2.0].into_iter().for_each(|z| scene.spawn_wall([1.0, z]));
            scene.renderer.render_image()
        });
        assert!(
            on.count_differences(&off, 1) <= if kind == GeometryKind::Meshes { 260 } else { 0 },
            "{kind:?}"
        );
    }
}

#[test]
fn ten_or_ten_thousand_occluders_from_many_images_take_the_same_few_draws() {
    for is_2d in [true, false] {
        let [few, many] = [10, 10_000].map(|count| {
            let mut fixture = TestRenderer::new(create_front_camera(8.0));
            fixture
                .edit_environment(|environment| environment.world.sort_axis = is_2d.then_some(Vec3::NEG_Z));
            let trees: Vec<_> = (0..count.min(200))
                .map(|shade| {
                    fixture.renderer.add_model(create_disc_sprite(&format!("#00{shade:02x}00"))).unwrap()
                })
                .collect();
            for index in 0..count {
                let position = [(index % 7) as f32 * 0.1, -0.3, index as f32 * 0.001 - 0.0045];
                fixture
                    .renderer
                    .spawn(
                        trees[index % trees.len()],
                        &Object::prop().position(position).scale(0.3).casts(Casts::None),
                    )
                    .unwrap();
            }
            fixture.spawn_model(
                create_disc_sprite("#f00"),
                Object::actor().pivot([0.5, 0.5]).silhouette(parse_color("#00f")).casts(Casts::None),
            );
            fixture.render_image().assert_color([0.5, 0.0, 0.0], parse_color("#00f"));
            fixture.stats.draw_calls
        });
        assert!(few == many && many <= 4, "{few} and {many}");
    }
}

#[test]
fn an_occluder_can_open_a_soft_hole_or_fade_for_an_actor_behind_it() {
    for kind in GEOMETRY_KINDS {
        for (method, z) in [(RevealMethod::Hole, -3.0), (RevealMethod::Fade, -3.0), (RevealMethod::Hole, 3.0)]
        {
            let mut scene = OcclusionFixture::new(kind);
            scene.spawn_object(
                true,
                "#f00",
                [0.0, z],
                Object::actor().reveal(Reveal { method, radius: Some(0.8), opacity: 0.25 }),
            );
            scene.spawn_wall([0.0, 0.0]);
            scene.spawn_wall([2.9, 0.0]);
            let rendered = scene.renderer.render_image();
            let blend_through_wall =
                |color: &str| Color(parse_color(color).0.lerp(parse_color(WALL).0, 0.25));
            rendered.assert_color(
                [0.0; 3],
                if z > 0.0 { parse_color("#f00") } else { blend_through_wall("#f00") },
            );
            rendered.assert_color(
                [0.9, -0.9, 0.0],
                if method == RevealMethod::Fade { blend_through_wall("#000040") } else { parse_color(WALL) },
            );
            rendered.assert_color([2.9, 0.0, 0.0], parse_color(WALL));
            if (method, z) == (RevealMethod::Hole, -3.0) {
                assert!((0.2..0.45).contains(&rendered.sample_linear_green([0.64, 0.0, 0.0])), "{kind:?}");
            }
        }
    }
}
