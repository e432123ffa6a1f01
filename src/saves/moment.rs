//! A moment of a scene, as all that it takes to play the scene up to there again. Takes and saved games store these.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Progress;
use super::past::Past;
use crate::content::{Changes, Files, State};
use crate::world::{Footprint, Held, Input, Lasting};

/// What a scene began with.
#[derive(Debug, Serialize, Deserialize)]
pub struct Opening {
    pub seed: i64,
    pub rate: f64,
    pub state: State,
    pub held: Held,
    pub lasting: Lasting,
    pub fullscreen: bool,
}

/// Something that entered the world in a tick.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Order {
    Input(Input),
    Edit(Rc<Changes>),
    /// Code from the console.
    Command(Rc<str>),
    /// Where the entity of this name was held.
    Keep(Rc<(String, Footprint)>),
}

/// All that has entered a scene so far. Its calls for saved games are counted from 1.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Story {
    /// Each with its tick.
    pub orders: Past<(u64, Order)>,
    /// The calls that failed, and why.
    pub failures: Past<(u64, Rc<str>)>,
    /// What `game.saves` gave for a slot, from this call on.
    pub listed: Past<(u64, String, Option<Rc<Progress>>)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Moment {
    pub opening: Rc<Opening>,
    pub(super) story: Story,
    pub tick: u64,
    /// How many calls for saved games there had been.
    pub(super) calls: u64,
    /// The files that it depends on, each with its digest.
    pub(super) files: Vec<(String, u64)>,
    /// Those that were edited during the scene, as they were when it began.
    pub before: Changes,
}

pub(super) fn digest(files: &Files, name: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&postcard::to_stdvec(&files.get(name)).expect("a file is plain data"))
}

impl Moment {
    /// The first of its files that is not as it was saved with.
    pub fn changed_file(&self, files: &Files) -> Option<&str> {
        self.files.iter().find(|(name, was)| digest(files, name) != *was).map(|(name, _)| &name[..])
    }
}
