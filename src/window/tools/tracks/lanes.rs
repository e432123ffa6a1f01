//! Drawing the ruler, the lanes and their clips, and handling the pointer over them.

use std::ops::Range;

use egui::{
    Align2, Color32, CursorIcon, FontId, Rangef, Rect, ScrollArea, Sense, StrokeKind, Ui, pos2, vec2,
};

use super::{TracksLayout, TracksPanel};
use crate::playtest::tracks::CutsceneTracks;
use crate::playtest::{Command, Playtest};
use crate::script::{Clip, Lane};
use crate::window::tools::{editor, theme};

/// In points.
const ROW_HEIGHT: f32 = 19.0;
const NAME_COLUMN_WIDTH: f32 = 78.0;
const EDGE_WIDTH: f32 = 7.0;

/// Clips of one lane that do not overlap. Only a lane's first row has its name.
pub struct Row {
    name: String,
    lane: Lane,
    clips: Vec<usize>,
}

pub fn name(lane: &Lane) -> String {
    match lane {
        Lane::Actor(serial, name) => {
            name.as_deref().map_or_else(|| format!("entity #{serial}"), str::to_owned)
        }
        Lane::Choices => "choices".to_owned(),
        Lane::Camera => "camera".to_owned(),
        Lane::Screen => "screen".to_owned(),
        Lane::Sound => "sound".to_owned(),
        Lane::Script => "script".to_owned(),
    }
}

pub fn rows(tracks: &CutsceneTracks) -> Vec<Row> {
    let mut lanes = std::collections::BTreeMap::<&Lane, Vec<Vec<usize>>>::new();
    for (index, clip) in tracks.clips.iter().enumerate() {
        let rows = lanes.entry(&clip.lane).or_default();
        let is_free =
            |row: &Vec<usize>| row.last().is_some_and(|last| tracks.clips[*last].to() <= clip.from + 1e-6);
        match rows.iter().position(is_free) {
            Some(row) => rows[row].push(index),
            None => rows.push(vec![index]),
        }
    }
    let all = lanes.into_iter().flat_map(|(lane, rows)| {
        rows.into_iter().enumerate().map(move |(row, clips)| Row {
            name: if row == 0 { name(lane) } else { String::new() },
            lane: lane.clone(),
            clips,
        })
    });
    all.collect()
}

fn color(clip: &Clip) -> Color32 {
    match clip.kind {
        "say" | "caption" => theme::GREEN,
        "choose" => theme::GOLD,
        "tween" | "fade" | "shake" => theme::VIOLET,
        "animate" | "start_flash" | "sound" | "music" => theme::ORANGE,
        "wait" => theme::DIM,
        _ => theme::BLUE,
    }
}

/// Each actor has its own colour, for its name and its handles.
pub fn lane_color(rows: &[Row], lane: &Lane) -> Color32 {
    const COLORS: [Color32; 5] = [theme::BLUE, theme::ORANGE, theme::GREEN, theme::VIOLET, theme::RED];
    let mut actors = rows.iter().filter(|row| matches!(row.lane, Lane::Actor(..)) && !row.name.is_empty());
    actors.position(|row| row.lane == *lane).map_or(theme::DIM, |index| COLORS[index % COLORS.len()])
}

/// Maps seconds to x coordinates in the panel.
struct Axis {
    seconds: Range<f64>,
    points: Rangef,
}

impl Axis {
    fn seconds_per_point(&self) -> f64 {
        (self.seconds.end - self.seconds.start) / f64::from(self.points.span().max(1.0))
    }

    fn x(&self, seconds: f64) -> f32 {
        self.points.min + ((seconds - self.seconds.start) / self.seconds_per_point()).clamp(-1e5, 1e5) as f32
    }

    fn seconds(&self, x: f32) -> f64 {
        self.seconds.start + f64::from(x - self.points.min) * self.seconds_per_point()
    }
}

impl TracksPanel {
    /// The visible seconds. A margin follows the end, so that the last clip can be made longer.
    fn visible_range(&self, tracks: &CutsceneTracks) -> Range<f64> {
        let full_range =
            tracks.span.start..tracks.span.end + (0.04 * (tracks.span.end - tracks.span.start)).max(0.3);
        self.zoomed.clone().unwrap_or(full_range)
    }

    pub(super) fn zoom(&mut self, tracks: &CutsceneTracks, factor: f64, center: f64) {
        let old = self.visible_range(tracks);
        self.zoomed = None;
        let full_range = self.visible_range(tracks);
        let center = center.clamp(old.start, old.end);
        let length = ((old.end - old.start) * factor).max(0.25);
        let start =
            (center - (center - old.start) * factor).min(full_range.end - length).max(full_range.start);
        self.zoomed = (length < full_range.end - full_range.start).then_some(start..start + length);
    }

