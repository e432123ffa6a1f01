//! Running Lua code on behalf of an action.

use std::num::NonZeroU32;

use crate::action::{ActionId, Reason};
use crate::content::Problem;
use crate::lua::{Halt, Lua, PATIENCE, Resumed, Thread};
use crate::script::values::errors::{self, Stop};
use crate::script::{Exit, Host};
use crate::world::EntityId;

/// Lua allows 200 nested C calls, and each level here takes one or two.
const DEEPEST_CALL: usize = 150;
const MOST_IDLE_THREADS: usize = 4096;

/// What a task passes on to the tasks that it starts.
#[derive(Clone, Copy, Default)]
pub struct TaskContext {
    /// The entity whose behavior or handler it is, and whose random stream it draws from.
    pub entity: Option<EntityId>,
    /// The number, among the scene's, of the outermost cutscene that it is in.
    pub cutscene: Option<NonZeroU32>,
    /// It answers the player's input or runs a pause, so what it starts while the game is paused is not held.
    pub input: bool,
    /// It is a test's own task. This alone is not passed on.
    pub test: bool,
    /// It has had a part in saving the moment that was loaded.
    pub has_saved: bool,
    /// The number of the line or choice that it draws.
    pub drawing: Option<NonZeroU32>,
    /// The tick in which it last asked a condition, plus one.
    pub asked: u64,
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
    pub remains: Option<ActionId>,
}

impl CallFrame {
    pub fn new(
        action: Option<ActionId>,
        context: TaskContext,
        cannot_wait: Option<&'static str>,
    ) -> CallFrame {
        CallFrame { action, context, cannot_wait, coroutines: 0, remains: None }
    }
}

impl Host {
    pub(in crate::script) fn task_context(&self) -> TaskContext {
        self.scheduler.frames.last().map_or(TaskContext::default(), |frame| frame.context)
    }

    /// Whether what the running code starts now goes on while the game is paused.
    pub(in crate::script) fn is_unpausable(&self) -> bool {
        let TaskContext { entity, input, .. } = self.task_context();
        (input && (self.world.paused || self.world.pacing.speed == 0.0))
            || entity.is_some_and(|id| self.is_on_hud(id))
    }

    /// A test's own waits go on in a paused game. What it starts is held like anything else.
    pub(in crate::script) fn waits_through_pause(&self) -> bool {
        self.task_context().test || self.is_unpausable()
    }

    pub(in crate::script) fn is_on_hud(&self, id: EntityId) -> bool {
        self.world.entities.is_alive(id) && self.world.entities.is_hud(id)
    }

    #[inline(always)]
    pub(in crate::script) fn idle_thread(&mut self, lua: &Lua) -> Thread {
        self.scheduler.idle_threads.pop().unwrap_or_else(|| lua.new_thread())
    }

    #[inline(always)]
    pub(in crate::script) fn recycle(&mut self, thread: Thread) {
        if thread.is_empty() && self.scheduler.idle_threads.len() < MOST_IDLE_THREADS {
            self.scheduler.idle_threads.push(thread);
        }
    }

    /// Runs a coroutine in a frame, with `count` values from the stack. Returns how it stopped, and the frame's context.
    #[inline(always)]
    pub(in crate::script) fn run_in(
        &mut self,
        lua: &Lua,
        frame: CallFrame,
        thread: &Thread,
        count: i32,
    ) -> (Resumed, TaskContext) {
        self.in_frame(lua, frame, |host| {
            if host.scheduler.frames.len() <= DEEPEST_CALL {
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
    pub(in crate::script) fn in_frame<T>(
        &mut self,
        lua: &Lua,
        frame: CallFrame,
        work: impl FnOnce(&mut Host) -> T,
    ) -> (T, TaskContext) {
        let lap = if self.scheduler.frames.is_empty() { self.services.start_lap() } else { None };
        self.scheduler.frames.push(frame);
        let outcome = work(self);
        let frame = self.scheduler.frames.pop().expect("frames nest");
        if let Some(halt) = lua.halted() {
            self.after_halt(lua, halt);
        }
        if let Some(remains) = frame.remains {
            self.end(lua, remains, Reason::Cancelled);
        }
        if let Some(began) = lap {
            self.clock_behavior(lua, frame.context.entity, began);
        }
        (outcome, frame.context)
    }

    /// Whether the next of a run of calls can have the frame of the last, since its end would have nothing to do.
    #[inline(always)]
    pub(in crate::script) fn can_reuse_frame(&self, lua: &Lua) -> bool {
        self.scheduler.frames.last().is_some_and(|frame| {
            let is_tidy = frame.remains.is_none() && self.exit.is_none() && lua.halted().is_none();
            frame.action.is_none() || (is_tidy && !self.services.is_profiling())
        })
    }

    #[inline(always)]
    pub(in crate::script) fn reuse_frame(&mut self, frame: CallFrame) {
        if let Some(last) = self.scheduler.frames.last_mut() {
            *last = frame;
        }
    }

    #[cold]
    fn after_halt(&mut self, lua: &Lua, halt: Halt) {
        if halt == Halt::Overtime && !matches!(self.exit, Some(Exit::Fault(_))) {
            let site = lua.end_halt().or_else(|| lua.site());
            let problem = Problem::new(format!(
                "this script ran for {PATIENCE} seconds without waiting, and was stopped"
            ));
            let problem =
                problem.advise("is this an endless loop? One that should go on needs a wait() inside it.");
            self.stop(lua, Exit::Fault(errors::placed(problem, site, &self.assets.files)));
        }
        if !self.scheduler.frames.is_empty() {
            self.leave_in_test(lua);
        }
    }

    /// Calls the function that lies under `count` arguments, which may not wait, and leaves its results in their place.
    /// Returns how many they are. An error is left on the stack with its line.
    #[inline(always)]
    pub(in crate::script) fn call_in(
        &mut self,
        lua: &Lua,
        frame: CallFrame,
        count: i32,
    ) -> Result<i32, Stop> {
        let thread = self.idle_thread(lua);
        if let (Resumed::Returned(results), _) = self.run_in(lua, frame, &thread, count + 1) {
            self.recycle(thread);
            return Ok(results);
        }
        self.scheduler.failed_in = thread.site();
        if let Some(text) = lua.last().text() {
            lua.push_text(errors::as_text(&self.problem(&text, thread.site())));
        }
        Err(Stop::Raise)
    }

    /// The same, for the code that is running. `what` names the function to a script that tries to wait in it.
    pub(in crate::script) fn call(&mut self, lua: &Lua, what: &'static str, count: i32) -> Result<i32, Stop> {
        let owner = self.owner();
        self.call_in(lua, CallFrame::new(owner, self.task_context(), Some(what)), count)
    }

    /// Stops at the error that `call_in` left.
    pub(in crate::script) fn fail_call(&mut self, lua: &Lua) {
        let site = self.scheduler.failed_in.take();
        self.fail(lua, site);
    }

    /// Runs `work` as one more of the script's own coroutines.
    pub(in crate::script) fn in_own_coroutine<T>(&mut self, work: impl FnOnce(&mut Host) -> T) -> T {
        if let Some(frame) = self.scheduler.frames.last_mut() {
            frame.coroutines += 1;
        }
        let outcome = work(self);
        if let Some(frame) = self.scheduler.frames.last_mut() {
            frame.coroutines -= 1;
        }
        outcome
    }
}
