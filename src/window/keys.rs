//! Converting the window system's keys, buttons and cursors to and from the types that scripts and egui use.

use ggez::winit::event::{KeyEvent, MouseButton, MouseScrollDelta};
use ggez::winit::keyboard::{self, KeyCode, PhysicalKey};
use ggez::winit::window::CursorIcon;

use crate::content::Key;
use crate::devices::key_at;

const PIXELS_PER_WHEEL_STEP: f64 = 40.0;

/// Returns the steps by which a wheel has been turned down.
pub fn wheel_steps(delta: MouseScrollDelta) -> f64 {
    match delta {
        MouseScrollDelta::LineDelta(_, lines) => -f64::from(lines),
        MouseScrollDelta::PixelDelta(pixels) => -pixels.y / PIXELS_PER_WHEEL_STEP,
    }
}

/// winit's names for keys are those of browsers.
pub fn from_code(code: KeyCode) -> Option<Key> {
    key_at(&format!("{code:?}"))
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
