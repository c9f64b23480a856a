//! The keyboard. [`crate::CONTROLS`] lists the same keys.

use super::Frame;
use crate::editor::Leaving;
use egui::{Event, Key, Modifiers, Ui};
use glam::Vec2;

type Action = fn(&mut Frame);

/// A chord with Shift comes before the same without, which would match it too.
const KEYS: &[(Modifiers, Key, Action)] = &[
    (Modifiers::COMMAND, Key::S, |it| it.editor.save()),
    (Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z, |it| it.editor.retrace(true)),
    (Modifiers::COMMAND, Key::Y, |it| it.editor.retrace(true)),
    (Modifiers::COMMAND, Key::Z, |it| it.editor.retrace(false)),
    (Modifiers::COMMAND, Key::D, |it| it.duplicate()),
    (Modifiers::NONE, Key::Delete, |it| it.delete()),
    (Modifiers::NONE, Key::Space, |it| it.editor.clock.set_playing(!it.editor.clock.is_playing())),
    (Modifiers::NONE, Key::Comma, |it| it.editor.clock.step(-1.0)),
    (Modifiers::NONE, Key::Period, |it| it.editor.clock.step(1.0)),
    (Modifiers::NONE, Key::Home, |it| it.editor.clock.seek(0.0)),
    (Modifiers::NONE, Key::R, |it| it.editor.moved = None),
    (Modifiers::NONE, Key::F, |it| it.frame_selection()),
    (Modifiers::NONE, Key::P, |it| it.toggle_walking()),
    (Modifiers::NONE, Key::H, |it| it.layout.has_panels ^= true),
    (Modifiers::SHIFT, Key::F2, |it| it.capture(true)),
    (Modifiers::NONE, Key::F2, |it| it.capture(false)),
    (Modifiers::SHIFT, Key::F5, |it| it.editor.resets_device = true),
    (Modifiers::NONE, Key::Escape, |it| it.escape()),
];

impl Frame<'_> {
    fn has_keyboard(&self) -> bool {
        !self.layout.was_typing && self.editor.leaving.is_none()
    }

    /// Acts on the keys in the order they were pressed, since one slow frame gathers many.
    pub(super) fn take_keys(&mut self, ui: &Ui) {
        let mut actions = Vec::new();
        ui.input_mut(|input| {
            input.events.retain(|event| {
                let &Event::Key { key, modifiers, pressed: true, .. } = event else { return true };
                let chord = KEYS.iter().find(|chord| chord.1 == key && modifiers.matches_logically(chord.0));
                // Saving works even while a field has the keyboard.
                let chord = chord.filter(|_| key == Key::S || self.has_keyboard());
                actions.extend(chord.map(|chord| chord.2));
                chord.is_none()
            });
        });
        actions.into_iter().for_each(|action| action(self));
    }

    /// The way to walk, across and up the picture, and whether to run.
    pub(super) fn way(&self, ui: &Ui) -> (Vec2, bool) {
        ui.input(|input| {
            let is_free = self.has_keyboard() && !input.modifiers.command;
            let held = |keys: [Key; 2]| f32::from(is_free && keys.iter().any(|key| input.key_down(*key)));
            let across = held([Key::D, Key::ArrowRight]) - held([Key::A, Key::ArrowLeft]);
            let up = held([Key::W, Key::ArrowUp]) - held([Key::S, Key::ArrowDown]);
            (Vec2::new(across, up), input.modifiers.shift)
        })
    }

    pub(super) fn toggle_walking(&mut self) {
        if self.editor.walk.is_some() {
            self.editor.stop_walking()
        } else {
            self.editor.start_walking(self.show)
        }
    }

    /// Backs out of one thing.
    fn escape(&mut self) {
        if self.editor.walk.is_some() {
            self.editor.stop_walking();
        } else if self.layout.buffer.take().is_none() && self.editor.selection.take().is_none() {
            // A page has no window to close.
            if cfg!(not(target_family = "wasm")) {
                self.editor.leave(Leaving::Close, false);
            }
        }
    }
}
