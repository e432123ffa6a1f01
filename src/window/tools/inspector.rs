//! The inspector panel: an entity's state, last move, tasks and fields, or else `game.state` and the entity counts.

use egui::{CursorIcon, Grid, Label, RichText, Sense, Ui};
use glam::DVec2;

use super::{editor, theme};
use crate::action::Reason;
use crate::lua::Site;
use crate::playtest::debugger::DebugCommand;
use crate::playtest::{Command, Playtest};
use crate::script::LastMove;
use crate::script::values::data::is_identifier;
use crate::world::{Entity, EntityId, overlaps};

/// The limit on the rows of one list.
const MAX_LISTED: usize = 100;

/// Selects the topmost entity at a point. Another click there selects the entity beneath.
pub fn pick(playtest: &mut Playtest, screen: DVec2, point: DVec2) {
    let world = playtest.game().world();
    let mut under = overlaps::entities_under(&world.entities, screen, point);
    under.retain(|id| *id != EntityId::CAMERA);
    let is_tile_layer = |id: EntityId| world.entities[id].extras.tiles.is_some();
    let current = under
        .iter()
        .position(|id| Some(*id) == playtest.selection.entity(&playtest.history) && !is_tile_layer(*id));
    let next = current.and_then(|index| under.get(index + 1)).or(under.first()).copied();
    playtest.selection.select(&playtest.history, next);
}

fn title(entity: &Entity) -> String {
    if entity.id.serial() == 0 {
        return "camera".to_owned();
    }
    let kind = || entity.tags().first().map_or("entity", |tag| tag);
    entity.name().map_or_else(|| format!("{} #{}", kind(), entity.id.serial()), str::to_owned)
}

pub fn show(ui: &mut Ui, playtest: &mut Playtest) {
    theme::heading(ui, "Inspector", "F3");
    match playtest.selection.entity(&playtest.history) {
        Some(id) => details(ui, playtest, id),
        None => {
            entity_list(ui, playtest);
            game_state(ui, playtest);
            counts(ui, playtest);
        }
    }
}

fn game_state(ui: &mut Ui, playtest: &mut Playtest) {
    theme::caption(ui, "game.state");
    let rows = playtest.game().inspect_state(MAX_LISTED);
    if rows.is_empty() {
        ui.weak("It is empty.");
    }
    if let Some(path) = table(ui, "state", &rows) {
        playtest.execute_or_notify(Command::Debug(DebugCommand::WhenField(None, path.to_owned())));
    }
    if rows.len() >= MAX_LISTED {
        ui.weak("The console shows the rest: = game.state");
    }
}

/// Lists the living entities by the line that spawned them.
fn counts(ui: &mut Ui, playtest: &mut Playtest) {
    theme::caption(ui, "Count");
    Grid::new("counts").num_columns(2).min_row_height(16.0).spacing([8.0, 1.0]).show(ui, |ui| {
        for (site, count) in playtest.game().count_by_spawn_line().into_iter().take(MAX_LISTED) {
            ui.monospace(count.to_string());
            match site {
                Some(site) => editor::link(ui, playtest, &site),
                None => drop(ui.weak("by Retake")),
            }
            ui.end_row();
        }
    });
}

/// Lists the named entities, including any that are off screen or draw nothing.
fn entity_list(ui: &mut Ui, playtest: &mut Playtest) {
    ui.weak("Click an entity in the game, or its name here.");
    let living = playtest.game().world().entities.living();
    let named = living.filter_map(|entity| Some((entity.id, entity.name()?))).take(MAX_LISTED);
    let named = [(EntityId::CAMERA, "camera")].into_iter().chain(named);
    let clicked = ui.horizontal_wrapped(|ui| named.filter(|(_, name)| ui.button(*name).clicked()).last());
    if let Some((id, _)) = clicked.inner {
        playtest.selection.select(&playtest.history, Some(id));
    }
}

