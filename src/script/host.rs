//! All that natives work on, and running Lua code on behalf of an action.

use std::collections::BTreeSet;

use super::actions::Entry;
use super::actors::Actor;
use super::raw::{Halt, Lua, PATIENCE, Ref, Resumed, Site, Stop, Thread};
use super::schedule::Job;
use super::{behaviors, cutscenes, errors, events, modules, profile, tweens};
use crate::action::{ActionId, Actions, Agenda, Alarms, Reason};
use crate::content::{Assets, Problem, Settings, State};
use crate::pages::Pages;
use crate::world::{EntityId, World};

/// Lua allows 200 nested C calls, and each level here takes one or two.
const DEEPEST_CALL: usize = 150;
const MOST_IDLE_THREADS: usize = 4096;
const MOST_OUTPUT: usize = 32 << 20;

/// What a task passes on to the tasks that it starts.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// The entity whose behavior or handler it is, and whose random stream it draws from.
    pub entity: Option<EntityId>,
    pub cutscene: bool,
    /// It answers the player's input, so what it starts while the game is paused is not held.
    pub input: bool,
    /// It is a test's own task. This alone is not passed on.
    pub test: bool,
    /// The tick in which it last asked a condition, plus one.
    pub asked: u64,
    /// A tick, and how much waking it has done in that tick. Past a limit it is held until the next.
    pub spin: (u64, u32),
}

/// Lua code that is running.
pub struct Frame {
    /// It owns what the code starts.
    pub action: Option<ActionId>,
    pub traits: Traits,
    /// What the code is, if it may not wait.
    pub cannot_wait: Option<&'static str>,
    /// How many of the script's own coroutines are running inside it.
    pub coroutines: u32,
    /// Owns what it starts after its own action has been cancelled.
    pub remains: Option<ActionId>,
}

impl Frame {
    pub fn new(action: Option<ActionId>, traits: Traits, cannot_wait: Option<&'static str>) -> Frame {
        Frame { action, traits, cannot_wait, coroutines: 0, remains: None }
    }
}

/// Why no more of this scene is run.
#[derive(Clone, Debug)]
pub enum Exit {
    Fault(Problem),
    /// With the line that said so.
    Go {
        scene: String,
        state: State,
        site: Option<Site>,
    },
    Quit,
}

/// Something for the author to read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Output {
    /// A line from `print`.
    Print(String),
    /// Something that is likely a slip, though the game goes on.
    Warning(Problem),
}

pub struct Host {
    pub world: World,
    pub assets: Assets,
    pub settings: Settings,
    pub scene: String,
    /// `game.state`.
    pub state: Ref,
    pub exit: Option<Exit>,
    pub output: Vec<Output>,
    pub(super) printed: usize,
    pub(super) warned: BTreeSet<String>,
    /// The names of own fields that have been compared with the built-in ones.
    pub(super) checked_names: BTreeSet<String>,

    pub(super) actions: Actions<Entry>,
    pub(super) agenda: Agenda<Job>,
    /// By the time that stops while paused, and by the time that does not.
    pub(super) alarms: [Alarms; 2],
    /// Seconds from the moment that code is running at to the tick's end.
    pub(super) left: f64,
    pub(super) frames: Vec<Frame>,
    /// Coroutines for the next tasks and calls. Scripts have never seen them.
    pub(super) idle_threads: Vec<Thread>,
    /// Moves that have started since code last gave way.
    pub(super) fresh_moves: Vec<(EntityId, ActionId, f64)>,
    /// Whether the player's input is being handed out.
    pub(super) answering: bool,
    /// Whether a condition that has come true is being ended.
    pub(super) asking: bool,
    /// Where the last call that failed was.
    pub(super) failed_in: Option<Site>,

    /// By entity slot.
    pub(super) actors: Pages<Option<Actor>>,
    pub(super) removed: Vec<EntityId>,
    pub(super) behaviors: behaviors::Behaviors,
    pub(super) cutscenes: cutscenes::Cutscenes,
    pub(super) listeners: events::Listeners,
    pub(super) tweens: tweens::Tweens,
    pub(super) modules: modules::Modules,
    /// Retake's own Lua functions and tables, by name.
    pub(super) bundled: Ref,
    pub(super) tests: super::testing::Tests,
    pub(super) extensions: super::Extensions,
    pub profile: Option<profile::Stopwatch>,
}

impl Host {
    pub(super) fn traits(&self) -> Traits {
        self.frames.last().map_or(Traits::default(), |frame| frame.traits)
    }

    /// Whether what the running code starts now goes on while the game is paused.
    pub(super) fn is_unpausable(&self) -> bool {
        let Traits { entity, input, .. } = self.traits();
        (input && self.world.paused) || entity.is_some_and(|id| self.is_on_hud(id))
    }

    /// A test's own waits go on in a paused game. What it starts is held like anything else.
    pub(super) fn waits_through_pause(&self) -> bool {
        self.traits().test || self.is_unpausable()
    }

    pub(super) fn is_on_hud(&self, id: EntityId) -> bool {
        self.world.entities.is_alive(id) && self.world.entities.is_hud(id)
    }

