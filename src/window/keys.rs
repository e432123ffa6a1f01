//! Converting the window system's keys, buttons and cursors to and from the types that scripts and egui use.

use ggez::winit::event::{KeyEvent, MouseButton, MouseScrollDelta};
use ggez::winit::keyboard::{self, KeyCode, PhysicalKey};
use ggez::winit::window::CursorIcon;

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
    const PIXELS_PER_STEP: f64 = 40.0;

    pub fn turn(&mut self, delta: MouseScrollDelta) -> impl Iterator<Item = UserInput> + use<> {
        self.0 += match delta {
            MouseScrollDelta::LineDelta(_, lines) => lines.into(),
            MouseScrollDelta::PixelDelta(pixels) => pixels.y / Wheel::PIXELS_PER_STEP,
        };
        let steps = self.0.trunc();
        self.0 -= steps;
        std::iter::repeat_n(UserInput::Wheel(steps < 0.0), (steps.abs() as usize).min(100))
    }
}

/// A key is named for its position on a US keyboard, so that WASD has the same shape on every layout.
pub fn from_code(code: KeyCode) -> Option<Key> {
    let name = match code {
        KeyCode::ShiftLeft => "left_shift",
        KeyCode::ShiftRight => "right_shift",
        KeyCode::ControlLeft => "left_ctrl",
        KeyCode::ControlRight => "right_ctrl",
        KeyCode::AltLeft => "left_alt",
        KeyCode::AltRight => "right_alt",
        KeyCode::PageUp => "page_up",
        KeyCode::PageDown => "page_down",
        KeyCode::Equal => "equals",
        KeyCode::BracketLeft => "left_bracket",
        KeyCode::BracketRight => "right_bracket",
        // winit's other names match those of scripts, after any prefix for their group: `KeyA`, `ArrowUp`,
        // `Space`.
        other => &format!("{other:?}").to_lowercase(),
    };
    let ungrouped = ["key", "digit", "arrow", "numpad"].iter().find_map(|group| name.strip_prefix(group));
    Key::named(&name.replace("numpad", "numpad_")).or_else(|| Key::named(ungrouped?))
}

pub fn from_event(event: &KeyEvent) -> Option<Key> {
    if let PhysicalKey::Code(code) = event.physical_key { from_code(code) } else { None }
}

/// Shortcuts and text use the key's meaning in the current layout, not its position.
pub fn for_egui(event: &KeyEvent) -> Option<egui::Key> {
    match &event.logical_key {
        keyboard::Key::Named(name) => egui::Key::from_name(&format!("{name:?}")),
        keyboard::Key::Character(letter) => egui::Key::from_name(letter),
        _ => None,
    }
}

pub fn from_button(button: MouseButton) -> Option<(Key, egui::PointerButton)> {
    match button {
        MouseButton::Left => Some((Key::MOUSE_LEFT, egui::PointerButton::Primary)),
        MouseButton::Right => Some((Key::MOUSE_RIGHT, egui::PointerButton::Secondary)),
        MouseButton::Middle => Some((Key::MOUSE_MIDDLE, egui::PointerButton::Middle)),
        _ => None,
    }
}

pub fn cursor(icon: egui::CursorIcon) -> CursorIcon {
    match icon {
        egui::CursorIcon::ResizeHorizontal => CursorIcon::EwResize,
        egui::CursorIcon::Grab => CursorIcon::Grab,
        egui::CursorIcon::NotAllowed => CursorIcon::NotAllowed,
        egui::CursorIcon::PointingHand => CursorIcon::Pointer,
        egui::CursorIcon::Text => CursorIcon::Text,
        _ => CursorIcon::Default,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_group_of_keys_has_the_names_that_scripts_use() {
        use KeyCode::*;
        let codes = [KeyW, Digit1, Numpad2, NumpadEnter, ArrowLeft, Escape, ShiftRight, Backquote, F12];
        let names = ["w", "1", "numpad_2", "enter", "left", "escape", "right_shift", "backquote", "f12"];
        assert_eq!(codes.map(|code| from_code(code).unwrap().name()), names);
        assert_eq!(from_code(CapsLock), None);
    }
}
