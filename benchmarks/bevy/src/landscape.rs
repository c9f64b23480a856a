//! A landscape's meshes, skeletons and camera, with no materials. Copies of a model share its mesh, so Bevy
//! instances them.

use crate::motion::{Facing, Stride, Walker};
use crate::{color, plain_camera, texture, wait_for};
use bevy::{
    animation::{AnimatedBy, AnimationTargetId},
    camera::{
        primitives::Aabb,
        visibility::{DynamicSkinnedMeshBounds, VisibilityClass},
    },
    gltf::{GltfMaterialExtras, GltfMaterialName, GltfMesh, GltfMeshName, GltfSceneName},
    light::cluster::ClusterConfig,
    mesh::skinning::SkinnedMesh,
    prelude::*,
};
use contest::Error;
use contest::plan::{Group, Landscape, Placement};
use std::{collections::HashMap, path::Path};

/// A landscape's entities.
pub struct Spawned {
    /// One for each of the plan's groups.
    pub groups: Vec<Cast>,
    /// The camera.
    pub camera: Entity,
}

/// The copies of one model.
#[derive(Default)]
pub struct Cast {
    /// Each copy's topmost entity.
    pub roots: Vec<Entity>,
    /// Each copy's main mesh.
    pub bodies: Vec<Entity>,
    /// Each character's eyes, brows and mouth.
    pub features: Vec<Entity>,
    /// Their texture.
    pub texture: Option<Handle<Image>>,
}

pub fn spawn(
    app: &mut App,
    folder: &Path,
    plan: &Landscape,
    target: &Handle<Image>,
) -> Result<Spawned, Error> {
    // A glTF scene is copied by reflection. Bevy's `reflect_auto_register` would register every type instead.
    app.register_type::<(Transform, GlobalTransform, TransformTreeChanged, Children, ChildOf, Name)>()
        .register_type::<(Visibility, InheritedVisibility, ViewVisibility, VisibilityClass, Aabb)>()
        .register_type::<(Mesh3d, MeshMaterial3d<StandardMaterial>, SkinnedMesh, DynamicSkinnedMeshBounds)>()
        .register_type::<(GltfMaterialExtras, GltfMaterialName, GltfMeshName, GltfSceneName)>()
        .register_type::<(AnimationPlayer, AnimatedBy, AnimationTargetId)>();
    let server = app.world().resource::<AssetServer>().clone();
    let files: Vec<Handle<Gltf>> = plan.groups.iter().map(|group| server.load(group.model.clone())).collect();
    let mut textures = HashMap::new();
    for name in plan.groups.iter().flat_map(|group| &group.texture) {
        if !textures.contains_key(name) {
            textures.insert(name, app.world_mut().add_asset(texture::load(&folder.join(name))?));
        }
    }
    files.iter().try_for_each(|file| wait_for(app, file.id().untyped()))?;
    let world = app.world_mut();
    let groups = plan.groups.iter().zip(&files).map(|(group, file)| {
        let spawn = if group.outline.is_some() { characters } else { props };
        let cast =
            spawn(world, group, file).ok_or_else(|| format!("{} is not as the plan says", group.model))?;
        Ok(Cast { texture: group.texture.as_ref().map(|name| textures[name].clone()), ..cast })
    });
    let groups = groups.collect::<Result<_, Error>>()?;

    let camera = &plan.camera;
    let lens = PerspectiveProjection {
        fov: camera.fov.to_radians(),
        near: camera.near,
        far: camera.far,
        ..default()
    };
    let mut entity = world.spawn((
        Camera3d::default(),
        plain_camera(target, color(&plan.background)?, 0),
        Projection::Perspective(lens),
        Transform::from_translation(camera.position).looking_to(camera.look, Vec3::Y),
        ClusterConfig::None,
    ));
    if let Some(walk) = camera.walk {
        entity.insert(Walker { from: camera.position, walk });
    }
    Ok(Spawned { groups, camera: entity.id() })
}

fn place<'w>(world: &'w mut World, copy: &Placement, thing: impl Bundle) -> EntityWorldMut<'w> {
    let transform = Transform {
        translation: copy.position,
        rotation: Quat::from_rotation_y(copy.turn.to_radians()),
        scale: Vec3::splat(copy.scale.unwrap_or(1.0)),
    };
    match copy.walk {
        Some(walk) => world.spawn((thing, transform, Walker { from: copy.position, walk })),
        None => world.spawn((thing, transform)),
    }
}

fn props(world: &mut World, group: &Group, file: &Handle<Gltf>) -> Option<Cast> {
    let file = world.resource::<Assets<Gltf>>().get(file)?;
    let mesh =
        world.resource::<Assets<GltfMesh>>().get(file.meshes.first()?)?.primitives.first()?.mesh.clone();
    let roots: Vec<_> =
        group.copies.iter().map(|copy| place(world, copy, Mesh3d(mesh.clone())).id()).collect();
    Some(Cast { bodies: roots.clone(), roots, ..default() })
}

fn characters(world: &mut World, group: &Group, file: &Handle<Gltf>) -> Option<Cast> {
    let file = world.resource::<Assets<Gltf>>().get(file)?;
    let (scene, clip) = (file.scenes.first()?.clone(), file.animations.first()?.clone());
    let length = world.resource::<Assets<AnimationClip>>().get(&clip)?.duration();
    let (graph, node) = AnimationGraph::from_clip(clip);
    let graph = AnimationGraphHandle(world.add_asset(graph));
    let mut cast = Cast::default();
    for copy in &group.copies {
        cast.roots.push(place(world, copy, (WorldAssetRoot(scene.clone()), Facing)).id());
    }
    world.run_schedule(SpawnScene);
    let mut children = world.query::<&Children>();
    for (&root, copy) in cast.roots.iter().zip(&group.copies) {
        for part in children.query(world).iter_descendants(root).collect::<Vec<_>>() {
            let mut part = world.entity_mut(part);
            match part.get::<GltfMeshName>().map(|name| name.0.as_str()) {
                Some("Body") => cast.bodies.push(part.id()),
                Some(_) => cast.features.push(part.id()),
                None => {}
            }
            if let Some(mut player) = part.get_mut::<AnimationPlayer>() {
                // `stride` moves it, so that the pose depends on the scene's time alone.
                player.play(node).pause();
                part.insert((graph.clone(), Stride { start: copy.walk?.start, length }));
            }
        }
    }
    (cast.bodies.len() == cast.roots.len()).then_some(cast)
}
