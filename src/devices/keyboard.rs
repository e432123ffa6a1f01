//! The keyboard's keys, and the mouse's buttons and wheel.

use crate::content::Key;
use crate::world::UserInput;

/// The keys and buttons that the game has been told are down.
#[derive(Default)]
pub struct PressedKeys(Vec<Key>);

impl PressedKeys {
    pub fn press(&mut self, key: Key) -> UserInput {
        self.0.push(key);
        UserInput::Press(key)
    }

    /// Both Enter keys have one name, which stays down until both are released.
    pub fn release(&mut self, key: Key) -> Option<UserInput> {
        self.0.swap_remove(self.0.iter().position(|held| *held == key)?);
        (!self.0.contains(&key)).then_some(UserInput::Release(key))
    }

    pub fn release_all(&mut self) -> impl Iterator<Item = UserInput> {
        self.0.drain(..).map(UserInput::Release)
    }
}

/// Adds up the small movements of a touchpad to whole steps of a wheel.
#[derive(Default)]
pub struct Wheel(f64);

impl Wheel {
    pub fn turn(&mut self, steps_down: f64) -> impl Iterator<Item = UserInput> + use<> {
        self.0 += steps_down;
        let steps = self.0.trunc();
        self.0 -= steps;
        std::iter::repeat_n(UserInput::Wheel(steps > 0.0), (steps.abs() as usize).min(100))
    }
}

/// Returns the key for a code such as `KeyW`. A key is named for its position on a US keyboard, so that WASD has the
/// same shape on every layout.
pub fn key_at(code: &str) -> Option<Key> {
    let name = match code {
        "ShiftLeft" => "left_shift",
        "ShiftRight" => "right_shift",
        "ControlLeft" => "left_ctrl",
        "ControlRight" => "right_ctrl",
        "AltLeft" => "left_alt",
        "AltRight" => "right_alt",
        "PageUp" => "page_up",
        "PageDown" => "page_down",
        "Equal" => "equals",
        "BracketLeft" => "left_bracket",
        "BracketRight" => "right_bracket",
        // The other codes match the names in scripts, after any prefix for their group: `KeyA`, `ArrowUp`, `Space`.
        other => &other.to_lowercase(),
    };
    let ungrouped = ["key", "digit", "arrow", "numpad"].iter().find_map(|group| name.strip_prefix(group));
    Key::named(&name.replace("numpad", "numpad_")).or_else(|| Key::named(ungrouped?))
}
