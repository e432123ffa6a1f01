//! How the cutscenes that are playing affect the player's input and screen.

use super::{EntityId, World};
use crate::action::ActionId;
use crate::content::KeySet;

#[derive(Clone, Copy)]
pub struct CutsceneOptions {
    pub has_bars: bool,
    pub is_skippable: bool,
}

#[derive(Clone)]
pub struct ActiveCutscene {
    pub action: ActionId,
    pub options: CutsceneOptions,
    /// The keys that still reach the game.
    pub keys: KeySet,
    pub actors: Vec<EntityId>,
}

/// Returns the keys that reach the game.
#[inline]
pub fn allowed_keys(world: &World) -> KeySet {
    world.cutscenes.iter().fold(!KeySet::EMPTY, |keys, cutscene| keys & cutscene.keys)
}

pub fn has_bars(world: &World) -> bool {
    world.cutscenes.iter().any(|cutscene| cutscene.options.has_bars)
}
