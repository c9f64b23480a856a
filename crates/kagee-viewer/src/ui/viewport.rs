//! The picture: moving its camera, clicking what is in it, and the messages that lie over it.

use super::{Frame, Tab, analysis::describe, theme};
use crate::document::Place;
use crate::editor::Selection;
use crate::orbit;
use egui::{
    Align, Image, Label, Layout, PointerButton, Pos2, Rect, Response, RichText, ScrollArea, Sense, Ui,
    UiBuilder,
};
use glam::Vec2;
use kagee::Bounds;

/// The points of scrolling that make things twice as large.
const SCROLL_TO_DOUBLE: f32 = 240.0;

/// Where the picture is in the window, and its pixels to a point.
#[derive(Clone, Copy)]
pub(super) struct Mount {
    pub rect: Rect,
    pub scale: f32,
}

impl Mount {
    pub fn pixel(self, point: Pos2) -> Vec2 {
        Vec2::from(<[f32; 2]>::from((point - self.rect.min) * self.scale))
    }

    pub fn point(self, pixel: Vec2) -> Pos2 {
        self.rect.min + egui::Vec2::from(pixel.to_array()) / self.scale
    }
}

impl Frame<'_> {
    /// Returns where the picture goes, in pixels.
    pub(super) fn viewport(&mut self, ui: &mut Ui, is_inspected: bool) -> Option<Rect> {
        let (rect, largest) = (ui.max_rect(), self.show.gpu.device.limits().max_texture_dimension_2d);
        let pixels = rect * ui.pixels_per_point();
        let pixels = Rect::from_min_max(pixels.min.round(), pixels.max.round());
        let size = [pixels.width(), pixels.height()].map(|side| (side as u32).clamp(1, largest));
        let drawn = self.show.canvas.as_ref().map_or(size, |canvas| canvas.view.size());
        let mount = Mount { rect, scale: drawn[1] as f32 / rect.height().max(1e-3) };

        let response =
            ui.interact(rect, ui.scope_id().with("picture"), Sense::click_and_drag() - Sense::FOCUSABLE);
        self.steer(ui, &response);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            self.select(mount.pixel(pointer));
            ui.request_repaint();
        }
        let is_editing = self.layout.has_panels && self.editor.walk.is_none() && self.layout.buffer.is_none();
        let held = is_editing.then(|| self.drag_handles(ui, mount)).flatten();
        self.commit(ui);

        let (before, way) = (self.show.pictures_drawn, self.way(ui));
        self.editor.draw(self.show, size, way, is_inspected);
        let is_busy =
            self.editor.clock.is_playing() || self.editor.capture.is_some() || self.show.timing.is_waiting();
        // The panels were laid out from the picture before this one.
        if is_busy || self.show.pictures_drawn != before && self.layout.tab != Tab::Settings {
            ui.request_repaint();
        }

        self.layout.buffer.take_if(|_| !is_inspected);
        if let Some(picture) = self.layout.buffer.and_then(|buffer| self.picture_of(buffer)) {
            ui.painter().rect_filled(rect, 0, theme::WELL);
            let fitted = picture.size * (rect.size() / picture.size).min_elem();
            Image::new(picture).paint_at(ui, Rect::from_center_size(rect.center(), fitted));
        } else if is_editing {
            self.paint_handles(&ui.painter_at(rect), mount, held);
        }
        self.messages(ui, rect.shrink(10.0));
        rect.is_positive().then_some(pixels)
    }

    fn steer(&mut self, ui: &Ui, response: &Response) {
        let Some(before) = self.editor.moved.or_else(|| self.show.camera()) else { return };
        let in_heights = |points: egui::Vec2| Vec2::new(points.x, points.y) / response.rect.height().max(1.0);
        let is_2d = self.show.stage.as_ref().is_some_and(|stage| stage.is_2d());
        let (mut camera, drag) = (before, in_heights(response.drag_delta()));
        let orbits =
            response.dragged_by(PointerButton::Primary) && !is_2d && !ui.input(|it| it.modifiers.shift);
        if drag != Vec2::ZERO {
            camera = if orbits { orbit::orbit(camera, drag) } else { orbit::pan(camera, drag) };
        }
        let factor =
            ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / SCROLL_TO_DOUBLE).exp2());
        if let Some(pointer) = response.hover_pos().filter(|_| factor != 1.0) {
            // A 2D scene zooms about the pointer, as in a paint program.
            let fixed = if is_2d { in_heights(pointer - response.rect.center()) } else { Vec2::ZERO };
            camera = orbit::pan(orbit::zoom(orbit::pan(camera, -fixed), factor), fixed);
        }
        if camera != before && camera.check().is_ok() {
            self.editor.moved = Some(camera);
        }
    }

    fn select(&mut self, pixel: Vec2) {
        let ray = self.show.canvas.as_ref().and_then(|canvas| canvas.view.ray(pixel));
        let hit = ray.and_then(|ray| self.show.renderer.pick(ray, |_| true));
        let objects = self.editor.project.tree()["object"].as_array().map_or(0, Vec::len);
        self.editor.selection = hit.and_then(|hit| {
            (0..objects).find_map(|index| {
                let copy = self.show.copies(index).iter().position(|copy| *copy == hit.object)?;
                Some(Selection { place: Place::top("object").index(index), copy, part: Some(hit.part) })
            })
        });
        self.layout.reveals_selection = self.editor.selection.is_some();
    }

    /// The box around the selected object.
    pub(super) fn selected_bounds(&self) -> Option<Bounds> {
        let selection = self.editor.selection.as_ref()?;
        let copies = self.show.copies(selection.object()?);
        let (_, bounds) =
            self.show.renderer.place_of(*copies.get(selection.copy).or(copies.first())?).ok()?;
        Some(bounds).filter(|bounds| !bounds.is_empty())
    }

    /// Fills the picture with the selected object, or with everything.
    pub(super) fn frame_selection(&mut self) {
        let Some((camera, canvas)) = self.show.camera().zip(self.show.canvas.as_ref()) else { return };
        let ([width, height], selected) = (canvas.view.size(), self.selected_bounds());
        let bounds = selected
            .map_or_else(|| self.show.renderer.bounds(), |it| it.grown(it.half().max_element() * 0.3));
        let framed = camera.framing(bounds, width as f32 / height as f32);
        self.editor.moved = Some(framed).filter(|camera| camera.check().is_ok()).or(self.editor.moved);
    }

    /// Mistakes at the top of `room`, and notes at its bottom.
    fn messages(&self, ui: &mut Ui, room: Rect) {
        let editor = &self.editor;
        if room.size().min_elem() < 40.0 {
            return;
        }
        let mistakes = editor.project.problems.as_ref().map(|problems| problems.render(false));
        if let Some(report) = mistakes.or_else(|| editor.refusal.clone()) {
            let card = theme::card().stroke((1.0, theme::ALARM));
            card.show(&mut ui.new_child(UiBuilder::new().id_salt("mistakes").max_rect(room)), |ui| {
                let under = if self.show.canvas.is_some() {
                    "This is the last good picture"
                } else {
                    "There is no picture yet"
                };
                ui.colored_label(theme::ALARM, format!("⚠ {under}"));
                let area = ScrollArea::vertical().max_height(room.height() / 2.0).auto_shrink([false, true]);
                area.show(ui, |ui| ui.add(Label::new(RichText::new(report).monospace()).selectable(true)));
            });
        }
        let mut notes = Vec::new();
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            notes.push("Drop it to open it".to_owned());
        }
        if self.layout.has_panels {
            notes.extend(
                editor
                    .walk
                    .as_ref()
                    .map(|_| "W A S D or arrows walk  ·  Shift runs  ·  Esc stops".to_owned()),
            );
            notes.extend(self.layout.buffer.map(describe).map(|(name, hint)| format!("{name}. {hint}")));
            notes.extend(editor.project.scene.iter().flat_map(|scene| scene.notices()).take(3).cloned());
        }
        let mut ui = ui.new_child(
            UiBuilder::new().id_salt("notes").max_rect(room).layout(Layout::bottom_up(Align::Min)),
        );
        notes.into_iter().for_each(|note| _ = theme::card().show(&mut ui, |ui| ui.label(note)));
    }
}
