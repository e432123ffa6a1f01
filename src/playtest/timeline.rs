//! The timeline as the window shows it, and the pictures that the window draws.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use super::{Mark, Mode, Playtest};
use crate::world::picture::Picture;

/// Ticks are counted through the whole take.
pub struct Timeline {
    pub now: u64,
    pub length: u64,
    /// How far a replay has come, from 0 to 1.
    pub replaying: Option<f64>,
    pub looped: Option<Range<u64>>,
}

impl Playtest {
    pub fn timeline(&self) -> Timeline {
        let (now, length) = (self.history.now(), self.history.length());
        let (aim, replaying) = match &self.mode {
            Mode::Replaying { ticks, .. } => {
                let done = now.saturating_sub(ticks.start) as f64
                    / ticks.end.saturating_sub(ticks.start).max(1) as f64;
                (ticks.end, Some(done))
            }
            _ => (now, None),
        };
        Timeline {
            now: self.thumbnails.scrubbed.unwrap_or(aim),
            length,
            replaying,
            looped: self.pace.looped.clone(),
        }
    }

    pub fn marks(&self) -> Vec<(u64, Mark)> {
        self.history.marks()
    }

    pub fn seconds_at(&self, tick: u64) -> f64 {
        self.history.seconds_at(tick)
    }

    /// The file that is being recorded.
    pub fn take_path(&self) -> &Path {
        self.history.path()
    }

    /// Whether that file is up to date. A full disk may have cut it short.
    pub fn is_recorded(&self) -> bool {
        self.history.is_recorded()
    }

    /// Whether the picture is a guess at what the edit that is being replayed does.
    pub fn is_previewing(&self) -> bool {
        self.edit().is_some_and(|edit| edit.preview.is_some())
    }

    pub fn is_paused(&self) -> bool {
        self.pace.paused
    }

    pub fn speed(&self) -> f64 {
        self.pace.speed
    }

    pub fn set_speed(&mut self, speed: f64) {
        self.pace.speed = speed;
    }

    /// The pictures of the last two ticks, and how far between them this moment is.
    pub fn pictures(&mut self) -> (Rc<Picture>, Rc<Picture>, f64) {
        let share =
            if self.is_playing() { (self.pace.owed * self.game().rate()).clamp(0.0, 1.0) } else { 1.0 };
        let (is_replaying, length) = (self.is_replaying(), self.history.length());
        let unplayed = self.thumbnails.scrubbed.filter(|tick| *tick > length);
        if let Some(picture) = unplayed.and_then(|tick| self.scoring.score.as_ref()?.picture_at(tick)) {
            return (picture.clone(), picture, 1.0);
        }
        if let Some(preview) = self.edit().and_then(|edit| edit.preview.clone()) {
            return (preview.clone(), preview, 1.0);
        }
        let (before, now) = self.thumbnails.pictures(self.history.run(), is_replaying);
        (before, now, share)
    }

    /// Lands a text as if it had been saved in this file, until the file is next read.
    pub fn try_out(&mut self, file: &str, text: &str) {
        self.saves.suppose(file, text);
    }

    /// The files whose pixels, sound or font have changed since the last call.
    pub fn changed_media(&mut self) -> Vec<String> {
        std::mem::take(&mut self.saves.media)
    }

    /// Pauses, and shows the stored picture nearest to a tick, without moving the world.
    pub fn scrub(&mut self, tick: u64) {
        self.pace.paused = true;
        self.thumbnails.scrubbed = Some(tick);
    }
}