    pub fn print(&mut self, line: String) {
        let before = self.printed;
        self.printed += line.len() + size_of::<Output>();
        if self.printed <= MOST_OUTPUT {
            self.output.push(Output::Print(line));
        } else if before <= MOST_OUTPUT {
            self.output.push(Output::Warning(Problem::new(
                "the rest of what this tick prints is left out, as it is past 32 MB",
            )));
        }
    }

    /// Warns once for each `topic`, at the running line.
    pub(super) fn warn(&mut self, lua: &Lua, topic: String, problem: impl FnOnce() -> Problem) {
        if self.warned.len() < 1000 && self.warned.insert(topic) {
            self.output.push(Output::Warning(errors::placed(problem(), lua.site(), &self.assets.files)));
        }
    }

    /// Ends the scene. The first reason stands, but a fault outranks leaving.
    pub(super) fn stop(&mut self, lua: &Lua, exit: Exit) {
        if self.exit.is_none()
            || matches!((&self.exit, &exit), (Some(Exit::Go { .. } | Exit::Quit), Exit::Fault(_)))
        {
            self.exit = Some(exit);
        }
        lua.halt();
    }

    /// Stops at the error on top of the stack.
    pub(super) fn fail(&mut self, lua: &Lua, site: Option<Site>) {
        if lua.halted().is_none() && !lua.last().is_unwinding() {
            let problem = errors::problem(
                &errors::text_of(lua.last()),
                site.or_else(|| lua.site()),
                &self.assets.files,
            );
            self.stop(lua, Exit::Fault(problem));
        }
    }

    /// Stops at an error from outside any native.
    pub(super) fn fail_with(&mut self, lua: &Lua, stop: Stop) {
        lua.scope(|| {
            errors::push(lua, "it", stop);
            self.fail(lua, None);
        });
    }

    #[inline(always)]
    pub(super) fn idle_thread(&mut self, lua: &Lua) -> Thread {
        self.idle_threads.pop().unwrap_or_else(|| lua.new_thread())
    }

    #[inline(always)]
    pub(super) fn recycle(&mut self, thread: Thread) {
        if thread.is_empty() && self.idle_threads.len() < MOST_IDLE_THREADS {
            self.idle_threads.push(thread);
        }
    }

    /// Runs a coroutine in a frame, with `count` values from the stack. Returns how it stopped, and the frame's traits.
    #[inline(always)]
    pub(super) fn run_in(
        &mut self,
        lua: &Lua,
        frame: Frame,
        thread: &Thread,
        count: i32,
    ) -> (Resumed, Traits) {
        self.in_frame(lua, frame, |host| {
            if host.frames.len() <= DEEPEST_CALL {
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
    pub(super) fn in_frame<T>(
        &mut self,
        lua: &Lua,
        frame: Frame,
        work: impl FnOnce(&mut Host) -> T,
    ) -> (T, Traits) {
        let lap = self.profile.as_ref().filter(|_| self.frames.is_empty()).map(|_| std::time::Instant::now());
        self.frames.push(frame);
        let outcome = work(self);
        let frame = self.frames.pop().expect("frames nest");
        if let Some(halt) = lua.halted() {
            self.after_halt(lua, halt);
        }
        if let Some(remains) = frame.remains {
            self.end(lua, remains, Reason::Cancelled);
        }
        if let Some(began) = lap {
            self.clock_behavior(lua, frame.traits.entity, began);
        }
        (outcome, frame.traits)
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
        if !self.frames.is_empty() {
            self.leave_in_test(lua);
        }
    }

    /// Calls the function that lies under `count` arguments, which may not wait, and leaves its results in their place.
    /// Returns how many they are. An error is left on the stack with its line.
    #[inline(always)]
    pub(super) fn call_in(&mut self, lua: &Lua, frame: Frame, count: i32) -> Result<i32, Stop> {
        let thread = self.idle_thread(lua);
        if let (Resumed::Returned(results), _) = self.run_in(lua, frame, &thread, count + 1) {
            self.recycle(thread);
            return Ok(results);
        }
        self.failed_in = thread.site();
        if let Some(text) = lua.last().text() {
            lua.push_text(errors::as_text(&errors::problem(&text, thread.site(), &self.assets.files)));
        }
        Err(Stop::Raise)
    }

    /// The same, for the code that is running. `what` names the function to a script that tries to wait in it.
    pub(super) fn call(&mut self, lua: &Lua, what: &'static str, count: i32) -> Result<i32, Stop> {
        let owner = self.owner();
        self.call_in(lua, Frame::new(owner, self.traits(), Some(what)), count)
    }

    /// Stops at the error that `call_in` left.
    pub(super) fn fail_call(&mut self, lua: &Lua) {
        let site = self.failed_in.take();
        self.fail(lua, site);
    }

    /// Pushes one of Retake's own Lua values.
    pub(super) fn push_bundled<'a>(&self, lua: &'a Lua, name: &str) -> super::raw::Value<'a> {
        let all = lua.push_ref(&self.bundled);
        all.replace_with(all.table().expect("it is made a table").get(name));
        lua.truncate(all.index());
        all
    }
}
