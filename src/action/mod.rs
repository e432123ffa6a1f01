//! Ownership, waiting, cancellation and timing of actions. This layer knows neither entities nor Lua.

mod agenda;
mod alarms;
mod slots;
mod tree;

pub use agenda::{Agenda, Phase};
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

/// An action that ended while time advanced.
#[derive(Clone, Copy, Debug)]
pub struct Ending {
    pub action: ActionId,
    pub reason: Reason,
    /// The seconds of the tick that the action did not use.
    pub left: f64,
}

/// Returns the time that remains of `available` after `needed`, or `None` if `available` is too short.
#[inline]
pub fn leftover(available: f64, needed: f64) -> Option<f64> {
    let left = available - needed;
    (left >= -crate::motion::INSTANT).then_some(if left <= crate::motion::INSTANT { 0.0 } else { left })
}
