//! Tasks: functions that run as actions, each in a coroutine that scripts never see.

use super::actions::{Outcome, Work};
use super::calls::{CallFrame, TaskContext};
use super::schedule::Job;
use crate::action::{ActionId, Reason, Turn};
use crate::lua::{Lua, Resumed, Thread};
use crate::script::Host;
use crate::script::made::Playing;
use crate::script::values::errors::Stop;
use crate::world::EntityId;

#[derive(Clone)]
pub enum Role {
    Plain,
    /// With the time at which it began.
    State(EntityId, f64),
    Cutscene(Box<Playing>),
    /// The game is paused while it runs.
    Pause,
    Test,
    /// Code from the console. Its error ends no more than the task.
    Command,
}

#[derive(Clone)]
pub struct Task {
    /// It is out of here while it runs.
    pub thread: Option<Thread>,
    pub context: TaskContext,
    pub role: Role,
    pub awaiting: Option<ActionId>,
    /// What its wait will return.
    pub wake: Option<Outcome>,
    pub unpausable: bool,
}

impl Host {
    pub(in crate::script) fn task(&mut self, id: ActionId) -> Option<&mut Task> {
        if let Some(Work::Task(task)) = self.work(id) { Some(task) } else { None }
    }

    pub(in crate::script) fn become_task(&mut self, id: ActionId, context: TaskContext, role: Role) {
        let task = Task { thread: None, context, role, awaiting: None, wake: None, unpausable: false };
        if let Some(work) = self.work(id) {
            *work = Work::Task(Box::new(task));
        }
    }

    /// A task that `resume` can start.
    pub(in crate::script) fn new_task(
        &mut self,
        owner: Option<ActionId>,
        context: TaskContext,
        role: Role,
    ) -> Result<ActionId, Stop> {
        let id = self.start(owner, Work::Scope)?;
        self.become_task(id, context, role);
        Ok(id)
    }

    /// Runs the function that lies under `count` arguments as a task, up to its first wait.
    pub(in crate::script) fn run_task(
        &mut self,
        lua: &Lua,
        owner: Option<ActionId>,
        context: TaskContext,
        role: Role,
        count: i32,
    ) -> Result<(), Stop> {
        let id = self.new_task(owner, context, role)?;
        self.resume(lua, id, count + 1);
        Ok(())
    }

    /// Runs a task with `count` values from the stack, up to its next wait.
    pub(in crate::script) fn resume(&mut self, lua: &Lua, id: ActionId, count: i32) {
        let base = lua.top() - count;
        let Some(task) = self.task(id) else { return lua.truncate(base) };
        let (thread, context) = (task.thread.take(), task.context);
        let thread = thread.unwrap_or_else(|| self.idle_thread(lua));
        let (resumed, context) = self.run_in(lua, CallFrame::new(Some(id), context, None), &thread, count);
        match (resumed, self.task(id)) {
            (Resumed::Yielded(_), Some(task)) => (task.thread, task.context) = (Some(thread), context),
            (Resumed::Yielded(_), None) => self.close(lua, id, thread, context),
            (Resumed::Failed, Some(Task { role: Role::Command, .. })) if lua.halted().is_none() => {
                self.command_failed(lua, thread.site());
                self.end(lua, id, Reason::Cancelled);
            }
            (Resumed::Failed, _) => self.fail(lua, thread.site()),
            (Resumed::Returned(_), task) => {
                let state = task.and_then(|task| match task.role {
                    Role::State(entity, began) => Some((entity, began)),
                    _ => None,
                });
                self.recycle(thread);
                if let Some((entity, began)) = state {
                    self.state_returned(lua, id, entity, began, context, lua.arg(base + 1));
                } else {
                    self.end(lua, id, Outcome::done(lua, base + 1));
                }
            }
        }
        lua.truncate(base);
    }

    /// Goes on with a task whose wait is over, unless it is held.
    pub(in crate::script) fn wake(&mut self, lua: &Lua, id: ActionId) {
        let Some(action) = self.scheduler.actions.get_mut(id) else { return };
        let (held, serial, still) = (action.is_held(), action.serial, self.world.still);
        let Work::Task(task) = &mut action.work.work else { return };
        if task.thread.is_none() {
            return;
        }
        if held || (still && !task.unpausable) {
            return self.scheduler.agenda.postpone(Turn::Run, serial, Job::Resume(id));
        }
        let count = task.wake.take().map_or(0, |outcome| outcome.push(lua));
        self.resume(lua, id, count);
    }

    /// Runs the `<close>` variables of a task that was cancelled.
    fn close(&mut self, lua: &Lua, id: ActionId, thread: Thread, context: TaskContext) {
        let (site, owner) = (
            thread.site(),
            self.scheduler.frames.last().and_then(|frame| frame.action).filter(|action| *action != id),
        );
        // What they start is tidying up, and goes on under whoever did the cancelling.
        let frame = CallFrame::new(
            owner.filter(|owner| self.scheduler.actions.is_running(*owner)),
            context,
            Some("a <close> variable"),
        );
        lua.scope(|| match self.in_frame(lua, frame, |host| lua.close(host, &thread)).0 {
            Ok(()) => self.recycle(thread),
            Err(()) => self.fail(lua, site),
        });
    }

    pub(in crate::script) fn after_task(&mut self, lua: &Lua, id: ActionId, task: Task) {
        if let Some(awaited) = task.awaiting.and_then(|awaited| self.scheduler.actions.get_mut(awaited)) {
            awaited.waiters.retain(|waiter| *waiter != id);
        }
        if let Some(thread) = task.thread {
            self.close(lua, id, thread, task.context);
        }
        match task.role {
            Role::Cutscene(playing) => self.cutscene_ended(id, *playing),
            Role::Pause => self.world.count_pauses(-1),
            Role::Test => self.test_ended(),
            Role::Plain | Role::State(..) | Role::Command => {}
        }
    }
}
