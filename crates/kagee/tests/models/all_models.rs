//! Properties that hold for every model.

use crate::{BACKGROUND, CORNER, create_model_scene};
use kagee::animation::{Player, Pose};
use kagee::*;
use kagee_test_macros::requires;
use kagee_test_support::{find_model_files, get_data_path};
use std::sync::Arc;

const SECONDS: f64 = 0.7;

fn create_animated_object(model: &Model) -> Object {
    let animation = model.clips.first().map(|clip| clip.name.as_str().into());
    Object { animation, ..Object::default() }.receives(Receives::None)
}

/// Returns `model` with `pose` applied to its vertices on the CPU, and no transforms, skins or morph targets.
fn apply_pose_on_cpu(model: &Model, pose: &Pose) -> Model {
    let apply_to_part = |part: &Part| {
        let (positions, normals) = pose.vertices(model, part);
        let mut mesh = Mesh { positions, normals, ..Mesh::clone(&part.of(model).mesh) };
        (mesh.joints, mesh.weights, mesh.morph_targets) = Default::default();
        if pose.model_from_node()[part.node].matrix3.determinant() < 0.0 {
            mesh.indices.reverse();
        }
        let primitives = vec![Primitive { mesh: mesh.into(), ..part.of(model).clone() }];
        Node { primitives, ..Node::default() }
    };
    let parts = Part::list(model, &Object::default(), &Default::default()).unwrap();
    Model { nodes: parts.iter().map(apply_to_part).collect(), ..Model::default() }
}

#[requires(shared_data)]
#[test]
fn the_gpu_skins_morphs_and_instances_every_model_as_the_cpu_does() {
    let files = [get_data_path("gltf"), get_data_path("packs")]
        .map(|directory| find_model_files(&directory))
        .concat();
    // One variant of each; the loader's own tests show that the others have the same shape.
    let mut visited_stems = std::collections::HashSet::new();
    for file in files.iter().filter(|file| visited_stems.insert(file.file_stem())) {
        let model = kagee_assets::load(file).unwrap();
        let object = create_animated_object(&model);
        let mut player = Player::new(Arc::new(model.clone()), 0.0);
        object.animation.iter().for_each(|clip| player.play(clip.clone()).unwrap());
        player.advance(SECONDS);
        let mut cpu_posed = create_model_scene(
            apply_pose_on_cpu(&model, player.pose()),
            create_animated_object(&Model::default()),
            CORNER,
        );
        let mut gpu_posed = create_model_scene(model, object, CORNER);
        gpu_posed.camera = cpu_posed.camera;
        gpu_posed.renderer.update(SECONDS);
        // The two models would get different levels of detail.
        [&mut gpu_posed, &mut cpu_posed]
            .into_iter()
            .for_each(|fixture| fixture.canvas.view.set_shortcuts(Shortcuts::NONE));
        let (actual, expected) = (gpu_posed.render_image(), cpu_posed.render_image());
        let drawn_count = actual.pixels().count() - actual.count_color(BACKGROUND);
        let difference_count = actual.count_differences(&expected, 8);

        assert!(
            drawn_count > 4000 && difference_count * 300 < drawn_count,
            "{}: {difference_count} of {drawn_count} differ",
            file.display()
        );
    }
}

#[requires(shared_data)]
#[test]
fn compressed_models_look_like_the_originals() {
    let gltf = get_data_path("gltf");
    for (original, compressed) in [
        ("Fox/glTF/Fox.gltf", "../compressed/Fox_meshopt.glb"),
        ("Fox/glTF/Fox.gltf", "../compressed/Fox_quantized.glb"),
        ("Fox/glTF/Fox.gltf", "../compressed/Fox_webp/Fox.gltf"),
        ("CesiumMan/glTF-Binary/CesiumMan.glb", "CesiumMan/glTF-Draco/CesiumMan.gltf"),
        (
            "MorphPrimitivesTest/glTF/MorphPrimitivesTest.gltf",
            "MorphPrimitivesTest/glTF-Draco/MorphPrimitivesTest.gltf",
        ),
        (
            "AnimatedMorphCube/glTF/AnimatedMorphCube.gltf",
            "AnimatedMorphCube/glTF-Quantized/AnimatedMorphCube.gltf",
        ),
    ] {
        let mut camera = None;
        let [expected, actual] = [original, compressed].map(|file| {
            let model = kagee_assets::load(gltf.join("khronos").join(file)).unwrap();
            let object = create_animated_object(&model);
            let mut fixture = create_model_scene(model, object, CORNER);
            fixture.camera = *camera.get_or_insert(fixture.camera);
            fixture.renderer.update(SECONDS);
            fixture.render_image()
        });
        let (drawn_count, difference_count) = (
            actual.pixels().count() - actual.count_color(BACKGROUND),
            actual.count_differences(&expected, 24),
        );
        // Quantized vertices move edges and band borders by a pixel.
        assert!(
            drawn_count > 4000 && difference_count * 20 < drawn_count,
            "{compressed}: {difference_count} of {drawn_count} differ"
        );
    }
}
