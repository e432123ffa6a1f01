//! Keeps the presses and releases that happen while the game stands still, for the code that was held up.

use std::ops::BitOr;

use crate::content::{Key, KeySet};
use crate::world::Time;

/// The keys that went down, and those that came up.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Edges {
    pub pressed: KeySet,
    pub released: KeySet,
}

impl BitOr for Edges {
    type Output = Edges;

    fn bitor(self, other: Edges) -> Edges {
        Edges { pressed: self.pressed | other.pressed, released: self.released | other.released }
    }
}

impl Edges {
    pub const NONE: Edges = Edges { pressed: KeySet::EMPTY, released: KeySet::EMPTY };

    pub(super) fn add(&mut self, key: Key, is_down: bool) {
        if is_down { self.pressed.insert(key) } else { self.released.insert(key) }
    }
}

#[derive(Clone, Default)]
pub struct Missed {
    /// Only the keys whose state differs from before the pause.
    in_pause: Edges,
    in_freeze: Edges,
    /// What pausable code sees in this tick. A pause leaves it unchanged, for the updates that it has put off.
    for_game: Edges,
}

impl Missed {
    pub fn for_game(&self) -> Edges {
        self.for_game
    }

    /// Must be called before each tick's input is added.
    pub(super) fn begin_tick(&mut self, time: &Time) {
        if !time.began_paused {
            self.for_game = std::mem::take(&mut self.in_pause) | std::mem::take(&mut self.in_freeze);
        }
    }

    pub(super) fn add(&mut self, time: &Time, key: Key, is_down: bool) {
        if !time.began_paused {
            self.for_game.add(key, is_down);
        } else if !time.paused {
            self.in_freeze.add(key, is_down);
        } else {
            let opposite = if is_down { &mut self.in_pause.released } else { &mut self.in_pause.pressed };
            if !opposite.remove(key) {
                self.in_pause.add(key, is_down);
            }
        }
    }

    /// Hides a press that has begun or ended a pause.
    pub fn forget_press(&mut self, key: Key) {
        self.in_pause.pressed.remove(key);
        self.for_game.pressed.remove(key);
    }
}
