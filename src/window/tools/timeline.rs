//! The timeline panel: pausing, stepping, playback speed, zooming, dragging to any moment, and marking a loop.

use std::ops::Range;

use egui::{Align, Button, Color32, Layout, PointerButton, Rect, RichText, Sense, Ui, pos2, vec2};

use super::{marks, takes, theme};
use crate::playtest::{Command, Playtest, Timeline};

const SPEEDS: [f64; 6] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0];
/// The fewest ticks that the bar shows when it is zoomed in.
const MIN_TICKS_SHOWN: f64 = 30.0;

#[derive(Default)]
pub struct Scrubber {
    /// The tick under the pointer, while the button is down.
    dragged_to: Option<u64>,
    /// The tick at which the drag began, if the drag marks a loop.
    loop_from: Option<u64>,
    /// The ticks that the bar shows, or `None` for the whole timeline.
    zoom: Option<Range<f64>>,
    /// The playhead in the last frame.
    last_now: u64,
}

pub fn pause_or_play(playtest: &mut Playtest) {
    playtest.execute_or_notify(if playtest.pacing.paused { Command::Play } else { Command::Pause });
}

pub fn format_time(seconds: f64) -> String {
    let hundredths = (seconds * 100.0).round() as u64;
    format!("{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100)
}

/// Shows the take's name, the kept entity and the loop, from right to left.
fn chips(ui: &mut Ui, timeline: &Timeline, playtest: &mut Playtest) {
    takes::menu(ui, playtest);
    let chip = playtest.keep.kept().map(|name| ui.button(format!("Keeping {name}  ×")));
    if chip.is_some_and(|chip| chip.on_hover_text("Let the next edit move it").clicked()) {
        playtest.execute_or_notify(Command::Keep(None));
    }
    match &timeline.loop_range {
        Some(loop_range) => {
            let [from, to] =
                [loop_range.start, loop_range.end].map(|tick| format_time(playtest.history.seconds_at(tick)));
            if ui.button(format!("Loop {from} to {to}  ×")).on_hover_text("End the loop").clicked() {
                playtest.execute_or_notify(Command::Loop(None));
            }
        }
        None if ui.available_width() > 110.0 => {
            _ = ui.label(RichText::new("Shift-drag to loop").small().weak())
        }
        None => {}
    }
}

impl Scrubber {
    pub fn is_dragging(&self) -> bool {
        self.dragged_to.is_some()
    }

    pub fn release(&mut self, playtest: &mut Playtest) {
        match (self.dragged_to.take(), self.loop_from.take()) {
            (Some(to), Some(from)) if from != to => {
                playtest.execute_or_notify(Command::Loop(Some((from.min(to), from.max(to)))))
            }
            (Some(tick), _) => playtest.execute_or_notify(Command::Seek(tick)),
            (None, _) => {}
        }
    }

    pub fn show(&mut self, ui: &mut Ui, playtest: &mut Playtest) {
        let timeline = playtest.timeline();
        ui.horizontal(|ui| {
            self.controls(ui, &timeline, playtest);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| chips(ui, &timeline, playtest));
        });
        self.bar(ui, &timeline, playtest);
    }

    fn controls(&mut self, ui: &mut Ui, timeline: &Timeline, playtest: &mut Playtest) {
        if ui.button("⏮").on_hover_text("Back a tick  ( , )").clicked() {
            playtest.execute_or_notify(Command::Step(-1));
        }
        let toggle = Button::new(if playtest.pacing.paused { "⏵" } else { "⏸" }).min_size(vec2(38.0, 0.0));
        if ui.add(toggle).on_hover_text("Pause or play on  ( F10 )").clicked() {
            pause_or_play(playtest);
        }
        if ui.button("⏭").on_hover_text("Forward a tick  ( . )").clicked() {
            playtest.execute_or_notify(Command::Step(1));
        }
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            ui.spacing_mut().button_padding.x = 5.0;
            for speed in SPEEDS {
                if ui.selectable_label(playtest.pacing.speed == speed, format!("{speed}×")).clicked() {
                    playtest.pacing.speed = speed;
                }
            }
        });
        let now = self.dragged_to.unwrap_or(timeline.now);
        let unplayed = now.saturating_sub(timeline.length) as f64 / playtest.game().rate();
        let [time, length] =
            [playtest.history.seconds_at(now) + unplayed, playtest.history.seconds_at(timeline.length)]
                .map(format_time);
        ui.monospace(format!("{time} / {length}"));
        match timeline.replaying {
            Some(fraction) => ui.colored_label(theme::GOLD, format!("replaying {:.0}%", fraction * 100.0)),
            None => ui.label(RichText::new(format!("tick {now}")).monospace().weak()),
        };
        if let Some(zoom) = &self.zoom {
            let seconds = (zoom.end - zoom.start) / playtest.game().rate();
            if ui.button(format!("{seconds:.1} s  ×")).on_hover_text("Show the whole timeline").clicked() {
                self.zoom = None;
            }
        }
    }

    /// Zooms with the mouse wheel, keeps a moving playhead in view, and returns the ticks to show. `pointer` is the
    /// pointer's place along the bar, from 0 to 1.
    fn update_zoom(&mut self, ui: &Ui, timeline: &Timeline, pointer: Option<f64>) -> Range<f64> {
        let length = timeline.length.max(1) as f64;
        let Range { mut start, end } = self.zoom.clone().unwrap_or(0.0..length);
        let mut width = end - start;
        if let Some(pointer) = pointer {
            let (scroll, pinch) = ui.input(|it| (it.smooth_scroll_delta, it.zoom_delta()));
            let zoomed = (width / f64::from(pinch * (scroll.y / 100.0).exp())).max(MIN_TICKS_SHOWN);
            start += (width - zoomed) * pointer - zoomed * f64::from(scroll.x) / 500.0;
            width = zoomed;
        }
        let now = timeline.now as f64;
        let has_moved = std::mem::replace(&mut self.last_now, timeline.now) != timeline.now;
        if has_moved && !self.is_dragging() && !(start..=start + width).contains(&now) {
            start = now - width / 2.0;
        }
        start = start.min(length - width).max(0.0);
        self.zoom = (width < length).then_some(start..start + width);
        self.zoom.clone().unwrap_or(0.0..length)
    }

    fn bar(&mut self, ui: &mut Ui, timeline: &Timeline, playtest: &mut Playtest) {
        let (area, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::click_and_drag());
        let track = area.shrink2(vec2(7.0, 10.0));
        let fraction_at = |x: f32| f64::from((x - track.left()) / track.width()).clamp(0.0, 1.0);
        let shown = self.update_zoom(ui, timeline, response.hover_pos().map(|at| fraction_at(at.x)));
        let width = shown.end - shown.start;
        if let Some(pointer) = response.interact_pointer_pos() {
            let tick = ((shown.start + fraction_at(pointer.x) * width).round() as u64).min(timeline.length);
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
            self.release(playtest);
        }

        let x = |tick: u64| {
            track.left() + track.width() * ((tick as f64 - shown.start) / width).clamp(0.0, 1.0) as f32
        };
        let painter = ui.painter();
        painter.rect_filled(track, 3, theme::WIDGET_BACKGROUND);
        painter.rect_filled(track.with_max_x(x(now)), 3, theme::BLUE.gamma_multiply(0.7));
        let marking = self.loop_from.map(|from| from.min(now)..from.max(now));
        if let Some(loop_range) = marking.or(timeline.loop_range.clone()) {
            let band =
                Rect::from_x_y_ranges(x(loop_range.start)..=x(loop_range.end), area.shrink(2.0).y_range());
            painter.rect(
                band,
                3,
                theme::GOLD.gamma_multiply(0.18),
                (1.0, theme::GOLD),
                egui::StrokeKind::Inside,
            );
        }
        let is_shown = |tick: u64| (shown.start..=shown.end).contains(&(tick as f64));
        marks::show(painter, response, playtest, |tick| is_shown(tick).then(|| x(tick)));
        painter.circle(
            pos2(x(now), track.center().y),
            7.0,
            theme::GOLD,
            (2.0, Color32::from_black_alpha(160)),
        );
    }
}
