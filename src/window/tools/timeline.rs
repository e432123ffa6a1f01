//! The timeline: pause, step, slow and fast play, dragging to any moment, and marking a loop.

use egui::{Align2, Button, Color32, Context, PointerButton, Rect, RichText, Sense, Shape, Ui, pos2, vec2};

use super::takes;
use super::theme::{self, GAP};
use crate::playtest::{Command, Mark, Playtest, Timeline};

/// Points that it takes up at the foot of the window.
pub const HEIGHT: f32 = 108.0;
const SPEEDS: [f64; 6] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0];
const LEGEND: [(Mark, &str); 5] = [
    (Mark::Scene, "scene"),
    (Mark::Edit, "edit"),
    (Mark::Change, "change"),
    (Mark::Cutscene, "cutscene"),
    (Mark::Error, "error"),
];

#[derive(Default)]
pub struct Scrubber {
    /// The tick under the pointer, while it is down.
    dragged_to: Option<u64>,
    /// Where it went down, if it is marking a loop.
    loop_from: Option<u64>,
}

pub fn pause_or_play(playtest: &mut Playtest) {
    playtest.ask(if playtest.is_paused() { Command::Play } else { Command::Pause });
}

fn color(mark: &Mark) -> Color32 {
    match mark {
        Mark::Scene => theme::TEXT,
        Mark::Edit => theme::GREEN,
        Mark::Change => theme::ORANGE,
        Mark::Cutscene => theme::VIOLET,
        Mark::Error => theme::RED,
    }
}

pub fn clock(seconds: f64) -> String {
    let hundredths = (seconds * 100.0).round() as u64;
    format!("{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100)
}

/// The take's name, the loop, who is kept, and what the marks mean.
fn heading(ui: &mut Ui, timeline: &Timeline, playtest: &mut Playtest) {
    takes::menu(ui, playtest);
    match &timeline.looped {
        Some(looped) => {
            let [from, to] = [looped.start, looped.end].map(|tick| clock(playtest.seconds_at(tick)));
            if ui.button(format!("Looping {from} to {to}  ×")).on_hover_text("End the loop").clicked() {
                playtest.ask(Command::Loop(None));
            }
        }
        None => _ = ui.label(RichText::new("Shift-drag to loop").small().weak()),
    }
    let chip = playtest.kept().map(|name| ui.button(format!("Keeping {name}  ×")));
    if chip.is_some_and(|chip| chip.on_hover_text("Let the next edit move it").clicked()) {
        playtest.ask(Command::Keep(None));
    }
    if ui.available_width() > 330.0 {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            for (mark, name) in LEGEND.iter().rev() {
                ui.label(RichText::new(*name).small().weak());
                let (dot, _) = ui.allocate_exact_size(vec2(4.0, 10.0), Sense::hover());
                ui.painter().rect_filled(dot, 1, color(mark));
            }
        });
    }
}

impl Scrubber {
    pub fn is_dragging(&self) -> bool {
        self.dragged_to.is_some()
    }

    pub fn let_go(&mut self, playtest: &mut Playtest) {
        match (self.dragged_to.take(), self.loop_from.take()) {
            (Some(to), Some(from)) if from != to => {
                playtest.ask(Command::Loop(Some((from.min(to), from.max(to)))))
            }
            (Some(tick), _) => playtest.ask(Command::Seek(tick)),
            (None, _) => {}
        }
    }

    pub fn show(&mut self, egui: &Context, playtest: &mut Playtest) {
        let timeline = playtest.timeline();
        theme::pinned("timeline", Align2::CENTER_BOTTOM, vec2(0.0, GAP)).show(egui, |ui| {
            theme::card(egui).show(ui, |ui| {
                ui.set_width((egui.content_rect().width() - 2.0 * GAP - 22.0).max(40.0));
                ui.horizontal(|ui| heading(ui, &timeline, playtest));
                ui.horizontal(|ui| self.controls(ui, &timeline, playtest));
                self.bar(ui, &timeline, playtest);
            });
        });
    }

    fn controls(&self, ui: &mut Ui, timeline: &Timeline, playtest: &mut Playtest) {
        if ui.button("⏮").on_hover_text("Back a tick  ( , )").clicked() {
            playtest.ask(Command::Step(-1));
        }
        let toggle = Button::new(if playtest.is_paused() { "⏵" } else { "⏸" }).min_size(vec2(38.0, 0.0));
        if ui.add(toggle).on_hover_text("Pause or play on  ( F10 )").clicked() {
            pause_or_play(playtest);
        }
        if ui.button("⏭").on_hover_text("Forward a tick  ( . )").clicked() {
            playtest.ask(Command::Step(1));
        }
        ui.scope(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (1.0, 5.0);
            for speed in SPEEDS {
                if ui.selectable_label(playtest.speed() == speed, format!("{speed}×")).clicked() {
                    playtest.set_speed(speed);
                }
            }
        });
        let now = self.dragged_to.unwrap_or(timeline.now);
        let [time, length] = [now, timeline.length].map(|tick| clock(playtest.seconds_at(tick)));
        ui.monospace(format!("{time} / {length}"));
        match timeline.replaying {
            Some(share) => ui.colored_label(theme::GOLD, format!("replaying {:.0}%", share * 100.0)),
            None => ui.label(RichText::new(format!("tick {now}")).monospace().weak()),
        };
    }

    fn bar(&mut self, ui: &mut Ui, timeline: &Timeline, playtest: &mut Playtest) {
        let (whole, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::click_and_drag());
        let (track, length) = (whole.shrink2(vec2(7.0, 10.0)), timeline.length.max(1) as f64);
        if let Some(pointer) = response.interact_pointer_pos() {
            let share = f64::from((pointer.x - track.left()) / track.width()).clamp(0.0, 1.0);
            let tick = ((share * length).round() as u64).min(timeline.length);
            let marks_a_loop =
                ui.input(|it| it.modifiers.shift || it.pointer.button_down(PointerButton::Secondary));
            if self.dragged_to.is_none() && marks_a_loop {
                self.loop_from = Some(tick);
            }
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
        let marking = self.loop_from.map(|from| from.min(now)..from.max(now));
        if let Some(looped) = marking.or(timeline.looped.clone()) {
            let band = Rect::from_x_y_ranges(x(looped.start)..=x(looped.end), whole.shrink(2.0).y_range());
            painter.rect(
                band,
                3,
                theme::GOLD.gamma_multiply(0.18),
                (1.0, theme::GOLD),
                egui::StrokeKind::Inside,
            );
        }
        painter.extend(playtest.marks().iter().map(|(tick, mark)| {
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
