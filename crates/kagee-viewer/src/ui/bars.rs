//! The toolbar, the timeline, and the question about unsaved edits.

use super::{Frame, theme};
use crate::{capture::Capture, editor::Leaving};
use egui::{Align, Button, DragValue, Label, Layout, RichText, Slider, Ui};

/// The scrubber spans so many seconds, or the multiple of them that holds the time.
const SPAN: f64 = 30.0;

impl Frame<'_> {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            ui.label(RichText::new("kagee").heading().color(theme::ACCENT));
            ui.add_space(8.0);
            self.demos(ui);
            let project = &self.editor.project;
            let [undo, redo] = project.document().map_or([false; 2], |document| document.history());
            let save = Button::new("Save").selected(!self.editor.is_saved());
            if ui.add_enabled(project.document().is_some(), save).on_hover_text("Ctrl+S").clicked() {
                self.editor.save();
            }
            for (again, possible, icon, hint) in
                [(false, undo, "⟲", "Undo (Ctrl+Z)"), (true, redo, "⟳", "Redo (Ctrl+Shift+Z)")]
            {
                if ui.add_enabled(possible, Button::new(icon)).on_hover_text(hint).clicked() {
                    self.editor.retrace(again);
                }
            }
            ui.separator();
            let modes =
                [(false, "Orbit", "Drag to look around"), (true, "Play", "Walk an actor with the keys (P)")];
            for (walks, name, hint) in modes {
                let is_on = self.editor.walk.is_some() == walks;
                if ui.selectable_label(is_on, name).on_hover_text(hint).clicked() && !is_on {
                    self.toggle_walking();
                }
            }
            ui.separator();
            if ui.button("Screenshot").on_hover_text("Write the picture as a PNG (F2)").clicked() {
                self.capture(false);
            }
            let progress = self.editor.capture.as_ref().and_then(Capture::progress);
            let text = progress.map_or("⏺ GIF".to_owned(), |done| format!("⏹ {:.0}%", done * 100.0));
            let record = ui.add(Button::new(text).selected(progress.is_some()));
            if record.on_hover_text("Record from this time on, or stop early (Shift+F2)").clicked() {
                self.capture(true);
            }
            ui.add(DragValue::new(&mut self.layout.gif_seconds).range(0.1..=60.0).speed(0.05).suffix(" s"))
                .on_hover_text("The length of a GIF");
            ui.separator();
            ui.menu_button("Keys", |ui| {
                ui.add(Label::new(RichText::new(crate::CONTROLS).monospace()).extend())
            });
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let (status, failed) = &self.editor.status;
                let color = if *failed { theme::ALARM } else { theme::FAINT };
                ui.add(Label::new(RichText::new(status).color(color)).truncate());
            });
        });
    }

    fn demos(&mut self, ui: &mut Ui) {
        let names = self.editor.platform.examples();
        if names.is_empty() {
            return;
        }
        ui.menu_button("Demos", |ui| {
            let chosen = names.iter().filter(|name| ui.button(*name).clicked()).last();
            if let Some(input) = chosen.and_then(|name| self.editor.platform.example(name)) {
                self.editor.leave(Leaving::Open(input), false);
            }
            ui.separator();
            ui.weak("Or drop a scene, model,\nmap or sprite on the window.");
        });
    }

    /// Takes a screenshot or starts a GIF, or ends the GIF that is being recorded.
    pub(super) fn capture(&mut self, is_gif: bool) {
        let Some(size) = self.show.canvas.as_ref().map(|canvas| canvas.view.size()) else { return };
        let (editor, seconds) = (&mut *self.editor, self.layout.gif_seconds);
        match &mut editor.capture {
            Some(capture) => capture.stop(),
            None if !is_gif => editor.capture = Some(Capture::screenshot(size, editor.clock.seconds())),
            None => match Capture::gif(size, editor.clock.seconds(), seconds) {
                Ok(capture) => editor.capture = Some(capture),
                Err(error) => editor.tell(Err(error.to_string())),
            },
        }
    }

    pub(super) fn timeline(&mut self, ui: &mut Ui) {
        let clock = &mut self.editor.clock;
        ui.horizontal(|ui| {
            let button = |ui: &mut Ui, icon, hint| {
                ui.add_sized([28.0, theme::ROW], Button::new(icon)).on_hover_text(hint).clicked()
            };
            if button(ui, "⏮", "Back to time 0 (Home)") {
                clock.seek(0.0);
            }
            if button(ui, if clock.is_playing() { "⏸" } else { "▶" }, "Pause or play (Space)") {
                clock.set_playing(!clock.is_playing());
            }
            for (frames, icon, hint) in [(-1.0, "⏴", "One frame back (,)"), (1.0, "⏵", "One frame on (.)")]
            {
                if button(ui, icon, hint) {
                    clock.step(frames);
                }
            }
            let mut seconds = clock.seconds();
            let typed = ui.add_sized(
                [70.0, theme::ROW],
                DragValue::new(&mut seconds).speed(0.02).fixed_decimals(2).suffix(" s"),
            );
            ui.spacing_mut().slider_width = (ui.available_width() - 56.0).max(20.0);
            let end = (seconds / SPAN).ceil().max(1.0) * SPAN;
            let scrubbed = ui.add(Slider::new(&mut seconds, 0.0..=end).show_value(false).smart_aim(false));
            if [typed, scrubbed]
                .iter()
                .any(|it| it.dragged() || it.clicked() || it.has_focus() || it.lost_focus())
            {
                clock.set_playing(false);
                clock.seek(seconds);
            }
            ui.add(
                DragValue::new(&mut clock.speed).range(0.05..=8.0).speed(0.01).fixed_decimals(2).suffix("×"),
            )
            .on_hover_text("The speed of time");
        });
    }

    pub(super) fn confirm(&mut self, ui: &Ui) {
        let Some(leaving) = self.editor.leaving.take() else { return };
        let asked = egui::Modal::new(egui::Id::unique("leaving"))
            .frame(theme::card().fill(theme::PANEL).inner_margin(18))
            .show(ui, |ui| {
                ui.heading(format!("Save the changes to {}?", self.editor.project.name()));
                ui.add_space(10.0);
                ui.horizontal(|ui| ["Save", "Discard", "Cancel"].map(|answer| ui.button(answer).clicked()))
                    .inner
            });
        let [saves, discards, cancels] = asked.inner;
        if saves || ui.input(|input| input.key_pressed(egui::Key::Enter)) {
            self.editor.save();
        }
        match () {
            () if discards || self.editor.project.is_saved() => self.editor.leave(leaving, true),
            () if saves || cancels || asked.should_close() => {}
            () => return self.editor.leaving = Some(leaving),
        }
        ui.request_repaint();
    }
}
