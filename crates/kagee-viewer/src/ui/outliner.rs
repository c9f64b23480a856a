//! The list of the scene's tables. Only the rows in sight are laid out, so it can be of any length.

use super::{Frame, Tab, theme};
use crate::document::{Edit, Place};
use crate::project::vector;
use egui::{Align, Button, Layout, RichText, ScrollArea, TextEdit, Ui};
use serde_json::{Value, json};

const SINGLE: [(&str, &str); 5] = [
    ("camera", "Camera"),
    ("sun", "Sun"),
    ("world", "World"),
    ("shadows", "Shadows"),
    ("atmosphere", "Atmosphere"),
];
const GROUPS: [(&str, &str); 6] = [
    ("materials", "Materials"),
    ("object", "Objects"),
    ("lamp", "Lamps"),
    ("emitter", "Emitters"),
    ("effects", "Effects"),
    ("sway", "Sway"),
];
const SHAPES: [&str; 6] = ["box", "sphere", "cone", "capsule", "plane", "quad"];

#[derive(Clone, Copy)]
enum Row<'a> {
    Heading(&'a str, &'a str),
    Single(&'a str),
    Named(&'a str, &'a str),
    Entry(&'a str, usize),
}

impl Row<'_> {
    fn place(self) -> Option<Place> {
        match self {
            Self::Heading(..) => None,
            Self::Single(key) => Some(Place::top(key)),
            Self::Named(key, name) => Some(Place::top(key).key(name)),
            Self::Entry(key, index) => Some(Place::top(key).index(index)),
        }
    }
}

/// What a table is called: its name, or else what it draws.
pub(super) fn title(place: &Place, tree: &Value) -> String {
    let Some((kind, index)) = place.entry() else {
        let single = SINGLE.iter().find(|single| *place == Place::top(single.0));
        return single.map_or(place.name(), |single| single.1).to_owned();
    };
    let text = |key: &&str| tree[kind][index][*key].as_str();
    let file =
        ["model", "sprite", "map"].iter().find_map(text).and_then(|path| path.rsplit(['/', '\\']).next());
    let name = text(&"name").or(file).or_else(|| ["shape", "effect"].iter().find_map(text));
    name.map_or_else(|| format!("{kind} {}", index + 1), str::to_owned)
}

fn rows<'a>(tree: &'a Value, filter: &str) -> Vec<Row<'a>> {
    let mut rows = Vec::from(SINGLE.map(|single| Row::Single(single.0)));
    for (key, heading) in GROUPS {
        rows.push(Row::Heading(key, heading));
        rows.extend(tree[key].as_object().into_iter().flatten().map(|(name, _)| Row::Named(key, name)));
        rows.extend((0..tree[key].as_array().map_or(0, Vec::len)).map(|index| Row::Entry(key, index)));
    }
    let wanted =
        |row: &Row| row.place().is_some_and(|place| title(&place, tree).to_lowercase().contains(filter));
    rows.retain(|row| filter.is_empty() || wanted(row));
    rows
}

/// A place in the list or the table `group` that is free, under a name like `name`.
fn free_place(tree: &Value, group: &str, name: &str) -> Place {
    let at = Place::top(group);
    if matches!(group, "object" | "lamp" | "emitter") {
        return at.index(tree[group].as_array().map_or(0, Vec::len));
    }
    let names = std::iter::once(name.to_owned()).chain((2..).map(|count| format!("{name}-{count}")));
    names.map(|name| at.key(&name)).find(|place| place.get(tree).is_none()).unwrap_or(at)
}

