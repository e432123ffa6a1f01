//! Where each tool lies: the panels at the window's edges, and what is drawn on the game's picture.

use egui::{Align, Layout, Panel, Rect, RichText, ScrollArea, Ui};

use super::free_camera::{self, FreeCamera};
use super::{Tools, inspector, key_list, messages, overlays, profile, theme};
use crate::playtest::Playtest;

/// In points.
const SIDE: f32 = 280.0;

impl Tools {
    /// Returns the room that is left for the game.
    pub(super) fn dock(&mut self, ui: &mut Ui, playtest: &mut Playtest) -> Rect {
        let whole = ui.max_rect();
        if self.has_a_bar() {
            Panel::bottom("bar")
                .frame(theme::dock())
                .exact_size(32.0)
                .resizable(false)
                .show(ui, |ui| self.bar(ui, playtest));
        }
        if self.shown.timeline {
            Panel::bottom("timeline").frame(theme::dock()).resizable(false).show(ui, |ui| {
                self.scrubber.show(ui, playtest);
                self.tracks.show(ui, playtest, (0.24 * whole.height()).max(40.0));
            });
        } else {
            self.scrubber.let_go(playtest);
        }
        if self.shown.has_a_side() {
            let side = Panel::right("side")
                .frame(theme::dock())
                .exact_size(SIDE.min(whole.width() / 2.0))
                .resizable(false);
            side.show(ui, |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.side(ui, playtest))
            });
        }
        ui.available_rect_before_wrap()
    }

    fn side(&mut self, ui: &mut Ui, playtest: &mut Playtest) {
        let mut is_first = true;
        let mut part = |ui: &mut Ui, is_shown: bool, show: &mut dyn FnMut(&mut Ui)| {
            if is_shown {
                if !std::mem::take(&mut is_first) {
                    ui.separator();
                }
                show(ui);
            }
        };
        part(ui, self.shown.key_list, &mut key_list::show);
        part(ui, self.shown.console, &mut |ui| self.console.show(ui, playtest));
        part(ui, self.shown.path_editor, &mut |ui| self.path_editor.show(ui, playtest));
        part(ui, self.shown.profile, &mut |ui| profile::show(ui, playtest));
        part(ui, self.shown.inspector, &mut |ui| inspector::show(ui, playtest));
    }

    /// The latest notice, the cursor's place, and the tools that have no key.
    fn bar(&mut self, ui: &mut Ui, playtest: &mut Playtest) {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.toggle_value(&mut self.shown.console, "Console");
            let hint = "Drag to pan, and turn the wheel to zoom. A click copies its place.";
            if ui.selectable_label(self.free_camera.is_some(), "Free camera").on_hover_text(hint).clicked() {
                self.free_camera = self.free_camera.is_none().then(|| FreeCamera::new(self.stage.view));
            }
            let pointer = ui.ctx().pointer_latest_pos().filter(|at| self.stage.room.contains(*at));
            let place = pointer.map_or(String::new(), |at| self.place_at(self.stage.pixel(at)));
            ui.add_sized([118.0, 18.0], egui::Label::new(RichText::new(place).monospace().weak()).truncate());
            if let Some(message) = messages::message(playtest, self.shown.timeline) {
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| message.show(ui, playtest));
            }
        });
    }

    pub(super) fn draw_on_the_game(&mut self, ui: &Ui, playtest: &mut Playtest) {
        let (stage, painter) = (&self.stage, &ui.painter().with_clip_rect(self.stage.room));
        // Overlays are of the live world, which a stored frame does not show.
        if !self.is_scrubbing() && !playtest.is_replaying() {
            if self.shown.walls {
                overlays::walls(painter, stage, playtest.game().world());
            }
            if self.shown.paths {
                overlays::paths(painter, stage, playtest.game().world());
            }
            if self.free_camera.is_some() {
                free_camera::outline_the_view(painter, stage, playtest.game().world());
            }
            overlays::selection(painter, stage, playtest);
        }
        if self.shown.path_editor {
            self.path_editor.draw(painter, stage);
        } else if self.shown.timeline {
            self.tracks.draw_handles(painter, stage, playtest);
        }
        messages::show(ui.ctx(), stage, playtest, self.has_a_bar());
    }
}
