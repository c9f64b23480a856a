//! Ripples, foam, and which faces of a mesh are water.

use crate::reflections::create_unlit_prop;
use kagee::glam::{Vec2, Vec3};
use kagee::*;
use kagee_test_support::*;

fn create_water(position: [f32; 3], scale: [f32; 3]) -> Object {
    Object::ground().position(position).scale(scale).mirror(Mirror::water())
}

fn create_top_view(height: f32) -> TestRenderer {
    let mut fixture = TestRenderer::new(create_top_camera(height));
    fixture.edit_environment(|environment| environment.sun.direction = Vec3::NEG_Y);
    fixture
}

/// Counts the white pixels among 16 points from `start` to `end`, which are XZ coordinates.
fn count_foam(rendered: &RenderedImage, start: [f32; 2], end: [f32; 2]) -> usize {
    let points = (0..16).map(|index| Vec2::from(start).lerp(end.into(), index as f32 / 15.0));
    points.filter(|point| rendered.sample_color([point.x, 0.0, point.y])[0] > 225).count()
}

#[test]
fn ripples_are_continuous_as_the_camera_travels() {
    // The camera crosses a multiple of the 6 m tile size on each axis.
    for centre in [Vec3::new(6.0, 0.0, 0.0), Vec3::new(-12.0, 0.0, 6.0), Vec3::new(5004.0, 0.0, -4998.0)] {
        for rotation in [[0.0; 3], [90.0, 0.0, 0.0], [0.0, 0.0, 50.0]] {
            let water = create_water(centre.into(), [12_000.0, 1.0, 12_000.0]).rotation(rotation);
            let normal = water.transform().transform_vector3(Vec3::Y).normalize();
            let offset = if normal.z > 0.9 { Vec3::new(6.0, 6.0, 12.0) } else { Vec3::new(-6.0, 6.0, 6.0) };
            let create_camera = |shift: Vec3| Camera::new(centre + offset + shift, centre + shift);
            let mut fixture = TestRenderer::new(create_camera(Vec3::ZERO)).with_target([128; 2], Msaa::Off);
            fixture.spawn_shape(Shape::Plane, water);
            for direction in Vec3::AXES {
                let [before, after] = [-0.001, 0.001].map(|distance| {
                    fixture.camera = create_camera(direction * distance);
                    fixture.render_image()
                });
                let change_count = before.count_differences(&after, 6);
                assert!(change_count < 160, "{change_count} at {centre}, {rotation:?}, along {direction}");
            }
            let start = fixture.render_image();
            fixture.renderer.update(5.0);
            assert!(
                fixture.render_image().count_differences(&start, 6) > 1500,
                "the water must have ripples"
            );
        }
    }
}

#[test]
fn water_looks_the_same_5_km_from_the_origin() {
    // A multiple of the tile sizes of both ripple layers.
    let [near, far] = [Vec3::ZERO, Vec3::new(4800.0, 0.0, -5400.0)].map(|centre| {
        let mut fixture = TestRenderer::new(Camera::new(centre + Vec3::new(1.0, 4.0, 8.0), centre));
        fixture.spawn_shape(Shape::Plane, create_water([0.0; 3], [12_000.0, 1.0, 12_000.0]));
        fixture.spawn_shape(Shape::Box, create_unlit_prop("#f00", centre + Vec3::Y * 0.4, 1.0));
        fixture.render_image()
    });
    let difference_count = near.count_differences(&far, 12);
    assert!(difference_count < 650, "{difference_count}");
}

/// Returns a solid tile of 2 × 2 m with land at y = 0, and a channel 1.2 m wide along x at y = -0.1.
fn create_river_tile() -> Mesh {
    let profile = [
        [-1.0, -1.0],
        [-1.0, 0.0],
        [-0.6, 0.0],
        [-0.6, -0.1],
        [0.6, -0.1],
        [0.6, 0.0],
        [1.0, 0.0],
        [1.0, -1.0],
    ];
    let mut quads = Vec::new();
    for &[[z0, y0], [z1, y1]] in profile.array_windows() {
        quads.push([[-1.0, y0, z0], [-1.0, y1, z1], [1.0, y1, z1], [1.0, y0, z0]]);
        if z0 != z1 {
            quads.push([[-1.0, y0, z0], [-1.0, -1.0, z0], [-1.0, -1.0, z1], [-1.0, y1, z1]]);
            quads.push([[1.0, y1, z1], [1.0, -1.0, z1], [1.0, -1.0, z0], [1.0, y0, z0]]);
        }
    }
    let indices = (0..quads.len() as u32).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| quad * 4 + corner));
    Mesh {
        positions: quads.iter().flatten().map(|&point| point.into()).collect(),
        indices: indices.collect(),
        ..Mesh::default()
    }
}

fn render_river(mirror: Option<Mirror>) -> RenderedImage {
    let mut fixture = create_top_view(6.0);
    let model = fixture.renderer.add_model(Model::from(create_river_tile())).unwrap();
    for x in [-2.0, 0.0, 2.0] {
        let tile = Object { mirror: mirror.clone(), ..Object::ground().position([x, 0.0, 0.0]) };
        fixture.renderer.spawn(model, &tile).unwrap();
    }
    fixture.render_image()
}

