//! The panels' colours and type. They are a dark, nearly neutral grey, so as not to tint the picture.

use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use egui::epaint::{ClippedShape, Shape};
use egui::{Color32, Context, FontData, FontFamily, FontId, Margin, RichText, Stroke, TextStyle, Ui, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(0xff, 0xb4, 0x54);
pub const ALARM: Color32 = Color32::from_rgb(0xff, 0x7b, 0x72);
pub const TEXT: Color32 = Color32::from_rgb(0xdc, 0xde, 0xe4);
pub const FAINT: Color32 = Color32::from_rgb(0x8d, 0x91, 0x9d);
pub const PANEL: Color32 = Color32::from_rgb(0x20, 0x22, 0x28);
pub const WELL: Color32 = Color32::from_rgb(0x15, 0x16, 0x1a);
pub const AXES: [Color32; 3] = [
    Color32::from_rgb(0xf2, 0x5f, 0x5c),
    Color32::from_rgb(0x7e, 0xd3, 0x57),
    Color32::from_rgb(0x55, 0x9c, 0xff),
];
/// The height of a row of a list or a form.
pub const ROW: f32 = 20.0;

pub fn apply(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.text_styles.insert(TextStyle::Small, FontId::proportional(11.0));
        style.text_styles.insert(TextStyle::Heading, FontId::proportional(17.0));
        style.interaction.selectable_labels = false;
        let (spacing, visuals) = (&mut style.spacing, &mut style.visuals);
        (spacing.item_spacing, spacing.button_padding) = (vec2(4.0, 4.0), vec2(6.0, 2.0));
        (spacing.interact_size, spacing.indent, spacing.tooltip_width) = (vec2(ROW, ROW), 12.0, 340.0);
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.weak_text_color, visuals.slider_trailing_fill) = (Some(FAINT), true);
        visuals.selection.bg_fill = Color32::from_rgb(0x6b, 0x4c, 0x22);
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(0xff, 0xe2, 0xb8));
        // A blinking cursor would draw frames while nothing happens.
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.noninteractive.bg_stroke.color = Color32::from_rgb(0x36, 0x39, 0x43);
        for (widget, grey) in
            [(&mut widgets.inactive, 0x32), (&mut widgets.hovered, 0x42), (&mut widgets.active, 0x50)]
        {
            let fill = Color32::from_rgb(grey, grey + 3, grey + 13);
            (widget.bg_fill, widget.weak_bg_fill, widget.corner_radius) = (fill, fill, 4.into());
            (widget.bg_stroke, widget.expansion) = (Stroke::NONE, 0.0);
        }
        widgets.inactive.fg_stroke.color = TEXT;
        // Of check boxes and sliders' rails.
        widgets.inactive.bg_fill = Color32::from_rgb(0x44, 0x48, 0x54);
    });
}

pub fn panel() -> egui::Frame {
    egui::Frame::new().fill(PANEL).inner_margin(Margin::symmetric(10, 7))
}

/// A card that lies over the picture.
pub fn card() -> egui::Frame {
    egui::Frame::new().fill(WELL.gamma_multiply(0.92)).corner_radius(6).inner_margin(Margin::symmetric(10, 7))
}

pub fn caption(text: &str) -> RichText {
    RichText::new(text.to_uppercase()).small().color(FAINT).extra_letter_spacing(0.8)
}

/// Starts a section of a panel.
pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.add(egui::Label::new(caption(title)).truncate());
}

/// Whether any text is in a script that the built-in fonts lack: Chinese, Japanese or Korean.
pub fn needs_font(shapes: &[ClippedShape]) -> bool {
    let is_wide = |letter| matches!(letter, '\u{2e80}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ffef}');
    shapes
        .iter()
        .any(|clipped| matches!(&clipped.shape, Shape::Text(text) if text.galley.text().contains(is_wide)))
}

pub fn add_font(context: &Context, font: Vec<u8>) {
    let families = [FontFamily::Proportional, FontFamily::Monospace]
        .map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
    context.add_font(FontInsert::new("system", FontData::from_owned(font), families.into()));
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    /// The symbols in the panels' source, so that a new icon is checked without being listed here.
    fn collect_symbols() -> Vec<char> {
        let directories = ["src/ui", "src/ui/form"].map(|path| fs::read_dir(path).unwrap());
        let files = directories.into_iter().flatten().map(|entry| entry.unwrap().path());
        let source: String = files.filter_map(|file| fs::read_to_string(file).ok()).collect();
        source.chars().filter(|symbol| !symbol.is_ascii() && !symbol.is_alphabetic()).collect()
    }

    #[test]
    fn the_built_in_fonts_have_every_icon() {
        let mut symbols = collect_symbols();
        assert!(symbols.contains(&'⏸'));
        let mut output = Context::default().run_ui(Default::default(), |ui| {
            ui.fonts_mut(|fonts| symbols.retain(|&symbol| !fonts.has_glyph(&FontId::default(), symbol)));
        });
        output.textures_delta.clear();
        assert_eq!(symbols, []);
    }
}
