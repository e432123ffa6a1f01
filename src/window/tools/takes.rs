//! The name of the take that is being recorded, and a menu of the others.

use egui::{Button, RichText, ScrollArea, Ui};

use super::theme;
use crate::playtest::{Command, Playtest};

fn age(seconds: u64) -> String {
    match seconds {
        0..60 => "just now".to_owned(),
        60..3600 => format!("{} min ago", seconds / 60),
        3600..172_800 => format!("{} h ago", seconds / 3600),
        _ => format!("{} days ago", seconds / 86_400),
    }
}

pub fn menu(ui: &mut Ui, playtest: &mut Playtest) {
    let name = |path: &std::path::Path| path.file_name().unwrap_or_default().display().to_string();
    let recorded = playtest.history.path().to_owned();
    let status = if playtest.history.is_recorded() { "Recording" } else { "Cannot record" };
    let menu = ui.menu_button(format!("{status} {}  ⏶", name(&recorded)), |ui| {
        let mut others = playtest.history.stored_takes();
        others.retain(|stored| stored.path != recorded);
        ui.set_min_width(340.0);
        theme::caption(ui, if others.is_empty() { "There is no other take" } else { "Open another take" });
        ScrollArea::vertical().max_height(260.0).show(ui, |ui| {
            for stored in others.into_iter().rev() {
                let seconds = stored.written.elapsed().unwrap_or_default().as_secs();
                let details = format!("{}, {} KB", age(seconds), stored.bytes.div_ceil(1024));
                if ui.add(Button::new(name(&stored.path)).right_text(RichText::new(details).weak())).clicked()
                {
                    playtest.execute_or_notify(Command::Open(stored.path));
                }
            }
        });
    });
    menu.response.on_hover_text("The takes in .retake/");
}
