//! How the cutscenes that are playing affect the player's input and screen.

use super::{EntityId, World};
use crate::action::ActionId;

#[derive(Clone, Copy)]
pub struct CutsceneOptions {
    pub has_bars: bool,
    pub is_skippable: bool,
    /// The bit set of the keys that still reach the game.
    pub keys: u128,
}

#[derive(Clone)]
pub struct ActiveCutscene {
    pub action: ActionId,
    pub options: CutsceneOptions,
    pub actors: Vec<EntityId>,
}

/// Returns the bit set of the keys that reach the game.
#[inline]
pub fn allowed_keys(world: &World) -> u128 {
    world.cutscenes.iter().fold(!0, |keys, cutscene| keys & cutscene.options.keys)
}

pub fn has_bars(world: &World) -> bool {
    world.cutscenes.iter().any(|cutscene| cutscene.options.has_bars)
}
