//! Decides when the value in the focused field is entered or discarded.

use crate::{draft::Draft, editor::Editor};
use egui::{Event, Key, Ui};

/// Call before any widget, so that whatever the frame's input triggers sees the entered value.
pub fn begin_frame(editor: &mut Editor, ui: &Ui) {
    let Some(draft) = &editor.draft else { return };
    let is_outside_press = |event: &Event| matches!(event, Event::PointerButton { pos, pressed: true, .. } if !draft.field_rect.contains(*pos));
    if ui.input(|input| input.key_pressed(Key::Escape)) {
        editor.draft = None;
    } else if ui.input(|input| input.events.iter().any(is_outside_press)) {
        ui.memory_mut(|memory| memory.surrender_focus(draft.field_id));
        editor.apply_draft();
    }
}

/// Call after the inspector, with the draft that it reported. Enters the previous draft if its field has lost
/// the focus or was not laid out.
pub fn end_frame(editor: &mut Editor, ui: &Ui, current: Option<Draft>) {
    let current_id = current.as_ref().map(|draft| draft.field_id);
    if editor.draft.as_ref().is_some_and(|previous| Some(previous.field_id) != current_id) {
        editor.apply_draft();
        ui.request_repaint();
    }
    editor.draft = current;
}

#[cfg(test)]
mod tests;
