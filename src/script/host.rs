//! The `Host`, which holds all data that natives work on, and the ways in which its scene ends.

use super::objects::tracing::{self, Event, SharedTracer};
use super::objects::{ScriptObjects, backtraces, events, garbage, missing_glyphs, tweens};
use super::scheduler::{self, Scheduler};
use super::services::Services;
use super::values::data;
use super::values::errors::{self, NativeError};
use crate::content::{Assets, Files, Problem, Settings, State};
use crate::lua::{Context, HookEvent, Lua, Ref, Site, Value};
use crate::saves::Saving;
use crate::take::Load;
use crate::world::World;

/// Why the scene has stopped running.
#[derive(Clone, Debug)]
pub enum Exit {
    Fault(Problem),
    /// A change of scene. `site` is the line that asked for the change.
    Go {
        scene: String,
        state: State,
        /// Set if the change loads a saved game.
        load: Option<Box<Load>>,
        site: Option<Site>,
    },
    Quit,
}

pub struct Host {
    pub world: World,
    pub assets: Assets,
    pub settings: Settings,
    pub scene: String,
    /// `game.state`.
    pub state: Ref,
    pub saving: Saving,
    pub exit: Option<Exit>,
    pub scheduler: Scheduler,
    pub objects: ScriptObjects,
    pub services: Services,
    pub tracer: Option<SharedTracer>,
    /// Retake's own Lua functions and tables, by name.
    pub(super) bundled: Ref,
}

impl Context for Host {
    type Error = NativeError;

    fn raise(lua: &Lua, native: &str, error: NativeError) {
        errors::push(lua, native, error);
    }

    fn limit_error(why: &str) -> NativeError {
        Problem::new(why).into()
    }

    fn on_hook(&mut self, lua: &Lua, event: HookEvent) {
        tracing::emit(self, lua, if event == HookEvent::Line { Event::Line } else { Event::Return });
    }

    /// The services and the tracer are not part of the game's state, so a copy has neither.
    fn copy(&self) -> Host {
        Host {
            world: self.world.clone(),
            assets: self.assets.clone(),
            settings: self.settings.clone(),
            scene: self.scene.clone(),
            state: self.state.clone(),
            saving: self.saving.clone(),
            exit: self.exit.clone(),
            scheduler: self.scheduler.clone(),
            objects: self.objects.clone(),
            services: Services::default(),
            tracer: None,
            bundled: self.bundled.clone(),
        }
    }
}

impl Host {
    /// Notes something for a report, unless it lies in the past of a saved moment that is being loaded.
    pub fn observe(&mut self, observation: impl FnOnce(&Host) -> Option<super::Observation>) {
        if self.services.observations.is_some() && self.saving.replay.is_none() {
            let observation = observation(self);
            self.services.observations.get_or_insert_default().extend(observation);
        }
    }

    /// Creates an empty scene. `bind` installs the script API.
    pub fn new(
        lua: &Lua,
        world: World,
        (files, settings): (Files, Settings),
        (scene, state, saving): (&str, &State, Saving),
        services: Services,
        bind: impl FnOnce(&mut Host, &Lua),
    ) -> Host {
        let mut host = lua.scope(|| Host {
            world,
            assets: Assets::new(files),
            settings,
            scene: scene.to_owned(),
            state: lua.push_nil().to_ref(),
            saving,
            exit: None,
            scheduler: Scheduler::default(),
            objects: ScriptObjects::default(),
            services,
            tracer: None,
            bundled: lua.push_table().0.to_ref(),
        });
        lua.scope(|| bind(&mut host, lua));
        host.objects.garbage.set_baseline(lua);
        // The state may hold points, so it is pushed only after `bind` has defined their metatable.
        host.state = lua.scope(|| data::push_state(lua, state).to_ref());
        host
    }

    /// Must be called before the scripts of a tick, or of time 0.
    pub fn begin(&mut self, lua: &Lua, is_tick: bool) {
        self.services.begin_tick();
        self.objects.backlog.prune(&self.scheduler);
        garbage::begin_tick(self, lua);
        lua.set_time(self.world.time.tick + u64::from(is_tick));
        lua.start_timeout(self.services.clock);
        tracing::begin_tick(self, lua);
    }

    pub fn finish(&mut self, lua: &Lua) {
        missing_glyphs::check_labels(self);
        // The time may have run out just as the last script returned.
        if self.exit.is_none() && lua.halted().is_some() {
            lua.end_halt();
        }
        tracing::end_tick(self, lua);
    }

    /// Advances all moves, cues and tweens by one tick, and schedules the jobs that become due.
    pub fn advance(&mut self, lua: &Lua) {
        let mut endings = Vec::new();
        lua.without_timeout(|| self.world.advance(&mut endings));
        for ending in endings {
            self.scheduler.schedule_end(ending);
        }
        events::schedule_frame_events(self);
        tracing::emit(self, lua, Event::Moved);
        tweens::advance_tweens(self, lua);
        self.scheduler.begin_tick(&self.world);
        scheduler::prefetch_due_tasks(self);
    }

    /// Estimates the bytes that a copy takes, without the data that it would share with an earlier copy.
    pub fn copy_size(&self) -> usize {
        self.world.copy_size() + self.scheduler.copy_size() + self.objects.copy_size()
    }

    /// Ends the scene. The first exit wins, except that a fault overrides leaving or quitting.
    pub fn stop(&mut self, lua: &Lua, exit: Exit) {
        if self.exit.is_none()
            || matches!((&self.exit, &exit), (Some(Exit::Go { .. } | Exit::Quit), Exit::Fault(_)))
        {
            self.exit = Some(exit);
        }
        lua.halt();
    }

    /// Parses an error message into a `Problem`. `site` is used if the message has no position.
    pub fn problem(&self, text: &str, site: Option<Site>) -> Problem {
        let problem = errors::problem(text, site, &self.assets.files);
        let help = problem.help.clone().or_else(|| self.services.guess_name(&problem.message));
        problem.help(help)
    }

    /// Stops the scene with the error on top of the stack.
    pub fn fail(&mut self, lua: &Lua, site: Option<Site>) {
        if lua.halted().is_none() && !lua.last().is_unwinding() {
            let text = errors::text_of(lua.last());
            let problem = self.problem(&text, site.or_else(|| lua.site()));
            self.stop(lua, Exit::Fault(backtraces::with_backtrace(self, &text, problem)));
        }
    }

    /// Stops the scene with an error from outside any native.
    pub fn fail_with(&mut self, lua: &Lua, error: NativeError) {
        lua.scope(|| {
            errors::push(lua, "it", error);
            self.fail(lua, None);
        });
    }

    /// Pushes one of Retake's own Lua values.
    pub fn push_bundled<'a>(&self, lua: &'a Lua, name: &str) -> Value<'a> {
        let all = lua.push_ref(&self.bundled);
        all.replace_with(all.table().expect("`bundled` is a table").get(name));
        lua.truncate(all.index());
        all
    }
}
