//! Turns what keyboards, wheels and gamepads report into user inputs, for the window and for a browser.

mod keyboard;
mod pads;

pub use keyboard::{PressedKeys, Wheel, key_at};
pub use pads::{Device, PadEvent, Pads};
