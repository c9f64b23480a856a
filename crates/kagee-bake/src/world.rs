//! Every part in its place, and the rays that find them.
//!
//! All triangles go into one wide BVH. Positions are relative to the middle of the scene, so that a
//! level far from the origin bakes like one at it. Vectors pass to and from the BVH as arrays, since in a
//! user's build Cargo may give it another version of glam.

use crate::Error;
use crate::input::{Member, Piece};
use crate::paint::Spot;
use glam::{Affine3A, Vec3, Vec3A};
use kagee_data::{Bounds, Color};
use obvhs::cwbvh::{CwBvh, builder::build_cwbvh};
use obvhs::ray::{Ray, RayHit};
use obvhs::{BvhBuildParams, aabb::Aabb};
use std::sync::Arc;

/// Stands for "as far as anything is". It is finite, as the BVH multiplies by it.
pub(crate) const FAR: f32 = 1e10;

/// One copy of a piece.
pub(crate) struct Placed {
    /// Its object's index among the members.
    pub member: usize,
    pieces: Arc<[Piece]>,
    place: usize,
    pub positions: Vec<Vec3A>,
    normals: Vec<Vec3A>,
    pub bounds: Bounds,
    /// Its object's origin.
    pub origin: Vec3A,
    tint: Color,
    /// −1 if its transform mirrors it, which reverses its triangles.
    handedness: f32,
    /// How far off its surface rays start, to clear rounding errors.
    lift: f32,
}

/// A place that light is gathered at.
#[derive(Clone, Copy, Default)]
pub(crate) struct Point {
    pub position: Vec3A,
    /// The smooth normal.
    pub normal: Vec3A,
    /// The triangle's own normal.
    pub face: Vec3A,
    pub lift: f32,
}

impl Point {
    /// Where rays start.
    pub fn lifted(self) -> Vec3A {
        self.position + self.face * self.lift
    }

    /// The same place, on the other side of the surface.
    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, face: -self.face, ..self }
    }
}

impl Placed {
    fn new(member: usize, of: &Member, place: usize, centre: Vec3A) -> Result<Self, Error> {
        let piece = &of.pieces[place];
        let transform =
            Affine3A { translation: of.world_from_model.translation - centre, ..of.world_from_model };
        let positions: Vec<_> =
            piece.positions.iter().map(|&at| transform.transform_point3a(at.into())).collect();
        if !positions.iter().all(|at| at.abs().cmplt(Vec3A::splat(FAR / 10.0)).all()) {
            return Err(Error::OutOfRange(of.index));
        }
        let turn = transform.matrix3.inverse().transpose();
        let bounds = Bounds::of(positions.iter().map(|&at| at.into()));
        Ok(Self {
            member,
            pieces: of.pieces.clone(),
            place,
            normals: piece
                .normals
                .iter()
                .map(|&normal| (turn * Vec3A::from(normal)).normalize_or_zero())
                .collect(),
            positions,
            bounds,
            origin: transform.translation,
            tint: of.tint,
            handedness: transform.matrix3.determinant().signum(),
            lift: 1e-3 + 1e-6 * bounds.min.abs().max(bounds.max.abs()).max_element(),
        })
    }

    pub fn piece(&self) -> &Piece {
        &self.pieces[self.place]
    }

    pub fn corners(&self, triangle: [u32; 3]) -> [Vec3A; 3] {
        triangle.map(|vertex| self.positions[vertex as usize])
    }

    /// Points out of a triangle's front, and is as long as its area.
    pub fn area(&self, triangle: [u32; 3]) -> Vec3A {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a) * (0.5 * self.handedness)
    }

    /// The surface at `spot`, which may lie a little outside its triangle; none if that has no area.
    pub fn point(&self, spot: Spot) -> Option<Point> {
        let face = self.area(spot.corners).try_normalize()?;
        let inside = Spot { weights: spot.weights.max(Vec3::ZERO), ..spot };
        let normal = inside.blend(&self.normals).and_then(Vec3A::try_normalize);
        // From one corner, as weights far outside a sliver are large and would magnify rounding errors.
        let [a, b, c] = self.corners(spot.corners);
        let position = a + (b - a) * spot.weights.y + (c - a) * spot.weights.z;
        let normal = normal.filter(|normal| normal.dot(face) > 0.0).unwrap_or(face);
        (position.abs().max_element() < FAR).then_some(Point { position, normal, face, lift: self.lift })
    }

    /// The alpha that it is drawn with at `spot`.
    pub fn alpha(&self, spot: Spot) -> f32 {
        let piece = self.piece();
        (piece.paint.alpha(&piece.mesh, spot) * self.tint.alpha()).min(1.0)
    }
}

/// A triangle, as rays test it.
#[derive(Clone, Copy)]
struct Triangle {
    corner: Vec3,
    edges: [Vec3; 2],
    part: u32,
    index: u32,
    casts: bool,
    occludes: bool,
    /// Its alpha is 1 all over.
    solid: bool,
}

impl Triangle {
    /// Möller and Trumbore's test: the distance and the corners' weights. Triangles are taken as slightly
    /// larger than they are, so that no ray slips between two.
    #[inline]
    fn meet(&self, ray: &Ray) -> Option<(f32, Vec3)> {
        const MARGIN: f32 = 1e-5;
        let [first, second] = self.edges.map(Vec3A::from);
        let [origin, direction] = [ray.origin, ray.direction].map(|it| Vec3A::from_array(it.to_array()));
        let across = direction.cross(second);
        let scale = first.dot(across).recip();
        let from = origin - Vec3A::from(self.corner);
        let up = from.cross(first);
        let (u, v, t) = (from.dot(across) * scale, direction.dot(up) * scale, second.dot(up) * scale);
        let met = u >= -MARGIN && v >= -MARGIN && u + v <= 1.0 + MARGIN && t > 0.0 && t < ray.tmax;
        met.then(|| (t, Vec3::new(1.0 - u - v, u, v)))
    }
}

