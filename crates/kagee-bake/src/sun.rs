//! The sun's soft shadow, by rays.
//!
//! On level ground an edge must be `blur + spread × distance` wide, whichever way it runs and however
//! low the sun is. A round sun would not give that. So each ray takes one level offset `u`, starts
//! `u × blur` aside, and drifts a further `u × spread` for each metre until [`Shadows::SPREAD_REACH`].
//! As both terms share `u`, the widths add.

use crate::world::{FAR, Point, World};
use crate::{Error, Input};
use glam::{Vec2, Vec3, Vec3A};
use kagee_data::{Casts, Environment, Shadows};

/// The farthest offset, in widths. Offsets have the bell-shaped density `(1 − r²)²`, of which 10% lies
/// beyond a line 0.4716 from the centre.
const RADIUS: f32 = 1.0 / (2.0 * 0.4716);

/// `count` points that spread evenly over a disc, each as the share of the disc that is nearer to the
/// centre, and a direction.
pub(crate) fn spiral(count: usize) -> impl Iterator<Item = (f32, Vec2)> {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    (0..count).map(move |i| ((i as f32 + 0.5) / count as f32, Vec2::from_angle(i as f32 * GOLDEN_ANGLE)))
}

/// The level offsets of `count` rays, for an edge 1 m wide.
pub(crate) fn offsets(count: usize) -> Vec<Vec3A> {
    let offset = |(share, way): (f32, Vec2)| way * RADIUS * (1.0 - (1.0 - share).cbrt()).sqrt();
    spiral(count).map(offset).map(|offset| Vec3A::new(offset.x, 0.0, offset.y)).collect()
}

#[derive(Clone, Copy)]
pub(crate) struct Sun {
    /// The unit vector that points at it.
    pub toward: Vec3A,
    pub blur: f32,
    pub spread: f32,
}

impl Sun {
    pub fn new(environment: &Environment) -> Self {
        let Shadows { blur, spread, .. } = environment.shadows;
        Self { toward: (-environment.sun.direction.normalize()).into(), blur, spread }
    }

    /// How far aside from a shadow's middle its edge can reach.
    pub fn fringe(self) -> f32 {
        RADIUS * (self.blur + self.spread * Shadows::SPREAD_REACH)
    }

    /// The mean coverage of one ray for each offset, on the side of the surface that faces the sun.
    pub fn coverage(self, world: &World, point: Point, offsets: &[Vec3A]) -> f32 {
        let point = if point.face.dot(self.toward) < 0.0 { point.flipped() } else { point };
        let from = point.lifted();
        let walled = offsets.len() <= 2 || self.is_near_wall(world, point);
        let ray = |&offset: &Vec3A| {
            let mut step = self.step(point.face, offset);
            // Starting beyond a wall would leak light under it, or shade onto its sunny side.
            if walled
                && let Some(way) = step.try_normalize()
                && let Some(wall) = world.nearest(from, way, step.length())
            {
                step = way * (wall.distance - point.lift).max(0.0);
            }
            self.ray(world, from + step, offset)
        };
        offsets.iter().map(ray).sum::<f32>() / offsets.len() as f32
    }

    /// From a surface to where a ray starts: aside, and then along the sunlight, which moves no shadow,
    /// until it is a little above the surface.
    fn step(self, face: Vec3A, offset: Vec3A) -> Vec3A {
        let aside = offset * self.blur;
        let length = aside.length();
        let rise = (0.25 * length).min(0.02) - aside.dot(face);
        let facing = face.dot(self.toward).max(1e-3);
        let step = aside + self.toward * (rise / facing).clamp(-3.0 * length, 3.0 * length);
        step - face * step.dot(face).min(0.0)
    }

    /// A few feelers, which spare most points a test for each ray.
    fn is_near_wall(self, world: &World, point: Point) -> bool {
        const SIN: f32 = 0.866;
        [(1.0, 0.0), (0.5, SIN), (-0.5, SIN), (-1.0, 0.0), (-0.5, -SIN), (0.5, -SIN)].into_iter().any(
            |(x, z)| {
                let step = self.step(point.face, Vec3A::new(x, 0.0, z) * (1.2 * RADIUS));
                step.try_normalize()
                    .is_some_and(|way| world.nearest(point.lifted(), way, step.length()).is_some())
            },
        )
    }

    fn ray(self, world: &World, from: Vec3A, offset: Vec3A) -> f32 {
        let drifting = self.toward + offset * self.spread;
        let near = world.coverage(from, drifting, Shadows::SPREAD_REACH);
        if near >= 1.0 {
            return near;
        }
        // The two stretches overlap, so that a caster cannot hide in the joint.
        near.max(world.coverage(from + drifting * (Shadows::SPREAD_REACH - 0.01), self.toward, FAR))
    }
}

/// The ray-traced sun shadow of a scene, to check the real-time one against.
pub struct SunTracer {
    world: World,
    sun: Sun,
    offsets: Vec<Vec3A>,
}

impl SunTracer {
    /// Takes as casters the parts of `input` that are drawn into any of `layers`.
    pub fn new(input: &Input, layers: &[Casts]) -> Result<Self, Error> {
        input.environment.check()?;
        let world = World::new(&input.members(layers)?)?;
        Ok(Self { world, sun: Sun::new(input.environment), offsets: offsets(2048) })
    }

    /// The `coverage` of the shadow formula at a point on a surface: 0 in full sun, and 1 in the
    /// full shade of an opaque caster.
    pub fn coverage(&self, position: Vec3, normal: Vec3) -> f32 {
        let position = Vec3A::from(position) - self.world.centre;
        if !position.is_finite() {
            return 0.0;
        }
        let normal = Vec3A::from(normal).normalize_or(Vec3A::Y);
        let point =
            Point { position, normal, face: normal, lift: 1e-3 + 1e-6 * position.abs().max_element() };
        self.sun.coverage(&self.world, point, &self.offsets)
    }
}