    fn scroll_and_zoom(
        &mut self,
        ui: &Ui,
        tracks: &CutsceneTracks,
        area: Rect,
        axis: &Axis,
        now: Option<f64>,
    ) {
        let (pointer, zoom, scroll) =
            ui.input(|it| (it.pointer.hover_pos(), it.zoom_delta(), it.smooth_scroll_delta.x));
        let pointer = pointer.filter(|pointer| area.contains(*pointer));
        if let Some(pointer) = pointer.filter(|_| zoom != 1.0) {
            self.zoom(tracks, 1.0 / f64::from(zoom), axis.seconds(pointer.x));
        }
        let Some(view) = &mut self.zoomed else { return };
        let shift = match now.filter(|now| !view.contains(now) && tracks.span.contains(now)) {
            Some(now) => now - view.start,
            None => pointer.map_or(0.0, |_| -f64::from(scroll) * axis.seconds_per_point()),
        };
        let shift = shift.min(tracks.span.end - view.start - 0.1).max(tracks.span.start - view.start);
        *view = view.start + shift..view.end + shift;
    }

    pub(super) fn lanes(&mut self, ui: &mut Ui, layout: &TracksLayout, playtest: &mut Playtest, height: f32) {
        let tracks = &*layout.tracks;
        let timeline = playtest.timeline();
        let (ruler, _) = ui.allocate_exact_size(vec2(ui.available_width(), 16.0), Sense::hover());
        let seconds = self.dragging.frozen_view(self.visible_range(tracks));
        let axis =
            Axis { seconds, points: Rangef::new(ruler.left() + NAME_COLUMN_WIDTH, ruler.right() - 8.0) };
        let mut scrubbed = self.scrub_area(ui, ruler, "ruler");
        let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.y, 0.0);
        let mut show_rows = |ui: &mut Ui, shown: Range<usize>| {
            for index in shown {
                let (area, _) =
                    ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
                scrubbed = self.scrub_area(ui, area, index).or(scrubbed);
                self.row(ui, layout, &layout.rows[index], (area, &axis), playtest);
            }
        };
        // The lane of choices comes first, and does not scroll away.
        let pinned = usize::from(layout.rows.first().is_some_and(|row| row.lane == Lane::Choices));
        show_rows(ui, 0..pinned);
        let lanes = ScrollArea::vertical().id_salt("lanes").max_height(height).min_scrolled_height(height);
        let lanes = lanes.auto_shrink([false, true]).show_rows(
            ui,
            ROW_HEIGHT,
            layout.rows.len() - pinned,
            |ui, shown| show_rows(ui, shown.start + pinned..shown.end + pinned),
        );
        ui.spacing_mut().item_spacing.y = spacing;
        ui.add_space(spacing);

        let tracks_area =
            ruler.with_max_y(lanes.inner_rect.top() + lanes.content_size.y.min(lanes.inner_rect.height()));
        let painter = ui.painter_at(tracks_area.with_min_x(axis.points.min - 1.0));
        draw_ruler(ui, tracks, ruler, &axis);
        let unplayed =
            tracks_area.with_min_x(axis.x(tracks.seconds_at(timeline.length))).with_min_y(ruler.bottom());
        painter.rect_filled(unplayed, 0, theme::BACKGROUND.gamma_multiply(0.25));
        if let Some(loop_range) = &timeline.loop_range {
            let [from, to] = [loop_range.start, loop_range.end].map(|tick| axis.x(tracks.seconds_at(tick)));
            painter.rect_filled(
                Rect::from_x_y_ranges(from..=to, tracks_area.y_range()),
                0,
                theme::GOLD.gamma_multiply(0.1),
            );
        }
        let now = tracks.seconds_at(timeline.now);
        painter.vline(axis.x(now), tracks_area.y_range(), (1.5, theme::GOLD));

