//! The messages that appear by themselves: an error, the latest notice, and the status when play is not
//! running as usual.

use egui::{Align2, Context, Label, RichText, Stroke, Ui, vec2};

use super::Viewport;
use super::theme::{self, GAP};
use crate::content::Problem;
use crate::playtest::{Command, Notice, Playtest};

/// How long a notice stays on screen.
const NOTICE_SECONDS: f32 = 5.0;
const NOTICE_WITH_BUTTON_SECONDS: f32 = 15.0;

/// Shows any error over the game's picture.
/// While no panel is open, other messages appear there too, at the top, away from dialogue.
pub fn show(egui: &Context, viewport: &Viewport, playtest: &mut Playtest, has_status_bar: bool) {
    let width = (viewport.game_area.width() - 4.0 * GAP).max(40.0);
    let message = preview(playtest).or_else(|| message(playtest, false).filter(|_| !has_status_bar));
    let problem = playtest.problem().cloned();
    if playtest.mode.is_previewing() {
        let painter = egui.layer_painter(egui::LayerId::new(egui::Order::Middle, "preview".into()));
        painter.rect_stroke(viewport.game_area, 0, Stroke::new(3.0, theme::GOLD), egui::StrokeKind::Inside);
    }
    if message.is_none() && problem.is_none() {
        return;
    }
    // The message takes no clicks unless it has a button, so that the game can be played under it.
    let has_button = message.as_ref().is_some_and(|message| message.offer.is_some());
    let area =
        egui::Area::new("messages".into()).pivot(Align2::CENTER_TOP).fade_in(false).interactable(has_button);
    area.fixed_pos(viewport.game_area.center_top() + vec2(0.0, GAP)).show(egui, |ui| {
        ui.set_max_width(width);
        if let Some(problem) = problem {
            theme::card(egui).stroke(Stroke::new(1.5, theme::RED)).inner_margin(14).show(ui, |ui| {
                ui.set_width(width.min(640.0));
                show_problem(ui, &problem);
                let hint = match playtest.fault() {
                    Some(_) => "Save a fix, and the game goes on from here.",
                    None => "The game goes on as it was until a fix is saved.",
                };
                ui.label(RichText::new(hint).small().weak());
            });
        } else if let Some(message) = message {
            theme::card(egui)
                .inner_margin(vec2(10.0, 5.0))
                .show(ui, |ui| ui.horizontal(|ui| message.show(ui, playtest)));
        }
    });
}

/// One line, which may have a button.
pub struct Message {
    text: RichText,
    /// The full text, as printed in the terminal.
    details: Option<String>,
    offer: Option<(String, Command)>,
}

impl Message {
    pub fn show(self, ui: &mut Ui, playtest: &mut Playtest) {
        if let Some((label, command)) = self.offer
            && ui.button(RichText::new(label).color(theme::GOLD)).clicked()
        {
            playtest.execute_or_notify(command);
        }
        let label = ui.add(Label::new(self.text).truncate().show_tooltip_when_elided(self.details.is_none()));
        if let Some(details) = self.details {
            label.on_hover_text(details);
        }
    }
}

/// The latest notice, preferring a notice with a button.
/// If there is none, says what is unusual about this moment.
pub fn message(playtest: &Playtest, has_timeline: bool) -> Option<Message> {
    let is_fresh = |it: &&Notice| {
        it.at.elapsed().as_secs_f32()
            < if it.offer.is_some() { NOTICE_WITH_BUTTON_SECONDS } else { NOTICE_SECONDS }
    };
    if let Some(notice) =
        playtest.notices.all().iter().filter(is_fresh).max_by_key(|notice| notice.offer.is_some())
    {
        let offer = notice.offer.clone().map(|offer| (offer.label, offer.command));
        return Some(Message {
            text: RichText::new(&notice.brief),
            details: Some(notice.text.clone()),
            offer,
        });
    }
    let text = old_code(playtest).or_else(|| status(playtest).filter(|_| !has_timeline))?;
    Some(Message { text: RichText::new(text).color(theme::GOLD), details: None, offer: None })
}

fn preview(playtest: &Playtest) -> Option<Message> {
    let fraction = playtest.timeline().replaying.filter(|_| playtest.mode.is_previewing())?;
    let text = RichText::new(format!("Preview: replaying {:.0}%", fraction * 100.0)).color(theme::GOLD);
    Some(Message { text, details: None, offer: None })
}

fn old_code(playtest: &Playtest) -> Option<String> {
    let names = if playtest.is_replaying() { Vec::new() } else { playtest.old_code() };
    let (first, others) = names.split_first()?;
    let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    Some(format!(
        "This moment has old code of {}{more}: F5 replays it with today's",
        first.rsplit('/').next()?
    ))
}

fn status(playtest: &Playtest) -> Option<String> {
    let timeline = playtest.timeline();
    Some(match timeline.replaying {
        Some(fraction) => format!("Replaying {:.0}%", fraction * 100.0),
        None if let Some(location) = playtest.debug_stop().and_then(|stop| stop.location) => {
            format!("Stopped at {}: F10 plays on", location.shown_in(&playtest.latest_files()))
        }
        None if playtest.pacing.paused => "Paused: F10 plays on".to_owned(),
        None if timeline.loop_range.is_some() => "Looping: a key or a click takes over".to_owned(),
        None if timeline.now < timeline.length && !playtest.history.is_playback() => {
            "Recorded input: a key or a click takes over".to_owned()
        }
        None if playtest.pacing.speed != 1.0 => {
            format!("Playing at {}×: F2 changes it", playtest.pacing.speed)
        }
        None => return None,
    })
}

fn show_problem(ui: &mut Ui, problem: &Problem) {
    if !problem.file.is_empty() {
        let line = problem.line.map_or(String::new(), |line| format!(":{line}"));
        ui.label(RichText::new(format!("{}{line}", problem.file)).monospace().color(theme::RED));
    }
    let mut message = egui::text::LayoutJob::simple(
        problem.message.chars().take(2000).collect(),
        egui::FontId::proportional(16.0),
        theme::TEXT,
        ui.available_width(),
    );
    message.wrap.max_rows = 8;
    ui.label(message);
    if let (Some(line), Some(excerpt)) = (problem.line, &problem.excerpt) {
        egui::Frame::new().fill(theme::WIDGET_BACKGROUND).corner_radius(4).inner_margin(6).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.monospace(format!("{line} | {}", excerpt.trim_start()));
        });
    }
    if let Some(help) = &problem.help {
        ui.colored_label(theme::GREEN, format!("help: {help}"));
    }
    theme::backtrace(ui, problem);
}
