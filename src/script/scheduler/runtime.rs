//! What the scheduler needs of the host that it runs in.

use super::{Outcome, Scheduler, TaskContext, Work};
use crate::action::{ActionId, Reason};
use crate::content::Problem;
use crate::lua::{Context, Lua, Site, Thread, Value};
use crate::script::values::errors::NativeError;
use crate::script::work::{Activity, Callback, Role};
use crate::world::{EntityId, World};

/// Any call into Lua may re-enter the host and its scheduler. So functions that run Lua take the whole host.
pub trait Runtime: Context<Error = NativeError> + Sized {
    /// The scheduler reads the world's time, and whether an entity is on the HUD.
    fn parts(&mut self) -> (&mut Scheduler, &World);

    #[inline(always)]
    fn scheduler(&mut self) -> &mut Scheduler {
        self.parts().0
    }

    #[inline(always)]
    fn world(&mut self) -> &World {
        self.parts().1
    }

    /// Whether the scene has stopped running.
    fn has_stopped(&self) -> bool;

    /// Parses an error message into a `Problem`. `site` is used if the message has no position.
    fn problem(&self, text: &str, site: Option<Site>) -> Problem;

    /// Stops the scene with the error on top of the stack.
    fn fail(&mut self, lua: &Lua, site: Option<Site>);

    /// Called as soon as a coroutine has failed, while its frame is still running. The error is on top of the stack.
    fn note_failure(&mut self, lua: &Lua, thread: &Thread);

    /// Called when the outermost frame has ended.
    fn after_last_frame(&mut self, lua: &Lua);

    /// Called each time a call has unwound because scripts were halted.
    fn after_halt(&mut self, lua: &Lua);

    /// Called before each job of the agenda, and after the last job.
    fn before_job(&mut self, lua: &Lua);

    fn run_callback(
        &mut self,
        lua: &Lua,
        callback: Callback,
        context: TaskContext,
    ) -> Result<(), NativeError>;

    fn is_profiling(&self) -> bool;

    /// Whether a debugger must be told each time that no script is running any more.
    fn is_traced(&self) -> bool;

    /// Prefetches what the code of an entity's task is likely to read. The call with `is_second` comes some time after
    /// the first, and may read what that one has prefetched.
    fn prefetch_entity(&self, id: EntityId, is_second: bool);

    /// Returns the current time if the profiler is on.
    fn start_timing(&self) -> Option<f64>;

    /// Tells the profiler that this entity's code has run since `began`.
    fn end_timing(&mut self, lua: &Lua, entity: Option<EntityId>, began: f64);

    /// Called when a task begins to wait for a number of seconds.
    fn note_sleep(&mut self, lua: &Lua, sleep: ActionId);

    /// Called when a task has called a function that waits. `awaited` is the action that it now waits for, if any.
    fn note_wait(&mut self, lua: &Lua, task: ActionId, awaited: Option<ActionId>);

    /// Suspends or resumes an activity.
    fn set_activity_suspended(&mut self, id: ActionId, is_suspended: bool);

    /// Lets the host replace the outcome that an action is about to end with.
    fn final_outcome(&mut self, lua: &Lua, id: ActionId, work: &Work, outcome: Outcome) -> Outcome;

    /// Returns the reason to give an action whose owner has ended without being done.
    fn reason_for_orphan(&self, id: ActionId) -> Reason;

    /// Stops an activity that has ended. This must run no script, because other actions may be half ended.
    fn release_activity(&mut self, id: ActionId, serial: u64, activity: &Activity);

    /// Called after `release_activity`, once scripts may run again.
    fn after_activity(&mut self, lua: &Lua, activity: Activity);

    /// Called when a task returns `result`. Returns true if the host has ended the task. Otherwise the scheduler ends
    /// the task with its results.
    fn task_returned(
        &mut self,
        lua: &Lua,
        id: ActionId,
        role: Role,
        context: TaskContext,
        result: Value,
    ) -> bool;

    /// Called when a task fails. The error is on top of the stack.
    fn task_failed(&mut self, lua: &Lua, id: ActionId, role: Role, site: Option<Site>);

    fn task_ended(&mut self, id: ActionId, role: Role);
}
