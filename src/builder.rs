//! The options that a Rust program sets before it opens a game: the first scene, the seed, and additions to Lua.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::content::{Problem, Settings, Source};
use crate::game::{Game, Setup};
use crate::saves::SaveStore;
use crate::script::{Extensions, Move, Value};
use crate::system::{self, Folder, SaveFolder};
use crate::take::Start;

/// Opens a [`Game`] with options that override or extend the game's own settings.
#[must_use]
pub struct Builder {
    pub(crate) path: PathBuf,
    scene: Option<String>,
    seed: Option<i64>,
    pub(crate) saves: Option<PathBuf>,
    pub(crate) extensions: Extensions,
}

impl Builder {
    /// Starts in this scene.
    pub fn scene(self, name: &str) -> Builder {
        Builder { scene: Some(name.to_owned()), ..self }
    }

    /// Seeds the game's random numbers.
    pub fn seed(self, seed: i64) -> Builder {
        Builder { seed: Some(seed), ..self }
    }

    /// Stores saved games and the player's settings in this folder. Without a folder, [`Builder::open`] keeps them only
    /// in memory.
    pub fn saves(self, folder: impl AsRef<Path>) -> Builder {
        Builder { saves: Some(folder.as_ref().to_owned()), ..self }
    }

    /// Adds a global Lua function. An error message is appended to the function's name, so write it like "expects a
    /// number".
    pub fn function(
        mut self,
        name: &str,
        function: impl Fn(&[Value]) -> Result<Value, String> + 'static,
    ) -> Builder {
        self.extensions.functions.push((name.to_owned(), Rc::new(function)));
        self
    }

    /// Adds a move, which scripts start with `entity:name(…)`. `start` builds the move from the call's arguments.
    pub fn add_move<M: Move + 'static>(
        mut self,
        name: &str,
        start: impl Fn(&[Value]) -> Result<M, String> + 'static,
    ) -> Builder {
        self.extensions.add_move(name, start, None);
        self
    }

    /// Like [`Builder::add_move`], for a move that can be cloned. No snapshot of the game can be taken while a move
    /// from `add_move` runs.
    pub fn add_clonable_move<M: Move + Clone + 'static>(
        mut self,
        name: &str,
        start: impl Fn(&[Value]) -> Result<M, String> + 'static,
    ) -> Builder {
        self.extensions.add_move(name, start, Some(M::clone));
        self
    }

    /// Reads the game, and runs its first scene up to that scene's first wait.
    pub fn open(self) -> Result<Game, Problem> {
        let folder = Folder::open(&self.path)?;
        let files = folder.files();
        let settings = Settings::read(&files)?;
        let setup = self.setup(Rc::new(folder), self.saves.clone());
        let start = self.launch(&settings, &setup.store);
        let store = setup.store.clone();
        let open = || {
            let mut game = Game::begin(setup, files, start);
            game.follow_scenes().map(|()| game)
        };
        store.with_writes(true, Vec::new(), open).0
    }

    pub(crate) fn setup(&self, source: Rc<dyn Source>, saves: Option<PathBuf>) -> Setup {
        let store = saves.map(|folder| SaveStore::new(SaveFolder(folder))).unwrap_or_default();
        Setup {
            extensions: self.extensions.clone(),
            store,
            clock: Some(system::seconds),
            ..Setup::new(source)
        }
    }

    /// Returns the `Start` for a real launch. It has the saved games, the player's settings, and a random seed if the
    /// game's settings ask for that.
    pub(crate) fn launch(&self, settings: &Settings, store: &SaveStore) -> Start {
        let seed = settings.seed.unwrap_or_else(|| (RandomState::new().hash_one(()) >> 16) as i64);
        let mut start = Start { seed, slots: store.read_slots().unwrap_or_default(), ..Start::of(settings) };
        store.read_settings().into_iter().for_each(|setting| start.apply_setting(setting));
        self.apply_overrides(start)
    }

    /// Replaces the scene and the seed of `defaults`, if the builder has set them.
    pub(crate) fn apply_overrides(&self, defaults: Start) -> Start {
        Start {
            scene: self.scene.clone().unwrap_or(defaults.scene),
            seed: self.seed.unwrap_or(defaults.seed),
            ..defaults
        }
    }
}

impl Game {
    /// Opens the game in a folder, or in one `.lua` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Game, Problem> {
        Game::builder(path).open()
    }

    /// Like [`Game::open`], but returns a [`Builder`] so that you can set options first.
    pub fn builder(path: impl AsRef<Path>) -> Builder {
        Builder {
            path: path.as_ref().to_owned(),
            scene: None,
            seed: None,
            saves: None,
            extensions: Extensions::default(),
        }
    }
}
