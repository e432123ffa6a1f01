//! The line that the debugger stands at, with buttons that step from it.

use egui::{RichText, Ui};

use super::{editor, theme};
use crate::playtest::debugger::{DebugCommand, Stop, Stride};
use crate::playtest::{Command, Playtest};

const STEPS: [(&str, &str, DebugCommand); 4] = [
    ("Back", "Undo a step", DebugCommand::Back),
    ("Next", "Go to the next line, over calls and waits", DebugCommand::Step(Stride::Over)),
    ("Into", "Go to the next line, into a call", DebugCommand::Step(Stride::Into)),
    ("Out", "Go out of this function", DebugCommand::Step(Stride::Out)),
];

pub fn show(ui: &mut Ui, playtest: &mut Playtest, stop: &Stop) {
    theme::heading(ui, "Debugger", "");
    ui.horizontal_wrapped(|ui| {
        match &stop.location {
            Some(location) => editor::link(ui, playtest, &location.shown_in(&playtest.latest_files())),
            None => drop(ui.label("between lines")),
        }
        let entity = stop.entity.as_ref().map_or(String::new(), |entity| format!(", for {}", entity.title()));
        ui.weak(format!("at {:.2} s{entity}", stop.seconds));
    });
    if let Some(location) = &stop.location {
        ui.label(RichText::new(location.code().chars().take(200).collect::<String>()).monospace());
    }
    ui.horizontal(|ui| {
        for (label, hint, command) in STEPS {
            if ui.button(label).on_hover_text(hint).clicked() {
                playtest.execute_or_notify(Command::Debug(command));
            }
        }
    });
}
