//! Lines over the game: paths, routes, hitboxes, the walk area, and the selected entity's past and future.

use egui::{Color32, Painter, Pos2, Shape, Stroke};

use super::{Stage, theme};
use crate::playtest::Playtest;
use crate::world::World;
use crate::world::picture::Overlay;

/// Points between two dots of a track.
const DOT_SPACING: f32 = 7.0;
const HALO: Color32 = Color32::from_black_alpha(110);

/// A line with a dark edge, which shows on any background.
pub fn trace(painter: &Painter, line: Vec<Pos2>, width: f32, color: Color32) {
    painter.line(line.clone(), Stroke::new(width + 2.0, HALO));
    painter.line(line, Stroke::new(width, color));
}

fn closed(mut line: Vec<Pos2>) -> Vec<Pos2> {
    line.extend(line.first().copied().filter(|first| Some(first) != line.last()));
    line
}

pub fn paths(painter: &Painter, stage: &Stage, world: &World) {
    let mut overlay = Overlay::default();
    world.paths_overlay(&mut overlay);
    overlay.paths.iter().for_each(|path| trace(painter, stage.line(path), 1.5, theme::BLUE));
    for route in &overlay.routes {
        trace(painter, stage.line(route), 1.5, theme::GOLD);
        painter.extend(route.last().map(|end| Shape::circle_filled(stage.of_world(*end), 3.5, theme::GOLD)));
    }
}

pub fn walls(painter: &Painter, stage: &Stage, world: &World) {
    let mut overlay = Overlay::default();
    world.walls_overlay(&mut overlay);
    for (corners, is_wall) in &overlay.hitboxes {
        let (color, corners) = (if *is_wall { theme::RED } else { theme::BLUE }, stage.line(corners));
        if *is_wall && corners.len() > 2 {
            painter.add(Shape::convex_polygon(corners, color.gamma_multiply(0.18), (1.0, color)));
        } else {
            painter.line(closed(corners), (1.0, color));
        }
    }
    overlay.walk_area.iter().for_each(|edge| trace(painter, closed(stage.line(edge)), 2.0, theme::GREEN));
}

pub fn selection(painter: &Painter, stage: &Stage, playtest: &mut Playtest) {
    let Some(id) = playtest.selected().filter(|id| playtest.game().world().entities.is_alive(*id)) else {
        return;
    };
    let (past, future) = playtest.track();
    let world = playtest.game().world();
    let place =
        |point| if world.entities.is_hud(id) { stage.of_screen(point) } else { stage.of_world(point) };
    for (track, color) in [(past, theme::TEXT), (future, theme::GOLD)] {
        let mut dots: Vec<Pos2> = track.into_iter().map(place).collect();
        dots.dedup_by(|next, kept| next.distance(*kept) < DOT_SPACING);
        dots.retain(|dot| painter.clip_rect().contains(*dot));
        painter.extend(dots.iter().map(|dot| Shape::circle_filled(*dot, 2.8, HALO)));
        painter.extend(dots.iter().map(|dot| Shape::circle_filled(*dot, 1.8, color)));
    }
    let corners = world.corners_on_screen(id).map(|corner| stage.of_screen(corner));
    trace(painter, closed(corners.to_vec()), 1.5, theme::GOLD);
}
