//! The console as a panel.

use egui::{Key, RichText, ScrollArea, TextEdit, Ui};

use super::theme;
use crate::playtest::Playtest;

const MAX_KEPT: usize = 100;

#[derive(Default)]
pub struct Console {
    line: String,
    /// The lines that have been entered, each with its answer.
    log: Vec<(String, String)>,
    /// How many lines back in the log the arrow keys have gone.
    recalled: usize,
}

impl Console {
    pub fn show(&mut self, ui: &mut Ui, playtest: &mut Playtest) {
        theme::heading(ui, "Console", "");
        let hint = "= find(\"hero\").pos,  why hero";
        let field = ui.add(
            TextEdit::singleline(&mut self.line)
                .code_editor()
                .lock_focus(false)
                .hint_text(hint)
                .desired_width(f32::INFINITY),
        );
        let [enter, up, down] =
            [Key::Enter, Key::ArrowUp, Key::ArrowDown].map(|key| ui.input(|it| it.key_pressed(key)));
        if field.lost_focus() && enter && !self.line.trim().is_empty() {
            let answer = playtest.execute_line(&self.line).chars().take(2000).collect();
            self.log.drain(..self.log.len().saturating_sub(MAX_KEPT - 1));
            self.log.push((std::mem::take(&mut self.line), answer));
            self.recalled = 0;
            field.request_focus();
        } else if field.has_focus() && (up || down) {
            self.recalled = self.recalled.saturating_add_signed(if up { 1 } else { -1 }).min(self.log.len());
            self.line =
                self.log.get(self.log.len() - self.recalled).map_or(String::new(), |(line, _)| line.clone());
        }
        ScrollArea::vertical().id_salt("console").max_height(220.0).show(ui, |ui| {
            for (line, answer) in self.log.iter().rev() {
                ui.label(RichText::new(line).monospace().weak());
                let color = if answer.starts_with("error") { theme::RED } else { theme::TEXT };
                ui.label(
                    RichText::new(answer.strip_prefix("ok ").unwrap_or(answer)).monospace().color(color),
                );
            }
        });
    }
}
