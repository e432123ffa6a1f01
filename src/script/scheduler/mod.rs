//! The scheduler, which decides what runs and when: actions, the agenda, alarms, calls into Lua, and their coroutines.
//!
//! The scheduler knows nothing of moves, behaviors, cutscenes or dialogue. Their data types are in `work.rs`, and the
//! scheduler reaches their code through `Runtime`.

mod actions;
mod calls;
mod conditions;
mod prefetching;
mod runtime;
mod schedule;
mod tasks;
mod waiting;

pub use actions::{Entry, Handle, Outcome, Work, end, set_owner, set_paused};
pub use calls::{
    CallFrame, TaskContext, call, call_in, can_reuse_frame, fail_call, in_frame, in_own_coroutine,
    resume_thread,
};
pub use prefetching::prefetch_due_tasks;
pub use runtime::Runtime;
pub use schedule::{INSTANT_WAKE_COST, TimerCall, run_due_jobs};
pub use tasks::{resume, run_task};
pub use waiting::{wait, wake_before_yield};

use super::work::Callback;
use crate::action::{Action, ActionId, Actions, Agenda, Alarms, Phase};
use crate::content::Key;
use crate::lua::{Ref, Site, Thread};
use schedule::Job;

#[derive(Clone, Default)]
pub struct Scheduler {
    actions: Actions<Entry>,
    agenda: Agenda<Job>,
    /// The first set uses the time that stops during a pause, and the second uses the time that does not.
    alarms: [Alarms; 2],
    /// The seconds of this tick that remain after the running job's time.
    left: f64,
    frames: Vec<CallFrame>,
    /// Reusable coroutines for later tasks and calls. Scripts never see these coroutines.
    idle_threads: Vec<Thread>,
    /// How many actions scripts have started.
    started: u64,
    /// Whether the player's input is being delivered.
    delivering_input: bool,
    /// Whether this tick's input handlers are running.
    handling_input: bool,
    /// The press that causes the actions to end that are ending now. Their waiters are given it.
    press: Option<Key>,
    /// The press that the last call which could not wait has acted on.
    press_of_last_call: Option<Key>,
    /// Whether a condition that has come true is being ended.
    polling: bool,
    /// The condition whose function was called last.
    last_polled: Option<ActionId>,
    /// The handle for every action that a script only waits for, as in `self:move_to(point):wait()`.
    shared_handle: Option<Ref>,
    /// Where the last call that failed was.
    failed_call_site: Option<Site>,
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

    pub fn is_delivering_input(&self) -> bool {
        self.delivering_input
    }

    pub fn is_handling_input(&self) -> bool {
        self.handling_input
    }

    pub fn set_handling_input(&mut self, handling_input: bool) {
        self.handling_input = handling_input;
    }

    /// Returns the press that is being delivered.
    pub fn press(&self) -> Option<Key> {
        self.press
    }

    pub fn started(&self) -> u64 {
        self.started
    }

    /// Schedules a callback in the order of `action`. It runs once the running code has yielded, or in the next tick if
    /// `next_tick` is set.
    pub fn schedule_callback(
        &mut self,
        callback: Callback,
        action: ActionId,
        context: TaskContext,
        next_tick: bool,
    ) {
        let serial = self.serial(action);
        let job = Job::Callback(Box::new((callback, context)));
        if next_tick {
            self.agenda.postpone(Phase::Run, serial, job)
        } else {
            self.agenda.add(self.left, Phase::Run, serial, job)
        }
    }

    /// Schedules a callback in the order of `action`, for `left` seconds before the tick's end.
    pub fn schedule_callback_at(&mut self, callback: Callback, action: ActionId, left: f64) {
        let job = Job::Callback(Box::new((callback, TaskContext::default())));
        self.agenda.add(left, Phase::Run, self.serial(action), job);
    }

    pub fn copy_size(&self) -> usize {
        // Each action may also have a task, and an alarm or a job.
        self.actions.capacity() * size_of::<Action<Entry>>() + self.actions.len() * 160
    }
}

/// Runs `work` with `delivering_input` set to the given value.
pub fn with_input_delivery<H: Runtime, T>(
    host: &mut H,
    delivering_input: bool,
    work: impl FnOnce(&mut H) -> T,
) -> T {
    let before = std::mem::replace(&mut host.scheduler().delivering_input, delivering_input);
    let outcome = work(host);
    host.scheduler().delivering_input = before;
    outcome
}

/// Runs `work`, and gives `press` to the tasks that it wakes.
pub fn with_press<H: Runtime, T>(host: &mut H, press: Option<Key>, work: impl FnOnce(&mut H) -> T) -> T {
    let before = std::mem::replace(&mut host.scheduler().press, press);
    let outcome = work(host);
    host.scheduler().press = before;
    outcome
}

/// Runs `work` with none of this tick's time left over for what it starts.
pub fn with_no_time_left<H: Runtime, T>(host: &mut H, work: impl FnOnce(&mut H) -> T) -> T {
    let left = std::mem::take(&mut host.scheduler().left);
    let outcome = work(host);
    host.scheduler().left = left;
    outcome
}
