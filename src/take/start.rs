//! Everything that a scene starts from, except the game's files.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Loaded, Slots};
use crate::content::{Blob, Settings, State};
use crate::world::{Held, Persistent, Setting};

/// What seeds the random streams of entities whose behavior is written inline, and so has no file of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Seeding {
    /// The behavior's file, and how many different behaviors that file had created before.
    #[default]
    ByOrder,
    /// The text of the behavior's functions. Takes of format version 1 were played this way.
    ByText,
}

/// Takes store this struct. The fields that serde skips have their own records.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    pub scene: String,
    pub seed: i64,
    pub rate: f64,
    pub state: State,
    pub held: Held,
    #[serde(skip)]
    pub seeding: Seeding,
    #[serde(skip)]
    pub persistent: Persistent,
    #[serde(skip)]
    pub fullscreen: bool,
    #[serde(skip)]
    pub slots: Slots,
    #[serde(skip)]
    pub load: Option<Load>,
}

/// What a scene gets from a saved game, besides the scene's name and state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Load {
    /// The event that the scene is sent in its first tick.
    pub event: Option<Rc<Loaded>>,
    /// The scenes that count as the title screen: the game's first scene, and the scene that called
    /// `game.load`.
    pub titles: Vec<String>,
    pub plan: Plan,
    /// An encoded `Moment`.
    #[serde(skip)]
    pub moment: Option<Blob>,
}

/// How a scene uses its saved moment.
/// With `own_files`, the moment's own files replace the game's current files.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Plan {
    /// Trial replays of the moment have yet to choose one of the other plans.
    Undecided { may_use_own_files: bool },
    /// The scene begins as the moment's scene did, and is replayed up to `tick`.
    /// Later scenes run at `game_rate` again.
    Resume { tick: u64, own_files: bool, game_rate: f64 },
    /// The scene starts from its beginning.
    Plain { own_files: bool },
}

impl Plan {
    pub fn has_own_files(self) -> bool {
        matches!(self, Plan::Resume { own_files: true, .. } | Plan::Plain { own_files: true })
    }
}

impl Start {
    /// A start that is the same every time, as tests and checks need.
    pub fn of(settings: &Settings) -> Start {
        Start {
            scene: settings.scene.clone(),
            seed: settings.seed.unwrap_or(0),
            rate: settings.rate,
            state: State::default(),
            held: Held::default(),
            seeding: Seeding::default(),
            persistent: Persistent::default(),
            fullscreen: settings.fullscreen,
            slots: Slots::default(),
            load: None,
        }
    }

    pub fn plan(&self) -> Plan {
        self.load.as_ref().map_or(Plan::Plain { own_files: false }, |load| load.plan)
    }

    /// The world's tick at which the scene begins to be played.
    pub fn first_tick(&self) -> u64 {
        if let Plan::Resume { tick, .. } = self.plan() { tick } else { 0 }
    }

    /// The rate of the scenes after this one.
    pub fn game_rate(&self) -> f64 {
        if let Plan::Resume { game_rate, .. } = self.plan() { game_rate } else { self.rate }
    }

    /// An author who edits a scene wants to see the edit, even if a saved moment then replays differently.
    pub(super) fn use_current_files(&mut self) {
        if let Some(Load { plan: Plan::Resume { own_files, .. }, .. }) = &mut self.load {
            *own_files = false;
        }
    }

    pub fn apply_setting(&mut self, setting: Setting) {
        match setting {
            Setting::Language(language) => self.persistent.language = language,
            Setting::MusicVolume(volume) => self.persistent.music_volume = volume,
            Setting::SoundVolume(volume) => self.persistent.sound_volume = volume,
            Setting::Fullscreen(is_on) => self.fullscreen = is_on,
            Setting::Bindings(bindings) => self.persistent.bindings = bindings,
        }
    }
}
