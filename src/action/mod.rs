//! Who owns, waits for and cancels what, and when. It knows neither entities nor Lua.

mod agenda;
mod alarms;
mod slots;
mod tree;

pub use agenda::{Agenda, Turn};
pub use alarms::Alarms;
pub use slots::ActionId;
pub use tree::{Action, Actions};

/// Why an action ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    Done,
    Blocked,
    Unreachable,
    Interrupted,
    Removed,
    Cancelled,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Reason::Done => "done",
            Reason::Blocked => "blocked",
            Reason::Unreachable => "unreachable",
            Reason::Interrupted => "interrupted",
            Reason::Removed => "removed",
            Reason::Cancelled => "cancelled",
        }
    }
}

/// An action that came to its end while time advanced.
#[derive(Clone, Copy, Debug)]
pub struct Ending {
    pub action: ActionId,
    pub reason: Reason,
    /// Seconds of the tick that it did not need.
    pub left: f64,
}

/// The time that is left of `available` after `needed`, if it is enough.
#[inline]
pub fn leftover(available: f64, needed: f64) -> Option<f64> {
    let left = available - needed;
    (left >= -crate::motion::INSTANT).then_some(if left <= crate::motion::INSTANT { 0.0 } else { left })
}