#[test]
fn river_tiles_are_one_water_with_foam_only_at_the_banks() {
    let river = render_river(Some(Mirror::water()));
    assert_eq!(river.stats.reflection_views, 1);
    for z in [-0.57, 0.57] {
        assert!(count_foam(&river, [-2.5, z], [2.5, z]) >= 14);
    }
    for joint_x in [-1.0, 1.0] {
        assert_eq!(count_foam(&river, [joint_x - 0.2, 0.0], [joint_x + 0.2, 0.0]), 0);
    }
}

#[test]
fn the_land_of_a_river_tile_gets_no_colour_or_ripples() {
    let river = render_river(Some(Mirror::water()));
    let dry = render_river(None);
    for x in (-29..30).map(|index| index as f32 / 10.0) {
        assert_eq!(river.sample_color([x, 0.0, 0.8]), dry.sample_color([x, 0.0, 0.8]));
    }
    let flooded = render_river(Some(Mirror { basin: false, ..Mirror::water() }));
    assert_eq!(flooded.stats.reflection_views, 2);
    assert_ne!(flooded.sample_color([0.0, 0.0, 0.8]), dry.sample_color([0.0, 0.0, 0.8]));
}

#[test]
fn a_preset_colours_only_the_flat_faces_of_a_white_mesh() {
    let render = |shape: Shape, object: Object| {
        let mut fixture = TestRenderer::new(Camera::new([0.0, 3.0, 3.0], [0.0; 3]).height(2.0));
        fixture.spawn_shape(shape, object.material(Material::default().shading(Shading::Unlit)));
        fixture.render_image()
    };
    let is_blue = |[red, _, blue, _]: [u8; 4]| red < 200 && blue > red + 30;
    let ice = Object::ground().rotation([180.0, 0.0, 0.0]).mirror(Mirror::ice());
    let cone = render(Shape::Cone, ice.clone());
    assert!(is_blue(cone.sample_color([0.0, 0.5, 0.0])));
    cone.assert_color([0.0, -0.2, 0.0], Color::WHITE);
    assert_eq!(
        render(Shape::Cone, ice.clone().color(parse_color("#f00"))).sample_color([0.0, 0.5, 0.0])[0],
        255
    );
    // A mesh with no flat face is the preset's surface throughout.
    assert!(is_blue(render(Shape::Sphere, ice).sample_color([0.0; 3])));
}

#[test]
fn box_shaped_tiles_have_no_foam_or_views_at_their_joints() {
    let mut fixture = TestRenderer::new(Camera::new([5.0, 8.0, 7.0], [0.0; 3]));
    for index in 0..16 {
        let position = [(index % 4) as f32 - 1.5, -0.3, (index / 4) as f32 - 1.5];
        fixture.spawn_shape(Shape::Box, create_water(position, [1.0, 0.6, 1.0]));
    }
    let rendered = fixture.render_image();
    // The top, and the two outer sides that face the camera.
    assert_eq!(rendered.stats.reflection_views, 3);
    assert_eq!(count_foam(&rendered, [-1.5, 0.0], [1.5, 0.0]), 0);
}

#[test]
fn the_shore_of_a_lower_level_leaves_no_foam_on_a_higher_one() {
    let mut fixture = create_top_view(8.0);
    fixture.spawn_shape(Shape::Plane, create_water([0.0; 3], [8.0, 1.0, 8.0]));
    fixture.spawn_shape(Shape::Plane, create_water([0.0, 2.0, 0.0], [4.0, 1.0, 4.0]).casts(Casts::None));
    for x in [0.0, 3.0] {
        fixture.spawn_shape(Shape::Box, create_unlit_prop("#000", [x, 0.0, 0.0], 1.0));
    }
    let rendered = fixture.render_image();
    assert!(count_foam(&rendered, [2.6, 0.55], [3.4, 0.55]) >= 14);
    assert_eq!(count_foam(&rendered, [-0.4, 0.55], [0.4, 0.55]), 0);
}

#[test]
fn an_object_above_its_pool_gets_no_foam_from_the_levels_of_other_pools() {
    let mut fixture = create_top_view(12.0);
    let pool_centres: [Vec3; 12] = std::array::from_fn(|index| {
        Vec3::new((index % 4) as f32 * 3.0 - 4.5, index as f32 * 0.03, (index / 4) as f32 * 3.2 - 3.2)
    });
    for (index, centre) in pool_centres.into_iter().enumerate() {
        fixture.spawn_shape(Shape::Plane, create_water(centre.into(), [2.0, 1.0, 2.0]));
        let gap = if index == 5 { -0.2 } else { 0.01 };
        fixture.spawn_shape(Shape::Box, create_unlit_prop("#000", centre + Vec3::Y * (0.5 + gap), 1.0));
    }
    let rendered = fixture.render_image();
    for (index, Vec3 { x, z, .. }) in pool_centres.into_iter().enumerate() {
        let foam_count = count_foam(&rendered, [x - 0.4, z + 0.57], [x + 0.4, z + 0.57]);
        assert!(if index == 5 { foam_count >= 12 } else { foam_count == 0 }, "{foam_count} in pool {index}");
    }
}
