//! What marks the selection in the picture: brackets around it, its path, and arrows that move it.

use super::{Frame, theme, viewport::Mount};
use crate::document::{Edit, Place};
use crate::project::vector;
use egui::{Color32, Painter, Pos2, Rect, Sense, Stroke, Ui, vec2};
use glam::Vec3;
use kagee::Ray;
use serde_json::Value;

/// The length of an arrow, in points.
const ARROW: f32 = 64.0;

fn point_of(value: &Value) -> Option<Vec3> {
    let number = |axis: usize| value[axis].as_f64().map(|number| number as f32);
    Some(Vec3::new(number(0)?, number(1)?, number(2)?))
}

/// How far along `axis`, from `origin`, it comes nearest to `ray`.
fn along(origin: Vec3, axis: Vec3, ray: Ray) -> f32 {
    let (apart, slant) = (ray.origin - origin, axis.dot(ray.direction));
    (apart.dot(axis) - slant * apart.dot(ray.direction)) / (1.0 - slant * slant).max(1e-4)
}

/// A line that shows on any picture.
fn line(painter: &Painter, ends: [Pos2; 2], width: f32, color: Color32) {
    painter.line_segment(ends, Stroke::new(width + 2.0, Color32::from_black_alpha(90)));
    painter.line_segment(ends, Stroke::new(width, color));
}

impl Frame<'_> {
    fn project(&self, mount: Mount, point: Vec3) -> Option<Pos2> {
        Some(mount.point(self.show.canvas.as_ref()?.view.project(point)?))
    }

    /// The selection's `position`, if that is where it is in the world.
    fn position(&self) -> Option<(Place, Vec3)> {
        let place = self.selected_member().filter(|place| place.entry().is_some())?;
        let keys = place.get(self.editor.project.document()?.tree())?;
        let stands = keys["path"].is_null() && keys["attach"].is_null();
        stands.then(|| (place.key("position"), point_of(&keys["position"]).unwrap_or_default()))
    }

    /// The axis, the foot and the tip of each arrow that does not point at the camera.
    fn arrows(&self, mount: Mount, origin: Vec3) -> Vec<(usize, [Pos2; 2])> {
        let Some((camera, foot)) = self.show.camera().zip(self.project(mount, origin)) else {
            return Vec::new();
        };
        let reach = camera.position.distance(origin) * 0.01;
        let shift = |way: Vec3| Some(self.project(mount, origin + way * reach)? - foot);
        let whole = shift(camera.world_from_view().x_axis).map_or(0.0, |shift| shift.length());
        let arrow = |axis| {
            shift(Vec3::AXES[axis])
                .filter(|it| it.length() > whole * 0.2)
                .map(|it| (axis, [foot, foot + it / whole * ARROW]))
        };
        (0..3).filter_map(arrow).filter(|(_, [_, tip])| mount.rect.contains(*tip)).collect()
    }

    /// Moves the selection by the arrow that is being dragged. Returns the axis of the arrow under the pointer.
    pub(super) fn drag_handles(&mut self, ui: &Ui, mount: Mount) -> Option<usize> {
        let (place, origin) = self.position()?;
        let mut held = None;
        for (axis, [foot, tip]) in self.arrows(mount, origin) {
            let (id, grip) = (ui.scope_id().with(("arrow", axis)), foot.lerp(tip, 0.85));
            let response = ui.interact(Rect::from_center_size(grip, vec2(24.0, 24.0)), id, Sense::DRAG);
            held = held.or((response.hovered() || response.dragged()).then_some(axis));
            let ray = |pointer| self.show.canvas.as_ref()?.view.ray(mount.pixel(pointer));
            let rays = response
                .interact_pointer_pos()
                .and_then(ray)
                .zip(ui.input(|it| it.pointer.press_origin()).and_then(ray));
            if response.drag_started() {
                ui.data_mut(|data| data.insert_temp(id, origin));
            }
            let (Some((now, then)), Some(start)) = (rays, ui.data(|data| data.get_temp::<Vec3>(id))) else {
                continue;
            };
            let (mut moved, way) = (origin, Vec3::AXES[axis]);
            moved[axis] = start[axis] + along(start, way, now) - along(start, way, then);
            let written = place.get(self.editor.project.tree()).is_some();
            let edit = if written {
                Edit(place.index(axis), Some(vector(moved)[axis].clone()))
            } else {
                Edit(place.clone(), Some(vector(moved)))
            };
            self.edits.extend((now != then && moved.is_finite()).then_some(edit));
        }
        held
    }

    pub(super) fn paint_handles(&self, painter: &Painter, mount: Mount, held: Option<usize>) {
        let segment = |from, to, color| {
            if let Some(ends) = self.project(mount, from).zip(self.project(mount, to)) {
                line(painter, ends.into(), 1.5, color);
            }
        };
        if let Some(corners) = self.selected_bounds().map(|bounds| bounds.corners().map(Vec3::from)) {
            for (index, neighbour) in (0..8).flat_map(|index| [1, 2, 4].map(|bit| (index, index ^ bit))) {
                segment(corners[index], corners[index].lerp(corners[neighbour], 0.22), theme::ACCENT);
            }
        }
        let keys = self.editor.selection.as_ref().and_then(|it| it.place.get(self.editor.project.tree()));
        let path = keys.and_then(|keys| keys["path"]["points"].as_array());
        let points: Vec<_> = path.into_iter().flatten().filter_map(point_of).collect();
        for (from, to) in points.iter().zip(points.iter().cycle().skip(1)) {
            segment(*from, *to, Color32::from_white_alpha(200));
            self.project(mount, *from)
                .into_iter()
                .for_each(|at| _ = painter.circle_filled(at, 3.0, Color32::WHITE));
        }
        for (axis, [foot, tip]) in
            self.position().map_or_else(Vec::new, |(_, origin)| self.arrows(mount, origin))
        {
            let color = if held == Some(axis) { Color32::WHITE } else { theme::AXES[axis] };
            let back = (foot - tip).normalized() * 14.0;
            line(painter, [foot, tip + back], 2.5, color);
            let head = vec![tip, tip + back + back.rot90() * 0.42, tip + back - back.rot90() * 0.42];
            painter.add(egui::Shape::convex_polygon(head, color, (1.0, Color32::from_black_alpha(120))));
        }
    }
}
