//! All that a scene starts from, but for the files.

use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Exit, Game, Seeding};
use crate::content::{Settings, State};
use crate::saves::{Clerk, Moment, Opening, Slots};
use crate::world::{Held, Lasting, Stream};

/// Takes store it. What is skipped here has records of its own there.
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
    pub lasting: Lasting,
    #[serde(skip)]
    pub fullscreen: bool,
    #[serde(skip)]
    pub slots: Slots,
    /// With one, the scene begins as that moment's did, and is played up to it before its own first tick.
    #[serde(skip)]
    pub moment: Option<Rc<Moment>>,
}

impl Start {
    /// The same every time, as tests and checks need it.
    pub fn of(settings: &Settings) -> Start {
        Start {
            scene: settings.scene.clone(),
            seed: settings.seed.unwrap_or(0),
            rate: settings.rate,
            state: State::default(),
            held: Held::default(),
            seeding: Seeding::default(),
            lasting: Lasting::default(),
            fullscreen: settings.fullscreen,
            slots: Slots::default(),
            moment: None,
        }
    }

    /// For a launch: with the saved games that there are now, and a new seed if the settings ask for one.
    pub fn of_launch(settings: &Settings, clerk: &Clerk) -> Start {
        let seed = settings.seed.unwrap_or_else(|| (RandomState::new().hash_one(()) >> 16) as i64);
        Start { seed, slots: clerk.read_all().unwrap_or_default(), ..Start::of(settings) }
    }

    pub(super) fn opening(&self) -> Rc<Opening> {
        let Start { seed, rate, held, fullscreen, .. } = *self;
        let own = || Opening {
            seed,
            rate,
            state: self.state.clone(),
            held,
            lasting: self.lasting.clone(),
            fullscreen,
        };
        self.moment.as_ref().map_or_else(|| Rc::new(own()), |moment| moment.opening.clone())
    }

    /// The world's tick at which the scene begins to be played.
    pub fn first_tick(&self) -> u64 {
        self.moment.as_ref().map_or(0, |moment| moment.tick)
    }
}

impl Game {
    /// How the scene that this one has left for starts.
    pub(crate) fn next_start(&self) -> Option<Start> {
        let Some(Exit::Go { scene, state, moment, .. }) = &self.host.exit else { return None };
        let seed = Stream::new(self.start.seed as u64 ^ 0x9e37_79b9).bits() as i64;
        Some(Start {
            scene: scene.clone(),
            seed: moment.as_ref().map_or(seed, |moment| moment.opening.seed),
            rate: self.start.rate,
            state: state.clone(),
            held: self.host.world.controls.held,
            seeding: self.start.seeding,
            lasting: self.host.world.lasting.clone(),
            fullscreen: self.is_fullscreen(),
            slots: self.host.saving.slots().clone(),
            moment: moment.clone(),
        })
    }
}
