//! A tag that a script plays with `animate`, and the moments at which its frames begin.

use std::rc::Rc;

use crate::action::{ActionId, leftover};
use crate::content::Sheet;
use crate::motion::{INSTANT, Looping};
use crate::world::EntityId;

#[derive(Clone)]
pub struct Playing {
    pub entity: EntityId,
    pub speed: f64,
    pub(super) sheet: Rc<Sheet>,
    pub(super) tag: usize,
    /// Set only if the tag was picked by direction.
    pub(super) is_mirrored: Option<bool>,
    /// The frames of one cycle.
    frames: Vec<usize>,
    loops: bool,
    /// How many frames have begun, and the animation's time at which the next begins.
    begun: usize,
    next_start: f64,
}

/// A frame that has begun, `left` seconds before the tick's end.
#[derive(Clone, Copy)]
pub struct FrameStart {
    pub action: ActionId,
    /// The frame's place in its tag, from 1.
    pub place: u32,
    pub left: f64,
}

impl Playing {
    pub fn new(
        entity: EntityId,
        sheet: Rc<Sheet>,
        (tag, is_mirrored): (usize, Option<bool>),
        looping: Looping,
        speed: f64,
    ) -> Playing {
        let frames = super::sequence(&sheet.tags[tag], looping);
        let loops = looping != Looping::Once;
        Playing { entity, speed, sheet, tag, is_mirrored, frames, loops, begun: 0, next_start: 0.0 }
    }

    pub fn tag_name(&self) -> &str {
        &self.sheet.tags[self.tag].name
    }

    /// Returns the animation's length at a speed of 1.
    pub fn seconds(&self) -> f64 {
        if self.loops { f64::INFINITY } else { self.sheet.seconds(self.frames.iter().copied()) }
    }

    /// Returns the frame of the sheet that began last.
    pub(super) fn frame(&self) -> usize {
        self.frames[self.begun.saturating_sub(1) % self.frames.len()]
    }

    /// Begins the next frame, if that is due by the animation's time `now`. Returns the frame's place in the tag,
    /// and the time since it began.
    pub(in crate::world) fn next_frame_by(&mut self, now: f64) -> Option<(u32, f64)> {
        let since =
            leftover(now, self.next_start).filter(|_| self.loops || self.begun < self.frames.len())?;
        self.begun += 1;
        self.next_start = match self.begun.is_multiple_of(self.frames.len()) {
            // Whole cycles are multiplied, so that rounding errors do not add up.
            true => self.start_of(self.begun),
            false => self.next_start + self.sheet.frames[self.frame()].seconds,
        };
        Some((self.sheet.tags[self.tag].place_of(self.frame()), since))
    }

    /// Returns the animation's time after this many frames.
    fn start_of(&self, count: usize) -> f64 {
        let seconds = |frames: &[usize]| self.sheet.seconds(frames.iter().copied());
        (count / self.frames.len()) as f64 * seconds(&self.frames)
            + seconds(&self.frames[..count % self.frames.len()])
    }

    /// Changes to a sheet with other durations, and goes on from the same time.
    pub(super) fn retime(&mut self, sheet: &Rc<Sheet>, now: f64) {
        self.sheet = sheet.clone();
        let cycles =
            if self.loops { ((now + INSTANT) / self.start_of(self.frames.len())) as usize } else { 0 };
        self.begun = cycles * self.frames.len();
        self.next_start = self.start_of(self.begun);
        while self.next_frame_by(now).is_some() {}
    }
}
