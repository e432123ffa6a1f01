//! The targets of a cutscene's moves, as handles on the game's picture.

use egui::{Align2, Color32, CursorIcon, FontId, Painter, Pos2, vec2};

use super::dragging::HandleId;
use super::{TracksLayout, TracksPanel, lanes};
use crate::motion::Transform;
use crate::playtest::Playtest;
use crate::window::tools::{Viewport, overlays, theme};

/// The distance from a handle's centre, in points, within which the handle is hit.
const HIT_RADIUS: f32 = 10.0;
const MAX_SHOWN: usize = 200;
/// A clip's handles show while the playhead is within this many seconds of it.
const NEAR_SECONDS: f64 = 2.0;

impl TracksPanel {
    /// The visible handles, with their positions.
    /// While the playhead is in the cutscene, those are the handles of the clips near it and of the selected clip.
    fn handles<'a>(
        &self,
        layout: &'a TracksLayout,
        viewport: &'a Viewport,
        playtest: &Playtest,
    ) -> impl Iterator<Item = (HandleId, Pos2)> + use<'a> {
        let span = &layout.tracks.span;
        let now = layout.tracks.seconds_at(playtest.timeline().now);
        let are_visible = (span.start..=span.end + 0.1).contains(&now) || self.dragging.is_active();
        let selected = self.selected;
        let near = layout.tracks.clips.iter().enumerate().filter(move |(index, clip)| {
            selected == Some(*index) || (clip.from - NEAR_SECONDS..=clip.to() + NEAR_SECONDS).contains(&now)
        });
        let each = near.flat_map(|(index, clip)| {
            clip.waypoints
                .iter()
                .skip(1)
                .enumerate()
                .map(move |(point, pos)| (HandleId { clip: index, point }, *pos))
        });
        each.map(|(handle, point)| (handle, viewport.world_to_point(point)))
            .filter(|(_, at)| viewport.game_area.contains(*at))
            .take(if are_visible { MAX_SHOWN } else { 0 })
    }

    /// Where handles overlap, a handle of the selected clip wins.
    pub fn handle_at(
        &self,
        pointer: Pos2,
        viewport: &Viewport,
        playtest: &Playtest,
    ) -> Option<(HandleId, Pos2)> {
        let near = self
            .handles(self.layout.as_ref()?, viewport, playtest)
            .filter(|(_, at)| at.distance(pointer) <= HIT_RADIUS);
        near.min_by_key(|(handle, at)| (Some(handle.clip) != self.selected, at.distance(pointer) as u32))
    }

    /// Starts to drag the handle under the pointer. Returns whether there is a handle there.
    pub fn grab_handle(&mut self, pointer: Pos2, viewport: &Viewport, playtest: &mut Playtest) -> bool {
        let Some((handle, _)) = self.handle_at(pointer, viewport, playtest) else { return false };
        let Some(layout) = self.layout.clone() else { return false };
        self.selected = Some(handle.clip);
        if let Err(why) = &layout.literals[handle.clip].points {
            playtest.notices.notify(why.clone());
        }
        let points = Transform { scale: 1.0 / viewport.pixels_per_point, ..Transform::IDENTITY };
        let space = points
            .compose(viewport.screen)
            .compose(viewport.view)
            .compose(layout.tracks.clips[handle.clip].space);
        self.dragging.grab_point(&layout, handle, (pointer, space), playtest);
        true
    }

    pub fn draw_handles(&self, painter: &Painter, viewport: &Viewport, playtest: &Playtest) {
        let Some(layout) = &self.layout else { return };
        let hovered = painter
            .ctx()
            .pointer_hover_pos()
            .and_then(|at| self.handle_at(at, viewport, playtest))
            .map(|(handle, _)| handle);
        for (handle, at) in self.handles(layout, viewport, playtest) {
            let clip = &layout.tracks.clips[handle.clip];
            let points = &layout.literals[handle.clip].points;
            let dragged = self.dragging.dragged_handle(handle);
            let at = dragged.map_or(at, |(at, _)| at);
            let is_hovered = dragged.is_some() || (hovered == Some(handle) && !self.dragging.is_active());
            let color = lanes::lane_color(&layout.rows, &clip.lane);
            if is_hovered || self.selected == Some(handle.clip) {
                overlays::dashes(painter, [viewport.world_to_point(clip.waypoints[handle.point]), at], color);
            }
            match points {
                Ok(_) => painter.circle(at, 6.0, color, (1.5, Color32::BLACK)),
                Err(_) => painter.circle(at, 5.0, Color32::from_black_alpha(120), (1.5, color)),
            };
            if is_hovered {
                let text = match (dragged, points) {
                    (Some((_, value)), _) => format!("{{ {}, {} }}", value.x, value.y),
                    (None, Ok(_)) => format!("{}: {}", lanes::name(&clip.lane), clip.label),
                    (None, Err(why)) => format!("{}: {}\n{why}", lanes::name(&clip.lane), clip.label),
                };
                painter.ctx().set_cursor_icon(if points.is_ok() {
                    CursorIcon::Grab
                } else {
                    CursorIcon::NotAllowed
                });
                draw_tooltip(painter, at + vec2(12.0, -12.0), text, theme::TEXT);
            } else if handle.point + 2 == clip.waypoints.len() {
                draw_tooltip(painter, at + vec2(12.0, -8.0), lanes::name(&clip.lane), color);
            }
        }
    }
}

fn draw_tooltip(painter: &Painter, corner: Pos2, text: String, color: Color32) {
    let galley = painter.layout(text, FontId::proportional(12.0), color, 300.0);
    let rect = Align2::LEFT_BOTTOM.anchor_size(corner, galley.size());
    let rect = rect.translate((painter.clip_rect().max - rect.max - vec2(8.0, 8.0)).min(vec2(0.0, 0.0)));
    painter.rect_filled(rect.expand(4.0), 4, theme::BACKGROUND);
    painter.galley(rect.min, galley, color);
}
