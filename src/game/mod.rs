//! A running game: the order of a tick, scene changes, and applying an edit.

mod editing;
mod embed;
mod loading;
mod snapshot;
mod start;
mod summary;
mod testing;
#[cfg(test)]
mod tests;
mod tick;

use std::rc::Rc;

pub use embed::Entity;
pub use snapshot::{Snapshot, cannot_be_copied};
pub use summary::WorldDifference;
pub use testing::{list_tests, run_test};
pub use tick::Report;

use crate::content::{Files, Problem, Settings, Source};
use crate::lua::{Clock, Lua, Site};
use crate::motion::Path;
use crate::saves::{SaveStore, Saving};
use crate::script::objects::{inspect, modules};
pub use crate::script::{Exit, Inspection, Output, Profile};
use crate::script::{Extensions, Host, Services, api};
use crate::take::Start;
use crate::world::picture::Picture;
use crate::world::{EntityId, KeyMap, UserInput, World};
use loading::{SceneSource, Trial};

/// The limit on scenes in a row that leave before their first tick.
const MAX_INSTANT_SCENE_CHANGES: u32 = 100;

/// The configuration that stays the same from scene to scene.
#[derive(Clone)]
pub struct Setup {
    pub source: Rc<dyn Source>,
    pub extensions: Extensions,
    pub store: SaveStore,
    /// Real time, for stopping endless scripts and for profiling. The world never reads this clock.
    pub clock: Option<Clock>,
    /// Whether each tick is run, undone from a snapshot and run again, to check that both results match.
    pub sync_test: bool,
    /// Whether to record the data that only the playtest tools need.
    pub has_tools: bool,
    /// Whether to keep observations for a report.
    pub observes: bool,
    /// Called once a second while a saved moment loads, with the progress from 0 to 1.
    pub on_loading: fn(f64),
}

impl Setup {
    pub fn new(source: Rc<dyn Source>) -> Setup {
        Setup {
            source,
            extensions: Extensions::default(),
            store: SaveStore::default(),
            clock: None,
            sync_test: false,
            has_tools: false,
            observes: false,
            on_loading: drop,
        }
    }
}

/// A running game. It has no window and no clock of its own, and advances only when you call [`Game::tick`].
pub struct Game {
    pub(crate) host: Host,
    lua: Lua,
    pub(crate) setup: Setup,
    pub(crate) start: Start,
    /// The current files, including edits. A scene that runs on a saved moment's files uses different versions.
    files: Files,
    trial: Trial,
    /// How many scenes in a row left before their first tick to lead here.
    instant_changes: u32,
    /// The input that an embedding program has queued for the next tick.
    user_inputs: Vec<UserInput>,
}

impl Game {
    /// Creates a game whose scene script has not run yet.
    fn empty(setup: Setup, files: Files, mut start: Start, trial: Trial, services: Option<Services>) -> Game {
        let lua = Lua::new::<Host>();
        let source = SceneSource::of(&mut start, &files, trial);
        let first = &source.start;
        let settings = Settings::read(&source.files);
        let fault = settings.as_ref().err().cloned();
        let settings = settings.unwrap_or_default();
        let mut world = World::new(settings.size, first.rate, first.seed, first.held);
        world.persistent = first.persistent.clone();
        world.controls.key_map = Rc::new(KeyMap::new(&settings.input, &first.persistent.bindings));
        world.fullscreen = first.fullscreen;
        let mut services = services
            .unwrap_or_else(|| Services::new(setup.extensions.clone(), setup.store.clone(), api::names));
        services.notes_moves = setup.has_tools;
        if setup.observes {
            services.observations.get_or_insert_default();
        }
        services.clock = setup.clock;
        let mut saving =
            Saving::new(start.slots.clone(), first, source.files.clone(), source.has_foreign_code);
        saving.is_scene_gone = source.has_foreign_code && files.scene_file(&first.scene).is_err();
        saving.replay = source.replay.map(Box::new);
        let scene = (&first.scene[..], &first.state, saving);
        let mut host = Host::new(&lua, world, (source.files, settings), scene, services, api::install);
        host.objects.identities.set_seeding(first.seeding);
        if let Some(load) = start.load.as_ref().filter(|_| host.saving.replay.is_some()) {
            host.objects.leaving.expect_leftover_exit(
                &host.world,
                load.event.as_ref().map(|event| event.slot.clone()),
                load.titles.clone(),
            );
        }
        host.exit = fault.map(Exit::Fault);
        Game { host, lua, setup, start, files, trial, instant_changes: 0, user_inputs: Vec::new() }
    }

