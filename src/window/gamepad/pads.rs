//! Numbers the gamepads, and converts their events to user inputs.

use ggez::input::gamepad::gilrs::{Axis, Button};
use glam::DVec2;

use crate::content::{Key, KeySet, MAX_PADS};
use crate::world::UserInput;
use crate::world::input::{Pad, Side};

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

#[derive(Clone, Copy, PartialEq)]
pub struct Device {
    /// gilrs's id, which may be a new one after the pad is plugged in again.
    pub id: usize,
    /// The same for all pads of one model.
    pub model: [u8; 16],
}

/// gilrs's `EventType` without its native codes, which only a real device can supply.
#[derive(Clone, Copy)]
pub enum PadEvent {
    Connected,
    Disconnected,
    Button(Button, bool),
    /// How far a button is pressed, from 0 to 1.
    Pressure(Button, f32),
    Axis(Axis, f32),
}

struct Slot {
    device: Device,
    /// The sticks before the dead zone is applied.
    tilts: [DVec2; 2],
    pad: Pad,
}

/// A slot's index is its pad's index. The slot of an unplugged pad is kept for that pad's return.
#[derive(Default)]
pub struct Pads(Vec<Slot>);

/// The result's length rises from 0 at the edge of the dead zone to 1 at full tilt.
fn apply_dead_zone(stick: DVec2) -> DVec2 {
    stick.normalize_or_zero() * ((stick.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0)
}

impl Pads {
    /// Returns the device that has this index, if it is connected.
    pub fn device(&self, index: usize) -> Option<Device> {
        self.0.get(index).filter(|slot| slot.pad.is_connected).map(|slot| slot.device)
    }

    /// Returns the index for a pad that has been plugged in: its old one, or else the first that is free.
    fn connect(&mut self, device: Device) -> Option<usize> {
        let free = || self.0.iter().enumerate().filter(|(_, slot)| !slot.pad.is_connected);
        let old = free().find(|(_, slot)| slot.device == device);
        let found = old
            .or_else(|| free().find(|(_, slot)| slot.device.model == device.model))
            .or_else(|| free().next());
        let index = Some(found.map_or(self.0.len(), |(index, _)| index)).filter(|index| *index < MAX_PADS)?;
        let mut slot = Slot { device, tilts: Default::default(), pad: Pad::default() };
        slot.pad.is_connected = true;
        self.0.splice(index..self.0.len().min(index + 1), [slot]);
        Some(index)
    }

    pub fn handle(&mut self, device: Device, event: PadEvent, user_inputs: &mut Vec<UserInput>) {
        let known = self.0.iter().position(|slot| slot.pad.is_connected && slot.device.id == device.id);
        let is_new = known.is_none() && matches!(event, PadEvent::Connected);
        let Some(index) = (if is_new { self.connect(device) } else { known }) else { return };
        let Slot { tilts, pad, .. } = &mut self.0[index];
        let before = *pad;
        match event {
            PadEvent::Disconnected => {
                *pad = Pad::default();
                user_inputs.extend(KeySet::of_device(Some(index)).iter().map(UserInput::Release));
            }
            PadEvent::Button(button, is_down) => {
                let name = BUTTONS.iter().find(|(known, _)| *known == button).map(|(_, name)| name);
                let key = name.and_then(|name| Key::named(name)).map(|key| key.on_pad(index));
                user_inputs.extend(key.map(if is_down { UserInput::Press } else { UserInput::Release }));
            }
            PadEvent::Pressure(Button::LeftTrigger2, amount) => pad.set_trigger(Side::Left, amount.into()),
            PadEvent::Pressure(Button::RightTrigger2, amount) => pad.set_trigger(Side::Right, amount.into()),
            PadEvent::Axis(axis, value) => {
                let (side, direction) = match axis {
                    Axis::LeftStickX => (Side::Left, DVec2::X),
                    Axis::LeftStickY => (Side::Left, DVec2::NEG_Y),
                    Axis::RightStickX => (Side::Right, DVec2::X),
                    Axis::RightStickY => (Side::Right, DVec2::NEG_Y),
                    _ => return,
                };
                let tilt = &mut tilts[side as usize];
                *tilt = tilt.reject_from_normalized(direction) + direction * f64::from(value);
                pad.set_stick(side, apply_dead_zone(*tilt));
            }
            PadEvent::Connected | PadEvent::Pressure(..) => {}
        }
        if is_new || *pad != before {
            // A stick sends many events in one frame, and only its last position matters.
            user_inputs.pop_if(|last| matches!(last, UserInput::Pad(other, _) if *other == index));
            user_inputs.push(UserInput::Pad(index, *pad));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::Player;
    use crate::world::input::{self, queries};
    use crate::world::{Held, World};

    /// Plays events, each with its device's id, and returns the world that has received them.
    fn play(events: &[(usize, PadEvent)]) -> World {
        let mut pads = Pads::default();
        let mut user_inputs = Vec::new();
        for (id, event) in events {
            pads.handle(Device { id: *id, model: [*id as u8 % 10; 16] }, *event, &mut user_inputs);
        }
        let mut world = World::new(DVec2::ONE, 60.0, 0, Held::default());
        world.controls.simulated = user_inputs;
        input::receive(&mut world, &[]);
        world
    }

    fn player(number: i64) -> Player {
        Player::numbered(number).unwrap()
    }

    fn pads_with_keys_down(world: &World) -> Vec<usize> {
        queries::keys_down(world).iter().filter_map(Key::pad).collect()
    }

    const SOUTH: PadEvent = PadEvent::Button(Button::South, true);

    #[test]
    fn every_pad_key_has_a_button() {
        let keys: KeySet = BUTTONS.iter().filter_map(|(_, name)| Key::named(name)).collect();
        assert_eq!(keys, KeySet::of_device(Some(0)));
    }

    #[test]
    fn unplugging_a_pad_releases_only_its_own_keys_and_sticks() {
        let tilt = PadEvent::Axis(Axis::LeftStickX, 1.0);
        let both = [PadEvent::Connected, SOUTH, tilt].map(|event| [(0, event), (1, event)]).concat();
        let world = play(&[both, vec![(0, PadEvent::Disconnected)]].concat());
        assert_eq!(pads_with_keys_down(&world), [1]);
        assert_eq!([1, 2].map(|it| queries::direction(&world, player(it))), [DVec2::ZERO, DVec2::X]);
        assert_eq!([1, 2].map(|it| queries::is_connected(&world, player(it))), [false, true]);
    }

    #[test]
    fn a_pad_gets_its_old_number_back_also_under_a_new_id() {
        for id in [1, 11] {
            let both =
                [PadEvent::Connected, PadEvent::Disconnected].map(|event| [(0, event), (1, event)]).concat();
            let world = play(&[both, vec![(id, PadEvent::Connected), (id, SOUTH)]].concat());
            assert_eq!(pads_with_keys_down(&world), [1]);
        }
    }

    #[test]
    fn a_pad_past_the_limit_is_ignored() {
        let events: Vec<_> = (0..=MAX_PADS).flat_map(|id| [(id, PadEvent::Connected), (id, SOUTH)]).collect();
        assert_eq!(pads_with_keys_down(&play(&events)), Vec::from_iter(0..MAX_PADS));
    }

    #[test]
    fn the_dead_zone_is_applied_once_and_a_trigger_is_analog() {
        let world = play(&[
            (0, PadEvent::Connected),
            (0, PadEvent::Axis(Axis::LeftStickX, 0.1)),
            (0, PadEvent::Axis(Axis::RightStickY, 0.575)),
            (0, PadEvent::Pressure(Button::RightTrigger2, 0.25)),
        ]);
        assert_eq!(queries::direction(&world, player(1)), DVec2::ZERO);
        assert_eq!(queries::aim(&world, player(1)), DVec2::new(0.0, -0.5));
        assert_eq!(queries::trigger(&world, player(1), Side::Right), 0.25);
    }
}
