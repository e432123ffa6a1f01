//! The snapshots of one take: when another is worth taking, and which to let go of.
//!
//! They are a cache. They go by the wall clock, and nothing in the world depends on which there are.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::recording::{Bookmark, Run};
use crate::take::{Position, Take};

/// Bytes for a playtest's snapshots. A quarter as much again is for those of the take before an edit.
pub const BUDGET_BYTES: usize = 180 << 20;
/// They are this much simulation apart, or so many times what one costs if that is more.
const MIN_SPACING: Duration = Duration::from_millis(20);
const MIN_WORK_PER_COST: u32 = 24;

#[derive(Clone)]
struct Entry {
    bookmark: Rc<Bookmark>,
    /// Its tick, counted through the take.
    tick: u64,
    /// The simulation that it saves: what lies between it and the last place to start from.
    work: Duration,
}

#[derive(Clone, Default)]
pub struct Snapshots {
    all: BTreeMap<Position, Entry>,
    /// The simulation since the run was last at a place to start from.
    work: Duration,
    /// What one costs, as a running mean. Most of it is the system's, for fresh memory, and that comes in lumps.
    cost: Duration,
    total_tick_time: Duration,
    total_snapshot_time: Duration,
    /// A position that is likely to be gone back to.
    pub likely_target: Option<Position>,
    /// Ticks between two, in place of the clock's account.
    #[cfg(test)]
    pub fixed_interval: Option<u64>,
}

impl Snapshots {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// The time that taking them has cost, as a share of the ticks' own.
    pub fn time_fraction(&self) -> f64 {
        self.total_snapshot_time.as_secs_f64() / self.total_tick_time.as_secs_f64().max(1e-9)
    }

    /// The memory that they keep in use, but for the Lua state of the scene that is running.
    pub fn bytes(&self, running_scene: usize) -> usize {
        let mut before = None;
        let sizes = self.all.iter().map(|(position, Entry { bookmark, .. })| {
            let reserved = bookmark.snapshot.reserved_beside(before.replace(&bookmark.snapshot));
            bookmark.snapshot.size() + if position.scene == running_scene { 0 } else { reserved }
        });
        sizes.sum()
    }

    /// The latest in a position's scene that is not after it.
    pub fn before(&self, position: Position) -> Option<&Bookmark> {
        Some(&self.all.range(position.scene_start()..=position).next_back()?.1.bookmark)
    }

    /// Puts a run as near before a tick of a take as it can get at once. These must be snapshots of that take.
    pub fn rewind(&self, run: &mut Run, take: &Take, position: Position) {
        let position = position.min(take.played);
        match self.before(position) {
            Some(bookmark) => {
                run.restore(bookmark);
                run.adopt_take(take, position.scene);
            }
            None => run.start_scene(take, position.scene, false),
        }
    }

    pub fn discard_from(&mut self, position: Position) {
        self.all.split_off(&position);
    }

    /// Takes over another take's last snapshot up to a position, before which the two takes are the same.
    pub fn share_snapshot_from(&mut self, other: &Snapshots, position: Position) {
        self.all.extend(
            other.all.range(..=position).next_back().map(|(position, entry)| (*position, entry.clone())),
        );
    }

    /// Says that the run stands at a snapshot or a scene's start.
    pub fn reset_work(&mut self) {
        self.work = Duration::ZERO;
    }

    fn is_due(&self, position: Position) -> bool {
        #[cfg(test)]
        if let Some(ticks) = self.fixed_interval {
            return position.tick.is_multiple_of(ticks);
        }
        let cost = self.cost;
        self.work >= MIN_SPACING.max(cost * MIN_WORK_PER_COST)
            || (self.likely_target == Some(position) && self.work > cost * 2)
    }

    /// Counts the time that a tick took, and takes a snapshot if one is due.
    pub fn after_tick(&mut self, run: &Run, tick_time: Duration) {
        let position = run.position();
        self.work += tick_time;
        self.total_tick_time += tick_time;
        if self.all.contains_key(&position) {
            self.reset_work();
        } else if self.is_due(position) && run.game.host.exit.is_none() {
            self.take(run);
        }
    }

    fn take(&mut self, run: &Run) {
        let began = Instant::now();
        let work = std::mem::take(&mut self.work);
        let position = run.position();
        let size = run.game.snapshot_size();
        let tick = run.take.ticks();
        if size > BUDGET_BYTES / 2 {
            return;
        }
        // Room is made first, so that the new one can use the memory of an old one.
        self.evict_to(BUDGET_BYTES - size, position, tick);
        let Some(bookmark) = run.bookmark() else { return };
        if let Some((_, next)) =
            self.all.range_mut(position..).next().filter(|(it, _)| it.scene == position.scene)
        {
            next.work = next.work.saturating_sub(work);
        }
        self.all.insert(position, Entry { bookmark: Rc::new(bookmark), tick, work });
        self.evict_to(BUDGET_BYTES, position, tick);
        let cost = began.elapsed();
        self.cost = if self.cost.is_zero() { cost } else { (self.cost * 7 + cost) / 8 };
        self.total_snapshot_time += cost;
    }

    /// Lets go of those that would be missed least: where others are close, and far from the playhead.
    pub fn evict_to(&mut self, bytes: usize, playhead: Position, now: u64) {
        while self.bytes(playhead.scene) > bytes {
            let nexts = self.all.iter().skip(1).map(Some).chain([None]);
            let losses = self.all.iter().zip(nexts).map(|((position, entry), next)| {
                let next = next.filter(|(it, _)| it.scene == position.scene);
                let gap = entry.work + next.map_or(entry.work, |(_, next)| next.work);
                let loss = gap.as_secs_f64() / (entry.tick.abs_diff(now) as f64 + 1.0).sqrt();
                (loss, *position, next.map(|(position, _)| *position))
            });
            let Some((_, position, next)) = losses.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
            let evicted_work = self.all.remove(&position).map_or(Duration::ZERO, |entry| entry.work);
            if let Some(next) = next.and_then(|next| self.all.get_mut(&next)) {
                next.work += evicted_work;
            }
        }
    }
}
