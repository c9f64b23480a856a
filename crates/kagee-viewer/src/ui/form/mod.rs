//! A form for any table of the scene file, made from the file's JSON Schema.
//!
//! Keys that the file sets are bright. The others are dim and show their defaults, and changing one sets it.

mod ramp;
mod schema;
mod widgets;

pub use widgets::Drafts;

use super::theme::{self, ROW};
use crate::document::{Edit, Place};
use egui::{Align, Button, Id, Label, Layout, Popup, RichText, ScrollArea, Sense, Ui, vec2};
use kagee::{Environment, Ramp};
use schema::{Key, Kind};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// A table with more keys than this shows those that are set and the usual ones, and has a menu of the rest.
const FEW_KEYS: usize = 12;
const USUAL: &[&str] =
    &["position", "rotation", "scale", "color", "role", "ramp", "outline", "rim", "highlight", "count"];
/// Keys whose numbers are not of the size of their defaults, each with its change for a point dragged.
const STEPS: &[(&str, f64)] =
    &[("position", 0.02), ("look_at", 0.02), ("points", 0.02), ("rotation", 0.5), ("turn", 0.5)];
/// The width of the controls, as a share of the form's.
const CONTROLS: f32 = 0.64;
/// A list shows only so many entries.
const LONGEST_LIST: usize = 200;

pub struct Form<'a> {
    pub tree: &'a Value,
    pub edits: &'a mut Vec<Edit>,
    pub drafts: Drafts<'a>,
    /// The names that the key at a place may have.
    pub choices: &'a dyn Fn(&Place) -> BTreeSet<String>,
    /// Has the images of named materials' ramps.
    pub environment: Option<&'a Environment>,
}

