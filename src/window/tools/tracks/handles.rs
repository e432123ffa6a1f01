//! The targets of a cutscene's moves, as handles on the game's picture.

use egui::{Align2, Color32, CursorIcon, FontId, Painter, Pos2, vec2};

use super::{Sheet, Tracks, lanes};
use crate::motion::Transform;
use crate::playtest::Playtest;
use crate::window::tools::{Stage, overlays, theme};

/// Points from a handle's middle within which it is hit.
const REACH: f32 = 10.0;
const MOST_SHOWN: usize = 200;

impl Tracks {
    /// Each with its clip's place and its own among that clip's. They show while the cutscene is at hand.
    fn handles<'a>(
        &self,
        sheet: &'a Sheet,
        stage: &'a Stage,
        playtest: &Playtest,
    ) -> impl Iterator<Item = ((usize, usize), Pos2)> + use<'a> {
        let (span, now) = (&sheet.score.span, sheet.score.seconds_at(playtest.timeline().now));
        let is_at_hand = (span.start..=span.end + 0.1).contains(&now) || self.dragging.is_going_on();
        let each = sheet.score.clips.iter().enumerate().flat_map(|(place, clip)| {
            clip.waypoints.iter().skip(1).enumerate().map(move |(own, point)| ((place, own), *point))
        });
        each.map(|(of, point)| (of, stage.of_world(point)))
            .filter(|(_, at)| stage.room.contains(*at))
            .take(if is_at_hand { MOST_SHOWN } else { 0 })
    }

    /// Of those in one place, the selected clip's comes first.
    pub fn handle_at(
        &self,
        pointer: Pos2,
        stage: &Stage,
        playtest: &Playtest,
    ) -> Option<((usize, usize), Pos2)> {
        let near = self
            .handles(self.sheet.as_ref()?, stage, playtest)
            .filter(|(_, at)| at.distance(pointer) <= REACH);
        near.min_by_key(|((place, _), at)| (Some(*place) != self.selected, at.distance(pointer) as u32))
    }

    /// Returns whether there is a handle there.
    pub fn take_handle(&mut self, pointer: Pos2, stage: &Stage, playtest: &mut Playtest) -> bool {
        let (Some((of, _)), Some(sheet)) = (self.handle_at(pointer, stage, playtest), self.sheet.clone())
        else {
            return false;
        };
        self.selected = Some(of.0);
        if let Err(why) = &sheet.literals[of.0].points {
            playtest.notices.notify(why.clone());
        }
        let points = Transform { scale: 1.0 / stage.density, ..Transform::IDENTITY };
        let space = points.compose(stage.screen).compose(stage.view).compose(sheet.score.clips[of.0].space);
        self.dragging.take_point(&sheet, of, (pointer, space), playtest);
        true
    }

    pub fn draw_handles(&self, painter: &Painter, stage: &Stage, playtest: &Playtest) {
        let Some(sheet) = &self.sheet else { return };
        let hovered = painter
            .ctx()
            .pointer_hover_pos()
            .and_then(|at| self.handle_at(at, stage, playtest))
            .map(|(of, _)| of);
        for (of, at) in self.handles(sheet, stage, playtest) {
            let (clip, points, held) =
                (&sheet.score.clips[of.0], &sheet.literals[of.0].points, self.dragging.place_of(of));
            let (at, is_pointed_at) = (
                held.map_or(at, |(at, _)| at),
                held.is_some() || (hovered == Some(of) && !self.dragging.is_going_on()),
            );
            let color =
                if is_pointed_at || self.selected == Some(of.0) { theme::GOLD } else { lanes::color(clip) };
            if color == theme::GOLD {
                overlays::dashes(painter, [stage.of_world(clip.waypoints[of.1]), at], color);
            }
            match points {
                Ok(_) => painter.circle(at, 6.0, color, (1.5, Color32::BLACK)),
                Err(_) => painter.circle(at, 5.0, Color32::from_black_alpha(120), (1.5, color)),
            };
            if is_pointed_at {
                let text = match (held, points) {
                    (Some((_, value)), _) => format!("{{ {}, {} }}", value.x, value.y),
                    (None, Ok(_)) => format!("{}: {}", lanes::name(&clip.lane), clip.label),
                    (None, Err(why)) => format!("{}: {}\n{why}", lanes::name(&clip.lane), clip.label),
                };
                painter.ctx().set_cursor_icon(if points.is_ok() {
                    CursorIcon::Grab
                } else {
                    CursorIcon::NotAllowed
                });
                tag(painter, at + vec2(12.0, -12.0), text);
            }
        }
    }
}

fn tag(painter: &Painter, corner: Pos2, text: String) {
    let galley = painter.layout(text, FontId::proportional(12.0), theme::TEXT, 300.0);
    let place = Align2::LEFT_BOTTOM.anchor_size(corner, galley.size());
    let place = place.translate((painter.clip_rect().max - place.max - vec2(8.0, 8.0)).min(vec2(0.0, 0.0)));
    painter.rect_filled(place.expand(4.0), 4, theme::GROUND);
    painter.galley(place.min, galley, theme::TEXT);
}
