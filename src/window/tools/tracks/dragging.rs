//! Turning a drag of a move's target or a clip's end into new numbers in the script, for as long as it lasts.

use std::ops::Range;
use std::time::{Duration, Instant};

use egui::{Button, Pos2, Ui};
use glam::DVec2;

use super::Sheet;
use crate::content::Problem;
use crate::motion::Transform;
use crate::playtest::tracks::{Length, Number, Rewrites};
use crate::playtest::{Command, Playtest};

/// The least time between two saves of one drag. The watcher waits for quiet.
const REST: Duration = Duration::from_millis(120);
/// Seconds that a length snaps to.
const BEAT: f64 = 0.05;

enum Grip {
    /// `space` is that of the numbers, as it lies in points.
    Point { numbers: [Number; 2], space: Transform },
    /// With the clip's seconds, the seconds of one point, and those that are in view.
    Edge { length: Length, clip: Range<f64>, per_point: f64, view: Range<f64> },
}

struct Drag {
    /// The clip's place, and that of its point.
    of: (usize, usize),
    grip: Grip,
    from: Pos2,
    /// How far the pointer has come, in points.
    by: DVec2,
    saved: Instant,
}

#[derive(Default)]
pub struct Dragging {
    drag: Option<Drag>,
    rewrites: Rewrites,
}

impl Drag {
    /// The seconds that have been added to a clip.
    fn gain(&self) -> f64 {
        let Grip::Edge { clip, per_point, .. } = &self.grip else { return 0.0 };
        ((self.by.x * per_point / BEAT).round() * BEAT).max(BEAT - (clip.end - clip.start))
    }

    fn values(&self) -> Vec<(&Number, f64)> {
        match &self.grip {
            _ if self.by.length() < 2.0 => Vec::new(),
            Grip::Point { numbers, space } => {
                let shift = space.inverse_transform_vector(self.by).round().to_array();
                numbers.iter().zip(shift).map(|(number, shift)| (number, number.value + shift)).collect()
            }
            Grip::Edge { length: Length::Seconds(number), .. } => {
                vec![(number, (number.value + self.gain()).max(BEAT))]
            }
            Grip::Edge { length: Length::Speed(number), clip, .. } => {
                let seconds = clip.end - clip.start;
                vec![(number, (number.value * seconds / (seconds + self.gain())).round().max(1.0))]
            }
        }
    }
}

fn tell_of(outcome: Result<(), Problem>, playtest: &mut Playtest) -> bool {
    outcome.map_err(|problem| playtest.notices.notify(problem.headline())).is_ok()
}

impl Dragging {
    fn take(&mut self, sheet: &Sheet, of: (usize, usize), grip: Grip, from: Pos2, playtest: &mut Playtest) {
        let Some(site) = sheet.score.clips[of.0].site.as_ref().filter(|_| !playtest.history.is_playback())
        else {
            return;
        };
        self.rewrites.begin(&site.file, sheet.score.files.text(&site.file).unwrap_or_default());
        self.drag = Some(Drag { of, grip, from, by: DVec2::ZERO, saved: Instant::now() });
        if playtest.timeline().looped.is_none() {
            playtest.ask(Command::Pause);
        }
    }

    pub(super) fn take_point(
        &mut self,
        sheet: &Sheet,
        of: (usize, usize),
        (from, space): (Pos2, Transform),
        playtest: &mut Playtest,
    ) {
        if let Ok(points) = &sheet.literals[of.0].points {
            self.take(sheet, of, Grip::Point { numbers: points[of.1].clone(), space }, from, playtest);
        }
    }

    pub(super) fn take_edge(
        &mut self,
        sheet: &Sheet,
        place: usize,
        (x, per_point): (f32, f64),
        view: Range<f64>,
        playtest: &mut Playtest,
    ) {
        if let (Ok(length), clip) = (sheet.literals[place].length.clone(), &sheet.score.clips[place]) {
            let grip = Grip::Edge { length, clip: clip.from..clip.to(), per_point, view };
            self.take(sheet, (place, 0), grip, Pos2::new(x, 0.0), playtest);
        }
    }

    /// The seconds in view stay as they are under a clip's end that is being dragged.
    pub(super) fn held_view(&self, usual: Range<f64>) -> Range<f64> {
        if let Some(Drag { grip: Grip::Edge { view, .. }, .. }) = &self.drag { view.clone() } else { usual }
    }

    /// Where a clip's end has been dragged to.
    pub(super) fn end_of(&self, place: usize) -> Option<f64> {
        let drag = self.drag.as_ref().filter(|drag| drag.of.0 == place)?;
        if let Grip::Edge { clip, .. } = &drag.grip { Some(clip.end + drag.gain()) } else { None }
    }

    /// Where a handle has been dragged to, and its numbers there.
    pub(super) fn place_of(&self, of: (usize, usize)) -> Option<(Pos2, DVec2)> {
        let Drag { grip: Grip::Point { numbers, space }, from, by, .. } =
            self.drag.as_ref().filter(|it| it.of == of)?
        else {
            return None;
        };
        let value =
            DVec2::new(numbers[0].value, numbers[1].value) + space.inverse_transform_vector(*by).round();
        Some((*from + egui::vec2(by.x as f32, by.y as f32), value))
    }

    pub fn is_going_on(&self) -> bool {
        self.drag.is_some()
    }

    /// Saves what has been dragged, now and then, and when the button is let go.
    pub fn follow(&mut self, egui: &egui::Context, playtest: &mut Playtest) {
        let Some(drag) = &mut self.drag else { return };
        let (pointer, is_down) = egui.input(|it| (it.pointer.latest_pos(), it.pointer.primary_down()));
        if let Some(by) = pointer.map(|pointer| pointer - drag.from) {
            drag.by = DVec2::new(
                by.x.into(),
                if matches!(drag.grip, Grip::Edge { .. }) { 0.0 } else { by.y.into() },
            );
        }
        if !is_down || (drag.saved.elapsed() > REST && !playtest.is_replaying()) {
            drag.saved = Instant::now();
            let is_saved = tell_of(self.rewrites.set(playtest.folder(), &drag.values()), playtest);
            self.drag.take_if(|_| !is_down || !is_saved);
        }
    }

    /// Undoes the last drag, or redoes one. Returns whether there was any.
    pub fn go_back(&mut self, is_redo: bool, playtest: &mut Playtest) -> bool {
        let is_any =
            self.drag.is_none() && if is_redo { self.rewrites.can_redo() } else { self.rewrites.can_undo() };
        if is_any {
            let folder = playtest.folder();
            tell_of(if is_redo { self.rewrites.redo(folder) } else { self.rewrites.undo(folder) }, playtest);
        }
        is_any
    }

    pub(super) fn buttons(&mut self, ui: &mut Ui, playtest: &mut Playtest) {
        if ui
            .add_enabled(self.rewrites.can_undo(), Button::new("Undo"))
            .on_hover_text("The last drag  ( Ctrl+Z )")
            .clicked()
        {
            self.go_back(false, playtest);
        }
    }
}
