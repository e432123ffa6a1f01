//! The snapshots of one take: when to take another, and which to evict.
//!
//! Snapshots are a cache.
//! They are scheduled by the wall clock, and nothing in the world depends on which ones exist.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::recording::{Bookmark, Run};
use crate::take::{Position, Take};

/// The memory for a playtest's snapshots. The take from before an edit gets another quarter of this.
pub const BUDGET_BYTES: usize = 180 << 20;
/// Snapshots are `MIN_SPACING` of simulation apart, or `MIN_WORK_PER_COST` times a snapshot's cost if that is
/// more.
const MIN_SPACING: Duration = Duration::from_millis(20);
const MIN_WORK_PER_COST: u32 = 24;

#[derive(Clone)]
struct Entry {
    bookmark: Rc<Bookmark>,
    /// The snapshot's tick, counted through the take.
    tick: u64,
    /// The simulation time that this snapshot saves: the time since the previous snapshot or the scene's
    /// start.
    work: Duration,
}

#[derive(Clone, Default)]
pub struct Snapshots {
    all: BTreeMap<Position, Entry>,
    /// The simulation time since the run was last at a snapshot or a scene's start.
    work: Duration,
    /// The time that a snapshot takes, as a running mean.
    /// Most of it goes to the system's allocation of fresh memory, which varies a lot.
    cost: Duration,
    total_tick_time: Duration,
    total_snapshot_time: Duration,
    /// A position that a later seek or edit is likely to return to.
    pub likely_target: Option<Position>,
    /// A fixed number of ticks between snapshots, instead of the wall clock.
    #[cfg(test)]
    pub fixed_interval: Option<u64>,
}

impl Snapshots {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// The time spent on snapshots, as a fraction of the time spent on ticks.
    pub fn time_fraction(&self) -> f64 {
        self.total_snapshot_time.as_secs_f64() / self.total_tick_time.as_secs_f64().max(1e-9)
    }

    /// The memory that the snapshots use, not counting the Lua state of the running scene.
    pub fn bytes(&self, running_scene: usize) -> usize {
        let mut before = None;
        let sizes = self.all.iter().map(|(position, Entry { bookmark, .. })| {
            let reserved = bookmark.snapshot.reserved_beside(before.replace(&bookmark.snapshot));
            bookmark.snapshot.size() + if position.scene == running_scene { 0 } else { reserved }
        });
        sizes.sum()
    }

    /// The latest snapshot at or before `position`, in the same scene.
    pub fn before(&self, position: Position) -> Option<&Bookmark> {
        Some(&self.all.range(position.scene_start()..=position).next_back()?.1.bookmark)
    }

    /// Moves a run to the closest snapshot or scene start at or before `position`.
    /// These snapshots must be of `take`.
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

    /// Shares the last snapshot of `other` up to `position`.
    /// The two takes must be the same before `position`.
    pub fn share_snapshot_from(&mut self, other: &Snapshots, position: Position) {
        self.all.extend(
            other.all.range(..=position).next_back().map(|(position, entry)| (*position, entry.clone())),
        );
    }

    /// Call this when the run is at a snapshot or a scene's start.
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
        // Evicting first lets the new snapshot reuse the memory of an old one.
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

    /// Evicts snapshots until the rest fit in `bytes`.
    /// Snapshots that are close to others and far from the playhead go first.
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
