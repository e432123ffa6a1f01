//! Tasks: functions that run as actions, each in a coroutine that scripts never see.

use super::actions::{Outcome, Work};
use super::calls::{CallFrame, TaskContext};
use super::schedule::Job;
use super::{Runtime, Scheduler, actions, calls, with_press};
use crate::action::{ActionId, Phase};
use crate::lua::{Lua, Resumed, Thread};
use crate::script::values::errors::NativeError;
use crate::script::work::Role;

#[derive(Clone)]
pub struct Task {
    /// `None` while the task is running.
    pub thread: Option<Thread>,
    pub context: TaskContext,
    pub role: Role,
    pub awaiting: Option<ActionId>,
    /// The outcome that the task's wait will return.
    pub wake: Option<Outcome>,
    pub unpausable: bool,
}

impl Scheduler {
    pub fn task(&mut self, id: ActionId) -> Option<&mut Task> {
        if let Some(Work::Task(task)) = self.work(id) { Some(task) } else { None }
    }

    pub fn become_task(&mut self, id: ActionId, context: TaskContext, role: Role) {
        let task = Task { thread: None, context, role, awaiting: None, wake: None, unpausable: false };
        if let Some(work) = self.work(id) {
            *work = Work::Task(Box::new(task));
        }
    }

    /// Creates a task that `resume` can start.
    pub fn new_task(
        &mut self,
        owner: Option<ActionId>,
        context: TaskContext,
        role: Role,
    ) -> Result<ActionId, NativeError> {
        let id = self.start(owner, Work::Scope)?;
        self.become_task(id, context, role);
        Ok(id)
    }
}

/// Runs the function that is below `count` arguments on the stack as a task, up to its first wait.
pub fn run_task<H: Runtime>(
    host: &mut H,
    lua: &Lua,
    owner: Option<ActionId>,
    context: TaskContext,
    role: Role,
    count: i32,
) -> Result<(), NativeError> {
    let id = host.scheduler().new_task(owner, context, role)?;
    resume(host, lua, id, count + 1);
    Ok(())
}

/// Runs a task with `count` values from the stack, up to its next wait.
pub fn resume<H: Runtime>(host: &mut H, lua: &Lua, id: ActionId, count: i32) {
    let base = lua.top() - count;
    let Some(task) = host.scheduler().task(id) else { return lua.truncate(base) };
    let thread = task.thread.take();
    let context = task.context;
    let thread = thread.unwrap_or_else(|| host.scheduler().idle_thread(lua));
    let (resumed, context) =
        calls::run_in(host, lua, CallFrame::new(Some(id), context, None), &thread, count);
    match (resumed, host.scheduler().task(id)) {
        (Resumed::Yielded(_), Some(task)) => {
            task.thread = Some(thread);
            task.context = context;
        }
        (Resumed::Yielded(_), None) => close(host, lua, id, thread, context),
        (Resumed::Failed, task) => {
            let role = task.map(|task| task.role).unwrap_or_default();
            host.task_failed(lua, id, role, thread.site());
        }
        (Resumed::Returned(_), task) => {
            let role = task.map(|task| task.role).unwrap_or_default();
            host.scheduler().recycle(thread);
            if !host.task_returned(lua, id, role, context, lua.arg(base + 1)) {
                with_press(host, context.press, |host| {
                    actions::end(host, lua, id, Outcome::done(lua, base + 1))
                });
            }
        }
    }
    lua.truncate(base);
}

/// Resumes a task whose wait is over. A suspended or paused task is deferred to the next tick.
pub fn wake<H: Runtime>(host: &mut H, lua: &Lua, id: ActionId) {
    let (scheduler, world) = host.parts();
    let Some(action) = scheduler.actions.get_mut(id) else { return };
    let suspended = action.is_suspended();
    let serial = action.serial;
    let Work::Task(task) = &mut action.work.work else { return };
    if task.thread.is_none() {
        return;
    }
    if suspended || task.context.is_held(world, task.unpausable) {
        return scheduler.agenda.postpone(Phase::Run, serial, Job::Resume(id));
    }
    let count = task.wake.take().map_or(0, |outcome| outcome.push(lua));
    resume(host, lua, id, count);
}

/// Runs the `<close>` variables of a task that was cancelled.
fn close<H: Runtime>(host: &mut H, lua: &Lua, id: ActionId, thread: Thread, context: TaskContext) {
    let site = thread.site();
    let owner = host.scheduler().frames.last().and_then(|frame| frame.action).filter(|action| *action != id);
    // Actions that `<close>` variables start are cleanup, so they belong to the code that cancelled the task.
    let frame = CallFrame::new(
        owner.filter(|owner| host.scheduler().actions.is_running(*owner)),
        context,
        Some("a <close> variable"),
    );
    lua.scope(|| match calls::in_frame(host, lua, frame, |host| lua.close(host, &thread)).0 {
        Ok(()) => host.scheduler().recycle(thread),
        Err(()) => host.fail(lua, site),
    });
}

pub fn after_task<H: Runtime>(host: &mut H, lua: &Lua, id: ActionId, task: Task) {
    if let Some(awaited) = task.awaiting.and_then(|awaited| host.scheduler().actions.get_mut(awaited)) {
        awaited.waiters.retain(|waiter| *waiter != id);
    }
    if let Some(thread) = task.thread {
        close(host, lua, id, thread, task.context);
    }
    host.task_ended(id, task.role);
}