impl Form<'_> {
    /// Lays out the table at `place`, which need not exist yet.
    pub fn table_at(&mut self, ui: &mut Ui, place: &Place) {
        if let Some(Kind::Table(table)) = Key::at(place).and_then(|key| key.kinds().into_iter().next()) {
            // The scroll bar lies over this much.
            let width = ui.available_width() - 4.0;
            ui.scope(|ui| {
                ui.set_max_width(width);
                self.table(ui, place, table, (width * CONTROLS).floor());
            });
        }
    }

    fn set(&mut self, place: &Place, value: Option<impl Into<Value>>) {
        self.edits.extend(value.map(|value| Edit(place.clone(), Some(value.into()))));
    }

    /// Runs `add_control`. If that lays out the focused field, its edits go to the draft, not to the document.
    fn capture_draft(&mut self, add_control: impl FnOnce(&mut Self)) {
        let edit_count = self.edits.len();
        let had_draft = self.drafts.current.is_some();
        add_control(self);
        if !had_draft && let Some(draft) = self.drafts.current {
            draft.edits = self.edits.split_off(edit_count);
        }
    }

    fn table(&mut self, ui: &mut Ui, place: &Place, table: Key, width: f32) {
        let (keys, is_small) = (place.get(self.tree), table.keys().count() <= FEW_KEYS);
        let is_shown = |name: &str| {
            let is_usual = USUAL.contains(&name) && (place.0.len() <= 2 || name == "color");
            is_small || is_usual || keys.is_some_and(|keys| keys.get(name).is_some())
        };
        let (shown, others): (Vec<_>, Vec<_>) = table.keys().partition(|key| is_shown(key.0));
        shown.into_iter().for_each(|(name, key)| self.row(ui, &place.key(name), name, key, width));
        let strays = keys.and_then(Value::as_object).into_iter().flatten();
        for (name, _) in strays.filter(|stray| table.keys().all(|key| key.0 != stray.0)) {
            if ui
                .button(RichText::new(format!("🗙 Remove the unknown key {name}")).color(theme::ALARM))
                .clicked()
            {
                self.edits.push(Edit(place.key(name), None));
            }
        }
        if others.is_empty() {
            return;
        }
        let list = |ui: &mut Ui| {
            let mut sorted = others.clone();
            sorted.sort_by_key(|key| key.0);
            sorted
                .into_iter()
                .filter(|(name, key)| ui.button(*name).on_hover_text(key.description()).clicked())
                .last()
        };
        let menu = ui
            .menu_button("➕ Add a key", |ui| ScrollArea::vertical().max_height(400.0).show(ui, list).inner);
        if let Some((name, key)) = menu.inner.flatten() {
            self.add(&place.key(name), key);
        }
    }

    /// Sets a key that is not set. Where it names something, it starts with the first name that it could have.
    fn add(&mut self, place: &Place, key: Key) {
        let first = |place: &Place| (self.choices)(place).pop_first().map(Value::from);
        let takes_name = key.kinds().iter().any(|kind| matches!(kind, Kind::Text { is_file: false }));
        let mut value = key.starter();
        for (name, inner) in value.as_object_mut().into_iter().flatten().filter(|inner| inner.1 == "") {
            *inner = first(&place.key(name)).unwrap_or(json!(""));
        }
        let named = first(place).filter(|_| takes_name && value != true);
        self.set(place, Some(named.unwrap_or(value)));
    }

    /// A key's name, its control and its menu; and below them whatever it holds. `width` is the control's.
    fn row(&mut self, ui: &mut Ui, place: &Place, name: &str, key: Key, width: f32) {
        let (id, kinds, value) = (Id::unique(place), key.kinds(), place.get(self.tree));
        let origin = json!([0, 0, 0]);
        let shown = value.or(key.default()).or(is_from_origin(place).then_some(&origin));
        let kind = shown.and_then(|shown| kinds.iter().find(|kind| kind.holds(shown)));
        let table = kinds.iter().find(|kind| matches!(kind, Kind::Table(_)));
        let has_switch = kinds.iter().any(|kind| matches!(kind, Kind::Switch));
        // `true` stands for a table of defaults, which can be changed from there.
        let holder = match kind {
            Some(Kind::Switch) if shown == Some(&Value::Bool(true)) => table,
            Some(Kind::Table(_) | Kind::Named(_) | Kind::List(_)) if !key.is_ramp() => kind,
            _ => None,
        };
        let is_short = value.and_then(Value::as_array).is_none_or(|list| list.len() <= 6);
        let mut is_open = ui.data(|data| data.get_temp(id.with("open"))).unwrap_or(is_short);

        ui.horizontal(|ui| {
            let fold = holder.map_or("", |_| if is_open { "⏷ " } else { "⏵ " });
            let text = RichText::new(format!("{fold}{}", name.replace('_', " ")));
            let label =
                Label::new(text.color(if value.is_some() { theme::TEXT } else { theme::FAINT })).truncate();
            let label = cell(ui, (ui.available_width() - width - 4.0).max(24.0), |ui| {
                ui.add(label.sense(Sense::CLICK))
            });
            let label =
                if key.description().is_empty() { label } else { label.on_hover_text(key.description()) };
            if label.clicked() {
                is_open ^= true;
                ui.data_mut(|data| data.insert_temp(id.with("open"), is_open));
            }
            let width = ui.available_width() - ROW - 4.0;
            cell(ui, width, |ui| {
                // A dim swatch would be another colour.
                let is_dim = value.is_none() && !has_switch && !matches!(kind, Some(Kind::Color));
                ui.set_opacity(if is_dim { 0.6 } else { 1.0 });
                match (kind, shown) {
                    (None | Some(Kind::Switch | Kind::Table(_)), _) if has_switch && table.is_some() => {
                        let mut is_on = shown.is_some_and(|shown| *shown != false);
                        if ui.checkbox(&mut is_on, "").changed() {
                            self.edits.push(Edit(place.clone(), is_on.then_some(json!(true))));
                        }
                    }
                    _ if key.is_ramp() && !value.is_some_and(Value::is_string) => {}
                    (Some(kind), Some(shown)) => self.capture_draft(|form| {
                        let new_value = form.value(ui, place, (key, kind), shown, width);
                        form.set(place, new_value);
                    }),
                    (_, Some(odd)) => {
                        _ = ui.add(Label::new(RichText::new(odd.to_string()).color(theme::ALARM)).truncate())
                    }
                    (_, None) if ui.add_sized([width, ROW], Button::new("set")).clicked() => {
                        self.add(place, key)
                    }
                    (_, None) => {}
                }
            });
            if value.is_some() || kinds.len() > 1 {
                cell(ui, ROW, |ui| self.menu(ui, place, key, kind, shown.unwrap_or(&Value::Null)));
            }
        });
        if key.is_ramp() {
            self.capture_draft(|form| form.ramp(ui, place));
        } else if let Some(holder) = holder.filter(|_| is_open) {
            ui.indent(id, |ui| self.contents(ui, place, holder, shown.unwrap_or(&Value::Null), width));
        }
    }

    /// Removes a key, or writes it in another way.
    fn menu(&mut self, ui: &mut Ui, place: &Place, key: Key, current: Option<&Kind>, shown: &Value) {
        let (kinds, is_set) = (key.kinds(), place.get(self.tree).is_some());
        let icon = RichText::new(if kinds.len() > 1 { "•••" } else { "×" }).weak().size(if kinds.len() > 1 {
            10.0
        } else {
            16.0
        });
        ui.spacing_mut().button_padding.x = 0.0;
        let button = ui.add_sized([ROW, ROW], Button::new(icon).small().frame_when_inactive(false));
        if kinds.len() <= 1 {
            return self
                .edits
                .extend(button.on_hover_text("Remove").clicked().then(|| Edit(place.clone(), None)));
        }
        Popup::menu(&button).show(|ui| {
            for kind in &kinds {
                let is_current = current.is_some_and(|current| current.name() == kind.name());
                if ui.selectable_label(is_current, kind.name()).clicked() && !is_current {
                    let stops = self.ramp_image(place).filter(|_| matches!(kind, Kind::List(_)));
                    self.set(
                        place,
                        Some(stops.map_or_else(|| kind.converted(key, shown), |stops| ramp::written(&stops))),
                    );
                }
            }
            ui.separator();
            self.edits.extend(
                ui.add_enabled(is_set, Button::new("Remove")).clicked().then(|| Edit(place.clone(), None)),
            );
        });
    }

    /// The control for a value that fits on a line. Returns what it was changed to.
    fn value(
        &mut self,
        ui: &mut Ui,
        place: &Place,
        (key, kind): (Key, &Kind),
        shown: &Value,
        width: f32,
    ) -> Option<Value> {
        let (id, text) = (Id::unique(place), shown.as_str().unwrap_or_default());
        match kind {
            Kind::Switch => {
                let mut is_on = *shown == true;
                ui.checkbox(&mut is_on, "").changed().then(|| is_on.into())
            }
            Kind::Words(words) => widgets::word(ui, id, width, text, words).map(Value::from),
            Kind::Color => widgets::color(ui, &mut self.drafts, id, width, text).map(Value::from),
            Kind::Text { .. } => {
                widgets::name(ui, &mut self.drafts, id, width, text, "", &(self.choices)(place))
                    .map(Value::from)
            }
            Kind::Number(range) => {
                let number = shown.as_f64()?;
                let size = [key.default().and_then(Value::as_f64), Some(number)]
                    .into_iter()
                    .flatten()
                    .find(|it| *it != 0.0);
                let usual = 10_f64.powf(size.unwrap_or(1.0).abs().log10().round().max(-2.0)) / 100.0;
                let step = STEPS.iter().find(|step| step.0 == place.name()).map_or(usual, |step| step.1);
                widgets::drag(ui, &mut self.drafts, width, number, *range, step)
            }
            Kind::Row(keys) => {
                let (mut row, each) = (shown.clone(), (width + 4.0) / keys.len() as f32 - 4.0);
                for (index, &key) in keys.iter().enumerate() {
                    let kind = key.kinds().into_iter().find(|kind| kind.holds(&shown[index]))?;
                    if let Some(made) = self.value(ui, &place.index(index), (key, &kind), &shown[index], each)
                    {
                        row[index] = made;
                    }
                }
                (row != *shown).then_some(row)
            }
            Kind::List(_) => {
                ui.weak(shown.as_array()?.len().to_string());
                None
            }
            Kind::Table(_) | Kind::Named(_) => None,
        }
    }

    fn contents(&mut self, ui: &mut Ui, place: &Place, holder: &Kind, shown: &Value, width: f32) {
        match *holder {
            Kind::Table(table) => self.table(ui, place, table, width),
            Kind::List(each) => {
                let list = shown.as_array().map_or(&[][..], Vec::as_slice);
                let is_set = place.get(self.tree).is_some();
                for index in (0..list.len().min(LONGEST_LIST)).filter(|_| is_set) {
                    self.row(ui, &place.index(index), &(index + 1).to_string(), each, width);
                }
                if ui.button(if is_set { "➕ Add" } else { "Change the default" }).clicked() {
                    let next = list.last().cloned().unwrap_or_else(|| each.starter());
                    self.set(
                        place,
                        Some(list.iter().cloned().chain(is_set.then_some(next)).collect::<Value>()),
                    );
                }
            }
            Kind::Named(each) => {
                for (name, _) in shown.as_object().into_iter().flatten() {
                    self.row(ui, &place.key(name), name, each, width);
                }
                let (id, choices) = (Id::unique(place).with("new"), (self.choices)(place));
                self.capture_draft(|form| {
                    let name = ui.horizontal(|ui| {
                        let width = ui.available_width() - ROW - 4.0;
                        widgets::name(ui, &mut form.drafts, id, width, "", "Add by name", &choices)
                    });
                    if let Some(name) = name.inner.filter(|name| shown.get(name).is_none()) {
                        form.add(&place.key(&name), each);
                    }
                });
            }
            _ => {}
        }
    }

    /// The tones of the ramp at `place`, if it is a named material's image.
    fn ramp_image(&self, place: &Place) -> Option<ramp::Stops> {
        let materials = &self.environment?.materials;
        let (_, material) =
            materials.iter().find(|(name, _)| *place == Place::top("materials").key(name).key("ramp"))?;
        material.ramp.as_ref().filter(|ramp| matches!(ramp, Ramp::Image(_))).map(ramp::stops_of)
    }

    fn ramp(&mut self, ui: &mut Ui, place: &Place) {
        let stops = place.get(self.tree).map_or_else(|| Some(ramp::stops_of(&Ramp::default())), ramp::read);
        if let Some(stops) = stops {
            let new_stops = ramp::editor(ui, &mut self.drafts, Id::unique(place).with("ramp"), &stops);
            self.set(place, new_stops.as_ref().map(ramp::written));
        } else if let Some(stops) = self.ramp_image(place) {
            ramp::strip(ui, &stops);
        }
        ui.add_space(2.0);
    }
}

/// Whether it is the `position` or `rotation` of something that is at the origin and unturned without them.
fn is_from_origin(place: &Place) -> bool {
    matches!(place.name(), "position" | "rotation") && *place != Place::top("camera").key("position")
}

/// A part of a row that is exactly so wide, whatever is in it.
fn cell<R>(ui: &mut Ui, width: f32, add: impl FnOnce(&mut Ui) -> R) -> R {
    let rect = ui.allocate_space(vec2(width, ROW)).1;
    add(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center))))
}
