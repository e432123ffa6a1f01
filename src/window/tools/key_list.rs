//! The list of the tools' keys.

use egui::{Align2, Context, Grid};

use super::theme;

const KEYS: [(&str, &str, &str); 10] = [
    ("F1", "Keys", "this list"),
    ("F2", "Timeline", "drag to a moment, shift-drag to loop; , and . step"),
    ("F3", "Inspector", "click an entity for its fields and tasks"),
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

pub fn show(egui: &Context) {
    theme::panel(egui, "Retake", "F1", Align2::CENTER_CENTER, 420.0, |ui| {
        ui.weak("Save any file of the game, and see this moment again with the change in it.");
        ui.add_space(4.0);
        Grid::new("keys").spacing([14.0, 5.0]).show(ui, |ui| {
            for (key, name, does) in KEYS {
                theme::keycap(ui, key);
                ui.label(name);
                ui.weak(does);
                ui.end_row();
            }
        });
    });
}
