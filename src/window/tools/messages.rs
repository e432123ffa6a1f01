//! What is said without being asked for: an error, reload notices, and that time is not running as usual.

use egui::{Align, Align2, Context, Label, Layout, RichText, Stroke, Ui, Vec2, vec2};

use super::theme::{self, GAP};
use super::timeline;
use crate::content::Problem;
use crate::playtest::{Notice, Playtest};

/// Seconds for which a notice stays, without a button and with one, and the last of them in which it fades.
const STAY: f32 = 4.0;
const STAY_WITH_OFFER: f32 = 15.0;
const FADE: f32 = 0.5;
const MOST_NOTICES: usize = 4;

pub fn show(egui: &Context, playtest: &mut Playtest, over_timeline: bool) {
    let room = (egui.content_rect().width() - 4.0 * GAP).max(40.0);
    // Messages take no clicks, so that the game can be played under them.
    let area = |name, edge, inset| theme::pinned(name, edge, inset).interactable(false);
    if let Some(problem) = playtest.problem() {
        area("problem", Align2::CENTER_TOP, vec2(0.0, GAP)).show(egui, |ui| {
            theme::card(egui).stroke(Stroke::new(1.5, theme::RED)).inner_margin(14).show(ui, |ui| {
                ui.set_width(room.min(640.0));
                explain(ui, problem);
                let outlook = match playtest.fault() {
                    Some(_) => "Save a fix, and the game goes on from here.",
                    None => "The game goes on as it was until a fix is saved.",
                };
                ui.label(RichText::new(outlook).small().weak());
            });
        });
    }

    let inset = vec2(GAP, GAP + if over_timeline { timeline::HEIGHT } else { 0.0 });
    show_notices(egui, playtest, inset, room * 0.72);
    let lines: Vec<String> =
        old_code(playtest).into_iter().chain(status(playtest).filter(|_| !over_timeline)).collect();
    if !lines.is_empty() {
        area("status", Align2::RIGHT_BOTTOM, inset).show(egui, |ui| {
            ui.set_max_width(room * 0.27);
            ui.with_layout(Layout::top_down(Align::Max), |ui| {
                for line in lines {
                    pill(egui)
                        .show(ui, |ui| ui.add(Label::new(RichText::new(line).color(theme::GOLD)).wrap()));
                }
            });
        });
    }
}

fn pill(egui: &Context) -> egui::Frame {
    theme::card(egui).inner_margin(vec2(10.0, 5.0))
}

fn show_notices(egui: &Context, playtest: &mut Playtest, inset: Vec2, width: f32) {
    let time_left = |notice: &Notice| {
        (if notice.offer.is_some() { STAY_WITH_OFFER } else { STAY }) - notice.at.elapsed().as_secs_f32()
    };
    let notices = playtest.notices().iter().rev().take(MOST_NOTICES).rev();
    let notices: Vec<_> = notices.filter(|notice| time_left(notice) > 0.0).collect();
    if notices.is_empty() {
        return;
    }
    let (has_button, mut taken) = (notices.iter().any(|notice| notice.offer.is_some()), None);
    theme::pinned("notices", Align2::LEFT_BOTTOM, inset).interactable(has_button).show(egui, |ui| {
        ui.set_max_width(width);
        for notice in notices {
            ui.set_opacity((time_left(notice) / FADE).min(1.0));
            pill(egui).show(ui, |ui| {
                ui.add(Label::new(&notice.text).wrap());
                let Some(offer) = &notice.offer else { return };
                if ui.button(RichText::new(&offer.label).color(theme::GOLD)).clicked() {
                    taken = Some(offer.command.clone());
                }
            });
        }
    });
    if let Some(command) = taken {
        playtest.ask(command);
    }
}

fn old_code(playtest: &Playtest) -> Option<String> {
    let names = if playtest.is_replaying() { Vec::new() } else { playtest.old_code() };
    let (first, others) = names.split_first()?;
    let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    Some(format!("Old code: {}{more}\nF5 replays with today's", first.rsplit('/').next()?))
}

fn status(playtest: &Playtest) -> Option<String> {
    let timeline = playtest.timeline();
    Some(match timeline.replaying {
        Some(share) => format!("Replaying {:.0}%", share * 100.0),
        None if playtest.is_paused() => "Paused: F10 plays on".to_owned(),
        None if timeline.looped.is_some() => "Looping: a key or a click takes over".to_owned(),
        None if timeline.now < timeline.length && !playtest.is_playback() => {
            "Recorded input: a key or a click takes over".to_owned()
        }
        None if playtest.speed() != 1.0 => format!("Playing at {}×: F2 changes it", playtest.speed()),
        None => return None,
    })
}

fn explain(ui: &mut Ui, problem: &Problem) {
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
        egui::Frame::new().fill(theme::WELL).corner_radius(4).inner_margin(6).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.monospace(format!("{line} | {}", excerpt.trim_start()));
        });
    }
    if let Some(help) = &problem.help {
        ui.colored_label(theme::GREEN, format!("help: {help}"));
    }
}
