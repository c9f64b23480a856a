//! Finds the actors that cast a shadow from each light.
//!
//! A capsule occluder is one texel: the position of its base; then its height in 1/256 m, its radius as a fraction
//! of the height, and the strength of its shadow.

use super::{LightGrid, ResolvedLight, TexelTable};
use crate::Error;
use crate::gpu::{DataTexture, Texel};
use crate::scene::{Scene, SceneObject};
use glam::Vec3;
use kagee_data::Casts;

/// The count must fit in three bits.
const MAX_OCCLUDERS_PER_LIGHT: usize = 6;
/// The limit of a capsule's radius over its height. Bounds include swords and tails, so they overestimate it.
const MAX_RADIUS_RATIO: f32 = 0.2;

#[derive(Clone, Copy)]
struct CapsuleOccluder {
    base: Vec3,
    height: f32,
    radius: f32,
    /// From the light, in the ground plane.
    distance: f32,
}

impl CapsuleOccluder {
    fn from_actor(actor: &SceneObject, is_2d: bool) -> Self {
        let origin = Vec3::from(actor.world_from_model.translation);
        let half_size = actor.bounds.half();
        let height = (half_size.y * 2.0).clamp(0.01, 255.0);
        let half_width = if is_2d { half_size.x } else { half_size.x.max(half_size.z) };
        let base = if is_2d { origin } else { origin.with_y(actor.bounds.min.y) };
        Self { base, height, radius: half_width.min(height * MAX_RADIUS_RATIO), distance: 0.0 }
    }

    fn pack_texel(&self, strength: f32) -> Texel {
        let [x, y, z] = self.base.to_array().map(f32::to_bits);
        let [radius, strength] = [self.radius / self.height / MAX_RADIUS_RATIO, strength]
            .map(|fraction| (fraction * 255.0) as u32);
        [x, y, z, ((self.height * 256.0) as u32) << 16 | radius.max(1) << 8 | strength]
    }
}

#[derive(Default)]
pub(super) struct OccluderLists {
    /// For each light, nearest first, with one more occluder than is drawn.
    nearest: Vec<Vec<CapsuleOccluder>>,
    texels: Vec<Texel>,
    table: TexelTable,
    address: u32,
}

impl OccluderLists {
    /// Lists the actors in `layers` for each light. Returns whether any light could have an occluder, so that
    /// pipelines do not change as actors approach.
    pub fn update(
        &mut self,
        data: &mut DataTexture,
        scene: &Scene,
        layers: u64,
        grid: &LightGrid,
        lights: &[ResolvedLight],
    ) -> Result<bool, Error> {
        self.nearest.iter_mut().for_each(Vec::clear);
        self.nearest.resize_with(lights.len(), Vec::new);
        let can_cast = |actor: &SceneObject| {
            actor.prefab.settings.casts != Some(Casts::None) && actor.layers & layers != 0
        };
        let mut casters = scene.iter_actors().filter(|(_, actor)| can_cast(actor)).peekable();
        if lights.iter().all(|light| light.shadow_strength == 0.0) || casters.peek().is_none() {
            return Ok(false);
        }
        let mode = scene.mode();
        for (key, actor) in casters {
            if !actor.is_shown || actor.parent.is_some() || actor.bounds.is_empty() {
                continue;
            }
            let occluder = CapsuleOccluder::from_actor(actor, mode.is_2d());
            let ground_position = mode.project_to_ground(occluder.base);
            for index in grid.iter_lights_at(ground_position) {
                let light = &lights[index];
                let nearest = &mut self.nearest[index];
                let distance = ground_position.distance(mode.project_to_ground(light.position));
                let rank = nearest.partition_point(|other| other.distance <= distance);
                let is_lit =
                    distance < light.radius && light.shadow_strength > 0.0 && light.owner != Some(key);
                if is_lit && rank <= MAX_OCCLUDERS_PER_LIGHT {
                    nearest.truncate(MAX_OCCLUDERS_PER_LIGHT);
                    nearest.insert(rank, CapsuleOccluder { distance, ..occluder });
                }
            }
        }
        self.pack_texels(lights);
        self.address = self.table.upload(data, &self.texels)?;
        Ok(true)
    }

    fn pack_texels(&mut self, lights: &[ResolvedLight]) {
        self.texels.clear();
        for (light, nearest) in lights.iter().zip(&self.nearest) {
            let cutoff_distance =
                nearest.get(MAX_OCCLUDERS_PER_LIGHT).map_or(light.radius, |next| next.distance);
            for occluder in nearest.iter().take(MAX_OCCLUDERS_PER_LIGHT) {
                // A shadow fades out before a nearer actor displaces it, and as its actor reaches the light.
                let far_fade = (cutoff_distance - occluder.distance) / (0.1 * light.radius);
                let near_fade = occluder.distance / occluder.radius.max(1e-6) - 0.5;
                self.texels.push(
                    occluder.pack_texel(light.shadow_strength * far_fade.min(near_fade).clamp(0.0, 1.0)),
                );
            }
        }
    }

    /// Yields, for each light, the address of its occluders × 8 + their count.
    pub fn iter_links(&self) -> impl Iterator<Item = u32> {
        self.nearest.iter().scan(self.address, |address, nearest| {
            let count = nearest.len().min(MAX_OCCLUDERS_PER_LIGHT) as u32;
            let link = if count == 0 { 0 } else { *address << 3 | count };
            *address += count;
            Some(link)
        })
    }
}
