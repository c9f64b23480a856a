//! The built-in shapes.

use crate::{Material, Mesh, Model};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use glam::{Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, TAU};

keyword! {
    /// A shape that is centred on its origin and 1 m across.
    pub enum Shape {
        /// A cube.
        #[default]
        Box,
        /// A ball.
        Sphere,
        /// A cone that points up.
        Cone,
        /// Upright, and 0.5 m wide.
        Capsule,
        /// A two-sided square in XZ that faces +Y.
        Plane,
        /// A two-sided square in XY that faces +Z.
        Quad,
    }
}

/// Fine enough to fill a screen; levels of detail make it cheap when it is small.
const SIDES: u32 = 64;

impl Shape {
    /// Its mesh.
    pub fn mesh(self) -> Mesh {
        let mut mesh = Mesh::default();
        match self {
            Self::Box => {
                for normal in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                    square(&mut mesh, normal, Vec3::Y, 0.5);
                }
                square(&mut mesh, Vec3::Y, Vec3::NEG_Z, 0.5);
                square(&mut mesh, Vec3::NEG_Y, Vec3::Z, 0.5);
            }
            Self::Plane => square(&mut mesh, Vec3::Y, Vec3::NEG_Z, 0.0),
            Self::Quad => square(&mut mesh, Vec3::Z, Vec3::Y, 0.0),
            Self::Sphere => lathe(&mut mesh, &rounded(0.5)),
            Self::Capsule => lathe(&mut mesh, &rounded(0.25)),
            Self::Cone => {
                // Several rings, as normals blended over one long triangle would zigzag near the tip.
                let slope = Vec2::new(2.0, 1.0).normalize();
                let rings = [0.0, 0.02, 0.06, 0.14, 0.3, 0.6, 1.0];
                lathe(&mut mesh, &rings.map(|down| (Vec2::new(down / 2.0, 0.5 - down), slope)));
                lathe(&mut mesh, &[0.5, 0.0].map(|radius| (Vec2::new(radius, -0.5), Vec2::NEG_Y)));
            }
        }
        mesh
    }
}

impl From<Shape> for Model {
    fn from(shape: Shape) -> Self {
        Self::of_mesh(
            shape.mesh(),
            Material::default().double_sided(matches!(shape, Shape::Plane | Shape::Quad)),
        )
    }
}

fn square(mesh: &mut Mesh, normal: Vec3, up: Vec3, distance: f32) {
    let first = mesh.positions.len() as u32;
    for uv in [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X] {
        mesh.positions.push(normal * distance + up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y));
        mesh.normals.push(normal);
        mesh.uvs[0].push(uv);
    }
    mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
}

/// The profile of a shape 1 m high with two round ends: points and normals as (outward, up).
fn rounded(radius: f32) -> Vec<(Vec2, Vec2)> {
    let steps = SIDES / 4;
    let quarter = (0..=steps).map(|step| {
        let (sin, cos) = (step as f32 / steps as f32 * FRAC_PI_2).sin_cos();
        let normal = Vec2::new(sin, cos.max(0.0));
        (normal * radius + Vec2::Y * (0.5 - radius), normal)
    });
    let flip = Vec2::new(1.0, -1.0);
    let mut profile: Vec<_> =
        quarter.clone().chain(quarter.rev().map(|(at, normal)| (at * flip, normal * flip))).collect();
    profile.dedup_by_key(|point| point.0);
    profile
}

/// Spins a profile, given from top to bottom, about +Y. The middle of the image faces +Z.
fn lathe(mesh: &mut Mesh, profile: &[(Vec2, Vec2)]) {
    let mut along = vec![0.0];
    for pair in profile.windows(2) {
        along.push(along[along.len() - 1] + pair[0].0.distance(pair[1].0));
    }
    for (ring, &(point, normal)) in profile.iter().enumerate() {
        for side in 0..=SIDES {
            // The last column repeats the first exactly, so that the seam welds.
            let (sin, cos) = ((side % SIDES) as f32 / SIDES as f32 * TAU).sin_cos();
            let spin = |v: Vec2| Vec3::new(-sin * v.x, v.y, -cos * v.x);
            let here = mesh.positions.len() as u32;
            mesh.positions.push(spin(point));
            mesh.normals.push(spin(normal));
            mesh.uvs[0].push(Vec2::new(side as f32 / SIDES as f32, along[ring] / along[along.len() - 1]));
            if ring > 0 && side > 0 {
                let above = here - SIDES - 1;
                if point.x > 0.0 {
                    mesh.indices.extend([above - 1, here - 1, here]);
                }
                if profile[ring - 1].0.x > 0.0 {
                    mesh.indices.extend([above - 1, here, above]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Bounds;

    #[test]
    fn shapes_are_a_metre_across_and_wound_as_their_normals_point() {
        let sizes = [
            (Shape::Box, Vec3::ONE),
            (Shape::Sphere, Vec3::ONE),
            (Shape::Cone, Vec3::ONE),
            (Shape::Capsule, Vec3::new(0.5, 1.0, 0.5)),
            (Shape::Plane, Vec3::new(1.0, 0.0, 1.0)),
            (Shape::Quad, Vec3::new(1.0, 1.0, 0.0)),
        ];
        for (shape, size) in sizes {
            let mesh = shape.mesh();
            let bounds = Bounds::of(mesh.positions.iter().copied());
            assert!(bounds.max.abs_diff_eq((size / 2.0).into(), 1e-6), "{shape:?}");
            assert!(bounds.min.abs_diff_eq((size / -2.0).into(), 1e-6), "{shape:?}");
            for triangle in mesh.indices.chunks(3) {
                let [a, b, c] = [0, 1, 2].map(|corner| mesh.positions[triangle[corner] as usize]);
                assert!(
                    (b - a).cross(c - a).normalize().dot(mesh.normals[triangle[0] as usize]) > 0.9,
                    "{shape:?}"
                );
            }
        }
    }
}
