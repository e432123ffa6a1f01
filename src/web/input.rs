//! Turns the page's events into user inputs.

use glam::DVec2;
use serde::Deserialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use crate::content::Key;
use crate::devices::{Device, PadEvent, Pads, PressedKeys, Wheel, key_at};
use crate::paint::letterbox;
use crate::player::Player;
use crate::space::Bounds;
use crate::world::UserInput;
use crate::world::input::Side;

/// The buttons of a browser's standard gamepad, in its order.
const PAD_BUTTONS: &str = "south east west north left_shoulder right_shoulder left_trigger right_trigger \
    select start left_stick right_stick up down left right";

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PageEvent {
    Key {
        code: String,
        down: bool,
    },
    Button {
        button: usize,
        down: bool,
    },
    /// In the canvas's pixels.
    Point {
        pos: DVec2,
    },
    Wheel {
        steps: f64,
    },
    Blur,
    Fullscreen {
        on: bool,
    },
    PadConnected {
        pad: usize,
        model: String,
    },
    PadDisconnected {
        pad: usize,
    },
    PadButton {
        pad: usize,
        button: usize,
        down: bool,
    },
    PadTrigger {
        pad: usize,
        side: usize,
        value: f64,
    },
    PadAxis {
        pad: usize,
        axis: usize,
        value: f64,
    },
}

#[derive(Default)]
pub struct Devices {
    pressed: PressedKeys,
    wheel: Wheel,
    pads: Pads,
    is_pointer_outside: bool,
}

fn side(index: usize) -> Side {
    if index == 0 { Side::Left } else { Side::Right }
}

impl Devices {
    fn set_key(&mut self, key: Option<Key>, is_down: bool) -> Option<UserInput> {
        if is_down { Some(self.pressed.press(key?)) } else { self.pressed.release(key?) }
    }

    pub fn user_inputs(&mut self, events: Vec<PageEvent>, game: DVec2, canvas: DVec2) -> Vec<UserInput> {
        let screen = letterbox(game, Bounds::sized(DVec2::ZERO, canvas));
        let mut inputs = Vec::new();
        for event in events {
            let mut on_pad = |id, model: &str, event| {
                self.pads.handle(
                    Device { id, model: xxh3_128(model.as_bytes()).to_le_bytes() },
                    event,
                    &mut inputs,
                )
            };
            match event {
                PageEvent::Key { code, down } => inputs.extend(self.set_key(key_at(&code), down)),
                PageEvent::Button { down: true, .. } if self.is_pointer_outside => {}
                PageEvent::Button { button, down } => {
                    let key = [Key::MOUSE_LEFT, Key::MOUSE_MIDDLE, Key::MOUSE_RIGHT].get(button).copied();
                    inputs.extend(self.set_key(key, down));
                }
                PageEvent::Point { pos } => {
                    let pos = screen.inverse_transform_point(pos);
                    let inside = pos.clamp(DVec2::ZERO, game);
                    self.is_pointer_outside = inside != pos;
                    inputs.push(UserInput::Point(inside));
                }
                PageEvent::Wheel { steps } => inputs.extend(self.wheel.turn(steps)),
                PageEvent::Blur => inputs.extend(self.pressed.release_all()),
                PageEvent::Fullscreen { on } => inputs.push(UserInput::Fullscreen(on)),
                PageEvent::PadConnected { pad, model } => on_pad(pad, &model, PadEvent::Connected),
                PageEvent::PadDisconnected { pad } => on_pad(pad, "", PadEvent::Disconnected),
                PageEvent::PadButton { pad, button, down } => {
                    let key = PAD_BUTTONS
                        .split(' ')
                        .nth(button)
                        .and_then(|name| Key::named(&format!("pad_{name}")));
                    key.into_iter().for_each(|key| on_pad(pad, "", PadEvent::Button(key, down)));
                }
                PageEvent::PadTrigger { pad, side: index, value } => {
                    on_pad(pad, "", PadEvent::Trigger(side(index), value))
                }
                PageEvent::PadAxis { pad, axis, value } => {
                    on_pad(pad, "", PadEvent::Axis(side(axis / 2), DVec2::AXES[axis % 2], value))
                }
            }
        }
        inputs
    }

    /// Returns the browser's index of each pad that should rumble now, with the strength.
    pub fn rumbles(&self, player: &Player) -> Value {
        let world = player.game().world();
        let wanted = world.controls.rumbles.iter().enumerate();
        let running = wanted.filter(|(_, it)| player.is_playing() && world.time.elapsed() < it.until);
        running.filter_map(|(index, it)| Some(json!([self.pads.device(index)?.id, it.strength]))).collect()
    }
}
