//! The settings of the selected table. An object brings along the material that it names.

use super::form::{Drafts, Form};
use super::{Frame, outliner::title, theme};
use crate::document::{Edit, Place};
use crate::project::vector;
use egui::{Align, Label, Layout, RichText, Ui};
use kagee::{Lens, Model};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// What the key at `place` may name. `model` is that of the object that it is in.
fn choices(place: &Place, tree: &Value, model: Option<&Model>) -> BTreeSet<String> {
    let named = |group: &str| tree[group].as_object().into_iter().flatten().map(|entry| entry.0.clone());
    let nodes = || model.into_iter().flat_map(|model| &model.nodes);
    let objects = tree["object"].as_array().into_iter().flatten();
    let mut names: BTreeSet<_> = match place.name() {
        "material" => named("materials").collect(),
        "sway" => named("sway").collect(),
        "effect" | "footsteps" => {
            named("effects").chain(["snow", "footstep", "snowfall"].map(String::from)).collect()
        }
        "follow" | "to" | "on" | "avoid" => {
            objects.filter_map(|it| Some(it["name"].as_str()?.to_owned())).collect()
        }
        "animation" | "clip" | "up" | "down" | "left" | "right" => {
            model.iter().flat_map(|model| &model.clips).map(|clip| clip.name.clone()).collect()
        }
        "expressions" => {
            model.iter().flat_map(|model| &model.avatar.expressions).map(|it| it.name.clone()).collect()
        }
        "joint" | "mask" => nodes().map(|node| node.name.clone()).collect(),
        "parts" => nodes()
            .flat_map(|node| &node.primitives)
            .flat_map(|it| [it.material_name.clone(), it.mesh_name.clone()])
            .collect(),
        _ => BTreeSet::new(),
    };
    names.remove("");
    names
}

impl Frame<'_> {
    pub(super) fn inspector(&mut self, ui: &mut Ui) {
        let Some(selection) = self.editor.selection.clone() else { return self.summary(ui) };
        let place = &selection.place;
        if self.editor.project.document().is_none() {
            ui.colored_label(theme::ALARM, "Nothing can be edited here until the file is mended.");
            ui.disable();
        }
        self.heading(ui, place);
        let (project, edits) = (&self.editor.project, &mut self.edits);
        let model =
            project.scene.as_ref().zip(selection.object()).and_then(|(scene, index)| scene.model(index));
        let (tree, keys) = (project.tree(), place.get(project.tree()).unwrap_or(&Value::Null));
        let choices = |place: &Place| choices(place, tree, model);
        let mut form = Form {
            tree,
            edits,
            drafts: Drafts { previous: self.editor.draft.as_ref(), current: &mut self.draft },
            choices: &choices,
            environment: project.scene.as_ref().map(|it| it.environment()),
        };
        form.table_at(ui, place);

        let part = model.zip(selection.part).filter(|_| keys["model"].is_string()).and_then(
            |(model, (node, primitive))| {
                let (node, primitive) =
                    (model.nodes.get(node)?, model.nodes.get(node)?.primitives.get(primitive)?);
                [&primitive.material_name, &primitive.mesh_name, &node.name]
                    .into_iter()
                    .find(|name| !name.is_empty())
            },
        );
        if let Some(part) = part.filter(|part| keys["parts"][part].is_null())
            && ui.add(egui::Button::new(format!("➕ Keys for the part {part}")).truncate()).clicked()
        {
            form.edits.push(Edit(place.key("parts").key(part), Some(json!({}))));
        }
        let takes_default =
            keys["material"].is_null() && !(keys["model"].is_null() && keys["shape"].is_null());
        let of_part = part.and_then(|part| keys["parts"][part]["material"].as_str());
        if let Some(name) = of_part.or(keys["material"].as_str()).or(takes_default.then_some("default")) {
            ui.add_space(6.0);
            ui.separator();
            ui.add(Label::new(theme::caption(&format!("Shared material: {name}"))).truncate());
            form.table_at(ui, &Place::top("materials").key(name));
        }
    }

    fn heading(&mut self, ui: &mut Ui, place: &Place) {
        let row = |ui: &mut Ui| {
            if self.selected_member().is_some() {
                if ui.button("🗑").on_hover_text("Delete (Delete)").clicked() {
                    self.delete();
                }
                if ui.button("🗐").on_hover_text("Duplicate (Ctrl+D)").clicked() {
                    self.duplicate();
                }
            }
            if *place == Place::top("camera")
                && ui.add_enabled(self.editor.moved.is_some(), egui::Button::new("Use this view")).clicked()
            {
                self.keep_view();
            }
            let name = RichText::new(title(place, self.editor.project.tree())).heading();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(name).truncate()));
        };
        ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), row));
        ui.add_space(2.0);
    }

    /// Makes where the user has moved the camera to the scene's own.
    fn keep_view(&mut self) {
        let Some(camera) = self.editor.moved else { return };
        let followed = self.editor.project.tree()["camera"]["follow"].as_str().zip(self.show.stage.as_ref());
        let followed = followed
            .and_then(|(name, stage)| self.show.renderer.place_of(*stage.objects(name).first()?).ok());
        let origin = followed.map_or(glam::Vec3::ZERO, |place| place.0.translation.into());
        let mut set = |key, value| self.edits.push(Edit(Place::top("camera").key(key), Some(value)));
        set("position", vector(camera.position - origin));
        set("look_at", vector(camera.look_at - origin));
        if let Lens::Height(height) = camera.lens {
            set("height", crate::project::rounded(height));
        }
    }

    /// What is shown while nothing is selected.
    fn summary(&mut self, ui: &mut Ui) {
        let project = &self.editor.project;
        ui.add(Label::new(RichText::new(project.name()).heading()).truncate());
        if let Some(scene) = &project.scene {
            let baked = if scene.is_baked() { ", with baked light" } else { "" };
            let count = scene.object_count();
            ui.weak(format!("{count} object{}{baked}", if count == 1 { "" } else { "s" }));
        }
        ui.add_space(8.0);
        ui.label("Click something in the picture or the list to change it. Files that you save elsewhere are reloaded at once.");
        for (key, heading) in [("sun", "Sun"), ("shadows", "Shadows"), ("atmosphere", "Atmosphere")] {
            theme::section(ui, heading);
            let mut form = Form {
                tree: project.tree(),
                edits: &mut self.edits,
                drafts: Drafts { previous: self.editor.draft.as_ref(), current: &mut self.draft },
                choices: &|_| BTreeSet::new(),
                environment: None,
            };
            ui.add_enabled_ui(project.document().is_some(), |ui| form.table_at(ui, &Place::top(key)));
        }
    }
}
