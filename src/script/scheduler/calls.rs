//! Running Lua code on behalf of an action.

use super::{Runtime, Scheduler, actions};
use crate::action::{ActionId, Reason};
use crate::content::{Key, Problem};
use crate::lua::{Lua, Resumed, SourceLine, Thread};
use crate::script::values::errors::{self, NativeError};
use crate::script::work::PartOf;
use crate::world::{EntityId, World};

/// Lua allows 200 nested C calls, and each level here takes one or two.
const MAX_CALL_DEPTH: usize = 150;
const MAX_IDLE_THREADS: usize = 4096;

/// What a task passes on to the tasks that it starts.
#[derive(Clone, Copy, Default)]
pub struct TaskContext {
    /// The entity whose behavior or handler the task runs. The task draws from that entity's random stream.
    pub entity: Option<EntityId>,
    pub part_of: PartOf,
    /// The call that started the task, or that set up its timer or its handler.
    pub started_at: Option<SourceLine>,
    /// Whether the task handles the player's input or runs a pause. If so, what it starts during a pause is not
    /// suspended.
    pub from_input: bool,
    /// The latest press that the task has been given, or has asked about.
    pub press: Option<Key>,
    /// Whether this is a test's own task. It is not passed on.
    pub is_test: bool,
    /// The tick in which the task last polled a condition, plus one.
    pub last_poll: u64,
    /// A tick, and the cost of the task's wake-ups in that tick. Above `MAX_WAKE_COST`, the task is deferred to the
    /// next tick.
    pub wake_cost: (u64, u32),
}

/// Lua code that is running.
#[derive(Clone)]
pub struct CallFrame {
    /// The action that owns what the code starts.
    pub action: Option<ActionId>,
    pub context: TaskContext,
    /// Set if the code may not wait. The text names the code in the error message.
    pub cannot_wait: Option<&'static str>,
    /// How many of the script's own coroutines are running inside this frame.
    pub coroutines: u32,
    /// Owns what the code starts after `action` has been cancelled.
    pub fallback_owner: Option<ActionId>,
}

impl TaskContext {
    /// Returns whether a pause, a hit-stop or a freeze of its entity holds up this task's work.
    #[inline]
    pub fn is_held(&self, world: &World, unpausable: bool) -> bool {
        (world.time.began_paused && !unpausable)
            || world.entities.timed_by(self.entity, unpausable).is_some_and(|id| world.entities.is_frozen(id))
    }
}

impl CallFrame {
    pub fn new(
        action: Option<ActionId>,
        context: TaskContext,
        cannot_wait: Option<&'static str>,
    ) -> CallFrame {
        CallFrame { action, context, cannot_wait, coroutines: 0, fallback_owner: None }
    }
}

impl Scheduler {
    pub fn context(&self) -> TaskContext {
        self.frames.last().map_or(TaskContext::default(), |frame| frame.context)
    }

    /// The context for a task that the running line starts.
    pub fn context_for_new_task(&self, lua: &Lua) -> TaskContext {
        TaskContext { started_at: lua.running_line(), is_test: false, ..self.context() }
    }

    /// Whether an action that the running code starts now keeps running while the game is paused.
    pub fn is_unpausable(&self, world: &World) -> bool {
        let TaskContext { entity, from_input, .. } = self.context();
        (from_input && (world.time.paused || world.time.speed == 0.0))
            || entity.is_some_and(|id| world.entities.is_on_hud(id))
    }

    /// Records that the running code acts on a press.
    pub fn note_press(&mut self, key: Key) {
        if let Some(frame) = self.frames.last_mut() {
            frame.context.press = Some(key);
        }
    }

    /// A test's own waits continue while the game is paused. The actions that a test starts are paused as usual.
    pub fn waits_through_pause(&self, world: &World) -> bool {
        self.context().is_test || self.is_unpausable(world)
    }

    #[inline(always)]
    pub fn idle_thread(&mut self, lua: &Lua) -> Thread {
        self.idle_threads.pop().unwrap_or_else(|| lua.new_thread())
    }

    #[inline(always)]
    pub fn recycle(&mut self, thread: Thread) {
        if thread.is_empty() && self.idle_threads.len() < MAX_IDLE_THREADS {
            self.idle_threads.push(thread);
        }
    }

    #[inline(always)]
    pub fn reuse_frame(&mut self, frame: CallFrame) {
        if let Some(last) = self.frames.last_mut() {
            *last = frame;
        }
    }
}

