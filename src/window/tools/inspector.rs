//! One entity's fields, state and move, and the lines that its tasks wait on.

use egui::{Align2, Context, Grid, Label, RichText, ScrollArea, Ui};
use glam::DVec2;

use super::{theme, timeline};
use crate::playtest::Playtest;
use crate::world::{Entity, EntityId};

/// Named entities that are listed while none is selected.
const MOST_LISTED: usize = 100;

/// Selects the topmost entity at a place. Another click there reaches the one beneath it.
pub fn pick(playtest: &mut Playtest, screen: DVec2, point: DVec2) {
    let world = playtest.game().world();
    let mut under = world.under(screen, point);
    under.retain(|id| *id != world.camera.id);
    let is_scenery = |id: EntityId| world.entities[id].extras.tiles.is_some();
    let current = under.iter().position(|id| Some(*id) == playtest.selected() && !is_scenery(*id));
    let next = current.and_then(|index| under.get(index + 1)).or(under.first()).copied();
    playtest.select(next);
}

fn title(entity: &Entity) -> String {
    let kind = || entity.tags().first().map_or("entity", |tag| tag);
    entity.name().map_or_else(|| format!("{} #{}", kind(), entity.id.serial()), str::to_owned)
}

pub fn show(egui: &Context, playtest: &mut Playtest) {
    let height = (egui.content_rect().height() - timeline::HEIGHT - 80.0).max(60.0);
    theme::panel(egui, "Inspector", "F3", Align2::RIGHT_TOP, 280.0, |ui| {
        ScrollArea::vertical()
            .auto_shrink([false, true])
            .min_scrolled_height(height)
            .max_height(height)
            .show(ui, |ui| {
                match playtest.selected().filter(|id| playtest.game().world().entities.is_alive(*id)) {
                    Some(id) => details(ui, playtest, id),
                    None => roster(ui, playtest),
                }
            });
    });
}

/// Also reaches those that are off screen or have no looks.
fn roster(ui: &mut Ui, playtest: &mut Playtest) {
    ui.weak("Click an entity in the game, or its name here.");
    let living = playtest.game().world().entities.living();
    let named = living.filter_map(|entity| Some((entity.id, entity.name()?))).take(MOST_LISTED);
    let clicked = ui.horizontal_wrapped(|ui| named.filter(|(_, name)| ui.button(*name).clicked()).last());
    if let Some((id, _)) = clicked.inner {
        playtest.select(Some(id));
    }
}

fn details(ui: &mut Ui, playtest: &Playtest, id: EntityId) {
    let (game, none) = (playtest.game(), || "none".to_owned());
    let inspection = game.inspect(id);
    ui.label(RichText::new(title(&game.world().entities[id])).size(17.0).color(theme::GOLD));
    let doing = [("state", inspection.state), ("move", inspection.moving)];
    table(ui, "doing", &doing.map(|(name, value)| (name.to_owned(), value.unwrap_or_else(none))));

    if !inspection.tasks.is_empty() {
        theme::caption(ui, "Tasks wait at");
    }
    for task in &inspection.tasks {
        ui.label(RichText::new(task).monospace().color(theme::BLUE));
    }
    theme::caption(ui, "Fields");
    table(ui, "fields", &inspection.fields);
}

fn table(ui: &mut Ui, name: &str, rows: &[(String, String)]) {
    Grid::new(name).num_columns(2).min_col_width(72.0).min_row_height(16.0).spacing([8.0, 1.0]).show(
        ui,
        |ui| {
            for (field, value) in rows {
                ui.weak(field);
                ui.add(Label::new(RichText::new(value).monospace()).truncate());
                ui.end_row();
            }
        },
    );
}
