//! The layout of the tools: the panels at the window's edges, and what is drawn over the game's picture.

use egui::{Align, Layout, Panel, Rect, RichText, ScrollArea, Ui};

use super::free_camera::{self, FreeCamera};
use super::{Tools, inspector, key_list, messages, overlays, profile, stop, theme};
use crate::playtest::Playtest;

/// In points.
const SIDE_PANEL_WIDTH: f32 = 280.0;

impl Tools {
    /// Shows the panels, and returns the area that is left for the game.
    pub(super) fn dock(&mut self, ui: &mut Ui, playtest: &mut Playtest) -> Rect {
        let window_rect = ui.max_rect();
        if self.has_status_bar() {
            Panel::bottom("bar")
                .frame(theme::dock())
                .exact_size(32.0)
                .resizable(false)
                .show(ui, |ui| self.status_bar(ui, playtest));
        }
        if self.shown.timeline {
            Panel::bottom("timeline").frame(theme::dock()).resizable(false).show(ui, |ui| {
                self.scrubber.show(ui, playtest);
                self.tracks.show(ui, playtest, (0.24 * window_rect.height()).max(40.0));
            });
        } else {
            self.scrubber.release(playtest);
        }
        if self.shown.has_side_panel() {
            let side = Panel::right("side")
                .frame(theme::dock())
                .exact_size(SIDE_PANEL_WIDTH.min(window_rect.width() / 2.0))
                .resizable(false);
            side.show(ui, |ui| {
                // The stop stays in view, however far the inspector is scrolled.
                if let Some(at) = playtest.debug_stop().filter(|_| self.shown.inspector || self.shown.console)
                {
                    stop::show(ui, playtest, &at);
                    ui.separator();
                }
                ScrollArea::vertical()
                    .id_salt("side")
                    .auto_shrink(false)
                    .show(ui, |ui| self.side_panel(ui, playtest))
            });
        }
        ui.available_rect_before_wrap()
    }

    fn side_panel(&mut self, ui: &mut Ui, playtest: &mut Playtest) {
        let mut is_first = true;
        let mut section = |ui: &mut Ui, is_shown: bool, show: &mut dyn FnMut(&mut Ui)| {
            if is_shown {
                if !std::mem::take(&mut is_first) {
                    ui.separator();
                }
                show(ui);
            }
        };
        section(ui, self.shown.key_list, &mut key_list::show);
        section(ui, self.shown.console, &mut |ui| self.console.show(ui, playtest));
        section(ui, self.shown.path_editor, &mut |ui| self.path_editor.show(ui, playtest));
        section(ui, self.shown.profile, &mut |ui| profile::show(ui, playtest));
        section(ui, self.shown.inspector, &mut |ui| inspector::show(ui, playtest));
    }

    /// The latest notice, the cursor's position, and the tools that have no key.
    fn status_bar(&mut self, ui: &mut Ui, playtest: &mut Playtest) {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.toggle_value(&mut self.shown.console, "Console");
            let hint = "Drag to pan, and turn the wheel to zoom. A click copies its place.";
            if ui.selectable_label(self.free_camera.is_some(), "Free camera").on_hover_text(hint).clicked() {
                self.free_camera = self.free_camera.is_none().then(|| FreeCamera::new(self.viewport.view));
            }
            let pointer = ui.ctx().pointer_latest_pos().filter(|at| self.viewport.game_area.contains(*at));
            let coordinates =
                pointer.map_or(String::new(), |at| self.coordinates_at(self.viewport.point_to_pixel(at)));
            ui.add_sized(
                [118.0, 18.0],
                egui::Label::new(RichText::new(coordinates).monospace().weak()).truncate(),
            );
            if let Some(message) = messages::message(playtest, self.shown.timeline) {
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| message.show(ui, playtest));
            }
        });
    }

    pub(super) fn draw_on_the_game(&mut self, ui: &Ui, playtest: &mut Playtest) {
        let viewport = &self.viewport;
        let painter = &ui.painter().with_clip_rect(self.viewport.game_area);
        // Overlays show the live world, which does not match a stored picture.
        if !self.is_scrubbing() && !playtest.is_replaying() {
            if self.shown.walls {
                overlays::walls(painter, viewport, playtest.game().world());
            }
            if self.shown.paths {
                overlays::paths(painter, viewport, playtest);
            }
            if self.free_camera.is_some() {
                free_camera::outline_game_view(painter, viewport, playtest.game().world());
            }
            overlays::selection(painter, viewport, playtest);
        }
        if self.shown.path_editor {
            self.path_editor.draw(painter, viewport);
        } else if self.shown.timeline {
            self.tracks.draw_handles(painter, viewport, playtest);
        }
        messages::show(ui.ctx(), viewport, playtest, self.has_status_bar());
    }
}
