//! The only code that knows Lua: the sandbox, tasks, handlers, behaviors, cutscenes and the `require` graph.

mod actions;
mod actors;
mod api;
mod behaviors;
mod cutscenes;
mod data;
mod errors;
mod events;
mod extensions;
mod host;
mod inspect;
mod modules;
mod profile;
mod raw;
mod read;
mod sandbox;
mod schedule;
mod tasks;
mod testing;
mod tweens;
mod waiting;

pub use extensions::{Extensions, Move, Mover, Value};
pub use host::{Exit, Host, Output};
pub use inspect::Inspection;
pub use modules::{Reloaded, check_module};
pub use profile::{Profile, Stopwatch};
pub use raw::{Lua, Site, on_stuck};
pub use testing::TestCase;

use crate::content::{Assets, Files, Problem, Settings, State};
use crate::world::World;

/// Whether a script compiles.
pub fn check_syntax(file: &str, files: &Files) -> Result<(), Problem> {
    modules::compile(&Lua::new(), file, files).map(drop)
}

/// A problem at a line of one of the game's files.
pub fn problem_at(problem: Problem, site: Option<Site>, files: &Files) -> Problem {
    errors::placed(problem, site, files)
}

impl Host {
    /// An empty scene, with all that scripts get installed in `lua`.
    pub fn new(
        lua: &Lua,
        world: World,
        files: Files,
        settings: Settings,
        scene: &str,
        state: &State,
        extensions: Extensions,
    ) -> Host {
        let mut host = lua.scope(|| Host {
            world,
            assets: Assets::new(files),
            settings,
            scene: scene.to_owned(),
            state: lua.push_nil().keep(),
            exit: None,
            output: Vec::new(),
            printed: 0,
            warned: Default::default(),
            checked_names: Default::default(),
            actions: Default::default(),
            agenda: Default::default(),
            alarms: Default::default(),
            left: 0.0,
            frames: Vec::new(),
            idle_threads: Vec::new(),
            fresh_moves: Vec::new(),
            answering: false,
            asking: false,
            failed_in: None,
            actors: Default::default(),
            removed: Vec::new(),
            behaviors: Default::default(),
            cutscenes: Default::default(),
            listeners: Default::default(),
            tweens: Default::default(),
            modules: Default::default(),
            bundled: lua.push_table().0.keep(),
            tests: Default::default(),
            extensions,
            profile: None,
        });
        lua.scope(|| sandbox::install(&mut host, lua));
        lua.scope(|| api::install(&mut host, lua));
        // It may hold points, which need their metatable.
        host.state = lua.scope(|| data::push_state(lua, state).keep());
        host
    }

    /// Runs the scene's file up to its first wait.
    pub fn start_scene(&mut self, lua: &Lua) {
        lua.scope(|| {
            let compiled = self.assets.files.scene_file(&self.scene).and_then(|file| {
                self.modules.note_scene(&file);
                modules::compile(lua, &file, &self.assets.files)
            });
            match compiled {
                Ok(_) => self
                    .run_task(lua, None, Default::default(), tasks::Role::Plain, 0)
                    .unwrap_or_else(|stop| self.fail_with(lua, stop)),
                Err(problem) => self.stop(lua, Exit::Fault(problem)),
            }
        });
    }

    /// Starts the time that this tick's scripts may take.
    pub fn begin(&mut self, lua: &Lua) {
        self.printed = 0;
        self.pace_collector(lua);
        lua.watch(true);
    }

    pub fn finish(&mut self, lua: &Lua) {
        lua.watch(false);
        // The watchdog may have spoken while only Rust was running.
        if self.exit.is_none() && lua.halted().is_some() {
            lua.end_halt();
        }
    }
}
