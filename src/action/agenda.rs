//! What is still to be done in this tick, earliest moment first.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// The order of jobs at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    /// Everything that ends at a moment has ended before any code runs at it.
    End,
    Run,
    /// A test looks at a moment once the game is done with it.
    Observe,
}

#[derive(Clone)]
struct Entry<J> {
    /// The bits of the seconds left in the tick, which are never negative and so sort as the seconds do.
    left: u64,
    turn: Turn,
    serial: u64,
    job: J,
}

impl<J> Ord for Entry<J> {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.left, other.turn, other.serial).cmp(&(other.left, self.turn, self.serial))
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
    /// Those postponed to this tick's end, last first. They come nearly sorted, so they stay out of the heap.
    at_end: Vec<Entry<J>>,
    /// For the end of the next tick.
    postponed: Vec<Entry<J>>,
}

impl<J> Default for Agenda<J> {
    fn default() -> Self {
        Agenda { due: BinaryHeap::new(), at_end: Vec::new(), postponed: Vec::new() }
    }
}

impl<J> Agenda<J> {
    /// Adds a job at the moment that is `left` seconds before the tick's end.
    pub fn add(&mut self, left: f64, turn: Turn, serial: u64, job: J) {
        self.due.push(Entry { left: (left.max(0.0) + 0.0).to_bits(), turn, serial, job });
    }

    pub fn postpone(&mut self, turn: Turn, serial: u64, job: J) {
        self.postponed.push(Entry { left: 0, turn, serial, job });
    }

    pub fn begin_tick(&mut self) {
        self.at_end.append(&mut self.postponed);
        self.at_end.sort();
    }

    /// The next job and its moment. Those that observe the tick's end stay until `tick_is_over`.
    #[inline(always)]
    pub fn next(&mut self, tick_is_over: bool) -> Option<(f64, J)> {
        let is_due = self.due.peek() > self.at_end.last();
        let next = if is_due { self.due.peek() } else { self.at_end.last() }?;
        if next.left == 0 && next.turn == Turn::Observe && !tick_is_over {
            return None;
        }
        if is_due { self.due.pop() } else { self.at_end.pop() }
            .map(|entry| (f64::from_bits(entry.left), entry.job))
    }
}