    /// Starts a scene and runs it to the end of time 0. A saved moment must then be loaded with `continue_loading`.
    pub(crate) fn begin(setup: Setup, files: Files, start: Start) -> Game {
        let mut game = Game::empty(setup, files, start, Trial::default(), None);
        game.start_scene();
        game
    }

    /// Replaces this scene with a new scene. Pending output and profile data carry over.
    pub(crate) fn begin_again(&mut self, files: Files, start: Start) {
        self.files = files;
        self.instant_changes = 0;
        self.begin_trial(start, Trial::default());
    }

    fn begin_trial(&mut self, start: Start, trial: Trial) {
        let services = Some(std::mem::take(&mut self.host.services));
        let tracer = self.host.tracer.take();
        *self = Game {
            instant_changes: self.instant_changes,
            ..Game::empty(self.setup.clone(), self.files.clone(), start, trial, services)
        };
        self.host.tracer = tracer;
        self.start_scene();
    }

    fn start_scene(&mut self) {
        let silenced = self.load_progress().map(|_| self.take_output());
        self.time_zero(modules::start_scene);
        if let Some(earlier) = silenced {
            self.host.services.set_output(earlier);
        }
    }

    /// Starts the next scene after this scene has left.
    pub(crate) fn change_scene(&mut self, files: Files, start: Start) {
        let instant_changes = if self.own_tick() == 0 { self.instant_changes + 1 } else { 0 };
        if let (MAX_INSTANT_SCENE_CHANGES.., Some(Exit::Go { site, .. })) = (instant_changes, &self.host.exit)
        {
            let problem = Problem::new(format!(
                "{MAX_INSTANT_SCENE_CHANGES} scenes in a row have left before their first tick"
            ));
            let problem = crate::script::problem_at(
                problem.advise("do two scenes go to each other without waiting?"),
                site.clone(),
                &files,
            );
            self.host.exit = Some(Exit::Fault(problem));
            return;
        }
        self.begin_again(files, start);
        self.instant_changes = instant_changes;
    }

    pub(crate) fn fault(&self) -> Option<&Problem> {
        if let Some(Exit::Fault(problem)) = &self.host.exit { Some(problem) } else { None }
    }

    /// Whether ticks should run silently and as fast as possible.
    pub(crate) fn is_fast_forwarding(&self) -> bool {
        self.host.objects.skips.is_skipping()
            || self.host.objects.leaving.is_repeating_a_fade(&self.host.world)
    }

    /// The rate as a whole number.
    pub(crate) fn ticks_per_second(&self) -> u64 {
        (self.rate() + 0.5) as u64
    }

    pub(crate) fn world(&self) -> &World {
        &self.host.world
    }

    /// The current files, which the next scene starts with.
    pub(crate) fn current_files(&self) -> &Files {
        &self.files
    }

    /// The files that this scene runs on.
    pub(crate) fn files(&self) -> &Files {
        &self.host.assets.files
    }

    pub(crate) fn source(&self) -> &dyn Source {
        &*self.setup.source
    }

    pub(crate) fn picture(&self) -> Picture {
        self.host.world.picture()
    }

    pub(crate) fn inspect(&self, id: EntityId) -> Inspection {
        inspect::inspect(&self.host, &self.lua, id)
    }

    /// Returns the values in `game.state` as text, each with its key path.
    pub(crate) fn inspect_state(&self, limit: usize) -> Vec<(String, String)> {
        inspect::state_values(&self.host, &self.lua, limit)
    }

    /// Counts the living entities by the line that spawned them, most first.
    pub(crate) fn count_by_spawn_line(&self) -> Vec<(Option<Site>, usize)> {
        inspect::count_by_spawn_line(&self.host, &self.lua)
    }

    /// The paths that the scene has loaded from files, by name.
    pub(crate) fn loaded_paths(&self) -> Vec<(String, Rc<Path>)> {
        self.host.assets.paths.iter().map(|(name, path)| (name.clone(), path.clone())).collect()
    }

    pub(crate) fn set_profiling(&mut self, on: bool) {
        self.host.services.set_profiling(on);
    }

    pub(crate) fn profile(&self) -> Option<Profile> {
        self.host.services.profile()
    }

    /// The bytes that scripts hold.
    pub(crate) fn lua_memory(&self) -> usize {
        self.lua.memory_used()
    }
}
