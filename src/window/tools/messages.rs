//! What is said without being asked for: an error, reload notices, and that time is not running as usual.

use egui::{Align2, Context, Label, RichText, Stroke, Ui, vec2};

use super::theme::{self, GAP};
use super::timeline;
use crate::content::Problem;
use crate::playtest::Playtest;

/// Seconds for which a notice stays, and the last of them in which it fades.
const STAY: f32 = 4.0;
const FADE: f32 = 0.5;
const MOST_NOTICES: usize = 4;

pub fn show(egui: &Context, playtest: &Playtest, over_timeline: bool) {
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
    let pill = theme::card(egui).inner_margin(vec2(10.0, 5.0));
    let notices = playtest.notices().iter().rev().take(MOST_NOTICES).rev();
    let notices: Vec<_> = notices.filter(|notice| notice.at.elapsed().as_secs_f32() < STAY).collect();
    if !notices.is_empty() {
        area("notices", Align2::LEFT_BOTTOM, inset).show(egui, |ui| {
            ui.set_max_width(room * 0.8);
            for notice in notices {
                ui.set_opacity(((STAY - notice.at.elapsed().as_secs_f32()) / FADE).clamp(0.0, 1.0));
                pill.show(ui, |ui| ui.add(Label::new(&notice.text).wrap()));
            }
        });
    }

    let status = match playtest.timeline().replaying {
        _ if over_timeline => return,
        Some(share) => format!("Replaying {:.0}%", share * 100.0),
        None if playtest.paused => "Paused: F10 plays on".to_owned(),
        None if playtest.speed != 1.0 => format!("Playing at {}×: F2 changes it", playtest.speed),
        None => return,
    };
    area("status", Align2::RIGHT_BOTTOM, inset).show(egui, |ui| {
        pill.show(ui, |ui| ui.add(Label::new(RichText::new(status).color(theme::GOLD)).extend()));
    });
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
