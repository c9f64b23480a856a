use super::*;
use crate::document::Place;
use crate::draft::split_deferred_events;
use crate::editor::Leaving;
use crate::project::tests::Disk;
use crate::ui::form::{Drafts, Form};
use crate::{Input, Options, Platform, Task};
use egui::{Context, Modifiers, PointerButton, RawInput, pos2};
use serde_json::{Value, json};
use std::sync::Arc;
use winit::{event_loop::OwnedDisplayHandle, window::WindowAttributes};

const SCENE: &str = "[[object]]\nshape = 'box'\nname = 'crate'\nposition = [7, 0.123456, 9]\n";

/// A text field and a number field: the initial text, the text to type, the key, and its expected value.
fn get_field_cases() -> [(&'static str, &'static str, &'static str, Value); 2] {
    [("crate", "barrel", "name", json!("barrel")), ("7", "2.5", "position", json!([2.5, 0.123456, 9]))]
}

struct MemoryPlatform(Arc<Disk>);

impl Platform for MemoryPlatform {
    fn window(&self) -> WindowAttributes {
        unreachable!("these tests open no window")
    }

    fn instance(&self, _: OwnedDisplayHandle) -> Task<wgpu::Instance> {
        unreachable!("these tests open no device")
    }

    fn spawn(&self, _: Task<()>) {}

    fn save(&mut self, scene: &Input, _: &[String], bytes: &[u8]) -> Result<String, String> {
        self.0.write(&scene.path, bytes);
        Ok("saved".to_owned())
    }

    fn export(&mut self, _: &str, _: &[u8]) -> Result<String, String> {
        unreachable!("these tests export no image")
    }
}

/// The form of the scene's first object, laid out without a window.
struct FormFixture {
    disk: Arc<Disk>,
    editor: Editor,
    context: Context,
    is_form_visible: bool,
    is_window_focused: bool,
}

fn press_key(key: Key, modifiers: Modifiers) -> Event {
    Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
}

impl FormFixture {
    /// Tabs to the field that contains `initial_text`.
    fn focus_field(initial_text: &str) -> Self {
        let disk = Arc::new(Disk::default());
        disk.write("a.toml", SCENE);
        let input = Input { source: disk.clone(), path: "a.toml".to_owned() };
        let editor = Editor::new(Box::new(MemoryPlatform(disk.clone())), input, &Options::default());
        let context = Context::default();
        let mut fixture = Self { disk, editor, context, is_form_visible: true, is_window_focused: true };
        for _ in 0..100 {
            fixture.send_events(vec![press_key(Key::Tab, Modifiers::NONE)]);
            if fixture.editor.draft.as_ref().is_some_and(|draft| draft.text == initial_text) {
                return fixture;
            }
        }
        panic!("no field contains {initial_text:?}");
    }

    /// Replaces a field's contents and sends `later_events`, all between two frames.
    fn type_text(initial_text: &str, text: &str, later_events: &[Event]) -> Self {
        let mut fixture = Self::focus_field(initial_text);
        let typing = [press_key(Key::A, Modifiers::COMMAND), Event::Text(text.to_owned())];
        fixture.send_events([&typing, later_events].concat());
        fixture
    }

    /// Runs frames until `events` are consumed, and then two more, during which egui reports a lost focus.
    fn send_events(&mut self, mut events: Vec<Event>) {
        while !events.is_empty() {
            let deferred_events = split_deferred_events(&mut events);
            self.run_frame(std::mem::replace(&mut events, deferred_events));
        }
        (0..2).for_each(|_| self.run_frame(Vec::new()));
    }

    fn run_frame(&mut self, events: Vec<Event>) {
        let input = RawInput { events, focused: self.is_window_focused, ..RawInput::default() };
        let mut output = self.context.run_ui(input, |ui| {
            begin_frame(&mut self.editor, ui);
            let (mut edits, mut current) = (Vec::new(), None);
            if self.is_form_visible {
                let mut form = Form {
                    tree: self.editor.project.tree(),
                    edits: &mut edits,
                    drafts: Drafts { previous: self.editor.draft.as_ref(), current: &mut current },
                    choices: &|_| Default::default(),
                    environment: None,
                };
                form.table_at(ui, &Place::top("object").index(0));
            }
            end_frame(&mut self.editor, ui, current);
            self.editor.edit(&edits, false);
        });
        output.textures_delta.clear();
    }

    fn get_value(&self, key: &str) -> &Value {
        &self.editor.project.tree()["object"][0][key]
    }
}

#[test]
fn a_typed_value_is_unsaved_and_in_the_snapshot_before_it_is_entered() {
    for (initial_text, text, ..) in get_field_cases() {
        let mut fixture = FormFixture::type_text(initial_text, text, &[]);
        assert_eq!(fixture.editor.project.text(), Some(SCENE));
        let mut snapshot = None;
        fixture.editor.report_snapshot(&mut snapshot);
        let snapshot = snapshot.unwrap();
        assert!(!snapshot.is_saved && String::from_utf8(snapshot.to_bytes()).unwrap().contains(text));
    }
}

#[test]
fn save_writes_a_typed_value_even_after_the_window_was_inactive() {
    for (initial_text, text, ..) in get_field_cases() {
        let mut fixture = FormFixture::type_text(initial_text, text, &[]);
        fixture.is_window_focused = false;
        fixture.send_events(Vec::new());
        fixture.editor.save();
        fixture.send_events(Vec::new());
        assert!(fixture.disk.text("a.toml").contains(text) && fixture.editor.is_saved());
    }
}

#[test]
fn enter_tab_or_an_outside_press_enters_a_typed_value_as_one_undo_step() {
    let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
    let outside_press = Event::PointerButton { pos: pos2(-9.0, -9.0), button, pressed: true, modifiers };
    for event in [press_key(Key::Enter, modifiers), press_key(Key::Tab, modifiers), outside_press] {
        for (initial_text, text, key, expected) in get_field_cases() {
            let mut fixture = FormFixture::type_text(initial_text, text, std::slice::from_ref(&event));
            assert_eq!(*fixture.get_value(key), expected, "{event:?}");
            fixture.editor.retrace(false);
            assert_eq!(fixture.editor.project.text(), Some(SCENE), "{event:?}");
        }
    }
}

#[test]
fn a_typed_value_is_entered_when_its_field_disappears() {
    for (initial_text, text, key, expected) in get_field_cases() {
        let mut fixture = FormFixture::type_text(initial_text, text, &[]);
        fixture.is_form_visible = false;
        fixture.send_events(Vec::new());
        assert_eq!(*fixture.get_value(key), expected);
    }
}

#[test]
fn opening_another_file_asks_about_a_typed_value() {
    for (initial_text, text, key, expected) in get_field_cases() {
        let mut fixture = FormFixture::type_text(initial_text, text, &[]);
        let other = Input { source: fixture.disk.clone(), path: "b.toml".to_owned() };
        fixture.editor.leave(Leaving::Open(other), false);
        assert!(fixture.editor.leaving.is_some() && *fixture.get_value(key) == expected);
    }
}

#[test]
fn a_typed_value_follows_its_object_through_an_external_change() {
    for (initial_text, text, key, expected) in get_field_cases() {
        let mut fixture = FormFixture::type_text(initial_text, text, &[]);
        fixture.disk.write("a.toml", format!("[[object]]\nshape = 'cone'\n{SCENE}"));
        fixture.editor.reload();
        fixture.send_events(vec![press_key(Key::Enter, Modifiers::NONE)]);
        assert_eq!(fixture.editor.project.tree()["object"][1][key], expected);
        assert_eq!(*fixture.get_value(key), Value::Null);
    }
}

#[test]
fn escape_an_invalid_number_or_no_typing_changes_nothing() {
    let [escape, enter] = [Key::Escape, Key::Enter].map(|key| [press_key(key, Modifiers::NONE)]);
    let mut untouched = FormFixture::focus_field("0.123456");
    untouched.send_events(enter.to_vec());
    let mut invalid = FormFixture::type_text("7", "2", &[]);
    invalid.send_events(vec![Event::Text("x".to_owned()), enter[0].clone()]);
    let cancelled = get_field_cases().map(|case| FormFixture::type_text(case.0, case.1, &escape));
    for fixture in cancelled.into_iter().chain([untouched, invalid]) {
        assert!(fixture.editor.project.text() == Some(SCENE) && fixture.editor.is_saved());
    }
}
