//! What scripts have made: entities' tables and fields, behaviors, cutscenes, dialogue, listeners, tweens, modules and tests.

mod actors;
mod behaviors;
mod console;
mod cutscenes;
mod deeds;
mod dialogue;
mod drawings;
mod events;
mod fields;
mod garbage;
mod inspect;
mod leaving;
mod letters;
mod modules;
mod reload;
mod saved_games;
mod seeding;
mod skipping;
mod testing;
mod tweens;
mod updates;
mod waiters;

use std::collections::BTreeSet;

pub use behaviors::{Behavior, state_names};
pub use cutscenes::{Cutscene, Playing, Showing};
pub use deeds::LastMove;
pub use events::Listener;
pub use fields::{DIRECTIONS, Field};
pub use inspect::Inspection;
pub use modules::{DIALOGUE, LIBRARIES, check_module, compile};
pub use reload::{Reach, Reloaded};
pub use seeding::Functions;
pub use testing::TestCase;
pub use tweens::{Channel, Claim, Form, Tween};
pub use waiters::Waiter;

use super::Host;
use super::values::errors;
use crate::content::Problem;
use crate::lua::Lua;
use crate::pages::Pages;
use crate::world::EntityId;

#[derive(Clone, Default)]
pub struct Made {
    /// By entity slot.
    actors: Pages<Option<actors::Actor>>,
    removed: Vec<EntityId>,
    updaters: updates::Updaters,
    identities: seeding::Identities,
    cutscenes: cutscenes::Cutscenes,
    skips: Vec<skipping::Skip>,
    dialogue: dialogue::Dialogue,
    drawings: drawings::Drawings,
    leaving: leaving::Leaving,
    letters: letters::Letters,
    listeners: events::Listeners,
    tweens: tweens::Tweens,
    modules: modules::Modules,
    tests: testing::Tests,
    garbage: garbage::Garbage,
    /// The error of the last code from the console that failed.
    failed_command: Option<Problem>,
    /// The topics that have had their warning.
    warned: BTreeSet<String>,
    /// The names of own fields that have been compared with the built-in ones.
    checked_names: BTreeSet<String>,
}

impl Made {
    pub fn copy_size(&self) -> usize {
        let boxed = self.actors.iter().flatten().map(actors::Actor::boxed_size).sum::<usize>();
        self.actors.size() + boxed + self.tweens.count() * 400
    }
}

impl Host {
    /// Warns once for each `topic`, at the running line.
    pub(super) fn warn(&mut self, lua: &Lua, topic: String, problem: impl FnOnce() -> Problem) {
        if self.made.warned.len() < 1000 && self.made.warned.insert(topic) {
            self.services.warn(errors::placed(problem(), lua.site(), &self.assets.files));
        }
    }
}
