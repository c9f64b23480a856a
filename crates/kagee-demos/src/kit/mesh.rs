//! Triangles, and the chain of calls that moves, shapes and paints them. `+` joins meshes.

use super::math::rotation;
use super::{Rgb, Surface};
use glam::{Mat3, Vec2, Vec3, vec3};
use std::collections::HashMap;

/// A corner of a triangle, with all that any model needs of one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vertex {
    /// Where it is.
    pub position: Vec3,
    /// The way it faces.
    pub normal: Vec3,
    /// Its place in the sheet that it was made in.
    pub uv: Vec2,
    /// Its colour.
    pub color: Rgb,
    /// One less its alpha.
    pub clearness: f32,
    /// How far the wind moves it, from 0 to 1. Where a whole model has 0, height decides.
    pub sway: f32,
    /// The material of the triangles that start with it.
    pub surface: Surface,
    /// The two joints that move it.
    pub joints: [u8; 2],
    /// The second joint's share.
    pub weight: f32,
    /// How far each of [`super::rig::MORPHS`] moves it.
    pub morphs: [Vec3; 2],
}

impl Vertex {
    /// The middle of the cubic curve that leaves each end at right angles to its normal.
    fn halfway(&self, other: &Self) -> Self {
        let edge = other.position - self.position;
        let bow = other.normal * edge.dot(other.normal) - self.normal * edge.dot(self.normal);
        Self {
            position: self.position.midpoint(other.position) + bow / 8.0,
            normal: (self.normal + other.normal).normalize_or(self.normal),
            uv: self.uv.midpoint(other.uv),
            color: self.color.midpoint(other.color),
            clearness: (self.clearness + other.clearness) / 2.0,
            weight: (self.weight + other.weight) / 2.0,
            morphs: [0, 1].map(|morph| self.morphs[morph].midpoint(other.morphs[morph])),
            ..*self
        }
    }
}

