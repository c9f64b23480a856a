//! A camera with its viewport: its frustum, and the projection that fits a depth range.

use super::Shortcuts;
use crate::culling::Frustum;
use crate::scene::CameraFootprint;
use glam::camera::rh::proj::directx::{orthographic, perspective};
use glam::{Mat3, Mat3A, Mat4, UVec2, Vec2, Vec3, Vec3A, Vec4};
use kagee_data::{Bounds, Camera, Lens};

/// Geometry within this many metres of a mirror's plane is not reflected.
const REFLECTION_CLIP_OFFSET: f32 = 0.002;

/// A camera and the size of its viewport. NDC are from -1 to 1, with y up.
#[derive(Clone, Copy)]
pub(crate) struct ViewCamera {
    pub eye: Vec3,
    /// The columns are right, up and back.
    pub axes: Mat3,
    pub is_perspective: bool,
    /// Half the viewport's width and height in metres; in perspective, at a depth of 1 m.
    pub half_extent: Vec2,
    /// In pixels.
    pub size: UVec2,
    /// Viewport pixels in one pixel of a pixel camera.
    pub pixel_scale: f32,
    /// The distance to the camera's target.
    pub focus_distance: f32,
    /// The minimum and maximum NDC of the part of the viewport that is drawn.
    pub ndc_rect: [Vec2; 2],
    /// For a reflection, the plane behind which nothing is drawn, relative to the eye.
    pub clip_plane: Option<Vec4>,
    pub shortcuts: Shortcuts,
    /// The layer mask of the objects that it shows.
    pub layers: u64,
}

impl ViewCamera {
    pub fn new(camera: &Camera, size: UVec2) -> Self {
        let (is_perspective, half_height) = match camera.lens {
            Lens::Fov(degrees) => (true, (degrees.to_radians() / 2.0).tan()),
            Lens::Height(metres) => (false, metres / 2.0),
        };
        Self {
            eye: camera.position,
            axes: camera.world_from_view(),
            is_perspective,
            half_extent: Vec2::new(size.x as f32 / size.y as f32, 1.0) * half_height,
            size,
            pixel_scale: 1.0,
            focus_distance: camera.position.distance(camera.look_at),
            ndc_rect: [Vec2::NEG_ONE, Vec2::ONE],
            clip_plane: None,
            shortcuts: Shortcuts::default(),
            layers: 1,
        }
    }

    /// Returns this camera reflected in `plane`, which is relative to the eye and faces it.
    pub fn reflect(&self, plane: Vec4, size: UVec2, ndc_rect: [Vec2; 2]) -> Self {
        let normal = plane.truncate();
        let [x, y, z] =
            [self.axes.x_axis, self.axes.y_axis, self.axes.z_axis].map(|axis| axis.reflect(normal));
        Self {
            eye: self.eye - normal * 2.0 * plane.w,
            axes: Mat3::from_cols(x, y, z),
            size,
            ndc_rect,
            clip_plane: Some(normal.extend(-plane.w - REFLECTION_CLIP_OFFSET)),
            ..*self
        }
    }

    #[inline]
    pub fn is_reflection(&self) -> bool {
        self.clip_plane.is_some()
    }

    #[inline]
    pub fn forward(&self) -> Vec3 {
        -self.axes.z_axis
    }

    /// Returns the distance of the world-space `point` in front of the eye.
    #[inline]
    pub fn get_depth(&self, point: Vec3) -> f32 {
        (point - self.eye).dot(self.forward())
    }

    /// Returns the factor by which the viewport at `depth` is larger than [`Self::half_extent`].
    #[inline]
    pub fn get_depth_scale(&self, depth: f32) -> f32 {
        if self.is_perspective { depth.max(0.0) } else { 1.0 }
    }

    pub fn get_metres_per_pixel(&self, depth: f32) -> f32 {
        2.0 * self.half_extent.y / self.size.y as f32 * self.get_depth_scale(depth)
    }

    /// Returns the point at `depth` that projects to `ndc`, relative to the eye.
    pub fn unproject(&self, ndc: Vec2, depth: f32) -> Vec3 {
        self.axes * (ndc * self.half_extent * self.get_depth_scale(depth)).extend(-depth)
    }

    /// Returns the NDC of `point`, which is relative to the eye.
    #[inline]
    pub fn project(&self, point: Vec3) -> Vec2 {
        let view_position = self.axes.transpose() * point;
        view_position.truncate() / (self.half_extent * self.get_depth_scale(-view_position.z))
    }

