//! Keys and buttons, their names, and sets of them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Takes store a key as its index in this list. The buttons of the second and later pads follow the list.
const NAMES: &str = "mouse_left mouse_right mouse_middle left right up down space escape enter tab backspace \
    shift ctrl alt delete insert home end page_up page_down \
    a b c d e f g h i j k l m n o p q r s t u v w x y z 0 1 2 3 4 5 6 7 8 9 \
    minus equals comma period slash backslash semicolon quote backquote left_bracket right_bracket \
    f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 \
    pad_south pad_east pad_west pad_north pad_left pad_right pad_up pad_down pad_start pad_select \
    pad_left_shoulder pad_right_shoulder pad_left_trigger pad_right_trigger pad_left_stick pad_right_stick \
    left_shift right_shift left_ctrl right_ctrl left_alt right_alt \
    numpad_0 numpad_1 numpad_2 numpad_3 numpad_4 numpad_5 numpad_6 numpad_7 numpad_8 numpad_9";

pub const MAX_PADS: usize = 8;
const BUTTONS_PER_PAD: u8 = 16;
const FIRST_PAD: Range<u8> = 80..80 + BUTTONS_PER_PAD;
const OTHER_PADS: Range<u8> = 112..112 + BUTTONS_PER_PAD * (MAX_PADS as u8 - 1);

static LIST: LazyLock<Vec<&str>> = LazyLock::new(|| NAMES.split(' ').collect());

/// One physical key or button. A pad's button that is given by name alone is that of the first pad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Key(u8);

impl TryFrom<u8> for Key {
    type Error = &'static str;

    fn try_from(index: u8) -> Result<Key, Self::Error> {
        (index < OTHER_PADS.end).then_some(Key(index)).ok_or("no such key")
    }
}

impl Key {
    pub const MOUSE_LEFT: Key = Key(0);
    pub const MOUSE_RIGHT: Key = Key(1);
    pub const MOUSE_MIDDLE: Key = Key(2);
    pub const ESCAPE: Key = Key(8);

    pub fn all() -> impl Iterator<Item = Key> {
        (0..OTHER_PADS.end).map(Key)
    }

    pub fn named(name: &str) -> Option<Key> {
        static BY_NAME: LazyLock<FxHashMap<&str, Key>> =
            LazyLock::new(|| LIST.iter().copied().zip(Key::all()).collect());
        BY_NAME.get(if name == "return" { "enter" } else { name }).copied()
    }

    pub fn names() -> &'static [&'static str] {
        &LIST
    }

    pub fn name(self) -> &'static str {
        LIST[usize::from(self.on_pad(0).0)]
    }

    /// Returns the key whose name also stands for this key: `shift` for `left_shift`, and `1` for `numpad_1`.
    pub fn general(self) -> Key {
        let name = self.name();
        let rest = ["left_", "right_", "numpad_"].iter().find_map(|prefix| name.strip_prefix(prefix));
        rest.and_then(Key::named).unwrap_or(self.on_pad(0))
    }

    /// Returns all the keys that this key's name stands for.
    pub fn with_same_name(self) -> KeySet {
        static SETS: LazyLock<Vec<KeySet>> = LazyLock::new(|| {
            let mut sets: Vec<KeySet> = Key::all().map(KeySet::from).collect();
            Key::all().for_each(|key| sets[usize::from(key.general().0)].insert(key));
            sets
        });
        SETS[usize::from(self.on_pad(0).0)]
    }

    /// Returns the pad's index and the button's index on that pad.
    fn pad_and_button(self) -> Option<(u8, u8)> {
        if FIRST_PAD.contains(&self.0) {
            return Some((0, self.0 - FIRST_PAD.start));
        }
        let index = self.0.checked_sub(OTHER_PADS.start)?;
        Some((1 + index / BUTTONS_PER_PAD, index % BUTTONS_PER_PAD))
    }

    /// Returns the index of the pad that has this button, counted from 0.
    pub fn pad(self) -> Option<usize> {
        self.pad_and_button().map(|(pad, _)| pad.into())
    }

    /// Returns the same button on another pad. Any other key stays as it is.
    pub fn on_pad(self, pad: usize) -> Key {
        match (self.pad_and_button(), pad as u8) {
            (None, _) => self,
            (Some((_, button)), 0) => Key(FIRST_PAD.start + button),
            (Some((_, button)), pad) => Key(OTHER_PADS.start + (pad - 1) * BUTTONS_PER_PAD + button),
        }
    }

    pub fn is_mouse(self) -> bool {
        self.0 <= Key::MOUSE_MIDDLE.0
    }
}

/// A bit for each key, low bits first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct KeySet(pub [u128; 2]);

impl KeySet {
    pub const EMPTY: KeySet = KeySet([0; 2]);

    /// Returns the buttons of a pad, or with `None` the keyboard and the mouse.
    pub fn of_device(pad: Option<usize>) -> KeySet {
        Key::all().filter(|key| key.pad() == pad).collect()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == KeySet::EMPTY
    }

    #[inline]
    pub fn intersects(self, other: KeySet) -> bool {
        !(self & other).is_empty()
    }

    #[inline]
    pub fn contains(self, key: Key) -> bool {
        self.intersects(key.into())
    }

    pub fn insert(&mut self, key: Key) {
        *self |= key.into();
    }

    /// Returns whether the key was in the set.
    pub fn remove(&mut self, key: Key) -> bool {
        std::mem::replace(self, *self & !KeySet::from(key)).contains(key)
    }

    pub fn iter(self) -> impl Iterator<Item = Key> {
        Key::all().take(if self.is_empty() { 0 } else { usize::MAX }).filter(move |key| self.contains(*key))
    }
}

impl From<Key> for KeySet {
    #[inline]
    fn from(Key(index): Key) -> KeySet {
        let mut set = KeySet::EMPTY;
        set.0[usize::from(index / 128)] = 1 << (index % 128);
        set
    }
}

impl<T: Into<KeySet>> FromIterator<T> for KeySet {
    fn from_iter<I: IntoIterator<Item = T>>(parts: I) -> KeySet {
        parts.into_iter().fold(KeySet::EMPTY, |all, part| all | part.into())
    }
}

impl BitOr for KeySet {
    type Output = KeySet;

    fn bitor(self, other: KeySet) -> KeySet {
        KeySet([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

impl BitOrAssign for KeySet {
    fn bitor_assign(&mut self, other: KeySet) {
        *self = *self | other;
    }
}

impl BitAnd for KeySet {
    type Output = KeySet;

    fn bitand(self, other: KeySet) -> KeySet {
        KeySet([self.0[0] & other.0[0], self.0[1] & other.0[1]])
    }
}

impl Not for KeySet {
    type Output = KeySet;

    fn not(self) -> KeySet {
        KeySet(self.0.map(Not::not))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ranges_of_the_pads_fit_the_list_of_names() {
        assert_eq!(LIST.len(), usize::from(OTHER_PADS.start));
        assert!(Key::all().all(|key| key.pad().is_some() == key.name().starts_with("pad_")));
    }

    #[test]
    fn a_name_stands_for_both_sides_and_for_every_pad() {
        let count = |name| Key::named(name).unwrap().with_same_name().iter().count();
        assert_eq!(["shift", "left_shift", "1", "left_bracket", "pad_up"].map(count), [3, 1, 2, 1, MAX_PADS]);
    }
}
