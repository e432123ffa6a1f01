//! Actions that sleep until a time. A sleeper costs nothing until it is due.

use std::collections::BTreeMap;

use super::{ActionId, leftover};

#[derive(Clone, Default)]
pub struct Alarms {
    /// By the bits of a time, which is never negative, and then by the action's serial.
    set: BTreeMap<(u64, u64), ActionId>,
}

impl Alarms {
    pub fn set(&mut self, time: f64, serial: u64, action: ActionId) {
        self.set.insert((time.to_bits(), serial), action);
    }

    pub fn clear(&mut self, time: f64, serial: u64) {
        self.set.remove(&(time.to_bits(), serial));
    }

    /// Takes the next alarm that is due by `now`, with the seconds by which it is early.
    pub fn next_due(&mut self, now: f64) -> Option<(ActionId, f64)> {
        let first = self.set.first_entry()?;
        let left = leftover(now, f64::from_bits(first.key().0))?;
        Some((first.remove(), left))
    }
}
