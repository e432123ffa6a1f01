//! Moving along the take: stepping, scrubbing and seeking, and the pictures that the window draws.

use std::rc::Rc;

use super::Playtest;
use super::replay::Purpose;
use crate::world::picture::Picture;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Scene,
    Edit,
    Cutscene,
    Error,
}

/// Ticks are counted through the whole take.
pub struct Timeline {
    pub now: u64,
    pub length: u64,
    pub rate: f64,
    /// How far a replay has come, from 0 to 1.
    pub replaying: Option<f64>,
    pub marks: Vec<(u64, Mark)>,
}

impl Playtest {
    pub fn timeline(&self) -> Timeline {
        let (now, mut marks) = (self.run.take.ticks(), self.marks.clone());
        let start = now - self.run.tick();
        marks.extend(
            self.game().host.showings().iter().map(|showing| (start + showing.began, Mark::Cutscene)),
        );
        let feed = &self.run.feed;
        let to_come = if feed.is_exact {
            start + feed.ticks + feed.later.iter().map(|scene| scene.ticks).sum::<u64>()
        } else {
            0
        };
        Timeline {
            now: self.frames.scrubbed.unwrap_or(now),
            length: self.future.as_ref().map_or(now, |future| future.ticks()).max(now).max(to_come),
            rate: self.game().rate(),
            replaying: self.replay.as_ref().map(|replay| replay.progress()),
            marks,
        }
    }

    /// Keeps the marks of a scene that is leaving.
    pub(super) fn note_marks(&mut self) {
        if self.game().next_start().is_some() && self.future.is_none() {
            self.marks = self.timeline().marks;
            self.marks.push((self.run.take.ticks(), Mark::Scene));
        }
    }

    /// The pictures of the last two ticks, and how far between them this moment is.
    pub fn pictures(&mut self) -> (Rc<Picture>, Rc<Picture>, f64) {
        let share = if self.is_playing() { (self.owed * self.game().rate()).clamp(0.0, 1.0) } else { 1.0 };
        let (before, now) = self.frames.pictures(&self.run, self.replay.is_some());
        (before, now, share)
    }

    /// The files whose pixels, sound or font have changed since the last call.
    pub fn changed_media(&mut self) -> Vec<String> {
        std::mem::take(&mut self.saves.media)
    }

    /// Shows the stored picture nearest to a tick, without moving the world.
    pub fn scrub(&mut self, tick: u64) {
        self.paused = true;
        self.frames.scrubbed = Some(tick.min(self.timeline().length));
    }

    pub fn step(&mut self, ticks: i64) {
        let Timeline { now, length, .. } = self.timeline();
        if ticks > 0
            && now == length
            && self.replay.is_none()
            && self.setback.is_none()
            && !self.has_played_back()
        {
            self.leave_future();
            self.paused = true;
            for _ in 0..ticks {
                if self.setback.is_none() && self.game().host.exit.is_none() {
                    self.tick();
                }
            }
        } else {
            self.seek(now.saturating_add_signed(ticks));
        }
    }

    /// Pauses at a tick.
    pub fn seek(&mut self, tick: u64) {
        self.scrub(tick);
        if let Some(replay) = self.replay.take_if(|replay| !matches!(replay.purpose, Purpose::Seek)) {
            self.finish_replay(replay);
        }
        self.save_take(false);
        let whole = self.future.take().unwrap_or_else(|| {
            let mut whole = self.run.take.clone();
            let (mut last, feed) = (self.run.whole_scene(), &self.run.feed);
            last.ticks = if feed.is_exact { feed.ticks } else { last.ticks };
            whole.scenes.pop();
            whole
                .scenes
                .extend([last].into_iter().chain(feed.later.iter().filter(|_| feed.is_exact).cloned()));
            whole
        });
        let (scene, target) = whole.locate(tick);
        let is_ahead =
            self.replay.is_none() && self.setback.is_none() && scene + 1 == self.run.take.scenes.len();
        (self.setback, self.future) = (None, Some(whole.clone()));
        match target.checked_sub(self.run.tick()).filter(|ticks| is_ahead && *ticks <= 16) {
            Some(ticks) => {
                (0..ticks).for_each(|_| drop((self.run.step(None, &[]), self.run.game.take_output())))
            }
            None => self.start_replay(whole, scene, target, Purpose::Seek),
        }
    }
}