/// Whether the next call of a series can reuse the current frame, because ending that frame would have nothing to do.
#[inline(always)]
pub fn can_reuse_frame<H: Runtime>(host: &mut H, lua: &Lua) -> bool {
    host.scheduler().frames.last().is_some_and(|frame| frame.fallback_owner.is_none())
        && !host.has_stopped()
        && lua.halted().is_none()
        && !host.is_profiling()
}

/// Runs a coroutine in the current frame, with `count` values from the stack.
#[inline(always)]
pub fn resume_thread<H: Runtime>(host: &mut H, lua: &Lua, thread: &Thread, count: i32) -> Resumed {
    let resumed = lua.resume(host, thread, count);
    if resumed == Resumed::Failed {
        host.note_failure(lua, thread);
    }
    resumed
}

/// Runs a coroutine in a frame, with `count` values from the stack. Returns how it stopped, and the frame's context.
#[inline(always)]
pub fn run_in<H: Runtime>(
    host: &mut H,
    lua: &Lua,
    frame: CallFrame,
    thread: &Thread,
    count: i32,
) -> (Resumed, TaskContext) {
    in_frame(host, lua, frame, |host| {
        if host.scheduler().frames.len() <= MAX_CALL_DEPTH {
            return resume_thread(host, lua, thread, count);
        }
        lua.truncate(lua.top() - count);
        let problem =
            Problem::new(format!("tasks and handlers start one another more than {MAX_CALL_DEPTH} deep"));
        errors::push(
            lua,
            "",
            problem
                .advise("does a handler send the event that it handles? A wait() breaks the chain.")
                .into(),
        );
        Resumed::Failed
    })
}

#[inline(always)]
pub fn in_frame<H: Runtime, T>(
    host: &mut H,
    lua: &Lua,
    frame: CallFrame,
    work: impl FnOnce(&mut H) -> T,
) -> (T, TaskContext) {
    let is_outermost = host.scheduler().frames.is_empty();
    let start_time = if is_outermost { host.start_timing() } else { None };
    host.scheduler().frames.push(frame);
    let outcome = work(host);
    let frame = host.scheduler().frames.pop().expect("frames nest");
    if lua.halted().is_some() {
        host.after_halt(lua);
    }
    if is_outermost {
        host.after_last_frame(lua);
    }
    if let Some(fallback_owner) = frame.fallback_owner {
        actions::end(host, lua, fallback_owner, Reason::Cancelled);
    }
    if let Some(began) = start_time {
        host.end_timing(lua, frame.context.entity, began);
    }
    (outcome, frame.context)
}

/// Calls the function that is below `count` arguments on the stack, replaces them with the results, and returns the
/// number of results. The function may not wait. An error is left on the stack, with its line.
#[inline(always)]
pub fn call_in<H: Runtime>(
    host: &mut H,
    lua: &Lua,
    frame: CallFrame,
    count: i32,
) -> Result<i32, NativeError> {
    let thread = host.scheduler().idle_thread(lua);
    if let (Resumed::Returned(results), context) = run_in(host, lua, frame, &thread, count + 1) {
        host.scheduler().recycle(thread);
        host.scheduler().press_of_last_call = context.press;
        return Ok(results);
    }
    host.scheduler().failed_call_site = thread.site();
    if let Some(text) = lua.last().text() {
        lua.push_text(errors::as_text(&host.problem(&text, thread.site())));
    }
    Err(NativeError::Raise)
}

/// Like `call_in`, with the owner and context of the running code. `what` names the function in the error for a script
/// that tries to wait.
pub fn call<H: Runtime>(host: &mut H, lua: &Lua, what: &'static str, count: i32) -> Result<i32, NativeError> {
    let owner = host.scheduler().owner();
    let context = host.scheduler().context();
    call_in(host, lua, CallFrame::new(owner, context, Some(what)), count)
}

/// Stops the scene with the error that `call_in` left on the stack.
pub fn fail_call<H: Runtime>(host: &mut H, lua: &Lua) {
    let site = host.scheduler().failed_call_site.take();
    host.fail(lua, site);
}

/// Runs `work` while counting one more of the script's own coroutines in the current frame.
pub fn in_own_coroutine<H: Runtime, T>(host: &mut H, work: impl FnOnce(&mut H) -> T) -> T {
    if let Some(frame) = host.scheduler().frames.last_mut() {
        frame.coroutines += 1;
    }
    let outcome = work(host);
    if let Some(frame) = host.scheduler().frames.last_mut() {
        frame.coroutines -= 1;
    }
    outcome
}
