//! Turning a drag of a move's target or of a clip's end into new numbers in the script, while the drag goes
//! on.

use std::ops::Range;
use std::time::{Duration, Instant};

use egui::{Button, Pos2, Ui};
use glam::DVec2;

use super::TracksLayout;
use crate::content::Problem;
use crate::motion::Transform;
use crate::playtest::tracks::{Length, Number, ScriptRewriter};
use crate::playtest::{Command, Playtest};
use crate::script::Lane;

/// The minimum time between two saves in one drag.
/// The watcher reports a file only after a pause in its events.
const MIN_SAVE_INTERVAL: Duration = Duration::from_millis(120);
/// A clip's length changes in steps of this size.
const SNAP_SECONDS: f64 = 0.05;

/// One of the target points of a clip's move.
#[derive(Clone, Copy, PartialEq)]
pub struct HandleId {
    pub clip: usize,
    pub point: usize,
}

enum DragTarget {
    /// `space` transforms the numbers' coordinates to egui's points.
    Point { numbers: [Number; 2], space: Transform },
    /// `clip` is the clip's range in seconds, and `view` is the visible range.
    Edge { length: Length, clip: Range<f64>, seconds_per_point: f64, view: Range<f64> },
}

struct Drag {
    /// For a clip's end, `point` is 0.
    handle: HandleId,
    target: DragTarget,
    from: Pos2,
    /// How far the pointer has moved, in points.
    offset: DVec2,
    last_save: Instant,
}

#[derive(Default)]
pub struct Dragging {
    drag: Option<Drag>,
    rewriter: ScriptRewriter,
}

impl Drag {
    /// The seconds that have been added to a clip.
    fn added_seconds(&self) -> f64 {
        let DragTarget::Edge { clip, seconds_per_point, .. } = &self.target else { return 0.0 };
        ((self.offset.x * seconds_per_point / SNAP_SECONDS).round() * SNAP_SECONDS)
            .max(SNAP_SECONDS - (clip.end - clip.start))
    }

    fn values(&self) -> Vec<(&Number, f64)> {
        match &self.target {
            _ if self.offset.length() < 2.0 => Vec::new(),
            DragTarget::Point { numbers, space } => {
                let shift = space.inverse_transform_vector(self.offset).round().to_array();
                numbers.iter().zip(shift).map(|(number, shift)| (number, number.value + shift)).collect()
            }
            DragTarget::Edge { length: Length::Seconds(number), .. } => {
                vec![(number, (number.value + self.added_seconds()).max(SNAP_SECONDS))]
            }
            DragTarget::Edge { length: Length::Speed(number), clip, .. } => {
                let seconds = clip.end - clip.start;
                vec![(number, (number.value * seconds / (seconds + self.added_seconds())).round().max(1.0))]
            }
        }
    }
}

fn report_error(outcome: Result<(), Problem>, playtest: &mut Playtest) -> bool {
    outcome.map_err(|problem| playtest.notices.notify(problem.headline())).is_ok()
}

impl Dragging {
    fn grab(
        &mut self,
        layout: &TracksLayout,
        handle: HandleId,
        target: DragTarget,
        from: Pos2,
        playtest: &mut Playtest,
    ) {
        let Some(site) =
            layout.tracks.clips[handle.clip].call_site.as_ref().filter(|_| !playtest.history.is_playback())
        else {
            return;
        };
        if let Lane::Actor(_, Some(name)) = &layout.tracks.clips[handle.clip].lane
            && playtest.keep.name.as_ref() == Some(name)
        {
            playtest.notices.notify(format!("keep holds {name} on its recorded route, so this will not move it. Turn keep off to see the change."));
        }
        self.rewriter.begin(&site.file, layout.tracks.files.text(&site.file).unwrap_or_default());
        self.drag = Some(Drag { handle, target, from, offset: DVec2::ZERO, last_save: Instant::now() });
        if playtest.timeline().loop_range.is_none() {
            playtest.execute_or_notify(Command::Pause);
        }
    }

