//! Frustum tests of axis-aligned boxes.

use glam::{Mat4, Vec3, Vec3A, Vec4};
use kagee_data::Bounds;

/// The space inside four side planes and in front of a near plane.
#[derive(Clone, Copy)]
pub(crate) struct Frustum {
    origin: Vec3A,
    /// One side plane in each SIMD lane. The columns are x, y and z of the inward normals, and the offsets.
    sides: Mat4,
    near_normal: Vec3A,
    near_offset: f32,
    /// An additional plane, such as that of a mirror.
    clip_plane: Option<Vec4>,
}

impl Frustum {
    /// Planes are relative to `origin`, and positive inside.
    pub fn new(origin: Vec3, sides: [Vec4; 4], near_plane: Vec4) -> Self {
        Self {
            origin: origin.into(),
            sides: Mat4::from_cols(sides[0], sides[1], sides[2], sides[3]).transpose(),
            near_normal: Vec3A::from_vec4(near_plane),
            near_offset: near_plane.w,
            clip_plane: None,
        }
    }

    /// Also rejects boxes that lie entirely behind `clip_plane`.
    pub fn with_clip_plane(self, clip_plane: Option<Vec4>) -> Self {
        Self { clip_plane, ..self }
    }

    /// Returns whether part of a box is inside each side plane and the clip plane. With `half_size` negated,
    /// it returns whether all of the box is.
    #[inline]
    fn intersects_planes(&self, centre: Vec3A, half_size: Vec3A) -> bool {
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = self.sides;
        let distances = x * centre.x
            + y * centre.y
            + z * centre.z
            + w
            + x.abs() * half_size.x
            + y.abs() * half_size.y
            + z.abs() * half_size.z;
        let is_behind =
            |plane: Vec4| plane.dot(centre.extend(1.0)) + plane.abs().dot(half_size.extend(0.0)) <= 0.0;
        distances.cmpge(Vec4::ZERO).all() && !self.clip_plane.is_some_and(is_behind)
    }

    /// Returns whether all of `bounds` is inside.
    pub fn contains(&self, bounds: Bounds) -> bool {
        self.intersects_planes(bounds.centre() - self.origin, -bounds.half())
            && self.get_depth_range(bounds).0 >= 0.0
    }

    /// Returns whether any part of `bounds` may be inside.
    #[inline]
    pub fn intersects(&self, bounds: Bounds) -> bool {
        self.get_visible_depth_range(bounds).is_some()
    }

    /// Returns the depth range of `bounds`, or `None` if it is entirely outside.
    #[inline]
    pub fn get_visible_depth_range(&self, bounds: Bounds) -> Option<(f32, f32)> {
        if !self.intersects_planes(bounds.centre() - self.origin, bounds.half()) {
            return None;
        }
        Some(self.get_depth_range(bounds)).filter(|&(_, far)| far >= 0.0)
    }

    /// Returns the smallest and the largest distance of `bounds` in front of the near plane.
    #[inline]
    pub fn get_depth_range(&self, bounds: Bounds) -> (f32, f32) {
        let centre_depth = self.near_normal.dot(bounds.centre() - self.origin) + self.near_offset;
        let extent = self.near_normal.abs().dot(bounds.half());
        (centre_depth - extent, centre_depth + extent)
    }
}
