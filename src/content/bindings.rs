//! Names for keys, as `retake.toml` or `input.bind` gives them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Key;

pub const MAX_PLAYERS: u8 = 4;

/// A player's number from 1, or `Player::ANY` for `input` itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Player(u8);

impl TryFrom<u8> for Player {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Player, Self::Error> {
        (number <= MAX_PLAYERS).then_some(Player(number)).ok_or("no such player")
    }
}

impl Player {
    pub const ANY: Player = Player(0);

    /// `ANY` first, and then the numbered players.
    pub fn all() -> impl Iterator<Item = Player> {
        (0..=MAX_PLAYERS).map(Player)
    }

    pub fn numbered(number: i64) -> Option<Player> {
        Player::all().skip(1).find(|player| i64::from(player.0) == number)
    }

    pub fn number(self) -> usize {
        self.0.into()
    }

    /// Returns the index of the player's own pad.
    pub fn pad(self) -> Option<usize> {
        self.number().checked_sub(1)
    }
}

/// Takes store this struct.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bindings(pub BTreeMap<(Player, String), Vec<Key>>);

impl Bindings {
    pub fn get(&self, player: Player, name: &str) -> Option<&[Key]> {
        self.0.get(&(player, name.to_owned())).map(Vec::as_slice)
    }

    pub fn set(&mut self, player: Player, name: &str, keys: Vec<Key>) {
        self.0.insert((player, name.to_owned()), keys);
    }

    pub fn iter(&self) -> impl Iterator<Item = (Player, &str, &[Key])> {
        self.0.iter().map(|((player, name), keys)| (*player, &name[..], &keys[..]))
    }
}
