//! The tabs that take a frame apart: switches, buffers and passes.

use super::{Frame, theme};
use egui::{
    Align, Button, Checkbox, Image, Layout, RichText, Sense, TextureId, Ui, load::SizedTexture, vec2,
};
use kagee::{Buffer, Msaa, Shortcuts, Techniques};
use std::collections::HashMap;

/// Each group starts at a technique, and runs to the next group's.
const GROUPS: [(Techniques, &str); 4] = [
    (Techniques::OUTLINES, "Surfaces"),
    (Techniques::CAST_SHADOWS, "Light and shadow"),
    (Techniques::SILHOUETTES, "The world"),
    (Techniques::FOG, "Atmosphere"),
];

/// The pictures of buffers that egui knows.
#[derive(Default)]
pub struct Textures(HashMap<Buffer, (wgpu::TextureView, TextureId)>);

/// A buffer's name, and how to read it.
pub(super) fn describe(buffer: Buffer) -> (&'static str, &'static str) {
    match buffer {
        Buffer::LowShadows => ("Low shadows", "Actors, from the sun. They fall on the ground and on props."),
        Buffer::HighShadows => ("High shadows", "Casters overhead, from the sun. They fall on actors too."),
        Buffer::TranslucentShadows => {
            ("Translucent shadows", "High casters and scenery that light gets through.")
        }
        Buffer::SceneryShadows => {
            ("Scenery shadows", "Props, from the sun. This layer is drawn once and kept.")
        }
        Buffer::PaintedShadows => ("Painted shadows", "Pictures of shadows, from straight above."),
        Buffer::ReflectionColor => ("Reflection colour", "What mirrors show. Each plane has a rectangle."),
        Buffer::ReflectionAlpha => ("Reflection alpha", "White where a mirror shows something."),
        Buffer::Stencil => {
            ("Stencil", "White: occluders. Blue: ids. Red: under hair. Green: brows that show.")
        }
        Buffer::Dents => ("Dents", "The dents in sight, from above. White is full depth."),
        _ => ("Buffer", ""),
    }
}

fn sentence_case(name: &str) -> String {
    let (first, rest) = name.split_at(1);
    first.to_uppercase() + &rest.to_lowercase().replace('_', " ")
}

impl Frame<'_> {
    pub(super) fn switches(&mut self, ui: &mut Ui) {
        ui.weak("These change what you see, not the file. Those that the scene does not use are grey.");
        let (used, left_out) = (self.show.renderer.techniques(), &mut self.editor.left_out);
        for (name, technique) in Techniques::all().iter_names() {
            GROUPS.iter().filter(|group| group.0 == technique).for_each(|group| theme::section(ui, group.1));
            let mut is_on = !left_out.contains(technique);
            let is_used = used.contains(technique) || !is_on;
            ui.add_enabled(is_used, Checkbox::new(&mut is_on, sentence_case(name)));
            left_out.set(technique, !is_on);
        }
        theme::section(ui, "Quality");
        let (mut smooths, mut is_quick) =
            (self.editor.msaa == Msaa::X4, self.editor.shortcuts != Shortcuts::NONE);
        ui.checkbox(&mut smooths, "4× MSAA");
        ui.checkbox(&mut is_quick, "Culling and levels of detail");
        self.editor.msaa = if smooths { Msaa::X4 } else { Msaa::Off };
        self.editor.shortcuts = if is_quick { Shortcuts::default() } else { Shortcuts::NONE };
    }

    pub(super) fn picture_of(&mut self, buffer: Buffer) -> Option<SizedTexture> {
        let (picture, device, filter) =
            (self.show.picture_of(buffer)?, &self.show.gpu.device, wgpu::FilterMode::Linear);
        let register = || (picture.clone(), self.painter.register_native_texture(device, &picture, filter));
        let (known, id) = self.textures.0.entry(buffer).or_insert_with(register);
        if std::mem::replace(known, picture.clone()) != picture {
            self.painter.update_egui_texture_from_wgpu_texture(device, &picture, filter, *id);
        }
        Some(SizedTexture::new(*id, [picture.texture().width() as f32, picture.texture().height() as f32]))
    }

    pub(super) fn buffers(&mut self, ui: &mut Ui) {
        ui.weak("What this frame is made from. Click one to see it large.");
        for pair in self.show.buffers().chunks(2) {
            ui.add_space(4.0);
            ui.columns(2, |columns| {
                for (ui, &buffer) in columns.iter_mut().zip(pair) {
                    let Some(picture) = self.picture_of(buffer) else { continue };
                    let ((name, hint), is_shown) = (describe(buffer), self.layout.buffer == Some(buffer));
                    let size = vec2(1.0, 0.72) * ui.available_width();
                    let image = Image::new(picture).fit_to_exact_size(size - vec2(12.0, 8.0));
                    let button = ui.add_sized(size, Button::new(image).selected(is_shown));
                    if button
                        .on_hover_text(format!("{hint}\n{} × {}", picture.size.x, picture.size.y))
                        .clicked()
                    {
                        self.layout.buffer = (!is_shown).then_some(buffer);
                    }
                    ui.vertical_centered(|ui| ui.small(name));
                }
            });
        }
    }

    pub(super) fn passes(&mut self, ui: &mut Ui) {
        let timing = &self.show.timing;
        let total: Option<f64> = timing.rows.iter().map(|row| row.milliseconds).sum();
        let figure = |ui: &mut Ui, name: &str, value: String| {
            ui.horizontal(|ui| {
                ui.label(name);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.monospace(value));
            });
        };
        let time =
            |milliseconds: Option<f64>| milliseconds.map_or(String::new(), |time| format!("{time:.2} ms"));
        figure(ui, "On the GPU", total.map_or("not timed here".to_owned(), |_| time(total)));
        figure(ui, "On the CPU", time(Some(timing.cpu_milliseconds)));
        if let Some(view) = self.show.canvas.as_ref().map(|canvas| &canvas.view) {
            figure(ui, "Draw calls", view.stats().draw_calls.to_string());
            figure(ui, "Triangles", view.stats().triangles.to_string());
            figure(ui, "Picture", format!("{} × {}", view.size()[0], view.size()[1]));
        }
        theme::section(ui, "Passes, in order");
        for row in &timing.rows {
            let times = if row.passes > 1 { format!(" ×{}", row.passes) } else { String::new() };
            figure(ui, &(sentence_case(row.name) + &times), time(row.milliseconds));
            if let Some((own, total)) = row.milliseconds.zip(total) {
                let mut bar = ui.allocate_exact_size(vec2(ui.available_width(), 4.0), Sense::hover()).0;
                ui.painter().rect_filled(bar, 2, theme::WELL);
                bar.set_width(bar.width() * (own / total.max(1e-9)) as f32);
                ui.painter().rect_filled(bar, 2, theme::ACCENT);
            }
            ui.label(
                RichText::new(format!("draws: {}   triangles: {}", row.draw_calls, row.triangles))
                    .small()
                    .weak(),
            );
        }
        theme::section(ui, "Device");
        ui.weak(self.show.gpu.adapter_name());
    }
}
