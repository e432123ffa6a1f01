//! A priority queue of the jobs that remain in this tick, earliest first.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// The order of jobs that are due at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Actions that end at a given time all end before any code runs at that time.
    End,
    Run,
    /// Tests run last, so that they see the game's final state at that time.
    Observe,
}

#[derive(Clone)]
struct Entry<J> {
    /// The seconds left in the tick, as `f64` bits. They are never negative, so the bits sort in the same
    /// order.
    left: u64,
    phase: Phase,
    serial: u64,
    job: J,
}

impl<J> Ord for Entry<J> {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.left, other.phase, other.serial).cmp(&(other.left, self.phase, self.serial))
    }
}

impl<J> PartialOrd for Entry<J> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<J> PartialEq for Entry<J> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<J> Eq for Entry<J> {}

#[derive(Clone)]
pub struct Agenda<J> {
    due: BinaryHeap<Entry<J>>,
    /// The jobs postponed to this tick's end, in reverse order. They arrive nearly sorted, so they skip the
    /// heap.
    at_end: Vec<Entry<J>>,
    /// The jobs for the end of the next tick.
    postponed: Vec<Entry<J>>,
}

impl<J> Default for Agenda<J> {
    fn default() -> Self {
        Agenda { due: BinaryHeap::new(), at_end: Vec::new(), postponed: Vec::new() }
    }
}

impl<J> Agenda<J> {
    /// Adds a job that is due `left` seconds before the tick's end.
    pub fn add(&mut self, left: f64, phase: Phase, serial: u64, job: J) {
        self.due.push(Entry { left: (left.max(0.0) + 0.0).to_bits(), phase, serial, job });
    }

    pub fn postpone(&mut self, phase: Phase, serial: u64, job: J) {
        self.postponed.push(Entry { left: 0, phase, serial, job });
    }

    pub fn begin_tick(&mut self) {
        self.at_end.append(&mut self.postponed);
        self.at_end.sort();
    }

    pub fn is_empty(&self) -> bool {
        self.due.is_empty() && self.at_end.is_empty()
    }

    /// Returns the jobs that were given a time in this tick, in an arbitrary order.
    pub fn timed_jobs(&self) -> impl Iterator<Item = &J> {
        self.due.iter().map(|entry| &entry.job)
    }

    /// Removes the next job if it is wanted, and returns it with the seconds left in the tick. `Observe` jobs at the
    /// tick's end stay queued until `tick_is_over`.
    #[inline(always)]
    pub fn next_if(&mut self, tick_is_over: bool, is_wanted: impl Fn(&J) -> bool) -> Option<(f64, J)> {
        let is_due = self.due.peek() > self.at_end.last();
        let next = if is_due { self.due.peek() } else { self.at_end.last() }?;
        if (next.left == 0 && next.phase == Phase::Observe && !tick_is_over) || !is_wanted(&next.job) {
            return None;
        }
        if is_due { self.due.pop() } else { self.at_end.pop() }
            .map(|entry| (f64::from_bits(entry.left), entry.job))
    }
}
