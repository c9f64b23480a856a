//! The intersection of a camera's frustum with a box, which is the region that a cascade must cover.

use crate::visibility::ViewCamera;
use glam::{Vec2, Vec3, Vec4};
use kagee_data::Bounds;

/// A camera and the receivers that it sees, both relative to the shadow anchor.
pub(super) struct VisibleRegion<'a> {
    pub camera: &'a ViewCamera,
    pub eye: Vec3,
    pub bounds: Bounds,
}

impl VisibleRegion<'_> {
    /// Visits the vertices of the whole region.
    pub fn visit_vertices(&self, visit: impl FnMut(Vec3)) {
        let distances = self.bounds.corners().map(|corner| (Vec3::from(corner) - self.eye).length());
        let max_depth = distances.into_iter().fold(0.0, f32::max) + 1.0;
        self.visit_slice_vertices([-max_depth, max_depth], visit);
    }

    /// Visits the vertices of the part between two view depths. Every vertex of the intersection of two convex
    /// solids lies on an edge of one of them.
    pub fn visit_slice_vertices(&self, [near, far]: [f32; 2], mut visit: impl FnMut(Vec3)) {
        let &Self { camera, eye, bounds } = self;
        let near = if camera.is_perspective { near.max(0.0) } else { near };
        let [right, left, top, bottom] = camera.get_side_planes(2.0);
        let frustum_planes = [
            right,
            left,
            top,
            bottom,
            camera.clip_plane.unwrap_or(Vec4::W),
            camera.forward().extend(-near),
            (-camera.forward()).extend(far),
        ];
        let frustum_corners: [Vec3; 8] = std::array::from_fn(|index| {
            let ndc = Vec2::new(camera.ndc_rect[index & 1].x, camera.ndc_rect[index >> 1 & 1].y);
            camera.unproject(ndc, if index & 4 == 0 { near } else { far })
        });
        let min = Vec3::from(bounds.min) - eye;
        let max = Vec3::from(bounds.max) - eye;
        let box_planes = [0, 1, 2]
            .map(|axis| [Vec3::AXES[axis].extend(-min[axis]), (-Vec3::AXES[axis]).extend(max[axis])]);
        let box_corners = bounds.corners().map(|corner| Vec3::from(corner) - eye);
        for (corners, planes) in
            [(box_corners, &frustum_planes[..]), (frustum_corners, box_planes.as_flattened())]
        {
            for start in 0..8 {
                for end in [1, 2, 4].map(|bit| start | bit).into_iter().filter(|&end| end != start) {
                    if let Some([entry, exit]) = clip_segment(corners[start], corners[end], planes) {
                        visit(entry + eye);
                        visit(exit + eye);
                    }
                }
            }
        }
    }
}

/// The part of a segment on the positive side of all `planes`.
fn clip_segment(start: Vec3, end: Vec3, planes: &[Vec4]) -> Option<[Vec3; 2]> {
    let mut entry = 0.0f32;
    let mut exit = 1.0f32;
    for plane in planes {
        match [start, end].map(|point| plane.dot(point.extend(1.0))) {
            [a, b] if a < 0.0 && b < 0.0 => return None,
            [a, b] if a < 0.0 => entry = entry.max(a / (a - b)),
            [a, b] if b < 0.0 => exit = exit.min(a / (a - b)),
            _ => {}
        }
    }
    (entry <= exit).then(|| [start.lerp(end, entry), start.lerp(end, exit)])
}
