//! kagee inside Bevy: the same entities as the Bevy contestant's, with `StandardMaterial`s and kagee's components.

use bevy::prelude::*;
use bevy_kagee::{
    Casts, Environment, KageeCamera, KageePlugin, Mirror, Outline, Receives, Reflected, Role, kagee,
};
use contest::plan::{self, Landscape};
use contest::{Error, Job};
use race_bevy::{Look, Spawned, color};

struct WithKagee;

impl Look for WithKagee {
    fn landscape(
        &self,
        world: &mut World,
        _: &Job,
        plan: &Landscape,
        spawned: &Spawned,
    ) -> Result<(), Error> {
        world.insert_resource(Environment { settings: environment(plan)?, from_bevy: false });
        world.entity_mut(spawned.camera).insert(KageeCamera::default());
        for (group, cast) in plan.groups.iter().zip(&spawned.groups) {
            let role = match group.role {
                plan::Role::Ground => Role::Ground,
                plan::Role::Prop => Role::Prop,
                plan::Role::Actor => Role::Actor,
            };
            // A character has the materials of its file.
            let paint = StandardMaterial {
                base_color: color(&group.color)?,
                base_color_texture: cast.texture.clone(),
                ..default()
            };
            let paint = MeshMaterial3d::<StandardMaterial>(world.add_asset(paint));
            for &root in &cast.roots {
                let mut root = world.entity_mut(root);
                root.insert((role, Reflected(group.reflected)));
                match &group.outline {
                    Some(line) => root.insert(Outline(
                        kagee::Outline::metres(line.width).color(kagee::Color::hex(&line.color)?),
                    )),
                    None => root.insert(paint.clone()),
                };
                if !group.casts {
                    root.insert(Casts::None);
                }
                if !group.receives {
                    root.insert(Receives::None);
                }
                if let Some(strength) = group.mirror {
                    root.insert(Mirror(kagee::Mirror { strength, resolution: 0.5, ..default() }));
                }
            }
        }
        Ok(())
    }

    fn crowd(&self, _: &Job, mut camera: EntityWorldMut) {
        camera.insert(KageeCamera::default());
    }
}

fn environment(plan: &Landscape) -> Result<kagee::Environment, Error> {
    let shade = kagee::Color::hex(&plan.sun.shade)?;
    let mut environment = kagee::Environment::default();
    environment.sun.direction = plan.sun.direction;
    environment.world.background = kagee::Color::hex(&plan.background)?.into();
    environment.shadows =
        kagee::Shadows { color: shade, resolution: Some(plan.sun.texels), spread: 0.0, ..default() };
    let two_tones =
        kagee::Material::default().ramp([(0.0, shade), (0.5, kagee::Color::WHITE)]).ramp_bias(0.5);
    environment.materials.insert("default".into(), two_tones);
    Ok(environment)
}

fn main() -> Result<(), Error> {
    race_bevy::race(KageePlugin, WithKagee)
}
