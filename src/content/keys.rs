//! The names of keys and buttons.

use serde::{Deserialize, Serialize};

/// Takes store a key as its index in this list, so new keys go at the end.
const NAMES: &str = "mouse_left mouse_right mouse_middle left right up down space escape enter tab backspace \
    shift ctrl alt delete insert home end page_up page_down \
    a b c d e f g h i j k l m n o p q r s t u v w x y z 0 1 2 3 4 5 6 7 8 9 \
    minus equals comma period slash backslash semicolon quote backquote left_bracket right_bracket \
    f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 \
    pad_south pad_east pad_west pad_north pad_left pad_right pad_up pad_down pad_start pad_select \
    pad_left_shoulder pad_right_shoulder pad_left_trigger pad_right_trigger pad_left_stick pad_right_stick";

static LIST: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| NAMES.split(' ').collect());

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Key(u8);

impl TryFrom<u8> for Key {
    type Error = &'static str;

    fn try_from(index: u8) -> Result<Key, Self::Error> {
        (usize::from(index) < LIST.len()).then_some(Key(index)).ok_or("no such key")
    }
}

impl Key {
    pub const MOUSE_LEFT: Key = Key(0);
    pub const MOUSE_RIGHT: Key = Key(1);
    pub const MOUSE_MIDDLE: Key = Key(2);
    pub const SPACE: Key = Key(7);
    pub const ESCAPE: Key = Key(8);
    pub const ENTER: Key = Key(9);

    pub fn named(name: &str) -> Option<Key> {
        let name = if name == "return" { "enter" } else { name };
        LIST.iter().position(|known| *known == name).map(|index| Key(index as u8))
    }

    pub fn names() -> &'static [&'static str] {
        &LIST
    }

    pub fn name(self) -> &'static str {
        LIST[usize::from(self.0)]
    }

    /// Returns the keys in a bit set.
    pub fn in_set(bits: u128) -> impl Iterator<Item = Key> {
        (0..128).filter(move |bit| bits >> bit & 1 == 1).filter_map(|bit| Key::try_from(bit).ok())
    }

    /// Returns the key's bit in a set of keys.
    pub fn bit(self) -> u128 {
        1 << self.0
    }

    pub fn is_mouse(self) -> bool {
        self.0 <= Key::MOUSE_MIDDLE.0
    }
}
