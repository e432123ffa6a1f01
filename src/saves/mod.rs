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

/// Takes store these.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Save {
    pub scene: String,
    pub state: State,
    pub moment: Option<Rc<Moment>>,
}

/// What a slot holds, or why its file cannot be used.
pub type Slot = Result<Rc<Save>, Rc<str>>;

/// By name.
pub type Slots = Rc<BTreeMap<String, Slot>>;

/// What makes `before` into `after`. None is a slot that has been erased.
pub fn changes(before: &Slots, after: &Slots) -> Vec<(String, Option<Slot>)> {
    let is_same = |name: &String, slot: &Slot| match (before.get(name), slot) {
        (Some(Ok(old)), Ok(new)) => Rc::ptr_eq(old, new),
        (Some(Err(old)), Err(new)) => old == new,
        _ => false,
    };
    let erased = before.keys().filter(|name| !after.contains_key(*name)).map(|name| (name.clone(), None));
    let written = after.iter().filter(|(name, slot)| !is_same(name, slot));
    erased.chain(written.map(|(name, slot)| (name.clone(), Some(slot.clone())))).collect()
}
