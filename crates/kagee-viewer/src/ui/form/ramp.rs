//! The ramp editor: a strip of tones, with a marker to drag at the start of each.

use super::{schema::Range, widgets};
use crate::document::number;
use crate::ui::theme;
use egui::{Button, Color32, Id, Rect, Sense, Shape, Ui, pos2, vec2};
use kagee::{Color, Ramp};
use serde_json::{Value, json};

const STRIP: f32 = 26.0;
const MARKER: f32 = 14.0;

/// Each tone's position, and its colour as it is written.
pub type Stops = Vec<(f64, String)>;

pub fn stops_of(ramp: &Ramp) -> Stops {
    let stops = ramp.stops().unwrap_or_default().into_iter();
    stops.map(|(at, color)| ((f64::from(at) * 1e3).round() / 1e3, widgets::hex(color))).collect()
}

pub fn read(value: &Value) -> Option<Stops> {
    let stop = |stop: &Value| Some((stop[0].as_f64()?, stop[1].as_str()?.to_owned()));
    value.as_array().filter(|stops| !stops.is_empty())?.iter().map(stop).collect()
}

pub fn written(stops: &Stops) -> Value {
    stops.iter().map(|(at, color)| json!([number(*at), color])).collect()
}

fn tone(hex: &str) -> Color {
    Color::hex(hex).unwrap_or(Color::WHITE)
}

fn paint_of(hex: &str) -> Color32 {
    let [r, g, b, _] = tone(hex).to_srgba();
    Color32::from_rgb(r, g, b)
}

/// Paints the tones, which are in rising order.
pub fn strip(ui: &mut Ui, stops: &Stops) -> egui::Response {
    let response = ui.allocate_response(vec2(ui.available_width(), STRIP), Sense::CLICK);
    let rect = response.rect.shrink2(vec2(MARKER / 2.0, 0.0));
    for (index, (at, color)) in stops.iter().enumerate() {
        let left = if index == 0 { rect.left() } else { rect.left() + rect.width() * *at as f32 };
        ui.painter().rect_filled(rect.with_min_x(left), 0, paint_of(color));
    }
    response.with_new_rect(rect)
}

/// Returns the stops if they were changed.
pub fn editor(ui: &mut Ui, drafts: &mut widgets::Drafts, id: Id, before: &Stops) -> Option<Stops> {
    let mut stops = before.clone();
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (sorted, mut chosen) =
        (stops.clone(), ui.data(|data| data.get_temp(id)).unwrap_or(0).min(stops.len() - 1));
    let strip = strip(ui, &stops)
        .on_hover_text("From shade to full sun. Click to choose a tone, and double-click to add one.");
    let position = |x: f32| {
        (f64::from((x - strip.rect.left()) / strip.rect.width()).clamp(0.0, 1.0) * 100.0).round() / 100.0
    };
    // A stop stays between its neighbours, so that the one being dragged keeps its index.
    let room = |stops: &Stops, index: usize| {
        let least = index.checked_sub(1).map_or(0.0, |index| stops[index].0);
        Range { least, most: stops.get(index + 1).map_or(1.0, |next| next.0).max(least), is_whole: false }
    };
    let clicked = strip.interact_pointer_pos().filter(|_| strip.clicked()).map(|pointer| position(pointer.x));
    if let Some(at) = clicked {
        chosen = stops.iter().rposition(|stop| stop.0 <= at).unwrap_or(0);
    }
    let mut split_at = clicked.filter(|_| strip.double_clicked());

    let top = ui.allocate_space(vec2(0.0, MARKER - 2.0)).1.top() - 5.0;
    for index in 0..stops.len() {
        let x = strip.rect.left() + strip.rect.width() * stops[index].0 as f32;
        let marker = ui.interact(
            Rect::from_min_size(pos2(x - MARKER / 2.0, top), vec2(MARKER, MARKER + 3.0)),
            id.with(index),
            Sense::DRAG,
        );
        if let Some(pointer) = marker.interact_pointer_pos() {
            let Range { least, most, .. } = room(&stops, index);
            chosen = index;
            if marker.drag_delta().x != 0.0 {
                stops[index].0 = position(pointer.x).clamp(least, most);
            }
        }
        let corners = [(0.0, 0.0), (6.0, 6.0), (6.0, 15.0), (-6.0, 15.0), (-6.0, 6.0)]
            .map(|(dx, dy)| pos2(x + dx, top + dy));
        let edge = if index == chosen {
            theme::ACCENT
        } else if marker.hovered() {
            Color32::WHITE
        } else {
            theme::FAINT
        };
        ui.painter().add(Shape::convex_polygon(corners.into(), paint_of(&stops[index].1), (1.5, edge)));
    }

    ui.horizontal(|ui| {
        let range = room(&stops, chosen);
        let moved = widgets::drag(ui, drafts, 56.0, stops[chosen].0, range, 0.005).and_then(|at| at.as_f64());
        stops[chosen].0 = moved.unwrap_or(stops[chosen].0);
        if let Some(color) =
            widgets::color(ui, drafts, id.with("tone"), ui.available_width() - 60.0, &stops[chosen].1)
        {
            stops[chosen].1 = color;
        }
        if ui.button("➕").on_hover_text("Add a tone after this one").clicked() {
            split_at = Some(((stops[chosen].0 + range.most) * 50.0).round() / 100.0);
        }
        if ui.add_enabled(stops.len() > 1, Button::new("➖")).on_hover_text("Remove this tone").clicked() {
            stops.remove(chosen);
        }
    });
    if let Some(at) = split_at {
        let [own, next] = [Some(&stops[chosen]), stops.get(chosen + 1)]
            .map(|stop| stop.map_or(Color::WHITE, |stop| tone(&stop.1)));
        chosen += 1;
        stops.insert(chosen, (at, widgets::hex(Color(own.0.lerp(next.0, 0.5)))));
    }
    ui.data_mut(|data| data.insert_temp(id, chosen));
    (stops != sorted).then_some(stops)
}
