//! The marks on the timeline's bar: events across it, the selected entity's states above it, and input below it.

use egui::{Color32, Painter, Rangef, Rect, Response};

use super::theme;
use crate::content::Key;
use crate::playtest::{Mark, Playtest};

/// How near the pointer must be to a mark for its tooltip, in points.
const REACH: f32 = 4.0;
const SMALL_MARK_HEIGHT: f32 = 6.0;

fn color(mark: Mark) -> Color32 {
    match mark {
        Mark::Scene => theme::TEXT,
        Mark::Edit => theme::GREEN,
        Mark::Change => theme::ORANGE,
        Mark::Cutscene => theme::VIOLET,
        Mark::Error => theme::RED,
    }
}

fn tooltip(mark: Mark) -> &'static str {
    match mark {
        Mark::Scene => "A scene begins",
        Mark::Edit => "An edit lands",
        Mark::Change => "The last edit's first change",
        Mark::Cutscene => "A cutscene begins",
        Mark::Error => "An error",
    }
}

/// `x_of` gives a tick's place on the bar, or `None` if the tick is out of view.
pub fn show(painter: &Painter, bar: Response, playtest: &Playtest, x_of: impl Fn(u64) -> Option<f32>) {
    let all = bar.rect.y_range();
    let above = Rangef::new(all.min, all.min + SMALL_MARK_HEIGHT);
    let below = Rangef::new(all.max - SMALL_MARK_HEIGHT, all.max);
    let mut hovered = Vec::new();
    let mut last_drawn = None;
    let mut draw = |tick: u64, (rows, width): (Rangef, f32), color: Color32, text: &dyn Fn() -> String| {
        let Some(x) = x_of(tick).map(f32::round) else { return };
        // A long timeline has many marks for each point of the bar.
        if last_drawn.replace((x, color)) != Some((x, color)) {
            painter.rect_filled(Rect::from_x_y_ranges(x - width / 2.0..=x + width / 2.0, rows), 1, color);
            hovered.extend(bar.hover_pos().filter(|at| (at.x - x).abs() < REACH).map(|_| text()));
        }
    };
    for (tick, key) in playtest.presses() {
        let is_click = [Key::MOUSE_LEFT, Key::MOUSE_RIGHT].contains(&key);
        let color = if is_click { theme::GOLD } else { theme::DIM };
        draw(tick, (below, 2.0), color, &|| format!("{} is pressed", key.name()));
    }
    for (tick, state) in playtest.selection.state_changes() {
        draw(*tick, (above, 2.0), theme::BLUE, &|| format!("The state \"{state}\" begins"));
    }
    for (tick, mark) in playtest.history.marks() {
        draw(tick, (all.shrink(5.0), 3.0), color(mark), &|| tooltip(mark).to_owned());
    }
    hovered.dedup();
    if !hovered.is_empty() {
        bar.on_hover_text_at_pointer(hovered.join("\n"));
    }
}
