//! Saved games: what a slot holds, its file, and what a scene remembers so that any moment of it can be saved.
//!
//! A game reads all its slots as it starts, and from then on they are part of its world, and so of its take.
//! The folder is only written to, and only in ticks that are played for the first time.

mod clerk;
mod file;
mod json;
mod moment;
mod past;
mod saving;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use clerk::{Clerk, Refusal};
pub use moment::{Moment, Opening, Order};
pub use saving::Saving;

use crate::content::State;

const MOST_SLOTS: usize = 1000;

/// The part of a saved game that scripts and people can read.
#[derive(Debug, Serialize, Deserialize)]
pub struct Progress {
    pub scene: String,
    pub state: State,
}

/// Takes store these.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Save {
    pub progress: Rc<Progress>,
    pub moment: Option<Rc<Moment>>,
}

/// What a slot holds, or why its file cannot be used.
pub type Slot = Result<Rc<Save>, Rc<str>>;

/// By name.
pub type Slots = Rc<BTreeMap<String, Slot>>;

/// What makes `before` into `after`. None is a slot that is gone.
fn differences<T: Clone>(
    before: &BTreeMap<String, T>,
    after: &BTreeMap<String, T>,
    is_same: impl Fn(&T, &T) -> bool,
) -> Vec<(String, Option<T>)> {
    let gone = before.keys().filter(|name| !after.contains_key(*name)).map(|name| (name.clone(), None));
    let new = after.iter().filter(|(name, now)| !before.get(*name).is_some_and(|old| is_same(old, now)));
    gone.chain(new.map(|(name, now)| (name.clone(), Some(now.clone())))).collect()
}

/// The slots that have been written or erased.
pub fn changes(before: &Slots, after: &Slots) -> Vec<(String, Option<Slot>)> {
    differences(before, after, |old, new| match (old, new) {
        (Ok(old), Ok(new)) => Rc::ptr_eq(old, new),
        _ => old.as_ref().err() == new.as_ref().err(),
    })
}
