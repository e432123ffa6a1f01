//! Finding the first moment at which an edit has changed the world.
//!
//! The takes' hashes, one a second, say in which second it is. Both worlds are then played through that second again.
//! So that a change which is over within a second is not missed, the first ticks after the edit are all compared.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use super::history::{SeekableTake, step_silently};
use crate::game::{Game, Subject};
use crate::recording::Run;
use crate::take::{Event, Position, Take};

/// The timeline before an edit.
pub struct Baseline {
    pub reel: SeekableTake,
    /// The last tick that the edit cannot have changed, or the start of the scene that it lands at.
    pub from: u64,
    /// The tick that the world stood at, with its hash.
    pub end: (u64, u64),
    /// The name of what the camera tracked, and where that was.
    pub tracked: Option<(String, [f64; 2])>,
}

pub struct Difference {
    pub tick: u64,
    pub subject: Subject,
}

pub fn tracked(game: &Game) -> Option<(String, [f64; 2])> {
    let target = game.world().camera.tracking?.target;
    let entity = game.entities().find(|entity| entity.id == target)?;
    Some((entity.name()?.to_owned(), entity.pos()))
}

/// Each hash of a take, with its tick counted through the take.
fn hashes(take: &Take) -> impl Iterator<Item = (u64, Position, u64)> {
    take.scenes.iter().enumerate().flat_map(move |(scene, recorded)| {
        let start = take.tick_of(Position { scene, tick: 0 });
        recorded.events.iter().filter_map(move |(tick, event)| match event {
            Event::Hash(hash) => Some((start + tick, Position { scene, tick: *tick }, *hash)),
            _ => None,
        })
    })
}

/// Whether the second take has each of the first one's hashes.
pub fn have_same_hashes(first: &Take, second: &Take) -> bool {
    hashes(first).all(|(_, position, hash)| second.hash_at(position) == Some(hash))
}

/// The world's hash at each of these ticks, for as long as there is `time`.
fn trace(run: &mut Run, reel: &SeekableTake, ticks: &RangeInclusive<u64>, time: Duration) -> Vec<u64> {
    reel.play_to(run, *ticks.start());
    let (began, mut hashes) = (Instant::now(), vec![run.game.hash()]);
    while run.take.ticks() < *ticks.end() && began.elapsed() < time && step_silently(run).is_some() {
        hashes.push(run.game.hash());
    }
    hashes
}

impl Baseline {
    /// `run` is at the last tick that may be compared. `time` is for the ticks right after the edit.
    pub fn first_difference(&self, run: &mut Run, new: &SeekableTake, time: Duration) -> Option<Difference> {
        let (now, (end, hash)) = (run.take.ticks(), self.end);
        let (mut same, mut differs) =
            (self.from, (now < end || (now == end && run.game.hash() != hash)).then_some(now));
        for (tick, position, hash) in
            hashes(&self.reel.take).filter(|(tick, ..)| (self.from..=now.min(end)).contains(tick))
        {
            if new.take.hash_at(position) != Some(hash) {
                differs = Some(tick);
                break;
            }
            same = tick;
        }
        let last = differs.unwrap_or(now.min(end));
        self.compare(run, new, self.from..=last, time)
            .or_else(|| self.compare(run, new, same..=differs?, Duration::MAX))
    }

    fn compare(
        &self,
        run: &mut Run,
        new: &SeekableTake,
        ticks: RangeInclusive<u64>,
        time: Duration,
    ) -> Option<Difference> {
        let old = trace(run, &self.reel, &ticks, time);
        new.play_to(run, *ticks.start());
        let place = (0..old.len())
            .find(|place| (*place > 0 && step_silently(run).is_none()) || run.game.hash() != old[*place])?;
        let (tick, now) = (ticks.start() + place as u64, run.game.summary(true));
        let camera = |game: &Game| game.world().view();
        let view = camera(&run.game);
        self.reel.play_to(run, tick);
        let label = if view == camera(&run.game) {
            "a sound, the fade, the clock or a random number"
        } else {
            "the camera"
        };
        let other = || Subject { label: label.to_owned(), how: "differs".to_owned() };
        Some(Difference { tick, subject: now.difference(&run.game.summary(true)).unwrap_or_else(other) })
    }
}
