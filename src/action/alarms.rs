//! Wakes actions that sleep until a given time. A sleeping action costs nothing until it is due.

use std::collections::BTreeMap;

use super::{ActionId, leftover};

#[derive(Clone, Default)]
pub struct Alarms {
    /// The key is the bits of the time, which is never negative, and then the action's serial.
    pending: BTreeMap<(u64, u64), ActionId>,
}

impl Alarms {
    pub fn set(&mut self, time: f64, serial: u64, action: ActionId) {
        self.pending.insert((time.to_bits(), serial), action);
    }

    pub fn clear(&mut self, time: f64, serial: u64) {
        self.pending.remove(&(time.to_bits(), serial));
    }

    /// Removes the next alarm that is due by `now`. Returns its action, and the seconds from the alarm until
    /// `now`.
    pub fn next_due(&mut self, now: f64) -> Option<(ActionId, f64)> {
        let first = self.pending.first_entry()?;
        let left = leftover(now, f64::from_bits(first.key().0))?;
        Some((first.remove(), left))
    }
}
