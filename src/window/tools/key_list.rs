//! The list of the tools' keys.

use egui::{RichText, Ui};

use super::theme;

/// Each key, with its tool's name and description.
const KEYS: [(&str, &str, &str); 10] = [
    ("F1", "Keys", "this list"),
    ("F2", "Timeline", "any moment, loops, and a cutscene's tracks"),
    ("F3", "Inspector", "click an entity for its move, tasks and fields"),
    ("F4", "Paths", "paths, routes and trails"),
    ("F5", "Replay", "this scene with today's files and your input"),
    ("F6", "Restart", "this scene from its beginning"),
    ("F7", "Walls", "hitboxes and the walk area"),
    ("F8", "Path editor", "draw the paths that path.load reads"),
    ("F9", "Profile", "where a tick's time goes"),
    ("F10", "Pause", "and play on"),
];

/// Whether the key of this name never reaches the game.
pub fn is_reserved(name: &str) -> bool {
    KEYS.iter().any(|(key, ..)| key.eq_ignore_ascii_case(name))
}

pub fn show(ui: &mut Ui) {
    theme::heading(ui, "Retake", "F1");
    ui.weak("Save any file of the game, and see this moment again with the change in it.");
    ui.add_space(4.0);
    for (key, name, description) in KEYS {
        ui.horizontal(|ui| {
            theme::keycap(ui, key);
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.label(name);
                ui.label(RichText::new(description).small().weak());
            });
        });
    }
}
