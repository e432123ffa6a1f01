//! Resolves a name to keys, for `input` and for each player.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::content::{Bindings, Key, KeySet, Player};

/// The names that steer `direction`: right, left, down and up.
const DIRECTIONS: [&str; 4] = ["direction_right", "direction_left", "direction_down", "direction_up"];
pub const CONFIRM: &str = "dialogue_confirm";
pub const SELECT_NEXT: &str = "dialogue_down";
pub const SELECT_PREVIOUS: &str = "dialogue_up";
pub const SKIP: &str = "cutscene_skip";

const BUILT_IN: [(&str, &[&str]); 8] = [
    (DIRECTIONS[0], &["right", "d", "pad_right"]),
    (DIRECTIONS[1], &["left", "a", "pad_left"]),
    (DIRECTIONS[2], &["down", "s", "pad_down"]),
    (DIRECTIONS[3], &["up", "w", "pad_up"]),
    (CONFIRM, &["space", "enter", "pad_south"]),
    (SELECT_NEXT, &["down", "pad_down"]),
    (SELECT_PREVIOUS, &["up", "pad_up"]),
    (SKIP, &["escape"]),
];

/// The bindings of `retake.toml`, and those that scripts have set since.
#[derive(Clone, Copy)]
struct Layers<'a> {
    defaults: &'a Bindings,
    chosen: &'a Bindings,
}

impl<'a> Layers<'a> {
    /// Returns the keys that are bound to a name for exactly this player. A side such as `left` also binds
    /// `direction_left`, except under `[input]`.
    fn own(self, player: Player, name: &str) -> Option<&'a [Key]> {
        let side = name.strip_prefix("direction_").filter(|_| DIRECTIONS.contains(&name));
        let chosen = self.chosen.get(player, name).or_else(|| self.chosen.get(player, side?));
        let default_side = || self.defaults.get(player, side.filter(|_| player != Player::ANY)?);
        chosen.or_else(|| self.defaults.get(player, name)).or_else(default_side)
    }

    /// Returns the keys for a name. A numbered player falls back on those of `input`, and the other way round.
    fn keys(self, player: Player, name: &str) -> Vec<Key> {
        if let Some(keys) = self.own(player, name).or_else(|| self.own(Player::ANY, name)) {
            return keys.to_vec();
        }
        if let Some((_, keys)) = BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
            return keys.iter().filter_map(|key| Key::named(key)).collect();
        }
        let others = Player::all().filter(|_| player == Player::ANY);
        let of_others = || others.filter_map(|other| self.own(other, name)).flatten().copied();
        Key::named(name).map_or_else(|| KeySet::from_iter(of_others()).iter().collect(), |key| vec![key])
    }

    /// Returns the keys of the keyboard and the mouse that a numbered player's own bindings use.
    fn claimed_by(self, player: Player) -> KeySet {
        let names = self.defaults.iter().chain(self.chosen.iter()).filter(|(owner, ..)| *owner == player);
        let keys = names.filter_map(|(_, name, _)| self.own(player, name)).flatten();
        keys.filter(|key| key.pad().is_none()).map(|key| key.with_same_name()).collect()
    }

    /// Returns all the keys that a player has. Player 1 has the part of the keyboard that no other has claimed.
    fn available_to(self, player: Player) -> KeySet {
        let Some(pad) = player.pad() else { return !KeySet::EMPTY };
        let own = KeySet::of_device(Some(pad)) | self.claimed_by(player);
        if pad > 0 {
            return own;
        }
        let of_others: KeySet = Player::all().skip(2).map(|other| self.claimed_by(other)).collect();
        own | (KeySet::of_device(None) & !of_others)
    }
}

struct PlayerKeys {
    available: KeySet,
    /// Each name's keys as they are listed, and all the physical keys that those stand for.
    named: FxHashMap<Box<str>, (Vec<Key>, KeySet)>,
    directions: [KeySet; 4],
}

/// It is made anew when a binding changes, so that a query is one lookup.
pub struct KeyMap(Vec<PlayerKeys>);

impl Default for KeyMap {
    fn default() -> KeyMap {
        KeyMap::new(&Bindings::default(), &Bindings::default())
    }
}

impl KeyMap {
    pub fn new(defaults: &Bindings, chosen: &Bindings) -> KeyMap {
        let layers = Layers { defaults, chosen };
        let bound = defaults.iter().chain(chosen.iter()).map(|(_, name, _)| name);
        let names: BTreeSet<&str> = bound.chain(BUILT_IN.map(|(name, _)| name)).collect();
        let players = Player::all().map(|player| {
            let available = layers.available_to(player);
            let resolve = |name: &str| {
                let mut keys = layers.keys(player, name);
                keys.retain(|key| key.with_same_name().intersects(available));
                let set = keys.iter().map(|key| key.with_same_name() & available).collect();
                (keys, set)
            };
            let named = names.iter().map(|name| (Box::from(*name), resolve(name))).collect();
            PlayerKeys { available, named, directions: DIRECTIONS.map(|name| resolve(name).1) }
        });
        KeyMap(players.collect())
    }

    /// Returns whether a name has a meaning without `input.bind`.
    pub fn has_default(defaults: &Bindings, name: &str) -> bool {
        Key::named(name).is_some()
            || BUILT_IN.iter().any(|(built_in, _)| *built_in == name)
            || defaults.iter().any(|(_, bound, _)| bound == name)
    }

    /// Returns the physical keys that a bound name or a key's name stands for.
    pub fn set(&self, player: Player, name: &str) -> Option<KeySet> {
        let own = &self.0[player.number()];
        let bound = own.named.get(name).map(|(_, set)| *set);
        bound.or_else(|| Some(Key::named(name)?.with_same_name() & own.available))
    }

    /// Returns a name's keys as they were listed.
    pub fn list(&self, player: Player, name: &str) -> Option<Vec<Key>> {
        let bound = self.0[player.number()].named.get(name).map(|(keys, _)| keys.clone());
        bound.or_else(|| Some(vec![Key::named(name)?]))
    }

    pub fn is_bound_to(&self, name: &str, key: Key) -> bool {
        self.set(Player::ANY, name).is_some_and(|keys| keys.contains(key))
    }

    /// Returns the keys for right, left, down and up.
    pub fn directions(&self, player: Player) -> [KeySet; 4] {
        self.0[player.number()].directions
    }

    /// Returns every name that a script can use, in a fixed order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let bound: BTreeSet<&str> = self.0[0].named.keys().map(|name| &**name).collect();
        bound.into_iter().chain(Key::names().iter().copied())
    }
}
