//! The timeline as the window shows it, and the pictures that the window draws.

use std::ops::Range;
use std::rc::Rc;

use super::{Mode, Playtest};
use crate::content::Key;
use crate::world::Input;
use crate::world::picture::Picture;

/// Ticks are counted through the whole take.
pub struct Timeline {
    pub now: u64,
    pub length: u64,
    /// The progress of a replay, from 0 to 1.
    pub replaying: Option<f64>,
    pub loop_range: Option<Range<u64>>,
}

impl Playtest {
    /// The keys and buttons that the player has pressed, each with its tick.
    pub fn presses(&self) -> Vec<(u64, Key)> {
        let mut start = 0;
        let mut presses = Vec::new();
        for scene in self.history.full_take().scenes {
            presses.extend(scene.events.iter().filter_map(|(tick, event)| match event.input()? {
                Input::Down(key) | Input::Click(key, _) => Some((start + tick, key)),
                _ => None,
            }));
            start += scene.ticks;
        }
        presses.dedup();
        presses
    }

    pub fn timeline(&self) -> Timeline {
        let now = self.history.now();
        let length = self.history.length();
        let (target, replaying) = match &self.mode {
            Mode::Replaying { ticks, .. } => {
                let done = now.saturating_sub(ticks.start) as f64
                    / ticks.end.saturating_sub(ticks.start).max(1) as f64;
                (ticks.end, Some(done))
            }
            _ => (now, None),
        };
        Timeline {
            now: self.thumbnails.scrubbed.unwrap_or(target),
            length,
            replaying,
            loop_range: self.pacing.loop_range.clone(),
        }
    }

    /// The pictures of the last two ticks, and the fraction by which to interpolate between them.
    pub fn pictures(&mut self) -> (Rc<Picture>, Rc<Picture>, f64) {
        let fraction = if self.is_playing() {
            (self.pacing.accumulator * self.history.game().rate()).clamp(0.0, 1.0)
        } else {
            1.0
        };
        let is_replaying = self.is_replaying();
        let length = self.history.length();
        let unplayed = self.thumbnails.scrubbed.filter(|tick| *tick > length);
        if let Some(picture) = unplayed.and_then(|tick| self.tracks.latest.as_ref()?.picture_at(tick)) {
            return (picture.clone(), picture, 1.0);
        }
        if let Some(preview) = self.mode.edit().and_then(|edit| edit.preview.clone()) {
            return (preview.clone(), preview, 1.0);
        }
        let (before, now) = self.thumbnails.pictures(self.history.run(), is_replaying);
        (before, now, fraction)
    }

    /// Pauses, and shows the stored picture nearest to a tick, without moving the world.
    pub fn scrub(&mut self, tick: u64) {
        self.pacing.paused = true;
        self.thumbnails.scrubbed = Some(tick);
    }
}