        let tick =
            scrubbed.map(|x| tracks.tick_at(axis.seconds(x).clamp(tracks.span.start, tracks.span.end)));
        match (tick, std::mem::replace(&mut self.scrubbed, tick)) {
            (Some(tick), _) => playtest.scrub(tick),
            (None, Some(tick)) => playtest.execute_or_notify(Command::SeekOrPlay(tick)),
            (None, None) => {
                self.scroll_and_zoom(ui, tracks, tracks_area, &axis, (!playtest.pacing.paused).then_some(now))
            }
        }
    }

    /// The pointer's x coordinate, while the button is down on a part that no clip covers.
    fn scrub_area(&self, ui: &Ui, area: Rect, name: impl std::hash::Hash + std::fmt::Debug) -> Option<f32> {
        let response = ui.interact(
            area.with_min_x(area.left() + NAME_COLUMN_WIDTH),
            ui.id().with(name),
            Sense::click_and_drag(),
        );
        response.interact_pointer_pos().map(|pointer| pointer.x)
    }

    fn row(
        &mut self,
        ui: &Ui,
        layout: &TracksLayout,
        row: &Row,
        (area, axis): (Rect, &Axis),
        playtest: &mut Playtest,
    ) {
        let tracks = &*layout.tracks;
        let font = FontId::proportional(12.0);
        let lane = area.with_min_x(axis.points.min);
        if !row.name.is_empty() {
            ui.painter().hline(area.x_range(), area.top(), (1.0, theme::WIDGET_BACKGROUND));
            let names = ui.painter_at(area.with_max_x(lane.left() - 4.0));
            names.text(
                area.left_center(),
                Align2::LEFT_CENTER,
                &row.name,
                font.clone(),
                lane_color(&layout.rows, &row.lane),
            );
        }
        let painter = ui.painter_at(lane);
        let now = tracks.seconds_at(playtest.timeline().now);
        let mut edges = Vec::new();
        for (index, clip) in row.clips.iter().map(|index| (*index, &tracks.clips[*index])) {
            let (left, right) =
                (axis.x(clip.from), axis.x(self.dragging.dragged_end(index).unwrap_or(clip.to())));
            let bar = Rect::from_x_y_ranges(left..=(right - 1.0).max(left + 3.0), area.shrink(1.5).y_range());
            if !bar.intersects(lane) {
                continue;
            }
            let is_running = (clip.from..clip.to()).contains(&(now + 1e-9));
            let fill = theme::BACKGROUND.lerp_to_gamma(color(clip), if is_running { 0.62 } else { 0.36 });
            let border = if self.selected == Some(index) { Color32::WHITE } else { Color32::TRANSPARENT };
            painter.rect(bar, 3, fill, (1.0, border), StrokeKind::Inside);
            let inside = bar.intersect(lane).shrink2(vec2(4.0, 0.0));
            if inside.width() > 8.0 {
                ui.painter_at(inside).text(
                    inside.left_center(),
                    Align2::LEFT_CENTER,
                    label(clip, 160),
                    font.clone(),
                    theme::TEXT,
                );
            }
            let response =
                ui.interact(bar.intersect(lane), ui.id().with(("clip", index)), Sense::click_and_drag());
            let response =
                response.on_hover_text(format!("{}\n{:.2} s", label(clip, 300), clip.to() - clip.from));
            match &clip.site {
                Some(site) if response.double_clicked() => editor::open(playtest, site),
                _ if response.clicked() => self.select(index, tracks, playtest),
                _ => {}
            }
            edges.push((index, bar.with_min_x(bar.right() - EDGE_WIDTH.min(bar.width() / 2.0))));
        }
        for (index, edge) in edges {
            let response =
                ui.interact(edge.expand2(vec2(1.5, 0.0)), ui.id().with(("edge", index)), Sense::drag());
            match &layout.literals[index].length {
                Ok(_) => {
                    painter.vline(edge.right() - 2.5, edge.shrink(3.0).y_range(), (2.0, theme::TEXT));
                    let response = response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
                    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.drag_started())
                    {
                        self.selected = Some(index);
                        self.dragging.grab_edge(
                            layout,
                            index,
                            (pointer.x, axis.seconds_per_point()),
                            axis.seconds.clone(),
                            playtest,
                        );
                    }
                }
                Err(why) if response.drag_started() => playtest.notices.notify(why.clone()),
                Err(why) => drop(response.on_hover_text(why)),
            }
        }
    }
}

fn label(clip: &Clip, max_chars: usize) -> String {
    let picked = clip
        .question
        .as_ref()
        .and_then(|it| it.options.iter().find(|(option, _)| Some(*option) == it.picked));
    let label = picked.map_or(clip.label.clone(), |(_, text)| format!("choose “{text}”"));
    label.chars().take(max_chars).map(|letter| if letter == '\n' { ' ' } else { letter }).collect()
}

fn draw_ruler(ui: &Ui, tracks: &CutsceneTracks, ruler: Rect, axis: &Axis) {
    let painter = ui.painter_at(ruler);
    let font = FontId::proportional(11.0);
    let title = tracks.file.as_deref().and_then(|file| file.rsplit('/').next()).unwrap_or("cutscene");
    ui.painter_at(ruler.with_max_x(axis.points.min - 4.0)).text(
        ruler.left_center(),
        Align2::LEFT_CENTER,
        title,
        font.clone(),
        theme::VIOLET,
    );
    let steps = [0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0];
    let step = steps.into_iter().find(|step| step / axis.seconds_per_point() > 56.0).unwrap_or(300.0);
    let offset = tracks.to_take_seconds(0.0);
    let first = ((axis.seconds.start + offset) / step - 1e-6).ceil() as u64;
    for time in (first..).map(|count| count as f64 * step).take_while(|time| time - offset < axis.seconds.end)
    {
        let x = axis.x(time - offset);
        painter.vline(x, ruler.y_range(), (1.0, theme::WIDGET_BACKGROUND));
        let text = format!("{} s", (time * 100.0).round() / 100.0);
        painter.text(pos2(x + 4.0, ruler.center().y), Align2::LEFT_CENTER, text, font.clone(), theme::DIM);
    }
}
