//! The panels, and the picture between them. Each file lays out one of them.

mod analysis;
mod bars;
mod drafts;
mod form;
mod handles;
mod inspector;
mod keys;
mod outliner;
pub mod theme;
mod viewport;

pub use analysis::Textures;

use crate::document::Edit;
use crate::{draft::Draft, editor::Editor, show::Show};
use egui::{CentralPanel, Panel, Rect, ScrollArea, Ui};
use kagee::Buffer;

/// The least width in points of a window that has the inspector, and of one that has the list as well.
const ROOM_FOR_PANELS: [f32; 2] = [560.0, 860.0];
const HEIGHT_FOR_BARS: f32 = 260.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Settings,
    Switches,
    Buffers,
    Passes,
}

/// What the panels remember.
#[derive(Default)]
pub struct Layout {
    has_panels: bool,
    tab: Tab,
    /// The buffer that is shown in place of the picture.
    buffer: Option<Buffer>,
    filter: String,
    gif_seconds: f64,
    /// Whether the list should scroll to the selection.
    reveals_selection: bool,
    /// Whether the button that is held down has already made an edit, so that more are the same step.
    is_dragging: bool,
    /// Whether a field or a menu had the keyboard when the last frame ended.
    was_typing: bool,
}

impl Layout {
    pub fn new(has_panels: bool) -> Self {
        Self { has_panels, gif_seconds: 4.0, ..Self::default() }
    }
}

/// One laying out of the window.
pub struct Frame<'a> {
    editor: &'a mut Editor,
    layout: &'a mut Layout,
    show: &'a mut Show,
    textures: &'a mut Textures,
    painter: &'a mut egui_wgpu::Renderer,
    /// What the panels have asked for so far.
    edits: Vec<Edit>,
    /// What the focused field has reported in this frame.
    draft: Option<Draft>,
}

impl<'a> Frame<'a> {
    pub fn new(
        editor: &'a mut Editor,
        layout: &'a mut Layout,
        show: &'a mut Show,
        textures: &'a mut Textures,
        painter: &'a mut egui_wgpu::Renderer,
    ) -> Self {
        Self { editor, layout, show, textures, painter, edits: Vec::new(), draft: None }
    }

    /// Returns where the picture goes, in pixels.
    pub fn show(mut self, ui: &mut Ui) -> Option<Rect> {
        drafts::begin_frame(self.editor, ui);
        self.take_keys(ui);
        let room = ui.available_size();
        let has_bars = self.layout.has_panels && room.y >= HEIGHT_FOR_BARS;
        let [has_inspector, has_list] = ROOM_FOR_PANELS.map(|least| has_bars && room.x >= least);
        if has_bars {
            Panel::top("tools").frame(theme::panel()).show(ui, |ui| self.toolbar(ui));
            Panel::bottom("time").frame(theme::panel()).show(ui, |ui| self.timeline(ui));
        }
        if has_list {
            let list =
                Panel::left("list").frame(theme::panel()).default_size(190.0).size_range(140.0..=400.0);
            list.show(ui, |ui| self.outliner(ui));
        }
        if has_inspector {
            let side =
                Panel::right("side").frame(theme::panel()).default_size(340.0).size_range(300.0..=560.0);
            // In a child, so that nothing in it can widen the panel and so move the picture.
            side.show(ui, |ui| {
                self.tabs(&mut ui.new_child(egui::UiBuilder::new()));
                ui.take_available_space();
            });
        }
        drafts::end_frame(self.editor, ui, self.draft.take());
        let is_inspected = has_inspector && matches!(self.layout.tab, Tab::Buffers | Tab::Passes);
        let at = CentralPanel::no_frame().show(ui, |ui| self.viewport(ui, is_inspected)).inner;
        self.confirm(ui);
        self.layout.was_typing = ui.egui_wants_keyboard_input() || egui::Popup::is_any_open(ui);
        at
    }

    fn tabs(&mut self, ui: &mut Ui) {
        let tabs = [
            (Tab::Settings, "Settings"),
            (Tab::Switches, "Switches"),
            (Tab::Buffers, "Buffers"),
            (Tab::Passes, "Passes"),
        ];
        ui.columns(tabs.len(), |columns| {
            for (ui, (tab, name)) in columns.iter_mut().zip(tabs) {
                ui.vertical_centered_justified(|ui| ui.selectable_value(&mut self.layout.tab, tab, name));
            }
        });
        ui.separator();
        let shown = (self.layout.tab as u8, self.editor.selection.as_ref().map(|it| it.place.clone()));
        ScrollArea::vertical().id_salt(shown).auto_shrink(false).show(ui, |ui| match self.layout.tab {
            Tab::Settings => self.inspector(ui),
            Tab::Switches => self.switches(ui),
            Tab::Buffers => self.buffers(ui),
            Tab::Passes => self.passes(ui),
        });
    }

    /// Makes the edits that have been asked for. All those of one drag are undone together.
    fn commit(&mut self, ui: &Ui) {
        let edits = std::mem::take(&mut self.edits);
        let is_new_step = ui.input(|input| input.pointer.any_pressed());
        let changed = !edits.is_empty() && self.editor.edit(&edits, self.layout.is_dragging && !is_new_step);
        let is_held = ui.input(|input| input.pointer.any_down());
        self.layout.is_dragging = is_held && (self.layout.is_dragging || changed);
        if changed {
            ui.request_repaint();
        }
    }
}