    pub(super) fn grab_point(
        &mut self,
        layout: &TracksLayout,
        handle: HandleId,
        (from, space): (Pos2, Transform),
        playtest: &mut Playtest,
    ) {
        if let Ok(points) = &layout.literals[handle.clip].points {
            self.grab(
                layout,
                handle,
                DragTarget::Point { numbers: points[handle.point].clone(), space },
                from,
                playtest,
            );
        }
    }

    pub(super) fn grab_edge(
        &mut self,
        layout: &TracksLayout,
        index: usize,
        (x, seconds_per_point): (f32, f64),
        view: Range<f64>,
        playtest: &mut Playtest,
    ) {
        if let Ok(length) = layout.literals[index].length.clone() {
            let clip = &layout.tracks.clips[index];
            let target = DragTarget::Edge { length, clip: clip.from..clip.to(), seconds_per_point, view };
            self.grab(layout, HandleId { clip: index, point: 0 }, target, Pos2::new(x, 0.0), playtest);
        }
    }

    /// The visible range does not change while a clip's end is being dragged.
    pub(super) fn frozen_view(&self, default: Range<f64>) -> Range<f64> {
        if let Some(Drag { target: DragTarget::Edge { view, .. }, .. }) = &self.drag {
            view.clone()
        } else {
            default
        }
    }

    /// Where a clip's end has been dragged to.
    pub(super) fn dragged_end(&self, index: usize) -> Option<f64> {
        let drag = self.drag.as_ref().filter(|drag| drag.handle.clip == index)?;
        if let DragTarget::Edge { clip, .. } = &drag.target {
            Some(clip.end + drag.added_seconds())
        } else {
            None
        }
    }

    /// Where a handle has been dragged to, and its numbers there.
    pub(super) fn dragged_handle(&self, handle: HandleId) -> Option<(Pos2, DVec2)> {
        let Drag { target: DragTarget::Point { numbers, space }, from, offset, .. } =
            self.drag.as_ref().filter(|it| it.handle == handle)?
        else {
            return None;
        };
        let value =
            DVec2::new(numbers[0].value, numbers[1].value) + space.inverse_transform_vector(*offset).round();
        Some((*from + egui::vec2(offset.x as f32, offset.y as f32), value))
    }

    pub fn is_active(&self) -> bool {
        self.drag.is_some()
    }

    /// Writes the dragged numbers to the script at intervals, and when the button is released.
    pub fn update(&mut self, egui: &egui::Context, playtest: &mut Playtest) {
        let Some(drag) = &mut self.drag else { return };
        let (pointer, is_down) = egui.input(|it| (it.pointer.latest_pos(), it.pointer.primary_down()));
        if let Some(offset) = pointer.map(|pointer| pointer - drag.from) {
            drag.offset = DVec2::new(
                offset.x.into(),
                if matches!(drag.target, DragTarget::Edge { .. }) { 0.0 } else { offset.y.into() },
            );
        }
        if !is_down || (drag.last_save.elapsed() > MIN_SAVE_INTERVAL && !playtest.is_replaying()) {
            drag.last_save = Instant::now();
            let is_saved = report_error(self.rewriter.set(playtest.folder(), &drag.values()), playtest);
            self.drag.take_if(|_| !is_down || !is_saved);
        }
    }

    /// Undoes or redoes a drag. Returns whether there was a drag to undo or redo.
    pub fn undo_or_redo(&mut self, is_redo: bool, playtest: &mut Playtest) -> bool {
        let is_possible =
            self.drag.is_none() && if is_redo { self.rewriter.can_redo() } else { self.rewriter.can_undo() };
        if is_possible {
            let folder = playtest.folder();
            report_error(
                if is_redo { self.rewriter.redo(folder) } else { self.rewriter.undo(folder) },
                playtest,
            );
        }
        is_possible
    }

    pub(super) fn buttons(&mut self, ui: &mut Ui, playtest: &mut Playtest) {
        if ui
            .add_enabled(self.rewriter.can_undo(), Button::new("Undo"))
            .on_hover_text("The last drag  ( Ctrl+Z )")
            .clicked()
        {
            self.undo_or_redo(false, playtest);
        }
    }
}
