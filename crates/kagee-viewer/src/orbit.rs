//! Moves a camera about the point that it looks at. Distances on screen are in heights of the window.

use glam::{Quat, Vec2, Vec3};
use kagee::{Camera, Lens};
use std::f32::consts::{FRAC_PI_2, PI};

/// Turns half a circle for each height dragged, and stops just short of the poles.
pub fn orbit(camera: Camera, drag: Vec2) -> Camera {
    const STEEPEST: f32 = FRAC_PI_2 - 0.01;
    let (axes, up) = (camera.world_from_view(), camera.up.normalize_or(Vec3::Y));
    let elevation = axes.z_axis.dot(up).clamp(-1.0, 1.0).asin();
    let rise = (elevation + drag.y * PI).clamp(-STEEPEST, STEEPEST) - elevation;
    let turn = Quat::from_axis_angle(up, -drag.x * PI) * Quat::from_axis_angle(axes.x_axis, -rise);
    Camera { position: camera.look_at + turn * (camera.position - camera.look_at), ..camera }
}

/// Keeps the point looked at under the pointer.
pub fn pan(camera: Camera, drag: Vec2) -> Camera {
    let metres = match camera.lens {
        Lens::Fov(fov) => 2.0 * camera.position.distance(camera.look_at) * (fov.to_radians() / 2.0).tan(),
        Lens::Height(height) => height,
    };
    shift(camera, camera.world_from_view() * Vec3::new(-drag.x, drag.y, 0.0) * metres)
}

pub fn shift(camera: Camera, by: Vec3) -> Camera {
    Camera { position: camera.position + by, look_at: camera.look_at + by, ..camera }
}

/// Looks the same way at `point`, from no farther than `distance` if it is in perspective.
pub fn approach(camera: Camera, point: Vec3, distance: f32) -> Camera {
    let camera = shift(camera, point - camera.look_at);
    let factor = (camera.position.distance(point) / distance).max(1.0);
    if matches!(camera.lens, Lens::Fov(_)) { zoom(camera, factor) } else { camera }
}

/// Makes things `factor` times as large, unless that would leave the range that floats can tell apart.
pub fn zoom(camera: Camera, factor: f32) -> Camera {
    let usable = |metres: f32| (camera.look_at.length().max(1.0) * 1e-5..1e7).contains(&metres);
    let offset = (camera.position - camera.look_at) / factor;
    match camera.lens {
        Lens::Fov(_) if usable(offset.length()) => Camera { position: camera.look_at + offset, ..camera },
        Lens::Height(height) if usable(height / factor) => camera.height(height / factor),
        _ => camera,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn camera() -> Camera {
        Camera::new([1.0, 0.0, 10.0], [1.0, 0.0, 0.0])
    }

    #[test]
    fn dragging_right_brings_the_left_side_round() {
        assert!(orbit(camera(), Vec2::new(0.5, 0.0)).position.abs_diff_eq(Vec3::new(-9.0, 0.0, 0.0), 1e-4));
    }

    #[test]
    fn orbiting_never_tips_over_the_top() {
        for start in [camera(), Camera::new([1.0, 10.0, 0.0], [1.0, 0.0, 0.0])] {
            let over = orbit(start, Vec2::new(0.0, 3.0));
            assert!(over.position.y > 9.99 && over.position.z > 0.0, "{over:?}");
        }
    }

    #[test]
    fn panning_one_height_moves_by_the_height_in_view() {
        assert_eq!(pan(camera().height(4.0), Vec2::Y).look_at, Vec3::new(1.0, 4.0, 0.0));
    }

    #[test]
    fn endless_zooming_leaves_a_usable_camera() {
        for (start, factor) in [(camera(), 2.0), (camera(), 0.5), (camera().height(4.0), 2.0)] {
            let end = (0..500).fold(start, |camera, _| zoom(camera, factor));
            assert!(end != start && end.check().is_ok(), "{end:?}");
        }
    }
}
