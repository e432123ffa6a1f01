//! Reading gamepads as user inputs. All gamepads act as one.

use ggez::input::gamepad::GamepadContext;
use ggez::input::gamepad::gilrs::{Axis, Button, EventType};
use glam::DVec2;

use crate::content::{Key, Settings};
use crate::world::UserInput;

/// A stick at rest is never quite in the middle.
const DEAD_ZONE: f64 = 0.15;

const BUTTONS: [(Button, &str); 16] = [
    (Button::South, "pad_south"),
    (Button::East, "pad_east"),
    (Button::West, "pad_west"),
    (Button::North, "pad_north"),
    (Button::DPadLeft, "pad_left"),
    (Button::DPadRight, "pad_right"),
    (Button::DPadUp, "pad_up"),
    (Button::DPadDown, "pad_down"),
    (Button::Start, "pad_start"),
    (Button::Select, "pad_select"),
    (Button::LeftTrigger, "pad_left_shoulder"),
    (Button::RightTrigger, "pad_right_shoulder"),
    (Button::LeftTrigger2, "pad_left_trigger"),
    (Button::RightTrigger2, "pad_right_trigger"),
    (Button::LeftThumb, "pad_left_stick"),
    (Button::RightThumb, "pad_right_stick"),
];

pub struct Gamepads {
    device: Option<GamepadContext>,
    stick: DVec2,
}

fn keys() -> impl Iterator<Item = Key> {
    BUTTONS.iter().filter_map(|(_, name)| Key::named(name))
}

fn key(button: Button) -> Option<Key> {
    Key::named(BUTTONS.iter().find(|(known, _)| *known == button)?.1)
}

/// The result's length rises from 0 at the edge of the dead zone to 1 at full tilt.
fn apply_dead_zone(stick: DVec2) -> DVec2 {
    stick.normalize_or_zero() * ((stick.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0)
}

impl Gamepads {
    pub fn open(settings: &Settings) -> Gamepads {
        let device = GamepadContext::new().ok();
        let wanted = settings.input.values().any(|bound| keys().any(|key| bound & key.bit() != 0));
        match &device {
            None => eprintln!("note: gamepads cannot be read on this system; the game runs without them"),
            Some(device) if wanted && device.gamepads().next().is_none() => {
                eprintln!("note: no gamepad is connected; one can be plugged in at any time")
            }
            Some(_) => {}
        }
        Gamepads { device, stick: DVec2::ZERO }
    }

    /// The inputs since the last call.
    pub fn user_inputs(&mut self) -> Vec<UserInput> {
        let mut user_inputs = Vec::new();
        let before = self.stick;
        while let Some(event) = self.device.as_mut().and_then(GamepadContext::next_event) {
            match event.event {
                EventType::ButtonPressed(button, _) => user_inputs.extend(key(button).map(UserInput::Press)),
                EventType::ButtonReleased(button, _) => {
                    user_inputs.extend(key(button).map(UserInput::Release))
                }
                EventType::AxisChanged(Axis::LeftStickX, right, _) => self.stick.x = f64::from(right),
                EventType::AxisChanged(Axis::LeftStickY, up, _) => self.stick.y = -f64::from(up),
                EventType::Disconnected => {
                    self.stick = DVec2::ZERO;
                    user_inputs.extend(keys().map(UserInput::Release));
                }
                _ => {}
            }
        }
        user_inputs.extend((self.stick != before).then(|| UserInput::Stick(apply_dead_zone(self.stick))));
        user_inputs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pad_key_has_a_button() {
        assert_eq!(keys().count(), Key::names().iter().filter(|name| name.starts_with("pad_")).count());
    }

    #[test]
    fn a_resting_stick_is_still_and_a_full_tilt_is_one() {
        assert_eq!(
            [apply_dead_zone(DVec2::splat(0.1)), apply_dead_zone(DVec2::NEG_X)],
            [DVec2::ZERO, DVec2::NEG_X]
        );
    }
}
