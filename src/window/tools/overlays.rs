//! Lines over the game: paths, routes, hitboxes, the walk area, and the selected entity's past, future and
//! failed move.

use egui::{Color32, Painter, Pos2, Shape, Stroke, vec2};

use super::{Viewport, theme};
use crate::playtest::Playtest;
use crate::script::LastMove;
use crate::world::picture::Overlay;
use crate::world::{World, picture};

/// Points between two dots of the selected entity's past or future.
const DOT_SPACING: f32 = 7.0;
const HALO: Color32 = Color32::from_black_alpha(110);

/// Draws a line with a dark edge, which shows on any background.
pub fn outlined_line(painter: &Painter, line: Vec<Pos2>, width: f32, color: Color32) {
    painter.line(line.clone(), Stroke::new(width + 2.0, HALO));
    painter.line(line, Stroke::new(width, color));
}

pub fn dashes(painter: &Painter, [from, to]: [Pos2; 2], color: Color32) {
    // A line that reaches far out of view gets longer dashes, not more dashes.
    let dash = (from.distance(to) / 1000.0).max(6.0);
    painter.extend(Shape::dashed_line(&[from, to], (3.0, HALO), dash, dash));
    painter.extend(Shape::dashed_line(&[from, to], (1.5, color), dash, dash));
}

pub fn closed(mut line: Vec<Pos2>) -> Vec<Pos2> {
    line.extend(line.first().copied().filter(|first| Some(first) != line.last()));
    line
}

/// Draws the selected entity's paths, or all paths if no entity is selected.
pub fn paths(painter: &Painter, viewport: &Viewport, playtest: &Playtest) {
    let mut overlay = Overlay::default();
    picture::paths_overlay(
        playtest.game().world(),
        playtest.selection.entity(&playtest.history),
        &mut overlay,
    );
    overlay.paths.iter().for_each(|path| outlined_line(painter, viewport.polyline(path), 1.5, theme::BLUE));
    for route in &overlay.routes {
        outlined_line(painter, viewport.polyline(route), 1.5, theme::GOLD);
        painter.extend(
            route.last().map(|end| Shape::circle_filled(viewport.world_to_point(*end), 3.5, theme::GOLD)),
        );
    }
}

pub fn walls(painter: &Painter, viewport: &Viewport, world: &World) {
    let mut overlay = Overlay::default();
    picture::walls_overlay(world, &mut overlay);
    for (corners, is_wall) in &overlay.hitboxes {
        let color = if *is_wall { theme::RED } else { theme::BLUE };
        let corners = viewport.polyline(corners);
        if *is_wall && corners.len() > 2 {
            painter.add(Shape::convex_polygon(corners, color.gamma_multiply(0.18), (1.0, color)));
        } else {
            painter.line(closed(corners), (1.0, color));
        }
    }
    overlay
        .walk_area
        .iter()
        .for_each(|edge| outlined_line(painter, closed(viewport.polyline(edge)), 2.0, theme::GREEN));
}

pub fn selection(painter: &Painter, viewport: &Viewport, playtest: &mut Playtest) {
    let Some(id) = playtest
        .selection
        .entity(&playtest.history)
        .filter(|id| playtest.game().world().entities.is_alive(*id))
    else {
        return;
    };
    let (past, future) = playtest.selection.past_and_future(&playtest.history);
    let world = playtest.game().world();
    let to_point = |point| {
        if world.entities.is_hud(id) {
            viewport.screen_to_point(point)
        } else {
            viewport.world_to_point(point)
        }
    };
    for (positions, color) in [(past, theme::TEXT), (future, theme::GOLD)] {
        let mut dots: Vec<Pos2> = positions.into_iter().map(to_point).collect();
        dots.dedup_by(|next, kept| next.distance(*kept) < DOT_SPACING);
        dots.retain(|dot| painter.clip_rect().contains(*dot));
        painter.extend(dots.iter().map(|dot| Shape::circle_filled(*dot, 2.8, HALO)));
        painter.extend(dots.iter().map(|dot| Shape::circle_filled(*dot, 1.8, color)));
    }
    outlined_line(
        painter,
        closed(picture::corners_of(&world.entities, id).map(to_point).to_vec()),
        1.5,
        theme::GOLD,
    );

    let here = world.entities.world_pos(id);
    let radius = (world.entities[id].extras.radius / viewport.world_units_per_point()) as f32;
    let last = playtest.game().inspect(id).last_move;
    let color = if last.as_ref().is_some_and(LastMove::has_failed) { theme::RED } else { theme::GOLD };
    painter.circle_stroke(to_point(here), radius, (1.5, color));
    if let Some((last, target)) =
        last.filter(LastMove::has_failed).and_then(|it| it.target.map(|target| (it, target)))
    {
        outlined_line(painter, viewport.polyline(&last.route), 1.5, color);
        dashes(painter, [to_point(here), to_point(target)], color);
        for slant in [vec2(5.0, 5.0), vec2(5.0, -5.0)] {
            outlined_line(painter, vec![to_point(target) - slant, to_point(target) + slant], 2.0, color);
        }
    }
}
