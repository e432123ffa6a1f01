//! The contents of a saved game's slot. A scene starts with all slots, so they are part of its take.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::content::{Blob, State};

/// The part of a saved game that scripts and people can read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub scene: String,
    pub state: State,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Save {
    pub progress: Progress,
    /// An encoded `Moment`.
    pub moment: Option<Blob>,
    /// Whether `progress` has been edited by hand, so that replaying the moment no longer produces it.
    pub is_edited: bool,
}

/// What a slot holds, or why its file cannot be used.
pub type Slot = Result<Rc<Save>, Rc<str>>;

/// The slots, by name.
pub type Slots = Rc<BTreeMap<String, Slot>>;

/// The entries that turn `before` into `after`. `None` is a removed entry.
pub fn differences<T: Clone + PartialEq>(
    before: &BTreeMap<String, T>,
    after: &BTreeMap<String, T>,
) -> Vec<(String, Option<T>)> {
    let gone = before.keys().filter(|name| !after.contains_key(*name)).map(|name| (name.clone(), None));
    let new = after.iter().filter(|(name, now)| before.get(*name) != Some(now));
    gone.chain(new.map(|(name, now)| (name.clone(), Some(now.clone())))).collect()
}
