//! Bevy's own renderer, with a hand-written toon material, inverted hulls and a second camera for the mirror.
//!
//! Which of these switches are faster depends on the device, so the runner tries them: `direct` (no
//! indirect draws), `gpucull` (no culling on the CPU), `compress` (compressed vertex attributes), `srgb` (sprites
//! blend in sRGB) and `mesh2d` (each sprite is a mesh, instead of a quad of the batcher).

mod batched_sprites;
mod toon;

use bevy::{
    camera::{
        CompositingSpace,
        visibility::{DynamicSkinnedMeshBounds, NoCpuCulling, RenderLayers},
    },
    light::{
        CascadeShadowConfigBuilder, DirectionalLightShadowMap, NotShadowCaster, ShadowFilteringMethod,
        cluster::ClusterConfig,
    },
    mesh::skinning::SkinnedMesh,
    prelude::*,
    render::view::NoIndirectDrawing,
};
use contest::plan::{Group, Landscape, Role};
use contest::{Error, Job};
use race_bevy::{Cast, Look, Spawned, Walker, color, picture, plain_camera};
use std::collections::HashMap;
use toon::{Toon, Variant};

/// The render layer of the mirror's camera. Everything is on layer 0 too.
const REFLECTED: usize = 1;

struct HandWritten;

impl Look for HandWritten {
    fn landscape(
        &self,
        world: &mut World,
        job: &Job,
        plan: &Landscape,
        spawned: &Spawned,
    ) -> Result<(), Error> {
        spawn_sun(world, plan);
        let reflection = picture(world, job.size.map(|side| side.div_ceil(2)));
        let mirror_camera = spawn_mirror_camera(world, plan, spawned.camera, &reflection);
        for camera in [Some(spawned.camera), mirror_camera].into_iter().flatten() {
            let mut camera = world.entity_mut(camera);
            camera.insert(ShadowFilteringMethod::Hardware2x2);
            if job.has("direct") {
                camera.insert(NoIndirectDrawing);
            }
        }

        let lit = Toon {
            shade: color(&plan.sun.shade)?.into(),
            to_sun: -plan.sun.direction.normalize(),
            ..default()
        };
        // Groups that look alike share a material, so that Bevy can join their draws.
        let mut materials = HashMap::new();
        for (group, cast) in plan.groups.iter().zip(&spawned.groups) {
            let image = cast.texture.clone().or(group.mirror.map(|_| reflection.clone()));
            let (textured, mirror) = (group.texture.is_some(), group.mirror.is_some());
            let toon = Toon {
                color: color(&group.color)?.into(),
                amount: group.mirror.unwrap_or(2.0 * plan.sun.reach / plan.sun.texels as f32),
                image,
                variant: Variant { textured, receives: group.receives, mirror, outline: false },
                is_ground: group.role == Role::Ground,
                ..lit
            };
            let key = (&group.color, &group.texture, toon.variant, toon.is_ground);
            let material = materials.entry(key).or_insert_with(|| world.add_asset::<Toon>(toon));
            dress(world, job, group, cast.bodies.iter().chain(&cast.features), material, group.casts);
            outline(world, job, group, cast)?;
        }
        Ok(())
    }

    fn crowd(&self, job: &Job, mut camera: EntityWorldMut) {
        if job.has("srgb") {
            camera.insert(CompositingSpace::Srgb);
        }
        if !job.has("mesh2d") {
            camera.world_scope(batched_sprites::convert_sprites);
        }
    }
}

fn dress<'a>(
    world: &mut World,
    job: &Job,
    group: &Group,
    meshes: impl Iterator<Item = &'a Entity>,
    material: &Handle<Toon>,
    casts: bool,
) {
    let layers = RenderLayers::from_layers(if group.reflected { &[0, REFLECTED] } else { &[0] });
    let culled_by_gpu = job.has("gpucull");
    for &mesh in meshes {
        let mut mesh = world.entity_mut(mesh);
        mesh.remove::<MeshMaterial3d<StandardMaterial>>()
            .insert((MeshMaterial3d(material.clone()), layers.clone()));
        if !casts {
            mesh.insert(NotShadowCaster);
        }
        if culled_by_gpu {
            mesh.insert(NoCpuCulling);
        }
    }
}

/// Gives each character a second body, on the same skeleton.
fn outline(world: &mut World, job: &Job, group: &Group, cast: &Cast) -> Result<(), Error> {
    let Some(line) = &group.outline else { return Ok(()) };
    let variant = Variant { outline: true, ..default() };
    let material =
        world.add_asset(Toon { color: color(&line.color)?.into(), amount: line.width, variant, ..default() });
    let mut hulls = Vec::new();
    for &body in &cast.bodies {
        let (mesh, skin) = world.entity(body).get_components::<(&Mesh3d, &SkinnedMesh)>()?;
        hulls.push(world.spawn((mesh.clone(), skin.clone(), DynamicSkinnedMeshBounds, ChildOf(body))).id());
    }
    dress(world, job, group, hulls.iter(), &material, false);
    Ok(())
}

/// One cascade, fitted to the depths that are seen. The sun is not on the mirror's layer, where it would
/// cost a second shadow map.
fn spawn_sun(world: &mut World, plan: &Landscape) {
    world.insert_resource(DirectionalLightShadowMap { size: plan.sun.texels as usize });
    let (minimum_distance, maximum_distance) = (plan.camera.near, plan.camera.far);
    world.spawn((
        DirectionalLight { shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, minimum_distance, maximum_distance, ..default() }
            .build(),
        Transform::default().looking_to(plan.sun.direction, Vec3::Y),
    ));
}

/// A camera as far under the water as `camera` is over it, whose near plane is the water.
fn spawn_mirror_camera(
    world: &mut World,
    plan: &Landscape,
    camera: Entity,
    target: &Handle<Image>,
) -> Option<Entity> {
    let level = plan.groups.iter().find(|group| group.mirror.is_some())?.copies.first()?.position.y;
    let from = plan.camera.position.with_y(2.0 * level - plan.camera.position.y);
    let transform = Transform::from_translation(from).looking_to(plan.camera.look.reflect(Vec3::Y), Vec3::Y);
    let Projection::Perspective(lens) = world.get::<Projection>(camera)?.clone() else { return None };
    let near_clip_plane = (transform.rotation.inverse() * Vec3::Y).extend(from.y - level);
    let mut entity = world.spawn((
        Camera3d::default(),
        plain_camera(target, Color::NONE, -1),
        Projection::Perspective(PerspectiveProjection { near_clip_plane, ..lens }),
        transform,
        RenderLayers::layer(REFLECTED),
        ClusterConfig::None,
    ));
    if let Some(walk) = plan.camera.walk {
        entity.insert(Walker { from, walk });
    }
    Some(entity.id())
}

fn main() -> Result<(), Error> {
    race_bevy::race((toon::plugin, batched_sprites::plugin), HandWritten)
}
