//! A value that is typed into a field but not yet entered.
//!
//! The focused field reports its draft in every frame, and the editor owns it. So the draft can be applied when
//! the field is no longer laid out, or when there is no graphics device to lay it out with.

use crate::document::Edit;
use egui::{Event, Id, Key, Rect};

pub struct Draft {
    pub field_id: Id,
    pub field_rect: Rect,
    /// The field's contents.
    pub text: String,
    /// The edits that entering `text` makes. Empty if it is the document's value.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Copy, PartialEq)]
enum EventClass {
    Typing,
    /// A key that saves, or that ends a field's input.
    Command,
    PointerButton,
}

fn classify_event(event: &Event) -> Option<EventClass> {
    match event {
        Event::Key { pressed: false, .. } => None,
        Event::Key { key: Key::Enter | Key::Tab | Key::Escape, .. } => Some(EventClass::Command),
        Event::Key { key: Key::S, modifiers, .. } if modifiers.command => Some(EventClass::Command),
        Event::Key { .. } | Event::Text(_) | Event::Paste(_) | Event::Cut | Event::Ime(_) => {
            Some(EventClass::Typing)
        }
        Event::PointerButton { .. } => Some(EventClass::PointerButton),
        _ => None,
    }
}

/// Removes and returns the `events` that must wait for a later frame: all from the first change of class.
///
/// A slow frame accumulates many events, and egui delivers them in widget order, not in time order. Without
/// the split, Save or a click would be handled before the characters that were typed ahead of it.
pub fn split_deferred_events(events: &mut Vec<Event>) -> Vec<Event> {
    let first_class = events.iter().find_map(classify_event);
    let is_other_class =
        |event: &Event| classify_event(event).is_some_and(|class| Some(class) != first_class);
    events.split_off(events.iter().position(is_other_class).unwrap_or(events.len()))
}

/// Whether `events` could still change a draft.
pub fn has_typing_events(events: &[Event]) -> bool {
    events.iter().any(|event| classify_event(event) == Some(EventClass::Typing))
}
