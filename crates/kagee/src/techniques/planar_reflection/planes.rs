//! Finds the visible reflector planes and their screen rectangles, and selects those that get a view.

use super::Reflector;
use super::faces::PlanarFace;
use crate::mesh::instance_data;
use crate::pipeline::ShaderDefs;
use crate::scene::BatchKey;
use crate::techniques::ViewContext;
use crate::visibility::ViewCamera;
use foldhash::fast::FixedState;
use glam::{Affine3A, IVec3, Mat3A, Vec2, Vec3, Vec3A, Vec4};
use kagee_data::{Bounds, Mirror};
use std::collections::HashMap;

/// The cell size, in metres, within which the centroids of two faces coincide.
const CONTACT_CELL_SIZE: f32 = 0.01;

/// The distance within which an eye-relative `point` counts as on a plane. Must match `forward.wgsl`.
fn get_coplanar_tolerance(point: Vec3) -> f32 {
    0.002 + point.length() * 1e-4
}

/// Transforms `normal` by the cofactor matrix, so that a plane with zero scale along its normal still has one. The
/// result is scaled by the change in the plane's area.
pub(super) fn transform_normal(key: &BatchKey, transform: &Affine3A, normal: Vec3) -> Vec3 {
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
    Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if key.flips_winding { -normal } else { normal }
}

/// Identifies a face of a solid, to find where two adjacent tiles touch.
#[derive(Clone, Copy)]
struct FaceContact {
    centroid_cell: IVec3,
    /// The normal, scaled by the area.
    area_vector: Vec3,
    instance_address: u32,
}

/// One instance of a reflector.
struct ReflectorInstance<'a> {
    key: &'a BatchKey,
    settings: &'a Mirror,
    /// Relative to the eye.
    transform: Affine3A,
    address: u32,
    bounds: Bounds,
}

/// The visible reflector faces that lie in one plane.
#[derive(Clone, Copy)]
pub(super) struct ReflectorPlane {
    /// Relative to the eye, and facing it.
    pub equation: Vec4,
    /// The minimum and maximum of the faces, in normalised device coordinates.
    pub ndc_bounds: [Vec2; 2],
    pub min_depth: f32,
    /// Of the instances that the faces belong to, in world space.
    pub instance_bounds: Bounds,
    /// The maximum over the faces.
    pub resolution: f32,
    /// The farthest that distortion and blur move a lookup, in metres.
    pub max_distortion: f32,
    /// The maximum over the faces, in metres.
    pub foam_width: f32,
    /// Whether any face asks for the sky.
    pub reflects_sky: bool,
    /// Of the largest face.
    pub fade_height: f32,
    /// Falls to 0 before the plane loses its view to a larger one.
    pub weight: f32,
    screen_area: f32,
    /// A point on the largest face.
    point: Vec3,
}

#[derive(Default)]
pub(super) struct VisiblePlanes {
    /// The planes that get a view, largest first.
    pub selected: Vec<ReflectorPlane>,
    /// Whether there were more planes than `max_view_count`.
    pub has_dropped_planes: bool,
    /// One for each visible face of each instance.
    faces: Vec<(ReflectorPlane, FaceContact)>,
    /// The faces of solids that point away from the camera, by the cell of their centroid.
    back_faces: HashMap<IVec3, FaceContact, FixedState>,
    clipper: PolygonClipper,
}

impl VisiblePlanes {
    pub fn update(&mut self, view: &ViewContext, max_view_count: usize) {
        self.faces.clear();
        self.back_faces.clear();
        let camera = view.camera;
        let frustum = camera.get_frustum(0.0);
        self.clipper.planes.clear();
        self.clipper.planes.extend(camera.get_side_planes(0.0));
        if camera.is_perspective {
            self.clipper.planes.push(camera.forward().extend(-1e-4));
        }
        for (_, batch) in view.query_batches().iter_drawn() {
            let Some(reflector) = batch.key.tags.get::<Reflector>() else { continue };
            if frustum.get_visible_depth_range(batch.total_bounds).is_none() {
                continue;
            }
            let settings = &reflector.surface.settings;
            if settings.strength <= 0.0 {
                continue;
            }
            for (&bounds, &address) in batch.bounds.iter().zip(&batch.addresses) {
                if frustum.get_visible_depth_range(bounds).is_none() {
                    continue;
                }
                let mut transform = instance_data::read_transform(&view.resources.data, address);
                transform.translation -= Vec3A::from(camera.eye);
                let instance = ReflectorInstance { key: &batch.key, settings, transform, address, bounds };
                for face in &reflector.mesh.faces {
                    self.add_face(camera, &instance, face);
                }
            }
        }
        self.remove_internal_faces();
        self.merge_coplanar_faces();
        self.apply_view_budget(max_view_count);
    }

