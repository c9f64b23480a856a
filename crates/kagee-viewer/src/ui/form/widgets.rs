//! The controls for single values. Each fills the width that it is given, and returns a new value if it made one.

use super::schema::Range;
use crate::ui::theme::{self, ROW};
use crate::{document::number, draft::Draft};
use egui::color_picker::{Alpha, color_edit_button_hsva};
use egui::ecolor::Hsva;
use egui::{ComboBox, DragValue, Id, Key, Response, ScrollArea, TextEdit, Ui, Widget};
use kagee::Color;
use serde_json::Value;
use std::collections::BTreeSet;

/// The draft that the focused field reported in the previous frame, and the one that it reports in this one.
pub struct Drafts<'a> {
    pub previous: Option<&'a Draft>,
    pub current: &'a mut Option<Draft>,
}

impl Drafts<'_> {
    fn get_text(&self, field_id: Id) -> Option<&str> {
        self.previous.filter(|draft| draft.field_id == field_id).map(|draft| &*draft.text)
    }

    /// Reports `text` as the current draft if `field` has the focus, and returns whether it has.
    fn report_text(&mut self, field: &Response, text: String) -> bool {
        // `Response::has_focus` is false while another window is active, which must not end the draft.
        let has_focus = field.ctx.memory(|memory| memory.has_focus(field.id));
        if has_focus {
            *self.current =
                Some(Draft { field_id: field.id, field_rect: field.rect, text, edits: Vec::new() });
        }
        has_focus
    }
}

/// `step` is the change for each point dragged, if the range does not suggest one.
pub fn drag(
    ui: &mut Ui,
    drafts: &mut Drafts,
    width: f32,
    before: f64,
    range: Range,
    step: f64,
) -> Option<Value> {
    let span = range.most - range.least;
    let is_share = span <= 4.0 && !range.is_whole;
    let speed = if is_share {
        span / 200.0
    } else if range.is_whole {
        step.max(0.1)
    } else {
        step
    };
    let is_stepped = ui.input(|input| input.key_pressed(Key::ArrowUp) || input.key_pressed(Key::ArrowDown));
    let mut value = before;
    let response = ui.add_sized([width, ROW], |ui: &mut Ui| {
        // A `DragValue` takes the next automatic ID.
        value = drafts.get_text(ui.next_auto_id()).and_then(|text| text.parse().ok()).unwrap_or(before);
        DragValue::new(&mut value)
            .range(range.least..=range.most)
            .clamp_existing_to_range(false)
            .speed(speed)
            .max_decimals(if range.is_whole { 0 } else { 4 })
            .custom_formatter(|value, _| ((value * 1e4).round() / 1e4).to_string())
            // Text that is not a number drafts no edit, not its last prefix that was one.
            .custom_parser(|text| Some(parse_number(text).unwrap_or(before)))
            .ui(ui)
    });
    if is_share && !response.has_focus() {
        let mut bar = response.rect.shrink2(egui::vec2(3.0, 0.0));
        bar.set_top(bar.bottom() - 2.0);
        bar.set_width(bar.width() * ((before - range.least) / span).clamp(0.0, 1.0) as f32);
        ui.painter().rect_filled(bar, 1, theme::ACCENT);
    }
    // Dragging and the arrow keys edit the document at once. Typing only drafts an edit.
    let is_immediate = response.changed() && (response.dragged() || is_stepped);
    let has_value = is_immediate || drafts.report_text(&response, value.to_string());
    (has_value && value != before).then(|| number(if range.is_whole { value.round() } else { value }))
}

/// Parses a finite number, ignoring whitespace and accepting U+2212 as the minus sign, as egui does.
fn parse_number(text: &str) -> Option<f64> {
    text.replace(char::is_whitespace, "")
        .replace('−', "-")
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
}

/// Typing drafts an edit, because an incomplete name would be an error in the scene.
pub fn text(
    ui: &mut Ui,
    drafts: &mut Drafts,
    id: Id,
    width: f32,
    before: &str,
    hint: &str,
) -> Option<String> {
    let field_id = id.with("text");
    let mut typed = drafts.get_text(field_id).unwrap_or(before).to_owned();
    let response = ui.add_sized([width, ROW], TextEdit::singleline(&mut typed).id(field_id).hint_text(hint));
    (drafts.report_text(&response, typed.clone()) && typed != before).then_some(typed)
}

/// Text that can also be picked from a list.
pub fn name(
    ui: &mut Ui,
    drafts: &mut Drafts,
    id: Id,
    width: f32,
    before: &str,
    hint: &str,
    choices: &BTreeSet<String>,
) -> Option<String> {
    if choices.is_empty() {
        return text(ui, drafts, id, width, before, hint);
    }
    let typed = text(ui, drafts, id, width - 28.0, before, hint);
    let list = |ui: &mut Ui| {
        choices.iter().filter(|choice| ui.selectable_label(*choice == before, *choice).clicked()).last()
    };
    let picked = ui.menu_button("⏷", |ui| ScrollArea::vertical().max_height(320.0).show(ui, list).inner);
    typed.or(picked.inner.flatten().cloned())
}

pub fn word(ui: &mut Ui, id: Id, width: f32, before: &str, words: &[(&str, &str)]) -> Option<String> {
    let list = |ui: &mut Ui| {
        let is_clicked = |(word, meaning): &&(&str, &str)| {
            let item = ui.selectable_label(*word == before, *word);
            if meaning.is_empty() { item } else { item.on_hover_text(*meaning) }.clicked()
        };
        words.iter().filter(is_clicked).last().map(|word| word.0.to_owned())
    };
    ComboBox::from_id_salt(id).selected_text(before).width(width).show_ui(ui, list).inner.flatten()
}

pub fn hex(color: Color) -> String {
    let [r, g, b, a] = color.to_srgba();
    format!("#{r:02x}{g:02x}{b:02x}") + &if a == 255 { String::new() } else { format!("{a:02x}") }
}

pub fn color(ui: &mut Ui, drafts: &mut Drafts, id: Id, width: f32, before: &str) -> Option<String> {
    let bytes = Color::hex(before).unwrap_or(Color::WHITE).to_srgba();
    // Bytes cannot hold the hue of a grey, so the picker's own colour is kept for as long as it gives them.
    let kept = ui
        .data(|data| data.get_temp::<Hsva>(id.with("hue")))
        .filter(|kept| kept.to_srgba_unmultiplied() == bytes);
    let mut picked = kept.unwrap_or_else(|| Hsva::from_srgba_unmultiplied(bytes));
    let swatch = if width > 110.0 { width - 84.0 } else { width };
    let picker = |ui: &mut Ui| {
        ui.spacing_mut().interact_size.x = swatch;
        color_edit_button_hsva(ui, &mut picked, Alpha::OnlyBlend).changed()
    };
    let changed = ui.scope(picker).inner;
    ui.data_mut(|data| data.insert_temp(id.with("hue"), picked));
    let typed = (swatch < width).then(|| text(ui, drafts, id, 80.0, before, "")).flatten();
    let typed = typed.map(|typed| format!("#{}", typed.trim().trim_start_matches('#')));
    typed.or_else(|| changed.then(|| hex(Color::srgba(picked.to_srgba_unmultiplied()))))
}
