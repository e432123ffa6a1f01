//! The profile panel: where a tick's time goes, by phase and by behavior.

use egui::{Align2, Color32, FontId, Sense, Ui, vec2};

use super::theme;
use crate::playtest::Playtest;

const MAX_BEHAVIORS: usize = 8;

pub fn show(ui: &mut Ui, playtest: &Playtest) {
    theme::heading(ui, "Profile", "F9");
    ui.scope(|ui| {
        let game = playtest.game();
        let Some(mut profile) = game.profile().filter(|profile| profile.ticks > 0) else {
            ui.weak("No tick has been measured yet.");
            return;
        };
        let ticks = profile.ticks as f64;
        let total = profile.phases.iter().map(|(_, seconds)| seconds).sum::<f64>();
        let tick = total / ticks;
        let world = game.world();
        ui.label(format!("{:.3} ms a tick, {:.1}% of its time", tick * 1e3, tick * world.time.rate * 100.0));
        ui.weak(format!("{} entities, the mean of {ticks} ticks", world.entities.living().count()));

        profile.behaviors.sort_by(|one, other| other.1.total_cmp(&one.1));
        profile.behaviors.truncate(MAX_BEHAVIORS);
        ui.spacing_mut().item_spacing.y = 2.0;
        for (caption, rows, color) in
            [("By phase", &profile.phases, theme::BLUE), ("By behavior", &profile.behaviors, theme::VIOLET)]
        {
            if !rows.is_empty() {
                theme::caption(ui, caption);
            }
            rows.iter().for_each(|(name, seconds)| row(ui, name, seconds / ticks, seconds / total, color));
        }
    });
}

fn row(ui: &mut Ui, name: &str, seconds: f64, fraction: f64, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 18.0), Sense::hover());
    let painter = ui.painter();
    let inside = rect.shrink2(vec2(5.0, 0.0));
    let filled = rect.with_max_x(rect.left() + rect.width() * (fraction as f32).min(1.0));
    painter.rect_filled(filled, 3, color.gamma_multiply(0.35));
    let time = format!("{:.3} ms", seconds * 1e3);
    let time =
        painter.text(inside.right_center(), Align2::RIGHT_CENTER, time, FontId::monospace(11.0), theme::TEXT);
    let left = painter.with_clip_rect(rect.with_max_x(time.left() - 4.0));
    left.text(inside.left_center(), Align2::LEFT_CENTER, name, FontId::proportional(12.0), theme::TEXT);
}
