//! Compressed and quantised vertex attributes.

use crate::fixture::{BACKGROUND, BevyFixture, create_bevy_image, create_mesh};
use crate::images::{assert_images_match, count_color, count_differences};
use bevy::gltf::GltfLoaderSettings;
use bevy::mesh::{AttributeQuantization, MeshCompressionArgs, UvChannel};
use bevy::prelude::*;
use bevy_kagee::{NoShortcuts, RenderedByKagee, Role};

/// An off-centre sphere with vertex colours, and UV sets that have different ranges within 0 to 1.
fn create_test_mesh() -> Mesh {
    let kagee::Mesh { positions, uvs: [uvs, _], .. } = kagee::Shape::Sphere.mesh();
    let colors: Vec<_> = positions.iter().map(|position| (*position + 0.5).extend(1.0)).collect();
    let remap_uvs = |scale: f32, offset: f32| Vec::from_iter(uvs.iter().map(|uv| *uv * scale + offset));
    create_mesh(kagee::Shape::Sphere)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, remap_uvs(0.5, 0.25))
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, remap_uvs(0.3, 0.6))
        .transformed_by(Transform::from_xyz(0.3, 0.2, 0.0).with_scale(vec3(3.0, 2.0, 1.0)))
}

#[test]
fn compressed_and_quantized_attributes_render_as_the_originals() {
    let mut fixture = BevyFixture::new([64, 64]);
    let camera = fixture.spawn_matching_camera(&kagee::Camera::new([0.0, 0.0, 8.0], [0.0; 3]));
    fixture.entity_mut(camera).insert(NoShortcuts);
    let gradient = kagee::Image::from_fn(2, 2, |x, y| [255 - x as u8 * 150, 255 - y as u8 * 150, 255, 255]);
    let gradient =
        Image { sampler: bevy::image::ImageSampler::linear(), ..create_bevy_image(&gradient, default()) };
    let texture = Some(fixture.world_mut().add_asset(gradient));
    let material = fixture.world_mut().add_asset::<StandardMaterial>(StandardMaterial {
        base_color_texture: texture.clone(),
        emissive: LinearRgba::rgb(0.3, 0.3, 0.0),
        emissive_texture: texture,
        emissive_channel: UvChannel::Uv1,
        ..default()
    });
    let entity = fixture.spawn_entity((MeshMaterial3d(material), bevy_kagee::Casts::None));
    let mut render_mesh = |mesh: Mesh| {
        let mesh = Mesh3d(fixture.world_mut().add_asset(mesh));
        fixture.entity_mut(entity).insert(mesh);
        let image = fixture.render_image();
        assert!(fixture.entity_mut(entity).contains::<RenderedByKagee>());
        image
    };
    let expected = render_mesh(create_test_mesh());
    for attribute in [Mesh::ATTRIBUTE_COLOR, Mesh::ATTRIBUTE_UV_0, Mesh::ATTRIBUTE_UV_1] {
        let image = render_mesh(create_test_mesh().with_removed_attribute(attribute));
        assert!(count_differences(&image, &expected) > 100, "{} has no effect", attribute.name);
    }

    assert_images_match(
        &render_mesh(create_test_mesh().compressed_mesh(&MeshCompressionArgs::regular()).unwrap()),
        &expected,
    );
    use AttributeQuantization::*;
    for quantization in [Unorm8, Snorm8, Unorm16, Snorm16, Float16] {
        let mut mesh = create_test_mesh();
        for attribute in [Mesh::ATTRIBUTE_COLOR, Mesh::ATTRIBUTE_UV_0, Mesh::ATTRIBUTE_UV_1] {
            mesh.quantize_float32_attribute(attribute, quantization).unwrap();
        }
        assert_images_match(&render_mesh(mesh), &expected);
    }
}

#[test]
fn a_skinned_gltf_model_loaded_with_mesh_compression_matches_its_scene_file() {
    let toml = "[camera]\nposition = [3, 1.5, 2]\nlook_at = [0, 0.3, 0]\n[[object]]\nmodel = 'fox.glb'\nrole = 'actor'\n";
    let mut fixture = BevyFixture::new([96, 64]);
    fixture.files.copy_demo_file("fox.glb");
    let camera = fixture.spawn_scene_camera(toml);
    fixture.entity_mut(camera).insert(NoShortcuts);
    let server = fixture.world_mut().resource::<AssetServer>().clone();
    let enable_compression =
        |settings: &mut GltfLoaderSettings| settings.mesh_compression = Some(MeshCompressionArgs::regular());
    let gltf: Handle<Gltf> = server.load_builder().with_settings(enable_compression).load("fox.glb");
    fixture.wait_until(|_| server.is_loaded_with_dependencies(&gltf));
    let scene = fixture.world_mut().resource::<Assets<Gltf>>().get(&gltf).unwrap().scenes[0].clone();
    let model = fixture.spawn_entity((WorldAssetRoot(scene), Role::Actor));
    crate::models::seek_bevy_animation(&mut fixture, model, "fox.glb", "walk", 0.15);

    let image = fixture.assert_matches_scene(&format!("{toml}animation = {{ clip = 'walk', start = 0.15 }}"));
    assert!(count_color(&image, BACKGROUND) < 96 * 62);
    let world = fixture.world_mut();
    let meshes: Vec<_> = world.query::<&Mesh3d>().iter(world).map(|mesh| mesh.id()).collect();
    for id in meshes {
        let positions = world.resource::<Assets<Mesh>>().get(id).unwrap().attribute(Mesh::ATTRIBUTE_POSITION);
        assert_eq!(positions.map(wgpu::VertexFormat::from), Some(wgpu::VertexFormat::Snorm16x4));
    }
}