    /// Returns the minimum and maximum NDC that the world-space `bounds` can project to.
    #[inline]
    pub fn project_bounds(&self, bounds: Bounds) -> [Vec2; 2] {
        let view_from_world = Mat3A::from(self.axes).transpose();
        let centre = view_from_world * (bounds.centre() - Vec3A::from(self.eye));
        let half_size = view_from_world.abs() * bounds.half();
        let [near_extent, far_extent] = [-centre.z - half_size.z, -centre.z + half_size.z]
            .map(|depth| self.half_extent * self.get_depth_scale(depth).max(1e-6));
        let [min, max] = [centre - half_size, centre + half_size].map(Vec3A::truncate);
        [(min / near_extent).min(min / far_extent), (max / near_extent).max(max / far_extent)]
    }

    /// Returns the four side planes, relative to the eye and moved outward by `margin` pixels.
    pub fn get_side_planes(&self, margin: f32) -> [Vec4; 4] {
        let [low, high] = [-self.ndc_rect[0], self.ndc_rect[1]]
            .map(|edge| edge * self.half_extent + self.get_metres_per_pixel(1.0) * margin);
        let get_plane = |outward: Vec3, extent: f32| {
            if self.is_perspective {
                (self.forward() * extent - outward).extend(0.0)
            } else {
                (-outward).extend(extent)
            }
        };
        let Mat3 { x_axis: right, y_axis: up, .. } = self.axes;
        [get_plane(right, high.x), get_plane(-right, low.x), get_plane(up, high.y), get_plane(-up, low.y)]
    }

    /// Returns the frustum, enlarged by `margin` pixels.
    pub fn get_frustum(&self, margin: f32) -> Frustum {
        Frustum::new(self.eye, self.get_side_planes(margin), self.forward().extend(0.0))
            .with_clip_plane(self.clip_plane)
    }

    pub fn get_footprint(&self) -> CameraFootprint {
        let corners = [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
        CameraFootprint {
            eye: self.eye,
            is_perspective: self.is_perspective,
            corner_rays: corners.map(|corner| [0.0, 1.0].map(|depth| self.unproject(corner, depth))),
        }
    }

    /// Returns a lower bound of the depth of the visible points of `bounds`. A floor that extends under the camera
    /// starts behind it, but becomes visible only some distance ahead.
    pub fn get_min_visible_depth(&self, bounds: Bounds) -> f32 {
        if !self.is_perspective {
            return f32::MIN;
        }
        let eye = Vec3A::from(self.eye);
        eye.max(bounds.min).min(bounds.max).distance(eye) / self.half_extent.extend(1.0).length()
    }

    /// Returns the transform from eye-relative positions to view space.
    pub fn view_from_world(&self) -> Mat4 {
        Mat4::from_mat3(self.axes.transpose())
    }

    /// Returns the transform from eye-relative positions to the clip space of `ndc_rect`, for depths from `near` to
    /// `far`.
    pub fn clip_from_world(&self, near: f32, far: f32) -> Mat4 {
        let [min, max] = self.ndc_rect;
        let crop = Mat4::from_scale((2.0 / (max - min)).extend(1.0))
            * Mat4::from_translation(((min + max) / -2.0).extend(0.0));
        let mut rows = (crop * self.clip_from_view(near, far) * self.view_from_world()).transpose();
        if let Some(plane) = self.clip_plane {
            // An oblique near plane: z = w - height above the plane / max_height. It clips at the plane and still
            // decreases along every ray. `max_height` is just large enough not to clip distant geometry.
            let max_height = if self.is_perspective {
                self.half_extent.extend(1.0).length()
            } else {
                far.abs() + self.half_extent.length() + plane.w.abs()
            };
            rows.z_axis = rows.w_axis - plane / (max_height * 1.01);
        }
        rows.transpose()
    }

    /// Returns a reverse-Z projection whose precision is spent on the depths from `near` to `far`.
    fn clip_from_view(&self, near: f32, far: f32) -> Mat4 {
        let Vec2 { x, y } = self.half_extent;
        if self.is_perspective {
            let far = far.max(1e-3) * 1.1;
            let near = (near * 0.9).clamp((far * 2e-5).min(0.1), far * 0.8);
            perspective(2.0 * y.atan(), x / y, far, near)
        } else {
            let margin = (far - near).max(y) * 0.1;
            orthographic(-x, x, -y, y, far + margin, near - margin)
        }
    }
}