impl Frame<'_> {
    pub(super) fn outliner(&mut self, ui: &mut Ui) {
        ui.add(
            TextEdit::singleline(&mut self.layout.filter).hint_text("🔍 Find").desired_width(f32::INFINITY),
        );
        ui.add_space(2.0);
        ui.spacing_mut().item_spacing.y = 1.0;
        let (tree, selected) =
            (self.editor.project.tree(), self.editor.selection.as_ref().map(|it| &it.place));
        let rows = rows(tree, &self.layout.filter.to_lowercase());
        let mut area = ScrollArea::vertical().auto_shrink(false);
        if std::mem::take(&mut self.layout.reveals_selection)
            && let Some(row) = rows.iter().position(|row| row.place().as_ref() == selected)
        {
            area = area.vertical_scroll_offset(
                (row as f32 * (theme::ROW + 1.0) - ui.available_height() / 2.0).max(0.0),
            );
        }
        let middle = vector(self.show.camera().map_or(glam::Vec3::ZERO, |camera| camera.look_at));
        let (mut clicked, mut framed, mut added) = (None, false, None);
        area.show_rows(ui, theme::ROW, rows.len(), |ui, shown| {
            for &row in &rows[shown] {
                if let Row::Heading(group, heading) = row {
                    added = added.take().or(heading_row(ui, group, heading, &middle)
                        .map(|table| (free_place(tree, group, "new"), table)));
                }
                let Some(place) = row.place() else { continue };
                let keys = place.get(tree).unwrap_or(&Value::Null);
                let mut text = RichText::new(title(&place, tree));
                text = if keys["visible"] == false { text.weak().italics() } else { text };
                let copies =
                    keys["scatter"]["count"].as_u64().map_or(String::new(), |count| format!("×{count}"));
                let button = Button::selectable(Some(&place) == selected, text)
                    .right_text(RichText::new(copies).weak());
                let response =
                    ui.add(button.truncate().min_size(egui::vec2(ui.available_width(), theme::ROW)));
                framed |= response.double_clicked();
                clicked = response.clicked().then_some(place).or(clicked.take());
            }
        });
        added.into_iter().for_each(|(place, table)| self.add(place, table));
        if let Some(place) = clicked {
            (self.editor.selection, self.layout.tab) = (Some(place.into()), Tab::Settings);
        }
        if framed {
            self.frame_selection();
        }
    }

    fn add(&mut self, place: Place, table: Value) {
        if self.editor.edit(&[Edit(place.clone(), Some(table))], false) {
            (self.editor.selection, self.layout.tab) = (Some(place.into()), Tab::Settings);
            self.layout.reveals_selection = true;
        }
    }

    /// The selection, if it is one of several.
    pub(super) fn selected_member(&self) -> Option<Place> {
        self.editor.selection.as_ref().map(|it| it.place.clone()).filter(|place| place.0.len() == 2)
    }

    pub(super) fn duplicate(&mut self) {
        let (Some(place), tree) = (self.selected_member(), self.editor.project.tree()) else { return };
        let group = Place(place.0[..1].to_vec());
        if let Some(table) = place.get(tree).cloned() {
            self.add(free_place(tree, group.name(), place.name()), table);
        }
    }

    pub(super) fn delete(&mut self) {
        if self.selected_member().is_some_and(|place| self.editor.edit(&[Edit(place, None)], false)) {
            self.editor.selection = None;
        }
    }
}

/// Returns the table that its button adds, which stands at `middle` if it stands anywhere.
fn heading_row(ui: &mut Ui, group: &str, heading: &str, middle: &Value) -> Option<Value> {
    let row = ui.horizontal(|ui| {
        ui.label(theme::caption(heading));
        let end = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let plus = ui
                .add(Button::new(RichText::new("➕").small().weak()).frame_when_inactive(false))
                .on_hover_text("Add one");
            if group == "object" {
                let menu = egui::Popup::menu(&plus)
                    .show(|ui| SHAPES.into_iter().filter(|shape| ui.button(*shape).clicked()).last());
                return Some(json!({ "shape": menu?.inner?, "position": middle }));
            }
            plus.clicked().then(|| match group {
                "lamp" => json!({ "position": middle }),
                "emitter" => json!({ "effect": "snowfall", "position": middle }),
                _ => json!({}),
            })
        });
        end.inner
    });
    row.inner
}