    fn add_face(&mut self, camera: &ViewCamera, instance: &ReflectorInstance, face: &PlanarFace) {
        let ReflectorInstance { key, settings, transform, .. } = instance;
        let scaled_normal = transform_normal(key, transform, face.plane.truncate());
        let Some(normal) = scaled_normal.try_normalize() else { return };
        let point = transform.transform_point3(face.quads[0][0]);
        let centroid = transform.transform_point3(face.centroid) + camera.eye;
        let contact = FaceContact {
            // The offset keeps round coordinates away from the borders of cells.
            centroid_cell: (centroid / CONTACT_CELL_SIZE + 0.37).floor().as_ivec3(),
            area_vector: scaled_normal * face.area,
            instance_address: instance.address,
        };
        let facing = normal.dot(if camera.is_perspective { -point } else { -camera.forward() });
        if facing < 0.0 && !key.mesh.is_planar() {
            self.back_faces.insert(contact.centroid_cell, contact);
        }
        if facing == 0.0 || facing < 0.0 && !key.defs.contains(ShaderDefs::TWO_SIDED) {
            return;
        }
        let mut plane = ReflectorPlane {
            equation: normal.extend(-normal.dot(point)) * facing.signum(),
            ndc_bounds: [Vec2::MAX, Vec2::MIN],
            min_depth: f32::MAX,
            instance_bounds: instance.bounds,
            resolution: settings.resolution,
            max_distortion: settings.distortion + settings.blur,
            foam_width: settings.foam,
            reflects_sky: settings.sky,
            fade_height: settings.fade,
            weight: 1.0,
            screen_area: 0.0,
            point,
        };
        for quad in &face.quads {
            let polygon = self.clipper.clip_quad(quad.map(|corner| transform.transform_point3(corner)));
            plane.add_polygon(camera, polygon);
        }
        if plane.screen_area > 0.0 {
            self.faces.push((plane, contact));
        }
    }

    /// Removes each face that an equal and opposite face of another solid covers, as between box-shaped tiles.
    fn remove_internal_faces(&mut self) {
        self.faces.retain(|(_, contact)| {
            self.back_faces.get(&contact.centroid_cell).is_none_or(|other| {
                other.instance_address == contact.instance_address
                    || (other.area_vector + contact.area_vector).length()
                        > contact.area_vector.length() * 0.01
            })
        });
    }

    fn merge_coplanar_faces(&mut self) {
        self.selected.clear();
        self.faces.sort_unstable_by(|(a, _), (b, _)| a.equation.w.total_cmp(&b.equation.w));
        for (face, _) in &self.faces {
            let tolerance = get_coplanar_tolerance(face.point);
            let has_near_offset =
                |plane: &&mut ReflectorPlane| face.equation.w - plane.equation.w <= tolerance * 20.0;
            let is_coplanar = |plane: &&mut ReflectorPlane| {
                plane.equation.truncate().dot(face.equation.truncate()) > 0.999_995
                    && plane.equation.dot(face.point.extend(1.0)).abs() <= tolerance / 2.0
            };
            let mut candidates = self.selected.iter_mut().rev().take_while(has_near_offset).take(32);
            match candidates.find(is_coplanar) {
                Some(plane) => plane.merge(face),
                None => self.selected.push(*face),
            }
        }
        self.selected.sort_by(|a, b| b.screen_area.total_cmp(&a.screen_area));
    }

    fn apply_view_budget(&mut self, max_view_count: usize) {
        self.has_dropped_planes = self.selected.len() > max_view_count;
        let Some(largest_dropped) = self.selected.get(max_view_count).copied() else { return };
        self.selected.truncate(max_view_count);
        // Only the last two planes fade. Otherwise a row of equal puddles would all fade together.
        for (index_from_end, plane) in self.selected.iter_mut().rev().enumerate() {
            let area_ratio = plane.screen_area / largest_dropped.screen_area;
            plane.weight = ((area_ratio - 1.0) * 4.0 + index_from_end as f32 * 0.5).min(1.0);
        }
    }
}

impl ReflectorPlane {
    /// `polygon` is relative to the eye, and inside the frustum.
    fn add_polygon(&mut self, camera: &ViewCamera, polygon: &[Vec3]) {
        let mut double_area = 0.0;
        for (index, &point) in polygon.iter().enumerate() {
            let ndc = camera.project(point);
            double_area += ndc.perp_dot(camera.project(polygon[(index + 1) % polygon.len()]));
            self.ndc_bounds = [self.ndc_bounds[0].min(ndc), self.ndc_bounds[1].max(ndc)];
            self.min_depth = self.min_depth.min(point.dot(camera.forward()));
        }
        self.screen_area += double_area.abs();
    }

    fn merge(&mut self, other: &Self) {
        let larger = if other.screen_area > self.screen_area { *other } else { *self };
        *self = Self {
            ndc_bounds: [
                self.ndc_bounds[0].min(other.ndc_bounds[0]),
                self.ndc_bounds[1].max(other.ndc_bounds[1]),
            ],
            min_depth: self.min_depth.min(other.min_depth),
            instance_bounds: self.instance_bounds.union(other.instance_bounds),
            resolution: self.resolution.max(other.resolution),
            max_distortion: self.max_distortion.max(other.max_distortion),
            foam_width: self.foam_width.max(other.foam_width),
            reflects_sky: self.reflects_sky || other.reflects_sky,
            screen_area: self.screen_area + other.screen_area,
            ..larger
        };
    }
}

/// Sutherland–Hodgman clipping, with reused buffers.
#[derive(Default)]
struct PolygonClipper {
    planes: Vec<Vec4>,
    polygon: Vec<Vec3>,
    scratch: Vec<Vec3>,
}

impl PolygonClipper {
    /// Returns the part of a convex quad on the positive side of all planes.
    fn clip_quad(&mut self, quad: [Vec3; 4]) -> &[Vec3] {
        self.polygon.clear();
        self.polygon.extend(quad);
        for plane in &self.planes {
            self.scratch.clear();
            for (index, &start) in self.polygon.iter().enumerate() {
                let end = self.polygon[(index + 1) % self.polygon.len()];
                let [a, b] = [start, end].map(|point| plane.dot(point.extend(1.0)));
                if a >= 0.0 {
                    self.scratch.push(start);
                }
                if (a >= 0.0) != (b >= 0.0) {
                    self.scratch.push(start.lerp(end, a / (a - b)));
                }
            }
            std::mem::swap(&mut self.polygon, &mut self.scratch);
        }
        &self.polygon
    }
}
