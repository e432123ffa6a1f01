//! What the cutscenes that are playing change for the player.

use super::{EntityId, World};
use crate::action::ActionId;

#[derive(Clone, Copy)]
pub struct CutsceneOptions {
    pub has_bars: bool,
    pub is_skippable: bool,
    /// The set of those that still reach the game.
    pub keys: u128,
}

#[derive(Clone)]
pub struct ActiveCutscene {
    pub action: ActionId,
    pub manner: CutsceneOptions,
    pub actors: Vec<EntityId>,
}

/// The set of keys that reach the game.
#[inline]
pub fn open_keys(world: &World) -> u128 {
    world.cutscenes.iter().fold(!0, |keys, cutscene| keys & cutscene.manner.keys)
}

pub fn has_bars(world: &World) -> bool {
    world.cutscenes.iter().any(|cutscene| cutscene.manner.has_bars)
}
