//! The timeline: pause, step, slow and fast play, and dragging to any moment.

use egui::{Align2, Button, Color32, Context, Rect, RichText, Sense, Shape, Ui, pos2, vec2};

use super::theme::{self, GAP};
use crate::playtest::{Mark, Playtest, Timeline};

/// Points that it takes up at the foot of the window.
pub const HEIGHT: f32 = 84.0;
const SPEEDS: [f64; 6] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0];
const LEGEND: [(Mark, &str); 4] =
    [(Mark::Scene, "scene"), (Mark::Edit, "edit"), (Mark::Cutscene, "cutscene"), (Mark::Error, "error")];

#[derive(Default)]
pub struct Scrubber {
    /// The tick under the pointer, while it is down.
    dragged_to: Option<u64>,
}

pub fn step(playtest: &mut Playtest, ticks: i64) {
    playtest.paused = true;
    playtest.step(ticks);
}

fn color(mark: &Mark) -> Color32 {
    match mark {
        Mark::Scene => theme::TEXT,
        Mark::Edit => theme::GREEN,
        Mark::Cutscene => theme::VIOLET,
        Mark::Error => theme::RED,
    }
}

fn clock(tick: u64, rate: f64) -> String {
    let hundredths = (tick as f64 * 100.0 / rate).round() as u64;
    format!("{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100)
}

impl Scrubber {
    pub fn is_dragging(&self) -> bool {
        self.dragged_to.is_some()
    }

    pub fn let_go(&mut self, playtest: &mut Playtest) {
        if let Some(tick) = self.dragged_to.take() {
            playtest.seek(tick);
        }
    }

    pub fn show(&mut self, egui: &Context, playtest: &mut Playtest) {
        let timeline = playtest.timeline();
        theme::pinned("timeline", Align2::CENTER_BOTTOM, vec2(0.0, GAP)).show(egui, |ui| {
            theme::card(egui).show(ui, |ui| {
                ui.set_width((egui.content_rect().width() - 2.0 * GAP - 22.0).max(40.0));
                ui.horizontal(|ui| self.controls(ui, &timeline, playtest));
                self.bar(ui, &timeline, playtest);
            });
        });
    }

    fn controls(&self, ui: &mut Ui, timeline: &Timeline, playtest: &mut Playtest) {
        if ui.button("⏮").on_hover_text("Back a tick  ( , )").clicked() {
            step(playtest, -1);
        }
        let toggle = Button::new(if playtest.paused { "⏵" } else { "⏸" }).min_size(vec2(38.0, 0.0));
        playtest.paused ^= ui.add(toggle).on_hover_text("Pause or play on  ( F10 )").clicked();
        if ui.button("⏭").on_hover_text("Forward a tick  ( . )").clicked() {
            step(playtest, 1);
        }
        ui.scope(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (1.0, 5.0);
            for speed in SPEEDS {
                ui.selectable_value(&mut playtest.speed, speed, format!("{speed}×"));
            }
        });
        let now = self.dragged_to.unwrap_or(timeline.now);
        ui.monospace(format!("{} / {}", clock(now, timeline.rate), clock(timeline.length, timeline.rate)));
        match timeline.replaying {
            Some(share) => ui.colored_label(theme::GOLD, format!("replaying {:.0}%", share * 100.0)),
            None => ui.label(RichText::new(format!("tick {now}")).monospace().weak()),
        };
        if ui.available_width() > 260.0 {
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                for (mark, name) in LEGEND.iter().rev() {
                    ui.label(RichText::new(*name).small().weak());
                    let (dot, _) = ui.allocate_exact_size(vec2(4.0, 10.0), Sense::hover());
                    ui.painter().rect_filled(dot, 1, color(mark));
                }
            });
        }
    }

    fn bar(&mut self, ui: &mut Ui, timeline: &Timeline, playtest: &mut Playtest) {
        let (whole, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::click_and_drag());
        let (track, length) = (whole.shrink2(vec2(7.0, 10.0)), timeline.length.max(1) as f64);
        if let Some(pointer) = response.interact_pointer_pos() {
            let share = f64::from((pointer.x - track.left()) / track.width()).clamp(0.0, 1.0);
            let tick = ((share * length).round() as u64).min(timeline.length);
            if self.dragged_to.replace(tick) != Some(tick) {
                playtest.scrub(tick);
            }
        }
        let now = self.dragged_to.unwrap_or(timeline.now);
        if !response.is_pointer_button_down_on() {
            self.let_go(playtest);
        }

        let x = |tick: u64| track.left() + track.width() * (tick as f64 / length).min(1.0) as f32;
        let painter = ui.painter();
        painter.rect_filled(track, 3, theme::WELL);
        painter.rect_filled(track.with_max_x(x(now)), 3, theme::BLUE.gamma_multiply(0.7));
        painter.extend(timeline.marks.iter().map(|(tick, mark)| {
            let flag = Rect::from_center_size(pos2(x(*tick), whole.center().y), vec2(3.0, 20.0));
            Shape::rect_filled(flag, 1, color(mark))
        }));
        painter.circle(
            pos2(x(now), track.center().y),
            7.0,
            theme::GOLD,
            (2.0, Color32::from_black_alpha(160)),
        );
    }
}
