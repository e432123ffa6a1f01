//! What is running and when it goes on: actions, the agenda, alarms, calls into Lua, and their coroutines.

mod actions;
mod calls;
mod moves;
mod schedule;
mod tasks;
mod waiting;

pub use actions::{Entry, Handle, Outcome, Work};
pub use calls::{CallFrame, TaskContext};
pub use schedule::{Call, INSTANT_SPIN};
pub use tasks::Role;

use super::Host;
use crate::action::{Action, ActionId, Actions, Agenda, Alarms, Turn};
use crate::lua::{Site, Thread};
use crate::world::EntityId;
use schedule::Job;

#[derive(Clone, Default)]
pub struct Scheduler {
    actions: Actions<Entry>,
    agenda: Agenda<Job>,
    /// By the time that stops while paused, and by the time that does not.
    alarms: [Alarms; 2],
    /// Seconds from the moment that code is running at to the tick's end.
    left: f64,
    frames: Vec<CallFrame>,
    /// Coroutines for the next tasks and calls. Scripts have never seen them.
    idle_threads: Vec<Thread>,
    /// Moves that have started since code last gave way.
    fresh_moves: Vec<(EntityId, ActionId, f64)>,
    /// Whether the player's input is being handed out.
    answering: bool,
    /// Whether a condition that has come true is being ended.
    asking: bool,
    /// Where the last call that failed was.
    failed_in: Option<Site>,
}

impl Scheduler {
    pub fn actions(&self) -> &Actions<Entry> {
        &self.actions
    }

    /// The calls that are running, innermost last.
    pub fn frames(&self) -> &[CallFrame] {
        &self.frames
    }

    pub fn frames_mut(&mut self) -> &mut [CallFrame] {
        &mut self.frames
    }

    pub fn left(&self) -> f64 {
        self.left
    }

    pub fn is_answering(&self) -> bool {
        self.answering
    }

    /// Starts a visit to an entity's state: once the running code has given way, or else in the next tick.
    pub fn enter(&mut self, entity: EntityId, visit: ActionId, context: TaskContext, next_tick: bool) {
        let serial = self.actions.get(visit).map_or(0, |action| action.serial);
        let job = Job::Enter(Box::new((entity, visit, context)));
        if next_tick {
            self.agenda.postpone(Turn::Run, serial, job)
        } else {
            self.agenda.add(self.left, Turn::Run, serial, job)
        }
    }

    pub fn copy_size(&self) -> usize {
        // Each may also have a task and an alarm or a job.
        self.actions.capacity() * size_of::<Action<Entry>>() + self.actions.len() * 160
    }
}

impl Host {
    /// Runs `work` with the player's input being handed out, or not.
    pub(super) fn while_answering<T>(&mut self, answering: bool, work: impl FnOnce(&mut Host) -> T) -> T {
        let before = std::mem::replace(&mut self.scheduler.answering, answering);
        let outcome = work(self);
        self.scheduler.answering = before;
        outcome
    }

    /// Runs `work` with none of this tick's time left over for what it starts.
    pub(super) fn with_no_time_left<T>(&mut self, work: impl FnOnce(&mut Host) -> T) -> T {
        let left = std::mem::take(&mut self.scheduler.left);
        let outcome = work(self);
        self.scheduler.left = left;
        outcome
    }
}
