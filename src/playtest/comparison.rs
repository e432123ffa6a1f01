//! Finding the first tick in which an edit has changed the world, or how the world looks or sounds.
//!
//! The timelines from before and after the edit are both played again, and compared in every tick.
//! That can take far longer than the edit's own replay, so the work is split into time slices.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use super::seekable::{SeekableTake, step_silently};
use crate::game::WorldDifference;
use crate::recording::{Bookmark, Run};
use crate::take::{Event, Position, Take};

/// The timeline before an edit.
pub struct Baseline {
    pub timeline: SeekableTake,
    /// The last tick that the edit cannot have changed, or the start of the scene that the edit lands at.
    pub from: u64,
    /// The tick that the world was at before the edit, and the world's hash there.
    pub end: u64,
    pub hash: u64,
    /// The named entities at that tick, with their positions.
    pub positions: Vec<(String, [f64; 2])>,
}

pub struct Difference {
    pub tick: u64,
    pub subject: WorldDifference,
}

pub enum ComparisonResult {
    Same,
    Differs(Difference),
}

pub struct Comparison {
    old: SeekableTake,
    /// The ticks that are still to be compared.
    ticks: RangeInclusive<u64>,
    /// The old and the new world, as the last time slice left them.
    bookmarks: [Option<Bookmark>; 2],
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

/// Whether `second` is as long as `first`, and has no hash that differs from one of `first`.
pub fn have_no_differing_hash(first: &Take, second: &Take) -> bool {
    let end = second.ticks();
    hashes(first)
        .all(|(tick, position, hash)| tick <= end && second.hash_at(position).is_none_or(|it| it == hash))
}

/// Whether `second` has every hash of `first`.
#[cfg(test)]
pub fn have_same_hashes(first: &Take, second: &Take) -> bool {
    hashes(first).all(|(_, position, hash)| second.hash_at(position) == Some(hash))
}

/// Returns the first second of `ticks` at whose end two timelines differ. They must differ at the last of `ticks`.
pub fn differing_second(
    run: &mut Run,
    timelines: [&SeekableTake; 2],
    ticks: RangeInclusive<u64>,
) -> RangeInclusive<u64> {
    let (first, last) = ticks.into_inner();
    let second = run.game.ticks_per_second();
    let [old, new] = timelines.map(|timeline| {
        let mut hashes = Vec::new();
        for end in (first + second..last).step_by(second as usize) {
            if hashes.is_empty() {
                timeline.play_to(run, end);
            }
            while run.take.ticks() < end && step_silently(run).is_some() {}
            hashes.push(run.game.hash());
        }
        hashes
    });
    let last_same = first + second * old.iter().zip(&new).take_while(|(old, new)| old == new).count() as u64;
    last_same..=last.min(last_same + second)
}

impl Baseline {
    /// The first ticks between two recorded hashes in which the worlds come to differ.
    /// `run` is at the end of the replay.
    pub fn differing_span(&self, run: &Run) -> Option<RangeInclusive<u64>> {
        let now = run.take.ticks();
        let mut last_same = self.from;
        let known = self.from..=now.min(self.end);
        for (tick, position, hash) in hashes(&self.timeline.take).filter(|(tick, ..)| known.contains(tick)) {
            match run.take.hash_at(position) {
                Some(new) if new == hash => last_same = tick,
                None if run.take.scenes.get(position.scene).is_some_and(|it| it.ticks >= position.tick) => {}
                _ => return Some(last_same..=tick),
            }
        }
        (now == self.end && run.game.hash() != self.hash).then_some(last_same..=now)
    }
}

impl Comparison {
    pub fn new(old: SeekableTake, ticks: RangeInclusive<u64>) -> Comparison {
        Comparison { old, ticks, bookmarks: [None, None] }
    }

    /// Compares ticks for about `time`. Returns the result once it is known.
    pub fn advance(&mut self, run: &mut Run, new: &SeekableTake, time: Duration) -> Option<ComparisonResult> {
        let (first, last) = (*self.ticks.start(), *self.ticks.end());
        self.old.resume(run, self.bookmarks[0].take(), first);
        let began = Instant::now();
        let mut old_hashes = vec![run.game.hash_with_appearance()];
        let has_time = |count: usize| count == 1 || began.elapsed() < time / 2;
        while run.take.ticks() < last && has_time(old_hashes.len()) && step_silently(run).is_some() {
            old_hashes.push(run.game.hash_with_appearance());
        }
        let is_over = run.take.ticks() >= last || run.game.host.exit.is_some();
        self.bookmarks[0] = (!is_over).then(|| run.bookmark()).flatten();

        new.resume(run, self.bookmarks[1].take(), first);
        for (tick, old) in (first..).zip(&old_hashes) {
            if (tick > first && step_silently(run).is_none()) || run.game.hash_with_appearance() != *old {
                return Some(ComparisonResult::Differs(self.describe(run, tick)));
            }
        }
        self.bookmarks[1] = (!is_over).then(|| run.bookmark()).flatten();
        self.ticks = first + old_hashes.len() as u64 - 1..=last;
        is_over.then_some(ComparisonResult::Same)
    }

    /// `run` must hold the new world, at the tick that differs.
    fn describe(&self, run: &mut Run, tick: u64) -> Difference {
        let now = run.game.summary(true);
        self.old.play_to(run, tick);
        let other = || WorldDifference {
            label: "the clock or a random number".to_owned(),
            description: "differs".to_owned(),
        };
        let was = run.game.summary(true);
        Difference {
            tick,
            subject: now
                .difference(&was)
                .or_else(|| now.difference_in_appearance(&was))
                .unwrap_or_else(other),
        }
    }
}
