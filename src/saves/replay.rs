//! Replaying a saved moment's events into a scene.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::content::State;
use crate::take::{Event, Listed, Moment};

/// The state of the world when a replay reached its checkpoint, which is the call that saved the moment.
#[derive(Clone, Copy)]
pub struct CheckpointState {
    pub hash: u64,
    pub has_saved_state: bool,
}

#[derive(Clone)]
pub struct Replay {
    pub moment: Rc<Moment>,
    /// The `game.state` that was saved with the moment.
    pub saved_state: State,
    /// The replay's last tick, if that is known.
    /// A trial replay ends with the tick in which it reaches the checkpoint.
    pub last_tick: Option<u64>,
    pub at_checkpoint: Option<CheckpointState>,
    /// The moment's edits apply only when the replay uses the moment's own files.
    has_own_files: bool,
    /// Why calls failed, by their numbers.
    failures: BTreeMap<u64, Rc<str>>,
    /// Indices into the moment's events, and into its `listed`.
    next_event: usize,
    next_listed: usize,
}

impl Replay {
    pub fn new(
        moment: Rc<Moment>,
        saved_state: State,
        has_own_files: bool,
        last_tick: Option<u64>,
    ) -> Replay {
        let failures = moment.scene.events.iter().filter_map(|(_, event)| match event {
            Event::Refusal(refusal) => Some((refusal.call, refusal.why.clone())),
            _ => None,
        });
        let failures = failures.collect();
        Replay {
            moment,
            saved_state,
            last_tick,
            at_checkpoint: None,
            has_own_files,
            failures,
            next_event: 0,
            next_listed: 0,
        }
    }

    /// The number of the call that saved the moment.
    pub fn last_call(&self) -> u64 {
        self.moment.checkpoint.map_or(0, |checkpoint| checkpoint.call)
    }

    /// Whether this is the tick that the moment was saved in.
    pub fn is_last_tick(&self, tick: u64) -> bool {
        self.last_tick.map_or(self.at_checkpoint.is_some(), |last| last == tick)
    }

    pub(super) fn outcome_of(&self, call: u64) -> Result<(), Rc<str>> {
        self.failures.get(&call).cloned().map_or(Ok(()), Err)
    }

    /// The events of this tick. Ticks must be asked for in order.
    pub fn events_at(&mut self, tick: u64) -> Vec<Event> {
        let rest = &self.moment.scene.events[self.next_event..];
        let due = &rest[..rest.iter().take_while(|(at, _)| *at <= tick).count()];
        self.next_event += due.len();
        let applies = |event: &&Event| match event {
            Event::Edit(_) => self.has_own_files,
            other => !matches!(other, Event::Refusal(_)),
        };
        due.iter().map(|(_, event)| event).filter(applies).cloned().collect()
    }

    /// The changes to the list of slots, up to this call. Calls must be asked for in order.
    pub(super) fn listed_at(&mut self, call: u64) -> &[Listed] {
        let rest = &self.moment.listed[self.next_listed..];
        let due = &rest[..rest.iter().take_while(|listed| listed.call <= call).count()];
        self.next_listed += due.len();
        due
    }
}
