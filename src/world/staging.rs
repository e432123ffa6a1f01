//! What the cutscenes that are playing change for the player.

use super::{EntityId, World};
use crate::action::ActionId;

#[derive(Clone, Copy)]
pub struct Manner {
    pub has_bars: bool,
    pub is_skippable: bool,
    /// The set of those that still reach the game.
    pub keys: u128,
}

#[derive(Clone)]
pub struct Staging {
    pub action: ActionId,
    pub manner: Manner,
    pub actors: Vec<EntityId>,
}

impl World {
    /// The set of keys that reach the game.
    #[inline]
    pub fn open_keys(&self) -> u128 {
        self.cutscenes.iter().fold(!0, |keys, cutscene| keys & cutscene.manner.keys)
    }

    pub fn has_bars(&self) -> bool {
        self.cutscenes.iter().any(|cutscene| cutscene.manner.has_bars)
    }
}
