//! The colours and styles that the tools and an exported game's messages share.

use egui::{Color32, Context, CornerRadius, FontId, Frame, RichText, Stroke, TextStyle, Ui, vec2};

use crate::content::text::BUILT_IN_FONT;

pub const TEXT: Color32 = Color32::from_rgb(226, 229, 238);
pub const DIM: Color32 = Color32::from_rgb(146, 153, 173);
pub const BACKGROUND: Color32 = Color32::from_rgb(17, 19, 27);
pub const WIDGET_BACKGROUND: Color32 = Color32::from_rgb(44, 49, 65);
pub const GOLD: Color32 = Color32::from_rgb(255, 204, 92);
pub const BLUE: Color32 = Color32::from_rgb(104, 184, 255);
pub const GREEN: Color32 = Color32::from_rgb(112, 220, 150);
pub const ORANGE: Color32 = Color32::from_rgb(255, 158, 72);
pub const RED: Color32 = Color32::from_rgb(255, 116, 116);
pub const VIOLET: Color32 = Color32::from_rgb(192, 148, 255);

/// Points between a panel and the window's edge.
pub const GAP: f32 = 12.0;

/// Returns Manrope, and egui's own fonts for code and for the symbols that Manrope lacks.
fn fonts() -> egui::FontDefinitions {
    let mut fonts = egui::FontDefinitions::default();
    fonts.font_data.insert("Manrope".to_owned(), egui::FontData::from_static(BUILT_IN_FONT).into());
    fonts.families.entry(egui::FontFamily::Proportional).or_default().insert(0, "Manrope".to_owned());
    fonts
}

pub fn context() -> Context {
    let egui = Context::default();
    egui.set_fonts(fonts());
    egui.set_theme(egui::Theme::Dark);
    egui.options_mut(|options| {
        options.zoom_with_keyboard = false;
        options.input_options.max_double_click_delay = 0.5;
    });
    egui.all_styles_mut(|style| {
        for (kind, font) in [
            (TextStyle::Body, FontId::proportional(13.0)),
            (TextStyle::Button, FontId::proportional(13.0)),
            (TextStyle::Small, FontId::proportional(11.0)),
            (TextStyle::Heading, FontId::proportional(15.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ] {
            style.text_styles.insert(kind, font);
        }
        style.interaction.selectable_labels = false;
        style.spacing.button_padding = vec2(8.0, 2.0);
        style.spacing.item_spacing = vec2(8.0, 5.0);
        style.spacing.scroll = egui::style::ScrollStyle::thin();

        let visuals = &mut style.visuals;
        visuals.window_fill = BACKGROUND;
        visuals.window_stroke = Stroke::new(1.0, Color32::from_rgb(58, 64, 84));
        visuals.window_corner_radius = CornerRadius::same(8);
        visuals.window_shadow.offset = [0, 4];
        visuals.weak_text_color = Some(DIM);
        visuals.selection.bg_fill = Color32::from_rgb(46, 92, 150);
        visuals.selection.stroke.color = Color32::WHITE;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.noninteractive.bg_stroke.color = WIDGET_BACKGROUND;
        widgets.inactive.fg_stroke.color = TEXT;
        widgets.inactive.weak_bg_fill = WIDGET_BACKGROUND;
        widgets.inactive.bg_fill = WIDGET_BACKGROUND;
        widgets.hovered.weak_bg_fill = Color32::from_rgb(62, 69, 91);
    });
    egui
}

pub fn card(egui: &Context) -> Frame {
    Frame::window(&egui.global_style()).inner_margin(10)
}

/// The frame of a panel that is docked at an edge of the window.
pub fn dock() -> Frame {
    Frame::new().fill(BACKGROUND).inner_margin(vec2(10.0, 6.0))
}

/// The heading of a section of a panel, with the key that hides the section.
pub fn heading(ui: &mut Ui, title: &str, key: &str) {
    egui::Sides::new().show(ui, |ui| ui.heading(title), |ui| (!key.is_empty()).then(|| keycap(ui, key)));
}

pub fn keycap(ui: &mut Ui, key: &str) {
    Frame::new().fill(WIDGET_BACKGROUND).corner_radius(4).inner_margin(vec2(5.0, 1.0)).show(ui, |ui| {
        ui.add(egui::Label::new(RichText::new(key).monospace().color(GOLD)).extend());
    });
}

pub fn caption(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.label(RichText::new(text.to_uppercase()).small().weak().extra_letter_spacing(0.8));
}

/// Shows the calls that led to an error, in small print.
pub fn backtrace(ui: &mut Ui, problem: &crate::content::Problem) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for line in problem.backtrace_lines() {
            ui.add(egui::Label::new(RichText::new(line).monospace().size(11.0).weak()).wrap());
        }
    });
}
