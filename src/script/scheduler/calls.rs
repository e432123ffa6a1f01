//! Running Lua code on behalf of an action.

use super::{Runtime, Scheduler, actions};
use crate::action::{ActionId, Reason};
use crate::content::Problem;
use crate::lua::{Lua, Resumed, Thread};
use crate::script::values::errors::{self, Stop};
use crate::script::work::PartOf;
use crate::world::{EntityId, World};

/// Lua allows 200 nested C calls, and each level here takes one or two.
const DEEPEST_CALL: usize = 150;
const MOST_IDLE_THREADS: usize = 4096;

/// What a task passes on to the tasks that it starts.
#[derive(Clone, Copy, Default)]
pub struct TaskContext {
    /// The entity whose behavior or handler it is, and whose random stream it draws from.
    pub entity: Option<EntityId>,
    pub part_of: PartOf,
    /// It answers the player's input or runs a pause, so what it starts while the game is paused is not held.
    pub input: bool,
    /// It is a test's own task. This alone is not passed on.
    pub test: bool,
    /// The tick in which it last polled a condition, plus one.
    pub polled: u64,
    /// A tick, and how much waking it has done in that tick. Past a limit it is held until the next.
    pub spin: (u64, u32),
}

/// Lua code that is running.
#[derive(Clone)]
pub struct CallFrame {
    /// It owns what the code starts.
    pub action: Option<ActionId>,
    pub context: TaskContext,
    /// What the code is, if it may not wait.
    pub cannot_wait: Option<&'static str>,
    /// How many of the script's own coroutines are running inside it.
    pub coroutines: u32,
    /// Owns what it starts after its own action has been cancelled.
    pub leftovers: Option<ActionId>,
}

impl CallFrame {
    pub fn new(
        action: Option<ActionId>,
        context: TaskContext,
        cannot_wait: Option<&'static str>,
    ) -> CallFrame {
        CallFrame { action, context, cannot_wait, coroutines: 0, leftovers: None }
    }
}

impl Scheduler {
    pub fn context(&self) -> TaskContext {
        self.frames.last().map_or(TaskContext::default(), |frame| frame.context)
    }

    /// Whether what the running code starts now goes on while the game is paused.
    pub fn is_unpausable(&self, world: &World) -> bool {
        let TaskContext { entity, input, .. } = self.context();
        (input && (world.time.paused || world.time.speed == 0.0))
            || entity.is_some_and(|id| world.entities.is_on_hud(id))
    }

    /// A test's own waits go on in a paused game. What it starts is held like anything else.
    pub fn waits_through_pause(&self, world: &World) -> bool {
        self.context().test || self.is_unpausable(world)
    }

    #[inline(always)]
    pub fn idle_thread(&mut self, lua: &Lua) -> Thread {
        self.idle_threads.pop().unwrap_or_else(|| lua.new_thread())
    }

    #[inline(always)]
    pub fn recycle(&mut self, thread: Thread) {
        if thread.is_empty() && self.idle_threads.len() < MOST_IDLE_THREADS {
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
        if host.scheduler().frames.len() <= DEEPEST_CALL {
            return lua.resume(host, thread, count);
        }
        lua.truncate(lua.top() - count);
        let problem =
            Problem::new(format!("tasks and handlers start one another more than {DEEPEST_CALL} deep"));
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
    let lap = if host.scheduler().frames.is_empty() { host.start_lap() } else { None };
    host.scheduler().frames.push(frame);
    let outcome = work(host);
    let frame = host.scheduler().frames.pop().expect("frames nest");
    if lua.halted().is_some() {
        host.after_halt(lua);
    }
    if let Some(leftovers) = frame.leftovers {
        actions::end(host, lua, leftovers, Reason::Cancelled);
    }
    if let Some(began) = lap {
        host.end_lap(lua, frame.context.entity, began);
    }
    (outcome, frame.context)
}

/// Calls the function that lies under `count` arguments, which may not wait, and leaves its results in their place.
/// Returns how many they are. An error is left on the stack with its line.
#[inline(always)]
pub fn call_in<H: Runtime>(host: &mut H, lua: &Lua, frame: CallFrame, count: i32) -> Result<i32, Stop> {
    let thread = host.scheduler().idle_thread(lua);
    if let (Resumed::Returned(results), _) = run_in(host, lua, frame, &thread, count + 1) {
        host.scheduler().recycle(thread);
        return Ok(results);
    }
    host.scheduler().failed_in = thread.site();
    if let Some(text) = lua.last().text() {
        lua.push_text(errors::as_text(&host.problem(&text, thread.site())));
    }
    Err(Stop::Raise)
}

/// The same, for the code that is running. `what` names the function to a script that tries to wait in it.
pub fn call<H: Runtime>(host: &mut H, lua: &Lua, what: &'static str, count: i32) -> Result<i32, Stop> {
    let owner = host.scheduler().owner();
    let context = host.scheduler().context();
    call_in(host, lua, CallFrame::new(owner, context, Some(what)), count)
}

/// Stops at the error that `call_in` left.
pub fn fail_call<H: Runtime>(host: &mut H, lua: &Lua) {
    let site = host.scheduler().failed_in.take();
    host.fail(lua, site);
}

/// Runs `work` as one more of the script's own coroutines.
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