fn details(ui: &mut Ui, playtest: &mut Playtest, id: EntityId) {
    let world = playtest.game().world();
    let inspection = playtest.game().inspect(id);
    let name = RichText::new(title(&world.entities[id])).size(17.0).color(theme::GOLD);
    let radius = world.entities[id].extras.radius;
    let tracked: Vec<String> =
        crate::world::camera::targets(world).map(|id| title(&world.entities[id])).collect();
    let activity =
        (id == EntityId::CAMERA && !tracked.is_empty()).then(|| format!("tracks {}", tracked.join(", ")));
    if egui::Sides::new().show(ui, |ui| ui.label(name), |ui| ui.small_button("All").clicked()).1 {
        playtest.selection.select(&playtest.history, None);
    }
    if let Some(activity) = activity.or(inspection.state.map(|state| format!("in the state \"{state}\""))) {
        ui.label(activity);
    }
    if let Some(site) = &inspection.spawned_at {
        ui.horizontal_wrapped(|ui| {
            ui.weak("spawned at");
            editor::link(ui, playtest, site);
        });
    }
    if let Some(tag) = &inspection.animation {
        ui.label(format!("plays the animation \"{tag}\""));
    }
    if let Some(last) = &inspection.last_move {
        last_move(ui, playtest, last, inspection.last_move_site.as_ref(), radius);
    }
    for (caption, tasks) in [("Rests for a cutscene", &inspection.cutscenes), ("Tasks", &inspection.tasks)] {
        if !tasks.is_empty() {
            theme::caption(ui, caption);
        }
        for task in tasks.iter().take(MAX_LISTED) {
            ui.horizontal_wrapped(|ui| {
                editor::link(ui, playtest, &task.site);
                ui.weak(format!("waits for {}", task.waits_for));
            });
        }
    }
    theme::caption(ui, "Fields");
    if let Some(name) = table(ui, "fields", &inspection.fields) {
        let accessor = if is_identifier(name) { format!(".{name}") } else { format!("[{name:?}]") };
        playtest.execute_or_notify(Command::Debug(DebugCommand::WhenField(Some(id), accessor)));
    }
}

fn last_move(ui: &mut Ui, playtest: &mut Playtest, last: &LastMove, site: Option<&Site>, radius: f64) {
    theme::caption(ui, if last.reason.is_none() { "Move" } else { "Last move" });
    let target =
        last.target.map_or(String::new(), |target| format!(" {{ {:.0}, {:.0} }}", target.x, target.y));
    ui.monospace(format!("{}{target}", last.kind));
    ui.horizontal_wrapped(|ui| {
        if let Some(site) = site {
            editor::link(ui, playtest, site);
        }
        let color = if last.has_failed() { theme::RED } else { theme::DIM };
        ui.colored_label(color, last.reason.map_or("running", Reason::name));
    });
    let why = match (last.kind, last.reason) {
        ("walk_to", Some(Reason::Unreachable)) => {
            format!("Tiles or the walk area leave no way that is {} px wide, twice its radius.", 2.0 * radius)
        }
        ("walk_to", Some(Reason::Blocked)) => {
            format!("Solid entities leave no way that is {} px wide, twice its radius.", 2.0 * radius)
        }
        (_, Some(Reason::Unreachable)) => "No runs, jumps and drops lead there.".to_owned(),
        (_, Some(Reason::Blocked)) => "A wall has stopped it.".to_owned(),
        _ => return,
    };
    ui.label(if radius == 0.0 { why.replace(" that is 0 px wide, twice its radius", "") } else { why });
}

/// Shows names with their values, and returns the name of a row that has been clicked.
fn table<'a>(ui: &mut Ui, name: &str, rows: &'a [(String, String)]) -> Option<&'a str> {
    let mut clicked = None;
    let grid = Grid::new(name).num_columns(2).min_col_width(72.0).min_row_height(16.0).spacing([8.0, 1.0]);
    grid.show(ui, |ui| {
        for (field, value) in rows {
            let label = |text: RichText| Label::new(text).selectable(false).sense(Sense::click());
            let row = ui.add(label(RichText::new(field.trim_start_matches('.')).weak()))
                | ui.add(label(RichText::new(value).monospace()).truncate());
            let row = row.on_hover_cursor(CursorIcon::PointingHand);
            if row.on_hover_text("Go back to the line that last changed this").clicked() {
                clicked = Some(&field[..]);
            }
            ui.end_row();
        }
    });
    clicked
}