/// A model, or a piece of one.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// Its vertices.
    pub vertices: Vec<Vertex>,
    /// Counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Changes every vertex.
    pub fn each(mut self, change: impl FnMut(&mut Vertex)) -> Self {
        self.vertices.iter_mut().for_each(change);
        self
    }

    /// Moves it by `offset`.
    pub fn moved(self, offset: Vec3) -> Self {
        self.each(|vertex| vertex.position += offset)
    }

    /// Moves its origin to a point.
    pub fn at(self, x: f32, y: f32, z: f32) -> Self {
        self.moved(vec3(x, y, z))
    }

    /// Turns it as a scene file's `rotation` does.
    pub fn turned(self, x: f32, y: f32, z: f32) -> Self {
        self.transformed(rotation(vec3(x, y, z)))
    }

    /// Turns it about the vertical.
    pub fn facing(self, degrees: f32) -> Self {
        self.turned(0.0, degrees, 0.0)
    }

    /// Stretches it; a negative factor mirrors.
    pub fn scaled(self, x: f32, y: f32, z: f32) -> Self {
        self.transformed(Mat3::from_diagonal(vec3(x, y, z)))
    }

    /// Scales it evenly.
    pub fn sized(self, factor: f32) -> Self {
        self.scaled(factor, factor, factor)
    }

    /// Itself and its mirror image across x = 0.
    pub fn paired(self) -> Self {
        self.clone().scaled(-1.0, 1.0, 1.0) + self
    }

    /// Applies any matrix.
    pub fn transformed(mut self, matrix: Mat3) -> Self {
        if matrix.determinant() < 0.0 {
            self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        let for_normals = matrix.inverse().transpose();
        self.each(|vertex| {
            vertex.position = matrix * vertex.position;
            vertex.normal = (for_normals * vertex.normal).normalize_or(Vec3::Y);
            vertex.morphs = vertex.morphs.map(|shift| matrix * shift);
        })
    }

    /// Moves each vertex freely, and makes the normals smooth.
    pub fn warped(self, to: impl Fn(Vec3) -> Vec3) -> Self {
        self.each(|vertex| vertex.position = to(vertex.position)).smooth()
    }

    /// Adds the back of each triangle, for cloth.
    pub fn two_sided(self) -> Self {
        let mut back = self.clone().each(|vertex| vertex.normal = -vertex.normal);
        back.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        self + back
    }

    /// Gives it one colour.
    pub fn color(self, color: Rgb) -> Self {
        self.paint(|_| color)
    }

    /// Gives each vertex its own colour.
    pub fn paint(self, color: impl Fn(&Vertex) -> Rgb) -> Self {
        self.each(|vertex| vertex.color = color(vertex))
    }

    /// Fades from one colour at its lowest point to another at its highest.
    pub fn graded(self, bottom: Rgb, top: Rgb) -> Self {
        let heights = || self.vertices.iter().map(|vertex| vertex.position.y);
        let (low, high) = (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
        self.paint(|vertex| bottom.lerp(top, (vertex.position.y - low) / (high - low).max(1e-6)))
    }

    /// Gives it a material.
    pub fn surface(self, surface: Surface) -> Self {
        self.each(|vertex| vertex.surface = surface)
    }

    /// Makes it follow one joint.
    pub fn on(self, joint: u8) -> Self {
        self.between(joint, joint, |_| 0.0)
    }

    /// Makes it follow two joints, the second by `share` of a vertex's position.
    pub fn between(self, first: u8, second: u8, share: impl Fn(Vec3) -> f32) -> Self {
        self.each(|vertex| (vertex.joints, vertex.weight) = ([first, second], share(vertex.position)))
    }

    /// Shares normals between all vertices at one place, so that seams and poles do not show.
    pub fn smooth(mut self) -> Self {
        let mut places = HashMap::with_capacity(self.vertices.len());
        let mut place = |(index, vertex): (usize, &Vertex)| {
            *places.entry((vertex.position * 8192.0 + 0.37).floor().as_ivec3()).or_insert(index)
        };
        let firsts: Vec<usize> = self.vertices.iter().enumerate().map(&mut place).collect();
        let mut sums = vec![Vec3::ZERO; firsts.len()];
        for &triangle in &self.triangles {
            let area = self.area(triangle);
            triangle.iter().for_each(|&corner| sums[firsts[corner as usize]] += area);
        }
        for (vertex, first) in self.vertices.iter_mut().zip(firsts) {
            vertex.normal = sums[first].normalize_or(Vec3::Y);
        }
        self
    }

    /// Gives each triangle its own normal.
    pub fn flat(self) -> Self {
        let mut flat = Self::default();
        for &triangle in self.triangles.iter().filter(|&&triangle| self.shows(triangle)) {
            let (normal, first) = (self.area(triangle).normalize_or(Vec3::Y), flat.vertices.len() as u32);
            flat.vertices.extend(triangle.map(|corner| Vertex { normal, ..self.vertices[corner as usize] }));
            flat.triangles.push([first, first + 1, first + 2]);
        }
        flat
    }

    /// Splits each triangle in four, and bows the new edges out to follow the normals.
    pub fn rounded(mut self) -> Self {
        let mut middles = HashMap::new();
        for [a, b, c] in std::mem::take(&mut self.triangles) {
            let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(from, to)| {
                *middles.entry((from.min(to), from.max(to))).or_insert_with(|| {
                    self.vertices.push(self.vertices[from as usize].halfway(&self.vertices[to as usize]));
                    self.vertices.len() as u32 - 1
                })
            });
            self.triangles.extend([[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]);
        }
        self
    }

    /// Keeps the triangles that have a corner which is `wanted`.
    pub fn trimmed(mut self, wanted: impl Fn(Vec3) -> bool) -> Self {
        let vertices = &self.vertices;
        self.triangles
            .retain(|triangle| triangle.iter().any(|&corner| wanted(vertices[corner as usize].position)));
        self
    }

    /// False for a triangle that has no area in any expression, as at the pole of a ball.
    pub(super) fn shows(&self, triangle: [u32; 3]) -> bool {
        self.area(triangle).length_squared() > 1e-15 || self.vertices[triangle[0] as usize].surface.morphs()
    }

    /// A triangle's normal, twice as long as its area.
    fn area(&self, triangle: [u32; 3]) -> Vec3 {
        let [a, b, c] = triangle.map(|corner| self.vertices[corner as usize].position);
        (b - a).cross(c - a)
    }
}

impl std::ops::AddAssign for Mesh {
    fn add_assign(&mut self, other: Self) {
        let first = self.vertices.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|corner| corner + first)));
        self.vertices.extend(other.vertices);
    }
}

impl std::ops::Add for Mesh {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl std::iter::Sum for Mesh {
    fn sum<I: Iterator<Item = Self>>(pieces: I) -> Self {
        pieces.fold(Self::default(), |whole, piece| whole + piece)
    }
}
