//! What the scheduler needs of the host that it runs in.

use super::{Outcome, Scheduler, TaskContext, Work};
use crate::action::{ActionId, Reason};
use crate::content::Problem;
use crate::lua::{Context, Lua, Site, Value};
use crate::script::values::errors::NativeError;
use crate::script::work::{Activity, Callback, Role};
use crate::world::{EntityId, World};

/// Any call of Lua may come back into the host and its scheduler. So functions that run Lua take the whole host.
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

    /// Whether no more of the scene is to be run.
    fn has_stopped(&self) -> bool;

    /// The problem that an error's text tells of. `site` is where it was raised, for one that does not say.
    fn problem(&self, text: &str, site: Option<Site>) -> Problem;

    /// Stops the scene at the error on top of the stack.
    fn fail(&mut self, lua: &Lua, site: Option<Site>);

    /// Says that scripts have been halted, and that one call has unwound.
    fn after_halt(&mut self, lua: &Lua);

    /// Comes before each job of the agenda, and after the last.
    fn before_job(&mut self, lua: &Lua);

    fn run_callback(
        &mut self,
        lua: &Lua,
        callback: Callback,
        context: TaskContext,
    ) -> Result<(), NativeError>;

    /// The time now, if a profile is being taken.
    fn start_timing(&self) -> Option<f64>;

    /// Says that code of this entity has run since that time.
    fn end_timing(&mut self, lua: &Lua, entity: Option<EntityId>, began: f64);

    /// Says that a task has begun to wait for some seconds.
    fn note_sleep(&mut self, lua: &Lua, sleep: ActionId);

    /// Makes an activity stop or go on.
    fn set_activity_suspended(&mut self, id: ActionId, is_suspended: bool);

    /// The outcome that an action ends with, when it is ended with this one.
    fn final_outcome(&mut self, lua: &Lua, id: ActionId, work: &Work, outcome: Outcome) -> Outcome;

    /// Why an action ends whose owner has not come to its own end.
    fn reason_for_orphan(&self, id: ActionId) -> Reason;

    /// Stops an activity that has ended. It must run no script, since other actions may be half ended.
    fn release_activity(&mut self, id: ActionId, serial: u64, activity: &Activity);

    /// Comes later, once scripts may run again.
    fn after_activity(&mut self, lua: &Lua, activity: Activity);

    /// Returns whether the host has ended a task that returned `result`. If not, it ends with its results.
    fn task_returned(
        &mut self,
        lua: &Lua,
        id: ActionId,
        role: Role,
        context: TaskContext,
        result: Value,
    ) -> bool;

    /// The error is on top of the stack.
    fn task_failed(&mut self, lua: &Lua, id: ActionId, role: Role, site: Option<Site>);

    fn task_ended(&mut self, id: ActionId, role: Role);
}
