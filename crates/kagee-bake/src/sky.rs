//! Sky occlusion and one bounce, by short rays.
//!
//! Only what is near counts, and the nearer the more. That draws contact shade in corners and under
//! eaves, and leaves open ground at exactly full light, which a toon picture needs.

use crate::sun::spiral;
use crate::world::{FAR, Hit, Point, World};
use glam::Vec3A;

/// Metres within which a surface hides the sky.
pub(crate) const REACH: f32 = 1.5;
/// How much of the light that a white, sunlit surface hides it gives back.
const BOUNCE: f32 = 0.65;

/// `count` directions about +Z, denser where they carry more light.
pub(crate) fn directions(count: usize) -> Vec<Vec3A> {
    spiral(count).map(|(share, way)| (way * share.sqrt()).extend((1.0 - share).sqrt()).into()).collect()
}

pub(crate) struct Sky<'a> {
    world: &'a World,
    toward_sun: Vec3A,
    probes: Vec<Vec3A>,
}

impl<'a> Sky<'a> {
    pub fn new(world: &'a World, toward_sun: Vec3A) -> Self {
        Self { world, toward_sun, probes: directions(7) }
    }

    /// The share of each channel's light that is lost at `point`: what is hidden, less what bounces.
    pub fn loss(&self, point: Point, directions: impl Iterator<Item = Vec3A>) -> Vec3A {
        let (mut loss, mut count) = (Vec3A::ZERO, 0.0);
        let from = point.lifted();
        for way in about(point, directions) {
            count += 1.0;
            let Some(hit) = self.occluder(point, way) else { continue };
            let face = hit.face() * -hit.face().dot(way).signum();
            // A toon surface is fully lit well before it faces the sun.
            let mut lit = (face.dot(self.toward_sun) * 3.0).clamp(0.0, 1.0);
            if lit > 0.0 {
                let there = from + way * hit.distance + face * hit.lift();
                lit *= 1.0 - self.world.coverage(there, self.toward_sun, FAR);
            }
            let bounced = if lit > 0.0 { hit.albedo() * (BOUNCE * lit) } else { Vec3A::ZERO };
            let near = 1.0 - hit.distance / REACH;
            loss += (1.0 - bounced) * (hit.alpha * near * near);
        }
        loss / count
    }

    /// The nearest thing within reach, past any decal. Footprints and ripples are sheets of ground laid
    /// just over other ground, and would leave a dark halo on it.
    fn occluder(&self, point: Point, way: Vec3A) -> Option<Hit<'a>> {
        const DECAL_HEIGHT: f32 = 0.05;
        let from = point.lifted();
        let hit = self.world.nearest(from, way, REACH)?;
        let low = hit.distance * way.dot(point.face) < DECAL_HEIGHT;
        if !low || hit.casts() || hit.face().dot(point.face) < 0.9 || hit.face().dot(way) < 0.0 {
            return Some(hit);
        }
        let past = hit.distance + hit.lift();
        let mut beyond = self.world.nearest(from + way * past, way, REACH - past)?;
        beyond.distance += past;
        Some(beyond)
    }

    /// Whether `point` is inside a solid or under the ground: it sees no sky, and mostly backs of faces.
    pub fn is_buried(&self, point: Point) -> bool {
        let (mut backs, mut fronts) = (0, 0);
        for way in about(point, self.probes.iter().copied()) {
            match self.world.nearest(point.lifted(), way, FAR) {
                Some(hit) if hit.alpha < 1.0 => return false,
                Some(hit) if hit.face().dot(way) > 0.0 => backs += 1,
                Some(_) => fronts += 1,
                None if way.y > 0.2 => return false,
                // Under the ground there is nothing below to hit.
                None => {}
            }
        }
        backs > 0 && backs >= fronts
    }
}

/// Turns directions about +Z to be about the point's normal, and keeps them out of its triangle.
fn about(point: Point, directions: impl Iterator<Item = Vec3A>) -> impl Iterator<Item = Vec3A> {
    let (x, y) = point.normal.any_orthonormal_pair();
    directions.map(move |local| {
        let way = x * local.x + y * local.y + point.normal * local.z;
        way - point.face * (2.0 * way.dot(point.face).min(0.0))
    })
}