/// The first thing that a ray meets.
pub(crate) struct Hit<'a> {
    pub distance: f32,
    pub alpha: f32,
    part: &'a Placed,
    spot: Spot,
}

impl Hit<'_> {
    /// The normal of the triangle's front.
    pub fn face(&self) -> Vec3A {
        self.part.area(self.spot.corners).normalize_or_zero()
    }

    pub fn casts(&self) -> bool {
        self.part.piece().duties.casts
    }

    pub fn lift(&self) -> f32 {
        self.part.lift
    }

    pub fn albedo(&self) -> Vec3A {
        let piece = self.part.piece();
        let albedo = Vec3A::from(piece.paint.albedo(&piece.mesh, self.spot) * self.part.tint.rgb());
        if albedo.is_finite() { albedo.clamp(Vec3A::ZERO, Vec3A::ONE) } else { Vec3A::ZERO }
    }
}

pub(crate) struct World {
    /// What has been taken off every position.
    pub centre: Vec3A,
    pub parts: Vec<Placed>,
    triangles: Vec<Triangle>,
    bvh: Option<CwBvh>,
}

impl World {
    pub fn new(members: &[Member]) -> Result<Self, Error> {
        let centre = median_position(members);
        let mut parts = Vec::new();
        for (index, member) in members.iter().enumerate() {
            for place in 0..member.pieces.len() {
                parts.push(Placed::new(index, member, place, centre)?);
            }
        }
        let (mut triangles, mut boxes) = (Vec::new(), Vec::new());
        for (part, placed) in (0..).zip(&parts).filter(|(_, placed)| placed.piece().duties.blocks()) {
            let Piece { duties, paint, .. } = placed.piece();
            let (casts, occludes) = (duties.casts, duties.occludes);
            let solid = paint.mask.is_none() && paint.opacity * placed.tint.alpha() >= 1.0;
            for (index, &triangle) in (0..).zip(placed.piece().triangles()) {
                if placed.area(triangle) != Vec3A::ZERO {
                    let [a, b, c] = placed.corners(triangle);
                    let edges = [b - a, c - a].map(Vec3::from);
                    triangles.push(Triangle { corner: a.into(), edges, part, index, casts, occludes, solid });
                    let (min, max) =
                        (a.min(b).min(c) - placed.lift / 4.0, a.max(b).max(c) + placed.lift / 4.0);
                    boxes.push(Aabb::new(min.to_array().into(), max.to_array().into()));
                }
            }
        }
        let bvh = (!boxes.is_empty())
            .then(|| build_cwbvh(&boxes, BvhBuildParams::fast_build(), &mut Default::default()));
        let order = bvh.iter().flat_map(|bvh| &bvh.primitive_indices);
        Ok(Self { centre, parts, triangles: order.map(|&index| triangles[index as usize]).collect(), bvh })
    }

    /// The largest alpha of the casters between `from` and `from + direction × reach`.
    pub fn coverage(&self, from: Vec3A, direction: Vec3A, reach: f32) -> f32 {
        let Some(bvh) = &self.bvh else { return 0.0 };
        let mut coverage = 0.0_f32;
        bvh.ray_traverse_miss(ray(from, direction, reach), |ray, index| {
            let triangle = &self.triangles[index];
            if triangle.casts
                && let Some((distance, weights)) = triangle.meet(ray)
            {
                coverage = coverage.max(if triangle.solid {
                    1.0
                } else {
                    self.hit(triangle, distance, weights).alpha
                });
            }
            if coverage >= 1.0 { 0.0 } else { f32::INFINITY }
        });
        coverage
    }

    /// The nearest drawn surface within `reach`, passing through holes and what is nearly clear.
    pub fn nearest(&self, from: Vec3A, direction: Vec3A, reach: f32) -> Option<Hit<'_>> {
        const CLEAR: f32 = 0.1;
        let mut nearest = None;
        self.bvh.as_ref()?.ray_traverse(ray(from, direction, reach), &mut RayHit::none(), |ray, index| {
            let triangle = &self.triangles[index];
            if triangle.occludes
                && let Some((distance, weights)) = triangle.meet(ray)
                && (triangle.solid || self.hit(triangle, distance, weights).alpha > CLEAR)
            {
                nearest = Some((triangle, distance, weights));
                return distance;
            }
            f32::INFINITY
        });
        nearest.map(|(triangle, distance, weights)| self.hit(triangle, distance, weights))
    }

    fn hit(&self, triangle: &Triangle, distance: f32, weights: Vec3) -> Hit<'_> {
        let part = &self.parts[triangle.part as usize];
        let spot = Spot { corners: part.piece().triangles()[triangle.index as usize], weights };
        Hit { distance, alpha: if triangle.solid { 1.0 } else { part.alpha(spot) }, part, spot }
    }
}

/// Adding 0 turns −0 into 0. The BVH reads the sign of −0 in two ways, and would miss everything.
fn ray(from: Vec3A, direction: Vec3A, reach: f32) -> Ray {
    Ray::new(from.to_array().into(), (direction + 0.0).to_array().into(), 0.0, reach)
}

/// The median, since one far-off mountain should not pull the centre away from the village.
fn median_position(members: &[Member]) -> Vec3A {
    Vec3A::from_array(std::array::from_fn(|axis| {
        let positions = members.iter().map(|member| member.world_from_model.translation[axis]);
        let mut positions: Vec<_> = positions.filter(|position| position.is_finite()).collect();
        positions.sort_by(f32::total_cmp);
        positions.get(positions.len() / 2).copied().unwrap_or(0.0)
    }))
}
